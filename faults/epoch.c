#include "epoch.h"

#include <pthread.h>

/* One for each lock held. */
static struct lock {
    MPI_Win win;
    struct lock *next;
} * locks;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

int locks_held(MPI_Win win)
{
    int count = 0;
    pthread_mutex_lock(&mutex);
    for (const struct lock *lock = locks; lock; lock = lock->next)
        count += lock->win == win;
    pthread_mutex_unlock(&mutex);
    return count;
}

static int locked(MPI_Win win, int error)
{
    if (error != MPI_SUCCESS)
        return error;
    struct lock *lock = allocate(sizeof *lock);
    pthread_mutex_lock(&mutex);
    *lock = (struct lock){win, locks};
    locks = lock;
    pthread_mutex_unlock(&mutex);
    return error;
}

static int unlocked(MPI_Win win, int error)
{
    pthread_mutex_lock(&mutex);
    struct lock **link = &locks;
    while (*link && (*link)->win != win)
        link = &(*link)->next;
    struct lock *lock = *link;
    if (lock)
        *link = lock->next;
    pthread_mutex_unlock(&mutex);
    free(lock);
    return error;
}

int synchronize(const struct sync *s)
{
    switch (s->call) {
    case FENCE:
        return NEXT(MPI_Win_fence)(s->assertion, s->win);
    case POST:
        return NEXT(MPI_Win_post)(s->group, s->assertion, s->win);
    case START:
        return NEXT(MPI_Win_start)(s->group, s->assertion, s->win);
    case COMPLETE:
        return NEXT(MPI_Win_complete)(s->win);
    case WAIT:
        return NEXT(MPI_Win_wait)(s->win);
    case TEST:
        return NEXT(MPI_Win_test)(s->win, s->flag);
    case LOCK:
        return locked(s->win, NEXT(MPI_Win_lock)(s->lock_type, s->rank, s->assertion, s->win));
    case UNLOCK:
        return unlocked(s->win, NEXT(MPI_Win_unlock)(s->rank, s->win));
    case LOCK_ALL:
        return locked(s->win, NEXT(MPI_Win_lock_all)(s->assertion, s->win));
    case UNLOCK_ALL:
        return unlocked(s->win, NEXT(MPI_Win_unlock_all)(s->win));
    case FLUSH:
        return NEXT(MPI_Win_flush)(s->rank, s->win);
    case FLUSH_ALL:
        return NEXT(MPI_Win_flush_all)(s->win);
    case FLUSH_LOCAL:
        return NEXT(MPI_Win_flush_local)(s->rank, s->win);
    case FLUSH_LOCAL_ALL:
        return NEXT(MPI_Win_flush_local_all)(s->win);
    default:
        return NEXT(MPI_Win_free)(s->freed);
    }
}

#define ROUTE(function, parameters, ...)                                                           \
    int function parameters                                                                        \
    {                                                                                              \
        return on_sync(&(struct sync){__VA_ARGS__});                                               \
    }

// clang-format off
ROUTE(MPI_Win_fence, (int assertion, MPI_Win win), FENCE, win, .assertion = assertion)
ROUTE(MPI_Win_post, (MPI_Group group, int assertion, MPI_Win win),
      POST, win, .assertion = assertion, .group = group)
ROUTE(MPI_Win_start, (MPI_Group group, int assertion, MPI_Win win),
      START, win, .assertion = assertion, .group = group)
ROUTE(MPI_Win_complete, (MPI_Win win), COMPLETE, .win = win)
ROUTE(MPI_Win_wait, (MPI_Win win), WAIT, .win = win)
ROUTE(MPI_Win_test, (MPI_Win win, int *flag), TEST, win, .flag = flag)
ROUTE(MPI_Win_lock, (int type, int rank, int assertion, MPI_Win win),
      LOCK, win, rank, type, .assertion = assertion)
ROUTE(MPI_Win_unlock, (int rank, MPI_Win win), UNLOCK, win, .rank = rank)
ROUTE(MPI_Win_lock_all, (int assertion, MPI_Win win), LOCK_ALL, win, .assertion = assertion)
ROUTE(MPI_Win_unlock_all, (MPI_Win win), UNLOCK_ALL, .win = win)
ROUTE(MPI_Win_flush, (int rank, MPI_Win win), FLUSH, win, .rank = rank)
ROUTE(MPI_Win_flush_all, (MPI_Win win), FLUSH_ALL, .win = win)
ROUTE(MPI_Win_flush_local, (int rank, MPI_Win win), FLUSH_LOCAL, win, .rank = rank)
ROUTE(MPI_Win_flush_local_all, (MPI_Win win), FLUSH_LOCAL_ALL, .win = win)
ROUTE(MPI_Win_free, (MPI_Win *win), WIN_FREE, *win, .freed = win)
// clang-format on
