/* Rank 0 sleeps outside MPI while the others wait for its message. */
#include "mpitest.h"

static void wait_for_ever(void)
{
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    int message;
    MTest_Init(&argc, &argv);
    if (MTest_Rank() == 0)
        wait_for_ever();
    MPI_Recv(&message, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MTest_Done();
}
