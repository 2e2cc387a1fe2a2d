/* The one-sided faults of the sixth mixed batch. */
#include "mixed_rma.h"

enum { QUEUE_LENGTH = 256, VECTOR_BYTES = 32, KEPT_BYTES = 4096 };

/* This thread's latest synchronization call, and its puts since then. */
static _Thread_local struct sync latest;
static _Thread_local int puts_queued;

/* This thread's open MPI_Win_start. */
static _Thread_local struct sync started;

static void *attribute(MPI_Win win, int keyval)
{
    void *value = NULL;
    int found;
    PMPI_Win_get_attr(win, keyval, &value, &found);
    return value;
}

/* Shortens an indexed target type to the blocks before its first empty one. */
static bool stops_early(struct access *a, MPI_Datatype *shorter)
{
    MPI_Datatype element;
    if (a->target.count != 1 || !is_named(a->origin.type))
        return false;
    int *integers = integers_of(a->target.type, MPI_COMBINER_INDEXED, &element);
    if (!integers)
        return false;
    int blocks = 0, elements = 0, *lengths = integers + 1;
    while (blocks < integers[0] && lengths[blocks] > 0)
        elements += lengths[blocks++];
    bool stops = element == a->origin.type && elements < a->origin.count && blocks < integers[0] &&
                 FAULT("put_stops_at_empty_block",
                       "MPI_Put stops at the first empty block of an indexed target type");
    if (stops) {
        PMPI_Type_indexed(blocks, lengths, lengths + integers[0], element, shorter);
        a->origin.count = elements;
    }
    free(integers);
    return stops;
}

static int put(struct access *a)
{
    MPI_Datatype type;
    if (latest.call == FENCE && latest.win == a->win && ++puts_queued == QUEUE_LENGTH + 1 &&
        FAULT("full_queue_loses_put", "the 257th MPI_Put after a fence does nothing"))
        return MPI_SUCCESS;
    if (stops_early(a, &type))
        return a->origin.count ? issue_with(a, &a->target, type) : PMPI_Type_free(&type);
    return issue(a);
}

static int rput(struct access *a)
{
    MPI_Aint size;
    void *base;
    int unit;
    if (a->disp <= 0 || win_flavor(a->win) != MPI_WIN_FLAVOR_SHARED || a->rank < 0 ||
        a->rank >= win_size(a->win))
        return issue(a);
    PMPI_Win_shared_query(a->win, a->rank, &size, &unit, &base);
    int own = *(int *)attribute(a->win, MPI_WIN_DISP_UNIT);
    if (unit > 0 && own != unit &&
        FAULT("shared_rput_uses_own_unit",
              "on a shared window MPI_Rput scales the displacement by the origin's unit"))
        a->disp = a->disp * own / unit;
    return issue(a);
}

static bool misreads_order(const struct access *a, MPI_Datatype *transposed)
{
    MPI_Datatype element;
    int *integers = integers_of(a->target.type, MPI_COMBINER_SUBARRAY, &element);
    if (!integers)
        return false;
    int n = integers[0], *sizes = integers + 1;
    bool misreads = n > 1 && sizes[3 * n] == MPI_ORDER_FORTRAN &&
                    FAULT("get_ignores_fortran_order",
                          "MPI_Get reads a subarray of MPI_ORDER_FORTRAN in the order of C");
    if (misreads)
        PMPI_Type_create_subarray(n, sizes, sizes + n, sizes + 2 * n, MPI_ORDER_C, element,
                                  transposed);
    free(integers);
    return misreads;
}

static int get(struct access *a)
{
    MPI_Datatype type;
    if (started.call && started.win == a->win && a->rank == win_rank(a->win) &&
        FAULT("started_get_from_self_lost",
              "after MPI_Win_start, MPI_Get from oneself does nothing"))
        return MPI_SUCCESS;
    if (misreads_order(a, &type))
        return issue_with(a, &a->target, type);
    if (is_dense(a) && locks_held(a->win) > 0 &&
        FAULT("flush_local_all_one_target",
              "MPI_Win_flush_local_all waits only for the gets from the latest target"))
        return stage(a);
    return issue(a);
}

static int hand_over(void *state, MPI_Status *status)
{
    const struct pending *pending = state;
    memcpy(pending->access.result.buffer, pending->copy, access_bytes(&pending->access));
    PMPI_Status_set_cancelled(status, 0);
    return PMPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int discard(void *state)
{
    struct pending *pending = state;
    free(pending->copy);
    free(pending);
    return MPI_SUCCESS;
}

static int refuse_cancel(void *state, int complete)
{
    (void)state;
    (void)complete;
    return MPI_SUCCESS;
}

/* A generalized request, since every call that completes one runs its query function. */
static int rget(struct access *a)
{
    if (!is_dense(a) ||
        !FAULT("rget_needs_its_wait",
               "a flush or unlock does not deliver what MPI_Rget read, only its request does"))
        return issue(a);
    struct pending *pending = NULL;
    a->result.buffer = enqueue(&pending, a);
    int error = issue(a);
    if (error != MPI_SUCCESS) {
        discard(pending);
        return error;
    }
    PMPI_Wait(a->request, MPI_STATUS_IGNORE);
    PMPI_Grequest_start(hand_over, discard, refuse_cancel, pending, a->request);
    return PMPI_Grequest_complete(*a->request);
}

static int accumulate(struct access *a)
{
    MPI_Datatype type = a->origin.type;
    long bytes = access_bytes(a);
    if (!is_named(a->target.type) && is_named(type) && extent_of(type) == type_size(type) &&
        locks_held(a->win) > 0 &&
        FAULT("derived_accumulate_overtaken",
              "under a lock, other calls overtake an MPI_Accumulate with a derived target type")) {
        /* The program may free its type before the release. */
        MPI_Datatype kept;
        PMPI_Type_contiguous(1, a->target.type, &kept);
        PMPI_Type_commit(&kept);
        a->target.type = kept;
        return hold(a);
    }
    if ((a->op == MPI_MAX || a->op == MPI_MIN) && can_split(a) &&
        FAULT("extrema_not_atomic", "MPI_Accumulate is not atomic with MPI_MAX and MPI_MIN"))
        return reduce_in_two_steps(a);
    if (a->op == MPI_PROD && has_partial_chunk(a, VECTOR_BYTES) &&
        FAULT("product_skips_vector_tail",
              "MPI_Accumulate with MPI_PROD leaves out what follows the last full 32 bytes"))
        reshape(a, (bytes - bytes % VECTOR_BYTES) / type_size(type), type);
    return issue(a);
}

static int get_accumulate(struct access *a)
{
    if (a->op == MPI_MAXLOC && a->target.type == MPI_FLOAT_INT && is_plain(a) &&
        FAULT("maxloc_compares_float_bits",
              "MPI_Get_accumulate compares the bits of MPI_FLOAT_INT for MPI_MAXLOC"))
        reshape(a, a->target.count, MPI_2INT);
    return issue(a);
}

static int rget_accumulate(struct access *a)
{
    MPI_Aint lower, span;
    MPI_Datatype packed;
    if (a->target.count < 2 || is_named(a->target.type))
        return issue(a);
    PMPI_Type_get_true_extent(a->target.type, &lower, &span);
    if (span >= extent_of(a->target.type) ||
        !FAULT("rget_accumulate_steps_by_true_extent",
               "MPI_Rget_accumulate steps through the target by the true extent of its type"))
        return issue(a);
    PMPI_Type_create_resized(a->target.type, lower, span, &packed);
    return issue_with(a, &a->target, packed);
}

static int fetch_and_op(struct access *a)
{
    int size = type_size(a->target.type);
    if (win_flavor(a->win) != MPI_WIN_FLAVOR_DYNAMIC &&
        *(MPI_Aint *)attribute(a->win, MPI_WIN_SIZE) == 0 &&
        FAULT("fetch_checks_own_size",
              "MPI_Fetch_and_op does nothing if the origin's own window is empty"))
        return MPI_SUCCESS;
    if (size < 4 && FAULT("narrow_fetch_writes_word",
                          "MPI_Fetch_and_op writes 4 bytes of result for a narrower type"))
        memset((char *)a->result.buffer + size, 0, 4 - size);
    return issue(a);
}

static int compare_and_swap(struct access *a)
{
    int32_t compare = 0;
    if ((a->target.type == MPI_INT || a->target.type == MPI_INT32_T) && a->compare)
        memcpy(&compare, a->compare, sizeof compare);
    if (compare < 0 && FAULT("negative_compare_never_matches",
                             "MPI_Compare_and_swap never finds a negative 32-bit value equal"))
        a->origin.buffer = memcpy(allocate(sizeof compare), &compare, sizeof compare);
    return issue(a);
}

int on_access(struct access *a)
{
    if (!moves_data(a))
        return issue(a);
    switch (a->call) {
    case PUT:
        return put(a);
    case RPUT:
        return rput(a);
    case GET:
        return get(a);
    case RGET:
        return rget(a);
    case ACC:
        return accumulate(a);
    case GET_ACC:
        return get_accumulate(a);
    case RGET_ACC:
        return rget_accumulate(a);
    case FETCH_OP:
        return fetch_and_op(a);
    case CAS:
        return compare_and_swap(a);
    default:
        return issue(a);
    }
}

/* This thread's latest created window. */
static _Thread_local struct {
    bool valid, orphaned;
    MPI_Win win;
    MPI_Comm comm;
} created;

/* The region that this thread attached last, and how it began when it was detached. */
static _Thread_local struct {
    MPI_Win win;
    void *base;
    size_t size;
    bool detached;
    char contents[KEPT_BYTES];
} region;

int on_sync(struct sync *s)
{
    static _Thread_local struct sync locked_all;
    if (s->call == FENCE && created.valid && created.orphaned && created.win == s->win &&
        FAULT("fence_needs_communicator",
              "MPI_Win_fence fails once the communicator of a created window is freed")) {
        PMPI_Win_call_errhandler(s->win, MPI_ERR_COMM);
        return MPI_ERR_COMM;
    }
    if (s->call == LOCK && s->lock_type == MPI_LOCK_EXCLUSIVE && locked_all.call &&
        locked_all.win == s->win &&
        FAULT("lock_all_leaves_shared_mode",
              "after an epoch of MPI_Win_lock_all, exclusive locks on the window are shared"))
        s->lock_type = MPI_LOCK_SHARED;
    release(s->win);
    int error = synchronize(s);
    latest = *s;
    puts_queued = 0;
    if (s->call == LOCK_ALL)
        locked_all = *s;
    if (s->call == START || s->call == COMPLETE)
        started = s->call == START ? *s : (struct sync){0};
    if (s->call == FLUSH_LOCAL_ALL && staged)
        deliver(&(struct sync){.call = FLUSH_LOCAL, .win = s->win, .rank = staged->access.rank},
                false);
    else
        deliver(s, false);
    if (s->call == WIN_FREE) {
        created.valid &= created.win != s->win;
        if (locked_all.win == s->win)
            locked_all.call = 0;
        region.base = NULL;
    }
    return error;
}

int MPI_Win_create(void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    int error = NEXT(MPI_Win_create)(base, size, unit, info, comm, win);
    if (error == MPI_SUCCESS) {
        created.valid = true;
        created.orphaned = false;
        created.win = *win;
        created.comm = comm;
    }
    return error;
}

int MPI_Comm_free(MPI_Comm *comm)
{
    created.orphaned |= created.valid && *comm == created.comm;
    return NEXT(MPI_Comm_free)(comm);
}

int MPI_Win_attach(MPI_Win win, void *base, MPI_Aint size)
{
    size_t kept = size < KEPT_BYTES ? (size_t)size : KEPT_BYTES;
    if (base && size > 0 && base == region.base && win == region.win && region.detached &&
        kept == region.size &&
        FAULT("reattach_finds_old_pages",
              "memory that is attached again holds what it held when it was detached"))
        memcpy(base, region.contents, kept);
    region.win = win;
    region.base = size > 0 ? base : NULL;
    region.size = kept;
    region.detached = false;
    return NEXT(MPI_Win_attach)(win, base, size);
}

int MPI_Win_detach(MPI_Win win, const void *base)
{
    if (base && base == region.base && win == region.win && !region.detached) {
        memcpy(region.contents, base, region.size);
        region.detached = true;
    }
    return NEXT(MPI_Win_detach)(win, base);
}

int MPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base)
{
    int error = NEXT(MPI_Win_shared_query)(win, rank, size, unit, base);
    if (error == MPI_SUCCESS && rank == MPI_PROC_NULL && *size > 0 &&
        win_flavor(win) == MPI_WIN_FLAVOR_SHARED && win_size(win) == 1 &&
        FAULT("lone_null_query_finds_nothing",
              "on one process, MPI_Win_shared_query finds no memory for MPI_PROC_NULL")) {
        *size = 0;
        *(void **)base = NULL;
    }
    return error;
}

int MPI_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag)
{
    static int shared = MPI_WIN_FLAVOR_SHARED;
    int error = NEXT(MPI_Win_get_attr)(win, keyval, value, flag);
    if (error == MPI_SUCCESS && keyval == MPI_WIN_CREATE_FLAVOR && *flag &&
        **(int **)value == MPI_WIN_FLAVOR_ALLOCATE && win_size(win) > 1 &&
        FAULT("allocated_flavor_is_shared",
              "an allocated window of several processes has MPI_WIN_FLAVOR_SHARED"))
        *(int **)value = &shared;
    return error;
}

int MPI_Win_set_name(MPI_Win win, const char *name)
{
    if (name && !*name && FAULT("empty_name_ignored", "MPI_Win_set_name ignores an empty name"))
        return MPI_SUCCESS;
    return NEXT(MPI_Win_set_name)(win, name);
}

#if MPI_VERSION >= 4
int MPI_Accumulate_c(const void *origin, MPI_Count origin_count, MPI_Datatype origin_type, int rank,
                     MPI_Aint disp, MPI_Count count, MPI_Datatype type, MPI_Op op, MPI_Win win)
{
    if (rank != MPI_PROC_NULL && count > 0 && origin_count > 0 && origin_type != type &&
        FAULT("accumulate_c_ignores_origin_type",
              "MPI_Accumulate_c reads the origin by the target's type")) {
        origin_count = count;
        origin_type = type;
    }
    return NEXT(MPI_Accumulate_c)(origin, origin_count, origin_type, rank, disp, count, type, op,
                                  win);
}
#endif
