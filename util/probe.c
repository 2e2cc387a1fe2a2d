/* Tells the driver which library the tests were built with, and how many ranks it joined. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    static char library[MPI_MAX_LIBRARY_VERSION_STRING + 1];
    int rank, size, major, minor, length;

    PMPI_Init(&argc, &argv);
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    PMPI_Get_version(&major, &minor);
    PMPI_Get_library_version(library, &length);
    library[strcspn(library, "\n")] = '\0';
    if (rank == 0)
        printf("mpitest probe: %d %d.%d %s\n", size, major, minor, library);
    fflush(stdout);
    PMPI_Finalize();
    return 0;
}
