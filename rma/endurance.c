/* More epochs, windows and operations than a small table holds or a small counter counts.
 */
#include "exchange.h"

/* Created windows meet every kind of epoch, and the others one each. */
static void check_many_epochs(WindowKind kind)
{
    enum { EPOCHS = 270 };
    const SyncKind syncs[] = {SYNC_FENCE, SYNC_POST_WAIT, SYNC_LOCK_SHARED, SYNC_FLUSH_ALL};
    Exchange x = {.calls = calls_one(calls_all(false), 0), .count = 1, .pattern = pattern_ring};
    Window w;
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
        return;
    for (size_t i = 0; i < MTEST_COUNT(syncs); i++)
        for (int epoch = 0; epoch < EPOCHS && (kind == WINDOW_CREATE || i == kind); epoch++) {
            MTest_Detail("%s, epoch %d", sync_name(syncs[i]), epoch);
            x.calls = calls_one(calls_all(false), epoch % calls_all(false).count);
            exchange_run(&x, &w, syncs[i]);
        }
    window_free(&w);
}

static void check_many_windows(WindowKind kind)
{
    enum { WINDOWS = 35 };
    Exchange x = {.calls = calls_all(false), .count = 1, .pattern = pattern_ring};
    Window w[WINDOWS];
    for (int i = 0; i < WINDOWS; i++) {
        if (!window_make(&w[i], kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
            return;
        w[i].round = i;
    }
    for (int i = 0; i < WINDOWS; i++) {
        MTest_Detail("window %d", i);
        exchange_run(&x, &w[i], i % 2 ? SYNC_FENCE : SYNC_LOCK_SHARED);
    }
    for (int i = 0; i < WINDOWS; i++)
        window_free(&w[i]);
}

/* What a window leaks runs out: some libraries have only 2048 contexts. */
static void check_windows_in_turn(WindowKind kind)
{
    Exchange x = {.count = 1};
    Window w;
    for (int i = 0; i < (kind == WINDOW_ALLOCATE ? 2100 : 300); i++) {
        MTest_Detail("window %d", i);
        x.calls = calls_one(calls_all(false), i);
        if (!window_make(&w, kind, MPI_COMM_SELF, exchange_size(&x, 1), 1))
            return;
        exchange_run(&x, &w, i % 2 ? SYNC_FENCE : SYNC_LOCK_SHARED);
        window_free(&w);
    }
}

static void check_many_accumulates(WindowKind kind)
{
    const int calls = kind == WINDOW_ALLOCATE ? 66000 : 4200;
    const char *rule = "MPI-5.0 12.7: the synchronization call completes every earlier operation";
    const int one = 1;
    Window w;
    if (!window_make(&w, kind, MPI_COMM_WORLD, sizeof(int), 1))
        return;
    int last = w.ranks - 1, *sum = (int *)w.memory;
    *sum = 0;
    epoch_open(&w, SYNC_FENCE);
    for (int i = 0; i < calls && w.rank == 0; i++)
        MTEST_CALL(MPI_Accumulate(&one, 1, MPI_INT, last, window_disp(&w, last, 0), 1, MPI_INT,
                                  MPI_SUM, w.win));
    epoch_close(&w);
    MTEST_CHECK_INT(*sum, w.rank == last ? calls : 0, rule);
    window_free(&w);
}

static void check_many_requests(WindowKind kind)
{
    enum { REQUESTS = 1100 };
    const char *rule = "MPI-5.0 12.3.5: when the request of a get completes, its data has arrived";
    static unsigned char fetched[REQUESTS];
    static MPI_Request requests[REQUESTS];
    Window w;
    if (!window_make(&w, kind, MPI_COMM_WORLD, REQUESTS, 1))
        return;
    int next = (w.rank + 1) % w.ranks;
    MTest_Fill(w.memory, REQUESTS, w.rank, 0);
    MTest_Poison(fetched, REQUESTS);
    epoch_open(&w, SYNC_LOCK_ALL);
    for (int i = 0; i < REQUESTS; i++)
        MTEST_CALL(MPI_Rget(&fetched[i], 1, MPI_BYTE, next, window_disp(&w, next, i), 1, MPI_BYTE,
                            w.win, &requests[i]));
    for (int i = REQUESTS; i-- > 0;)
        MTEST_CALL(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    MTEST_CHECK_FILLED(fetched, REQUESTS, next, 0, rule);
    epoch_close(&w);
    window_free(&w);
}

int main(int argc, char **argv)
{
    const WindowCheck checks[] = {{"many epochs", check_many_epochs},
                                  {"many windows", check_many_windows},
                                  {"many windows in turn", check_windows_in_turn},
                                  {"many accumulates", check_many_accumulates},
                                  {"many requests", check_many_requests}};
    MTest_Init(&argc, &argv);
    window_run_checks(checks, MTEST_COUNT(checks));
    return MTest_Done();
}
