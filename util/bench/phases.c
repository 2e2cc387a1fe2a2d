#include "mtest_phases.h"

#include "../internal.h"
#include "system_clock.h"

enum { MOST_PHASES = 16 };

typedef struct Phase {
    const char *name;
    double total, started, stopped;
    bool running;
    struct Phase *outer;          /* while it runs */
    struct Phase *before, *after; /* derived from this one */
    struct Phase *deriving;       /* the inner phase with such times that has run in this run */
} Phase;

typedef struct {
    const char *name;
    bool start;
    int depth;
    double time, total;
} Event;

struct MTestPhases {
    MTestClock *clock;
    Phase phases[MOST_PHASES], *innermost;
    int count, depth;
    FILE *trace;
    Event *events;
    size_t event_count, event_room;
};

double MTest_SystemClock(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

double MTest_MpiClock(void)
{
    return MPI_Wtime();
}

static MTEST_NORETURN void misused(const char *name, const char *how)
{
    MTEST_FAIL("a mistake of the test program", "the phase %s %s", name, how);
    mtest_abort();
}

MTestPhases *MTest_PhasesNew(MTestClock *clock, FILE *trace)
{
    MTestPhases *timer = MTest_Zeroed(1, sizeof *timer);
    timer->clock = clock;
    timer->trace = trace;
    return timer;
}

void MTest_PhasesFree(MTestPhases *timer)
{
    if (timer)
        free(timer->events);
    free(timer);
}

void MTest_PhasesReset(MTestPhases *timer)
{
    for (int i = 0; i < timer->count; i++)
        timer->phases[i].total = 0;
}

MTestClock *MTest_PhasesClock(const MTestPhases *timer)
{
    return timer->clock;
}

void MTest_PhasesSetClock(MTestPhases *timer, MTestClock *clock)
{
    if (timer->innermost)
        misused(timer->innermost->name, "runs while the clock is changed");
    timer->clock = clock;
}

/* `count` if there is none. */
static int number_of(const MTestPhases *timer, const char *name)
{
    for (int i = 0; i < timer->count; i++)
        if (timer->phases[i].name == name)
            return i;
    int i = 0;
    while (i < timer->count && strcmp(timer->phases[i].name, name) != 0)
        i++;
    return i;
}

static Phase *phase_named(MTestPhases *timer, const char *name)
{
    int number = number_of(timer, name);
    if (number == MOST_PHASES)
        misused(name, "is one too many");
    if (number == timer->count)
        timer->phases[timer->count++].name = name;
    return &timer->phases[number];
}

static void trace(MTestPhases *timer, const Phase *phase, double time)
{
    if (timer->event_count == timer->event_room) {
        timer->event_room = 2 * timer->event_room + 64;
        Event *more = MTest_Zeroed(timer->event_room, sizeof *more);
        if (timer->events)
            memcpy(more, timer->events, timer->event_count * sizeof *more);
        free(timer->events);
        timer->events = more;
    }
    timer->events[timer->event_count++] =
        (Event){phase->name, phase->running, timer->depth, time, phase->total};
    if (timer->innermost)
        return;
    for (const Event *event = timer->events; event < timer->events + timer->event_count; event++) {
        fprintf(timer->trace, "rank %d: %.9f %*s%s %s, total %.9f\n", MTest_Rank(), event->time,
                2 * event->depth, "", event->start ? "start" : "stop", event->name, event->total);
        fflush(timer->trace);
    }
    timer->event_count = 0;
}

void MTest_PhaseStart(MTestPhases *timer, const char *name)
{
    Phase *phase = phase_named(timer, name), *outer = timer->innermost;
    if (phase->running)
        misused(name, "is started while it runs");
    phase->running = true;
    phase->outer = outer;
    phase->deriving = NULL;
    timer->innermost = phase;
    phase->started = timer->clock();
    if (phase->before && outer && outer->deriving != phase) {
        phase->before->total += phase->started - outer->started;
        outer->deriving = phase;
    }
    if (timer->trace)
        trace(timer, phase, phase->started);
    timer->depth++;
}

void MTest_PhaseStop(MTestPhases *timer, const char *name)
{
    double time = timer->clock();
    Phase *phase = timer->innermost;
    if (!phase || (phase->name != name && strcmp(phase->name, name) != 0))
        misused(name, "is stopped, but is not the innermost that runs");
    phase->running = false;
    phase->stopped = time;
    phase->total += time - phase->started;
    if (phase->deriving)
        phase->deriving->after->total += time - phase->deriving->stopped;
    timer->innermost = phase->outer;
    timer->depth--;
    if (timer->trace)
        trace(timer, phase, time);
}

void MTest_PhaseDerive(MTestPhases *timer, const char *inner, const char *before, const char *after)
{
    Phase *phase = phase_named(timer, inner);
    phase->before = phase_named(timer, before);
    phase->after = phase_named(timer, after);
}

double MTest_PhaseSeconds(const MTestPhases *timer, const char *name)
{
    int number = number_of(timer, name);
    return number < timer->count ? timer->phases[number].total : 0;
}
