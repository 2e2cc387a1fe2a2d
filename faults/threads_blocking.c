/* A blocking call holds a lock, which keeps other threads from the same call. */
#include "fault.h"

#include <pthread.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A deadlock ends the process, which is quicker to judge than a hang. */
static void enter(void)
{
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += 2;
    if (pthread_mutex_timedlock(&lock, &limit) != 0)
        abort();
}

// NOLINTBEGIN(bugprone-macro-parentheses): `arguments` brings its own
#define HOLDS_LOCK(function, parameters, arguments)                                                \
    int function parameters                                                                        \
    {                                                                                              \
        if (!FAULT_IN(#function, "holds_lock", "blocks the same call in other threads"))           \
            return NEXT(function) arguments;                                                       \
        enter();                                                                                   \
        int error = NEXT(function) arguments;                                                      \
        pthread_mutex_unlock(&lock);                                                               \
        return error;                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* clang-format off */
HOLDS_LOCK(MPI_Recv, (void *b, int n, MPI_Datatype t, int from, int tag, MPI_Comm c, MPI_Status *s),
           (b, n, t, from, tag, c, s))
HOLDS_LOCK(MPI_Ssend, (const void *b, int n, MPI_Datatype t, int to, int tag, MPI_Comm c),
           (b, n, t, to, tag, c))
HOLDS_LOCK(MPI_Probe, (int from, int tag, MPI_Comm c, MPI_Status *s), (from, tag, c, s))
HOLDS_LOCK(MPI_Mprobe, (int from, int tag, MPI_Comm c, MPI_Message *m, MPI_Status *s),
           (from, tag, c, m, s))
HOLDS_LOCK(MPI_Waitany, (int n, MPI_Request r[], int *i, MPI_Status *s), (n, r, i, s))
HOLDS_LOCK(MPI_Bcast, (void *b, int n, MPI_Datatype t, int root, MPI_Comm c), (b, n, t, root, c))
HOLDS_LOCK(MPI_Comm_split, (MPI_Comm c, int color, int key, MPI_Comm *made), (c, color, key, made))
HOLDS_LOCK(MPI_Win_fence, (int mode, MPI_Win w), (mode, w))
HOLDS_LOCK(MPI_Win_wait, (MPI_Win w), (w))
HOLDS_LOCK(MPI_Win_free, (MPI_Win *w), (w))
/* clang-format on */
