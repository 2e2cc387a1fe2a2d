/* Groups are values: they outlive what they were made from, and freeing one harms nothing else. */
#include "model/mtest_comms.h"
#include "samples.h"

static const char lasts[] = "MPI-5.0 7.3.3: freeing a group affects only that handle";

static void check_free(MPI_Group *group)
{
    if (*group == MPI_GROUP_EMPTY)
        return;
    MTEST_CALL(MPI_Group_free(group));
    MTEST_CHECK(*group == MPI_GROUP_NULL, "MPI-5.0 7.3.3: the handle is set to MPI_GROUP_NULL");
}

static Sample world_sample(void)
{
    Sample world = {MPI_GROUP_NULL, MTest_WorldSet()};
    MTEST_CALL(MPI_Comm_group(MPI_COMM_WORLD, &world.group));
    return world;
}

static Sample derive(const Sample *first, const Sample *second, MTestRandom *random)
{
    const int choice = MTest_RandomInt(random, 0, SET_OPERATIONS + 4);
    if (choice < SET_OPERATIONS)
        return combine(choice, first, second);
    if (choice < SET_OPERATIONS + 2)
        return select_ranks(first, MTest_RandomSubset(all_ranks(first->set.size), random),
                            choice % 2);
    if (choice == SET_OPERATIONS + 4)
        return world_sample();
    const Ranges ranges = random_ranges(first->set.size, random);
    return select_ranges(first, &ranges, choice % 2);
}

/* Libraries store a group by how it was made, so every constructor feeds every other. */
static void history(uint64_t stream)
{
    enum { LIVE = 8, STEPS = 1000 };
    MTestRandom random = MTest_Random(stream);
    Sample live[LIVE];
    for (int i = 0; i < LIVE; i++)
        live[i] = world_sample();
    for (int step = 0; step < STEPS; step++) {
        const Sample *first = &live[MTest_RandomInt(&random, 0, LIVE - 1)];
        const Sample *second = &live[MTest_RandomInt(&random, 0, LIVE - 1)];
        Sample *old = &live[MTest_RandomInt(&random, 0, LIVE - 1)];
        const Sample made = derive(first, second, &random);
        check_comparison(&made, first);
        check_comparison(second, &made);
        check_translation(&made, all_ranks(made.set.size).members, made.set.size, second);
        check_translation(first, all_ranks(first->set.size).members, first->set.size, &made);
        MTEST_CHECK_GROUP(old->group, old->set, lasts);
        check_free(&old->group);
        *old = made.set.size > 0 ? made : world_sample();
    }
    for (int i = 0; i < LIVE; i++)
        check_free(&live[i].group);
}

static void many_at_once(void)
{
    enum { MANY = 1200 };
    MTestRandom random = MTest_Random(1);
    Sample *many = MTest_Zeroed(MANY, sizeof *many);
    for (int i = 0; i < MANY; i++) {
        many[i].set = MTest_RandomSubset(MTest_WorldSet(), &random);
        many[i].group = MTest_MakeGroup(many[i].set);
    }
    for (int i = 0; i < MANY; i++) {
        MTEST_CHECK_GROUP(many[i].group, many[i].set, lasts);
        check_free(&many[i].group);
    }
    free(many);
}

/* New groups take the place of any that was released too early. */
static void reuse_memory(void)
{
    MPI_Group groups[8];
    for (size_t i = 0; i < MTEST_COUNT(groups); i++)
        groups[i] = MTest_MakeGroup(MTest_Slice(MTest_WorldSet(), 0, 3, MTest_Size()));
    for (size_t i = 0; i < MTEST_COUNT(groups); i++)
        check_free(&groups[i]);
}

static void apart_from_communicator(const char *kind)
{
    MPI_Comm comm = MTest_MakeComm(MTest_CommKind(kind));
    const MTestSet local = MTest_LocalMembers(comm), remote = MTest_RemoteMembers(comm);
    MPI_Group group, remote_group = MPI_GROUP_EMPTY;
    for (int round = 0; round < 4; round++) {
        MTEST_CALL(MPI_Comm_group(comm, &group));
        if (remote.size > 0)
            MTEST_CALL(MPI_Comm_remote_group(comm, &remote_group));
        if (round == 3) {
            MTEST_CHECK_COMM(comm, local, remote, lasts);
            MTest_FreeComm(&comm);
        }
        reuse_memory();
        MTEST_CHECK_GROUP(group, local, lasts);
        MTEST_CHECK_GROUP(remote_group, remote, lasts);
        check_free(&group);
        check_free(&remote_group);
    }
}

/* A rank that waited for the others would never get the message that it is their turn. */
static void calls_are_local(void)
{
    const int rank = MTest_Rank();
    MTestRandom random = MTest_Random(100 + rank);
    if (rank > 0)
        MTEST_CALL(MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    Sample world = world_sample();
    for (int i = 0; i < 60; i++) {
        Sample made = derive(&world, &world, &random);
        check_comparison(&made, &world);
        check_free(&made.group);
    }
    check_free(&world.group);
    if (rank + 1 < MTest_Size())
        MTEST_CALL(MPI_Send(NULL, 0, MPI_INT, rank + 1, 0, MPI_COMM_WORLD));
}

int main(int argc, char **argv)
{
    static const char *const kinds[] = {
        "world", "self", "dup", "reversed", "rotated", "created by group", "inter"};
    MTest_Init(&argc, &argv);
    if (MTest_Case("groups made from groups"))
        history(0);
    if (MTest_Case("many at once"))
        many_at_once();
    if (MTest_Case("calls are local"))
        calls_are_local();
    for (size_t i = 0; i < MTEST_COUNT(kinds); i++)
        if (MTest_Case("freed apart from its communicator: %s", kinds[i]) &&
            MTest_NeedComm(MTest_CommKind(kinds[i])))
            apart_from_communicator(kinds[i]);
    return MTest_Done();
}
