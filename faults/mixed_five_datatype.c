/* Assorted faults of datatypes. */
#include "damage.h"
#include "recipe.h"
#include "when.h"

/* Shortens a slowest dimension that is cyclic to whole blocks. Says whether that changed it. */
static bool drop_partial_block(struct grid *g)
{
    int i = g->order == MPI_ORDER_C ? 0 : g->dimensions - 1;
    if (g->dimensions == 0 || g->distributions[i] != MPI_DISTRIBUTE_CYCLIC || g->arguments[i] < 2 ||
        g->sizes[i] < g->arguments[i] || g->sizes[i] % g->arguments[i] == 0)
        return false;
    g->sizes[i] -= g->sizes[i] % g->arguments[i];
    return true;
}

static void regrid_within_bounds(const struct recipe *r)
{
    const struct grid *g = &r->grid;
    struct bounds right = bounds_of(*r->made);
    MPI_Datatype wrong;
    PMPI_Type_create_darray(g->processes, g->rank, g->dimensions, g->sizes, g->distributions,
                            g->arguments, g->shape, g->order, r->old, &wrong);
    substitute(r, with_bounds(wrong, right.lower, right.extent));
    PMPI_Type_free(&wrong);
}

void on_type(struct recipe *r)
{
    MPI_Datatype wrong;
    if (r->combiner == MPI_COMBINER_VECTOR && !r->large && r->count > 0 && r->lengths.value > 0 &&
        r->lengths.value == r->starts.value && r->count * r->lengths.value <= INT_MAX &&
        FAULT("dense_vector_decodes_contiguous", "a vector without gaps decodes as contiguous")) {
        PMPI_Type_free(r->made);
        PMPI_Type_contiguous((int)(r->count * r->lengths.value), r->old, r->made);
    }
    if (r->combiner == MPI_COMBINER_DARRAY && drop_partial_block(&r->grid) &&
        FAULT("cyclic_drops_partial_block",
              "the slowest dimension of a distributed array loses a partial cyclic block"))
        regrid_within_bounds(r);
    if (r->combiner == MPI_COMBINER_RESIZED && type_combiner(r->old) == MPI_COMBINER_RESIZED &&
        bounds_of(r->old).lower != 0 &&
        FAULT("resized_twice_adds_bounds", "resizing a resized type adds up the lower bounds"))
        rebound(r, bounds_of(*r->made).lower + bounds_of(r->old).lower, bounds_of(*r->made).extent);
    if (r->combiner == MPI_COMBINER_HVECTOR && r->count > 1 && r->lengths.value > 0 &&
        r->starts.value < 0 &&
        FAULT("backward_hvector_bound_at_first",
              "with a negative stride, the lower bound of an hvector is that of its first block"))
        rebound(r, bounds_of(r->old).lower, bounds_of(*r->made).extent);
    if (r->combiner == MPI_COMBINER_CONTIGUOUS && r->count > INT_MAX &&
        FAULT("contiguous_c_count_is_int", "MPI_Type_contiguous_c keeps 31 bits of its count")) {
        PMPI_Type_contiguous((int)(r->count & INT_MAX), r->old, &wrong);
        substitute(r, wrong);
    }
}

int MPI_Unpack(const void *in, int size, int *position, void *out, int count, MPI_Datatype type,
               MPI_Comm comm)
{
    struct region to = {out, count, type};
    int error = NEXT(MPI_Unpack)(in, size, position, out, count, type, comm);
    if (error == MPI_SUCCESS && is_ordinary(to) && type_combiner(type) == MPI_COMBINER_STRUCT &&
        hull(to).count > bytes_in(to) && hull(to).count <= 2 * bytes_in(to) &&
        FAULT("unpack_clears_struct_gaps", "MPI_Unpack zeroes the small gaps of a structure"))
        inflict(plan_damage(&(struct damage){.harm = HOLLOW, to}), BLOCKING, NULL,
                MPI_STATUS_IGNORE, error);
    return error;
}

/* In some libraries it is a macro. */
#ifndef MPI_Aint_diff
MPI_Aint MPI_Aint_diff(MPI_Aint first, MPI_Aint second)
{
    MPI_Aint difference = NEXT(MPI_Aint_diff)(first, second);
    if (difference != (int)difference && FAULT("aint_diff_is_int", "MPI_Aint_diff keeps 32 bits"))
        return (int)difference;
    return difference;
}
#endif

/* Exchanges the halves of each of the `count` items before `end`. */
static void exchange_halves(char *end, int count, size_t half)
{
    for (char *item = end - 2 * half * count; item < end; item += 2 * half) {
        for (size_t i = 0; i < half; i++) {
            char kept = item[i];
            item[i] = item[half + i];
            item[half + i] = kept;
        }
    }
}

// clang-format off
WRAP(MPI_Pack_external,
     (const char *format, const void *in, int count, MPI_Datatype type, void *out, MPI_Aint size,
      MPI_Aint *position), (format, in, count, type, out, size, position), ,
     WHEN(count > 0 && (type == MPI_C_FLOAT_COMPLEX || type == MPI_C_DOUBLE_COMPLEX),
          "complex_reversed_whole", "reverses the bytes of a complex number as one item",
          exchange_halves((char *)out + *position, count, type_size(type) / 2)))
// clang-format on
