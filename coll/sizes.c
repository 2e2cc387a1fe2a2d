/* Long blocks, past the sizes at which libraries change their algorithm or protocol. */
#include "survey.h"

/* Of all the blocks of a buffer together. */
static const int kibibytes[] = {14, 36, 90, 200, 540, 1100};

enum { PLAIN = 0, DRAWN = -1, INTRICATE_KIBIBYTES = 270, UNEVEN_KIBIBYTES = 520 };

static void run_size(Function function, int number, int bytes, int content, MTestRandom *random)
{
    Kind kind = function.kind;
    Spec spec = draw_spec(function, setting_at(kind, number), random);
    if (content != DRAWN)
        draw_content(&spec, content, random);
    if (!spec.party->inter)
        spec.party = stock(false, 0);
    int blocks = kind_is(kind, SENDS_EACH | RECEIVES_EACH | SHARES) ? spec.party->members : 1;
    spec.leaves = bytes / blocks / (int)(spec.leaf ? spec.leaf->extent : 2 * sizeof(int64_t)) +
                  MTest_RandomInt(random, 0, 7);
    if (bytes == 1024 * UNEVEN_KIBIBYTES && spec.leaves % spec.party->members == 0)
        spec.leaves++;
    spec.starts = 2;
    run(spec);
}

/* With many ranks, a large-count form gets only every third size. Among the longest, most of the
 * time would go into derived types and user functions. */
static void sweep_function(Function function)
{
    MTestRandom random = function_random(function, MTest_Size());
    int number = MTest_RandomInt(&random, 0, 5), step = function.large && !few_ranks() ? 3 : 1;
    for (size_t i = number % step; i < MTEST_COUNT(kibibytes); i += step) {
        bool plain = kibibytes[i] > 100 && MTest_RandomInt(&random, 0, 3) > 0;
        run_size(function, number++, 1024 * kibibytes[i], plain ? PLAIN : DRAWN, &random);
    }
}

/* So that it is not left to chance, each setting meets long blocks with derived types on both
 * sides, or with a noncommutative operation. */
static void sweep_intricate(Function function)
{
    MTestRandom random = function_random(function, 0);
    int content = kind_is(function.kind, REDUCES) ? CONTENTS - 1 : 1;
    for (int number = 0; number == 0 || setting_at(function.kind, number) != APART; number++)
        run_size(function, number, 1024 * INTRICATE_KIBIBYTES, content, &random);
}

/* Algorithms that divide one long block among the ranks are left with a remainder. */
static void run_uneven(Function function)
{
    MTestRandom random = function_random(function, 1);
    if (!kind_is(function.kind, SENDS_EACH | RECEIVES_EACH | SHARES))
        run_size(function, 0, 1024 * UNEVEN_KIBIBYTES, PLAIN, &random);
}

int main(int argc, char **argv)
{
    survey_begin(&argc, &argv);
    for (Kind kind = 0; kind < KINDS; kind++)
        if (MTest_Case("%s", kind_name(kind)))
            for (int number = 0; number < variant_count(); number++) {
                Function function = variant(kind, number);
                sweep_function(function);
                run_uneven(function);
                if (function.large == few_ranks())
                    sweep_intricate(function);
            }
    return survey_end();
}
