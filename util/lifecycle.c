/* Start and end of a test, its verdict line and its exit status. */
#include "internal.h"

#include <strings.h>

static int world_rank = -1, world_size = -1;
static bool finalize_owed;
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

static int default_thread_level(void)
{
    const struct {
        const char *name;
        int level;
    } levels[] = {{"single", MPI_THREAD_SINGLE},
                  {"funneled", MPI_THREAD_FUNNELED},
                  {"serialized", MPI_THREAD_SERIALIZED},
                  {"multiple", MPI_THREAD_MULTIPLE}};
    const char *name = getenv("MTEST_THREADLEVEL_DEFAULT");
    if (!name)
        name = getenv("MPITEST_THREADLEVEL_DEFAULT");
    if (!name || !*name)
        return MPI_THREAD_SINGLE;
    for (size_t i = 0; i < MTEST_COUNT(levels); i++)
        if (strcasecmp(name, levels[i].name) == 0)
            return levels[i].level;
    fprintf(stderr, "Unrecognized thread level %s\n", name);
    exit(1);
}

void MTest_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    int started = 0;
    PMPI_Initialized(&started);
    if (!started)
        MTEST_CALL(MPI_Init_thread(argc, argv, required, provided));
    mtest_learn_rank();
}

void MTest_Init(int *argc, char ***argv)
{
    int provided;
    MTest_Init_thread(argc, argv, default_thread_level(), &provided);
}

void mtest_abort(void)
{
    fflush(NULL);
    if (mtest_mpi_running())
        PMPI_Abort(MPI_COMM_WORLD, 1);
    _exit(1);
}

/* Also a barrier: no rank goes on to MPI_Finalize while another is still in the last case. */
static void sum_errors(int others)
{
    mtest_learn_rank();
    own_summed_errors = mtest_error_count();
    long long own = own_summed_errors + llabs(others);
    PMPI_Allreduce(&own, &summed_errors, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    /* The library under test did this sum. */
    if (summed_errors < own)
        summed_errors = own;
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
    sum_errors(0);
    MTEST_CALL(MPI_Finalize());
}

int MTest_Done(void)
{
    bool running = mtest_mpi_running();
    if (running)
        sum_errors(0);
    mtest_begin_ending();
    if (running)
        MTEST_CALL(MPI_Finalize());
    print_verdict();
    return mtest_error_count() > 0 || (world_rank == 0 && summed_errors > 0);
}

static void finalize_if_owed(void)
{
    bool owed = finalize_owed;
    finalize_owed = false;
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

void MTest_Finalize(int errs)
{
    sum_errors(errs);
    print_verdict();
    finalize_owed = true;
    mtest_guard_exit();
}

static bool returns_with_code(void)
{
    const char *value = getenv("MPITEST_RETURN_WITH_CODE");
    return !value || (strcasecmp(value, "no") != 0 && strcasecmp(value, "false") != 0);
}

int MTestReturnValue(int errs)
{
    finalize_if_owed();
    return (errs != 0 && returns_with_code()) || mtest_error_count() > 0;
}
