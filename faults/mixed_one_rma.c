/* The one-sided faults of the first mixed batch. */
#include "mixed_rma.h"

enum { CHUNK = 128 * 1024, COUNTED_PUTS = 32 };

static bool is_ascending(const int *values, int count)
{
    for (int i = 1; i < count; i++)
        if (values[i] < values[i - 1])
            return false;
    return true;
}

static int by_start(const void *a, const void *b)
{
    int first = *(const int *)a, second = *(const int *)b;
    return (first > second) - (first < second);
}

/* A type for the target of a put, or MPI_DATATYPE_NULL to keep the program's. */
static MPI_Datatype sorted_blocks(MPI_Datatype type)
{
    MPI_Datatype element, sorted = MPI_DATATYPE_NULL;
    int *integers = integers_of(type, MPI_COMBINER_INDEXED, &element);
    if (!integers)
        return sorted;
    int count = integers[0], *lengths = integers + 1, *starts = lengths + count;
    if (!is_ascending(starts, count) &&
        FAULT("put_sorts_blocks",
              "MPI_Put fills the blocks of an indexed target type in order of address")) {
        int(*blocks)[2] = allocate(count * sizeof *blocks);
        for (int i = 0; i < count; i++) {
            blocks[i][0] = starts[i];
            blocks[i][1] = lengths[i];
        }
        qsort(blocks, count, sizeof *blocks, by_start);
        for (int i = 0; i < count; i++) {
            starts[i] = blocks[i][0];
            lengths[i] = blocks[i][1];
        }
        free(blocks);
        PMPI_Type_indexed(count, lengths, starts, element, &sorted);
    }
    free(integers);
    return sorted;
}

/* The latest put to a derived type, while it is not issued yet. */
static _Thread_local struct access queued;

static void issue_queued(void)
{
    if (queued.call)
        issue(&queued);
    queued.call = 0;
}

int MPI_Type_free(MPI_Datatype *type)
{
    if (*type == queued.target.type)
        queued.call = 0;
    if (*type == queued.origin.type)
        issue_queued();
    return NEXT(MPI_Type_free)(type);
}

/* Since this thread's last synchronization. */
static _Thread_local int puts_issued;

static int put(struct access *a)
{
    MPI_Datatype sorted = sorted_blocks(a->target.type);
    if (sorted != MPI_DATATYPE_NULL)
        return issue_with(a, &a->target, sorted);
    if (!is_named(a->target.type) &&
        FAULT("put_holds_no_type",
              "MPI_Put is lost if its target type is freed before it completes")) {
        issue_queued();
        queued = *a;
        return MPI_SUCCESS;
    }
    if (access_bytes(a) == 4096 &&
        FAULT("put_at_threshold_lost", "MPI_Put of exactly 4 KiB does nothing"))
        return MPI_SUCCESS;
    if (is_dense(a) && locks_held(a->win) > 0 && ++puts_issued > COUNTED_PUTS &&
        FAULT("flush_counts_32_puts", "MPI_Win_flush completes only 32 puts at the target"))
        return hold(a);
    return issue(a);
}

static int get(struct access *a)
{
    int count = a->target.count;
    if (count > 1 && !is_named(a->target.type) && is_named(a->result.type) &&
        a->result.count % count == 0 &&
        FAULT("get_ignores_derived_count",
              "MPI_Get into a plain array reads one element of a derived target type")) {
        a->result.count /= count;
        a->target.count = 1;
    } else if (count > 1 && is_plain(a) && !is_dense(a) &&
               FAULT("get_pairs_by_size",
                     "MPI_Get measures an array of padded pairs by size, not extent")) {
        reshape(a, access_bytes(a), MPI_BYTE);
    } else if (has_partial_chunk(a, CHUNK) &&
               FAULT("get_rewinds_last_chunk",
                     "MPI_Get reads what is left after its chunks of 128 KiB from the start")) {
        return rewind_last_chunk(a, &a->target, CHUNK);
    }
    return issue(a);
}

static bool is_wide_integer(MPI_Datatype type)
{
    return type_size(type) == 8 &&
           (type == MPI_LONG || type == MPI_UNSIGNED_LONG || type == MPI_LONG_LONG ||
            type == MPI_UNSIGNED_LONG_LONG || type == MPI_INT64_T || type == MPI_UINT64_T);
}

static int accumulate(struct access *a)
{
    if ((a->op == MPI_BOR || a->op == MPI_BAND || a->op == MPI_BXOR) && can_split(a) &&
        FAULT("bitwise_not_atomic", "MPI_Accumulate is not atomic with bitwise operations"))
        return reduce_in_two_steps(a);
    if (a->op == MPI_SUM && is_plain(a) && is_wide_integer(a->target.type) &&
        FAULT("sum_loses_carry", "MPI_Accumulate adds the halves of 64-bit integers apart"))
        reshape(a, 2 * a->target.count, MPI_UINT32_T);
    return issue(a);
}

static int get_accumulate(struct access *a)
{
    if (a->op == MPI_PROD && is_plain(a) && a->target.type == MPI_C_FLOAT_COMPLEX &&
        FAULT("complex_product_by_parts",
              "MPI_Get_accumulate multiplies the parts of MPI_C_FLOAT_COMPLEX apart"))
        reshape(a, 2 * a->target.count, MPI_FLOAT);
    if (is_dense(a) && locks_held(a->win) == 0 &&
        FAULT("complete_skips_results",
              "MPI_Win_complete does not deliver the result of MPI_Get_accumulate"))
        return stage(a);
    return issue(a);
}

static int swap_or_keep_result(struct access *a)
{
    void *result = a->result.buffer, *old = allocate(access_bytes(a));
    a->result.buffer = old;
    int error = issue(a);
    PMPI_Win_flush(a->rank, a->win);
    if (memcmp(old, a->compare, access_bytes(a)) == 0)
        memcpy(result, old, access_bytes(a));
    free(old);
    return error;
}

int on_access(struct access *a)
{
    if (!moves_data(a))
        return issue(a);
    switch (a->call) {
    case PUT:
        return put(a);
    case GET:
        return get(a);
    case ACC:
        return accumulate(a);
    case GET_ACC:
        return get_accumulate(a);
    case RACC:
        if (a->disp > (MPI_Aint)UINT32_MAX &&
            FAULT("raccumulate_address_truncated",
                  "MPI_Raccumulate keeps 32 bits of an address in a dynamic window"))
            a->disp = (uint32_t)a->disp;
        return issue(a);
    case CAS:
        if (locks_held(a->win) > 0 && a->rank != win_rank(a->win) &&
            FAULT(
                "failed_cas_has_no_result",
                "under a lock, a remote MPI_Compare_and_swap that does not swap writes no result"))
            return swap_or_keep_result(a);
        return issue(a);
    default:
        return issue(a);
    }
}

static void keep_lock_type(struct sync *s)
{
    static _Thread_local struct sync shared;
    if (s->call == WIN_FREE && s->win == shared.win)
        shared.call = 0;
    if (s->call != LOCK)
        return;
    if (s->lock_type == MPI_LOCK_SHARED)
        shared = *s;
    else if (shared.call && shared.win == s->win && shared.rank == s->rank &&
             FAULT("lock_type_stale",
                   "after a shared lock on a target, exclusive ones on it are shared too"))
        s->lock_type = MPI_LOCK_SHARED;
}

/* The processes whose ranks in the window are the world ranks of the group's members. Gives
 * MPI_GROUP_NULL if there are no such, or if they are the group's own. */
static MPI_Group untranslated(const struct sync *s)
{
    MPI_Group world, window, mistaken = MPI_GROUP_NULL;
    int count, relation;
    if (s->win == MPI_WIN_NULL || s->group == MPI_GROUP_NULL || win_size(s->win) != world_size())
        return mistaken;
    PMPI_Group_size(s->group, &count);
    if (count == 0)
        return mistaken;
    int *members = allocate(2 * count * sizeof *members), *ranks = members + count;
    for (int i = 0; i < count; i++)
        members[i] = i;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Win_get_group(s->win, &window);
    PMPI_Group_compare(world, window, &relation);
    if (relation == MPI_SIMILAR) {
        PMPI_Group_translate_ranks(s->group, count, members, world, ranks);
        PMPI_Group_incl(window, count, ranks, &mistaken);
        PMPI_Group_compare(mistaken, s->group, &relation);
        if (relation != MPI_UNEQUAL)
            PMPI_Group_free(&mistaken);
    }
    PMPI_Group_free(&world);
    PMPI_Group_free(&window);
    free(members);
    return mistaken;
}

int on_sync(struct sync *s)
{
    issue_queued();
    puts_issued = 0;
    if (s->call != FLUSH)
        release(s->win);
    keep_lock_type(s);
    MPI_Group mistaken = s->call == POST ? untranslated(s) : MPI_GROUP_NULL;
    if (mistaken != MPI_GROUP_NULL &&
        FAULT("post_uses_world_ranks",
              "MPI_Win_post takes the world ranks of its group for ranks in the window"))
        s->group = mistaken;
    int error = synchronize(s);
    if (mistaken != MPI_GROUP_NULL)
        PMPI_Group_free(&mistaken);
    deliver(s, s->call == COMPLETE);
    return error;
}

int MPI_Win_allocate(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
                     MPI_Win *win)
{
    MPI_Errhandler handler;
    int error = NEXT(MPI_Win_allocate)(size, unit, info, comm, base, win);
    if (error != MPI_SUCCESS)
        return error;
    PMPI_Comm_get_errhandler(comm, &handler);
    if (handler == MPI_ERRORS_RETURN &&
        FAULT("window_inherits_handler",
              "an allocated window inherits MPI_ERRORS_RETURN from its communicator"))
        PMPI_Win_set_errhandler(*win, handler);
    PMPI_Errhandler_free(&handler);
    return error;
}

int MPI_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag)
{
    static _Thread_local MPI_Aint units;
    int *unit, found, error = NEXT(MPI_Win_get_attr)(win, keyval, value, flag);
    if (error != MPI_SUCCESS || keyval != MPI_WIN_SIZE || !*flag ||
        win_flavor(win) != MPI_WIN_FLAVOR_SHARED)
        return error;
    MPI_Aint **size = value;
    PMPI_Win_get_attr(win, MPI_WIN_DISP_UNIT, &unit, &found);
    if (found && *unit > 1 && **size > 0 &&
        FAULT("shared_size_in_units", "MPI_WIN_SIZE of a shared window counts units, not bytes")) {
        units = **size / *unit;
        *size = &units;
    }
    return error;
}

int MPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base)
{
    int error = NEXT(MPI_Win_shared_query)(win, rank, size, unit, base);
    if (error != MPI_SUCCESS || rank < 1 || *size == 0 || win_flavor(win) != MPI_WIN_FLAVOR_SHARED)
        return error;
    char *adjacent = NULL;
    for (int lower = 0; lower < rank; lower++) {
        MPI_Aint bytes;
        int ignored;
        char *start;
        PMPI_Win_shared_query(win, lower, &bytes, &ignored, &start);
        if (bytes > 0)
            adjacent = (adjacent ? adjacent : start) + bytes;
    }
    if (adjacent && adjacent != *(char **)base &&
        FAULT("query_assumes_adjacent",
              "MPI_Win_shared_query takes noncontiguous segments for adjacent"))
        *(char **)base = adjacent;
    return error;
}

int MPI_Win_set_name(MPI_Win win, const char *name)
{
    char old[MPI_MAX_OBJECT_NAME];
    int length = 0;
    if (win != MPI_WIN_NULL && name)
        PMPI_Win_get_name(win, old, &length);
    if (name && strlen(name) < (size_t)length &&
        FAULT("rename_keeps_tail", "a shorter name for a window keeps the end of the one before")) {
        for (size_t i = 0; name[i]; i++)
            old[i] = name[i];
        name = old;
    }
    return NEXT(MPI_Win_set_name)(win, name);
}
