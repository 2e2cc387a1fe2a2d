/* Start-up time, and the timer: its cost, its resolution and its drift between ranks. */
#include "bench/system_clock.h"
#include "support.h"

static const char time_rule[] = "MPI-5.0 9.6: MPI_Wtime gives seconds since a fixed time";
static const char tick_rule[] = "MPI-5.0 9.6: MPI_Wtick gives the seconds between clock ticks";

enum { MOST_CALLS = 20000, EXCHANGES = 20 };

typedef struct {
    double readings[MOST_CALLS];
    double last, smallest_step, tick, first_offset;
} Readings;

static void read_time(const MTestSample *sample)
{
    Readings *r = sample->context;
    for (int i = 0; i < sample->count; i++)
        r->readings[i] = MPI_Wtime();
}

static void verify_time(const MTestSample *sample)
{
    Readings *r = sample->context;
    for (int i = 0; i < sample->done; i++) {
        double reading = r->readings[i];
        if (!isfinite(reading) || (reading < r->last && !skipped_for_clock_step(r->first_offset)))
            MTEST_FAIL(time_rule, "expected at least %.9f, got %.9f", r->last, reading);
        if (reading > r->last)
            r->smallest_step = fmin(r->smallest_step, reading - r->last);
        r->last = reading;
    }
}

static void read_tick(const MTestSample *sample)
{
    Readings *r = sample->context;
    for (int i = 0; i < sample->count; i++)
        r->readings[i] = MPI_Wtick();
}

static void verify_tick(const MTestSample *sample)
{
    const Readings *r = sample->context;
    for (int i = 0; i < sample->done; i++)
        MTEST_CHECK_DOUBLE(r->readings[i], r->tick, tick_rule);
}

static void measure_time(Readings *r)
{
    r->last = -INFINITY;
    r->smallest_step = INFINITY;
    MTest_Measure(&(MTestBenchmark){NULL, read_time, verify_time, r, .most = MOST_CALLS,
                                    .count_cycles = true});
    if (isfinite(r->smallest_step))
        MTest_Observe("smallest step of MPI_Wtime", 1e9 * r->smallest_step, "ns");
}

static void measure_tick(Readings *r)
{
    r->tick = MPI_Wtick();
    if (!MTEST_CHECK(isfinite(r->tick) && r->tick > 0, tick_rule))
        r->tick = 0;
    else if (r->tick > 0.01)
        MTEST_ADVISE("MPI-5.0 9.6: the timer is meant to have a high resolution",
                     "the tick is %g s", r->tick);
    MTest_Measure(&(MTestBenchmark){NULL, read_tick, verify_tick, r, .most = MOST_CALLS});
    MTest_Observe("MPI_Wtick", 1e9 * r->tick, "ns");
}

typedef struct {
    double when, ahead, error;
} Offset;

/* On rank 0: how far the peer's clock is ahead, from the quickest of several exchanges. */
static Offset find_offset(int peer)
{
    Offset best = {.error = INFINITY};
    for (int i = 0; i < EXCHANGES; i++) {
        double sent = MPI_Wtime(), theirs = NAN;
        if (MTest_Rank() == 0) {
            MTEST_CALL(MPI_Send(NULL, 0, MPI_BYTE, peer, 0, MPI_COMM_WORLD));
            MTEST_CALL(
                MPI_Recv(&theirs, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
            double error = (MPI_Wtime() - sent) / 2;
            if (MTEST_CHECK(isfinite(theirs), time_rule) && error < best.error)
                best = (Offset){sent + error, theirs - sent - error, error};
        } else if (MTest_Rank() == peer) {
            MTEST_CALL(MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
            theirs = MPI_Wtime();
            MTEST_CALL(MPI_Send(&theirs, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD));
        }
    }
    return best;
}

static void measure_drift(void)
{
    Offset *first = MTest_Zeroed(MTest_Size(), sizeof *first);
    double offset = 0, drift = 0, error = 0;
    for (int peer = 1; peer < MTest_Size(); peer++)
        first[peer] = find_offset(peer);
    compute_for(10 * MTest_BenchBudget());
    for (int peer = 1; peer < MTest_Size(); peer++) {
        Offset second = find_offset(peer);
        double span = second.when - first[peer].when;
        offset = fmax(offset, fabs(second.ahead));
        if (span > 0) {
            drift = fmax(drift, fabs(second.ahead - first[peer].ahead) / span);
            error = fmax(error, (second.error + first[peer].error) / span);
        }
    }
    MTest_Observe("largest offset from rank 0's clock", 1e6 * offset, "us");
    MTest_Observe("largest drift from rank 0's clock", 1e6 * drift, "ppm");
    MTest_Observe("drift that the exchanges cannot resolve", 1e6 * error, "ppm");
    free(first);
}

static void do_nothing(const MTestSample *sample)
{
    (void)sample;
}

int main(int argc, char **argv)
{
    static Readings readings;
    readings.first_offset = clock_offset();
    double started = MTest_SystemClock();
    MTEST_CALL(MPI_Init(&argc, &argv));
    double initialized = MTest_SystemClock();
    /* A library may put off its connections until they are needed. */
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    double connected = MTest_SystemClock();

    MTest_BenchInit(&argc, &argv);
    if (MTest_BenchCase("start-up: MPI_Init"))
        MTest_MeasureOnce(initialized - started);
    if (MTest_BenchCase("start-up: MPI_Init + first barrier"))
        MTest_MeasureOnce(connected - started);
    if (MTest_BenchCase("timer: MPI_Wtime"))
        measure_time(&readings);
    if (MTest_BenchCase("timer: MPI_Wtick"))
        measure_tick(&readings);
    /* What the core itself adds to every sample. */
    if (MTest_BenchCase("timer: an empty sample"))
        MTest_Measure(&(MTestBenchmark){.run = do_nothing, .most = 1});
    if (MTest_Size() > 1 && MTest_BenchCase("drift"))
        measure_drift();
    return MTest_Done();
}
