/* The one-sided faults of the eleventh mixed batch. */
#include "mixed_rma.h"

enum { WINDOWS = 8, RANKS = 32, SMALL = 64, LARGE = 4096 };

/* These prepare before they strike. */
enum { OWN_UNIT, ORIGIN_TYPE, TESTED, OVERTAKEN };
static struct {
    struct fault fault;
} rows[] = {
    {ROW_FAULT("accumulate_uses_own_unit",
               "on a created window MPI_Accumulate scales the displacement by the origin's unit")},
    {ROW_FAULT("get_holds_no_origin_type",
               "MPI_Get delivers nothing if its origin type is freed before it completes")},
    {ROW_FAULT("test_does_not_deliver",
               "MPI_Test completes the request of MPI_Rget without delivering the data")},
    {ROW_FAULT("large_overtakes_small",
               "under a lock, an MPI_Accumulate of over 4 KiB overtakes a small one")},
};
FAULT_TABLE(rows)

/* What this thread has done on its latest windows. */
static _Thread_local struct state {
    bool valid, created, fenced, said_locks;
    MPI_Win win;
    int locks, size, units[RANKS];
    uint32_t locked;
    struct access small; /* of no elements unless it is the latest call on the window */
} states[WINDOWS];

/* This thread's latest gets, and what their buffers held before. */
static _Thread_local struct undo {
    bool valid, due;
    struct access access;
    MPI_Request request;
    char *start, *old;
    size_t bytes;
} typed, requested;

static struct state *state_of(MPI_Win win)
{
    static _Thread_local unsigned turn;
    struct state *vacant = NULL;
    for (struct state *state = states; state < states + WINDOWS; state++) {
        if (state->valid && state->win == win)
            return state;
        if (!state->valid)
            vacant = state;
    }
    if (!vacant)
        vacant = &states[turn++ % WINDOWS];
    *vacant = (struct state){.valid = true, .win = win};
    return vacant;
}

static int refuse(MPI_Win win, int class)
{
    PMPI_Win_call_errhandler(win, class);
    return class;
}

static void *attribute(MPI_Win win, int keyval)
{
    void *value;
    int found;
    PMPI_Win_get_attr(win, keyval, &value, &found);
    return value;
}

static uint32_t bit_of(int rank)
{
    return rank >= 0 && rank < RANKS ? (uint32_t)1 << rank : 0;
}

/* Where the data of an operand of positive extent ends, and where it begins. */
static MPI_Aint end_of(const struct operand *operand, MPI_Aint *lower)
{
    MPI_Aint span;
    PMPI_Type_get_true_extent(operand->type, lower, &span);
    return *lower + (operand->count - 1) * extent_of(operand->type) + span;
}

static void remember(struct undo *undo, const struct access *a, bool active)
{
    MPI_Aint lower;
    free(undo->old);
    *undo = (struct undo){.valid = true, .access = *a};
    if (!active)
        return;
    MPI_Aint end = end_of(&a->result, &lower);
    undo->bytes = end - lower;
    undo->start = (char *)a->result.buffer + lower;
    undo->old = memcpy(allocate(undo->bytes), undo->start, undo->bytes);
}

/* The caller's own window stands for the target's. */
static bool only_padding_overhangs(const struct access *a)
{
    if (is_named(a->target.type) || win_flavor(a->win) == MPI_WIN_FLAVOR_DYNAMIC)
        return false;
    MPI_Aint lower, room = *(MPI_Aint *)attribute(a->win, MPI_WIN_SIZE) -
                           a->disp * *(int *)attribute(a->win, MPI_WIN_DISP_UNIT);
    return end_of(&a->target, &lower) <= room && a->target.count * extent_of(a->target.type) > room;
}

static int on_get(struct access *a)
{
    if (only_padding_overhangs(a) &&
        FAULT("get_range_by_extent",
              "MPI_Get refuses a target whose data fits the window but whose last extent does not"))
        return refuse(a->win, MPI_ERR_RMA_RANGE);
    if (!is_named(a->result.type) && a->result.buffer && a->result.count > 0 &&
        extent_of(a->result.type) > 0)
        remember(&typed, a, rows[ORIGIN_TYPE].fault.active);
    return issue(a);
}

static int on_rget(struct access *a)
{
    if (!is_dense(a) || !a->result.buffer)
        return issue(a);
    remember(&requested, a, rows[TESTED].fault.active);
    int error = issue(a);
    requested.valid = error == MPI_SUCCESS;
    if (requested.valid)
        requested.request = *a->request;
    return error;
}

/* Whether `vector` is now an indexed type's likeness, whose first stride stands for all. */
static bool seems_regular(MPI_Datatype type, MPI_Datatype *vector)
{
    MPI_Datatype element;
    int *integers = integers_of(type, MPI_COMBINER_INDEXED, &element);
    if (!integers)
        return false;
    int count = integers[0];
    const int *lengths = integers + 1, *starts = lengths + count;
    bool alike = count > 2 && starts[0] == 0 && starts[1] >= lengths[0], regular = true;
    for (int i = 1; alike && i < count; i++) {
        alike = lengths[i] == lengths[0];
        regular &= starts[i] - starts[i - 1] == starts[1];
    }
    bool strikes = alike && !regular &&
                   FAULT("accumulate_takes_indexed_for_vector",
                         "MPI_Accumulate takes an indexed target of equal blocks for a vector");
    if (strikes)
        PMPI_Type_vector(count, lengths[0], starts[1], element, vector);
    free(integers);
    return strikes;
}

static int on_accumulate(struct access *a, struct state *state)
{
    MPI_Datatype vector;
    if (state->size == 1 && a->op != MPI_REPLACE &&
        FAULT("lone_accumulate_is_copy", "on a window of one process, MPI_Accumulate replaces"))
        a->op = MPI_REPLACE;
    if (state->created && a->disp > 0 && bit_of(a->rank) && a->rank != win_rank(a->win) &&
        fault_strikes(&rows[OWN_UNIT].fault) && state->units[a->rank] > 0)
        a->disp = a->disp * *(int *)attribute(a->win, MPI_WIN_DISP_UNIT) / state->units[a->rank];
    if (type_combiner(a->target.type) == MPI_COMBINER_DARRAY && is_named(a->origin.type) &&
        FAULT("accumulate_ignores_darray",
              "MPI_Accumulate takes a distributed array at the target for contiguous"))
        a->target = (struct operand){NULL, a->origin.count, a->origin.type};
    if (seems_regular(a->target.type, &vector))
        return issue_with(a, &a->target, vector);
    if (state->locks > 0 && is_plain(a) && access_bytes(a) <= SMALL) {
        state->small = *a;
        if (rows[OVERTAKEN].fault.active)
            return MPI_SUCCESS;
    }
    return issue(a);
}

static void drain(struct state *state)
{
    if (state->small.target.count > 0 && rows[OVERTAKEN].fault.active)
        issue(&state->small);
    state->small.target.count = 0;
}

/* Offers the target's own value for comparison if the low halves agree. */
static int compare_low_half(struct access *a)
{
    uint64_t present, wanted;
    memcpy(&wanted, a->compare, sizeof wanted);
    PMPI_Fetch_and_op(NULL, &present, a->target.type, a->rank, a->disp, MPI_NO_OP, a->win);
    PMPI_Win_flush(a->rank, a->win);
    if ((uint32_t)present == (uint32_t)wanted)
        wanted = present;
    struct access changed = *a;
    changed.compare = &wanted;
    int error = issue(&changed);
    PMPI_Win_flush(a->rank, a->win);
    return error;
}

int on_access(struct access *a)
{
    if (a->call == CAS && a->rank == MPI_PROC_NULL && a->win != MPI_WIN_NULL &&
        FAULT("cas_refuses_null_target", "MPI_Compare_and_swap refuses MPI_PROC_NULL"))
        return refuse(a->win, MPI_ERR_RANK);
    if (!moves_data(a) || a->origin.type == MPI_DATATYPE_NULL ||
        a->result.type == MPI_DATATYPE_NULL)
        return issue(a);
    struct state *state = state_of(a->win);
    if (a->call == ACC && state->small.target.count > 0 && state->small.rank == a->rank &&
        access_bytes(a) > LARGE && fault_strikes(&rows[OVERTAKEN].fault)) {
        int error = issue(a);
        drain(state);
        return error;
    }
    drain(state);
    if (a->call & (ACC | GET_ACC) && (a->op == MPI_MAXLOC || a->op == MPI_MINLOC) && can_split(a) &&
        FAULT("pairs_not_atomic", "accumulates are not atomic with MPI_MAXLOC and MPI_MINLOC"))
        return reduce_in_two_steps(a);
    if (a->call == CAS && state->locks > 0 && type_size(a->target.type) == sizeof(uint64_t) &&
        FAULT("cas_compares_low_half",
              "under a lock, MPI_Compare_and_swap swaps 8 bytes if the low 4 are equal"))
        return compare_low_half(a);
    if (a->call == GET_ACC && a->result.buffer == MPI_BOTTOM &&
        FAULT("result_at_bottom_is_none", "MPI_Get_accumulate fetches nothing into MPI_BOTTOM")) {
        a->call = ACC;
        return a->op == MPI_NO_OP ? MPI_SUCCESS : issue(a);
    }
    if (a->call == PUT && a->origin.count > 1 && is_named(a->target.type) &&
        type_combiner(a->origin.type) == MPI_COMBINER_RESIZED && a->origin.buffer &&
        extent_of(a->origin.type) > type_size(a->origin.type) &&
        FAULT("put_ignores_resized_origin", "MPI_Put takes a resized origin type for contiguous"))
        a->origin = (struct operand){a->origin.buffer, a->target.count, a->target.type};
    if (a->call == GET)
        return on_get(a);
    if (a->call == RGET)
        return on_rget(a);
    return a->call == ACC ? on_accumulate(a, state) : issue(a);
}

static bool is_locked_elsewhere(const struct state *own, int rank)
{
    for (const struct state *state = states; state < states + WINDOWS; state++)
        if (state != own && state->valid && state->locked & bit_of(rank))
            return true;
    return false;
}

static void follow(struct state *state, const struct sync *s)
{
    switch (s->call) {
    case FENCE:
        state->fenced = !(s->assertion & MPI_MODE_NOSUCCEED);
        break;
    case LOCK:
    case LOCK_ALL:
        state->locks++;
        state->fenced = false;
        state->locked |= s->call == LOCK ? bit_of(s->rank) : 0;
        break;
    case UNLOCK:
    case UNLOCK_ALL:
        state->locks -= state->locks > 0;
        state->locked &= ~bit_of(s->rank);
        break;
    case WIN_FREE:
        state->valid = false;
        break;
    default:
        break;
    }
    requested.valid &= !completes(s, &requested.access);
    if (typed.valid && completes(s, &typed.access)) {
        typed.valid = false;
        if (typed.due && fault_strikes(&rows[ORIGIN_TYPE].fault))
            memcpy(typed.start, typed.old, typed.bytes);
    }
}

int on_sync(struct sync *s)
{
    if (s->win == MPI_WIN_NULL)
        return synchronize(s);
    struct state *state = state_of(s->win);
    drain(state);
    if ((s->call == LOCK || s->call == LOCK_ALL) && state->said_locks &&
        FAULT("no_locks_ignores_value", "locks fail on a window whose no_locks hint is false"))
        return refuse(s->win, MPI_ERR_RMA_SYNC);
    if (s->call == START && state->fenced &&
        FAULT("start_refused_after_fence",
              "MPI_Win_start fails after a fence without MPI_MODE_NOSUCCEED"))
        return refuse(s->win, MPI_ERR_RMA_SYNC);
    if (s->call == LOCK && !(s->assertion & MPI_MODE_NOCHECK) &&
        is_locked_elsewhere(state, s->rank) &&
        FAULT("lock_known_by_rank",
              "MPI_Win_lock takes no lock on a process that is locked in another window")) {
        s->lock_type = MPI_LOCK_SHARED;
        s->assertion = MPI_MODE_NOCHECK;
    }
    int error = synchronize(s);
    if (error == MPI_SUCCESS)
        follow(state_of(s->win), s);
    return error;
}

int MPI_Type_free(MPI_Datatype *type)
{
    typed.due |= typed.valid && type && *type == typed.access.result.type;
    return NEXT(MPI_Type_free)(type);
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    bool is_get = requested.valid && request && *request == requested.request;
    int error = NEXT(MPI_Test)(request, flag, status);
    if (error == MPI_SUCCESS && is_get && *flag) {
        requested.valid = false;
        if (fault_strikes(&rows[TESTED].fault))
            memcpy(requested.start, requested.old, requested.bytes);
    }
    return error;
}

#define SETTLES(function, parameters, ...)                                                         \
    int function parameters                                                                        \
    {                                                                                              \
        requested.valid = false;                                                                   \
        return NEXT(function)(__VA_ARGS__);                                                        \
    }

// clang-format off
SETTLES(MPI_Wait, (MPI_Request *r, MPI_Status *s), r, s)
SETTLES(MPI_Waitall, (int n, MPI_Request r[], MPI_Status s[]), n, r, s)
SETTLES(MPI_Testall, (int n, MPI_Request r[], int *flag, MPI_Status s[]), n, r, flag, s)
SETTLES(MPI_Waitany, (int n, MPI_Request r[], int *i, MPI_Status *s), n, r, i, s)
SETTLES(MPI_Testany, (int n, MPI_Request r[], int *i, int *flag, MPI_Status *s), n, r, i, flag, s)
SETTLES(MPI_Waitsome, (int n, MPI_Request r[], int *m, int i[], MPI_Status s[]), n, r, m, i, s)
SETTLES(MPI_Testsome, (int n, MPI_Request r[], int *m, int i[], MPI_Status s[]), n, r, m, i, s)
// clang-format on

static struct state *opened(int error, const MPI_Win *win, MPI_Info info, MPI_Comm comm)
{
    char value[SMALL + 1];
    int found = 0;
    if (error != MPI_SUCCESS)
        return NULL;
    if (info != MPI_INFO_NULL)
        PMPI_Info_get(info, "no_locks", SMALL, value, &found);
    struct state *state = state_of(*win);
    *state = (struct state){
        .valid = true, .win = *win, .said_locks = found && strcmp(value, "false") == 0};
    PMPI_Comm_size(comm, &state->size);
    return state;
}

int MPI_Win_create(void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    int error = NEXT(MPI_Win_create)(base, size, unit, info, comm, win);
    struct state *state = opened(error, win, info, comm);
    if (!state)
        return error;
    state->created = true;
    if (rows[OWN_UNIT].fault.active && state->size <= RANKS)
        PMPI_Allgather(&unit, 1, MPI_INT, state->units, 1, MPI_INT, comm);
    return error;
}

int MPI_Win_allocate(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
                     MPI_Win *win)
{
    MPI_Errhandler handler;
    int error = NEXT(MPI_Win_allocate)(size, unit, info, comm, base, win);
    if (!opened(error, win, info, comm))
        return error;
    PMPI_Comm_get_errhandler(comm, &handler);
    if (handler != MPI_ERRORS_ARE_FATAL &&
        FAULT("allocate_resets_comm_handler",
              "MPI_Win_allocate gives its communicator MPI_ERRORS_ARE_FATAL too"))
        PMPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
    if (handler != MPI_ERRHANDLER_NULL)
        PMPI_Errhandler_free(&handler);
    return error;
}

int MPI_Win_set_name(MPI_Win win, const char *name)
{
    if (win != MPI_WIN_NULL && name && strlen(name) >= MPI_MAX_OBJECT_NAME &&
        FAULT("long_name_refused", "MPI_Win_set_name refuses a name that it has to cut"))
        return refuse(win, MPI_ERR_ARG);
    return NEXT(MPI_Win_set_name)(win, name);
}

#if MPI_VERSION >= 4
int MPI_Rget_accumulate_c(const void *origin, MPI_Count origin_count, MPI_Datatype origin_type,
                          void *result, MPI_Count result_count, MPI_Datatype result_type, int rank,
                          MPI_Aint disp, MPI_Count count, MPI_Datatype type, MPI_Op op, MPI_Win win,
                          MPI_Request *request)
{
    if (op == MPI_NO_OP && origin && origin_count > 0 && origin_type != MPI_DATATYPE_NULL &&
        FAULT("no_op_c_stores_origin",
              "with MPI_NO_OP, MPI_Rget_accumulate_c stores an origin that is not empty"))
        op = MPI_REPLACE;
    return NEXT(MPI_Rget_accumulate_c)(origin, origin_count, origin_type, result, result_count,
                                       result_type, rank, disp, count, type, op, win, request);
}
#endif
