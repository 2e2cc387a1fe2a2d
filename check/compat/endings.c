/* MPICH's three endings. The argument says who finalizes MPI: own, return or exit. */
#include "mpitest.h"

static const char rule[] = "MPICH's mpitest.h: MPI is finalized once, however the test ends";

static bool finalized(void)
{
    int flag = 0;
    MPI_Finalized(&flag);
    return flag;
}

static void check_last(void)
{
    if (!MTEST_CHECK(finalized(), rule))
        _exit(1);
}

int main(int argc, char **argv)
{
    /* Not MTest_Init: nothing may depend on it. */
    MTEST_CALL(MPI_Init(&argc, &argv));
    const char *ending = argc > 1 ? argv[1] : "exit";
    /* Handlers run in reverse order, so this one follows the library's. */
    atexit(check_last);
    MTest_Finalize(0);
    MTEST_CHECK(!finalized(), rule);

    if (strcmp(ending, "own") == 0) {
        MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
        MTEST_CALL(MPI_Finalize());
    } else if (strcmp(ending, "return") == 0) {
        MTEST_CHECK_INT(MTestReturnValue(0), 0, rule);
        MTEST_CHECK(finalized(), rule);
        MTEST_CHECK_INT(MTestReturnValue(2), 1, rule);
    }
    return 0;
}
