/* Threads that open sessions, and make communicators, at the same time. */
#include "support.h"

#include "mtest_thread.h"

#ifdef HAVE_MPI_SESSION_INIT
/* Few rounds make two constructors collide, so it takes many. */
enum { THREADS = 2, OPENING_ROUNDS = 5, MAKING_ROUNDS = 100 };

static const char rule[] = "MPI-5.0 7.4.2, 7.6.2: string tags tell concurrent calls apart";

static MPI_Session sessions[MTEST_MAX_THREADS];

/* A level that is not known to be provided is of no use. */
static bool has_threads(void)
{
    MPI_Info info = MPI_INFO_NULL;
    MTEST_CALL(MPI_Session_get_info(session, &info));
    const char *provided = take_value(info, "thread_level");
    int here = provided && strcmp(provided, thread_level) == 0, everywhere = 0;
    MTEST_CALL(MPI_Allreduce(&here, &everywhere, 1, MPI_INT, MPI_LAND, whole));
    if (!everywhere)
        MTest_Skip("the session does not say that it provides MPI_THREAD_MULTIPLE");
    return everywhere;
}

static void open_one(int thread)
{
    sessions[thread] = open_session();
}

static void check_opening(void)
{
    if (!has_threads())
        return;
    for (int round = 0; round < OPENING_ROUNDS; round++) {
        MTest_InThreads(MTEST_MAX_THREADS, open_one);
        for (int i = 0; i < MTEST_MAX_THREADS; i++) {
            check_and_free(sessions[i], comm_of_pset(sessions[i], "mpi://WORLD"), MTest_WorldSet(),
                           "MPI-5.0 11.3.1: MPI_Session_init is always thread safe");
            close_session(&sessions[i]);
        }
    }
}

/* Neighbours start the calls in opposite orders. The tags differ only in their last character. */
static void make_one(int thread, bool inter)
{
    const int job = (thread + me) % THREADS;
    const MTestSet all = MTest_WorldSet(), rest = MTest_Difference(all, just(0));
    char tag[63] = "";
    int jobs[MTEST_MAX_MEMBERS] = {0};
    memset(tag, 't', sizeof tag - 2);
    tag[sizeof tag - 2] = (char)('0' + job);
    MPI_Comm comm = !inter    ? comm_of(session, all, tag)
                    : me == 0 ? intercomm_of(session, just(0), rest, tag)
                              : intercomm_of(session, rest, just(0), tag);
    MTEST_CALL(MPI_Allgather(&job, 1, MPI_INT, jobs, 1, MPI_INT, comm));
    MTEST_CHECK_INT(jobs[0], job, rule);
    MTEST_CALL(MPI_Comm_free(&comm));
}

static void make_intra(int thread)
{
    make_one(thread, false);
}

static void make_inter(int thread)
{
    make_one(thread, true);
}

static void make_at_once(void (*make)(int thread))
{
    if (!has_threads())
        return;
    for (int round = 0; round < MAKING_ROUNDS; round++)
        MTest_InThreads(THREADS, make);
}

static void check_intra(void)
{
    make_at_once(make_intra);
}

static void check_inter(void)
{
    if (everyone < 2)
        MTest_Skip("needs 2 ranks");
    else
        make_at_once(make_inter);
}

static void run(void)
{
    static const Case cases[] = {
        {"opening sessions", check_opening},
        {"making intracommunicators", check_intra},
        {"making intercommunicators", check_inter},
    };
    run_cases(cases, MTEST_COUNT(cases));
}
#else
#define run NULL
#endif

int main(int argc, char **argv)
{
#ifdef HAVE_MPI_SESSION_INIT
    thread_level = "MPI_THREAD_MULTIPLE";
#endif
    return run_program(setting_in(argc, argv), run);
}
