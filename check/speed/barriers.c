/* A program that knows nothing of mpitest and does nothing but wait. */
#include <mpi.h>
#include <stdio.h>

enum { BARRIERS = 4000 };

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < BARRIERS; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    if (rank == 0)
        puts(" No Errors");
    return 0;
}
