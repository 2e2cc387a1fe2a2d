/* Locks that conflict exclude each other, and locks that do not conflict wait for nobody. */
#include "call.h"
#include "fixture.h"

static const char exclusion_rule[] =
    "MPI-5.0 12.5.3: nothing under another lock is concurrent with an exclusive lock";

typedef enum { EXCLUSIVE, SHARED, ALL, LOCK_KINDS } Lock;
static const char *const lock_names[] = {"exclusive", "shared", "lock_all"};

static void lock(const Window *w, Lock kind, int target)
{
    if (kind == ALL)
        MTEST_CALL(MPI_Win_lock_all(0, w->win));
    else
        MTEST_CALL(
            MPI_Win_lock(kind == SHARED ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, target, 0, w->win));
}

static void unlock(const Window *w, Lock kind, int target)
{
    MTEST_CALL(kind == ALL ? MPI_Win_unlock_all(w->win) : MPI_Win_unlock(target, w->win));
}

static bool reaches_others_directly;

/* A lock on the caller's own window, or on shared memory, protects loads and stores too. Null for
 * a cell that is reached by RMA calls. */
static volatile int *direct_cell(const Window *w, int target)
{
    int unit, *cell = target == w->rank ? (int *)w->memory : NULL;
    MPI_Aint size;
    if (!cell && reaches_others_directly)
        MTEST_CALL(MPI_Win_shared_query(w->win, target, &size, &unit, &cell));
    return cell;
}

static int read_cell(const Window *w, int target)
{
    volatile int *cell = direct_cell(w, target);
    int value = -1;
    if (cell)
        return *cell;
    MTEST_CALL(MPI_Get(&value, 1, MPI_INT, target, window_disp(w, target, 0), 1, MPI_INT, w->win));
    MTEST_CALL(MPI_Win_flush(target, w->win));
    return value;
}

static void write_cell(const Window *w, int target, int value)
{
    volatile int *cell = direct_cell(w, target);
    if (cell) {
        *cell = value;
        MTEST_CALL(MPI_Win_sync(w->win));
        return;
    }
    MTEST_CALL(MPI_Put(&value, 1, MPI_INT, target, window_disp(w, target, 0), 1, MPI_INT, w->win));
    MTEST_CALL(MPI_Win_flush(target, w->win));
}

typedef struct {
    int holder, contender, target;
    Lock held, wanted;
} Meeting;

/* The holder leaves the cell half done while the contender asks for its lock. */
static void hold(const Window *w, Meeting m, int stamp)
{
    lock(w, m.held, m.target);
    write_cell(w, m.target, -stamp);
    /* None of these gives the lock up. */
    MTEST_CALL(MPI_Win_flush_all(w->win));
    MTEST_CALL(MPI_Win_flush_local(m.target, w->win));
    MTEST_CALL(MPI_Win_flush_local_all(w->win));
    MTEST_CALL(MPI_Win_sync(w->win));
    notify(w, m.contender);
    await(w, m.contender);
    linger();
    MTEST_CHECK_INT(read_cell(w, m.target), -stamp, exclusion_rule);
    write_cell(w, m.target, stamp);
    unlock(w, m.held, m.target);
}

static void meet_in_conflict(const Window *w, Meeting m, int stamp)
{
    if (w->rank == m.holder) {
        hold(w, m, stamp);
    } else if (w->rank == m.contender) {
        await(w, m.holder);
        notify(w, m.holder);
        lock(w, m.wanted, m.target);
        MTEST_CHECK_INT(read_cell(w, m.target), stamp, exclusion_rule);
        write_cell(w, m.target, 0);
        unlock(w, m.wanted, m.target);
    }
}

/* The holder keeps its lock until the contender is done: a library that excludes them hangs. */
static void meet_in_peace(const Window *w, Meeting m, const Window *other, int other_target,
                          int stamp)
{
    const char *rule = "MPI-5.0 12.7.3: an epoch completes if no conflicting lock is held";
    if (w->rank == m.holder) {
        lock(w, m.held, m.target);
        write_cell(w, m.target, stamp);
        notify(w, m.contender);
        await(w, m.contender);
        MTEST_CHECK_INT(read_cell(w, m.target), stamp, rule);
        unlock(w, m.held, m.target);
    } else if (w->rank == m.contender) {
        await(w, m.holder);
        lock(other, m.wanted, other_target);
        int seen = read_cell(other, other_target);
        unlock(other, m.wanted, other_target);
        notify(w, m.holder);
        MTEST_CHECK_INT(seen == stamp, other == w && other_target == m.target, rule);
    }
}

enum { MEETINGS = 3 * LOCK_KINDS * LOCK_KINDS };

/* The target is in turn the holder, the contender and, if there is one, a third rank. */
static Meeting meeting(const Window *w, int number)
{
    int pair = number / 3, holder = pair % w->ranks;
    Meeting m = {holder, (holder + 1) % w->ranks, (holder + number % 3) % w->ranks,
                 pair / LOCK_KINDS, pair % LOCK_KINDS};
    MTEST_CALL(MPI_Barrier(w->comm));
    MTest_Detail("rank %d holds %s on rank %d, rank %d wants %s", m.holder, lock_names[m.held],
                 m.target, m.contender, lock_names[m.wanted]);
    return m;
}

static bool make(Window *w, WindowKind kind)
{
    if (!window_make(w, kind, MPI_COMM_WORLD, sizeof(int), 1))
        return false;
    *(int *)w->memory = 0;
    window_publish(w);
    return true;
}

/* Twice: on a fresh window, and after every rank has used it in other ways. */
static void check_conflicts(WindowKind kind)
{
    const SyncKind others[] = {SYNC_FENCE_ASSERTED, SYNC_POST_WAIT, SYNC_LOCK_SHARED,
                               SYNC_LOCK_ALL};
    Window w;
    if (!make(&w, kind))
        return;
    for (int i = 0; i < 2 * MEETINGS; i++) {
        for (size_t other = 0; i == MEETINGS && other < MTEST_COUNT(others); other++) {
            window_publish(&w);
            epoch_open(&w, others[other]);
            epoch_close(&w);
        }
        Meeting m = meeting(&w, i % MEETINGS);
        if (m.held == EXCLUSIVE || m.wanted == EXCLUSIVE)
            meet_in_conflict(&w, m, i + 1);
    }
    window_free(&w);
}

/* Every rank has all others locked in another window meanwhile. */
static void check_beside_other_locks(WindowKind kind)
{
    Window w, other;
    if (!make(&w, kind) || !make(&other, kind))
        return;
    epoch_open(&other, SYNC_LOCK_SHARED);
    for (int i = 0; i < MEETINGS / LOCK_KINDS; i++)
        meet_in_conflict(&w, meeting(&w, i), i + 1);
    epoch_close(&other);
    window_free(&other);
    window_free(&w);
}

static void check_direct_conflicts(void)
{
    Window w;
    if (!make(&w, WINDOW_SHARED))
        return;
    reaches_others_directly = window_is_unified(&w);
    if (!reaches_others_directly)
        MTest_Skip("shared memory has no defined meaning in the separate model");
    for (int i = 0; i < MEETINGS && reaches_others_directly; i++) {
        Meeting m = meeting(&w, i);
        if (m.held == EXCLUSIVE || m.wanted == EXCLUSIVE)
            meet_in_conflict(&w, m, i + 1);
    }
    reaches_others_directly = false;
    window_free(&w);
}

static void contend_with_call(const Window *w, Meeting m, const Call *call, int stamp)
{
    const int operand = 1000, compare = stamp + (call->effect == EFFECT_KEEP);
    int result = 0;
    Arguments a = call_arguments(1, MPI_INT, m.target, window_disp(w, m.target, 0));
    a.origin = &operand;
    a.compare = &compare;
    a.result = &result;
    await(w, m.holder);
    notify(w, m.holder);
    lock(w, m.wanted, m.target);
    MPI_Request request = call_issue(call, &a, w->win);
    unlock(w, m.wanted, m.target);
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    if (call_fetches(call))
        MTEST_CHECK_INT(result, stamp, exclusion_rule);
    lock(w, EXCLUSIVE, m.target);
    MTEST_CHECK_INT(read_cell(w, m.target),
                    (call->effect != EFFECT_KEEP) * operand +
                        (call->effect != EFFECT_REPLACE) * stamp,
                    exclusion_rule);
    unlock(w, EXCLUSIVE, m.target);
}

/* An epoch of one call and no flush may travel as one message, or do without its lock. */
static void check_lone_calls(WindowKind kind)
{
    CallList calls = calls_all(true);
    Window w;
    if (!make(&w, kind))
        return;
    for (int i = 0, number = (int)kind; i < calls.count; i++) {
        Meeting m;
        if (calls.first[i].large)
            continue;
        do
            m = meeting(&w, (number += 4) % MEETINGS);
        while (m.held != EXCLUSIVE && m.wanted != EXCLUSIVE);
        MTest_Detail("%s under %s, while rank %d holds %s on rank %d", calls.first[i].name,
                     lock_names[m.wanted], m.holder, lock_names[m.held], m.target);
        if (w.rank == m.holder)
            hold(&w, m, i + 1);
        else if (w.rank == m.contender)
            contend_with_call(&w, m, &calls.first[i], i + 1);
    }
    window_free(&w);
}

/* A conflict while one of the two already holds a lock of either type on another rank. */
static void check_second_lock(WindowKind kind)
{
    Window w;
    if (!make(&w, kind))
        return;
    for (int i = 0; i < MEETINGS; i++) {
        Meeting m = meeting(&w, i);
        if (m.held == ALL || m.wanted == ALL || (m.held == SHARED && m.wanted == SHARED))
            continue;
        for (int variant = 0; variant < 2; variant++) {
            bool holds_two = w.rank == (variant ? m.holder : m.contender);
            Lock first = (i + variant) % 2 ? SHARED : EXCLUSIVE;
            int other = (m.target + 1) % w.ranks;
            if (holds_two) {
                lock(&w, first, other);
                read_cell(&w, other);
            }
            meet_in_conflict(&w, m, 2 * i + variant + 1);
            if (holds_two)
                unlock(&w, first, other);
            MTEST_CALL(MPI_Barrier(w.comm));
        }
    }
    window_free(&w);
}

static void check_sharing(WindowKind kind)
{
    Window w;
    if (!make(&w, kind))
        return;
    for (int i = 0; i < MEETINGS; i++) {
        Meeting m = meeting(&w, i);
        if (m.held != EXCLUSIVE && m.wanted != EXCLUSIVE)
            meet_in_peace(&w, m, &w, m.target, i + 1);
    }
    window_free(&w);
}

static void check_other_target(WindowKind kind)
{
    Window w;
    if (!make(&w, kind))
        return;
    for (int i = 0; i < MEETINGS; i++) {
        Meeting m = meeting(&w, i);
        if (m.held != ALL && m.wanted != ALL)
            meet_in_peace(&w, m, &w, (m.target + 1) % w.ranks, i + 1);
    }
    window_free(&w);
}

static void check_other_window(WindowKind kind)
{
    Window w, other;
    if (!make(&w, kind) || !make(&other, kind))
        return;
    for (int i = 0; i < MEETINGS; i++) {
        Meeting m = meeting(&w, i);
        if (m.held == EXCLUSIVE)
            meet_in_peace(&w, m, &other, m.target, i + 1);
    }
    window_free(&w);
    window_free(&other);
}

/* Rank 0 locks two targets and unlocks one. That one is then free, and the other is not. */
static void check_partial_unlock(WindowKind kind)
{
    Window w;
    if (!make(&w, kind))
        return;
    for (int kept = 0; kept < 2; kept++) {
        int released = 1 - kept, stamp = kept + 1;
        MTest_Detail("rank %d stays locked", kept);
        if (w.rank == 0) {
            lock(&w, EXCLUSIVE, 0);
            lock(&w, EXCLUSIVE, 1);
            write_cell(&w, kept, -stamp);
            write_cell(&w, released, stamp);
            unlock(&w, EXCLUSIVE, released);
            notify(&w, 1);
            await(&w, 1);
            linger();
            write_cell(&w, kept, stamp);
            unlock(&w, EXCLUSIVE, kept);
        } else if (w.rank == 1) {
            await(&w, 0);
            for (int i = 0; i < 2; i++) {
                int target = i == 0 ? released : kept;
                lock(&w, EXCLUSIVE, target);
                MTEST_CHECK_INT(read_cell(&w, target), stamp, exclusion_rule);
                unlock(&w, EXCLUSIVE, target);
                if (i == 0)
                    notify(&w, 0);
            }
        }
        MTEST_CALL(MPI_Barrier(w.comm));
    }
    window_free(&w);
}

/* Ranks 0 and 1 share a lock. Once one of them has left, the other still keeps rank 2 out. */
static void check_last_sharer(WindowKind kind)
{
    Window w;
    if (MTest_Size() < 3) {
        MTest_Skip("needs three processes");
        return;
    }
    if (!make(&w, kind))
        return;
    for (int i = 0; i < 6; i++) {
        int target = i % 3, stays = i % 2, stamp = i + 1;
        Lock held = i / 2 == 1 && w.rank == 0 ? ALL : SHARED;
        MTest_Detail("rank %d stays at rank %d", stays, target);
        if (w.rank < 2) {
            lock(&w, held, target);
            read_cell(&w, target);
        }
        MTEST_CALL(MPI_Barrier(w.comm));
        if (w.rank == 1 - stays)
            unlock(&w, held, target);
        MTEST_CALL(MPI_Barrier(w.comm));
        if (w.rank == stays) {
            linger();
            write_cell(&w, target, stamp);
            unlock(&w, held, target);
        } else if (w.rank == 2) {
            lock(&w, EXCLUSIVE, target);
            MTEST_CHECK_INT(read_cell(&w, target), stamp, exclusion_rule);
            unlock(&w, EXCLUSIVE, target);
        }
        MTEST_CALL(MPI_Barrier(w.comm));
    }
    window_free(&w);
}

/* All ranks count on all ranks by reading and writing back, which only the lock makes safe. */
static void check_counting(WindowKind kind)
{
    const int rounds = 20;
    Window w;
    if (!make(&w, kind))
        return;
    for (int i = 0; i < rounds * w.ranks; i++) {
        int target = i / rounds;
        lock(&w, EXCLUSIVE, target);
        write_cell(&w, target, read_cell(&w, target) + 1);
        unlock(&w, EXCLUSIVE, target);
    }
    window_refresh(&w);
    MTEST_CHECK_INT(*(int *)w.memory, rounds * w.ranks, exclusion_rule);
    window_free(&w);
}

/* The assertion speaks of one epoch only: later locks are taken, and given back. */
static void check_after_nocheck(Lock kind, Lock later)
{
    Window w;
    if (!make(&w, WINDOW_ALLOCATE))
        return;
    if (w.rank == 0) {
        if (kind == ALL)
            MTEST_CALL(MPI_Win_lock_all(MPI_MODE_NOCHECK, w.win));
        else
            MTEST_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, MPI_MODE_NOCHECK, w.win));
        write_cell(&w, 1, 2);
        unlock(&w, kind, 1);
    }
    meet_in_conflict(&w, (Meeting){0, 1, 1, later, EXCLUSIVE}, 1);
    MTEST_CALL(MPI_Barrier(w.comm));
    meet_in_conflict(&w, (Meeting){1, 0, 1, EXCLUSIVE, later}, 3);
    window_free(&w);
}

int main(int argc, char **argv)
{
    const WindowCheck checks[] = {{"conflicting locks exclude", check_conflicts},
                                  {"exclusion beside other locks", check_beside_other_locks},
                                  {"a lone call waits for its lock", check_lone_calls},
                                  {"a second lock excludes", check_second_lock},
                                  {"shared locks share", check_sharing},
                                  {"another target is free", check_other_target},
                                  {"another window is free", check_other_window},
                                  {"unlocking one of two", check_partial_unlock},
                                  {"the last sharer excludes", check_last_sharer},
                                  {"counting under contention", check_counting}};
    MTest_Init(&argc, &argv);
    if (MTest_Size() < 2) {
        MTest_Skip("needs two processes");
        return MTest_Done();
    }
    window_run_checks(checks, MTEST_COUNT(checks));
    if (MTest_Case("loads and stores in shared memory are excluded"))
        check_direct_conflicts();
    if (MTest_Case("lock with nocheck, then without"))
        check_after_nocheck(EXCLUSIVE, EXCLUSIVE);
    if (MTest_Case("lock_all with nocheck, then without"))
        check_after_nocheck(ALL, ALL);
    if (MTest_Case("lock_all with nocheck, then lock without"))
        check_after_nocheck(ALL, EXCLUSIVE);
    if (MTest_Case("lock with nocheck, then lock_all without"))
        check_after_nocheck(EXCLUSIVE, ALL);
    return MTest_Done();
}
