/* MPI_Comm_compare of every pair from a pool of communicators. All the accessors are local. */
#include "parents.h"

enum { MAX_POOL = 32 };

static Comm pool[MAX_POOL];
static int pooled;

static void add(Comm comm)
{
    if (comm.comm != MPI_COMM_NULL)
        pool[pooled++] = comm;
}

static void add_with_duplicate(Comm comm)
{
    add(comm);
    MTEST_CALL(MPI_Comm_dup(comm.comm, &comm.comm));
    add(comm);
}

static void add_intracommunicators(MTestSet world)
{
    const int size = world.size;
    add_with_duplicate(make_parent(WORLD));
    add_with_duplicate(make_parent(SELF));
    add_with_duplicate(make_intra(MTest_Reversed(world)));
    add(make_intra(world));
    add(make_intra(MTest_Union(MTest_Slice(world, 0, 1, size - 2), MTest_Reversed(world))));
    add(make_intra(MTest_Slice(world, 0, 1, size - 1)));
    add(make_intra(MTest_Slice(world, 1, 1, size)));
    add(make_intra(MTest_Slice(world, MTest_Rank() % 2, 2, size)));
    add(make_intra(MTest_Slice(world, MTest_Rank() / 2 * 2, 1, 2)));
}

/* The sides are reordered and shortened, one at a time. */
static void add_intercommunicators(MTestSet world)
{
    const MTestSet even = MTest_Slice(world, 0, 2, world.size), odd = MTest_Difference(world, even);
    add_with_duplicate(make_inter(even, odd));
    add(make_inter(even, odd));
    add(make_inter(MTest_Reversed(even), odd));
    add(make_inter(even, MTest_Reversed(odd)));
    add(make_inter(MTest_Reversed(even), MTest_Reversed(odd)));
    add(make_inter(MTest_Slice(even, 0, 1, 1), odd));
    add(make_inter(MTest_Slice(even, even.size - 1, 1, 1), odd));
    add(make_inter(even, MTest_Slice(odd, 0, 1, 1)));
    add(make_inter(MTest_Reversed(even), MTest_Slice(odd, odd.size - 1, 1, 1)));
    add(make_parent(INTER_LAST_AND_REST));
}

static int expected_result(const Comm *first, const Comm *second)
{
    const int local = MTest_CompareSets(first->local, second->local);
    const int remote = MTest_CompareSets(first->remote, second->remote);
    if (first == second)
        return MPI_IDENT;
    if (local == MPI_UNEQUAL || remote == MPI_UNEQUAL)
        return MPI_UNEQUAL;
    return local == MPI_IDENT && remote == MPI_IDENT ? MPI_CONGRUENT : MPI_SIMILAR;
}

static void check_pair(const Comm *first, const Comm *second)
{
    int result = UNSET;
    MTest_Detail("%s%s with %s%s", MTest_ShowSet(first->local).text,
                 MTest_ShowSet(first->remote).text, MTest_ShowSet(second->local).text,
                 MTest_ShowSet(second->remote).text);
    MTEST_CALL(MPI_Comm_compare(first->comm, second->comm, &result));
    MTEST_CHECK_INT(result, expected_result(first, second),
                    "MPI-5.0 7.4.1, 7.6.1: communicators compare by context and by both groups");
}

static void check_pool(bool with_inter)
{
    static const char local[] = "MPI-5.0 7.4.1, 7.6.1: the accessors are local";
    add_intracommunicators(MTest_WorldSet());
    if (with_inter)
        add_intercommunicators(MTest_WorldSet());
    await_turn();
    for (int i = 0; i < pooled; i++) {
        MTEST_CHECK_SET(MTest_LocalMembers(pool[i].comm), pool[i].local, local);
        MTEST_CHECK_SET(MTest_RemoteMembers(pool[i].comm), pool[i].remote, local);
        for (int j = 0; j < pooled; j++)
            check_pair(&pool[i], &pool[j]);
    }
    pass_turn();
    while (pooled > 0)
        MTest_FreeComm(&pool[--pooled].comm);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (MTest_Case("intracommunicators"))
        check_pool(false);
    if (MTest_Case("with intercommunicators") && need_ranks(2))
        check_pool(true);
    return MTest_Done();
}
