/* The ranks update interleaved bytes of one window at once. A library that writes back the rest of
 * a word, or the gaps of a datatype, undoes the updates of the others. */
#include "call.h"
#include "fixture.h"

static const char rule[] = "MPI-5.0 12.3: an RMA call touches only the buffers it names";

enum { OWN = 16 };

/* Applies the call to this rank's bytes, or to the first of them, and to its model of them. */
static void update(const Window *w, const Call *call, Arguments a, unsigned char *model, int round)
{
    unsigned char operands[OWN], results[OWN], compare = *model;
    for (int i = 0; i < OWN; i++)
        operands[i] = (unsigned char)(1 + (round + 7 * i) % 255);
    a.origin = operands;
    a.result = results;
    a.compare = &compare;
    a.op = MPI_BXOR;
    MPI_Request request = call_issue(call, &a, w->win);
    MTEST_CALL(MPI_Win_flush(a.target, w->win));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    for (int i = 0; i < a.origin_count; i++)
        model[i] = operands[i] ^ (call->effect == EFFECT_COMBINE ? model[i] : 0);
}

static void contend(const Window *w, const Call *call, MPI_Datatype own, unsigned char *model)
{
    /* More than two ranks may have to take turns at every step. */
    const int rounds = w->ranks <= 2 ? 80 : 6, target = w->ranks - 1;
    Arguments one = call_arguments(1, MPI_UINT8_T, target, window_disp(w, target, w->rank));
    Arguments all = one;
    unsigned char seen[OWN];
    all.origin_count = all.result_count = OWN;
    all.target_type = own;
    MTest_Detail("%s", call->name);
    for (int round = 0; round < rounds; round++) {
        /* Or else the target, whose calls are quick, would be done before the others begin. */
        if (round % 8 == 0)
            MTEST_CALL(MPI_Barrier(w->comm));
        update(w, call, call_is_scalar(call) || round < rounds / 2 ? one : all, model, round);
        MTEST_CALL(MPI_Get(seen, OWN, MPI_UINT8_T, target, one.disp, 1, own, w->win));
        MTEST_CALL(MPI_Win_flush(target, w->win));
        MTEST_CHECK_BYTES(seen, model, OWN, rule);
    }
}

static void check(WindowKind kind)
{
    CallList calls = calls_all(true);
    unsigned char model[OWN] = {0};
    MPI_Datatype own;
    Window w;
    if (!window_make(&w, kind, MPI_COMM_WORLD, OWN * (size_t)MTest_Size(), 1))
        return;
    MTEST_CALL(MPI_Type_vector(OWN, 1, w.ranks, MPI_UINT8_T, &own));
    MTEST_CALL(MPI_Type_commit(&own));
    memset(w.memory, 0, w.size);
    epoch_open(&w, SYNC_LOCK_ALL);
    for (const Call *call = calls.first; call < calls.first + calls.count; call++)
        if (call->effect != EFFECT_KEEP && !call->large)
            contend(&w, call, own, model);
    epoch_close(&w);
    MTEST_CALL(MPI_Type_free(&own));
    window_free(&w);
}

int main(int argc, char **argv)
{
    const WindowCheck checks[] = {{"interleaved bytes", check}};
    MTest_Init(&argc, &argv);
    window_run_checks(checks, MTEST_COUNT(checks));
    return MTest_Done();
}
