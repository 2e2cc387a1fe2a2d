#include "layout.h"

#include "hooks.h"

static const char *const names[MTEST_CONSTRUCTORS] = {
    "contiguous",    "vector",         "hvector", "indexed",    "hindexed",
    "indexed block", "hindexed block", "struct",  "C subarray", "Fortran subarray"};

/* The counts of MPI's constructors are ints. */
struct shape {
    int blocks, length, stride, start;
    MPI_Datatype element;
    MPI_Aint unit;
};

/* Where the constructor cannot place the first block, its element type lies that far in. */
static MPI_Datatype shifted_element(const struct shape *shape)
{
    MPI_Datatype shifted = shape->element;
    if (shape->start > 0)
        mtest_print_if_error(
            MPI_Type_create_indexed_block(1, 1, &shape->start, shape->element, &shifted));
    return shifted;
}

static int contiguous(const struct shape *shape, MPI_Datatype element, MPI_Datatype *type)
{
    if (shape->stride == shape->length)
        return MPI_Type_contiguous(shape->blocks * shape->length, element, type);
    MPI_Datatype block, padded;
    mtest_print_if_error(MPI_Type_contiguous(shape->length, element, &block));
    mtest_print_if_error(MPI_Type_create_resized(block, shape->start * shape->unit,
                                                 shape->stride * shape->unit, &padded));
    int code = MPI_Type_contiguous(shape->blocks, padded, type);
    mtest_print_if_error(MPI_Type_free(&padded));
    mtest_print_if_error(MPI_Type_free(&block));
    return code;
}

static int regular(enum mtest_constructor constructor, const struct shape *shape,
                   MPI_Datatype *type)
{
    MPI_Datatype element = shifted_element(shape);
    int code;
    if (constructor == MTEST_CONTIGUOUS)
        code = contiguous(shape, element, type);
    else if (constructor == MTEST_VECTOR)
        code = MPI_Type_vector(shape->blocks, shape->length, shape->stride, element, type);
    else
        code = MPI_Type_create_hvector(shape->blocks, shape->length, shape->stride * shape->unit,
                                       element, type);
    if (element != shape->element)
        mtest_print_if_error(MPI_Type_free(&element));
    return code;
}

static int listed(enum mtest_constructor constructor, const struct shape *shape, MPI_Datatype *type)
{
    int code, blocks = shape->blocks;
    int *lengths = MTest_Zeroed((size_t)blocks, sizeof *lengths);
    int *places = MTest_Zeroed((size_t)blocks, sizeof *places);
    MPI_Aint *offsets = MTest_Zeroed((size_t)blocks, sizeof *offsets);
    MPI_Datatype *elements = MTest_Zeroed((size_t)blocks, sizeof *elements);
    for (int i = 0; i < blocks; i++) {
        lengths[i] = shape->length;
        places[i] = shape->start + i * shape->stride;
        offsets[i] = places[i] * shape->unit;
        elements[i] = shape->element;
    }
    if (constructor == MTEST_INDEXED)
        code = MPI_Type_indexed(blocks, lengths, places, shape->element, type);
    else if (constructor == MTEST_HINDEXED)
        code = MPI_Type_create_hindexed(blocks, lengths, offsets, shape->element, type);
    else if (constructor == MTEST_INDEXED_BLOCK)
        code = MPI_Type_create_indexed_block(blocks, shape->length, places, shape->element, type);
    else if (constructor == MTEST_HINDEXED_BLOCK)
        code = MPI_Type_create_hindexed_block(blocks, shape->length, offsets, shape->element, type);
    else
        code = MPI_Type_create_struct(blocks, lengths, offsets, elements, type);
    free(elements);
    free(offsets);
    free(places);
    free(lengths);
    return code;
}

/* Each block lies in a row, or in Fortran's order a column, of its own. */
static int subarray(bool c_order, struct shape *shape, MPI_Datatype *type)
{
    int sizes[2], subsizes[2], starts[2], inner = c_order, outer = !c_order;
    if (shape->stride < shape->start + shape->length)
        shape->stride = shape->start + shape->length;
    sizes[outer] = subsizes[outer] = shape->blocks;
    starts[outer] = 0;
    sizes[inner] = shape->stride;
    subsizes[inner] = shape->length;
    starts[inner] = shape->start;
    return MPI_Type_create_subarray(2, sizes, subsizes, starts,
                                    c_order ? MPI_ORDER_C : MPI_ORDER_FORTRAN, shape->element,
                                    type);
}

static void name_type(MPI_Datatype type, const char *constructor, const struct shape *shape)
{
    char element[MPI_MAX_OBJECT_NAME] = "", name[MPI_MAX_OBJECT_NAME + 100];
    int length;
    mtest_print_if_error(MPI_Type_get_name(shape->element, element, &length));
    snprintf(name, sizeof name, "%s: %d x %d %s, stride %d, from %d", constructor, shape->blocks,
             shape->length, element, shape->stride, shape->start);
    name[MPI_MAX_OBJECT_NAME - 1] = '\0';
    mtest_print_if_error(MPI_Type_set_name(type, name));
}

MPI_Datatype mtest_layout_type(enum mtest_constructor constructor, MPI_Datatype element,
                               MTestBlocks layout, MTestBlocks *bytes)
{
    MPI_Datatype type = MPI_DATATYPE_NULL;
    int unit = 0;
    mtest_print_if_error(MPI_Type_size(element, &unit));
    struct shape shape = {(int)layout.blocks,
                          (int)layout.length,
                          (int)layout.stride,
                          (int)layout.start,
                          element,
                          unit};
    if (constructor <= MTEST_HVECTOR)
        mtest_print_if_error(regular(constructor, &shape, &type));
    else if (constructor <= MTEST_STRUCT)
        mtest_print_if_error(listed(constructor, &shape, &type));
    else
        mtest_print_if_error(subarray(constructor == MTEST_SUBARRAY_C, &shape, &type));
    mtest_print_if_error(MPI_Type_commit(&type));
    name_type(type, names[constructor], &shape);
    *bytes = (MTestBlocks){shape.blocks, shape.length * shape.unit, shape.stride * shape.unit,
                           shape.start * shape.unit};
    return type;
}
