/* mpicolltest.h: each wrapper with both signatures, blocking and not. */
#include "mpicolltest.h"
#include "mpitest.h"

static const char rule[] =
    "MPICH's mpicolltest.h: a wrapper is the collective, or its start and a wait";

static int waits, size, *ones, *places, *offsets, *sent, *got;
static MPI_Datatype *types;

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    waits++;
    return PMPI_Wait(request, status);
}

static void reset(void)
{
    for (int i = 0; i < size; i++)
        got[i] = sent[i] = 100 * MTest_Rank() + i + 1;
    waits = 0;
}

/* Rank 0 gets nothing defined from an exclusive scan, so its result is never compared. */
static void compare(int code, const int *expected, int expected_waits)
{
    MTEST_CHECK_INT(code, MPI_SUCCESS, rule);
    MTEST_CHECK_INT(waits, expected_waits, rule);
    if (MTest_Rank() > 0)
        MTEST_CHECK_BYTES(got, expected, size * sizeof *got, rule);
    reset();
}

#define CHECK_WRAPPER(name, ...)                                                                   \
    if (MTest_Case(#name)) {                                                                       \
        reset();                                                                                   \
        MTEST_CALL(MPI_##name(__VA_ARGS__));                                                       \
        memcpy(expected, got, size * sizeof *got);                                                 \
        reset();                                                                                   \
        compare(MTest_##name(__VA_ARGS__), expected, 0);                                           \
        compare(MTest_##name(1, __VA_ARGS__), expected, 0);                                        \
        compare(MTest_##name(0, __VA_ARGS__), expected, 1);                                        \
    }

static void check_wrappers(int *expected)
{
    MPI_Comm world = MPI_COMM_WORLD;
    int root = size - 1;
    CHECK_WRAPPER(Barrier, world)
    CHECK_WRAPPER(Bcast, got, 1, MPI_INT, root, world)
    CHECK_WRAPPER(Gather, sent, 1, MPI_INT, got, 1, MPI_INT, root, world)
    CHECK_WRAPPER(Gatherv, sent, 1, MPI_INT, got, ones, places, MPI_INT, root, world)
    CHECK_WRAPPER(Scatter, sent, 1, MPI_INT, got, 1, MPI_INT, root, world)
    CHECK_WRAPPER(Scatterv, sent, ones, places, MPI_INT, got, 1, MPI_INT, root, world)
    CHECK_WRAPPER(Allgather, sent, 1, MPI_INT, got, 1, MPI_INT, world)
    CHECK_WRAPPER(Allgatherv, sent, 1, MPI_INT, got, ones, places, MPI_INT, world)
    CHECK_WRAPPER(Alltoall, sent, 1, MPI_INT, got, 1, MPI_INT, world)
    CHECK_WRAPPER(Alltoallv, sent, ones, places, MPI_INT, got, ones, places, MPI_INT, world)
    CHECK_WRAPPER(Alltoallw, sent, ones, offsets, types, got, ones, offsets, types, world)
    CHECK_WRAPPER(Reduce, sent, got, 1, MPI_INT, MPI_SUM, root, world)
    CHECK_WRAPPER(Allreduce, sent, got, 1, MPI_INT, MPI_SUM, world)
    CHECK_WRAPPER(Reduce_scatter, sent, got, ones, MPI_INT, MPI_SUM, world)
    CHECK_WRAPPER(Reduce_scatter_block, sent, got, 1, MPI_INT, MPI_SUM, world)
    CHECK_WRAPPER(Scan, sent, got, 1, MPI_INT, MPI_SUM, world)
    CHECK_WRAPPER(Exscan, sent, got, 1, MPI_INT, MPI_SUM, world)
}

int main(int argc, char **argv)
{
    int *expected, **arrays[] = {&ones, &places, &offsets, &sent, &got, &expected};
    MTest_Init(&argc, &argv);
    size = MTest_Size();
    for (size_t i = 0; i < MTEST_COUNT(arrays); i++)
        *arrays[i] = MTest_Zeroed(size, sizeof(int));
    types = MTest_Zeroed(size, sizeof *types);
    for (int i = 0; i < size; i++) {
        ones[i] = 1;
        places[i] = size - 1 - i;
        offsets[i] = places[i] * (int)sizeof(int);
        types[i] = MPI_INT;
    }
    check_wrappers(expected);
    if (MTest_Case("a failed start is not waited for")) {
        reset();
        MTEST_CHECK_INT(mtest_coll_wait(MPI_ERR_ROOT), MPI_ERR_ROOT, rule);
        MTEST_CHECK_INT(waits, 0, rule);
    }
    for (size_t i = 0; i < MTEST_COUNT(arrays); i++)
        free(*arrays[i]);
    free(types);
    return MTest_Done();
}
