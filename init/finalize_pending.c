/* MPI_Finalize completes the sends that a process has left behind.
 *
 * Every rank sends to one receiver and finalizes at once. The receiver is late, so that a sender
 * which did not wait has gone, and has wiped its buffers, before the data is asked for. */
#include "support.h"

static const char rule[] = "MPI-5.0 11.2.2: finalizing does not make a pending send fail";

typedef struct {
    const char *name;
    void (*send)(const void *data, int size, int tag);
    /* The first so many of `sizes`. */
    int messages;
    bool buffered, to_last_rank, from_callback;
} Scenario;

static const int sizes[] = {1, 0, 100, 1000, 20000, 1 << 20};
enum { SMALL = 4, ALL = MTEST_COUNT(sizes) };

static const Scenario *scenario;
static int receiver;
static void *outgoing[ALL];

static void send_buffered(const void *data, int size, int tag)
{
    MPI_Request request;
    if (tag % 2) {
        MTEST_CALL(MPI_Bsend(data, size, MPI_BYTE, receiver, tag, MPI_COMM_WORLD));
    } else {
        MTEST_CALL(MPI_Ibsend(data, size, MPI_BYTE, receiver, tag, MPI_COMM_WORLD, &request));
        MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    }
    MTest_Poison(outgoing[tag], size);
}

/* A small send usually returns before its receive is posted. One to itself might block. */
static void send_standard(const void *data, int size, int tag)
{
    if (MTest_Rank() != receiver)
        MTEST_CALL(MPI_Send(data, size, MPI_BYTE, receiver, tag, MPI_COMM_WORLD));
}

static void send_and_free(const void *data, int size, int tag)
{
    MPI_Request request;
    if (MTest_Rank() == receiver)
        return;
    if (tag == 2) {
        MTEST_CALL(MPI_Issend(data, size, MPI_BYTE, receiver, tag, MPI_COMM_WORLD, &request));
    } else if (tag == 4) {
        MTEST_CALL(MPI_Send_init(data, size, MPI_BYTE, receiver, tag, MPI_COMM_WORLD, &request));
        MTEST_CALL(MPI_Start(&request));
    } else {
        MTEST_CALL(MPI_Isend(data, size, MPI_BYTE, receiver, tag, MPI_COMM_WORLD, &request));
    }
    MTEST_CALL(MPI_Request_free(&request));
}

static void receive_from(int source)
{
    for (int tag = 0; tag < scenario->messages; tag++) {
        MPI_Status status;
        int count = UNSET;
        void *data = MTest_Buffer(sizes[tag], 0);
        MTest_Detail("%d bytes from rank %d", sizes[tag], source);
        MTEST_CALL(MPI_Recv(data, sizes[tag], MPI_BYTE, source, tag, MPI_COMM_WORLD, &status));
        MTEST_CALL(MPI_Get_count(&status, MPI_BYTE, &count));
        MTEST_CHECK_INT(count, sizes[tag], rule);
        MTEST_CHECK_FILLED(data, sizes[tag], source, tag, rule);
        MTEST_FREE_BUFFER(data, rule);
    }
}

static void communicate(void)
{
    for (int tag = 0; tag < scenario->messages; tag++)
        scenario->send(outgoing[tag], sizes[tag], tag);
    if (MTest_Rank() != receiver)
        return;
    pause_for(0.03);
    for (int source = 0; source < MTest_Size(); source++)
        if (source != receiver || scenario->buffered)
            receive_from(source);
}

static void finalize_with_pending_sends(void)
{
    int room = 0;
    for (int tag = 0; tag < scenario->messages; tag++) {
        int packed;
        outgoing[tag] = MTest_Buffer(sizes[tag], 0);
        MTest_Fill(outgoing[tag], sizes[tag], MTest_Rank(), tag);
        MTEST_CALL(MPI_Pack_size(sizes[tag], MPI_BYTE, MPI_COMM_WORLD, &packed));
        room += packed + MPI_BSEND_OVERHEAD;
    }
    void *attached = MTest_Buffer(room, 0);
    if (scenario->buffered)
        MTEST_CALL(MPI_Buffer_attach(attached, room));

    if (scenario->from_callback)
        at_finalize(communicate);
    else
        communicate();
    /* MTest_Stop would make the senders wait for the receiver. */
    MTEST_CALL(MPI_Finalize());
    if (scenario->from_callback)
        check_finalize_action_ran();

    MTest_Poison(attached, room);
    MTEST_FREE_BUFFER(attached, "MPI-5.0 11.2.2: the attached buffer is the user's again");
    for (int tag = 0; tag < scenario->messages; tag++) {
        MTest_Poison(outgoing[tag], sizes[tag]);
        MTEST_FREE_BUFFER(outgoing[tag], rule);
    }
    check_states(true, true);
}

int main(int argc, char **argv)
{
    static const Scenario scenarios[] = {
        {"standard", send_standard, SMALL, .to_last_rank = true},
        {"buffered_small", send_buffered, SMALL, .buffered = true},
        {"buffered", send_buffered, ALL, .buffered = true, .to_last_rank = true},
        {"freed", send_and_free, ALL, .to_last_rank = false},
        {"buffered_in_callback", send_buffered, ALL, .buffered = true, .from_callback = true},
    };
    scenario = CHOOSE_SCENARIO(scenarios, argc, argv);
    MTest_Init(&argc, &argv);
    receiver = scenario->to_last_rank ? MTest_Size() - 1 : 0;
    if (MTest_Case("%s", scenario->name))
        finalize_with_pending_sends();
    return MTest_Done();
}
