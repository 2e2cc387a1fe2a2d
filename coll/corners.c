/* The calls that the other programs step around; see pitfalls.h. */
#include "survey.h"

enum { ROWS = 3, MAX_DRAWS = 200, LONG_BLOCK = 20000 };

/* Also draws what draw_spec leaves to other programs. */
static Spec draw_wide(Function function, Setting setting, const Party *party, MTestRandom *random)
{
    Spec spec = draw_spec(function, setting, random);
    spec.party = party;
    if (MTest_RandomInt(random, 0, 2) == 0)
        spec.filler = NULLS;
    if (MTest_RandomInt(random, 0, 15) == 0)
        spec.leaves += LONG_BLOCK;
    else if (MTest_RandomInt(random, 0, 15) == 0)
        spec.leaves = 0;
    return spec;
}

static void sweep_party(const Pitfall *pitfall, Function function, Setting setting, int cut)
{
    MTestRandom random = function_random(function, SETTINGS * cut + setting);
    for (int draws = 0, rows = 0; draws < MAX_DRAWS && rows < (function.large ? 1 : ROWS);
         draws++) {
        Spec spec = draw_wide(function, setting, stock(setting == INTER, cut), &random);
        avoid_pitfalls(&spec, pitfall);
        if (pitfall->holds(&spec)) {
            trial_run(&spec);
            rows++;
        }
    }
}

static void sweep_pitfall(const Pitfall *pitfall, Function function)
{
    for (Setting setting = 0; setting < SETTINGS; setting++)
        for (int cut = 0; cut < stock_count(setting == INTER); cut++)
            if (has_setting(function.kind, setting))
                sweep_party(pitfall, function, setting, cut);
}

int main(int argc, char **argv)
{
    survey_begin(&argc, &argv);
    end_at_first_failure();
    for (const Pitfall *pitfall = pitfalls(); pitfall->name; pitfall++) {
        int swept = 0;
        if (!MTest_Case("%s", pitfall->name))
            continue;
        for (int number = 0; number < KINDS * variant_count(); number++) {
            Function function = variant(number / variant_count(), number);
            if (pitfall_concerns(pitfall, function)) {
                sweep_pitfall(pitfall, function);
                swept++;
            }
        }
        if (swept == 0)
            MTest_Skip("the library has no persistent collectives");
    }
    return survey_end();
}
