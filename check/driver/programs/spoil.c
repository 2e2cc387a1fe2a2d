/* Preloaded into the benchmarks by benchmarks.bats: calls that do too little, or end the job. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>

int MPI_Put(const void *data, int count, MPI_Datatype type, int rank, MPI_Aint at, int target_count,
            MPI_Datatype target_type, MPI_Win win)
{
    return PMPI_Put(data, count - 1, type, rank, at, target_count - 1, target_type, win);
}

int MPI_Ssend(const void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm)
{
    return PMPI_Ssend(data, count - 1, type, rank, tag, comm);
}

int MPI_Scan(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    return PMPI_Scan(in, out, count - 1, type, op, comm);
}

int MPI_Type_delete_attr(MPI_Datatype type, int key)
{
    (void)type, (void)key;
    return MPI_SUCCESS;
}

int MPI_File_read_at(MPI_File file, MPI_Offset at, void *data, int count, MPI_Datatype type,
                     MPI_Status *status)
{
    if (getenv("SPOIL_BY_SIGKILL"))
        raise(SIGKILL);
    return PMPI_File_read_at(file, at, data, count - 1, type, status);
}
