/* Operations that complete too late, or out of order. The operation is held back, which is legal
 * up to the next synchronization, and is then kept past one call that should have waited for it. */
#include "access.h"
#include "epoch.h"

#include <pthread.h>

static bool reads(const struct access *a)
{
    return a->op == MPI_NO_OP;
}

static bool writes(const struct access *a)
{
    return a->op != MPI_NO_OP;
}

static bool is_large(const struct access *a)
{
    return access_bytes(a) > 4096;
}

static bool is_small(const struct access *a)
{
    return !is_large(a);
}

static bool beyond_rank_1(const struct access *a)
{
    return a->rank > 1;
}

static bool on_dynamic(const struct access *a)
{
    return win_flavor(a->win) == MPI_WIN_FLAVOR_DYNAMIC;
}

/* Held operations are kept past `sync`, or past an access that `overtakers` names; with neither,
 * past the completion of their request. */
static struct lapse {
    struct fault fault;
    unsigned calls;
    bool (*only)(const struct access *);
    enum sync_call sync;
    int assertion;
    bool (*only_overtakers)(const struct access *);
    unsigned overtakers;
    bool reads_origin_late; /* else it is copied, and only the target sees the delay */
    atomic_bool used;
} lapses[] = {
    // clang-format off
    {ROW_FAULT("flush_is_local", "MPI_Win_flush completes puts at the origin only"), PUT, .sync = FLUSH},
    {ROW_FAULT("flush_skips_accumulates", "MPI_Win_flush completes accumulates at the origin only"),
     ACC, .sync = FLUSH},
    {ROW_FAULT("flush_skips_rputs", "MPI_Win_flush does not complete MPI_Rput at the target"),
     RPUT, .sync = FLUSH},
    {ROW_FAULT("flush_skips_cas", "MPI_Win_flush does not wait for MPI_Compare_and_swap on a dynamic window"),
     CAS, on_dynamic, .sync = FLUSH},
    {ROW_FAULT("flush_all_is_local", "MPI_Win_flush_all completes puts at the origin only"),
     PUT, .sync = FLUSH_ALL},
    {ROW_FAULT("flush_all_stops_at_rank_1", "MPI_Win_flush_all completes nothing at ranks above 1"),
     PUT | GET | ACC, beyond_rank_1, .sync = FLUSH_ALL},
    {ROW_FAULT("flush_local_skips_gets", "MPI_Win_flush_local does not wait for MPI_Get"),
     GET, .sync = FLUSH_LOCAL},
    {ROW_FAULT("flush_local_skips_large_puts", "a put of over 4 KiB reads its buffer after MPI_Win_flush_local"),
     PUT, is_large, .sync = FLUSH_LOCAL, .reads_origin_late = true},
    {ROW_FAULT("flush_local_all_skips_fetches", "MPI_Win_flush_local_all does not wait for MPI_Fetch_and_op"),
     FETCH_OP, .sync = FLUSH_LOCAL_ALL},
    {ROW_FAULT("flush_local_all_skips_accumulates", "an accumulate reads its buffer after MPI_Win_flush_local_all"),
     ACC, .sync = FLUSH_LOCAL_ALL, .reads_origin_late = true},
    {ROW_FAULT("unlock_is_local", "MPI_Win_unlock completes puts at the origin only"), PUT, .sync = UNLOCK},
    {ROW_FAULT("unlock_all_skips_large_accumulates", "MPI_Win_unlock_all does not complete accumulates of over 4 KiB"),
     ACC, is_large, .sync = UNLOCK_ALL},
    {ROW_FAULT("nostore_fence_skips_puts", "a fence with MPI_MODE_NOSTORE leaves puts to the next epoch"),
     PUT, .sync = FENCE, .assertion = MPI_MODE_NOSTORE},
    {ROW_FAULT("noput_fence_skips_accumulates", "a fence with MPI_MODE_NOPUT leaves accumulates to the next epoch"),
     ACC, .sync = FENCE, .assertion = MPI_MODE_NOPUT},
    {ROW_FAULT("rget_request_early", "the request of MPI_Rget completes before the data is there"),
     .calls = RGET},
    {ROW_FAULT("rget_accumulate_request_early", "the request of MPI_Rget_accumulate completes before the result is there"),
     .calls = RGET_ACC},
    {ROW_FAULT("rput_request_early", "MPI_Rput reads its buffer after its request has completed"),
     RPUT, .reads_origin_late = true},
    {ROW_FAULT("raccumulate_request_early", "MPI_Raccumulate of over 4 KiB reads its buffer after its request has completed"),
     RACC, is_large, .reads_origin_late = true},
    {ROW_FAULT("write_overtakes_write", "an accumulate takes effect before the one issued before it"),
     ACC, .overtakers = ACC},
    {ROW_FAULT("small_overtakes_large", "a small accumulate overtakes one of over 4 KiB"),
     ACC, is_large, .overtakers = ATOMICS, .only_overtakers = is_small},
    {ROW_FAULT("read_overtakes_write", "a fetch with MPI_NO_OP overtakes an accumulate"),
     ACC, .overtakers = GET_ACC | FETCH_OP, .only_overtakers = reads},
    {ROW_FAULT("write_overtakes_read", "an accumulate overtakes a fetch with MPI_NO_OP"),
     GET_ACC | FETCH_OP, reads, .overtakers = ACC | GET_ACC | FETCH_OP, .only_overtakers = writes},
    {ROW_FAULT("cas_overtakes_accumulate", "MPI_Compare_and_swap overtakes an accumulate"),
     ACC, .overtakers = CAS},
    // clang-format on
};
FAULT_TABLE(lapses)

static struct held {
    struct access access;
    bool overdue;
    struct held *next;
} * queue;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* Only plain arrays are held: they are easy to copy, and their types cannot be freed. */
static bool can_hold(const struct lapse *lapse, const struct access *a)
{
    return a->call & lapse->calls && a->rank != MPI_PROC_NULL && is_plain(a) &&
           (!lapse->only || lapse->only(a));
}

static void *copy_of(const void *array, const struct operand *shape)
{
    MPI_Aint lower, extent, true_extent;
    PMPI_Type_get_extent(shape->type, &lower, &extent);
    PMPI_Type_get_true_extent(shape->type, &lower, &true_extent);
    size_t size = (shape->count - 1) * extent + true_extent;
    return memcpy(allocate(size), array, size);
}

static int hold(const struct lapse *lapse, const struct access *a)
{
    struct held *held = allocate(sizeof *held), **end = &queue;
    struct access *later = &held->access;
    *later = *a;
    later->request = NULL;
    later->call = a->call == RPUT       ? PUT
                  : a->call == RGET     ? GET
                  : a->call == RACC     ? ACC
                  : a->call == RGET_ACC ? GET_ACC
                                        : a->call;
    /* Never freed: it is not known here when the library has read them. */
    if (a->origin.count > 0 && !lapse->reads_origin_late)
        later->origin.buffer = copy_of(a->origin.buffer, &a->origin);
    if (a->compare)
        later->compare = copy_of(a->compare, &a->origin);
    pthread_mutex_lock(&mutex);
    while (*end)
        end = &(*end)->next;
    *end = held;
    pthread_mutex_unlock(&mutex);
    return pretend(a);
}

/* Takes the window's oldest held operation off the queue, of those that are overdue or of all. */
static struct held *take(MPI_Win win, bool overdue_only)
{
    pthread_mutex_lock(&mutex);
    struct held **link = &queue;
    while (*link && ((*link)->access.win != win || (overdue_only && !(*link)->overdue)))
        link = &(*link)->next;
    struct held *held = *link;
    if (held)
        *link = held->next;
    pthread_mutex_unlock(&mutex);
    return held;
}

/* An operation that has outlived its lock takes a lock of its own. */
static void release(const struct lapse *lapse, MPI_Win win, bool overdue_only)
{
    for (struct held *held; (held = take(win, overdue_only)); free(held)) {
        bool relock = held->overdue && (lapse->sync == UNLOCK || lapse->sync == UNLOCK_ALL);
        if (relock)
            PMPI_Win_lock(MPI_LOCK_SHARED, held->access.rank, 0, win);
        issue(&held->access);
        if (relock)
            PMPI_Win_unlock(held->access.rank, win);
    }
}

/* Marks the window's held operations as overdue; false if there are none. */
static bool pass_over(MPI_Win win)
{
    bool any = false;
    pthread_mutex_lock(&mutex);
    for (struct held *held = queue; held; held = held->next)
        if (held->access.win == win)
            any = held->overdue = true;
    pthread_mutex_unlock(&mutex);
    return any;
}

static struct lapse *active_lapse(void)
{
    for (size_t i = 0; i < COUNT(lapses); i++)
        if (lapses[i].fault.active)
            return &lapses[i];
    return NULL;
}

static bool overtakes(const struct lapse *lapse, const struct access *a)
{
    return a->call & lapse->overtakers && (!lapse->only_overtakers || lapse->only_overtakers(a));
}

int on_access(struct access *a)
{
    for (struct lapse *lapse = lapses; lapse < lapses + COUNT(lapses); lapse++) {
        if (lapse->used && overtakes(lapse, a))
            fault_strikes(&lapse->fault);
        if (!lapse->used && can_hold(lapse, a)) {
            lapse->used = true;
            if (!lapse->sync && !lapse->overtakers)
                fault_strikes(&lapse->fault);
        }
    }
    const struct lapse *lapse = active_lapse();
    if (!lapse)
        return issue(a);
    if (overtakes(lapse, a) && pass_over(a->win)) {
        int error = issue(a);
        release(lapse, a->win, false);
        return error;
    }
    if (can_hold(lapse, a))
        return hold(lapse, a);
    /* Keeps the order of accumulates, which is not this fault's subject. */
    if (a->call & ATOMICS && lapse->calls & ATOMICS)
        release(lapse, a->win, false);
    return issue(a);
}

static bool fails_at(const struct lapse *lapse, const struct sync *sync)
{
    /* After these there would be no way left to issue the operations. */
    if (sync->assertion & MPI_MODE_NOSUCCEED || (sync->call == UNLOCK && locks_held(sync->win) > 1))
        return false;
    return sync->call == lapse->sync && (sync->assertion & lapse->assertion) == lapse->assertion;
}

int on_sync(struct sync *sync)
{
    for (struct lapse *lapse = lapses; lapse < lapses + COUNT(lapses); lapse++)
        if (lapse->used && fails_at(lapse, sync))
            fault_strikes(&lapse->fault);
    const struct lapse *lapse = active_lapse();
    if (!lapse)
        return synchronize(sync);
    bool fails = fails_at(lapse, sync);
    release(lapse, sync->win, fails);
    if (fails)
        pass_over(sync->win);
    return synchronize(sync);
}
