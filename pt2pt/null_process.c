/* Every call with MPI_PROC_NULL succeeds at once and has no effect. shifts.c has the send-receive
 * calls. */
#include "completers.h"

#include "model/mtest_comms.h"

enum { TAG = 5, ELEMENTS = 4 };

static const char effect_rule[] = "MPI-5.0 3.10: communication with MPI_PROC_NULL has no effect";
static const char status_rule[] =
    "MPI-5.0 3.10: the status has source MPI_PROC_NULL, tag MPI_ANY_TAG and count 0";

/* The calls take turns on these. */
static MPI_Comm comms[4];

static Envelope nobody_in(int turn, int tag)
{
    return (Envelope){comms[turn % MTEST_COUNT(comms)], MPI_PROC_NULL, tag};
}

static void check_null_status(const MPI_Status *status)
{
    check_status(status, MPI_PROC_NULL, MPI_ANY_TAG, MPI_INT, 0, status_rule);
}

static void finish(const Completer *completer, Style style, MPI_Request *request,
                   MPI_Status *status)
{
    if (style == PERSISTENT)
        MTEST_CALL(completer->reach == ALL ? MPI_Startall(1, request) : MPI_Start(request));
    if (style != BLOCKING)
        complete(completer, style, request, status);
}

/* Whether a started persistent request counts as active has cases of its own. */
static bool suits(const Completer *completer, Style style)
{
    return style != PERSISTENT || completer->reach == ONE || completer->reach == ALL;
}

static void check_send(const SendCall *send, Form form)
{
    Buffer buffer = message_of_bytes(LONG_MESSAGE, 1);
    if (send->mode == BUFFERED)
        attach(room_for(&buffer));
    for (int turn = 0; turn < COMPLETERS_HERE; turn++) {
        if (!suits(&completers[turn], send->style))
            continue;
        MTest_Detail("%s", completers[turn].name);
        MPI_Request request = call_send(send, form, &buffer, nobody_in(turn + turn / 4, TAG));
        finish(&completers[turn], send->style, &request, MPI_STATUS_IGNORE);
        if (send->style == PERSISTENT) {
            finish(&completers[turn], PERSISTENT, &request, MPI_STATUS_IGNORE);
            free_request(&request);
        }
    }
    if (send->mode == BUFFERED)
        detach();
    meet();
    for (size_t i = 0; i < MTEST_COUNT(comms); i++)
        expect_no_message((Envelope){comms[i], MPI_ANY_SOURCE, MPI_ANY_TAG}, effect_rule);
    meet();
    CHECK_BUFFER(&buffer, LONG_MESSAGE, 1, effect_rule);
    buffer_free(&buffer);
}

static void receive_nothing(const ReceiveCall *call, Form form, int turn, bool checks_status)
{
    const Envelope from = nobody_in(turn + turn / 4, turn % 3 ? TAG : MPI_ANY_TAG);
    Buffer buffer = buffer_make(turn % 5 == 4 ? VECTOR : DENSE, MPI_INT, ELEMENTS);
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status storage, *status = checks_status ? &storage : MPI_STATUS_IGNORE;
    MTest_Detail("%s", completers[turn].name);
    if (call->probe != NO_PROBE) {
        MTEST_CHECK(call_probe(call->probe, from, &message, status),
                    "MPI-5.0 3.10: a probe of MPI_PROC_NULL succeeds at once");
        if (checks_status)
            check_null_status(status);
    }
    MPI_Request request = MPI_REQUEST_NULL;
    /* After a plain probe, the receive would only repeat another case. */
    if (call->probe == NO_PROBE || call->probe >= MPROBE) {
        request = call_receive(call->style, form, &buffer, from,
                               call->probe >= MPROBE ? &message : NULL, status);
        for (int round = 0; round < (call->style == PERSISTENT ? 2 : 1); round++) {
            finish(&completers[turn], call->style, &request, status);
            if (checks_status)
                check_null_status(status);
        }
    }
    if (call->style == PERSISTENT)
        free_request(&request);
    CHECK_BUFFER(&buffer, 0, 0, effect_rule);
    buffer_free(&buffer);
}

/* A real message is waiting all the while. */
static void check_receive(const ReceiveCall *call, Form form, bool checks_status)
{
    Buffer real = message_of_bytes(ELEMENTS, MTest_Rank());
    MPI_Request request = isend(&real, in_world(next_rank(), TAG));
    MTEST_CALL(MPI_Probe(previous_rank(), TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    for (int turn = 0; turn < COMPLETERS_HERE; turn++)
        if (suits(&completers[turn], call->style))
            receive_nothing(call, form, turn, checks_status);
    expect_bytes(in_world(previous_rank(), TAG), ELEMENTS, previous_rank());
    end(NONBLOCKING, &request, MPI_STATUS_IGNORE);
    buffer_free(&real);
}

static void check_active(const Completer *completer)
{
    const Envelope nobody = in_world(MPI_PROC_NULL, TAG);
    Buffer buffer = message_of_bytes(ELEMENTS, 0);
    attach(room_for(&buffer));
    for (Mode mode = STANDARD; mode <= MODES; mode++) {
        MPI_Request request = mode < MODES
                                  ? begin_send(send_call(mode, PERSISTENT), PLAIN, &buffer, nobody)
                                  : begin_receive(PERSISTENT, PLAIN, &buffer, nobody);
        MTest_Detail("%s", mode < MODES ? send_call(mode, PERSISTENT)->name : "MPI_Recv_init");
        complete(completer, PERSISTENT, &request, MPI_STATUS_IGNORE);
        end(PERSISTENT, &request, MPI_STATUS_IGNORE);
    }
    detach();
    buffer_free(&buffer);
}

/* Requests with no peer go before, between and after two real ones. */
static void check_among_real(const Completer *completer, Style style)
{
    enum { RECEIVE = 1, SEND = 3, COUNT = 5 };
    const Envelope nobody = in_world(MPI_PROC_NULL, TAG), from = in_world(previous_rank(), TAG);
    const SendCall *send = send_call(STANDARD, style);
    Buffer out = message_of_bytes(ELEMENTS, MTest_Rank()), in = buffer_of_bytes(ELEMENTS);
    Buffer unused = buffer_of_bytes(ELEMENTS);
    MPI_Request requests[COUNT];
    Report report;
    for (int i = 0; i < COUNT; i++)
        requests[i] =
            i == 0 || i == RECEIVE
                ? call_receive(style, PLAIN, i ? &in : &unused, i ? from : nobody, NULL,
                               MPI_STATUS_IGNORE)
                : call_send(send, PLAIN, &out, i == SEND ? in_world(next_rank(), TAG) : nobody);
    if (style == PERSISTENT)
        MTEST_CALL(MPI_Startall(COUNT, requests));
    for (int done = 0; done < COUNT; done += report.count) {
        MTEST_CALL(ask(completer, COUNT, requests, false, &report));
        if (!MTEST_CHECK(report.count != MPI_UNDEFINED, completer->rule))
            break;
        for (int i = 0; i < report.count; i++) {
            if (report.indices[i] == RECEIVE)
                check_status_for(&in, &report.statuses[i], from.peer, TAG, ELEMENTS);
            if (completer->manner == LOOKS)
                MTEST_CALL(MPI_Wait(&requests[report.indices[i]], MPI_STATUS_IGNORE));
        }
    }
    for (int i = 0; i < COUNT; i++) {
        MTEST_CHECK_INT(requests[i] != MPI_REQUEST_NULL, style == PERSISTENT, completer->rule);
        end(style, &requests[i], MPI_STATUS_IGNORE);
    }
    check_received(&in, MPI_STATUS_IGNORE, 0, 0, ELEMENTS, from.peer);
    CHECK_BUFFER(&unused, 0, 0, effect_rule);
    buffer_free(&unused);
    buffer_free(&in);
    buffer_free(&out);
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    const char *const kinds[] = {"world", "self", "cartesian", MTest_Size() > 1 ? "inter" : "dup"};
    for (size_t i = 0; i < MTEST_COUNT(comms); i++)
        comms[i] = MTest_MakeComm(MTest_CommKind(kinds[i]));
    for (const ReceiveCall *call = receive_calls; call < receive_calls + RECEIVE_CALLS; call++)
        for (Form form = PLAIN; form < FORMS; form++) {
            if (MTest_Case("status of %s%s", call->name, suffix(form)) && need_form(form))
                check_receive(call, form, true);
            if (MTest_Case("effect of %s%s", call->name, suffix(form)) && need_form(form))
                check_receive(call, form, false);
        }
    for (const SendCall *send = send_calls; send < send_calls + SEND_CALLS; send++)
        for (Form form = PLAIN; form < FORMS; form++)
            if (MTest_Case("effect of %s%s", send->name, suffix(form)) && need_form(form))
                check_send(send, form);
    for (const Completer *call = completers; call < completers + COMPLETERS; call++)
        if (!suits(call, PERSISTENT) &&
            MTest_Case("a started request is active in %s", call->name) && need_completer(call))
            check_active(call);
    for (const Completer *call = completers; call < completers + COMPLETERS; call++)
        if (call->reach != ONE && MTest_Case("among real requests in %s", call->name) &&
            need_completer(call))
            for (Style style = NONBLOCKING; style <= PERSISTENT && suits(call, style); style++)
                check_among_real(call, style);
    for (size_t i = 0; i < MTEST_COUNT(comms); i++)
        MTest_FreeComm(&comms[i]);
    return fixture_done();
}
