/* The system's own clocks, for the tests and benchmarks of MPI_Wtime. */
#ifndef MTEST_SYSTEM_CLOCK_H
#define MTEST_SYSTEM_CLOCK_H

#include "mpitest.h"

#include <math.h>
#include <time.h>

static inline double seconds_on(clockid_t which)
{
    struct timespec now;
    clock_gettime(which, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Changes only when the system clock is set. A delay between the readings can only lower it. */
static inline double clock_offset(void)
{
    double offset = -INFINITY;
    for (int i = 0; i < 5; i++) {
        double real = seconds_on(CLOCK_REALTIME);
        offset = fmax(offset, real - seconds_on(CLOCK_MONOTONIC));
    }
    return offset;
}

/* To be asked before failing, since a library may follow the system clock through a step. */
static inline bool skipped_for_clock_step(double first_offset)
{
    if (fabs(clock_offset() - first_offset) < 20e-6)
        return false;
    MTest_Skip("the system clock was set during the test");
    return true;
}

#endif
