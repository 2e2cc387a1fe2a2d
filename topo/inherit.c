/* A duplicate has its parent's topology, and no other new communicator does. */
#include "graphs.h"
#include "grids.h"

typedef enum { CARTESIAN, GRAPH, ADJACENT, UNWEIGHTED, GENERAL, KINDS } Kind;

static const char *const kind_names[KINDS] = {"cartesian", "graph", "adjacent graph",
                                              "unweighted adjacent graph", "general graph"};

typedef struct {
    Kind kind;
    Grid grid;
    Graph graph;
    Distribution how;
} Topology;

static Topology draw(Kind kind, uint64_t stream)
{
    MTestRandom random = MTest_Random(stream);
    Topology topology = {.kind = kind, .grid = random_grid(MTest_Size(), 3, 5, &random)};
    topology.graph = draw_graph(SCATTERED_REPEATED, MTest_Size(), false, &random);
    topology.how.teller = kind == GENERAL ? BY_ANYONE : BY_BOTH_ENDS;
    topology.how.weighted = kind != UNWEIGHTED;
    return topology;
}

static MPI_Comm make(MPI_Comm parent, const Topology *topology)
{
    if (topology->kind == CARTESIAN)
        return make_cartesian(parent, &topology->grid, 0);
    if (topology->kind == GRAPH)
        return make_graph(parent, &topology->graph, 0);
    return make_dist_graph(parent, &topology->graph, topology->how);
}

static void check(MPI_Comm comm, const Topology *topology)
{
    if (topology->kind == CARTESIAN)
        check_grid(comm, &topology->grid);
    else if (topology->kind == GRAPH)
        check_graph(comm, &topology->graph);
    else
        check_dist_graph(comm, &topology->graph, topology->how);
}

/* Each generation is checked after its parent has gone, and another topology has been made. */
static void duplicates(Kind kind)
{
    static const char *const ways[] = {"dup", "dup with info", "idup", "idup with info"};
    const Topology topology = draw(kind, 0), other = draw(kind, 1);
    MPI_Comm comm = make(MPI_COMM_WORLD, &topology);
    for (size_t i = 0; i < MTEST_COUNT(ways); i++) {
        const MTestCommKind *way = MTest_CommKind(ways[i]);
        if (!MTest_HasComm(way))
            continue;
        MTest_Detail("%s", way->constructor);
        MPI_Comm copy = way->derive(comm);
        check(comm, &topology);
        MTest_FreeComm(&comm);
        comm = make(MPI_COMM_WORLD, &other);
        check(copy, &topology);
        MTest_FreeComm(&comm);
        comm = copy;
    }
    MTest_FreeComm(&comm);
}

static MPI_Comm create_with_same_group(MPI_Comm parent)
{
    MPI_Comm comm = UNSET_COMM;
    MPI_Group group;
    MTEST_CALL(MPI_Comm_group(parent, &group));
    MTEST_CALL(MPI_Comm_create(parent, group, &comm));
    MTest_FreeGroup(&group);
    return comm;
}

static void not_passed_on(MPI_Comm (*derive)(MPI_Comm parent))
{
    for (Kind kind = 0; kind < UNWEIGHTED; kind++) {
        const Topology topology = draw(kind, 0);
        MPI_Comm parent = make(MPI_COMM_WORLD, &topology), child = derive(parent);
        MTest_Detail("%s", kind_names[kind]);
        check_topology(child, MPI_UNDEFINED);
        MTest_FreeComm(&child);
        MTest_FreeComm(&parent);
    }
}

static void replaced(Kind kind)
{
    const Topology topology = draw(kind, 0);
    MPI_Comm parent = make(MPI_COMM_WORLD, &topology);
    for (Kind next = 0; next < UNWEIGHTED; next++) {
        const Topology replacement = draw(next, 1);
        MPI_Comm child = make(parent, &replacement);
        MTest_Detail("by %s", kind_names[next]);
        check(child, &replacement);
        check(parent, &topology);
        MTest_FreeComm(&child);
    }
    check_topology(MPI_COMM_WORLD, MPI_UNDEFINED);
    check_topology(MPI_COMM_SELF, MPI_UNDEFINED);
    MTest_FreeComm(&parent);
}

int main(int argc, char **argv)
{
    static const char *const ways[] = {"split in order", "even and odd", "node", "rotated",
                                       "created by group"};
    MTest_Init(&argc, &argv);
    for (Kind kind = 0; kind < KINDS; kind++) {
        if (MTest_Case("duplicates: %s", kind_names[kind]))
            duplicates(kind);
        if (kind < UNWEIGHTED && MTest_Case("replaced: %s", kind_names[kind]))
            replaced(kind);
    }
    for (size_t i = 0; i < MTEST_COUNT(ways); i++)
        if (MTest_Case("not passed on: %s", ways[i]))
            not_passed_on(MTest_CommKind(ways[i])->derive);
    if (MTest_Case("not passed on: created with the same group"))
        not_passed_on(create_with_same_group);
    return MTest_Done();
}
