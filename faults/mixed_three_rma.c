/* The one-sided faults of the third mixed batch. */
#include "mixed_rma.h"

#include <time.h>

enum { MOST_BYTES = 1 << 20 };

/* The window's rank of the last of several targets of this thread's MPI_Win_start. */
static _Thread_local struct sync started;

static int put(struct access *a)
{
    long bytes = access_bytes(a);
    if (bytes == 1 && win_flavor(a->win) == MPI_WIN_FLAVOR_DYNAMIC &&
        FAULT("dynamic_byte_put_lost", "MPI_Put of one byte does nothing on a dynamic window"))
        return MPI_SUCCESS;
    if (bytes > 16 && bytes % 4 != 0 && is_dense(a) &&
        FAULT("put_rounds_up_to_words", "MPI_Put of over 16 bytes moves whole 4-byte words"))
        reshape(a, (bytes + 3) / 4 * 4, MPI_BYTE);
    else if (is_dense(a) && locks_held(a->win) > 0 && a->rank == win_rank(a->win) &&
             FAULT("flush_skips_self", "MPI_Win_flush does not complete puts to oneself"))
        return hold(a);
    return issue(a);
}

static void clear_gaps(const struct operand *result)
{
    MPI_Aint lower, span;
    if (!result->buffer || result->count != 1 || is_named(result->type))
        return;
    PMPI_Type_get_true_extent(result->type, &lower, &span);
    if (span > type_size(result->type) && span < MOST_BYTES &&
        FAULT("rget_clears_gaps", "MPI_Rget zeroes the gaps of its origin type"))
        memset((char *)result->buffer + lower, 0, span);
}

/* Right but for ties, where the target keeps its index. */
static int minloc_by_value(const struct access *a)
{
    int count = a->target.count, (*old)[2] = allocate(access_bytes(a));
    const int *given = a->origin.buffer;
    PMPI_Get_accumulate(NULL, 0, MPI_2INT, old, count, MPI_2INT, a->rank, a->disp, count, MPI_2INT,
                        MPI_NO_OP, a->win);
    PMPI_Win_flush(a->rank, a->win);
    for (int i = 0; i < count; i++)
        if (given[2 * i] < old[i][0])
            memcpy(old[i], &given[2 * i], sizeof *old);
    PMPI_Accumulate(old, count, MPI_2INT, a->rank, a->disp, count, MPI_2INT, MPI_MINLOC, a->win);
    PMPI_Win_flush(a->rank, a->win);
    free(old);
    return MPI_SUCCESS;
}

static int accumulate(struct access *a)
{
    if (started.call && started.win == a->win && started.rank == a->rank &&
        FAULT("complete_forgets_last_target",
              "of several targets of MPI_Win_start, the last gets no accumulates"))
        return MPI_SUCCESS;
    if (a->op == MPI_MINLOC && a->target.type == MPI_2INT && can_split(a) &&
        FAULT("minloc_tie_keeps_target",
              "under a lock, MPI_MINLOC on MPI_2INT keeps the target's index in a tie"))
        return minloc_by_value(a);
    if (a->op != MPI_REPLACE && a->target.count > 1 && !is_named(a->origin.type) &&
        !is_named(a->target.type) &&
        FAULT("derived_accumulate_replaces",
              "between derived types, MPI_Accumulate of several elements replaces"))
        a->op = MPI_REPLACE;
    return issue(a);
}

static int raccumulate(struct access *a)
{
    if (a->op == MPI_LAND && a->target.type == MPI_UNSIGNED_CHAR &&
        FAULT("char_land_is_bitwise",
              "MPI_Raccumulate does MPI_BAND for MPI_LAND on MPI_UNSIGNED_CHAR"))
        a->op = MPI_BAND;
    if (!is_named(a->target.type) && is_named(a->origin.type) && a->origin.count == 1 &&
        FAULT("single_derived_element_lost",
              "MPI_Raccumulate of one element to a derived target type does nothing"))
        return pretend(a);
    return issue(a);
}

static int get_accumulate(struct access *a)
{
    int error = issue(a);
    if (access_bytes(a) > 1024 && can_split(a) &&
        FAULT("origin_is_scratch", "under a lock, MPI_Get_accumulate of over 1 KiB leaves the "
                                   "result in its origin buffer too")) {
        PMPI_Win_flush(a->rank, a->win);
        memcpy(a->origin.buffer, a->result.buffer, access_bytes(a));
    }
    return error;
}

static int fetch_and_op(struct access *a)
{
    MPI_Datatype type = a->target.type;
    if ((type == MPI_FLOAT || type == MPI_DOUBLE) && can_split(a) &&
        FAULT("floating_fetch_not_atomic", "MPI_Fetch_and_op is not atomic on floating types"))
        return reduce_in_two_steps(a);
    if ((a->op == MPI_REPLACE || a->op == MPI_NO_OP) && access_bytes(a) > 8 && is_dense(a) &&
        FAULT("wide_fetch_has_64_bits",
              "with MPI_REPLACE or MPI_NO_OP, MPI_Fetch_and_op moves at most 8 bytes"))
        reshape(a, 1, MPI_UINT64_T);
    return issue(a);
}

static int own_unit(MPI_Win win)
{
    int *unit, found = 0;
    PMPI_Win_get_attr(win, MPI_WIN_DISP_UNIT, &unit, &found);
    return found ? *unit : 1;
}

int on_access(struct access *a)
{
    if (!moves_data(a))
        return issue(a);
    switch (a->call) {
    case PUT:
        return put(a);
    case GET:
        if (is_dense(a) && locks_held(a->win) > 0 &&
            FAULT("unlock_all_skips_gets", "MPI_Win_unlock_all does not deliver what MPI_Get read"))
            return stage(a);
        return issue(a);
    case RGET:
        clear_gaps(&a->result);
        return issue(a);
    case ACC:
        return accumulate(a);
    case RACC:
        return raccumulate(a);
    case GET_ACC:
        return get_accumulate(a);
    case FETCH_OP:
        return fetch_and_op(a);
    case CAS:
        if (a->disp > 0 && own_unit(a->win) > 1 &&
            FAULT("cas_ignores_unit", "MPI_Compare_and_swap takes its displacement for bytes"))
            a->disp /= own_unit(a->win);
        return issue(a);
    default:
        return issue(a);
    }
}

static void note_last_target(const struct sync *s)
{
    MPI_Group window;
    int size = 0;
    started.call = 0;
    if (s->call == START && s->group != MPI_GROUP_NULL && s->win != MPI_WIN_NULL)
        PMPI_Group_size(s->group, &size);
    if (size < 2)
        return;
    int last = size - 1;
    started = *s;
    PMPI_Win_get_group(s->win, &window);
    PMPI_Group_translate_ranks(s->group, 1, &last, window, &started.rank);
    PMPI_Group_free(&window);
}

static void flush_by_unlocking(const struct sync *s)
{
    static _Thread_local struct sync exclusive;
    if (s->call == LOCK && s->lock_type == MPI_LOCK_EXCLUSIVE && s->rank != MPI_PROC_NULL)
        exclusive = *s;
    if (!exclusive.call || s->win != exclusive.win || s->rank != exclusive.rank)
        return;
    if (s->call == UNLOCK)
        exclusive.call = 0;
    if (s->call == FLUSH &&
        FAULT("flush_drops_lock", "MPI_Win_flush releases an exclusive lock and takes it again")) {
        PMPI_Win_unlock(s->rank, s->win);
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        PMPI_Win_lock(MPI_LOCK_EXCLUSIVE, s->rank, exclusive.assertion, s->win);
    }
}

/* The memory of this thread's latest created window, and a copy of what it held at first. */
static _Thread_local struct {
    MPI_Win win;
    void *base, *copy;
    MPI_Aint size;
} created;

/* The end of the region that this thread attached last. */
static _Thread_local const char *attached_end;

/* The name that this thread last gave a window, where the program keeps it. */
static _Thread_local struct {
    MPI_Win win;
    const char *text;
} named;

static void after_free(MPI_Win win)
{
    attached_end = NULL;
    if (win == named.win)
        named.text = NULL;
    if (created.copy && win == created.win) {
        memcpy(created.base, created.copy, created.size);
        free(created.copy);
        created.copy = NULL;
    }
}

int on_sync(struct sync *s)
{
    static _Thread_local struct sync tested, owed;
    if (owed.call && owed.win == s->win) {
        synchronize(&owed);
        owed.call = 0;
    }
    if (s->call == WAIT && tested.call && tested.win == s->win &&
        FAULT("wait_after_test_returns",
              "after an MPI_Win_test that was false, MPI_Win_wait does not wait")) {
        tested.call = 0;
        owed = *s;
        return MPI_SUCCESS;
    }
    if (s->call != FLUSH)
        release(s->win);
    if (s->call == START || s->call == COMPLETE)
        note_last_target(s);
    flush_by_unlocking(s);
    int error = synchronize(s);
    tested = error == MPI_SUCCESS && s->call == TEST && !*s->flag ? *s : (struct sync){0};
    deliver(s, s->call == UNLOCK_ALL);
    if (s->call == WIN_FREE)
        after_free(s->win);
    return error;
}

int MPI_Win_create(void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    int error = NEXT(MPI_Win_create)(base, size, unit, info, comm, win);
    if (error == MPI_SUCCESS && base && size > 0 && size < MOST_BYTES && !created.copy &&
        FAULT("free_restores_memory",
              "after MPI_Win_free, the memory of a created window is as it was at creation")) {
        created.win = *win;
        created.base = base;
        created.size = size;
        created.copy = memcpy(allocate(size), base, size);
    }
    return error;
}

int MPI_Win_attach(MPI_Win win, void *base, MPI_Aint size)
{
    if (base && base == attached_end &&
        FAULT("attach_refuses_neighbour",
              "MPI_Win_attach takes a region that starts where the last one ends for an overlap"))
        return MPI_ERR_RMA_ATTACH;
    attached_end = base && size > 0 ? (const char *)base + size : NULL;
    return NEXT(MPI_Win_attach)(win, base, size);
}

int MPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base)
{
    int error = NEXT(MPI_Win_shared_query)(win, rank, size, unit, base);
    if (error != MPI_SUCCESS || rank != MPI_PROC_NULL || win_flavor(win) != MPI_WIN_FLAVOR_SHARED)
        return error;
    MPI_Aint own_size;
    int ignored;
    void *own_base;
    PMPI_Win_shared_query(win, win_rank(win), &own_size, &ignored, &own_base);
    if (own_size != *size &&
        FAULT("null_query_gives_own_size",
              "for MPI_PROC_NULL, MPI_Win_shared_query returns the caller's size"))
        *size = own_size;
    return error;
}

int MPI_Win_set_name(MPI_Win win, const char *name)
{
    named.win = win;
    named.text = name;
    return NEXT(MPI_Win_set_name)(win, name);
}

int MPI_Win_get_name(MPI_Win win, char *name, int *length)
{
    int error = NEXT(MPI_Win_get_name)(win, name, length);
    if (error == MPI_SUCCESS && named.text && win == named.win &&
        FAULT("name_not_copied", "MPI_Win_set_name keeps the program's pointer, not a copy")) {
        *length = (int)strnlen(named.text, MPI_MAX_OBJECT_NAME - 1);
        memmove(name, named.text, *length);
        name[*length] = '\0';
    }
    return error;
}

#ifdef HAVE_MPI_PUT_C
int MPI_Get_c(void *origin, MPI_Count origin_count, MPI_Datatype origin_type, int rank,
              MPI_Aint disp, MPI_Count count, MPI_Datatype type, MPI_Win win)
{
    if (origin_type != type &&
        FAULT("get_c_ignores_target_type", "MPI_Get_c reads the target by the origin's type")) {
        count = origin_count;
        type = origin_type;
    }
    return NEXT(MPI_Get_c)(origin, origin_count, origin_type, rank, disp, count, type, win);
}

int MPI_Rget_accumulate_c(const void *origin, MPI_Count origin_count, MPI_Datatype origin_type,
                          void *result, MPI_Count result_count, MPI_Datatype result_type, int rank,
                          MPI_Aint disp, MPI_Count count, MPI_Datatype type, MPI_Op op, MPI_Win win,
                          MPI_Request *request)
{
    if (op == MPI_REPLACE && count > 0 &&
        FAULT("rget_accumulate_c_keeps_target",
              "MPI_Rget_accumulate_c does MPI_NO_OP for MPI_REPLACE"))
        op = MPI_NO_OP;
    return NEXT(MPI_Rget_accumulate_c)(origin, origin_count, origin_type, result, result_count,
                                       result_type, rank, disp, count, type, op, win, request);
}
#endif
