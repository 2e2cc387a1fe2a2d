/* Every call that sends, receives or probes. */
#include "calls.h"

static const char request_rule[] = "MPI-5.0 3.7.2, 3.9: the call returns a new request";

const SendCall send_calls[SEND_CALLS] = {
    {"MPI_Send", STANDARD, BLOCKING},
    {"MPI_Bsend", BUFFERED, BLOCKING},
    {"MPI_Ssend", SYNCHRONOUS, BLOCKING},
    {"MPI_Rsend", READY, BLOCKING},
    {"MPI_Isend", STANDARD, NONBLOCKING},
    {"MPI_Ibsend", BUFFERED, NONBLOCKING},
    {"MPI_Issend", SYNCHRONOUS, NONBLOCKING},
    {"MPI_Irsend", READY, NONBLOCKING},
    {"MPI_Send_init", STANDARD, PERSISTENT},
    {"MPI_Bsend_init", BUFFERED, PERSISTENT},
    {"MPI_Ssend_init", SYNCHRONOUS, PERSISTENT},
    {"MPI_Rsend_init", READY, PERSISTENT},
};

const ReceiveCall receive_calls[RECEIVE_CALLS] = {
    {"MPI_Recv", NO_PROBE, BLOCKING},
    {"MPI_Irecv", NO_PROBE, NONBLOCKING},
    {"MPI_Recv_init", NO_PROBE, PERSISTENT},
    {"MPI_Probe and MPI_Recv", PROBE, BLOCKING},
    {"MPI_Iprobe and MPI_Irecv", IPROBE, NONBLOCKING},
    {"MPI_Mprobe and MPI_Mrecv", MPROBE, BLOCKING},
    {"MPI_Mprobe and MPI_Imrecv", MPROBE, NONBLOCKING},
    {"MPI_Improbe and MPI_Mrecv", IMPROBE, BLOCKING},
    {"MPI_Improbe and MPI_Imrecv", IMPROBE, NONBLOCKING},
};

const char *suffix(Form form)
{
    return form == LARGE ? "_c" : "";
}

bool need_form(Form form)
{
    if ((int)form < FORMS_HERE)
        return true;
    MTest_Missing("MPI_Send_c", 4, 0);
    return false;
}

const SendCall *send_call(Mode mode, Style style)
{
    return &send_calls[style * MODES + mode];
}

bool send_blocks(const SendCall *call)
{
    return call->style == BLOCKING && call->mode != BUFFERED;
}

bool receive_posts(const ReceiveCall *call)
{
    return call->style != BLOCKING && call->probe == NO_PROBE;
}

#define MESSAGE(buffer) (buffer)->address, (buffer)->count, (buffer)->type
#define ENVELOPE(envelope) (envelope).peer, (envelope).tag, (envelope).comm
#define IN_MODE(standard, buffered, synchronous, ready, ...)                                       \
    (call->mode == STANDARD      ? IN_FORM(form, standard, __VA_ARGS__)                            \
     : call->mode == BUFFERED    ? IN_FORM(form, buffered, __VA_ARGS__)                            \
     : call->mode == SYNCHRONOUS ? IN_FORM(form, synchronous, __VA_ARGS__)                         \
                                 : IN_FORM(form, ready, __VA_ARGS__))

MPI_Request call_send(const SendCall *call, Form form, const Buffer *buffer, Envelope to)
{
    MPI_Request request = MPI_REQUEST_NULL;
    int code;
    if (call->style == BLOCKING)
        code = IN_MODE(MPI_Send, MPI_Bsend, MPI_Ssend, MPI_Rsend, MESSAGE(buffer), ENVELOPE(to));
    else if (call->style == NONBLOCKING)
        code = IN_MODE(MPI_Isend, MPI_Ibsend, MPI_Issend, MPI_Irsend, MESSAGE(buffer), ENVELOPE(to),
                       &request);
    else
        code = IN_MODE(MPI_Send_init, MPI_Bsend_init, MPI_Ssend_init, MPI_Rsend_init,
                       MESSAGE(buffer), ENVELOPE(to), &request);
    mtest_call(MTEST_HERE, call->name, code);
    if (call->style != BLOCKING)
        MTEST_CHECK(request != MPI_REQUEST_NULL, request_rule);
    return request;
}

static void poison_status(MPI_Status *status)
{
    if (status != MPI_STATUS_IGNORE)
        MTest_Poison(status, sizeof *status);
}

MPI_Request call_receive(Style style, Form form, const Buffer *buffer, Envelope from,
                         MPI_Message *message, MPI_Status *status)
{
    MPI_Request request = MPI_REQUEST_NULL;
    poison_status(status);
    if (message && style == BLOCKING)
        MTEST_CALL(IN_FORM(form, MPI_Mrecv, MESSAGE(buffer), message, status));
    else if (message)
        MTEST_CALL(IN_FORM(form, MPI_Imrecv, MESSAGE(buffer), message, &request));
    else if (style == BLOCKING)
        MTEST_CALL(IN_FORM(form, MPI_Recv, MESSAGE(buffer), ENVELOPE(from), status));
    else if (style == NONBLOCKING)
        MTEST_CALL(IN_FORM(form, MPI_Irecv, MESSAGE(buffer), ENVELOPE(from), &request));
    else
        MTEST_CALL(IN_FORM(form, MPI_Recv_init, MESSAGE(buffer), ENVELOPE(from), &request));
    if (message)
        MTEST_CHECK(*message == MPI_MESSAGE_NULL,
                    "MPI-5.0 3.8.3: a matched receive sets the handle to MPI_MESSAGE_NULL");
    if (style != BLOCKING)
        MTEST_CHECK(request != MPI_REQUEST_NULL, request_rule);
    return request;
}

bool call_probe(Probe probe, Envelope from, MPI_Message *message, MPI_Status *status)
{
    static const char rule[] = "MPI-5.0 3.8.2: a matching probe returns a handle to the message";
    int flag = probe == IPROBE || probe == IMPROBE ? poisoned_int() : 1;
    *message = MPI_MESSAGE_NULL;
    poison_status(status);
    if (probe == PROBE)
        MTEST_CALL(MPI_Probe(ENVELOPE(from), status));
    else if (probe == IPROBE)
        MTEST_CALL(MPI_Iprobe(ENVELOPE(from), &flag, status));
    else if (probe == MPROBE)
        MTEST_CALL(MPI_Mprobe(ENVELOPE(from), message, status));
    else
        MTEST_CALL(MPI_Improbe(ENVELOPE(from), &flag, message, status));
    if (flag && probe >= MPROBE) {
        MTEST_CHECK(*message != MPI_MESSAGE_NULL, rule);
        MTEST_CHECK_INT(*message == MPI_MESSAGE_NO_PROC, from.peer == MPI_PROC_NULL, rule);
    }
    return is_true(flag, "MPI-5.0 3.8.1: the flag says whether there is a matching message");
}

void await_probe(Probe probe, Envelope from, MPI_Message *message, MPI_Status *status)
{
    while (!call_probe(probe, from, message, status))
        continue;
}

static MPI_Request started(Style style, MPI_Request request)
{
    if (style == PERSISTENT)
        MTEST_CALL(MPI_Start(&request));
    return request;
}

MPI_Request begin_send(const SendCall *call, Form form, const Buffer *buffer, Envelope to)
{
    return started(call->style, call_send(call, form, buffer, to));
}

MPI_Request begin_receive(Style style, Form form, const Buffer *buffer, Envelope from)
{
    return started(style, call_receive(style, form, buffer, from, NULL, MPI_STATUS_IGNORE));
}

void free_request(MPI_Request *request)
{
    MTEST_CALL(MPI_Request_free(request));
    MTEST_CHECK(*request == MPI_REQUEST_NULL, "MPI-5.0 3.7.3: a freed handle becomes null");
}

void end(Style style, MPI_Request *request, MPI_Status *status)
{
    if (style == BLOCKING)
        return;
    poison_status(status);
    MTEST_CALL(MPI_Wait(request, status));
    if (style == PERSISTENT)
        free_request(request);
}

MPI_Status receive_now(const ReceiveCall *call, Form form, const Buffer *buffer, Envelope from)
{
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    if (call->probe != NO_PROBE) {
        await_probe(call->probe, from, &message, &status);
        if (call->probe < MPROBE)
            from = (Envelope){from.comm, status.MPI_SOURCE, status.MPI_TAG};
    }
    MPI_Request request = call_receive(call->style, form, buffer, from,
                                       call->probe >= MPROBE ? &message : NULL, &status);
    request = started(call->style, request);
    end(call->style, &request, &status);
    return status;
}

MPI_Request isend(const Buffer *buffer, Envelope to)
{
    return call_send(send_call(STANDARD, NONBLOCKING), PLAIN, buffer, to);
}

void expect_bytes(Envelope from, int size, int id)
{
    Buffer buffer = buffer_of_bytes(size);
    MPI_Status status = receive_now(&receive_calls[BLOCKING], PLAIN, &buffer, from);
    check_received(&buffer, &status, from.peer, from.tag, size, id);
    buffer_free(&buffer);
}

void expect_no_message(Envelope from, const char *rule)
{
    MPI_Message message;
    MPI_Status status;
    if (call_probe(IPROBE, from, &message, &status))
        MTEST_FAIL(rule, "expected no message, got one from %d with tag %d", status.MPI_SOURCE,
                   status.MPI_TAG);
}

const ShiftCall shift_calls[SHIFT_CALLS] = {
    {"MPI_Sendrecv", BLOCKING, false},
    {"MPI_Sendrecv_replace", BLOCKING, true},
    {"MPI_Isendrecv", NONBLOCKING, false},
    {"MPI_Isendrecv_replace", NONBLOCKING, true},
};

bool need_shift(const ShiftCall *call, Form form)
{
#ifndef HAVE_MPI_ISENDRECV
    if (call->style == NONBLOCKING) {
        MTest_Missing(call->name, 4, 0);
        return false;
    }
#endif
    (void)call;
    return need_form(form);
}

MPI_Request call_shift(const ShiftCall *call, Form form, const Buffer *out, Envelope to,
                       const Buffer *in, Envelope from, MPI_Status *status)
{
    MPI_Request request = MPI_REQUEST_NULL;
    poison_status(status);
    if (call->style == BLOCKING && call->replaces)
        MTEST_CALL(IN_FORM(form, MPI_Sendrecv_replace, MESSAGE(in), to.peer, to.tag, ENVELOPE(from),
                           status));
    else if (call->style == BLOCKING)
        MTEST_CALL(IN_FORM(form, MPI_Sendrecv, MESSAGE(out), to.peer, to.tag, MESSAGE(in),
                           ENVELOPE(from), status));
#ifdef HAVE_MPI_ISENDRECV
    else if (call->replaces)
        MTEST_CALL(IN_FORM(form, MPI_Isendrecv_replace, MESSAGE(in), to.peer, to.tag,
                           ENVELOPE(from), &request));
    else
        MTEST_CALL(IN_FORM(form, MPI_Isendrecv, MESSAGE(out), to.peer, to.tag, MESSAGE(in),
                           ENVELOPE(from), &request));
#endif
    if (call->style != BLOCKING)
        MTEST_CHECK(request != MPI_REQUEST_NULL, request_rule);
    return request;
}
