/* MPI_Initialized and MPI_Finalized tell the truth at every stage. */
#include "support.h"

static void check_stage(Stage stage)
{
    check_states(stage != BEFORE_INIT, stage == AFTER_FINALIZE);
}

int main(int argc, char **argv)
{
    static const StageCheck checks[] = {{"states", check_stage, ALWAYS_THREAD_SAFE}};
    return run_at_every_stage(argc, argv, checks, MTEST_COUNT(checks));
}
