/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the latest first.
 *
 * A process finalizes once, so the callbacks only take notes, and the cases judge them afterwards.
 * Arguments: "current", "MPI-1" or "mixed" for the calls, and the number of attributes. */
#include "model.h"

/* What is done to an attribute between setting it and MPI_Finalize. */
typedef enum {
    LEFT,
    KEY_FREED,
    SET_AGAIN,
    DELETED,
    OVERWRITTEN,
    COPIED,
    FREES_KEY,
    FATE_COUNT
} Fate;

typedef struct {
    const Calls *calls;
    int key;
    Fate fate;
    void *value;
    int set_at;
    /* The callbacks in MPI_Finalize, and what the last of them saw. */
    struct {
        int count, at, key, initialized, finalized;
        Handle handle;
        void *value, *on_world;
    } seen;
} Entry;

static Entry *entries, world_entry;
static int entry_count, ticks, strays;
static bool finalizing;

static Entry *entry_at(const void *state)
{
    for (int i = 0; i < entry_count; i++)
        if (state == &entries[i])
            return &entries[i];
    return state == &world_entry ? &world_entry : NULL;
}

static int take_notes(Handle handle, int key, void *value, void *state)
{
    Entry *entry = entry_at(state);
    int found = 0;
    strays += !entry;
    if (!entry || !finalizing)
        return MPI_SUCCESS;
    entry->seen.count++;
    entry->seen.at = ++ticks;
    entry->seen.handle = handle;
    entry->seen.key = key;
    entry->seen.value = value;
    /* If the world's attribute is deleted at all, little of MPI may be left by then. */
    if (entry == &world_entry)
        return MPI_SUCCESS;
    entry->seen.finalized = -1;
    MTEST_CALL(MPI_Initialized(&entry->seen.initialized));
    MTEST_CALL(MPI_Finalized(&entry->seen.finalized));
    if (!entry->seen.finalized)
        MTEST_CALL(
            MPI_Comm_get_attr(MPI_COMM_WORLD, world_entry.key, &entry->seen.on_world, &found));
    if (!entry->seen.finalized && entry->fate == FREES_KEY && entry->seen.count == 1)
        MTEST_CALL(entry->calls->free_key(&key));
    return MPI_SUCCESS;
}

static void set(Entry *entry, MPI_Comm comm, void *value)
{
    entry->value = value;
    entry->set_at = ++ticks;
    MTEST_CALL(entry->calls->set(comm_handle(comm), entry->key, value));
}

static void meet_fate(Entry *entry)
{
    int key = entry->key;
    if (entry->fate == KEY_FREED)
        MTEST_CALL(entry->calls->free_key(&key));
    if (entry->fate == DELETED || entry->fate == SET_AGAIN)
        MTEST_CALL(entry->calls->delete (comm_handle(MPI_COMM_SELF), key));
    if (entry->fate == OVERWRITTEN || entry->fate == SET_AGAIN)
        set(entry, MPI_COMM_SELF, fresh_value());
}

static const Calls *calls_named(const char *name, int index)
{
    for (int i = 0; i < COMM_CALLS_COUNT; i++)
        if (strcmp(name, comm_calls[i].name) == 0)
            return &comm_calls[i];
    return &comm_calls[(index + index / FATE_COUNT) % COMM_CALLS_COUNT];
}

/* They are set in an order that is unlike that of their keys, and of the other ranks. */
static void set_attributes(const char *calls)
{
    MTestRandom random = MTest_Random(MTest_Rank());
    int *order = MTest_Zeroed(entry_count, sizeof *order);
    for (int i = 0; i < entry_count; i++) {
        Entry *entry = &entries[i];
        int other = MTest_RandomInt(&random, 0, i);
        order[i] = order[other];
        order[other] = i;
        *entry = (Entry){.calls = calls_named(calls, i), .fate = i % FATE_COUNT};
        MTEST_CALL(entry->calls->create_key(entry->fate == COPIED ? DUP_FN : NULL_COPY_FN,
                                            DELETE_OWN, &entry->key, entry));
    }
    for (int i = 0; i < entry_count; i++) {
        int number = order[i] / FATE_COUNT;
        set(&entries[order[i]], MPI_COMM_SELF,
            number < AWKWARD_VALUE_COUNT && number % 2 == order[i] % 2 ? awkward_value(number)
                                                                       : fresh_value());
    }
    free(order);
}

static void prepare(const char *calls)
{
    MPI_Comm copy;
    int silent_key;
    on_delete = take_notes;
    world_entry.calls = calls_named(calls, 0);
    MTEST_CALL(
        world_entry.calls->create_key(NULL_COPY_FN, DELETE_OWN, &world_entry.key, &world_entry));
    set(&world_entry, MPI_COMM_WORLD, fresh_value());
    set_attributes(calls);
    /* One without a callback, in their midst. */
    MTEST_CALL(world_entry.calls->create_key(DUP_FN, NULL_DELETE_FN, &silent_key, NULL));
    MTEST_CALL(world_entry.calls->set(comm_handle(MPI_COMM_SELF), silent_key, NULL));
    for (int i = 0; i < entry_count; i++)
        meet_fate(&entries[i]);
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_SELF, &copy));
    MTEST_CALL(MPI_Comm_free(&copy));
}

static void once_each(const Entry *entry)
{
    MTEST_CHECK_INT(entry->seen.count, entry->fate != DELETED,
                    "MPI-5.0 11.2.4: MPI_Finalize deletes each attribute of MPI_COMM_SELF once");
}

static void arguments(const Entry *entry)
{
    static const char rule[] =
        "MPI-5.0 7.7.2: a callback receives the object, the key, the value and the key's state";
    MTEST_CHECK_INT(strays, 0, rule);
    if (!entry->seen.count)
        return;
    MTEST_CHECK(same_handle(entry->seen.handle, comm_handle(MPI_COMM_SELF)), rule);
    MTEST_CHECK_INT(entry->seen.key, entry->key, rule);
    MTEST_CHECK_PTR(entry->seen.value, entry->value, rule);
}

static void comes_first(const Entry *entry)
{
    static const char rule[] = "MPI-5.0 11.2.4: MPI_COMM_SELF is freed before all else is affected";
    if (!entry->seen.count)
        return;
    MTEST_CHECK(entry->seen.initialized, rule);
    if (MTEST_CHECK_INT(entry->seen.finalized, 0, rule))
        MTEST_CHECK_PTR(entry->seen.on_world, world_entry.value, rule);
    if (world_entry.seen.count)
        MTEST_CHECK(entry->seen.at < world_entry.seen.at, rule);
}

static void check_order(const Entry *entry, bool overwritten, const char *rule)
{
    for (const Entry *later = entries; later < entries + entry_count; later++) {
        if (later->set_at <= entry->set_at || !entry->seen.count || !later->seen.count ||
            overwritten != (entry->fate == OVERWRITTEN || later->fate == OVERWRITTEN))
            continue;
        if (later->seen.at > entry->seen.at) {
            MTEST_FAIL(rule,
                       "expected attribute %d, which was set later, to go first; it went after",
                       (int)(later - entries));
            return;
        }
    }
}

static void reverse_order(const Entry *entry)
{
    check_order(entry, false, "MPI-5.0 11.2.4: the attributes go in reverse order of setting");
}

static void order_after_overwriting(const Entry *entry)
{
    check_order(entry, true,
                "MPI-5.0 7.7.2, 11.2.4: overwriting is a delete and a new store, so "
                "the attribute becomes the latest");
}

int main(int argc, char **argv)
{
    const char *const fate_names[FATE_COUNT] = {
        "left alone",  "key freed", "deleted and set again",     "deleted",
        "overwritten", "copied",    "its callback frees the key"};
    const struct {
        const char *name;
        void (*check)(const Entry *entry);
    } cases[] = {
        {"once each", once_each},
        {"callback arguments", arguments},
        {"before all else", comes_first},
        {"reverse order", reverse_order},
        {"order after overwriting", order_after_overwriting},
    };
    const char *calls = argc > 1 ? argv[1] : "mixed";
    int provided;
    if (MTEST_STANDARD_ABI && strcmp(calls, "MPI-1") == 0) {
        MTest_Init(&argc, &argv);
        MTest_Skip("the standard ABI has no MPI-1 calls for attributes");
        return MTest_Done();
    }
    entry_count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : AWKWARD_VALUE_COUNT * FATE_COUNT;
    entries = MTest_Zeroed(entry_count, sizeof *entries);

    /* Libraries lock in MPI_Finalize only at the highest thread level. */
    if (strcmp(calls, "mixed") == 0)
        MTest_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    else
        MTEST_CALL(MPI_Init(&argc, &argv));
    prepare(calls);
    finalizing = true;
    MTest_Stop();

    for (size_t i = 0; i < MTEST_COUNT(cases); i++) {
        if ((entry_count <= OVERWRITTEN && cases[i].check == order_after_overwriting) ||
            !MTest_Case("%s", cases[i].name))
            continue;
        for (int number = 0; number < entry_count; number++) {
            MTest_Detail("attribute %d (%s)", number, fate_names[entries[number].fate]);
            cases[i].check(&entries[number]);
        }
    }
    free(entries);
    return MTest_Done();
}
