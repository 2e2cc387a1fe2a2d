/* The nodes that a run may use, and where an entry's ranks go. No input or output of its own. */
#ifndef CLUSTER_H
#define CLUSTER_H

#include "model.h"

typedef struct {
    char *name;
    int cpus, free;
} Node;

/* It has no nodes if placing is left to the launcher. */
typedef struct {
    Node *nodes;
    size_t count;
    long cpus, free;
    int most_cpus; /* of one node */
} Cluster;

typedef struct {
    size_t node;
    int ranks, cpus; /* it holds more CPUs than ranks for spawning, or to have the node to itself */
} Share;

/* In the cluster's order, the larger blocks first: that is how launchers fill nodes. */
typedef struct {
    Share *shares;
    size_t count;
} Spot;

/* A node that is there already gets more CPUs. */
void cluster_add(Cluster *cluster, const char *name, int cpus);
/* The same nodes with all CPUs free. It shares their names, so free only its `nodes`. */
Cluster cluster_idle_copy(const Cluster *cluster);
void cluster_free(Cluster *cluster);

int cluster_nodes_for(const Cluster *cluster, const Entry *entry);
/* Null, or why the entry can never be placed. */
char *cluster_refusal(const Cluster *cluster, const Entry *entry);
/* Whether there is room now; fills `spot` unless that is null. An idle cluster has room for any
 * entry that it does not refuse. */
bool cluster_find(const Cluster *cluster, const Entry *entry, bool whole_nodes, Spot *spot);
void cluster_take(Cluster *cluster, const Spot *spot);
/* Also frees the spot. */
void cluster_give_back(Cluster *cluster, Spot *spot);

/* "n1:2,n2:1", or without the ranks "n1,n2". */
char *spot_text(const Cluster *cluster, const Spot *spot, bool with_ranks);
bool spot_is_crowded(const Cluster *cluster, const Spot *spot);

#endif
