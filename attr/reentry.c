/* Callbacks that call MPI, as those of a library do that keeps private objects in an attribute. */
#include "subjects.h"

static const char usable[] = "MPI-5.0 7.7.2: a callback receives the object itself";

static const Calls *calls;
static int copies, deletes;

static int size_of(Handle handle)
{
    int size = -1;
    MPI_Group group;
    if (handle.class == COMM) {
        MTEST_CALL(MPI_Comm_size(handle.comm, &size));
    } else if (handle.class == DATATYPE) {
        MTEST_CALL(MPI_Type_size(handle.type, &size));
    } else {
        MTEST_CALL(MPI_Win_get_group(handle.win, &group));
        MTEST_CALL(MPI_Group_size(group, &size));
        MTEST_CALL(MPI_Group_free(&group));
    }
    return size;
}

/* The model's functions put its own callbacks back in place, so the two must not overlap. */
static int create_own_key(Class class, void *state)
{
    int key = MPI_KEYVAL_INVALID;
    calls = calls_for(class);
    copies = deletes = 0;
    MTEST_CALL(calls->create_key(COPY_SAME, DELETE_OWN, &key, state));
    return key;
}

static Handle duplicate_handle(Handle old)
{
    Handle copy = old;
    if (old.class == COMM)
        MTEST_CALL(MPI_Comm_dup(old.comm, &copy.comm));
    else
        MTEST_CALL(MPI_Type_dup(old.type, &copy.type));
    return copy;
}

static void free_handle(Handle handle)
{
    if (handle.class == COMM)
        MTEST_CALL(MPI_Comm_free(&handle.comm));
    else if (handle.class == WINDOW)
        MTEST_CALL(MPI_Win_free(&handle.win));
    else
        MTEST_CALL(MPI_Type_free(&handle.type));
}

static int inspect_on_copy(Handle old, int key, void *size, void *in, void **out, int *flag)
{
    void *value = NULL;
    int found = 0;
    copies++;
    MTEST_CHECK_INT(size_of(old), *(int *)size, usable);
    MTEST_CALL(calls->get(old, key, &value, &found));
    if (MTEST_CHECK(found, usable))
        MTEST_CHECK_PTR(value, in, usable);
    *out = in;
    *flag = 0;
    return MPI_SUCCESS;
}

/* Whether the old value can still be read is left open; the new one is not there yet. */
static int inspect_on_delete(Handle handle, int key, void *old_value, void *size)
{
    void *value = NULL;
    int found = 0;
    deletes++;
    MTEST_CHECK_INT(size_of(handle), *(int *)size, usable);
    MTEST_CALL(calls->get(handle, key, &value, &found));
    if (found)
        MTEST_CHECK_PTR(value, old_value,
                        "MPI-5.0 7.7.2: setting deletes the old value before it stores the new");
    return MPI_SUCCESS;
}

static void inspect(Object *object, const Subject *subject)
{
    static const char once[] = "MPI-5.0 7.7.2: each duplication or deletion runs one callback";
    int size = size_of(object->handle), key = create_own_key(subject->class, &size);
    on_copy = inspect_on_copy;
    on_delete = inspect_on_delete;
    MTEST_CALL(calls->set(object->handle, key, fresh_value()));
    MTEST_CALL(calls->set(object->handle, key, fresh_value()));
    if (subject_is(subject, DUPLICABLE)) {
        free_handle(duplicate_handle(object->handle));
        MTEST_CHECK_INT(copies, 1, once);
    }
    MTEST_CALL(calls->delete (object->handle, key));
    MTEST_CHECK_INT(deletes, 2, once);
    MTEST_CALL(calls->free_key(&key));
}

/* The attribute is a private object, which holds the next one under the same key, and so on. */
static int copy_private(Handle old, int key, void *state, void *in, void **out, int *flag)
{
    (void)old, (void)key, (void)state;
    Handle *private = MTest_Zeroed(1, sizeof *private);
    copies++;
    *private = duplicate_handle(*(Handle *)in);
    *out = private;
    *flag = 1;
    return MPI_SUCCESS;
}

static int delete_private(Handle handle, int key, void *private, void *state)
{
    (void)handle, (void)key, (void)state;
    deletes++;
    free_handle(*(Handle *)private);
    free(private);
    return MPI_SUCCESS;
}

static void nested(Object *object, const Subject *subject)
{
    static const char rule[] = "MPI-5.0 7.7.2: callbacks also run for calls made by callbacks";
    enum { DEPTH = 3 };
    int key = create_own_key(subject->class, NULL);
    Handle holder = object->handle, chain[DEPTH];
    on_copy = copy_private;
    on_delete = delete_private;
    for (int i = 0; i < DEPTH; i++)
        chain[i] = duplicate_handle(object->handle);
    for (int i = 0; i < DEPTH; holder = chain[i++]) {
        Handle *private = MTest_Zeroed(1, sizeof *private);
        *private = chain[i];
        MTEST_CALL(calls->set(holder, key, private));
    }
    Handle copy = duplicate_handle(object->handle);
    MTEST_CHECK_INT(copies, DEPTH, rule);
    free_handle(copy);
    MTEST_CHECK_INT(deletes, DEPTH, rule);
    MTEST_CALL(calls->delete (object->handle, key));
    MTEST_CHECK_INT(deletes, 2 * DEPTH, rule);
    MTEST_CALL(calls->free_key(&key));
}

static int delete_on_other(Handle handle, int key, void *other, void *state)
{
    (void)handle, (void)state;
    deletes++;
    if (other)
        MTEST_CALL(calls->delete (*(Handle *)other, key));
    return MPI_SUCCESS;
}

static void other_object_changed(Object *object, const Subject *subject)
{
    static const char rule[] = "MPI-5.0 7.7.2: callbacks also run for calls made by callbacks";
    Handle other = open_sibling(subject)->handle;
    int key = create_own_key(subject->class, NULL), found = 1;
    void *value;
    on_delete = delete_on_other;
    MTEST_CALL(calls->set(other, key, NULL));
    MTEST_CALL(calls->set(object->handle, key, &other));
    MTEST_CALL(calls->delete (object->handle, key));
    MTEST_CHECK_INT(deletes, 2, rule);
    MTEST_CALL(calls->get(other, key, &value, &found));
    MTEST_CHECK(!found, "MPI-5.0 7.7.2: a deleted attribute is not found");
    MTEST_CALL(calls->free_key(&key));
}

static int inspect_on_free(Handle handle, int key, void *value, void *size)
{
    (void)key, (void)value;
    deletes++;
    MTEST_CHECK_INT(size_of(handle), *(int *)size, usable);
    return MPI_SUCCESS;
}

static void inspect_while_freed(Object *object, const Subject *subject)
{
    int size = size_of(object->handle), key = create_own_key(subject->class, &size);
    on_delete = inspect_on_free;
    MTEST_CALL(calls->set(object->handle, key, fresh_value()));
    free_handle(object->handle);
    object->freed = true;
    MTEST_CHECK_INT(deletes, 1, "MPI-5.0 7.7.2: freeing an object runs each delete callback once");
    MTEST_CALL(calls->free_key(&key));
}

/* What the callbacks below read on their own object, and write on another. */
static struct {
    int neighbour, keys[3];
    Handle book;
} notes;

static void take_note(Handle handle)
{
    int *key = &notes.keys[(copies + deletes - 1) % MTEST_COUNT(notes.keys)], found = 0;
    void *value = NULL;
    MTEST_CALL(calls->get(handle, notes.neighbour, &value, &found));
    MTEST_CHECK(found && value == &notes, usable);
    MTEST_CALL(calls->create_key(NULL_COPY_FN, NULL_DELETE_FN, key, NULL));
    MTEST_CALL(calls->set(notes.book, *key, key));
}

static int note_copy(Handle old, int key, void *state, void *in, void **out, int *flag)
{
    (void)key, (void)state;
    copies++;
    take_note(old);
    *out = in;
    *flag = 0;
    return MPI_SUCCESS;
}

static int note_delete(Handle handle, int key, void *value, void *state)
{
    (void)key, (void)value, (void)state;
    deletes++;
    take_note(handle);
    return MPI_SUCCESS;
}

static void check_and_drop(Handle handle, int *key, const void *expected)
{
    static const char rule[] = "MPI-5.0 7.7.2: what is set stays, also in and around a callback";
    void *value = NULL;
    int found = 0;
    MTEST_CALL(calls->get(handle, *key, &value, &found));
    if (MTEST_CHECK(found, rule) && MTEST_CHECK_PTR(value, expected, rule))
        MTEST_CALL(calls->delete (handle, *key));
    MTEST_CALL(calls->free_key(key));
}

static void notes_taken(Object *object, const Subject *subject)
{
    notes.book = open_sibling(subject)->handle;
    int key = create_own_key(subject->class, NULL);
    on_copy = note_copy;
    on_delete = note_delete;
    MTEST_CALL(calls->set(object->handle, key, fresh_value()));
    MTEST_CALL(calls->create_key(DUP_FN, NULL_DELETE_FN, &notes.neighbour, NULL));
    MTEST_CALL(calls->set(object->handle, notes.neighbour, &notes));
    if (subject_is(subject, DUPLICABLE))
        free_handle(duplicate_handle(object->handle));
    MTEST_CALL(calls->set(object->handle, key, fresh_value()));
    MTEST_CALL(calls->delete (object->handle, key));
    if (MTEST_CHECK_INT(copies + deletes, 2 + subject_is(subject, DUPLICABLE),
                        "MPI-5.0 7.7.2: each duplication or deletion runs one callback"))
        for (int i = 0; i < copies + deletes; i++)
            check_and_drop(notes.book, &notes.keys[i], &notes.keys[i]);
    check_and_drop(object->handle, &notes.neighbour, &notes);
    MTEST_CALL(calls->free_key(&key));
}

static int free_own_key(Handle handle, int key, void *value, void *saved_key)
{
    (void)handle, (void)value;
    deletes++;
    MTEST_CHECK_INT(key, *(int *)saved_key, "MPI-5.0 7.7.2: a callback receives its key");
    MTEST_CALL(calls->free_key(saved_key));
    return MPI_SUCCESS;
}

static void key_freed_by_callback(Object *object, const Subject *subject)
{
    static const char rule[] = "MPI-5.0 7.7.2: a key may be freed while it is in use";
    int key = create_own_key(subject->class, &key);
    on_delete = free_own_key;
    MTEST_CALL(calls->set(object->handle, key, fresh_value()));
    MTEST_CALL(calls->delete (object->handle, key));
    MTEST_CHECK_INT(deletes, 1, rule);
    MTEST_CHECK_INT(key, MPI_KEYVAL_INVALID, rule);
    set_assorted_attributes(object);
}

int main(int argc, char **argv)
{
    const Scenario scenarios[] = {
        {"inspect the object", inspect, ANY},
        {"inspect the object that is freed", inspect_while_freed, FREEABLE},
        {"read a neighbour, set elsewhere", notes_taken, ANY},
        {"nested private objects", nested, DUPLICABLE},
        {"delete on another object", other_object_changed, ANY},
        {"free the key", key_freed_by_callback, ANY},
    };
    return run_scenarios(&argc, &argv, scenarios, MTEST_COUNT(scenarios));
}
