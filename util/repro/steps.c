/* Runs only the steps of a generated program that are enough to fail. */
#include "failure.h"
#include "internal.h"

/* REPRO_STEPS is "PROGRAM: STEP STEP ...", counted from 0, or empty for every step of all. */
bool MTest_RunProgram(MTestProgram *program)
{
    static long programs;
    char *steps = program->steps, *rest, text[MTEST_TEXT_SIZE];
    const char *chosen = REPRO_STEPS;
    const size_t size = program->step_size;
    const long number = programs++, before = mtest_failure_count();
    size_t count = *chosen ? 0 : program->count;
    if (strtol(chosen, &rest, 10) != number && *chosen)
        return true;
    while (*rest && rest[1]) {
        size_t step = strtoul(rest + 1, &rest, 10);
        if (step < program->count)
            memmove(steps + count++ * size, steps + step * size, size);
    }

    snprintf(text, sizeof text, "program %ld of %zu steps", number, count);
    for (size_t i = 0; MTest_Rank() == 0 && i <= (*chosen ? count : 0); i++) {
        if (i > 0)
            program->describe(steps + (i - 1) * size, text, sizeof text, program->context);
        mtest_event("note", REPRO_CASE, "", 0, "", text);
    }
    PMPI_Barrier(MPI_COMM_WORLD);
    program->run(steps, count, program->context);
    int here = mtest_failure_count() > before, anywhere = here;
    PMPI_Allreduce(&here, &anywhere, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return !anywhere;
}
