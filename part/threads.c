/* Threads that share the partitions of one operation, or have operations of their own. */
#include "support.h"

#include "mtest_thread.h"

#ifdef HAVE_MPI_PSEND_INIT
enum { THREADS = MTEST_MAX_THREADS, PARTITIONS = 8 * THREADS, ROUNDS = 30 };

static End senders[THREADS], receivers[THREADS];

static void mark_share(int thread)
{
    for (int partition = thread; partition < PARTITIONS; partition += THREADS)
        mark(&senders[0], partition);
}

static void await_share(int thread)
{
    for (int partition = thread; partition < receivers[0].shape.partitions; partition += THREADS)
        await_partition(&receivers[0], partition);
}

static void mark_and_await(int thread)
{
    mark_share(thread);
    await_share(thread);
}

/* In odd rounds the ends have met before the threads begin. */
static void share(void (*work)(int thread))
{
    for (int size = 4; size <= 4000; size *= 1000) {
        senders[0] = open_send(bytes(PARTITIONS, size), to_next(TAG, 0));
        receivers[0] = open_receive(bytes(PARTITIONS / 2, 2 * size), from_previous(TAG, 0));
        for (int round = 0; round < ROUNDS; round++) {
            MTest_Detail("partitions of %d bytes, round %d", size, round);
            start(&receivers[0]);
            start(&senders[0]);
            if (round % 2)
                barrier();
            MTest_InThreads(THREADS, work);
            finish(&senders[0]);
            finish(&receivers[0]);
        }
        close_end(&senders[0]);
        close_end(&receivers[0]);
    }
}

static void check_marking(void)
{
    share(mark_share);
}

static void check_arrival(void)
{
    share(mark_and_await);
}

static void run_own(int thread)
{
    senders[thread] = open_send(bytes(4, 50), to_next(thread, thread));
    receivers[thread] = open_receive(bytes(4, 50), from_previous(thread, thread));
    for (Marking marking = 0; marking < MARKINGS; marking++)
        run_round(&senders[thread], &receivers[thread], marking);
    close_end(&senders[thread]);
    close_end(&receivers[thread]);
}

static void check_own(void)
{
    /* The model makes its type at the first use, which is not for threads. */
    bytes(1, 1);
    MTest_InThreads(2, run_own);
}

static void run(void)
{
    static const Case cases[] = {
        {"threads mark partitions", check_marking},
        {"threads mark and await partitions", check_arrival},
        {"an operation for each thread", check_own},
    };
    run_cases(cases, MTEST_COUNT(cases));
}
#else
#define run NULL
#endif

int main(int argc, char **argv)
{
    return run_program(argc, argv, MPI_THREAD_MULTIPLE, run);
}
