/* MPI_Comm_free clears the handle, lets pending work finish, and gives the context back. */
#include "parents.h"

static const char goes_on[] = "MPI-5.0 7.4.3: operations that use the communicator go on working";

enum { TAG = 9 };

static void check_free(MPI_Comm *comm)
{
    MTEST_CALL(MPI_Comm_free(comm));
    MTEST_CHECK(*comm == MPI_COMM_NULL, "MPI-5.0 7.4.3: the handle is set to MPI_COMM_NULL");
}

/* A communicator with other ranks takes the place of one that was released too early. */
static MPI_Comm free_and_replace(MPI_Comm *comm)
{
    check_free(comm);
    return MTest_CommOfSet(MTest_WorldSet());
}

/* A message from the previous rank of an intracommunicator, or from the remote rank of the same
 * number. */
typedef struct {
    int from, to, sender;
    size_t size;
    void *out, *in;
    MPI_Request requests[2];
} Exchange;

static Exchange prepare(const Comm *comm, size_t size)
{
    const int rank = MTest_Position(comm->local, MTest_Rank()), ranks = comm->local.size;
    Exchange exchange = {.from = (rank + ranks - 1) % ranks, .to = (rank + 1) % ranks};
    exchange.sender = comm->local.members[exchange.from];
    if (comm->remote.size > 0) {
        exchange.from = exchange.to = rank < comm->remote.size ? rank : MPI_PROC_NULL;
        exchange.sender = comm->remote.members[rank];
    }
    exchange.size = exchange.from == MPI_PROC_NULL ? 0 : size;
    exchange.out = MTest_Buffer(exchange.size, 0);
    exchange.in = MTest_Buffer(exchange.size, 0);
    MTest_Fill(exchange.out, exchange.size, MTest_Rank(), 0);
    return exchange;
}

static void complete(Exchange *exchange)
{
    MPI_Status statuses[2];
    MTest_Poison(statuses, sizeof statuses);
    MTEST_CALL(MPI_Waitall(2, exchange->requests, statuses));
    if (exchange->from != MPI_PROC_NULL) {
        MTEST_CHECK_INT(statuses[0].MPI_SOURCE, exchange->from, goes_on);
        MTEST_CHECK_INT(statuses[0].MPI_TAG, TAG, goes_on);
    }
    MTEST_CHECK_FILLED(exchange->in, exchange->size, exchange->sender, 0, goes_on);
    MTEST_FREE_BUFFER(exchange->in, goes_on);
    MTEST_FREE_BUFFER(exchange->out, goes_on);
}

static void pending_messages(Comm *comm)
{
    Exchange both[] = {prepare(comm, 8), prepare(comm, 300000)};
    for (Exchange *e = both; e < both + 2; e++) {
        MTEST_CALL(MPI_Irecv(e->in, e->size, MPI_BYTE, e->from, TAG, comm->comm, &e->requests[0]));
        MTEST_CALL(MPI_Issend(e->out, e->size, MPI_BYTE, e->to, TAG, comm->comm, &e->requests[1]));
    }
    comm->comm = free_and_replace(&comm->comm);
    complete(&both[0]);
    complete(&both[1]);
}

static void inactive_requests(Comm *comm)
{
    if (!MTest_Claims(4, 1)) {
        MTest_Skip("this rule came with MPI 4.1");
        return;
    }
    Exchange e = prepare(comm, 40);
    MTEST_CALL(MPI_Recv_init(e.in, e.size, MPI_BYTE, e.from, TAG, comm->comm, &e.requests[0]));
    MTEST_CALL(MPI_Send_init(e.out, e.size, MPI_BYTE, e.to, TAG, comm->comm, &e.requests[1]));
    comm->comm = free_and_replace(&comm->comm);
    MTEST_CALL(MPI_Startall(2, e.requests));
    complete(&e);
    MTEST_CALL(MPI_Request_free(&e.requests[0]));
    MTEST_CALL(MPI_Request_free(&e.requests[1]));
}

static void pending_collective(Comm *comm)
{
    const MTestSet peers = comm->remote.size > 0 ? comm->remote : comm->local;
    const int me = MTest_Rank();
    MTestSet gathered = {.size = peers.size};
    MPI_Request request;
    MTest_Poison(gathered.members, sizeof gathered.members);
    MTEST_CALL(MPI_Iallgather(&me, 1, MPI_INT, gathered.members, 1, MPI_INT, comm->comm, &request));
    comm->comm = free_and_replace(&comm->comm);
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CHECK_SET(gathered, peers, goes_on);
}

/* The context stays taken while a receive waits in it, so a message on the next communicator is
 * not for that receive. */
static void unmatched_receive(Comm *comm)
{
    static const char rule[] = "MPI-5.0 7.4.3: the object lasts while an operation refers to it";
    const int me = MTest_Rank(), size = MTest_Size();
    int got = UNSET, stolen = 0, arrived = 0, cancelled = 0;
    MPI_Request old, send;
    MPI_Status status;
    MTEST_CALL(MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, TAG, comm->comm, &old));
    comm->comm = free_and_replace(&comm->comm);
    MTEST_CALL(MPI_Isend(&me, 1, MPI_INT, (me + 1) % size, TAG, comm->comm, &send));
    while (!stolen && !arrived) {
        MTEST_CALL(MPI_Test(&old, &stolen, MPI_STATUS_IGNORE));
        MTEST_CALL(MPI_Iprobe(MPI_ANY_SOURCE, TAG, comm->comm, &arrived, MPI_STATUS_IGNORE));
    }
    if (MTEST_CHECK(!stolen, rule)) {
        MTEST_CALL(MPI_Cancel(&old));
        MTEST_CALL(MPI_Wait(&old, &status));
        MTEST_CALL(MPI_Test_cancelled(&status, &cancelled));
        MTEST_CHECK(cancelled, rule);
        MTEST_CALL(MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, TAG, comm->comm, MPI_STATUS_IGNORE));
    }
    MTEST_CALL(MPI_Wait(&send, MPI_STATUS_IGNORE));
}

static void relatives_remain(Comm *comm)
{
    static const char rule[] = "MPI-5.0 7.4.3: freeing a communicator affects no other";
    Comm children[] = {*comm, *comm};
    MTEST_CALL(MPI_Comm_dup(comm->comm, &children[0].comm));
    MTEST_CALL(MPI_Comm_dup(comm->comm, &children[1].comm));
    check_free(&children[0].comm);
    MTEST_CHECK_COMM(comm->comm, comm->local, comm->remote, rule);
    comm->comm = free_and_replace(&comm->comm);
    check_and_free(children[1], rule);
}

/* More often than some libraries have contexts. */
static void made_and_freed_often(const MTestCommKind *kind)
{
    for (int i = 0; i < 2100; i++) {
        MPI_Comm comm = kind->derive(MPI_COMM_SELF);
        check_free(&comm);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(Comm *comm);
    } cases[] = {
        {"pending messages", pending_messages},     {"inactive requests", inactive_requests},
        {"pending collective", pending_collective}, {"unmatched receive", unmatched_receive},
        {"relatives remain", relatives_remain},
    };
    static const char *const often[] = {"dup", "idup", "reversed", "rotated", "created by group"};
    MTest_Init(&argc, &argv);
    for (size_t c = 0; c < MTEST_COUNT(cases); c++)
        for (int inter = 0; inter <= 1; inter++)
            if (MTest_Case("%s, %s", cases[c].name, inter ? "inter" : "intra") &&
                need_ranks(1 + inter)) {
                Comm comm = inter ? make_parent(INTER_EVEN_AND_ODD)
                                  : make_intra(MTest_Reversed(MTest_WorldSet()));
                cases[c].check(&comm);
                check_free(&comm.comm);
            }
    for (size_t i = 0; i < MTEST_COUNT(often); i++)
        if (MTest_Case("made and freed often: %s", often[i]))
            made_and_freed_often(MTest_CommKind(often[i]));
    return MTest_Done();
}
