#include "samples.h"

enum { MAX_SAMPLES = 36, UNSET = -77 };

static const char input_rule[] = "MPI-5.0 2.3: a call does not update an IN argument";

static Sample pool[MAX_SAMPLES];
static int pooled;

static void add(MPI_Group group, MTestSet set)
{
    pool[pooled++] = (Sample){group, set};
}

static void add_set(MTestSet set)
{
    add(MTest_MakeGroup(set), set);
}

static void add_arrangements(MTestSet start, MTestSet rest)
{
    add_set(start);
    for (int i = 0; i < rest.size; i++) {
        MTestSet next = MTest_Slice(rest, i, 1, 1);
        add_arrangements(MTest_Union(start, next), MTest_Difference(rest, next));
    }
}

int make_samples(const Sample **samples)
{
    const MTestSet world = MTest_WorldSet();
    const int size = world.size;
    MTestRandom random = MTest_Random(0);
    MPI_Group group;
    add(MPI_GROUP_EMPTY, MTest_EmptySet());
    MTEST_CALL(MPI_Comm_group(MPI_COMM_WORLD, &group));
    add(group, world);
    MTEST_CALL(MPI_Comm_group(MPI_COMM_SELF, &group));
    add(group, MTest_Slice(world, MTest_Rank(), 1, 1));
    add_arrangements(MTest_EmptySet(), MTest_Slice(world, 0, size > 4 ? 2 : 1, 3));
    add_set(world);
    add_set(MTest_Reversed(world));
    add_set(MTest_Slice(world, 0, 1, size - 1));
    add_set(MTest_Slice(world, 1, 1, size));
    add_set(MTest_Slice(world, 1, 2, size));
    add_set(MTest_Shuffled(world, &random));
    /* These differ from others above only near their ends. */
    add_set(MTest_Union(MTest_Slice(world, 0, 1, size - 2), MTest_Reversed(world)));
    add_set(MTest_Union(MTest_Slice(world, 0, 1, size - 2), MTest_Slice(world, size - 1, 1, 1)));
    while (pooled < MAX_SAMPLES)
        add_set(MTest_RandomSubset(world, &random));
    *samples = pool;
    return pooled;
}

void free_samples(void)
{
    for (; pooled > 0; pooled--) {
        MTest_Detail("the operands, afterwards");
        MTEST_CHECK_GROUP(pool[pooled - 1].group, pool[pooled - 1].set, input_rule);
        MTest_FreeGroup(&pool[pooled - 1].group);
    }
}

static void check_new(const Sample *made, const char *rule)
{
    int result = UNSET;
    if (!MTEST_CHECK_GROUP(made->group, made->set, rule))
        return;
    MTEST_CALL(MPI_Group_compare(made->group, MPI_GROUP_EMPTY, &result));
    MTEST_CHECK_INT(result, made->set.size ? MPI_UNEQUAL : MPI_IDENT,
                    "MPI-5.0 7.3.2: an empty result is equal to MPI_GROUP_EMPTY");
}

const char *const set_operation_names[] = {"union", "intersection", "difference"};

Sample combine(SetOperation operation, const Sample *first, const Sample *second)
{
    const struct {
        int (*call)(MPI_Group, MPI_Group, MPI_Group *);
        MTestSet (*model)(MTestSet, MTestSet);
        const char *rule;
    } operations[] = {
        {MPI_Group_union, MTest_Union,
         "MPI-5.0 7.3.2: a union is the first group, then the rest of the second"},
        {MPI_Group_intersection, MTest_Intersection,
         "MPI-5.0 7.3.2: an intersection is the common members, ordered as in the first group"},
        {MPI_Group_difference, MTest_Difference,
         "MPI-5.0 7.3.2: a difference is the first group without the members of the second"},
    };
    Sample made = {MPI_GROUP_NULL, operations[operation].model(first->set, second->set)};
    MTest_Detail("%s of %s and %s", set_operation_names[operation], MTest_ShowSet(first->set).text,
                 MTest_ShowSet(second->set).text);
    MTEST_CALL(operations[operation].call(first->group, second->group, &made.group));
    check_new(&made, operations[operation].rule);
    return made;
}

static MTestSet selection(MTestSet from, MTestSet ranks, bool exclude)
{
    MTestSet named = {0};
    for (int i = 0; i < ranks.size; i++)
        MTest_Append(&named, from.members[ranks.members[i]]);
    return exclude ? MTest_Difference(from, named) : named;
}

static const char *selection_rule(bool exclude)
{
    return exclude ? "MPI-5.0 7.3.2: the ranks named are left out, and the rest keep their order"
                   : "MPI-5.0 7.3.2: the new group has the ranks named, in the order named";
}

Sample select_ranks(const Sample *from, MTestSet ranks, bool exclude)
{
    Sample made = {MPI_GROUP_NULL, selection(from->set, ranks, exclude)};
    MTestSet given = ranks;
    MTest_Detail("%s of ranks %s of %s", exclude ? "excl" : "incl", MTest_ShowSet(ranks).text,
                 MTest_ShowSet(from->set).text);
    MTEST_CALL((exclude ? MPI_Group_excl : MPI_Group_incl)(from->group, given.size, given.members,
                                                           &made.group));
    MTEST_CHECK_SET(given, ranks, input_rule);
    MTest_Poison(given.members, sizeof given.members);
    check_new(&made, selection_rule(exclude));
    if (!exclude && ranks.size == 0)
        MTEST_CHECK(made.group == MPI_GROUP_EMPTY,
                    "MPI-5.0 7.3.2: including no rank gives MPI_GROUP_EMPTY");
    return made;
}

MTestSet all_ranks(int size)
{
    return MTest_Slice(MTest_WorldSet(), 0, 1, size);
}

static MTestSet expanded(const int triplet[3])
{
    return MTest_Slice(MTest_WorldSet(), triplet[0], triplet[2],
                       (triplet[1] - triplet[0]) / triplet[2] + 1);
}

Sample select_ranges(const Sample *from, const Ranges *ranges, bool exclude)
{
    MTestSet ranks = {0};
    for (int i = 0; i < ranges->count; i++)
        ranks = MTest_Union(ranks, expanded(ranges->triplets[i]));
    Sample made = {MPI_GROUP_NULL, selection(from->set, ranks, exclude)};
    Ranges given = *ranges;
    MTest_Detail("range_%s of %d triplets (%d, %d, %d) ..., ranks %s of %s",
                 exclude ? "excl" : "incl", given.count, given.triplets[0][0], given.triplets[0][1],
                 given.triplets[0][2], MTest_ShowSet(ranks).text, MTest_ShowSet(from->set).text);
    MTEST_CALL((exclude ? MPI_Group_range_excl : MPI_Group_range_incl)(
        from->group, given.count, given.triplets, &made.group));
    MTEST_CHECK_BYTES(&given, ranges, sizeof given, input_rule);
    MTest_Poison(&given, sizeof given);
    check_new(&made, selection_rule(exclude));
    return made;
}

Ranges random_ranges(int size, MTestRandom *random)
{
    Ranges ranges = {0};
    MTestSet taken = {0};
    for (int tries = 0; size > 0 && tries < 8 && ranges.count < 4; tries++) {
        int *triplet = ranges.triplets[ranges.count];
        triplet[0] = MTest_RandomInt(random, 0, size - 1);
        triplet[1] = MTest_RandomInt(random, 0, size - 1);
        triplet[2] = MTest_RandomInt(random, 1, 4) * (triplet[1] < triplet[0] ? -1 : 1);
        if (MTest_Intersection(taken, expanded(triplet)).size == 0) {
            taken = MTest_Union(taken, expanded(triplet));
            ranges.count++;
        }
    }
    return ranges;
}

void check_comparison(const Sample *first, const Sample *second)
{
    int result = UNSET;
    MTest_Detail("%s with %s", MTest_ShowSet(first->set).text, MTest_ShowSet(second->set).text);
    MTEST_CALL(MPI_Group_compare(first->group, second->group, &result));
    MTEST_CHECK_INT(result, MTest_CompareSets(first->set, second->set),
                    "MPI-5.0 7.3.1: groups are identical, similar or unequal by members and order");
}

void check_translation(const Sample *first, const int *ranks, int count, const Sample *second)
{
    static const char rule[] = "MPI-5.0 7.3.1: a rank translates to that of the same process, or "
                               "to MPI_UNDEFINED, and MPI_PROC_NULL to itself";
    const size_t bytes = count * sizeof(int);
    int *given = memcpy(MTest_Buffer(bytes, 0), ranks, bytes), *translated = MTest_Buffer(bytes, 0);
    MTest_Detail("%d ranks from %s to %s", count, MTest_ShowSet(first->set).text,
                 MTest_ShowSet(second->set).text);
    MTEST_CALL(MPI_Group_translate_ranks(first->group, count, given, second->group, translated));
    for (int i = 0; i < count; i++) {
        int expected = ranks[i] == MPI_PROC_NULL
                           ? MPI_PROC_NULL
                           : MTest_Position(second->set, first->set.members[ranks[i]]);
        if (translated[i] != expected)
            MTEST_FAIL(rule, "rank %d, at index %d: expected %d, got %d", ranks[i], i, expected,
                       translated[i]);
    }
    MTEST_CHECK_BYTES(given, ranks, bytes, input_rule);
    MTEST_FREE_BUFFER(given, rule);
    MTEST_FREE_BUFFER(translated, rule);
}
