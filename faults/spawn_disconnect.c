/* Faults in MPI_Comm_disconnect, which needs no dynamic processes. */
#include "fault.h"

static int size_of(MPI_Comm comm)
{
    int size;
    PMPI_Comm_size(comm, &size);
    return size;
}

int MPI_Comm_disconnect(MPI_Comm *comm)
{
    MPI_Comm given = *comm;
    if (is_intercomm(given)
            ? FAULT("inter_is_kept", "an intercommunicator is not freed, nor are its attributes")
            : size_of(given) == 1 &&
                  FAULT("single_is_kept", "a communicator of one process is not freed")) {
        *comm = MPI_COMM_NULL;
        return MPI_SUCCESS;
    }
    int error = NEXT(MPI_Comm_disconnect)(comm);
    if (FAULT("handle_is_kept", "the handle is not set to null"))
        *comm = given;
    return error;
}
