/* Constructors that are asked to change nothing, where a library may be tempted to duplicate. */
#include "mtest_comms.h"

#include "mtest_sets.h"

/* Not MPI_COMM_NULL, which callers take for a rank that is left out. */
#define UNSET_COMM MPI_COMM_WORLD

static MPI_Comm split_as_it_is(MPI_Comm parent)
{
    MPI_Comm comm = UNSET_COMM;
    MTEST_CALL(MPI_Comm_split(parent, 0, 0, &comm));
    return comm;
}

static MPI_Comm create_as_it_is(MPI_Comm parent)
{
    MPI_Comm comm = UNSET_COMM;
    MPI_Group group;
    MTEST_CALL(MPI_Comm_group(parent, &group));
    MTEST_CALL(MPI_Comm_create(parent, group, &comm));
    MTest_FreeGroup(&group);
    return comm;
}

static MPI_Comm create_group_as_it_is(MPI_Comm parent)
{
    MPI_Comm comm = UNSET_COMM;
    MPI_Group group;
    MTEST_CALL(MPI_Comm_group(parent, &group));
    MTEST_CALL(MPI_Comm_create_group(parent, group, 0, &comm));
    MTest_FreeGroup(&group);
    return comm;
}

static MPI_Comm whole_grid(MPI_Comm parent)
{
    MPI_Comm comm = UNSET_COMM;
    MTEST_CALL(MPI_Cart_sub(parent, (const int[]){1, 1}, &comm));
    return comm;
}

const MTestCommKind *MTest_UnchangedCommKinds(void)
{
    static const MTestCommKind kinds[] = {
        {"split", "reversed", split_as_it_is, "MPI_Comm_split", 0},
        {"inter split", "inter", split_as_it_is, "MPI_Comm_split", MTEST_COMM_INTER},
        {"created", "world", create_as_it_is, "MPI_Comm_create", 0},
        {"created from reversed", "reversed", create_as_it_is, "MPI_Comm_create", 0},
        {"inter created", "inter", create_as_it_is, "MPI_Comm_create", MTEST_COMM_INTER},
        {"by group", "world", create_group_as_it_is, "MPI_Comm_create_group", 0},
        {"by group from reversed", "reversed", create_group_as_it_is, "MPI_Comm_create_group", 0},
        {"by group from self", "self", create_group_as_it_is, "MPI_Comm_create_group", 0},
        {"subgrid", "cartesian", whole_grid, "MPI_Cart_sub", MTEST_COMM_TOPOLOGY},
        {NULL, NULL, NULL, NULL, 0},
    };
    return kinds;
}
