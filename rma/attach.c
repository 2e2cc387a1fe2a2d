/* Regions come and go in a dynamic window, and are reached by their addresses. */
#include "call.h"
#include "fixture.h"

static const char rule[] = "MPI-5.0 12.2.4: attached memory is reached at its address";
static const char kept_rule[] = "MPI-5.0 12.2.4: attaching and detaching leave memory as it is";

enum { REGIONS = 30 };

/* A region of size 0 is one that is not attached at the moment. */
typedef struct {
    unsigned char *memory;
    size_t size;
} Region;

static void attach(const Window *w, Region *region, void *memory, size_t size)
{
    *region = (Region){memory, size};
    MTest_Fill(memory, size, w->rank, w->round - 1);
    MTEST_CALL(MPI_Win_attach(w->win, memory, size));
    MTEST_CHECK_FILLED(memory, size, w->rank, w->round - 1, kept_rule);
}

static void detach(const Window *w, Region *region)
{
    unsigned char *before = memcpy(MTest_Zeroed(region->size + 1, 1), region->memory, region->size);
    MTEST_CALL(MPI_Win_detach(w->win, region->memory));
    MTEST_CHECK_BYTES(region->memory, before, region->size, kept_rule);
    free(before);
    region->size = 0;
}

/* The put or the get; for every third number, the accumulate that does the same. */
static const Call *plain_call(Effect effect, int number)
{
    const Call *call = calls_all(false).first;
    while (call->effect != effect || call_is_atomic(call) != (number % 3 == 2))
        call++;
    return call;
}

/* Swaps the whole of each of the next rank's regions for new contents. Sizes are alike on all. */
static void check_regions(Window *w, const Region *regions, int count)
{
    int next = (w->rank + 1) % w->ranks, previous = (w->rank + w->ranks - 1) % w->ranks;
    MPI_Aint own[REGIONS] = {0}, theirs[REGIONS];
    unsigned char *fetched[REGIONS], *sent[REGIONS];
    int round = w->round += 2 * REGIONS, visit = round / (2 * REGIONS);
    for (int i = 0; i < count; i++) {
        MTEST_CALL(MPI_Get_address(regions[i].memory, &own[i]));
        MTest_Fill(regions[i].memory, regions[i].size, w->rank, round + i);
        fetched[i] = MTest_Buffer(regions[i].size, 0);
        sent[i] = MTest_Buffer(regions[i].size, 0);
        MTest_Fill(sent[i], regions[i].size, next, round + REGIONS + i);
    }
    MTEST_CALL(MPI_Sendrecv(own, count, MPI_AINT, previous, 0, theirs, count, MPI_AINT, next, 0,
                            w->comm, MPI_STATUS_IGNORE));
    for (int pass = 0; pass < 2; pass++) {
        epoch_open(w, (pass + visit) % 2 ? SYNC_FENCE : SYNC_LOCK_ALL);
        for (int i = 0; i < count; i++) {
            Arguments a = call_arguments(regions[i].size, MPI_BYTE, next, theirs[i]);
            a.origin = sent[i];
            a.result = fetched[i];
            if (regions[i].size > 0)
                call_issue(plain_call(pass == 0 ? EFFECT_KEEP : EFFECT_REPLACE, i + visit), &a,
                           w->win);
        }
        epoch_close(w);
    }
    for (int i = 0; i < count; i++) {
        MTest_Detail("visit %d, region %d", visit, i);
        MTEST_CHECK_FILLED(fetched[i], regions[i].size, next, round + i, rule);
        MTEST_CHECK_FILLED(regions[i].memory, regions[i].size, w->rank, round + REGIONS + i, rule);
        MTEST_FREE_BUFFER(fetched[i], rule);
        MTEST_FREE_BUFFER(sent[i], rule);
    }
}

/* Detaching the first, a middle and the last region leaves the others attached. */
static void check_many(Window *w)
{
    Region regions[REGIONS];
    for (int i = 0; i < REGIONS; i++)
        attach(w, &regions[i], MTest_Buffer(1 + i * i * 8, i), 1 + i * i * 8);
    check_regions(w, regions, REGIONS);
    const int leaving[] = {0, REGIONS / 2, REGIONS - 1};
    for (size_t i = 0; i < MTEST_COUNT(leaving); i++) {
        detach(w, &regions[leaving[i]]);
        check_regions(w, regions, REGIONS);
    }
    for (int i = 0; i < REGIONS; i++) {
        if (regions[i].size > 0)
            detach(w, &regions[i]);
        MTEST_FREE_BUFFER(regions[i].memory, rule);
    }
}

static void check_again(Window *w)
{
    const size_t sizes[] = {100, 100, 20000, 8, 5000};
    unsigned char *memory = MTest_Buffer(20000, 0);
    for (size_t i = 0; i < MTEST_COUNT(sizes); i++) {
        Region region;
        attach(w, &region, memory + (i == 4 ? 4 : 0), sizes[i]);
        check_regions(w, &region, 1);
        detach(w, &region);
    }
    MTEST_FREE_BUFFER(memory, rule);
}

/* A detached region gives up its place in the library's table. */
static void check_turnover(Window *w)
{
    enum { TURNS = 1100, SIZE = 16 };
    unsigned char *memory = MTest_Buffer(TURNS * SIZE, 0);
    Region regions[2];
    attach(w, &regions[0], memory, SIZE);
    for (int turn = 1; turn < TURNS; turn++) {
        attach(w, &regions[1], memory + turn * SIZE, SIZE);
        if (turn % 270 == 0)
            check_regions(w, regions, 2);
        detach(w, &regions[1]);
    }
    detach(w, &regions[0]);
    MTEST_FREE_BUFFER(memory, rule);
}

/* Regions that touch do not overlap. They are attached in every order. */
static void check_adjacent(Window *w)
{
    enum { SIZE = 24 };
    unsigned char *memory = MTest_Buffer(3 * SIZE, 0);
    Region regions[3];
    for (int order = 0; order < 6; order++) {
        int first = order % 3, step = 1 + order / 3;
        for (int i = first, turn = 0; turn < 3; turn++, i = (i + step) % 3)
            attach(w, &regions[i], memory + i * SIZE, SIZE);
        check_regions(w, regions, 3);
        detach(w, &regions[(first + 1) % 3]);
        check_regions(w, regions, 3);
        detach(w, &regions[first]);
        detach(w, &regions[(first + 2) % 3]);
    }
    MTEST_FREE_BUFFER(memory, rule);
}

static void check_storage_kinds(Window *w)
{
    static unsigned char in_static[300];
    unsigned char on_stack[300], *from_mpi = NULL;
    Region regions[3];
    MTEST_CALL(MPI_Alloc_mem(300, MPI_INFO_NULL, &from_mpi));
    attach(w, &regions[0], on_stack, sizeof on_stack);
    attach(w, &regions[1], in_static, sizeof in_static);
    attach(w, &regions[2], from_mpi, 300);
    check_regions(w, regions, 3);
    for (int i = 0; i < 3; i++)
        detach(w, &regions[i]);
    MTEST_CALL(MPI_Free_mem(from_mpi));
}

/* Freeing the second window detaches the memory from it, and from it only. */
static void check_two_windows(Window *w)
{
    unsigned char *memory = MTest_Buffer(64, 0);
    Region region;
    attach(w, &region, memory, 64);
    for (int i = 0; i < 2; i++) {
        Window other;
        if (!window_make(&other, WINDOW_DYNAMIC, w->comm, 0, 1))
            break;
        attach(&other, &region, memory, 64);
        check_regions(&other, &region, 1);
        window_free(&other);
        check_regions(w, &region, 1);
    }
    detach(w, &region);
    MTEST_FREE_BUFFER(memory, rule);
}

/* One rank attaches and detaches, inside an epoch, while the others wait for its messages. */
static void check_local(Window *w)
{
    int origin = (w->rank + w->ranks - 1) % w->ranks, next = (w->rank + 1) % w->ranks;
    epoch_open(w, SYNC_LOCK_ALL);
    for (int turn = 0; turn < 2 * w->ranks; turn++) {
        int owner = turn % w->ranks, value = turn + 1, *cell = MTest_Buffer(sizeof *cell, 0);
        MPI_Aint address = 0;
        if (w->rank == owner) {
            MTEST_CALL(MPI_Win_attach(w->win, cell, sizeof *cell));
            MTEST_CALL(MPI_Win_sync(w->win));
            MTEST_CALL(MPI_Get_address(cell, &address));
        }
        MTEST_CALL(MPI_Bcast(&address, 1, MPI_AINT, owner, w->comm));
        if (next == owner) {
            MTEST_CALL(MPI_Put(&value, 1, MPI_INT, owner, address, 1, MPI_INT, w->win));
            MTEST_CALL(MPI_Win_flush(owner, w->win));
        }
        MTEST_CALL(MPI_Barrier(w->comm));
        if (w->rank == owner) {
            MTest_Detail("put by rank %d", origin);
            MTEST_CALL(MPI_Win_sync(w->win));
            MTEST_CALL(MPI_Win_detach(w->win, cell));
            MTEST_CHECK_INT(*cell, value, rule);
        }
        MTEST_FREE_BUFFER(cell, rule);
    }
    epoch_close(w);
}

static bool takes_size_zero(const Window *w)
{
    char byte = 0;
    MTEST_CALL(MPI_Win_set_errhandler(w->win, MPI_ERRORS_RETURN));
    int taken = MPI_Win_attach(w->win, &byte, 0) == MPI_SUCCESS &&
                MPI_Win_detach(w->win, &byte) == MPI_SUCCESS;
    MTEST_CALL(MPI_Win_set_errhandler(w->win, MPI_ERRORS_ARE_FATAL));
    MTEST_CALL(MPI_Allreduce(MPI_IN_PLACE, &taken, 1, MPI_INT, MPI_LAND, w->comm));
    return taken;
}

static void check_size_zero(Window *w)
{
    /* MPI 3.1 neither allows nor forbids it. MPI 4.1 calls the size nonnegative. */
    if (!MTest_Claims(4, 1) && !takes_size_zero(w)) {
        MTEST_ADVISE("MPI-5.0 12.2.4: the size of a region may be 0",
                     "attaching or detaching such a region fails");
        return;
    }
    unsigned char *memory = MTest_Buffer(128, 0);
    Region regions[2];
    attach(w, &regions[0], memory, 0);
    attach(w, &regions[1], memory + 64, 64);
    check_regions(w, regions, 2);
    detach(w, &regions[0]);
    check_regions(w, regions, 2);
    detach(w, &regions[1]);
    MTEST_FREE_BUFFER(memory, rule);
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*run)(Window *);
    } checks[] = {{"many regions", check_many},
                  {"the same address again", check_again},
                  {"many regions in turn", check_turnover},
                  {"adjacent regions", check_adjacent},
                  {"stack, static and MPI memory", check_storage_kinds},
                  {"one region in two windows", check_two_windows},
                  {"attach and detach are local", check_local},
                  {"a region of size 0", check_size_zero}};
    MTest_Init(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(checks); i++) {
        Window w;
        if (MTest_Case("%s", checks[i].name) &&
            window_make(&w, WINDOW_DYNAMIC, MPI_COMM_WORLD, 0, 1)) {
            checks[i].run(&w);
            window_free(&w);
        }
    }
    return MTest_Done();
}
