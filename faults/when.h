/* Conditional faults in the rows of mechanical.h. */
#ifndef WHEN_H
#define WHEN_H

#include "mechanical.h"
#include "objects.h"

/* Before or after the call: carries out the statements while the fault is active. */
#define WHEN(condition, name, text, ...)                                                           \
    if ((condition) && FAULT_IN(__func__, name, text)) {                                           \
        __VA_ARGS__;                                                                               \
    }

/* For a fault that puts a new communicator in an argument's place. One half goes on each side. */
#define SAVE_COMM(comm) MPI_Comm given = comm;
#define FREE_STAND_IN(comm)                                                                        \
    if ((comm) != given)                                                                           \
        PMPI_Comm_free(&(comm));

/* Before the call: a status of the program's is not written. */
#define DROPS_STATUS                                                                               \
    WHEN(status != MPI_STATUS_IGNORE, "drops_status", "does not write status",                     \
         status = MPI_STATUS_IGNORE)

#endif
