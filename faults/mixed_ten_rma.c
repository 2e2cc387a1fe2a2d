/* The one-sided faults of the tenth mixed batch. */
#include "mixed_rma.h"

enum { WINDOWS = 8, RANKS = 32, SMALL = 64, WORD = 4, CHUNK = 8192, LINKS = 16 };

/* This one prepares before it strikes. */
static struct {
    struct fault fault;
} rows[] = {
    {ROW_FAULT("flush_after_local_is_idle",
               "MPI_Win_flush does not complete puts that MPI_Win_flush_local has completed")},
};
FAULT_TABLE(rows)

/* What this thread has done on its latest windows. */
static _Thread_local struct state {
    bool valid, created, all, flushed, has_puts, puts_are_local, gave_group, lost_group;
    MPI_Win win;
    MPI_Comm comm;
    MPI_Group group;
    MPI_Info foreign; /* hints that were meant for another window */
    void *alloc_mem;  /* the base, if it is from MPI_Alloc_mem */
    int locks, accesses;
    uint32_t unfound;    /* targets of MPI_Win_start */
    struct access first; /* of no elements unless the lock epoch began with a small sum */
    _Alignas(max_align_t) char operand[SMALL];
} states[WINDOWS];

static _Thread_local void *latest_memory;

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
    *vacant = (struct state){.valid = true, .win = win, .foreign = MPI_INFO_NULL};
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

static int unit_of(MPI_Win win)
{
    return *(int *)attribute(win, MPI_WIN_DISP_UNIT);
}

static MPI_Aint true_start(MPI_Datatype type, MPI_Aint *span)
{
    MPI_Aint lower;
    PMPI_Type_get_true_extent(type, &lower, span);
    return lower;
}

static uint32_t bit_of(int rank)
{
    return rank >= 0 && rank < RANKS ? (uint32_t)1 << rank : 0;
}

/* The caller's own window stands for the target's. */
static bool seems_out_of_range(const struct access *a)
{
    if (a->origin.count <= a->target.count || win_flavor(a->win) == MPI_WIN_FLAVOR_DYNAMIC)
        return false;
    MPI_Aint room = *(MPI_Aint *)attribute(a->win, MPI_WIN_SIZE) - a->disp * unit_of(a->win);
    MPI_Aint extent = extent_of(a->target.type);
    return a->target.count * extent <= room && a->origin.count * extent > room;
}

/* Whether the type fills its extent, and its constructor can put blocks out of order. */
static bool may_permute(MPI_Datatype type)
{
    MPI_Aint span;
    int combiner = type_combiner(type);
    return combiner != MPI_COMBINER_NAMED && combiner != MPI_COMBINER_CONTIGUOUS &&
           combiner != MPI_COMBINER_DUP && combiner != MPI_COMBINER_SUBARRAY &&
           true_start(type, &span) == 0 && span == type_size(type) && span == extent_of(type);
}

static int on_put(struct access *a, struct state *state)
{
    if (state->unfound & bit_of(a->rank) &&
        FAULT("start_needs_sorted_group",
              "puts miss targets that a binary search does not find in MPI_Win_start's group"))
        return pretend(a);
    if (!is_dense(a))
        return issue(a);
    if (a->disp % WORD && a->target.count >= SMALL && type_size(a->target.type) == 1 &&
        unit_of(a->win) == 1 &&
        FAULT("put_loses_unaligned_head",
              "MPI_Put of 64 bytes or more loses those before the target's first whole word")) {
        int head = WORD - a->disp % WORD;
        a->origin.buffer = (char *)a->origin.buffer + head;
        a->disp += head;
        reshape(a, a->target.count - head, a->target.type);
    }
    if (state->locks == 0)
        return issue(a);
    state->has_puts = true;
    state->puts_are_local = false;
    return rows[0].fault.active ? hold(a) : issue(a);
}

static void repeat_chunk_borders(const struct access *a)
{
    int step = CHUNK / type_size(a->target.type);
    for (int i = step; i < a->target.count; i += step) {
        MPI_Datatype type;
        struct access again = *a;
        PMPI_Type_create_indexed_block(1, 1, &i, a->target.type, &type);
        again.origin.buffer = (char *)a->origin.buffer + (long)i * type_size(a->target.type);
        again.origin.count = again.target.count = 1;
        issue_with(&again, &again.target, type);
    }
}

static int on_accumulate(struct access *a, struct state *state)
{
    if (seems_out_of_range(a) &&
        FAULT("accumulate_range_by_origin_count",
              "MPI_Accumulate checks its range with origin_count times the target's extent"))
        return refuse(a->win, MPI_ERR_RMA_RANGE);
    if (win_flavor(a->win) == MPI_WIN_FLAVOR_SHARED && can_split(a) &&
        FAULT("shared_accumulate_not_atomic", "MPI_Accumulate is not atomic on a shared window"))
        return reduce_in_two_steps(a);
    if (a->op != MPI_SUM || !is_dense(a))
        return issue(a);
    if (access_bytes(a) > CHUNK &&
        FAULT("accumulate_chunks_overlap",
              "MPI_Accumulate adds the first element of each further 8 KiB twice"))
        repeat_chunk_borders(a);
    if (state->locks == 1 && state->accesses == 1 && access_bytes(a) <= SMALL && a->origin.buffer) {
        state->first = *a;
        state->first.origin.buffer = memcpy(state->operand, a->origin.buffer, access_bytes(a));
        state->flushed = false;
    }
    return issue(a);
}

static int on_get_accumulate(struct access *a)
{
    MPI_Aint span, lower = true_start(a->result.type, &span);
    if (lower > 0 && a->result.buffer != MPI_BOTTOM &&
        FAULT("result_offset_ignored",
              "MPI_Get_accumulate takes the true lower bound of the result type for 0"))
        a->result.buffer = (char *)a->result.buffer - lower;
    if (a->op != MPI_NO_OP && a->rank == win_rank(a->win) &&
        FAULT("own_get_accumulate_returns_new",
              "MPI_Get_accumulate on oneself returns the new values")) {
        PMPI_Accumulate(a->origin.buffer, a->origin.count, a->origin.type, a->rank, a->disp,
                        a->target.count, a->target.type, a->op, a->win);
        a->op = MPI_NO_OP;
    }
    return issue(a);
}

int on_access(struct access *a)
{
    if (!moves_data(a) || a->origin.type == MPI_DATATYPE_NULL ||
        a->result.type == MPI_DATATYPE_NULL)
        return issue(a);
    struct state *state = state_of(a->win);
    state->accesses += state->accesses < 2;
    if (a->call == GET && is_named(a->target.type) &&
        extent_of(a->target.type) == type_size(a->target.type) && may_permute(a->result.type) &&
        FAULT("get_ignores_permutation", "MPI_Get fills a gapless origin type in order of address"))
        a->result = (struct operand){a->result.buffer, a->target.count, a->target.type};
    if (a->call == FETCH_OP && (a->op == MPI_BAND || a->op == MPI_BOR || a->op == MPI_BXOR) &&
        type_size(a->target.type) == sizeof(uint64_t) &&
        FAULT("bitwise_fetch_has_32_bits",
              "with bitwise operations, MPI_Fetch_and_op handles 4 bytes of an 8-byte type"))
        reshape(a, 1, MPI_UINT32_T);
    if (a->call == PUT)
        return on_put(a, state);
    if (a->call == GET_ACC)
        return on_get_accumulate(a);
    return a->call == ACC ? on_accumulate(a, state) : issue(a);
}

static bool is_found(const int *ranks, int count, int rank)
{
    for (int low = 0, high = count; low < high;) {
        int middle = (low + high) / 2;
        if (ranks[middle] == rank)
            return true;
        if (ranks[middle] < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

static uint32_t unfound_targets(MPI_Group group, MPI_Win win)
{
    int count, places[RANKS], ranks[RANKS];
    uint32_t unfound = 0;
    MPI_Group all;
    PMPI_Group_size(group, &count);
    if (count < 2 || count > RANKS)
        return 0;
    for (int i = 0; i < count; i++)
        places[i] = i;
    PMPI_Win_get_group(win, &all);
    PMPI_Group_translate_ranks(group, count, places, all, ranks);
    PMPI_Group_free(&all);
    for (int i = 0; i < count; i++)
        if (!is_found(ranks, count, ranks[i]))
            unfound |= bit_of(ranks[i]);
    return unfound;
}

static void follow(struct state *state, const struct sync *s)
{
    switch (s->call) {
    case START:
        state->unfound = unfound_targets(s->group, s->win);
        break;
    case COMPLETE:
        state->unfound = 0;
        break;
    case LOCK:
    case LOCK_ALL:
        state->locks++;
        state->all = s->call == LOCK_ALL;
        state->accesses = state->first.target.count = 0;
        break;
    case UNLOCK:
    case UNLOCK_ALL:
        state->locks -= state->locks > 0;
        state->has_puts = state->puts_are_local = false;
        state->first.target.count = 0;
        break;
    case FLUSH:
    case FLUSH_ALL:
        state->flushed = true;
        state->has_puts = state->puts_are_local = false;
        break;
    case FLUSH_LOCAL:
        state->puts_are_local = state->has_puts;
        break;
    case WIN_FREE:
        state->valid = false;
        if (state->alloc_mem &&
            FAULT(
                "free_releases_alloc_mem",
                "MPI_Win_free puts memory from MPI_Alloc_mem on a free list, and so writes to it"))
            memset(state->alloc_mem, 0, LINKS);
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
    if (s->call == POST && s->assertion & (s->assertion - 1) &&
        FAULT("post_refuses_two_assertions", "MPI_Win_post refuses a combination of assertions"))
        return refuse(s->win, MPI_ERR_ASSERT);
    if (s->call == FLUSH_ALL && state->locks > 0 && !state->all &&
        FAULT("flush_all_needs_lock_all", "MPI_Win_flush_all fails in an epoch of MPI_Win_lock"))
        return refuse(s->win, MPI_ERR_RMA_SYNC);
    if (s->call == UNLOCK && state->first.target.count > 0 && state->first.rank == s->rank &&
        state->accesses == 1 && state->flushed &&
        FAULT("unlock_replays_accumulate",
              "MPI_Win_unlock sends an epoch's only small sum again if it was flushed"))
        issue(&state->first);
    bool idle = s->call == FLUSH && state->puts_are_local && fault_strikes(&rows[0].fault);
    if (!idle &&
        (s->call == FLUSH || s->call == FLUSH_ALL || s->call == UNLOCK || s->call == UNLOCK_ALL))
        release(s->win);
    int error = synchronize(s);
    if (error == MPI_SUCCESS)
        follow(state_of(s->win), s);
    return error;
}

static int created(int error, const MPI_Win *win, MPI_Comm comm, void *alloc_mem)
{
    if (error == MPI_SUCCESS)
        *state_of(*win) = (struct state){.valid = true,
                                         .created = true,
                                         .win = *win,
                                         .comm = comm,
                                         .foreign = MPI_INFO_NULL,
                                         .alloc_mem = alloc_mem};
    return error;
}

int MPI_Win_create(void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    return created(NEXT(MPI_Win_create)(base, size, unit, info, comm, win), win, comm,
                   size >= LINKS && base == latest_memory ? base : NULL);
}

int MPI_Win_allocate(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
                     MPI_Win *win)
{
    return created(NEXT(MPI_Win_allocate)(size, unit, info, comm, base, win), win, comm, NULL);
}

int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *base)
{
    int error = NEXT(MPI_Alloc_mem)(size, info, base);
    latest_memory = error == MPI_SUCCESS && size > 0 ? *(void **)base : NULL;
    return error;
}

int MPI_Free_mem(void *base)
{
    if (base == latest_memory)
        latest_memory = NULL;
    return NEXT(MPI_Free_mem)(base);
}

int MPI_Win_attach(MPI_Win win, void *base, MPI_Aint size)
{
    if (locks_held(win) > 0 &&
        FAULT("attach_refused_in_epoch", "MPI_Win_attach fails while the caller holds a lock"))
        return refuse(win, MPI_ERR_RMA_SYNC);
    return NEXT(MPI_Win_attach)(win, base, size);
}

int MPI_Win_get_group(MPI_Win win, MPI_Group *group)
{
    int error = NEXT(MPI_Win_get_group)(win, group);
    if (error != MPI_SUCCESS)
        return error;
    struct state *state = state_of(win);
    if (state->lost_group &&
        FAULT("group_not_duplicated",
              "once a group from MPI_Win_get_group is freed, the window's group is empty")) {
        PMPI_Group_free(group);
        *group = MPI_GROUP_EMPTY;
    }
    state->gave_group = true;
    state->group = *group;
    return error;
}

int MPI_Group_free(MPI_Group *group)
{
    for (struct state *state = states; group && state < states + WINDOWS; state++)
        state->lost_group |= state->gave_group && state->group == *group;
    return NEXT(MPI_Group_free)(group);
}

int MPI_Win_set_info(MPI_Win win, MPI_Info info)
{
    int error = NEXT(MPI_Win_set_info)(win, info);
    if (error != MPI_SUCCESS || info == MPI_INFO_NULL)
        return error;
    const struct state *own = state_of(win);
    for (struct state *state = states; own->created && state < states + WINDOWS; state++)
        if (state != own && state->valid && state->created && state->comm == own->comm &&
            FAULT("hints_kept_in_communicator",
                  "MPI_Win_set_info changes the hints of all windows of the communicator"))
            PMPI_Info_dup(info, &state->foreign);
    return error;
}

int MPI_Win_get_info(MPI_Win win, MPI_Info *info)
{
    static const char *const keys[] = {"no_locks", "accumulate_ordering", "accumulate_ops"};
    int error = NEXT(MPI_Win_get_info)(win, info);
    MPI_Info foreign = error == MPI_SUCCESS ? state_of(win)->foreign : MPI_INFO_NULL;
    for (size_t i = 0; foreign != MPI_INFO_NULL && i < COUNT(keys); i++) {
        char value[SMALL + 1];
        int found;
        PMPI_Info_get(foreign, keys[i], SMALL, value, &found);
        if (found)
            PMPI_Info_set(*info, keys[i], value);
    }
    return error;
}

int MPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base)
{
    int filled = 0, last = 0;
    if (rank == MPI_PROC_NULL && win_flavor(win) == MPI_WIN_FLAVOR_SHARED)
        for (int i = 0, count = win_size(win); i < count; i++) {
            MPI_Aint its_size;
            int its_unit;
            void *its_base;
            PMPI_Win_shared_query(win, i, &its_size, &its_unit, &its_base);
            filled += its_size > 0;
            last = its_size > 0 ? i : last;
        }
    if (filled > 1 && FAULT("null_query_gives_last",
                            "for MPI_PROC_NULL, MPI_Win_shared_query returns the last segment"))
        rank = last;
    return NEXT(MPI_Win_shared_query)(win, rank, size, unit, base);
}

#if MPI_VERSION >= 4
int MPI_Rget_c(void *origin, MPI_Count origin_count, MPI_Datatype origin_type, int rank,
               MPI_Aint disp, MPI_Count count, MPI_Datatype type, MPI_Win win, MPI_Request *request)
{
    if (disp > 0 && count > 0 && rank != MPI_PROC_NULL && win != MPI_WIN_NULL && unit_of(win) > 1 &&
        FAULT("rget_c_ignores_unit", "MPI_Rget_c takes its displacement for bytes"))
        disp /= unit_of(win);
    return NEXT(MPI_Rget_c)(origin, origin_count, origin_type, rank, disp, count, type, win,
                            request);
}
#endif
