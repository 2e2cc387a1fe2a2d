/* MPI_Abort ends the processes of its communicator.
 *
 * The first argument says who aborts, the second is the error code. A pass is a job that ends
 * without a failed check. So a crash is reported as a failed check, and processes that survive wait
 * until the time limit. */
#include "support.h"

#include <signal.h>

static const char rule[] = "MPI-5.0 11.4.2: MPI_Abort ends all processes of the communicator";

static int error_code = 1;
static volatile sig_atomic_t aborting;

static void report_crash(int number)
{
    /* The C library's abort is one way to end a process. */
    if (number == SIGABRT && aborting)
        return;
    MTEST_FAIL(rule, "expected an abort, got signal %d", number);
    _exit(0);
}

static void catch_crashes(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    struct sigaction action = {.sa_handler = report_crash, .sa_flags = SA_RESETHAND};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < MTEST_COUNT(signals); i++)
        sigaction(signals[i], &action, NULL);
}

/* The others wait for a message that never comes. Their own error handler must not be what ends
 * them. */
static _Noreturn void abort_from(MPI_Comm comm, int root)
{
    int rank;
    MTEST_CALL(MPI_Comm_rank(comm, &rank));
    MTEST_CALL(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN));
    aborting = 1;
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == root) {
        /* Lets the others leave the barrier, so that they meet the abort inside MPI_Recv. */
        pause_for(0.005);
        int result = MPI_Abort(comm, error_code);
        /* A library may ask the launcher to end the job, and return before that happens. */
        MTEST_ADVISE(rule, "expected the end of the process, got a return with code %d", result);
    } else {
        MPI_Recv(NULL, 0, MPI_BYTE, root, 0, comm, MPI_STATUS_IGNORE);
    }
    for (;;)
        pause();
}

static void from_first(void)
{
    abort_from(MPI_COMM_WORLD, 0);
}

static void from_last(void)
{
    abort_from(MPI_COMM_WORLD, MTest_Size() - 1);
}

/* The library may end only the processes of the communicator, so every part aborts. */
static void in_each_half(void)
{
    MPI_Comm half;
    MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, MTest_Rank() % 2, -MTest_Rank(), &half));
    abort_from(half, 0);
}

static void each_alone(void)
{
    abort_from(MPI_COMM_SELF, 0);
}

static void in_finalize(void)
{
    at_finalize(from_last);
}

static void abort_in_thread(int thread)
{
    (void)thread;
    from_last();
}

/* Where other threads may not call MPI, the main one stands in. */
static void from_thread(void)
{
    int level;
    MTEST_CALL(MPI_Query_thread(&level));
    if (level >= MPI_THREAD_SERIALIZED)
        MTest_InThreads(1, abort_in_thread);
    else
        from_last();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"first", from_first}, {"last", from_last},     {"halves", in_each_half},
                     {"self", each_alone},  {"thread", from_thread}, {"finalize", in_finalize}};
    void (*run)(void) = CHOOSE_SCENARIO(scenarios, argc, argv)->run;
    if (argc > 2)
        error_code = (int)strtol(argv[2], NULL, 10);

    /* Twice, since a library may install handlers of its own. */
    catch_crashes();
    if (run == from_thread)
        MTest_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &(int){0});
    else
        MTest_Init(&argc, &argv);
    catch_crashes();
    MTest_Case("abort");
    run();
    MTest_Stop();
    MTEST_FAIL(rule, "expected the end of the job, got a return from MPI_Finalize");
    /* The usual status of a failed test would look like an abort. */
    fflush(NULL);
    _exit(0);
}
