/* Draws nested datatypes. Arguments are picked so that they usually fit the options; a type that
 * does not is thrown away and drawn again. */
#include "mtest_types.h"

enum { MAX_ENTRIES = 200, MAX_EXTENT = 1 << 14, MAX_TRIES = 100000 };

typedef struct {
    MTestRandom *random;
    const MTestTypeOptions *options;
} Source;

static MTestType *draw_type(const Source *source, MTestConstructor constructor, int depth);

static int pick(const Source *source, int least, int most)
{
    return MTest_RandomInt(source->random, least, most);
}

/* True once in `odds` times, if the feature is allowed. */
static bool uses(const Source *source, unsigned feature, int odds)
{
    return (source->options->features & feature) &&
           (pick(source, 1, odds) == 1 || (source->options->certain & feature));
}

static int pick_blocks(const Source *source, int most)
{
    return pick(source, source->options->certain ? 2 : 1, most);
}

static MPI_Aint round_up(MPI_Aint value, MPI_Aint unit)
{
    return value + (unit - value % unit) % unit;
}

/* Lays the blocks out one after the other with small gaps, in bytes or in items. */
static void place_blocks(const Source *source, MTestRecipe *recipe, bool in_items)
{
    int order[MTEST_MAX_BLOCKS] = {0};
    bool shuffled = uses(source, MTEST_DISORDER, 2);
    for (int i = 0; i < recipe->count; i++) {
        int other = shuffled ? pick(source, 0, i) : i;
        order[i] = order[other];
        order[other] = i;
    }
    MPI_Aint next =
        uses(source, MTEST_NEGATIVE, 2) ? pick(source, -6, -1) * (in_items ? 1 : 16) : 0;
    for (int i = 0; i < recipe->count; i++) {
        int block = order[i];
        const MTestType *inner = recipe->inner[recipe->constructor == MTEST_STRUCT ? block : 0];
        MPI_Aint unit = in_items ? 1 : inner->alignment;
        MPI_Aint length = recipe->length ? recipe->length : recipe->lengths[block];
        next = round_up(next, unit) + (pick(source, 0, 1) ? pick(source, 1, 3) * unit : 0);
        recipe->displacements[block] = next;
        next += in_items ? length : length * inner->extent;
        if (uses(source, MTEST_OVERLAP, 2))
            next = recipe->displacements[block];
    }
}

static void draw_lengths(const Source *source, MTestRecipe *recipe)
{
    for (int i = 0; i < recipe->count; i++)
        recipe->lengths[i] = uses(source, MTEST_EMPTY_BLOCKS, 3) ? 0 : pick(source, 1, 3);
}

static void draw_vector(const Source *source, MTestRecipe *recipe)
{
    const MTestType *inner = recipe->inner[0];
    int gap = pick(source, 0, 3);
    recipe->length = pick(source, 1, 3);
    int span = uses(source, MTEST_OVERLAP, 2) ? 0 : recipe->length;
    recipe->stride = recipe->constructor == MTEST_VECTOR
                         ? span + gap
                         : span * inner->extent + gap * inner->alignment;
    /* Never -1 byte, on which some libraries write outside the buffer. That is too rare to be drawn
     * reliably, and needs a case of its own. */
    if (uses(source, MTEST_NEGATIVE, 2) && (recipe->stride != 1 || inner->alignment > 1))
        recipe->stride = -recipe->stride;
}

static void draw_array(const Source *source, MTestRecipe *recipe)
{
    const int distributions[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
    int processes = 1;
    recipe->count = pick_blocks(source, MTEST_MAX_DIMENSIONS);
    recipe->fortran_order = pick(source, 0, 1);
    for (int i = 0; i < recipe->count; i++) {
        int size = recipe->sizes[i] = pick_blocks(source, 8 - recipe->count);
        if (recipe->constructor == MTEST_SUBARRAY) {
            recipe->subsizes[i] = pick(source, 1, size);
            recipe->starts[i] = pick(source, 0, size - recipe->subsizes[i]);
            continue;
        }
        int how = recipe->distributions[i] =
            source->options->certain ? MPI_DISTRIBUTE_BLOCK : distributions[pick(source, 0, 2)];
        int share = recipe->grid[i] = how == MPI_DISTRIBUTE_NONE ? 1 : pick_blocks(source, 3);
        int least = how == MPI_DISTRIBUTE_BLOCK ? (size + share - 1) / share : 1;
        recipe->dargs[i] = how == MPI_DISTRIBUTE_NONE || pick(source, 0, 1)
                               ? MPI_DISTRIBUTE_DFLT_DARG
                               : least + pick(source, 0, 2);
        processes *= share;
    }
    recipe->rank = pick(source, 0, processes - 1);
}

/* Mostly pads the type. A shorter extent makes consecutive items interleave. */
static void draw_bounds(const Source *source, MTestRecipe *recipe)
{
    const MTestType *inner = recipe->inner[0];
    MPI_Aint unit = inner->alignment;
    recipe->lb = pick(source, uses(source, MTEST_NEGATIVE, 1) ? -3 : 0, 2) * unit;
    if (uses(source, MTEST_DISORDER, 3))
        recipe->extent = pick(source, 1, 2) * round_up((MPI_Aint)inner->map->basic->extent, unit);
    else
        recipe->extent = round_up(inner->true_extent, unit) + pick(source, 0, 3) * unit;
}

static const MTestBasic *any_c_type(const Source *source)
{
    int count = 0;
    while (MTest_BasicAt((size_t)count) && !MTest_BasicAt((size_t)count)->fortran)
        count++;
    return MTest_BasicAt((size_t)pick(source, 0, count - 1));
}

/* One round of the signature: a named type, or a structure of them. */
static MTestType *draw_leaf(const Source *source)
{
    const MTestBasic *const *signature = source->options->signature;
    MTestRecipe recipe = {.constructor = MTEST_STRUCT};
    if (!signature[0] || !signature[1])
        return MTest_NamedType(signature[0] ? signature[0] : any_c_type(source));
    for (; recipe.count < MTEST_MAX_BLOCKS && signature[recipe.count]; recipe.count++) {
        recipe.inner[recipe.count] = MTest_NamedType(signature[recipe.count]);
        recipe.lengths[recipe.count] = 1;
    }
    place_blocks(source, &recipe, false);
    return MTest_Type(recipe);
}

/* A constructor from MTEST_CONTIGUOUS to MTEST_STRUCT, with no blocks or with empty ones. */
static MTestType *draw_empty(const Source *source)
{
    MTestRecipe recipe = {.constructor = pick(source, MTEST_CONTIGUOUS, MTEST_STRUCT)};
    recipe.count = recipe.constructor == MTEST_CONTIGUOUS ? 0 : pick(source, 0, 2);
    recipe.length = recipe.count == 0;
    recipe.stride = recipe.displacements[1] = 32;
    for (int i = 0; i < (recipe.constructor == MTEST_STRUCT ? recipe.count : 1); i++)
        recipe.inner[i] = draw_type(source, MTEST_NAMED, 0);
    return MTest_Type(recipe);
}

static MTestType *draw_inner(const Source *source, int depth)
{
    return draw_type(source, MTEST_NAMED, pick(source, 0, 2) ? depth - 1 : 0);
}

static MTestRecipe draw_recipe(const Source *source, MTestConstructor constructor, int depth)
{
    MTestRecipe recipe = {.constructor = constructor, .inner = {draw_inner(source, depth)}};
    recipe.large = uses(source, MTEST_LARGE_FORMS, 2);
    switch (constructor) {
    case MTEST_CONTIGUOUS:
        recipe.count = pick_blocks(source, 4);
        break;
    case MTEST_VECTOR:
    case MTEST_HVECTOR:
        recipe.count = pick_blocks(source, 4);
        draw_vector(source, &recipe);
        break;
    case MTEST_INDEXED:
    case MTEST_HINDEXED:
        recipe.count = pick_blocks(source, MTEST_MAX_BLOCKS);
        draw_lengths(source, &recipe);
        place_blocks(source, &recipe, constructor == MTEST_INDEXED);
        break;
    case MTEST_INDEXED_BLOCK:
    case MTEST_HINDEXED_BLOCK:
        recipe.count = pick_blocks(source, 4);
        recipe.length = pick(source, 1, 3);
        place_blocks(source, &recipe, constructor == MTEST_INDEXED_BLOCK);
        break;
    case MTEST_STRUCT:
        recipe.count = pick_blocks(source, 3);
        for (int i = 1; i < recipe.count; i++)
            recipe.inner[i] =
                uses(source, MTEST_EMPTY_TYPES, 2) ? draw_empty(source) : draw_inner(source, depth);
        draw_lengths(source, &recipe);
        place_blocks(source, &recipe, false);
        break;
    case MTEST_SUBARRAY:
    case MTEST_DARRAY:
        draw_array(source, &recipe);
        break;
    case MTEST_RESIZED:
        draw_bounds(source, &recipe);
        break;
    default:
        break;
    }
    return recipe;
}

static bool fits(const MTestType *type, unsigned features)
{
    const MTestRecipe *recipe = &type->recipe;
    if (type->entries == 0 || type->entries > MAX_ENTRIES || type->extent > MAX_EXTENT)
        return false;
    /* This keeps copies aligned. It also makes padding the same whether it is worked out from the
     * entries, as in the standard, or from the bounds of the members, as in most libraries. */
    if (type->lb % type->alignment || type->extent % type->alignment)
        return false;
    for (int i = 1; i < MTEST_MAX_BLOCKS && recipe->inner[i]; i++)
        if (recipe->inner[i]->marked != recipe->inner[0]->marked &&
            !(features & MTEST_SOME_MARKERS))
            return false;
    return (features & MTEST_OVERLAP) || !MTest_Overlaps(type, 1);
}

MTestConstructor MTest_LastConstructor(unsigned features)
{
    if (features & MTEST_DARRAYS)
        return MTEST_DARRAY;
    return features & MTEST_MARKERS ? MTEST_RESIZED : MTEST_STRUCT;
}

static MTestType *draw_type(const Source *source, MTestConstructor constructor, int depth)
{
    unsigned features = source->options->features;
    int last = MTest_LastConstructor(features);
    for (;;) {
        MTestConstructor drawn = (MTestConstructor)pick(source, MTEST_DUP, last);
        MTestType *type =
            depth == 0 ? draw_leaf(source)
                       : MTest_Type(draw_recipe(source, constructor ? constructor : drawn, depth));
        if (fits(type, features))
            return type;
        MTest_FreeType(type);
    }
}

MTestType *MTest_RandomType(MTestRandom *random, const MTestTypeOptions *options)
{
    const Source source = {random, options};
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        MTestType *type = draw_type(&source, options->constructor, options->depth);
        if (options->entries % type->entries == 0 &&
            ((options->features & MTEST_OVERLAP) ||
             !MTest_Overlaps(type, options->entries / type->entries)))
            return type;
        MTest_FreeType(type);
    }
    fprintf(stderr, "MTest_RandomType: no type fits %zu entries\n", options->entries);
    abort();
}
