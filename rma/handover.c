/* Windows and epochs belong to the process: one thread may go on where another has stopped. */
#include "exchange.h"
#include "mtest_thread.h"

enum { OPEN, ISSUE, CLOSE, STEPS };

static struct {
    Window window;
    Exchange exchange;
    SyncKind sync;
    int step;
} work;

static bool serialized;

static void take_step(int thread)
{
    (void)thread;
    if (work.step == OPEN) {
        exchange_prepare(&work.exchange, &work.window);
        epoch_open(&work.window, work.sync);
    } else if (work.step == ISSUE) {
        exchange_issue(&work.exchange);
    } else {
        epoch_close(&work.window);
        exchange_check_origin(&work.exchange);
        exchange_finish(&work.exchange);
    }
}

static void check_handover(WindowKind kind)
{
    const SyncKind syncs[] = {SYNC_FENCE,          SYNC_POST_WAIT, SYNC_LOCK_SHARED,
                              SYNC_LOCK_EXCLUSIVE, SYNC_LOCK_ALL,  SYNC_FLUSH};
    work.exchange = (Exchange){.calls = calls_all(false), .count = 2, .pattern = pattern_ring};
    work.exchange.rule = "MPI-5.0 11.6: calls of several threads act as if made in some order";
    if (!serialized) {
        MTest_Skip("needs MPI_THREAD_SERIALIZED");
        return;
    }
    size_t size = exchange_size(&work.exchange, MTest_Size());
    if (!window_make(&work.window, kind, MPI_COMM_WORLD, size, 1))
        return;
    for (size_t i = 0; i < MTEST_COUNT(syncs); i++)
        for (int away = 0; away < STEPS; away++) {
            MTest_Detail("%s, step %d in another thread", sync_name(syncs[i]), away + 1);
            work.sync = syncs[i];
            for (work.step = 0; work.step < STEPS; work.step++)
                if (work.step == away)
                    MTest_InThreads(1, take_step);
                else
                    take_step(0);
        }
    window_free(&work.window);
}

int main(int argc, char **argv)
{
    const WindowCheck checks[] = {{"an epoch across threads", check_handover}};
    int provided;
    MTest_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    serialized = provided >= MPI_THREAD_SERIALIZED;
    window_run_checks(checks, MTEST_COUNT(checks));
    return MTest_Done();
}
