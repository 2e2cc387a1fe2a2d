/* MPI_Comm_split_type. Only the library knows the hardware, so its first answer for the whole world
 * is the model for the later ones. */
#include "parents.h"

#include <limits.h>

static const char rule[] =
    "MPI-5.0 7.4.2: processes that share the resource are ranked by key, then by their old rank";

static MTestSet my_node(void)
{
    MPI_Comm comm = UNSET_COMM;
    MTEST_CALL(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm));
    MTestSet node = adopt(comm).local;
    MTEST_CHECK(MTest_HoldsMe(node), rule);
    MTest_FreeComm(&comm);
    return node;
}

static MPI_Info info_with(const char *key, const char *value)
{
    MPI_Info info;
    MTEST_CALL(MPI_Info_create(&info));
    MTEST_CALL(MPI_Info_set(info, key, value));
    return info;
}

static void split_node(Comm *parent, MTestSet node, int type, MPI_Info info, const int *keys,
                       MTestSet absent)
{
    const MTestSet present = MTest_Difference(node, absent);
    Comm made = {UNSET_COMM, MTest_Sorted(MTest_Intersection(parent->local, present), keys),
                 MTest_Sorted(MTest_Intersection(parent->remote, present), keys)};
    MTEST_CALL(MPI_Comm_split_type(parent->comm, MTest_HoldsMe(absent) ? MPI_UNDEFINED : type,
                                   keys[MTest_Rank()], info, &made.comm));
    check_subset(parent, made, rule);
}

/* With `abstain`, some of the ranks give MPI_UNDEFINED in each call, and all of them in the last.
 */
static void like_shared(Parent kind, int type, MPI_Info info, bool abstain)
{
    MTestRandom random = MTest_Random(kind);
    const MTestSet node = my_node(), world = MTest_WorldSet();
    Comm parent = make_parent(kind);
    for (int pattern = 0; pattern < KEY_PATTERNS; pattern++) {
        int keys[MTEST_MAX_MEMBERS];
        MTestSet absent = {0};
        if (abstain)
            absent = pattern == KEY_PATTERNS - 1 ? world
                     : pattern % 2               ? MTest_RandomSubset(world, &random)
                                                 : MTest_Slice(world, pattern / 2, 1, 1);
        const char *name = draw_keys(pattern, keys, &random);
        for (int rank = 0; rank < world.size; rank++)
            if (keys[rank] == INT_MIN) /* left to least_key */
                keys[rank]++;
        MTest_Detail("%s keys, undefined at %s", name, MTest_ShowSet(absent).text);
        split_node(&parent, node, type, info, keys, absent);
    }
    MTest_FreeComm(&parent.comm);
}

/* INT_MIN has no negative, which trips a library that finds the least key as the greatest -key. */
static void least_key(void)
{
    static const int others[] = {INT_MAX, 1, 0, INT_MIN + 1};
    const MTestSet node = my_node();
    Comm parent = make_parent(WORLD);
    for (size_t i = 0; i < MTEST_COUNT(others); i++) {
        int keys[MTEST_MAX_MEMBERS];
        for (int rank = 0; rank < MTest_Size(); rank++)
            keys[rank] = rank == MTest_Size() - 1 ? INT_MIN : others[i];
        MTest_Detail("INT_MIN at the last rank, %d elsewhere", others[i]);
        split_node(&parent, node, MPI_COMM_TYPE_SHARED, MPI_INFO_NULL, keys, MTest_EmptySet());
    }
    MTest_FreeComm(&parent.comm);
}

static void memory_is_shared(void)
{
    static const char shares[] = "MPI-5.0 7.4.2: the processes can share a memory segment";
    const MTestSet node = my_node();
    MPI_Comm comm = MTest_CommOfSet(node);
    MPI_Win win;
    int *mine, *theirs, unit;
    MPI_Aint size;
    MTEST_CALL(MPI_Win_allocate_shared(sizeof(int), 1, MPI_INFO_NULL, comm, &mine, &win));
    MTEST_CALL(MPI_Win_fence(0, win));
    *mine = MTest_Rank() + 1;
    MTEST_CALL(MPI_Win_fence(0, win));
    for (int i = 0; i < node.size; i++) {
        MTEST_CALL(MPI_Win_shared_query(win, i, &size, &unit, &theirs));
        MTEST_CHECK_INT(*theirs, node.members[i] + 1, shares);
    }
    MTEST_CALL(MPI_Win_free(&win));
    MTest_FreeComm(&comm);
}

/* Nothing ties a processor's name to its memory, so this is only advice. */
static void one_host_is_one_node(void)
{
    char name[MPI_MAX_PROCESSOR_NAME] = "";
    char(*names)[MPI_MAX_PROCESSOR_NAME] = MTest_Zeroed(MTest_Size(), sizeof name);
    const MTestSet node = my_node();
    int length;
    MTEST_CALL(MPI_Get_processor_name(name, &length));
    MTEST_CALL(
        MPI_Allgather(name, sizeof name, MPI_CHAR, names, sizeof name, MPI_CHAR, MPI_COMM_WORLD));
    for (int rank = 0; rank < MTest_Size(); rank++)
        if (strcmp(names[rank], name) == 0 && MTest_Position(node, rank) == MPI_UNDEFINED)
            MTEST_ADVISE("MPI-5.0 7.4.2: a subgroup holds all the processes of its grouping",
                         "rank %d is also on %s, but in another communicator", rank, name);
    free(names);
}

static bool need_edition(int major, int minor)
{
    if (!MTest_Claims(major, minor))
        MTest_Skip("this rule came with MPI %d.%d", major, minor);
    return MTest_Claims(major, minor);
}

static const char resource_key[] = "mpi_hw_resource_type";

static void check_no_result(int type, MPI_Info info)
{
    Comm made = {.comm = UNSET_COMM};
    MTEST_CALL(MPI_Comm_split_type(MPI_COMM_WORLD, type, 0, info, &made.comm));
    check_and_free(made, "MPI-5.0 7.4.2: without a known resource the result is MPI_COMM_NULL");
    if (info != MPI_INFO_NULL)
        MTEST_CALL(MPI_Info_free(&info));
}

static void guided(const char *name, int type, int major, int minor)
{
    for (int abstain = 0; abstain <= 1; abstain++)
        if (MTest_Case("%s, shared memory%s", name, abstain ? ", some undefined" : "") &&
            need_edition(major, minor)) {
            MPI_Info info = info_with(resource_key, "mpi_shared_memory");
            like_shared(SHUFFLED, type, info, abstain);
            MTEST_CALL(MPI_Info_free(&info));
        }
    if (MTest_Case("%s, no info", name) && need_edition(major, minor))
        check_no_result(type, MPI_INFO_NULL);
    if (MTest_Case("%s, no resource", name) && need_edition(major, minor))
        check_no_result(type, info_with("mpitest_unknown_hint", "mpi_shared_memory"));
    if (MTest_Case("%s, unknown resource", name) && need_edition(major, minor))
        check_no_result(type, info_with(resource_key, "mpitest_unknown_resource"));
}

static void check_resource_named(MPI_Info info, MPI_Comm comm)
{
    static const char named[] = "MPI-5.0 7.4.2: the info names the resource, alike in all members";
    char mine[MPI_MAX_INFO_VAL + 1] = "", first[sizeof mine];
    int found = 0;
    MTEST_CALL(MPI_Info_get(info, resource_key, MPI_MAX_INFO_VAL, mine, &found));
    MTEST_CHECK(found, named);
    memcpy(first, mine, sizeof first);
    MTEST_CALL(MPI_Bcast(first, sizeof first, MPI_CHAR, 0, comm));
    MTEST_CHECK_STR(mine, first, named);
}

static void unguided(int type, Parent kind, bool with_info)
{
    static const char strict[] =
        "MPI-5.0 7.4.2: an unguided split gives a strict subset or nothing";
    Comm parent = make_parent(kind);
    for (bool deeper = true; deeper;) {
        MPI_Info info = with_info ? info_with("mpitest_unknown_hint", "true") : MPI_INFO_NULL;
        MPI_Comm comm = UNSET_COMM;
        MTEST_CALL(MPI_Comm_split_type(parent.comm, type,
                                       -MTest_Position(parent.local, MTest_Rank()), info, &comm));
        const MTestSet members = adopt(comm).local;
        const Comm child = {comm, MTest_Intersection(MTest_Reversed(parent.local), members), {0}};
        deeper = MTEST_CHECK(members.size < parent.local.size, strict) &&
                 MTEST_CHECK_COMM(comm, child.local, child.remote, rule);
        if (deeper && with_info)
            check_resource_named(info, comm);
        if (with_info)
            MTEST_CALL(MPI_Info_free(&info));
        MTest_FreeComm(&parent.comm);
        parent = child;
    }
    MTest_FreeComm(&parent.comm);
}

/* A link test cannot find constants. The cases that would use these stand-ins are skipped. */
#if MPI_VERSION >= 4
enum { HW_GUIDED = MPI_COMM_TYPE_HW_GUIDED, HW_UNGUIDED = MPI_COMM_TYPE_HW_UNGUIDED };
#else
enum { HW_GUIDED, HW_UNGUIDED };
#endif
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
enum { RESOURCE_GUIDED = MPI_COMM_TYPE_RESOURCE_GUIDED };
#else
enum { RESOURCE_GUIDED };
#endif

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (Parent kind = 0; kind <= FIRST_INTER; kind++)
        for (int abstain = 0; abstain <= 1; abstain++)
            if (MTest_Case("shared, %s%s", parent_names[kind], abstain ? ", some undefined" : "") &&
                need_parent(kind) && (kind < FIRST_INTER || need_edition(4, 1)))
                like_shared(kind, MPI_COMM_TYPE_SHARED, MPI_INFO_NULL, abstain);
    if (MTest_Case("shared, with an unknown hint")) {
        MPI_Info info = info_with("mpitest_unknown_hint", "true");
        like_shared(WORLD, MPI_COMM_TYPE_SHARED, info, false);
        MTEST_CALL(MPI_Info_free(&info));
    }
    if (MTest_Case("shared, the least key"))
        least_key();
    if (MTest_Case("shared memory works")) {
        memory_is_shared();
        one_host_is_one_node();
    }
    guided("hardware guided", HW_GUIDED, 4, 0);
    guided("resource guided", RESOURCE_GUIDED, 4, 1);
    if (MTest_Case("resource guided, process set without a session") && need_edition(4, 1))
        check_no_result(RESOURCE_GUIDED, info_with("mpi_pset_name", "mpi://WORLD"));
    for (Parent kind = 0; kind <= SHUFFLED; kind++)
        if (MTest_Case("unguided, %s", parent_names[kind]) && need_edition(4, 0))
            unguided(HW_UNGUIDED, kind, kind != WORLD);
    return MTest_Done();
}
