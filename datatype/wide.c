/* Long lists of blocks, many dimensions and deep nesting. The maps are worked out here, since the
 * model's recipes stop short of these. */
#include "families.h"

enum { MAX_ENTRIES = 20000, DIMENSIONS = 6 };

/* A type of ints. Its bounds are those of its entries, or 0 and `extent` if that is given. */
typedef struct {
    MTestEntry map[MAX_ENTRIES];
    size_t entries;
    MPI_Aint extent;
} Layout;

static void add(Layout *layout, MPI_Count index)
{
    layout->map[layout->entries++] =
        (MTestEntry){MTest_Basic(MPI_INT), (MPI_Aint)(index * (MPI_Count)sizeof(int))};
}

static void check_layout(MPI_Datatype handle, Layout *layout, Form form)
{
    MPI_Aint unit = sizeof(int), low = layout->map->offset, high = low;
    for (size_t i = 0; i < layout->entries; i++) {
        low = layout->map[i].offset < low ? layout->map[i].offset : low;
        high = layout->map[i].offset > high ? layout->map[i].offset : high;
    }
    MTestType type = {.map = layout->map,
                      .entries = layout->entries,
                      .size = (MPI_Aint)layout->entries * unit,
                      .true_lb = low,
                      .true_extent = high + unit - low,
                      .alignment = unit};
    type.lb = layout->extent ? 0 : low;
    type.extent = layout->extent ? layout->extent : type.true_extent;
    handle = committed(handle);
    check_measures(handle, &type);
    check_packing(handle, &type, layout->entries < 1000 ? 2 : 1, form, MPI_COMM_WORLD, 1);
    release(handle);
    free(layout);
}

static void check_call(const Call *call, Layout *layout, Form form)
{
    MPI_Datatype handle = construct(call, form);
    MPI_Datatype *inner = check_contents(handle, call, form, form, 0);
    if (inner)
        MTEST_CHECK_BYTES(inner, call->types,
                          (size_t)plain_envelope(call).datatypes * sizeof *inner,
                          "MPI-5.0 5.1.13: a predefined type is returned as itself");
    free(inner);
    check_layout(handle, layout, form);
}

/* Block i lies in slot 7i modulo their number, or in slot i. Some blocks fill their slot. */
static void check_list(MTestConstructor how, int blocks, int hop, Form form, MTestRandom *random)
{
    enum { SLOT = 3 };
    bool one_length = how == MTEST_INDEXED_BLOCK || how == MTEST_HINDEXED_BLOCK;
    MPI_Count unit = how == MTEST_INDEXED || how == MTEST_INDEXED_BLOCK ? 1 : sizeof(int);
    MPI_Count *numbers = MTest_Zeroed(2 * (size_t)blocks + 1, sizeof *numbers);
    MPI_Count *places = numbers + 1 + (one_length ? 1 : blocks);
    MPI_Datatype *types = MTest_Zeroed((size_t)blocks, sizeof *types);
    Layout *layout = MTest_Zeroed(1, sizeof *layout);
    MTest_Detail("%s%s of %d blocks, hopping by %d", MTest_ConstructorName(how), form_suffix(form),
                 blocks, hop);
    numbers[0] = blocks;
    for (int i = 0; i < blocks; i++) {
        int length = one_length ? 2 : MTest_RandomInt(random, i == 0, SLOT);
        int start = SLOT * (i * hop % blocks) + MTest_RandomInt(random, 0, SLOT - length);
        numbers[one_length ? 1 : 1 + i] = length;
        places[i] = start * unit;
        types[i] = MPI_INT;
        for (int j = 0; j < length; j++)
            add(layout, start + j);
    }
    check_call(&(Call){how, numbers, types}, layout, form);
    free(types);
    free(numbers);
}

static void check_lists(MTestConstructor how)
{
    static const int blocks[] = {8, 9, 17, 33, 65, 129, 257, 1025, 4100};
    MTestRandom random = MTest_Random(how);
    for (size_t i = 0; i < MTEST_COUNT(blocks); i++)
        for (int form = PLAIN; form < FORMS; form++)
            check_list(how, blocks[i], (i + (size_t)form) % 2 ? 7 : 1, form, &random);
}

/* Members of all kinds, each in a slot of its own. Every fifth is a derived type. */
static void check_members(int members, Form form, MTestRandom *random)
{
    enum { SLOT = 32 };
    static const char rule[] = "MPI-5.0 5.1.13: the types returned are equivalent to those given";
    const MPI_Datatype handles[] = {MPI_DOUBLE, MPI_CHAR, MPI_SHORT, MPI_INT, MPI_FLOAT};
    MPI_Count *numbers = MTest_Zeroed(2 * (size_t)members + 1, sizeof *numbers);
    MPI_Datatype *types = MTest_Zeroed((size_t)members, sizeof *types);
    MTestType type = {.map = MTest_Zeroed(2 * (size_t)members, sizeof *type.map),
                      .alignment = (MPI_Aint)MTest_Basic(MPI_DOUBLE)->alignment};
    MTest_Detail("struct%s of %d members", form_suffix(form), members);
    numbers[0] = members;
    for (int i = 0; i < members; i++) {
        const MTestBasic *basic = MTest_Basic(handles[i ? MTest_RandomInt(random, 0, 4) : 0]);
        const MPI_Aint unit = (MPI_Aint)basic->extent, step = i % 5 == 4 ? 2 * unit : unit;
        const int entries = i % 5 == 4 ? 2 : MTest_RandomInt(random, 1, 2);
        types[i] =
            i % 5 == 4
                ? construct(&(Call){MTEST_VECTOR, (MPI_Count[]){2, 1, 2}, &basic->handle}, form)
                : basic->handle;
        numbers[1 + i] = i % 5 == 4 ? 1 : entries;
        numbers[1 + members + i] = i * SLOT;
        for (int j = 0; j < entries; j++)
            type.map[type.entries++] = (MTestEntry){basic, i * SLOT + j * step};
        type.size += entries * unit;
        type.true_extent = type.map[type.entries - 1].offset + unit;
    }
    type.extent = (type.true_extent + type.alignment - 1) / type.alignment * type.alignment;

    const Call call = {MTEST_STRUCT, numbers, types};
    MPI_Datatype handle = committed(construct(&call, form));
    MPI_Datatype *inner = check_contents(handle, &call, form, form, 0);
    for (int i = 0; inner && i < members; i++)
        if (i % 5 == 4) {
            MTEST_CHECK_INT(size_of(inner[i], PLAIN), size_of(types[i], PLAIN), rule);
            release(inner[i]);
        } else {
            MTEST_CHECK(inner[i] == types[i], rule);
        }
    for (int i = 4; i < members; i += 5)
        release(types[i]);
    check_measures(handle, &type);
    check_packing(handle, &type, 2, form, MPI_COMM_WORLD, 1);
    release(handle);
    free(inner);
    free(type.map);
    free(types);
    free(numbers);
}

static void check_long_structures(void)
{
    MTestRandom random = MTest_Random(0);
    for (int members = 4; members <= 1024; members *= 2)
        for (int form = PLAIN; form < FORMS; form++)
            check_members(members + 3, form, &random);
}

/* Both kinds of array take, in each dimension, some of the indices. */
typedef struct {
    int count, sizes[DIMENSIONS];
    bool takes[DIMENSIONS][8], fortran_order;
} Array;

static Layout *layout_of(const Array *array)
{
    Layout *layout = MTest_Zeroed(1, sizeof *layout);
    int cells = 1;
    for (int d = 0; d < array->count; d++)
        cells *= array->sizes[d];
    for (int cell = 0; cell < cells; cell++) {
        bool taken = true;
        for (int i = 0, rest = cell; i < array->count; i++) {
            int d = array->fortran_order ? i : array->count - 1 - i;
            taken &= array->takes[d][rest % array->sizes[d]];
            rest /= array->sizes[d];
        }
        if (taken)
            add(layout, cell);
    }
    layout->extent = cells * (MPI_Aint)sizeof(int);
    return layout;
}

static void draw_subarray(Array *array, MPI_Count *numbers, MTestRandom *random)
{
    int n = array->count;
    numbers[0] = n;
    for (int d = 0; d < n; d++) {
        int size = array->sizes[d], length = MTest_RandomInt(random, 1, size);
        int start = MTest_RandomInt(random, 0, size - length);
        numbers[1 + d] = size;
        numbers[1 + n + d] = length;
        numbers[1 + 2 * n + d] = start;
        for (int i = start; i < start + length; i++)
            array->takes[d][i] = true;
    }
    numbers[1 + 3 * n] = array->fortran_order ? MPI_ORDER_FORTRAN : MPI_ORDER_C;
}

/* Every process gets at least one whole block of a cyclic dimension. */
static void draw_darray(Array *array, MPI_Count *numbers, MTestRandom *random)
{
    const int distributions[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
    int n = array->count;
    numbers[0] = 1;
    numbers[1] = 0;
    numbers[2] = n;
    for (int d = 0; d < n; d++) {
        int size = array->sizes[d], how = distributions[MTest_RandomInt(random, 0, 2)];
        int processes = how == MPI_DISTRIBUTE_NONE ? 1 : 2,
            place = MTest_RandomInt(random, 0, processes - 1);
        int block =
            how == MPI_DISTRIBUTE_CYCLIC ? MTest_RandomInt(random, 1, size / 2) : (size + 1) / 2;
        numbers[0] *= processes;
        numbers[1] = numbers[1] * processes + place;
        numbers[3 + d] = size;
        numbers[3 + n + d] = how;
        numbers[3 + 2 * n + d] = how == MPI_DISTRIBUTE_CYCLIC ? block : MPI_DISTRIBUTE_DFLT_DARG;
        numbers[3 + 3 * n + d] = processes;
        for (int i = 0; i < size; i++)
            array->takes[d][i] = i / block % processes == place;
    }
    numbers[3 + 4 * n] = array->fortran_order ? MPI_ORDER_FORTRAN : MPI_ORDER_C;
}

static void check_arrays(MTestConstructor how)
{
    MTestRandom random = MTest_Random(how);
    MPI_Datatype old = MPI_INT;
    for (int round = 0; round < 48; round++) {
        Array array = {.count = 3 + round / 4 % (DIMENSIONS - 2), .fortran_order = round % 2};
        MPI_Count numbers[4 * DIMENSIONS + 4];
        for (int d = 0; d < array.count; d++)
            array.sizes[d] = MTest_RandomInt(&random, 3, array.count < 5 ? 7 : 4);
        (how == MTEST_SUBARRAY ? draw_subarray : draw_darray)(&array, numbers, &random);
        MTest_Detail("round %d, %d dimensions", round, array.count);
        check_call(&(Call){how, numbers, &old}, layout_of(&array), round / 2 % FORMS);
    }
}

/* The argument of a dimension that is not distributed is ignored. The standard's example has 0. */
static void check_ignored_argument(int argument, Form form)
{
    const int none = MPI_DISTRIBUTE_NONE, cyclic = MPI_DISTRIBUTE_CYCLIC;
    const MPI_Count numbers[] = {2, 1, 2, 3, 4, none, cyclic, argument, 1, 1, 2, MPI_ORDER_C};
    const Array array = {2, {3, 4}, {{true, true, true}, {false, true, false, true}}, false};
    check_call(&(Call){MTEST_DARRAY, numbers, (MPI_Datatype[]){MPI_INT}}, layout_of(&array), form);
}

/* Each level is a structure of the level below and, after a gap, one more int. */
static void check_depth(int depth, Form form)
{
    Layout *layout = MTest_Zeroed(1, sizeof *layout);
    MPI_Datatype handle = MPI_INT;
    MTest_Detail("%d levels", depth);
    add(layout, 0);
    for (int level = 1; level <= depth; level++) {
        MPI_Count numbers[] = {2, 1, 1, 0, 2 * level * (MPI_Count)sizeof(int)};
        MPI_Datatype members[] = {handle, MPI_INT};
        handle = construct(&(Call){MTEST_STRUCT, numbers, members}, form);
        if (level > 1)
            release(*members);
        add(layout, 2 * level);
    }
    check_layout(handle, layout, form);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (MTestConstructor how = MTEST_INDEXED; how <= MTEST_STRUCT; how++)
        if (MTest_Case("long %s", MTest_ConstructorName(how)))
            check_lists(how);
    if (MTest_Case("long struct of mixed members"))
        check_long_structures();
    if (MTest_Case("subarray of many dimensions"))
        check_arrays(MTEST_SUBARRAY);
    if (MTest_Case("darray of many dimensions"))
        check_arrays(MTEST_DARRAY);
    for (int argument = 0; argument <= 2; argument += 2)
        if (MTest_Case("darray with argument %d for a whole dimension", argument))
            for (int form = PLAIN; form < FORMS; form++)
                check_ignored_argument(argument, form);
    if (MTest_Case("deep nesting"))
        for (int depth = 5; depth < 40; depth += 7)
            check_depth(depth, depth % FORMS);
    return MTest_Done();
}
