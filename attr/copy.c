/* Each call that duplicates gives the duplicate exactly what the copy callbacks say. */
#include "subjects.h"

static const char rule[] = "MPI-5.0 7.7.2: the copy callback decides what a duplicate inherits";

static void alone(Object *object, Duplication how)
{
    for (Copy copy = 0; copy < COPY_COUNT; copy++) {
        MTest_Detail("one attribute, copy callback %d", copy);
        Key *key = create_key(object->handle.class, copy, DELETE_OWN);
        set_attribute(object, key, fresh_value());
        Object *child = duplicate(object, how);
        check_attributes(rule);
        free_object(child);
        delete_attribute(object, key);
    }
}

/* Keys whose attribute was deleted, or never set, get no callback. */
static void together(Object *object, Duplication how)
{
    MTest_Detail("awkward values and states, three generations");
    create_key(object->handle.class, COPY_SAME, DELETE_OWN);
    set_assorted_attributes(object);
    for (int i = 0; i < AWKWARD_VALUE_COUNT; i++)
        for (Copy copy = 0; copy < COPY_COUNT; copy++) {
            void *state = awkward_value((i + copy) % AWKWARD_VALUE_COUNT);
            set_attribute(object,
                          create_key_with_state(object->handle.class, copy, DELETE_OWN, state),
                          awkward_value(i));
        }
    Object *child = duplicate(object, how);
    duplicate(duplicate(child, how), how);
    check_attributes(rule);
    free_object(child);
    check_attributes(rule);
}

static void independent(Object *object, Duplication how)
{
    static const char apart[] = "MPI-5.0 7.7.1: a duplicate's attributes are its own";
    Key *keys[3];
    MTest_Detail("changes after duplication");
    for (size_t i = 0; i < MTEST_COUNT(keys); i++)
        keys[i] = create_key(object->handle.class, i == 1 ? DUP_FN : COPY_SAME, DELETE_OWN);
    sort_keys(keys, MTEST_COUNT(keys));
    set_attribute(object, keys[0], fresh_value());
    set_attribute(object, keys[1], fresh_value());
    Object *first = duplicate(object, how), *second = duplicate(object, how);
    set_attribute(object, keys[0], fresh_value());
    check_attributes(apart);
    set_attribute(first, keys[1], fresh_value());
    set_attribute(first, keys[2], fresh_value());
    check_attributes(apart);
    delete_attribute(second, keys[0]);
    delete_attribute(object, keys[1]);
    check_attributes(apart);
    duplicate(first, how);
    duplicate(object, how);
    if (!object->predefined)
        free_object(object);
    check_attributes(apart);
}

/* Duplication is collective, but what it copies is each rank's own affair. */
static void uneven(Object *object, Duplication how)
{
    MTest_Detail("rank r holds r attributes");
    for (int i = 0; i < MTest_Rank(); i++)
        set_attribute(object, create_key(object->handle.class, (i + 1) % COPY_COUNT, DELETE_OWN),
                      fresh_value());
    duplicate(object, how);
    check_attributes(rule);
}

static void try_all(const Subject *subject, Duplication how)
{
    void (*const parts[])(Object *, Duplication) = {alone, together, independent, uneven};
    if (!can_duplicate(subject->class, how)) {
        MTest_Missing("MPI_Comm_idup_with_info", 4, 0);
        return;
    }
    for (size_t i = 0; i < MTEST_COUNT(parts); i++) {
        Object *object = need_subject(subject);
        if (object)
            parts[i](object, how);
        clean_up();
    }
}

int main(int argc, char **argv)
{
    start_subjects(&argc, &argv);
    for (Duplication how = 0; how < DUPLICATION_COUNT; how++)
        for (const Subject *subject = subjects; subject->name; subject++)
            if (subject_is(subject, how == DUP ? DUPLICABLE : COMMS_ONLY) &&
                MTest_Case("%s: %s", duplication_names[how], subject->name))
                try_all(subject, how);
    return finish_subjects();
}
