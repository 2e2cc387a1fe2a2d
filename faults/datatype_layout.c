/* Constructors that give a wrong type map or wrong bounds. The types still decode as they should.
 */
#include "recipe.h"

#define EDIT(name, statement)                                                                      \
    static void name(const struct recipe *r, int i, struct piece *piece)                           \
    {                                                                                              \
        (void)r, (void)i;                                                                          \
        statement;                                                                                 \
    }

/* A start that was counted in extents, counted in another unit. */
static MPI_Count rescaled(const struct piece *piece, MPI_Aint unit)
{
    MPI_Aint extent = bounds_of(piece->type).extent;
    return extent > 0 ? piece->start / extent * unit : piece->start;
}

EDIT(step_by_size, piece->start = rescaled(piece, type_size(piece->type)))
EDIT(step_by_true_extent, piece->start = rescaled(piece, true_bounds_of(piece->type).extent))
EDIT(round_to_extent, piece->start = rescaled(piece, bounds_of(piece->type).extent))
EDIT(drop_sign, piece->start = llabs(piece->start))
EDIT(keep_16_bits, piece->start = (int16_t)piece->start)
EDIT(count_from_first, piece->start -= piece_of(r, 0).start)
EDIT(take_first_length, piece->length = piece_of(r, 0).length)
EDIT(drop_after_32, piece->length *= i < 32)
EDIT(drop_after_empty, piece->length *= i == 0 || piece_of(r, i - 1).length > 0)
EDIT(take_one_if_derived, piece->length = is_derived(piece->type) ? 1 : piece->length)
EDIT(align_doubles, piece->start &= piece->type == MPI_DOUBLE ? ~7 : ~0)

static struct {
    struct fault fault;
    int combiner;
    bool large;
    piece_edit *edit;
} edits[] = {
#define ROW(name, combiner, large, edit, text)                                                     \
    {                                                                                              \
        ROW_FAULT(name, text), MPI_COMBINER_##combiner, large, edit                                \
    }
    // clang-format off
    ROW("contiguous_steps_by_size", CONTIGUOUS, false, step_by_size,
        "MPI_Type_contiguous places its elements by size, not extent"),
    ROW("vector_stride_unsigned", VECTOR, false, drop_sign,
        "MPI_Type_vector drops the sign of the stride"),
    ROW("vector_c_steps_by_size", VECTOR, true, step_by_size,
        "MPI_Type_vector_c counts the stride in sizes, not extents"),
    ROW("hvector_stride_rounded", HVECTOR, false, round_to_extent,
        "MPI_Type_create_hvector starts its blocks at multiples of the extent"),
    ROW("hvector_has_16_bits", HVECTOR, false, keep_16_bits,
        "MPI_Type_create_hvector keeps 16 bits of the start of a block"),
    ROW("indexed_skips_after_empty", INDEXED, false, drop_after_empty,
        "MPI_Type_indexed loses the block after an empty one"),
    ROW("indexed_c_has_one_length", INDEXED, true, take_first_length,
        "MPI_Type_indexed_c gives all blocks the length of the first"),
    ROW("indexed_block_steps_by_true_extent", INDEXED_BLOCK, false, step_by_true_extent,
        "MPI_Type_create_indexed_block counts displacements in true extents"),
    ROW("hindexed_has_32_blocks", HINDEXED, false, drop_after_32,
        "MPI_Type_create_hindexed keeps 32 blocks"),
    ROW("hindexed_c_unsigned", HINDEXED, true, drop_sign,
        "MPI_Type_create_hindexed_c drops the sign of displacements"),
    ROW("hindexed_block_starts_at_0", HINDEXED_BLOCK, false, count_from_first,
        "MPI_Type_create_hindexed_block counts displacements from the first"),
    ROW("struct_aligns_doubles", STRUCT, false, align_doubles,
        "MPI_Type_create_struct moves a double to a multiple of 8"),
    ROW("struct_c_derived_once", STRUCT, true, take_one_if_derived,
        "MPI_Type_create_struct_c takes one element of a derived member"),
    // clang-format on
};
FAULT_TABLE(edits)

static bool has_only_named_members(const struct recipe *r)
{
    for (int i = 0; i < r->count; i++)
        if (is_derived(r->types[i]))
            return false;
    return true;
}

static void spoil_bounds(const struct recipe *r)
{
    struct bounds given = bounds_of(*r->made), data = true_bounds_of(*r->made);
    if (type_size(*r->made) <= 0)
        return;
    if (r->combiner == MPI_COMBINER_STRUCT && given.extent > data.extent &&
        has_only_named_members(r) &&
        FAULT("struct_not_padded", "the extent of a structure is not rounded to its alignment"))
        rebound(r, given.lower, data.extent);
    if (r->combiner == MPI_COMBINER_RESIZED && given.lower != 0 &&
        FAULT("resized_ignores_lower_bound", "MPI_Type_create_resized takes 0 for the lower bound"))
        rebound(r, 0, given.extent);
    if (r->combiner == MPI_COMBINER_RESIZED && given.extent < data.extent &&
        FAULT("resized_cannot_shrink", "MPI_Type_create_resized gives at least the true extent"))
        rebound(r, given.lower, data.extent);
    if (r->combiner == MPI_COMBINER_DUP && type_combiner(r->old) == MPI_COMBINER_RESIZED &&
        given.extent != data.extent &&
        FAULT("dup_loses_bounds", "a duplicate of a resized type has the true bounds"))
        rebound(r, data.lower, data.extent);
    if (r->combiner == MPI_COMBINER_SUBARRAY && data.lower > 0 &&
        FAULT("subarray_bound_at_start", "the lower bound of a subarray is at its first element"))
        rebound(r, data.lower, given.extent);
    if (r->combiner == MPI_COMBINER_DARRAY && data.lower + data.extent < given.extent &&
        FAULT("darray_extent_short", "a distributed array ends with the process's last element"))
        rebound(r, 0, data.lower + data.extent);
    if (r->combiner == MPI_COMBINER_INDEXED && r->count > 1) {
        struct piece last = piece_of(r, (int)r->count - 1);
        if (last.length == 0 && last.start > given.lower + given.extent &&
            FAULT("empty_block_has_bounds", "an empty last block extends an indexed type"))
            rebound(r, given.lower, last.start - given.lower);
    }
}

static void spoil_grid(struct recipe *r)
{
    struct grid *g = &r->grid;
    int last = g->dimensions - 1;
    bool is_subarray = r->combiner == MPI_COMBINER_SUBARRAY;
    if (is_subarray && last >= 2 && g->order == MPI_ORDER_FORTRAN &&
        FAULT("deep_subarray_in_c_order", "a subarray of three or more dimensions is in C order"))
        g->order = MPI_ORDER_C;
    else if (is_subarray && r->large && g->starts[last] > 0 &&
             FAULT("subarray_c_last_start_0", "MPI_Type_create_subarray_c ignores the last start"))
        g->starts[last] = 0;
    else if (!is_subarray && g->distributions[last] == MPI_DISTRIBUTE_CYCLIC &&
             g->arguments[last] > 1 && g->shape[last] > 1 &&
             FAULT("cyclic_ignores_block", "the last cyclic dimension has blocks of one element"))
        g->arguments[last] = 1;
    else if (!is_subarray && last == 1 && g->order == MPI_ORDER_FORTRAN && g->shape[0] > 1 &&
             g->shape[1] > 1 &&
             FAULT("darray_processes_by_column",
                   "in Fortran order, a plane of processes is numbered by columns"))
        g->rank = g->rank % g->shape[0] * g->shape[1] + g->rank / g->shape[0];
    else
        return;
    regrid(r);
}

void on_type(struct recipe *r)
{
    for (size_t i = 0; i < COUNT(edits); i++)
        if (edits[i].combiner == r->combiner && edits[i].large == r->large &&
            (edits[i].fault.active || !edits[i].fault.reached) && edit_matters(r, edits[i].edit) &&
            fault_strikes(&edits[i].fault))
            rebuild(r, edits[i].edit);
    spoil_bounds(r);
    if (r->grid.dimensions > 0)
        spoil_grid(r);
}
