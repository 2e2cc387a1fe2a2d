/* Routes the synchronization calls of windows through one function of the batch that uses this. */
#ifndef EPOCH_H
#define EPOCH_H

#include "fault.h"

enum sync_call {
    FENCE = 1,
    POST,
    START,
    COMPLETE,
    WAIT,
    TEST,
    LOCK,
    UNLOCK,
    LOCK_ALL,
    UNLOCK_ALL,
    FLUSH,
    FLUSH_ALL,
    FLUSH_LOCAL,
    FLUSH_LOCAL_ALL,
    WIN_FREE,
};

/* The arguments of a call. */
struct sync {
    enum sync_call call;
    MPI_Win win;
    int rank, lock_type, assertion;
    MPI_Group group;
    int *flag;
    MPI_Win *freed;
};

/* The batch defines this. */
PRIVATE int on_sync(struct sync *sync);

/* Passes the call on. */
PRIVATE int synchronize(const struct sync *sync);

/* The locks that this process holds on the window. MPI_Win_lock_all counts as one. */
PRIVATE int locks_held(MPI_Win win);

#endif
