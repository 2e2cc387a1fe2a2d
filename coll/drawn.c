/* A few calls of each function, for a count of ranks at which full sweeps would cost too much.
 * Several algorithms are used only from 8 processes on. */
#include "survey.h"

static void draw_calls(Function function)
{
    /* Of all the blocks of a buffer together. With 0, the length is drawn. */
    static const int leaves[] = {0, 0, 0, 0, 6000, 140000};
    bool divided = kind_is(function.kind, SENDS_EACH | RECEIVES_EACH | SHARES);
    MTestRandom random = function_random(function, 0);
    int first = MTest_RandomInt(&random, 0, 5);
    for (int i = 0; i < (function.large ? 2 : (int)MTEST_COUNT(leaves)); i++) {
        Spec spec = draw_spec(function, setting_at(function.kind, first + i), &random);
        if (!spec.party->inter && i != 3)
            spec.party = stock(false, 0);
        if (leaves[i] > 0) {
            draw_content(&spec, 0, &random);
            spec.leaves = leaves[i] / (divided ? spec.party->members : 1);
        }
        spec.starts = 2;
        run(spec);
    }
}

int main(int argc, char **argv)
{
    survey_begin(&argc, &argv);
    for (Kind kind = 0; kind < KINDS; kind++)
        if (MTest_Case("%s", kind_name(kind)))
            for (int number = 0; number < variant_count(); number++)
                draw_calls(variant(kind, number));
    return survey_end();
}
