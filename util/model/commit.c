/* Turns a recipe into constructor calls. */
#include "mtest_types.h"

static int order_of(const MTestRecipe *recipe)
{
    return recipe->fortran_order ? MPI_ORDER_FORTRAN : MPI_ORDER_C;
}

static int construct(const MTestRecipe *r, MPI_Datatype *inner, MPI_Datatype *made)
{
    int places[MTEST_MAX_BLOCKS], processes = 1;
    for (int i = 0; i < MTEST_MAX_BLOCKS; i++)
        places[i] = (int)r->displacements[i];

    switch (r->constructor) {
    case MTEST_CONTIGUOUS:
        return MPI_Type_contiguous(r->count, *inner, made);
    case MTEST_VECTOR:
        return MPI_Type_vector(r->count, r->length, (int)r->stride, *inner, made);
    case MTEST_HVECTOR:
        return MPI_Type_create_hvector(r->count, r->length, r->stride, *inner, made);
    case MTEST_INDEXED:
        return MPI_Type_indexed(r->count, r->lengths, places, *inner, made);
    case MTEST_HINDEXED:
        return MPI_Type_create_hindexed(r->count, r->lengths, r->displacements, *inner, made);
    case MTEST_INDEXED_BLOCK:
        return MPI_Type_create_indexed_block(r->count, r->length, places, *inner, made);
    case MTEST_HINDEXED_BLOCK:
        return MPI_Type_create_hindexed_block(r->count, r->length, r->displacements, *inner, made);
    case MTEST_STRUCT:
        return MPI_Type_create_struct(r->count, r->lengths, r->displacements, inner, made);
    case MTEST_SUBARRAY:
        return MPI_Type_create_subarray(r->count, r->sizes, r->subsizes, r->starts, order_of(r),
                                        *inner, made);
    case MTEST_DARRAY:
        for (int i = 0; i < r->count; i++)
            processes *= r->grid[i];
        return MPI_Type_create_darray(processes, r->rank, r->count, r->sizes, r->distributions,
                                      r->dargs, r->grid, order_of(r), *inner, made);
    case MTEST_RESIZED:
        return MPI_Type_create_resized(*inner, r->lb, r->extent, made);
    default:
        return MPI_Type_dup(*inner, made);
    }
}

static MPI_Datatype build(const MTestType *type)
{
    const MTestRecipe *recipe = &type->recipe;
    MPI_Datatype inner[MTEST_MAX_BLOCKS], made = MPI_DATATYPE_NULL;
    if (recipe->constructor == MTEST_NAMED)
        return recipe->basic->handle;
    for (int i = 0; i < MTEST_MAX_BLOCKS; i++)
        inner[i] = recipe->inner[i] ? build(recipe->inner[i]) : MPI_DATATYPE_NULL;
    MTEST_CALL(construct(recipe, inner, &made));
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
