/* The members of categories, and how they may change while the library starts and works. */
#include "tools.h"

enum { SPARE = 3 };

typedef struct {
    int count, *indices;
} Members;

/* The members of every active category, by kind. */
typedef struct {
    int update;
    Catalog categories;
    Members (*members)[EVENT + 1];
} Snapshot;

static int get_members(Kind kind, int category, int length, int *indices)
{
#ifdef HAVE_MPI_T_EVENT_GET_NUM
    if (kind == EVENT)
        return MPI_T_category_get_events(category, length, indices);
#endif
    return kind == CVAR   ? MPI_T_category_get_cvars(category, length, indices)
           : kind == PVAR ? MPI_T_category_get_pvars(category, length, indices)
                          : MPI_T_category_get_categories(category, length, indices);
}

static Members read_members(const Entry *category, Kind kind)
{
    Members members = {kind == EVENT ? 0 : category->facts.field[CVARS + kind], NULL};
#ifdef HAVE_MPI_T_EVENT_GET_NUM
    if (kind == EVENT && MTest_Claims(4, 0)) {
        members.count = UNSET;
        MTEST_CALL(MPI_T_category_get_num_events(category->index, &members.count));
    }
#endif
    if (!MTEST_CHECK(members.count >= 0, rule_of(CATEGORY, "the members are counted")))
        members.count = 0;
    members.indices = MTest_Buffer(members.count * sizeof(int), 0);
    if (members.count > 0)
        MTEST_CALL(get_members(kind, category->index, members.count, members.indices));
    return members;
}

static Snapshot take_snapshot(void)
{
    Snapshot shot = {UNSET, read_catalog(CATEGORY), NULL};
    MTEST_CALL(MPI_T_category_changed(&shot.update));
    shot.members = MTest_Zeroed(shot.categories.total + 1, sizeof *shot.members);
    FOR_EACH (category, &shot.categories)
        for (Kind kind = CVAR; kind <= EVENT; kind++)
            shot.members[category->index][kind] = read_members(category, kind);
    return shot;
}

static void free_snapshot(Snapshot *shot)
{
    FOR_EACH (category, &shot->categories)
        for (Kind kind = CVAR; kind <= EVENT; kind++)
            MTEST_FREE_BUFFER(shot->members[category->index][kind].indices,
                              rule_of(CATEGORY, "at most len indices are written"));
    free(shot->members);
    free_catalog(&shot->categories);
}

static int place_of(int index, Members members, int from)
{
    while (from < members.count && members.indices[from] != index)
        from++;
    return from;
}

static void check_array(const Entry *category, Kind kind, Members all, int length)
{
    const char *rule = rule_of(CATEGORY, "up to len members are written, and the rest is left");
    const int written = length < all.count ? length : all.count;
    int *indices = MTest_Buffer(length * sizeof(int), 0);
    MTest_Detail("%s, %d places for %d members", category->name, length, all.count);
    MTEST_CALL(get_members(kind, category->index, length, indices));
    if (length >= all.count)
        MTEST_CHECK_BYTES(indices, all.indices, written * sizeof(int), rule);
    for (int i = 0; i < written; i++)
        MTEST_CHECK(place_of(indices[i], all, 0) < all.count, rule);
    MTEST_CHECK_POISON(indices + written, (length - written) * sizeof(int), rule);
    MTEST_FREE_BUFFER(indices, rule);
}

static void check_members(const Snapshot *shot, Kind kind)
{
    Catalog catalog = read_catalog(kind);
    FOR_EACH (category, &shot->categories) {
        const Members all = shot->members[category->index][kind];
        const int lengths[] = {0, all.count / 2, all.count ? all.count - 1 : 1, all.count + SPARE};
        show_entry(category);
        for (int i = 0; i < all.count; i++)
            MTEST_CHECK_RANGE(all.indices[i], 0, catalog.total - 1,
                              rule_of(CATEGORY, "members are indices for get_info"));
        for (size_t i = 0; i < MTEST_COUNT(lengths); i++)
            check_array(category, kind, all, lengths[i]);
    }
    free_catalog(&catalog);
}

static void check_no_repeats(const Snapshot *shot)
{
    const char *rule = rule_of(CATEGORY, "the members of a category are a set");
    FOR_EACH (category, &shot->categories) {
        show_entry(category);
        MTEST_CHECKED(rule);
        for (Kind kind = CVAR; kind <= EVENT; kind++) {
            const Members all = shot->members[category->index][kind];
            for (int i = 0; i < all.count; i++)
                if (place_of(all.indices[i], all, 0) < i)
                    MTEST_FAIL(rule, "%s: index %d comes twice", kinds[kind].name, all.indices[i]);
        }
    }
}

static void mark_descendants(const Snapshot *shot, int category, bool *reached)
{
    const Members children = shot->members[category][CATEGORY];
    for (int i = 0; i < children.count; i++) {
        const int child = children.indices[i];
        if (child >= 0 && child < shot->categories.total && !reached[child]) {
            reached[child] = true;
            mark_descendants(shot, child, reached);
        }
    }
}

static void check_no_cycles(const Snapshot *shot)
{
    FOR_EACH (category, &shot->categories) {
        bool *reached = MTest_Zeroed(shot->categories.total, sizeof *reached);
        show_entry(category);
        mark_descendants(shot, category->index, reached);
        MTEST_CHECK(!reached[category->index],
                    rule_of(CATEGORY, "no category contains itself, even through others"));
        free(reached);
    }
}

/* Returns whether the category has gained members. */
static bool check_growth(const Members *before, const Members *after)
{
    const char *rule = rule_of(CATEGORY, "members are neither removed nor reordered");
    bool grown = false;
    MTEST_CHECKED(rule);
    for (Kind kind = CVAR; kind <= EVENT; kind++) {
        int from = 0;
        for (int i = 0; i < before[kind].count && from <= after[kind].count; i++)
            from = place_of(before[kind].indices[i], after[kind], from) + 1;
        if (from > after[kind].count)
            MTEST_FAIL(rule, "expected its earlier %s in their order", kinds[kind].name);
        grown |= after[kind].count > before[kind].count;
    }
    return grown;
}

static void check_change(const Snapshot *before, const Snapshot *after)
{
    bool changed = after->categories.total != before->categories.total;
    FOR_EACH (category, &before->categories) {
        show_entry(category);
        if (entry_at(&after->categories, category->index))
            changed |=
                check_growth(before->members[category->index], after->members[category->index]);
    }
    MTest_Detail("update numbers %d and %d", before->update, after->update);
    MTEST_CHECK(after->update != UNSET && after->update >= before->update + changed,
                rule_of(CATEGORY, "the update number never falls, and rises with a change"));
}

int main(void)
{
    start_tools(MPI_THREAD_SINGLE);
    Snapshot early = take_snapshot();
    start_mpi(MPI_THREAD_SINGLE);
    Snapshot started = take_snapshot();

    for (Kind kind = CVAR; kind <= EVENT; kind++)
        if (MTest_Case("members: %s", kinds[kind].name) && needs_kind(kind))
            check_members(&started, kind);
    if (MTest_Case("no member twice"))
        check_no_repeats(&started);
    if (MTest_Case("no cycle"))
        check_no_cycles(&started);
    if (MTest_Case("change in MPI_Init"))
        check_change(&early, &started);
    if (MTest_Case("change in later calls")) {
        make_objects();
        exercise(MPI_COMM_WORLD);
        free_objects();
        Snapshot late = take_snapshot();
        check_change(&started, &late);
        free_snapshot(&late);
    }
    free_snapshot(&early);
    free_snapshot(&started);
    return MTest_Done();
}
