/* Rank 0 sleeps outside MPI while the others wait for its message, rank 3 in a second thread. */
#include "mtest_scratch.h"
#include "mtest_thread.h"

static void wait_for_ever(void)
{
    for (;;)
        pause();
}

static void receive(int thread)
{
    MPI_Recv(&thread, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int provided;
    MTest_PrepareScratch();
    MTest_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    if (MTest_Rank() == 0)
        wait_for_ever();
    else if (MTest_Rank() == 3)
        MTest_InThreads(1, receive);
    else
        receive(0);
    return MTest_Done();
}
