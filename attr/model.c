#include "callbacks.h"

#include "mtest_trace.h"

typedef struct Attribute {
    struct Attribute *next;
    const Key *key;
    void *value;
} Attribute;

const char *const duplication_names[] = {"dup", "dup_with_info", "idup", "idup_with_info"};

static const char copy_rule[] =
    "MPI-5.0 7.7.2: duplication runs the copy callback of each attribute that is set, once";
static const char key_rule[] = "MPI-5.0 7.7.2: creating or freeing a key touches no attribute";

/* Newest first. Freed ones stay until clean_up. */
static Key *keys;
static Object *objects;
static int object_count;
static uint64_t values_drawn;
static const Calls *current_comm_calls = &comm_calls[CURRENT];

void use_comm_calls(const Calls *calls)
{
    current_comm_calls = calls;
}

const Calls *calls_for(Class class)
{
    if (class == COMM)
        return current_comm_calls;
    return class == WINDOW ? &win_calls : &type_calls;
}

void *fresh_value(void)
{
    uint64_t bits = (++values_drawn + ((uint64_t)MTest_Rank() << 20)) * 0x9E3779B97F4A7C15U;
    return (void *)(uintptr_t)bits;
}

void *awkward_value(int index)
{
    static int target;
    const uintptr_t values[AWKWARD_VALUE_COUNT] = {0,
                                                   UINTPTR_MAX,
                                                   1,
                                                   INT32_MAX,
                                                   0x80000000U,
                                                   UINT32_MAX,
                                                   (uintptr_t)UINT32_MAX + 1,
                                                   INTPTR_MAX,
                                                   (uintptr_t)INTPTR_MIN,
                                                   (uintptr_t)INT32_MIN,
                                                   (uintptr_t)&target,
                                                   (uintptr_t)MPI_KEYVAL_INVALID};
    return (void *)values[index];
}

static bool still_needed(const Object *object)
{
    for (const Object *user = objects; user; user = user->next)
        if (user->source == object && (!user->freed || still_needed(user)))
            return true;
    return false;
}

/* MPI_Type_free only marks a datatype for deallocation, which can wait for those built on it. */
static bool may_come_later(const Object *object)
{
    return object->under_construction || (object->freed && still_needed(object));
}

static Attribute *find(const Object *object, const Key *key)
{
    Attribute *attribute = object->attributes;
    while (attribute && attribute->key != key)
        attribute = attribute->next;
    return attribute;
}

bool has_attribute(const Object *object, const Key *key)
{
    return find(object, key) != NULL;
}

bool has_higher_key(const Object *object, const Key *key)
{
    const Attribute *attribute = object->attributes;
    while (attribute && attribute->key->number <= key->number)
        attribute = attribute->next;
    return attribute != NULL;
}

static void attach(Object *object, const Key *key, void *value)
{
    Attribute *attribute = MTest_Zeroed(1, sizeof *attribute);
    *attribute = (Attribute){object->attributes, key, value};
    object->attributes = attribute;
}

static void detach(Object *object, const Key *key)
{
    for (Attribute **link = &object->attributes; *link; link = &(*link)->next) {
        Attribute *attribute = *link;
        if (attribute->key != key)
            continue;
        if (key->delete == DELETE_OWN)
            expect_delete(object, key, attribute->value);
        *link = attribute->next;
        free(attribute);
        return;
    }
}

static bool exists(const Key *key)
{
    for (const Object *object = objects; object; object = object->next)
        if (has_attribute(object, key))
            return true;
    return !key->freed;
}

static void check_unique(const Key *key)
{
    static const char rule[] = "MPI-5.0 7.7.2: a new key is valid, and unique in its process";
    const int predefined[CLASS_COUNT][7] = {
        [COMM] = {MPI_TAG_UB, MPI_HOST, MPI_IO, MPI_WTIME_IS_GLOBAL, MPI_UNIVERSE_SIZE, MPI_APPNUM,
                  MPI_LASTUSEDCODE},
        [WINDOW] = {MPI_WIN_BASE, MPI_WIN_SIZE, MPI_WIN_DISP_UNIT, MPI_WIN_CREATE_FLAVOR,
                    MPI_WIN_MODEL}};
    const int predefined_count[CLASS_COUNT] = {[COMM] = 7, [WINDOW] = 5};
    MTEST_CHECK(key->number != MPI_KEYVAL_INVALID, rule);
    for (int i = 0; i < predefined_count[key->class]; i++)
        if (key->number == predefined[key->class][i])
            MTEST_FAIL(rule, "expected a new key, got the predefined key %d", key->number);
    for (const Key *other = keys; other; other = other->next)
        if (other->class == key->class && other->number == key->number && exists(other))
            MTEST_FAIL(rule, "expected a new key, got %d, which is in use", key->number);
}

Key *create_key_with_state(Class class, Copy copy, Delete delete, void *state)
{
    Key *key = MTest_Zeroed(1, sizeof *key);
    *key = (Key){keys, class, MPI_KEYVAL_INVALID, copy, delete, state, false};
    begin_call(key_rule);
    MTEST_TRACE(trace_copy_body(copy == COPY_CHANGED    ? "*out = (void *)~(uintptr_t)in; *flag = 1"
                                : copy == COPY_DECLINED ? "*out = in; *flag = 0"
                                                        : "*out = in; *flag = 1"));
    MTEST_CALL(calls_for(class)->create_key(copy, delete, &key->number, state));
    check_unique(key);
    return keys = key;
}

Key *create_key(Class class, Copy copy, Delete delete)
{
    return create_key_with_state(class, copy, delete, fresh_value());
}

void free_key(Key *key)
{
    int freed_key = key->number;
    begin_call(key_rule);
    MTEST_CALL(calls_for(key->class)->free_key(&freed_key));
    MTEST_CHECK_INT(freed_key, MPI_KEYVAL_INVALID,
                    "MPI-5.0 7.7.2: freeing a key sets it to MPI_KEYVAL_INVALID");
    key->freed = true;
}

static int compare_keys(const void *one, const void *other)
{
    int first = (*(Key *const *)one)->number, second = (*(Key *const *)other)->number;
    return (first > second) - (first < second);
}

void sort_keys(Key **unsorted, size_t count)
{
    qsort(unsorted, count, sizeof *unsorted, compare_keys);
}

Object *adopt(const char *name, Handle handle, bool predefined)
{
    for (Object *known = objects; predefined && known; known = known->next)
        if (known->predefined && same_handle(known->handle, handle))
            return known;
    Object *object = MTest_Zeroed(1, sizeof *object);
    *object = (Object){
        .next = objects, .handle = handle, .request = MPI_REQUEST_NULL, .predefined = predefined};
    snprintf(object->name, sizeof object->name, "object %d (%s)", ++object_count, name);
    return objects = object;
}

static void destroy(Object *object, int (*free_comm)(MPI_Comm *comm))
{
    static const char rule[] = "MPI-5.0 2.5.1: freeing an object sets its handle to null";
    Handle handle = object->handle;
    while (object->attributes)
        detach(object, object->attributes->key);
    object->freed = true;
    begin_call("MPI-5.0 7.7.2: freeing an object runs the delete callback of each attribute, once");
    if (handle.class == COMM) {
        MTEST_CALL(free_comm(&handle.comm));
        MTEST_CHECK(handle.comm == MPI_COMM_NULL, rule);
    } else if (handle.class == WINDOW) {
        MTEST_CALL(MPI_Win_free(&handle.win));
        MTEST_CHECK(handle.win == MPI_WIN_NULL, rule);
    } else {
        MTEST_CALL(MPI_Type_free(&handle.type));
        MTEST_CHECK(handle.type == MPI_DATATYPE_NULL, rule);
    }
    end_call(may_come_later);
}

void free_object(Object *object)
{
    destroy(object, MPI_Comm_free);
}

void disconnect(Object *comm)
{
    destroy(comm, MPI_Comm_disconnect);
}

void set_attribute(Object *object, const Key *key, void *value)
{
    detach(object, key);
    attach(object, key, value);
    begin_call("MPI-5.0 7.7.2: setting runs the delete callback for a value that it replaces");
    MTEST_CALL(calls_for(key->class)->set(object->handle, key->number, value));
    end_call(may_come_later);
}

void delete_attribute(Object *object, const Key *key)
{
    detach(object, key);
    begin_call("MPI-5.0 7.7.2: deleting an attribute runs its delete callback, once");
    MTEST_CALL(calls_for(key->class)->delete (object->handle, key->number));
    end_call(may_come_later);
}

void set_assorted_attributes(Object *object)
{
    for (Delete delete = 0; delete < DELETE_COUNT; delete ++)
        for (Copy copy = 0; copy < COPY_COUNT; copy++)
            set_attribute(object, create_key(object->handle.class, copy, delete), fresh_value());
}

bool can_duplicate(Class class, Duplication how)
{
#ifndef HAVE_MPI_COMM_IDUP_WITH_INFO
    if (how == IDUP_WITH_INFO)
        return false;
#endif
    return class == COMM || (class == DATATYPE && how == DUP);
}

static void inherit(Object *copy, const Object *original, const Attribute *attribute)
{
    const Key *key = attribute->key;
    void *value = attribute->value;
    /* The complement turns the awkward values into one another, and so also yields null. */
    if (key->copy == COPY_CHANGED)
        value = (void *)~(uintptr_t)value;
    if (key->copy != DUP_FN && key->copy != NULL_COPY_FN)
        expect_copy(original, copy, key, attribute->value, value);
    if (key->copy != COPY_DECLINED && key->copy != NULL_COPY_FN)
        attach(copy, key, value);
}

/* With and without an info object in turn. */
static void duplicate_comm(MPI_Comm old, Duplication how, MPI_Comm *comm, MPI_Request *request)
{
    MPI_Info info = MPI_INFO_NULL;
    if (object_count % 2) {
        MTEST_CALL(MPI_Info_create(&info));
        MTEST_CALL(MPI_Info_set(info, "mpitest_unknown_hint", "true"));
    }
    if (how == DUP)
        MTEST_CALL(MPI_Comm_dup(old, comm));
    else if (how == DUP_WITH_INFO)
        MTEST_CALL(MPI_Comm_dup_with_info(old, info, comm));
    else if (how == IDUP)
        MTEST_CALL(MPI_Comm_idup(old, comm, request));
#ifdef HAVE_MPI_COMM_IDUP_WITH_INFO
    else
        MTEST_CALL(MPI_Comm_idup_with_info(old, info, comm, request));
#endif
    if (info != MPI_INFO_NULL)
        MTEST_CALL(MPI_Info_free(&info));
}

Object *start_duplicate(const Object *original, Duplication how)
{
    const Handle old = original->handle;
    Handle none = old.class == COMM ? comm_handle(MPI_COMM_NULL) : type_handle(MPI_DATATYPE_NULL);
    Object *copy = adopt(duplication_names[how], none, false);
    for (const Attribute *attribute = original->attributes; attribute; attribute = attribute->next)
        inherit(copy, original, attribute);
    copy->under_construction = true;
    begin_call(copy_rule);
    if (old.class == COMM) {
        duplicate_comm(old.comm, how, &copy->handle.comm, &copy->request);
    } else {
        copy->source = original;
        MTEST_CALL(MPI_Type_dup(old.type, &copy->handle.type));
    }
    return copy;
}

void finish_duplicate(Object *copy)
{
    begin_call(copy_rule);
    if (copy->request != MPI_REQUEST_NULL)
        MTEST_CALL(MPI_Wait(&copy->request, MPI_STATUS_IGNORE));
    copy->under_construction = false;
    end_call(may_come_later);
}

Object *duplicate(const Object *original, Duplication how)
{
    Object *copy = start_duplicate(original, how);
    finish_duplicate(copy);
    return copy;
}

void check_attribute(const Object *object, const Key *key, const char *rule)
{
    const Attribute *expected = find(object, key);
    /* Both outputs start out wrong. The word after each shows a write that is too wide. */
    void *value[2] = {expected ? (void *)~(uintptr_t)expected->value : NULL, &value};
    int flag[2] = {expected ? 0 : -1, -1};
    begin_call("MPI-5.0 7.7.2: reading an attribute runs no callback");
    MTEST_CALL(calls_for(key->class)->get(object->handle, key->number, value, flag));
    MTEST_TRACE(trace_check_flag(flag, *flag, expected, rule));
    MTEST_TRACE(if (expected) trace_check_pointer(value, expected->value, rule));
    if (!expected && flag[0])
        MTEST_FAIL(rule, "key %d of %s: expected no attribute, got flag %d and value %p",
                   key->number, object->name, flag[0], value[0]);
    else if (expected && (!flag[0] || value[0] != expected->value))
        MTEST_FAIL(rule, "key %d of %s: expected value %p, got flag %d and value %p", key->number,
                   object->name, expected->value, flag[0], value[0]);
    MTEST_CHECK(value[1] == &value && flag[1] == -1,
                "MPI-5.0 7.7.2: reading an attribute writes one pointer and one int");
}

void check_attributes(const char *rule)
{
    for (const Object *object = objects; object; object = object->next) {
        if (object->freed || object->under_construction)
            continue;
        for (const Key *key = keys; key; key = key->next)
            if (!key->freed && key->class == object->handle.class)
                check_attribute(object, key, rule);
    }
}

void clean_up(void)
{
    static const char rule[] = "MPI-5.0 7.7.2: an attribute stays from setting to deletion";
    check_attributes(rule);
    for (Object *object = objects; object; object = object->next) {
        if (!object->predefined && !object->freed)
            free_object(object);
        while (object->attributes)
            delete_attribute(object, object->attributes->key);
    }
    check_attributes(rule);
    while (keys) {
        Key *key = keys;
        if (!key->freed)
            free_key(key);
        keys = key->next;
        free(key);
    }
    while (objects) {
        Object *object = objects;
        objects = object->next;
        free(object);
    }
    object_count = 0;
    use_comm_calls(&comm_calls[CURRENT]);
}
