/* Calls with nothing to move, through a count of zero or a datatype without entries, succeed,
 * complete and change nothing. Under MPI_NO_OP the origin buffer may be left out. */
#include "batch.h"

typedef enum { NO_ITEMS, NO_DERIVED_ITEMS, EMPTY_TYPE, EMPTINESSES } Emptiness;

static const char *const emptiness_names[EMPTINESSES] = {"count 0", "count 0 of a vector",
                                                         "empty type"};

static void make_empty(Shape *shape, Emptiness emptiness, int variant)
{
    static const MTestRecipe empty_types[] = {
        {MTEST_CONTIGUOUS, .count = 0},
        {MTEST_VECTOR, .count = 0, .length = 2, .stride = 3},
        {MTEST_VECTOR, .count = 2, .length = 0, .stride = 3},
        {MTEST_INDEXED, .count = 2, .displacements = {1, 0}},
    };
    MTestRecipe recipe = {MTEST_VECTOR, .count = 2, .length = 2, .stride = 3};
    if (!shape->type || emptiness == NO_ITEMS)
        return;
    if (emptiness == EMPTY_TYPE) {
        recipe = empty_types[variant % MTEST_COUNT(empty_types)];
        shape->count = 1 + variant % 3;
    }
    recipe.inner[0] = shape->type;
    shape->type = MTest_Type(recipe);
}

static void move_nothing(WindowKind kind, Emptiness emptiness, CallKind plain)
{
    const MTestBasic *basics[] = {MTest_Basic(MPI_INT), MTest_Basic(MPI_DOUBLE)};
    Batch batch;
    if (!batch_begin(&batch, kind, "%s, %s", emptiness_names[emptiness], call_traits[plain].name))
        return;
    for (int variant = 0; variant < 12; variant++) {
        /* The call and its request form. */
        for (CallKind call = plain; call <= plain + 1; call++) {
            const MTestBasic *basic = basics[variant / 4 % 2];
            for (MTestOp op = 0; op < MTEST_OPS; op++) {
                if (!call_takes(call, op, basic) || (op != MTEST_SUM && op < MTEST_REPLACE))
                    continue;
                Operation operation = operation_plain(call, op, basic, 0);
                make_empty(&operation.origin, emptiness, variant);
                make_empty(&operation.target, emptiness, variant);
                make_empty(&operation.result, emptiness, variant);
                (variant < 8 ? batch_add : batch_add_to_self)(&batch, operation);
                /* An empty call must not upset the ones that follow. */
                batch_add(&batch, operation_plain(call, op, basic, 3));
            }
        }
    }
    batch_run(&batch);
}

static void fetch_without_origin(WindowKind kind)
{
    Batch batch;
    if (!batch_begin(&batch, kind, "MPI_NO_OP with a null origin"))
        return;
    for (int count = 1; count < 5000; count *= 4) {
        for (CallKind call = CALL_GET_ACCUMULATE; call <= CALL_RGET_ACCUMULATE; call++) {
            Operation operation = operation_plain(call, MTEST_NO_OP, MTest_Basic(MPI_INT), count);
            MTest_FreeType(operation.origin.type);
            operation.origin.type = NULL;
            batch_add(&batch, operation);
        }
    }
    batch_run(&batch);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++) {
        for (Emptiness emptiness = 0; emptiness < EMPTINESSES; emptiness++)
            for (CallKind call = CALL_PUT; call < CALL_FETCH_AND_OP; call += 2)
                move_nothing(kind, emptiness, call);
        fetch_without_origin(kind);
    }
    return batches_done();
}
