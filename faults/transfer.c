#include "transfer.h"

#define OUT t->out.start, t->out.count, t->out.type, t->dest, t->send_tag
#define FROM t->source, t->recv_tag, t->comm
#define IN t->in.start, t->in.count, t->in.type
#define PASS(function, ...) NEXT_SIZED(t->large, function, __VA_ARGS__)
#define PASS_SEND(blocking, nonblocking)                                                           \
    (t->form == BLOCKING      ? PASS(blocking, OUT, t->comm)                                       \
     : t->form == NONBLOCKING ? PASS(nonblocking, OUT, t->comm, t->request)                        \
                              : PASS(blocking##_init, OUT, t->comm, t->request))

int run_transfer(const struct transfer *t)
{
#if MPI_VERSION >= 4
    if (t->call == SENDRECV && t->form == NONBLOCKING)
        return PASS(MPI_Isendrecv, OUT, IN, FROM, t->request);
    if (t->call == REPLACE && t->form == NONBLOCKING)
        return PASS(MPI_Isendrecv_replace, OUT, FROM, t->request);
#endif
    switch (t->call) {
    case SEND:
        return PASS_SEND(MPI_Send, MPI_Isend);
    case BSEND:
        return PASS_SEND(MPI_Bsend, MPI_Ibsend);
    case SSEND:
        return PASS_SEND(MPI_Ssend, MPI_Issend);
    case RSEND:
        return PASS_SEND(MPI_Rsend, MPI_Irsend);
    case RECV:
        return t->form == BLOCKING      ? PASS(MPI_Recv, IN, FROM, t->status)
               : t->form == NONBLOCKING ? PASS(MPI_Irecv, IN, FROM, t->request)
                                        : PASS(MPI_Recv_init, IN, FROM, t->request);
    case MRECV:
        return t->form == BLOCKING ? PASS(MPI_Mrecv, IN, t->message, t->status)
                                   : PASS(MPI_Imrecv, IN, t->message, t->request);
    case SENDRECV:
        return PASS(MPI_Sendrecv, OUT, IN, FROM, t->status);
    default:
        return PASS(MPI_Sendrecv_replace, OUT, FROM, t->status);
    }
}

int run_damaged_transfer(const struct transfer *t, const struct damage *damage)
{
    struct plan *plan = plan_damage(damage);
    return inflict(plan, t->form, t->request, t->status, run_transfer(t));
}

static _Thread_local struct transfer held;

int hold_send(const struct transfer *t)
{
    release_send();
    held = *t;
    held.out = snapshot(t->out);
    PMPI_Type_contiguous(1, t->out.type, &held.out.type);
    PMPI_Type_commit(&held.out.type);
    return complete_at_once(t->request);
}

void release_send(void)
{
    const struct transfer *t = &held;
    MPI_Request request;
    if (!held.call)
        return;
    held.call = 0;
    PMPI_Isend(OUT, t->comm, &request);
    PMPI_Request_free(&request);
    PMPI_Type_free(&held.out.type);
}

/* Each part of a signature: its parameters, and the members that they fill. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares parameters
#define DATA(name, Count) void *name, Count name##_count, MPI_Datatype name##_type
#define GIVEN(name) ((struct region){(void *)(name), name##_count, name##_type})

#define SEND_PARAMETERS(Count) const DATA(out, Count), int dest, int tag, MPI_Comm comm
#define SEND_MEMBERS .out = GIVEN(out), .dest = dest, .send_tag = tag, .comm = comm
#define RECV_PARAMETERS(Count) DATA(in, Count), int source, int recv_tag, MPI_Comm comm
#define RECV_MEMBERS .in = GIVEN(in), .source = source, .recv_tag = recv_tag, .comm = comm
#define MRECV_PARAMETERS(Count) DATA(in, Count), MPI_Message *message
#define MRECV_MEMBERS                                                                              \
    .in = GIVEN(in), .message = message, .comm = MPI_COMM_NULL,                                    \
    .source = *message == MPI_MESSAGE_NO_PROC ? MPI_PROC_NULL : MPI_ANY_SOURCE
#define SENDRECV_PARAMETERS(Count) const DATA(out, Count), int dest, int tag, RECV_PARAMETERS(Count)
#define SENDRECV_MEMBERS .out = GIVEN(out), .dest = dest, .send_tag = tag, RECV_MEMBERS
#define REPLACE_PARAMETERS(Count)                                                                  \
    DATA(in, Count), int dest, int tag, int source, int recv_tag, MPI_Comm comm
#define REPLACE_MEMBERS .out = GIVEN(in), .dest = dest, .send_tag = tag, RECV_MEMBERS

#define NOTHING_PARAMETER
#define NOTHING_MEMBER
#define STATUS_PARAMETER , MPI_Status *status
#define STATUS_MEMBER .status = status
#define REQUEST_PARAMETER , MPI_Request *request
#define REQUEST_MEMBER .request = request

#define WRAPPER(function, Count, is_large, which, how, shape, last)                                \
    int function(shape##_PARAMETERS(Count) last##_PARAMETER)                                       \
    {                                                                                              \
        return on_transfer(&(struct transfer){                                                     \
            .call = (which), .form = (how), .large = (is_large), shape##_MEMBERS, last##_MEMBER}); \
    }
#if MPI_VERSION >= 4
#define ROUTE(function, ...)                                                                       \
    WRAPPER(function, int, false, __VA_ARGS__) WRAPPER(function##_c, MPI_Count, true, __VA_ARGS__)
#else
#define ROUTE(function, ...) WRAPPER(function, int, false, __VA_ARGS__)
#endif
#define ROUTE_FORMS(blocking, nonblocking, which, shape, last)                                     \
    ROUTE(blocking, which, BLOCKING, shape, last)                                                  \
    ROUTE(nonblocking, which, NONBLOCKING, shape, REQUEST)                                         \
    ROUTE(blocking##_init, which, PERSISTENT, shape, REQUEST)

ROUTE_FORMS(MPI_Send, MPI_Isend, SEND, SEND, NOTHING)
ROUTE_FORMS(MPI_Bsend, MPI_Ibsend, BSEND, SEND, NOTHING)
ROUTE_FORMS(MPI_Ssend, MPI_Issend, SSEND, SEND, NOTHING)
ROUTE_FORMS(MPI_Rsend, MPI_Irsend, RSEND, SEND, NOTHING)
ROUTE_FORMS(MPI_Recv, MPI_Irecv, RECV, RECV, STATUS)
ROUTE(MPI_Mrecv, MRECV, BLOCKING, MRECV, STATUS)
ROUTE(MPI_Imrecv, MRECV, NONBLOCKING, MRECV, REQUEST)
ROUTE(MPI_Sendrecv, SENDRECV, BLOCKING, SENDRECV, STATUS)
ROUTE(MPI_Sendrecv_replace, REPLACE, BLOCKING, REPLACE, STATUS)
#if MPI_VERSION >= 4
ROUTE(MPI_Isendrecv, SENDRECV, NONBLOCKING, SENDRECV, REQUEST)
ROUTE(MPI_Isendrecv_replace, REPLACE, NONBLOCKING, REPLACE, REQUEST)
#endif
