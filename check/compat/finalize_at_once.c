/* The switch that makes MTest_Finalize finalize MPI itself. */
#define MTEST_FINALIZE_AT_ONCE 1
#include "mpitest.h"

int main(int argc, char **argv)
{
    int finalized = 0;
    MTest_Init(&argc, &argv);
    MTest_Finalize(0);
    MPI_Finalized(&finalized);
    MTEST_CHECK(finalized, "MPICH's mpitest.h: in 4.0 MTest_Finalize finalizes");
    return MTestReturnValue(0);
}
