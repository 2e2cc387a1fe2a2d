/* Size, rank, comparison and translation, for every pair of sample groups. */
#include "samples.h"

static void size_and_rank(const Sample *first, const Sample *second, MTestRandom *random)
{
    (void)random;
    if (first == second)
        MTEST_CHECK_GROUP(
            first->group, first->set,
            "MPI-5.0 7.3.1: a group has its size, and a stranger's rank is undefined");
}

static void compare(const Sample *first, const Sample *second, MTestRandom *random)
{
    (void)random;
    check_comparison(first, second);
}

static void translate_all(const Sample *first, const Sample *second, MTestRandom *random)
{
    (void)random;
    check_translation(first, all_ranks(first->set.size).members, first->set.size, second);
}

/* Any number of ranks, with repeats. The values from `least` to -1 stand for MPI_PROC_NULL. */
static void translate_drawn(const Sample *first, const Sample *second, int least,
                            MTestRandom *random)
{
    int ranks[20], count = MTest_RandomInt(random, 0, MTEST_COUNT(ranks));
    if (least == first->set.size)
        count = 0;
    for (int i = 0; i < count; i++) {
        int rank = MTest_RandomInt(random, least, first->set.size - 1);
        ranks[i] = rank < 0 ? MPI_PROC_NULL : rank;
    }
    check_translation(first, ranks, count, second);
}

static void translate_some(const Sample *first, const Sample *second, MTestRandom *random)
{
    translate_drawn(first, second, 0, random);
}

static void translate_null(const Sample *first, const Sample *second, MTestRandom *random)
{
    if (first->set.size > 0 && second->set.size > 0)
        translate_drawn(first, second, -2, random);
}

static void translate_null_from_empty(const Sample *first, const Sample *second,
                                      MTestRandom *random)
{
    if (first->set.size == 0 && second->set.size > 0)
        translate_drawn(first, second, -2, random);
}

static void translate_null_to_empty(const Sample *first, const Sample *second, MTestRandom *random)
{
    if (second->set.size == 0)
        translate_drawn(first, second, -2, random);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(const Sample *first, const Sample *second, MTestRandom *random);
    } cases[] = {
        {"size and rank", size_and_rank},
        {"compare", compare},
        {"translate all ranks", translate_all},
        {"translate some ranks", translate_some},
        {"translate MPI_PROC_NULL", translate_null},
        {"translate MPI_PROC_NULL from an empty group", translate_null_from_empty},
        {"translate MPI_PROC_NULL to an empty group", translate_null_to_empty},
    };
    MTest_Init(&argc, &argv);
    for (size_t c = 0; c < MTEST_COUNT(cases); c++) {
        if (!MTest_Case("%s", cases[c].name))
            continue;
        MTestRandom random = MTest_Random(c + 1);
        const Sample *samples;
        const int count = make_samples(&samples);
        for (int i = 0; i < count; i++)
            for (int j = 0; j < count; j++)
                cases[c].check(&samples[i], &samples[j], &random);
        free_samples();
    }
    return MTest_Done();
}
