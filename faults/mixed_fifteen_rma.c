/* A mixed sample of one-sided faults, written without sight of the tests. */
#include "mixed_rma.h"
#include "objects.h"

enum { EAGER = 2048, CHUNK = 32768 };

/* The one access that this thread has put off, if `call` is set, and a buffer to free after it. */
static _Thread_local struct access deferred;
static _Thread_local void *deferred_copy;

/* The queues belong to a thread, so no other may end the epoch. */
static bool can_delay(const struct access *a)
{
    int level;
    PMPI_Query_thread(&level);
    return level <= MPI_THREAD_FUNNELED && is_dense(a) && locks_held(a->win) > 0;
}

static void issue_deferred(void)
{
    if (!deferred.call)
        return;
    issue(&deferred);
    PMPI_Win_flush_local(deferred.rank, deferred.win);
    free(deferred_copy);
    deferred_copy = NULL;
    deferred.call = 0;
}

static bool is_int_or_long(MPI_Datatype type)
{
    return type == MPI_INT || type == MPI_UNSIGNED || type == MPI_LONG || type == MPI_UNSIGNED_LONG;
}

/* Retries, so that the swap stays atomic. */
static int swap_on_low_half(struct access *a)
{
    uint64_t wanted, guess, seen;
    void *result = a->result.buffer;
    memcpy(&wanted, a->compare, sizeof wanted);
    a->compare = &guess;
    a->result.buffer = &seen;
    for (guess = wanted;; guess = seen) {
        int error = issue(a);
        if (error != MPI_SUCCESS)
            return error;
        PMPI_Win_flush(a->rank, a->win);
        if (seen == guess || (uint32_t)seen != (uint32_t)wanted)
            break;
    }
    memcpy(result, &seen, sizeof seen);
    return MPI_SUCCESS;
}

/* The rank in the window of the process that has the target's number in MPI_COMM_WORLD. */
static int as_world_rank(const struct access *a)
{
    MPI_Group group, world;
    int rank;
    if (a->rank < 0 || a->rank >= world_size())
        return a->rank;
    PMPI_Win_get_group(a->win, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(world, 1, &a->rank, group, &rank);
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
    return rank == MPI_UNDEFINED ? a->rank : rank;
}

static bool is_offset_block(MPI_Datatype type)
{
    struct bounds data = true_bounds_of(type);
    return data.lower > 0 && data.extent == type_size(type);
}

static int access_with_derived_types(struct access *a)
{
    MPI_Datatype type, element;
    struct operand *target = &a->target;
    if (a->call & (GET_ACC | RGET_ACC) && a->op == MPI_NO_OP && is_named(target->type) &&
        !has_gaps(target->type) && has_gaps(a->result.type) &&
        true_bounds_of(a->result.type).lower == 0 &&
        FAULT("no_op_result_packed", "a get-accumulate with MPI_NO_OP from a predefined type "
                                     "ignores the gaps of the result type")) {
        a->result = (struct operand){a->result.buffer, target->count, target->type};
        return issue(a);
    }
    if (a->call & (ACC | RACC) && is_offset_block(target->type) &&
        win_flavor(a->win) != MPI_WIN_FLAVOR_DYNAMIC &&
        FAULT("acc_drops_true_lb",
              "an accumulate ignores the offset of a target type that is one block")) {
        MPI_Aint back = -true_bounds_of(target->type).lower;
        PMPI_Type_create_hindexed_block(1, 1, &back, target->type, &type);
        return issue_with(a, target, type);
    }
    if (a->call == GET && target->count > 1 &&
        type_combiner(target->type) == MPI_COMBINER_RESIZED &&
        extent_of(target->type) > true_bounds_of(target->type).extent &&
        FAULT("get_steps_by_true_extent",
              "MPI_Get steps through an array of a resized target type by its true extent")) {
        PMPI_Type_create_resized(target->type, 0, true_bounds_of(target->type).extent, &type);
        return issue_with(a, target, type);
    }
    if (a->call == ACC && a->origin.buffer == MPI_BOTTOM &&
        FAULT("acc_from_bottom_skipped", "MPI_Accumulate from MPI_BOTTOM does nothing"))
        return pretend(a);

    int *integers = NULL;
    if (a->call & (PUT | RPUT))
        integers = integers_of(target->type, MPI_COMBINER_INDEXED_BLOCK, &element);
    if (integers && !ascends(integers + 2, integers[0]) &&
        FAULT("put_sorts_blocks",
              "a put fills the blocks of an indexed-block target type in address order")) {
        PMPI_Type_create_indexed_block(integers[0], integers[1], sort(integers + 2, integers[0]),
                                       element, &type);
        free(integers);
        return issue_with(a, target, type);
    }
    free(integers);
    return issue(a);
}

static int access_plainly(struct access *a)
{
    MPI_Datatype type = a->target.type;
    if (a->call == FETCH_OP && a->op == MPI_LXOR && is_int_or_long(type) &&
        FAULT("fetch_op_lxor_is_bitwise",
              "MPI_Fetch_and_op takes MPI_LXOR on int and long, signed or not, for MPI_BXOR"))
        a->op = MPI_BXOR;
    if (a->call & (GET | RGET) && a->target.count > 1 && has_gaps(type) &&
        FAULT("get_pairs_by_size", "a get of padded pair types copies count times size bytes"))
        reshape(a, (int)access_bytes(a), MPI_BYTE);
    if (a->call == CAS && type_size(type) == 8 && locks_held(a->win) > 0 &&
        FAULT("cas_compares_low_half",
              "under a lock, MPI_Compare_and_swap compares only 32 bits of a 64-bit value"))
        return swap_on_low_half(a);
    if (a->call & (GET_ACC | RGET_ACC) && a->op != MPI_NO_OP && has_partial_chunk(a, CHUNK) &&
        FAULT("get_acc_last_chunk_rewound", "a get-accumulate above 32 KiB takes its last, "
                                            "partial chunk from the start of the origin buffer"))
        return rewind_last_chunk(a, &a->origin, CHUNK);
    if (a->call == FETCH_OP && (type == MPI_FLOAT || type == MPI_DOUBLE) && can_split(a) &&
        FAULT("float_fetch_op_not_atomic",
              "under a lock, MPI_Fetch_and_op on float and double is not atomic"))
        return reduce_in_two_steps(a);
    if (a->call == RGET && access_bytes(a) > CHUNK && can_delay(a) &&
        FAULT("long_rget_completes_early",
              "the data of an MPI_Rget above 32 KiB arrive only with the flush or unlock"))
        return stage(a);
    if (a->call == PUT && can_delay(a) && a->rank == win_size(a->win) - 1 &&
        a->rank != win_rank(a->win) &&
        FAULT("flush_all_skips_last_rank",
              "MPI_Win_flush_all does not complete puts to the last rank"))
        return hold(a);
    if (a->call == RACC && access_bytes(a) > EAGER && !deferred.call && can_delay(a) &&
        FAULT("racc_reads_origin_late", "MPI_Raccumulate above 2 KiB completes at once, and reads "
                                        "its buffer in the next one-sided call")) {
        deferred = *a;
        deferred.call = ACC;
        return pretend(a);
    }
    return issue(a);
}

static bool orders_accumulates(MPI_Win win)
{
    MPI_Info info;
    char value[32];
    int found;
    PMPI_Win_get_info(win, &info);
    PMPI_Info_get(info, "accumulate_ordering", sizeof value - 1, value, &found);
    PMPI_Info_free(&info);
    return !found || strcmp(value, "none") != 0;
}

int on_access(struct access *a)
{
    bool overtakes = deferred_copy && a->call & ATOMICS && access_bytes(a) <= EAGER;
    if (!overtakes)
        issue_deferred();
    if (!moves_data(a))
        return issue(a);
    if (a->call == ACC && a->op == MPI_REPLACE && access_bytes(a) > EAGER && can_delay(a) &&
        orders_accumulates(a->win) &&
        FAULT("long_replace_overtaken", "under a lock, short atomic calls overtake an "
                                        "MPI_Accumulate with MPI_REPLACE above 2 KiB")) {
        deferred = *a;
        deferred.origin.buffer = deferred_copy = duplicate(a->origin.buffer, access_bytes(a));
        return MPI_SUCCESS;
    }
    if (a->call == GET && win_flavor(a->win) == MPI_WIN_FLAVOR_DYNAMIC &&
        a->rank == win_rank(a->win) &&
        FAULT("dynamic_self_get_lost", "MPI_Get from oneself on a dynamic window moves nothing"))
        return pretend(a);
    if (a->call == GET && win_flavor(a->win) == MPI_WIN_FLAVOR_SHARED &&
        as_world_rank(a) != a->rank &&
        FAULT("shared_get_by_world_rank",
              "MPI_Get on a shared window takes its target for a rank of MPI_COMM_WORLD"))
        a->rank = as_world_rank(a);
    return is_plain(a) ? access_plainly(a) : access_with_derived_types(a);
}

int on_sync(struct sync *s)
{
    issue_deferred();
    if (s->call == FLUSH || s->call == UNLOCK || s->call == UNLOCK_ALL)
        release(s->win);
    if (s->call == LOCK && s->lock_type == MPI_LOCK_EXCLUSIVE && s->win != MPI_WIN_NULL &&
        !(s->assertion & MPI_MODE_NOCHECK) && s->rank == win_rank(s->win) && win_size(s->win) > 1 &&
        FAULT("own_exclusive_lock_shared", "an exclusive lock on one's own rank is a shared one"))
        s->lock_type = MPI_LOCK_SHARED;

    int before = 0;
    if (s->call == TEST && s->flag)
        before = *s->flag;
    int error = synchronize(s);
    if (error == MPI_SUCCESS && s->call == TEST && s->flag && !*s->flag &&
        FAULT("test_leaves_flag", "MPI_Win_test does not write flag while the epoch is open"))
        *s->flag = before;
    deliver(s, false);
    return error;
}

int MPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base)
{
    if (rank == MPI_PROC_NULL && win_flavor(win) == MPI_WIN_FLAVOR_SHARED) {
        MPI_Aint first_size;
        int first_unit;
        void *first;
        PMPI_Win_shared_query(win, 0, &first_size, &first_unit, &first);
        if (first_size == 0 &&
            FAULT("null_query_is_rank_0",
                  "MPI_Win_shared_query of MPI_PROC_NULL gives rank 0 even if that has no memory"))
            rank = 0;
    }
    return NEXT(MPI_Win_shared_query)(win, rank, size, unit, base);
}

#ifdef HAVE_MPI_WIN_CREATE_C
int MPI_Win_allocate_c(MPI_Aint size, MPI_Aint unit, MPI_Info info, MPI_Comm comm, void *base,
                       MPI_Win *win)
{
    if (unit > 1 && FAULT("allocate_c_unit_is_1", "MPI_Win_allocate_c takes the unit to be 1"))
        unit = 1;
    return NEXT(MPI_Win_allocate_c)(size, unit, info, comm, base, win);
}
#endif
