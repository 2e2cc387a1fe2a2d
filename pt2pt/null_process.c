/* Every call with MPI_PROC_NULL succeeds at once and has no effect. shifts.c has the send-receive
 * calls. */
#include "completers.h"

enum { TAG = 5, ELEMENTS = 4 };

static const char effect_rule[] = "MPI-5.0 3.10: communication with MPI_PROC_NULL has no effect";
static const char status_rule[] =
    "MPI-5.0 3.10: the status has source MPI_PROC_NULL, tag MPI_ANY_TAG and count 0";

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
        MPI_Request request = call_send(send, form, &buffer, in_world(MPI_PROC_NULL, TAG));
        finish(&completers[turn], send->style, &request, MPI_STATUS_IGNORE);
        if (send->style == PERSISTENT) {
            finish(&completers[turn], PERSISTENT, &request, MPI_STATUS_IGNORE);
            free_request(&request);
        }
    }
    if (send->mode == BUFFERED)
        detach();
    meet();
    expect_no_message(in_world(MPI_ANY_SOURCE, MPI_ANY_TAG), effect_rule);
    CHECK_BUFFER(&buffer, LONG_MESSAGE, 1, effect_rule);
    buffer_free(&buffer);
}

static void receive_nothing(const ReceiveCall *call, Form form, int turn, bool checks_status)
{
    const Envelope from = in_world(MPI_PROC_NULL, turn % 2 ? MPI_ANY_TAG : TAG);
    Buffer buffer = buffer_make(DENSE, MPI_INT, ELEMENTS);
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

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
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
    return fixture_done();
}
