/* MPI_Comm_split, over patterns of colours and keys. */
#include "parents.h"

#include <limits.h>

enum { COLOR_PATTERNS = 9 };

static const char rule[] =
    "MPI-5.0 7.4.2: processes of one colour are ranked by key, and then by their old rank";

static const char *draw_colors(int pattern, int *colors, MTestRandom *random)
{
    static const char *const names[COLOR_PATTERNS] = {
        "one colour",     "a colour each",  "pairs",         "large colours", "wide colours",
        "random colours", "some undefined", "one undefined", "all undefined"};
    const int chosen = MTest_RandomInt(random, 0, MTest_Size() - 1);
    for (int rank = 0; rank < MTest_Size(); rank++) {
        const int drawn = MTest_RandomInt(random, 0, 2);
        const int choices[COLOR_PATTERNS] = {chosen % 2,
                                             rank,
                                             rank / 2,
                                             INT_MAX - drawn % 2,
                                             (rank % 3) << (8 * (1 + chosen % 3)),
                                             drawn,
                                             drawn == 2 ? MPI_UNDEFINED : drawn,
                                             rank == chosen ? MPI_UNDEFINED : 0,
                                             MPI_UNDEFINED};
        colors[rank] = choices[pattern];
    }
    return names[pattern];
}

static MTestSet of_my_color(MTestSet set, const int *colors, const int *keys)
{
    const int color = colors[MTest_Rank()];
    MTestSet same = {0};
    for (int i = 0; i < set.size; i++)
        if (color != MPI_UNDEFINED && colors[set.members[i]] == color)
            MTest_Append(&same, set.members[i]);
    return MTest_Sorted(same, keys);
}

static Comm split_by(const Comm *parent, const int *colors, const int *keys)
{
    Comm made = {UNSET_COMM, of_my_color(parent->local, colors, keys),
                 of_my_color(parent->remote, colors, keys)};
    MTEST_CALL(MPI_Comm_split(parent->comm, colors[MTest_Rank()], keys[MTest_Rank()], &made.comm));
    return made;
}

/* Swaps colours so that, if any rank of `side` gets a communicator, its first does. Libraries
 * break where it does not, so that has a case of its own. */
static void include_first(MTestSet side, MTestSet other, int *colors)
{
    for (int i = 0; i < side.size; i++)
        for (int j = 0; j < other.size; j++) {
            const int color = colors[side.members[i]];
            if (color != MPI_UNDEFINED && color == colors[other.members[j]]) {
                colors[side.members[i]] = colors[side.members[0]];
                colors[side.members[0]] = color;
                return;
            }
        }
}

static Comm split(const Comm *parent, int color_pattern, int key_pattern, MTestRandom *random)
{
    int colors[MTEST_MAX_MEMBERS] = {0}, keys[MTEST_MAX_MEMBERS] = {0};
    const char *color_name = draw_colors(color_pattern, colors, random);
    const char *key_name = draw_keys(key_pattern, keys, random);
    include_first(parent->local, parent->remote, colors);
    include_first(parent->remote, parent->local, colors);
    MTest_Detail("%s, %s keys, here %d and %d", color_name, key_name, colors[MTest_Rank()],
                 keys[MTest_Rank()]);
    return split_by(parent, colors, keys);
}

static void first_left_out(void)
{
    const int absent[] = {MPI_UNDEFINED, 1};
    int colors[MTEST_MAX_MEMBERS] = {0}, keys[MTEST_MAX_MEMBERS] = {0};
    Comm parent = make_parent(INTER_HALVES);
    const int first =
        (MTest_Position(parent.local, 0) == MPI_UNDEFINED ? parent.remote : parent.local)
            .members[0];
    for (size_t i = 0; i < MTEST_COUNT(absent); i++) {
        colors[first] = absent[i];
        MTest_Detail("colour %d at rank %d of the world", absent[i], first);
        check_subset(&parent, split_by(&parent, colors, keys), rule);
    }
    MTest_FreeComm(&parent.comm);
}

/* Every key pattern with everybody in one colour, and every colour pattern twice. */
static void sweep(Parent kind)
{
    MTestRandom random = MTest_Random(kind);
    Comm parent = make_parent(kind);
    for (int keys = 0; keys < KEY_PATTERNS; keys++)
        check_subset(&parent, split(&parent, 0, keys, &random), rule);
    for (int i = 0; i < 2 * (COLOR_PATTERNS - 1); i++)
        check_subset(&parent, split(&parent, 1 + i / 2, (i + kind) % KEY_PATTERNS, &random), rule);
    MTEST_CHECK_COMM(parent.comm, parent.local, parent.remote, rule);
    MTest_FreeComm(&parent.comm);
}

/* Ties are broken by the order of the parent, which by then is not that of the world. */
static void repeatedly(Parent kind)
{
    enum { ONE_COLOR = 0, RANDOM_COLORS = 5, FALLING = 2, TIED = 4, LEVELS = 4 };
    MTestRandom random = MTest_Random(PARENTS + kind);
    Comm parent = make_parent(kind);
    for (int level = 0; level < LEVELS; level++) {
        Comm child = split(&parent, level + 1 < LEVELS ? ONE_COLOR : RANDOM_COLORS,
                           level == 0 ? FALLING : TIED, &random);
        MTest_FreeComm(&parent.comm);
        if (level + 1 < LEVELS)
            MTEST_CHECK_COMM(child.comm, child.local, child.remote, rule);
        else
            check_subset(&parent, child, rule);
        parent = child;
    }
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (Parent kind = 0; kind < PARENTS; kind++)
        if (MTest_Case("%s", parent_names[kind]) && need_parent(kind))
            sweep(kind);
    if (MTest_Case("splits of splits"))
        repeatedly(WORLD);
    if (MTest_Case("splits of splits of an intercommunicator") && need_parent(INTER_HALVES))
        repeatedly(INTER_HALVES);
    if (MTest_Case("inter, the first rank of a side left out") && need_ranks(3))
        first_left_out();
    return MTest_Done();
}
