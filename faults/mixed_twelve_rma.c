/* Faults in one-sided communication, each confined to one path. */
#include "mixed_rma.h"

enum { WINDOWS = 8, EAGER = 8192, CHUNK = 32768, RENDEZVOUS = 65536 };

/* What this thread's synchronization calls have left on a window. */
static _Thread_local struct history {
    bool used, no_put, no_check;
    MPI_Win win;
    int last_locked;
} histories[WINDOWS];

static struct history *history(MPI_Win win)
{
    static _Thread_local unsigned victim;
    for (int i = 0; i < WINDOWS; i++)
        if (histories[i].used && histories[i].win == win)
            return &histories[i];
    struct history *fresh = &histories[victim++ % WINDOWS];
    *fresh = (struct history){.used = true, .win = win, .last_locked = MPI_PROC_NULL};
    return fresh;
}

/* An access whose origin buffer has yet to be read. */
static _Thread_local struct access unread;

static void read_late(void)
{
    if (!unread.call)
        return;
    issue(&unread);
    PMPI_Win_flush_local(unread.rank, unread.win);
    unread.call = 0;
}

int on_sync(struct sync *s)
{
    struct history *h = history(s->win);
    read_late();
    /* Held puts stay behind in MPI_Win_flush_all, held accumulates do not. */
    if (held && (s->call != FLUSH_ALL || held->access.call != PUT))
        release(s->win);
    h->no_put = s->call == FENCE && (s->assertion & MPI_MODE_NOPUT);
    if (s->call == LOCK_ALL)
        h->no_check = s->assertion & MPI_MODE_NOCHECK;
    if (s->call == LOCK) {
        h->last_locked = s->rank;
        if (h->no_check && s->assertion == 0 && s->rank != MPI_PROC_NULL &&
            FAULT("nocheck_sticks", "MPI_Win_lock takes no lock if the window's last "
                                    "MPI_Win_lock_all asserted MPI_MODE_NOCHECK")) {
            s->assertion = MPI_MODE_NOCHECK;
            s->lock_type = MPI_LOCK_SHARED;
        }
    }
    if (s->call == WIN_FREE)
        h->used = false;
    return synchronize(s);
}

static MPI_Aint true_lower(MPI_Datatype type, MPI_Aint *span)
{
    MPI_Aint lower;
    PMPI_Type_get_true_extent(type, &lower, span);
    return lower;
}

/* Issues the access with its target moved by some bytes. */
static int issue_shifted(struct access *a, MPI_Aint bytes)
{
    MPI_Datatype type;
    PMPI_Type_create_hindexed(1, &a->target.count, &bytes, a->target.type, &type);
    a->target.count = 1;
    return issue_with(a, &a->target, type);
}

static int ascending(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

/* The displacement under the origin's unit, where that differs and stays inside the segment. */
static MPI_Aint disp_by_own_unit(const struct access *a)
{
    int *own, unit, found;
    MPI_Aint size;
    void *base;
    if (a->disp <= 0 || win_flavor(a->win) != MPI_WIN_FLAVOR_SHARED || !is_dense(a) ||
        a->rank < 0 || a->rank >= win_size(a->win))
        return a->disp;
    PMPI_Win_get_attr(a->win, MPI_WIN_DISP_UNIT, &own, &found);
    PMPI_Win_shared_query(a->win, a->rank, &size, &unit, &base);
    if (unit <= 0 || a->disp > size || a->disp * *own + access_bytes(a) > size)
        return a->disp;
    return a->disp * *own / unit;
}

static int put(struct access *a)
{
    MPI_Aint disp = disp_by_own_unit(a);
    if (disp != a->disp &&
        FAULT("shared_put_own_unit",
              "MPI_Put to a shared window scales the displacement by the origin's unit"))
        a->disp = disp;

    MPI_Datatype element, type = MPI_DATATYPE_NULL;
    int *v = integers_of(a->target.type, MPI_COMBINER_INDEXED_BLOCK, &element);
    bool sorted = true;
    for (int i = 1; v && i < v[0]; i++)
        sorted = sorted && v[i + 1] <= v[i + 2];
    if (!sorted && FAULT("put_sorts_blocks", "MPI_Put fills the blocks of an indexed-block target "
                                             "type in address order")) {
        qsort(v + 2, v[0], sizeof *v, ascending);
        PMPI_Type_create_indexed_block(v[0], v[1], v + 2, element, &type);
    }
    free(v);
    return type == MPI_DATATYPE_NULL ? issue(a) : issue_with(a, &a->target, type);
}

static int get(struct access *a)
{
    if (a->target.count > 1 && is_plain(a) && !is_dense(a) &&
        FAULT("get_pairs_by_size",
              "MPI_Get of padded pair types moves count times size bytes, and misses the tail"))
        reshape(a, access_bytes(a), MPI_BYTE);
    return issue(a);
}

/* The layout that the target keeps for the last vector type, found again by its handle. */
static MPI_Datatype stale_vector(const struct access *a)
{
    static _Thread_local struct layout {
        MPI_Win win;
        MPI_Datatype handle;
        int rank, count, length, stride;
    } kept;
    MPI_Datatype element, type = MPI_DATATYPE_NULL;
    int *v = integers_of(a->target.type, MPI_COMBINER_VECTOR, &element);
    if (!v)
        return type;
    if (kept.win == a->win && kept.handle == a->target.type && kept.rank == a->rank &&
        kept.count == v[0] && kept.length == v[1] && kept.stride > 0 && kept.stride < v[2] &&
        FAULT("acc_stale_vector", "MPI_Accumulate keeps the stride of a freed target vector type "
                                  "when a wider one of the same size reuses its handle"))
        PMPI_Type_vector(v[0], v[1], kept.stride, element, &type);
    else
        kept = (struct layout){a->win, a->target.type, a->rank, v[0], v[1], v[2]};
    free(v);
    return type;
}

static int accumulate(struct access *a)
{
    MPI_Datatype type = a->target.type;
    if (is_named(type)) {
        if (a->op == MPI_PROD && type == MPI_C_FLOAT_COMPLEX && is_plain(a) &&
            FAULT("acc_complex_prod_by_parts",
                  "MPI_Accumulate multiplies float complex numbers part by part"))
            reshape(a, 2 * a->target.count, MPI_FLOAT);
        return issue(a);
    }
    MPI_Aint span, lower = true_lower(type, &span);
    if (lower > 0 && a->target.count == 1 && span == type_size(type) &&
        win_flavor(a->win) != MPI_WIN_FLAVOR_DYNAMIC &&
        FAULT("acc_gapless_ignores_lb",
              "MPI_Accumulate ignores the true lower bound of a target type without gaps"))
        return issue_shifted(a, -lower);
    type = stale_vector(a);
    return type == MPI_DATATYPE_NULL ? issue(a) : issue_with(a, &a->target, type);
}

/* Fetches the first chunk before the update and the others after it. */
static int fetch_late(const struct access *a)
{
    MPI_Datatype type = a->target.type;
    int first = CHUNK / type_size(type), rest = a->target.count - first;
    struct access head = *a, tail = *a;
    reshape(&head, first, type);
    issue(&head);
    reshape(&tail, rest, type);
    tail.origin.buffer = (char *)a->origin.buffer + access_bytes(&head);
    tail.result.buffer = (char *)a->result.buffer + access_bytes(&head);
    struct access update = tail;
    update.call = ACC;
    issue_shifted(&update, access_bytes(&head));
    tail.op = MPI_NO_OP;
    return issue_shifted(&tail, access_bytes(&head));
}

static int get_accumulate(struct access *a)
{
    MPI_Aint span;
    if (a->op == MPI_NO_OP && is_named(a->target.type) && !is_named(a->result.type) &&
        true_lower(a->result.type, &span) == 0 && span > type_size(a->result.type) &&
        FAULT("no_op_result_packed",
              "MPI_Get_accumulate with MPI_NO_OP ignores the gaps of its result type")) {
        a->result.count = a->target.count;
        a->result.type = a->target.type;
    }
    if (a->op != MPI_NO_OP && access_bytes(a) > CHUNK && is_dense(a) &&
        FAULT("get_acc_later_chunks_new",
              "MPI_Get_accumulate returns the updated values beyond its first 32 KiB"))
        return fetch_late(a);
    return issue(a);
}

static int fetch_and_op(struct access *a)
{
    MPI_Datatype type = a->target.type;
    if ((a->op == MPI_MAX || a->op == MPI_MIN) && type == MPI_DOUBLE &&
        FAULT("fetch_op_double_as_integer", "MPI_Fetch_and_op compares doubles as 64-bit integers, "
                                            "which reverses the order of two negative ones"))
        reshape(a, 1, MPI_INT64_T);
    if ((type == MPI_DOUBLE || type == MPI_FLOAT) && can_split(a) && a->rank == win_rank(a->win) &&
        FAULT("fetch_op_own_float_racy", "MPI_Fetch_and_op on a floating-point number in the "
                                         "caller's own window is not atomic with remote ones"))
        return reduce_in_two_steps(a);
    return issue(a);
}

static bool is_narrow_negative(const void *value, MPI_Datatype type)
{
    if (type == MPI_SIGNED_CHAR || type == MPI_INT8_T)
        return *(const int8_t *)value < 0;
    int16_t number = 0;
    if (type == MPI_SHORT || type == MPI_INT16_T)
        memcpy(&number, value, sizeof number);
    return number < 0;
}

static int compare_and_swap(struct access *a)
{
    if (a->compare && is_narrow_negative(a->compare, a->target.type) &&
        FAULT("cas_narrow_negative",
              "MPI_Compare_and_swap never matches a negative 8- or 16-bit integer")) {
        /* Only reads the old value. */
        a->call = FETCH_OP;
        a->op = MPI_NO_OP;
    }
    return issue(a);
}

static bool is_held_back(const struct access *a)
{
    if (a->call == PUT)
        return a->rank != history(a->win)->last_locked && locks_held(a->win) > 1 && is_dense(a) &&
               a->rank != win_rank(a->win) &&
               FAULT("flush_all_last_lock", "under several MPI_Win_lock calls, MPI_Win_flush_all "
                                            "completes puts only at the target locked last");
    return a->call == ACC && access_bytes(a) > EAGER && is_dense(a) && locks_held(a->win) > 0 &&
           FAULT("atomic_overtakes_long_acc", "MPI_Fetch_and_op and MPI_Compare_and_swap overtake "
                                              "an earlier MPI_Accumulate above 8 KiB");
}

int on_access(struct access *a)
{
    if (!moves_data(a))
        return issue(a);
    read_late();
    if (is_held_back(a))
        return hold(a);
    if (held && (held->access.call == PUT || !(a->call & (FETCH_OP | CAS))))
        release(a->win);

    if (a->call == ACC && history(a->win)->no_put && a->rank != win_rank(a->win) &&
        FAULT("noput_drops_own_acc",
              "a process that gave MPI_MODE_NOPUT to a fence loses its accumulates to others"))
        return MPI_SUCCESS;
    if (a->call == RPUT && a->origin.buffer == MPI_BOTTOM && !is_named(a->origin.type) &&
        FAULT("rput_bottom_is_empty", "MPI_Rput from MPI_BOTTOM takes the buffer for empty"))
        return pretend(a);
    if (a->call == RACC && access_bytes(a) > RENDEZVOUS && is_dense(a) && locks_held(a->win) > 0 &&
        FAULT(
            "racc_done_before_read",
            "the request of an MPI_Raccumulate above 64 KiB completes before its buffer is read")) {
        unread = *a;
        unread.call = ACC;
        return pretend(a);
    }
    switch (a->call) {
    case PUT:
        return put(a);
    case GET:
        return get(a);
    case ACC:
        return accumulate(a);
    case GET_ACC:
        return get_accumulate(a);
    case FETCH_OP:
        return fetch_and_op(a);
    case CAS:
        return compare_and_swap(a);
    default:
        return issue(a);
    }
}

int MPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base)
{
    int error = NEXT(MPI_Win_shared_query)(win, rank, size, unit, base);
    if (error != MPI_SUCCESS || rank != MPI_PROC_NULL || win_flavor(win) != MPI_WIN_FLAVOR_SHARED)
        return error;
    int filled = 0, last = 0;
    for (int i = 0, ranks = win_size(win); i < ranks; i++) {
        MPI_Aint bytes;
        int its_unit;
        void *its_base;
        PMPI_Win_shared_query(win, i, &bytes, &its_unit, &its_base);
        if (bytes > 0 && i == 0)
            return error;
        if (bytes > 0) {
            filled++;
            last = i;
        }
    }
    if (filled > 1 && FAULT("null_query_finds_last", "if rank 0 has no segment, a query for "
                                                     "MPI_PROC_NULL finds the last, not the first"))
        return PMPI_Win_shared_query(win, last, size, unit, base);
    return error;
}

#ifdef HAVE_MPI_PUT_C
int MPI_Rget_accumulate_c(const void *origin, MPI_Count origin_count, MPI_Datatype origin_type,
                          void *result, MPI_Count result_count, MPI_Datatype result_type, int rank,
                          MPI_Aint disp, MPI_Count count, MPI_Datatype type, MPI_Op op, MPI_Win win,
                          MPI_Request *request)
{
    if (op == MPI_NO_OP && origin_count == 0 && count > 0 && rank != MPI_PROC_NULL &&
        FAULT("rget_acc_c_empty_origin",
              "MPI_Rget_accumulate_c with MPI_NO_OP and an origin count of zero fetches nothing"))
        rank = MPI_PROC_NULL;
    return NEXT(MPI_Rget_accumulate_c)(origin, origin_count, origin_type, result, result_count,
                                       result_type, rank, disp, count, type, op, win, request);
}
#endif
