/* The main thread is the one that initializes MPI, also if the process began with another. */
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>

static const char rule[] = "MPI-5.0 11.2.1: only the thread that initialized is the main thread";

enum { MAIN_STARTS, FIRST_ASKS, MAIN_STOPS };
static atomic_int turn;
static int provided = UNSET;

static void wait_while(int others_turn)
{
    while (turn == others_turn)
        pause_for(100e-6);
}

static void check_is_main(void)
{
    CHECK_FLAG(MPI_Is_thread_main, true, rule);
}

static void check_is_not_main(int thread)
{
    (void)thread;
    if (provided >= MPI_THREAD_FUNNELED)
        CHECK_FLAG(MPI_Is_thread_main, false, rule);
    else
        MTest_Skip("the library provides only MPI_THREAD_SINGLE");
}

static void *live(void *unused)
{
    MTEST_CALL(MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided));
    /* The first thread is also the first to ask. */
    bool selected = MTest_Case("the first thread of the process");
    turn = selected ? FIRST_ASKS : MAIN_STOPS;
    wait_while(FIRST_ASKS);

    if (MTest_Case("the initializing thread")) {
        check_is_main();
        check_ring(MPI_COMM_WORLD, 100, 1, "MPI-5.0 11.2.1: the main thread may call MPI");
    }
    if (MTest_Case("a later thread"))
        MTest_InThreads(1, check_is_not_main);

    MTest_Case("MPI_Finalize on the initializing thread");
    at_finalize(check_is_main);
    MTest_Stop();
    check_finalize_action_ran();
    return unused;
}

int main(void)
{
    pthread_t initializer;
    /* Being the first to call MPI does not make this thread the main one. */
    MTest_Case("start");
    check_states(false, false);
    if (pthread_create(&initializer, NULL, live, NULL) != 0) {
        fputs("the test cannot start a thread\n", stderr);
        return 2;
    }
    wait_while(MAIN_STARTS);
    if (turn == FIRST_ASKS) {
        check_states(true, false);
        check_is_not_main(0);
        turn = MAIN_STOPS;
    }
    pthread_join(initializer, NULL);
    check_states(true, true);
    return MTest_Done();
}
