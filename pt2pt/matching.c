/* Random programs of sends, receives, probes and cancellations match as a model of the two queues
 * predicts.
 *
 * Every rank runs the whole model, and makes the calls of its own steps. Ranks run ahead freely,
 * except where timing could change the outcome: there the sender waits for a signal. */
#include "completers.h"

#include "model/mtest_comms.h"

enum { PROGRAMS_PER_CASE = 6, STEPS = 250, TAGS = 3, COMMS = 3, ROOM = 70000 };

static const char probe_rule[] = "MPI-5.0 3.8.1: a probe finds what a receive would receive";

typedef enum { SEND, RECEIVE, LOOK, CANCEL, COLLECT } Action;

/* `peer` and `rank` are those of MPI_COMM_WORLD. */
typedef struct {
    Action action;
    int id, rank, peer, comm, tag, size, call;
    Form form;
    bool any_source, any_tag;
} Step;

/* A send is WAITING until it is matched. A receive is HELD between a matching probe and its end. */
typedef enum { DONE, WAITING, MATCHED, HELD } State;

typedef struct {
    Step step;
    State state;
    const Step *match;
    /* Only on the rank whose step it is. */
    Style style;
    Buffer buffer;
    MPI_Request request;
    MPI_Message message;
} Operation;

typedef struct {
    MPI_Comm comms[COMMS];
    Operation operations[STEPS];
    int count;
    /* By receiver and sender: the next message must not arrive before what the receiver has done.
     */
    bool *must_wait;
} Model;

static bool is_mine(const Step *step)
{
    return step->rank == MTest_Rank();
}

static bool accepts(const Step *receive, const Step *send)
{
    return send->peer == receive->rank && send->comm == receive->comm &&
           (receive->any_source || receive->peer == send->rank) &&
           (receive->any_tag || receive->tag == send->tag);
}

static Envelope envelope_of(const Model *model, const Step *step)
{
    MPI_Comm comm = model->comms[step->comm];
    return (Envelope){comm, step->any_source ? MPI_ANY_SOURCE : rank_in(comm, step->peer),
                      step->any_tag ? MPI_ANY_TAG : step->tag};
}

static int source_of(const Model *model, const Step *send)
{
    return rank_in(model->comms[send->comm], send->rank);
}

static void hold_back_senders(Model *model, int receiver)
{
    for (int sender = 0; sender < MTest_Size(); sender++)
        model->must_wait[receiver * MTest_Size() + sender] = true;
}

/* The oldest waiting message that fits. If several senders have one, no rule says which is first,
 * so the step gives up its wildcard. */
static Operation *find_message(Model *model, Step *step)
{
    Operation *found = NULL;
    for (Operation *send = model->operations; send < model->operations + model->count; send++) {
        if (send->step.action != SEND || send->state != WAITING || !accepts(step, &send->step))
            continue;
        if (!found) {
            found = send;
        } else if (send->step.rank != found->step.rank) {
            step->any_source = false;
            step->peer = found->step.rank;
        }
    }
    return found;
}

static void check_match(const Model *model, Operation *receive, const MPI_Status *status)
{
    const Step *send = receive->match;
    MTest_Detail("step %d, which the model matches with step %d", receive->step.id, send->id);
    check_received(&receive->buffer, status, source_of(model, send), send->tag, send->size,
                   send->id);
    buffer_free(&receive->buffer);
}

static void collect(Model *model, Operation *receive)
{
    const Step *step = &receive->step;
    const bool held = receive->state == HELD;
    MPI_Status status;
    receive->state = DONE;
    if (step->any_source)
        hold_back_senders(model, step->rank);
    if (!is_mine(step))
        return;
    if (held || receive->style == BLOCKING)
        receive->request =
            call_receive(receive->style, step->form, &receive->buffer, envelope_of(model, step),
                         held ? &receive->message : NULL, &status);
    if (receive->style != BLOCKING)
        complete(any_completer(step->id), receive->style, &receive->request, &status);
    if (receive->style == PERSISTENT)
        free_request(&receive->request);
    check_match(model, receive, &status);
}

static void cancel(Model *model, Operation *receive)
{
    static const char rule[] = "MPI-5.0 3.8.4: a receive that nothing matches is cancelled";
    MPI_Status status;
    receive->state = DONE;
    hold_back_senders(model, receive->step.rank);
    if (!is_mine(&receive->step))
        return;
    MTEST_CALL(MPI_Cancel(&receive->request));
    end(receive->style, &receive->request, &status);
    MTEST_CHECK(was_cancelled(&status), rule);
    CHECK_BUFFER(&receive->buffer, 0, 0, rule);
    buffer_free(&receive->buffer);
}

/* Returns the oldest posted receive that takes the message. Any wildcard receive that is meant for
 * another sender's message is finished first. */
static Operation *find_receive(Model *model, const Step *send)
{
    Operation *found = NULL;
    for (Operation *op = model->operations; op < model->operations + model->count; op++) {
        if (op->step.action != RECEIVE || !accepts(&op->step, send))
            continue;
        if (op->state == MATCHED && op->match->rank != send->rank)
            collect(model, op);
        else if (op->state == WAITING && !found)
            found = op;
    }
    return found;
}

static void do_send(Model *model, Operation *send)
{
    const Step *step = &send->step;
    const SendCall *call = &send_calls[step->call % SEND_CALLS];
    Operation *receive = find_receive(model, step);
    bool *must_wait = &model->must_wait[step->peer * MTest_Size() + step->rank];
    if (receive) {
        receive->state = MATCHED;
        receive->match = step;
    } else {
        send->state = WAITING;
        call = send_call(call->mode == READY ? STANDARD : call->mode,
                         send_blocks(call) ? NONBLOCKING : call->style);
    }
    if (*must_wait || call->mode == READY) {
        if (MTest_Rank() == step->peer)
            tell(step->rank);
        if (is_mine(step))
            hear(step->peer);
    }
    *must_wait = false;
    if (is_mine(step)) {
        send->style = call->style;
        send->buffer = message_of_bytes(step->size, step->id);
        send->request = begin_send(call, step->form, &send->buffer, envelope_of(model, step));
    }
}

static void do_probe(Model *model, Operation *op, Probe probe, const Operation *found)
{
    const Step *step = &op->step;
    MPI_Status status;
    if (!found || step->any_source)
        hold_back_senders(model, step->rank);
    if (!is_mine(step))
        return;
    if (found) {
        await_probe(probe, envelope_of(model, step), &op->message, &status);
        check_status(&status, source_of(model, &found->step), found->step.tag, MPI_BYTE,
                     found->step.size, probe_rule);
    } else {
        probe = probe >= MPROBE ? IMPROBE : IPROBE;
        MTEST_CHECK(!call_probe(probe, envelope_of(model, step), &op->message, &status),
                    probe_rule);
    }
}

static void do_receive(Model *model, Operation *receive)
{
    Step *step = &receive->step;
    const ReceiveCall *call = &receive_calls[step->call % RECEIVE_CALLS];
    Operation *send = find_message(model, step);
    const bool holds = call->probe >= MPROBE;
    if (call->probe != NO_PROBE)
        do_probe(model, receive, call->probe, send);
    if (holds && !send)
        return;
    receive->state = holds ? HELD : send ? MATCHED : WAITING;
    receive->style = call->style == BLOCKING && !send ? NONBLOCKING : call->style;
    if (send) {
        send->state = DONE;
        receive->match = &send->step;
    }
    if (is_mine(step)) {
        receive->buffer = buffer_of_bytes(ROOM);
        if (!holds && receive->style != BLOCKING)
            receive->request = begin_receive(receive->style, step->form, &receive->buffer,
                                             envelope_of(model, step));
    }
    if (!holds && receive->style == BLOCKING)
        collect(model, receive);
}

/* Takes the first suitable receive of the step's rank, searching from a drawn place. */
static void cancel_or_collect(Model *model, const Step *step)
{
    for (int i = 0; i < model->count; i++) {
        Operation *op = &model->operations[(i + step->call) % model->count];
        if (op->step.action != RECEIVE || op->step.rank != step->rank || op->state == DONE ||
            (op->state == WAITING) != (step->action == CANCEL))
            continue;
        (step->action == CANCEL ? cancel : collect)(model, op);
        return;
    }
}

static void drain(Model *model)
{
    Operation *const first = model->operations, *const past = first + model->count;
    for (Operation *op = first; op < past; op++)
        if (op->step.action == RECEIVE && op->state != DONE)
            (op->state == WAITING ? cancel : collect)(model, op);
    for (Operation *op = first; op < past; op++) {
        const Step *send = &op->step;
        if (send->action != SEND || op->state != WAITING)
            continue;
        Operation receive = {
            .step = {RECEIVE, STEPS, send->peer, send->rank, send->comm, .any_tag = true},
            .state = MATCHED,
            .match = send,
            .style = BLOCKING};
        if (is_mine(&receive.step))
            receive.buffer = buffer_of_bytes(ROOM);
        collect(model, &receive);
    }
    for (Operation *op = first; op < past; op++)
        if (op->step.action == SEND && is_mine(&op->step)) {
            end(op->style, &op->request, MPI_STATUS_IGNORE);
            buffer_free(&op->buffer);
        }
}

static void run(const void *program, size_t count, void *context)
{
    const Step *steps = program;
    Model *model = context;
    int room = MPI_BSEND_OVERHEAD;
    for (size_t i = 0; i < count; i++)
        if (steps[i].action == SEND && is_mine(&steps[i]))
            room += room_for(&(Buffer){.count = steps[i].size, .type = MPI_BYTE});
    attach(room);
    model->must_wait = MTest_Zeroed((size_t)MTest_Size() * MTest_Size(), sizeof(bool));
    for (model->count = 0; model->count < (int)count; model->count++) {
        Operation *op = &model->operations[model->count];
        *op = (Operation){.step = steps[model->count]};
        MTest_Detail("step %d", op->step.id);
        if (op->step.action == SEND)
            do_send(model, op);
        else if (op->step.action == RECEIVE)
            do_receive(model, op);
        else if (op->step.action == LOOK)
            do_probe(model, op, op->step.call % 2 ? PROBE : IPROBE, find_message(model, &op->step));
        else
            cancel_or_collect(model, &op->step);
    }
    drain(model);
    detach();
    free(model->must_wait);
    meet();
}

static void describe(const void *item, char *text, size_t size, void *context)
{
    const Step *step = item;
    const char *const names[] = {send_calls[step->call % SEND_CALLS].name,
                                 receive_calls[step->call % RECEIVE_CALLS].name, "a probe",
                                 "cancel a receive", "complete a receive"};
    size_t used = (size_t)snprintf(text, size, "step %d, rank %d: %s", step->id, step->rank,
                                   names[step->action]);
    (void)context;
    if (step->action <= LOOK && used < size)
        snprintf(text + used, size - used, "%s, peer %d%s, tag %d%s, communicator %d, %d bytes",
                 suffix(step->form), step->peer, step->any_source ? " or any" : "", step->tag,
                 step->any_tag ? " or any" : "", step->comm,
                 step->action == SEND ? step->size : ROOM);
}

typedef struct {
    const char *name;
    bool any_source, any_tag, probes, cancels;
} Mixture;

static int pick(MTestRandom *random, int choices)
{
    return MTest_RandomInt(random, 0, choices - 1);
}

/* Sends and receives take turns to prevail, so that both queues grow long. Most traffic goes to
 * one rank on one communicator, so that it competes. */
static Step draw_step(MTestRandom *random, const Mixture *mixture, int id, int busy_rank)
{
    static const int sizes[] = {0, 8, 200, 3000, 10000, ROOM - 20};
    const int receiver = pick(random, 4) ? busy_rank : pick(random, MTest_Size());
    const int sender = pick(random, MTest_Size()), other = pick(random, 20);
    Step step = {.id = id, .rank = receiver, .peer = sender};
    step.comm = pick(random, 3) ? busy_rank % COMMS : pick(random, COMMS);
    step.tag = pick(random, TAGS);
    step.form = pick(random, FORMS_HERE);
    step.call = pick(random, SEND_CALLS * RECEIVE_CALLS);
    if (pick(random, 10) < (id / 25 % 2 ? 1 : 7)) {
        step.rank = sender;
        step.peer = receiver;
        step.size = sizes[pick(random, MTEST_COUNT(sizes))];
        step.size += step.size ? pick(random, 20) : 0;
        return step;
    }
    step.any_source = mixture->any_source && pick(random, 2);
    step.any_tag = mixture->any_tag && pick(random, 2);
    step.action = other < 2                       ? COLLECT
                  : other < 4 && mixture->cancels ? CANCEL
                  : other < 7 && mixture->probes  ? LOOK
                                                  : RECEIVE;
    if (step.action == RECEIVE && (!mixture->probes || pick(random, 3) == 0))
        step.call %= STYLES;
    return step;
}

static void check_mixture(const Mixture *mixture, uint64_t stream)
{
    static Model model;
    MTestRandom random = MTest_Random(stream);
    const char *const kinds[COMMS] = {"world", "dup", "reversed"};
    for (int i = 0; i < COMMS; i++)
        model.comms[i] = MTest_MakeComm(MTest_CommKind(kinds[i]));
    for (int number = 0; number < PROGRAMS_PER_CASE; number++) {
        Step steps[STEPS];
        for (int id = 0; id < STEPS; id++)
            steps[id] = draw_step(&random, mixture, id, number % MTest_Size());
        if (!MTest_RunProgram(&(MTestProgram){steps, STEPS, sizeof *steps, run, describe, &model}))
            break;
    }
    for (int i = 0; i < COMMS; i++)
        MTest_FreeComm(&model.comms[i]);
}

int main(int argc, char **argv)
{
    static const Mixture mixtures[] = {
        {"no wildcards", false, false, false, false}, {"any tag", false, true, false, false},
        {"any source", true, false, false, false},    {"both wildcards", true, true, false, false},
        {"with probes", true, true, true, false},     {"with everything", true, true, true, true},
    };
    fixture_init(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(mixtures); i++)
        if (MTest_Case("%s", mixtures[i].name))
            check_mixture(&mixtures[i], i);
    return fixture_done();
}
