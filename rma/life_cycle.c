/* Windows live and die on their own: apart from each other, from their communicator and from the
 * objects that their calls were given. */
#include "exchange.h"

/* Each window gets different data, all epochs are open at once, and the windows go out of order. */
static void check_side_by_side(WindowKind kind)
{
    enum { WINDOWS = 7 };
    const SyncKind syncs[] = {SYNC_FENCE, SYNC_LOCK_ALL, SYNC_POST_WAIT};
    Window w[WINDOWS];
    Exchange x[WINDOWS];
    for (int i = 0; i < WINDOWS; i++) {
        x[i] = (Exchange){.calls = calls_all(false), .count = 2, .pattern = pattern_ring};
        x[i].rule = "MPI-5.0 12.5: epochs on different windows may overlap";
        if (!window_make(&w[i], kind, MPI_COMM_WORLD, exchange_size(&x[i], MTest_Size()), 1))
            return;
        w[i].round = i;
        exchange_prepare(&x[i], &w[i]);
    }
    for (int i = 0; i < WINDOWS; i++)
        epoch_open(&w[i], syncs[i % MTEST_COUNT(syncs)]);
    for (int i = 0; i < WINDOWS; i++)
        exchange_issue(&x[i]);
    for (int turn = 0; turn < WINDOWS; turn++) {
        int i = (3 * turn + 2) % WINDOWS;
        MTest_Detail("window %d", i);
        epoch_close(&w[i]);
        exchange_check_origin(&x[i]);
        exchange_finish(&x[i]);
        window_free(&w[i]);
    }
}

static void check_one_after_another(WindowKind kind)
{
    for (int i = 0; i < 20; i++) {
        Exchange x = {.calls = calls_one(calls_all(false), i), .count = 1 + i % 5 * 300};
        MTest_Detail("window %d", i);
        exchange_run_fresh(&x, kind, i % 2 ? SYNC_FENCE : SYNC_LOCK_SHARED);
    }
}

/* The target goes straight to MPI_Win_free, and the origin has yet to lock it. In later rounds the
 * target has never locked, or the hint that would spare the wait is given as false. */
static void check_free_waits(WindowKind kind)
{
    const char *rule = "MPI-5.0 12.2.5: MPI_Win_free waits for passive accesses to the window";
    MPI_Info info;
    MTEST_CALL(MPI_Info_create(&info));
    MTEST_CALL(MPI_Info_set(info, "no_locks", "false"));
    for (int round = 0; round < 6; round++) {
        Window w;
        MTest_Detail("round %d", round);
        if (!window_make_with_info(&w, kind, MPI_COMM_WORLD, 2 * sizeof(int), 1,
                                   round < 4 ? MPI_INFO_NULL : info))
            break;
        int *cells = (int *)w.memory, origin = round % 2 ? 0 : w.ranks - 1, sent = 7, got = 0;
        int owner = w.ranks - 1 - origin;
        cells[0] = 5;
        if (round / 2 == 1)
            MTEST_CALL(MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win));
        else
            window_publish(&w);
        if (w.rank == owner && owner != origin)
            notify(&w, origin);
        if (w.rank == origin) {
            if (owner != origin)
                await(&w, owner);
            linger();
            MTEST_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, owner, 0, w.win));
            MTEST_CALL(
                MPI_Get(&got, 1, MPI_INT, owner, window_disp(&w, owner, 0), 1, MPI_INT, w.win));
            MTEST_CALL(MPI_Put(&sent, 1, MPI_INT, owner, window_disp(&w, owner, sizeof(int)), 1,
                               MPI_INT, w.win));
            MTEST_CALL(MPI_Win_unlock(owner, w.win));
            MTEST_CHECK_INT(got, 5, rule);
        }
        bool outlives_window = w.block && window_is_unified(&w);
        MTEST_CALL(MPI_Win_free(&w.win));
        if (w.rank == owner && outlives_window) {
            MTEST_CHECK_INT(cells[0], 5, "MPI-5.0 12.2.5: the user's memory outlives its window");
            MTEST_CHECK_INT(cells[1], sent, rule);
        }
        window_release(&w);
    }
    MTEST_CALL(MPI_Info_free(&info));
}

/* The window's own messages must not match the user's, nor take the user's away. */
static void check_messages_apart_on(WindowKind kind, MPI_Comm comm, MPI_Comm other)
{
    const char *rule = "MPI-5.0 12.5.2: a window's traffic is hidden from its communicator";
    Exchange x = {.calls = calls_all(false), .count = 2};
    int rank = MTest_Rank(), next = (rank + 1) % MTest_Size(), received = -1, arrived = 0;
    MPI_Request request;
    Window w;
    MTEST_CALL(MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request));
    if (window_make(&w, kind, comm, exchange_size(&x, MTest_Size()), 1)) {
        /* For the fixture's own messages. */
        w.comm = other;
        exchange_run(&x, &w, SYNC_POST_WAIT);
        exchange_run(&x, &w, SYNC_FENCE);
        exchange_run(&x, &w, SYNC_LOCK_SHARED);
        window_free(&w);
    }
    MTEST_CALL(MPI_Request_get_status(request, &arrived, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Barrier(comm));
    MTEST_CALL(MPI_Send(&next, 1, MPI_INT, next, 0, comm));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CHECK(!arrived, rule);
    MTEST_CHECK_INT(received, rank, rule);
}

static void check_messages_apart(WindowKind kind)
{
    MPI_Comm copy;
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &copy));
    check_messages_apart_on(kind, copy, MPI_COMM_WORLD);
    check_messages_apart_on(kind, MPI_COMM_WORLD, copy);
    MTEST_CALL(MPI_Comm_free(&copy));
}

static void check_communicator_freed(WindowKind kind)
{
    Exchange x = {.calls = calls_all(false), .count = 2};
    MPI_Comm comm, successor;
    Window w;
    x.rule = "MPI-5.0 2.5.1: freeing a handle leaves the object to those that still use it";
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    bool made = window_make(&w, kind, comm, exchange_size(&x, MTest_Size()), 1);
    MTEST_CALL(MPI_Comm_free(&comm));
    if (!made)
        return;
    /* Likely to get the handle and the context that were just given up. */
    MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, 0, -MTest_Rank(), &successor));
    w.comm = MPI_COMM_WORLD;
    exchange_run(&x, &w, SYNC_FENCE);
    exchange_run(&x, &w, SYNC_POST_WAIT);
    exchange_run(&x, &w, SYNC_LOCK_ALL);
    window_free(&w);
    MTEST_CALL(MPI_Comm_free(&successor));
}

/* Calls that neither move data nor synchronize. */
static void call_aside(const Window *w)
{
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Group group;
    MPI_Info info;
    MPI_Aint *size;
    int length, found;
    MTEST_CALL(MPI_Win_get_group(w->win, &group));
    MTEST_CALL(MPI_Group_free(&group));
    MTEST_CALL(MPI_Win_get_info(w->win, &info));
    MTEST_CALL(MPI_Info_free(&info));
    MTEST_CALL(MPI_Win_set_name(w->win, "busy"));
    MTEST_CALL(MPI_Win_get_name(w->win, name, &length));
    MTEST_CALL(MPI_Win_get_attr(w->win, MPI_WIN_SIZE, &size, &found));
    MTEST_CALL(MPI_Win_set_errhandler(w->win, MPI_ERRORS_ARE_FATAL));
}

static void check_calls_aside(WindowKind kind)
{
    const SyncKind syncs[] = {SYNC_FENCE, SYNC_POST_WAIT, SYNC_LOCK_SHARED, SYNC_FLUSH};
    Exchange x = {.calls = calls_all(false), .count = 2, .pattern = pattern_ring};
    Window w, other;
    x.rule = "MPI-5.0 12.5: only its synchronization calls end an epoch";
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
        return;
    for (size_t i = 0; i < MTEST_COUNT(syncs); i++) {
        MTest_Detail("%s", sync_name(syncs[i]));
        exchange_prepare(&x, &w);
        epoch_open(&w, syncs[i]);
        call_aside(&w);
        exchange_issue(&x);
        call_aside(&w);
        if (window_make(&other, kind, MPI_COMM_WORLD, sizeof(int), 1))
            window_free(&other);
        epoch_close(&w);
        exchange_check_origin(&x);
        exchange_finish(&x);
    }
    window_free(&w);
}

enum { SHIFT = 64 };

/* Two windows over the same memory, used one after the other. The second begins `start` bytes in.
 */
static void check_overlapping(int start, int unit)
{
    const char *rule = "MPI-5.0 12.7: fences carry an update from one window to an overlapping one";
    unsigned char sent[SHIFT], got[SHIFT];
    MPI_Win inner;
    Window w;
    if (!window_make(&w, WINDOW_CREATE, MPI_COMM_WORLD, 2 * SHIFT, 1))
        return;
    int next = (w.rank + 1) % w.ranks;
    MTEST_CALL(
        MPI_Win_create(w.memory + start, 2 * SHIFT - start, unit, MPI_INFO_NULL, w.comm, &inner));
    MTest_Fill(sent, SHIFT, w.rank, 0);
    MTest_Poison(got, SHIFT);
    epoch_open(&w, SYNC_FENCE);
    MTEST_CALL(MPI_Put(sent, SHIFT, MPI_BYTE, next, SHIFT, SHIFT, MPI_BYTE, w.win));
    epoch_close(&w);
    MTEST_CALL(MPI_Win_fence(0, inner));
    MTEST_CALL(MPI_Get(got, SHIFT, MPI_BYTE, next, (SHIFT - start) / unit, SHIFT, MPI_BYTE, inner));
    MTEST_CALL(MPI_Win_fence(0, inner));
    MTEST_CHECK_FILLED(got, SHIFT, w.rank, 0, rule);
    MTEST_CHECK_POISON(w.memory, SHIFT, rule);
    MTEST_CALL(MPI_Win_free(&inner));
    window_free(&w);
}

enum { LENT = 256 };

/* The memory is filled before the window is made, and read after it is freed. */
static void lend(const char *name, unsigned char *memory)
{
    const char *rule = "MPI-5.0 12.2.1: a window exposes existing memory";
    int rank = MTest_Rank(), ranks = MTest_Size(), next = (rank + 1) % ranks;
    unsigned char sent[LENT], got[LENT];
    MPI_Win win;
    MTest_Detail("%s", name);
    MTest_Fill(memory, LENT, rank, 0);
    MTest_Fill(sent, LENT, next, 1);
    MTest_Poison(got, LENT);
    MTEST_CALL(MPI_Win_create(memory, LENT, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win));
    MTEST_CALL(MPI_Win_fence(0, win));
    MTEST_CALL(MPI_Get(got, LENT, MPI_BYTE, next, 0, LENT, MPI_BYTE, win));
    MTEST_CALL(MPI_Win_fence(0, win));
    MTEST_CALL(MPI_Put(sent, LENT, MPI_BYTE, next, 0, LENT, MPI_BYTE, win));
    MTEST_CALL(MPI_Win_fence(0, win));
    MTEST_CALL(MPI_Win_free(&win));
    MTEST_CHECK_FILLED(got, LENT, next, 0, rule);
    MTEST_CHECK_FILLED(memory, LENT, rank, 1, rule);
}

static void check_any_memory(void)
{
    static _Alignas(64) unsigned char in_static[LENT];
    _Alignas(64) unsigned char on_stack[LENT];
    if (!window_kind_available(WINDOW_CREATE, MPI_COMM_WORLD))
        return;
    unsigned char *on_heap = MTest_Zeroed(LENT, 1);
    lend("static memory", in_static);
    lend("the stack", on_stack);
    lend("the heap", on_heap);
    free(on_heap);
    MTEST_CALL(MPI_Alloc_mem(LENT, MPI_INFO_NULL, &on_heap));
    lend("MPI_Alloc_mem", on_heap);
    MTEST_CALL(MPI_Free_mem(on_heap));
    for (WindowKind kind = WINDOW_ALLOCATE; kind < WINDOW_KINDS; kind++) {
        Window w;
        if (window_kind_obstacle(kind, MPI_COMM_WORLD) ||
            !window_make(&w, kind, MPI_COMM_WORLD, LENT, 1))
            continue;
        lend(window_kind_name(kind), w.memory);
        window_free(&w);
    }
}

int main(int argc, char **argv)
{
    /* The wait is checked first: a library that puts off the work of one free until the next would
     * synchronize by accident in every later one. */
    const WindowCheck checks[] = {{"free waits for origins", check_free_waits},
                                  {"side by side", check_side_by_side},
                                  {"one after another", check_one_after_another},
                                  {"apart from messages", check_messages_apart},
                                  {"communicator freed first", check_communicator_freed},
                                  {"other calls within an epoch", check_calls_aside}};
    MTest_Init(&argc, &argv);
    window_run_checks(checks, MTEST_COUNT(checks));
    if (MTest_Case("over any memory"))
        check_any_memory();
    if (MTest_Case("overlapping windows"))
        check_overlapping(SHIFT, 1);
    if (MTest_Case("windows with one base and two units"))
        check_overlapping(0, 8);
    return MTest_Done();
}
