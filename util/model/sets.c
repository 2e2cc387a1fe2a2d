/* Ordered sets, from the definitions of MPI-5.0 7.3. */
#include "mtest_sets.h"

#include "internal.h"

MTestSet MTest_EmptySet(void)
{
    return (MTestSet){0};
}

MTestSet MTest_WorldSet(void)
{
    MTestSet world = {0};
    for (int rank = 0; rank < MTest_Size(); rank++)
        MTest_Append(&world, rank);
    return world;
}

void MTest_Append(MTestSet *set, int member)
{
    if (set->size == MTEST_MAX_MEMBERS) {
        mtest_print("this test takes at most %d ranks", MTEST_MAX_MEMBERS);
        mtest_abort();
    }
    set->members[set->size++] = member;
}

static int position(const MTestSet *set, int member)
{
    for (int i = 0; i < set->size; i++)
        if (set->members[i] == member)
            return i;
    return MPI_UNDEFINED;
}

int MTest_Position(MTestSet set, int member)
{
    return position(&set, member);
}

bool MTest_HoldsMe(MTestSet set)
{
    return position(&set, MTest_Rank()) != MPI_UNDEFINED;
}

MTestSet MTest_Slice(MTestSet set, int first, int step, int count)
{
    MTestSet slice = {0};
    for (int i = first; i >= 0 && i < set.size && slice.size < count; i += step)
        MTest_Append(&slice, set.members[i]);
    return slice;
}

MTestSet MTest_Reversed(MTestSet set)
{
    return MTest_Slice(set, set.size - 1, -1, set.size);
}

static void swap(MTestSet *set, int i, int j)
{
    int member = set->members[i];
    set->members[i] = set->members[j];
    set->members[j] = member;
}

MTestSet MTest_Shuffled(MTestSet set, MTestRandom *random)
{
    for (int i = 1; i < set.size; i++)
        swap(&set, i, MTest_RandomInt(random, 0, i));
    return set;
}

MTestSet MTest_RandomSubset(MTestSet set, MTestRandom *random)
{
    set = MTest_Shuffled(set, random);
    set.size = MTest_RandomInt(random, 0, set.size);
    return set;
}

MTestSet MTest_Sorted(MTestSet set, const int *keys)
{
    for (int i = 1; i < set.size; i++)
        for (int j = i; j > 0 && keys[set.members[j - 1]] > keys[set.members[j]]; j--)
            swap(&set, j - 1, j);
    return set;
}

static MTestSet filtered(const MTestSet *set, const MTestSet *other, bool inside)
{
    MTestSet kept = {0};
    for (int i = 0; i < set->size; i++)
        if ((position(other, set->members[i]) != MPI_UNDEFINED) == inside)
            MTest_Append(&kept, set->members[i]);
    return kept;
}

MTestSet MTest_Intersection(MTestSet first, MTestSet second)
{
    return filtered(&first, &second, true);
}

MTestSet MTest_Difference(MTestSet first, MTestSet second)
{
    return filtered(&first, &second, false);
}

MTestSet MTest_Union(MTestSet first, MTestSet second)
{
    MTestSet more = filtered(&second, &first, false);
    for (int i = 0; i < more.size; i++)
        MTest_Append(&first, more.members[i]);
    return first;
}

int MTest_CompareSets(MTestSet first, MTestSet second)
{
    if (first.size != second.size)
        return MPI_UNEQUAL;
    if (memcmp(first.members, second.members, first.size * sizeof(int)) == 0)
        return MPI_IDENT;
    return filtered(&first, &second, false).size == 0 ? MPI_SIMILAR : MPI_UNEQUAL;
}

MTestSetText MTest_ShowSet(MTestSet set)
{
    MTestSetText shown = {"{"};
    const size_t room = sizeof shown.text - sizeof " -2147483648 ...}";
    size_t length = 1;
    int i = 0;
    for (; i < set.size && length < room; i++)
        length += snprintf(shown.text + length, sizeof shown.text - length, "%s%d", i ? " " : "",
                           set.members[i]);
    snprintf(shown.text + length, sizeof shown.text - length, "%s}", i < set.size ? " ..." : "");
    return shown;
}

bool mtest_check_set(const char *file, int line, const char *text, MTestSet got, MTestSet expected,
                     const char *rule)
{
    if (MTest_CompareSets(got, expected) == MPI_IDENT)
        return true;
    mtest_fail(file, line, rule, "%s: expected %s, got %s", text, MTest_ShowSet(expected).text,
               MTest_ShowSet(got).text);
    return false;
}
