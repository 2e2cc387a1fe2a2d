/* The cost of a window's life: create, fence, put, fence, free. The put makes a lazy library
 * really set the window up, and the second fence completes it, as freeing demands. */
#include "sampling.h"

static const char rule[] = "MPI-5.0 12.5.1: a fence completes the puts before it";

enum { WINDOW_SIZE = 4096, PUT_SIZE = 8, PUT_OFFSET = 64 };
enum { CREATE, ACCESS, FREE, WHOLE };

static void sample(int round, double seconds[MAX_PHASES], void *context)
{
    int rank = MTest_Rank(), size = MTest_Size();
    unsigned char *memory = context, data[PUT_SIZE];
    MPI_Win win;
    MTest_Poison(memory, WINDOW_SIZE);
    MTest_Fill(data, PUT_SIZE, rank, round);

    double start = perf_now();
    MTEST_CALL(MPI_Win_create(memory, WINDOW_SIZE, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win));
    double created = perf_now();
    MTEST_CALL(MPI_Win_fence(0, win));
    MTEST_CALL(
        MPI_Put(data, PUT_SIZE, MPI_BYTE, (rank + 1) % size, PUT_OFFSET, PUT_SIZE, MPI_BYTE, win));
    MTEST_CALL(MPI_Win_fence(0, win));
    double accessed = perf_now();
    MTEST_CALL(MPI_Win_free(&win));
    double freed = perf_now();

    seconds[CREATE] = created - start;
    seconds[ACCESS] = accessed - created;
    seconds[FREE] = freed - accessed;
    seconds[WHOLE] = freed - start;

    MTest_Detail("sample %d", round);
    MTEST_CHECK_POISON(memory, PUT_OFFSET, rule);
    MTEST_CHECK_FILLED(memory + PUT_OFFSET, PUT_SIZE, (rank + size - 1) % size, round, rule);
    MTEST_CHECK_POISON(memory + PUT_OFFSET + PUT_SIZE, WINDOW_SIZE - PUT_OFFSET - PUT_SIZE, rule);
}

/* Some builds of a library have no transport for a window of one process, and say so. */
static bool lone_window_refused(void *memory)
{
    MPI_Win win;
    if (MTest_Size() > 1)
        return false;
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    int code = MPI_Win_create(memory, WINDOW_SIZE, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (code == MPI_SUCCESS)
        MTEST_CALL(MPI_Win_free(&win));
    return code != MPI_SUCCESS;
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (MTest_Case("life of a window")) {
        void *memory = MTest_Buffer(WINDOW_SIZE, 0);
        const Benchmark life = {
            {"MPI_Win_create", "fence, put, fence", "MPI_Win_free", "whole life"},
            1,
            sample,
            memory};
        if (lone_window_refused(memory))
            MTest_Skip("the library refuses MPI_Win_create on one process");
        else
            perf_measure(&life);
        MTEST_FREE_BUFFER(memory, rule);
    }
    return MTest_Done();
}
