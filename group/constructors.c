/* Every group constructor, on every sample group, against the model of ordered sets. */
#include "samples.h"

#include <limits.h>

static void discard(Sample sample)
{
    MTest_FreeGroup(&sample.group);
}

static void by_ranks(const Sample *from, bool exclude, MTestRandom *random)
{
    const MTestSet all = all_ranks(from->set.size);
    for (int count = 0; count <= all.size; count++) {
        discard(select_ranks(from, MTest_Slice(all, 0, 1, count), exclude));
        discard(select_ranks(from, MTest_Slice(all, all.size - 1, -1, count), exclude));
        discard(select_ranks(from, MTest_Slice(MTest_Shuffled(all, random), 0, 1, count), exclude));
    }
}

static void by_triplet(const Sample *from, int first, int last, int stride, bool exclude)
{
    const Ranges ranges = {1, {{first, last, stride}}};
    discard(select_ranges(from, &ranges, exclude));
}

/* Both ends are ranks of the group, although the stride may pass over the last. */
static void by_one_range(const Sample *from, bool exclude, MTestRandom *random)
{
    const int size = from->set.size, step = size / 10 + 1;
    (void)random;
    for (int first = 0; first < size; first += step)
        for (int last = 0; last < size; last += step)
            for (int stride = 1; stride <= abs(last - first) + 1; stride += step) {
                if (first <= last)
                    by_triplet(from, first, last, stride, exclude);
                if (first >= last)
                    by_triplet(from, first, last, -stride, exclude);
            }
}

static void by_several_ranges(const Sample *from, bool exclude, MTestRandom *random)
{
    const MTestSet ranks = MTest_Shuffled(all_ranks(from->set.size), random);
    Ranges ranges = {0};
    discard(select_ranges(from, &ranges, exclude));
    for (int i = 0; i < ranks.size; i++) {
        const int single[] = {ranks.members[i], ranks.members[i], 1};
        memcpy(ranges.triplets[ranges.count++], single, sizeof single);
        discard(select_ranges(from, &ranges, exclude));
    }
    for (int i = 0; i < 16; i++) {
        ranges = random_ranges(from->set.size, random);
        discard(select_ranges(from, &ranges, exclude));
    }
}

static void by_long_strides(const Sample *from, bool exclude, MTestRandom *random)
{
    const int last = from->set.size - 1, strides[] = {last + 2, 1 << 16, INT_MAX / 2};
    (void)random;
    for (size_t i = 0; last >= 0 && i < MTEST_COUNT(strides); i++) {
        by_triplet(from, last / 2, last, strides[i], exclude);
        by_triplet(from, last, 0, -strides[i], exclude);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *prefix, *name;
        void (*check)(const Sample *from, bool exclude, MTestRandom *random);
    } selections[] = {
        {"", "any ranks", by_ranks},
        {"range_", "one triplet", by_one_range},
        {"range_", "several triplets", by_several_ranges},
        {"range_", "strides longer than the group", by_long_strides},
    };
    const Sample *samples;
    MTest_Init(&argc, &argv);
    for (SetOperation operation = 0; operation < SET_OPERATIONS; operation++) {
        if (!MTest_Case("%s", set_operation_names[operation]))
            continue;
        const int count = make_samples(&samples);
        for (int i = 0; i < count; i++)
            for (int j = 0; j < count; j++)
                discard(combine(operation, &samples[i], &samples[j]));
        free_samples();
    }
    for (size_t s = 0; s < MTEST_COUNT(selections); s++)
        for (int exclude = 0; exclude <= 1; exclude++) {
            if (!MTest_Case("%s%s, %s", selections[s].prefix, exclude ? "excl" : "incl",
                            selections[s].name))
                continue;
            MTestRandom random = MTest_Random(s + 1);
            const int count = make_samples(&samples);
            for (int i = 0; i < count; i++)
                selections[s].check(&samples[i], exclude, &random);
            free_samples();
        }
    return MTest_Done();
}
