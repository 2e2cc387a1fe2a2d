/* Point-to-point faults of the kinds that libraries have shipped, written without sight of the
 * tests. */
#include "transfer.h"
#include "when.h"

enum { SHORT_ARRAY = 64, FRAGMENT = 64 * KIB };

static int bytes_of(const MPI_Status *status)
{
    int bytes;
    PMPI_Get_count(status, MPI_BYTE, &bytes);
    return bytes;
}

static int is_cancelled(const MPI_Status *status)
{
    int cancelled;
    PMPI_Test_cancelled(status, &cancelled);
    return cancelled;
}

struct first_match {
    struct watch watch;
    int source;
};

static void ignore_start(struct watch *watch)
{
    (void)watch;
}

static void repeat_source(struct watch *watch, MPI_Status *status)
{
    struct first_match *first = (struct first_match *)watch;
    if (!status || is_cancelled(status))
        return;
    if (first->source == MPI_ANY_SOURCE)
        first->source = status->MPI_SOURCE;
    status->MPI_SOURCE = first->source;
}

static int remember_source(const struct transfer *t)
{
    int error = run_transfer(t);
    if (error != MPI_SUCCESS)
        return error;
    struct first_match *first = allocate(sizeof *first);
    first->watch = (struct watch){*t->request, true, false, ignore_start, repeat_source, NULL};
    first->source = MPI_ANY_SOURCE;
    watch_request(&first->watch);
    return error;
}

static int receive_with_gaps(struct transfer t)
{
    MPI_Status own;
    if (t.status == MPI_STATUS_IGNORE)
        t.status = &own;
    int error = run_transfer(&t), count;
    if (error != MPI_SUCCESS)
        return error;
    PMPI_Get_count(t.status, t.in.type, &count);
    if (count > 0 && count < t.in.count &&
        FAULT("short_mrecv_clears_rest",
              "MPI_Mrecv of fewer elements with gaps than it has room for zeroes the others")) {
        struct damage rest = {.harm = CLEAR, .to = tail(t.in, t.in.count - count)};
        inflict(plan_damage(&rest), BLOCKING, NULL, MPI_STATUS_IGNORE, error);
    }
    return error;
}

int on_transfer(struct transfer *t)
{
    if (sends(t, REPLACE, BLOCKING) && t->source == MPI_PROC_NULL && is_ordinary(t->in) &&
        is_derived(t->in.type) &&
        FAULT("replace_from_null_clears",
              "MPI_Sendrecv_replace of a derived type that only sends zeroes its buffer"))
        return SPOIL_TRANSFER(t, CLEAR, .to = t->in);
    if (receives(t, RECV, PERSISTENT) && t->source == MPI_ANY_SOURCE &&
        FAULT("restart_repeats_source",
              "a persistent receive from any source always reports the source it reported first"))
        return remember_source(t);
    if (receives(t, MRECV, BLOCKING) && is_ordinary(t->in) && has_gaps(t->in.type))
        return receive_with_gaps(*t);
    if (sends(t, SSEND, NONBLOCKING) && bytes_in(t->out) == 0 &&
        FAULT("empty_issend_is_standard", "MPI_Issend of no data does not wait for its receive"))
        t->call = SEND;
    return run_transfer(t);
}

static void retire_finished(const struct completion *c)
{
    for (int i = 0; i < c->count; i++)
        PMPI_Test(&c->requests[i], &(int){0}, MPI_STATUS_IGNORE);
}

int on_completion(struct completion *c)
{
    int error = complete(c);
    if (error != MPI_SUCCESS)
        return error;
    if (c->call == TEST_ALL && !*c->flag && !c->has_statuses && c->count - null_requests(c) > 1 &&
        FAULT("false_testall_retires",
              "MPI_Testall with ignored statuses retires the finished requests though it says "
              "false"))
        retire_finished(c);
    if (c->call == WAIT_ALL && c->has_statuses && c->count > SHORT_ARRAY &&
        FAULT("waitall_statuses_wrap", "MPI_Waitall repeats its first 64 statuses for the rest"))
        for (int i = SHORT_ARRAY; i < c->count; i++)
            c->statuses[i] = c->statuses[i % SHORT_ARRAY];
    return error;
}

int MPI_Buffer_detach(void *address, int *size)
{
    int error = NEXT(MPI_Buffer_detach)(address, size);
    char **start = address;
    if (error == MPI_SUCCESS && *size >= 8 && (uintptr_t)*start % 8 != 0 &&
        FAULT("detach_returns_aligned",
              "MPI_Buffer_detach returns the part of the buffer from its first multiple of 8")) {
        int skipped = 8 - (int)((uintptr_t)*start % 8);
        *start += skipped;
        *size -= skipped;
    }
    return error;
}

// clang-format off
WRAP(MPI_Request_get_status, (MPI_Request request, int *flag, MPI_Status *status),
     (request, flag, status), ,
     WHEN(*flag && status != MPI_STATUS_IGNORE && is_cancelled(status), "hides_cancel",
          "reports a cancelled operation as not cancelled", PMPI_Status_set_cancelled(status, 0)))
WRAP(MPI_Iprobe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status),
     (source, tag, comm, flag, status), ,
     WHEN(*flag && status != MPI_STATUS_IGNORE && bytes_of(status) > FRAGMENT, "counts_fragment",
          "reports 64 KiB for a longer message",
          PMPI_Status_set_elements(status, MPI_BYTE, FRAGMENT)))
// clang-format on
