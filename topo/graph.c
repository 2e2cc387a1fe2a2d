/* MPI_Graph_create and MPI_Graph_map, with every query on the result. */
#include "graphs.h"

static void check_creation(MPI_Comm parent, const Graph *graph, int reorder)
{
    MTest_Detail("%d nodes, %d edges, reorder %d", graph->nodes, graph->count, reorder);
    MPI_Comm comm = make_graph(parent, graph, reorder);
    if (check_members(parent, comm, graph->nodes, reorder,
                      "MPI-5.0 8.5.3: a graph takes the processes that it needs, in their order "
                      "unless reordered"))
        check_graph(comm, graph);
    MTest_FreeComm(&comm);
}

static void check_drawn(MPI_Comm parent, Pattern pattern, int nodes, bool symmetric, int reorder)
{
    MTestRandom random = MTest_Random(4 * (uint64_t)pattern + 2 * (uint64_t)symmetric + reorder);
    const Graph graph = draw_graph(pattern, nodes, symmetric, &random);
    check_creation(parent, &graph, reorder);
}

static void creations(MPI_Comm parent, Pattern pattern)
{
    check_drawn(MPI_COMM_WORLD, pattern, MTest_Size(), true, 0);
    check_drawn(parent, pattern, MTest_Size(), false, 0);
    check_drawn(parent, pattern, MTest_Size(), true, 1);
    check_drawn(MPI_COMM_SELF, pattern, 1, true, pattern % 2);
}

static void fewer_nodes(MPI_Comm parent, int reorder)
{
    const int size = MTest_Size();
    for (Pattern pattern = 0; pattern < PATTERNS; pattern++) {
        check_drawn(parent, pattern, size > 1 ? size - 1 : 1, false, reorder);
        check_drawn(pattern % 2 ? parent : MPI_COMM_WORLD, pattern,
                    pattern % 3 ? (size + 1) / 2 : 1, true, reorder);
    }
}

static void mapping(MPI_Comm parent, Pattern first, Pattern last)
{
    MTestRandom random = MTest_Random(PATTERNS);
    for (Pattern pattern = first; pattern <= last; pattern++)
        for (int missing = 0; missing < 3 && missing < MTest_Size(); missing++) {
            const Graph graph = draw_graph(pattern, MTest_Size() - missing, missing % 2, &random);
            const Adjacency adjacency = adjacency_of(&graph);
            int rank = UNSET;
            MTest_Detail("%s of %d nodes", pattern_names[pattern], graph.nodes);
            MTEST_CALL(MPI_Graph_map(parent, graph.nodes, adjacency.index, adjacency.edges, &rank));
            check_mapping(parent, rank, graph.nodes);
        }
}

/* The standard says neither what comes back, nor that the calls are erroneous. So any answer will
 * do, an error too, and writing past the stated length only draws advice. */
static void short_arrays(MPI_Comm parent)
{
    static const char rule[] = "MPI-5.0 8.5.5: the arrays have the lengths given";
    MTestRandom random = MTest_Random(PATTERNS + 1);
    const Graph graph = draw_graph(REPEATED, MTest_Size(), true, &random);
    MPI_Comm comm = make_graph(parent, &graph, 0);
    Adjacency got, poison;
    MTest_Poison(&poison, sizeof poison);
    got = poison;
    MTEST_CALL(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN));
    MPI_Graph_neighbors(comm, 0, 1, got.edges);
    if (got.edges[1] != poison.edges[1])
        MTEST_ADVISE(rule, "MPI_Graph_neighbors writes past maxneighbors");
    got = poison;
    MPI_Graph_get(comm, graph.nodes - 1, 1, got.index, got.edges);
    if (got.index[graph.nodes - 1] != poison.index[0] || got.edges[1] != poison.edges[1])
        MTEST_ADVISE(rule, "MPI_Graph_get writes past maxindex or maxedges");
    check_graph(comm, &graph);
    MTest_FreeComm(&comm);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    MPI_Comm parent = reversed_world();
    for (Pattern pattern = 0; pattern < PATTERNS; pattern++)
        if (MTest_Case("%s", pattern_names[pattern]))
            creations(parent, pattern);
    for (int reorder = 0; reorder <= 1; reorder++)
        if (MTest_Case("fewer nodes than processes%s", reorder ? ", reordered" : ""))
            fewer_nodes(parent, reorder);
    if (MTest_Case("no nodes")) {
        const Graph empty = {0};
        check_creation(parent, &empty, 0);
        check_creation(parent, &empty, 1);
    }
    if (MTest_Case("short arrays"))
        short_arrays(parent);
    if (MTest_Case("map"))
        mapping(parent, RING, SCATTERED);
    if (MTest_Case("map, no edges or repeated ones"))
        mapping(parent, NO_EDGES, REPEATED);
    MTest_FreeComm(&parent);
    return MTest_Done();
}
