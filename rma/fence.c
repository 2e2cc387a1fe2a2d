/* What a fence waits for, and that true assertions change nothing. */
#include "exchange.h"

static bool is_updated(const Exchange *x, const Window *w)
{
    for (int origin = 0; origin < w->ranks; origin++)
        if (x->pattern(origin, w->rank, w->ranks) && x->calls.first->effect != EFFECT_KEEP)
            return true;
    return false;
}

/* The opening and the closing fence each give a subset of the assertions that hold for them.
 * MPI_MODE_NOPUT and MPI_MODE_NOSTORE may differ by rank. */
static void check_assertions(WindowKind kind)
{
    Pattern *const patterns[] = {pattern_ring, pattern_fan_in, pattern_fan_out};
    Window w;
    Exchange x = {.calls = calls_one(calls_all(false), 0), .count = 5};
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
        return;
    for (int bits = 0; bits < 64; bits++) {
        x.calls = calls_one(calls_all(false), bits);
        x.pattern = patterns[bits % MTEST_COUNT(patterns)];
        int opening = (bits & 1 ? MPI_MODE_NOPRECEDE : 0) |
                      (bits & 2 && !is_updated(&x, &w) ? MPI_MODE_NOPUT : 0);
        int closing = (bits & 4 ? MPI_MODE_NOSUCCEED : 0) | (bits & 8 ? MPI_MODE_NOSTORE : 0) |
                      (bits & 16 ? MPI_MODE_NOPUT : 0);
        exchange_prepare(&x, &w);
        if (bits & 32) {
            MTEST_CALL(MPI_Win_fence(MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED, w.win));
            opening |= MPI_MODE_NOSTORE;
        }
        MTest_Detail("assertions %#x, then %#x", opening, closing);
        MTEST_CALL(MPI_Win_fence(opening, w.win));
        exchange_issue(&x);
        MTEST_CALL(MPI_Win_fence(closing, w.win));
        exchange_check_origin(&x);
        exchange_finish(&x);
    }
    window_free(&w);
}

/* With MPI_MODE_NOPUT in the opening fence, all calls are gets. With MPI_MODE_NOSTORE, the late
 * target stored before an earlier fence, and now only looks. */
static void check_late_rank(WindowKind kind, bool late_target)
{
    const int openings[] = {0, MPI_MODE_NOPRECEDE, MPI_MODE_NOPUT, MPI_MODE_NOSTORE};
    const int closings[] = {0, MPI_MODE_NOSUCCEED, MPI_MODE_NOSTORE, MPI_MODE_NOPUT,
                            MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOSUCCEED};
    Window w;
    Exchange x = {.calls = calls_all(false), .count = 5};
    x.rule = late_target ? "MPI-5.0 12.5.1: no call reaches a target before that target's fence"
                         : "MPI-5.0 12.5.1: a target's fence completes all calls aimed at it";
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
        return;
    for (size_t i = 0; i < MTEST_COUNT(openings) * MTEST_COUNT(closings); i++) {
        int opening = openings[i % MTEST_COUNT(openings)],
            closing = closings[i % MTEST_COUNT(closings)];
        int late = (int)i % w.ranks;
        bool stores = opening != MPI_MODE_NOSTORE;
        MTest_Detail("rank %d is late, assertions %#x, then %#x", late, opening, closing);
        x.calls = opening == MPI_MODE_NOPUT ? calls_plain(VERB_GET) : calls_all(false);
        /* A rank that makes no call of its own must wait all the same. */
        x.pattern = late == 0 && late_target              ? pattern_fan_in
                    : late == w.ranks - 1 && !late_target ? pattern_fan_out
                                                          : pattern_all;
        if (!stores) {
            exchange_prepare(&x, &w);
            MTEST_CALL(MPI_Win_fence(0, w.win));
        }
        if (w.rank == late && late_target)
            linger();
        if (stores)
            exchange_prepare(&x, &w);
        else
            exchange_check_untouched(&x, x.rule);
        MTEST_CALL(MPI_Win_fence(opening, w.win));
        if (w.rank == late && !late_target)
            linger();
        exchange_issue(&x);
        MTEST_CALL(MPI_Win_fence(closing, w.win));
        exchange_check_origin(&x);
        exchange_finish(&x);
    }
    window_free(&w);
}

static void check_late_target(WindowKind kind)
{
    check_late_rank(kind, true);
}

static void check_late_origin(WindowKind kind)
{
    check_late_rank(kind, false);
}

/* Each fence both closes an epoch and opens the next, in which a value travels one rank on. The
 * window itself is the origin buffer, in turn of a put, a get and their atomic forms. */
static void check_chain(WindowKind kind)
{
    enum { STEPS = 24, CELL = 48 };
    Window w;
    if (!window_make(&w, kind, MPI_COMM_WORLD, (STEPS + 1) * CELL, 1))
        return;
    int next = (w.rank + 1) % w.ranks, previous = (w.rank + w.ranks - 1) % w.ranks;
    MTest_Fill(w.memory, CELL, w.rank, 0);
    MTEST_CALL(MPI_Win_fence(MPI_MODE_NOPRECEDE, w.win));
    for (int step = 0; step < STEPS; step++) {
        size_t from = step * CELL, to = from + CELL;
        if (step % 6 == 5)
            MTEST_CALL(MPI_Get_accumulate(NULL, 0, MPI_BYTE, w.memory + to, CELL, MPI_BYTE,
                                          previous, window_disp(&w, previous, from), CELL, MPI_BYTE,
                                          MPI_NO_OP, w.win));
        else if (step % 6 == 4)
            MTEST_CALL(MPI_Accumulate(w.memory + from, CELL, MPI_BYTE, next,
                                      window_disp(&w, next, to), CELL, MPI_BYTE, MPI_REPLACE,
                                      w.win));
        else if (step % 6 == 2)
            MTEST_CALL(MPI_Get(w.memory + to, CELL, MPI_BYTE, previous,
                               window_disp(&w, previous, from), CELL, MPI_BYTE, w.win));
        else
            MTEST_CALL(MPI_Put(w.memory + from, CELL, MPI_BYTE, next, window_disp(&w, next, to),
                               CELL, MPI_BYTE, w.win));
        MTEST_CALL(MPI_Win_fence(0, w.win));
        MTest_Detail("step %d", step);
        MTEST_CHECK_FILLED(w.memory + to, CELL, (w.rank + (w.ranks - 1) * (step + 1)) % w.ranks, 0,
                           "MPI-5.0 12.5.1: one fence closes an epoch and opens the next");
    }
    window_free(&w);
}

/* A fence opens an epoch only if calls and another fence follow it, so a lock may come next. */
static void check_lock_next(WindowKind kind)
{
    const int next = (MTest_Rank() + 1) % MTest_Size();
    for (int all = 0; all <= 1; all++) {
        Window w;
        Exchange x = {.calls = calls_all(true), .count = 2, .pattern = pattern_ring};
        if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
            return;
        MTest_Detail("%s", all ? "MPI_Win_lock_all" : "MPI_Win_lock");
        exchange_prepare(&x, &w);
        MTEST_CALL(MPI_Win_fence(0, w.win));
        MTEST_CALL(MPI_Barrier(w.comm));
        MTEST_CALL(all ? MPI_Win_lock_all(0, w.win)
                       : MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w.win));
        exchange_issue(&x);
        MTEST_CALL(all ? MPI_Win_unlock_all(w.win) : MPI_Win_unlock(next, w.win));
        exchange_check_origin(&x);
        window_refresh(&w);
        exchange_finish(&x);
        window_free(&w);
    }
}

int main(int argc, char **argv)
{
    const WindowCheck checks[] = {{"assertions", check_assertions},
                                  {"late target", check_late_target},
                                  {"late origin", check_late_origin},
                                  {"chain of epochs", check_chain},
                                  {"a lock right after a fence", check_lock_next}};
    MTest_Init(&argc, &argv);
    window_run_checks(checks, MTEST_COUNT(checks));
    return MTest_Done();
}
