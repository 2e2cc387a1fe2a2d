/* The _c forms with counts and displacements past 2^31, along one edge from rank 0 to rank 1. */
#include "calls.h"

static const char rule[] = "MPI-5.0 8.6: the whole block arrives, at its displacement";

static const size_t huge = ((size_t)1 << 31) + 40, margin = 64, stride = 1000003;

/* Only samples of a block are written and checked: every `stride` bytes back from its last. */
static void write_samples(unsigned char *block, size_t size, int round, bool poison)
{
    for (size_t back = 1; back <= size; back += stride)
        block[size - back] = poison ? MTEST_POISON : MTest_PatternByte(0, round, back);
}

static void check_samples(const unsigned char *block, size_t size, int round)
{
    for (size_t back = 1; back <= size; back += stride)
        if (!MTEST_CHECK_INT(block[size - back], MTest_PatternByte(0, round, back), rule))
            return;
}

static void transfer(Function function, MPI_Comm comm, unsigned char *memory, size_t count,
                     size_t displacement, int round)
{
    const bool sender = MTest_Rank() == 0;
    const bool displaced = function.operation != ALLGATHERV || !sender;
    unsigned char *block = memory + displacement;
    Arguments used = {.buffer = displaced ? memory : block},
              unused = {.buffer = MTest_Zeroed(count, 1)};
    set_block(&used, 0, (MPI_Count)count, (MPI_Aint)displacement, MPI_BYTE);
    set_block(&unused, 0, (MPI_Count)count, 0, MPI_BYTE);
    MTest_Detail("%zu bytes at %zu", count, displacement);
    write_samples(block, count, round, !sender);
    MTest_Poison(block + count, margin);
    MPI_Request request = call(function, sender ? &used : &unused, sender ? &unused : &used, comm);
    if (function.mode == PERSISTENT)
        MTEST_CALL(MPI_Start(&request));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    check_samples(block, count, round);
    MTEST_CHECK_POISON(block + count, margin, rule);
    if (request != MPI_REQUEST_NULL)
        MTEST_CALL(MPI_Request_free(&request));
    free(unused.buffer);
}

int main(int argc, char **argv)
{
    static const Graph edge = {2, 1, {{0, 1, 1}}};
    MTest_Init(&argc, &argv);
    if (MTest_Size() != 2) {
        MTest_Skip("needs 2 ranks");
        return MTest_Done();
    }
    unsigned char *memory = MTest_Zeroed(huge + 2 * margin, 1);
    MPI_Comm comm = make_dist_graph(MPI_COMM_WORLD, &edge, (Distribution){0});
    for (int i = FUNCTIONS / 2; i < FUNCTIONS; i++) {
        const Function function = function_at(i);
        if (MTest_Case("%s, count", function_name(function)) && need_function(function))
            transfer(function, comm, memory, huge, 0, 2 * i);
        if (function.operation != ALLGATHER && function.operation != ALLTOALL &&
            MTest_Case("%s, displacement", function_name(function)) && need_function(function))
            transfer(function, comm, memory, margin, huge, 2 * i + 1);
    }
    MTest_FreeComm(&comm);
    free(memory);
    return MTest_Done();
}
