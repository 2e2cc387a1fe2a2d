/* Every call moves all of its data and no more, at sizes on both sides of the limits at which
 * libraries change protocol. */
#include "exchange.h"

enum { EVERY_SIZE_UP_TO = 72, LARGEST_POWER = 1 << 16, HUGE_SIZE = (1 << 21) + 12 };

static void run(Window *w, Exchange *x, int count, SyncKind sync)
{
    MTest_Detail("count %d, %s", count, sync_name(sync));
    x->calls = calls_all(sync_is_passive(sync));
    x->count = count;
    exchange_run(x, w, sync);
}

static void check_limits(WindowKind kind, bool bytes)
{
    const SyncKind syncs[] = {SYNC_FENCE, SYNC_LOCK_ALL, SYNC_POST_WAIT, SYNC_FLUSH_LOCAL};
    int width = bytes ? 1 : sizeof(unsigned), largest = LARGEST_POWER / width;
    Window w;
    Exchange x = {
        .calls = calls_all(true), .count = largest + 1, .bytes = bytes, .pattern = pattern_ring};
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
        return;
    for (int count = 1; count <= EVERY_SIZE_UP_TO / width; count++)
        run(&w, &x, count, SYNC_LOCK_ALL);
    for (int power = 128 / width, turn = 0; power <= largest; power *= 2) {
        /* Three quarters of a power lies below a limit that counts a header in. */
        const int counts[] = {power / 4 * 3, power - 1, power, power + 1};
        for (size_t i = 0; i < MTEST_COUNT(counts); i++)
            run(&w, &x, counts[i], syncs[(i + turn) % MTEST_COUNT(syncs)]);
        turn++;
    }
    window_free(&w);
}

static void check_huge(WindowKind kind)
{
    CallList all = calls_all(true);
    Window w;
    Exchange x = {.calls = calls_one(all, 0),
                  .count = HUGE_SIZE / sizeof(unsigned),
                  .pattern = pattern_first_to_last};
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
        return;
    /* To save time, each kind of window gets every other call. */
    for (int i = (int)kind % 2; i < all.count; i += 2) {
        x.calls = calls_one(all, i);
        if (!call_is_scalar(x.calls.first))
            exchange_run(&x, &w, x.calls.first->request ? SYNC_LOCK_SHARED : SYNC_FENCE);
    }
    window_free(&w);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++) {
        if (MTest_Case("%s, bytes", window_kind_name(kind)))
            check_limits(kind, true);
        if (MTest_Case("%s, integers", window_kind_name(kind)))
            check_limits(kind, false);
        if (MTest_Case("%s, two megabytes", window_kind_name(kind)))
            check_huge(kind);
    }
    return MTest_Done();
}
