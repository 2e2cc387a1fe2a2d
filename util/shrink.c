/* Runs a generated program, and cuts a failing one down to the steps that matter. */
#include "internal.h"

#include <inttypes.h>

enum { MAX_TRIALS = 400, MAX_STEPS_SHOWN = 40 };

static bool fails(const MTestProgram *program, const void *steps, size_t count)
{
    long before = mtest_failure_count();
    program->run(steps, count, program->context);
    int here = mtest_failure_count() > before, anywhere = here;
    PMPI_Allreduce(&here, &anywhere, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return anywhere;
}

/* Tries to drop each run of `span` steps. Returns whether any could go. */
static bool drop_runs(MTestProgram *program, size_t span, char *trial, int *trials)
{
    char *steps = program->steps;
    size_t size = program->step_size, before = program->count;
    for (size_t at = 0; at < program->count && *trials < MAX_TRIALS; ++*trials) {
        size_t end = at + span < program->count ? at + span : program->count;
        size_t kept = program->count - (end - at);
        memcpy(trial, steps, at * size);
        memcpy(trial + at * size, steps + end * size, (program->count - end) * size);
        if (fails(program, trial, kept)) {
            memcpy(steps, trial, kept * size);
            program->count = kept;
        } else {
            at = end;
        }
    }
    return program->count < before;
}

static void shrink(MTestProgram *program)
{
    char *trial = MTest_Zeroed(program->count, program->step_size);
    int trials = 0;
    mtest_mute(true);
    for (size_t span = program->count / 2; span > 1; span /= 2)
        drop_runs(program, span, trial, &trials);
    while (drop_runs(program, 1, trial, &trials))
        continue;
    mtest_mute(false);
    free(trial);
}

static void show(const MTestProgram *program, size_t drawn)
{
    char text[MTEST_TEXT_SIZE];
    snprintf(text, sizeof text, "seed %" PRIu64 ": %zu of the %zu steps are enough to fail",
             MTest_Seed(), program->count, drawn);
    mtest_report_note(text);
    for (size_t i = 0; i < program->count && i < MAX_STEPS_SHOWN; i++) {
        size_t used = (size_t)snprintf(text, sizeof text, "%3zu. ", i + 1);
        program->describe((const char *)program->steps + i * program->step_size, text + used,
                          sizeof text - used, program->context);
        mtest_report_note(text);
    }
}

bool MTest_RunProgram(MTestProgram *program)
{
    size_t drawn = program->count;
    if (!fails(program, program->steps, drawn))
        return true;
    /* Shrinking what is known would cost time on every run. By hand it is not known. */
    if (mtest_in_known_defect())
        return false;
    shrink(program);
    if (MTest_Rank() == 0)
        show(program, drawn);
    return false;
}
