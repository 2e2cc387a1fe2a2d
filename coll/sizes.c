/* Long blocks, past the sizes at which libraries change their algorithm or protocol. */
#include "survey.h"

/* Of all the blocks of a buffer together. */
static const int kibibytes[] = {14, 36, 90, 200, 540, 1100};

static void run_size(Function function, int number, int bytes, MTestRandom *random)
{
    Kind kind = function.kind;
    Spec spec = draw_spec(function, setting_at(kind, number), random);
    /* Most of the time would go into derived types and user functions. */
    if (bytes > 100 * 1024 && MTest_RandomInt(random, 0, 3) > 0)
        draw_content(&spec, 0, random);
    if (!spec.party->inter)
        spec.party = stock(false, 0);
    int blocks = kind_is(kind, SENDS_EACH | RECEIVES_EACH | SHARES) ? spec.party->members : 1;
    spec.leaves = bytes / blocks / (int)(spec.leaf ? spec.leaf->extent : 2 * sizeof(int64_t)) +
                  MTest_RandomInt(random, 0, 7);
    spec.starts = 2;
    run(spec);
}

/* With many ranks, a large-count form gets only every third size. */
static void sweep_function(Function function)
{
    MTestRandom random = function_random(function, MTest_Size());
    int number = MTest_RandomInt(&random, 0, 5), step = function.large && !few_ranks() ? 3 : 1;
    for (size_t i = number % step; i < MTEST_COUNT(kibibytes); i += step)
        run_size(function, number++, 1024 * kibibytes[i], &random);
}

int main(int argc, char **argv)
{
    survey_begin(&argc, &argv);
    for (Kind kind = 0; kind < KINDS; kind++)
        if (MTest_Case("%s", kind_name(kind)))
            for (int number = 0; number < variant_count(); number++)
                sweep_function(variant(kind, number));
    return survey_end();
}
