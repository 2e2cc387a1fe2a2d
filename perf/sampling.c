#include "sampling.h"

#include <time.h>

/* Sampling stops early once the time is used up, as it is when ranks outnumber cores. */
enum { MIN_SAMPLES = 3, MAX_SAMPLES = 51 };
static const double time_budget = 0.1;

double perf_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void print_figures(const char *phase, double *samples, int count, int operations)
{
    double scale = 1e6 / operations;
    qsort(samples, count, sizeof *samples, ascending);
    double median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    printf("%-28s median %10.4f us, minimum %10.4f us (%d samples of %d, %d ranks)\n", phase,
           median * scale, samples[0] * scale, count, operations, MTest_Size());
    fflush(stdout);
}

void perf_measure(const Benchmark *benchmark)
{
    /* The time spent travels with the phases, so that all ranks stop together. */
    enum { SPENT = MAX_PHASES };
    double samples[MAX_PHASES][MAX_SAMPLES], own[SPENT + 1] = {0}, slowest[SPENT + 1] = {0};
    int count = 0;

    benchmark->sample(0, own, benchmark->context);
    double start = perf_now();
    while (count < MIN_SAMPLES || (count < MAX_SAMPLES && slowest[SPENT] < time_budget)) {
        MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
        benchmark->sample(count + 1, own, benchmark->context);
        own[SPENT] = perf_now() - start;
        MTEST_CALL(MPI_Allreduce(own, slowest, SPENT + 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD));
        for (int phase = 0; phase < MAX_PHASES; phase++)
            samples[phase][count] = slowest[phase];
        count++;
    }

    const char *verbose = getenv("MPITEST_VERBOSE");
    if (MTest_Rank() != 0 || !verbose || strtol(verbose, NULL, 0) <= 0)
        return;
    for (int phase = 0; phase < MAX_PHASES && benchmark->phases[phase]; phase++)
        print_figures(benchmark->phases[phase], samples[phase], count, benchmark->operations);
}
