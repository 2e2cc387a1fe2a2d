/* The calls that take a count, with various types and operations, on both sides of the sizes at
 * which libraries change protocol or cut a message into pieces. */
#include "batch.h"

enum { FIRST_LIMIT = 1 << 8, LAST_LIMIT = 1 << 16, LONGEST = 1 << 20 };

static const MTestBasic *draw_basic(Batch *batch, size_t least_extent)
{
    const MPI_Datatype types[] = {MPI_UINT8_T,     MPI_SHORT,           MPI_INT,    MPI_UNSIGNED,
                                  MPI_FLOAT,       MPI_INT64_T,         MPI_DOUBLE, MPI_2INT,
                                  MPI_LONG_DOUBLE, MPI_C_DOUBLE_COMPLEX};
    for (;;) {
        const MTestBasic *basic =
            MTest_Basic(types[MTest_RandomBits(&batch->random) % MTEST_COUNT(types)]);
        if (basic && basic->extent >= least_extent)
            return basic;
    }
}

/* Often a sum, under which a piece that is applied twice shows. */
static void add(Batch *batch, CallKind call, const MTestBasic *basic, size_t count)
{
    MTestOp op = call_takes(call, MTEST_SUM, basic) && MTest_RandomInt(&batch->random, 0, 1)
                     ? MTEST_SUM
                     : call_draw_op(call, basic, &batch->random);
    Operation operation = operation_plain(call, op, basic, (int)count);
    operation.large_count = MTest_RandomInt(&batch->random, 0, 3) == 0 && HAVE_LARGE_COUNTS;
    batch_add(batch, operation);
}

static void sweep(WindowKind kind, CallKind call)
{
    Batch batch;
    if (!batch_begin(&batch, kind, "%s", call_traits[call].name))
        return;
    for (size_t limit = FIRST_LIMIT; limit <= LAST_LIMIT; limit *= 2) {
        const MTestBasic *basic = draw_basic(&batch, limit / 8192);
        add(&batch, call, basic, limit / basic->extent);
        add(&batch, call, basic, limit / basic->extent + 1);
    }
    /* More elements than 16 bits can count. */
    const MTestBasic *wide = MTest_Basic(MPI_C_DOUBLE_COMPLEX);
    add(&batch, call, wide, LONGEST / wide->extent + 3);
    batch_run(&batch);
}

/* Pieces of a power of two bytes do not hold a whole number of these. */
static void sweep_padded_pairs(WindowKind kind, const char *name, CallKind first, CallKind last)
{
    const MPI_Datatype types[] = {MPI_SHORT_INT, MPI_DOUBLE_INT, MPI_LONG_DOUBLE_INT};
    Batch batch;
    if (!batch_begin(&batch, kind, "%s, padded pairs", name))
        return;
    for (CallKind call = first; call <= last; call++)
        for (size_t i = 0; i < MTEST_COUNT(types); i++)
            add(&batch, call, MTest_Basic(types[i]), 40000 / MTest_Basic(types[i])->extent);
    batch_run(&batch);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++) {
        for (CallKind call = 0; call < CALL_FETCH_AND_OP; call++)
            sweep(kind, call);
        sweep_padded_pairs(kind, "put and get", CALL_PUT, CALL_RGET);
    }
    /* Accumulates of padded pairs come last, since some libraries corrupt the heap in them. */
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
        sweep_padded_pairs(kind, "accumulate", CALL_ACCUMULATE, CALL_RGET_ACCUMULATE);
    return batches_done();
}
