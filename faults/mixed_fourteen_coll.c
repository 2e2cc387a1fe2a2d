/* Collective faults of the kinds that libraries have shipped, written without sight of the
 * tests. */
#include "collective.h"

struct long_int {
    long value;
    int index;
};

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
static void last_minimum(void *in, void *inout, int *count, MPI_Datatype *type)
{
    const struct long_int *a = in;
    struct long_int *b = inout;
    (void)type;
    for (int i = 0; i < *count; i++)
        if (a[i].value < b[i].value || (a[i].value == b[i].value && a[i].index > b[i].index)) {
            b[i].value = a[i].value;
            b[i].index = a[i].index;
        }
}

static int reduce_to_last_minimum(struct collective *c)
{
    PMPI_Op_create(last_minimum, 1, &c->op);
    int error = run_collective(c);
    PMPI_Op_free(&c->op);
    return error;
}

static int on_reduction(struct collective *c)
{
    struct region result = block(&c->recv, 0);
    if (is(c, ALLREDUCE, NONBLOCKING) && c->in_place && c->size & (c->size - 1) &&
        c->rank == c->size - 1 && is_ordinary(result) &&
        FAULT("iallreduce_in_place_skips_extra_rank",
              "MPI_Iallreduce in place leaves the last rank its input, unless the size is a power "
              "of two"))
        return SPOIL(c, LOSE, .to = result);
    if (is(c, REDUCE, BLOCKING) && is_ordered(c) && c->root > 0 && c->send.count <= INT_MAX &&
        c->send.count * type_size(c->send.type) > (MPI_Count)2 * KIB &&
        FAULT("long_reduce_starts_at_root",
              "MPI_Reduce of over 2 KiB applies a noncommutative operation from the root on"))
        return reduce_input_of(c, (c->rank + c->root) % c->size,
                               (c->rank + c->size - c->root) % c->size);
    if (is(c, EXSCAN, NONBLOCKING) && is_ordinary(result) && has_gaps(result.type) &&
        is_derived(result.type) &&
        FAULT("iexscan_clears_gaps", "MPI_Iexscan zeroes the gaps of a derived type in its result"))
        return SPOIL(c, HOLLOW, .to = result);
    if (c->form == BLOCKING && c->op == MPI_MINLOC && c->recv.type == MPI_LONG_INT &&
        c->send.count > 0 && (c->inter || c->size > 1) &&
        FAULT("minloc_long_tie_takes_higher",
              "in blocking reductions, MPI_MINLOC on MPI_LONG_INT gives a tie the higher index"))
        return reduce_to_last_minimum(c);
    if (c->op == MPI_LXOR && c->recv.type == MPI_LONG_LONG && c->send.count > 0 &&
        (c->inter || c->size > 1) &&
        FAULT("lxor_long_long_is_bitwise", "collective MPI_LXOR on MPI_LONG_LONG works bit by bit"))
        c->op = MPI_BXOR;
    return run_collective(c);
}

/* Bytes, where the harm REPEAT would hold a datatype after the request is freed. */
struct first_run {
    struct watch watch;
    void *own;
    size_t size;
    bool done;
    char saved[];
};

static void ignore_start(struct watch *watch)
{
    (void)watch;
}

static void repeat_own(struct watch *watch, MPI_Status *status)
{
    struct first_run *first = (struct first_run *)watch;
    (void)status;
    if (first->done)
        memcpy(first->own, first->saved, first->size);
    else
        memcpy(first->saved, first->own, first->size);
    first->done = true;
}

static int copy_own_once(const struct collective *c, struct region own)
{
    int error = run_collective(c);
    if (error != MPI_SUCCESS)
        return error;
    struct first_run *first = allocate(sizeof *first + bytes_in(own));
    first->watch = (struct watch){*c->request, true, false, ignore_start, repeat_own, NULL};
    first->own = own.start;
    first->size = bytes_in(own);
    watch_request(&first->watch);
    return error;
}

static bool is_plain(struct region region)
{
    return is_ordinary(region) && !is_derived(region.type) && !has_gaps(region.type);
}

/* The first block of another rank that follows an empty one, or -1. */
static int block_after_empty(const struct collective *c)
{
    for (int i = 1; i < c->recv.blocks; i++)
        if (i != c->rank && bytes_in(block(&c->recv, i - 1)) == 0 &&
            bytes_in(block(&c->recv, i)) > 0)
            return i;
    return -1;
}

static int on_intracomm(struct collective *c)
{
    struct region first = block(&c->recv, 0), own = block(&c->recv, c->rank);
    if (is(c, BCAST, BLOCKING) && c->size > 2 && is_plain(first) &&
        bytes_in(first) >= (MPI_Count)512 * KIB && bytes_in(first) % c->size != 0 &&
        FAULT("long_bcast_loses_remainder",
              "MPI_Bcast of 512 KiB or more of a gapless predefined type to 3 or more ranks loses "
              "the bytes left over by an equal division among them"))
        return SPOIL(c, LOSE, .to = tail(hull(first), bytes_in(first) % c->size));
    if (is(c, ALLGATHERV, BLOCKING) && c->in_place && block_after_empty(c) >= 0 &&
        FAULT("allgatherv_in_place_stalls_at_empty",
              "MPI_Allgatherv in place loses the first foreign block that follows an empty one"))
        return SPOIL(c, LOSE, .to = block(&c->recv, block_after_empty(c)));
    if (is(c, ALLTOALLW, NONBLOCKING) && !c->in_place && bytes_in(own) > 0 &&
        block(&c->send, c->rank).type != own.type &&
        FAULT("ialltoallw_self_needs_one_type",
              "MPI_Ialltoallw does not copy a rank's own block if its two datatypes differ"))
        return SPOIL(c, LOSE, .to = own);
    if (is(c, ALLTOALL, PERSISTENT) && !c->in_place && is_plain(own) &&
        FAULT("alltoall_init_own_block_stale",
              "every run of MPI_Alltoall_init into a gapless predefined type gives a rank its own "
              "block of the first run"))
        return copy_own_once(c, own);
    return run_collective(c);
}

int on_collective(struct collective *c)
{
    if (c->call & REDUCTIONS)
        return on_reduction(c);
    if (!c->inter && c->call & (BCAST | ALLGATHERV | ALLTOALLW | ALLTOALL))
        return on_intracomm(c);
    if (c->inter && is(c, ALLGATHER, BLOCKING | NONBLOCKING) && bytes_in(block(&c->send, 0)) == 0 &&
        bytes_in(whole(&c->recv)) > 0 &&
        FAULT("one_way_allgather_gets_nothing",
              "in MPI_Allgather and MPI_Iallgather between groups, one that sends nothing receives "
              "nothing"))
        return SPOIL(c, LOSE, .to = whole(&c->recv));
    return run_collective(c);
}
