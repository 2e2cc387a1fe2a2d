/* The tool interface has a life of its own, which may begin before MPI_Init or after MPI_Finalize
 * and does not count as initializing MPI. With the argument `late` it begins after MPI_Finalize.
 * Its use after MPI_Finalize is contested, and so an advisory. */
#include "support.h"

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

static const char rule[] = "MPI-5.0 15.3.4: the tool interface is initialized separately";

static bool start_tools(void)
{
    int provided = UNSET;
    return MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) == MPI_SUCCESS &&
           provided >= MPI_THREAD_SINGLE && provided <= MPI_THREAD_MULTIPLE;
}

static bool counts_are_given(void)
{
    int controls = UNSET, measures = UNSET, categories = UNSET;
    return MPI_T_cvar_get_num(&controls) == MPI_SUCCESS && controls >= 0 &&
           MPI_T_pvar_get_num(&measures) == MPI_SUCCESS && measures >= 0 &&
           MPI_T_category_get_num(&categories) == MPI_SUCCESS && categories >= 0;
}

static void check_open_tools(bool initialized)
{
    int ignored;
    MTEST_CHECK(counts_are_given(), rule);
    /* A further start only counts, so it need not report a level. */
    MTEST_CALL(MPI_T_init_thread(MPI_THREAD_SINGLE, &ignored));
    MTEST_CALL(MPI_T_finalize());
    MTEST_CHECK(counts_are_given(), rule);
    check_states(initialized, false);
}

static bool end_works(void)
{
    return counts_are_given() && MPI_T_finalize() == MPI_SUCCESS;
}

static sigjmp_buf before_crash;

static void leave_crash(int number)
{
    siglongjmp(before_crash, number);
}

/* This process has to end the tools itself, and neither a crash nor a warning may fail it. */
static bool end_works_under_guard(void)
{
    struct sigaction guard = {.sa_handler = leave_crash}, previous;
    volatile bool works = false;
    const int errors = dup(STDERR_FILENO), nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDERR_FILENO);
    sigaction(SIGSEGV, &guard, &previous);
    if (sigsetjmp(before_crash, true) == 0)
        works = end_works();
    sigaction(SIGSEGV, &previous, NULL);
    dup2(errors, STDERR_FILENO);
    close(errors);
    close(nowhere);
    return works;
}

static void span_the_life_of_mpi(void)
{
    bool selected = MTest_Case("before MPI_Init");
    MTEST_CHECK(start_tools(), rule);
    if (selected)
        check_open_tools(false);

    selected = MTest_Case("while MPI runs");
    int provided = UNSET, queried = UNSET;
    MTEST_CALL(MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided));
    if (selected) {
        MTEST_CALL(MPI_Query_thread(&queried));
        MTEST_CHECK_INT(queried, provided,
                        "MPI-5.0 11.2.1: the query gives the level that MPI_Init_thread provided");
        check_open_tools(true);
    }

    MTest_Case("after MPI_Finalize");
    MTest_Stop();
    if (!works_in_child(counts_are_given) || !end_works_under_guard())
        MTEST_ADVISE(rule, "the tool interface cannot be used and ended after MPI_Finalize");
    check_states(true, true);
}

static bool whole_life_works(void)
{
    return start_tools() && end_works();
}

static void begin_after_mpi(void)
{
    MTest_Init(NULL, NULL);
    MTest_Stop();
    if (MTest_Case("first use after MPI_Finalize") && !works_in_child(whole_life_works))
        MTEST_ADVISE(rule, "the tool interface cannot be started after MPI_Finalize");
}

int main(int argc, char **argv)
{
    if (has_argument(argc, argv, "late"))
        begin_after_mpi();
    else
        span_the_life_of_mpi();
    return MTest_Done();
}
