/* The one-sided faults of the eighth mixed batch. */
#include "mixed_rma.h"

enum { WINDOWS = 8, SMALL = 4096, STREAM = 32 << 10, CHUNK = 64 << 10 };

/* These prepare before they strike. */
enum { READS_ONLY, OTHER_WINDOW };
static struct {
    struct fault fault;
} rows[] = {
    {ROW_FAULT("fence_counts_only_writes",
               "a fence does not deliver what MPI_Get read if the process issued nothing else")},
    {ROW_FAULT("flush_looks_at_last_window",
               "MPI_Win_flush skips small puts if the latest access went to another window")},
};
FAULT_TABLE(rows)

/* What this thread has done on its latest windows. */
static _Thread_local struct state {
    bool valid, fenced, started, group_freed, nocheck, got, did_more, put, waited, owes_wait;
    MPI_Win win;
    MPI_Group group;
    int locks, regions;
    const void *newest_region;
} states[WINDOWS], *last_accessed;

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

static int refuse(MPI_Win win, int code)
{
    PMPI_Win_call_errhandler(win, code);
    return code;
}

static MPI_Aint true_extent_of(MPI_Datatype type, MPI_Aint *lower)
{
    MPI_Aint extent;
    PMPI_Type_get_true_extent(type, lower, &extent);
    return extent;
}

/* Whether arrays of the type are one run of bytes from the start of the buffer. */
static bool is_solid(MPI_Datatype type)
{
    MPI_Aint lower;
    return true_extent_of(type, &lower) == type_size(type) && lower == 0 &&
           extent_of(type) == type_size(type);
}

struct vector {
    int count, length, stride;
    MPI_Datatype element;
};

/* Whether the target is one vector of a named type. */
static bool targets_vector(const struct access *a, struct vector *vector)
{
    int *integers = a->target.count == 1
                        ? integers_of(a->target.type, MPI_COMBINER_VECTOR, &vector->element)
                        : NULL;
    if (!integers)
        return false;
    *vector = (struct vector){integers[0], integers[1], integers[2], vector->element};
    free(integers);
    return true;
}

static bool is_zero(const struct operand *operand)
{
    for (int i = 0; i < type_size(operand->type); i++)
        if (((const char *)operand->buffer)[i])
            return false;
    return true;
}

static int on_put(struct access *a, struct state *state)
{
    MPI_Aint lower;
    if (state->started && state->group_freed &&
        FAULT("start_holds_no_group", "puts are lost once the group of MPI_Win_start is freed"))
        return pretend(a);
    if (a->origin.count > 0 && a->origin.count < a->target.count && is_named(a->target.type) &&
        is_solid(a->origin.type) &&
        FAULT("put_counts_by_origin",
              "MPI_Put from a gapless derived type moves origin_count of the target's elements")) {
        reshape(a, a->origin.count, a->target.type);
        return issue(a);
    }
    if (a->origin.type == a->target.type && type_combiner(a->target.type) == MPI_COMBINER_STRUCT &&
        true_extent_of(a->target.type, &lower) > type_size(a->target.type) && lower == 0 &&
        FAULT("put_copies_struct_whole",
              "with one structure type on both sides, MPI_Put copies its gaps too")) {
        MPI_Aint bytes = true_extent_of(a->target.type, &lower) +
                         (a->target.count - 1) * extent_of(a->target.type);
        reshape(a, (int)bytes, MPI_BYTE);
        return issue(a);
    }
    if (state->locks > 0 && is_dense(a) && access_bytes(a) <= SMALL) {
        state->put = true;
        if (rows[OTHER_WINDOW].fault.active)
            return hold(a);
    }
    return issue(a);
}

static int on_get(struct access *a, struct state *state)
{
    struct vector vector;
    MPI_Aint lower;
    if (targets_vector(a, &vector) && vector.count > 1 && vector.stride < 0 &&
        FAULT("get_ascends_negative_stride",
              "MPI_Get reads a vector of negative stride in order of address")) {
        MPI_Datatype ascending, shifted;
        true_extent_of(a->target.type, &lower);
        PMPI_Type_vector(vector.count, vector.length, -vector.stride, vector.element, &ascending);
        PMPI_Type_create_hindexed_block(1, 1, &lower, ascending, &shifted);
        PMPI_Type_free(&ascending);
        return issue_with(a, &a->target, shifted);
    }
    if (!is_named(a->target.type) && is_named(a->result.type) &&
        true_extent_of(a->target.type, &lower) > type_size(a->target.type) && lower == 0 &&
        a->rank == win_rank(a->win) &&
        FAULT("own_get_is_memcpy", "MPI_Get from oneself into a plain array ignores target gaps")) {
        a->target = (struct operand){NULL, a->result.count, a->result.type};
        return issue(a);
    }
    if (state->fenced && is_dense(a)) {
        state->got = true;
        if (rows[READS_ONLY].fault.active)
            return stage(a);
    }
    return issue(a);
}

/* Sends the vector in pieces, each of which starts where the first does. */
static int stream_without_offset(const struct access *a, const struct vector *vector)
{
    int error = MPI_SUCCESS, step = STREAM / (vector->length * type_size(vector->element));
    for (int done = 0; done < vector->count && error == MPI_SUCCESS; done += step) {
        struct access piece = *a;
        int blocks = vector->count - done < step ? vector->count - done : step;
        MPI_Datatype type;
        PMPI_Type_vector(blocks, vector->length, vector->stride, vector->element, &type);
        piece.origin.buffer =
            (char *)a->origin.buffer + extent_of(vector->element) * vector->length * done;
        piece.origin.count = blocks * vector->length;
        error = issue_with(&piece, &piece.target, type);
    }
    return error;
}

static int on_atomic(struct access *a, const struct state *state)
{
    struct vector vector;
    if (a->op == MPI_REPLACE && (a->target.type == MPI_CHAR || a->target.type == MPI_WCHAR) &&
        FAULT("replace_refuses_text", "accumulates refuse MPI_REPLACE on MPI_CHAR and MPI_WCHAR"))
        return refuse(a->win, MPI_ERR_OP);
    if (a->call == FETCH_OP && a->origin.buffer && a->op != MPI_SUM && a->op != MPI_BOR &&
        a->op != MPI_BXOR && (a->target.type == MPI_INT || a->target.type == MPI_LONG) &&
        is_zero(&a->origin) &&
        FAULT("zero_operand_only_fetches",
              "MPI_Fetch_and_op takes an int or long of 0 for neutral, whatever the operation"))
        a->op = MPI_NO_OP;
    if (a->call == ACC && access_bytes(a) > STREAM && targets_vector(a, &vector) &&
        a->origin.type == vector.element && access_bytes(a) / vector.count <= STREAM &&
        FAULT("stream_offset_lost",
              "each 32 KiB of an MPI_Accumulate to a vector starts at its first block"))
        return stream_without_offset(a, &vector);
    if (a->call & (ACC | FETCH_OP) && state->nocheck && can_split(a) &&
        FAULT("nocheck_not_atomic",
              "under a shared lock with MPI_MODE_NOCHECK, accumulates are not atomic"))
        return reduce_in_two_steps(a);
    return issue(a);
}

int on_access(struct access *a)
{
    if (a->call == GET && a->rank == MPI_PROC_NULL && a->win != MPI_WIN_NULL &&
        a->target.count > 0 &&
        FAULT("null_get_is_local", "MPI_Get from MPI_PROC_NULL reads the caller's own window")) {
        a->rank = win_rank(a->win);
        return issue(a);
    }
    if (!moves_data(a) || (a->call & (PUT | ACC) && a->origin.type == MPI_DATATYPE_NULL))
        return issue(a);
    struct state *state = last_accessed = state_of(a->win);
    state->did_more |= a->call != GET;
    if (a->call == PUT)
        return on_put(a, state);
    if (a->call == GET)
        return on_get(a, state);
    if (a->call & ATOMICS)
        return on_atomic(a, state);
    if (a->call == RGET && access_bytes(a) > CHUNK && is_dense(a) &&
        FAULT("rget_request_covers_first_chunk",
              "the request of MPI_Rget completes after 64 KiB, the rest with a flush")) {
        struct access whole = *a;
        whole.call = GET;
        stage(&whole);
        reshape(a, CHUNK / type_size(a->target.type), a->target.type);
    }
    return issue(a);
}

static void follow(struct state *state, const struct sync *s)
{
    switch (s->call) {
    case FENCE:
        state->fenced = true;
        state->got = state->did_more = false;
        break;
    case START:
        state->started = true;
        state->fenced = state->group_freed = false;
        state->group = s->group;
        break;
    case COMPLETE:
        state->started = false;
        break;
    case LOCK:
    case LOCK_ALL:
        state->locks++;
        state->fenced = false;
        state->nocheck = s->assertion & MPI_MODE_NOCHECK &&
                         (s->call == LOCK_ALL || s->lock_type == MPI_LOCK_SHARED);
        break;
    case UNLOCK:
    case UNLOCK_ALL:
        state->locks -= state->locks > 0;
        state->nocheck &= state->locks > 0;
        break;
    case WAIT:
        state->waited = true;
        break;
    case WIN_FREE:
        state->valid = false;
        break;
    default:
        break;
    }
}

int on_sync(struct sync *s)
{
    if (s->win == MPI_WIN_NULL)
        return synchronize(s);
    struct state *state = state_of(s->win);
    if (state->owes_wait && s->call != START && s->call != COMPLETE) {
        state->owes_wait = false;
        PMPI_Win_wait(s->win);
    }
    if (s->call == WAIT && state->waited &&
        FAULT("wait_counter_not_reset", "only the first MPI_Win_wait on a window waits")) {
        state->owes_wait = true;
        return MPI_SUCCESS;
    }
    if (s->call == FLUSH || s->call == FLUSH_ALL || s->call == UNLOCK || s->call == UNLOCK_ALL) {
        if (s->call != FLUSH || !state->put || last_accessed == state ||
            !fault_strikes(&rows[OTHER_WINDOW].fault)) {
            release(s->win);
            state->put = false;
        }
    }
    bool loses = s->call == FENCE && state->got && !state->did_more &&
                 fault_strikes(&rows[READS_ONLY].fault);
    int error = synchronize(s);
    deliver(s, loses);
    if (error == MPI_SUCCESS)
        follow(state_of(s->win), s);
    return error;
}

int MPI_Group_free(MPI_Group *group)
{
    for (struct state *state = states; group && state < states + WINDOWS; state++)
        state->group_freed |= state->valid && state->started && state->group == *group;
    return NEXT(MPI_Group_free)(group);
}

int MPI_Win_attach(MPI_Win win, void *base, MPI_Aint size)
{
    int error = NEXT(MPI_Win_attach)(win, base, size);
    if (error == MPI_SUCCESS) {
        struct state *state = state_of(win);
        state->regions++;
        state->newest_region = base;
    }
    return error;
}

int MPI_Win_detach(MPI_Win win, const void *base)
{
    struct state *state = state_of(win);
    if (state->regions > 1 && (uintptr_t)base > (uintptr_t)state->newest_region &&
        state->newest_region &&
        FAULT("detach_assumes_ascending",
              "MPI_Win_detach does not find a region above the one attached last"))
        return refuse(win, MPI_ERR_ARG);
    state->regions -= state->regions > 0;
    if (base == state->newest_region)
        state->newest_region = NULL;
    return NEXT(MPI_Win_detach)(win, base);
}

int MPI_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Win_get_attr)(win, keyval, value, flag);
    if (error == MPI_SUCCESS && keyval == MPI_WIN_BASE && *flag &&
        win_flavor(win) == MPI_WIN_FLAVOR_ALLOCATE &&
        FAULT("base_by_address",
              "MPI_WIN_BASE of an allocated window is the address of the base")) {
        static _Thread_local void *base;
        base = *(void **)value;
        *(void **)value = &base;
    }
    return error;
}

int MPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base)
{
    if (win != MPI_WIN_NULL && rank >= 0 && rank < world_size()) {
        MPI_Group group, world;
        int translated;
        PMPI_Win_get_group(win, &group);
        PMPI_Comm_group(MPI_COMM_WORLD, &world);
        PMPI_Group_translate_ranks(world, 1, &rank, group, &translated);
        PMPI_Group_free(&group);
        PMPI_Group_free(&world);
        if (translated != MPI_UNDEFINED && translated != rank &&
            FAULT("query_takes_world_rank",
                  "MPI_Win_shared_query takes its rank for one in MPI_COMM_WORLD"))
            rank = translated;
    }
    return NEXT(MPI_Win_shared_query)(win, rank, size, unit, base);
}

int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *base)
{
    int length, found = 0;
    if (info != MPI_INFO_NULL)
        PMPI_Info_get_valuelen(info, "mpi_minimum_memory_alignment", &length, &found);
    if (found && size > 0 &&
        FAULT("alloc_mem_ignores_alignment", "MPI_Alloc_mem ignores mpi_minimum_memory_alignment"))
        info = MPI_INFO_NULL;
    return NEXT(MPI_Alloc_mem)(size, info, base);
}
