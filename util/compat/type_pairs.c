/* MPICH 3.2's sequence of pairs of datatypes with matching signatures. */
#include "hooks.h"
#include "layout.h"

#include <limits.h>

enum { PREDEFINED_PAIRS = 9, MAX_PRINTED_BYTES = 9, UNWRITTEN = 0xff };

/* The stride is in block lengths. */
static const struct {
    int stride;
    bool few_blocks, shifted;
} shapes[] = {{2, true, false}, {2, false, false}, {10, true, false}, {10, false, false},
              {2, true, true},  {1, false, false}, {1, true, true}};

enum { SHAPES = MTEST_COUNT(shapes) };

enum { FULL, MIN, BASIC };

/* A level takes `constructors` of them, every `spacing`th from `first` on. */
static const struct level {
    const char *name;
    int constructors, first, spacing;
} levels[] = {
    [FULL] = {"full", MTEST_CONSTRUCTORS, 0, 1},
    [MIN] = {"min", 2, MTEST_VECTOR, MTEST_INDEXED - MTEST_VECTOR},
    [BASIC] = {"basic", 0, 0, 0},
};

/* Null between passes, unless the test has chosen the next one's. */
static const struct level *level;
static int cursor;

static unsigned char pattern(MPI_Aint position)
{
    return (unsigned char)(0xff ^ (position & 0xff));
}

static void *blank_buffer(MTestDatatype *type)
{
    const MTestBlocks *data = &type->mtest_blocks;
    /* At least the lower bound plus the extent, which tests expose as a window. */
    size_t size = (size_t)(data->start + data->blocks * data->stride);
    if (!type->buf)
        type->buf = MTest_Zeroed(1, size);
    return memset(type->buf, UNWRITTEN, size);
}

static void *fill_buffer(MTestDatatype *type)
{
    const MTestBlocks data = type->mtest_blocks;
    unsigned char *buffer = blank_buffer(type);
    for (MPI_Aint block = 0; block < data.blocks; block++)
        for (MPI_Aint i = 0; i < data.length; i++)
            buffer[data.start + block * data.stride + i] = pattern(block * data.length + i);
    return buffer;
}

static int check_buffer(MTestDatatype *type)
{
    const MTestBlocks data = type->mtest_blocks;
    const unsigned char *buffer = type->buf;
    int wrong = 0;
    for (MPI_Aint block = 0; buffer && block < data.blocks; block++)
        for (MPI_Aint i = 0; i < data.length && wrong < INT_MAX; i++) {
            MPI_Aint offset = data.start + block * data.stride + i;
            unsigned char expected = pattern(block * data.length + i);
            if (buffer[offset] != expected && wrong++ < MAX_PRINTED_BYTES && type->printErrors)
                printf("Data expected = %x but got p[%ld] = %x\n", expected, (long)offset,
                       buffer[offset]);
        }
    if (wrong > 0)
        fflush(stdout);
    return wrong;
}

static void *free_buffer(MTestDatatype *type)
{
    free(type->buf);
    type->buf = NULL;
    return NULL;
}

static MTestDatatype plain(MPI_Datatype datatype, MPI_Aint count)
{
    int size = 0;
    mtest_print_if_error(MPI_Type_size(datatype, &size));
    return (MTestDatatype){.datatype = datatype,
                           .count = count,
                           .isBasic = 1,
                           .InitBuf = blank_buffer,
                           .FreeBuf = free_buffer,
                           .CheckBuf = check_buffer,
                           .mtest_blocks = {1, count * size, count * size, 0}};
}

static void make_derived_pair(int index, MPI_Aint count, MTestDatatype *derived,
                              MTestDatatype *doubles)
{
    MPI_Aint side = count < 2 ? 1 : count < 64 ? 2 : 64;
    MPI_Aint other_side = count < 1 ? 1 : (count + side - 1) / side;
    int shape = index % SHAPES, constructor = level->first + index / SHAPES * level->spacing;
    MTestBlocks layout;
    layout.blocks = shapes[shape].few_blocks ? side : other_side;
    layout.length = shapes[shape].few_blocks ? other_side : side;
    layout.stride = layout.length * shapes[shape].stride;
    layout.start = shapes[shape].shifted ? side / 2 : 0;

    *doubles = plain(MPI_DOUBLE, side * other_side);
    *derived = plain(MPI_DOUBLE, 1);
    derived->isBasic = 0;
    derived->datatype = mtest_layout_type(constructor, MPI_DOUBLE, layout, &derived->mtest_blocks);
}

static const struct level *default_level(void)
{
    static bool warned;
    const char *name = getenv("MPITEST_DATATYPE_TEST_LEVEL");
    if (!name || !*name)
        return &levels[FULL];
    for (size_t i = 0; i < MTEST_COUNT(levels); i++)
        if (strcmp(name, levels[i].name) == 0)
            return &levels[i];
    if (!warned)
        fprintf(stderr, "Warning: %s not valid for MPITEST_DATATYPE_TEST_LEVEL\n", name);
    warned = true;
    return &levels[FULL];
}

int MTestGetDatatypes(MTestDatatype *send, MTestDatatype *recv, MPI_Aint count)
{
    const MPI_Datatype predefined[PREDEFINED_PAIRS] = {MPI_INT,      MPI_DOUBLE, MPI_FLOAT_INT,
                                                       MPI_SHORT,    MPI_LONG,   MPI_CHAR,
                                                       MPI_UINT64_T, MPI_FLOAT,  MPI_BYTE};
    if (!level)
        level = default_level();
    int index = cursor - PREDEFINED_PAIRS, per_side = level->constructors * SHAPES;
    if (index >= 2 * per_side) {
        MTestResetDatatypes();
        level = NULL;
        return 0;
    }
    if (index < 0)
        *send = *recv = plain(predefined[cursor], count);
    else if (index < per_side)
        make_derived_pair(index, count, send, recv);
    else
        make_derived_pair(index - per_side, count, recv, send);
    send->InitBuf = fill_buffer;
    return ++cursor;
}

void MTestFreeDatatype(MTestDatatype *type)
{
    type->FreeBuf(type);
    if (!type->isBasic && type->datatype != MPI_DATATYPE_NULL)
        mtest_print_if_error(MPI_Type_free(&type->datatype));
}

int MTestCheckRecv(MPI_Status *status, MTestDatatype *type)
{
    if (status && status != MPI_STATUS_IGNORE) {
        int count = MPI_UNDEFINED;
        mtest_print_if_error(MPI_Get_count(status, type->datatype, &count));
        if (count != type->count)
            return 1;
    }
    return type->CheckBuf(type) != 0;
}

const char *MTestGetDatatypeName(MTestDatatype *type)
{
    static char names[4][MPI_MAX_OBJECT_NAME];
    static size_t calls;
    char *name = names[calls++ % MTEST_COUNT(names)];
    int length;
    mtest_print_if_error(MPI_Type_get_name(type->datatype, name, &length));
    return name;
}

static void choose_level(int choice)
{
    if (cursor == 0)
        level = &levels[choice];
    else
        printf("Warning: the datatype level cannot change to %s during a pass\n",
               levels[choice].name);
}

void MTestInitFullDatatypes(void)
{
    choose_level(FULL);
}

void MTestInitMinDatatypes(void)
{
    choose_level(MIN);
}

void MTestInitBasicDatatypes(void)
{
    choose_level(BASIC);
}

void MTestResetDatatypes(void)
{
    cursor = 0;
}

int MTestGetDatatypeIndex(void)
{
    return cursor;
}
