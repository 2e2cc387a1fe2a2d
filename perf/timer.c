/* The cost of reading the timer. It never runs backwards, and its tick is constant and sane. */
#include "../init/system_clock.h"
#include "sampling.h"

static const char time_rule[] = "MPI-5.0 9.6: MPI_Wtime gives seconds since a fixed time";
static const char tick_rule[] = "MPI-5.0 9.6: MPI_Wtick gives the seconds between clock ticks";

enum { CALLS = 2000 };

static double readings[CALLS], first_offset;

/* The context is the last reading of the sample before. */
static void sample_time(int round, double seconds[MAX_PHASES], void *context)
{
    double *last = context, start = perf_now();
    for (int i = 0; i < CALLS; i++)
        readings[i] = MPI_Wtime();
    seconds[0] = perf_now() - start;

    MTest_Detail("sample %d", round);
    for (int i = 0; i < CALLS; i++) {
        if (!isfinite(readings[i]) ||
            (readings[i] < *last && !skipped_for_clock_step(first_offset)))
            MTEST_FAIL(time_rule, "expected at least %.9f, got %.9f", *last, readings[i]);
        *last = readings[i];
    }
}

/* The context is the first tick. */
static void sample_tick(int round, double seconds[MAX_PHASES], void *context)
{
    double start = perf_now();
    for (int i = 0; i < CALLS; i++)
        readings[i] = MPI_Wtick();
    seconds[0] = perf_now() - start;

    MTest_Detail("sample %d", round);
    for (int i = 0; i < CALLS; i++)
        MTEST_CHECK_DOUBLE(readings[i], *(const double *)context, tick_rule);
}

int main(int argc, char **argv)
{
    first_offset = clock_offset();
    MTest_Init(&argc, &argv);
    if (MTest_Case("MPI_Wtime")) {
        double last = 0;
        perf_measure(&(Benchmark){{"MPI_Wtime"}, CALLS, sample_time, &last});
    }
    if (MTest_Case("MPI_Wtick")) {
        double tick = MPI_Wtick();
        if (MTEST_CHECK(isfinite(tick) && tick > 0, tick_rule) && tick > 0.01)
            MTEST_ADVISE("MPI-5.0 9.6: the timer is meant to have a high resolution",
                         "the tick is %g s", tick);
        perf_measure(&(Benchmark){{"MPI_Wtick"}, CALLS, sample_tick, &tick});
    }
    return MTest_Done();
}
