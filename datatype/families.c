/* The table of families, and the walk through it. */
#include "families.h"

/* Where libraries get the bounds wrong, data is moved only as far as it does not depend on them.
 * Otherwise one defect would corrupt the heap of every program. */
typedef enum { ANY_ITEMS, ONE_ITEM, NO_DATA } Moving;
typedef enum { ONE_TYPE, MIXED, WITH_PAIRS } Elements;

typedef struct {
    const char *name;
    /* Without a shape, types are drawn at random. */
    Shape *shape;
    MTestConstructor constructor;
    Moving moving;
    unsigned features;
    Elements elements;
    Dispute dispute;
} Family;

enum {
    USUAL = MTEST_DISORDER | MTEST_NEGATIVE | MTEST_MARKERS | MTEST_EMPTY_BLOCKS | MTEST_DARRAYS
};

static const Family families[] = {
    {"named C types", .shape = named_c_type},
    {"named Fortran types", .shape = named_fortran_type},
    {"named pairs", .shape = named_pair},
    {"blocks of each C type", .shape = over_named_types},
    {"dup", one_block, .constructor = MTEST_DUP},
    {"contiguous", one_block, .constructor = MTEST_CONTIGUOUS},
    {"vector", strided, .constructor = MTEST_VECTOR},
    {"hvector", strided, .constructor = MTEST_HVECTOR},
    {"indexed", listed, .constructor = MTEST_INDEXED},
    {"hindexed", listed, .constructor = MTEST_HINDEXED},
    {"indexed_block", listed, .constructor = MTEST_INDEXED_BLOCK},
    {"hindexed_block", listed, .constructor = MTEST_HINDEXED_BLOCK},
    {"struct", .shape = two_members},
    {"struct of three in any order", three_members, MTEST_STRUCT, .moving = ONE_ITEM},
    {"struct within a struct", inner_struct, .constructor = MTEST_STRUCT},
    {"padded struct", .shape = padded_members},
    {"subarray", subarray, .constructor = MTEST_SUBARRAY},
    {"darray of one dimension", .shape = darray_line},
    {"darray of two dimensions", darray_plane, .constructor = MTEST_DARRAY},
    {"short share of a darray", .shape = short_darray},
    {"resized", .shape = resized},
    {"resized and repeated", .shape = resized_repeated},
    {"long vectors", long_blocks, .constructor = MTEST_VECTOR},
    {"complex numbers half apart", half_apart, .constructor = MTEST_HVECTOR},
    {"unaligned struct", unaligned, MTEST_STRUCT, .moving = ONE_ITEM},
    {"unaligned blocks", unaligned, .moving = ONE_ITEM},
    {"partly resized struct", partly_marked, .moving = ONE_ITEM},
    {"negative extent", .shape = backward_extent},
    {"negative extent repeated", backward_extent_repeated, .moving = ONE_ITEM},
    {"stride of -1 byte", backward_bytes, .moving = ONE_ITEM},

    {"no blocks", .shape = no_blocks},
    {"vector of empty blocks", only_empty_blocks, .constructor = MTEST_VECTOR},
    {"list of empty blocks", .shape = only_empty_blocks},
    {"blocks of an empty type", .shape = of_empty_type},
    {"empty share of a darray", .shape = empty_darray},
    {"indexed with some empty blocks", .shape = some_empty_blocks},
    {"struct with some empty blocks", some_empty_blocks, .constructor = MTEST_STRUCT},
    {"member without blocks", empty_member, .moving = ONE_ITEM},
    {"member of empty blocks", empty_member, MTEST_VECTOR, .moving = ONE_ITEM},
    {"empty member apart", empty_member_apart, .moving = ONE_ITEM, .dispute = BOUNDS_DISPUTED},

    {"nested in blocks", .features = USUAL},
    {"nested in a struct", .constructor = MTEST_STRUCT, .features = USUAL},
    {"nested in a subarray", .constructor = MTEST_SUBARRAY, .features = USUAL},
    {"nested in a darray", .constructor = MTEST_DARRAY, .features = USUAL},
    {"nested with overlaps", .features = USUAL | MTEST_OVERLAP},
    {"nested with empty members", NULL, MTEST_STRUCT, NO_DATA, .features = MTEST_EMPTY_TYPES,
     .dispute = ALL_BOUNDS_DISPUTED},
    {"nested with some markers", NULL, MTEST_STRUCT, NO_DATA,
     .features = USUAL | MTEST_SOME_MARKERS},
    {"mixed in rising order", .features = MTEST_EMPTY_BLOCKS, .elements = MIXED},
    {"mixed with markers", .features = MTEST_MARKERS | MTEST_DARRAYS, .elements = MIXED},
    {"mixed in any order", .features = USUAL & ~MTEST_DARRAYS, .elements = MIXED},
    {"mixed with pairs", .elements = WITH_PAIRS},
};

bool has_entries(const MTestType *type)
{
    return type->entries > 0;
}

bool is_empty(const MTestType *type)
{
    return type->entries == 0;
}

bool is_mixed(const MTestType *type)
{
    for (size_t i = 1; i < type->entries; i++)
        if (type->map[i].basic != type->map->basic)
            return true;
    return false;
}

static bool has_group(const MTestType *type, unsigned group)
{
    for (size_t i = 0; i < type->entries; i++)
        if (type->map[i].basic->group == group)
            return true;
    return false;
}

MTestType *draw_nested(MTestRandom *random, MTestTypeOptions options)
{
    for (;;) {
        options.depth = MTest_RandomInt(random, 1, 4);
        MTestType *type = MTest_RandomType(random, &options);
        if (!has_short_share(type))
            return type;
        MTest_FreeType(type);
    }
}

bool check_reach(MPI_Datatype handle, const MTestType *type)
{
    static const char rule[] = "MPI-5.0 5.1: the type map decides the extent and the true bounds";
    Bounds data = true_bounds_of(handle, PLAIN);
    return MTEST_CHECK_INT(bounds_of(handle, PLAIN).extent, type->extent, rule) &&
           MTEST_CHECK_INT(data.lb, type->true_lb, rule) &&
           MTEST_CHECK_INT(data.extent, type->true_extent, rule);
}

static MTestType *draw(const Family *family, MTestRandom *random)
{
    const MPI_Datatype handles[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE, MPI_INT64_T};
    MTestTypeOptions options = {.constructor = family->constructor, .features = family->features};
    if (family->elements == ONE_TYPE) {
        options.signature[0] =
            MTest_Basic(handles[MTest_RandomInt(random, 0, MTEST_COUNT(handles) - 1)]);
        return draw_nested(random, options);
    }
    for (;;) {
        options.constructor = MTest_RandomInt(random, 0, 1) ? MTEST_STRUCT : MTEST_NAMED;
        MTestType *type = draw_nested(random, options);
        bool pairs = has_group(type, MTEST_PAIR);
        /* Complex numbers, which are aligned to less than their size, have their own family. */
        if (!has_group(type, MTEST_COMPLEX) &&
            (family->elements == MIXED ? is_mixed(type) && !pairs : pairs))
            return type;
        MTest_FreeType(type);
    }
}

void show_type(const MTestType *type, Form form)
{
    char text[200];
    MTest_DescribeType(type, text, sizeof text);
    MTest_Detail("%s%s", form == LARGE ? "large-count " : "", text);
}

static bool wanted(const Survey *survey, const MTestType *type)
{
    return type && (!survey->wants || survey->wants(type));
}

/* Items that overlap in the middle of their numbers could add up to a NaN, which equals nothing. */
static int items_of(const Family *family, const MTestType *type)
{
    bool staggered = is_mixed(type) || type->extent % type->alignment != 0;
    return family->moving != ANY_ITEMS || (staggered && MTest_Overlaps(type, 3)) ? 1 : 3;
}

static void visit(const Survey *survey, const Family *family, const MTestType *type, int number,
                  MTestRandom *random)
{
    int first = survey->every_form ? PLAIN : MTest_RandomInt(random, 0, 1) % FORMS;
    for (int form = first; form < (survey->every_form ? FORMS : first + 1); form++) {
        Sample sample = {type, form, number, survey->moves_data ? items_of(family, type) : 0,
                         family->dispute};
        show_type(type, form);
        MPI_Datatype handle = build(type, form);
        bool derived = type->recipe.constructor != MTEST_NAMED;
        if (derived && survey->moves_data)
            handle = committed(handle);
        if (family->shape || !survey->moves_data || check_reach(handle, type))
            survey->check(handle, &sample);
        if (derived)
            release(handle);
    }
}

static int count_wanted(const Survey *survey, const Family *family)
{
    Choices choices = {0};
    int count = 0, draws = 0;
    if (survey->moves_data && family->moving == NO_DATA)
        return 0;
    /* Fixed draws, so that the list of cases does not depend on the seed. */
    MTestRandom random = {1};
    do {
        MTestType *type =
            family->shape ? family->shape(&choices, family->constructor) : draw(family, &random);
        count += wanted(survey, type);
        MTest_FreeType(type);
    } while (family->shape ? next_choices(&choices) : count == 0 && ++draws < 8);
    return count;
}

/* Shapes are thinned alike for every seed, so that their verdicts are the same too. */
static void survey_shapes(const Survey *survey, const Family *family, int total)
{
    MTestRandom fixed = {1};
    Choices choices = {0};
    int number = 0;
    do {
        MTestType *type = family->shape(&choices, family->constructor);
        if (wanted(survey, type) && MTest_RandomInt(&fixed, 1, total) <= survey->most)
            visit(survey, family, type, number++, &fixed);
        MTest_FreeType(type);
    } while (next_choices(&choices));
}

static void survey_drawn(const Survey *survey, const Family *family)
{
    enum { MOST_DRAWN = 120 };
    MTestRandom random = MTest_Random((uint64_t)(family - families));
    for (int number = 0; number < survey->most && number < MOST_DRAWN; number++) {
        MTestType *type = draw(family, &random);
        if (wanted(survey, type))
            visit(survey, family, type, number, &random);
        MTest_FreeType(type);
    }
}

static void walk(const Survey *survey, bool in_cases)
{
    for (const Family *family = families; family < families + MTEST_COUNT(families); family++) {
        bool by_chance = family->elements == MIXED && (family->features & MTEST_DISORDER);
        int total = by_chance && !in_cases ? 0 : count_wanted(survey, family);
        if (total == 0 || (in_cases && !MTest_Case("%s: %s", survey->title, family->name)))
            continue;
        if (family->shape)
            survey_shapes(survey, family, total);
        else
            survey_drawn(survey, family);
    }
}

void survey_families(const Survey *survey)
{
    walk(survey, true);
}

void survey_in_one_case(const Survey *survey)
{
    walk(survey, false);
}
