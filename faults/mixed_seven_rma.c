/* The one-sided faults of the seventh mixed batch. */
#include "mixed_rma.h"

enum { EAGER_BYTES = 8192, FETCHED_BYTES = 16384, LINE_BYTES = 64, MASK_RANKS = 64 };

/* These two keep copies of the program's data, which they may only do while active. */
enum { STALE_PUT, STALE_GET };
static struct {
    struct fault fault;
} caches[] = {
    {ROW_FAULT("put_reuses_old_contents",
               "a second MPI_Put of over 8 KiB from one buffer sends what the first one sent")},
    {ROW_FAULT("get_served_from_cache",
               "within one lock, a repeated small MPI_Get returns what the first one read")},
};
FAULT_TABLE(caches)

/* This thread's latest small get under a lock. */
static _Thread_local struct {
    struct access access;
    bool complete;
    char value[LINE_BYTES];
} line;

/* The targets of this thread's open MPI_Win_start, and of the one before on that window. */
static _Thread_local struct {
    bool known, open;
    MPI_Win win;
    uint64_t targets, previous;
} started;

/* The window for which this thread last asked for some orderings only, "waw" among them. */
static _Thread_local struct {
    bool valid;
    MPI_Win win;
} ordered;

static void *attribute(MPI_Win win, int keyval)
{
    void *value = NULL;
    int found;
    PMPI_Win_get_attr(win, keyval, &value, &found);
    return value;
}

static void resend_old_contents(struct access *a)
{
    static _Thread_local struct {
        void *buffer, *copy;
        long bytes;
    } sent;
    long bytes = access_bytes(a);
    if (a->origin.buffer == sent.buffer && bytes == sent.bytes) {
        if (fault_strikes(&caches[STALE_PUT].fault))
            a->origin.buffer = sent.copy;
        return;
    }
    sent.buffer = a->origin.buffer;
    sent.bytes = bytes;
    /* The copy before is not freed, since a put may still read it. */
    if (caches[STALE_PUT].fault.active)
        sent.copy = memcpy(allocate(bytes), sent.buffer, bytes);
}

static int put(struct access *a)
{
    if (started.open && started.win == a->win && started.previous && a->rank >= 0 &&
        a->rank < MASK_RANKS && !(started.previous >> a->rank & 1) &&
        FAULT("start_keeps_old_group",
              "puts miss the targets that the window's previous MPI_Win_start did not have"))
        return MPI_SUCCESS;
    if (access_bytes(a) > EAGER_BYTES && is_dense(a))
        resend_old_contents(a);
    return issue(a);
}

static int rput(struct access *a)
{
    MPI_Aint lower = 0, span;
    if (a->origin.buffer && a->origin.count > 0 && !is_named(a->origin.type))
        PMPI_Type_get_true_extent(a->origin.type, &lower, &span);
    if (lower < 0 && FAULT("rput_ignores_negative_bound",
                           "MPI_Rput takes a negative true lower bound of the origin type for 0"))
        a->origin.buffer = (char *)a->origin.buffer - lower;
    return issue(a);
}

static bool ends_own_window(const struct access *a)
{
    return win_flavor(a->win) != MPI_WIN_FLAVOR_DYNAMIC && a->rank == win_rank(a->win) &&
           a->disp * *(int *)attribute(a->win, MPI_WIN_DISP_UNIT) + access_bytes(a) ==
               *(MPI_Aint *)attribute(a->win, MPI_WIN_SIZE);
}

static int get(struct access *a)
{
    if (!is_dense(a))
        return issue(a);
    long bytes = access_bytes(a);
    if (ends_own_window(a) &&
        FAULT("get_misses_window_end", "MPI_Get leaves out the last element of one's own window")) {
        reshape(a, a->target.count - 1, a->target.type);
        return issue(a);
    }
    if (bytes > LINE_BYTES || locks_held(a->win) == 0)
        return issue(a);
    const struct access *first = &line.access;
    if (!first->call || !line.complete || first->win != a->win || first->rank != a->rank ||
        first->disp != a->disp || access_bytes(first) != bytes) {
        line.access = *a;
        line.complete = false;
    } else if (fault_strikes(&caches[STALE_GET].fault)) {
        memcpy(a->result.buffer, line.value, bytes);
        return MPI_SUCCESS;
    }
    return issue(a);
}

static bool merges_last_block(const struct access *a, MPI_Datatype *merged)
{
    MPI_Datatype element;
    int *integers = integers_of(a->target.type, MPI_COMBINER_INDEXED_BLOCK, &element);
    if (!integers)
        return false;
    int n = integers[0], length = integers[1], *starts = integers + 2;
    bool merges =
        n > 2 && starts[n - 1] > starts[n - 2] + length &&
        FAULT("rget_merges_last_block",
              "MPI_Rget overlooks the gap before the last block of an indexed-block type");
    if (merges) {
        starts[n - 1] = starts[n - 2] + length;
        PMPI_Type_create_indexed_block(n, length, starts, element, merged);
    }
    free(integers);
    return merges;
}

static int rget(struct access *a)
{
    MPI_Datatype type;
    return merges_last_block(a, &type) ? issue_with(a, &a->target, type) : issue(a);
}

/* Whether the held access waits for the next accumulate, and not for a synchronization. */
static _Thread_local bool swapping;

static int accumulate(struct access *a)
{
    if (swapping) {
        int error = issue(a);
        swapping = false;
        release(a->win);
        return error;
    }
    if (ordered.valid && ordered.win == a->win && is_dense(a) && locks_held(a->win) > 0 &&
        FAULT("partial_ordering_is_none",
              "accumulates change places if accumulate_ordering names waw but not all orderings")) {
        swapping = true;
        return hold(a);
    }
    if (can_split(a) && a->rank == win_rank(a->win) &&
        FAULT("self_accumulate_not_atomic", "MPI_Accumulate on oneself is not atomic"))
        return reduce_in_two_steps(a);
    return issue(a);
}

static int raccumulate(struct access *a)
{
    if (a->op == MPI_REPLACE && a->target.type == MPI_DOUBLE_INT && is_plain(a) &&
        FAULT("pair_replace_keeps_index",
              "MPI_Raccumulate with MPI_REPLACE leaves the index of MPI_DOUBLE_INT")) {
        MPI_Datatype values;
        PMPI_Type_create_resized(MPI_DOUBLE, 0, extent_of(MPI_DOUBLE_INT), &values);
        PMPI_Type_commit(&values);
        reshape(a, a->target.count, values);
        int error = issue(a);
        PMPI_Type_free(&values);
        return error;
    }
    if (is_dense(a) && locks_held(a->win) > 0 &&
        FAULT("flush_all_skips_raccumulate",
              "MPI_Win_flush_all does not complete MPI_Raccumulate at the target")) {
        struct access plain = *a;
        plain.call = ACC;
        plain.request = NULL;
        hold(&plain);
        return pretend(a);
    }
    return issue(a);
}

static int get_accumulate(struct access *a)
{
    if (!is_dense(a))
        return issue(a);
    if (access_bytes(a) > FETCHED_BYTES &&
        FAULT("only_first_chunk_fetched",
              "MPI_Get_accumulate updates everything but returns only the first 16 KiB")) {
        /* The rest lands in memory that is never freed, since no completion is known here. */
        int first = FETCHED_BYTES / type_size(a->target.type);
        int lengths[] = {first, a->result.count - first};
        MPI_Aint places[2];
        MPI_Datatype split;
        PMPI_Get_address(a->result.buffer, &places[0]);
        PMPI_Get_address(allocate(access_bytes(a)), &places[1]);
        places[1] -= places[0];
        places[0] = 0;
        PMPI_Type_create_hindexed(2, lengths, places, a->result.type, &split);
        a->result.count = 1;
        return issue_with(a, &a->result, split);
    }
    if (locks_held(a->win) > 1 &&
        FAULT("inner_unlock_loses_result",
              "while another lock is held, MPI_Win_unlock loses the result of MPI_Get_accumulate"))
        return stage(a);
    return issue(a);
}

static int rget_accumulate(struct access *a)
{
    MPI_Aint lower, span;
    if (!a->result.buffer || a->result.count == 0 || is_named(a->result.type) ||
        !is_named(a->target.type))
        return issue(a);
    PMPI_Type_get_true_extent(a->result.type, &lower, &span);
    if (a->op == MPI_NO_OP && span > type_size(a->result.type) &&
        FAULT("no_op_result_contiguous",
              "with MPI_NO_OP, MPI_Rget_accumulate takes the result type for contiguous"))
        a->result =
            (struct operand){(char *)a->result.buffer + lower, a->target.count, a->target.type};
    return issue(a);
}

static int fetch_and_op(struct access *a)
{
    if (a->op == MPI_SUM && a->target.type == MPI_C_FLOAT_COMPLEX &&
        FAULT("complex_fetch_is_real",
              "MPI_Fetch_and_op adds and fetches only the real part of MPI_C_FLOAT_COMPLEX"))
        reshape(a, 1, MPI_FLOAT);
    return issue(a);
}

static int fail(MPI_Win win, int error)
{
    PMPI_Win_call_errhandler(win, error);
    return error;
}

static int compare_and_swap(struct access *a)
{
    MPI_Datatype type = a->target.type;
    if ((type == MPI_AINT || type == MPI_OFFSET || type == MPI_COUNT) &&
        FAULT("cas_refuses_multilanguage_types",
              "MPI_Compare_and_swap refuses MPI_AINT, MPI_OFFSET and MPI_COUNT"))
        return fail(a->win, MPI_ERR_TYPE);
    return issue(a);
}

int on_access(struct access *a)
{
    if (!moves_data(a))
        return issue(a);
    if (a->call != ACC || !swapping) {
        swapping = false;
        release(a->win);
    }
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
    case RACC:
        return raccumulate(a);
    case GET_ACC:
        return get_accumulate(a);
    case RGET_ACC:
        return rget_accumulate(a);
    case FETCH_OP:
        return fetch_and_op(a);
    default:
        return compare_and_swap(a);
    }
}

static void note_targets(const struct sync *s)
{
    MPI_Group window;
    int size;
    started.previous = started.known && started.win == s->win ? started.targets : 0;
    started.known = started.open = true;
    started.win = s->win;
    started.targets = 0;
    PMPI_Group_size(s->group, &size);
    PMPI_Win_get_group(s->win, &window);
    for (int i = 0; i < size; i++) {
        int rank;
        PMPI_Group_translate_ranks(s->group, 1, &i, window, &rank);
        if (rank >= 0 && rank < MASK_RANKS)
            started.targets |= UINT64_C(1) << rank;
    }
    PMPI_Group_free(&window);
}

static void fill_line(const struct sync *s)
{
    if (!line.access.call || !completes(s, &line.access))
        return;
    if (!line.complete && caches[STALE_GET].fault.active)
        memcpy(line.value, line.access.result.buffer, access_bytes(&line.access));
    line.complete = true;
    if (s->call == UNLOCK || s->call == UNLOCK_ALL)
        line.access.call = 0;
}

/* The window that this thread last named, and after its end the handle and name that it left. */
static _Thread_local struct {
    bool freed;
    MPI_Win win;
    char text[MPI_MAX_OBJECT_NAME];
} named;

int on_sync(struct sync *s)
{
    static _Thread_local struct sync tested;
    if (s->call == POST && tested.call && tested.win == s->win &&
        FAULT("test_leaves_epoch_open",
              "MPI_Win_post fails after an epoch that MPI_Win_test ended"))
        return fail(s->win, MPI_ERR_RMA_SYNC);
    if (s->call == LOCK && s->lock_type == MPI_LOCK_SHARED && s->assertion == 0 &&
        s->win != MPI_WIN_NULL && s->rank == win_rank(s->win) &&
        FAULT("own_shared_lock_at_once", "a shared lock on oneself does not wait"))
        s->assertion = MPI_MODE_NOCHECK;
    if (s->call != FLUSH_ALL || swapping)
        release(s->win);
    swapping = false;
    int error = synchronize(s);
    if (error != MPI_SUCCESS)
        return error;
    deliver(s, s->call == UNLOCK && locks_held(s->win) > 0);
    fill_line(s);
    if (s->call == START)
        note_targets(s);
    started.open &= s->call != COMPLETE;
    if (s->call == TEST && *s->flag)
        tested = *s;
    if (s->call == WIN_FREE) {
        if (tested.win == s->win)
            tested.call = 0;
        started.known &= started.win != s->win;
        ordered.valid &= ordered.win != s->win;
        named.freed |= named.win == s->win;
    }
    return error;
}

static int note_ordering(int error, MPI_Info info, const MPI_Win *win)
{
    char value[32];
    int found = 0;
    if (error == MPI_SUCCESS && info != MPI_INFO_NULL)
        PMPI_Info_get(info, "accumulate_ordering", sizeof value - 1, value, &found);
    if (found) {
        ordered.valid = strstr(value, "waw") && strlen(value) < strlen("rar,raw,war,waw");
        ordered.win = *win;
    }
    return error;
}

int MPI_Win_create(void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    return note_ordering(NEXT(MPI_Win_create)(base, size, unit, info, comm, win), info, win);
}

int MPI_Win_allocate(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
                     MPI_Win *win)
{
    return note_ordering(NEXT(MPI_Win_allocate)(size, unit, info, comm, base, win), info, win);
}

int MPI_Win_set_info(MPI_Win win, MPI_Info info)
{
    return note_ordering(NEXT(MPI_Win_set_info)(win, info), info, &win);
}

/* What MPI_Win_get_info last gave this thread, until it is freed. */
static _Thread_local struct {
    bool valid;
    MPI_Win win;
    MPI_Info info;
} given;

int MPI_Win_get_info(MPI_Win win, MPI_Info *info)
{
    if (given.valid && given.win == win &&
        FAULT("info_not_new", "a second MPI_Win_get_info returns the object that the first did")) {
        *info = given.info;
        return MPI_SUCCESS;
    }
    int error = NEXT(MPI_Win_get_info)(win, info);
    given.valid = error == MPI_SUCCESS;
    given.win = win;
    if (given.valid)
        given.info = *info;
    return error;
}

int MPI_Info_free(MPI_Info *info)
{
    given.valid &= *info != given.info;
    return NEXT(MPI_Info_free)(info);
}

int MPI_Win_set_name(MPI_Win win, const char *name)
{
    int error = NEXT(MPI_Win_set_name)(win, name);
    if (error == MPI_SUCCESS) {
        named.freed = false;
        named.win = win;
        snprintf(named.text, sizeof named.text, "%s", name);
    }
    return error;
}

int MPI_Win_get_name(MPI_Win win, char *name, int *length)
{
    int error = NEXT(MPI_Win_get_name)(win, name, length);
    if (error == MPI_SUCCESS && *length == 0 && named.freed && named.win == win && *named.text &&
        FAULT("name_outlives_window", "a window that reuses a freed handle has the old name"))
        *length = snprintf(name, MPI_MAX_OBJECT_NAME, "%s", named.text);
    return error;
}

int MPI_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag)
{
    static _Thread_local MPI_Aint shared;
    int error = NEXT(MPI_Win_get_attr)(win, keyval, value, flag);
    if (error == MPI_SUCCESS && keyval == MPI_WIN_SIZE && *flag &&
        FAULT("sizes_share_storage",
              "asking for MPI_WIN_SIZE changes the size behind another window's address")) {
        shared = **(MPI_Aint **)value;
        *(MPI_Aint **)value = &shared;
    }
    return error;
}

int MPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base)
{
    int error = NEXT(MPI_Win_shared_query)(win, rank, size, unit, base);
    if (error != MPI_SUCCESS || rank == MPI_PROC_NULL || *size > 0 ||
        win_flavor(win) != MPI_WIN_FLAVOR_SHARED)
        return error;
    MPI_Aint next_size = 0;
    int ignored;
    void *next_base;
    for (int next = rank + 1; next < win_size(win) && next_size == 0; next++)
        PMPI_Win_shared_query(win, next, &next_size, &ignored, &next_base);
    if (next_size > 0 && FAULT("query_skips_empty_segment",
                               "for an empty segment, MPI_Win_shared_query returns the next one")) {
        *size = next_size;
        *(void **)base = next_base;
    }
    return error;
}

#if MPI_VERSION >= 4
int MPI_Get_accumulate_c(const void *origin, MPI_Count origin_count, MPI_Datatype origin_type,
                         void *result, MPI_Count result_count, MPI_Datatype result_type, int rank,
                         MPI_Aint disp, MPI_Count count, MPI_Datatype type, MPI_Op op, MPI_Win win)
{
    if (op == MPI_NO_OP && origin_count == 0 && count > 0 && rank != MPI_PROC_NULL &&
        FAULT("get_accumulate_c_needs_origin",
              "with MPI_NO_OP and an origin count of 0, MPI_Get_accumulate_c fetches nothing"))
        return MPI_SUCCESS;
    return NEXT(MPI_Get_accumulate_c)(origin, origin_count, origin_type, result, result_count,
                                      result_type, rank, disp, count, type, op, win);
}
#endif
