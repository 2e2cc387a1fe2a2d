/* The constructors that take a group: MPI_Comm_create, _create_group and _create_from_group. */
#include "parents.h"

typedef enum { CREATE, CREATE_GROUP, FROM_GROUP, CONSTRUCTORS } Constructor;

static const char *const names[] = {"create", "create_group", "create_from_group"};
static const char rule[] =
    "MPI-5.0 7.4.2: the members of the group get a communicator with it, others MPI_COMM_NULL";

static MPI_Comm construct(Constructor how, MPI_Comm parent, MTestSet set, int round)
{
    const int tags[] = {0, 1, 32767, largest_tag()};
    MPI_Comm comm = UNSET_COMM;
    MPI_Group group = MTest_MakeGroup(set);
    MTest_Detail("round %d, group %s", round, MTest_ShowSet(set).text);
    if (how == CREATE)
        MTEST_CALL(MPI_Comm_create(parent, group, &comm));
    if (how == CREATE_GROUP)
        MTEST_CALL(MPI_Comm_create_group(parent, group, tags[round % MTEST_COUNT(tags)], &comm));
#ifdef HAVE_MPI_COMM_CREATE_FROM_GROUP
    if (how == FROM_GROUP) {
        char tag[48];
        snprintf(tag, sizeof tag, "mpitest.%d.%d", round, set.members[0]);
        MTEST_CALL(
            MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm));
    }
#endif
    MTEST_CHECK_GROUP(group, set, "MPI-5.0 2.3: a call does not update an IN argument");
    MTest_FreeGroup(&group);
    return comm;
}

static bool need_constructor(Constructor how)
{
#ifndef HAVE_MPI_COMM_CREATE_FROM_GROUP
    if (how == FROM_GROUP) {
        MTest_Missing("MPI_Comm_create_from_group", 4, 0);
        return false;
    }
#endif
    (void)how;
    return true;
}

enum { SUBSETS = 9, EMPTY = SUBSETS - 1 };

/* All the members of `set` get the same answer. */
static MTestSet subset(MTestSet set, int number)
{
    MTestRandom random = MTest_Random(number);
    const MTestSet choices[SUBSETS] = {set,
                                       MTest_Reversed(set),
                                       MTest_Shuffled(set, &random),
                                       MTest_Slice(set, 0, 1, 1),
                                       MTest_Slice(set, set.size - 1, 1, 1),
                                       MTest_Slice(set, 1, 1, set.size),
                                       MTest_Slice(set, set.size - 1, -2, set.size),
                                       MTest_RandomSubset(set, &random),
                                       MTest_EmptySet()};
    return choices[number % SUBSETS];
}

/* The others pass the same group, or the empty one, or stay away where they may. */
static void one_group(Constructor how, const Comm *parent)
{
    for (int round = 0; round < SUBSETS; round++) {
        Comm made = {.comm = MPI_COMM_NULL, .local = subset(parent->local, round)};
        const bool member = MTest_HoldsMe(made.local);
        const bool same = member || (how != FROM_GROUP && (MTest_Rank() + round) % 2);
        if (member || how == CREATE || round == EMPTY)
            made.comm = construct(how, parent->comm, same ? made.local : MTest_EmptySet(), round);
        check_and_free(made, rule);
    }
}

/* MPI_Comm_create asks everybody who is named in a group to pass that group, so here every member
 * of the parent is in one. */
static void disjoint_groups(Constructor how, const Comm *parent)
{
    for (int round = 0; round < 4; round++) {
        const MTestSet order = subset(parent->local, 2 + round * SUBSETS);
        const int groups = round < 3 ? 2 + round / 2 : order.size;
        const int mine = MTest_Position(order, MTest_Rank()) % groups;
        Comm made = {.local = MTest_Slice(order, mine, groups, order.size)};
        made.comm = construct(how, parent->comm, made.local, SUBSETS + round);
        check_and_free(made, rule);
    }
}

/* Neighbours make a communicator for each pair, so that no two ranks have made the same calls. */
static void overlapping_groups(Constructor how)
{
    const MTestSet world = MTest_WorldSet();
    Comm pairs[2];
    int count = 0;
    for (int parity = 0; parity < 2; parity++)
        for (int high = 1 + parity; high < world.size; high += 2) {
            const MTestSet pair = MTest_Slice(world, high, -1, 2);
            if (MTest_HoldsMe(pair))
                pairs[count++] = (Comm){construct(how, MPI_COMM_WORLD, pair, 100), pair, {0}};
        }
    for (int i = 0; i < count; i++)
        check_and_free(pairs[i], rule);
}

static void local_for_outsiders(Constructor how)
{
    const MTestSet others = MTest_Slice(MTest_WorldSet(), MTest_Rank() + 1, 1, MTest_Size());
    static const char local[] = "MPI-5.0 7.4.2: outside the group, the call is local";
    await_turn();
    check_and_free((Comm){.comm = construct(how, MPI_COMM_WORLD, MTest_EmptySet(), 0)}, local);
    if (how == CREATE_GROUP)
        check_and_free((Comm){.comm = construct(how, MPI_COMM_WORLD, others, 1)}, local);
    pass_turn();
}

typedef enum { IN_ORDER, AN_EMPTY_SIDE, REORDERED, SELECTIONS } Selection;

static void intercommunicator(Parent kind, Selection selection)
{
    Comm parent = make_parent(kind);
    const bool left = parent.local.members[0] < parent.remote.members[0];
    for (int round = 0; round < (selection == IN_ORDER ? EMPTY : 3); round++) {
        int numbers[] = {round, (3 * round + 1) % EMPTY};
        for (int side = 0; side < 2; side++)
            if (selection == AN_EMPTY_SIDE && round != side)
                numbers[side] = EMPTY;
        Comm made = {UNSET_COMM, subset(parent.local, numbers[left]),
                     subset(parent.remote, numbers[!left])};
        if (selection != AN_EMPTY_SIDE && (made.local.size == 0 || made.remote.size == 0))
            continue;
        if (selection != REORDERED) {
            made.local = MTest_Intersection(parent.local, made.local);
            made.remote = MTest_Intersection(parent.remote, made.remote);
        }
        made.comm = construct(CREATE, parent.comm, made.local, round);
        check_subset(&parent, made,
                     "MPI-5.0 7.4.2: the groups of both sides form an intercommunicator, or "
                     "nothing if either is empty");
    }
    MTest_FreeComm(&parent.comm);
}

int main(int argc, char **argv)
{
    static const char *const selections[] = {"in order", "an empty side", "reordered"};
    MTest_Init(&argc, &argv);
    for (Constructor how = 0; how < CONSTRUCTORS; how++) {
        for (Parent kind = 0; kind < (how == FROM_GROUP ? WORLD + 1 : FIRST_INTER); kind++)
            for (int disjoint = 0; disjoint <= 1; disjoint++)
                if (MTest_Case("%s, %s of %s", names[how],
                               disjoint ? "disjoint groups" : "one group", parent_names[kind]) &&
                    need_constructor(how)) {
                    Comm parent = make_parent(kind);
                    (disjoint ? disjoint_groups : one_group)(how, &parent);
                    MTest_FreeComm(&parent.comm);
                }
        if (how == CREATE)
            continue;
        if (MTest_Case("%s, overlapping groups", names[how]) && need_constructor(how) &&
            need_ranks(2))
            overlapping_groups(how);
        if (MTest_Case("%s, local for outsiders", names[how]) && need_constructor(how))
            local_for_outsiders(how);
    }
    for (Selection selection = 0; selection < SELECTIONS; selection++)
        if (MTest_Case("create, intercommunicators, %s", selections[selection]) && need_ranks(2))
            for (Parent kind = FIRST_INTER; kind < INTER_EVEN_AND_ODD; kind++)
                intercommunicator(kind, selection);
    if (MTest_Case("create, %s", parent_names[INTER_EVEN_AND_ODD]) && need_ranks(2))
        intercommunicator(INTER_EVEN_AND_ODD, IN_ORDER);
    return MTest_Done();
}
