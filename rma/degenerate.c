/* Calls, windows and epochs with nothing in them. */
#include "exchange.h"

enum { CELLS = 4 };

static const SyncKind syncs[] = {SYNC_FENCE, SYNC_POST_WAIT, SYNC_LOCK_EXCLUSIVE, SYNC_LOCK_ALL,
                                 SYNC_FLUSH};

/* Makes each call with these arguments, none of which may move anything. */
static void issue_idle_calls(Window *w, SyncKind sync, Arguments a, const char *rule)
{
    CallList calls = calls_all(sync_is_passive(sync));
    const int origin[CELLS] = {1, 2, 3, 4};
    int result[CELLS], compare;
    MTest_Poison(result, sizeof result);
    MTest_Poison(&compare, sizeof compare);
    if (a.origin_count > 0) {
        a.origin = origin;
        a.result = result;
        a.compare = &compare;
    }
    epoch_open(w, sync);
    for (int i = 0; i < calls.count; i++) {
        if (a.origin_count == 0 && call_is_scalar(&calls.first[i]))
            continue;
        MTest_Detail("%s, %s", sync_name(sync), calls.first[i].name);
        MPI_Request request = call_issue(&calls.first[i], &a, w->win);
        MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    }
    epoch_close(w);
    MTest_Detail("%s", sync_name(sync));
    MTEST_CHECK_POISON(result, sizeof result, rule);
    MTEST_CHECK_POISON(w->memory, w->size, rule);
}

static void check_null_target(WindowKind kind)
{
    Window w;
    if (!window_make(&w, kind, MPI_COMM_WORLD, CELLS * sizeof(int), 1))
        return;
    for (size_t i = 0; i < MTEST_COUNT(syncs); i++)
        issue_idle_calls(&w, syncs[i], call_arguments(CELLS, MPI_INT, MPI_PROC_NULL, 0),
                         "MPI-5.0 12.3: a call to MPI_PROC_NULL succeeds and has no effect");
    window_free(&w);
}

static void check_count_zero(WindowKind kind)
{
    Window w;
    Exchange x = {.calls = calls_all(true), .count = 0};
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
        return;
    for (size_t i = 0; i < MTEST_COUNT(syncs); i++) {
        MTest_Detail("%s", sync_name(syncs[i]));
        x.calls = calls_all(sync_is_passive(syncs[i]));
        exchange_run(&x, &w, syncs[i]);
    }
    window_free(&w);
}

static void check_all_windows_empty(WindowKind kind)
{
    Window w;
    WindowPlan plan = window_plan(kind, 0);
    plan.exact = true;
    if (!window_make_planned(&w, &plan))
        return;
    /* A dynamic window with nothing attached has no displacement that is valid. */
    int target = kind == WINDOW_DYNAMIC ? MPI_PROC_NULL : (w.rank + 1) % w.ranks;
    for (size_t i = 0; i < MTEST_COUNT(syncs); i++)
        issue_idle_calls(&w, syncs[i], call_arguments(0, MPI_INT, target, 0),
                         "MPI-5.0 12.2.1: a process may expose no memory");
    window_free(&w);
}

static void check_one_window_filled(WindowKind kind, Pattern *pattern, int owner)
{
    Window w;
    Exchange x = {.calls = calls_all(true), .count = 3, .pattern = pattern};
    size_t size = (exchange_size(&x, MTest_Size()) + 63) / 64 * 64;
    WindowPlan plan = window_plan(kind, MTest_Rank() == owner ? size : 0);
    plan.exact = true;
    if (!window_make_planned(&w, &plan))
        return;
    for (size_t i = 0; i < MTEST_COUNT(syncs); i++) {
        MTest_Detail("only rank %d has memory, %s", owner, sync_name(syncs[i]));
        x.calls = calls_all(sync_is_passive(syncs[i]));
        exchange_run(&x, &w, syncs[i]);
    }
    window_free(&w);
}

static void check_origins_without_memory(WindowKind kind)
{
    check_one_window_filled(kind, pattern_fan_in, 0);
    check_one_window_filled(kind, pattern_first_to_last, MTest_Size() - 1);
}

static void check_empty_epochs(WindowKind kind)
{
    for (SyncKind sync = 0; sync < SYNC_KINDS; sync++) {
        /* The test of post and start has empty epochs of this kind. */
        if (sync == SYNC_POST_NOCHECK)
            continue;
        Window w;
        Exchange x = {.calls = calls_all(false), .count = 1, .pattern = pattern_ring};
        if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
            return;
        MTest_Detail("%s", sync_name(sync));
        epoch_open(&w, sync);
        epoch_close(&w);
        MTEST_CHECK_POISON(w.memory, w.size, "MPI-5.0 12.5: an epoch may hold no call");
        exchange_run(&x, &w, sync);
        window_free(&w);
    }
}

/* With MPI_NO_OP, nothing about the origin buffer needs to be valid. */
static void check_ignored_origin(WindowKind kind, int count, MPI_Datatype type)
{
    const char *rule = "MPI-5.0 12.3.4: MPI_NO_OP ignores the origin's address, count and type";
    CallList calls = calls_all(true);
    Window w;
    if (!window_make(&w, kind, MPI_COMM_WORLD, CELLS * sizeof(int), 1))
        return;
    int next = (w.rank + 1) % w.ranks, result[CELLS];
    Arguments a = call_arguments(CELLS, MPI_INT, next, window_disp(&w, next, 0));
    a.origin_count = count;
    a.origin_type = type;
    a.result = result;
    MTest_Fill(w.memory, w.size, w.rank, 0);
    epoch_open(&w, SYNC_LOCK_ALL);
    for (const Call *call = calls.first; call < calls.first + calls.count; call++) {
        if (call->effect != EFFECT_KEEP || call->verb == VERB_COMPARE_AND_SWAP)
            continue;
        MTest_Detail("%s", call->name);
        MTest_Poison(result, sizeof result);
        MPI_Request request = call_issue(call, &a, w.win);
        MTEST_CALL(MPI_Win_flush(next, w.win));
        MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
        MTEST_CHECK_FILLED(result, call_is_scalar(call) ? sizeof *result : w.size, next, 0, rule);
    }
    epoch_close(&w);
    MTEST_CHECK_FILLED(w.memory, w.size, w.rank, 0, rule);
    window_free(&w);
}

static void check_no_op_empty_origin(WindowKind kind)
{
    check_ignored_origin(kind, 0, MPI_INT);
}

static void check_no_op_null_type(WindowKind kind)
{
    check_ignored_origin(kind, 0, MPI_DATATYPE_NULL);
}

static void check_no_op_unrelated_origin(WindowKind kind)
{
    check_ignored_origin(kind, 3 * CELLS, MPI_DOUBLE);
}

int main(int argc, char **argv)
{
    const WindowCheck checks[] = {
        {"MPI_PROC_NULL", check_null_target},
        {"count 0", check_count_zero},
        {"no rank has memory", check_all_windows_empty},
        {"origins have no memory", check_origins_without_memory},
        {"empty epochs", check_empty_epochs},
        {"no-op with an empty origin", check_no_op_empty_origin},
        {"no-op with a null origin type", check_no_op_null_type},
        {"no-op with an unrelated origin", check_no_op_unrelated_origin},
    };
    MTest_Init(&argc, &argv);
    window_run_checks(checks, MTEST_COUNT(checks));
    return MTest_Done();
}
