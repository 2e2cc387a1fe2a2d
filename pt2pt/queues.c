/* Matching where random programs do not reach: long queues, senders that race, every bit of the
 * tag, and traffic in other contexts. */
#include "calls.h"

enum { DEPTH = 2000, WINDOW = 700, WINDOWS = 100, PER_SENDER = 8, CONTEXTS = 5 };

static const char order_rule[] = "MPI-5.0 3.5: messages do not overtake, and neither do receives";
static const char envelope_rule[] = "MPI-5.0 3.2.4: a receive takes only a message that it matches";

static void wait_for_all(int count, MPI_Request *requests)
{
    for (int i = 0; i < count; i++)
        MTEST_CALL(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
}

/* Rank 0 sends the numbers from `first` on to the last rank. With distinct tags, they are asked for
 * in reverse. */
static void pass_numbers(int first, int count, bool distinct_tags, bool receives_first)
{
    static MPI_Request sends[DEPTH], receives[DEPTH];
    static int out[DEPTH], in[DEPTH];
    const bool sender = MTest_Rank() == 0, receiver = MTest_Rank() == last_rank();
    MTest_Poison(in, sizeof in);
    for (int phase = 0; phase < 2; phase++) {
        const bool receiving = phase != receives_first;
        for (int i = 0; i < count && sender && !receiving; i++) {
            out[i] = first + i;
            MTEST_CALL(MPI_Isend(&out[i], 1, MPI_INT, last_rank(), distinct_tags ? i : 7,
                                 MPI_COMM_WORLD, &sends[i]));
        }
        for (int i = 0; i < count && receiver && receiving; i++) {
            int slot = distinct_tags ? count - 1 - i : i;
            int tag = distinct_tags ? slot : i % 3 ? 7 : MPI_ANY_TAG;
            MTEST_CALL(MPI_Irecv(&in[slot], 1, MPI_INT, i % 5 ? 0 : MPI_ANY_SOURCE, tag,
                                 MPI_COMM_WORLD, &receives[i]));
        }
        if (phase == 0 && (receives_first ? receiver : sender))
            tell(receives_first ? 0 : last_rank());
        else if (phase == 0 && (sender || receiver))
            hear(receives_first ? last_rank() : 0);
    }
    wait_for_all(sender ? count : 0, sends);
    wait_for_all(receiver ? count : 0, receives);
    for (int i = 0; receiver && i < count; i++)
        if (!MTEST_CHECK_INT(in[i], first + i, distinct_tags ? envelope_rule : order_rule))
            break;
}

/* The receiver is late, so that the sender runs out of room and must wait. */
static void check_flood(void)
{
    if (MTest_Size() < 2) {
        MTest_Skip("needs 2 ranks");
        return;
    }
    if (MTest_Rank() == last_rank())
        nap();
    for (int i = 0; i < DEPTH; i++) {
        int size = i % 4 ? i % 100 : 2 * i;
        if (MTest_Rank() == 0) {
            Buffer out = message_of_bytes(size, i);
            call_send(send_call(STANDARD, BLOCKING), PLAIN, &out, in_world(last_rank(), 0));
            buffer_poison(&out);
            buffer_free(&out);
        } else if (MTest_Rank() == last_rank()) {
            expect_bytes(in_world(0, 0), size, i);
        }
    }
}

static int size_from(int sender, int number)
{
    return (number + sender) % 3 ? 10 * sender + number : 70000 + sender;
}

/* Senders may take turns in any way, but each keeps its own order. */
static void check_race(const ReceiveCall *call, int root)
{
    const int me = MTest_Rank(), size = MTest_Size();
    Buffer out[PER_SENDER], in = buffer_of_bytes(70000 + 10 * size);
    MPI_Request requests[PER_SENDER];
    int *taken = MTest_Zeroed(size, sizeof *taken);
    for (int i = 0; i < PER_SENDER; i++) {
        out[i] = message_of_bytes(size_from(me, i), me * PER_SENDER + i);
        requests[i] = isend(&out[i], in_world(root, PER_SENDER - i));
    }
    for (int i = 0; me == root && i < size * PER_SENDER; i++) {
        MPI_Status status =
            receive_now(call, i % FORMS_HERE, &in, in_world(MPI_ANY_SOURCE, MPI_ANY_TAG));
        const int sender = status.MPI_SOURCE;
        if (MTEST_CHECK_RANGE(sender, 0, size - 1, envelope_rule)) {
            const int number = taken[sender]++;
            check_received(&in, &status, sender, PER_SENDER - number, size_from(sender, number),
                           sender * PER_SENDER + number);
        }
        buffer_poison(&in);
    }
    wait_for_all(PER_SENDER, requests);
    for (int i = 0; i < PER_SENDER; i++)
        buffer_free(&out[i]);
    buffer_free(&in);
    free(taken);
}

/* Sends one message for each envelope, and receives them in reverse. */
static void receive_backwards(const ReceiveCall *call, const Envelope *envelopes, int count,
                              bool wildcards)
{
    Buffer *out = MTest_Zeroed(count, sizeof *out), in = buffer_of_bytes(count);
    MPI_Request *requests = MTest_Zeroed(count, sizeof *requests);
    for (int i = 0; i < count; i++) {
        out[i] = message_of_bytes(i + 1, i);
        requests[i] = isend(&out[i], (Envelope){envelopes[i].comm, next_rank(), envelopes[i].tag});
    }
    for (int i = count - 1; i >= 0; i--) {
        const Envelope from = envelopes[i], anyone = {from.comm, MPI_ANY_SOURCE, MPI_ANY_TAG};
        MPI_Status status = receive_now(call, i % FORMS_HERE, &in, wildcards ? anyone : from);
        check_received(&in, &status, from.peer, from.tag, i + 1, i);
        buffer_poison(&in);
    }
    wait_for_all(count, requests);
    for (int i = 0; i < count; i++)
        buffer_free(&out[i]);
    buffer_free(&in);
    free(requests);
    free(out);
}

static void check_tag_bits(const ReceiveCall *call)
{
    Envelope envelopes[64];
    const int bound = largest_tag();
    int count = 0;
    envelopes[count++] = in_world(previous_rank(), 0);
    envelopes[count++] = in_world(previous_rank(), bound);
    for (long long bit = 1; bit < bound && count < (int)MTEST_COUNT(envelopes); bit *= 2)
        envelopes[count++] = in_world(previous_rank(), (int)bit);
    receive_backwards(call, envelopes, count, false);
}

static void check_contexts(void)
{
    Envelope envelopes[CONTEXTS];
    for (int i = 0; i < CONTEXTS; i++) {
        envelopes[i] = in_world(previous_rank(), 1);
        if (i != CONTEXTS / 2)
            MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &envelopes[i].comm));
    }
    for (int turn = 0; turn < 2 * RECEIVE_CALLS; turn++) {
        MTest_Detail("%s", receive_calls[turn / 2].name);
        receive_backwards(&receive_calls[turn / 2], envelopes, CONTEXTS, turn % 2);
    }
    for (int i = 0; i < CONTEXTS; i++)
        if (i != CONTEXTS / 2)
            MTEST_CALL(MPI_Comm_free(&envelopes[i].comm));
}

/* Each matching probe hides its message from all later ones. */
static void check_held_messages(Probe probe)
{
    enum { HELD = 300 };
    static Buffer out[HELD];
    static MPI_Request requests[HELD];
    static MPI_Message messages[HELD];
    const Envelope from = in_world(previous_rank(), 1);
    MPI_Status status;
    for (int i = 0; i < HELD; i++) {
        out[i] = message_of_bytes(i % 100 == 7 ? 70000 : i, i);
        requests[i] = isend(&out[i], in_world(next_rank(), from.tag));
    }
    for (int i = 0; i < HELD; i++) {
        await_probe(probe, from, &messages[i], &status);
        check_status(&status, from.peer, from.tag, MPI_BYTE, out[i].elements, order_rule);
    }
    expect_no_message(from, "MPI-5.0 3.8.2: no other probe finds a message that is matched");
    for (int i = HELD - 1; i >= 0; i--) {
        const Style style = i % 2 ? NONBLOCKING : BLOCKING;
        Buffer in = buffer_of_bytes(out[i].elements);
        MPI_Request request =
            call_receive(style, i / 2 % FORMS_HERE, &in, from, &messages[i], &status);
        end(style, &request, &status);
        check_received(&in, &status, from.peer, from.tag, in.elements, i);
        buffer_free(&in);
    }
    wait_for_all(HELD, requests);
    for (int i = 0; i < HELD; i++)
        buffer_free(&out[i]);
    meet();
}

static void check_collectives_apart(void)
{
    Buffer out = message_of_bytes(8, MTest_Rank()), in = buffer_of_bytes(8);
    MPI_Request request =
        begin_receive(NONBLOCKING, PLAIN, &in, in_world(MPI_ANY_SOURCE, MPI_ANY_TAG));
    MPI_Status status;
    int one = 1, ranks = 0;
    MTEST_CALL(MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    MTEST_CHECK_INT(ranks, MTest_Size(), "MPI-5.0 6.1: a receive takes no message of a collective");
    call_send(send_call(READY, BLOCKING), PLAIN, &out, in_world(next_rank(), 2));
    end(NONBLOCKING, &request, &status);
    check_received(&in, &status, previous_rank(), 2, 8, previous_rank());
    buffer_free(&out);
    buffer_free(&in);
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    for (int posted = 0; posted <= 1; posted++)
        for (int distinct = 0; distinct <= 1; distinct++)
            if (MTest_Case("many %s with %s", posted ? "posted receives" : "waiting messages",
                           distinct ? "distinct tags" : "one tag"))
                pass_numbers(0, DEPTH, distinct, posted);
    if (MTest_Case("more messages than 16 bits count"))
        for (int i = 0; i < WINDOWS; i++)
            pass_numbers(i * WINDOW, WINDOW, false, i % 2);
    if (MTest_Case("a flood of blocking sends"))
        check_flood();
    for (int i = 0; i < RECEIVE_CALLS; i++) {
        if (MTest_Case("racing senders, %s", receive_calls[i].name))
            check_race(&receive_calls[i], i % MTest_Size());
        if (MTest_Case("bits of the tag, %s", receive_calls[i].name))
            check_tag_bits(&receive_calls[i]);
    }
    for (Probe probe = MPROBE; probe <= IMPROBE; probe++)
        if (MTest_Case("many messages held by %s", probe == MPROBE ? "MPI_Mprobe" : "MPI_Improbe"))
            check_held_messages(probe);
    if (MTest_Case("communicators apart"))
        check_contexts();
    if (MTest_Case("collectives apart"))
        check_collectives_apart();
    return fixture_done();
}
