/* Special arguments: nulls where they are not significant, MPI_BOTTOM, and counts of zero. */
#include "survey.h"

static void run_with_nulls(Spec spec, MTestRandom *random)
{
    Kind kind = spec.function.kind;
    (void)random;
    spec.filler = NULLS;
    if (kind == REDUCE_SCATTER)
        spec.spread = SOME_EMPTY;
    if (kind_is(kind, ROOTED) || spec.in_place != (kind == EXSCAN))
        run(spec);
}

/* Never both buffers, which would look like aliasing. */
static void run_at_bottom(Spec spec, MTestRandom *random)
{
    bool sending =
        spec.in_place ? kind_is(spec.function.kind, FROM_ROOT) : MTest_RandomInt(random, 0, 1);
    spec.addressing = sending ? SEND_FROM_BOTTOM : RECEIVE_AT_BOTTOM;
    run(spec);
}

/* The call after it shows whether a message was left over, or is owed. */
static void run_empty(Spec spec, MTestRandom *random)
{
    Spec empty = spec;
    empty.leaves = 0;
    empty.starts = spec.starts = 1;
    empty.addressing = MTest_RandomInt(random, 0, 1) ? NULL_BUFFERS : OWN_ADDRESSES;
    run(empty);
    run(spec);
}

static const struct {
    const char *name;
    void (*run)(Spec spec, MTestRandom *random);
    unsigned unless;
} specials[] = {
    {"nulls", run_with_nulls, 0},
    {"MPI_BOTTOM", run_at_bottom, REDUCES},
    {"count 0", run_empty, 0},
};

static void sweep_function(int special, Function function)
{
    MTestRandom random = function_random(function, special);
    for (Setting setting = 0; setting < SETTINGS; setting++)
        if (has_setting(function.kind, setting))
            specials[special].run(draw_spec(function, setting, &random), &random);
}

int main(int argc, char **argv)
{
    survey_begin(&argc, &argv);
    for (int i = 0; i < (int)MTEST_COUNT(specials); i++)
        for (Kind kind = 0; kind < KINDS; kind++) {
            bool all_significant =
                kind == BCAST || kind == ALLREDUCE || kind == REDUCE_SCATTER_BLOCK || kind == SCAN;
            if (kind_is(kind, specials[i].unless) ||
                (specials[i].run == run_with_nulls && all_significant))
                continue;
            if (MTest_Case("%s, %s", kind_name(kind), specials[i].name))
                for (int number = 0; number < variant_count(); number++)
                    sweep_function(i, variant(kind, number));
        }
    return survey_end();
}
