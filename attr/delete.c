/* Deleting an attribute, or freeing its object, runs its delete callback once and removes it. */
#include "subjects.h"

static const char rule[] = "MPI-5.0 7.7.2: deleting removes that attribute and no other";

static void every_order(Object *object, const Subject *subject)
{
    enum { KEYS = 4, ORDERS = 4 * 3 * 2 };
    Key *keys[KEYS], *left[KEYS];
    for (int i = 0; i < KEYS; i++)
        keys[i] = create_key(subject->class, i, i == 2 ? NULL_DELETE_FN : DELETE_OWN);
    for (int order = 0; order < ORDERS; order++) {
        MTest_Detail("order %d", order);
        for (int i = 0; i < KEYS; i++)
            set_attribute(object, left[i] = keys[i], fresh_value());
        for (int count = KEYS, digits = order; count > 0; digits /= count--) {
            delete_attribute(object, left[digits % count]);
            left[digits % count] = left[count - 1];
            check_attributes(rule);
        }
    }
}

static void set_awkward_attributes(Object *object, Key **keys)
{
    for (int i = 0; i < AWKWARD_VALUE_COUNT; i++) {
        void *state = awkward_value((i + 1) % AWKWARD_VALUE_COUNT);
        keys[i] = create_key_with_state(object->handle.class, i % COPY_COUNT, DELETE_OWN, state);
        set_attribute(object, keys[i], awkward_value(i));
    }
}

static void arguments(Object *object, const Subject *subject)
{
    Key *keys[AWKWARD_VALUE_COUNT];
    (void)subject;
    set_awkward_attributes(object, keys);
    for (int i = 0; i < AWKWARD_VALUE_COUNT; i++) {
        delete_attribute(object, keys[i]);
        check_attributes(rule);
    }
}

static void by_freeing(Object *object, const Subject *subject)
{
    Key *keys[AWKWARD_VALUE_COUNT];
    Object *sibling = open_sibling(subject);
    set_assorted_attributes(object);
    set_awkward_attributes(object, keys);
    set_attribute(sibling, keys[0], fresh_value());
    delete_attribute(object, keys[3]);
    free_object(object);
    check_attributes("MPI-5.0 7.7.2: freeing an object leaves the attributes of others");
}

static void by_disconnecting(Object *object, const Subject *subject)
{
    (void)subject;
    set_assorted_attributes(object);
    disconnect(object);
}

/* Libraries hand out the handle that was freed last. */
static void handle_reused(Object *object, const Subject *subject)
{
    Key *keys[] = {create_key(subject->class, DUP_FN, DELETE_OWN),
                   create_key(subject->class, DUP_FN, NULL_DELETE_FN)};
    for (size_t count = 0; count <= MTEST_COUNT(keys); count++) {
        MTest_Detail("%zu attributes", count);
        for (size_t i = 0; i < count; i++)
            set_attribute(object, keys[i], fresh_value());
        check_attributes("MPI-5.0 7.7.2: what is set can be read");
        free_object(object);
        object = open_sibling(subject);
        check_attributes("MPI-5.0 7.7: a reused handle brings back no old attributes");
    }
}

int main(int argc, char **argv)
{
    const Scenario scenarios[] = {
        {"every order", every_order, ANY},
        {"callback arguments", arguments, ANY},
        {"free", by_freeing, FREEABLE},
        {"disconnect", by_disconnecting, FREEABLE | COMMS_ONLY},
        {"handle reused", handle_reused, FREEABLE},
    };
    return run_scenarios(&argc, &argv, scenarios, MTEST_COUNT(scenarios));
}
