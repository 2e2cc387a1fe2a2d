/* Wrong answers about datatypes, from one row for each function. */
#include "when.h"

#define MADE_BY(constructor) (type_combiner(type) == MPI_COMBINER_##constructor)

/* Whether a status ends within an element of the type. */
static bool ends_within(const MPI_Status *status, MPI_Datatype type)
{
    int count;
    PMPI_Get_count(status, type, &count);
    return count == MPI_UNDEFINED;
}

static int whole_elements(const MPI_Status *status, MPI_Datatype type)
{
    int bytes;
    PMPI_Get_count(status, MPI_BYTE, &bytes);
    return bytes / type_size(type);
}

// clang-format off
WRAP(MPI_Type_size, (MPI_Datatype type, int *size), (type, size), ,
     WHEN(!is_derived(type) && has_gaps(type), "counts_padding", "counts the padding of a pair",
          *size = bounds_of(type).extent))
WRAP(MPI_Type_size_x, (MPI_Datatype type, MPI_Count *size), (type, size), ,
     WHEN(MADE_BY(RESIZED) && has_gaps(type), "is_extent", "returns the extent of a resized type",
          *size = bounds_of(type).extent))
WRAP(MPI_Type_get_extent, (MPI_Datatype type, MPI_Aint *lower, MPI_Aint *extent),
     (type, lower, extent), ,
     WHEN(*lower > 0, "is_upper_bound", "adds a positive lower bound to the extent", *extent += *lower))
WRAP(MPI_Type_get_extent_x, (MPI_Datatype type, MPI_Count *lower, MPI_Count *extent),
     (type, lower, extent), DROPS(lower), )
WRAP(MPI_Type_get_true_extent, (MPI_Datatype type, MPI_Aint *lower, MPI_Aint *extent),
     (type, lower, extent), ,
     WHEN(MADE_BY(SUBARRAY) && *lower > 0, "subarray_at_0", "starts a subarray at 0", *lower = 0))
WRAP(MPI_Type_get_true_extent_x, (MPI_Datatype type, MPI_Count *lower, MPI_Count *extent),
     (type, lower, extent), ,
     WHEN(*lower < 0, "not_negative", "returns no negative bound", *lower = 0))

WRAP(MPI_Type_get_envelope, (MPI_Datatype type, int *integers, int *addresses, int *types, int *combiner),
     (type, integers, addresses, types, combiner), DROPS(addresses),
     WHEN(*combiner == MPI_COMBINER_HINDEXED_BLOCK, "hindexed_block", "calls hindexed blocks hindexed",
          *combiner = MPI_COMBINER_HINDEXED)
     WHEN(*combiner == MPI_COMBINER_DARRAY, "darray_long", "counts an integer too many in a darray",
          ++*integers))
WRAP(MPI_Type_get_contents,
     (MPI_Datatype type, int ni, int na, int nt, int integers[], MPI_Aint addresses[], MPI_Datatype types[]),
     (type, ni, na, nt, integers, addresses, types), ,
     WHEN(MADE_BY(SUBARRAY) && integers[3 * integers[0] + 1] != MPI_ORDER_C, "c_order",
          "reports every subarray in C order", integers[3 * integers[0] + 1] = MPI_ORDER_C)
     WHEN(MADE_BY(DARRAY) && integers[1] > 0, "rank_0", "reports rank 0 in a darray", integers[1] = 0)
     WHEN(MADE_BY(RESIZED) && addresses[0] != 0, "upper_bound",
          "reports the upper bound of a resized type, not its extent", addresses[1] += addresses[0])
     WHEN(MADE_BY(VECTOR) && types[0] == MPI_INT, "int_renamed",
          "reports MPI_INT32_T for a vector of MPI_INT", types[0] = MPI_INT32_T))

WRAP(MPI_Get_count, (const MPI_Status *status, MPI_Datatype type, int *count), (status, type, count), ,
     WHEN(*count == MPI_UNDEFINED && type_size(type) > 0, "rounds_down",
          "counts the whole elements of a message that ends within one",
          *count = whole_elements(status, type))
     WHEN(*count == 0 && type_size(type) == 0, "empty_type", "is undefined for a type of size 0",
          *count = MPI_UNDEFINED))
WRAP(MPI_Get_elements, (const MPI_Status *status, MPI_Datatype type, int *count), (status, type, count), ,
     WHEN(*count > 0 && MADE_BY(STRUCT) && ends_within(status, type), "partial_struct",
          "misses the last basic element of a partial structure", --*count))
WRAP(MPI_Get_elements_x, (const MPI_Status *status, MPI_Datatype type, MPI_Count *count),
     (status, type, count), ,
     WHEN(*count > 0 && ends_within(status, type), "partial_undefined",
          "is undefined for a partial element", *count = MPI_UNDEFINED))

WRAP(MPI_Type_free, (MPI_Datatype *type), (type), KEEPS(type), )
WRAP(MPI_Type_match_size, (int kind, int size, MPI_Datatype *type), (kind, size, type),
     WHEN(kind == MPI_TYPECLASS_INTEGER && size == 2, "no_short", "finds 4 bytes for 2", size = 4), )
WRAP(MPI_Type_set_name, (MPI_Datatype type, const char *name), (type, name),
     WHEN(!is_derived(type), "named_type", "does nothing to a predefined type", return MPI_SUCCESS), )
WRAP(MPI_Type_get_name, (MPI_Datatype type, char *name, int *length), (type, name, length), ,
     ADDS_ONE(length) UNTERMINATED(name, length))

#if MPI_VERSION >= 4
WRAP(MPI_Type_size_c, (MPI_Datatype type, MPI_Count *size), (type, size), DROPS(size), )
WRAP(MPI_Type_get_true_extent_c, (MPI_Datatype type, MPI_Count *lower, MPI_Count *extent),
     (type, lower, extent), ,
     WHEN(*extent > 0 && *extent != bounds_of(type).extent, "is_extent", "returns the extent",
          *extent = bounds_of(type).extent))
WRAP(MPI_Type_get_envelope_c,
     (MPI_Datatype type, MPI_Count *integers, MPI_Count *addresses, MPI_Count *counts, MPI_Count *types,
      int *combiner), (type, integers, addresses, counts, types, combiner), DROPS(counts), )
WRAP(MPI_Get_elements_c, (const MPI_Status *status, MPI_Datatype type, MPI_Count *count),
     (status, type, count), ,
     WHEN(*count > 1 && MADE_BY(VECTOR), "is_count", "counts vectors, not their elements",
          PMPI_Get_count_c(status, type, count)))
#endif
// clang-format on
