/* MPI_Comm_disconnect frees a communicator once what is under way on it has finished. */
#include "support.h"

static const char wait_rule[] =
    "MPI-5.0 11.10.4: disconnecting waits for the communication that is left to the library";
static const char free_rule[] = "MPI-5.0 11.10.4: disconnecting has the effect of MPI_Comm_free";

/* A communicator on which each process has one to send to and one to receive from. */
typedef struct {
    MPI_Comm comm;
    int rank, to, from;
} Link;

static Link make_ring(void)
{
    int rank = MTest_Rank(), size = MTest_Size();
    Link link = {MPI_COMM_NULL, rank, (rank + 1) % size, (rank + size - 1) % size};
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &link.comm));
    return link;
}

static Link make_pairs(void)
{
    int rank = MTest_Rank(), peer = (rank ^ 1) < MTest_Size() ? rank / 2 : MPI_PROC_NULL;
    Link link = {MPI_COMM_NULL, rank / 2, peer, peer};
    MPI_Comm half;
    MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half));
    MTEST_CALL(MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &link.comm));
    MTEST_CALL(MPI_Comm_free(&half));
    return link;
}

static int count_deletion(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)state;
    ++*(int *)value;
    return MPI_SUCCESS;
}

static void check_attribute(Link link)
{
    static int deletions;
    int key;
    deletions = 0;
    MTEST_CALL(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, count_deletion, &key, NULL));
    MTEST_CALL(MPI_Comm_set_attr(link.comm, key, &deletions));
    disconnect(&link.comm);
    MTEST_CHECK_INT(deletions, 1, free_rule);
    MTEST_CALL(MPI_Comm_free_keyval(&key));
}

static void check_survivors(Link link)
{
    MPI_Comm copy;
    MPI_Group group;
    int rank = UNSET, got = link.from;
    MTEST_CALL(MPI_Comm_dup(link.comm, &copy));
    MTEST_CALL(MPI_Comm_group(link.comm, &group));
    disconnect(&link.comm);
    MTEST_CALL(MPI_Group_rank(group, &rank));
    MTEST_CHECK_INT(rank, link.rank, free_rule);
    if (link.from != MPI_PROC_NULL)
        got = UNSET;
    MTEST_CALL(MPI_Sendrecv(&link.rank, 1, MPI_INT, link.to, 0, &got, 1, MPI_INT, link.from, 0,
                            copy, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(got, link.from, free_rule);
    MTEST_CALL(MPI_Group_free(&group));
    disconnect(&copy);
}

typedef enum { BUFFERED_SEND, FREED_SEND, FREED_RECEIVE } Unfinished;

/* Right after the call, the sender spoils its data and the receiver looks at its own. */
static void check_delivery(Link link, Unfinished unfinished)
{
    enum { SIZE = 10 * LARGE };
    int room = SIZE + MPI_BSEND_OVERHEAD;
    void *out = MTest_Buffer(SIZE, 0), *in = MTest_Buffer(SIZE, 0), *pool = MTest_Zeroed(room, 1);
    MPI_Request send = MPI_REQUEST_NULL, receive;
    MTest_Fill(out, SIZE, link.rank, 0);
    MTEST_CALL(MPI_Buffer_attach(pool, room));
    if (unfinished == BUFFERED_SEND)
        MTEST_CALL(MPI_Bsend(out, SIZE, MPI_BYTE, link.to, 0, link.comm));
    else
        MTEST_CALL(MPI_Isend(out, SIZE, MPI_BYTE, link.to, 0, link.comm, &send));
    if (unfinished == FREED_SEND)
        MTEST_CALL(MPI_Request_free(&send));
    MTEST_CALL(MPI_Irecv(in, SIZE, MPI_BYTE, link.from, 0, link.comm, &receive));
    if (unfinished == FREED_RECEIVE)
        MTEST_CALL(MPI_Request_free(&receive));
    MTEST_CALL(MPI_Wait(&receive, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Wait(&send, MPI_STATUS_IGNORE));
    disconnect(&link.comm);
    MTest_Poison(out, SIZE);
    if (link.from != MPI_PROC_NULL)
        MTEST_CHECK_FILLED(in, SIZE, link.from, 0, wait_rule);
    MTEST_CALL(MPI_Buffer_detach(&pool, &room));
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    MTEST_FREE_BUFFER(out, wait_rule);
    MTEST_FREE_BUFFER(in, wait_rule);
    free(pool);
}

static void check_buffered_send(Link link)
{
    check_delivery(link, BUFFERED_SEND);
}

static void check_freed_send(Link link)
{
    check_delivery(link, FREED_SEND);
}

static void check_freed_receive(Link link)
{
    check_delivery(link, FREED_RECEIVE);
}

/* The request may be inactive at the call, and must not be freed after it. */
static void check_inactive_request(Link link)
{
    MPI_Request request;
    MTEST_CALL(MPI_Send_init(NULL, 0, MPI_INT, link.to, 0, link.comm, &request));
    disconnect(&link.comm);
}

/* A library that kept the communicators would run out of them. */
static void check_reuse(void)
{
    for (int i = 0; i < 5000; i++) {
        MPI_Comm copy;
        MTEST_CALL(MPI_Comm_dup(MPI_COMM_SELF, &copy));
        disconnect(&copy);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(Link link);
        bool since_4_1;
    } checks[] = {
        {"attributes are deleted", check_attribute, false},
        {"a duplicate and a group live on", check_survivors, false},
        {"a buffered send", check_buffered_send, false},
        {"a freed send", check_freed_send, false},
        {"a freed receive", check_freed_receive, true},
    };
    MTest_Init(&argc, &argv);
    for (int inter = 0; inter < (MTest_Size() > 1 ? 2 : 1); inter++)
        for (size_t i = 0; i < MTEST_COUNT(checks); i++)
            if (MTest_Case("%s, %scommunicator", checks[i].name, inter ? "inter" : "intra") &&
                (!checks[i].since_4_1 || MTest_Needs("completing a freed receive", 4, 1)))
                checks[i].check(inter ? make_pairs() : make_ring());
    if (MTest_Case("thousands in a row"))
        check_reuse();
    if (MTest_Case("an inactive persistent request") && MTest_Needs("leaving it unfreed", 4, 1))
        check_inactive_request(make_ring());
    return MTest_Done();
}
