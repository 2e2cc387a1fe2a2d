/* The steps of a program: what they touch, and how they read in words. */
#include "script.h"

void step_mark(char *marks, const Step *step, char value)
{
    const Shape *shape = &step->operation.target;
    for (size_t i = 0; i < shape->count * shape->type->entries; i++)
        marks[step->offset + MTest_Entry(shape->type, i).offset] = value;
}

bool step_is_marked(const char *marks, const Step *step)
{
    const Shape *shape = &step->operation.target;
    for (size_t i = 0; i < shape->count * shape->type->entries; i++)
        if (marks[step->offset + MTest_Entry(shape->type, i).offset])
            return true;
    return false;
}

bool steps_may_coincide(const Step *first, const Step *second)
{
    const Operation *a = &first->operation, *b = &second->operation;
    bool only_reads = a->op == MTEST_NO_OP && b->op == MTEST_NO_OP;
    if (a->call < CALL_ACCUMULATE || b->call < CALL_ACCUMULATE)
        return only_reads && a->call < CALL_ACCUMULATE && b->call < CALL_ACCUMULATE;
    bool same_op =
        a->op == b->op && (a->call == CALL_COMPARE_AND_SWAP) == (b->call == CALL_COMPARE_AND_SWAP);
    /* One origin's accumulates are ordered, within the default of accumulate_ops. */
    if (first->origin == second->origin)
        return same_op || a->op == MTEST_NO_OP || b->op == MTEST_NO_OP;
    return only_reads || (same_op && a->op != MTEST_REPLACE && !a->result.type && !b->result.type);
}

const char *mode_name(Mode mode)
{
    static const char *const names[MODES] = {"fence", "post", "shared locks", "one lock",
                                             "lock_all"};
    return names[mode];
}

void script_describe(const void *one, char *text, size_t size, void *context)
{
    static const char *const completions[] = {
        "flush",  "flush_all",         "flush_local", "flush_local_all",
        "unlock", "wait for requests", "sync"};
    const Step *step = one;
    size_t used = (size_t)snprintf(text, size, "window %d, ", step->window);
    (void)context;
    text += used;
    size -= used;
    if (step->kind == STEP_EPOCH || step->kind == STEP_RENEW) {
        snprintf(text, size, "%srank %d stores at byte %zu; new epoch: %s",
                 step->kind == STEP_RENEW ? "made anew; " : "", step->target, step->area->offset,
                 mode_name(step->mode));
    } else if (step->kind == STEP_MEET) {
        snprintf(text, size, "all ranks meet: fence, post and start, or barrier");
    } else if (step->kind == STEP_ASIDE) {
        snprintf(text, size, "all ranks %s", aside_name(step->aside));
    } else if (step->kind == STEP_IDLE) {
        snprintf(text, size, "rank %d to MPI_PROC_NULL", step->origin);
    } else if (step->kind == STEP_CALL) {
        used = (size_t)snprintf(text, size, "rank %d to %d, byte %zu%s: ", step->origin,
                                step->target, step->offset, step->repeats ? ", again" : "");
        operation_describe(&step->operation, text + used, size - used);
    } else {
        snprintf(text, size, "rank %d to %d: %s", step->origin, step->target,
                 completions[step->kind - STEP_FLUSH]);
    }
}
