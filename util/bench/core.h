/* What the files of the measuring core share. */
#ifndef MTEST_BENCH_CORE_H
#define MTEST_BENCH_CORE_H

#include "../internal.h"
#include "mtest_bench.h"
#include "plain.h"

/* start.c */
typedef struct {
    double budget;
    Sizes sizes;
    const char *folder;
    MTestClock *clock;
    bool trace;
    FILE *output; /* on rank 0 with --output */
    int node_ranks;
    bool crowded;
    char case_name[MTEST_NAME_SIZE];
} BenchSettings;

const BenchSettings *mtest_bench_settings(void);

/* host.c */
/* Collective. The most ranks on any node, and whether on some node they outnumber their cores. */
void mtest_survey_nodes(int *node_ranks, bool *crowded);
/* A descriptor to close, or -1 if this process has no hardware counter of cycles. */
int mtest_open_cycles(void);
/* Negative if there is no true count. */
double mtest_read_cycles(int counter);

/* output.c, on rank 0. `part` may be null, and `cycles` 0. Reorders the samples. */
void mtest_put_figure(const MTestBenchmark *benchmark, const char *part, double *seconds,
                      int samples, int repetitions, double cycles);

#endif
