/* Topologies for the neighbourhood collectives, with the caller's neighbours by the model. */
#ifndef NEIGHBORHOODS_H
#define NEIGHBORHOODS_H

#include "graphs.h"

/* Libraries break along these lines, so each has cases of its own. */
typedef enum {
    SIMPLE,          /* none of the following */
    REPEATED_EDGES,  /* in a distributed graph */
    SHORT_CYCLES,    /* periodic dimensions of size 1 or 2 */
    SEVERAL_LOOPS,   /* two periodic dimensions of size 1 */
    UNEQUAL_DEGREES, /* more sources than destinations, or fewer */
    FROM_ANY_EDGES,  /* made by MPI_Dist_graph_create */
    UNCOMMON,        /* duplicates, subgrids, reordered ones, 0 to 5 dimensions, a hub */
    FAMILIES
} Family;

typedef struct {
    char name[64];
    int topology; /* as from MPI_Topo_test */
    /* MPI_COMM_NULL if the topology leaves the caller out. */
    MPI_Comm comm;
    int rank;
    Neighbors sources, destinations;
} Neighborhood;

/* The members of a family, which are made on first use: that is collective over the world. */
int neighborhoods(Family family, const Neighborhood **members);
void free_neighborhoods(void);

#endif
