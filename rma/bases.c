/* A window starts exactly at its base, whatever the alignment and wherever the memory lies. */
#include "exchange.h"

static const char rule[] = "MPI-5.0 12.2.1: a window starts at the base address given";

static void check_traffic(WindowPlan plan, size_t oddness)
{
    Window w;
    Exchange x = {.calls = calls_all(true), .count = 5, .rule = rule};
    x.bytes = oddness % sizeof(unsigned) != 0;
    /* Where the library lays the parts end to end, an odd size gives the next rank an odd base. */
    plan.size = (exchange_size(&x, MTest_Size()) + 63) / 64 * 64 + oddness;
    plan.exact = true;
    plan.offset = oddness;
    if (!window_make_planned(&w, &plan))
        return;
    exchange_run(&x, &w, SYNC_LOCK_ALL);
    x.calls = calls_all(false);
    exchange_run(&x, &w, SYNC_FENCE);
    exchange_run(&x, &w, SYNC_POST_WAIT);
    window_free(&w);
}

static void check_attribute(WindowPlan plan, size_t oddness)
{
    Window w;
    void *base = &w;
    int found = 0;
    plan.size = 64 + oddness;
    plan.exact = true;
    plan.offset = oddness;
    if (!window_make_planned(&w, &plan))
        return;
    MTEST_CALL(MPI_Win_get_attr(w.win, MPI_WIN_BASE, &base, &found));
    if (MTEST_CHECK(found, rule))
        MTEST_CHECK_PTR(base, plan.kind == WINDOW_DYNAMIC ? MPI_BOTTOM : w.memory, rule);
    window_free(&w);
}

static void sweep(void (*check)(WindowPlan, size_t), int constructor, bool by_sixteen)
{
    const size_t odd[] = {1, 4, 8, 15}, sixteens[] = {16, 48};
    size_t count = by_sixteen ? MTEST_COUNT(sixteens) : MTEST_COUNT(odd);
    for (size_t i = 0; i < count; i++) {
        size_t oddness = by_sixteen ? sixteens[i] : odd[i];
        MTest_Detail("%zu past a 64-byte boundary", oddness);
        check(window_constructor_plan(constructor), oddness);
    }
}

enum { CELLS = 16 };

/* Locks are portable only in memory from MPI, so this keeps to fences. */
static void check_storage(int *cells)
{
    int rank = MTest_Rank(), size = MTest_Size(), fetched[CELLS / 2], sent[CELLS / 2];
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    MPI_Win win;
    if (!window_kind_available(WINDOW_CREATE, MPI_COMM_WORLD))
        return;
    MTest_Fill(cells, CELLS * sizeof *cells, rank, 0);
    MTest_Fill(sent, sizeof sent, rank, 1);
    MTest_Poison(fetched, sizeof fetched);
    MTEST_CALL(MPI_Win_create(cells, CELLS * sizeof *cells, sizeof *cells, MPI_INFO_NULL,
                              MPI_COMM_WORLD, &win));
    MTEST_CALL(MPI_Win_fence(0, win));
    MTEST_CALL(MPI_Get(fetched, CELLS / 2, MPI_INT, next, 0, CELLS / 2, MPI_INT, win));
    MTEST_CALL(MPI_Put(sent, CELLS / 2, MPI_INT, next, CELLS / 2, CELLS / 2, MPI_INT, win));
    MTEST_CALL(MPI_Win_fence(0, win));
    MTEST_CALL(MPI_Win_free(&win));
    MTEST_CHECK_FILLED(fetched, sizeof fetched, next, 0, rule);
    MTEST_CHECK_FILLED(cells, sizeof fetched, rank, 0, rule);
    MTEST_CHECK_FILLED(cells + CELLS / 2, sizeof sent, previous, 1, rule);
}

int main(int argc, char **argv)
{
    static _Alignas(64) int in_static[CELLS];
    _Alignas(64) int on_stack[CELLS];
    MTest_Init(&argc, &argv);
    for (int form = 0; form < WINDOW_CONSTRUCTORS; form++) {
        const char *name = window_constructor_name(form);
        if (MTest_Case("%s, traffic at multiples of 16", name))
            sweep(check_traffic, form, true);
        if (MTest_Case("%s, traffic at odd bases", name))
            sweep(check_traffic, form, false);
        if (MTest_Case("%s, MPI_WIN_BASE at odd bases", name))
            sweep(check_attribute, form, false);
    }
    if (MTest_Case("static memory"))
        check_storage(in_static);
    if (MTest_Case("stack memory"))
        check_storage(on_stack);
    if (MTest_Case("heap memory")) {
        int *on_heap = MTest_Buffer(CELLS * sizeof *on_heap, 0);
        check_storage(on_heap);
        MTEST_FREE_BUFFER(on_heap, rule);
    }
    return MTest_Done();
}
