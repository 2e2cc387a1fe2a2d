/* The kinds of communicator. Each is one constructor away from its parent. */
#include "mtest_comms.h"

#include "internal.h"

enum { TAG = 17 };

static int rank_in(MPI_Comm comm)
{
    int rank;
    MTEST_CALL(PMPI_Comm_rank(comm, &rank));
    return rank;
}

static int size_of(MPI_Comm comm)
{
    int size;
    MTEST_CALL(PMPI_Comm_size(comm, &size));
    return size;
}

static MPI_Comm world(MPI_Comm parent)
{
    (void)parent;
    return MPI_COMM_WORLD;
}

static MPI_Comm self(MPI_Comm parent)
{
    (void)parent;
    return MPI_COMM_SELF;
}

static MPI_Comm duplicate(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MTEST_CALL(MPI_Comm_dup(parent, &comm));
    return comm;
}

static MPI_Comm duplicate_with_info(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Info info;
    MTEST_CALL(MPI_Info_create(&info));
    MTEST_CALL(MPI_Info_set(info, "mpitest_unknown_hint", "true"));
    MTEST_CALL(MPI_Comm_dup_with_info(parent, info, &comm));
    MTEST_CALL(MPI_Info_free(&info));
    return comm;
}

static MPI_Comm idup(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Request request;
    MTEST_CALL(MPI_Comm_idup(parent, &comm, &request));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    return comm;
}

#ifdef HAVE_MPI_COMM_IDUP_WITH_INFO
static MPI_Comm idup_with_info(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Request request;
    MPI_Info info;
    MTEST_CALL(MPI_Info_create(&info));
    MTEST_CALL(MPI_Comm_idup_with_info(parent, info, &comm, &request));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Info_free(&info));
    return comm;
}
#else
#define idup_with_info NULL
#endif

static MPI_Comm split(MPI_Comm parent, int color, int key)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MTEST_CALL(MPI_Comm_split(parent, color, key, &comm));
    return comm;
}

static MPI_Comm split_in_order(MPI_Comm parent)
{
    return split(parent, 0, rank_in(parent));
}

static MPI_Comm split_reversed(MPI_Comm parent)
{
    return split(parent, 0, -rank_in(parent));
}

static MPI_Comm split_by_parity(MPI_Comm parent)
{
    return split(parent, rank_in(parent) % 2, 0);
}

static MPI_Comm split_first_from_rest(MPI_Comm parent)
{
    return split(parent, rank_in(parent) > 0, 0);
}

static MPI_Comm split_without_first(MPI_Comm parent)
{
    return split(parent, rank_in(parent) > 0 ? 0 : MPI_UNDEFINED, 0);
}

static MPI_Comm split_by_node(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MTEST_CALL(MPI_Comm_split_type(parent, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm));
    return comm;
}

/* The first `count` of the local ranks 1, 2, ... and, last of all, 0. */
static MPI_Group rotated_group(MPI_Comm comm, int count)
{
    MPI_Group whole, group;
    int *ranks = MTest_Zeroed(count, sizeof *ranks);
    for (int i = 0; i < count; i++)
        ranks[i] = (i + 1) % size_of(comm);
    MTEST_CALL(MPI_Comm_group(comm, &whole));
    MTEST_CALL(MPI_Group_incl(whole, count, ranks, &group));
    MTEST_CALL(MPI_Group_free(&whole));
    free(ranks);
    return group;
}

static MPI_Comm create(MPI_Comm parent, int count)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Group group = rotated_group(parent, count);
    MTEST_CALL(MPI_Comm_create(parent, group, &comm));
    MTEST_CALL(MPI_Group_free(&group));
    return comm;
}

static MPI_Comm create_rotated(MPI_Comm parent)
{
    return create(parent, size_of(parent));
}

static MPI_Comm create_without_first(MPI_Comm parent)
{
    return create(parent, size_of(parent) - 1);
}

static MPI_Comm create_group(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Group group = rotated_group(parent, size_of(parent));
    MTEST_CALL(MPI_Comm_create_group(parent, group, TAG, &comm));
    MTEST_CALL(MPI_Group_free(&group));
    return comm;
}

#ifdef HAVE_MPI_COMM_CREATE_FROM_GROUP
static MPI_Comm create_from_group(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Group group;
    MTEST_CALL(MPI_Comm_group(parent, &group));
    MTEST_CALL(MPI_Comm_create_from_group(group, "mpitest.intra", MPI_INFO_NULL,
                                          MPI_ERRORS_ARE_FATAL, &comm));
    MTEST_CALL(MPI_Group_free(&group));
    return comm;
}

/* Between the even and the odd ranks. */
static MPI_Comm inter_from_groups(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Group whole, local, remote;
    MTEST_CALL(MPI_Comm_group(MPI_COMM_WORLD, &whole));
    MTEST_CALL(MPI_Comm_group(parent, &local));
    MTEST_CALL(MPI_Group_difference(whole, local, &remote));
    MTEST_CALL(MPI_Intercomm_create_from_groups(local, 0, remote, 0, "mpitest.inter", MPI_INFO_NULL,
                                                MPI_ERRORS_ARE_FATAL, &comm));
    MTEST_CALL(MPI_Group_free(&remote));
    MTEST_CALL(MPI_Group_free(&local));
    MTEST_CALL(MPI_Group_free(&whole));
    return comm;
}
#else
#define create_from_group NULL
#define inter_from_groups NULL
#endif

static MPI_Comm cartesian(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    int size = size_of(parent), rows = size % 2 ? 1 : 2;
    const int extents[] = {rows, size / rows}, periodic[] = {0, 1};
    MTEST_CALL(MPI_Cart_create(parent, 2, extents, periodic, 0, &comm));
    return comm;
}

static MPI_Comm cartesian_row(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    const int kept[] = {0, 1};
    MTEST_CALL(MPI_Cart_sub(parent, kept, &comm));
    return comm;
}

/* The three graphs are rings. */
static MPI_Comm graph(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    int size = size_of(parent);
    int *index = MTest_Zeroed(size, sizeof *index), *edges = MTest_Zeroed(2 * size, sizeof *edges);
    for (int i = 0; i < size; i++) {
        index[i] = 2 * (i + 1);
        edges[2 * i] = (i + size - 1) % size;
        edges[2 * i + 1] = (i + 1) % size;
    }
    MTEST_CALL(MPI_Graph_create(parent, size, index, edges, 0, &comm));
    free(edges);
    free(index);
    return comm;
}

static MPI_Comm distributed_graph(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    const int rank = rank_in(parent), next = (rank + 1) % size_of(parent), one = 1;
    MTEST_CALL(MPI_Dist_graph_create(parent, 1, &rank, &one, &next, &one, MPI_INFO_NULL, 0, &comm));
    return comm;
}

static MPI_Comm adjacent_graph(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    const int rank = rank_in(parent), size = size_of(parent), one = 1;
    const int previous = (rank + size - 1) % size, next = (rank + 1) % size;
    MTEST_CALL(MPI_Dist_graph_create_adjacent(parent, 1, &previous, &one, 1, &next, &one,
                                              MPI_INFO_NULL, 0, &comm));
    return comm;
}

/* For two groups that are led by ranks 0 and 1 of MPI_COMM_WORLD. */
static MPI_Comm inter(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    int other_leader = MTest_Rank() == 0 ? 1 : 0;
    MTEST_CALL(MPI_Intercomm_create(parent, 0, MPI_COMM_WORLD, other_leader, TAG, &comm));
    return comm;
}

static MPI_Comm merge_odd_first(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MTEST_CALL(MPI_Intercomm_merge(parent, MTest_Rank() % 2 == 0, &comm));
    return comm;
}

enum {
    INTER = MTEST_COMM_INTER,
    TOPOLOGY = MTEST_COMM_TOPOLOGY,
    DUPLICATE = MTEST_COMM_DUPLICATE,
    PARTIAL = MTEST_COMM_PARTIAL
};

static const MTestCommKind kinds[] = {
    {"world", NULL, world, "MPI_Init", MTEST_COMM_PREDEFINED},
    {"self", NULL, self, "MPI_Init", MTEST_COMM_PREDEFINED},
    {"dup", "world", duplicate, "MPI_Comm_dup", DUPLICATE},
    {"dup of self", "self", duplicate, "MPI_Comm_dup", DUPLICATE},
    {"dup with info", "world", duplicate_with_info, "MPI_Comm_dup_with_info", DUPLICATE},
    {"idup", "world", idup, "MPI_Comm_idup", DUPLICATE},
    {"idup with info", "world", idup_with_info, "MPI_Comm_idup_with_info", DUPLICATE},
    {"split in order", "world", split_in_order, "MPI_Comm_split", 0},
    {"split of self", "self", split_in_order, "MPI_Comm_split", 0},
    {"reversed", "world", split_reversed, "MPI_Comm_split", 0},
    {"even and odd", "world", split_by_parity, "MPI_Comm_split", 0},
    {"first and rest", "world", split_first_from_rest, "MPI_Comm_split", 0},
    {"split without first", "world", split_without_first, "MPI_Comm_split", PARTIAL},
    {"node", "world", split_by_node, "MPI_Comm_split_type", 0},
    {"rotated", "world", create_rotated, "MPI_Comm_create", 0},
    {"created from self", "self", create_rotated, "MPI_Comm_create", 0},
    {"created without first", "world", create_without_first, "MPI_Comm_create", PARTIAL},
    {"created by group", "world", create_group, "MPI_Comm_create_group", 0},
    {"from group", "world", create_from_group, "MPI_Comm_create_from_group", 0},
    {"cartesian", "world", cartesian, "MPI_Cart_create", TOPOLOGY},
    {"cartesian row", "cartesian", cartesian_row, "MPI_Cart_sub", TOPOLOGY},
    {"cartesian dup", "cartesian", duplicate, "MPI_Comm_dup", TOPOLOGY | DUPLICATE},
    {"graph", "world", graph, "MPI_Graph_create", TOPOLOGY},
    {"distributed graph", "world", distributed_graph, "MPI_Dist_graph_create", TOPOLOGY},
    {"adjacent graph", "world", adjacent_graph, "MPI_Dist_graph_create_adjacent", TOPOLOGY},
    {"inter", "even and odd", inter, "MPI_Intercomm_create", INTER},
    {"inter first and rest", "first and rest", inter, "MPI_Intercomm_create", INTER},
    {"inter from groups", "even and odd", inter_from_groups, "MPI_Intercomm_create_from_groups",
     INTER},
    {"inter dup", "inter", duplicate, "MPI_Comm_dup", INTER | DUPLICATE},
    {"inter idup", "inter", idup, "MPI_Comm_idup", INTER | DUPLICATE},
    {"inter reversed", "inter", split_reversed, "MPI_Comm_split", INTER},
    {"inter rotated", "inter", create_rotated, "MPI_Comm_create", INTER},
    {"merged", "inter", merge_odd_first, "MPI_Intercomm_merge", 0},
    {NULL, NULL, NULL, NULL, 0},
};

const MTestCommKind *MTest_CommKinds(void)
{
    return kinds;
}

const MTestCommKind *MTest_CommKind(const char *name)
{
    for (const MTestCommKind *kind = kinds; kind->name; kind++)
        if (strcmp(kind->name, name) == 0)
            return kind;
    mtest_print("no kind of communicator is called \"%s\"", name);
    mtest_abort();
}

static bool needs_two_ranks(const MTestCommKind *kind)
{
    return (kind->traits & (INTER | PARTIAL)) ||
           (kind->parent && needs_two_ranks(MTest_CommKind(kind->parent)));
}

bool MTest_HasComm(const MTestCommKind *kind)
{
    return kind->derive && (MTest_Size() > 1 || !needs_two_ranks(kind));
}

bool MTest_NeedComm(const MTestCommKind *kind)
{
    if (MTest_HasComm(kind))
        return true;
    if (kind->derive)
        MTest_Skip("this kind of communicator needs 2 ranks");
    else /* Every optional constructor came with the same edition. */
        MTest_Missing(kind->constructor, 4, 0);
    return false;
}

MPI_Comm MTest_MakeComm(const MTestCommKind *kind)
{
    MPI_Comm parent = kind->parent ? MTest_MakeComm(MTest_CommKind(kind->parent)) : MPI_COMM_NULL;
    MPI_Comm comm = kind->derive(parent);
    MTest_FreeComm(&parent);
    return comm;
}

void MTest_FreeComm(MPI_Comm *comm)
{
    if (*comm != MPI_COMM_NULL && *comm != MPI_COMM_WORLD && *comm != MPI_COMM_SELF)
        MTEST_CALL(MPI_Comm_free(comm));
    *comm = MPI_COMM_NULL;
}
