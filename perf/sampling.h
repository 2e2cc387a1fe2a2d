/* Sampling for benchmarks: a warm-up, then samples that each count the slowest rank. */
#ifndef PERF_SAMPLING_H
#define PERF_SAMPLING_H

#include "mpitest.h"

enum { MAX_PHASES = 4 };

typedef struct {
    /* What is timed. The names after the last one are null. */
    const char *phases[MAX_PHASES];
    /* How often one sample repeats it. Figures are per operation. */
    int operations;
    /* Takes a sample: stores the seconds of each phase, and checks the data outside the timer. */
    void (*sample)(int round, double seconds[MAX_PHASES], void *context);
    void *context;
} Benchmark;

/* Seconds on a clock that cannot jump and is not the library's. */
double perf_now(void);

/* Collective over MPI_COMM_WORLD. Prints the median and the minimum of each phase if
 * MPITEST_VERBOSE is above 0. */
void perf_measure(const Benchmark *benchmark);

#endif
