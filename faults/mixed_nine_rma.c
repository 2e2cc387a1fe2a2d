/* The one-sided faults of the ninth mixed batch. */
#include "mixed_rma.h"

enum { WINDOWS = 8, RANKS = 32, SMALL = 64, HEADER = 8, NOTICE_TAG = 32767 };

/* This one prepares before it strikes. */
static struct {
    struct fault fault;
} rows[] = {
    {ROW_FAULT("complete_issues_newest_first",
               "MPI_Win_complete issues the epoch's calls of MPI_Accumulate in reverse order")},
};
FAULT_TABLE(rows)

/* What this thread has done on its latest windows. */
static _Thread_local struct state {
    bool valid, on_world, fenced, started, stale_fence, replaced;
    MPI_Win win;
    void *base;
    int unit, locks, accumulates;
    uint32_t exclusive;
    struct access last_put; /* of no elements unless it is the latest call on the window */
} states[WINDOWS];

/* The info object of this thread's latest window, and what was set in it afterwards. */
static _Thread_local struct {
    bool valid, freed;
    MPI_Win win;
    MPI_Info info;
    char key[MPI_MAX_INFO_KEY + 1], value[SMALL];
} hints;

/* Accumulates that wait for MPI_Win_complete, and buffers that wait for MPI_Win_free. */
static _Thread_local struct pending *stacked, *kept;

static _Thread_local bool has_wildcard;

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

static void discard(struct pending **link, MPI_Win win)
{
    while (*link) {
        struct pending *pending = *link;
        if (pending->access.win != win) {
            link = &pending->next;
            continue;
        }
        *link = pending->next;
        free(pending->copy);
        free(pending);
    }
}

static bool has_holes(MPI_Datatype type)
{
    MPI_Aint lower, extent;
    PMPI_Type_get_true_extent(type, &lower, &extent);
    return lower == 0 && extent > type_size(type);
}

static bool is_large(MPI_Datatype type)
{
#if MPI_VERSION >= 4
    MPI_Count integers, addresses, counts, types;
    int combiner;
    PMPI_Type_get_envelope_c(type, &integers, &addresses, &counts, &types, &combiner);
    return counts > 0;
#else
    (void)type;
    return false;
#endif
}

/* Whether `flat` is now the vector with the holes of its old type closed. */
static bool flattens(MPI_Datatype type, MPI_Datatype *flat)
{
    int integers[3], combiner = type_combiner(type);
    MPI_Aint stride;
    MPI_Datatype old, bytes, solid;
    if ((combiner != MPI_COMBINER_VECTOR && combiner != MPI_COMBINER_HVECTOR) || is_large(type))
        return false;
    PMPI_Type_get_contents(type, combiner == MPI_COMBINER_VECTOR ? 3 : 2,
                           combiner == MPI_COMBINER_HVECTOR, 1, integers, &stride, &old);
    int inner = type_combiner(old);
    if (inner == MPI_COMBINER_NAMED || inner == MPI_COMBINER_F90_REAL ||
        inner == MPI_COMBINER_F90_COMPLEX || inner == MPI_COMBINER_F90_INTEGER)
        return false;
    bool strikes = has_holes(old) && FAULT("put_flattens_one_level",
                                           "MPI_Put ignores the gaps inside a vector's old type");
    if (strikes) {
        if (combiner == MPI_COMBINER_VECTOR)
            stride = integers[2] * extent_of(old);
        PMPI_Type_contiguous(type_size(old), MPI_BYTE, &bytes);
        PMPI_Type_create_resized(bytes, 0, extent_of(old), &solid);
        PMPI_Type_create_hvector(integers[0], integers[1], stride, solid, flat);
        PMPI_Type_free(&bytes);
        PMPI_Type_free(&solid);
    }
    PMPI_Type_free(&old);
    return strikes;
}

/* Whether a small put goes on at the target where the one before ended. */
static bool continues(const struct access *a, const struct access *before, int unit)
{
    return before->target.count > 0 && a->rank == before->rank &&
           a->target.type == before->target.type &&
           (a->disp - before->disp) * unit == access_bytes(before);
}

static int on_put(struct access *a, struct state *state, const struct access *before)
{
    MPI_Datatype type;
    if (state->stale_fence &&
        FAULT("lock_keeps_fence_mode",
              "in the first lock epoch after a fence without MPI_MODE_NOSUCCEED, puts are lost"))
        return pretend(a);
    if (a->target.type == MPI_SHORT_INT && is_plain(a) &&
        FAULT("put_packs_short_int", "MPI_Put takes MPI_SHORT_INT for six adjacent bytes")) {
        reshape(a, (int)access_bytes(a), MPI_BYTE);
        return issue(a);
    }
    if (flattens(a->target.type, &type))
        return issue_with(a, &a->target, type);
    if (!is_dense(a))
        return issue(a);
    if (state->locks == 0 && !state->fenced && !state->started && locks_held(a->win) > 0 &&
        FAULT("flush_is_per_thread",
              "the thread that locked a window does not complete the puts of other threads"))
        return hold(a);
    if (access_bytes(a) > SMALL)
        return issue(a);
    state->last_put = *a;
    if (continues(a, before, state->unit)) {
        char *adjacent = (char *)before->origin.buffer + access_bytes(before);
        if (adjacent != a->origin.buffer &&
            FAULT("merged_puts_share_origin",
                  "small puts to adjacent places are merged as if their origins were adjacent"))
            a->origin.buffer = adjacent;
    }
    return issue(a);
}

/* Right for one origin, so that only contention shows it. */
static int scatter_in_two_steps(const struct access *a)
{
    const struct operand *from = &a->origin, *to = &a->target;
    void *value = allocate(from->count * extent_of(from->type));
    PMPI_Get_accumulate(NULL, 0, from->type, value, from->count, from->type, a->rank, a->disp,
                        to->count, to->type, MPI_NO_OP, a->win);
    PMPI_Win_flush(a->rank, a->win);
    sched_yield();
    PMPI_Reduce_local(from->buffer, value, from->count, from->type, a->op);
    PMPI_Accumulate(value, from->count, from->type, a->rank, a->disp, to->count, to->type,
                    MPI_REPLACE, a->win);
    PMPI_Win_flush(a->rank, a->win);
    free(value);
    return MPI_SUCCESS;
}

static int on_accumulate(struct access *a, struct state *state)
{
    if (a->op != MPI_REPLACE && state->locks > 0 && !is_named(a->target.type) &&
        is_named(a->origin.type) &&
        FAULT("derived_target_not_atomic", "MPI_Accumulate to a derived type is not atomic"))
        return scatter_in_two_steps(a);
    if (a->target.type == MPI_LONG_DOUBLE && is_dense(a) &&
        FAULT("long_double_sent_as_double", "MPI_Accumulate rounds MPI_LONG_DOUBLE to double")) {
        long double *rounded = enqueue(&kept, a);
        memcpy(rounded, a->origin.buffer, access_bytes(a));
        for (int i = 0; i < a->origin.count; i++)
            rounded[i] = (double)rounded[i];
        a->origin.buffer = rounded;
    }
    if (state->started && is_dense(a)) {
        state->accumulates++;
        state->replaced |= a->op == MPI_REPLACE;
        if (rows[0].fault.active) {
            enqueue(&stacked, a);
            return MPI_SUCCESS;
        }
    }
    return issue(a);
}

int on_access(struct access *a)
{
    if (!moves_data(a) || a->origin.type == MPI_DATATYPE_NULL)
        return issue(a);
    struct state *state = state_of(a->win);
    struct access before = state->last_put;
    state->last_put.target.count = 0;
    if (a->call & (GET | RGET) && is_large(a->target.type) && has_holes(a->target.type) &&
        is_named(a->result.type) &&
        FAULT("get_takes_large_type_for_contiguous",
              "gets ignore the gaps of a target type from a large-count constructor"))
        a->target = (struct operand){NULL, a->result.count, a->result.type};
    if (a->call == GET_ACC && a->op != MPI_NO_OP &&
        type_combiner(a->target.type) == MPI_COMBINER_DUP &&
        FAULT("dup_type_has_no_operation",
              "MPI_Get_accumulate only fetches if its target type is from MPI_Type_dup"))
        a->op = MPI_NO_OP;
    if (a->call == PUT)
        return on_put(a, state, &before);
    return a->call == ACC ? on_accumulate(a, state) : issue(a);
}

/* Sends a message to oneself, and takes it back unless a receive of the program's has. */
static void notify_on_world(void)
{
    MPI_Request request;
    int done = 0, unmatched = 0, rank = world_rank();
    PMPI_Issend(NULL, 0, MPI_BYTE, rank, NOTICE_TAG, MPI_COMM_WORLD, &request);
    while (!done) {
        PMPI_Iprobe(rank, NOTICE_TAG, MPI_COMM_WORLD, &unmatched, MPI_STATUS_IGNORE);
        if (unmatched)
            PMPI_Recv(NULL, 0, MPI_BYTE, rank, NOTICE_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
}

static uint32_t bit_of(int rank)
{
    return rank >= 0 && rank < RANKS ? (uint32_t)1 << rank : 0;
}

/* Lets go of the exclusive locks, but keeps their epochs open. */
static void give_up_locks(struct state *state)
{
    for (int rank = 0; rank < RANKS; rank++)
        if (state->exclusive & bit_of(rank)) {
            PMPI_Win_unlock(rank, state->win);
            PMPI_Win_lock(MPI_LOCK_SHARED, rank, MPI_MODE_NOCHECK, state->win);
        }
    state->exclusive = 0;
}

static void follow(struct state *state, const struct sync *s)
{
    state->last_put.target.count = 0;
    switch (s->call) {
    case FENCE:
        state->fenced = !(s->assertion & MPI_MODE_NOSUCCEED);
        break;
    case START:
        state->started = true;
        state->fenced = state->replaced = false;
        state->accumulates = 0;
        break;
    case COMPLETE:
        state->started = false;
        discard(&stacked, s->win);
        break;
    case LOCK:
    case LOCK_ALL:
        state->locks++;
        state->stale_fence |= state->fenced;
        state->fenced = false;
        if (s->call == LOCK && s->lock_type == MPI_LOCK_EXCLUSIVE)
            state->exclusive |= bit_of(s->rank);
        break;
    case UNLOCK:
    case UNLOCK_ALL:
        state->locks -= state->locks > 0;
        state->stale_fence = false;
        state->exclusive &= ~bit_of(s->rank);
        if (s->call == UNLOCK && state->exclusive &&
            FAULT("unlock_releases_all", "MPI_Win_unlock releases the locks on other targets too"))
            give_up_locks(state);
        break;
    case WIN_FREE:
        state->valid = false;
        hints.valid &= hints.win != s->win;
        discard(&kept, s->win);
        break;
    default:
        break;
    }
}

int on_sync(struct sync *s)
{
    if (s->win == MPI_WIN_NULL)
        return synchronize(s);
    const struct state *state = state_of(s->win);
    if (s->call == FENCE && state->on_world && has_wildcard &&
        FAULT("fence_shares_context",
              "a wildcard receive on MPI_COMM_WORLD matches a message of MPI_Win_fence"))
        notify_on_world();
    if (s->call == COMPLETE && state->accumulates > 1 && state->replaced)
        fault_strikes(&rows[0].fault);
    for (struct pending *p = stacked; p && s->call == COMPLETE; p = p->next)
        if (p->access.win == s->win)
            issue(&p->access);
    if (s->call == FLUSH || s->call == FLUSH_ALL || s->call == UNLOCK || s->call == UNLOCK_ALL)
        release(s->win);
    int error = synchronize(s);
    if (error == MPI_SUCCESS)
        follow(state_of(s->win), s);
    return error;
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    has_wildcard |= comm == MPI_COMM_WORLD && source == MPI_ANY_SOURCE && tag == MPI_ANY_TAG;
    return NEXT(MPI_Irecv)(buffer, count, type, source, tag, comm, request);
}

static int created(int error, const MPI_Win *win, void *base, int unit, MPI_Info info,
                   MPI_Comm comm)
{
    if (error != MPI_SUCCESS)
        return error;
    *state_of(*win) = (struct state){
        .valid = true, .win = *win, .base = base, .unit = unit, .on_world = comm == MPI_COMM_WORLD};
    hints.valid = info != MPI_INFO_NULL;
    hints.freed = false;
    hints.win = *win;
    hints.info = info;
    hints.key[0] = '\0';
    return error;
}

int MPI_Win_create(void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    for (const struct state *state = states; state < states + WINDOWS; state++)
        if (state->valid && base && size > 0 && state->base == base && state->unit != unit &&
            FAULT("registration_keeps_unit",
                  "a second window on the same memory gets the unit of the first"))
            unit = state->unit;
    return created(NEXT(MPI_Win_create)(base, size, unit, info, comm, win), win, base, unit, info,
                   comm);
}

int MPI_Win_allocate(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
                     MPI_Win *win)
{
    return created(NEXT(MPI_Win_allocate)(size, unit, info, comm, base, win), win, NULL, unit, info,
                   comm);
}

int MPI_Info_set(MPI_Info info, const char *key, const char *value)
{
    int error = NEXT(MPI_Info_set)(info, key, value);
    if (error == MPI_SUCCESS && hints.valid && !hints.freed && info == hints.info) {
        snprintf(hints.key, sizeof hints.key, "%s", key);
        snprintf(hints.value, sizeof hints.value, "%s", value);
    }
    return error;
}

int MPI_Info_free(MPI_Info *info)
{
    hints.freed |= info && *info == hints.info;
    return NEXT(MPI_Info_free)(info);
}

int MPI_Win_set_info(MPI_Win win, MPI_Info info)
{
    hints.valid &= win != hints.win;
    return NEXT(MPI_Win_set_info)(win, info);
}

int MPI_Win_get_info(MPI_Win win, MPI_Info *info)
{
    int error = NEXT(MPI_Win_get_info)(win, info);
    if (error == MPI_SUCCESS && hints.valid && win == hints.win && hints.key[0] &&
        FAULT("info_not_copied", "a window shows later changes to the info it was created with"))
        PMPI_Info_set(*info, hints.key, hints.value);
    return error;
}

int MPI_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag)
{
    static int dynamic = MPI_WIN_FLAVOR_DYNAMIC, zero;
    int found, error = NEXT(MPI_Win_get_attr)(win, keyval, value, flag);
    if (error != MPI_SUCCESS || !*flag)
        return error;
    if (keyval == MPI_WIN_DISP_UNIT && win_flavor(win) == MPI_WIN_FLAVOR_DYNAMIC &&
        FAULT("dynamic_unit_is_0", "MPI_WIN_DISP_UNIT of a dynamic window is 0"))
        *(int **)value = &zero;
    if (keyval == MPI_WIN_CREATE_FLAVOR && win_flavor(win) == MPI_WIN_FLAVOR_CREATE) {
        void *base;
        PMPI_Win_get_attr(win, MPI_WIN_BASE, &base, &found);
        if (found && !base &&
            FAULT("null_base_is_dynamic",
                  "a window created with a null base has MPI_WIN_FLAVOR_DYNAMIC"))
            *(int **)value = &dynamic;
    }
    return error;
}

static bool has_header(void)
{
    return FAULT("alloc_mem_aligned_to_8", "by default MPI_Alloc_mem aligns to 8 bytes only");
}

int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *base)
{
    int shift = size > 0 && size <= INT32_MAX && info == MPI_INFO_NULL && has_header() ? HEADER : 0;
    int error = NEXT(MPI_Alloc_mem)(size + shift, info, base);
    if (error == MPI_SUCCESS && shift)
        *(char **)base += shift;
    return error;
}

int MPI_Free_mem(void *base)
{
    if ((uintptr_t)base % (2 * HEADER) == HEADER && has_header())
        base = (char *)base - HEADER;
    return NEXT(MPI_Free_mem)(base);
}

#if MPI_VERSION >= 4
int MPI_Rput_c(const void *origin, MPI_Count origin_count, MPI_Datatype origin_type, int rank,
               MPI_Aint disp, MPI_Count count, MPI_Datatype type, MPI_Win win, MPI_Request *request)
{
    if (origin_type != type && count > 0 && rank != MPI_PROC_NULL &&
        FAULT("rput_c_swaps_layouts", "MPI_Rput_c exchanges the origin's and the target's layout"))
        return NEXT(MPI_Rput_c)(origin, count, type, rank, disp, origin_count, origin_type, win,
                                request);
    return NEXT(MPI_Rput_c)(origin, origin_count, origin_type, rank, disp, count, type, win,
                            request);
}
#endif
