/* Assorted faults of point-to-point communication. */
#include "transfer.h"

/* A receive of this thread that no wait or test has seen yet, if `known`. */
struct posted {
    bool known;
    MPI_Request request;
    struct transfer t;
};
static _Thread_local struct posted derived, wildcard, overtaker;

static bool mentions(const struct completion *c, const struct posted *p)
{
    for (int i = 0; p->known && c->requests && i < c->count; i++)
        if (c->requests[i] == p->request)
            return true;
    return false;
}

/* Whether the overtaker could have received the message of the wildcard receive. */
static bool compete(void)
{
    MPI_Status status;
    for (int done = 0; !done;)
        if (PMPI_Request_get_status(wildcard.request, &done, &status) != MPI_SUCCESS)
            return false;
    return status.MPI_SOURCE == overtaker.t.source && status.MPI_TAG == overtaker.t.recv_tag;
}

int on_completion(struct completion *c)
{
    bool has_wildcard = mentions(c, &wildcard), has_overtaker = mentions(c, &overtaker);
    bool swap = c->call == WAIT_ALL && has_wildcard && has_overtaker && compete();
    if (has_wildcard || has_overtaker)
        wildcard.known = overtaker.known = false;
    if (mentions(c, &derived))
        derived.known = false;
    if (!swap)
        return complete(c);
    struct plan *plan = plan_damage(&(struct damage){.harm = SWAP, wildcard.t.in, overtaker.t.in});
    return inflict(plan, BLOCKING, NULL, MPI_STATUS_IGNORE, complete(c));
}

static bool is_pending(MPI_Request request)
{
    int done = 1;
    PMPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    return !done;
}

static int post(const struct transfer *t)
{
    int error = run_transfer(t);
    if (error != MPI_SUCCESS || !is_ordinary(t->in))
        return error;
    struct posted now = {true, *t->request, *t};
    if (is_derived(t->in.type)) {
        derived = now;
    } else if (t->source == MPI_ANY_SOURCE) {
        wildcard = now;
        overtaker.known = false;
    } else if (wildcard.known && !overtaker.known && wildcard.t.comm == t->comm &&
               wildcard.t.in.type == t->in.type && wildcard.t.in.count == t->in.count &&
               FAULT("named_source_overtakes_wildcard",
                     "in MPI_Waitall, a later MPI_Irecv gets the message of one from any source") &&
               is_pending(wildcard.request)) {
        overtaker = now;
    }
    return error;
}

int MPI_Type_free(MPI_Datatype *type)
{
    if (derived.known && type && *type == derived.t.in.type) {
        derived.known = false;
        if (FAULT("irecv_holds_no_type", "MPI_Irecv stores nothing once its type has been freed"))
            inflict(plan_damage(&(struct damage){.harm = LOSE, derived.t.in}), NONBLOCKING,
                    &derived.request, MPI_STATUS_IGNORE, MPI_SUCCESS);
    }
    return NEXT(MPI_Type_free)(type);
}

static void start_nothing(struct watch *watch)
{
    (void)watch;
}

struct cancel_watch {
    struct watch watch;
    int cancelled;
};

static void keep_cancelled(struct watch *watch, MPI_Status *status)
{
    struct cancel_watch *w = (struct cancel_watch *)watch;
    if (status && w->cancelled)
        PMPI_Status_set_cancelled(status, 1);
    else if (status)
        PMPI_Test_cancelled(status, &w->cancelled);
}

static int watch_cancels(const struct transfer *t)
{
    int error = run_transfer(t);
    if (error != MPI_SUCCESS)
        return error;
    struct cancel_watch *w = allocate(sizeof *w);
    w->watch = (struct watch){*t->request, true, false, start_nothing, keep_cancelled, NULL};
    watch_request(&w->watch);
    return error;
}

/* The latest request whose status has been given away. Null unless a fault is active. */
static _Thread_local MPI_Request inspected = MPI_REQUEST_NULL;

static void empty_status(struct watch *watch, MPI_Status *status)
{
    if (inspected == watch->request)
        inspected = MPI_REQUEST_NULL;
    if (!status)
        return;
    status->MPI_SOURCE = MPI_ANY_SOURCE;
    status->MPI_TAG = MPI_ANY_TAG;
    PMPI_Status_set_elements(status, MPI_BYTE, 0);
}

int MPI_Request_get_status(MPI_Request request, int *flag, MPI_Status *status)
{
    int error = NEXT(MPI_Request_get_status)(request, flag, status);
    if (error == MPI_SUCCESS && *flag && request != MPI_REQUEST_NULL && request != inspected &&
        status != MPI_STATUS_IGNORE &&
        FAULT("get_status_consumes_status",
              "after MPI_Request_get_status, completion gives an empty status")) {
        struct watch *watch = allocate(sizeof *watch);
        *watch = (struct watch){request, false, true, start_nothing, empty_status, NULL};
        inspected = request;
        watch_request(watch);
    }
    return error;
}

/* The latest message that this thread has matched and not received. */
static _Thread_local struct {
    bool known;
    MPI_Comm comm;
    MPI_Status status;
} matched;

int MPI_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    int error = NEXT(MPI_Mprobe)(source, tag, comm, message, status);
    matched.known = error == MPI_SUCCESS && source != MPI_PROC_NULL;
    matched.comm = comm;
    matched.status = (MPI_Status){.MPI_SOURCE = source, .MPI_TAG = tag};
    if (matched.known && status != MPI_STATUS_IGNORE)
        matched.status = *status;
    return error;
}

int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    int error = NEXT(MPI_Iprobe)(source, tag, comm, flag, status);
    if (error == MPI_SUCCESS && matched.known && matched.comm == comm &&
        (source == MPI_ANY_SOURCE || source == matched.status.MPI_SOURCE) &&
        (tag == MPI_ANY_TAG || tag == matched.status.MPI_TAG) &&
        FAULT("iprobe_sees_matched", "MPI_Iprobe finds a message that MPI_Mprobe has taken")) {
        *flag = 1;
        if (status != MPI_STATUS_IGNORE)
            *status = matched.status;
    }
    return error;
}

static atomic_int attached;

int MPI_Buffer_attach(void *buffer, int size)
{
    int error = NEXT(MPI_Buffer_attach)(buffer, size);
    if (error == MPI_SUCCESS)
        attached = size;
    return error;
}

int MPI_Buffer_detach(void *buffer, int *size)
{
    attached = 0;
    return NEXT(MPI_Buffer_detach)(buffer, size);
}

/* Whether the attached buffer has room for the data, but not for their gaps too. */
static bool fits_only_packed(struct region r)
{
    MPI_Count room = attached - MPI_BSEND_OVERHEAD;
    return is_ordinary(r) && bytes_in(r) <= room && r.count * bounds_of(r.type).extent > room;
}

int on_transfer(struct transfer *t)
{
    if (t->call == MRECV)
        matched.known = false;
    if (receives(t, RECV, NONBLOCKING))
        return post(t);
    if (receives(t, RECV, PERSISTENT) &&
        FAULT("recv_init_stays_cancelled",
              "once cancelled, MPI_Recv_init reports its later runs as cancelled"))
        return watch_cancels(t);
    if (sends(t, BSEND, BLOCKING | NONBLOCKING) && fits_only_packed(t->out) &&
        FAULT("bsend_reserves_extent", "a buffered send needs room for the gaps of its type")) {
        PMPI_Comm_call_errhandler(t->comm, MPI_ERR_BUFFER);
        return MPI_ERR_BUFFER;
    }
    if (receives(t, SENDRECV, BLOCKING) && t->dest == MPI_PROC_NULL && bytes_in(t->in) > 0 &&
        FAULT("sendrecv_to_null_lost", "MPI_Sendrecv to MPI_PROC_NULL stores nothing"))
        return SPOIL_TRANSFER(t, LOSE, t->in);
    if (receives(t, SENDRECV, BLOCKING) && t->large && t->out.count >= 0 &&
        t->out.count < t->in.count &&
        FAULT("sendrecv_c_one_count", "MPI_Sendrecv_c receives no more elements than it sends"))
        t->in.count = t->out.count;
    return run_transfer(t);
}
