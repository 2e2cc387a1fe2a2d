/* All ranks update the same elements at once. No update is lost, repeated or seen in part. */
#include "call.h"
#include "fixture.h"
#include "model/mtest_ops.h"

static const char rule[] = "MPI-5.0 12.7.1: concurrent accumulates act as if in some serial order";

/* Two ranks run side by side on most machines; more may have to take turns at every step. */
static int rounds(void)
{
    return MTest_Size() <= 2 ? 600 : 24;
}

static bool make_hinted(Window *w, WindowKind kind, size_t size, MPI_Info info)
{
    if (!window_make_with_info(w, kind, MPI_COMM_WORLD, size, 1, info))
        return false;
    memset(w->memory, 0, size);
    return true;
}

static bool make_zeroed(Window *w, WindowKind kind, size_t size)
{
    return make_hinted(w, kind, size, MPI_INFO_NULL);
}

/* The next of the atomic calls with this effect, other than compare-and-swap. */
static const Call *next_call(int *cursor, Effect effect, bool must_fetch)
{
    for (;;) {
        const Call *call = calls_one(calls_all(true), (*cursor)++).first;
        if (call_is_atomic(call) && call->verb != VERB_COMPARE_AND_SWAP && call->effect == effect &&
            (call_fetches(call) || !must_fetch))
            return call;
    }
}

static void issue_and_flush(const Window *w, const Call *call, const Arguments *a)
{
    MPI_Request request = call_issue(call, a, w->win);
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Win_flush(a->target, w->win));
}

/* Closes the epoch. Every value from 0 to the number of rounds of all ranks must have been fetched
 * exactly once, except the one that is left in the target's window. */
static void check_each_once(Window *w, int target, const int *fetched)
{
    int total = rounds() * w->ranks;
    int *all = MTest_Zeroed(total + 1, sizeof *all),
        *times = MTest_Zeroed(total + 1, sizeof *times);
    epoch_close(w);
    MTEST_CALL(MPI_Gather(fetched, rounds(), MPI_INT, all, rounds(), MPI_INT, target, w->comm));
    all[total] = *(int *)w->memory;
    for (int i = 0; w->rank == target && i <= total; i++)
        if (MTEST_CHECK_RANGE(all[i], 0, total, rule) && ++times[all[i]] == 2)
            MTEST_FAIL(rule, "expected the value %d once, got it twice", all[i]);
    free(all);
    free(times);
}

/* Draws numbers from a counter, or swaps tokens with a cell. One pass per call, and a last one in
 * which the calls compete with each other. */
static void compete(WindowKind kind, Effect effect)
{
    int *fetched = MTest_Zeroed(rounds(), sizeof *fetched), cursor = 0, pass = 0;
    const Call *first = next_call(&cursor, effect, true), *call = first;
    Window w;
    for (bool mixed = false; make_zeroed(&w, kind, sizeof(int)); pass++) {
        int target = pass % w.ranks, own_cursor = 7 * w.rank;
        MTest_Detail("%s", mixed ? "all calls mixed" : call->name);
        epoch_open(&w, SYNC_LOCK_ALL);
        for (int i = 0; i < rounds(); i++) {
            int operand = effect == EFFECT_COMBINE ? 1 : 1 + w.rank * rounds() + i;
            Arguments a = call_arguments(1, MPI_INT, target, window_disp(&w, target, 0));
            a.origin = &operand;
            a.result = &fetched[i];
            issue_and_flush(&w, mixed ? next_call(&own_cursor, effect, true) : call, &a);
        }
        check_each_once(&w, target, fetched);
        window_free(&w);
        if (mixed)
            break;
        call = next_call(&cursor, effect, true);
        mixed = call == first;
    }
    free(fetched);
}

static void check_tickets(WindowKind kind)
{
    compete(kind, EFFECT_COMBINE);
}

static void check_swaps(WindowKind kind)
{
    compete(kind, EFFECT_REPLACE);
}

/* Counts by compare-and-swap: only one rank can win each number. */
static void count_by_swapping(WindowKind kind, SyncKind sync, MPI_Info info)
{
    Window w;
    if (!make_hinted(&w, kind, sizeof(int), info))
        return;
    int *won = MTest_Zeroed(rounds(), sizeof *won), target = w.ranks - 1, guess = 0;
    MTest_Detail("MPI_Compare_and_swap, %s", sync_name(sync));
    epoch_open(&w, sync);
    /* Each miss is owed to another rank's win, which bounds the attempts. */
    for (int wins = 0, attempts = 0; wins < rounds() && attempts < rounds() * w.ranks; attempts++) {
        int raised = guess + 1, seen = -1;
        MTEST_CALL(MPI_Compare_and_swap(&raised, &guess, &seen, MPI_INT, target,
                                        window_disp(&w, target, 0), w.win));
        MTEST_CALL(MPI_Win_flush(target, w.win));
        if (seen == guess)
            won[wins++] = seen;
        guess = seen == guess ? raised : seen;
    }
    check_each_once(&w, target, won);
    window_free(&w);
    free(won);
}

static void check_compare_and_swap(WindowKind kind)
{
    count_by_swapping(kind, SYNC_LOCK_ALL, MPI_INFO_NULL);
}

/* Tickets in an epoch with an active target, where the numbers arrive only at its end. */
static void check_active_tickets(WindowKind kind)
{
    const SyncKind syncs[] = {SYNC_FENCE, SYNC_POST_WAIT};
    const int one = 1;
    Window w;
    if (!make_zeroed(&w, kind, sizeof(int)))
        return;
    int *fetched = MTest_Zeroed(rounds(), sizeof *fetched);
    for (int pass = 0; pass < 4; pass++) {
        const Call *call = calls_plain(pass < 2 ? VERB_FETCH_AND_OP : VERB_GET_ACCUMULATE).first;
        int target = pass % w.ranks;
        Arguments a = call_arguments(1, MPI_INT, target, window_disp(&w, target, 0));
        MTest_Detail("%s, %s", call->name, sync_name(syncs[pass % 2]));
        *(int *)w.memory = 0;
        epoch_open(&w, syncs[pass % 2]);
        a.origin = &one;
        for (int i = 0; i < rounds(); i++) {
            a.result = &fetched[i];
            call_issue(call, &a, w.win);
        }
        check_each_once(&w, target, fetched);
    }
    window_free(&w);
    free(fetched);
}

/* Libraries choose between an instruction, a lock and a message by these. */
typedef struct {
    MPI_Datatype type;
    const void *one;
    int count;
    bool derived;
} Counter;

/* Few enough for all ranks' counts to fit in a byte. */
static int short_rounds(void)
{
    return MTest_Size() <= 2 ? 60 : MTest_Size() <= 42 ? 6 : UINT8_MAX / MTest_Size();
}

static void raise_by_swapping(const Window *w, const MTestBasic *basic, const void *one)
{
    uint64_t guess = 0, raised, seen = 0;
    /* Each miss is owed to another rank's win, which bounds the attempts. */
    for (int attempts = 0; attempts <= short_rounds() * w->ranks; attempts++, guess = seen) {
        raised = guess;
        MTest_Reduce(basic, MTEST_SUM, one, &raised);
        MTEST_CALL(MPI_Compare_and_swap(&raised, &guess, &seen, basic->handle, 0,
                                        window_disp(w, 0, 0), w->win));
        MTEST_CALL(MPI_Win_flush(0, w->win));
        if (seen == guess)
            return;
    }
}

static void count_together(Window *w, const Counter *c, Verb verb)
{
    const MTestBasic *basic = MTest_Basic(c->type);
    size_t size = c->count * basic->extent;
    char *ones = MTest_Zeroed(size, 2), *expected = MTest_Zeroed(basic->extent, 1);
    Arguments a = call_arguments(c->count, c->type, 0, window_disp(w, 0, 0));
    int times = c->count > 100 ? short_rounds() / 6 : short_rounds();
    for (int i = 0; i < c->count; i++)
        memcpy(ones + i * basic->extent, c->one, basic->extent);
    a.origin = ones;
    a.result = ones + size;
    if (c->derived) {
        MTEST_CALL(MPI_Type_contiguous(c->count, c->type, &a.target_type));
        MTEST_CALL(MPI_Type_commit(&a.target_type));
        a.target_count = 1;
    }
    MTest_Detail("%s, %d of %s", calls_plain(verb).first->name, c->count, basic->name);
    memset(w->memory, 0, size);
    epoch_open(w, SYNC_LOCK_ALL);
    for (int i = 0, cursor = 0; i < times; i++) {
        const Call *call;
        /* Or else the target, whose calls are quick, would be done before the others begin. */
        if (i % 6 == 5 && w->ranks == 2)
            MTEST_CALL(MPI_Barrier(w->comm));
        if (verb == VERB_COMPARE_AND_SWAP) {
            raise_by_swapping(w, basic, c->one);
            continue;
        }
        do
            call = next_call(&cursor, EFFECT_COMBINE, false);
        while (call->verb != verb);
        issue_and_flush(w, call, &a);
    }
    epoch_close(w);
    for (int i = 0; i < times * w->ranks; i++)
        MTest_Reduce(basic, MTEST_SUM, c->one, expected);
    for (int i = 0; w->rank == 0 && i < c->count; i++)
        if (!MTEST_CHECK(MTest_Same(basic, MTEST_SUM, w->memory + i * basic->extent, expected),
                         rule))
            break;
    if (c->derived)
        MTEST_CALL(MPI_Type_free(&a.target_type));
    free(ones);
    free(expected);
}

static void check_types(WindowKind kind)
{
    enum { LONGEST = 9000 };
    const Counter counters[] = {
        {MPI_UINT8_T, &(uint8_t){1}, 1, false},
        {MPI_SHORT, &(short){1}, 1, false},
        {MPI_UNSIGNED, &(unsigned){1}, 1, false},
        {MPI_INT64_T, &(int64_t){0x100000001}, 1, false},
        {MPI_FLOAT, &(float){1}, 1, false},
        {MPI_LONG_DOUBLE, &(long double){1}, 1, false},
        {MPI_C_DOUBLE_COMPLEX, (double[]){1, 2}, 1, false},
        {MPI_INT, &(int){1}, 3, true},
        {MPI_DOUBLE, &(double){1}, LONGEST, false},
    };
    Window w;
    if (!make_zeroed(&w, kind, LONGEST * sizeof(double)))
        return;
    for (const Counter *c = counters; c < counters + MTEST_COUNT(counters); c++) {
        const MTestBasic *basic = MTest_Basic(c->type);
        /* Some libraries cannot swap 64 bits in other windows; predefined.c has cases for that. */
        bool swaps = basic && (basic->group & MTEST_SWAPPABLE) &&
                     (basic->extent < 8 || kind == WINDOW_SHARED);
        Verb last = c->count > 1 ? VERB_GET_ACCUMULATE
                    : swaps      ? VERB_COMPARE_AND_SWAP
                                 : VERB_FETCH_AND_OP;
        for (Verb verb = VERB_ACCUMULATE; basic && verb <= last; verb++)
            count_together(&w, c, verb);
    }
    window_free(&w);
}

/* Long and short sums meet in the same elements. */
static void sum_arrays(WindowKind kind, SyncKind sync, MPI_Info info)
{
    enum { LENGTH = 1500 };
    static double terms[LENGTH], results[LENGTH], expected[LENGTH];
    const int lengths[] = {LENGTH, 1, 40};
    Window w;
    if (!make_hinted(&w, kind, sizeof terms, info))
        return;
    MTest_Detail("%s", sync_name(sync));
    for (int i = 0; i < LENGTH; i++) {
        terms[i] = (i + 1) * (w.rank + 1.0);
        expected[i] = 0;
    }
    epoch_open(&w, sync);
    for (int round = 0, cursor = 0; round < rounds() / 2; round++) {
        const Call *call = sync_is_passive(sync) ? next_call(&cursor, EFFECT_COMBINE, false)
                                                 : calls_plain(VERB_ACCUMULATE).first;
        int length = call_is_scalar(call) ? 1 : lengths[round / 2 % MTEST_COUNT(lengths)];
        Arguments a = call_arguments(length, MPI_DOUBLE, 0, window_disp(&w, 0, 0));
        a.origin = terms;
        a.result = results;
        if (sync_is_passive(sync))
            issue_and_flush(&w, call, &a);
        else
            call_issue(call, &a, w.win);
        for (int i = 0; i < length; i++)
            expected[i] += (i + 1) * (w.ranks + 1.0) * w.ranks / 2;
    }
    epoch_close(&w);
    for (int i = 0; w.rank == 0 && i < LENGTH; i++)
        MTEST_CHECK_DOUBLE(((double *)w.memory)[i], expected[i], rule);
    window_free(&w);
}

static void check_sums(WindowKind kind)
{
    sum_arrays(kind, SYNC_FENCE, MPI_INFO_NULL);
    sum_arrays(kind, SYNC_POST_WAIT, MPI_INFO_NULL);
    sum_arrays(kind, SYNC_LOCK_SHARED, MPI_INFO_NULL);
}

/* No assertion or hint promises that a rank has the target to itself. */
static void check_promises(WindowKind kind)
{
    const SyncKind syncs[] = {SYNC_LOCK_NOCHECK, SYNC_LOCK_ALL_NOCHECK};
    MPI_Info info;
    MTEST_CALL(MPI_Info_create(&info));
    MTEST_CALL(MPI_Info_set(info, "accumulate_ordering", "none"));
    MTEST_CALL(MPI_Info_set(info, "accumulate_ops", "same_op"));
    MTEST_CALL(MPI_Info_set(info, "mpi_accumulate_granularity", "1"));
    for (size_t i = 0; i < MTEST_COUNT(syncs); i++) {
        sum_arrays(kind, syncs[i], i == kind % 2 ? info : MPI_INFO_NULL);
        count_by_swapping(kind, syncs[i], i == kind % 2 ? MPI_INFO_NULL : info);
    }
    MTEST_CALL(MPI_Info_set(info, "no_locks", "true"));
    sum_arrays(kind, SYNC_FENCE_ASSERTED, info);
    MTEST_CALL(MPI_Info_free(&info));
}

/* Writers store words whose bytes are all alike, so a reader can tell a torn one. */
static void check_whole_elements(WindowKind kind)
{
    enum { LENGTH = 64 };
    uint64_t words[LENGTH], seen[LENGTH];
    Window w;
    if (!make_zeroed(&w, kind, sizeof words))
        return;
    epoch_open(&w, SYNC_LOCK_ALL);
    for (int round = 0, cursor = 0; round < rounds(); round++) {
        Effect effect = (round + w.rank) % 2 ? EFFECT_KEEP : EFFECT_REPLACE;
        const Call *call = next_call(&cursor, effect, false);
        Arguments a = call_arguments(LENGTH, MPI_UINT64_T, 0, window_disp(&w, 0, 0));
        memset(words, round + 16 * w.rank, sizeof words);
        memset(seen, 0, sizeof seen);
        a.origin = words;
        a.result = seen;
        issue_and_flush(&w, call, &a);
        for (int i = 0; i < LENGTH; i++)
            MTEST_CHECK_UINT(seen[i], (seen[i] & 0xFF) * 0x0101010101010101U, rule);
    }
    epoch_close(&w);
    window_free(&w);
}

typedef union {
    int number, pair[2];
    bool truth;
} Value;

/* `operand` turns `start` into `end`, and `neutral` changes neither. */
typedef struct {
    const char *name;
    MPI_Op op;
    MPI_Datatype type;
    size_t size;
    Value start, operand, end, neutral;
} Change;

/* Each element is changed once, by one rank, while the others apply the neutral value to it. One
 * that writes back what it read earlier undoes that change for good. */
static void change_by_arrays(const Window *w, const Change *c, int length)
{
    char *operands = MTest_Zeroed(length, c->size), *results = MTest_Zeroed(length, c->size);
    for (int i = 0; i < length; i++)
        memcpy(operands + i * c->size, &c->neutral, c->size);
    for (int i = w->rank, cursor = 0; i < length; i += w->ranks) {
        const Call *call = next_call(&cursor, EFFECT_COMBINE, false);
        int first = call_is_scalar(call) ? i : 0;
        Arguments a = call_arguments(call_is_scalar(call) ? 1 : length, c->type, 0,
                                     window_disp(w, 0, first * c->size));
        a.op = c->op;
        a.origin = operands + first * c->size;
        a.result = results;
        memcpy(operands + i * c->size, &c->operand, c->size);
        issue_and_flush(w, call, &a);
        memcpy(operands + i * c->size, &c->neutral, c->size);
    }
    free(operands);
    free(results);
}

/* The same by single elements. To keep in step, a rank stays for a few calls at an element that it
 * sees unchanged. */
static void change_singly(const Window *w, const Change *c, int length)
{
    for (int i = 0, cursor = 0; i < length; i++) {
        bool own = i % w->ranks == w->rank;
        Value seen = c->start;
        Arguments a = call_arguments(1, c->type, 0, window_disp(w, 0, i * c->size));
        a.op = c->op;
        a.origin = own ? &c->operand : &c->neutral;
        a.result = &seen;
        for (int left = own ? 1 : 4; left > 0 && memcmp(&seen, &c->start, c->size) == 0; left--)
            issue_and_flush(w, next_call(&cursor, EFFECT_COMBINE, false), &a);
    }
}

/* Sums and replacements have sharper checks above. */
static void check_other_operations(WindowKind kind)
{
    const Value no = {.truth = false}, yes = {.truth = true};
    const Value low = {.pair = {1, 6}}, high = {.pair = {8, 3}};
    const Change changes[] = {
        {"MPI_PROD", MPI_PROD, MPI_INT, sizeof(int), {3}, {5}, {15}, {1}},
        {"MPI_MAX", MPI_MAX, MPI_INT, sizeof(int), {3}, {5}, {5}, {2}},
        {"MPI_MIN", MPI_MIN, MPI_INT, sizeof(int), {5}, {3}, {3}, {7}},
        {"MPI_BAND", MPI_BAND, MPI_INT, sizeof(int), {6}, {3}, {2}, {7}},
        {"MPI_BOR", MPI_BOR, MPI_INT, sizeof(int), {6}, {3}, {7}, {0}},
        {"MPI_BXOR", MPI_BXOR, MPI_INT, sizeof(int), {6}, {3}, {5}, {0}},
        {"MPI_LAND", MPI_LAND, MPI_C_BOOL, sizeof(bool), yes, no, no, yes},
        {"MPI_LOR", MPI_LOR, MPI_C_BOOL, sizeof(bool), no, yes, yes, no},
        {"MPI_LXOR", MPI_LXOR, MPI_C_BOOL, sizeof(bool), yes, yes, no, no},
        {"MPI_MAXLOC", MPI_MAXLOC, MPI_2INT, sizeof(int[2]), low, high, high, low},
        {"MPI_MINLOC", MPI_MINLOC, MPI_2INT, sizeof(int[2]), high, low, low, high}};
    int length = (rounds() / 40 + 1) * MTest_Size();
    Window w;
    if (!make_zeroed(&w, kind, length * sizeof(Value)))
        return;
    for (size_t pass = 0; pass < 2 * MTEST_COUNT(changes); pass++) {
        const Change *c = &changes[pass / 2];
        MTest_Detail("%s, %s", c->name, pass % 2 ? "single elements" : "arrays");
        for (int i = 0; i < length; i++)
            memcpy(w.memory + i * c->size, &c->start, c->size);
        epoch_open(&w, SYNC_LOCK_ALL);
        (pass % 2 ? change_singly : change_by_arrays)(&w, c, length);
        epoch_close(&w);
        for (int i = 0; w.rank == 0 && i < length; i++)
            MTEST_CHECK_BYTES(w.memory + i * c->size, &c->end, c->size, rule);
    }
    window_free(&w);
}

int main(int argc, char **argv)
{
    const WindowCheck checks[] = {{"tickets", check_tickets},
                                  {"swaps", check_swaps},
                                  {"compare and swap", check_compare_and_swap},
                                  {"tickets at an active target", check_active_tickets},
                                  {"types and lengths", check_types},
                                  {"sums of arrays", check_sums},
                                  {"assertions and hints", check_promises},
                                  {"other operations", check_other_operations},
                                  {"whole elements", check_whole_elements}};
    MTest_Init(&argc, &argv);
    window_run_checks(checks, MTEST_COUNT(checks));
    return MTest_Done();
}
