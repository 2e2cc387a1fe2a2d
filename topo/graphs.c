#include "graphs.h"

#include <limits.h>

const char *const pattern_names[] = {"ring",     "star",           "complete",          "scattered",
                                     "no edges", "repeated edges", "scattered repeats", "hub"};

/* Edges join only nodes that are this near, which bounds the degrees. */
enum { REACH = 5 };

static int multiplicity(Pattern pattern, int from, int to, int nodes, MTestRandom *random)
{
    const bool near = abs(from - to) <= REACH, next = to == (from + 1) % nodes;
    switch (pattern) {
    case RING:
        return next;
    case STAR: /* The last node is isolated, and one has only an edge in. */
        return near && to != nodes - 1 && (from == 0 ? to > 0 : to == 0 && from < nodes - 2);
    case COMPLETE:
        return near;
    case SCATTERED:
        return near && MTest_RandomInt(random, 0, 1);
    case REPEATED:
        return 3 * next + 2 * (from == to);
    case SCATTERED_REPEATED:
        return abs(from - to) <= 2 ? MTest_RandomInt(random, 0, 2) : 0;
    case HUB: /* Repeats give one node a high degree even among few. */
        return from == 0 && to <= 3 ? 13 : to == 0 && from <= 2 ? 11 : 0;
    default:
        return 0;
    }
}

static void insert_anywhere(Graph *graph, int from, int to, MTestRandom *random)
{
    const int weights[] = {0, 1, INT_MAX, 1000 + graph->count, 70000 + graph->count};
    const int at = MTest_RandomInt(random, 0, graph->count);
    graph->edges[graph->count++] = graph->edges[at];
    graph->edges[at] = (Edge){from, to, weights[MTest_RandomInt(random, 0, 4)]};
}

Graph draw_graph(Pattern pattern, int nodes, bool symmetric, MTestRandom *random)
{
    Graph graph = {.nodes = nodes};
    for (int low = 0; low < nodes; low++)
        for (int high = low; high < nodes; high++) {
            int up = multiplicity(pattern, low, high, nodes, random);
            int down = low < high ? multiplicity(pattern, high, low, nodes, random) : 0;
            if (symmetric && low < high)
                up = down = up ? up : down;
            while (up-- > 0)
                insert_anywhere(&graph, low, high, random);
            while (down-- > 0)
                insert_anywhere(&graph, high, low, random);
        }
    return graph;
}

static Neighbors neighbors_of(const Graph *graph, int node, bool outgoing)
{
    Neighbors neighbors = {0};
    for (const Edge *edge = graph->edges; edge < graph->edges + graph->count; edge++)
        if ((outgoing ? edge->from : edge->to) == node) {
            neighbors.ranks[neighbors.count] = outgoing ? edge->to : edge->from;
            neighbors.weights[neighbors.count++] = edge->weight;
        }
    return neighbors;
}

Neighbors sources_of(const Graph *graph, int node)
{
    return neighbors_of(graph, node, false);
}

Neighbors destinations_of(const Graph *graph, int node)
{
    return neighbors_of(graph, node, true);
}

Adjacency adjacency_of(const Graph *graph)
{
    Adjacency adjacency = {0};
    for (int node = 0, count = 0; node < graph->nodes; node++) {
        const Neighbors out = destinations_of(graph, node);
        memcpy(adjacency.edges + count, out.ranks, out.count * sizeof(int));
        adjacency.index[node] = count += out.count;
    }
    return adjacency;
}

MPI_Comm make_graph(MPI_Comm parent, const Graph *graph, int reorder)
{
    const Adjacency adjacency = adjacency_of(graph);
    int *index = input_ints(adjacency.index, graph->nodes);
    int *edges = input_ints(adjacency.edges, graph->count);
    MPI_Comm comm = UNSET_COMM;
    MTEST_CALL(MPI_Graph_create(parent, graph->nodes, index, edges, reorder, &comm));
    release_input(edges, adjacency.edges, graph->count);
    release_input(index, adjacency.index, graph->nodes);
    return comm;
}

static void check_whole_graph(MPI_Comm comm, const Graph *graph, int spare)
{
    static const char rule[] = "MPI-5.0 8.5.5: the graph is returned as it was given";
    const Adjacency expected = adjacency_of(graph);
    int nodes = UNSET, count = UNSET;
    int *index = output_ints(graph->nodes + spare), *edges = output_ints(graph->count + spare);
    MTEST_CALL(MPI_Graphdims_get(comm, &nodes, &count));
    MTEST_CHECK_INT(nodes, graph->nodes, rule);
    MTEST_CHECK_INT(count, graph->count, rule);
    MTEST_CALL(MPI_Graph_get(comm, graph->nodes + spare, graph->count + spare, index, edges));
    CHECK_INTS(index, expected.index, graph->nodes, rule);
    CHECK_INTS(edges, expected.edges, graph->count, rule);
    MTEST_FREE_BUFFER(edges, rule);
    MTEST_FREE_BUFFER(index, rule);
}

static void check_node(MPI_Comm comm, const Graph *graph, int node, int spare)
{
    static const char rule[] = "MPI-5.0 8.5.5: all of a node's neighbours come in the order given";
    const Neighbors expected = destinations_of(graph, node);
    int count = UNSET, *neighbors = output_ints(expected.count + spare);
    MTEST_CALL(MPI_Graph_neighbors_count(comm, node, &count));
    MTEST_CHECK_INT(count, expected.count, rule);
    MTEST_CALL(MPI_Graph_neighbors(comm, node, expected.count + spare, neighbors));
    CHECK_INTS(neighbors, expected.ranks, expected.count, rule);
    MTEST_FREE_BUFFER(neighbors, rule);
}

void check_graph(MPI_Comm comm, const Graph *graph)
{
    if (!check_topology(comm, MPI_GRAPH))
        return;
    for (int spare = 0; spare <= 3; spare += 3) {
        check_whole_graph(comm, graph, spare);
        for (int node = 0; node < graph->nodes; node++)
            check_node(comm, graph, node, spare);
    }
}
