/* One call over and over, with the same arguments and new data. Nothing may be left from the time
 * before, and no counter or tag may wear out. */
#include "survey.h"

enum { MANY_ROUNDS = 300, FEW_ROUNDS = 5 };

static void repeat(Function function)
{
    MTestRandom random = function_random(function, 0);
    Spec spec = draw_spec(function, APART, &random);
    spec.party = stock(false, 0);
    spec.leaves = MTest_RandomInt(&random, 1, 8);
    spec.spread = UNEVEN;
    spec.starts = few_ranks() ? MANY_ROUNDS : FEW_ROUNDS;
    Trial *trial = trial_of(spec);
    while (trial->round < trial->model.spec.starts) {
        trial_start(trial);
        trial_finish(trial);
    }
    trial_free(trial);
}

int main(int argc, char **argv)
{
    survey_begin(&argc, &argv);
    for (Kind kind = 0; kind <= BARRIER; kind++)
        if (MTest_Case("%s", kind_name(kind)))
            for (int number = 0; number < variant_count(); number++)
                repeat(variant(kind, number));
    return survey_end();
}
