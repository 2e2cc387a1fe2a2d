/* When each kind of send may and must complete. */
#include "completers.h"

#include "model/mtest_comms.h"

enum { TAG = 11 };

static const char synchronous_rule[] =
    "MPI-5.0 3.4: a synchronous send completes only once its receive has started";

/* One message between the first and the last rank. */
typedef struct {
    const SendCall *call;
    Form form;
    int elements, turn, other;
    bool sends;
    MPI_Datatype basic;
    Buffer buffer;
    Envelope envelope;
} Trial;

/* What the receiver does with a synchronous message, short of receiving it. */
typedef enum { NOTHING, PROBES, POSTS_ANOTHER, MATCHES } Tease;

static void check_arrival(const Trial *trial, const MPI_Status *status)
{
    check_received(&trial->buffer, status, trial->envelope.peer, TAG, trial->elements, trial->turn);
}

static void receive(Trial *trial, MPI_Message *message)
{
    MPI_Status status;
    call_receive(BLOCKING, PLAIN, &trial->buffer, trial->envelope, message, &status);
    check_arrival(trial, &status);
    buffer_poison(&trial->buffer);
}

static void withhold_receive(Trial *trial, Tease tease)
{
    MPI_Request another = MPI_REQUEST_NULL;
    MPI_Message message = MPI_MESSAGE_NULL;
    const Envelope aside = {trial->envelope.comm, trial->envelope.peer, TAG + 1};
    if (tease == POSTS_ANOTHER)
        another = begin_receive(NONBLOCKING, PLAIN, &(Buffer){.type = MPI_BYTE}, aside);
    if (tease == MATCHES)
        await_probe(trial->turn % 2 ? MPROBE : IMPROBE, trial->envelope, &message,
                    MPI_STATUS_IGNORE);
    else if (tease == PROBES)
        await_probe(trial->turn % 2 ? PROBE : IPROBE, trial->envelope, &message, MPI_STATUS_IGNORE);
    tell(trial->other);
    if (trial->call->style == BLOCKING)
        linger();
    else
        hear(trial->other);
    if (trial->call->style == BLOCKING && has_told(trial->other))
        MTEST_FAIL(synchronous_rule, "expected the send to block, but it has returned");
    if (tease == POSTS_ANOTHER) {
        MTEST_CALL(MPI_Cancel(&another));
        end(NONBLOCKING, &another, MPI_STATUS_IGNORE);
    }
    receive(trial, tease == MATCHES ? &message : NULL);
    hear(trial->other);
}

static void send_synchronously(Trial *trial, int rounds)
{
    const Style style = trial->call->style;
    MPI_Request heard, request = MPI_REQUEST_NULL;
    for (int round = 0; round < rounds; round++) {
        heard = hear_later(trial->other);
        if (round == 0)
            request = begin_send(trial->call, trial->form, &trial->buffer, trial->envelope);
        else
            MTEST_CALL(round % 2 ? MPI_Startall(1, &request) : MPI_Start(&request));
        MTEST_CALL(PMPI_Wait(&heard, MPI_STATUS_IGNORE));
        if (style != BLOCKING) {
            const Completer *tester = any_tester(trial->turn + round);
            bool pending = check_pending(tester, &request, synchronous_rule);
            tell(trial->other);
            if (pending || tester->manner == LOOKS)
                complete(any_completer(trial->turn), style, &request, MPI_STATUS_IGNORE);
        }
        tell(trial->other);
    }
    if (style == PERSISTENT)
        free_request(&request);
}

static void check_synchronous(Trial *trial, Tease tease)
{
    const int rounds = trial->call->style == PERSISTENT ? 3 : 1;
    if (trial->sends)
        send_synchronously(trial, rounds);
    else
        for (int round = 0; round < rounds; round++)
            withhold_receive(trial, tease);
}

static void check_waits_for_receive(Trial *trial)
{
    for (Tease tease = NOTHING; tease < MATCHES; tease++)
        check_synchronous(trial, tease);
}

static void check_waits_for_matched_receive(Trial *trial)
{
    check_synchronous(trial, MATCHES);
}

static void check_waits_for_itself(Trial *trial)
{
    const Envelope me = in_world(MTest_Rank(), TAG);
    Buffer in = buffer_make(DENSE, trial->basic, trial->elements);
    buffer_fill(&trial->buffer, trial->elements, trial->turn);
    MPI_Request request = begin_send(trial->call, trial->form, &trial->buffer, me);
    check_pending(any_tester(trial->turn), &request, synchronous_rule);
    MPI_Status status = receive_now(receive_calls, PLAIN, &in, me);
    check_received(&in, &status, me.peer, TAG, trial->elements, trial->turn);
    end(trial->call->style, &request, MPI_STATUS_IGNORE);
    buffer_free(&in);
}

/* The receiver waits until the call has returned, and until a buffered send has even completed. If
 * the library waits for the receiver instead, this hangs. */
static void check_local(Trial *trial)
{
    const bool buffered = trial->call->mode == BUFFERED;
    if (!trial->sends) {
        hear(trial->other);
        receive(trial, NULL);
        tell(trial->other);
        return;
    }
    MPI_Request request = begin_send(trial->call, trial->form, &trial->buffer, trial->envelope);
    if (buffered) {
        end(trial->call->style, &request, MPI_STATUS_IGNORE);
        buffer_poison(&trial->buffer);
    }
    tell(trial->other);
    /* The receive must complete although nobody waits for the send. */
    hear(trial->other);
    if (!buffered)
        end(trial->call->style, &request, MPI_STATUS_IGNORE);
}

/* The send must complete although nobody waits for the receive, and may then be overwritten. */
static void check_reuse(Trial *trial)
{
    MPI_Status status;
    if (trial->sends) {
        hear(trial->other);
        MPI_Request request = begin_send(trial->call, trial->form, &trial->buffer, trial->envelope);
        end(trial->call->style, &request, MPI_STATUS_IGNORE);
        buffer_poison(&trial->buffer);
        tell(trial->other);
        return;
    }
    const Style style = trial->turn % 2 ? PERSISTENT : NONBLOCKING;
    MPI_Request request = begin_receive(style, PLAIN, &trial->buffer, trial->envelope);
    tell(trial->other);
    nap();
    hear(trial->other);
    end(style, &request, &status);
    check_arrival(trial, &status);
}

static void sweep(const SendCall *call, Form form, void (*check)(Trial *))
{
    const struct {
        int elements;
        MPI_Datatype basic;
        Layout layout;
        const char *comm;
    } messages[] = {
        {0, MPI_BYTE, DENSE, "world"},
        {1, MPI_BYTE, DENSE, "world"},
        {1000, MPI_BYTE, DENSE, "world"},
        {20000, MPI_BYTE, DENSE, "world"},
        {LONG_MESSAGE, MPI_BYTE, DENSE, "world"},
        {1, MPI_INT, DENSE, "reversed"},
        {5, MPI_INT, VECTOR, "world"},
        {9000, MPI_INT64_T, SPACED, "world"},
        {2, MPI_INT64_T, DENSE, "inter first and rest"},
    };
    static int turn;
    const int me = MTest_Rank(), other = last_rank() - me;
    for (size_t i = 0; i < MTEST_COUNT(messages); i++) {
        MPI_Comm comm = MTest_MakeComm(MTest_CommKind(messages[i].comm));
        if (me == 0 || other == 0) {
            Trial trial = {call,
                           form,
                           messages[i].elements,
                           ++turn,
                           other,
                           .sends = (me == 0) == (i % 2 == 0),
                           messages[i].basic};
            trial.envelope = (Envelope){comm, rank_in(comm, other), TAG};
            trial.buffer = buffer_make(messages[i].layout, trial.basic, trial.elements);
            buffer_fill(&trial.buffer, trial.sends ? trial.elements : 0, trial.turn);
            MTest_Detail("%d %s elements of %zu bytes in %s", trial.elements,
                         layout_names[trial.buffer.layout], trial.buffer.unit, messages[i].comm);
            attach(room_for(&trial.buffer));
            check(&trial);
            detach();
            buffer_free(&trial.buffer);
        }
        MTest_FreeComm(&comm);
    }
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    for (int i = 0; i < SEND_CALLS * FORMS; i++) {
        const SendCall *call = &send_calls[i / FORMS];
        const Form form = i % FORMS;
        const bool synchronous = call->mode == SYNCHRONOUS;
        const struct {
            const char *name;
            bool applies;
            void (*check)(Trial *);
        } cases[] = {
            {"waits for the receive", synchronous, check_waits_for_receive},
            {"waits after a matching probe", synchronous, check_waits_for_matched_receive},
            {"waits for its own rank", synchronous && !send_blocks(call), check_waits_for_itself},
            {"is local", call->mode != READY && !send_blocks(call), check_local},
            {"frees its buffer", true, check_reuse},
        };
        for (size_t j = 0; j < MTEST_COUNT(cases); j++) {
            if (!cases[j].applies ||
                !MTest_Case("%s%s %s", call->name, suffix(form), cases[j].name))
                continue;
            if (MTest_Size() < 2)
                MTest_Skip("needs 2 ranks");
            else if (need_form(form))
                sweep(call, form, cases[j].check);
        }
    }
    return fixture_done();
}
