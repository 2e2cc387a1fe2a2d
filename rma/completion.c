/* What each completion call promises: origin buffers that may be reused, results that have arrived,
 * and for some, data that are in the target's window. */
#include "exchange.h"
#include "script.h"

#include <time.h>

/* Large enough that a library still needs the origin buffer after the call has returned. */
enum { LARGE_COUNT = 20000 };

static void check_large_transfers(WindowKind kind)
{
    const Verb verbs[] = {VERB_PUT, VERB_GET, VERB_ACCUMULATE, VERB_GET_ACCUMULATE};
    for (SyncKind sync = 0; sync < SYNC_KINDS; sync++) {
        /* The assertion concerns the opening of the epoch, and has tests of its own. */
        if (sync == SYNC_POST_NOCHECK)
            continue;
        Window w;
        Exchange x = {.calls = calls_plain(VERB_PUT), .count = LARGE_COUNT};
        x.rule = "MPI-5.0 12.7: the synchronization call completes the operation";
        if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
            return;
        MTest_Detail("%s", sync_name(sync));
        for (size_t i = 0; i < MTEST_COUNT(verbs); i++) {
            x.calls = calls_plain(verbs[i]);
            exchange_run(&x, &w, sync);
        }
        window_free(&w);
    }
}

typedef enum { FLUSH, FLUSH_ALL, UNLOCK, UNLOCK_ALL, FLUSH_LOCAL, FLUSH_LOCAL_ALL, ENDINGS } Ending;
static const char *const ending_names[] = {"flush",      "flush_all",   "unlock",
                                           "unlock_all", "flush_local", "flush_local_all"};

static void end(const Window *w, Ending ending, int target)
{
    int (*const at_target[ENDINGS])(int, MPI_Win) = {
        [FLUSH] = MPI_Win_flush, [UNLOCK] = MPI_Win_unlock, [FLUSH_LOCAL] = MPI_Win_flush_local};
    int (*const everywhere[ENDINGS])(MPI_Win) = {[FLUSH_ALL] = MPI_Win_flush_all,
                                                 [UNLOCK_ALL] = MPI_Win_unlock_all,
                                                 [FLUSH_LOCAL_ALL] = MPI_Win_flush_local_all};
    MTEST_CALL(at_target[ending] ? at_target[ending](target, w->win) : everywhere[ending](w->win));
}

/* A word of shared memory carries the news that the origin is done. A message would not do: it
 * could carry the unfinished operation along with it. */
static volatile int *news_word(const Window *news)
{
    MPI_Aint size;
    int unit, *word = NULL;
    MTEST_CALL(MPI_Win_shared_query(news->win, 0, &size, &unit, &word));
    return word;
}

/* Looks for the news after a pause and before making progress, which a flush may need. */
static void await_news(const Window *news, int stamp)
{
    for (int found;;) {
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        MTEST_CALL(MPI_Win_sync(news->win));
        if (*news_word(news) == stamp)
            return;
        MTEST_CALL(MPI_Iprobe(0, 0, news->comm, &found, MPI_STATUS_IGNORE));
    }
}

/* What the origin does besides the operation and its ending. */
typedef enum { NOTHING, LOCAL_FLUSH, SECOND_LOCK } Extra;

static void complete_remotely(Exchange *x, Window *w, const Window *news, Ending ending,
                              Extra extra)
{
    int target = w->ranks - 1;
    exchange_prepare(x, w);
    window_publish(w);
    if (w->rank == 0) {
        const bool locks_one =
            ending == UNLOCK || extra == SECOND_LOCK || (ending != UNLOCK_ALL && x->round % 2);
        if (locks_one)
            MTEST_CALL(MPI_Win_lock(MPI_LOCK_SHARED, target, 0, w->win));
        else
            MTEST_CALL(MPI_Win_lock_all(0, w->win));
        await(w, target);
        if (extra == SECOND_LOCK)
            MTEST_CALL(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win));
        exchange_issue(x);
        if (extra == LOCAL_FLUSH)
            end(w, FLUSH_LOCAL, target);
        end(w, ending, target);
        *news_word(news) = x->round;
        MTEST_CALL(MPI_Win_sync(news->win));
        exchange_check_origin(x);
        await(w, target);
        if (ending == FLUSH || ending == FLUSH_ALL)
            end(w, locks_one ? UNLOCK : UNLOCK_ALL, target);
        if (extra == SECOND_LOCK)
            end(w, UNLOCK, 0);
    }
    if (w->rank != target) {
        exchange_finish(x);
        return;
    }
    MTEST_CALL(MPI_Win_lock(MPI_LOCK_SHARED, target, 0, w->win));
    notify(w, 0);
    await_news(news, x->round);
    MTEST_CALL(MPI_Win_sync(w->win));
    exchange_finish(x);
    MTEST_CALL(MPI_Win_unlock(target, w->win));
    notify(w, 0);
}

static void sweep_remote_completion(WindowKind kind, const Window *news)
{
    CallList all = calls_all(true);
    Window w;
    Exchange x = {.calls = calls_one(all, 0), .count = 3, .pattern = pattern_first_to_last};
    x.rule = "MPI-5.0 12.7: a flush or an unlock completes the operation at the target too";
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
        return;
    for (Ending ending = FLUSH; ending <= UNLOCK_ALL; ending++) {
        MTest_Detail("%s", ending_names[ending]);
        for (int i = 0; i < all.count; i++) {
            x.calls = calls_one(all, i);
            if (x.calls.first->effect == EFFECT_KEEP || x.calls.first->large)
                continue;
            complete_remotely(&x, &w, news, ending, NOTHING);
            if (ending != UNLOCK_ALL)
                complete_remotely(&x, &w, news, ending, SECOND_LOCK);
            if (!x.calls.first->request)
                complete_remotely(&x, &w, news, ending, LOCAL_FLUSH);
        }
    }
    window_free(&w);
}

static void check_remote_completion(WindowKind kind)
{
    Window news;
    if (MTest_Size() < 2) {
        MTest_Skip("needs two processes");
        return;
    }
    if (!window_make(&news, WINDOW_SHARED, MPI_COMM_WORLD, sizeof(int), 1))
        return;
    epoch_open(&news, SYNC_LOCK_ALL);
    if (window_is_unified(&news))
        sweep_remote_completion(kind, &news);
    else
        MTest_Skip("shared memory has no defined meaning in the separate model");
    epoch_close(&news);
    window_free(&news);
}

/* An epoch of a single call, which some libraries send along with the lock and the unlock. Flushes
 * in between must neither lose it nor repeat it. */
static void check_lone_call(WindowKind kind)
{
    const Ending flushes[] = {FLUSH, FLUSH_ALL, FLUSH_LOCAL, FLUSH_LOCAL_ALL};
    const CallList all = calls_all(false);
    Window w;
    Exchange x = {.calls = calls_one(all, 0), .count = 1, .pattern = pattern_ring};
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
        return;
    const int next = (w.rank + 1) % w.ranks;
    for (int turn = 0; turn < all.count * (int)MTEST_COUNT(flushes); turn++) {
        const int call = turn % all.count, flush = turn / all.count;
        x.calls = calls_one(all, call);
        MTest_Detail("%s", ending_names[flushes[flush]]);
        exchange_prepare(&x, &w);
        window_publish(&w);
        MTEST_CALL(MPI_Win_lock((call + flush) % 2 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, next, 0,
                                w.win));
        exchange_issue(&x);
        end(&w, flushes[flush], next);
        end(&w, UNLOCK, next);
        exchange_check_origin(&x);
        window_refresh(&w);
        exchange_finish(&x);
    }
    window_free(&w);
}

/* One epoch, one origin buffer, and a flush after each use of it. The epoch outlives its flushes.
 */
static void check_reuse(WindowKind kind)
{
    enum { STEPS = 6, CELL = 20000 };
    const Ending flushes[] = {FLUSH, FLUSH_ALL, FLUSH_LOCAL, FLUSH_LOCAL_ALL};
    const char *rule = "MPI-5.0 12.5.4: after any flush the origin's buffers may be used again";
    unsigned char *buffer = MTest_Buffer(CELL, 0);
    Window w;
    for (size_t i = 0; i < MTEST_COUNT(flushes); i++) {
        if (!window_make(&w, kind, MPI_COMM_WORLD, (STEPS + 1) * CELL, 1))
            break;
        int next = (w.rank + 1) % w.ranks, previous = (w.rank + w.ranks - 1) % w.ranks;
        MTest_Detail("%s", ending_names[flushes[i]]);
        MTest_Fill(w.memory, CELL, w.rank, 0);
        window_publish(&w);
        MTEST_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, w.win));
        for (int step = 1; step <= STEPS; step++) {
            MTest_Fill(buffer, CELL, w.rank, step);
            MTEST_CALL(MPI_Put(buffer, CELL, MPI_BYTE, next, window_disp(&w, next, step * CELL),
                               CELL, MPI_BYTE, w.win));
            end(&w, flushes[i], next);
            MTEST_CALL(MPI_Get(buffer, CELL, MPI_BYTE, next, window_disp(&w, next, 0), CELL,
                               MPI_BYTE, w.win));
            end(&w, flushes[i], next);
            MTEST_CHECK_FILLED(buffer, CELL, next, 0, rule);
        }
        MTEST_CALL(MPI_Win_unlock(next, w.win));
        window_refresh(&w);
        for (int step = 1; step <= STEPS; step++)
            MTEST_CHECK_FILLED(w.memory + step * CELL, CELL, previous, step, rule);
        window_free(&w);
    }
    MTEST_FREE_BUFFER(buffer, rule);
}

/* More operations than a library keeps in its queues or counts in a short integer. */
static void check_many_operations(WindowKind kind)
{
    enum { OPERATIONS = 1500 };
    const SyncKind syncs[] = {SYNC_FENCE, SYNC_POST_WAIT, SYNC_LOCK_SHARED, SYNC_FLUSH};
    const char *rule = "MPI-5.0 12.7: the synchronization call completes every earlier operation";
    static unsigned char sent[OPERATIONS], fetched[OPERATIONS];
    Window w;
    if (!window_make(&w, kind, MPI_COMM_WORLD, 2 * OPERATIONS, 1))
        return;
    int next = (w.rank + 1) % w.ranks, previous = (w.rank + w.ranks - 1) % w.ranks;
    for (int round = 0; round < (int)MTEST_COUNT(syncs); round++) {
        MTest_Detail("%s", sync_name(syncs[round]));
        MTest_Fill(w.memory, OPERATIONS, w.rank, 2 * round);
        MTest_Fill(sent, OPERATIONS, w.rank, 2 * round + 1);
        epoch_open(&w, syncs[round]);
        for (int i = 0; i < OPERATIONS; i++) {
            MPI_Aint disp = window_disp(&w, next, i);
            MTEST_CALL(MPI_Get(&fetched[i], 1, MPI_BYTE, next, disp, 1, MPI_BYTE, w.win));
            MTEST_CALL(MPI_Put(&sent[i], 1, MPI_BYTE, next, disp + OPERATIONS, 1, MPI_BYTE, w.win));
        }
        epoch_complete(&w);
        MTEST_CHECK_FILLED(fetched, OPERATIONS, next, 2 * round, rule);
        epoch_close(&w);
        MTEST_CHECK_FILLED(w.memory + OPERATIONS, OPERATIONS, previous, 2 * round + 1, rule);
    }
    window_free(&w);
}

/* Within one long epoch, MPI_Win_sync passes stores to RMA calls, and RMA calls to loads. */
static void check_sync(WindowKind kind)
{
    enum { CELL = 40 };
    const char *rule = "MPI-5.0 12.5.4: MPI_Win_sync aligns the private and the public copy";
    unsigned char buffer[CELL];
    Window w;
    if (!window_make(&w, kind, MPI_COMM_WORLD, CELL, 1))
        return;
    int next = (w.rank + 1) % w.ranks, previous = (w.rank + w.ranks - 1) % w.ranks;
    MPI_Aint disp = window_disp(&w, next, 0);
    epoch_open(&w, SYNC_LOCK_ALL);
    for (int round = 0; round < 6; round += 2) {
        MTest_Fill(w.memory, CELL, w.rank, round);
        MTEST_CALL(MPI_Win_sync(w.win));
        MTEST_CALL(MPI_Barrier(w.comm));
        MTEST_CALL(MPI_Get(buffer, CELL, MPI_BYTE, next, disp, CELL, MPI_BYTE, w.win));
        MTEST_CALL(MPI_Win_flush(next, w.win));
        MTEST_CHECK_FILLED(buffer, CELL, next, round, rule);
        MTest_Fill(buffer, CELL, w.rank, round + 1);
        MTEST_CALL(MPI_Put(buffer, CELL, MPI_BYTE, next, disp, CELL, MPI_BYTE, w.win));
        MTEST_CALL(MPI_Win_flush(next, w.win));
        MTEST_CALL(MPI_Barrier(w.comm));
        MTEST_CALL(MPI_Win_sync(w.win));
        MTEST_CHECK_FILLED(w.memory, CELL, previous, round + 1, rule);
    }
    epoch_close(&w);
    window_free(&w);
}

int main(int argc, char **argv)
{
    const WindowCheck checks[] = {{"large transfers", check_large_transfers},
                                  {"completion at the target", check_remote_completion},
                                  {"a lone call and a flush", check_lone_call},
                                  {"one buffer between flushes", check_reuse},
                                  {"many operations", check_many_operations},
                                  {"sync", check_sync}};
    MTest_Init(&argc, &argv);
    window_run_checks(checks, MTEST_COUNT(checks));
    run_drawn_programs(
        &(Style){"flush_all under locks", MODE_SHARED_LOCKS, .always_flushes_all = true});
    return MTest_Done();
}
