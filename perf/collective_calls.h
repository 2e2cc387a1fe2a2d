/* The common collectives, and the compositions that do the same jobs. */
#ifndef PERF_COLLECTIVE_CALLS_H
#define PERF_COLLECTIVE_CALLS_H

#include "support.h"

typedef enum {
    BARRIER,
    NEW_COMMUNICATOR,
    /* These move data. */
    BROADCAST,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLTOALL,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER,
    SCAN,
    JOBS
} Job;

/* Each buffer holds a block of `n` floats for every rank. */
typedef struct {
    float *in, *out, *spare;
    int n, rank, ranks, root;
    int *counts, *starts;
    int new_rank; /* in the new communicator */
} Blocks;

typedef struct {
    Job job;
    const char *name;
    int (*call)(Blocks *);
} Collective;

/* The first of each job is its own call, and the others should not beat it. Ends without a name. */
extern const Collective collectives[];

#endif
