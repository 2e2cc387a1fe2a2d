/* Every collective call, in each of its forms, behind one set of arguments. */
#ifndef CALLS_H
#define CALLS_H

#include "mpitest.h"

typedef enum {
    BCAST,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER_BLOCK,
    REDUCE_SCATTER,
    SCAN,
    EXSCAN,
    KINDS,
    /* These two lack some forms, so the sweeps over kinds leave them out. */
    BARRIER = KINDS,
    REDUCE_LOCAL
} Kind;

typedef enum { BLOCKING, NONBLOCKING, PERSISTENT, FORMS } Form;

typedef struct {
    Kind kind;
    Form form;
    bool large; /* the _c form */
} Function;

enum {
    FROM_ROOT = 1 << 0,
    TO_ROOT = 1 << 1,
    ROOTED = FROM_ROOT | TO_ROOT,
    SENDS_EACH = 1 << 2,    /* the send buffer has a block for each peer */
    RECEIVES_EACH = 1 << 3, /* and so has the receive buffer */
    VARYING = 1 << 4,       /* there is an array of counts */
    REDUCES = 1 << 5,
    SHARES = 1 << 6, /* the result of the reduction is scattered */
    PREFIX = 1 << 7
};

/* Whether the kind has any of the traits. */
bool kind_is(Kind kind, unsigned traits);
const char *kind_rule(Kind kind);

/* Valid until the next call. */
const char *function_name(Function function);
bool function_exists(Function function);
/* The same, and if not, reports the function as missing. */
bool function_needed(Function function);
/* How many of the kind's functions the library has, and each of them, counting round and round. */
int variant_count(void);
Function variant(Kind kind, int number);

/* The send or the receive arguments. Each function takes those that it needs. */
typedef struct {
    void *buffer;
    MPI_Count count;
    int *counts, *displs;
    MPI_Count *counts_c;
    MPI_Aint *displs_c;
    MPI_Datatype type, *types;
} Side;

/* A broadcast takes the receive side. A reduction takes only its send buffer from the other. */
typedef struct {
    Side send, receive;
    MPI_Op op;
    int root;
    MPI_Comm comm;
    MPI_Info info;
} Arguments;

/* Returns the error code. A persistent operation is not started. */
int invoke(Function function, const Arguments *arguments, MPI_Request *request);
void invoke_and_complete(Function function, const Arguments *arguments);

#endif
