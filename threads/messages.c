/* Threads send, probe and receive at once. */
#include "support.h"

enum { ROUNDS = 6, STREAM = 150 };

typedef int Send(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int Post(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

/* One of the three calls is set. */
static const struct Mode {
    const char *name;
    Send *send;
    Post *post, *prepare;
    bool ready;
} modes[] =
    {
        {"MPI_Send", .send = MPI_Send},
        {"MPI_Ssend", .send = MPI_Ssend},
        {"MPI_Bsend", .send = MPI_Bsend},
        {"MPI_Rsend", .send = MPI_Rsend, .ready = true},
        {"MPI_Isend", .post = MPI_Isend},
        {"MPI_Issend", .post = MPI_Issend},
        {"MPI_Ibsend", .post = MPI_Ibsend},
        {"MPI_Irsend", .post = MPI_Irsend, .ready = true},
        {"MPI_Send_init", .prepare = MPI_Send_init},
        {"MPI_Ssend_init", .prepare = MPI_Ssend_init},
        {"MPI_Bsend_init", .prepare = MPI_Bsend_init},
        {"MPI_Rsend_init", .prepare = MPI_Rsend_init, .ready = true},
},
  *mode;

static int size_in(int round, int thread)
{
    return (int[]){8, 3000, LARGE}[round % 3] + thread;
}

static void check_status(const MPI_Status *status, int tag, int size)
{
    int count = UNSET;
    MTEST_CALL(MPI_Get_count(status, MPI_BYTE, &count));
    MTEST_CHECK_INT(count, size, concurrent_rule);
    MTEST_CHECK_INT(status->MPI_SOURCE, previous_rank, concurrent_rule);
    MTEST_CHECK_INT(status->MPI_TAG, tag, concurrent_rule);
}

static void send_in_mode(const void *data, int size, int tag, MPI_Comm comm)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (mode->send)
        MTEST_CALL(mode->send(data, size, MPI_BYTE, next_rank, tag, comm));
    else
        MTEST_CALL((mode->post ? mode->post : mode->prepare)(data, size, MPI_BYTE, next_rank, tag,
                                                             comm, &request));
    if (mode->prepare)
        MTEST_CALL(MPI_Start(&request));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    if (mode->prepare)
        MTEST_CALL(MPI_Request_free(&request));
}

/* Threads keep their messages apart by tag in odd rounds, and by communicator in even ones. */
static void pass_round_the_ring(int thread)
{
    for (int round = 0; round < ROUNDS; round++) {
        int size = size_in(round, thread), tag = round % 2 ? thread : 0;
        MPI_Comm comm = round % 2 ? shared_comm : own_comms[thread];
        void *out = MTest_Buffer(size, thread), *in = MTest_Buffer(size, 0);
        MPI_Request receive;
        MPI_Status status;
        MTest_Fill(out, size, MTest_Rank(), round * THREADS + thread);
        MTEST_CALL(MPI_Irecv(in, size, MPI_BYTE, previous_rank, tag, comm, &receive));
        if (mode->ready)
            MTEST_CALL(MPI_Barrier(own_comms[thread]));
        meet();
        send_in_mode(out, size, tag, comm);
        MTest_Poison(out, size);
        MTEST_CALL(MPI_Wait(&receive, &status));
        check_status(&status, tag, size);
        MTEST_CHECK_FILLED(in, size, previous_rank, round * THREADS + thread, concurrent_rule);
        MTEST_FREE_BUFFER(out, concurrent_rule);
        MTEST_FREE_BUFFER(in, concurrent_rule);
    }
}

static void with_buffer(void (*work)(int thread))
{
    int size = THREADS * (ROUNDS * LARGE + 10 * STREAM * (MPI_BSEND_OVERHEAD + 8));
    void *pool = MTest_Zeroed(size, 1);
    MTEST_CALL(MPI_Buffer_attach(pool, size));
    run_crew(work);
    MTEST_CALL(MPI_Buffer_detach(&pool, &size));
    free(pool);
}

/* All threads take room from the one attached buffer, as fast as they can. */
static void flood_buffer(int thread)
{
    meet();
    for (int i = 0; i < 10 * STREAM; i++)
        MTEST_CALL(MPI_Bsend(&(int){stamp(MTest_Rank(), thread, i)}, 1, MPI_INT, next_rank, 0,
                             own_comms[thread]));
    for (int i = 0; i < 10 * STREAM; i++) {
        int in = UNSET;
        MTEST_CALL(
            MPI_Recv(&in, 1, MPI_INT, previous_rank, 0, own_comms[thread], MPI_STATUS_IGNORE));
        MTEST_CHECK_INT(in, stamp(previous_rank, thread, i), concurrent_rule);
    }
}

static void replace_round_the_ring(int thread)
{
    for (int round = 0; round < ROUNDS; round++) {
        int size = size_in(round, thread);
        void *data = MTest_Buffer(size, 0);
        MPI_Status status;
        MTest_Fill(data, size, MTest_Rank(), round * THREADS + thread);
        meet();
        MTEST_CALL(MPI_Sendrecv_replace(data, size, MPI_BYTE, next_rank, thread, previous_rank,
                                        thread, shared_comm, &status));
        check_status(&status, thread, size);
        MTEST_CHECK_FILLED(data, size, previous_rank, round * THREADS + thread, concurrent_rule);
        MTEST_FREE_BUFFER(data, concurrent_rule);
    }
}

/* All threads pack and unpack with one datatype, which takes every other int. */
static MPI_Datatype sparse;
enum { SPARSE_COUNT = 10000 };

static void share_a_datatype(int thread)
{
    int *out = MTest_Zeroed(2 * SPARSE_COUNT, sizeof *out),
        *in = MTest_Zeroed(2 * SPARSE_COUNT, sizeof *in);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < 2 * SPARSE_COUNT; i++)
            out[i] = stamp(MTest_Rank(), thread, round + i);
        meet();
        MTEST_CALL(MPI_Sendrecv(out, 1, sparse, next_rank, thread, in, 1, sparse, previous_rank,
                                thread, shared_comm, MPI_STATUS_IGNORE));
        for (int i = 0; i < 2 * SPARSE_COUNT; i++)
            if (!MTEST_CHECK_INT(in[i], i % 2 ? 0 : stamp(previous_rank, thread, round + i),
                                 concurrent_rule))
                break;
    }
    free(out);
    free(in);
}

/* Streams: each thread sends STREAM numbered messages, tagged with its own number. */

typedef struct {
    int thread, number;
    unsigned char data[LARGE];
} Letter;

static int letter_size(int number)
{
    return 2 * sizeof(int) + (number % 25 == 3 ? LARGE : number % 7 * 300);
}

typedef int Take(Letter *letter, int thread, MPI_Status *status);
static Take *take;
static atomic_int arrivals[THREADS][STREAM];

static int receive_any(Letter *letter, int thread, MPI_Status *status)
{
    (void)thread;
    return MPI_Recv(letter, sizeof *letter, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, shared_comm,
                    status);
}

static int size_of(const MPI_Status *status)
{
    int size = UNSET;
    MTEST_CALL(MPI_Get_count(status, MPI_BYTE, &size));
    return size;
}

/* A plain probe is safe where no other thread can receive the message. */
static int probe_own(Letter *letter, int thread, MPI_Status *status)
{
    int found = 0, tag = (thread + 1) % THREADS;
    if (thread == 0)
        MTEST_CALL(MPI_Probe(MPI_ANY_SOURCE, tag, shared_comm, status));
    while (thread > 0 && !found)
        MTEST_CALL(MPI_Iprobe(MPI_ANY_SOURCE, tag, shared_comm, &found, status));
    return MPI_Recv(letter, size_of(status), MPI_BYTE, status->MPI_SOURCE, tag, shared_comm,
                    MPI_STATUS_IGNORE);
}

static int match_any(Letter *letter, int thread, MPI_Status *status)
{
    MPI_Message message;
    (void)thread;
    MTEST_CALL(MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, shared_comm, &message, status));
    return MPI_Mrecv(letter, size_of(status), MPI_BYTE, &message, MPI_STATUS_IGNORE);
}

static int poll_any(Letter *letter, int thread, MPI_Status *status)
{
    MPI_Message message;
    MPI_Request request;
    (void)thread;
    for (int found = 0; !found;)
        MTEST_CALL(MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, shared_comm, &found, &message, status));
    MTEST_CALL(MPI_Imrecv(letter, size_of(status), MPI_BYTE, &message, &request));
    return MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static int mix_all(Letter *letter, int thread, MPI_Status *status)
{
    return (Take *[THREADS]){receive_any, match_any, poll_any}[thread](letter, thread, status);
}

static void read_letters(int thread)
{
    Letter *letter = MTest_Buffer(sizeof *letter, 0);
    int next[THREADS] = {0};
    for (int i = 0; i < STREAM; i++) {
        MPI_Status status;
        letter->thread = letter->number = UNSET;
        MTEST_CALL(take(letter, thread, &status));
        int from = letter->thread, number = letter->number;
        if (!MTEST_CHECK_RANGE(from, 0, THREADS - 1, concurrent_rule) ||
            !MTEST_CHECK_RANGE(
                number, next[from], STREAM - 1,
                "MPI-5.0 3.5: the messages of one thread do not overtake each other"))
            continue;
        next[from] = number + 1;
        arrivals[from][number]++;
        check_status(&status, from, letter_size(number));
        MTEST_CHECK_FILLED(letter->data, letter_size(number) - 2 * sizeof(int), from, number,
                           concurrent_rule);
    }
    MTEST_FREE_BUFFER(letter, concurrent_rule);
}

static void stream_letters(int thread)
{
    MPI_Request sends[STREAM];
    int *letters[STREAM];
    for (int i = 0; i < STREAM; i++) {
        letters[i] = MTest_Zeroed(letter_size(i), 1);
        letters[i][0] = thread;
        letters[i][1] = i;
        MTest_Fill(letters[i] + 2, letter_size(i) - 2 * sizeof(int), thread, i);
        arrivals[thread][i] = 0;
    }
    meet();
    for (int i = 0; i < STREAM; i++)
        MTEST_CALL(MPI_Isend(letters[i], letter_size(i), MPI_BYTE, next_rank, thread, shared_comm,
                             &sends[i]));
    meet();
    read_letters(thread);
    for (int i = 0; i < STREAM; i++) {
        MTEST_CALL(MPI_Wait(&sends[i], MPI_STATUS_IGNORE));
        free(letters[i]);
    }
    meet();
    for (int i = 0; i < STREAM; i++)
        MTEST_CHECK_INT(arrivals[thread][i], 1, "MPI-5.0 11.6.1: one thread receives each message");
}

/* Thread 0 sends to its own process, and the others receive, all with blocking calls. */
static void talk_within_process(int thread)
{
    for (int round = 0; round < ROUNDS; round++)
        for (int reader = 1; reader < THREADS; reader++) {
            int size = size_in(round, reader), self = MTest_Rank();
            void *data = MTest_Buffer(size, 0);
            if (thread == 0) {
                MTest_Fill(data, size, reader, round);
                MTEST_CALL(MPI_Send(data, size, MPI_BYTE, self, reader, shared_comm));
            } else if (thread == reader) {
                MTEST_CALL(
                    MPI_Recv(data, size, MPI_BYTE, self, reader, shared_comm, MPI_STATUS_IGNORE));
                MTEST_CHECK_FILLED(data, size, reader, round,
                                   "MPI-5.0 11.6.1: one thread receives what another sends");
            }
            MTEST_FREE_BUFFER(data, concurrent_rule);
        }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        Take *take;
    } readers[] = {{"wildcard receives", receive_any},
                   {"probes for distinct tags", probe_own},
                   {"MPI_Mprobe", match_any},
                   {"MPI_Improbe", poll_any},
                   {"matched probes beside receives", mix_all}};
    if (!start_at_level(&argc, &argv, MPI_THREAD_MULTIPLE))
        return MTest_Done();
    for (mode = modes; mode < modes + MTEST_COUNT(modes); mode++)
        if (MTest_Case("ring, %s", mode->name))
            with_buffer(pass_round_the_ring);
    if (MTest_Case("ring, MPI_Sendrecv_replace"))
        run_crew(replace_round_the_ring);
    if (MTest_Case("ring, one datatype for all")) {
        MTEST_CALL(MPI_Type_vector(SPARSE_COUNT, 1, 2, MPI_INT, &sparse));
        MTEST_CALL(MPI_Type_commit(&sparse));
        run_crew(share_a_datatype);
        MTEST_CALL(MPI_Type_free(&sparse));
    }
    if (MTest_Case("a flood of buffered sends"))
        with_buffer(flood_buffer);
    for (size_t i = 0; i < MTEST_COUNT(readers); i++) {
        take = readers[i].take;
        if (MTest_Case("streams, %s", readers[i].name))
            run_crew(stream_letters);
    }
    if (MTest_Case("from thread to thread"))
        run_crew(talk_within_process);
    return MTest_Done();
}
