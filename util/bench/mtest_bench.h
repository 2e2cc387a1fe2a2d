/* The measuring core. docs/benchmarks.md describes the method and shows a whole benchmark.
 * Every rank makes these calls alike. */
#ifndef MTEST_BENCH_H
#define MTEST_BENCH_H

#include "../mpitest.h"
#include "mtest_phases.h"

#include <limits.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Instead of MTest_Init. Reads the options, and exits with 2 if one is wrong. */
void MTest_BenchInit(int *argc, char ***argv);

/* Instead of MTest_Case. Figures whose names agree up to ": " share a plot. */
bool MTest_BenchCase(const char *format, ...) MTEST_PRINTF(1, 2);

/* Steps through the sizes of --sizes, or else of `usual`, a list such as "8,1K". A run for the
 * checks alone takes the first and the last but one.
 *     for (int i = 0, size; MTest_BenchSize(i, "8,1K", &size); i++) */
bool MTest_BenchSize(int number, const char *usual, int *size);

/* The seconds for one measurement, or 0 in a run for the checks alone. */
double MTest_BenchBudget(void);
/* The value of --dir, or null. */
const char *MTest_BenchFolder(void);

typedef struct {
    void *context;
    int count;           /* repetitions to make now */
    int done;            /* repetitions made since `prepare` */
    MTestPhases *phases; /* the whole sample is the outermost phase */
} MTestSample;

enum { MTEST_MOST_PARTS = 6, MTEST_STEADY = INT_MAX };

typedef struct {
    /* Only `run` is timed. It makes `count` repetitions. The other two may be null. */
    void (*prepare)(const MTestSample *), (*run)(const MTestSample *),
        (*verify)(const MTestSample *);
    void *context;

    /* The place on the plot's axis, and what it counts, such as "bytes". Null if there is none. */
    const char *unit;
    int size;
    /* Figures are per operation: how many one repetition makes (default 1), and what each moves. */
    int operations;
    double bytes;

    /* The most repetitions in one sample, if there is a limit. */
    int most;
    /* `prepare` and `verify` surround every sample. Where that would disturb the caches, give the
     * most repetitions that may pass between them, or MTEST_STEADY for any number. */
    int series;

    /* The phases to report instead of the whole sample, and the name of the whole as a phase. */
    const char *parts[MTEST_MOST_PARTS], *whole;
    int moving_parts; /* the first so many of them move the bytes, and so have a bandwidth */
    bool plot_bandwidth;
    bool count_cycles; /* of rank 0, if it has a hardware counter */
} MTestBenchmark;

/* Warms up, calibrates, samples and reports. After a failed check it reports no figure. */
void MTest_Measure(const MTestBenchmark *benchmark);

/* Reports something that happens once a launch, by the slowest rank's time. */
void MTest_MeasureOnce(double seconds);
/* Reports rank 0's value of something that is no cost, and so is never judged. */
void MTest_Observe(const char *name, double value, const char *unit);
/* The first figure should not be above the second, at any size. The driver warns if it is. */
void MTest_Guideline(const char *figure, const char *rival);

#ifdef __cplusplus
}
#endif

#endif
