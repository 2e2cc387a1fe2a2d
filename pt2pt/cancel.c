/* Either the cancellation succeeds or the communication does, and the status says which. All ranks
 * send to the next one at once. */
#include "completers.h"

#include "model/mtest_comms.h"

enum { TAG = 8, SIZE = 40 };

static const char unmatched_rule[] = "MPI-5.0 3.8.4: a receive that nothing matches is cancelled";
static const char untouched_rule[] = "MPI-5.0 3.8.4: a cancelled receive leaves its buffer alone";
static const char either_rule[] =
    "MPI-5.0 3.8.4: either the cancellation or the communication succeeds, but not both";

static const int sizes[] = {0, SIZE, 20000, LONG_MESSAGE};

static Envelope to_next(void)
{
    return in_world(next_rank(), TAG);
}

static Envelope from_previous(int wildcards)
{
    return in_world(wildcards & 1 ? MPI_ANY_SOURCE : previous_rank(),
                    wildcards & 2 ? MPI_ANY_TAG : TAG);
}

static void cancel(MPI_Request *request)
{
    const MPI_Request before = *request;
    MTEST_CALL(MPI_Cancel(request));
    MTEST_CHECK(*request == before, "MPI-5.0 3.8.4: a cancelled request must still be completed");
}

/* The message that comes afterwards goes to the next receive, or to the next start of this one. */
static void cancel_unmatched(Style style, int turn)
{
    const Envelope from = from_previous(turn / COMPLETERS_HERE);
    Buffer out = message_of_bytes(SIZE, turn), in = buffer_of_bytes(SIZE);
    MPI_Request request = begin_receive(style, turn % FORMS_HERE, &in, from);
    MPI_Status status;
    MTest_Detail("%s, source %d, tag %d", any_completer(turn)->name, from.peer, from.tag);
    for (int round = 0; round < 2; round++) {
        cancel(&request);
        complete(any_completer(turn), style, &request, &status);
        MTEST_CHECK(was_cancelled(&status), unmatched_rule);
        meet();
        MPI_Request send = isend(&out, to_next());
        MTEST_CALL(MPI_Probe(previous_rank(), TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        CHECK_BUFFER(&in, 0, 0, untouched_rule);
        if (style == PERSISTENT)
            MTEST_CALL(MPI_Start(&request));
        else
            request = begin_receive(style, PLAIN, &in, from);
        complete(any_completer(turn), style, &request, &status);
        check_received(&in, &status, previous_rank(), TAG, SIZE, turn);
        end(NONBLOCKING, &send, MPI_STATUS_IGNORE);
        if (style != PERSISTENT || round == 1)
            break;
        buffer_poison(&in);
        MTEST_CALL(MPI_Start(&request));
    }
    if (style == PERSISTENT)
        free_request(&request);
    buffer_free(&out);
    buffer_free(&in);
}

static void check_unmatched(Style style)
{
    for (int turn = 0; turn < 4 * COMPLETERS_HERE; turn++)
        cancel_unmatched(style, turn);
}

/* Rank 0 receives from the last rank, or from itself if it is alone. The type is predefined, since
 * MPICH leaks a derived one, which breaks no rule, and then warns of that. */
static void cancel_within(MPI_Comm comm, Style style, int turn)
{
    const int sender = comm == MPI_COMM_SELF ? 0 : last_rank();
    const int elements = sizes[turn % MTEST_COUNT(sizes)] / (int)sizeof(int);
    Buffer out = buffer_make(DENSE, MPI_INT, elements);
    Buffer in = buffer_make(DENSE, MPI_INT, elements);
    Envelope from = {comm, MPI_ANY_SOURCE, TAG};
    MPI_Request request, send = MPI_REQUEST_NULL;
    MPI_Status status;
    MTest_Detail("%d ints, turn %d", elements, turn);
    if (MTest_Rank() == 0) {
        from.peer = turn % 3 ? rank_in(comm, sender) : MPI_ANY_SOURCE;
        request = begin_receive(style, turn / 4 % FORMS_HERE, &in, from);
        cancel(&request);
        end(style, &request, &status);
        MTEST_CHECK(was_cancelled(&status), unmatched_rule);
        tell(sender);
    }
    if (MTest_Rank() == sender) {
        buffer_fill(&out, elements, turn);
        hear(0);
        send = isend(&out, (Envelope){comm, rank_in(comm, 0), TAG});
    }
    if (MTest_Rank() == 0) {
        Buffer next = buffer_make(DENSE, MPI_INT, elements);
        status = receive_now(receive_calls, PLAIN, &next, from);
        check_received(&next, &status, rank_in(comm, sender), TAG, elements, turn);
        CHECK_BUFFER(&in, 0, 0, untouched_rule);
        buffer_free(&next);
    }
    end(NONBLOCKING, &send, MPI_STATUS_IGNORE);
    buffer_free(&out);
    buffer_free(&in);
}

static void check_within(const MTestCommKind *kind, Style style)
{
    MPI_Comm comm = MTest_MakeComm(kind);
    for (int turn = 0; turn < 3 * (int)MTEST_COUNT(sizes); turn++)
        cancel_within(comm, style, turn);
    MTest_FreeComm(&comm);
}

static void check_one_of_several(Style style)
{
    enum { RECEIVES = 3 };
    for (int victim = 0; victim < RECEIVES; victim++) {
        Buffer in[RECEIVES];
        MPI_Request requests[RECEIVES];
        MPI_Status status;
        for (int i = 0; i < RECEIVES; i++) {
            in[i] = buffer_of_bytes(SIZE);
            requests[i] = begin_receive(style, PLAIN, &in[i], from_previous(0));
        }
        cancel(&requests[victim]);
        end(style, &requests[victim], &status);
        MTEST_CHECK(was_cancelled(&status), unmatched_rule);
        meet();
        for (int i = 0; i < RECEIVES; i++) {
            if (i == victim)
                continue;
            Buffer out = message_of_bytes(SIZE, i);
            call_send(send_call(STANDARD, BLOCKING), PLAIN, &out, to_next());
            buffer_free(&out);
            end(style, &requests[i], &status);
            check_received(&in[i], &status, previous_rank(), TAG, SIZE, i);
        }
        CHECK_BUFFER(&in[victim], 0, 0, untouched_rule);
        for (int i = 0; i < RECEIVES; i++)
            buffer_free(&in[i]);
    }
}

/* How far the message has come when its receive is cancelled. */
typedef enum { RACING, WAITING, DELIVERED, STAGES } Stage;

static void cancel_matched(Style style, Stage stage, int size)
{
    Buffer out = message_of_bytes(size, stage), in = buffer_of_bytes(size);
    MPI_Request send = call_send(send_call(SYNCHRONOUS, NONBLOCKING), PLAIN, &out, to_next());
    MPI_Status status;
    MTest_Detail("%d bytes, stage %d", size, stage);
    if (stage == WAITING)
        MTEST_CALL(MPI_Probe(previous_rank(), TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    MPI_Request request = begin_receive(style, PLAIN, &in, from_previous(0));
    if (stage == DELIVERED) {
        end(NONBLOCKING, &send, MPI_STATUS_IGNORE);
        meet();
    }
    cancel(&request);
    end(style, &request, &status);
    /* A synchronous send that is complete will be received by the receive that it matched. */
    if (was_cancelled(&status) && MTEST_CHECK(stage != DELIVERED, either_rule)) {
        CHECK_BUFFER(&in, 0, 0, untouched_rule);
        expect_bytes(from_previous(0), size, stage);
    } else {
        check_received(&in, &status, previous_rank(), TAG, size, stage);
    }
    end(NONBLOCKING, &send, MPI_STATUS_IGNORE);
    buffer_free(&out);
    buffer_free(&in);
}

static void check_matched(Style style)
{
    for (Stage stage = RACING; stage < STAGES; stage++)
        for (size_t i = 0; i < MTEST_COUNT(sizes); i++)
            cancel_matched(style, stage, sizes[i]);
}

/* Libraries rarely cancel a send, and then wait for its receive, so there always is one. A marker
 * follows the send, and the receiver sees which of the two comes first. */
static void cancel_send(const SendCall *call, int size)
{
    Buffer out = message_of_bytes(size, 1), in = buffer_of_bytes(size),
           nothing = {.type = MPI_BYTE};
    MPI_Status status;
    MTest_Detail("%s, %d bytes", call->name, size);
    attach(room_for(&out));
    MPI_Request request = begin_send(call, PLAIN, &out, to_next());
    cancel(&request);
    MPI_Request marker = isend(&nothing, in_world(next_rank(), TAG + 1));
    status = receive_now(receive_calls, PLAIN, &in, from_previous(2));
    int arrived = status.MPI_TAG == TAG, delivered = -1;
    check_received(&in, &status, previous_rank(), TAG + !arrived, arrived ? size : 0, 1);
    if (arrived)
        expect_bytes(in_world(previous_rank(), TAG + 1), 0, 0);
    end(call->style, &request, &status);
    end(NONBLOCKING, &marker, MPI_STATUS_IGNORE);
    MTEST_CALL(MPI_Sendrecv(&arrived, 1, MPI_INT, previous_rank(), 0, &delivered, 1, MPI_INT,
                            next_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(was_cancelled(&status), !delivered, either_rule);
    detach();
    buffer_free(&out);
    buffer_free(&in);
    meet();
}

int main(int argc, char **argv)
{
    static const char *const kinds[] = {"self", "reversed", "inter first and rest"};
    fixture_init(&argc, &argv);
    for (Style style = NONBLOCKING; style <= PERSISTENT; style++) {
        const char *name = receive_calls[style].name;
        if (MTest_Case("%s, unmatched", name))
            check_unmatched(style);
        for (size_t i = 0; i < MTEST_COUNT(kinds); i++)
            if (MTest_Case("%s, unmatched in %s", name, kinds[i]) &&
                MTest_NeedComm(MTest_CommKind(kinds[i])))
                check_within(MTest_CommKind(kinds[i]), style);
        if (MTest_Case("%s, one of several", name))
            check_one_of_several(style);
        if (MTest_Case("%s, with a message", name))
            check_matched(style);
        for (Mode mode = STANDARD; mode < READY; mode++)
            if (MTest_Case("%s", send_call(mode, style)->name))
                for (size_t i = 0; i < MTEST_COUNT(sizes); i++)
                    cancel_send(send_call(mode, style), sizes[i]);
    }
    return fixture_done();
}
