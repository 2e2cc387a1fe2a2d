/* Warm-up, calibration and sampling. The ranks learn every time that they decide by from one
 * reduction, so they all decide alike. */
#include "core.h"

enum { FEWEST_SAMPLES = 6, WANTED_SAMPLES = 25, MOST_SAMPLES = 50, MOST_REPETITIONS = 1 << 24 };
/* After the parts, the reduction carries these. */
enum { WHOLE = MTEST_MOST_PARTS, SPENT, FAILURES, SHARED };

typedef struct {
    const MTestBenchmark *benchmark;
    MTestSample sample;
    double started, slowest[SHARED], cycles;
    long earlier_failures;
    int counter;
} Measurement;

static void verify(Measurement *m)
{
    if (m->sample.done > 0 && m->benchmark->verify)
        m->benchmark->verify(&m->sample);
    m->sample.done = 0;
}

static void share(Measurement *m, double own[SHARED])
{
    own[SPENT] = MTest_SystemClock() - m->started;
    own[FAILURES] = (double)(mtest_failure_count() - m->earlier_failures);
    PMPI_Allreduce(own, m->slowest, SHARED, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

static void take_sample(Measurement *m, int count)
{
    const MTestBenchmark *benchmark = m->benchmark;
    const char *whole = benchmark->whole ? benchmark->whole : "sample";
    MTestSample *sample = &m->sample;
    double own[SHARED] = {0};
    if (count > benchmark->series - sample->done)
        verify(m);
    sample->count = count;
    if (sample->done == 0 && benchmark->prepare)
        benchmark->prepare(sample);
    MTest_PhasesReset(sample->phases);

    PMPI_Barrier(MPI_COMM_WORLD);
    double cycles = mtest_read_cycles(m->counter);
    MTest_PhaseStart(sample->phases, whole);
    benchmark->run(sample);
    MTest_PhaseStop(sample->phases, whole);
    m->cycles = cycles < 0 ? 0 : mtest_read_cycles(m->counter) - cycles;

    sample->done += count;
    own[WHOLE] = MTest_PhaseSeconds(sample->phases, whole);
    for (int part = 0; part < MTEST_MOST_PARTS && benchmark->parts[part]; part++)
        own[part] = MTest_PhaseSeconds(sample->phases, benchmark->parts[part]);
    share(m, own);
}

static int most_repetitions(const MTestBenchmark *benchmark)
{
    int most = benchmark->most ? benchmark->most : MOST_REPETITIONS;
    return benchmark->series && benchmark->series < most ? benchmark->series : most;
}

/* The repetitions that make a sample last `wanted` seconds. It takes two long samples in a row to
 * settle, since one may have been interrupted. These samples are the warm-up too. */
static int calibrate(Measurement *m, double wanted)
{
    int most = most_repetitions(m->benchmark), count = 1;
    for (int long_enough = 0; long_enough < 2 && count < most && m->slowest[FAILURES] == 0;) {
        take_sample(m, count);
        double seconds = m->slowest[WHOLE];
        long_enough = seconds > 0.7 * wanted ? long_enough + 1 : 0;
        if (long_enough == 0) {
            double more = count * (seconds > wanted / 16 ? wanted / seconds : 16) + 1;
            count = more < most ? (int)more : most;
        }
    }
    return count;
}

static void sample_and_report(Measurement *m, double budget)
{
    const MTestBenchmark *benchmark = m->benchmark;
    double seconds[WHOLE + 1][MOST_SAMPLES], cycles[MOST_SAMPLES];
    int count = calibrate(m, budget / WANTED_SAMPLES), samples = 0;
    double operations = (double)count * (benchmark->operations ? benchmark->operations : 1);
    do {
        take_sample(m, count);
        for (int part = 0; part <= WHOLE; part++)
            seconds[part][samples] = m->slowest[part] / operations;
        cycles[samples++] = m->cycles / operations;
    } while (m->slowest[FAILURES] == 0 &&
             (samples < FEWEST_SAMPLES || (samples < MOST_SAMPLES && m->slowest[SPENT] < budget)));
    verify(m);
    share(m, (double[SHARED]){0});
    if (m->slowest[FAILURES] > 0 || MTest_Rank() != 0)
        return;

    if (!benchmark->parts[0])
        mtest_put_figure(benchmark, NULL, seconds[WHOLE], samples, count,
                         summarize(cycles, samples).median);
    for (int part = 0; part < MTEST_MOST_PARTS && benchmark->parts[part]; part++) {
        MTestBenchmark shown = *benchmark;
        shown.bytes = part < benchmark->moving_parts ? benchmark->bytes : 0;
        mtest_put_figure(&shown, benchmark->parts[part], seconds[part], samples, count, 0);
    }
}

void MTest_Measure(const MTestBenchmark *benchmark)
{
    const BenchSettings *settings = mtest_bench_settings();
    bool cycles = benchmark->count_cycles && settings->budget > 0 && MTest_Rank() == 0;
    Measurement m = {
        .benchmark = benchmark,
        .sample = {.context = benchmark->context,
                   .phases = MTest_PhasesNew(settings->clock, settings->trace ? stderr : NULL)},
        .earlier_failures = mtest_failure_count(),
        .counter = cycles ? mtest_open_cycles() : -1};
    if (benchmark->unit)
        MTest_Detail("%d %s", benchmark->size, benchmark->unit);

    /* The first call often sets something up. It is checked alone, and is not on the budget. */
    take_sample(&m, 1);
    verify(&m);
    m.started = MTest_SystemClock();
    if (settings->budget > 0) {
        sample_and_report(&m, settings->budget);
    } else {
        take_sample(&m, most_repetitions(benchmark) < 3 ? 1 : 3);
        verify(&m);
    }
    if (m.counter >= 0)
        close(m.counter);
    MTest_PhasesFree(m.sample.phases);
}

void MTest_MeasureOnce(double seconds)
{
    double slowest = 0;
    PMPI_Allreduce(&seconds, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (MTest_BenchBudget() > 0 && MTest_Rank() == 0)
        mtest_put_figure(&(MTestBenchmark){0}, NULL, &slowest, 1, 1, 0);
}
