/* Every communicator has a context of its own, and making one disturbs no traffic on its parent. */
#include "parents.h"

static const char apart[] = "MPI-5.0 7.2.2: a message is received only in the context of its send";
static const char undisturbed[] =
    "MPI-5.0 7.2.2: a collective call does not interfere with point-to-point traffic";

static MTestSet peers_of(const Comm *comm)
{
    return comm->remote.size > 0 ? comm->remote : comm->local;
}

/* Sends `*value` to every peer. The caller passes the result to wait_for. */
static MPI_Request *send_to_all(const Comm *comm, const int *value, int tag)
{
    MPI_Request *requests = MTest_Zeroed(peers_of(comm).size, sizeof *requests);
    for (int i = 0; i < peers_of(comm).size; i++)
        MTEST_CALL(MPI_Isend(value, 1, MPI_INT, i, tag, comm->comm, &requests[i]));
    return requests;
}

static void wait_for(const Comm *comm, MPI_Request *requests)
{
    for (int i = 0; i < peers_of(comm).size; i++)
        MTEST_CALL(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    free(requests);
}

static void receive_from_all(const Comm *comm, int expected, int tag, const char *rule)
{
    for (int i = 0; i < peers_of(comm).size; i++) {
        int got = UNSET;
        MTEST_CALL(MPI_Recv(&got, 1, MPI_INT, i, tag, comm->comm, MPI_STATUS_IGNORE));
        MTEST_CHECK_INT(got, expected, rule);
    }
}

/* Messages that differ only in their context are received in the reverse of the order sent. A rank
 * outside comms[i] has empty sets there. */
static void check_apart(const Comm *comms, int count)
{
    int *values = MTest_Zeroed(count, sizeof *values);
    MPI_Request **sends = MTest_Zeroed(count, sizeof *sends);
    for (int i = 0; i < count; i++) {
        values[i] = 1000 + i;
        sends[i] = send_to_all(&comms[i], &values[i], 0);
    }
    for (int i = count - 1; i >= 0; i--)
        receive_from_all(&comms[i], values[i], 0, apart);
    for (int i = 0; i < count; i++)
        wait_for(&comms[i], sends[i]);
    free(sends);
    free(values);
}

/* Ranks start the broadcasts in different orders, so that only the context can match them. */
static void check_collectives_apart(const Comm *comms, int count)
{
    int values[3] = {0};
    MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    for (int turn = 0; turn < count; turn++) {
        const int i = MTest_Rank() % 2 ? count - 1 - turn : turn;
        const bool takes_part = comms[i].local.size > 0 && comms[i].remote.size == 0;
        values[i] = takes_part && comms[i].local.members[0] != MTest_Rank() ? UNSET : 2000 + i;
        if (takes_part)
            MTEST_CALL(MPI_Ibcast(&values[i], 1, MPI_INT, 0, comms[i].comm, &requests[i]));
    }
    for (int i = 0; i < count; i++) {
        MTEST_CALL(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
        MTEST_CHECK_INT(values[i], 2000 + i, apart);
    }
}

static void parent_and_two_children(const MTestCommKind *kind)
{
    Comm comms[3] = {adopt(MTest_MakeComm(MTest_CommKind(kind->parent)))};
    comms[1] = adopt(kind->derive(comms[0].comm));
    comms[2] = adopt(kind->derive(comms[0].comm));
    check_apart(comms, MTEST_COUNT(comms));
    check_collectives_apart(comms, MTEST_COUNT(comms));
    for (int i = MTEST_COUNT(comms) - 1; i >= 0; i--)
        MTest_FreeComm(&comms[i].comm);
}

/* A call that changes nothing else still has to give a new context. */
static void with_the_same_members(void)
{
    for (const MTestCommKind *kind = MTest_UnchangedCommKinds(); kind->name; kind++)
        if (MTest_Case("apart, with the same members: %s", kind->name) && MTest_NeedComm(kind))
            parent_and_two_children(kind);
}

/* A receive that takes anything is pending, and then messages are, one of them with the tag that
 * the constructors of model/comms.c use. */
static void made_amid_traffic(const MTestCommKind *kind)
{
    static const int tags[] = {0, 1, 17};
    Comm parent = adopt(MTest_MakeComm(MTest_CommKind(kind->parent)));
    MPI_Request request, *sends[MTEST_COUNT(tags)];
    MPI_Status status;
    int stolen[64], cancelled = 0;
    MTEST_CALL(MPI_Irecv(stolen, sizeof stolen, MPI_PACKED, MPI_ANY_SOURCE, MPI_ANY_TAG,
                         parent.comm, &request));
    MPI_Comm child = kind->derive(parent.comm);
    MTest_FreeComm(&child);
    MTEST_CALL(MPI_Cancel(&request));
    MTEST_CALL(MPI_Wait(&request, &status));
    MTEST_CALL(MPI_Test_cancelled(&status, &cancelled));
    MTEST_CHECK(cancelled, undisturbed);
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));

    for (size_t i = 0; i < MTEST_COUNT(tags); i++)
        sends[i] = send_to_all(&parent, &tags[i], tags[i]);
    child = kind->derive(parent.comm);
    for (size_t i = 0; i < MTEST_COUNT(tags); i++) {
        receive_from_all(&parent, tags[i], MPI_ANY_TAG, undisturbed);
        wait_for(&parent, sends[i]);
    }
    MTest_FreeComm(&child);
    MTest_FreeComm(&parent.comm);
}

/* Each rank holds other private communicators, with holes among them, so that a context which is
 * free on one rank is taken on the next. */
static void unevenly_used(void)
{
    static const char *const kinds[] = {"dup",   "reversed", "idup", "rotated", "created by group",
                                        "inter", "merged"};
    enum { PRIVATE = 140, SHARED = 3 * MTEST_COUNT(kinds) };
    Comm *comms = MTest_Zeroed(PRIVATE + SHARED, sizeof *comms);
    for (int i = 0; i < PRIVATE; i++)
        comms[i] = adopt(MTest_MakeComm(MTest_CommKind("dup of self")));
    for (int i = 0; i < PRIVATE; i++)
        if (i % (2 + MTest_Rank() % 3) == 0 || i > PRIVATE - 20 * MTest_Rank()) {
            MTest_FreeComm(&comms[i].comm);
            comms[i] = adopt(MPI_COMM_NULL);
        }
    for (int i = 0; i < SHARED; i++) {
        const MTestCommKind *kind = MTest_CommKind(kinds[i % MTEST_COUNT(kinds)]);
        comms[PRIVATE + i] = adopt(MTest_HasComm(kind) ? MTest_MakeComm(kind) : MPI_COMM_NULL);
    }
    check_apart(comms, PRIVATE + SHARED);
    for (int i = 0; i < PRIVATE + SHARED; i++)
        MTest_FreeComm(&comms[i].comm);
    free(comms);
}

static void made_at_once(void)
{
    enum { AT_ONCE = 3 };
    Comm comms[1 + AT_ONCE] = {adopt(MTest_MakeComm(MTest_CommKind("reversed")))};
    MPI_Request requests[AT_ONCE];
    for (int i = 0; i < AT_ONCE; i++) {
        comms[1 + i] = comms[0];
        MTEST_CALL(MPI_Comm_idup(comms[0].comm, &comms[1 + i].comm, &requests[i]));
    }
    for (int i = 0; i < AT_ONCE; i++)
        MTEST_CALL(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    check_apart(comms, MTEST_COUNT(comms));
    check_collectives_apart(comms + 1, AT_ONCE);
    for (int i = AT_ONCE; i >= 0; i--)
        MTest_FreeComm(&comms[i].comm);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (MTest_Case("world and self")) {
        const Comm predefined[] = {make_parent(WORLD), make_parent(SELF)};
        for (int i = 0; i < 2; i++)
            MTEST_CHECK_COMM(
                predefined[i].comm, predefined[i].local, predefined[i].remote,
                "MPI-5.0 7.2.4: the world has all processes, and self only the caller");
        check_apart(predefined, 2);
    }
    if (MTest_Case("contexts used unevenly"))
        unevenly_used();
    with_the_same_members();
    if (MTest_Case("apart: duplicates that were pending at once"))
        made_at_once();
    for (const MTestCommKind *kind = MTest_CommKinds(); kind->name; kind++) {
        if (kind->parent && MTest_Case("apart: %s", kind->name) && MTest_NeedComm(kind))
            parent_and_two_children(kind);
        if (kind->parent && MTest_Case("amid traffic: %s", kind->name) && MTest_NeedComm(kind))
            made_amid_traffic(kind);
    }
    return MTest_Done();
}
