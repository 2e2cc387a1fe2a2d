/* Flattens a recipe into its type map. Nothing here calls the library. */
#include "mtest_types.h"

typedef struct {
    MPI_Aint low, high;
    bool any;
} Range;

/* A type under construction. The first pass, without a map, only counts the entries. */
typedef struct {
    MTestEntry *map;
    size_t entries;
    Range markers;
} Draft;

static void cover(Range *range, MPI_Aint low, MPI_Aint high)
{
    if (!range->any || low < range->low)
        range->low = low;
    if (!range->any || high > range->high)
        range->high = high;
    range->any = true;
}

static void add_block(Draft *draft, const MTestType *inner, MPI_Aint at, int length)
{
    for (int i = 0; i < length; i++, at += inner->extent) {
        for (size_t j = 0; draft->map && j < inner->entries; j++)
            draft->map[draft->entries + j] =
                (MTestEntry){inner->map[j].basic, at + inner->map[j].offset};
        draft->entries += inner->entries;
        if (inner->marked)
            cover(&draft->markers, at + inner->lb, at + inner->lb + inner->extent);
    }
}

/* Whether a subarray or distributed array includes this index of a dimension. */
static bool includes(const MTestRecipe *recipe, int dimension, int index)
{
    if (recipe->constructor == MTEST_SUBARRAY)
        return index >= recipe->starts[dimension] &&
               index < recipe->starts[dimension] + recipe->subsizes[dimension];
    if (recipe->distributions[dimension] == MPI_DISTRIBUTE_NONE)
        return true;

    /* The process grid is row-major in either storage order. */
    int processes = recipe->grid[dimension], position = recipe->rank;
    for (int later = dimension + 1; later < recipe->count; later++)
        position /= recipe->grid[later];
    int block = recipe->dargs[dimension];
    if (block == MPI_DISTRIBUTE_DFLT_DARG)
        block = recipe->distributions[dimension] == MPI_DISTRIBUTE_CYCLIC
                    ? 1
                    : (recipe->sizes[dimension] + processes - 1) / processes;
    return index / block % processes == position % processes;
}

static void add_array(Draft *draft, const MTestRecipe *recipe)
{
    const MTestType *inner = recipe->inner[0];
    int cells = 1;
    for (int i = 0; i < recipe->count; i++)
        cells *= recipe->sizes[i];
    for (int cell = 0; cell < cells; cell++) {
        bool included = true;
        for (int i = 0, rest = cell; i < recipe->count; i++) {
            int dimension = recipe->fortran_order ? i : recipe->count - 1 - i;
            included &= includes(recipe, dimension, rest % recipe->sizes[dimension]);
            rest /= recipe->sizes[dimension];
        }
        add_block(draft, inner, cell * inner->extent, included);
    }
    draft->markers = (Range){0, cells * inner->extent, true};
}

static void add_listed_blocks(Draft *draft, const MTestRecipe *recipe)
{
    MTestConstructor how = recipe->constructor;
    bool strided = how == MTEST_VECTOR || how == MTEST_HVECTOR;
    bool in_items = how == MTEST_VECTOR || how == MTEST_INDEXED || how == MTEST_INDEXED_BLOCK;
    bool one_length = strided || how == MTEST_INDEXED_BLOCK || how == MTEST_HINDEXED_BLOCK;
    for (int i = 0; i < recipe->count; i++) {
        const MTestType *inner = recipe->inner[how == MTEST_STRUCT ? i : 0];
        MPI_Aint at = strided ? i * recipe->stride : recipe->displacements[i];
        add_block(draft, inner, in_items ? at * inner->extent : at,
                  one_length ? recipe->length : recipe->lengths[i]);
    }
}

static Draft flatten(const MTestRecipe *recipe, MTestEntry *map)
{
    Draft draft = {.map = map};
    switch (recipe->constructor) {
    case MTEST_NAMED:
        if (map)
            map[0] = (MTestEntry){recipe->basic, 0};
        draft.entries = 1;
        break;
    case MTEST_DUP:
        add_block(&draft, recipe->inner[0], 0, 1);
        break;
    case MTEST_CONTIGUOUS:
        add_block(&draft, recipe->inner[0], 0, recipe->count);
        break;
    case MTEST_RESIZED:
        add_block(&draft, recipe->inner[0], 0, 1);
        draft.markers = (Range){recipe->lb, recipe->lb + recipe->extent, true};
        break;
    case MTEST_SUBARRAY:
    case MTEST_DARRAY:
        add_array(&draft, recipe);
        break;
    default:
        add_listed_blocks(&draft, recipe);
    }
    return draft;
}

static void measure(MTestType *type, Range markers)
{
    Range data = {0, 0, false};
    type->alignment = 1;
    for (const MTestEntry *entry = type->map; entry < type->map + type->entries; entry++) {
        const MTestBasic *basic = entry->basic;
        for (const MTestPart *part = basic->part; part < basic->part + basic->parts; part++) {
            MPI_Aint at = entry->offset + (MPI_Aint)part->offset;
            cover(&data, at, at + (MPI_Aint)part->size);
            type->size += (MPI_Aint)part->size;
        }
        if ((MPI_Aint)basic->alignment > type->alignment)
            type->alignment = (MPI_Aint)basic->alignment;
    }
    type->true_lb = data.low;
    type->true_extent = data.high - data.low;
    type->marked = markers.any;
    type->lb = markers.any ? markers.low : data.low;
    type->extent =
        markers.any ? markers.high - markers.low
                    : (type->true_extent + type->alignment - 1) / type->alignment * type->alignment;
}

MTestType *MTest_Type(MTestRecipe recipe)
{
    MTestType *type = MTest_Zeroed(1, sizeof *type);
    type->recipe = recipe;
    type->entries = flatten(&recipe, NULL).entries;
    type->map = MTest_Zeroed(type->entries, sizeof *type->map);
    measure(type, flatten(&recipe, type->map).markers);
    return type;
}

MTestType *MTest_NamedType(const MTestBasic *basic)
{
    return MTest_Type((MTestRecipe){MTEST_NAMED, .basic = basic});
}

void MTest_FreeType(MTestType *type)
{
    if (!type)
        return;
    for (int i = 0; i < MTEST_MAX_BLOCKS; i++)
        MTest_FreeType(type->recipe.inner[i]);
    free(type->map);
    free(type);
}

MTestEntry MTest_Entry(const MTestType *type, size_t index)
{
    size_t item = type->entries == 1 ? index : index / type->entries;
    MTestEntry entry = type->map[index - item * type->entries];
    entry.offset += (MPI_Aint)item * type->extent;
    return entry;
}

static int by_offset(const void *one, const void *other)
{
    MPI_Aint a = ((const MTestEntry *)one)->offset, b = ((const MTestEntry *)other)->offset;
    return (a > b) - (a < b);
}

bool MTest_Overlaps(const MTestType *type, size_t count)
{
    /* Items further apart than this cannot meet, and all items are alike. */
    size_t near = 2 + (type->extent ? (size_t)labs((long)(type->true_extent / type->extent)) : 0);
    size_t entries = (count < near ? count : near) * type->entries;
    MTestEntry *sorted = MTest_Zeroed(entries, sizeof *sorted);
    bool overlaps = false;
    for (size_t i = 0; i < entries; i++)
        sorted[i] = MTest_Entry(type, i);
    qsort(sorted, entries, sizeof *sorted, by_offset);
    for (size_t i = 1; i < entries; i++)
        overlaps |= sorted[i - 1].offset + (MPI_Aint)sorted[i - 1].basic->extent > sorted[i].offset;
    free(sorted);
    return overlaps;
}
