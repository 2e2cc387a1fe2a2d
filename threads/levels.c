/* The same errands at each thread level, shared out among threads as far as the level allows. */
#include "support.h"

#include <pthread.h>

static const char rule[] = "MPI-5.0 11.2.1: the library supports the thread level that it provides";

/* Each step of an errand may fall to another thread, which ends after it. */
static struct {
    unsigned char *out, *in;
    MPI_Request requests[2];
    MPI_Message message;
    MPI_Datatype type;
    MPI_Comm comm;
    MPI_Op op;
    Job job;
    int number, round;
} state;

/* These two make no MPI call. Memory comes and goes at the same addresses, which misleads a library
 * that caches registered memory and watches only the threads that call it. */
static void produce(void)
{
    state.out = MTest_Buffer(2 * LARGE, 0);
    state.in = MTest_Buffer(2 * LARGE, 0);
    MTest_Fill(state.out, 2 * LARGE, MTest_Rank(), state.round);
}

static void consume(void)
{
    MTEST_CHECK_FILLED(state.in, LARGE, previous_rank, state.round, rule);
    MTEST_CHECK_POISON(state.in + LARGE, LARGE, rule);
    MTEST_FREE_BUFFER(state.out, rule);
    MTEST_FREE_BUFFER(state.in, rule);
}

static void post_receive(void)
{
    MTEST_CALL(
        MPI_Irecv(state.in, LARGE, MPI_BYTE, previous_rank, 0, state.comm, &state.requests[0]));
}

static void post_send(void)
{
    MTEST_CALL(MPI_Isend(state.out, 1, state.type, next_rank, 0, state.comm, &state.requests[1]));
}

static void complete(void)
{
    MPI_Status statuses[2];
    MTEST_CALL(MPI_Waitall(2, state.requests, statuses));
}

static void make_persistent(void)
{
    MTEST_CALL(
        MPI_Recv_init(state.in, LARGE, MPI_BYTE, previous_rank, 0, state.comm, &state.requests[0]));
    MTEST_CALL(
        MPI_Ssend_init(state.out, 1, state.type, next_rank, 0, state.comm, &state.requests[1]));
}

static void start_persistent(void)
{
    MTEST_CALL(MPI_Startall(2, state.requests));
}

static void free_persistent(void)
{
    for (int i = 0; i < 2; i++)
        MTEST_CALL(MPI_Request_free(&state.requests[i]));
}

static void probe(void)
{
    MTEST_CALL(MPI_Mprobe(previous_rank, 0, state.comm, &state.message, MPI_STATUS_IGNORE));
}

static void receive_probed(void)
{
    MTEST_CALL(MPI_Imrecv(state.in, LARGE, MPI_BYTE, &state.message, &state.requests[0]));
}

static char pool[LARGE + MPI_BSEND_OVERHEAD];

static void attach(void)
{
    MTEST_CALL(MPI_Buffer_attach(pool, sizeof pool));
}

static void send_buffered(void)
{
    MTEST_CALL(MPI_Bsend(state.out, LARGE, MPI_BYTE, next_rank, 0, state.comm));
}

static void detach(void)
{
    void *address = NULL;
    int size = UNSET;
    MTEST_CALL(MPI_Buffer_detach(&address, &size));
    MTEST_CHECK_PTR(address, pool, rule);
}

static void start_sum(void)
{
    state.number = MTest_Rank() + 1;
    MTEST_CALL(MPI_Iallreduce(MPI_IN_PLACE, &state.number, 1, MPI_INT, state.op, state.comm,
                              &state.requests[0]));
}

static void check_sum(void)
{
    MTEST_CHECK_INT(state.number, MTest_Size() * (MTest_Size() + 1) / 2, rule);
}

static void open_job(void)
{
    state.requests[0] = start_job(&state.job);
}

static void finish_job(void)
{
    MTEST_CALL(MPI_Grequest_complete(state.requests[0]));
}

static void check_job(void)
{
    MTEST_CHECK_INT(state.job.frees, 1, rule);
}

static void make_objects(void)
{
    MTEST_CALL(MPI_Type_contiguous(LARGE, MPI_BYTE, &state.type));
    MTEST_CALL(MPI_Op_create(add_ints, 1, &state.op));
    MTEST_CALL(MPI_Comm_idup(MPI_COMM_WORLD, &state.comm, &state.requests[0]));
    state.requests[1] = MPI_REQUEST_NULL;
}

static void commit(void)
{
    MTEST_CALL(MPI_Type_commit(&state.type));
}

static void free_objects(void)
{
    MTEST_CALL(MPI_Type_free(&state.type));
    MTEST_CALL(MPI_Op_free(&state.op));
    MTEST_CALL(MPI_Comm_free(&state.comm));
}

typedef void Step(void);
static int level;
static Step *current_step;

static void take_current_step(int thread)
{
    (void)thread;
    current_step();
}

static void take_steps(Step *const *steps)
{
    for (; *steps; steps++) {
        bool calls_mpi = *steps != produce && *steps != consume;
        current_step = *steps;
        if (level >= (calls_mpi ? MPI_THREAD_SERIALIZED : MPI_THREAD_FUNNELED))
            MTest_InThreads(1, take_current_step);
        else
            current_step();
    }
}

static void run_errand(Step *const *steps)
{
    take_steps((Step *[]){make_objects, commit, complete, NULL});
    for (state.round = 0; state.round < 3; state.round++)
        take_steps(steps);
    take_steps((Step *[]){free_objects, NULL});
}

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

/* Threads that live side by side, and whose calls never overlap. */
static void take_turns(int thread)
{
    for (int round = 0; round < 20; round++) {
        int out = stamp(MTest_Rank(), thread, round), in = UNSET, done = 0;
        MPI_Request requests[2];
        MPI_Status statuses[2];
        pthread_mutex_lock(&turn);
        MTEST_CALL(MPI_Irecv(&in, 1, MPI_INT, previous_rank, thread, shared_comm, &requests[0]));
        MTEST_CALL(MPI_Issend(&out, 1, MPI_INT, next_rank, thread, shared_comm, &requests[1]));
        pthread_mutex_unlock(&turn);
        meet();
        while (!done) {
            pthread_mutex_lock(&turn);
            MTEST_CALL(MPI_Testall(2, requests, &done, statuses));
            pthread_mutex_unlock(&turn);
        }
        MTEST_CHECK_INT(in, stamp(previous_rank, thread, round), rule);
    }
}

static atomic_bool main_is_done;

static void *churn_memory(void *unused)
{
    for (size_t size = 1; !main_is_done; size = size * 3 % (4 * LARGE + 1)) {
        void *memory = MTest_Buffer(size, 0);
        MTEST_CHECK_POISON(memory, size, rule);
        MTEST_FREE_BUFFER(memory, rule);
    }
    return unused;
}

/* Libraries hook into the allocator, which other threads use at any time. */
static void run_beside_computation(Step *const *steps)
{
    pthread_t helper;
    if (!MTEST_CHECK_INT(pthread_create(&helper, NULL, churn_memory, NULL), 0,
                         "the test needs a thread"))
        MPI_Abort(MPI_COMM_WORLD, 1);
    run_errand(steps);
    main_is_done = true;
    pthread_join(helper, NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        Step *steps[8];
    } errands[] = {
        {"send and receive", {produce, post_receive, post_send, complete, consume}},
        {"persistent requests",
         {produce, make_persistent, start_persistent, complete, free_persistent, consume}},
        {"a matched probe", {produce, post_send, probe, receive_probed, complete, consume}},
        {"a buffered send",
         {produce, attach, send_buffered, post_receive, complete, detach, consume}},
        {"a reduction", {start_sum, complete, check_sum}},
        {"a generalized request", {open_job, finish_job, complete, check_job}},
    };
    const char *name = argc > 1 ? argv[1] : "multiple";
    level = strcmp(name, "single") == 0       ? MPI_THREAD_SINGLE
            : strcmp(name, "funneled") == 0   ? MPI_THREAD_FUNNELED
            : strcmp(name, "serialized") == 0 ? MPI_THREAD_SERIALIZED
                                              : MPI_THREAD_MULTIPLE;
    if (!start_at_level(&argc, &argv, level))
        return MTest_Done();
    for (size_t i = 0; i < MTEST_COUNT(errands); i++)
        if (MTest_Case("%s", errands[i].name))
            run_errand(errands[i].steps);
    if (level == MPI_THREAD_FUNNELED && MTest_Case("another thread computes"))
        run_beside_computation(errands[0].steps);
    if (level >= MPI_THREAD_SERIALIZED && MTest_Case("threads take turns at a lock"))
        run_crew(take_turns);
    return MTest_Done();
}
