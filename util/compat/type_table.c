/* dtypes.h: a table of datatypes, each with data to send and a buffer to receive it. */
#include "dtypes.h"

#include "hooks.h"
#include "layout.h"

enum { CAPACITY = 70, PREDEFINED_COUNT = 10, DERIVED_COUNT = 3 };

struct table {
    MPI_Datatype *types;
    void **in, **out;
    int *counts, *bytes;
    int rows, capacity;
};

static bool basic_only;

void MTestDatatype2BasicOnly(void)
{
    basic_only = true;
}

void MTestDatatype2Allocate(MPI_Datatype **types, void ***in, void ***out, int **counts,
                            int **bytes, int *rows)
{
    *types = MTest_Zeroed(CAPACITY, sizeof **types);
    *in = MTest_Zeroed(CAPACITY, sizeof **in);
    *out = MTest_Zeroed(CAPACITY, sizeof **out);
    *counts = MTest_Zeroed(CAPACITY, sizeof **counts);
    *bytes = MTest_Zeroed(CAPACITY, sizeof **bytes);
    *rows = CAPACITY;
}

/* `data` says which bytes of one item are transferred. They get values other than zero. */
static void add_row(struct table *table, MPI_Datatype type, int count, MTestBlocks data)
{
    MPI_Aint lower_bound, extent = 0;
    mtest_print_if_error(MPI_Type_get_extent(type, &lower_bound, &extent));
    int row = table->rows++;
    size_t size = (size_t)((count - 1) * extent + data.start + data.blocks * data.stride);
    unsigned char *in = MTest_Zeroed(1, size);
    unsigned serial = (unsigned)row;
    for (int item = 0; item < count; item++)
        for (MPI_Aint block = 0; block < data.blocks; block++)
            for (MPI_Aint i = 0; i < data.length; i++)
                in[item * extent + data.start + block * data.stride + i] = serial++ % 251 + 1;
    table->types[row] = type;
    table->in[row] = in;
    table->out[row] = MTest_Zeroed(1, size);
    table->counts[row] = count;
    table->bytes[row] = (int)size;
}

static void add_predefined(struct table *table)
{
    /* Any padding of these comes after all their data. */
    const MPI_Datatype types[] = {MPI_CHAR,          MPI_SIGNED_CHAR, MPI_UNSIGNED_CHAR,
                                  MPI_BYTE,          MPI_SHORT,       MPI_UNSIGNED_SHORT,
                                  MPI_INT,           MPI_UNSIGNED,    MPI_LONG,
                                  MPI_UNSIGNED_LONG, MPI_LONG_LONG,   MPI_UNSIGNED_LONG_LONG,
                                  MPI_FLOAT,         MPI_DOUBLE,      MPI_2INT,
                                  MPI_FLOAT_INT,     MPI_LONG_INT,    MPI_DOUBLE_INT};
    for (size_t i = 0; i < MTEST_COUNT(types) && table->rows < table->capacity; i++) {
        int size = 0;
        mtest_print_if_error(MPI_Type_size(types[i], &size));
        add_row(table, types[i], PREDEFINED_COUNT, (MTestBlocks){1, size, size, 0});
    }
}

static void add_derived(struct table *table)
{
    const struct {
        MPI_Datatype element;
        MTestBlocks layout;
    } kinds[] = {{MPI_CHAR, {5, 3, 7, 1}},
                 {MPI_SHORT, {4, 2, 2, 0}},
                 {MPI_INT, {10, 1, 3, 0}},
                 {MPI_DOUBLE, {3, 4, 9, 2}}};
    for (size_t i = 0; i < MTEST_COUNT(kinds); i++)
        for (int constructor = 0; constructor < MTEST_CONSTRUCTORS; constructor++) {
            if (table->rows >= table->capacity)
                return;
            MTestBlocks data;
            MPI_Datatype type =
                mtest_layout_type(constructor, kinds[i].element, kinds[i].layout, &data);
            add_row(table, type, DERIVED_COUNT, data);
        }
}

void MTestDatatype2Generate(MPI_Datatype *types, void **in, void **out, int *counts, int *bytes,
                            int *rows)
{
    struct table table = {types, in, out, counts, bytes, 0, *rows};
    add_predefined(&table);
    if (!basic_only)
        add_derived(&table);
    *rows = table.rows;
}

int MTestDatatype2Check(void *in, void *out, int bytes)
{
    const unsigned char *sent = in, *received = out;
    for (int i = 0; i < bytes; i++)
        if (sent[i] != received[i])
            return i + 1;
    return 0;
}

int MTestDatatype2CheckAndPrint(void *in, void *out, int bytes, char *name, int row)
{
    const unsigned char *sent = in, *received = out;
    int place = MTestDatatype2Check(in, out, bytes);
    if (place > 0)
        fprintf(stderr, "Type %d (%s), byte %d of %d: expected 0x%02x, got 0x%02x\n", row, name,
                place - 1, bytes, sent[place - 1], received[place - 1]);
    return place;
}

void MTestDatatype2Free(MPI_Datatype *types, void **in, void **out, int *counts, int *bytes,
                        int rows)
{
    for (int row = 0; row < rows; row++) {
        if (types[row] != MPI_DATATYPE_NULL && !MTestIsBasicDtype(types[row]))
            mtest_print_if_error(MPI_Type_free(&types[row]));
        free(in[row]);
        free(out[row]);
    }
    free(types);
    free(in);
    free(out);
    free(counts);
    free(bytes);
}
