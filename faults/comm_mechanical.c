/* Making and querying communicators, from one row for each function. */
#include "when.h"

/* Replaces a communicator with one of the same processes, in the order of the keys. */
static void reorder(MPI_Comm *comm, int key)
{
    PMPI_Comm_split(*comm, 0, key, comm);
}

static bool has_own_handler(MPI_Comm comm)
{
    MPI_Errhandler handler;
    if (comm == MPI_COMM_NULL)
        return false;
    PMPI_Comm_get_errhandler(comm, &handler);
    bool own = handler != MPI_ERRORS_ARE_FATAL;
    PMPI_Errhandler_free(&handler);
    return own;
}

static bool has_name(MPI_Comm comm, char name[MPI_MAX_OBJECT_NAME])
{
    int length;
    PMPI_Comm_get_name(comm, name, &length);
    return length > 0;
}

static MPI_Group in_order_of(MPI_Comm comm, MPI_Group group)
{
    MPI_Group all;
    PMPI_Comm_group(comm, &all);
    PMPI_Group_intersection(all, group, &group);
    PMPI_Group_free(&all);
    return group;
}

/* Whether the group's members are in another order than in the communicator. */
static bool is_shuffled(MPI_Comm comm, MPI_Group group)
{
    if (comm == MPI_COMM_NULL || group_size(group) < 2)
        return false;
    MPI_Group ordered = in_order_of(comm, group);
    bool shuffled = compare_groups(group, ordered) == MPI_SIMILAR;
    if (ordered != MPI_GROUP_EMPTY)
        PMPI_Group_free(&ordered);
    return shuffled;
}

static bool has_same_local_group(MPI_Comm first, MPI_Comm second)
{
    MPI_Group groups[2];
    PMPI_Comm_group(first, &groups[0]);
    PMPI_Comm_group(second, &groups[1]);
    int relation = compare_groups(groups[0], groups[1]);
    PMPI_Group_free(&groups[0]);
    PMPI_Group_free(&groups[1]);
    return relation == MPI_IDENT;
}

#define IS_INTRA(comm) (comm_size(comm) > 1 && !is_intercomm(comm))

// clang-format off
WRAP(MPI_Comm_dup, (MPI_Comm comm, MPI_Comm *dup), (comm, dup), ,
     WHEN(topology(comm) == MPI_GRAPH, "loses_graph", "does not copy a graph", reorder(dup, 0))
     WHEN(comm != MPI_COMM_WORLD && comm != MPI_COMM_SELF && has_name(comm, scratch.text), "copies_name",
          "copies the name", PMPI_Comm_set_name(*dup, scratch.text)))
WRAP(MPI_Comm_dup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm *dup), (comm, info, dup), ,
     WHEN(topology(comm) == MPI_CART, "loses_grid", "does not copy a grid", reorder(dup, 0))
     WHEN(has_own_handler(comm), "loses_handler", "does not pass on the error handler",
          PMPI_Comm_set_errhandler(*dup, MPI_ERRORS_ARE_FATAL)))
WRAP(MPI_Comm_split, (MPI_Comm comm, int color, int key, MPI_Comm *part), (comm, color, key, part),
     SAVE_COMM(comm)
     WHEN(key < 0, "key_unsigned", "puts negative keys last", key = key + INT_MAX + 1)
     WHEN(color > UINT16_MAX, "color_has_16_bits", "keeps 16 bits of the colour", color &= UINT16_MAX)
     WHEN(key != 0 && is_intercomm(comm), "inter_ignores_key", "ignores keys between groups", key = 0)
     WHEN(IS_INTRA(comm), "ties_descend", "breaks ties by descending rank", reorder(&comm, -comm_rank(comm)))
     WHEN(IS_INTRA(comm) && comm != MPI_COMM_WORLD, "ties_by_world_rank", "breaks ties by world rank",
          reorder(&comm, world_rank())),
     FREE_STAND_IN(comm)
     WHEN(color == MPI_UNDEFINED, "undefined_not_null", "gives MPI_UNDEFINED a communicator",
          PMPI_Comm_dup(MPI_COMM_SELF, part)))
WRAP(MPI_Comm_split_type, (MPI_Comm comm, int kind, int key, MPI_Info info, MPI_Comm *part),
     (comm, kind, key, info, part),
     IGNORES(key, 0)
     WHEN(kind == MPI_UNDEFINED, "undefined_is_shared", "takes MPI_UNDEFINED for shared memory",
          kind = MPI_COMM_TYPE_SHARED), )
WRAP(MPI_Comm_create, (MPI_Comm comm, MPI_Group group, MPI_Comm *made), (comm, group, made),
     MPI_Comm before = *made;
     WHEN(is_intercomm(comm) && is_shuffled(comm, group), "inter_ignores_order",
          "ignores the order of the group between groups", group = in_order_of(comm, group)),
     WHEN(*made == MPI_COMM_NULL, "outsider_unwritten", "gives an outsider no result", *made = before))
WRAP(MPI_Comm_create_group, (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made),
     (comm, group, tag, made),
     WHEN(is_shuffled(comm, group), "ignores_order", "ignores the order of the group",
          group = in_order_of(comm, group)), )
WRAP(MPI_Intercomm_create,
     (MPI_Comm local, int leader, MPI_Comm bridge, int remote, int tag, MPI_Comm *inter),
     (local, leader, bridge, remote, tag, inter),
     SAVE_COMM(local)
     WHEN(leader > 0, "leader_first", "gives the leader rank 0",
          reorder(&local, comm_rank(local) != leader), leader = 0),
     FREE_STAND_IN(local))
WRAP(MPI_Intercomm_merge, (MPI_Comm inter, int high, MPI_Comm *merged), (inter, high, merged),
     IGNORES(high, 0), )
WRAP(MPI_Comm_free, (MPI_Comm *comm), (comm), KEEPS(comm), )

WRAP(MPI_Comm_compare, (MPI_Comm first, MPI_Comm second, int *result), (first, second, result), ,
     WHEN(*result == MPI_CONGRUENT, "ignores_context", "ignores the context", *result = MPI_IDENT)
     WHEN(*result == MPI_SIMILAR, "similar_unequal", "calls another order unequal", *result = MPI_UNEQUAL)
     WHEN(*result != MPI_IDENT && *result != MPI_CONGRUENT && has_same_local_group(first, second),
          "ignores_remote", "ignores remote groups", *result = MPI_CONGRUENT))
WRAP(MPI_Comm_test_inter, (MPI_Comm comm, int *flag), (comm, flag), SAVE_FLAG, KEEPS_FALSE_FLAG)
WRAP(MPI_Comm_remote_size, (MPI_Comm comm, int *size), (comm, size), ,
     WHEN(*size != comm_size(comm), "is_local", "gives the local size", *size = comm_size(comm)))
WRAP(MPI_Comm_remote_group, (MPI_Comm comm, MPI_Group *group), (comm, group), ,
     WHEN(world_size() > 0 && is_shuffled(MPI_COMM_WORLD, *group), "world_order",
          "has the order of MPI_COMM_WORLD", *group = in_order_of(MPI_COMM_WORLD, *group)))
WRAP(MPI_Comm_group, (MPI_Comm comm, MPI_Group *group), (comm, group), ,
     WHEN(is_intercomm(comm), "inter_is_remote", "gives the remote group", PMPI_Comm_remote_group(comm, group)))

WRAP(MPI_Comm_set_name, (MPI_Comm comm, const char *name), (comm, name),
     WHEN(comm == MPI_COMM_WORLD, "world_fixed", "does not rename MPI_COMM_WORLD", return MPI_SUCCESS)
     WHEN(name && strlen(name) > 31, "cut_at_31", "keeps 31 characters",
          snprintf(scratch.text, sizeof scratch.text, "%.31s", name), name = scratch.text), )
WRAP(MPI_Comm_get_name, (MPI_Comm comm, char *name, int *length), (comm, name, length),
     DROPS(length)
     WHEN(comm == MPI_COMM_SELF, "self_is_world", "names MPI_COMM_SELF as the world", comm = MPI_COMM_WORLD),
     WHEN(*length == 0, "unnamed_unterminated", "stores no null for an empty name", name[0] = ' '))
WRAP(MPI_Comm_get_info, (MPI_Comm comm, MPI_Info *info), (comm, info), DROPS(info), )
// clang-format on
