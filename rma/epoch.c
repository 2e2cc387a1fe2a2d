/* Epochs under each kind of synchronization. They are correct in both memory models. */
#include "fixture.h"

#include <time.h>

enum { NOTIFY_TAG = 32001, ROUND_TAG, UNUSED_TAG };

void linger(void)
{
    for (int i = 0, found; i < 8; i++) {
        MTEST_CALL(
            MPI_Iprobe(MPI_ANY_SOURCE, UNUSED_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE));
        nanosleep(&(struct timespec){.tv_nsec = 150000}, NULL);
    }
}

void notify(const Window *w, int rank)
{
    MTEST_CALL(MPI_Send(NULL, 0, MPI_BYTE, rank, NOTIFY_TAG, w->comm));
}

void await(const Window *w, int rank)
{
    MTEST_CALL(MPI_Recv(NULL, 0, MPI_BYTE, rank, NOTIFY_TAG, w->comm, MPI_STATUS_IGNORE));
}

const char *sync_name(SyncKind sync)
{
    static const char *const names[SYNC_KINDS] = {
        [SYNC_FENCE] = "fence",
        [SYNC_FENCE_ASSERTED] = "fence with assertions",
        [SYNC_POST_WAIT] = "post and wait",
        [SYNC_POST_TEST] = "post and test",
        [SYNC_POST_NOCHECK] = "post with nocheck",
        [SYNC_LOCK_SHARED] = "shared locks",
        [SYNC_LOCK_EXCLUSIVE] = "exclusive locks",
        [SYNC_LOCK_NOCHECK] = "locks with nocheck",
        [SYNC_LOCK_EXCLUSIVE_NOCHECK] = "exclusive locks with nocheck",
        [SYNC_LOCK_ALL] = "lock_all",
        [SYNC_LOCK_ALL_NOCHECK] = "lock_all with nocheck",
        [SYNC_FLUSH] = "flush",
        [SYNC_FLUSH_ALL] = "flush_all",
        [SYNC_FLUSH_LOCAL] = "flush_local",
        [SYNC_FLUSH_LOCAL_ALL] = "flush_local_all",
    };
    return names[sync];
}

bool sync_is_passive(SyncKind sync)
{
    return sync >= SYNC_LOCK_SHARED;
}

static void release_held_locks(Window *w)
{
    if (!w->locks_held)
        return;
    MTEST_CALL(MPI_Win_unlock_all(w->win));
    w->locks_held = false;
    /* A window must not be exposed while another rank has it locked. */
    MTEST_CALL(MPI_Barrier(w->comm));
}

/* The lock updates the private copy of the window, and the unlock the public one. */
static void align_copies(const Window *w)
{
    MTEST_CALL(MPI_Win_lock(MPI_LOCK_SHARED, w->rank, 0, w->win));
    MTEST_CALL(MPI_Win_unlock(w->rank, w->win));
}

void window_publish(Window *w)
{
    release_held_locks(w);
    align_copies(w);
    MTEST_CALL(MPI_Barrier(w->comm));
}

void window_refresh(Window *w)
{
    MTEST_CALL(MPI_Barrier(w->comm));
    align_copies(w);
}

static void post_and_start(const Window *w, int assertion)
{
    MPI_Group all;
    MTEST_CALL(MPI_Comm_group(w->comm, &all));
    MTEST_CALL(MPI_Win_post(all, assertion, w->win));
    if (assertion & MPI_MODE_NOCHECK)
        MTEST_CALL(MPI_Barrier(w->comm));
    MTEST_CALL(MPI_Win_start(all, assertion, w->win));
    MTEST_CALL(MPI_Group_free(&all));
}

static void lock_each(const Window *w, int type, int assertion)
{
    for (int target = 0; target < w->ranks; target++)
        MTEST_CALL(MPI_Win_lock(type, target, assertion, w->win));
}

static void for_each_target(const Window *w, int (*call)(int, MPI_Win))
{
    for (int target = 0; target < w->ranks; target++)
        MTEST_CALL(call(target, w->win));
}

void epoch_open(Window *w, SyncKind sync)
{
    release_held_locks(w);
    w->sync = sync;
    w->completed = false;
    if (sync_is_passive(sync))
        window_publish(w);
    switch (sync) {
    case SYNC_FENCE:
    case SYNC_FENCE_ASSERTED:
        MTEST_CALL(MPI_Win_fence(sync == SYNC_FENCE ? 0 : MPI_MODE_NOPRECEDE, w->win));
        break;
    case SYNC_POST_WAIT:
    case SYNC_POST_TEST:
    case SYNC_POST_NOCHECK:
        post_and_start(w, sync == SYNC_POST_NOCHECK ? MPI_MODE_NOCHECK : 0);
        break;
    case SYNC_LOCK_SHARED:
    case SYNC_LOCK_NOCHECK:
        lock_each(w, MPI_LOCK_SHARED, sync == SYNC_LOCK_NOCHECK ? MPI_MODE_NOCHECK : 0);
        break;
    case SYNC_LOCK_EXCLUSIVE:
    case SYNC_LOCK_EXCLUSIVE_NOCHECK:
        /* Locks may be taken late and in any order, so ranks that all wanted them could deadlock.
         */
        if (w->rank > 0)
            await(w, w->rank - 1);
        lock_each(w, MPI_LOCK_EXCLUSIVE, sync == SYNC_LOCK_EXCLUSIVE ? 0 : MPI_MODE_NOCHECK);
        break;
    default:
        MTEST_CALL(MPI_Win_lock_all(sync == SYNC_LOCK_ALL_NOCHECK ? MPI_MODE_NOCHECK : 0, w->win));
    }
}

bool window_is_aided(const Window *w)
{
#if defined MPICH_NUMVERSION && MPICH_NUMVERSION < 40100000
    return !w->unaided && w->ranks > 2 && (w->kind == WINDOW_CREATE || w->kind == WINDOW_ALLOCATE);
#else
    (void)w;
    return false;
#endif
}

static void end_exposure(const Window *w)
{
    if (w->sync != SYNC_POST_TEST)
        MTEST_CALL(MPI_Win_wait(w->win));
    for (int ended = w->sync != SYNC_POST_TEST; !ended;)
        MTEST_CALL(MPI_Win_test(w->win, &ended));
}

static void hear_from_everyone(const Window *w)
{
    for (int step = 1; step < w->ranks; step++)
        MTEST_CALL(MPI_Sendrecv(NULL, 0, MPI_BYTE, (w->rank + step) % w->ranks, ROUND_TAG, NULL, 0,
                                MPI_BYTE, (w->rank + w->ranks - step) % w->ranks, ROUND_TAG,
                                w->comm, MPI_STATUS_IGNORE));
}

void epoch_complete(Window *w)
{
    if (w->completed)
        return;
    w->completed = true;
    if (window_is_aided(w) && (w->sync == SYNC_FLUSH_ALL || w->sync == SYNC_FLUSH_LOCAL_ALL))
        for_each_target(w, MPI_Win_flush);
    switch (w->sync) {
    case SYNC_FENCE:
        MTEST_CALL(MPI_Win_fence(0, w->win));
        break;
    case SYNC_FENCE_ASSERTED:
        MTEST_CALL(MPI_Win_fence(MPI_MODE_NOSTORE | MPI_MODE_NOSUCCEED, w->win));
        break;
    case SYNC_POST_WAIT:
    case SYNC_POST_TEST:
    case SYNC_POST_NOCHECK:
        MTEST_CALL(MPI_Win_complete(w->win));
        if (window_is_aided(w)) {
            end_exposure(w);
            hear_from_everyone(w);
        }
        break;
    case SYNC_LOCK_SHARED:
    case SYNC_LOCK_NOCHECK:
        for_each_target(w, MPI_Win_unlock);
        break;
    case SYNC_LOCK_EXCLUSIVE:
    case SYNC_LOCK_EXCLUSIVE_NOCHECK:
        for_each_target(w, MPI_Win_unlock);
        if (w->rank + 1 < w->ranks)
            notify(w, w->rank + 1);
        break;
    case SYNC_FLUSH:
        for_each_target(w, MPI_Win_flush);
        break;
    case SYNC_FLUSH_ALL:
        MTEST_CALL(MPI_Win_flush_all(w->win));
        break;
    case SYNC_FLUSH_LOCAL:
        for_each_target(w, MPI_Win_flush_local);
        break;
    case SYNC_FLUSH_LOCAL_ALL:
        MTEST_CALL(MPI_Win_flush_local_all(w->win));
        break;
    default:
        MTEST_CALL(MPI_Win_unlock_all(w->win));
    }
}

void epoch_close(Window *w)
{
    epoch_complete(w);
    switch (w->sync) {
    case SYNC_FENCE:
    case SYNC_FENCE_ASSERTED:
        break;
    case SYNC_POST_WAIT:
    case SYNC_POST_TEST:
    case SYNC_POST_NOCHECK:
        if (!window_is_aided(w))
            end_exposure(w);
        break;
    case SYNC_FLUSH:
    case SYNC_FLUSH_ALL:
        MTEST_CALL(MPI_Barrier(w->comm));
        MTEST_CALL(MPI_Win_sync(w->win));
        w->locks_held = true;
        break;
    case SYNC_FLUSH_LOCAL:
    case SYNC_FLUSH_LOCAL_ALL:
        MTEST_CALL(MPI_Win_unlock_all(w->win));
        window_refresh(w);
        break;
    default:
        window_refresh(w);
    }
}
