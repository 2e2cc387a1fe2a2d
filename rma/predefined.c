/* Every communication call, with every predefined datatype and every operation that is legal for
 * it, on each kind of window. */
#include "batch.h"

/* Types that libraries treat alike. Each family has its own cases. */
typedef enum {
    INTEGER_LOGIC,
    NARROW_INTEGERS,
    WIDE_INTEGERS,
    OFFSETS,
    REALS,
    COMPLEX_NUMBERS,
    TRUTHS_AND_BYTES,
    CHARACTERS,
    DENSE_PAIRS,
    PADDED_PAIRS,
    FAMILIES
} Family;

static const char *const family_names[FAMILIES] = {
    "logic on integers", "narrow integers",  "64-bit integers", "MPI_OFFSET",  "reals",
    "complex numbers",   "logical and byte", "characters",      "dense pairs", "padded pairs"};

static const struct {
    const char *name;
    CallKind first, last;
    /* A bit for each family that these calls do not take. */
    unsigned left_out;
} call_sets[] = {
    {"put and get", CALL_PUT, CALL_RGET, 1 << INTEGER_LOGIC},
    {"fetch and op", CALL_FETCH_AND_OP, CALL_FETCH_AND_OP, 0},
    {"compare and swap", CALL_COMPARE_AND_SWAP, CALL_COMPARE_AND_SWAP,
     ~(1U << NARROW_INTEGERS | 1U << WIDE_INTEGERS | 1U << OFFSETS | 1U << TRUTHS_AND_BYTES)},
    {"accumulate", CALL_ACCUMULATE, CALL_RGET_ACCUMULATE, 0},
};

static Family family_of(const MTestBasic *basic, MTestOp op)
{
    if (is_integer_logic(op, basic))
        return INTEGER_LOGIC;
    switch (basic->group) {
    case MTEST_FLOATING:
        return REALS;
    case MTEST_COMPLEX:
        return COMPLEX_NUMBERS;
    case MTEST_LOGICAL:
    case MTEST_BYTE:
        return TRUTHS_AND_BYTES;
    case MTEST_CHARACTER:
        return CHARACTERS;
    case MTEST_PAIR:
        return basic->part[0].size + basic->part[1].size < basic->extent ? PADDED_PAIRS
                                                                         : DENSE_PAIRS;
    default:
        return basic->handle == MPI_OFFSET ? OFFSETS
               : basic->extent < 8         ? NARROW_INTEGERS
                                           : WIDE_INTEGERS;
    }
}

/* One element may go to an atomic instruction, and many to a vector loop with a remainder. */
static void add_counts(Batch *batch, CallKind call, MTestOp op, const MTestBasic *basic)
{
    batch_add_to_self(batch, operation_plain(call, op, basic, 5));
    if (call >= CALL_FETCH_AND_OP) {
        batch_add(batch, operation_plain(call, op, basic, call == CALL_FETCH_AND_OP ? 24 : 200));
        return;
    }
    batch_add(batch, operation_plain(call, op, basic, 1));
    batch_add(batch, operation_plain(call, op, basic, MTest_RandomInt(&batch->random, 65, 95)));
    Operation few = operation_plain(call, op, basic, MTest_RandomInt(&batch->random, 2, 9));
    few.large_count = HAVE_LARGE_COUNTS;
    batch_add(batch, few);
}

static void sweep(WindowKind kind, size_t set, Family family)
{
    Batch batch;
    const MTestBasic *basic;
    if (call_sets[set].left_out & 1U << family)
        return;
    if (!batch_begin(&batch, kind, "%s, %s", call_sets[set].name, family_names[family]))
        return;
    for (size_t i = 0; (basic = MTest_BasicAt(i)); i++)
        for (CallKind call = call_sets[set].first; call <= call_sets[set].last; call++)
            for (MTestOp op = 0; op < MTEST_OPS; op++)
                if (family_of(basic, op) == family && call_takes(call, op, basic))
                    add_counts(&batch, call, op, basic);
    batch_run(&batch);
}

/* The sweep leaves the highest bit clear for these. */
static void order_large_unsigned(WindowKind kind)
{
    Batch batch;
    const MTestBasic *basic;
    if (!batch_begin(&batch, kind, "unsigned maximum and minimum"))
        return;
    for (size_t i = 0; (basic = MTest_BasicAt(i)); i++) {
        for (CallKind call = CALL_ACCUMULATE; call <= CALL_FETCH_AND_OP; call++) {
            for (MTestOp op = MTEST_MAX; op <= MTEST_MIN; op++) {
                if (!call_takes(call, op, basic) || !orders_unsigned(op, basic))
                    continue;
                Operation operation = operation_plain(call, op, basic, 70);
                operation.values = op;
                batch_add(&batch, operation);
            }
        }
    }
    batch_run(&batch);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
        order_large_unsigned(kind);
    /* Accumulates of padded pairs come last, since some libraries corrupt the heap in them. */
    for (Family family = 0; family < FAMILIES; family++)
        for (size_t set = 0; set < MTEST_COUNT(call_sets); set++)
            for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
                sweep(kind, set, family);
    return batches_done();
}
