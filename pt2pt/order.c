/* Messages do not overtake, and neither do receives, however unlike they are in call, length and
 * layout. matching.c has longer programs, but of dense bytes on intracommunicators. */
#include "completers.h"

#include "model/mtest_comms.h"

enum { TAG = 13, MESSAGES = 6 };

/* Both ranks draw all of it. */
typedef struct {
    const SendCall *send;
    const ReceiveCall *receive;
    Form send_form, receive_form;
    Layout send_layout, receive_layout;
    int elements, tag, id;
    bool any_source, any_tag;

    Buffer out, in;
    MPI_Request sending, receiving;
} Message;

typedef struct {
    MPI_Comm comm;
    /* Ranks of MPI_COMM_WORLD. */
    int sender, receiver;
    bool receives_first, waits_for_all;
    Message messages[MESSAGES];
} Series;

static int pick(MTestRandom *random, int choices)
{
    return MTest_RandomInt(random, 0, choices - 1);
}

static Message draw_message(MTestRandom *random, bool receives_first, int id)
{
    static const int lengths[] = {0, 1, 1, 50, 50, 3000, 20000};
    Message message = {.id = id, .send = &send_calls[pick(random, SEND_CALLS)]};
    message.receive = &receive_calls[receives_first ? NONBLOCKING + pick(random, 2)
                                                    : pick(random, RECEIVE_CALLS)];
    if (!receives_first && (send_blocks(message.send) || message.send->mode == READY))
        message.send =
            send_call(message.send->mode == READY ? STANDARD : message.send->mode, NONBLOCKING);
    message.send_form = pick(random, FORMS_HERE);
    message.receive_form = pick(random, FORMS_HERE);
    message.elements = lengths[pick(random, MTEST_COUNT(lengths))];
    if (id % 67 == 0) {
        message.elements = LONG_MESSAGE;
    } else {
        message.send_layout = pick(random, 2) ? DENSE : pick(random, LAYOUTS);
        message.receive_layout = pick(random, 2) ? DENSE : pick(random, LAYOUTS);
    }
    message.any_source = pick(random, 2);
    message.any_tag = pick(random, 2);
    message.tag = TAG + (message.any_tag ? pick(random, 2) : 0);
    return message;
}

static Envelope pattern_of(const Series *series, const Message *message)
{
    return (Envelope){series->comm,
                      message->any_source ? MPI_ANY_SOURCE : rank_in(series->comm, series->sender),
                      message->any_tag ? MPI_ANY_TAG : message->tag};
}

static void start_sends(Series *series)
{
    int room = 0;
    for (Message *m = series->messages; m < series->messages + MESSAGES; m++) {
        m->out = buffer_make(m->send_layout, MPI_INT, m->elements);
        buffer_fill(&m->out, m->elements, m->id);
        room += m->send->mode == BUFFERED ? room_for(&m->out) : MPI_BSEND_OVERHEAD;
    }
    attach(room);
    for (Message *m = series->messages; m < series->messages + MESSAGES; m++)
        m->sending =
            begin_send(m->send, m->send_form, &m->out,
                       (Envelope){series->comm, rank_in(series->comm, series->receiver), m->tag});
}

static void finish_sends(Series *series)
{
    for (int i = MESSAGES - 1; i >= 0; i--) {
        Message *m = &series->messages[i];
        end(m->send->style, &m->sending, MPI_STATUS_IGNORE);
        buffer_free(&m->out);
    }
    detach();
}

static void prepare_receives(Series *series)
{
    for (Message *m = series->messages; m < series->messages + MESSAGES; m++) {
        m->in = buffer_make(m->receive_layout, MPI_INT, m->elements + m->id % 2);
        if (series->receives_first)
            m->receiving =
                begin_receive(m->receive->style, m->receive_form, &m->in, pattern_of(series, m));
    }
}

static void wait_for_all(Series *series, MPI_Status *statuses)
{
    MPI_Request requests[MESSAGES];
    for (int i = 0; i < MESSAGES; i++) {
        requests[i] = series->messages[i].receiving;
        statuses[i] = poisoned_status();
    }
    MTEST_CALL(MPI_Waitall(MESSAGES, requests, statuses));
    for (int i = 0; i < MESSAGES; i++)
        if (series->messages[i].receive->style == PERSISTENT)
            free_request(&requests[i]);
}

/* Posted receives are completed in reverse or all at once, which must not change what they match.
 */
static void finish_receives(Series *series)
{
    MPI_Status statuses[MESSAGES];
    if (series->waits_for_all)
        wait_for_all(series, statuses);
    for (int i = 0; i < MESSAGES; i++) {
        Message *m = &series->messages[series->receives_first ? MESSAGES - 1 - i : i];
        MPI_Status status;
        MTest_Detail("message %d, %d ints, %s%s %s to %s%s %s", m->id, m->elements, m->send->name,
                     suffix(m->send_form), layout_names[m->send_layout], m->receive->name,
                     suffix(m->receive_form), layout_names[m->receive_layout]);
        if (series->waits_for_all)
            status = statuses[m - series->messages];
        else if (series->receives_first)
            end(m->receive->style, &m->receiving, &status);
        else
            status = receive_now(m->receive, m->receive_form, &m->in, pattern_of(series, m));
        check_received(&m->in, &status, rank_in(series->comm, series->sender), m->tag, m->elements,
                       m->id);
        buffer_free(&m->in);
    }
}

static void run(Series *series)
{
    const bool sends = MTest_Rank() == series->sender, receives = MTest_Rank() == series->receiver;
    if (receives)
        prepare_receives(series);
    if (receives && series->receives_first)
        tell(series->sender);
    if (sends && series->receives_first)
        hear(series->receiver);
    if (sends)
        start_sends(series);
    if (sends && !series->receives_first)
        tell(series->receiver);
    if (receives && !series->receives_first)
        hear(series->sender);
    if (receives)
        finish_receives(series);
    if (sends)
        finish_sends(series);
}

/* Then only the order tells which message a receive is for. */
static void make_alike(Series *series)
{
    for (Message *m = series->messages; m < series->messages + MESSAGES; m++) {
        m->receive = &receive_calls[NONBLOCKING];
        m->send_layout = m->receive_layout = DENSE;
        m->elements = 50;
        m->tag = TAG;
    }
}

static void sweep(const MTestCommKind *kind, bool receives_first, uint64_t stream)
{
    MTestRandom random = MTest_Random(stream);
    Series series = {MTest_MakeComm(kind), .receives_first = receives_first};
    series.receiver = series.comm == MPI_COMM_SELF ? 0 : last_rank();
    for (int id = 0; id < 40 * MESSAGES; id += MESSAGES) {
        for (int i = 0; i < MESSAGES; i++)
            series.messages[i] = draw_message(&random, receives_first, id + i);
        series.waits_for_all = receives_first && pick(&random, 2);
        if (series.waits_for_all && pick(&random, 2))
            make_alike(&series);
        run(&series);
    }
    MTest_FreeComm(&series.comm);
}

int main(int argc, char **argv)
{
    static const char *const kinds[] = {"world", "self", "reversed", "inter first and rest"};
    fixture_init(&argc, &argv);
    for (size_t i = 0; i < 2 * MTEST_COUNT(kinds); i++) {
        const MTestCommKind *kind = MTest_CommKind(kinds[i / 2]);
        if (MTest_Case("%s, %s first", kind->name, i % 2 ? "receives" : "messages") &&
            MTest_NeedComm(kind))
            sweep(kind, i % 2, i);
    }
    return fixture_done();
}
