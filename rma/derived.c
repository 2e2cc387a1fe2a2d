/* Random derived datatypes as origin, target and result of every call that takes them, checked
 * against type maps worked out without the library. */
#include "batch.h"

enum { TARGET = 1, ORIGIN = 2, RESULT = 4, ALL_SIDES = 7 };
enum { USUAL = MTEST_DISORDER | MTEST_MARKERS };

/* Each is a case of its own, so that a defect in one hides nothing of the others. */
typedef struct {
    const char *name;
    unsigned features;
    /* How many times each call meets each outermost constructor. */
    int rounds;
    enum { ONE_TYPE, MIXED_TYPES, DENSE_PAIRS, PADDED_PAIRS } elements;
    bool is_long, absolute, absolute_target, waits_first;
    /* If not 0, each call also meets one item of each constructor of a predefined type, with
     * these features, on one side at a time. Libraries have short cuts for such buffers. */
    unsigned flat;
} Variety;

static const Variety waited_for = {"complete after MPI_Wait", USUAL, .rounds = 2,
                                   .waits_first = true};

/* Left out: MTEST_EMPTY_TYPES, MTEST_SOME_MARKERS and mixed elements out of order. They bear on
 * extents, and a library with a wrong extent writes outside the buffers, which would spoil the
 * cases that follow. */
static const Variety varieties[] = {
    {"nested", USUAL, .rounds = 5, .flat = MTEST_MARKERS},
    {"negative strides", USUAL | MTEST_NEGATIVE, .rounds = 2, .flat = MTEST_NEGATIVE},
    {"distributed arrays", USUAL | MTEST_DARRAYS, .rounds = 2},
    {"block distributions", MTEST_DARRAYS, .flat = MTEST_DARRAYS},
    {"empty blocks", USUAL | MTEST_EMPTY_BLOCKS, .rounds = 2},
    {"overlapping source", USUAL | MTEST_OVERLAP, .rounds = 1},
    {"mixed elements", MTEST_MARKERS, .rounds = 3, .elements = MIXED_TYPES},
    {"large-count constructors", USUAL | MTEST_LARGE_FORMS, .rounds = 1, .flat = MTEST_LARGE_FORMS},
    {"dense pairs", USUAL, .rounds = 1, .elements = DENSE_PAIRS},
    {"long", USUAL, .rounds = 1, .is_long = true},
    {"MPI_BOTTOM", USUAL, .rounds = 1, .absolute = true},
    {"displacement in the type", USUAL, .rounds = 1, .absolute_target = true},
    /* Last, since some libraries corrupt the heap in these. */
    {"padded pairs", USUAL, .rounds = 1, .elements = PADDED_PAIRS},
};

static const MTestBasic *draw_basic(MTestRandom *random, const Variety *variety)
{
    const MPI_Datatype pairs[] = {MPI_SHORT_INT, MPI_DOUBLE_INT, MPI_LONG_INT, MPI_LONG_DOUBLE_INT};
    /* No complex types: their alignment, and so a derived extent, is the library's choice. */
    const MPI_Datatype types[] = {MPI_INT,   MPI_DOUBLE,      MPI_UINT8_T,  MPI_SHORT,
                                  MPI_FLOAT, MPI_INT64_T,     MPI_UINT16_T, MPI_UNSIGNED,
                                  MPI_INT,   MPI_LONG_DOUBLE, MPI_C_BOOL,   MPI_DOUBLE};
    uint64_t bits = MTest_RandomBits(random);
    if (variety->elements == DENSE_PAIRS)
        return MTest_Basic(MPI_2INT);
    const MTestBasic *basic =
        MTest_Basic(variety->elements == PADDED_PAIRS ? pairs[bits % MTEST_COUNT(pairs)]
                                                      : types[bits % MTEST_COUNT(types)]);
    return basic ? basic : MTest_Basic(MPI_INT);
}

static MTestTypeOptions draw_options(MTestRandom *random, const Variety *variety)
{
    static const size_t entries[] = {12, 24, 36, 48, 60, 72, 120};
    MTestTypeOptions options = {.features = variety->features};
    int members = variety->elements == MIXED_TYPES ? MTest_RandomInt(random, 2, 4) : 1;
    for (int i = 0; i < members; i++)
        options.signature[i] = draw_basic(random, variety);
    options.entries = entries[MTest_RandomBits(random) % MTEST_COUNT(entries)];
    if (variety->is_long)
        options.entries =
            720 * (1 + (size_t)MTest_RandomInt(random, 10, 50) / options.signature[0]->extent);
    return options;
}

/* The buffers that are not among `sides` stay arrays of a predefined type. */
static void add(Batch *batch, const Variety *variety, CallKind call, MTestConstructor outermost,
                unsigned sides)
{
    MTestRandom *random = &batch->random;
    MTestTypeOptions options = draw_options(random, variety);
    const MTestBasic *basic = options.signature[0];
    Operation operation =
        operation_plain(call, call_draw_op(call, basic, random), basic, (int)options.entries);
    Shape *shapes[] = {&operation.target, &operation.origin, &operation.result};

    for (unsigned i = 0; i < MTEST_COUNT(shapes); i++) {
        bool only_read = call_traits[call].sends ? shapes[i] == &operation.origin
                                                 : shapes[i] == &operation.target;
        options.features = variety->features & ~(only_read ? 0 : MTEST_OVERLAP);
        options.constructor = outermost;
        options.depth = MTest_RandomInt(random, 1, 3);
        if (shapes[i]->type && ((sides & 1U << i) || variety->elements == MIXED_TYPES))
            shape_draw(shapes[i], random, &options);
    }
    if (variety->absolute) {
        bool origin = !operation.result.type || (operation.origin.type && (sides & ORIGIN));
        (origin ? &operation.origin : &operation.result)->absolute = true;
    }
    operation.target.absolute = variety->absolute_target;
    operation.large_count = MTest_RandomInt(random, 0, 3) == 0 && HAVE_LARGE_COUNTS;
    if (MTest_RandomInt(random, 0, 7) == 0)
        batch_add_to_self(batch, operation);
    else
        batch_add(batch, operation);
}

static void add_flat(Batch *batch, const Variety *variety, CallKind call,
                     MTestConstructor constructor, unsigned side)
{
    MTestRandom *random = &batch->random;
    const MTestBasic *basic = draw_basic(random, variety);
    const MTestTypeOptions options = {
        {basic}, constructor, .depth = 1, .features = variety->features, .certain = variety->flat};
    MTestType *type = MTest_RandomType(random, &options);
    Operation operation =
        operation_plain(call, call_draw_op(call, basic, random), basic, (int)type->entries);
    Shape *shape = side == TARGET   ? &operation.target
                   : side == ORIGIN ? &operation.origin
                                    : &operation.result;
    MTest_FreeType(shape->type);
    *shape = (Shape){type, 1, false};
    batch_add(batch, operation);
}

static bool has_side(CallKind call, unsigned side)
{
    return side == TARGET || (side == ORIGIN ? call_traits[call].sends : call_traits[call].fetches);
}

static void sweep(WindowKind kind, const Variety *variety, const char *name, CallKind first,
                  CallKind last)
{
    MTestConstructor final = MTest_LastConstructor(variety->features);
    unsigned turn = 0;
    Batch batch;
    /* MPI-5.0 12.3.1: a target type holds no absolute addresses, as these displacements would be.
     */
    if (variety->absolute_target && kind == WINDOW_DYNAMIC)
        return;
    if (!batch_begin(&batch, kind, "%s, %s", variety->name, name))
        return;
    batch.always_waits_first = variety->waits_first;
    for (CallKind call = first; call <= last; call++) {
        for (MTestConstructor outermost = MTEST_DUP; outermost <= final; outermost++) {
            /* A long transfer costs as much as a hundred others. */
            if (variety->is_long && MTest_RandomInt(&batch.random, 0, 2) &&
                outermost != MTEST_VECTOR)
                continue;
            for (int round = 0; round < variety->rounds; round++)
                add(&batch, variety, call, final == MTEST_DARRAY && round ? final : outermost,
                    1 + turn++ % ALL_SIDES);
            bool flat = variety->flat && (final != MTEST_DARRAY || outermost == final);
            for (unsigned side = TARGET; flat && side <= RESULT; side <<= 1)
                if (has_side(call, side))
                    add_flat(&batch, variety, call, outermost, side);
        }
    }
    batch_run(&batch);
}

static void sweep_windows(const Variety *variety, const char *name, CallKind first, CallKind last)
{
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
        sweep(kind, variety, name, first, last);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    sweep_windows(&waited_for, "MPI_Rput", CALL_RPUT, CALL_RPUT);
    sweep_windows(&waited_for, "MPI_Rget", CALL_RGET, CALL_RGET);
    for (size_t i = 0; i < MTEST_COUNT(varieties); i++) {
        sweep_windows(&varieties[i], "put and get", CALL_PUT, CALL_RGET);
        if (varieties[i].elements == MIXED_TYPES)
            continue;
        sweep_windows(&varieties[i], "accumulate", CALL_ACCUMULATE, CALL_RACCUMULATE);
        sweep_windows(&varieties[i], "get accumulate", CALL_GET_ACCUMULATE, CALL_RGET_ACCUMULATE);
    }
    return batches_done();
}
