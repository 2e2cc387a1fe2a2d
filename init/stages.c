/* Runs the same checks before, during and after the life of MPI. */
#include "support.h"

enum { ROUNDS_PER_THREAD = 20 };

static struct {
    const StageCheck *checks, *current;
    size_t count;
    Stage stage;
    bool threads, late;
    int provided;
} run;

static void repeat_current(int thread)
{
    (void)thread;
    for (int round = 0; round < ROUNDS_PER_THREAD; round++)
        run.current->check(run.stage);
}

static bool suits_threads(void)
{
    return run.current->threading == ALWAYS_THREAD_SAFE ||
           (run.current->threading == CONCURRENT && run.stage != IN_FINALIZE);
}

static void run_current_in_threads(void)
{
    if (run.stage != BEFORE_INIT && run.provided == MPI_THREAD_SINGLE)
        MTest_Skip("the library provides only MPI_THREAD_SINGLE");
    else if (run.current->threading == CONCURRENT && run.provided != MPI_THREAD_MULTIPLE &&
             !MTest_Claims(4, 0))
        MTest_Skip("before MPI 4.0 this needs MPI_THREAD_MULTIPLE");
    else
        MTest_InThreads(3, repeat_current);
}

static void run_stage(Stage stage)
{
    static const char *const names[] = {"before MPI_Init", "while MPI runs",
                                        "in a finalize callback", "after MPI_Finalize"};
    if (run.late && stage != AFTER_FINALIZE)
        return;
    run.stage = stage;
    for (run.current = run.checks; run.current < run.checks + run.count; run.current++) {
        if (run.threads && !suits_threads())
            continue;
        if (!MTest_Case("%s, %s%s", run.current->name, names[stage],
                        run.threads ? ", from threads" : ""))
            continue;
        if (run.threads)
            run_current_in_threads();
        else
            run.current->check(stage);
        /* None of these calls starts or ends MPI. */
        check_states(stage != BEFORE_INIT, stage == AFTER_FINALIZE);
    }
}

static void run_in_finalize(void)
{
    run_stage(IN_FINALIZE);
    MTest_Case("the rest of MPI_Finalize");
}

int run_at_every_stage(int argc, char **argv, const StageCheck *checks, size_t count)
{
    run.checks = checks;
    run.count = count;
    run.threads = has_argument(argc, argv, "threads");
    run.late = has_argument(argc, argv, "late");

    run_stage(BEFORE_INIT);
    MTest_Case("MPI_Init");
    if (run.threads)
        MTEST_CALL(MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &run.provided));
    else
        MTEST_CALL(MPI_Init(&argc, &argv));
    run_stage(RUNNING);

    MTest_Case("the start of MPI_Finalize");
    at_finalize(run_in_finalize);
    MTest_Stop();
    check_finalize_action_ran();
    run_stage(AFTER_FINALIZE);
    return MTest_Done();
}
