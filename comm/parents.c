#include "parents.h"

#include <limits.h>

enum { PEER_TAG = 41, TURN_TAG = 42 };

const char *const parent_names[] = {"world",
                                    "self",
                                    "shuffled",
                                    "halves",
                                    "inter halves",
                                    "inter last and rest",
                                    "inter even and odd"};

bool need_ranks(int least)
{
    if (MTest_Size() < least)
        MTest_Skip("needs %d ranks", least);
    return MTest_Size() >= least;
}

bool need_parent(Parent parent)
{
    return need_ranks(parent >= FIRST_INTER ? 2 : 1);
}

Comm make_intra(MTestSet set)
{
    return (Comm){.comm = MTest_CommOfSet(set), .local = set};
}

Comm make_inter(MTestSet left, MTestSet right)
{
    Comm inter = {MPI_COMM_NULL, left, right};
    if (!MTest_HoldsMe(left))
        inter = (Comm){MPI_COMM_NULL, right, left};
    MPI_Comm side = MTest_CommOfSet(inter.local);
    if (side != MPI_COMM_NULL)
        MTEST_CALL(MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, inter.remote.members[0], PEER_TAG,
                                        &inter.comm));
    MTest_FreeComm(&side);
    return inter;
}

Comm make_parent(Parent parent)
{
    MTestRandom random = MTest_Random(1000 + parent);
    const MTestSet world = MTest_WorldSet(), shuffled = MTest_Shuffled(world, &random);
    const int size = world.size;
    const MTestSet front = MTest_Slice(shuffled, 0, 1, size / 2);
    const MTestSet back = MTest_Difference(shuffled, front);
    const MTestSet lower = MTest_Intersection(shuffled, MTest_Slice(world, 0, 1, (size + 1) / 2));
    const MTestSet upper = MTest_Difference(shuffled, lower);
    switch (parent) {
    case WORLD:
        return (Comm){.comm = MPI_COMM_WORLD, .local = world};
    case SELF:
        return (Comm){.comm = MPI_COMM_SELF, .local = MTest_Slice(world, MTest_Rank(), 1, 1)};
    case SHUFFLED:
        return make_intra(shuffled);
    case HALVES:
        return make_intra(MTest_HoldsMe(front) ? front : back);
    case INTER_EVEN_AND_ODD:
        return make_inter(MTest_Slice(world, 0, 2, size), MTest_Slice(world, 1, 2, size));
    case INTER_LAST_AND_REST:
        return make_inter(MTest_Slice(world, size - 1, 1, 1),
                          MTest_Slice(world, size - 2, -1, size));
    default:
        return make_inter(lower, upper);
    }
}

Comm adopt(MPI_Comm comm)
{
    if (comm == MPI_COMM_NULL)
        return (Comm){.comm = comm};
    return (Comm){comm, MTest_LocalMembers(comm), MTest_RemoteMembers(comm)};
}

void check_and_free(Comm made, const char *rule)
{
    if (MTEST_CHECK(made.comm != MPI_COMM_WORLD && made.comm != MPI_COMM_SELF, rule))
        MTEST_CHECK_COMM(made.comm, made.local, made.remote, rule);
    MTest_FreeComm(&made.comm);
}

void check_subset(const Comm *parent, Comm made, const char *rule)
{
    if (parent->remote.size > 0 && made.remote.size == 0)
        made.local = MTest_EmptySet();
    check_and_free(made, rule);
}

const char *draw_keys(int pattern, int *keys, MTestRandom *random)
{
    static const char *const names[KEY_PATTERNS] = {"equal", "rising",  "falling", "negative",
                                                    "tied",  "extreme", "wide",    "special"};
    const int extremes[] = {INT_MAX, INT_MIN, 1, -1, INT_MAX - 1, INT_MIN + 1};
    const int specials[] = {0, MPI_UNDEFINED, MPI_ANY_SOURCE, MPI_PROC_NULL};
    const int shift = MTest_RandomInt(random, 0, 1);
    for (int rank = 0; rank < MTest_Size(); rank++) {
        const int choices[KEY_PATTERNS] = {7 * shift,
                                           rank,
                                           MTest_Size() - rank,
                                           1 - rank,
                                           MTest_RandomInt(random, 0, 1),
                                           extremes[(rank + shift) % MTEST_COUNT(extremes)],
                                           MTest_RandomInt(random, 0, 1000) * 65536,
                                           specials[(rank + shift) % MTEST_COUNT(specials)]};
        keys[rank] = choices[pattern];
    }
    return names[pattern];
}

int largest_tag(void)
{
    int *bound = NULL, found = 0;
    MTEST_CALL(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found));
    return found ? *bound : 32767;
}

void await_turn(void)
{
    if (MTest_Rank() > 0)
        MTEST_CALL(MPI_Recv(NULL, 0, MPI_INT, MTest_Rank() - 1, TURN_TAG, MPI_COMM_WORLD,
                            MPI_STATUS_IGNORE));
}

void pass_turn(void)
{
    if (MTest_Rank() + 1 < MTest_Size())
        MTEST_CALL(MPI_Send(NULL, 0, MPI_INT, MTest_Rank() + 1, TURN_TAG, MPI_COMM_WORLD));
}
