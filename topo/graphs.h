/* Graph topologies in plain C, and the library's answers against them. */
#ifndef GRAPHS_H
#define GRAPHS_H

#include "ranks.h"

enum { MAX_DEGREE = 64, MAX_EDGES = 12 * MTEST_MAX_MEMBERS };

typedef struct {
    int from, to, weight;
} Edge;

typedef struct {
    int nodes, count;
    Edge edges[MAX_EDGES];
} Graph;

/* Those before FIRST_REPEATING have at most one edge from one node to another. */
typedef enum {
    RING,
    STAR,
    COMPLETE,
    SCATTERED,
    NO_EDGES,
    REPEATED,
    SCATTERED_REPEATED,
    HUB,
    PATTERNS,
    FIRST_REPEATING = REPEATED
} Pattern;
extern const char *const pattern_names[];

/* The edges come in random order, with random weights. */
Graph draw_graph(Pattern pattern, int nodes, bool symmetric, MTestRandom *random);

/* The edges at one node, in the graph's order. */
typedef struct {
    int count, ranks[MAX_DEGREE], weights[MAX_DEGREE];
} Neighbors;
Neighbors sources_of(const Graph *graph, int node);
Neighbors destinations_of(const Graph *graph, int node);

/* The arguments of MPI_Graph_create. */
typedef struct {
    int index[MTEST_MAX_MEMBERS], edges[MAX_EDGES];
} Adjacency;
Adjacency adjacency_of(const Graph *graph);

MPI_Comm make_graph(MPI_Comm parent, const Graph *graph, int reorder);
/* Every query, for every node. Local. */
void check_graph(MPI_Comm comm, const Graph *graph);

/* Who tells the library of an edge of a distributed graph. */
typedef enum { BY_BOTH_ENDS, BY_SOURCE, BY_DESTINATION, BY_LAST_RANK, BY_ANYONE } Teller;

typedef struct {
    /* BY_BOTH_ENDS is MPI_Dist_graph_create_adjacent. */
    Teller teller;
    bool weighted, with_info;
    int reorder;
} Distribution;

MPI_Comm make_dist_graph(MPI_Comm parent, const Graph *graph, Distribution how);
/* The degrees, and the whole lists. Returns whether they are right. Local. */
bool check_dist_graph(MPI_Comm comm, const Graph *graph, Distribution how);

/* MPI_Dist_graph_neighbors, with `in->count` and `out->count` as the room. What the call leaves
 * alone is poison. Returns whether the call succeeded. */
bool query_neighbors(MPI_Comm comm, Neighbors *in, bool in_weights, Neighbors *out,
                     bool out_weights);

#endif
