/* Persistent requests from creation to release, and operations that outlive their handles. All
 * ranks send to the next one at once. */
#include "completers.h"

#include "model/mtest_comms.h"

enum { TAG = 6, SHORT_MESSAGE = 12 };

static const char inactive_rule[] = "MPI-5.0 3.9: a persistent request does nothing until started";

static const Mode unbuffered[] = {STANDARD, SYNCHRONOUS}, buffered[] = {BUFFERED, BUFFERED};

static int id_from(int rank, int number)
{
    return number * MTest_Size() + rank;
}

static void check_unstarted(Form form)
{
    const Envelope to = in_world(next_rank(), TAG), from = in_world(previous_rank(), TAG);
    Buffer out = message_of_bytes(SHORT_MESSAGE, 1), in = buffer_of_bytes(SHORT_MESSAGE);
    MPI_Request requests[MODES + 1];
    attach(room_for(&out));
    for (Mode mode = STANDARD; mode < MODES; mode++)
        requests[mode] = call_send(send_call(mode, PERSISTENT), form, &out, to);
    requests[MODES] = call_receive(PERSISTENT, form, &in, from, NULL, MPI_STATUS_IGNORE);

    buffer_fill(&out, SHORT_MESSAGE, 2);
    MPI_Request real = isend(&out, to);
    expect_bytes(from, SHORT_MESSAGE, 2);
    end(NONBLOCKING, &real, MPI_STATUS_IGNORE);
    for (int i = 0; i <= MODES; i++)
        free_request(&requests[i]);
    meet();
    expect_no_message(in_world(MPI_ANY_SOURCE, MPI_ANY_TAG), inactive_rule);
    CHECK_BUFFER(&in, 0, 0, inactive_rule);
    detach();
    buffer_free(&out);
    buffer_free(&in);
}

/* Nothing of one message may stick to the request: not its source, its tag or its length. */
static void check_wildcards_stay(Form form)
{
    static const int sizes[] = {3, LONG_MESSAGE, 0, 2000, 1};
    Buffer in = buffer_of_bytes(LONG_MESSAGE);
    MPI_Request request = call_receive(PERSISTENT, form, &in, in_world(MPI_ANY_SOURCE, MPI_ANY_TAG),
                                       NULL, MPI_STATUS_IGNORE);
    for (int round = 0; round < 12; round++) {
        const int sender = round % MTest_Size(), size = sizes[round % MTEST_COUNT(sizes)];
        MPI_Status status;
        MTest_Detail("round %d", round);
        if (MTest_Rank() == 0) {
            MTEST_CALL(round % 4 == 1 ? MPI_Startall(1, &request) : MPI_Start(&request));
            tell(sender);
        }
        if (MTest_Rank() == sender) {
            Buffer out = message_of_bytes(size, round);
            hear(0);
            call_send(send_call(STANDARD, BLOCKING), PLAIN, &out, in_world(0, round));
            buffer_free(&out);
        }
        if (MTest_Rank() == 0) {
            complete(any_completer(round), PERSISTENT, &request, &status);
            check_received(&in, &status, sender, round, size, round);
            buffer_poison(&in);
        }
    }
    free_request(&request);
    buffer_free(&in);
}

/* Even entries send, in the two modes by turns, and odd ones receive. The pair that follows the
 * last one must not be started. */
static void start_pairs(Form form, const Mode modes[2], int pairs, int rounds)
{
    static Buffer buffers[MAX_REQUESTS];
    static MPI_Request requests[MAX_REQUESTS];
    static MPI_Status statuses[MAX_REQUESTS];
    const int count = 2 * pairs;
    int room = 0;
    for (int i = 0; i < count + 2; i++) {
        const int tag = i / 2;
        buffers[i] = buffer_of_bytes(tag == 2 ? 70000 : 1 + tag);
        room += room_for(&buffers[i]);
        requests[i] = i % 2 ? call_receive(PERSISTENT, form, &buffers[i],
                                           in_world(previous_rank(), tag), NULL, MPI_STATUS_IGNORE)
                            : call_send(send_call(modes[tag % 2], PERSISTENT), form, &buffers[i],
                                        in_world(next_rank(), tag));
    }
    attach(rounds * room);
    for (int round = 0; round < rounds; round++) {
        MTest_Detail("%d requests, round %d", count, round);
        for (int i = 0; i < count; i += 2)
            buffer_fill(&buffers[i], buffers[i].elements, id_from(MTest_Rank(), round + i));
        MTEST_CALL(MPI_Startall(count, requests));
        MTest_Poison(statuses, sizeof statuses);
        MTEST_CALL(MPI_Waitall(count + 2, requests, statuses));
        for (int i = 1; i < count; i += 2) {
            check_received(&buffers[i], &statuses[i], previous_rank(), i / 2, buffers[i].elements,
                           id_from(previous_rank(), round + i - 1));
            buffer_poison(&buffers[i]);
        }
        check_empty_status(&statuses[count + 1], inactive_rule);
    }
    detach();
    for (int i = 0; i < count + 2; i++) {
        free_request(&requests[i]);
        buffer_free(&buffers[i]);
    }
}

static void check_startall(Form form)
{
    static const int pairs[] = {0, 1, 2, 5, 40, MAX_REQUESTS / 2 - 1};
    for (size_t i = 0; i < MTEST_COUNT(pairs); i++) {
        start_pairs(form, unbuffered, pairs[i], 3);
        start_pairs(form, buffered, pairs[i], 1);
    }
}

static void check_buffered_restarts(Form form)
{
    start_pairs(form, buffered, 3, 4);
}

static void check_short_buffered_restarts(Form form)
{
    start_pairs(form, buffered, 1, 4);
}

static void check_many_starts(Form form)
{
    start_pairs(form, unbuffered, 2, MTest_Size() > 2 ? 70 : 300);
}

/* The starts count, and not the calls that made the requests. */
static void check_order(Form form)
{
    enum { PAIRS = 3 };
    Buffer out[PAIRS], in[PAIRS];
    MPI_Request sends[PAIRS], receives[PAIRS];
    MPI_Status status;
    for (int i = 0; i < PAIRS; i++) {
        out[i] = message_of_bytes(1 + i, i);
        in[i] = buffer_of_bytes(PAIRS);
        sends[i] =
            call_send(send_call(STANDARD, PERSISTENT), form, &out[i], in_world(next_rank(), TAG));
        receives[i] = call_receive(PERSISTENT, form, &in[i], in_world(previous_rank(), TAG), NULL,
                                   MPI_STATUS_IGNORE);
    }
    for (int i = 0; i < PAIRS; i++) {
        MTEST_CALL(MPI_Start(&sends[(i + 1) % PAIRS]));
        MTEST_CALL(MPI_Start(&receives[PAIRS - 1 - i]));
    }
    for (int i = 0; i < PAIRS; i++) {
        const int sent = (i + 1) % PAIRS, received = PAIRS - 1 - i;
        end(PERSISTENT, &receives[received], &status);
        check_received(&in[received], &status, previous_rank(), TAG, 1 + sent, sent);
        end(PERSISTENT, &sends[sent], MPI_STATUS_IGNORE);
        buffer_free(&out[sent]);
        buffer_free(&in[received]);
    }
}

/* It still takes the first message. That one is empty, since nothing tells when data would be in.
 */
static void check_freed_receive(Form form)
{
    const Envelope to = in_world(next_rank(), TAG), from = in_world(previous_rank(), TAG);
    const Buffer nothing = {.type = MPI_BYTE};
    Buffer out = message_of_bytes(SHORT_MESSAGE, 1);
    for (Style style = NONBLOCKING; style <= PERSISTENT; style++) {
        MPI_Request request = begin_receive(style, form, &nothing, from);
        free_request(&request);
        meet();
        call_send(send_call(SYNCHRONOUS, BLOCKING), PLAIN, &nothing, to);
        request = isend(&out, to);
        expect_bytes(from, SHORT_MESSAGE, 1);
        end(NONBLOCKING, &request, MPI_STATUS_IGNORE);
    }
    buffer_free(&out);
}

typedef enum { REQUEST, DATATYPE, COMMUNICATOR, HANDLES } Handle;

/* Frees the type, and makes another one that may take over its memory. */
static void replace_type(Buffer *buffer)
{
    MTEST_CALL(MPI_Type_free(&buffer->type));
    MTEST_CALL(MPI_Type_vector(2, 2, 5, MPI_CHAR, &buffer->type));
    MTEST_CALL(MPI_Type_commit(&buffer->type));
}

/* The receive is posted first for a ready send, and as late as possible for the others. */
static void free_under_way(const SendCall *call, Form form, Handle handle, int elements)
{
    const Style style = call->style;
    MPI_Comm comm = MTest_MakeComm(MTest_CommKind(handle == COMMUNICATOR ? "dup" : "world"));
    const Envelope to = {comm, next_rank(), TAG}, from = {comm, previous_rank(), TAG};
    Buffer out = buffer_make(VECTOR, MPI_INT, elements),
           in = buffer_make(SPACED, MPI_INT, elements);
    MPI_Request send, receive = MPI_REQUEST_NULL;
    MPI_Status status;
    MTest_Detail("%s%s, %d elements", call->name, suffix(form), elements);
    buffer_fill(&out, elements, MTest_Rank());
    attach(room_for(&out));
    const bool posts_first = call->mode == READY || (handle == DATATYPE && call->mode == STANDARD);
    if (posts_first) {
        receive = begin_receive(style, form, &in, from);
        if (handle == DATATYPE)
            replace_type(&in);
        meet();
    }
    send = begin_send(call, form, &out, to);
    if (handle == REQUEST)
        free_request(&send);
    if (handle == DATATYPE)
        replace_type(&out);
    meet();
    if (!posts_first)
        receive = begin_receive(style, form, &in, from);
    MTest_FreeComm(&comm);

    end(style, &receive, &status);
    check_status(&status, previous_rank(), TAG, MPI_INT, elements,
                 "MPI-5.0 3.7.3, 5.1.9, 7.4.3: freeing a handle leaves a pending operation alone");
    check_received(&in, MPI_STATUS_IGNORE, 0, 0, elements, previous_rank());
    if (handle != REQUEST)
        end(style, &send, MPI_STATUS_IGNORE);
    meet();
    detach();
    buffer_free(&out);
    buffer_free(&in);
}

static void sweep_freeing(Handle handle, Style style)
{
    for (int turn = 0; turn < MODES * FORMS_HERE; turn++) {
        free_under_way(send_call(turn % MODES, style), turn / MODES, handle, 5);
        free_under_way(send_call(turn % MODES, style), turn / MODES, handle, 30000);
    }
}

int main(int argc, char **argv)
{
    static const char *const handles[HANDLES] = {"send request", "datatype", "communicator"};
    static const struct {
        const char *name;
        void (*check)(Form);
    } cases[] = {
        {"never started", check_unstarted},
        {"wildcards stay wild", check_wildcards_stay},
        {"MPI_Startall", check_startall},
        {"many starts", check_many_starts},
        {"long buffered send started again", check_buffered_restarts},
        {"short buffered send started again", check_short_buffered_restarts},
        {"order of starts", check_order},
        {"receive request freed", check_freed_receive},
    };
    fixture_init(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(cases); i++)
        for (Form form = PLAIN; form < FORMS; form++)
            if (MTest_Case("%s%s", cases[i].name, form ? ", large-count form" : "") &&
                need_form(form))
                cases[i].check(form);
    for (Handle handle = REQUEST; handle < HANDLES; handle++)
        for (Style style = NONBLOCKING; style <= PERSISTENT; style++)
            if (MTest_Case("%s freed, %s", handles[handle],
                           style == PERSISTENT ? "persistent" : "nonblocking"))
                sweep_freeing(handle, style);
    return fixture_done();
}
