/* Traffic with a known outcome, and the model that predicts it. */
#include "exchange.h"

enum { GAP = 8, TAIL = 64, SHIFTS = 4093 };

static const char outside_rule[] = "MPI-5.0 12.3: an RMA call touches only the buffers it names";

typedef struct Transfer {
    const Call *call;
    int target;
    size_t offset;
    unsigned char *origin, *result, *compare;
    bool checked;
} Transfer;

static size_t width(const Exchange *x)
{
    return x->bytes ? 1 : sizeof(unsigned);
}

static size_t moved(const Exchange *x, const Call *call)
{
    return width(x) * (call_is_scalar(call) ? 1 : x->count);
}

static bool accesses(const Exchange *x, int origin, int target, int ranks)
{
    return !x->pattern || x->pattern(origin, target, ranks);
}

static size_t slot_size(const Exchange *x)
{
    return width(x) * ((x->count > 0 ? x->count : 1) + x->spare_at_target);
}

/* Slots go only to the target's own origins, so a ring needs no more room on more ranks. */
static size_t slot_offset(const Exchange *x, int call, int origin, int target, int ranks)
{
    size_t grain = x->grain ? x->grain : 1, slot = call;
    for (int lower = 0; lower < origin; lower++)
        slot += accesses(x, lower, target, ranks) ? x->calls.count : 0;
    return x->first + slot * ((slot_size(x) + GAP + grain - 1) / grain * grain);
}

size_t exchange_size(const Exchange *x, int ranks)
{
    size_t last = x->first;
    for (int target = 0; target < ranks; target++) {
        int origin = ranks - 1;
        while (origin > 0 && !accesses(x, origin, target, ranks))
            origin--;
        size_t offset = slot_offset(x, x->calls.count - 1, origin, target, ranks);
        last = offset > last ? offset : last;
    }
    return last + slot_size(x);
}

/* All data are stretches of one long pattern, which spares computing megabytes in every epoch.
 * The pointer is good until the next call. */
static const unsigned char *stretch(const Exchange *x, int source, size_t offset, size_t size)
{
    static unsigned char *pattern;
    static size_t length;
    if (length < SHIFTS + offset + size) {
        free(pattern);
        length = 2 * (SHIFTS + offset + size);
        pattern = MTest_Zeroed(length, 1);
        MTest_Fill(pattern, length, 0, 0);
        /* The standard is silent on sums that overflow. */
        for (size_t i = 0; i < length; i++)
            pattern[i] &= 0x7F;
    }
    return pattern + (source * 37 + x->round * 1009) % SHIFTS + offset;
}

static const unsigned char *stored(const Exchange *x, int rank, size_t offset, size_t size)
{
    return stretch(x, rank, offset, size);
}

static const unsigned char *sent(const Exchange *x, int origin, int target, size_t offset,
                                 size_t size)
{
    return stretch(x, (origin + 1) * x->window->ranks + target, offset, size);
}

/* The part of the window that the exchange fills and checks. */
static size_t span(const Exchange *x)
{
    size_t size = exchange_size(x, x->window->ranks) + TAIL;
    return size < x->window->size ? size : x->window->size;
}

static void prepare_transfer(Exchange *x, int call_index, int target)
{
    const Window *w = x->window;
    const Call *call = &x->calls.first[call_index];
    size_t size = moved(x, call), misalignment = width(x) * ((x->round + call_index) % 4);
    x->requests[x->transfer_count] = MPI_REQUEST_NULL;
    Transfer *t = &x->transfers[x->transfer_count++];
    t->call = call;
    t->target = target;
    t->offset = slot_offset(x, call_index, w->rank, target, w->ranks);
    t->origin = MTest_Buffer(size, misalignment);
    memcpy(t->origin, sent(x, w->rank, target, t->offset, size), size);
    if (call_fetches(call))
        t->result = MTest_Buffer(size + width(x) * x->spare_at_origin, misalignment);
    if (call->verb == VERB_COMPARE_AND_SWAP) {
        t->compare = MTest_Buffer(size, 0);
        memcpy(t->compare, stored(x, target, t->offset, size), size);
        if (call->effect == EFFECT_KEEP)
            t->compare[x->round % size] ^= 1U << x->round / size % 8;
    }
}

/* The order turns, so that each call is at some time the last. In an aided window a put or a get
 * is not: whether that is completed at a crowded target is a test of its own. */
static int first_call(const Exchange *x)
{
    int first = x->round, count = x->calls.count;
    for (int tries = 0; window_is_aided(x->window) && tries < count; tries++, first++)
        if (call_is_atomic(&x->calls.first[(first + count - 1) % count]))
            break;
    return first;
}

void exchange_prepare(Exchange *x, Window *w)
{
    x->window = w;
    x->round = ++w->round;
    x->transfer_count = 0;
    x->transfers = MTest_Zeroed(x->calls.count * w->ranks, sizeof *x->transfers);
    x->requests = MTest_Zeroed(x->calls.count * w->ranks, sizeof *x->requests);
    if (w->size > 0)
        memcpy(w->memory, stored(x, w->rank, 0, span(x)), span(x));
    for (int i = 0; i < x->calls.count * w->ranks; i++) {
        int target = (i + x->round) % w->ranks;
        if (accesses(x, w->rank, target, w->ranks))
            prepare_transfer(x, (i / w->ranks + first_call(x)) % x->calls.count, target);
    }
}

void exchange_issue(Exchange *x)
{
    for (int i = 0; i < x->transfer_count; i++) {
        const Transfer *t = &x->transfers[i];
        Arguments a = call_arguments(x->count, x->bytes ? MPI_UNSIGNED_CHAR : MPI_UNSIGNED,
                                     t->target, window_disp(x->window, t->target, t->offset));
        a.origin = t->origin;
        a.result = t->result;
        a.compare = t->compare;
        a.op = x->bytes ? MPI_BXOR : MPI_SUM;
        a.result_count += x->spare_at_origin;
        if (!call_fetches(t->call))
            a.target_count += x->spare_at_target;
        x->requests[i] = call_issue(t->call, &a, x->window->win);
    }
}

static void compare(const Exchange *x, const Call *call, int origin, int target, const char *buffer,
                    const unsigned char *got, const unsigned char *expected, size_t size)
{
    size_t at = 0;
    if (memcmp(got, expected, size) == 0)
        return;
    while (at + 1 < size && got[at] == expected[at])
        at++;
    MTEST_FAIL(
        x->rule ? x->rule : call->rule,
        "%s from rank %d to rank %d, %s buffer, byte %zu of %zu: expected 0x%02x, got 0x%02x",
        call->name, origin, target, buffer, at, size, expected[at], got[at]);
}

/* Only a get is defined by a receive, which leaves the rest of its buffer alone. */
static void check_surplus(const Exchange *x, const Call *call, const void *surplus, size_t size)
{
    const char *rule = x->rule ? x->rule : outside_rule;
    if (call->verb == VERB_GET || size == 0) {
        MTEST_CHECK_POISON(surplus, size, rule);
        return;
    }
    void *poison = MTest_Zeroed(size, 1);
    MTest_Poison(poison, size);
    if (memcmp(surplus, poison, size) != 0)
        MTEST_ADVISE(rule, "%s overwrote the surplus elements of its result buffer", call->name);
    free(poison);
}

void exchange_check_transfer(Exchange *x, int index)
{
    Transfer *t = &x->transfers[index];
    int rank = x->window->rank;
    size_t size = moved(x, t->call), spare = width(x) * x->spare_at_origin;
    if (t->checked)
        return;
    t->checked = true;
    if (t->result) {
        compare(x, t->call, rank, t->target, "result", t->result,
                stored(x, t->target, t->offset, size), size);
        check_surplus(x, t->call, t->result + size, spare);
        MTest_Poison(t->result, size);
    }
    compare(x, t->call, rank, t->target, "origin", t->origin,
            sent(x, rank, t->target, t->offset, size), size);
    MTest_Poison(t->origin, size);
    if (t->compare)
        MTest_Poison(t->compare, size);
}

static void wait_for(Exchange *x, int index)
{
    MTEST_CALL(MPI_Wait(&x->requests[index], MPI_STATUS_IGNORE));
    MTEST_CHECK(x->requests[index] == MPI_REQUEST_NULL,
                "MPI-5.0 12.3.5: RMA requests are not persistent");
}

void exchange_check_origin(Exchange *x)
{
    for (int i = x->transfer_count - 1; i >= 0; i--)
        exchange_check_transfer(x, i);
    for (int i = 0; i < x->transfer_count; i++)
        if (x->requests[i] != MPI_REQUEST_NULL)
            wait_for(x, i);
}

void exchange_check_untouched(const Exchange *x, const char *rule)
{
    const Window *w = x->window;
    if (w->size > 0)
        MTEST_CHECK_BYTES(w->memory, stored(x, w->rank, 0, span(x)), span(x), rule);
}

static void combine(const Exchange *x, unsigned char *into, const unsigned char *from, size_t size)
{
    for (size_t at = 0; x->bytes && at < size; at++)
        into[at] ^= from[at];
    for (size_t at = 0; !x->bytes && at < size; at += sizeof(unsigned)) {
        unsigned sum, term;
        memcpy(&sum, into + at, sizeof sum);
        memcpy(&term, from + at, sizeof term);
        sum += term;
        memcpy(into + at, &sum, sizeof sum);
    }
}

/* Returns where the slot's data end. */
static size_t check_slot(const Exchange *x, const Call *call, int origin, size_t offset)
{
    const Window *w = x->window;
    size_t size = moved(x, call);
    unsigned char *combined = NULL;
    const unsigned char *expected = call->effect == EFFECT_REPLACE
                                        ? sent(x, origin, w->rank, offset, size)
                                        : stored(x, w->rank, offset, size);
    if (call->effect == EFFECT_COMBINE) {
        combined = memcpy(MTest_Zeroed(size, 1), expected, size);
        combine(x, combined, sent(x, origin, w->rank, offset, size), size);
        expected = combined;
    }
    compare(x, call, origin, w->rank, "target", w->memory + offset, expected, size);
    free(combined);
    return offset + size;
}

static void check_gap(const Exchange *x, size_t from, size_t to)
{
    const Window *w = x->window;
    if (from < to && memcmp(w->memory + from, stored(x, w->rank, from, to - from), to - from) != 0)
        MTEST_FAIL(x->rule ? x->rule : outside_rule,
                   "window bytes %zu to %zu: expected them unchanged, as no call names them", from,
                   to - 1);
}

void exchange_finish(Exchange *x)
{
    const Window *w = x->window;
    size_t checked = 0;
    for (int origin = 0; origin < w->ranks; origin++) {
        for (int i = 0; i < x->calls.count && accesses(x, origin, w->rank, w->ranks); i++) {
            size_t offset = slot_offset(x, i, origin, w->rank, w->ranks);
            check_gap(x, checked, offset);
            checked = check_slot(x, &x->calls.first[i], origin, offset);
        }
    }
    check_gap(x, checked, span(x));
    window_check_guards(w);

    for (int i = 0; i < x->transfer_count; i++) {
        Transfer *t = &x->transfers[i];
        if (t->result)
            MTEST_CHECK_POISON(t->result, moved(x, t->call),
                               "MPI-5.0 12.7: a completed call no longer writes to its buffers");
        MTEST_FREE_BUFFER(t->origin, outside_rule);
        MTEST_FREE_BUFFER(t->result, outside_rule);
        MTEST_FREE_BUFFER(t->compare, outside_rule);
    }
    free(x->transfers);
    free(x->requests);
}

void exchange_run(Exchange *x, Window *w, SyncKind sync)
{
    exchange_prepare(x, w);
    epoch_open(w, sync);
    exchange_issue(x);
    for (int i = x->transfer_count - 1; i >= 0 && !x->wait_late; i--) {
        if (x->transfers[i].call->request) {
            wait_for(x, i);
            exchange_check_transfer(x, i);
        }
    }
    epoch_complete(w);
    exchange_check_origin(x);
    epoch_close(w);
    exchange_finish(x);
}

void exchange_run_singly(Exchange *x, Window *w, SyncKind sync)
{
    Exchange single = *x;
    for (int i = 0; i < x->calls.count; i++) {
        single.calls = calls_one(x->calls, i);
        exchange_run(&single, w, sync);
    }
}

void exchange_run_fresh(Exchange *x, WindowKind kind, SyncKind sync)
{
    Window w;
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(x, MTest_Size()), 1))
        return;
    exchange_run(x, &w, sync);
    window_free(&w);
    x->window = NULL;
}
