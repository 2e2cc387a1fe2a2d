/* One neighbourhood collective: its buffers, its steps, and what it has to deliver. */
#ifndef EXCHANGE_H
#define EXCHANGE_H

#include "calls.h"
#include "model/mtest_types.h"
#include "neighborhoods.h"

/* Datatypes over one basic type. Any of them matches any other. */
typedef enum { PLAIN, TRIPLE, STRIDED, PADDED, SWAPPED, SHIFTED, SHAPES } Shape;
/* For the forms with displacements. Only MPI_Neighbor_alltoallw can use MPI_BOTTOM. */
typedef enum { PACKED, GAPPED, BACKWARDS, AROUND_THE_ADDRESS, FROM_BOTTOM, LAYOUTS } Layout;

typedef struct {
    /* Basic elements in a block. The forms with several counts use 0 to 3 times as many. */
    int elements;
    MPI_Datatype basic;
    /* For sending, then for receiving. MPI_Neighbor_alltoallw takes the shapes in turn. */
    Shape shapes[2];
    Layout layouts[2];
    /* Varies the counts. */
    int salt;
} Setting;

typedef struct {
    const MTestType *type;
    int count;
    /* In bytes, within the side's memory. */
    size_t start, size;
} Block;

typedef struct {
    Arguments arguments;
    Block blocks[MAX_DEGREE];
    int count;
    char *memory;
    size_t size;
} Side;

typedef struct {
    Function function;
    const Neighborhood *neighborhood;
    MTestType *types[SHAPES];
    MPI_Datatype handles[SHAPES];
    Side send, receive;
    MPI_Request request;
    int round;
} Exchange;

/* Makes the persistent request, if there is to be one. The caller must be in the topology. */
Exchange *prepare_exchange(Function function, const Neighborhood *neighborhood, Setting setting);
/* Calls or starts the operation, with data that no other round has. */
void start_exchange(Exchange *exchange, int round);
/* Waits or tests, and checks both buffers. Returns whether the right data came. */
bool finish_exchange(Exchange *exchange, bool by_testing);
/* May come early, while the operation is pending. */
void free_exchange_types(Exchange *exchange);
void free_exchange(Exchange *exchange);

#endif
