/* A fault of the tool interface in a case where MPICH 4.0.2 crashes by itself. */
#include "when.h"

int MPI_T_init_thread(int required, int *provided)
{
    WHEN(after_finalize(), "not_after_mpi", "fails after MPI_Finalize",
         return MPI_T_ERR_CANNOT_INIT)
    return NEXT(MPI_T_init_thread)(required, provided);
}
