#include "callbacks.h"

#include "mtest_trace.h"

typedef struct Owed {
    struct Owed *next;
    bool copy;
    /* The object that is named in the call, and the one whose making or freeing it is part of. */
    const Object *object, *cause;
    const Key *key;
    void *value, *copied;
} Owed;

static Owed *owed;
static const char *current_rule = "MPI-5.0 7.7.2: callbacks run on duplication and deletion";
static bool copies_tolerated;

static void expect(Owed call)
{
    Owed *entry = MTest_Zeroed(1, sizeof *entry);
    *entry = call;
    entry->next = owed;
    owed = entry;
}

void expect_copy(const Object *original, const Object *copy, const Key *key, void *value,
                 void *copied)
{
    expect((Owed){NULL, true, original, copy, key, value, copied});
}

void expect_delete(const Object *object, const Key *key, void *value)
{
    expect((Owed){NULL, false, object, object, key, value, NULL});
}

static const char *kind_of(bool copy)
{
    return copy ? "copy" : "delete";
}

static void drop(Owed **link)
{
    Owed *entry = *link;
    *link = entry->next;
    free(entry);
}

/* Takes the owed call for this key that fits best, so that one wrong argument is reported as
 * just that. Of equals it takes the oldest. */
static bool take(bool copy, Handle handle, int key, void *value, void *state, Owed *call)
{
    static const char rule[] =
        "MPI-5.0 7.7.2: a callback receives the object, the key, the value and the key's state";
    Owed **best = NULL;
    int best_fit = 0;
    MTEST_TRACE(trace_callback(copy, key, value));
    for (Owed **link = &owed; *link; link = &(*link)->next) {
        const Owed *entry = *link;
        int fit = 2 * same_handle(entry->object->handle, handle) + (entry->value == value);
        if (entry->copy == copy && entry->key->class == handle.class && entry->key->number == key &&
            fit >= best_fit) {
            best = link;
            best_fit = fit;
        }
    }
    MTEST_TRACE(if (!best || (*best)->value != value)
                    trace_extra_callback(copy, key, value, best ? rule : current_rule));
    if (!best) {
        MTEST_FAIL(current_rule, "expected no %s callback for key %d, got one with value %p",
                   kind_of(copy), key, value);
        return false;
    }
    *call = **best;
    drop(best);
    if (!same_handle(handle, call->object->handle))
        MTEST_FAIL(rule, "the %s callback expected the handle of %s, got another", kind_of(copy),
                   call->object->name);
    MTEST_CHECK_PTR(value, call->value, rule);
    MTEST_CHECK_PTR(state, call->key->state, rule);
    return true;
}

static int copied(Handle old, int key, void *state, void *in, void **out, int *flag)
{
    Owed call;
    if (copies_tolerated) {
        MTEST_ADVISE("MPI-5.0 7.7.2: copy callbacks run on duplication",
                     "a copy callback ran in a call that is no duplication");
        *out = in;
        *flag = 1;
    } else if (take(true, old, key, in, state, &call)) {
        *out = call.copied;
        *flag = call.key->copy != COPY_DECLINED;
    } else {
        *flag = 0;
    }
    return MPI_SUCCESS;
}

static int deleted(Handle handle, int key, void *value, void *state)
{
    Owed call;
    take(false, handle, key, value, state, &call);
    return MPI_SUCCESS;
}

void tolerate_copies(bool tolerated)
{
    copies_tolerated = tolerated;
}

void begin_call(const char *rule)
{
    on_copy = copied;
    on_delete = deleted;
    current_rule = rule;
}

void end_call(bool (*may_come_later)(const Object *object))
{
    for (Owed **link = &owed; *link;) {
        const Owed *entry = *link;
        if (may_come_later(entry->cause)) {
            link = &(*link)->next;
            continue;
        }
        MTEST_TRACE(
            trace_missing_callback(entry->copy, entry->key->number, entry->value, current_rule));
        MTEST_FAIL(current_rule, "expected a %s callback for key %d of %s with value %p, got none",
                   kind_of(entry->copy), entry->key->number, entry->object->name, entry->value);
        drop(link);
    }
}
