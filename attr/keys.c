/* Keys are unique, may be many, and live on after being freed for as long as they are in use. */
#include "subjects.h"

static const char lives_on[] = "MPI-5.0 7.7.2: a freed key lasts until its last attribute is gone";

/* Long runs are made once for each set of calls. */
static bool gets_long_run(const Subject *subject)
{
    const Subject *next = subject + 1;
    bool last = !next->name || next->class != subject->class || next->calls != subject->calls;
    return last && subject->calls <= MPI_1;
}

/* Past the sizes at which a table of keys or attributes is likely to grow. */
static void many_keys(Object *object, const Subject *subject)
{
    static const char rule[] = "MPI-5.0 7.7.2: each key has an attribute of its own";
    enum { KEYS = 1100, FEWER_KEYS = 40, STRIDE = 7 };
    Key *keys[KEYS];
    int count = gets_long_run(subject) ? KEYS : FEWER_KEYS;
    for (int i = 0; i < count; i++)
        keys[i] = create_key(subject->class, i % COPY_COUNT, DELETE_OWN);
    for (int i = 0; i < count; i++)
        set_attribute(object, keys[i * STRIDE % count], fresh_value());
    if (subject_is(subject, DUPLICABLE))
        duplicate(object, DUP);
    check_attributes(rule);
    for (int i = 0; i < count; i += 3) {
        delete_attribute(object, keys[i]);
        free_key(keys[i]);
    }
    for (int i = 0; i < count; i += 6)
        set_attribute(object, create_key(subject->class, COPY_SAME, DELETE_OWN), fresh_value());
    check_attributes(rule);
}

/* More keys come and go than 16 bits can number. They go round the model, which keeps them all. */
static void turnover(Object *object, const Subject *subject)
{
    static const char rule[] = "MPI-5.0 7.7.2: a new key is valid, and unique in its process";
    const Calls *calls = calls_for(subject->class);
    const int turns = gets_long_run(subject) ? 66000 : 300;
    set_assorted_attributes(object);
    for (int turn = 0; turn < turns; turn++) {
        int key = MPI_KEYVAL_INVALID, found = 1;
        void *value;
        MTEST_CALL(calls->create_key(NULL_COPY_FN, NULL_DELETE_FN, &key, NULL));
        MTEST_CALL(calls->get(object->handle, key, &value, &found));
        if (!MTEST_CHECK(!found, rule))
            break;
        MTEST_CALL(calls->set(object->handle, key, &key));
        MTEST_CALL(calls->delete (object->handle, key));
        MTEST_CALL(calls->free_key(&key));
    }
    check_attributes(rule);
}

/* More than a reference count of one byte can hold. */
static void many_objects(void)
{
    const Handle handles[] = {comm_handle(MPI_COMM_SELF), type_handle(MPI_INT)};
    for (size_t i = 0; i < MTEST_COUNT(handles); i++) {
        Object *object = adopt("predefined", handles[i], true);
        Key *key = create_key(handles[i].class, COPY_SAME, DELETE_OWN);
        set_attribute(object, key, fresh_value());
        for (int copies = 0; copies < 300; copies++)
            set_attribute(duplicate(object, DUP), key, fresh_value());
        check_attributes("MPI-5.0 7.7.2: one key serves any number of objects");
        free_key(key);
        clean_up();
    }
}

/* Libraries hand out the number that was freed last. */
static void number_reused(Object *object, const Subject *subject)
{
    for (int round = 0; round < 2 * COPY_COUNT * DELETE_COUNT; round++) {
        MTest_Detail("round %d", round);
        free_key(create_key(subject->class, COPY_SAME, DELETE_OWN));
        Key *key = create_key(subject->class, round % COPY_COUNT, round % DELETE_COUNT);
        check_attributes("MPI-5.0 7.7.2: a new key has no attributes");
        set_attribute(object, key, fresh_value());
        check_attributes("MPI-5.0 7.7.2: what is set can be read");
        if (round < COPY_COUNT * DELETE_COUNT)
            free_key(key);
        delete_attribute(object, key);
        if (!key->freed)
            free_key(key);
    }
}

/* The new keys would take the place of one that was released too early. */
static void freed_then_deleted(Object *object, const Subject *subject)
{
    Object *holders[] = {object, open_sibling(subject)};
    Key *key = create_key(subject->class, COPY_SAME, DELETE_OWN);
    for (size_t i = 0; i < MTEST_COUNT(holders); i++) {
        set_attribute(holders[i], key, fresh_value());
        set_attribute(holders[i], key, fresh_value());
    }
    free_key(key);
    for (size_t i = 0; i < MTEST_COUNT(holders); i++) {
        set_assorted_attributes(holders[i]);
        check_attribute(holders[i], key, lives_on);
        delete_attribute(holders[i], key);
        check_attributes(lives_on);
    }
}

static void set_with_freed_keys(Object *object)
{
    for (Copy copy = 0; copy < COPY_COUNT; copy++) {
        Key *key = create_key(object->handle.class, copy, DELETE_OWN);
        set_attribute(object, key, fresh_value());
        free_key(key);
    }
}

static void freed_then_object_freed(Object *object, const Subject *subject)
{
    set_with_freed_keys(object);
    set_assorted_attributes(open_sibling(subject));
    check_attributes(lives_on);
    free_object(object);
}

static void freed_then_duplicated(Object *object, const Subject *subject)
{
    set_with_freed_keys(object);
    for (Duplication how = 0; how < DUPLICATION_COUNT; how++) {
        if (!can_duplicate(subject->class, how))
            continue;
        MTest_Detail("%s", duplication_names[how]);
        Object *copy = duplicate(object, how);
        if (!object->predefined)
            free_object(object);
        create_key(subject->class, COPY_SAME, DELETE_OWN);
        check_attributes(lives_on);
        object = copy;
    }
}

int main(int argc, char **argv)
{
    const Scenario scenarios[] = {
        {"many keys", many_keys, ANY},
        {"many keys in turn", turnover, ANY},
        {"number reused", number_reused, ANY},
        {"freed, then deleted", freed_then_deleted, ANY},
        {"freed, then object freed", freed_then_object_freed, FREEABLE},
        {"freed, then duplicated", freed_then_duplicated, DUPLICABLE},
    };
    MTest_Init(&argc, &argv);
    if (MTest_Case("many objects"))
        many_objects();
    return run_scenarios(&argc, &argv, scenarios, MTEST_COUNT(scenarios));
}
