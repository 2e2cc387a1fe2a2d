/* mpithreadtest.h. The threads make no MPI calls. */
#include "capture.h"
#include "mpithreadtest.h"

static const char rule[] = "MPICH's mpithreadtest.h";

enum { THREADS = 16, ROUNDS = 50 };

static MTEST_THREAD_LOCK_TYPE lock;
static int arrivals;

static int add_arrivals(int more)
{
    MTEST_CHECK_INT(MTest_thread_lock(&lock), 0, rule);
    int sum = arrivals + more;
    MTest_thread_yield();
    arrivals = sum;
    MTEST_CHECK_INT(MTest_thread_unlock(&lock), 0, rule);
    return sum;
}

static MTEST_THREAD_RETURN_TYPE take_part(void *argument)
{
    MTEST_CHECK_PTR(argument, &arrivals, rule);
    /* With the main thread, once it has started all. */
    MTest_thread_barrier(THREADS + 1);
    for (int round = 1; round <= ROUNDS; round++) {
        add_arrivals(1);
        MTest_thread_barrier(THREADS);
        MTEST_CHECK_INT(add_arrivals(0), round * THREADS, rule);
        MTest_thread_barrier(-1);
    }
    MTEST_THREAD_RETURN_EXPRESSION;
}

static void check_threads(void)
{
    Capture err;
    arrivals = 0;
    MTEST_CHECK_INT(MTest_thread_lock_create(&lock), 0, rule);
    MTEST_CHECK_INT(MTest_thread_barrier_init(), 0, rule);
    for (int i = 0; i < THREADS; i++)
        MTEST_CHECK_INT(MTest_Start_thread(take_part, &arrivals), 0, rule);
    begin_capture(&err, STDERR_FILENO);
    int one_too_many = MTest_Start_thread(take_part, NULL);
    MTEST_CHECK(strstr(end_capture(&err), "16"), rule);
    MTEST_CHECK_INT(one_too_many, 1, rule);

    MTest_thread_barrier(THREADS + 1);
    MTEST_CHECK_INT(MTest_Join_threads(), 0, rule);
    MTEST_CHECK_INT(arrivals, ROUNDS * THREADS, rule);
    MTEST_CHECK_INT(MTest_thread_barrier_free(), 0, rule);
    MTEST_CHECK_INT(MTest_thread_lock_free(&lock), 0, rule);
}

int main(int argc, char **argv)
{
    int provided;
    MTest_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    /* Joined threads are forgotten, so there is room for as many again. */
    check_threads();
    check_threads();
    return MTest_Done();
}
