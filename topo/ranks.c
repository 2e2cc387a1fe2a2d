#include "ranks.h"

MPI_Comm reversed_world(void)
{
    return MTest_CommOfSet(MTest_Reversed(MTest_WorldSet()));
}

int rank_in(MPI_Comm comm)
{
    int rank = UNSET;
    MTEST_CALL(MPI_Comm_rank(comm, &rank));
    return rank;
}

/* Each process's `value`, by its rank in `parent`. */
static MTestSet gathered(MPI_Comm parent, int value)
{
    MTestSet values = MTest_LocalMembers(parent);
    MTEST_CALL(MPI_Allgather(&value, 1, MPI_INT, values.members, 1, MPI_INT, parent));
    return values;
}

bool check_members(MPI_Comm parent, MPI_Comm comm, int nodes, int reorder, const char *rule)
{
    const MTestSet old = MTest_LocalMembers(parent);
    MTestSet expected = MTest_Slice(old, 0, 1, nodes);
    if (!MTEST_CHECK(comm != UNSET_COMM && comm != parent, rule))
        return false;
    if (reorder) {
        const MTestSet ranks = gathered(parent, comm == MPI_COMM_NULL ? UNSET : rank_in(comm));
        for (int rank = 0; rank < nodes; rank++) {
            const int holder = MTest_Position(ranks, rank);
            if (!MTEST_CHECK(holder != MPI_UNDEFINED, rule))
                return false;
            expected.members[rank] = old.members[holder];
        }
    }
    return MTEST_CHECK_COMM(comm, expected, MTest_EmptySet(), rule);
}

/* The text both asks for MPI_UNDEFINED outside the topology, and allows the caller's old rank. */
void check_mapping(MPI_Comm parent, int new_rank, int nodes)
{
    static const char rule[] = "MPI-5.0 8.5.8: each node gets one process, and the others get "
                               "MPI_UNDEFINED";
    const MTestSet ranks = gathered(parent, new_rank);
    if (new_rank >= nodes && new_rank == rank_in(parent))
        MTEST_ADVISE(rule, "a process outside the topology got its old rank");
    else if (new_rank != MPI_UNDEFINED && MTEST_CHECK_RANGE(new_rank, 0, nodes - 1, rule))
        MTEST_CHECK_INT(MTest_Position(ranks, new_rank), rank_in(parent), rule);
    for (int node = 0; node < nodes; node++)
        MTEST_CHECK(MTest_Position(ranks, node) != MPI_UNDEFINED, rule);
}

bool check_topology(MPI_Comm comm, int expected)
{
    int topology = UNSET;
    MTEST_CALL(MPI_Topo_test(comm, &topology));
    return MTEST_CHECK_INT(topology, expected,
                           "MPI-5.0 8.5.5: MPI_Topo_test gives the kind of topology, if any");
}

int *output_ints(int count)
{
    return MTest_Buffer(count * sizeof(int), sizeof(int));
}

int *input_ints(const int *values, int count)
{
    return memcpy(output_ints(count), values, count * sizeof(int));
}

void release_input(int *input, const int *values, int count)
{
    static const char rule[] = "MPI-5.0 2.3: a call does not update an IN argument";
    CHECK_INTS(input, values, count, rule);
    MTest_Poison(input, count * sizeof(int));
    MTEST_FREE_BUFFER(input, rule);
}

bool check_ints(const char *file, int line, const char *text, const int *got, const int *expected,
                int count, const char *rule)
{
    for (int i = 0; i < count; i++)
        if (got[i] != expected[i]) {
            mtest_fail(file, line, rule, "%s[%d]: expected %d, got %d", text, i, expected[i],
                       got[i]);
            return false;
        }
    return true;
}
