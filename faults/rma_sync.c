/* Locks that do not exclude, and synchronization calls that do not wait. */
#include "epoch.h"

static bool lock_is_weak(const struct sync *s)
{
    int flavor = win_flavor(s->win);
    return FAULT("exclusive_is_shared", "an exclusive lock is a shared one") ||
           (s->rank == win_rank(s->win) &&
            FAULT("own_exclusive_is_shared", "an exclusive lock on oneself is a shared one")) ||
           (s->rank > 0 && FAULT("exclusive_only_on_rank_0",
                                 "an exclusive lock is a shared one except on rank 0")) ||
           (flavor == MPI_WIN_FLAVOR_DYNAMIC &&
            FAULT("dynamic_exclusive_is_shared",
                  "an exclusive lock on a dynamic window is a shared one")) ||
           (flavor == MPI_WIN_FLAVOR_SHARED &&
            FAULT("shared_window_exclusive_is_shared",
                  "an exclusive lock on a shared window is a shared one")) ||
           (locks_held(s->win) > 0 &&
            FAULT("second_exclusive_is_shared",
                  "an exclusive lock is a shared one while another lock is held"));
}

static void weaken_lock(struct sync *s)
{
    if (s->assertion & MPI_MODE_NOCHECK)
        return;
    if (s->call == LOCK_ALL) {
        if (FAULT("lock_all_takes_no_lock", "MPI_Win_lock_all does not wait for exclusive locks"))
            s->assertion |= MPI_MODE_NOCHECK;
    } else if (s->lock_type == MPI_LOCK_SHARED) {
        if (FAULT("shared_takes_no_lock", "a shared lock does not wait for an exclusive one"))
            s->assertion |= MPI_MODE_NOCHECK;
    } else if (lock_is_weak(s)) {
        s->lock_type = MPI_LOCK_SHARED;
    }
}

/* What was left undone on a window, to be made up for at its next synchronization. */
static _Thread_local struct {
    enum { NOTHING, WAIT_OWED, UNLOCK_OWED } kind;
    MPI_Win win;
} debt;

static void settle(void)
{
    if (debt.kind == WAIT_OWED)
        PMPI_Win_wait(debt.win);
    if (debt.kind == UNLOCK_OWED)
        PMPI_Win_unlock_all(debt.win);
    debt.kind = NOTHING;
}

static int skip_wait(const struct sync *s)
{
    debt.kind = WAIT_OWED;
    debt.win = s->win;
    if (s->flag)
        *s->flag = 1;
    return MPI_SUCCESS;
}

/* An unchecked lock on everyone opens the epoch without a word to the others. */
static int skip_fence(const struct sync *s)
{
    debt.kind = UNLOCK_OWED;
    debt.win = s->win;
    return PMPI_Win_lock_all(MPI_MODE_NOCHECK, s->win);
}

/* Windows of all processes are freed in the same order everywhere, so each can wait for the next.
 */
static int free_later(const struct sync *s)
{
    static MPI_Win previous;
    static bool owed;
    if (owed)
        PMPI_Win_free(&previous);
    owed = s != NULL;
    if (owed) {
        previous = s->win;
        *s->freed = MPI_WIN_NULL;
    }
    return MPI_SUCCESS;
}

/* Delete callbacks would give a late free away, and are not what that fault is about. */
static atomic_bool has_set_attribute;

int MPI_Win_set_attr(MPI_Win win, int key, void *value)
{
    has_set_attribute = true;
    return NEXT(MPI_Win_set_attr)(win, key, value);
}

int MPI_Finalize(void)
{
    free_later(NULL);
    return NEXT(MPI_Finalize)();
}

int on_sync(struct sync *s)
{
    /* Only one debt is kept, so another window's is settled before a new one can arise. */
    if (s->win == debt.win || s->call == FENCE || s->call == WAIT || s->call == TEST)
        settle();
    switch (s->call) {
    case LOCK:
    case LOCK_ALL:
        weaken_lock(s);
        break;
    case POST:
    case START:
        if (s->group == MPI_GROUP_EMPTY && s->call == START &&
            FAULT("start_refuses_empty_group", "MPI_Win_start refuses MPI_GROUP_EMPTY"))
            return MPI_ERR_GROUP;
        if (!(s->assertion & MPI_MODE_NOCHECK) &&
            FAULT("start_ignores_post", "accesses do not wait for the target's MPI_Win_post"))
            s->assertion |= MPI_MODE_NOCHECK;
        break;
    case WAIT:
        if (FAULT("wait_returns_at_once", "MPI_Win_wait does not wait for the origins"))
            return skip_wait(s);
        break;
    case TEST:
        if (FAULT("test_always_true", "MPI_Win_test is true before the origins have completed"))
            return skip_wait(s);
        break;
    case FENCE:
        if (s->assertion & MPI_MODE_NOPRECEDE && !(s->assertion & MPI_MODE_NOSUCCEED) &&
            FAULT("noprecede_fence_is_local", "after a fence with MPI_MODE_NOPRECEDE, accesses do "
                                              "not wait for the target's fence"))
            return skip_fence(s);
        break;
    case WIN_FREE:
        if (!has_set_attribute && win_flavor(s->win) == MPI_WIN_FLAVOR_CREATE &&
            win_size(s->win) == world_size() && world_size() > 1 &&
            FAULT("free_does_not_wait",
                  "MPI_Win_free returns while others still access a created window"))
            return free_later(s);
        break;
    default:
        break;
    }
    return synchronize(s);
}
