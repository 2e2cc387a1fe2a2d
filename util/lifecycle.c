/* Start and end of a test, its verdict line and its exit status. */
#include "internal.h"

#include "compat/hooks.h"

/* The switch in compat/mpich.h may be given to the whole build; this file has all three forms. */
#undef MTest_Finalize

static int world_rank = -1, world_size = -1;
static bool rank_was_set;
/* The process that owes MPI_Finalize, or 0. A child that it forks owes nothing. */
static pid_t finalize_owed_by;
/* The errors of all ranks when they were last summed, and this rank's share of them. */
static long long summed_errors, own_summed_errors;

bool mtest_mpi_running(void)
{
    int started = 0, finished = 0;
    PMPI_Initialized(&started);
    PMPI_Finalized(&finished);
    return started && !finished;
}

void mtest_learn_rank(void)
{
    if (world_rank < 0 && mtest_mpi_running()) {
        PMPI_Comm_size(MPI_COMM_WORLD, &world_size);
        PMPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    }
}

int MTest_Rank(void)
{
    mtest_learn_rank();
    return world_rank;
}

int MTest_Size(void)
{
    mtest_learn_rank();
    return world_size;
}

void MTest_SetRank(int rank, int size)
{
    if (MTest_Rank() >= 0)
        return;
    world_rank = rank;
    world_size = size;
    rank_was_set = true;
}

void MTest_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    int started = 0;
    PMPI_Initialized(&started);
    if (!started)
        MTEST_CALL(MPI_Init_thread(argc, argv, required, provided));
    mtest_learn_rank();
    mtest_settings();
}

void MTest_Init(int *argc, char ***argv)
{
    int provided;
    MTest_Init_thread(argc, argv, mtest_default_thread_level(), &provided);
}

void mtest_abort(void)
{
    fflush(NULL);
    if (mtest_mpi_running())
        PMPI_Abort(MPI_COMM_WORLD, 1);
    _exit(1);
}

/* Also a barrier: no rank goes on to MPI_Finalize while another is still in the last case. */
static void sum_errors(MPI_Comm comm, int others)
{
    mtest_learn_rank();
    own_summed_errors = mtest_error_count();
    long long own = own_summed_errors + llabs(others);
    PMPI_Allreduce(&own, &summed_errors, 1, MPI_LONG_LONG, MPI_SUM, comm);
    /* The library under test did this sum. */
    if (summed_errors < own)
        summed_errors = own;
}

void MTest_SumErrors(MPI_Comm comm)
{
    sum_errors(comm, 0);
}

static void print_verdict(void)
{
    long long errors = summed_errors + mtest_error_count() - own_summed_errors;
    if (world_rank > 0)
        return;
    if (errors > 0)
        mtest_print(" Found %lld errors", errors);
    else
        mtest_print(mtest_all_skipped() ? " Test Skipped" : " No Errors");
}

void MTest_Stop(void)
{
    sum_errors(MPI_COMM_WORLD, 0);
    MTEST_CALL(MPI_Finalize());
}

int MTest_Done(void)
{
    bool running = mtest_mpi_running();
    if (running)
        sum_errors(MPI_COMM_WORLD, 0);
    /* Without a barrier, another rank may yet crash in the last case. */
    if (running || !rank_was_set)
        mtest_begin_ending();
    if (running)
        MTEST_CALL(MPI_Finalize());
    print_verdict();
    return mtest_error_count() > 0 || (world_rank == 0 && summed_errors > 0);
}

static void finalize_if_owed(void)
{
    bool owed = finalize_owed_by == getpid();
    finalize_owed_by = 0;
    if (owed && mtest_mpi_running())
        MTEST_CALL(MPI_Finalize());
}

static void at_exit(void)
{
    finalize_if_owed();
    if (mtest_error_count() > 0) {
        fflush(NULL);
        _exit(1);
    }
}

void mtest_guard_exit(void)
{
    atexit(at_exit);
}

void mtest_finalize_never(int errs)
{
    sum_errors(MPI_COMM_WORLD, errs);
    print_verdict();
    mtest_print_rusage();
    mtest_release_context_ids();
}

void mtest_finalize_at_once(int errs)
{
    mtest_finalize_never(errs);
    MTEST_CALL(MPI_Finalize());
}

void MTest_Finalize(int errs)
{
    mtest_finalize_never(errs);
    finalize_owed_by = getpid();
    mtest_guard_exit();
}

int MTestReturnValue(int errs)
{
    finalize_if_owed();
    return (errs != 0 && mtest_settings()->return_with_code) || mtest_error_count() > 0;
}
