/* The cost of a window's life: create, fence, put, fence, free. The put, of one byte to the rank
 * itself as in IMB's Window, makes a lazy library really set the window up. The second fence
 * completes it, as freeing demands. */
#include "support.h"

static const char rule[] = "MPI-5.0 12.5.1: a fence completes the puts before it";

enum { MOST_LIVES = 100 };

typedef struct {
    Window window;
    bool with_memory; /* MPI_Alloc_mem and MPI_Free_mem are part of the life */
    int lives;
    /* The memory goes with the window, so each life keeps its byte for the check. */
    unsigned char sent[MOST_LIVES], arrived[MOST_LIVES];
} Lives;

static void prepare(const MTestSample *sample)
{
    Lives *lives = sample->context;
    MTest_Fill(lives->sent, MOST_LIVES, MTest_Rank(), lives->lives++);
    MTest_Poison(lives->arrived, MOST_LIVES);
}

static void live(const MTestSample *sample)
{
    Lives *lives = sample->context;
    Window *window = &lives->window;
    MTestPhases *phases = sample->phases;
    int rank = MTest_Rank();
    for (int i = 0; i < sample->count; i++) {
        MTest_PhaseStart(phases, "create");
        if (lives->with_memory)
            window_get_memory(window);
        window_create(window);
        MTest_PhaseStop(phases, "create");

        if (window->size > 0)
            *window->memory = MTEST_POISON;
        MTest_PhaseStart(phases, "fence");
        MTEST_CALL(MPI_Win_fence(0, window->win));
        MTest_PhaseStop(phases, "fence");

        MTest_PhaseStart(phases, "put and fence");
        if (window->size > 0)
            MTEST_CALL(MPI_Put(&lives->sent[i], 1, MPI_BYTE, rank, window_start(window), 1,
                               MPI_BYTE, window->win));
        MTEST_CALL(MPI_Win_fence(0, window->win));
        MTest_PhaseStop(phases, "put and fence");
        if (window->size > 0)
            lives->arrived[i] = *window->memory;

        MTest_PhaseStart(phases, "free");
        window_free(window);
        if (lives->with_memory)
            window_free_memory(window);
        MTest_PhaseStop(phases, "free");
    }
}

static void verify(const MTestSample *sample)
{
    const Lives *lives = sample->context;
    if (lives->window.size > 0)
        MTEST_CHECK_BYTES(lives->arrived, lives->sent, sample->done, rule);
    MTEST_CHECK(lives->window.win == MPI_WIN_NULL, "MPI-5.0 12.2.5: freeing nulls the handle");
}

static void measure(WindowKind kind, bool with_memory)
{
    for (int i = 0, size; MTest_BenchSize(i, "64,32K,1M", &size); i++) {
        /* Some libraries misplace the next rank's memory after other sizes; rma/ tests that. */
        if ((kind == ALLOCATED || kind == SHARED) && size % 16 != 0)
            continue;
        Lives lives = {.window = {.kind = kind, .size = size}, .with_memory = with_memory};
        if (!with_memory)
            window_get_memory(&lives.window);
        MTest_Measure(&(MTestBenchmark){
            prepare, live, verify, &lives, "bytes", size, .most = MOST_LIVES,
            .parts = {"whole", "create", "fence", "put and fence", "free"}, .whole = "whole"});
        if (!with_memory)
            window_free_memory(&lives.window);
    }
}

int main(int argc, char **argv)
{
    MTest_BenchInit(&argc, &argv);
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
        if (MTest_BenchCase("window, %s", window_names[kind]) && window_is_possible(kind))
            measure(kind, false);
    if (MTest_BenchCase("window, MPI_Alloc_mem + create") && window_is_possible(CREATED))
        measure(CREATED, true);
    MTest_Guideline("window, allocate: whole", "window, MPI_Alloc_mem + create: whole");
    return MTest_Done();
}
