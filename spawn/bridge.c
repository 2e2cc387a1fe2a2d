/* Checks of an intercommunicator, however its groups came together. */
#include "support.h"

int rank_in(MPI_Comm comm)
{
    int rank = UNSET;
    MTEST_CALL(MPI_Comm_rank(comm, &rank));
    return rank;
}

int size_of(MPI_Comm comm)
{
    int size = UNSET;
    MTEST_CALL(MPI_Comm_size(comm, &size));
    return size;
}

int remote_size_of(MPI_Comm inter)
{
    int size = UNSET;
    MTEST_CALL(MPI_Comm_remote_size(inter, &size));
    return size;
}

static void check_groups(MPI_Comm inter, MPI_Comm local, const char *rule)
{
    MPI_Group given, own, remote, both;
    int relation = UNSET, shared = UNSET;
    MTEST_CALL(MPI_Comm_group(local, &given));
    MTEST_CALL(MPI_Comm_group(inter, &own));
    MTEST_CALL(MPI_Comm_remote_group(inter, &remote));
    MTEST_CALL(MPI_Group_compare(own, given, &relation));
    MTEST_CHECK_INT(relation, MPI_IDENT, rule);
    MTEST_CHECK_INT(rank_in(inter), rank_in(local), rule);
    MTEST_CALL(MPI_Group_intersection(own, remote, &both));
    MTEST_CALL(MPI_Group_size(both, &shared));
    MTEST_CHECK_INT(shared, 0, "MPI-5.0 7.6: the groups of an intercommunicator are disjoint");
    if (both != MPI_GROUP_EMPTY)
        MTEST_CALL(MPI_Group_free(&both));
    MTEST_CALL(MPI_Group_free(&given));
    MTEST_CALL(MPI_Group_free(&own));
    MTEST_CALL(MPI_Group_free(&remote));
}

/* Each process sends to every remote one. The tag names the receiver, and the data the sender. */
static void check_messages(MPI_Comm inter, bool second, int size, bool wildcards, const char *rule)
{
    int peers = remote_size_of(inter), rank = rank_in(inter);
    MPI_Request *sends = MTest_Zeroed(peers, sizeof *sends);
    void *out = MTest_Buffer(size, 1), *in = MTest_Buffer(size, 3);
    MPI_Status status;
    MTest_Fill(out, size, rank, second);
    for (int peer = 0; peer < peers; peer++)
        MTEST_CALL(MPI_Isend(out, size, MPI_BYTE, peer, peer, inter, &sends[peer]));
    /* So that the messages are there before their receives. */
    for (int peer = 0; wildcards && peer < peers; peer++)
        MTEST_CALL(MPI_Probe(peer, rank, inter, &status));
    for (int peer = 0; peer < peers; peer++) {
        MTest_Poison(in, size);
        MTEST_CALL(MPI_Recv(in, size, MPI_BYTE, wildcards ? MPI_ANY_SOURCE : peer,
                            wildcards ? MPI_ANY_TAG : rank, inter, &status));
        MTEST_CHECK_INT(status.MPI_TAG, rank, rule);
        if (wildcards ? MTEST_CHECK_RANGE(status.MPI_SOURCE, 0, peers - 1, rule)
                      : MTEST_CHECK_INT(status.MPI_SOURCE, peer, rule))
            MTEST_CHECK_FILLED(in, size, status.MPI_SOURCE, !second, rule);
    }
    for (int peer = 0; peer < peers; peer++)
        MTEST_CALL(MPI_Wait(&sends[peer], MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Barrier(inter));
    MTEST_FREE_BUFFER(out, rule);
    MTEST_FREE_BUFFER(in, rule);
    free(sends);
}

void check_wildcards(MPI_Comm inter, bool second)
{
    static const char rule[] = "MPI-5.0 3.2.4: a receive with wildcards takes any waiting message";
    check_messages(inter, second, SMALL, true, rule);
    check_messages(inter, second, LARGE, true, rule);
}

/* Gathers `own` from `count` processes, which should give `first`, `first` + 1 and so on. */
static void check_gathered(MPI_Comm comm, int own, int count, int first, const char *rule)
{
    int *all = MTest_Buffer(count * sizeof *all, 0);
    MTEST_CALL(MPI_Allgather(&own, 1, MPI_INT, all, 1, MPI_INT, comm));
    for (int i = 0; i < count; i++)
        MTEST_CHECK_INT(all[i], first + i, rule);
    MTEST_FREE_BUFFER(all, rule);
}

void check_bridge(MPI_Comm inter, MPI_Comm local, int remote_size, bool second, const char *rule)
{
    int is_inter = UNSET, rank = rank_in(local);
    MTEST_CALL(MPI_Comm_test_inter(inter, &is_inter));
    MTEST_CHECK(is_inter && is_inter != UNSET, rule);
    MTEST_CHECK_INT(size_of(inter), size_of(local), rule);
    MTEST_CHECK_INT(remote_size_of(inter), remote_size, rule);
    check_groups(inter, local, rule);
    check_messages(inter, second, SMALL, false, rule);
    check_messages(inter, second, LARGE, false, rule);
    check_gathered(inter, 1000 * second + rank, remote_size_of(inter), 1000 * !second, rule);
}

MPI_Comm merge_checked(MPI_Comm inter, bool high)
{
    static const char rule[] = "MPI-5.0 7.6.2: a merge puts the low group before the high one";
    MPI_Comm merged = MPI_COMM_NULL;
    int size = size_of(inter) + remote_size_of(inter);
    int rank = rank_in(inter) + (high ? remote_size_of(inter) : 0), sum = UNSET;
    MTEST_CALL(MPI_Intercomm_merge(inter, high, &merged));
    MTEST_CHECK_INT(size_of(merged), size, rule);
    MTEST_CHECK_INT(rank_in(merged), rank, rule);
    check_gathered(merged, rank, size_of(merged), 0, rule);
    MTEST_CALL(MPI_Scan(&rank, &sum, 1, MPI_INT, MPI_SUM, merged));
    MTEST_CHECK_INT(sum, rank * (rank + 1) / 2, rule);
    MTEST_CALL(MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, merged));
    MTEST_CHECK_INT(sum, size * (size - 1) / 2, rule);

    void *data = MTest_Buffer(LARGE, 0);
    if (rank == size - 1)
        MTest_Fill(data, LARGE, rank, 2);
    MTEST_CALL(MPI_Bcast(data, LARGE, MPI_BYTE, size - 1, merged));
    MTEST_CHECK_FILLED(data, LARGE, size - 1, 2, rule);
    MTEST_FREE_BUFFER(data, rule);
    return merged;
}

void check_returns_errors(MPI_Comm inter)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MTEST_CALL(MPI_Comm_get_errhandler(inter, &handler));
    if (handler != MPI_ERRORS_RETURN)
        MTEST_ADVISE("MPI-5.0 9.3.1: a new communicator inherits its parent's error handler",
                     "the intercommunicator has another");
    MTEST_CALL(MPI_Errhandler_free(&handler));
}
