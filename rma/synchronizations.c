/* Every communication call, on every kind of window, under every kind of synchronization, from
 * every rank to every rank. With the argument "singly", each call has an epoch to itself. */
#include "exchange.h"

static void check(WindowKind kind, SyncKind sync, bool singly)
{
    Window w;
    Exchange x = {.calls = calls_all(sync_is_passive(sync)), .count = 7, .grain = sizeof(int)};
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), sizeof(int)))
        return;
    for (int round = 0; round < 2; round++) {
        x.count = round == 0 ? 7 : 1;
        x.wait_late = round == 1;
        (singly ? exchange_run_singly : exchange_run)(&x, &w, sync);
    }
    window_free(&w);
}

static bool is_unchecked(SyncKind sync)
{
    return sync == SYNC_POST_NOCHECK || sync == SYNC_LOCK_NOCHECK ||
           sync == SYNC_LOCK_EXCLUSIVE_NOCHECK || sync == SYNC_LOCK_ALL_NOCHECK;
}

/* Each kind of epoch follows each other kind on one window. What follows MPI_MODE_NOCHECK is left
 * to the tests of locks and of post and start. */
static void check_successions(WindowKind kind)
{
    Window w;
    Exchange x = {.calls = calls_all(false), .count = 2, .pattern = pattern_ring};
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
        return;
    for (int i = 0; i < SYNC_KINDS * SYNC_KINDS; i++) {
        SyncKind first = i / SYNC_KINDS, second = i % SYNC_KINDS;
        if (is_unchecked(first) || is_unchecked(second) || first >= second)
            continue;
        MTest_Detail("%s and %s", sync_name(first), sync_name(second));
        x.calls = calls_one(calls_all(false), i);
        exchange_run(&x, &w, first);
        exchange_run(&x, &w, second);
        exchange_run(&x, &w, first);
    }
    window_free(&w);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    bool singly = argc > 1 && strcmp(argv[1], "singly") == 0;
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++) {
        for (SyncKind sync = 0; sync < SYNC_KINDS; sync++)
            if (MTest_Case("%s, %s", window_kind_name(kind), sync_name(sync)))
                check(kind, sync, singly);
        if (singly && MTest_Case("%s, one kind of epoch after another", window_kind_name(kind)))
            check_successions(kind);
    }
#ifndef HAVE_MPI_PUT_C
    if (MTest_Case("large-count calls"))
        MTest_Missing("MPI_Put_c", 4, 0);
#endif
    return MTest_Done();
}
