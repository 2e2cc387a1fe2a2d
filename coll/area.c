/* Lays blocks out in a buffer, fills them and compares them. */
#include "area.h"

enum { PERIOD = 509, STRUCTURE_ENTRIES = 4 };

static const struct {
    const char *name;
    int leaves;
    MTestRecipe recipe;
} shapes[] = {
    {"bare", 1, {.constructor = MTEST_NAMED}},
    {"contiguous", 3, {MTEST_CONTIGUOUS, .count = 3}},
    {"strided", 4, {MTEST_VECTOR, .count = 2, .length = 2, .stride = 3}},
    {"padded", 1, {.constructor = MTEST_RESIZED}},
    {"disordered", 3, {MTEST_INDEXED, .count = 2, .lengths = {2, 1}, .displacements = {4, 1}}},
    {"below zero", 2, {MTEST_INDEXED_BLOCK, .count = 2, .length = 1, .displacements = {-2, 1}}},
    {"shifted", 2, {MTEST_INDEXED_BLOCK, .count = 1, .length = 2, .displacements = {3}}},
    {"column", 2, {MTEST_VECTOR, .count = 2, .length = 1}},
    {"hollow", 0, {MTEST_CONTIGUOUS, .count = 0}},
};

int shape_leaves(Shape shape)
{
    return shapes[shape].leaves;
}

const char *shape_name(Shape shape)
{
    return shapes[shape].name;
}

/* Packed, the members stay aligned. How a library splits an element between two fragments of a
 * message is not a matter of collectives. */
static MTestType *make_leaf(const MTestBasic *basic)
{
    const MPI_Datatype members[STRUCTURE_ENTRIES] = {MPI_INT64_T, MPI_INT16_T, MPI_UINT16_T,
                                                     MPI_INT32_T};
    MTestRecipe recipe = {MTEST_STRUCT, .count = STRUCTURE_ENTRIES, .lengths = {1, 1, 1, 1},
                          .displacements = {0, 8, 12, 16}};
    if (basic)
        return MTest_NamedType(basic);
    for (int i = 0; i < STRUCTURE_ENTRIES; i++)
        recipe.inner[i] = MTest_NamedType(MTest_Basic(members[i]));
    return MTest_Type(recipe);
}

/* `span` items of the type, side by side, do not overlap. */
static void make_type(Block *block, int span)
{
    MTestRecipe recipe = shapes[block->shape].recipe;
    MTestType *leaf = block->type = recipe.inner[0] = make_leaf(block->leaf);
    if (block->shape == PADDED)
        recipe.extent = 2 * leaf->extent;
    if (block->shape == COLUMN) {
        recipe.stride = span + 1;
        recipe =
            (MTestRecipe){MTEST_RESIZED, .extent = leaf->extent, .inner = {MTest_Type(recipe)}};
    }
    if (block->shape != BARE)
        block->type = MTest_Type(recipe);
    block->handle = MTest_CommitType(block->type);
}

/* Widens the range to the bytes of a block at its offset, the padding of pairs included. */
static void cover(const Block *block, MPI_Aint *low, MPI_Aint *high)
{
    const MTestType *type = block->type;
    for (size_t i = 0; block->count > 0 && i < type->entries; i++) {
        MPI_Aint from = block->offset + type->map[i].offset;
        MPI_Aint to =
            from + (block->count - 1) * type->extent + (MPI_Aint)type->map[i].basic->extent;
        *low = from < *low ? from : *low;
        *high = to > *high ? to : *high;
    }
}

/* Takes the width of each block from its displacement, and puts its place there. Returns the width
 * of them all. */
static int place(Area *area, Placement placement, MTestRandom *random)
{
    int *order = MTest_Zeroed(area->count, sizeof *order), next = 0;
    for (int i = 0; i < area->count; i++) {
        int other = placement >= SHUFFLED ? MTest_RandomInt(random, 0, i) : i;
        order[i] = order[other];
        order[other] = placement == REVERSED ? area->count - 1 - i : i;
    }
    for (int i = 0; i < area->count; i++) {
        Block *block = &area->blocks[order[i]];
        int width = block->displacement;
        if (placement != PACKED && placement != REVERSED)
            next += MTest_RandomInt(random, placement == GAPPED, 3);
        block->displacement = next;
        next += width;
    }
    for (int i = 0; placement == AROUND_ZERO && i < area->count; i++)
        area->blocks[i].displacement -= next / 2 + 1;
    free(order);
    return next;
}

static void place_by_items(Area *area, Placement placement, MTestRandom *random)
{
    for (int i = 0; i < area->count; i++)
        area->blocks[i].displacement = area->blocks[i].count;
    int span = place(area, placement, random);
    make_type(area->blocks, span > area->least_span ? span : area->least_span);
    for (Block *block = area->blocks; block < area->blocks + area->count; block++) {
        block->type = area->blocks->type;
        block->handle = area->blocks->handle;
        block->offset = block->displacement * block->type->extent;
    }
}

static void place_by_bytes(Area *area, Placement placement, MTestRandom *random, int alignment)
{
    for (Block *block = area->blocks; block < area->blocks + area->count; block++) {
        MPI_Aint low = 0, high = 0;
        cover(block, &low, &high);
        block->offset = (alignment - 1 - low) / alignment * alignment;
        block->displacement = (int)((block->offset + high + alignment - 1) / alignment);
    }
    place(area, placement, random);
    for (Block *block = area->blocks; block < area->blocks + area->count; block++) {
        block->offset += block->displacement * alignment;
        block->displacement = (int)block->offset;
    }
}

/* The arrays are no longer than the call may read. */
static void fill_side(Area *area)
{
    Side *side = &area->side;
    *side = (Side){.buffer = area->memory + area->origin,
                   .count = area->blocks->count,
                   .type = area->blocks->handle,
                   .counts = MTest_Buffer(area->count * sizeof(int), 0),
                   .displs = MTest_Buffer(area->count * sizeof(int), 0),
                   .counts_c = MTest_Buffer(area->count * sizeof(MPI_Count), 0),
                   .displs_c = MTest_Buffer(area->count * sizeof(MPI_Aint), 0),
                   .types = MTest_Buffer(area->count * sizeof(MPI_Datatype), 0)};
    for (int i = 0; i < area->count; i++) {
        side->counts_c[i] = side->counts[i] = area->blocks[i].count;
        side->displs_c[i] = side->displs[i] = area->blocks[i].displacement;
        side->types[i] = area->blocks[i].handle;
    }
}

Area area_new(int blocks, bool own_types)
{
    return (Area){
        .blocks = MTest_Zeroed(blocks, sizeof(Block)), .count = blocks, .own_types = own_types};
}

void area_lay_out(Area *area, Placement placement, MTestRandom *random)
{
    MPI_Aint low = 0, high = 0;
    int alignment = 1;
    for (Block *block = area->blocks; block < area->blocks + area->count; block++) {
        int needs = (int)(block->leaf ? block->leaf->alignment : sizeof(int64_t));
        alignment = needs > alignment ? needs : alignment;
        block->count = block->shape == HOLLOW ? 2 : block->leaves / shape_leaves(block->shape);
        if (area->own_types)
            make_type(block, block->count);
    }
    if (area->own_types)
        place_by_bytes(area, placement, random, alignment);
    else
        place_by_items(area, placement, random);
    for (int i = 0; i < area->count; i++)
        cover(&area->blocks[i], &low, &high);

    area->origin = (alignment - 1 - low) / alignment * alignment;
    area->size = (size_t)(area->origin + high);
    area->memory = MTest_Buffer(area->size, MTest_RandomInt(random, 0, 1) * (size_t)alignment);
    area->expected = MTest_Buffer(area->size, 0);
    fill_side(area);
}

static int type_count(const Area *area)
{
    return area->own_types ? area->count : 1;
}

void area_use_bottom(Area *area)
{
    MPI_Aint address;
    MTEST_CALL(MPI_Get_address(area->side.buffer, &address));
    area->side.buffer = MPI_BOTTOM;
    for (int i = 0; i < type_count(area); i++) {
        MPI_Datatype *moved = &area->side.types[i];
        MTEST_CALL(MPI_Type_create_hindexed_block(1, 1, &address, area->blocks[i].handle, moved));
        MTEST_CALL(MPI_Type_commit(moved));
        MTest_ReleaseType(area->blocks[i].type, &area->blocks[i].handle);
        area->blocks[i].handle = *moved;
    }
    area->side.type = area->side.types[0];
}

void area_free_types(Area *area)
{
    for (Block *block = area->blocks; block < area->blocks + type_count(area); block++)
        if (block->handle != MPI_DATATYPE_NULL &&
            (!block->leaf || block->handle != block->leaf->handle))
            MTEST_CALL(MPI_Type_free(&block->handle));
}

void area_free(Area *area, const char *rule)
{
    void *arrays[] = {area->side.counts,   area->side.displs, area->side.counts_c,
                      area->side.displs_c, area->side.types,  area->expected};
    area_free_types(area);
    for (int i = 0; i < type_count(area); i++)
        MTest_FreeType(area->blocks[i].type);
    for (size_t i = 0; i < MTEST_COUNT(arrays); i++)
        MTEST_FREE_BUFFER(arrays[i], rule);
    /* A library that is not done with the buffer after all now sends poison. */
    MTest_Poison(area->memory, area->size);
    MTEST_FREE_BUFFER(area->memory, rule);
    free(area->blocks);
}

size_t block_entries(const Block *block)
{
    return (size_t)block->count * block->type->entries;
}

Values values_new(const Block *block, size_t entries)
{
    size_t period = block->leaf ? PERIOD : PERIOD * STRUCTURE_ENTRIES;
    Values values = {.count = entries < period ? entries : period,
                     .width = block->leaf ? block->leaf->extent : sizeof(int64_t)};
    values.cells = MTest_Zeroed(values.count, values.width);
    MTest_Poison(values.cells, values.count * values.width);
    return values;
}

void block_store(const Block *block, char *base, const Values *values, size_t first, size_t entries)
{
    const MTestType *type = block->type;
    size_t cell = entries ? first % values->count : 0;
    char *item = base + block->offset;
    if (block->leaf && block->shape <= CONTIGUOUS) {
        for (size_t run; entries > 0; entries -= run, item += run * values->width, cell = 0) {
            run = values->count - cell < entries ? values->count - cell : entries;
            memcpy(item, values->cells + cell * values->width, run * values->width);
        }
        return;
    }
    for (; entries > 0; entries -= type->entries, item += type->extent)
        for (const MTestEntry *entry = type->map; entry < type->map + type->entries; entry++) {
            memcpy(item + entry->offset, values->cells + cell * values->width,
                   entry->basic->extent);
            cell = cell + 1 < values->count ? cell + 1 : 0;
        }
}

/* With the offset counted from the start of the memory. */
static MTestEntry entry_of(const Area *area, const Block *block, size_t index)
{
    MTestEntry entry = MTest_Entry(block->type, index);
    entry.offset += area->origin + block->offset;
    return entry;
}

static void accept(Area *area, MTestEntry entry)
{
    memcpy(area->expected + entry.offset, area->memory + entry.offset, entry.basic->extent);
}

void area_tolerate(Area *area, size_t first)
{
    const Block *block = area->blocks;
    size_t entries = block_entries(block);
    if (first < entries && block->leaf && block->shape <= CONTIGUOUS) {
        MPI_Aint at = entry_of(area, block, first).offset;
        memcpy(area->expected + at, area->memory + at, (entries - first) * block->leaf->extent);
        return;
    }
    for (size_t i = first; i < entries; i++)
        accept(area, entry_of(area, block, i));
}

static bool check_block(Area *area, int number, const char *name, MTestOp op, const char *rule)
{
    const Block *block = &area->blocks[number];
    for (size_t i = 0; i < block_entries(block); i++) {
        MTestEntry entry = entry_of(area, block, i);
        const char *got = area->memory + entry.offset, *expected = area->expected + entry.offset;
        if (!MTest_Same(entry.basic, op, got, expected)) {
            char had[96], wanted[96];
            MTest_DescribeValue(entry.basic, got, had, sizeof had);
            MTest_DescribeValue(entry.basic, expected, wanted, sizeof wanted);
            MTEST_FAIL(rule, "%s, block %d, %s number %zu of %zu: expected %s, got %s", name,
                       number, entry.basic->name, i, block_entries(block), wanted, had);
            return false;
        }
        accept(area, entry);
    }
    return true;
}

bool area_check(Area *area, const char *name, MTestOp op, const char *rule)
{
    static const char input_rule[] = "MPI-5.0 2.3: a call does not update its input arguments";
    for (int i = 0; i < area->count; i++) {
        MTEST_CHECK_INT(area->side.counts[i], area->blocks[i].count, input_rule);
        MTEST_CHECK_INT(area->side.counts_c[i], area->blocks[i].count, input_rule);
        MTEST_CHECK_INT(area->side.displs[i], area->blocks[i].displacement, input_rule);
        MTEST_CHECK_INT(area->side.displs_c[i], area->blocks[i].displacement, input_rule);
    }
    if (memcmp(area->memory, area->expected, area->size) == 0)
        return true;
    for (int i = 0; i < area->count; i++)
        if (!check_block(area, i, name, op, rule))
            return false;
    char label[64];
    snprintf(label, sizeof label, "gaps of the %s", name);
    return mtest_check_bytes(MTEST_HERE, label, area->memory, area->expected, area->size, rule);
}
