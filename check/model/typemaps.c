/* The flattener against type maps worked out from the standard's definitions, and the generator
 * against its promises. */
#include "model/mtest_data.h"

static const char rule[] = "the model follows MPI-5.0 5.1";

#define TYPE(...) MTest_Type((MTestRecipe){__VA_ARGS__})

static MTestType *named(MPI_Datatype handle)
{
    return MTest_NamedType(MTest_Basic(handle));
}

/* {(int32, 0), (int8, 4)}, padded to 8 bytes. */
static MTestType *record(void)
{
    return TYPE(MTEST_STRUCT, .count = 2, .lengths = {1, 1}, .displacements = {0, 4},
                .inner = {named(MPI_INT32_T), named(MPI_INT8_T)});
}

/* {(lb, -3), (int8, 0), (ub, 6)} */
static MTestType *marked(void)
{
    return TYPE(MTEST_RESIZED, .lb = -3, .extent = 9, .inner = {named(MPI_INT8_T)});
}

static MTestType *byte_array(MTestRecipe recipe)
{
    recipe.inner[0] = named(MPI_INT8_T);
    return MTest_Type(recipe);
}

static void check(const char *description, MTestType *type, const char *offsets, MPI_Aint size,
                  MPI_Aint lb, MPI_Aint extent)
{
    char text[200] = "";
    if (MTest_Case("%s", description)) {
        for (size_t i = 0; i < type->entries; i++)
            snprintf(text + strlen(text), sizeof text - strlen(text), "%s%ld", i ? " " : "",
                     (long)type->map[i].offset);
        MTEST_CHECK_STR(text, offsets, rule);
        MTEST_CHECK_INT(type->size, size, rule);
        MTEST_CHECK_INT(type->lb, lb, rule);
        MTEST_CHECK_INT(type->extent, extent, rule);
    }
    MTest_FreeType(type);
}

static void check_blocks(void)
{
    check("padded", record(), "0 4", 5, 0, 8);
    check("pair", named(MPI_SHORT_INT), "0", sizeof(short) + sizeof(int), 0, 2 * sizeof(int));
    check("dup", TYPE(MTEST_DUP, .inner = {marked()}), "0", 1, -3, 9);
    check("contiguous", TYPE(MTEST_CONTIGUOUS, .count = 2, .inner = {record()}), "0 4 8 12", 10, 0,
          16);
    check("vector", TYPE(MTEST_VECTOR, .count = 2, .length = 2, .stride = -3, .inner = {record()}),
          "0 4 8 12 -24 -20 -16 -12", 20, -24, 40);
    check("hvector",
          TYPE(MTEST_HVECTOR, .count = 2, .length = 1, .stride = 12, .inner = {record()}),
          "0 4 12 16", 10, 0, 20);
    check("indexed",
          TYPE(MTEST_INDEXED, .count = 3, .lengths = {2, 0, 1}, .displacements = {4, 99, 1},
               .inner = {named(MPI_INT16_T)}),
          "8 10 2", 6, 2, 10);
    check("hindexed",
          TYPE(MTEST_HINDEXED, .count = 2, .lengths = {1, 2}, .displacements = {20, 0},
               .inner = {marked()}),
          "20 0 9", 3, -3, 29);
    check("indexed_block",
          TYPE(MTEST_INDEXED_BLOCK, .count = 2, .length = 2, .displacements = {3, -1},
               .inner = {named(MPI_INT32_T)}),
          "12 16 -4 0", 16, -4, 24);
    check("hindexed_block",
          TYPE(MTEST_HINDEXED_BLOCK, .count = 2, .length = 2, .displacements = {6, 0},
               .inner = {named(MPI_INT16_T)}),
          "6 8 0 2", 8, 0, 10);
    check("markers outrank entries",
          TYPE(MTEST_STRUCT, .count = 2, .lengths = {1, 1}, .displacements = {0, 40},
               .inner = {marked(), named(MPI_INT32_T)}),
          "0 40", 5, -3, 9);
    check("empty member",
          TYPE(MTEST_STRUCT, .count = 2, .lengths = {1, 1}, .displacements = {0, 40},
               .inner = {named(MPI_INT16_T),
                         TYPE(MTEST_VECTOR, .count = 2, .stride = 5, .inner = {record()})}),
          "0", 2, 0, 2);
}

static void check_arrays(void)
{
    MTestRecipe part = {MTEST_SUBARRAY, .count = 2, .sizes = {3, 4}, .subsizes = {2, 2},
                        .starts = {1, 2}};
    check("subarray", byte_array(part), "6 7 10 11", 4, 0, 12);
    part.fortran_order = true;
    check("Fortran subarray", byte_array(part), "7 8 10 11", 4, 0, 12);

    /* Rank 3 is at (1, 0) in the grid: rows 2 and 3, columns 0, 1 and 6. */
    MTestRecipe share = {MTEST_DARRAY,
                         .count = 2,
                         .sizes = {4, 7},
                         .distributions = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC},
                         .dargs = {MPI_DISTRIBUTE_DFLT_DARG, 2},
                         .grid = {2, 3},
                         .rank = 3};
    check("darray", byte_array(share), "14 15 20 21 22 27", 6, 0, 28);
    share.fortran_order = true;
    check("Fortran darray", byte_array(share), "2 3 6 7 26 27", 6, 0, 28);
}

static void check_column(void)
{
    char text[100];
    MTestType *column = TYPE(
        MTEST_RESIZED, .extent = 1,
        .inner = {byte_array((MTestRecipe){MTEST_VECTOR, .count = 2, .length = 1, .stride = 3})});
    MTestType *byte = named(MPI_INT8_T);
    MTest_DescribeType(column, text, sizeof text);
    MTEST_CHECK_STR(text, "resized(vector(2, 1, 3, MPI_INT8_T), 0, 1)", rule);
    MTest_DescribeType(column, text, 5);
    MTEST_CHECK_STR(text, "resi", rule);
    MTEST_CHECK_INT(column->true_extent, 4, rule);
    MTEST_CHECK(!MTest_Overlaps(column, 3), rule);
    MTEST_CHECK(MTest_Overlaps(column, 4), rule);

    MTestData row = MTest_Data(byte, 4), columns = MTest_Data(column, 2);
    memcpy(row.address, "abcd", 4);
    MTest_ReduceData(MTEST_REPLACE, &row, &columns);
    MTEST_CHECK_UINT(columns.size, 5, rule);
    MTEST_CHECK_BYTES(columns.address, ((unsigned char[]){'a', 'c', MTEST_POISON, 'b', 'd'}), 5,
                      rule);
    MTEST_FREE_DATA(row, rule);
    MTEST_FREE_DATA(columns, rule);
    MTest_FreeType(column);
    MTest_FreeType(byte);
}

static void check_drawn(MTestRandom *random, MTestConstructor constructor)
{
    const MTestTypeOptions options = {{MTest_Basic(MPI_INT8_T), MTest_Basic(MPI_DOUBLE)},
                                      constructor,
                                      .depth = 3,
                                      .features = MTEST_OVERLAP - 1,
                                      .entries = 48};
    MTestType *type = MTest_RandomType(random, &options);
    MTEST_CHECK_INT(type->recipe.constructor, constructor, rule);
    MTEST_CHECK_UINT(options.entries % type->entries, 0, rule);
    for (size_t i = 0; i < options.entries; i++) {
        MTestEntry entry = MTest_Entry(type, i);
        MTEST_CHECK_PTR(entry.basic, options.signature[i % 2], rule);
        MTEST_CHECK_INT(entry.offset % (MPI_Aint)entry.basic->alignment, 0, rule);
        for (size_t j = 0; j < options.entries; j++) {
            MPI_Aint distance = MTest_Entry(type, j).offset - entry.offset;
            MTEST_CHECK(i == j || distance < 0 || distance >= (MPI_Aint)entry.basic->extent, rule);
        }
    }
    MTest_FreeType(type);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    check_blocks();
    check_arrays();
    if (MTest_Case("interleaved items"))
        check_column();
    if (MTest_Case("drawn types")) {
        MTestRandom random = MTest_Random(0);
        for (int round = 0; round < 20; round++)
            for (MTestConstructor outermost = MTEST_DUP; outermost < MTEST_CONSTRUCTORS;
                 outermost++)
                check_drawn(&random, outermost);
    }
    return MTest_Done();
}
