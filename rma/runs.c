/* Runs of small calls of one kind, whose buffers are adjacent on one side, on both or on neither.
 * A library may merge them only where they are adjacent on all sides. */
#include "call.h"
#include "fixture.h"

enum { RUN = 6, CELLS = 2 * RUN, UNSET = -1 };

typedef enum { RISING, FALLING, SPACED, LAYOUTS } Layout;

static int cell(Layout layout, int i)
{
    return layout == RISING ? i : layout == FALLING ? RUN - 1 - i : 2 * i;
}

static int operand(int rank, int index)
{
    return 1000 * (rank + 1) + index;
}

static int old_value(int rank, int index)
{
    return 100000 * (rank + 1) + 20 * index;
}

/* One epoch holds a run for each pair of layouts, each in cells of its own. */
static void run(Window *w, const Call *call, SyncKind sync)
{
    enum { RUNS = LAYOUTS * LAYOUTS, ALL = RUNS * CELLS };
    const int next = (w->rank + 1) % w->ranks, previous = (w->rank + w->ranks - 1) % w->ranks;
    int origin[ALL], compare[ALL], result[ALL], expected_result[ALL], expected[ALL];
    int *memory = (int *)w->memory;
    MPI_Request requests[RUNS * RUN];
    MPI_Status statuses[RUNS * RUN];
    for (int i = 0; i < ALL; i++) {
        origin[i] = operand(w->rank, i);
        memory[i] = expected[i] = old_value(w->rank, i);
        result[i] = expected_result[i] = UNSET;
    }
    epoch_open(w, sync);
    for (int i = 0; i < RUNS * RUN; i++) {
        const int pair = i / RUN, here = pair * CELLS + cell(pair / LAYOUTS, i % RUN);
        const int there = pair * CELLS + cell(pair % LAYOUTS, i % RUN);
        Arguments a = call_arguments(1, MPI_INT, next, window_disp(w, next, there * sizeof(int)));
        compare[here] = old_value(next, there) + (call->effect == EFFECT_KEEP);
        a.origin = &origin[here];
        a.compare = &compare[here];
        a.result = &result[here];
        requests[i] = call_issue(call, &a, w->win);
        if (call_fetches(call))
            expected_result[here] = old_value(next, there);
        if (call->effect != EFFECT_KEEP)
            expected[there] =
                operand(previous, here) + (call->effect == EFFECT_COMBINE ? expected[there] : 0);
    }
    epoch_close(w);
    MTEST_CALL(MPI_Waitall(RUNS * RUN, requests, statuses));
    MTest_Detail("%s, %s", call->name, sync_name(sync));
    MTEST_CHECK_BYTES(result, expected_result, sizeof result, call->rule);
    MTEST_CHECK_BYTES(memory, expected, sizeof expected, call->rule);
}

static void check(WindowKind kind)
{
    const SyncKind syncs[] = {SYNC_FENCE, SYNC_POST_WAIT, SYNC_LOCK_SHARED};
    Window w;
    if (!window_make(&w, kind, MPI_COMM_WORLD, sizeof(int[LAYOUTS * LAYOUTS][CELLS]), sizeof(int)))
        return;
    for (size_t i = 0; i < MTEST_COUNT(syncs); i++) {
        CallList calls = calls_all(sync_is_passive(syncs[i]));
        for (const Call *call = calls.first; call < calls.first + calls.count; call++)
            if (!call->large)
                run(&w, call, syncs[i]);
    }
    window_free(&w);
}

int main(int argc, char **argv)
{
    const WindowCheck checks[] = {{"runs of small calls", check}};
    MTest_Init(&argc, &argv);
    window_run_checks(checks, MTEST_COUNT(checks));
    return MTest_Done();
}
