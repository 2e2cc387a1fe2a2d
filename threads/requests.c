/* Requests belong to the process: any thread may complete them, cancel them or wake their waiter.
 */
#include "support.h"

enum { ROUNDS = 10, BATCH = 40 };

static const char job_rule[] =
    "MPI-5.0 13.2: a generalized request completes when a thread says so, and is freed once";

/* Each of these completes all `count` requests, and leaves their statuses in the same order. */
typedef void Finish(int count, MPI_Request *requests, MPI_Status *statuses);
static Finish *finish;

static void by_wait(int count, MPI_Request *requests, MPI_Status *statuses)
{
    for (int i = 0; i < count; i++)
        MTEST_CALL(MPI_Wait(&requests[i], &statuses[i]));
}

static void by_test(int count, MPI_Request *requests, MPI_Status *statuses)
{
    for (int i = 0, done; i < count; i += done != 0)
        MTEST_CALL(MPI_Test(&requests[i], &done, &statuses[i]));
}

static void by_waitall(int count, MPI_Request *requests, MPI_Status *statuses)
{
    MTEST_CALL(MPI_Waitall(count, requests, statuses));
}

static void by_testall(int count, MPI_Request *requests, MPI_Status *statuses)
{
    for (int done = 0; !done;)
        MTEST_CALL(MPI_Testall(count, requests, &done, statuses));
}

static void by_waitany(int count, MPI_Request *requests, MPI_Status *statuses)
{
    for (int i = 0; i < count; i++) {
        MPI_Status status;
        int index = UNSET;
        MTEST_CALL(MPI_Waitany(count, requests, &index, &status));
        if (MTEST_CHECK_RANGE(index, 0, count - 1, concurrent_rule))
            statuses[index] = status;
    }
}

static void by_waitsome(int count, MPI_Request *requests, MPI_Status *statuses)
{
    for (int left = count, done = UNSET; left > 0; left -= done) {
        MPI_Status some[BATCH];
        int indices[BATCH];
        MTEST_CALL(MPI_Waitsome(count, requests, &done, indices, some));
        if (!MTEST_CHECK_RANGE(done, 1, left, concurrent_rule))
            return;
        for (int i = 0; i < done; i++)
            statuses[indices[i]] = some[i];
    }
}

static void finish_and_check(int count, MPI_Request *requests, int first_tag)
{
    MPI_Status statuses[BATCH];
    MTest_Poison(statuses, sizeof statuses);
    finish(count, requests, statuses);
    for (int i = 0; i < count; i++) {
        MTEST_CHECK(requests[i] == MPI_REQUEST_NULL, concurrent_rule);
        MTEST_CHECK_INT(statuses[i].MPI_TAG, first_tag + i, concurrent_rule);
    }
}

/* Each thread completes the receives that the next has posted. */
static void complete_for_another(int thread)
{
    static MPI_Request receives[THREADS][BATCH];
    static int numbers[THREADS][BATCH];
    int other = (thread + 1) % THREADS;
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < BATCH; i++) {
            numbers[thread][i] = UNSET;
            MTEST_CALL(MPI_Irecv(&numbers[thread][i], 1, MPI_INT, previous_rank, thread * BATCH + i,
                                 shared_comm, &receives[thread][i]));
        }
        meet();
        for (int i = BATCH - 1; i >= 0; i--)
            MTEST_CALL(MPI_Send(&(int){stamp(MTest_Rank(), thread, round + i)}, 1, MPI_INT,
                                next_rank, thread * BATCH + i, shared_comm));
        finish_and_check(BATCH, receives[other], other * BATCH);
        for (int i = 0; i < BATCH; i++)
            MTEST_CHECK_INT(numbers[other][i], stamp(previous_rank, other, round + i),
                            concurrent_rule);
        meet();
    }
}

/* Thread 0 waits for generalized requests, which the others complete, in round 0 after a while. */
static void complete_jobs(int thread)
{
    static Job jobs[BATCH];
    static MPI_Request handles[BATCH];
    static atomic_int announced;
    for (int round = 0; round < 4; round++) {
        MPI_Request requests[BATCH];
        for (int i = 0; thread == 0 && i < BATCH; i++) {
            jobs[i].tag = round + i;
            requests[i] = handles[i] = start_job(&jobs[i]);
            announced = 0;
        }
        meet();
        if (thread == 0) {
            finish_and_check(BATCH, requests, round);
            MTEST_CHECK_INT(announced, BATCH, job_rule);
        } else if (round == 0) {
            linger();
        }
        for (int i = thread - 1; thread > 0 && i < BATCH; i += THREADS - 1) {
            announced++;
            MTEST_CALL(MPI_Grequest_complete(handles[i]));
        }
        meet();
        for (int i = 0; thread == 0 && i < BATCH; i++) {
            MTEST_CHECK(jobs[i].queries > 0, job_rule);
            MTEST_CHECK_INT(jobs[i].frees, 1, job_rule);
        }
    }
}

/* Whichever of the two calls comes last runs the free callback. */
static void free_while_completing(int thread)
{
    enum { JOBS = 2000 };
    static Job jobs[JOBS];
    static MPI_Request handles[JOBS];
    static atomic_int reached[2];
    for (int i = 0; thread == 0 && i < JOBS; i++)
        handles[i] = start_job(&jobs[i]);
    meet();
    for (int i = 0; thread < 2 && i < JOBS; i++) {
        MPI_Request request = handles[i];
        reached[thread] = i;
        /* Keeps the two in step while both have a core. */
        for (int spins = 0; reached[1 - thread] < i && spins < 2000; spins++)
            continue;
        MTEST_CALL(thread ? MPI_Grequest_complete(request) : MPI_Request_free(&request));
    }
    meet();
    for (int i = 0; thread == 0 && i < JOBS; i++)
        MTEST_CHECK_INT(jobs[i].frees, 1, job_rule);
}

static bool was_cancelled(MPI_Request *request)
{
    MPI_Status status;
    int cancelled = UNSET;
    MTEST_CALL(MPI_Wait(request, &status));
    MTEST_CALL(MPI_Test_cancelled(&status, &cancelled));
    return cancelled;
}

/* Nothing is ever sent, so the wait cannot end, and free the request, before the other call. */
static void cancel_for_waiter(int thread)
{
    static MPI_Request handle;
    for (int round = 0; round < 4; round++) {
        if (thread == 0)
            MTEST_CALL(MPI_Irecv(NULL, 0, MPI_INT, round % 2 ? MPI_ANY_SOURCE : previous_rank, 0,
                                 shared_comm, &handle));
        meet();
        MPI_Request request = handle;
        meet();
        if (thread == 0)
            MTEST_CHECK(was_cancelled(&request),
                        "MPI-5.0 3.8.4: the wait for a cancelled receive returns");
        if (thread == 1) {
            linger();
            MTEST_CALL(MPI_Cancel(&request));
        }
    }
}

/* A cancellation races with the message, which the other threads' calls may bring in. */
static void cancel_against_arrival(int thread)
{
    static const char rule[] = "MPI-5.0 3.8.4: either the cancellation succeeds, or the receive";
    for (int round = 0; round < 4 * ROUNDS; round++) {
        int out = stamp(MTest_Rank(), thread, round), in = UNSET;
        MPI_Request receive, send;
        MTEST_CALL(MPI_Irecv(&in, 1, MPI_INT, previous_rank, thread, shared_comm, &receive));
        MTEST_CALL(MPI_Isend(&out, 1, MPI_INT, next_rank, thread, shared_comm, &send));
        MTEST_CALL(MPI_Cancel(&receive));
        if (was_cancelled(&receive) && MTEST_CHECK_INT(in, UNSET, rule))
            MTEST_CALL(
                MPI_Recv(&in, 1, MPI_INT, previous_rank, thread, shared_comm, MPI_STATUS_IGNORE));
        MTEST_CHECK_INT(in, stamp(previous_rank, thread, round), rule);
        MTEST_CALL(MPI_Wait(&send, MPI_STATUS_IGNORE));
    }
}

/* The threads rotate through persistent requests that none of them made. */
static void restart_for_another(int thread)
{
    static MPI_Request pairs[THREADS][2];
    static int out[THREADS], in[THREADS];
    MPI_Status statuses[2];
    MTEST_CALL(MPI_Recv_init(&in[thread], 1, MPI_INT, previous_rank, thread, shared_comm,
                             &pairs[thread][0]));
    MTEST_CALL(
        MPI_Send_init(&out[thread], 1, MPI_INT, next_rank, thread, shared_comm, &pairs[thread][1]));
    for (int round = 0; round < ROUNDS; round++) {
        int started = (thread + round) % THREADS, finished = (started + 1) % THREADS;
        meet();
        out[started] = stamp(MTest_Rank(), started, round);
        MTEST_CALL(MPI_Startall(2, pairs[started]));
        meet();
        MTEST_CALL(MPI_Waitall(2, pairs[finished], statuses));
        MTEST_CHECK_INT(in[finished], stamp(previous_rank, finished, round), concurrent_rule);
    }
    meet();
    for (int i = 0; i < 2; i++)
        MTEST_CALL(MPI_Request_free(&pairs[(thread + 1) % THREADS][i]));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        Finish *finish;
    } ways[] = {{"MPI_Wait", by_wait},       {"MPI_Test", by_test},
                {"MPI_Waitall", by_waitall}, {"MPI_Testall", by_testall},
                {"MPI_Waitany", by_waitany}, {"MPI_Waitsome", by_waitsome}};
    static const CrewCase cases[] = {
        {"persistent requests change hands", restart_for_another},
        {"a receive is cancelled while a thread waits", cancel_for_waiter},
        {"cancellations race with messages", cancel_against_arrival},
        {"generalized requests, freed while they are completed", free_while_completing},
    };
    if (!start_at_level(&argc, &argv, MPI_THREAD_MULTIPLE))
        return MTest_Done();
    for (size_t i = 0; i < MTEST_COUNT(ways); i++) {
        finish = ways[i].finish;
        if (MTest_Case("receives of another thread, %s", ways[i].name))
            run_crew(complete_for_another);
        if (MTest_Case("generalized requests, %s", ways[i].name))
            run_crew(complete_jobs);
    }
    RUN_CREW_CASES(cases);
    return MTest_Done();
}
