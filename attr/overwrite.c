/* Setting an attribute that is present acts as a delete, callback included, and then a store. */
#include "subjects.h"

static const char rule[] = "MPI-5.0 7.7.2: setting again deletes the old value and stores the new";
static const char stays_deleted[] = "MPI-5.0 7.7.2: no earlier value comes back after a delete";

/* This includes each value over itself, which is no reason to leave out the callback. */
static void every_pair(Object *object, const Subject *subject)
{
    for (Delete delete = 0; delete < DELETE_COUNT; delete ++) {
        Key *key = create_key(subject->class, COPY_SAME, delete);
        for (int old = 0; old < AWKWARD_VALUE_COUNT; old++)
            for (int new = 0; new < AWKWARD_VALUE_COUNT; new ++) {
                MTest_Detail("%p over %p", awkward_value(new), awkward_value(old));
                set_attribute(object, key, awkward_value(old));
                set_attribute(object, key, awkward_value(new));
                check_attributes(rule);
            }
        delete_attribute(object, key);
        check_attributes(stays_deleted);
    }
}

static void overwrite_each(Object *object, const Subject *subject, Key *keys[COPY_COUNT],
                           bool descending)
{
    Object *sibling = open_sibling(subject);
    for (Copy copy = 0; copy < COPY_COUNT; copy++)
        keys[copy] = create_key(subject->class, copy, DELETE_OWN);
    sort_keys(keys, COPY_COUNT);
    for (int i = 0; i < COPY_COUNT; i++) {
        const Key *key = keys[descending ? COPY_COUNT - 1 - i : i];
        set_attribute(object, key, fresh_value());
        set_attribute(sibling, key, fresh_value());
    }
    for (int i = 0; i < 2 * COPY_COUNT; i++) {
        MTest_Detail("overwrite %d", i);
        set_attribute(object, keys[3 * i % COPY_COUNT], fresh_value());
        check_attributes(rule);
    }
}

static void ascending(Object *object, const Subject *subject)
{
    Key *keys[COPY_COUNT];
    overwrite_each(object, subject, keys, false);
    if (subject_is(subject, DUPLICABLE))
        duplicate(object, DUP);
    check_attributes("MPI-5.0 7.7.2: a duplicate inherits the latest value");
}

/* On an object that is freed, so that nothing which a library loses here reaches a later case. */
static void descending(Object *object, const Subject *subject)
{
    Key *keys[COPY_COUNT];
    overwrite_each(object, subject, keys, true);
    for (int i = 0; i < COPY_COUNT; i++) {
        MTest_Detail("delete %d", i);
        delete_attribute(object, keys[i]);
        check_attributes(stays_deleted);
    }
}

int main(int argc, char **argv)
{
    const Scenario scenarios[] = {
        {"every pair of values", every_pair, ANY},
        {"set in ascending order of keys", ascending, ANY},
        {"set in descending order of keys", descending, FREEABLE},
    };
    return run_scenarios(&argc, &argv, scenarios, MTEST_COUNT(scenarios));
}
