/* The calls on groups, from one row for each function. */
#include "when.h"

static void reverse(MPI_Group *group)
{
    int range[1][3] = {{group_size(*group) - 1, 0, -1}};
    PMPI_Group_range_incl(*group, 1, range, group);
}

static bool differs(MPI_Group made, int (*make)(MPI_Group, MPI_Group, MPI_Group *), MPI_Group first,
                    MPI_Group second)
{
    MPI_Group other;
    make(first, second, &other);
    int relation = compare_groups(made, other);
    if (other != MPI_GROUP_EMPTY)
        PMPI_Group_free(&other);
    return relation != MPI_IDENT;
}

/* A copy of the ranges that lasts until the thread's next call. */
static int (*copy_of(int ranges[][3], int count))[3]
{
    static _Thread_local int(*copy)[3];
    free(copy);
    return copy = duplicate(ranges, count * sizeof *ranges);
}

static bool ends_on_stride(const int range[3])
{
    return range[0] != range[1] && (range[1] - range[0]) % range[2] == 0;
}

#define TWO MPI_Group first, MPI_Group second
#define RANKS MPI_Group group, int count, const int ranks[], MPI_Group *made
#define RANGES MPI_Group group, int count, int ranges[][3], MPI_Group *made

// clang-format off
WRAP(MPI_Group_size, (MPI_Group group, int *size), (group, size), ,
     WHEN(*size == 0, "empty_undefined", "is undefined for an empty group", *size = MPI_UNDEFINED))
WRAP(MPI_Group_rank, (MPI_Group group, int *rank), (group, rank), ,
     WHEN(*rank == MPI_UNDEFINED, "outsider_null", "gives an outsider MPI_PROC_NULL", *rank = MPI_PROC_NULL)
     WHEN(*rank >= 0 && world_rank() >= 0 && *rank != world_rank(), "is_world_rank",
          "gives the rank in MPI_COMM_WORLD", *rank = world_rank()))
WRAP(MPI_Group_translate_ranks, (MPI_Group from, int count, const int ranks[], MPI_Group to, int found[]),
     (from, count, ranks, to, found), ,
     for (int i = 0; i < count; i++) {
         WHEN(ranks[i] == MPI_PROC_NULL && found[i] == MPI_PROC_NULL, "null_undefined",
              "gives MPI_UNDEFINED for MPI_PROC_NULL", found[i] = MPI_UNDEFINED)
         WHEN(i > 0 && found[i] == MPI_UNDEFINED && found[i - 1] >= 0, "absent_repeats",
              "gives an absent process the rank before it", found[i] = found[i - 1])
         WHEN(i >= group_size(from) && found[i] >= 0, "stops_at_size",
              "translates only as many ranks as the group has", found[i] = MPI_UNDEFINED)
     })
WRAP(MPI_Group_compare, (TWO, int *result), (first, second, result), ,
     WHEN(*result == MPI_SIMILAR, "ignores_order", "ignores the order", *result = MPI_IDENT)
     WHEN(*result == MPI_IDENT && first != second, "by_handle", "calls equal groups similar",
          *result = MPI_SIMILAR)
     WHEN(*result == MPI_UNEQUAL && group_size(first) == group_size(second), "by_size",
          "calls groups of one size similar", *result = MPI_SIMILAR))

WRAP(MPI_Group_union, (TWO, MPI_Group *made), (first, second, made), ,
     WHEN(differs(*made, PMPI_Group_union, second, first), "second_first", "starts with the second group",
          PMPI_Group_union(second, first, made))
     WHEN(group_size(first) == 0 && group_size(second) > 0, "empty_first",
          "is empty if the first group is", *made = MPI_GROUP_EMPTY))
WRAP(MPI_Group_intersection, (TWO, MPI_Group *made), (first, second, made), ,
     WHEN(differs(*made, PMPI_Group_intersection, second, first), "order_of_second",
          "has the order of the second group", PMPI_Group_intersection(second, first, made))
     WHEN(group_size(*made) == 0, "empty_is_null", "gives MPI_GROUP_NULL for no members",
          *made = MPI_GROUP_NULL))
WRAP(MPI_Group_difference, (TWO, MPI_Group *made), (first, second, made), ,
     WHEN(group_size(*made) > 1 && group_size(second) > 0, "reversed", "reverses the members", reverse(made))
     WHEN(group_size(*made) > 0 && group_size(second) > group_size(first), "larger_second",
          "is empty if the second group is larger", *made = MPI_GROUP_EMPTY))

WRAP(MPI_Group_incl, (RANKS), (group, count, ranks, made), ,
     WHEN(count == group_size(group) && !ascends(ranks, count), "all_keeps_order",
          "keeps the order if all ranks are named", PMPI_Group_union(group, group, made)))
WRAP(MPI_Group_excl, (RANKS), (group, count, ranks, made),
     WHEN(count > 1 && ranks[count - 1] < ranks[count - 2], "needs_order",
          "keeps a last rank that is out of order", count--),
     WHEN(count == 0 && group_size(group) > 0, "none_is_empty", "is empty if no rank is named",
          *made = MPI_GROUP_EMPTY))
WRAP(MPI_Group_range_incl, (RANGES), (group, count, ranges, made),
     WHEN(count > 2, "two_ranges", "takes at most two ranges", count = 2)
     WHEN(count > 0 && ranges[0][2] > 1 && ends_on_stride(ranges[0]), "open_end",
          "leaves out the end of a range with a stride", ranges = copy_of(ranges, count), ranges[0][1]--),
     WHEN(count == 1 && ranges[0][2] < 0 && group_size(*made) > 1, "always_ascends",
          "ascends though the stride is negative", reverse(made)))
WRAP(MPI_Group_range_excl, (RANGES), (group, count, ranges, made),
     WHEN(count == 1 && ranges[0][2] > 1 && ends_on_stride(ranges[0]), "ignores_stride",
          "takes 1 for the stride", ranges = copy_of(ranges, count), ranges[0][2] = 1)
     WHEN(count > 0 && ranges[count - 1][2] < 0, "skips_descending", "ignores a last range that descends",
          count--), )
WRAP(MPI_Group_free, (MPI_Group *group), (group), KEEPS(group), )
// clang-format on
