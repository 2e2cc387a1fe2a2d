/* Accumulates from one origin to the same elements take effect in program order, with no
 * synchronization between them. Long and short ones alternate, since libraries send those by
 * different routes. An epoch keeps to one operation and MPI_NO_OP, as the default hints demand. */
#include "call.h"
#include "fixture.h"

static const char rule[] = "MPI-5.0 12.7.2: one origin's accumulates take effect in program order";

static const char ordering_key[] = "accumulate_ordering";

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

static void run_epochs(Window *w, const Mix *mix)
{
    const SyncKind syncs[] = {SYNC_FENCE, SYNC_POST_WAIT, SYNC_LOCK_EXCLUSIVE, SYNC_LOCK_ALL};
    for (size_t i = 0; i < MTEST_COUNT(syncs); i++)
        run_epoch(w, mix, syncs[i], (w->rank + 1) % w->ranks);
    run_epoch(w, mix, SYNC_LOCK_SHARED, w->rank);
}

static MPI_Info info_with(const char *key, const char *value)
{
    MPI_Info info;
    MTEST_CALL(MPI_Info_create(&info));
    MTEST_CALL(MPI_Info_set(info, key, value));
    return info;
}

static bool make(Window *w, WindowKind kind, const char *key, const char *value)
{
    MPI_Info info = value ? info_with(key, value) : MPI_INFO_NULL;
    bool made = window_make_with_info(w, kind, MPI_COMM_WORLD, LENGTH * sizeof(int), 1, info);
    if (value)
        MTEST_CALL(MPI_Info_free(&info));
    return made;
}

static void set_hint(const Window *w, const char *key, const char *value)
{
    MPI_Info info = info_with(key, value);
    MTEST_CALL(MPI_Win_set_info(w->win, info));
    MTEST_CALL(MPI_Info_free(&info));
}

static void check(WindowKind kind, const Mix *mix)
{
    Window w;
    if (!make(&w, kind, ordering_key, mix->hint))
        return;
    run_epochs(&w, mix);
    window_free(&w);
}

/* Ordering is given up neither by other hints, nor by those of an earlier or a later window. */
static void check_other_hints(WindowKind kind)
{
    Window w, other;
    if (!make(&other, kind, ordering_key, "none"))
        return;
    window_free(&other);
    if (!make(&w, kind, "accumulate_ops", "same_op") || !make(&other, kind, ordering_key, "none"))
        return;
    set_hint(&w, "same_disp_unit", "true");
    set_hint(&other, ordering_key, "none");
    run_epochs(&w, &(Mix){.admits = only_writes});
    window_free(&other);
    window_free(&w);
}

/* The library may ignore the second hint, and then still reports the first. */
static void check_restored(WindowKind kind)
{
    char value[32] = "";
    int found = 0, taken;
    MPI_Info info;
    Window w;
    if (!make(&w, kind, ordering_key, "none"))
        return;
    set_hint(&w, ordering_key, "rar,raw,war,waw");
    MTEST_CALL(MPI_Win_get_info(w.win, &info));
    MTEST_CALL(MPI_Info_get(info, ordering_key, sizeof value - 1, value, &found));
    MTEST_CALL(MPI_Info_free(&info));
    found = found && strstr(value, "waw");
    MTEST_CALL(MPI_Allreduce(&found, &taken, 1, MPI_INT, MPI_LAND, w.comm));
    if (taken)
        run_epochs(&w, &(Mix){.admits = replaces_and_reads});
    else
        MTest_Skip("the library does not report the new hint");
    window_free(&w);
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
    const WindowCheck checks[] = {{"other hints", check_other_hints},
                                  {"ordering asked for later", check_restored}};
    MTest_Init(&argc, &argv);
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
        for (size_t i = 0; i < MTEST_COUNT(mixes); i++)
            if (MTest_Case("%s, %s", window_kind_name(kind), mixes[i].name))
                check(kind, &mixes[i]);
    window_run_checks(checks, MTEST_COUNT(checks));
    return MTest_Done();
}
