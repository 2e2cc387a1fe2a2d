/* The thirty neighbourhood collectives behind one interface. */
#ifndef CALLS_H
#define CALLS_H

#include "graphs.h"

typedef enum { ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV, ALLTOALLW, OPERATIONS } Operation;
typedef enum { BLOCKING, NONBLOCKING, PERSISTENT, MODES } Mode;

typedef struct {
    Operation operation;
    Mode mode;
    bool large;
} Function;

enum { FUNCTIONS = 2 * MODES * OPERATIONS };
Function function_at(int index);
/* Valid until the next call. */
const char *function_name(Function function);
bool has_function(Function function);
/* The same, and if not, reports it as missing. */
bool need_function(Function function);

/* The arguments for sending, or for receiving. A function that takes one count or one type takes
 * the first. Displacements are in the function's own unit. */
typedef struct {
    void *buffer;
    MPI_Count counts[MAX_DEGREE];
    MPI_Aint displacements[MAX_DEGREE];
    MPI_Datatype types[MAX_DEGREE];
    /* Copies for the plain forms, which have to last as long as the request. */
    int small_counts[MAX_DEGREE], small_displacements[MAX_DEGREE];
} Arguments;

void set_block(Arguments *arguments, int index, MPI_Count count, MPI_Aint displacement,
               MPI_Datatype type);

/* Returns the request, or MPI_REQUEST_NULL from a blocking form. */
MPI_Request call(Function function, const Arguments *send, const Arguments *receive, MPI_Comm comm);

#endif
