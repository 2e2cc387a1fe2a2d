/* A completion call waits for a get even while the target is busy outside MPI. The pauses only give
 * a faulty library its chance to return early. */
#include "script.h"

#include <time.h>

static const char rule[] = "MPI-5.0 12.7: the synchronization call completes a get at the origin";

enum { ORIGIN, TARGET, CROWD, FLOOD = 300 };

static void pause_for(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

static void put_byte(const Window *w, size_t offset)
{
    static const unsigned char byte = 1;
    MTEST_CALL(
        MPI_Put(&byte, 1, MPI_BYTE, TARGET, window_disp(w, TARGET, offset), 1, MPI_BYTE, w->win));
}

/* Either a third rank fills the target's queue before the get, or the origin puts after it. */
static void check(WindowKind kind, SyncKind sync, bool crowded)
{
    static unsigned char fetched[8];
    Window w;
    if (MTest_Size() <= (crowded ? CROWD : TARGET)) {
        MTest_Skip("needs more processes");
        return;
    }
    if (!window_make(&w, kind, MPI_COMM_WORLD, sizeof fetched + FLOOD, 1))
        return;
    w.unaided = true;
    MTest_Fill(w.memory, sizeof fetched, w.rank, sync);
    MTest_Poison(fetched, sizeof fetched);
    epoch_open(&w, sync);
    MTEST_CALL(MPI_Barrier(w.comm));
    if (w.rank == TARGET)
        pause_for(5);
    for (int i = 0; crowded && w.rank == CROWD && i < FLOOD; i++)
        put_byte(&w, sizeof fetched + i);
    if (w.rank == ORIGIN) {
        pause_for(2);
        MTEST_CALL(MPI_Get(fetched, sizeof fetched, MPI_BYTE, TARGET, window_disp(&w, TARGET, 0),
                           sizeof fetched, MPI_BYTE, w.win));
        if (!crowded)
            put_byte(&w, sizeof fetched);
    }
    epoch_complete(&w);
    if (w.rank == ORIGIN)
        MTEST_CHECK_FILLED(fetched, sizeof fetched, TARGET, sync, rule);
    epoch_close(&w);
    window_free(&w);
}

int main(int argc, char **argv)
{
    const SyncKind syncs[] = {SYNC_POST_WAIT, SYNC_LOCK_ALL,    SYNC_FLUSH,
                              SYNC_FLUSH_ALL, SYNC_FLUSH_LOCAL, SYNC_FLUSH_LOCAL_ALL};
    MTest_Init(&argc, &argv);
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
        for (size_t i = 0; i < MTEST_COUNT(syncs); i++)
            for (int crowded = 0; crowded < 2; crowded++)
                if (MTest_Case("%s, %s, %s", window_kind_name(kind), sync_name(syncs[i]),
                               crowded ? "crowded target" : "a put follows"))
                    check(kind, syncs[i], crowded);
    run_drawn_programs(
        &(Style){"gets under flush_local", MODE_LOCK_ALL, .flushes_gets_locally = true});
    return MTest_Done();
}
