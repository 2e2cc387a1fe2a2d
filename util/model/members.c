/* Between ordered sets and the library's groups and communicators. */
#include "mtest_sets.h"

enum { UNSET = -77, TAG = 23 };

MPI_Group MTest_MakeGroup(MTestSet set)
{
    MPI_Group world, group = MPI_GROUP_NULL;
    MTEST_CALL(MPI_Comm_group(MPI_COMM_WORLD, &world));
    MTEST_CALL(MPI_Group_incl(world, set.size, set.members, &group));
    MTEST_CALL(MPI_Group_free(&world));
    return group;
}

void MTest_FreeGroup(MPI_Group *group)
{
    if (*group != MPI_GROUP_NULL && *group != MPI_GROUP_EMPTY)
        MTEST_CALL(MPI_Group_free(group));
    *group = MPI_GROUP_NULL;
}

MPI_Comm MTest_CommOfSet(MTestSet set)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Group group = MTest_HoldsMe(set) ? MTest_MakeGroup(set) : MPI_GROUP_EMPTY;
    MTEST_CALL(MPI_Comm_create(MPI_COMM_WORLD, group, &comm));
    MTest_FreeGroup(&group);
    return comm;
}

static MTestSet unset_members(int size)
{
    MTestSet set = {0};
    while (set.size < size)
        MTest_Append(&set, UNSET);
    return set;
}

MTestSet MTest_GroupMembers(MPI_Group group)
{
    int size = UNSET;
    MPI_Group world;
    MTEST_CALL(MPI_Group_size(group, &size));
    MTestSet set = unset_members(size), ranks = MTest_WorldSet();
    MTEST_CALL(MPI_Comm_group(MPI_COMM_WORLD, &world));
    MTEST_CALL(MPI_Group_translate_ranks(group, set.size, ranks.members, world, set.members));
    MTEST_CALL(MPI_Group_free(&world));
    return set;
}

static MTestSet members_by(int (*get)(MPI_Comm, MPI_Group *), MPI_Comm comm)
{
    MPI_Group group = MPI_GROUP_NULL;
    MTEST_CALL(get(comm, &group));
    MTestSet set = MTest_GroupMembers(group);
    MTest_FreeGroup(&group);
    return set;
}

MTestSet MTest_LocalMembers(MPI_Comm comm)
{
    return members_by(MPI_Comm_group, comm);
}

MTestSet MTest_RemoteMembers(MPI_Comm comm)
{
    int inter = 0;
    MTEST_CALL(MPI_Comm_test_inter(comm, &inter));
    return inter ? members_by(MPI_Comm_remote_group, comm) : MTest_EmptySet();
}

bool mtest_check_group(const char *file, int line, MPI_Group group, MTestSet set, const char *rule)
{
    int size = UNSET, rank = UNSET;
    if (!mtest_check(file, line, "group != MPI_GROUP_NULL", group != MPI_GROUP_NULL, rule))
        return false;
    MTEST_CALL(MPI_Group_size(group, &size));
    MTEST_CALL(MPI_Group_rank(group, &rank));
    return mtest_check_set(file, line, "members", MTest_GroupMembers(group), set, rule) &&
           mtest_check_int(file, line, "MPI_Group_size", size, set.size, rule) &&
           mtest_check_int(file, line, "MPI_Group_rank", rank, MTest_Position(set, MTest_Rank()),
                           rule);
}

static void check_accessors(const char *file, int line, MPI_Comm comm, MTestSet local,
                            MTestSet remote, const char *rule)
{
    int size = UNSET, rank = UNSET, remote_size = UNSET, inter = remote.size == 0;
    MPI_Group group = MPI_GROUP_NULL;
    MTEST_CALL(MPI_Comm_size(comm, &size));
    MTEST_CALL(MPI_Comm_rank(comm, &rank));
    MTEST_CALL(MPI_Comm_test_inter(comm, &inter));
    MTEST_CALL(MPI_Comm_group(comm, &group));
    mtest_check_group(file, line, group, local, rule);
    MTest_FreeGroup(&group);
    mtest_check_int(file, line, "MPI_Comm_size", size, local.size, rule);
    mtest_check_int(file, line, "MPI_Comm_rank", rank, MTest_Position(local, MTest_Rank()), rule);
    if (!mtest_check_int(file, line, "MPI_Comm_test_inter", !!inter, remote.size > 0, rule) ||
        !inter)
        return;
    MTEST_CALL(MPI_Comm_remote_size(comm, &remote_size));
    MTEST_CALL(MPI_Comm_remote_group(comm, &group));
    mtest_check_int(file, line, "MPI_Comm_remote_size", remote_size, remote.size, rule);
    mtest_check_group(file, line, group, remote, rule);
    MTest_FreeGroup(&group);
}

/* Everyone tells every peer who it is. The collective runs meanwhile, to save a wait. */
void mtest_check_reach(const char *file, int line, MPI_Comm comm, MTestSet peers, const char *rule)
{
    const int me = MTest_Rank();
    MTestSet senders = unset_members(peers.size), gathered = senders;
    MPI_Request *requests = MTest_Zeroed(2 * peers.size, sizeof *requests);
    for (int i = 0; i < peers.size; i++) {
        MTEST_CALL(MPI_Irecv(&senders.members[i], 1, MPI_INT, i, TAG, comm, &requests[2 * i]));
        MTEST_CALL(MPI_Isend(&me, 1, MPI_INT, i, TAG, comm, &requests[2 * i + 1]));
    }
    MTEST_CALL(MPI_Allgather(&me, 1, MPI_INT, gathered.members, 1, MPI_INT, comm));
    for (int i = 0; i < 2 * peers.size; i++)
        MTEST_CALL(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    free(requests);
    mtest_check_set(file, line, "senders of messages", senders, peers, rule);
    mtest_check_set(file, line, "parties to MPI_Allgather", gathered, peers, rule);
}

bool mtest_check_comm(const char *file, int line, MPI_Comm comm, MTestSet local, MTestSet remote,
                      const char *rule)
{
    if (!MTest_HoldsMe(local)) {
        mtest_check(file, line, "comm == MPI_COMM_NULL", comm == MPI_COMM_NULL, rule);
        return false;
    }
    if (!mtest_check(file, line, "comm != MPI_COMM_NULL", comm != MPI_COMM_NULL, rule))
        return false;
    check_accessors(file, line, comm, local, remote, rule);
    mtest_check_reach(file, line, comm, remote.size > 0 ? remote : local, rule);
    return true;
}
