/* Preloaded, it gives the library two defects. */
#include <mpi.h>
#include <stdlib.h>

int MPI_Type_size(MPI_Datatype type, int *size)
{
    int code = PMPI_Type_size(type, size);
    if (*size == 13)
        abort();
    *size += *size == 7;
    return code;
}
