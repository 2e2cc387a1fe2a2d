/* Both constructors of distributed graphs, and every way of asking for the neighbours. */
#include "graphs.h"

typedef void Query(MPI_Comm comm, const Neighbors *in, const Neighbors *out, bool weighted);

static void check_part(const Neighbors *got, const Neighbors *whole, bool weights)
{
    static const char rule[] =
        "MPI-5.0 8.5.5: every call returns the same list, or as much of it as fits";
    const int count = got->count < whole->count ? got->count : whole->count;
    CHECK_INTS(got->ranks, whole->ranks, count, rule);
    if (weights)
        CHECK_INTS(got->weights, whole->weights, count, rule);
    else
        MTEST_CHECK_POISON(got->weights, got->count * sizeof(int),
                           "MPI-5.0 8.5.5: an unweighted graph returns no weights");
}

static void with_room(MPI_Comm comm, const Neighbors *in, const Neighbors *out, bool weighted,
                      int in_room, int out_room)
{
    Neighbors sources = {.count = in_room}, destinations = {.count = out_room};
    if (!query_neighbors(comm, &sources, weighted, &destinations, weighted))
        return;
    check_part(&sources, in, weighted);
    check_part(&destinations, out, weighted);
}

static void less_room(MPI_Comm comm, const Neighbors *in, const Neighbors *out, bool weighted)
{
    MTEST_CALL(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN));
    for (int in_room = 0; in_room <= in->count; in_room++)
        for (int out_room = 0; out_room <= out->count; out_room++)
            with_room(comm, in, out, weighted, in_room, out_room);
}

static void more_room(MPI_Comm comm, const Neighbors *in, const Neighbors *out, bool weighted)
{
    with_room(comm, in, out, weighted, in->count + (in->count > 0), out->count);
    with_room(comm, in, out, weighted, in->count, out->count + (out->count > 0));
}

static void room_for_nobody(MPI_Comm comm, const Neighbors *in, const Neighbors *out, bool weighted)
{
    with_room(comm, in, out, weighted, in->count ? in->count : 2, out->count ? out->count : 2);
}

static void some_weights(MPI_Comm comm, const Neighbors *in, const Neighbors *out, bool weighted)
{
    for (int wanted = 0; wanted < 4; wanted++) {
        Neighbors sources = {.count = in->count}, destinations = {.count = out->count};
        query_neighbors(comm, &sources, wanted & 1, &destinations, wanted & 2);
        check_part(&sources, in, weighted && wanted & 1);
        check_part(&destinations, out, weighted && wanted & 2);
    }
}

static void check_creation(MPI_Comm parent, Pattern pattern, Distribution how, Query *query,
                           MTestRandom *random)
{
    const Graph graph = draw_graph(pattern, MTest_LocalMembers(parent).size, false, random);
    MTest_Detail("%s, teller %d, %sweighted, reorder %d", pattern_names[pattern], how.teller,
                 how.weighted ? "" : "un", how.reorder);
    MPI_Comm comm = make_dist_graph(parent, &graph, how);
    if (check_members(parent, comm, graph.nodes, how.reorder,
                      "MPI-5.0 8.5.4: all processes take part, in their order unless reordered") &&
        check_dist_graph(comm, &graph, how) && query) {
        Neighbors in = sources_of(&graph, rank_in(comm));
        Neighbors out = destinations_of(&graph, rank_in(comm));
        query_neighbors(comm, &in, how.weighted, &out, how.weighted);
        query(comm, &in, &out, how.weighted);
    }
    MTest_FreeComm(&comm);
}

static Teller teller_of(bool adjacent, int number)
{
    return adjacent ? BY_BOTH_ENDS : BY_SOURCE + number % BY_ANYONE;
}

static void creations(MPI_Comm parent, bool adjacent, bool weighted)
{
    enum { PATTERN, TELLER, REORDER, INFO, PARENT, AXES };
    const MPI_Comm parents[] = {parent, MPI_COMM_WORLD, MPI_COMM_SELF};
    const int sizes[AXES] = {PATTERNS, adjacent ? 1 : BY_ANYONE, 2, 2, 2};
    MTestRandom random = MTest_Random(weighted);
    MTestSweep sweep = MTest_Sweep(2 + weighted, AXES, sizes, NULL, NULL);
    Distribution how = {0};
    while (MTest_SweepNext(&sweep)) {
        const int *row = sweep.row;
        how = (Distribution){teller_of(adjacent, row[TELLER]), weighted, row[INFO], row[REORDER]};
        check_creation(parents[row[PARENT]], row[PATTERN], how, NULL, &random);
    }
    check_creation(parents[2], REPEATED, how, NULL, &random);
}

static void queries(MPI_Comm parent, bool adjacent, Query *query)
{
    static const Pattern patterns[] = {STAR, COMPLETE, SCATTERED_REPEATED};
    MTestRandom random = MTest_Random(4);
    for (int i = 0; i < 2 * (int)MTEST_COUNT(patterns); i++) {
        const Distribution how = {.teller = teller_of(adjacent, i), .weighted = i % 2};
        check_creation(parent, patterns[i / 2], how, query, &random);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        Query *query;
    } cases[] = {{"less room than neighbours", less_room},
                 {"more room than neighbours", more_room},
                 {"asking for some weights", some_weights}};
    MTest_Init(&argc, &argv);
    MPI_Comm parent = reversed_world();
    for (int adjacent = 1; adjacent >= 0; adjacent--) {
        const char *name = adjacent ? "adjacent" : "general";
        for (int weighted = 0; weighted <= 1; weighted++)
            if (MTest_Case("%s, %s", name, weighted ? "weighted" : "unweighted"))
                creations(parent, adjacent, weighted);
        for (size_t i = 0; i < MTEST_COUNT(cases); i++)
            if (MTest_Case("%s, %s", name, cases[i].name))
                queries(parent, adjacent, cases[i].query);
    }
    if (MTest_Case("room but no neighbours"))
        queries(parent, true, room_for_nobody);
    MTest_FreeComm(&parent);
    return MTest_Done();
}
