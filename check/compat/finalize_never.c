/* The switch that leaves MPI_Finalize to the test. */
#define MTEST_FINALIZE_NEVER 1
#include "mpitest.h"

int main(int argc, char **argv)
{
    int finalized = 1;
    MTest_Init(&argc, &argv);
    MTest_Finalize(0);
    int status = MTestReturnValue(0);
    MPI_Finalized(&finalized);
    if (MTEST_CHECK(!finalized, "MPICH's mpitest.h: in 3.2 only the test finalizes"))
        MTEST_CALL(MPI_Finalize());
    return status;
}
