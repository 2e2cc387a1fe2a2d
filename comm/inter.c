/* Making intercommunicators, and merging them. */
#include "parents.h"

static const char rule[] = "MPI-5.0 7.6.2: the intercommunicator binds the two groups";

/* One of the two sides, as the caller sees it. A bystander sees the second. */
typedef struct {
    Comm inter;
    int side, leader, remote_leader;
} Plan;

enum { ROUNDS = 8 };

/* The first rounds have the most uneven sides, and the last may leave ranks out. */
static Plan draw_plan(int round, MTestRandom *random)
{
    const int size = MTest_Size();
    const MTestSet order = round ? MTest_Shuffled(MTest_WorldSet(), random) : MTest_WorldSet();
    const int used = round < ROUNDS - 2 ? size : MTest_RandomInt(random, 2, size);
    const int cut = round == 0   ? used / 2
                    : round == 1 ? 1
                    : round == 2 ? used - 1
                                 : MTest_RandomInt(random, 1, used - 1);
    const MTestSet sides[] = {MTest_Slice(order, 0, 1, cut),
                              MTest_Slice(order, cut, 1, used - cut)};
    int leaders[2];
    for (int i = 0; i < 2; i++)
        leaders[i] = round % 2 ? MTest_RandomInt(random, 0, sides[i].size - 1) : sides[i].size - 1;
    const int side = !MTest_HoldsMe(sides[0]);
    MTest_Detail("%s led by its rank %d, and %s led by its rank %d", MTest_ShowSet(sides[0]).text,
                 leaders[0], MTest_ShowSet(sides[1]).text, leaders[1]);
    return (Plan){{MPI_COMM_NULL, sides[side], sides[!side]}, side, leaders[side], leaders[!side]};
}

typedef enum { PEER_WORLD, PEER_SHUFFLED, PEER_OF_LEADERS, PEER_AT_LEADERS_ONLY, PEERS } Peer;

static void by_leaders(Peer peer_kind)
{
    const int tags[] = {0, 5, 32767, largest_tag()};
    MTestRandom random = MTest_Random(peer_kind);
    for (int round = 0; round < ROUNDS; round++) {
        Plan plan = draw_plan(round, &random);
        const int leader = plan.inter.local.members[plan.leader];
        const int other = plan.inter.remote.members[plan.remote_leader];
        const MTestSet leaders = {2, {plan.side ? leader : other, plan.side ? other : leader}};
        Comm peer = peer_kind == PEER_OF_LEADERS
                        ? make_intra(leaders)
                        : make_parent(peer_kind == PEER_SHUFFLED ? SHUFFLED : WORLD);
        MPI_Comm side = MTest_CommOfSet(plan.inter.local);
        const bool junk = peer_kind == PEER_AT_LEADERS_ONLY && MTest_Rank() != leader;
        if (side != MPI_COMM_NULL) {
            plan.inter.comm = UNSET_COMM;
            MTEST_CALL(MPI_Intercomm_create(side, plan.leader, junk ? MPI_COMM_NULL : peer.comm,
                                            junk ? UNSET : MTest_Position(peer.local, other),
                                            tags[round % MTEST_COUNT(tags)], &plan.inter.comm));
        }
        MTest_FreeComm(&side);
        MTest_FreeComm(&peer.comm);
        check_and_free(plan.inter, rule);
    }
}

/* The leaders may talk on the peer communicator, but only with the tag that they were given. */
static void other_tags_pass(void)
{
    enum { TAG = 3, TAGS = 6 };
    const int rank = MTest_Rank(), other = rank ^ 1;
    const MTestSet world = MTest_WorldSet();
    int sent[TAGS], got;
    MPI_Request sends[TAGS];
    if (other >= world.size)
        return;
    Comm inter = {UNSET_COMM, MTest_Slice(world, rank, 1, 1), MTest_Slice(world, other, 1, 1)};
    for (int tag = 0; tag < TAGS; tag++) {
        sent[tag] = 100 * rank + tag;
        MTEST_CALL(MPI_Isend(&sent[tag], 1, MPI_INT, tag == TAG ? MPI_PROC_NULL : other, tag,
                             MPI_COMM_WORLD, &sends[tag]));
    }
    MTEST_CALL(MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, other, TAG, &inter.comm));
    check_and_free(inter, rule);
    for (int tag = 0; tag < TAGS; tag++) {
        if (tag != TAG) {
            MTEST_CALL(MPI_Recv(&got, 1, MPI_INT, other, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
            MTEST_CHECK_INT(got, 100 * other + tag,
                            "MPI-5.0 7.6.2: the tag keeps the leaders' messages from others");
        }
        MTEST_CALL(MPI_Wait(&sends[tag], MPI_STATUS_IGNORE));
    }
}

/* Three groups, each bound to the next, so that every local communicator serves twice. */
static void ring_of_groups(void)
{
    const MTestSet world = MTest_WorldSet();
    const int mine = MTest_Rank() % 3;
    Comm side = make_intra(MTest_Slice(world, mine, 3, world.size)), inters[2];
    for (int other = 0, count = 0; other < 3; other++)
        if (other != mine) {
            inters[count] =
                (Comm){UNSET_COMM, side.local, MTest_Slice(world, other, 3, world.size)};
            MTEST_CALL(MPI_Intercomm_create(side.comm, 0, MPI_COMM_WORLD, other, mine + other,
                                            &inters[count++].comm));
        }
    check_and_free(inters[0], rule);
    check_and_free(inters[1], rule);
    check_and_free(side, rule);
}

#ifdef HAVE_MPI_COMM_CREATE_FROM_GROUP
static MPI_Comm from_groups(const Plan *plan, int round)
{
    MPI_Group local = MTest_MakeGroup(plan->inter.local),
              remote = MTest_MakeGroup(plan->inter.remote);
    MPI_Comm comm = UNSET_COMM;
    char tag[32];
    snprintf(tag, sizeof tag, "mpitest.%d", round);
    MTEST_CALL(MPI_Intercomm_create_from_groups(local, plan->leader, remote, plan->remote_leader,
                                                tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm));
    MTest_FreeGroup(&remote);
    MTest_FreeGroup(&local);
    return comm;
}

static void by_groups(void)
{
    MTestRandom random = MTest_Random(PEERS);
    for (int round = 0; round < ROUNDS; round++) {
        Plan plan = draw_plan(round, &random);
        if (MTest_HoldsMe(plan.inter.local))
            plan.inter.comm = from_groups(&plan, round);
        check_and_free(plan.inter, rule);
    }
}

/* Only rank 0 makes these calls. */
static void by_empty_groups(void)
{
    if (!MTest_Claims(4, 0)) {
        MTest_Skip("this rule came with MPI 4.0");
        return;
    }
    for (int round = 0; round < 3 && MTest_Rank() == 0; round++) {
        const Plan plan = {.inter = {.local = {round == 1, {0}}, .remote = {round == 2, {1}}}};
        check_and_free(
            (Comm){.comm = from_groups(&plan, round)},
            "MPI-5.0 7.6.2: with an empty group the call is local, and gives MPI_COMM_NULL");
    }
}
#else
static void by_groups(void)
{
    MTest_Missing("MPI_Intercomm_create_from_groups", 4, 0);
}
#define by_empty_groups by_groups
#endif

static void merge(const int highs[2])
{
    static const char merges[] = "MPI-5.0 7.6.2: a merge is the low group, then the high one";
    MTestRandom random = MTest_Random(PEERS + 1);
    for (int round = 0; round < 4; round++) {
        const Plan plan = draw_plan(round, &random);
        Comm inter = make_inter(plan.inter.local, plan.inter.remote), merged = {.comm = UNSET_COMM};
        const int high = highs[plan.side], remote_high = highs[!plan.side];
        MTEST_CALL(MPI_Intercomm_merge(inter.comm, high, &merged.comm));
        merged.local =
            high ? MTest_Union(inter.remote, inter.local) : MTest_Union(inter.local, inter.remote);
        /* The order is then free, but all have to agree on it. */
        if (!high == !remote_high &&
            MTest_CompareSets(adopt(merged.comm).local, merged.local) == MPI_SIMILAR)
            merged.local = adopt(merged.comm).local;
        check_and_free(inter, rule);
        check_and_free(merged, merges);
    }
}

int main(int argc, char **argv)
{
    static const char *const peers[PEERS] = {"the world", "a shuffled world", "the leaders alone",
                                             "given at the leaders only"};
    static const int highs[][2] = {{0, 1}, {1, 0}, {0, 0}, {1, 1}, {2, 0}, {-1, 0}, {1, 256}};
    MTest_Init(&argc, &argv);
    if (!need_ranks(2))
        return MTest_Done();
    for (Peer peer = 0; peer < PEERS; peer++)
        if (MTest_Case("create, the peer is %s", peers[peer]))
            by_leaders(peer);
    if (MTest_Case("create, other tags on the peer"))
        other_tags_pass();
    if (MTest_Case("create, a ring of groups") && need_ranks(3))
        ring_of_groups();
    if (MTest_Case("create_from_groups"))
        by_groups();
    if (MTest_Case("create_from_groups, empty groups"))
        by_empty_groups();
    for (size_t i = 0; i < MTEST_COUNT(highs); i++)
        if (MTest_Case("merge, high is %d and %d", highs[i][0], highs[i][1]))
            merge(highs[i]);
    return MTest_Done();
}
