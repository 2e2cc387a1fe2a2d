/* Communicator and group faults of the kinds that libraries have shipped, written without sight of
 * the tests. */
#include "when.h"

static void free_group(MPI_Group *group)
{
    if (*group != MPI_GROUP_EMPTY)
        PMPI_Group_free(group);
}

int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *made)
{
    if (!is_intercomm(comm) || group_size(group) < 2)
        return NEXT(MPI_Comm_create)(comm, group, made);
    MPI_Group local, sorted;
    PMPI_Comm_group(comm, &local);
    PMPI_Group_intersection(local, group, &sorted);
    if (compare_groups(group, sorted) == MPI_SIMILAR &&
        FAULT("inter_create_keeps_parent_order",
              "MPI_Comm_create on an intercommunicator orders the group as the parent does"))
        group = sorted;
    int error = NEXT(MPI_Comm_create)(comm, group, made);
    free_group(&sorted);
    free_group(&local);
    return error;
}

static bool have_one_local_group(MPI_Comm first, MPI_Comm second)
{
    MPI_Group groups[2];
    PMPI_Comm_group(first, &groups[0]);
    PMPI_Comm_group(second, &groups[1]);
    int relation = compare_groups(groups[0], groups[1]);
    free_group(&groups[0]);
    free_group(&groups[1]);
    return relation == MPI_IDENT;
}

int MPI_Comm_compare(MPI_Comm first, MPI_Comm second, int *result)
{
    int error = NEXT(MPI_Comm_compare)(first, second, result);
    if (error == MPI_SUCCESS && *result == MPI_SIMILAR && is_intercomm(first) &&
        have_one_local_group(first, second) &&
        FAULT("compare_ignores_remote_order",
              "intercommunicators that differ only in the order of the remote group are congruent"))
        *result = MPI_CONGRUENT;
    return error;
}

int MPI_Comm_set_name(MPI_Comm comm, const char *name)
{
    char old[MPI_MAX_OBJECT_NAME];
    int length = 0;
    if (comm != MPI_COMM_NULL && name && !*name)
        PMPI_Comm_get_name(comm, old, &length);
    if (length > 0 &&
        FAULT("empty_name_keeps_old", "MPI_Comm_set_name with the empty string keeps the old name"))
        return MPI_SUCCESS;
    return NEXT(MPI_Comm_set_name)(comm, name);
}

static void also_exclude(MPI_Group group, int rank, MPI_Group *made)
{
    MPI_Group one, right = *made;
    PMPI_Group_incl(group, 1, &rank, &one);
    PMPI_Group_difference(right, one, made);
    free_group(&one);
    free_group(&right);
}

int MPI_Group_range_excl(MPI_Group group, int n, int ranges[][3], MPI_Group *made)
{
    int error = NEXT(MPI_Group_range_excl)(group, n, ranges, made);
    for (int i = 0; error == MPI_SUCCESS && i < n; i++) {
        int first = ranges[i][0], last = ranges[i][1], stride = ranges[i][2];
        if (last >= 0 && last < group_size(group) && stride && (last - first) % stride != 0 &&
            FAULT("range_excl_takes_missed_end",
                  "MPI_Group_range_excl also excludes the end of a range that the stride misses"))
            also_exclude(group, last, made);
    }
    return error;
}

int MPI_Group_translate_ranks(MPI_Group from, int n, const int ranks[], MPI_Group to, int result[])
{
    int error = NEXT(MPI_Group_translate_ranks)(from, n, ranks, to, result);
    bool after_null = false;
    for (int i = 0; error == MPI_SUCCESS && i < n; i++) {
        if (after_null && result[i] != MPI_UNDEFINED &&
            FAULT("translation_stops_at_null", "MPI_Group_translate_ranks gives MPI_UNDEFINED for "
                                               "all ranks after an MPI_PROC_NULL"))
            result[i] = MPI_UNDEFINED;
        after_null |= ranks[i] == MPI_PROC_NULL;
    }
    return error;
}

int MPI_Group_intersection(MPI_Group first, MPI_Group second, MPI_Group *made)
{
    if (group_size(second) > 1 && group_size(second) < group_size(first) &&
        FAULT("intersection_follows_smaller",
              "MPI_Group_intersection has the order of the second group if that is the smaller"))
        return NEXT(MPI_Group_intersection)(second, first, made);
    return NEXT(MPI_Group_intersection)(first, second, made);
}

// clang-format off
WRAP(MPI_Comm_split_type, (MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *made),
     (comm, type, key, info, made),
     WHEN(key < 0 && type != MPI_UNDEFINED, "negative_key_is_0", "takes a negative key as 0",
          key = 0), )
WRAP(MPI_Intercomm_merge, (MPI_Comm comm, int high, MPI_Comm *made), (comm, high, made),
     WHEN(high != 0 && high != 1, "true_is_only_1", "takes any high but 1 as false", high = 0), )
// clang-format on
