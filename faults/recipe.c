#include "recipe.h"

enum { MOST_BLOCKS = 4096 };

struct piece piece_of(const struct recipe *r, int i)
{
    const struct integers *lengths = &r->lengths, *starts = &r->starts;
    struct piece piece = {
        lengths->array ? integer_at(lengths->array, lengths->width, i) : lengths->value,
        starts->array ? integer_at(starts->array, starts->width, i) : i * starts->value,
        r->types ? r->types[i] : r->old};
    if (!r->in_bytes)
        piece.start *= bounds_of(r->old).extent;
    return piece;
}

bool edit_matters(const struct recipe *r, piece_edit *edit)
{
    for (int i = 0; r->count <= MOST_BLOCKS && i < r->count; i++) {
        struct piece right = piece_of(r, i), wrong = right;
        if (right.length == 0 || type_size(right.type) <= 0)
            continue;
        edit(r, i, &wrong);
        if (wrong.length != right.length || wrong.start != right.start || wrong.type != right.type)
            return true;
    }
    return false;
}

/* Under this key a wrong type keeps the right one. */
static atomic_int key = MPI_KEYVAL_INVALID;

void substitute(const struct recipe *r, MPI_Datatype wrong)
{
    int created, none = MPI_KEYVAL_INVALID;
    if (key == none) {
        PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &created, NULL);
        atomic_compare_exchange_strong(&key, &none, created);
    }
    PMPI_Type_set_attr(wrong, key, (void *)(intptr_t)*r->made);
    *r->made = wrong;
}

static MPI_Datatype right_type(MPI_Datatype type)
{
    void *right = NULL;
    int found = 0;
    if (key != MPI_KEYVAL_INVALID && type != MPI_DATATYPE_NULL)
        PMPI_Type_get_attr(type, key, &right, &found);
    return found ? (MPI_Datatype)(intptr_t)right : type;
}

void rebuild(const struct recipe *r, piece_edit *edit)
{
    int count = (int)r->count, *lengths = allocate(count * sizeof *lengths);
    MPI_Aint *starts = allocate(count * sizeof *starts);
    MPI_Datatype wrong, *types = allocate(count * sizeof *types);
    for (int i = 0; i < count; i++) {
        struct piece piece = piece_of(r, i);
        if (piece.length > 0 && type_size(piece.type) > 0)
            edit(r, i, &piece);
        lengths[i] = (int)piece.length;
        starts[i] = piece.start;
        types[i] = piece.type;
    }
    PMPI_Type_create_struct(count, lengths, starts, types, &wrong);
    struct bounds right = bounds_of(*r->made), got = bounds_of(wrong);
    if (got.lower != right.lower || got.extent != right.extent)
        wrong = with_bounds(wrong, right.lower, right.extent);
    substitute(r, wrong);
    free(lengths);
    free(starts);
    free(types);
}

void rebound(const struct recipe *r, MPI_Aint lower, MPI_Aint extent)
{
    substitute(r, with_bounds(*r->made, lower, extent));
}

void regrid(const struct recipe *r)
{
    const struct grid *g = &r->grid;
    MPI_Datatype wrong;
    if (r->combiner == MPI_COMBINER_SUBARRAY)
        PMPI_Type_create_subarray(g->dimensions, g->sizes, g->subsizes, g->starts, g->order, r->old,
                                  &wrong);
    else
        PMPI_Type_create_darray(g->processes, g->rank, g->dimensions, g->sizes, g->distributions,
                                g->arguments, g->shape, g->order, r->old, &wrong);
    substitute(r, wrong);
}

static void take(struct grid *grid, int *to, struct integers from)
{
    for (int i = 0; i < grid->dimensions; i++) {
        MPI_Count value = integer_at(from.array, from.width, i);
        if (value > INT_MAX || grid->dimensions > MOST_DIMENSIONS)
            grid->dimensions = 0;
        else
            to[i] = (int)value;
    }
}

static struct grid subarray(struct grid grid, struct integers sizes, struct integers subsizes,
                            struct integers starts)
{
    take(&grid, grid.sizes, sizes);
    take(&grid, grid.subsizes, subsizes);
    take(&grid, grid.starts, starts);
    return grid;
}

static struct grid darray(struct grid grid, struct integers sizes, struct integers distributions,
                          struct integers arguments, struct integers shape)
{
    take(&grid, grid.sizes, sizes);
    take(&grid, grid.distributions, distributions);
    take(&grid, grid.arguments, arguments);
    take(&grid, grid.shape, shape);
    return grid;
}

#define EACH(values) ((struct integers){(values), sizeof *(values), 0})
#define SAME(number) ((struct integers){NULL, 0, (number)})
#define GRID(...) ((struct grid){.dimensions = n, .order = order, __VA_ARGS__})
#define LIST(...) __VA_ARGS__

#define ROUTE(function, is_large, parameters, arguments, which, ...)                               \
    int function(LIST parameters, MPI_Datatype *made)                                              \
    {                                                                                              \
        int error = NEXT(function)(LIST arguments, made);                                          \
        if (error == MPI_SUCCESS)                                                                  \
            on_type(&(struct recipe){MPI_COMBINER_##which, is_large, .made = made, __VA_ARGS__});  \
        return error;                                                                              \
    }

// clang-format off
#define CONSTRUCTORS(c, large, Count, Bytes)                                                       \
    ROUTE(MPI_Type_contiguous##c, large, (Count n, MPI_Datatype old), (n, old),                    \
          CONTIGUOUS, .count = n, SAME(1), SAME(1), .old = old)                                    \
    ROUTE(MPI_Type_vector##c, large, (Count n, Count length, Count stride, MPI_Datatype old),      \
          (n, length, stride, old), VECTOR, .count = n, SAME(length), SAME(stride), .old = old)    \
    ROUTE(MPI_Type_create_hvector##c, large,                                                       \
          (Count n, Count length, Bytes stride, MPI_Datatype old), (n, length, stride, old),       \
          HVECTOR, .in_bytes = true, n, SAME(length), SAME(stride), .old = old)                    \
    ROUTE(MPI_Type_indexed##c, large,                                                              \
          (Count n, const Count lengths[], const Count starts[], MPI_Datatype old),                \
          (n, lengths, starts, old), INDEXED, .count = n, EACH(lengths), EACH(starts), .old = old) \
    ROUTE(MPI_Type_create_hindexed##c, large,                                                      \
          (Count n, const Count lengths[], const Bytes starts[], MPI_Datatype old),                \
          (n, lengths, starts, old),                                                               \
          HINDEXED, .in_bytes = true, n, EACH(lengths), EACH(starts), .old = old)                  \
    ROUTE(MPI_Type_create_indexed_block##c, large,                                                 \
          (Count n, Count length, const Count starts[], MPI_Datatype old),                         \
          (n, length, starts, old),                                                                \
          INDEXED_BLOCK, .count = n, SAME(length), EACH(starts), .old = old)                       \
    ROUTE(MPI_Type_create_hindexed_block##c, large,                                                \
          (Count n, Count length, const Bytes starts[], MPI_Datatype old),                         \
          (n, length, starts, old),                                                                \
          HINDEXED_BLOCK, .in_bytes = true, n, SAME(length), EACH(starts), .old = old)             \
    ROUTE(MPI_Type_create_struct##c, large,                                                        \
          (Count n, const Count lengths[], const Bytes starts[], const MPI_Datatype types[]),      \
          (n, lengths, starts, types),                                                             \
          STRUCT, .in_bytes = true, n, EACH(lengths), EACH(starts), types, MPI_DATATYPE_NULL)      \
    ROUTE(MPI_Type_create_resized##c, large, (MPI_Datatype old, Bytes lower, Bytes extent),        \
          (old, lower, extent), RESIZED, .old = old)                                               \
    ROUTE(MPI_Type_create_subarray##c, large,                                                      \
          (int n, const Count sizes[], const Count subsizes[], const Count starts[], int order,    \
           MPI_Datatype old), (n, sizes, subsizes, starts, order, old), SUBARRAY, .old = old,      \
          subarray(GRID(), EACH(sizes), EACH(subsizes), EACH(starts)))                             \
    ROUTE(MPI_Type_create_darray##c, large,                                                        \
          (int size, int rank, int n, const Count sizes[], const int ways[], const int blocks[],   \
           const int shape[], int order, MPI_Datatype old),                                        \
          (size, rank, n, sizes, ways, blocks, shape, order, old), DARRAY, .old = old,             \
          darray(GRID(.processes = size, .rank = rank), EACH(sizes), EACH(ways), EACH(blocks),     \
                 EACH(shape)))

CONSTRUCTORS(, false, int, MPI_Aint)
ROUTE(MPI_Type_dup, false, (MPI_Datatype old), (old), DUP, .old = old)
// clang-format on

int MPI_Type_get_envelope(MPI_Datatype type, int *integers, int *addresses, int *types,
                          int *combiner)
{
    return NEXT(MPI_Type_get_envelope)(right_type(type), integers, addresses, types, combiner);
}

int MPI_Type_get_contents(MPI_Datatype type, int most_integers, int most_addresses, int most_types,
                          int integers[], MPI_Aint addresses[], MPI_Datatype types[])
{
    return NEXT(MPI_Type_get_contents)(right_type(type), most_integers, most_addresses, most_types,
                                       integers, addresses, types);
}

#if MPI_VERSION >= 4
CONSTRUCTORS(_c, true, MPI_Count, MPI_Count)

int MPI_Type_get_envelope_c(MPI_Datatype type, MPI_Count *integers, MPI_Count *addresses,
                            MPI_Count *counts, MPI_Count *types, int *combiner)
{
    return NEXT(MPI_Type_get_envelope_c)(right_type(type), integers, addresses, counts, types,
                                         combiner);
}

int MPI_Type_get_contents_c(MPI_Datatype type, MPI_Count most_integers, MPI_Count most_addresses,
                            MPI_Count most_counts, MPI_Count most_types, int integers[],
                            MPI_Aint addresses[], MPI_Count counts[], MPI_Datatype types[])
{
    return NEXT(MPI_Type_get_contents_c)(right_type(type), most_integers, most_addresses,
                                         most_counts, most_types, integers, addresses, counts,
                                         types);
}
#endif
