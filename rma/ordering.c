/* Accumulates from one origin to the same elements take effect in program order, with no
 * synchronization between them. Long and short ones alternate, since libraries send those by
 * different routes. An epoch keeps to one operation and MPI_NO_OP, as the default hints demand. */
#include "call.h"
#include "fixture.h"

static const char rule[] = "MPI-5.0 12.7.2: one origin's accumulates take effect in program order";

enum { LENGTH = 5000, SHORT_SPAN = 4, STEPS = 120 };

typedef struct {
    const char *name, *hint;
    bool (*admits)(const Call *call, int step);
} Mix;

static bool is_general(const Call *call)
{
    return call_is_atomic(call) && call->verb != VERB_COMPARE_AND_SWAP;
}

static bool replaces_and_reads(const Call *call, int step)
{
    (void)step;
    return is_general(call) && call->effect != EFFECT_COMBINE;
}

static bool sums_and_reads(const Call *call, int step)
{
    (void)step;
    return is_general(call) && call->effect != EFFECT_REPLACE;
}

static bool swaps_and_reads(const Call *call, int step)
{
    return step % 3 ? call->verb == VERB_COMPARE_AND_SWAP
                    : is_general(call) && call->effect == EFFECT_KEEP;
}

static bool only_writes(const Call *call, int step)
{
    (void)step;
    return call->verb == VERB_ACCUMULATE && call->effect == EFFECT_REPLACE;
}

static bool only_reads(const Call *call)
{
    return is_general(call) && call->effect == EFFECT_KEEP;
}

static bool writes_then_reads(const Call *call, int step)
{
    return step < STEPS / 2 ? only_writes(call, step) : only_reads(call);
}

static bool reads_then_writes(const Call *call, int step)
{
    return step < STEPS / 2 ? only_reads(call) : only_writes(call, step);
}

typedef struct {
    const Call *call;
    int count, compare, *origin, *result, *expected;
    MPI_Request request;
} Step;

/* Issues a random step, and applies it to `model`, the origin's idea of the target's window. */
static void issue_step(Step *s, const Window *w, int target, int *model, MTestRandom *random)
{
    int first = MTest_RandomInt(random, 0, SHORT_SPAN - 1), draw = MTest_RandomInt(random, 0, 9);
    s->count = call_is_scalar(s->call) || draw < 4 ? 1
               : draw < 8                          ? MTest_RandomInt(random, 2, 40)
                                                   : MTest_RandomInt(random, 41, LENGTH - first);
    s->origin = MTest_Zeroed(3 * s->count, sizeof(int));
    s->result = s->origin + s->count;
    s->expected = memcpy(s->result + s->count, model + first, s->count * sizeof(int));
    MTest_Poison(s->result, s->count * sizeof(int));
    s->compare = model[first] + (s->call->effect == EFFECT_KEEP);
    for (int i = 0, base = MTest_RandomInt(random, 1, 1000000); i < s->count; i++) {
        s->origin[i] = base + i;
        if (s->call->effect != EFFECT_KEEP)
            model[first + i] =
                s->origin[i] + (s->call->effect == EFFECT_COMBINE) * model[first + i];
    }
    Arguments a =
        call_arguments(s->count, MPI_INT, target, window_disp(w, target, first * sizeof(int)));
    a.origin = s->origin;
    a.result = s->result;
    a.compare = &s->compare;
    s->request = call_issue(s->call, &a, w->win);
}

/* All ranks draw the same steps, so each one's model is also that of its own window. */
static void run_epoch(Window *w, const Mix *mix, SyncKind sync, int target)
{
    static int model[LENGTH];
    CallList calls = calls_all(sync_is_passive(sync));
    MTestRandom random = MTest_Random(sync);
    Step steps[STEPS];
    for (int i = 0; i < LENGTH; i++)
        model[i] = -i;
    memcpy(w->memory, model, sizeof model);
    epoch_open(w, sync);
    for (int i = 0; i < STEPS; i++) {
        do
            steps[i].call = &calls.first[MTest_RandomInt(&random, 0, calls.count - 1)];
        while (!mix->admits(steps[i].call, i));
        issue_step(&steps[i], w, target, model, &random);
    }
    epoch_close(w);
    for (int i = 0; i < STEPS; i++) {
        Step *s = &steps[i];
        MTest_Detail("seed %ju, %s, step %d, %s", (uintmax_t)MTest_Seed(), sync_name(sync), i,
                     s->call->name);
        MTEST_CALL(MPI_Wait(&s->request, MPI_STATUS_IGNORE));
        if (call_fetches(s->call))
            MTEST_CHECK_BYTES(s->result, s->expected, s->count * sizeof(int), rule);
        free(s->origin);
    }
    MTest_Detail("seed %ju, %s", (uintmax_t)MTest_Seed(), sync_name(sync));
    MTEST_CHECK_BYTES(w->memory, model, sizeof model, rule);
}

static void check(WindowKind kind, const Mix *mix)
{
    const SyncKind syncs[] = {SYNC_FENCE, SYNC_POST_WAIT, SYNC_LOCK_EXCLUSIVE, SYNC_LOCK_ALL};
    Window w;
    WindowPlan plan = window_plan(kind, LENGTH * sizeof(int));
    if (mix->hint) {
        MTEST_CALL(MPI_Info_create(&plan.info));
        MTEST_CALL(MPI_Info_set(plan.info, "accumulate_ordering", mix->hint));
    }
    if (window_make_planned(&w, &plan)) {
        for (size_t i = 0; i < MTEST_COUNT(syncs); i++)
            run_epoch(&w, mix, syncs[i], (w.rank + 1) % w.ranks);
        run_epoch(&w, mix, SYNC_LOCK_SHARED, w.rank);
        window_free(&w);
    }
    if (mix->hint)
        MTEST_CALL(MPI_Info_free(&plan.info));
}

int main(int argc, char **argv)
{
    const Mix mixes[] = {
        {"replace and read", NULL, replaces_and_reads},
        {"sum and read", NULL, sums_and_reads},
        {"compare-and-swap and read", NULL, swaps_and_reads},
        {"writes only", NULL, only_writes},
        {"hint waw,war,raw,rar", "waw,war,raw,rar", replaces_and_reads},
        {"hint waw", "waw", only_writes},
        {"hint raw,waw", "raw,waw", writes_then_reads},
        {"hint war,waw", "war,waw", reads_then_writes},
    };
    MTest_Init(&argc, &argv);
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
        for (size_t i = 0; i < MTEST_COUNT(mixes); i++)
            if (MTest_Case("%s, %s", window_kind_name(kind), mixes[i].name))
                check(kind, &mixes[i]);
    return MTest_Done();
}
