/* Turns a recipe into constructor calls. */
#include "mtest_types.h"

/* A function that makes the call, with the types of argument of the plain or the large form. */
#define DEFINE_CONSTRUCT(name, suffix, Count, Address)                                             \
    static int name(const MTestRecipe *r, MPI_Datatype *inner, MPI_Datatype *made)                 \
    {                                                                                              \
        Count lengths[MTEST_MAX_BLOCKS], places[MTEST_MAX_BLOCKS];                                 \
        Address bytes[MTEST_MAX_BLOCKS];                                                           \
        Count sizes[MTEST_MAX_DIMENSIONS], subsizes[MTEST_MAX_DIMENSIONS];                         \
        Count starts[MTEST_MAX_DIMENSIONS];                                                        \
        int order = r->fortran_order ? MPI_ORDER_FORTRAN : MPI_ORDER_C, processes = 1;             \
        for (int i = 0; i < MTEST_MAX_BLOCKS; i++) {                                               \
            lengths[i] = r->lengths[i];                                                            \
            places[i] = (Count)r->displacements[i];                                                \
            bytes[i] = r->displacements[i];                                                        \
        }                                                                                          \
        for (int i = 0; i < MTEST_MAX_DIMENSIONS; i++) {                                           \
            sizes[i] = r->sizes[i];                                                                \
            subsizes[i] = r->subsizes[i];                                                          \
            starts[i] = r->starts[i];                                                              \
            processes *= i < r->count ? r->grid[i] : 1;                                            \
        }                                                                                          \
        switch (r->constructor) {                                                                  \
        case MTEST_CONTIGUOUS:                                                                     \
            return MPI_Type_contiguous##suffix(r->count, *inner, made);                            \
        case MTEST_VECTOR:                                                                         \
            return MPI_Type_vector##suffix(r->count, r->length, (Count)r->stride, *inner, made);   \
        case MTEST_HVECTOR:                                                                        \
            return MPI_Type_create_hvector##suffix(r->count, r->length, r->stride, *inner, made);  \
        case MTEST_INDEXED:                                                                        \
            return MPI_Type_indexed##suffix(r->count, lengths, places, *inner, made);              \
        case MTEST_HINDEXED:                                                                       \
            return MPI_Type_create_hindexed##suffix(r->count, lengths, bytes, *inner, made);       \
        case MTEST_INDEXED_BLOCK:                                                                  \
            return MPI_Type_create_indexed_block##suffix(r->count, r->length, places, *inner,      \
                                                         made);                                    \
        case MTEST_HINDEXED_BLOCK:                                                                 \
            return MPI_Type_create_hindexed_block##suffix(r->count, r->length, bytes, *inner,      \
                                                          made);                                   \
        case MTEST_STRUCT:                                                                         \
            return MPI_Type_create_struct##suffix(r->count, lengths, bytes, inner, made);          \
        case MTEST_SUBARRAY:                                                                       \
            return MPI_Type_create_subarray##suffix(r->count, sizes, subsizes, starts, order,      \
                                                    *inner, made);                                 \
        case MTEST_DARRAY:                                                                         \
            return MPI_Type_create_darray##suffix(processes, r->rank, r->count, sizes,             \
                                                  r->distributions, r->dargs, r->grid, order,      \
                                                  *inner, made);                                   \
        case MTEST_RESIZED:                                                                        \
            return MPI_Type_create_resized##suffix(*inner, r->lb, r->extent, made);                \
        default:                                                                                   \
            return MPI_Type_dup(*inner, made);                                                     \
        }                                                                                          \
    }

DEFINE_CONSTRUCT(construct_plain, , int, MPI_Aint)
#ifdef HAVE_MPI_TYPE_CONTIGUOUS_C
DEFINE_CONSTRUCT(construct_large, _c, MPI_Count, MPI_Count)
#else
#define construct_large construct_plain
#endif

static MPI_Datatype build(const MTestType *type)
{
    const MTestRecipe *recipe = &type->recipe;
    MPI_Datatype inner[MTEST_MAX_BLOCKS], made = MPI_DATATYPE_NULL;
    if (recipe->constructor == MTEST_NAMED)
        return recipe->basic->handle;
    for (int i = 0; i < MTEST_MAX_BLOCKS; i++)
        inner[i] = recipe->inner[i] ? build(recipe->inner[i]) : MPI_DATATYPE_NULL;
    MTEST_CALL((recipe->large ? construct_large : construct_plain)(recipe, inner, &made));
    for (int i = 0; i < MTEST_MAX_BLOCKS && recipe->inner[i]; i++)
        MTest_ReleaseType(recipe->inner[i], &inner[i]);
    return made;
}

MPI_Datatype MTest_CommitType(const MTestType *type)
{
    MPI_Datatype handle = build(type);
    if (type->recipe.constructor != MTEST_NAMED)
        MTEST_CALL(MPI_Type_commit(&handle));
    return handle;
}

void MTest_ReleaseType(const MTestType *type, MPI_Datatype *handle)
{
    if (type->recipe.constructor != MTEST_NAMED)
        MTEST_CALL(MPI_Type_free(handle));
}
