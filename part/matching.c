/* Which partitioned send meets which receive, and what the requests keep alive. */
#include "support.h"

#include "model/mtest_comms.h"
#include "model/mtest_sets.h"

#ifdef HAVE_MPI_PSEND_INIT
enum { SEVERAL = 4, MANY = 100 };

/* Starts and marks in other orders than the ends were made in. Closes them. */
static void run_all(End *sends, End *receives, int count)
{
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < count; i++) {
            start(&receives[(i + 1 + round) % count]);
            start(&sends[count - 1 - i]);
        }
        for (int i = 0; i < count; i++)
            mark_all(&sends[(i + 2) % count], i % MARKINGS);
        for (int i = 0; i < count; i++) {
            MTest_Detail("round %d, operation %d", round, i);
            finish(&sends[i]);
            finish(&receives[i]);
        }
    }
    for (int i = 0; i < count; i++) {
        close_end(&sends[i]);
        close_end(&receives[i]);
    }
}

/* The receives are made in reverse unless the envelopes are all alike. Either side is first once.
 */
static void check_envelopes(const MPI_Comm *comms, const int *tags, int count, bool alike)
{
    End *sends = MTest_Zeroed(2 * (size_t)count, sizeof *sends), *receives = sends + count;
    for (int first = 0; first < 2; first++) {
        for (int turn = 0; turn < 2; turn++) {
            const bool sending = turn == first;
            for (int made = 0; made < count; made++) {
                const int i = sending || alike ? made : count - 1 - made;
                Envelope envelope = (sending ? to_next : from_previous)(tags ? tags[i] : TAG, i);
                envelope.comm = comms ? comms[i] : MPI_COMM_WORLD;
                if (sending)
                    sends[i] = open_send(ints(2, 6), envelope);
                else
                    receives[i] = open_receive(ints(2, 6), envelope);
            }
            let_progress();
        }
        run_all(sends, receives, count);
    }
    free(sends);
}

static void check_order(void)
{
    check_envelopes(NULL, NULL, SEVERAL, true);
}

static void check_many(void)
{
    check_envelopes(NULL, NULL, MANY, true);
}

static void check_tags(void)
{
    int *bound = NULL, found = 0;
    MTEST_CALL(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found));
    const int most = found ? *bound : 32767;
    const int tags[] = {0, 1, 256, most / 2, most - 1, most};
    check_envelopes(NULL, tags, MTEST_COUNT(tags), false);
}

static void check_communicators(void)
{
    MPI_Comm comms[SEVERAL] = {MPI_COMM_WORLD};
    for (int i = 1; i < SEVERAL; i++)
        MTEST_CALL(MPI_Comm_dup(comms[i - 1], &comms[i]));
    check_envelopes(comms, NULL, SEVERAL, false);
    for (int i = 1; i < SEVERAL; i++)
        MTEST_CALL(MPI_Comm_free(&comms[i]));
}

/* One send to each peer and one receive from each, all with one tag. */
static void check_all_peers(MPI_Comm comm)
{
    const int me = MTest_Rank(), size = MTest_Size();
    MTestSet peers = MTest_RemoteMembers(comm);
    if (peers.size == 0)
        peers = MTest_LocalMembers(comm);
    End *sends = MTest_Zeroed(2 * (size_t)peers.size, sizeof *sends),
        *receives = sends + peers.size;
    for (int i = 0; i < peers.size; i++) {
        const int j = peers.size - 1 - i;
        sends[i] = open_send(ints(3, 4), (Envelope){comm, i, TAG, me * size + peers.members[i]});
        receives[j] =
            open_receive(ints(3, 4), (Envelope){comm, j, TAG, peers.members[j] * size + me});
    }
    run_all(sends, receives, peers.size);
    free(sends);
}

static void check_no_ordinary_message(void)
{
    int found = UNSET;
    MTEST_CALL(MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(found, 0, "MPI-5.0 4.2.1: a partitioned send matches only its like");
}

static void check_probe(void)
{
    End send = open_send(ints(2, 6), to_next(TAG, 0));
    let_progress();
    check_no_ordinary_message();
    start(&send);
    mark_all(&send, RISING);
    let_progress();
    check_no_ordinary_message();
    End receive = open_receive(ints(2, 6), from_previous(TAG, 0));
    start(&receive);
    finish(&send);
    finish(&receive);
    close_end(&send);
    close_end(&receive);
}

/* Half of an ordinary message, with the same envelope and size, waits during the whole operation.
 */
static void check_beside_ordinary(bool receive_waits, int source, int tag)
{
    enum { SIZE = 48 };
    const Envelope to = to_next(TAG, 0), from = from_previous(TAG, 0);
    unsigned char out[SIZE], in[SIZE];
    MPI_Request requests[2];
    MTest_Fill(out, SIZE, MTest_Rank(), 99);
    MTest_Poison(in, SIZE);
    for (int turn = 0; turn < 2; turn++) {
        if (turn == receive_waits)
            MTEST_CALL(MPI_Isend(out, SIZE, MPI_BYTE, to.peer, TAG, to.comm, &requests[0]));
        else
            MTEST_CALL(MPI_Irecv(in, SIZE, MPI_BYTE, source, tag, from.comm, &requests[1]));
        if (turn > 0)
            break;
        let_progress();
        End send = open_send(bytes(2, SIZE / 2), to),
            receive = open_receive(bytes(2, SIZE / 2), from);
        run_all(&send, &receive, 1);
    }
    for (int i = 0; i < 2; i++)
        MTEST_CALL(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    MTEST_CHECK_FILLED(in, SIZE, from.peer, 99,
                       "MPI-5.0 4.2.1: partitioned and ordinary operations do not match");
}

static void check_pending_send(void)
{
    check_beside_ordinary(false, from_previous(TAG, 0).peer, TAG);
}

static void check_pending_receive(void)
{
    check_beside_ordinary(true, from_previous(TAG, 0).peer, TAG);
}

static void check_pending_wildcards(void)
{
    check_beside_ordinary(true, MPI_ANY_SOURCE, MPI_ANY_TAG);
}

static void check_null_send(void)
{
    End send = open_send(ints(3, 2), (Envelope){MPI_COMM_WORLD, MPI_PROC_NULL, TAG, 0});
    for (Marking marking = 0; marking < MARKINGS; marking++) {
        start(&send);
        mark_all(&send, marking);
        finish(&send);
    }
    close_end(&send);
}

static void check_null_receive(void)
{
    static const char rule[] = "MPI-5.0 3.10: the status of a receive from MPI_PROC_NULL";
    End receive = open_receive(ints(3, 2), (Envelope){MPI_COMM_WORLD, MPI_PROC_NULL, TAG, 0});
    for (int round = 0; round < 2; round++) {
        MPI_Status status;
        int count = UNSET;
        MTest_Poison(&status, sizeof status);
        start(&receive);
        await_partition(&receive, 1);
        MTEST_CALL(MPI_Wait(&receive.request, &status));
        after_completion(&receive);
        MTEST_CALL(MPI_Get_count(&status, MPI_INT, &count));
        MTEST_CHECK_INT(status.MPI_SOURCE, MPI_PROC_NULL, rule);
        MTEST_CHECK_INT(status.MPI_TAG, MPI_ANY_TAG, rule);
        MTEST_CHECK_INT(count, 0, rule);
    }
    close_end(&receive);
}

/* The first pair matches, and so leaves nothing behind for the second. */
static void check_never_started(void)
{
    End send = open_send(ints(2, 6), to_next(TAG, 1));
    End receive = open_receive(ints(2, 6), from_previous(TAG, 1));
    let_progress();
    close_end(&send);
    close_end(&receive);
    let_progress();
    check_order();
}

/* A pair that is never started still has its place in the order. */
static void check_idle_pair(void)
{
    End send = open_send(ints(2, 6), to_next(TAG, SEVERAL));
    End receive = open_receive(ints(2, 6), from_previous(TAG, SEVERAL));
    check_order();
    run_all(&send, &receive, 1);
}

static MTestType *spaced_ints(int stride)
{
    return MTest_Type((MTestRecipe){.constructor = MTEST_VECTOR,
                                    .count = 3,
                                    .length = 1,
                                    .stride = stride,
                                    .inner = {MTest_NamedType(MTest_Basic(MPI_INT))}});
}

/* New objects take the place of the freed ones before any data moves. */
static void check_freed(bool frees_comm)
{
    MTestType *type = spaced_ints(2), *other = spaced_ints(1);
    Envelope to = to_next(TAG, 0), from = from_previous(TAG, 0);
    MPI_Comm comm;
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    to.comm = from.comm = comm;
    End send = open_send((Shape){4, 2, type}, to),
        receive = open_receive((Shape){4, 2, type}, from);
    start(&receive);
    start(&send);
    if (frees_comm) {
        MTEST_CALL(MPI_Comm_free(&comm));
        MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, 0, -MTest_Rank(), &comm));
    } else {
        MTEST_CALL(MPI_Type_free(&send.handle));
        MTEST_CALL(MPI_Type_free(&receive.handle));
    }
    MPI_Datatype successors[] = {MTest_CommitType(other), MTest_CommitType(other)};
    mark_all(&send, RISING);
    finish(&send);
    finish(&receive);
    close_end(&send);
    close_end(&receive);
    for (size_t i = 0; i < MTEST_COUNT(successors); i++)
        MTEST_CALL(MPI_Type_free(&successors[i]));
    MTEST_CALL(MPI_Comm_free(&comm));
    MTest_FreeType(type);
    MTest_FreeType(other);
}

static void check_freed_type(void)
{
    check_freed(false);
}

static void check_freed_comm(void)
{
    check_freed(true);
}

static void check_hints(void)
{
    MTEST_CALL(MPI_Info_create(&hints));
    MTEST_CALL(MPI_Info_set(hints, "mpitest_unknown_hint", "true"));
    End send = open_send(ints(2, 6), to_next(TAG, 0));
    End receive = open_receive(ints(2, 6), from_previous(TAG, 0));
    MTEST_CALL(MPI_Info_free(&hints));
    run_all(&send, &receive, 1);
}

static void run(void)
{
    static const Case cases[] = {
        {"order of initialization", check_order},
        {"many operations", check_many},
        {"an idle pair keeps its place", check_idle_pair},
        {"tags", check_tags},
        {"communicators", check_communicators},
        {"hidden from probes", check_probe},
        {"beside an ordinary send", check_pending_send},
        {"beside an ordinary receive", check_pending_receive},
        {"beside a receive with wildcards", check_pending_wildcards},
        {"unknown hint", check_hints},
        {"datatype freed while active", check_freed_type},
        {"communicator freed while active", check_freed_comm},
        {"freed without a start", check_never_started},
        {"send to MPI_PROC_NULL", check_null_send},
        {"receive from MPI_PROC_NULL", check_null_receive},
    };
    static const char *const kinds[] = {"world",     "self",  "reversed", "split without first",
                                        "cartesian", "inter", "merged",   "inter first and rest"};
    for (size_t i = 0; i < MTEST_COUNT(kinds); i++) {
        const MTestCommKind *kind = MTest_CommKind(kinds[i]);
        if (!MTest_Case("all peers: %s", kind->name) || !MTest_NeedComm(kind))
            continue;
        MPI_Comm comm = MTest_MakeComm(kind);
        if (comm != MPI_COMM_NULL)
            check_all_peers(comm);
        MTest_FreeComm(&comm);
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
