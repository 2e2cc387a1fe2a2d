/* Windows and epochs belong to the process: one thread may go on where another has stopped. */
#include "exchange.h"

#include <pthread.h>

typedef struct {
    Window window;
    Exchange exchange;
    SyncKind sync;
} Work;

static bool serialized;

static void *open_epoch(void *argument)
{
    Work *work = argument;
    exchange_prepare(&work->exchange, &work->window);
    epoch_open(&work->window, work->sync);
    return NULL;
}

static void *issue(void *argument)
{
    exchange_issue(&((Work *)argument)->exchange);
    return NULL;
}

static void *close_epoch(void *argument)
{
    Work *work = argument;
    epoch_close(&work->window);
    exchange_check_origin(&work->exchange);
    exchange_finish(&work->exchange);
    return NULL;
}

static void check_handover(WindowKind kind)
{
    void *(*const steps[])(void *) = {open_epoch, issue, close_epoch};
    const SyncKind syncs[] = {SYNC_FENCE,          SYNC_POST_WAIT, SYNC_LOCK_SHARED,
                              SYNC_LOCK_EXCLUSIVE, SYNC_LOCK_ALL,  SYNC_FLUSH};
    Work work = {.exchange = {.calls = calls_all(false), .count = 2, .pattern = pattern_ring}};
    work.exchange.rule = "MPI-5.0 11.6: calls of several threads act as if made in some order";
    if (!serialized) {
        MTest_Skip("needs MPI_THREAD_SERIALIZED");
        return;
    }
    size_t size = exchange_size(&work.exchange, MTest_Size());
    if (!window_make(&work.window, kind, MPI_COMM_WORLD, size, 1))
        return;
    for (size_t i = 0; i < MTEST_COUNT(syncs); i++)
        for (size_t away = 0; away < MTEST_COUNT(steps); away++) {
            MTest_Detail("%s, step %zu in another thread", sync_name(syncs[i]), away + 1);
            work.sync = syncs[i];
            for (size_t step = 0; step < MTEST_COUNT(steps); step++) {
                pthread_t thread;
                if (step == away && pthread_create(&thread, NULL, steps[step], &work) == 0)
                    pthread_join(thread, NULL);
                else
                    steps[step](&work);
            }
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
