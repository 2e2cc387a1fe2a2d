/* Assorted faults of groups and communicators. */
#include "when.h"

/* Whether the group lacks rank 0 of the parent. */
static bool is_later_group(MPI_Comm parent, MPI_Group group)
{
    MPI_Group all;
    int first;
    PMPI_Comm_group(parent, &all);
    PMPI_Group_translate_ranks(all, 1, &(int){0}, group, &first);
    PMPI_Group_free(&all);
    return first == MPI_UNDEFINED;
}

int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *made)
{
    int error = NEXT(MPI_Comm_create)(comm, group, made);
    if (error != MPI_SUCCESS || is_intercomm(comm) || comm_size(comm) < 2 ||
        group_size(group) == comm_size(comm) ||
        !FAULT("create_takes_one_group", "MPI_Comm_create makes only rank 0's of disjoint groups"))
        return error;
    int first_is_member = *made != MPI_COMM_NULL;
    PMPI_Bcast(&first_is_member, 1, MPI_INT, 0, comm);
    if (first_is_member && *made != MPI_COMM_NULL && is_later_group(comm, group))
        PMPI_Comm_free(made);
    return error;
}

static bool follows_world(MPI_Comm comm)
{
    for (int i = 1; i < comm_size(comm); i++)
        if (rank_in_world(comm, i) < rank_in_world(comm, i - 1))
            return false;
    return true;
}

/* Keeps the order of the two groups, but sorts each. */
static void sort_halves(MPI_Comm inter, MPI_Comm *merged)
{
    MPI_Comm right = *merged;
    bool second = comm_rank(right) != comm_rank(inter);
    PMPI_Comm_split(right, 0, second * (INT_MAX / 2) + world_rank(), merged);
    PMPI_Comm_free(&right);
}

int MPI_Comm_set_name(MPI_Comm comm, const char *name)
{
    char old[MPI_MAX_OBJECT_NAME];
    int length = 0;
    if (name && *name && comm != MPI_COMM_NULL)
        PMPI_Comm_get_name(comm, old, &length);
    if (length > 0 && strlen(name) < (size_t)length &&
        FAULT("shorter_name_keeps_tail", "MPI_Comm_set_name leaves the end of a longer old name")) {
        for (int i = 0; name[i]; i++)
            old[i] = name[i];
        name = old;
    }
    return NEXT(MPI_Comm_set_name)(comm, name);
}

/* Whether a range with a stride stops short of its bound, at a rank that is not in the group. */
static bool misses_bound(MPI_Group group, const int range[3], MPI_Group made)
{
    int rank;
    if (range[1] < 0 || range[1] >= group_size(group) || range[2] == 0 ||
        (range[1] - range[0]) % range[2] == 0)
        return false;
    PMPI_Group_translate_ranks(group, 1, &range[1], made, &rank);
    return rank == MPI_UNDEFINED;
}

static void append_rank(MPI_Group group, int rank, MPI_Group *made)
{
    MPI_Group right = *made, one;
    PMPI_Group_incl(group, 1, &rank, &one);
    PMPI_Group_union(right, one, made);
    PMPI_Group_free(&one);
    PMPI_Group_free(&right);
}

// clang-format off
WRAP(MPI_Comm_split, (MPI_Comm comm, int color, int key, MPI_Comm *made), (comm, color, key, made), ,
     WHEN(*made == MPI_COMM_NULL && color != MPI_UNDEFINED && world_size() > 0, "unmatched_color",
          "gives a communicator to a colour that the remote group lacks",
          PMPI_Comm_split(MPI_COMM_SELF, 0, 0, made)))
WRAP(MPI_Intercomm_merge, (MPI_Comm comm, int high, MPI_Comm *made), (comm, high, made), ,
     WHEN(comm_size(*made) > 2 && comm_size(*made) <= world_size() && !follows_world(*made),
          "sorts_groups", "puts each group in the order of MPI_COMM_WORLD", sort_halves(comm, made)))
WRAP(MPI_Group_translate_ranks,
     (MPI_Group from, int count, const int ranks[], MPI_Group to, int translated[]),
     (from, count, ranks, to, translated), ,
     WHEN(count > 0 && compare_groups(from, to) == MPI_SIMILAR, "similar_is_identity",
          "changes nothing between groups with the same members",
          memmove(translated, ranks, count * sizeof *ranks)))
WRAP(MPI_Group_union, (MPI_Group first, MPI_Group second, MPI_Group *made), (first, second, made), ,
     WHEN(group_size(first) < group_size(second) && compare_groups(*made, second) == MPI_SIMILAR,
          "returns_superset", "returns the second group if that contains the first",
          PMPI_Group_free(made); PMPI_Group_union(second, first, made)))
WRAP(MPI_Group_range_incl, (MPI_Group group, int count, int ranges[][3], MPI_Group *made),
     (group, count, ranges, made), ,
     WHEN(count > 0 && group_size(*made) > 0 && misses_bound(group, ranges[count - 1], *made),
          "includes_bound", "includes the bound of the last range though the stride passes it by",
          append_rank(group, ranges[count - 1][1], made)))
// clang-format on
