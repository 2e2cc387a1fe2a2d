/* The measuring core and the phase timers, for benchmarks.bats. No check here depends on time. */
#include "bench/mtest_bench.h"

static const char rule[] = "the core";

/* Every reading is 1 later, so a second reading would show. */
static double fake_time;
static double fake_clock(void)
{
    return fake_time++;
}

static void spend(MTestPhases *timer, const char *name, double seconds)
{
    MTest_PhaseStart(timer, name);
    fake_time += seconds - 1;
    MTest_PhaseStop(timer, name);
}

static void check_phases(void)
{
    MTestPhases *timer = MTest_PhasesNew(MTest_MpiClock, NULL);
    MTestPhases *other = MTest_PhasesNew(MTest_SystemClock, NULL);
    char same_name[] = "fine";
    MTest_PhasesSetClock(timer, fake_clock);
    MTEST_CHECK(MTest_PhasesClock(timer) == fake_clock, rule);
    MTest_PhaseDerive(timer, "fine", "open", "close");
    for (int file = 0; file < 2; file++) {
        MTest_PhaseStart(timer, "gross");
        fake_time += 9;
        spend(timer, "fine", 100);
        spend(timer, same_name, 200);
        fake_time += 39;
        MTest_PhaseStop(timer, "gross");
    }
    spend(timer, "gross", 1000);
    MTEST_CHECK_DOUBLE(MTest_PhaseSeconds(timer, "open"), 20, rule);
    MTEST_CHECK_DOUBLE(MTest_PhaseSeconds(timer, "fine"), 600, rule);
    MTEST_CHECK_DOUBLE(MTest_PhaseSeconds(timer, "close"), 80, rule);
    MTEST_CHECK_DOUBLE(MTest_PhaseSeconds(timer, "gross"), 1702, rule);
    MTEST_CHECK_DOUBLE(MTest_PhaseSeconds(other, "gross"), 0, rule);
    MTest_PhasesReset(timer);
    MTEST_CHECK_DOUBLE(MTest_PhaseSeconds(timer, "gross"), 0, rule);
    MTest_PhasesFree(timer);
    MTest_PhasesFree(other);
}

/* With --clock mpi the core reads this. */
double MPI_Wtime(void)
{
    return fake_time;
}

typedef struct {
    int made, wrong_from;
} Work;

static void prepare(const MTestSample *sample)
{
    ((Work *)sample->context)->made = 0;
    fake_time += 5;
}

static void run(const MTestSample *sample)
{
    MTest_PhaseStart(sample->phases, "inner");
    ((Work *)sample->context)->made += sample->count;
    fake_time += sample->count * (MTest_Rank() + 1) / 1024.0;
    MTest_PhaseStop(sample->phases, "inner");
}

static void verify(const MTestSample *sample)
{
    const Work *work = sample->context;
    fake_time += 7;
    MTEST_CHECK_INT(sample->done, work->made, rule);
    MTEST_CHECK(sample->done <= 10, rule);
    if (work->wrong_from && sample->done >= work->wrong_from && MTest_Rank() == 1)
        MTEST_FAIL(rule, "the data is wrong");
}

static void measure(int wrong_from)
{
    Work work = {0, wrong_from};
    MTest_Measure(&(MTestBenchmark){prepare, run, verify, &work, .operations = 2, .series = 10});
}

int main(int argc, char **argv)
{
    MTest_BenchInit(&argc, &argv);
    if (MTest_BenchCase("phases"))
        check_phases();
    if (MTest_BenchCase("\"right\""))
        measure(0);
    if (MTest_BenchCase("wrong"))
        measure(2);
    if (MTest_BenchCase("misuse")) {
        MTestPhases *timer = MTest_PhasesNew(fake_clock, NULL);
        MTest_PhaseStart(timer, "outer");
        MTest_PhaseStart(timer, "inner");
        MTest_PhaseStop(timer, "outer");
    }
    return MTest_Done();
}
