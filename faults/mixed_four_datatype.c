/* Assorted faults of datatypes. */
#include "recipe.h"
#include "transfer.h"
#include "when.h"

/* The latest duplicate that still needs a commit. Null unless a fault is active. */
static _Thread_local MPI_Datatype uncommitted = MPI_DATATYPE_NULL;

static void in_memory_order(const struct recipe *r, int i, struct piece *piece)
{
    piece->start = true_bounds_of(*r->made).lower + i * piece->length * type_size(r->old);
}

/* Whether blocks of a predefined type fill their span, in whatever order. */
static bool fills_span(const struct recipe *r)
{
    return !is_derived(r->old) && !has_gaps(r->old) &&
           type_size(*r->made) == true_bounds_of(*r->made).extent;
}

/* Whether a structure reaches beyond its data, further than alignment explains. */
static bool has_inherited_bounds(const struct recipe *r)
{
    struct bounds set = bounds_of(*r->made), data = true_bounds_of(*r->made);
    bool resized = false;
    for (MPI_Count i = 0; i < r->count && !resized; i++)
        resized = type_combiner(r->types[i]) == MPI_COMBINER_RESIZED;
    return resized && type_size(*r->made) > 0 &&
           (set.lower != data.lower || set.extent >= data.extent + (MPI_Aint)sizeof(double));
}

/* Says whether that changed the distribution. */
static bool take_default_blocks(struct grid *g)
{
    bool changed = false;
    for (int i = 0; i < g->dimensions; i++) {
        if (g->distributions[i] != MPI_DISTRIBUTE_BLOCK ||
            g->arguments[i] == MPI_DISTRIBUTE_DFLT_DARG)
            continue;
        changed |= g->shape[i] > 1 && g->arguments[i] != (g->sizes[i] - 1) / g->shape[i] + 1;
        g->arguments[i] = MPI_DISTRIBUTE_DFLT_DARG;
    }
    return changed;
}

static void step_by_true_extent(struct recipe *r)
{
    struct bounds right = bounds_of(*r->made);
    const struct grid *g = &r->grid;
    MPI_Datatype wrong, element = with_bounds(r->old, 0, true_bounds_of(r->old).extent);
    PMPI_Type_create_subarray(g->dimensions, g->sizes, g->subsizes, g->starts, g->order, element,
                              &wrong);
    substitute(r, with_bounds(wrong, right.lower, right.extent));
    PMPI_Type_free(&wrong);
    PMPI_Type_free(&element);
}

void on_type(struct recipe *r)
{
    if (r->combiner == MPI_COMBINER_INDEXED_BLOCK && fills_span(r) &&
        edit_matters(r, in_memory_order) &&
        FAULT("permutation_is_contiguous",
              "MPI_Type_create_indexed_block takes permuted blocks without gaps for contiguous"))
        rebuild(r, in_memory_order);
    if (r->combiner == MPI_COMBINER_STRUCT && has_inherited_bounds(r) &&
        FAULT("struct_forgets_resized", "a structure ignores the bounds of a resized member"))
        rebound(r, true_bounds_of(*r->made).lower, true_bounds_of(*r->made).extent);
    if (r->combiner == MPI_COMBINER_DARRAY && take_default_blocks(&r->grid) &&
        FAULT("darray_block_is_default", "MPI_DISTRIBUTE_BLOCK ignores its block size"))
        regrid(r);
    if (r->combiner == MPI_COMBINER_SUBARRAY && r->grid.dimensions > 0 && type_size(r->old) > 0 &&
        bounds_of(r->old).extent > true_bounds_of(r->old).extent &&
        FAULT("subarray_drops_padding", "a subarray places padded elements a true extent apart"))
        step_by_true_extent(r);
    if (r->combiner == MPI_COMBINER_DUP && is_derived(r->old) &&
        FAULT("dup_not_committed",
              "sends, receives and MPI_Pack reject the duplicate of a committed type"))
        uncommitted = *r->made;
}

int MPI_Type_commit(MPI_Datatype *type)
{
    if (type && *type == uncommitted)
        uncommitted = MPI_DATATYPE_NULL;
    return NEXT(MPI_Type_commit)(type);
}

int MPI_Type_free(MPI_Datatype *type)
{
    if (type && *type == uncommitted)
        uncommitted = MPI_DATATYPE_NULL;
    return NEXT(MPI_Type_free)(type);
}

static int check_committed(MPI_Datatype type, MPI_Comm comm)
{
    if (type != uncommitted || type == MPI_DATATYPE_NULL)
        return MPI_SUCCESS;
    PMPI_Comm_call_errhandler(comm, MPI_ERR_TYPE);
    return MPI_ERR_TYPE;
}

int on_transfer(struct transfer *t)
{
    if (t->comm == MPI_COMM_NULL)
        return run_transfer(t);
    if ((t->out.count > 0 && check_committed(t->out.type, t->comm) != MPI_SUCCESS) ||
        (t->in.count > 0 && check_committed(t->in.type, t->comm) != MPI_SUCCESS))
        return MPI_ERR_TYPE;
    return run_transfer(t);
}

int MPI_Pack(const void *in, int count, MPI_Datatype type, void *out, int size, int *position,
             MPI_Comm comm)
{
    int error = check_committed(type, comm);
    return error != MPI_SUCCESS ? error
                                : NEXT(MPI_Pack)(in, count, type, out, size, position, comm);
}

static int wrapped_size(MPI_Datatype type)
{
    MPI_Count size;
    PMPI_Type_size_x(type, &size);
    return (int)(uint32_t)size;
}

static void count_extents(const MPI_Status *status, MPI_Datatype type, int *count)
{
    MPI_Count bytes, extent = bounds_of(type).extent;
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    *count = extent > 0 && bytes % extent == 0 ? (int)(bytes / extent) : MPI_UNDEFINED;
}

/* Whether there is a negative number, which loses its upper half if `strike`. */
static bool zero_extend(long *values, int count, bool strike)
{
    bool negative = false;
    for (int i = 0; i < count; i++) {
        negative |= values[i] < 0;
        if (strike)
            values[i] = (uint32_t)values[i];
    }
    return negative;
}

// clang-format off
WRAP(MPI_Type_size, (MPI_Datatype type, int *size), (type, size), ,
     WHEN(*size == MPI_UNDEFINED, "wraps", "wraps around where it should be undefined",
          *size = wrapped_size(type)))
WRAP(MPI_Get_count, (const MPI_Status *status, MPI_Datatype type, int *count),
     (status, type, count), ,
     WHEN(*count > 0 && type_combiner(type) == MPI_COMBINER_RESIZED && has_gaps(type),
          "divides_by_extent", "divides by the extent of a resized type",
          count_extents(status, type, count)))
WRAP(MPI_Unpack_external,
     (const char *format, const void *in, MPI_Aint size, MPI_Aint *position, void *out, int count,
      MPI_Datatype type), (format, in, size, position, out, count, type), ,
     WHEN(type == MPI_LONG && zero_extend(out, count, false), "long_loses_sign",
          "does not extend the sign of MPI_LONG", zero_extend(out, count, true)))
// clang-format on
