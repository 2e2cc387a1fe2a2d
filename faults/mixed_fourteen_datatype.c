/* Datatype faults of the kinds that libraries have shipped, written without sight of the tests. */
#include "recipe.h"
#include "when.h"

static int free_original(MPI_Datatype type, int key, void *value, void *state)
{
    (void)type, (void)key, (void)state;
    MPI_Datatype original = (MPI_Datatype)(intptr_t)value;
    return PMPI_Type_free(&original);
}

/* The original stays for decoding, so it has to go when its stand-in does. */
static void replace(const struct recipe *r, MPI_Datatype wrong)
{
    int key;
    PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, free_original, &key, NULL);
    PMPI_Type_set_attr(wrong, key, (void *)(intptr_t)*r->made);
    PMPI_Type_free_keyval(&key);
    substitute(r, wrong);
}

static bool is_dense(MPI_Datatype type)
{
    return type_size(type) > 0 && true_bounds_of(type).extent == type_size(type);
}

static void step_by_size(const struct recipe *r)
{
    MPI_Datatype dense;
    struct bounds right = bounds_of(*r->made);
    PMPI_Type_create_hvector((int)r->count, 1, type_size(r->old), r->old, &dense);
    replace(r, with_bounds(dense, right.lower, right.extent));
    PMPI_Type_free(&dense);
}

/* The rank whose row-major coordinates are this rank's column-major ones. */
static int transposed_rank(const struct grid *g)
{
    int rank = 0, rest = g->rank;
    for (int i = 0; i < g->dimensions; i++) {
        rank = rank * g->shape[i] + rest % g->shape[i];
        rest /= g->shape[i];
    }
    return rank;
}

static void transpose(const struct recipe *r)
{
    const struct grid *g = &r->grid;
    MPI_Datatype wrong;
    PMPI_Type_create_darray(g->processes, transposed_rank(g), g->dimensions, g->sizes,
                            g->distributions, g->arguments, g->shape, g->order, r->old, &wrong);
    replace(r, wrong);
}

static struct bounds bounds_with_empty_blocks(const struct recipe *r)
{
    struct bounds right = bounds_of(*r->made);
    MPI_Aint lower = right.lower, upper = lower + right.extent;
    for (int i = 0; i < r->count; i++) {
        if (integer_at(r->lengths.array, r->lengths.width, i) > 0)
            continue;
        MPI_Aint start = piece_of(r, i).start;
        lower = start < lower ? start : lower;
        upper = start > upper ? start : upper;
    }
    return (struct bounds){lower, upper - lower};
}

void on_type(struct recipe *r)
{
    if (r->combiner == MPI_COMBINER_CONTIGUOUS && r->count > 1 && r->count <= INT_MAX &&
        is_dense(r->old) && bounds_of(r->old).extent > 0 &&
        bounds_of(r->old).extent < type_size(r->old) &&
        FAULT("contiguous_of_shrunk_steps_by_size",
              "MPI_Type_contiguous of a gapless type whose extent is below its size places the "
              "copies a size apart; the bounds are right"))
        step_by_size(r);
    if (r->combiner == MPI_COMBINER_DARRAY && r->grid.dimensions > 1 &&
        r->grid.order == MPI_ORDER_FORTRAN && transposed_rank(&r->grid) != r->grid.rank &&
        FAULT("fortran_darray_transposes_grid",
              "a distributed array in Fortran order numbers the process grid by columns"))
        transpose(r);
    if (r->combiner == MPI_COMBINER_HINDEXED && !is_derived(r->old) && type_size(*r->made) > 0) {
        struct bounds wrong = bounds_with_empty_blocks(r);
        if (wrong.extent != bounds_of(*r->made).extent &&
            FAULT("hindexed_empty_block_widens",
                  "the bounds of an hindexed type of a predefined type take in the displacements "
                  "of its empty blocks"))
            replace(r, with_bounds(*r->made, wrong.lower, wrong.extent));
    }
}

int MPI_Get_elements(const MPI_Status *status, MPI_Datatype type, int *count)
{
    int error = NEXT(MPI_Get_elements)(status, type, count), bytes;
    if (error != MPI_SUCCESS || type_combiner(type) != MPI_COMBINER_STRUCT)
        return error;
    int size = type_size(type);
    PMPI_Get_count(status, MPI_BYTE, &bytes);
    if (size > 0 && bytes > size && bytes % size != 0 &&
        FAULT("elements_of_partial_struct_only",
              "MPI_Get_elements of a message that ends inside a structure leaves out the whole "
              "structures before it")) {
        MPI_Status rest = *status;
        PMPI_Status_set_elements(&rest, MPI_BYTE, bytes % size);
        PMPI_Get_elements(&rest, type, count);
    }
    return error;
}

int MPI_Pack(const void *in, int count, MPI_Datatype type, void *out, int size, int *position,
             MPI_Comm comm)
{
    MPI_Aint lower = true_bounds_of(type).lower;
    if (in != MPI_BOTTOM && count == 1 && lower > 0 && lower <= 4096 && is_dense(type) &&
        FAULT("pack_one_dense_ignores_offset",
              "MPI_Pack of one gapless element whose data start up to 4 KiB into the buffer reads "
              "from the start of the buffer"))
        in = (const void *)((intptr_t)in - lower);
    return NEXT(MPI_Pack)(in, count, type, out, size, position, comm);
}

static void reverse_pairs(char *bytes, MPI_Aint size)
{
    for (MPI_Aint i = 0; i + 1 < size; i += 2) {
        char kept = bytes[i];
        bytes[i] = bytes[i + 1];
        bytes[i + 1] = kept;
    }
}

int MPI_Unpack_external(const char *format, const void *in, MPI_Aint size, MPI_Aint *position,
                        void *out, int count, MPI_Datatype type)
{
    int error = NEXT(MPI_Unpack_external)(format, in, size, position, out, count, type);
    if (error == MPI_SUCCESS && count > 0 && (type == MPI_INT16_T || type == MPI_UINT16_T) &&
        FAULT("unpack_external_int16_unswapped",
              "MPI_Unpack_external gives MPI_INT16_T and MPI_UINT16_T in the other byte order"))
        reverse_pairs(out, 2 * (MPI_Aint)count);
    return error;
}

// clang-format off
WRAP(MPI_Type_get_true_extent, (MPI_Datatype type, MPI_Aint *lower, MPI_Aint *extent),
     (type, lower, extent), ,
     WHEN(*lower > 0 && type_combiner(type) == MPI_COMBINER_DUP, "of_dup_starts_at_0",
          "of a duplicate whose data start above 0 counts from 0", *extent += *lower, *lower = 0))
WRAP(MPI_Type_get_extent_x, (MPI_Datatype type, MPI_Count *lower, MPI_Count *extent),
     (type, lower, extent), ,
     WHEN(*extent > UINT32_MAX, "wraps_at_4_gib", "returns the extent modulo 4 GiB",
          *extent &= UINT32_MAX))
// clang-format on
