/* A preloaded PMPI layer that makes the call named by SLOW_CALL take 20% longer. Each of its calls
 * reads the clock either way, so that the delay is the only difference. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const double slowdown = 0.2;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int is_chosen(const char *name)
{
    const char *chosen = getenv("SLOW_CALL");
    return chosen && strcmp(chosen, name) == 0;
}

/* A wait lasts whole readings of the clock, so what one overshoots is taken off the next. */
static void delay(double started, int slow)
{
    static double owed;
    double ended = now(), time = ended;
    owed += slow ? slowdown * (ended - started) : 0;
    while (time - ended < owed)
        time = now();
    owed -= time - ended;
}

#define WRAP(name, parameters, arguments)                                                          \
    int name parameters                                                                            \
    {                                                                                              \
        static int slow = -1;                                                                      \
        if (slow < 0)                                                                              \
            slow = is_chosen(#name);                                                               \
        double started = now();                                                                    \
        int code = P##name arguments;                                                              \
        delay(started, slow);                                                                      \
        return code;                                                                               \
    }
#define WRAP_EXCHANGE(name)                                                                        \
    WRAP(name,                                                                                     \
         (const void *in, int n, MPI_Datatype t, void *out, int m, MPI_Datatype u, MPI_Comm comm), \
         (in, n, t, out, m, u, comm))
#define WRAP_REDUCTION(name)                                                                       \
    WRAP(name, (const void *in, void *out, int n, MPI_Datatype t, MPI_Op op, MPI_Comm comm),       \
         (in, out, n, t, op, comm))

WRAP(MPI_Bcast, (void *data, int n, MPI_Datatype t, int root, MPI_Comm comm),
     (data, n, t, root, comm))
WRAP_EXCHANGE(MPI_Allgather)
WRAP_EXCHANGE(MPI_Alltoall)
WRAP_REDUCTION(MPI_Allreduce)
WRAP_REDUCTION(MPI_Scan)
