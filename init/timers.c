/* MPI_Wtime counts wall-clock seconds from a fixed origin, in steps of at least MPI_Wtick. */
#include "bench/system_clock.h"
#include "support.h"

#include <float.h>

static const char seconds_rule[] = "MPI-5.0 9.6: MPI_Wtime gives seconds since a fixed time";
static const char tick_rule[] = "MPI-5.0 9.6: MPI_Wtick gives the seconds between clock ticks";

/* Two sound clocks may differ by this much: a share of the interval, and a fixed part. */
static const double drift = 0.005, jitter = 50e-6;

/* MPI_Wtime between two readings of the system's clock. Load only widens the bracket. */
typedef struct {
    double before, wtime, after;
} Reading;

static Reading origin;
static double tick, first_offset;

static Reading read_clock(void)
{
    Reading reading;
    reading.before = seconds_on(CLOCK_MONOTONIC);
    reading.wtime = MPI_Wtime();
    reading.after = seconds_on(CLOCK_MONOTONIC);
    return reading;
}

static double rounding(double time)
{
    return 4 * DBL_EPSILON * fabs(time);
}

static void check_interval(Reading start, Reading end)
{
    struct timespec resolution;
    clock_getres(CLOCK_MONOTONIC, &resolution);
    double slack = 2 * (tick + 1e-9 * (double)resolution.tv_nsec) + rounding(end.wtime) + jitter;
    double elapsed = end.wtime - start.wtime;
    double least = fmax(0, (end.before - start.after) * (1 - drift) - slack);
    double most = (end.after - start.before) * (1 + drift) + slack;
    if (!(elapsed >= least && elapsed <= most) && !skipped_for_clock_step(first_offset))
        MTEST_FAIL(seconds_rule, "expected %.9f to %.9f s to pass, got %.9f", least, most, elapsed);
}

static void check_since_origin(void)
{
    check_interval(origin, read_clock());
    MTEST_CHECK_DOUBLE(MPI_Wtick(), tick, tick_rule);
}

static void check_values(void)
{
    MTEST_CHECK(isfinite(origin.wtime) && origin.wtime >= 0, seconds_rule);
    MTEST_CHECK(isfinite(tick) && tick > 0, tick_rule);
    check_since_origin();
}

/* The smallest step may be longer than the tick, since a reading takes time, but not shorter. */
static void check_steps(void)
{
    double smallest = INFINITY, last = MPI_Wtime();
    for (int i = 0; i < 100000; i++) {
        double now = MPI_Wtime();
        if (!(now >= last)) {
            if (!skipped_for_clock_step(first_offset))
                MTEST_FAIL(seconds_rule, "reading %d: expected at least %.9f, got %.9f", i, last,
                           now);
            return;
        }
        if (now > last)
            smallest = fmin(smallest, now - last);
        last = now;
    }
    if (smallest + rounding(last) < tick / 2)
        MTEST_FAIL(tick_rule, "expected no step below the tick of %g s, got one of %g s", tick,
                   smallest);
    check_since_origin();
}

static void check_computing(void)
{
    Reading start = read_clock(), last = start;
    while (last.after - start.after < 0.01) {
        Reading now = read_clock();
        check_interval(last, now);
        check_interval(start, now);
        last = now;
    }
}

/* Processor time would stand still here. The whole spans more than 2^32 nanoseconds. */
static void check_sleeping(void)
{
    Reading last = read_clock();
    while (last.before - origin.after < 4.3) {
        pause_for(0.037);
        Reading now = read_clock();
        check_interval(last, now);
        check_interval(origin, now);
        last = now;
    }
}

static void check_across_calls(void)
{
    pause_for(0.002);
    for (size_t errand = 0; run_errand(errand); errand++)
        check_since_origin();
}

static void check_in_thread(int thread)
{
    (void)thread;
    check_since_origin();
}

/* 1 or 0 as the attribute says, or UNSET without one. */
static int global_attribute(void)
{
    int *value = NULL, found = UNSET;
    MTEST_CALL(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, &value, &found));
    if (!found)
        return UNSET;
    if (!value) {
        MTEST_FAIL("MPI-5.0 9.1.2: the value points to an int", "expected a pointer, got null");
        return UNSET;
    }
    MTEST_CHECK_RANGE(*value, 0, 1, "MPI-5.0 9.1.2: MPI_WTIME_IS_GLOBAL is 0 or 1");
    return *value;
}

/* The standard only expects this order, but clocks a second apart are in no sense synchronized. */
static void check_order(double sent, double received)
{
    static const char rule[] = "MPI-5.0 9.1.2: global clocks are synchronized";
    double early = sent - received - tick - rounding(sent);
    if (early <= 0 || skipped_for_clock_step(first_offset))
        return;
    if (early <= 1)
        MTEST_ADVISE(rule, "a message arrived %g s before it was sent", early);
    else
        MTEST_FAIL(rule, "expected an arrival after %.9f s, got one at %.9f s", sent, received);
}

static void check_global(void)
{
    static const char rule[] = "MPI-5.0 9.1.2: all processes agree on MPI_WTIME_IS_GLOBAL";
    int own = global_attribute(), least = UNSET;
    MTEST_CALL(MPI_Allreduce(&own, &least, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD));
    MTEST_CHECK_INT(own, least, rule);
    MTEST_CHECK_INT(global_attribute(), own, rule);
    if (least != 1)
        return;

    int rank = MTest_Rank(), size = MTest_Size();
    for (int round = 0; round < 10 * size; round++) {
        int to = (rank + round) % size, from = (rank + size - round % size) % size;
        double sending = MPI_Wtime(), sent = NAN;
        MTEST_CALL(MPI_Sendrecv(&sending, 1, MPI_DOUBLE, to, 0, &sent, 1, MPI_DOUBLE, from, 0,
                                MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        check_order(sent, MPI_Wtime());
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(void);
    } cases[] = {
        {"values", check_values},
        {"steps", check_steps},
        {"while computing", check_computing},
        {"across other calls", check_across_calls},
        {"MPI_WTIME_IS_GLOBAL", check_global},
        {"while sleeping", check_sleeping},
    };
    int provided = UNSET;
    first_offset = clock_offset();
    MTest_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    tick = MPI_Wtick();
    origin = read_clock();

    for (size_t i = 0; i < MTEST_COUNT(cases); i++)
        if (MTest_Case("%s", cases[i].name))
            cases[i].check();
    if (MTest_Case("in another thread")) {
        if (provided >= MPI_THREAD_SERIALIZED)
            MTest_InThreads(1, check_in_thread);
        else
            MTest_Skip("the library does not provide MPI_THREAD_SERIALIZED");
    }
    if (MTest_Case("in a finalize callback")) {
        at_finalize(check_since_origin);
        MTest_Stop();
        check_finalize_action_ran();
    }
    return MTest_Done();
}
