/* A case made of many independent operations. */
#include "batch.h"

#include <stdarg.h>

enum { GAP = 16, TEXT_SIZE = 200 };

typedef struct BatchItem {
    Operation operation;
    /* The target is this many ranks up, round the ring. */
    int distance;
    /* Which of the batch's two epochs it belongs to. */
    int epoch;
    uint64_t stream;
} Item;

/* One item as this rank sees it: an origin, and the target of another rank. */
typedef struct {
    Access access;
    MTestData before, after;
    size_t offset;
    char text[TEXT_SIZE];
} Slot;

/* Some libraries take far longer to make a window than to run a batch, so batches share them.
 * A size of 0 means that there is none. */
static Window windows[WINDOW_KINDS];

static void drop_window(WindowKind kind)
{
    if (windows[kind].size > 0)
        window_free(&windows[kind]);
    windows[kind].size = 0;
}

/* The first `size` bytes are poisoned. */
static Window *window_for(WindowKind kind, size_t size)
{
    Window *w = &windows[kind];
    if (w->size < size) {
        drop_window(kind);
        window_make(w, kind, MPI_COMM_WORLD, 2 * size, 1);
    }
    MTest_Poison(w->memory, size);
    return w;
}

int batches_done(void)
{
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
        drop_window(kind);
    return MTest_Done();
}

bool batch_begin(Batch *batch, WindowKind kind, const char *format, ...)
{
    static const SyncKind active[] = {SYNC_FENCE, SYNC_POST_WAIT};
    static const SyncKind passive[] = {SYNC_LOCK_SHARED, SYNC_LOCK_EXCLUSIVE, SYNC_LOCK_ALL,
                                       SYNC_FLUSH};
    char name[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    if (!MTest_Case("%s, %s", name, window_kind_name(kind)) ||
        !window_kind_available(kind, MPI_COMM_WORLD))
        return false;

    uint64_t stream = kind;
    for (const char *letter = name; *letter; letter++)
        stream = stream * 131 + (unsigned char)*letter;
    *batch = (Batch){.random = MTest_Random(stream), .kind = kind};
    batch->syncs[0] = active[MTest_RandomBits(&batch->random) % MTEST_COUNT(active)];
    batch->syncs[1] = passive[MTest_RandomBits(&batch->random) % MTEST_COUNT(passive)];
    return true;
}

static void add(Batch *batch, Operation operation, int distance)
{
    if (batch->count == batch->room) {
        batch->room = 2 * batch->room + 64;
        Item *items = MTest_Zeroed(batch->room, sizeof *items);
        if (batch->count)
            memcpy(items, batch->items, batch->count * sizeof *items);
        free(batch->items);
        batch->items = items;
    }
    bool passive = MTest_RandomInt(&batch->random, 0, 1) || call_traits[operation.call].has_request;
    operation.waits_late = is_scattered_request(&operation) && !batch->always_waits_first;
    batch->items[batch->count++] =
        (Item){operation, distance, passive, MTest_RandomBits(&batch->random)};
}

void batch_add(Batch *batch, Operation operation)
{
    /* One draw at any size, so that the size does not change the later ones. */
    uint64_t bits = MTest_RandomBits(&batch->random);
    add(batch, operation, MTest_Size() > 1 ? 1 + (int)(bits % (MTest_Size() - 1)) : 0);
}

void batch_add_to_self(Batch *batch, Operation operation)
{
    add(batch, operation, 0);
}

static void describe(const void *step, char *text, size_t size, void *context)
{
    const Item *item = step;
    const Batch *batch = context;
    size_t used = (size_t)snprintf(
        text, size, "%s, to rank + %d: ", sync_name(batch->syncs[item->epoch]), item->distance);
    operation_describe(&item->operation, text + used, size - used);
}

/* Works out the call that `origin` makes. Keeps the old target buffer in `before`, if given. */
static Access model(const Item *item, int origin, MTestData *before, MTestData *after)
{
    const Operation *operation = &item->operation;
    MTestRandom random = MTest_Random(item->stream + (uint64_t)origin);
    *after = MTest_Data(operation->target.type, operation->target.count);
    MTest_DrawData(after, operation->values, operation->parties, &random);
    if (before)
        *before = MTest_CopyData(after);
    return access_model(operation, random, after);
}

/* Returns the end of the slot, which begins at `offset` or just after. */
static size_t prepare(Slot *slot, const Item *item, size_t offset)
{
    int rank = MTest_Rank(), source = (rank + MTest_Size() - item->distance) % MTest_Size();
    size_t alignment = (size_t)item->operation.target.type->alignment;
    slot->access = model(item, source, &slot->before, &slot->after);
    if (source != rank) {
        MTestData remote;
        access_free(&slot->access);
        slot->access = model(item, rank, NULL, &remote);
        MTEST_FREE_DATA(remote, "");
    }
    slot->offset = (offset + alignment - 1) / alignment * alignment;
    return slot->offset + slot->after.size + GAP;
}

static void end_accesses(Slot *slots, size_t count, bool only_requests)
{
    for (Slot *slot = slots; slot < slots + count; slot++) {
        const Operation *operation = slot->access.operation;
        if (slot->access.pending && (!only_requests || (call_traits[operation->call].has_request &&
                                                        !operation->waits_late))) {
            MTest_Detail("%s", slot->text);
            access_end(&slot->access);
        }
    }
}

static void run_epoch(Window *w, const Item *items, Slot *slots, size_t count, int epoch,
                      SyncKind sync)
{
    epoch_open(w, sync);
    for (size_t i = 0; i < count; i++) {
        if (items[i].epoch != epoch)
            continue;
        size_t lead = (size_t)(slots[i].after.address - slots[i].after.memory);
        MTest_Detail("%s", slots[i].text);
        access_start(&slots[i].access, w, (w->rank + items[i].distance) % w->ranks,
                     slots[i].offset + lead);
    }
    end_accesses(slots, count, true);
    epoch_complete(w);
    end_accesses(slots, count, false);
    epoch_close(w);

    for (size_t i = 0; i < count; i++) {
        if (items[i].epoch != epoch)
            continue;
        const char *rule = call_traits[items[i].operation.call].rule;
        const unsigned char *target = w->memory + slots[i].offset;
        MTest_Detail("%s", slots[i].text);
        MTEST_CHECK_DATA(target, &slots[i].after, items[i].operation.op, rule);
        MTEST_CHECK_POISON(target - GAP, GAP, rule);
        MTEST_CHECK_POISON(target + slots[i].after.size, GAP, rule);
    }
}

static void run(const void *steps, size_t count, void *context)
{
    const Item *items = steps;
    Batch *batch = context;
    Slot *slots = MTest_Zeroed(count, sizeof *slots);
    size_t size = GAP;
    for (size_t i = 0; i < count; i++) {
        describe(&items[i], slots[i].text, sizeof slots[i].text, batch);
        size = prepare(&slots[i], &items[i], size);
    }
    Window *w = window_for(batch->kind, size);
    for (size_t i = 0; i < count; i++)
        memcpy(w->memory + slots[i].offset, slots[i].before.memory, slots[i].before.size);
    for (int epoch = 0; epoch < 2; epoch++)
        run_epoch(w, items, slots, count, epoch, batch->syncs[epoch]);
    MTest_Detail("%s", "");
    window_check_guards(w);
    for (size_t i = 0; i < count; i++) {
        access_free(&slots[i].access);
        MTEST_FREE_DATA(slots[i].before, "");
        MTEST_FREE_DATA(slots[i].after, "");
    }
    free(slots);
}

void batch_run(Batch *batch)
{
    if (batch->count == 0) {
        MTest_Skip("the library has none of these datatypes");
        return;
    }
    /* Shrinking drops steps, and the items are still needed to free their types. */
    Item *steps = MTest_Zeroed(batch->count, sizeof *steps);
    memcpy(steps, batch->items, batch->count * sizeof *steps);
    MTestProgram program = {steps, batch->count, sizeof *steps, run, describe, batch};
    /* What a failure has done to the window must not reach the next case. */
    if (!MTest_RunProgram(&program))
        drop_window(batch->kind);
    for (size_t i = 0; i < batch->count; i++)
        operation_free(&batch->items[i].operation);
    free(steps);
    free(batch->items);
}
