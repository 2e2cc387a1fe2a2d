/* Random filetypes and random buffer types, in kinds along which libraries break. */
#include "transfer.h"

enum { SAMPLES = 24 };

typedef struct {
    const char *name;
    MTestTypeOptions options;
    bool memory_only;
    /* Some resized part has a lower bound other than 0. No other kind has that. */
    bool shifted;
} Kind;

static bool is_shifted(const MTestType *type)
{
    bool shifted = type->recipe.constructor == MTEST_RESIZED && type->recipe.lb != 0;
    for (int i = 0; i < MTEST_MAX_BLOCKS && type->recipe.inner[i]; i++)
        shifted |= is_shifted(type->recipe.inner[i]);
    return shifted;
}

/* A type whose bounds the library gets wrong is a matter for the tests of datatypes. */
static bool library_agrees(const MTestType *type)
{
    MPI_Aint lb, extent, true_lb, true_extent;
    MPI_Datatype handle = MTest_CommitType(type);
    MTEST_CALL(MPI_Type_get_extent(handle, &lb, &extent));
    MTEST_CALL(MPI_Type_get_true_extent(handle, &true_lb, &true_extent));
    MTest_ReleaseType(type, &handle);
    return lb == type->lb && extent == type->extent && true_lb == type->true_lb &&
           true_extent == type->true_extent;
}

/* The rules of MPI-5.0 14.3, and besides, all data lies within the bounds. */
static bool is_filetype(const MTestType *type)
{
    const MPI_Aint unit = (MPI_Aint)type->map->basic->extent;
    MPI_Aint next = type->lb;
    for (size_t i = 0; i < type->entries; i++) {
        if (type->map[i].offset < next || type->map[i].offset % unit)
            return false;
        next = type->map[i].offset + unit;
    }
    return type->lb >= 0 && next <= type->lb + type->extent && type->extent % unit == 0;
}

/* These have a case of their own in access.c. */
static bool is_dense_and_early(const MTestType *type)
{
    return type->true_lb < 0 && type->size == type->true_extent;
}

static MTestType *draw(MTestRandom *random, const Kind *kind, MPI_Datatype etype, bool for_file)
{
    MTestTypeOptions options = kind->options;
    options.signature[0] = MTest_Basic(etype);
    for (;;) {
        MTestType *type = MTest_RandomType(random, &options);
        if (is_shifted(type) == kind->shifted && !is_dense_and_early(type) &&
            (for_file ? is_filetype(type) : !MTest_Overlaps(type, 3)) && library_agrees(type))
            return type;
        MTest_FreeType(type);
    }
}

/* The end of the file has cases of its own elsewhere, so here the file covers all accesses. */
static Transfer draw_transfer(MTestRandom *random, const Kind *kind, bool for_file, Call call)
{
    static const char *const *const hints[] = {NULL, NULL, small_buffers, no_buffers};
    const MPI_Datatype etypes[] = {MPI_INT, MPI_SHORT, MPI_BYTE, MPI_INT64_T};
    MPI_Datatype etype = etypes[MTest_RandomInt(random, 0, 3)];
    const bool other_has_holes = MTest_RandomInt(random, 0, 1);
    MTestType *drawn = draw(random, kind, etype, for_file);
    MTestType *other = other_has_holes ? vector(2, 2, 3, named(etype)) : named(etype);
    const int most = for_file ? 2 * (int)drawn->entries / (int)other->entries + 2 : 3;
    Transfer transfer = {call, .memory = for_file ? other : drawn, .rounds = 2};
    transfer.view =
        make_view(MTest_RandomInt(random, 0, 20), named(etype), for_file ? drawn : other);
    transfer.count = 1 + (MTest_RandomInt(random, 0, most) + MTest_Rank()) % most;
    transfer.start = MTest_RandomInt(random, 0, 1) ? MTest_RandomInt(random, 0, most + 3) : 0;
    transfer.hints = hints[MTest_RandomInt(random, 0, 3)];
    transfer.one_way = MTest_RandomInt(random, 0, 1);
    /* Reading the same bytes, or writing in stripes, makes the ranks exchange their data. */
    if (MTest_RandomInt(random, 0, 1) && call.positioning != SHARED) {
        if (!for_file || (call.writes && transfer.view.filetype->lb == 0))
            interleave(&transfer);
        else
            transfer.overlapping = !call.writes;
    }
    return transfer;
}

static void run_kind(const Kind *kind, uint64_t stream)
{
    for (int for_file = 0; for_file <= !kind->memory_only; for_file++) {
        if (!MTest_Case("%s: %s", for_file ? "filetype" : "buffer", kind->name) ||
            ((kind->options.features & MTEST_LARGE_FORMS) && !MTest_Needs("large counts", 4, 0)))
            continue;
        MTestRandom random = MTest_Random(2 * stream + (uint64_t)for_file);
        for (int i = 0; i < SAMPLES; i++) {
            const Call call = call_at(MTest_RandomInt(&random, 0, PLAIN_CALLS - 1));
            Transfer transfer = draw_transfer(&random, kind, for_file, in_either_form(call, i));
            if (!has_call(call))
                transfer.call.synchronism = BLOCKING;
            run_transfer(&transfer);
        }
    }
}

int main(int argc, char **argv)
{
    static const Kind kinds[] = {
        {"nested", {.depth = 3}, .memory_only = false},
        {"nested with markers", {.depth = 3, .features = MTEST_MARKERS}, .memory_only = false},
        {"nested distributed arrays",
         {.depth = 2, .features = MTEST_DARRAYS},
         .memory_only = false},
        {"empty blocks", {.depth = 1, .features = MTEST_EMPTY_BLOCKS}, .memory_only = false},
        {"nested empty blocks", {.depth = 3, .features = MTEST_EMPTY_BLOCKS}, .memory_only = false},
        {"empty members",
         {.constructor = MTEST_STRUCT, .depth = 1, .features = MTEST_EMPTY_TYPES},
         .memory_only = false},
        {"large-count constructors",
         {.depth = 2, .features = MTEST_LARGE_FORMS},
         .memory_only = false},
        {"out of order", {.depth = 2, .features = MTEST_DISORDER}, .memory_only = true},
        {"negative displacements", {.depth = 2, .features = MTEST_NEGATIVE}, .memory_only = true},
        {"lower bound markers", {.depth = 2, .features = MTEST_MARKERS}, .shifted = true},
    };
    if (!start_io(&argc, &argv))
        return MTest_Done();
    for (MTestConstructor made = MTEST_DUP; made <= MTEST_DARRAY; made++) {
        const Kind kind = {
            MTest_ConstructorName(made), {.constructor = made, .depth = 1}, .memory_only = false};
        run_kind(&kind, made);
    }
    for (size_t i = 0; i < MTEST_COUNT(kinds); i++)
        run_kind(&kinds[i], MTEST_CONSTRUCTORS + i);
    return MTest_Done();
}
