/* What the core asks of the operating system beyond POSIX. */
#define _GNU_SOURCE
#include "core.h"

#ifdef __linux__
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/syscall.h>
#endif

/* The cores that any rank of the node may run on. */
static long cores_of(MPI_Comm node)
{
#ifdef __linux__
    cpu_set_t own, all;
    if (sched_getaffinity(0, sizeof own, &own) != 0)
        memset(&own, 0xFF, sizeof own);
    PMPI_Allreduce(&own, &all, sizeof own, MPI_BYTE, MPI_BOR, node);
    if (CPU_COUNT(&all) < CPU_SETSIZE)
        return CPU_COUNT(&all);
#endif
    (void)node;
#ifdef _SC_NPROCESSORS_ONLN
    return sysconf(_SC_NPROCESSORS_ONLN);
#else
    return LONG_MAX;
#endif
}

void mtest_survey_nodes(int *node_ranks, bool *crowded)
{
    MPI_Comm node;
    int own[2], worst[2];
    PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    PMPI_Comm_size(node, &own[0]);
    own[1] = own[0] > cores_of(node);
    PMPI_Comm_free(&node);
    PMPI_Allreduce(own, worst, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    *node_ranks = worst[0];
    *crowded = worst[1];
}

int mtest_open_cycles(void)
{
#ifdef __linux__
    /* Pinned, so that it is never shared out in time: it counts all cycles, or cannot be read. */
    struct perf_event_attr counter = {.type = PERF_TYPE_HARDWARE,
                                      .size = sizeof counter,
                                      .config = PERF_COUNT_HW_CPU_CYCLES,
                                      .pinned = 1,
                                      .exclude_kernel = 1,
                                      .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &counter, 0, -1, -1, 0);
#else
    return -1;
#endif
}

double mtest_read_cycles(int counter)
{
    uint64_t cycles;
    return counter >= 0 && read(counter, &cycles, sizeof cycles) == sizeof cycles ? (double)cycles
                                                                                  : -1;
}
