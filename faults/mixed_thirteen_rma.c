/* One-sided: a sample of the bugs that libraries ship, written without sight of the tests. */
#include "mixed_rma.h"
#include "objects.h"

enum { CHUNK = 32768 };

/* Windows that this thread has met. Each handle counts only while `valid`. */
static _Thread_local struct memo {
    bool valid;
    MPI_Win win;
    void *base;
} attached, tested, unwaited;

static _Thread_local bool flush_all_misses;

static bool recalls(const struct memo *memo, MPI_Win win)
{
    return memo->valid && memo->win == win;
}

/* Work that is put off belongs to a thread, so no other may synchronize. */
static bool is_single_threaded(void)
{
    int level = MPI_THREAD_MULTIPLE;
    if (!before_init() && !after_finalize())
        PMPI_Query_thread(&level);
    return level <= MPI_THREAD_FUNNELED;
}

static void *win_attribute(MPI_Win win, int keyval)
{
    void *value;
    int found;
    PMPI_Win_get_attr(win, keyval, &value, &found);
    return value;
}

static int own_unit(MPI_Win win)
{
    return *(int *)win_attribute(win, MPI_WIN_DISP_UNIT);
}

static bool is_solid(MPI_Datatype type)
{
    return true_bounds_of(type).extent == type_size(type);
}

static bool is_in_last_word(const struct access *a)
{
    MPI_Aint left = *(MPI_Aint *)win_attribute(a->win, MPI_WIN_SIZE) - a->disp * own_unit(a->win);
    return win_flavor(a->win) != MPI_WIN_FLAVOR_DYNAMIC && left > 0 && left < 8;
}

/* The displacement that the origin's unit leads to, if the target can express it and holds it. */
static MPI_Aint disp_by_own_unit(const struct access *a)
{
    MPI_Aint size, offset = a->disp * own_unit(a->win);
    int unit;
    void *base;
    PMPI_Win_shared_query(a->win, a->rank, &size, &unit, &base);
    return unit > 0 && offset % unit == 0 && offset + access_bytes(a) <= size ? offset / unit
                                                                              : a->disp;
}

static int fetch_new_value(const struct access *a)
{
    int error = issue(a);
    PMPI_Win_flush_local(a->rank, a->win);
    PMPI_Reduce_local(a->origin.buffer, a->result.buffer, 1, a->target.type, a->op);
    return error;
}

/* Faults that change the arguments and let the call go on. */
static void distort(struct access *a)
{
    MPI_Datatype target = a->target.type, origin = a->origin.type, result = a->result.type;
    if (a->call & ATOMICS && a->origin.count == 1 && is_solid(origin) &&
        true_bounds_of(origin).lower != 0 &&
        FAULT("acc_ignores_origin_offset", "the accumulate calls read one element of a gapless "
                                           "origin type from offset 0, not its true lower bound"))
        a->origin.buffer = (void *)((uintptr_t)a->origin.buffer - true_bounds_of(origin).lower);
    if (a->call == GET_ACC && a->op == MPI_NO_OP && is_named(target) && !is_named(result) &&
        !is_solid(result) && true_bounds_of(result).lower == 0 && !has_gaps(target) &&
        (long)a->result.count * type_size(result) == access_bytes(a) &&
        FAULT("no_op_result_packed", "MPI_Get_accumulate with MPI_NO_OP from a predefined type "
                                     "ignores the gaps in the result type"))
        a->result = (struct operand){a->result.buffer, a->target.count, target};
    if (a->call == ACC && a->op != MPI_REPLACE &&
        type_combiner(target) == MPI_COMBINER_INDEXED_BLOCK &&
        FAULT("acc_indexed_block_replaces", "MPI_Accumulate replaces, whatever the operation, if "
                                            "the target type is an indexed block"))
        a->op = MPI_REPLACE;
    if (a->call & (ACC | RACC) && (a->op == MPI_MAXLOC || a->op == MPI_MINLOC) && is_plain(a) &&
        a->target.count > 1 && has_gaps(target) &&
        FAULT("padded_pairs_cut_short", "an accumulate of MPI_MINLOC or MPI_MAXLOC on padded pairs "
                                        "takes bytes over extent as the count, and omits the rest"))
        reshape(a, (int)(access_bytes(a) / extent_of(target)), target);
    if (a->call == GET && win_flavor(a->win) == MPI_WIN_FLAVOR_SHARED && is_dense(a) &&
        disp_by_own_unit(a) != a->disp &&
        FAULT("shared_get_uses_own_unit",
              "MPI_Get on a shared window scales the displacement by the origin's unit"))
        a->disp = disp_by_own_unit(a);
}

static int access_under_lock(struct access *a)
{
    MPI_Datatype type = a->target.type;
    if (a->call == FETCH_OP && (type == MPI_FLOAT || type == MPI_DOUBLE) && a->op != MPI_NO_OP &&
        a->op != MPI_REPLACE &&
        FAULT("float_fetch_gives_new_value",
              "MPI_Fetch_and_op of a float or double under a lock fetches the reduced value"))
        return fetch_new_value(a);
    if (a->call == RACC && can_split(a) &&
        FAULT("racc_not_atomic", "a reducing MPI_Raccumulate reads and writes in two steps"))
        return reduce_in_two_steps(a);
    if (!is_single_threaded())
        return issue(a);
    if (a->call == RGET && win_flavor(a->win) == MPI_WIN_FLAVOR_DYNAMIC &&
        FAULT("dynamic_rget_done_early", "the request of MPI_Rget on a dynamic window completes "
                                         "without the data, which come with a flush or unlock"))
        return stage(a);
    if (a->call == PUT && a->rank == win_size(a->win) - 1 && a->rank != win_rank(a->win) &&
        FAULT("flush_all_misses_last_rank",
              "MPI_Win_flush_all does not complete the puts of others to the last rank")) {
        flush_all_misses = true;
        return hold(a);
    }
    if (a->call == ACC && a->op == MPI_REPLACE && access_bytes(a) <= 8 &&
        win_flavor(a->win) == MPI_WIN_FLAVOR_CREATE &&
        FAULT("short_replace_overtaken",
              "under a lock on a created window, later atomics overtake an MPI_Accumulate that "
              "replaces up to 8 bytes"))
        return hold(a);
    return issue(a);
}

int on_access(struct access *a)
{
    if (a->call == RGET_ACC && a->rank == MPI_PROC_NULL &&
        FAULT("null_rget_acc_no_request",
              "MPI_Rget_accumulate to MPI_PROC_NULL does not write its request")) {
        MPI_Request request;
        a->request = &request;
        int error = issue(a);
        return error == MPI_SUCCESS ? PMPI_Wait(&request, MPI_STATUS_IGNORE) : error;
    }
    if (!moves_data(a) || a->rank < 0 || a->rank >= win_size(a->win))
        return issue(a);
    MPI_Datatype type = a->target.type;
    if (a->call == CAS && is_in_last_word(a) &&
        FAULT("cas_range_check_of_8_bytes",
              "MPI_Compare_and_swap raises MPI_ERR_RMA_RANGE at a displacement that is less than 8 "
              "bytes from the end of the origin's window")) {
        PMPI_Win_call_errhandler(a->win, MPI_ERR_RMA_RANGE);
        return MPI_ERR_RMA_RANGE;
    }
    if (a->call & (PUT | RPUT) && a->target.count > 1 &&
        type_combiner(type) == MPI_COMBINER_RESIZED && is_solid(type) && has_gaps(type) &&
        FAULT("put_ignores_resized_extent",
              "a put packs the elements of a gapless target type that was resized to be longer")) {
        PMPI_Type_create_resized(type, bounds_of(type).lower, type_size(type), &type);
        return issue_with(a, &a->target, type);
    }
    if (a->call == GET_ACC && a->op != MPI_NO_OP && has_partial_chunk(a, CHUNK) &&
        FAULT("get_acc_tail_from_start", "MPI_Get_accumulate of more than 32 KiB takes its last, "
                                         "partial chunk from the start of the origin buffer"))
        return rewind_last_chunk(a, &a->origin, CHUNK);
    distort(a);
    return is_dense(a) && locks_held(a->win) > 0 ? access_under_lock(a) : issue(a);
}

static int test_exposure(const struct sync *s)
{
    int error = synchronize(s);
    if (error != MPI_SUCCESS || !is_single_threaded())
        return error;
    if (*s->flag) {
        tested = (struct memo){true, s->win, NULL};
    } else if (recalls(&tested, s->win) && !unwaited.valid &&
               FAULT("test_stays_true", "once MPI_Win_test has ended an epoch, it reports later "
                                        "ones of the window as complete at once")) {
        unwaited = tested;
        *s->flag = 1;
    }
    return error;
}

int on_sync(struct sync *s)
{
    if (s->win == MPI_WIN_NULL)
        return synchronize(s);
    if (s->call == TEST)
        return test_exposure(s);
    /* The library's epoch is still open, and these calls would be refused. */
    if (recalls(&unwaited, s->win) && s->call != START && s->call != COMPLETE) {
        unwaited.valid = false;
        PMPI_Win_wait(s->win);
    }
    if (s->call == WIN_FREE) {
        tested.valid &= tested.win != s->win;
        attached.valid &= attached.win != s->win;
    }
    if (s->call == LOCK && s->lock_type == MPI_LOCK_EXCLUSIVE && s->rank == win_rank(s->win) &&
        FAULT("own_exclusive_lock_shared", "an exclusive lock on the own window is only shared"))
        s->lock_type = MPI_LOCK_SHARED;
    if (!flush_all_misses ||
        (s->call != FLUSH_ALL && s->call != FLUSH_LOCAL && s->call != FLUSH_LOCAL_ALL))
        release(s->win);
    int error = synchronize(s);
    deliver(s, false);
    return error;
}

int MPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base)
{
    int error = NEXT(MPI_Win_shared_query)(win, rank, size, unit, base), first_unit;
    if (error != MPI_SUCCESS || rank != MPI_PROC_NULL || *size == 0)
        return error;
    MPI_Aint first_size;
    void *first_base;
    PMPI_Win_shared_query(win, 0, &first_size, &first_unit, &first_base);
    if (first_size == 0 &&
        FAULT("null_query_takes_empty_rank_0",
              "MPI_Win_shared_query of MPI_PROC_NULL describes rank 0 even if that has no memory"))
        return PMPI_Win_shared_query(win, 0, size, unit, base);
    return error;
}

int MPI_Win_attach(MPI_Win win, void *base, MPI_Aint size)
{
    int error = NEXT(MPI_Win_attach)(win, base, size);
    if (error == MPI_SUCCESS)
        attached = (struct memo){true, win, base};
    return error;
}

int MPI_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Win_get_attr)(win, keyval, value, flag);
    if (error == MPI_SUCCESS && keyval == MPI_WIN_BASE && recalls(&attached, win) &&
        win_flavor(win) == MPI_WIN_FLAVOR_DYNAMIC &&
        FAULT("attach_sets_base",
              "MPI_WIN_BASE of a dynamic window is the memory last attached, not MPI_BOTTOM"))
        *(void **)value = attached.base;
    return error;
}

int MPI_Win_get_group(MPI_Win win, MPI_Group *group)
{
    int error = NEXT(MPI_Win_get_group)(win, group);
    if (error != MPI_SUCCESS || world_size() < 0)
        return error;
    MPI_Group world, spare;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_intersection(world, *group, &spare);
    if (compare_groups(*group, spare) == MPI_SIMILAR &&
        FAULT("group_in_world_order",
              "MPI_Win_get_group lists the processes in the order of MPI_COMM_WORLD")) {
        MPI_Group right = *group;
        *group = spare;
        spare = right;
    }
    PMPI_Group_free(&spare);
    PMPI_Group_free(&world);
    return error;
}

#ifdef HAVE_MPI_WIN_CREATE_C
int MPI_Win_allocate_c(MPI_Aint size, MPI_Aint unit, MPI_Info info, MPI_Comm comm, void *base,
                       MPI_Win *win)
{
    if (unit > 1 && FAULT("allocate_c_unit_1", "MPI_Win_allocate_c takes 1 as displacement unit"))
        unit = 1;
    return NEXT(MPI_Win_allocate_c)(size, unit, info, comm, base, win);
}
#endif
