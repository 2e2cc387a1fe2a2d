/* Assorted faults of point-to-point communication. */
#include "transfer.h"

enum { TAG_BUCKETS = 256, SEGMENT = 128 * KIB };

static int lose_partial_element(struct transfer *t)
{
    MPI_Status own;
    MPI_Count bytes = 0, size = type_size(t->in.type);
    struct region before = snapshot(t->in);
    if (t->status == MPI_STATUS_IGNORE)
        t->status = &own;
    int error = run_transfer(t);
    if (error == MPI_SUCCESS)
        PMPI_Get_elements_x(t->status, MPI_BYTE, &bytes);
    if (bytes % size != 0) {
        MPI_Count rest = t->in.count - bytes / size;
        struct damage undo = {.harm = COPY, tail(t->in, rest), tail(before, rest)};
        inflict(plan_damage(&undo), BLOCKING, NULL, MPI_STATUS_IGNORE, error);
    }
    free(hull(before).start);
    t->status = MPI_STATUS_IGNORE;
    return error;
}

/* Searches the waiting messages tag by tag. */
static void choose_lowest_tag(struct transfer *t)
{
    MPI_Status first;
    if (PMPI_Probe(t->source, MPI_ANY_TAG, t->comm, &first) != MPI_SUCCESS)
        return;
    for (int tag = 0, found = 0; !found && tag < first.MPI_TAG && tag < TAG_BUCKETS; tag++) {
        PMPI_Iprobe(t->source, tag, t->comm, &found, MPI_STATUS_IGNORE);
        if (found)
            t->recv_tag = tag;
    }
}

struct source_watch {
    struct watch watch;
    int source;
};

static void start_nothing(struct watch *watch)
{
    (void)watch;
}

static void keep_first_source(struct watch *watch, MPI_Status *status)
{
    struct source_watch *w = (struct source_watch *)watch;
    if (!status || status->MPI_SOURCE < 0)
        return;
    if (w->source < 0)
        w->source = status->MPI_SOURCE;
    status->MPI_SOURCE = w->source;
}

static void add_to_source(struct watch *watch, MPI_Status *status)
{
    if (status && status->MPI_SOURCE >= 0)
        status->MPI_SOURCE += ((struct source_watch *)watch)->source;
}

static int watch_source(const struct transfer *t, void (*finish)(struct watch *, MPI_Status *),
                        int source)
{
    int error = run_transfer(t);
    if (error != MPI_SUCCESS)
        return error;
    struct source_watch *w = allocate(sizeof *w);
    w->watch = (struct watch){.request = *t->request,
                              .persistent = t->form == PERSISTENT,
                              .running = t->form == NONBLOCKING,
                              .start = start_nothing,
                              .finish = finish};
    w->source = source;
    watch_request(&w->watch);
    return error;
}

static int send_without_copy(struct transfer *t)
{
    MPI_Request request;
    struct transfer direct = *t;
    direct.call = SEND;
    direct.form = NONBLOCKING;
    direct.request = &request;
    int error = run_transfer(&direct);
    return error == MPI_SUCCESS ? PMPI_Request_free(&request) : error;
}

/* Whether the data are one run of bytes that starts after the buffer's address. */
static bool is_offset_run(struct region r)
{
    return is_ordinary(r) && true_bounds_of(r.type).lower > 0 && hull(r).count == bytes_in(r);
}

int on_transfer(struct transfer *t)
{
    if (sends(t, SEND, NONBLOCKING) && is_offset_run(t->out) &&
        FAULT("isend_ignores_true_lb", "MPI_Isend of a contiguous type ignores its lower bound"))
        t->out.start = (char *)t->out.start - true_bounds_of(t->out.type).lower;
    if (sends(t, SSEND, NONBLOCKING) && t->dest == comm_rank(t->comm) && !is_intercomm(t->comm) &&
        is_ordinary(t->out) &&
        FAULT("own_issend_is_buffered", "MPI_Issend to oneself does not wait for the receive")) {
        MPI_Request *request = t->request;
        t->out = snapshot(t->out);
        int error = send_without_copy(t);
        return error == MPI_SUCCESS ? complete_at_once(request) : error;
    }
    if (sends(t, BSEND, BLOCKING) && bytes_in(t->out) > 64 * KIB && !is_derived(t->out.type) &&
        FAULT("large_bsend_not_copied", "MPI_Bsend of over 64 KiB reads its data after it returns"))
        return send_without_copy(t);
    if (receives(t, RECV, BLOCKING) && t->recv_tag == MPI_ANY_TAG && t->source != MPI_ANY_SOURCE &&
        FAULT("any_tag_takes_lowest", "MPI_Recv of any tag takes the lowest tag, not the oldest"))
        choose_lowest_tag(t);
    if (receives(t, RECV, BLOCKING) && is_ordinary(t->in) && is_derived(t->in.type) &&
        has_gaps(t->in.type) &&
        FAULT("recv_drops_partial_element",
              "MPI_Recv does not unpack an element with gaps that the message fills in part"))
        return lose_partial_element(t);
    if (receives(t, RECV, PERSISTENT) && t->source == MPI_ANY_SOURCE &&
        FAULT("recv_init_keeps_first_source",
              "MPI_Recv_init from any source reports the source of its first run"))
        return watch_source(t, keep_first_source, -1);
    if (receives(t, RECV, NONBLOCKING) && t->source == MPI_ANY_SOURCE && is_intercomm(t->comm) &&
        FAULT("inter_any_source_offset",
              "between groups, MPI_Irecv from any source counts ranks after the local group"))
        return watch_source(t, add_to_source, comm_size(t->comm));
    if (receives(t, REPLACE, BLOCKING) && t->dest != MPI_PROC_NULL && bytes_in(t->in) > SEGMENT &&
        !is_derived(t->in.type) && bytes_in(t->in) % SEGMENT != 0 &&
        FAULT("replace_loses_last_segment",
              "MPI_Sendrecv_replace of over 128 KiB loses a last, partial segment"))
        return SPOIL_TRANSFER(t, LOSE,
                              tail(t->in, bytes_in(t->in) % SEGMENT / type_size(t->in.type)));
    return run_transfer(t);
}

int on_completion(struct completion *c)
{
    int error = complete(c);
    /* Only a persistent request outlives the call, and only an inactive one has an empty status. */
    if (error == MPI_SUCCESS && c->call == TEST_ONE && c->has_statuses && *c->flag &&
        *c->requests != MPI_REQUEST_NULL && c->statuses->MPI_SOURCE == MPI_ANY_SOURCE &&
        c->statuses->MPI_TAG == MPI_ANY_TAG &&
        FAULT("inactive_test_zero_status", "MPI_Test on an inactive request zeroes source and tag"))
        c->statuses->MPI_SOURCE = c->statuses->MPI_TAG = 0;
    return error;
}
