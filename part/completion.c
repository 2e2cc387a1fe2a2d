/* Starting and completing partitioned operations: the wait and test calls, and MPI_Parrived. Each
 * rank sends to the next. */
#include "support.h"

#ifdef HAVE_MPI_PSEND_INIT
enum { PARTITIONS = 4, COUNT = 6 };
/* Places in the array that the calls get. */
enum { RECEIVE, GAP, SEND, PLACES };

/* Three families, each with the same four forms. */
enum { ONE, ALL, ANY, SOME, FORMS };
typedef enum {
    WAIT,
    WAITALL,
    WAITANY,
    WAITSOME,
    TEST,
    TESTALL,
    TESTANY,
    TESTSOME,
    /* From here on, a request stays active. */
    GET_STATUS,
    GET_STATUS_ALL,
    GET_STATUS_ANY,
    GET_STATUS_SOME,
    CALLS
} Call;
static const char *const call_names[CALLS] = {
    "Wait",    "Waitall",  "Waitany",    "Waitsome",       "Test",           "Testall",
    "Testany", "Testsome", "get_status", "get_status_all", "get_status_any", "get_status_some"};

static const char inactive_rule[] = "MPI-5.0 3.7.3, 3.7.5: an inactive request has an empty status";
static const char pending_rule[] = "MPI-5.0 4.2: completion needs every partition to be marked";

static End sender, receiver;

static void open_pair(Shape out, Shape in)
{
    sender = open_send(out, to_next(TAG, 0));
    receiver = open_receive(in, from_previous(TAG, 0));
}

static void open_plain_pair(void)
{
    open_pair(ints(PARTITIONS, COUNT), ints(PARTITIONS, COUNT));
}

static void close_pair(void)
{
    close_end(&sender);
    close_end(&receiver);
}

static int make_call(Call call, MPI_Request *all, int place, int *flag, int *done, int *places,
                     MPI_Status *statuses)
{
    switch (call) {
    case WAIT:
        return MPI_Wait(&all[place], statuses);
    case WAITALL:
        return MPI_Waitall(PLACES, all, statuses);
    case WAITANY:
        return MPI_Waitany(PLACES, all, places, statuses);
    case WAITSOME:
        return MPI_Waitsome(PLACES, all, done, places, statuses);
    case TEST:
        return MPI_Test(&all[place], flag, statuses);
    case TESTALL:
        return MPI_Testall(PLACES, all, flag, statuses);
    case TESTANY:
        return MPI_Testany(PLACES, all, places, flag, statuses);
    case TESTSOME:
        return MPI_Testsome(PLACES, all, done, places, statuses);
#ifdef HAVE_MPI_REQUEST_GET_STATUS_ALL
    case GET_STATUS_ALL:
        return MPI_Request_get_status_all(PLACES, all, flag, statuses);
    case GET_STATUS_ANY:
        return MPI_Request_get_status_any(PLACES, all, places, flag, statuses);
    case GET_STATUS_SOME:
        return MPI_Request_get_status_some(PLACES, all, done, places, statuses);
#endif
    default:
        return MPI_Request_get_status(all[place], flag, statuses);
    }
}

typedef enum { PENDING, COMPLETE, NONE_ACTIVE } Answer;

/* Makes the call once, on an array whose only request is the end's. `status` may be null. */
static Answer ask(Call call, End *end, MPI_Status *status)
{
    const int place = end->sends ? SEND : RECEIVE;
    MPI_Request all[PLACES] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status statuses[PLACES];
    int flag = call < TEST ? true : UNSET, done = UNSET, places[PLACES] = {place};
    all[place] = end->request;
    MTest_Poison(statuses, sizeof statuses);
    MPI_Status *ignore = MPI_STATUSES_IGNORE;
    if (call % FORMS == ONE || call % FORMS == ANY)
        ignore = MPI_STATUS_IGNORE;
    MTEST_CALL(make_call(call, all, place, &flag, &done, places, status ? statuses : ignore));
    end->request = all[place];
    if (status)
        *status = statuses[call % FORMS == ALL ? place : 0];
    if (call % FORMS == SOME ? done == 0 : !flag)
        return PENDING;
    if (done == MPI_UNDEFINED || places[0] == MPI_UNDEFINED)
        return NONE_ACTIVE;
    MTEST_CHECK_INT(places[0], place, "MPI-5.0 3.7.5: the index is that of the completed request");
    return COMPLETE;
}

static void check_status(const MPI_Status *status, int source, int tag, int elements,
                         const char *rule)
{
    int count = UNSET, cancelled = UNSET;
    MTEST_CALL(MPI_Get_count(status, MPI_INT, &count));
    MTEST_CALL(MPI_Test_cancelled(status, &cancelled));
    MTEST_CHECK_INT(status->MPI_SOURCE, source, rule);
    MTEST_CHECK_INT(status->MPI_TAG, tag, rule);
    MTEST_CHECK_INT(count, elements, rule);
    MTEST_CHECK_INT(cancelled, 0, rule);
}

static void complete(Call call, End *end, MPI_Status *status)
{
    Answer answer;
    while ((answer = ask(call, end, status)) == PENDING)
        continue;
    MTEST_CHECK_INT(answer, COMPLETE, "MPI-5.0 4.2.2: a started request is active");
    if (call >= GET_STATUS && ask(WAITANY, end, NULL) != COMPLETE && !status)
        MTEST_FAIL("MPI-5.0 3.7.6: asking for the status leaves the request active",
                   "the %s has become inactive", end->sends ? "send" : "receive");
    after_completion(end);
}

static void check_pending(Call call)
{
    MTEST_CHECK_INT(ask(call, &sender, NULL), PENDING, pending_rule);
    MTEST_CHECK_INT(ask(call, &receiver, NULL), PENDING, pending_rule);
}

static void check_call(Call call)
{
    open_plain_pair();
    for (int round = 0; round < 3; round++) {
        start(&receiver);
        start(&sender);
        for (int i = 0; i < PARTITIONS; i++) {
            MTest_Detail("round %d, %d partitions marked", round, i);
            if (call >= TEST && (i == 0 || i == PARTITIONS - 1)) {
                let_progress();
                check_pending(call);
                barrier();
            }
            mark(&sender, (i + round) % PARTITIONS);
        }
        MTest_Detail("round %d", round);
        complete(call, &sender, NULL);
        complete(call, &receiver, NULL);
    }
    close_pair();
}

static void check_status_of(Call call)
{
    MPI_Status status;
    open_plain_pair();
    for (int round = 0; round < 2; round++) {
        MTest_Detail("round %d", round);
        start(&receiver);
        start(&sender);
        mark_all(&sender, RISING);
        complete(call, &sender, &status);
        complete(call, &receiver, &status);
        check_status(&status, receiver.envelope.peer, TAG, PARTITIONS * COUNT,
                     "MPI-5.0 3.2.5, 3.7.3, 4.2.2: the status describes the message received");
    }
    close_pair();
}

static void check_inactive_end(Call call, End *end)
{
    MPI_Status status;
    const Answer expected = call % FORMS < ANY ? COMPLETE : NONE_ACTIVE;
    MTest_Detail("%s after %d rounds", end->sends ? "send" : "receive", end->round);
    if (MTEST_CHECK_INT(ask(call, end, &status), expected, inactive_rule) && call % FORMS != SOME)
        check_status(&status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0, inactive_rule);
}

static void check_inactive(Call call)
{
    open_plain_pair();
    for (int round = 0; round < 2; round++) {
        check_inactive_end(call, &sender);
        check_inactive_end(call, &receiver);
        run_round(&sender, &receiver, RISING);
    }
    close_pair();
}

/* The status has the rank in the communicator, and counts all partitions whoever divides them. */
static void check_status_elsewhere(void)
{
    const int last = MTest_Size() - 1;
    Envelope to = to_next(32767, 0), from = from_previous(32767, 0);
    MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, 0, -MTest_Rank(), &to.comm));
    from.comm = to.comm;
    to.peer = last - to.peer;
    from.peer = last - from.peer;
    for (int count = 1; count <= 10000; count *= 100) {
        sender = open_send(ints(6, count), to);
        receiver = open_receive(ints(2, 3 * count), from);
        start(&receiver);
        start(&sender);
        mark_all(&sender, ONE_RANGE);
        finish(&sender);
        MPI_Status status;
        complete(WAIT, &receiver, &status);
        check_status(&status, from.peer, from.tag, 6 * count,
                     "MPI-5.0 3.2.5, 4.2.2: the status has the source's rank and the whole count");
        close_pair();
    }
    MTEST_CALL(MPI_Comm_free(&to.comm));
}

static void check_startall(void)
{
    enum { REQUESTS = 4 };
    int out, in;
    MPI_Request all[REQUESTS];
    MPI_Status statuses[REQUESTS];
    open_plain_pair();
    all[0] = sender.request;
    all[2] = receiver.request;
    MTEST_CALL(
        MPI_Recv_init(&in, 1, MPI_INT, receiver.envelope.peer, TAG, MPI_COMM_WORLD, &all[1]));
    MTEST_CALL(MPI_Send_init(&out, 1, MPI_INT, sender.envelope.peer, TAG, MPI_COMM_WORLD, &all[3]));
    for (int round = 0; round < 3; round++) {
        in = UNSET;
        out = round;
        before_start(&sender);
        before_start(&receiver);
        MTEST_CALL(MPI_Startall(REQUESTS, all));
        let_progress();
        mark_all(&sender, MIXED);
        MTEST_CALL(MPI_Waitall(REQUESTS, all, statuses));
        after_completion(&sender);
        after_completion(&receiver);
        MTEST_CHECK_INT(in, round, "MPI-5.0 3.9: MPI_Startall starts requests of any kind");
    }
    MTEST_CALL(MPI_Request_free(&all[1]));
    MTEST_CALL(MPI_Request_free(&all[3]));
    close_pair();
}

/* No call but MPI_Parrived drives either end until all has arrived. */
static void check_arrival(void)
{
    static const int divisions[][2] = {{1, 1}, {6, 6}, {6, 2}, {2, 6}, {3, 4}, {12, 1}, {1, 12}};
    for (size_t i = 0; i < MTEST_COUNT(divisions); i++)
        for (int total = 24; total <= 240000; total *= 100) {
            const int out = divisions[i][0], in = divisions[i][1];
            open_pair(bytes(out, total / out), bytes(in, total / in));
            for (int round = 0; round < 2; round++) {
                MTest_Detail("%d bytes in %d partitions into %d, round %d", total, out, in, round);
                start(&receiver);
                start(&sender);
                mark_all(&sender, (i + round) % MARKINGS);
                for (int partition = in - 1; partition >= 0; partition--)
                    await_partition(&receiver, partition);
                for (int partition = 0; partition < in; partition++)
                    MTEST_CHECK(has_arrived(&receiver, partition),
                                "MPI-5.0 4.2.2: a partition may be asked about again");
                finish(&sender);
                MTEST_CHECK_INT(ask(WAITANY, &receiver, NULL), COMPLETE,
                                "MPI-5.0 4.2.2: MPI_Parrived leaves the request active");
                after_completion(&receiver);
            }
            close_pair();
        }
}

/* Each round holds back another partition of the sender. Returns whether any other arrived. */
static bool hold_back(int out, int in)
{
    enum { TOTAL = 60 };
    const int sent = TOTAL / out, received = TOTAL / in;
    bool early = false;
    open_pair(ints(out, sent), ints(in, received));
    for (int held = 0; held < out; held++) {
        start(&receiver);
        start(&sender);
        for (int partition = 0; partition < out; partition++)
            if (partition != held)
                mark(&sender, partition);
        let_progress();
        for (int i = 0; i < in; i++) {
            MTest_Detail("partition %d of %d, without the sender's %d of %d", i, in, held, out);
            if (i * received < (held + 1) * sent && held * sent < (i + 1) * received) {
                MTEST_CHECK(!has_arrived(&receiver, i),
                            "MPI-5.0 4.2.1, 4.2.2: what is not marked cannot arrive");
            } else if (has_arrived(&receiver, i)) {
                await_partition(&receiver, i);
                early = true;
            }
        }
        barrier();
        mark(&sender, held);
        finish(&sender);
        finish(&receiver);
    }
    close_pair();
    return early;
}

static void check_held_back(void)
{
    hold_back(6, 2);
    hold_back(2, 6);
    hold_back(5, 3);
    hold_back(3, 4);
    if (hold_back(4, 4))
        return;
    MTest_Detail("4 partitions");
    MTEST_ADVISE("MPI-5.0 4.2.2: a partition should arrive without waiting for the others",
                 "none arrived before the last was marked");
}

static void check_arrived_inactive(void)
{
    open_plain_pair();
    for (int round = 0; round < 2; round++) {
        MTest_Detail("after %d rounds", round);
        for (int partition = 0; partition < PARTITIONS; partition++)
            MTEST_CHECK(has_arrived(&receiver, partition),
                        "MPI-5.0 4.2.2: MPI_Parrived is true for an inactive request");
        run_round(&sender, &receiver, RISING);
    }
    close_pair();
}

static void check_arrived_null(void)
{
    const End none = {.request = MPI_REQUEST_NULL};
    MTEST_CHECK(has_arrived(&none, 0), "MPI-5.0 4.2.2: MPI_Parrived is true for a null request");
}

/* A receive completes while its sender is blocked in an unrelated call. */
static void check_progress(void)
{
    for (int size = 10; size <= 100000; size *= 100) {
        open_pair(bytes(PARTITIONS, size), bytes(PARTITIONS, size));
        for (int round = 0; round < 2; round++) {
            start(&sender);
            mark_all(&sender, RISING);
            start(&receiver);
            finish(&receiver);
            barrier();
            finish(&sender);
        }
        close_pair();
    }
}

static bool has_call(Call call)
{
    if (call <= GET_STATUS)
        return true;
#ifdef HAVE_MPI_REQUEST_GET_STATUS_ALL
    return MTest_Needs("MPI_Request_get_status_all", 4, 1);
#else
    MTest_Missing("MPI_Request_get_status_all", 4, 1);
    return false;
#endif
}

static void run(void)
{
    static const Case cases[] = {
        {"status on another communicator", check_status_elsewhere},
        {"Startall with ordinary requests", check_startall},
        {"progress in other calls", check_progress},
        {"Parrived", check_arrival},
        {"Parrived, a partition held back", check_held_back},
        {"Parrived, inactive request", check_arrived_inactive},
        {"Parrived, null request", check_arrived_null},
    };
    for (Call call = 0; call < CALLS; call++) {
        if (MTest_Case("%s", call_names[call]) && has_call(call))
            check_call(call);
        if (MTest_Case("%s, status", call_names[call]) && has_call(call))
            check_status_of(call);
        if (MTest_Case("%s, inactive request", call_names[call]) && has_call(call))
            check_inactive(call);
    }
    run_cases(cases, MTEST_COUNT(cases));
}
#else
#define run NULL
#endif

int main(int argc, char **argv)
{
    return run_program(argc, argv, MPI_THREAD_SINGLE, run);
}
