/* What is set under a key on an object is what is read there, and nowhere else. */
#include "subjects.h"

static void values(Object *object, const Subject *subject)
{
    for (int i = 0; i < AWKWARD_VALUE_COUNT; i++) {
        MTest_Detail("value %p", awkward_value(i));
        Key *key = create_key(subject->class, COPY_SAME, DELETE_OWN);
        check_attributes("MPI-5.0 7.7.2: a key without an attribute gives a false flag");
        set_attribute(object, key, awkward_value(i));
        check_attributes("MPI-5.0 19.3.7: an attribute is any address-sized value");
    }
    MTest_Detail("at the end");
}

static void separate_objects(Object *object, const Subject *subject)
{
    static const char rule[] = "MPI-5.0 7.7.1: an attribute is specific to its object";
    Key *key = create_key(subject->class, COPY_SAME, DELETE_OWN);
    Object *earlier = open_sibling(subject);
    set_attribute(object, key, fresh_value());
    Object *later = open_sibling(subject);
    check_attributes(rule);
    set_attribute(earlier, key, fresh_value());
    set_attribute(later, key, fresh_value());
    check_attributes(rule);
    delete_attribute(earlier, key);
    check_attributes(rule);
    free_object(later);
    check_attributes(rule);
}

/* The ranks take turns, and the others wait in a barrier: a call that needed them would hang. */
static void local(Object *object, const Subject *subject)
{
    static const char rule[] = "MPI-5.0 7.7.1: attributes and the calls on them are local";
    Key *common = create_key(subject->class, COPY_SAME, DELETE_OWN);
    for (int turn = 0; turn < MTest_Size(); turn++) {
        if (turn == MTest_Rank()) {
            Key *own = create_key(subject->class, COPY_SAME, DELETE_OWN);
            set_attribute(object, common, fresh_value());
            set_attribute(object, own, fresh_value());
            check_attributes(rule);
            delete_attribute(object, own);
            free_key(own);
        }
        MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
        check_attributes(rule);
    }
}

static void in_use(Object *object, const Subject *subject)
{
    (void)subject;
    set_assorted_attributes(object);
    use_object(object);
    check_attributes("MPI-5.0 7.7.2: an attribute stays while its object is used");
}

int main(int argc, char **argv)
{
    const Scenario scenarios[] = {
        {"values", values, ANY},
        {"separate objects", separate_objects, ANY},
        {"local", local, ANY},
        {"object in use", in_use, ANY},
    };
    return run_scenarios(&argc, &argv, scenarios, MTEST_COUNT(scenarios));
}
