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

static void use_comm(MPI_Comm comm, MPI_Info info)
{
    MTEST_CALL(MPI_Comm_set_name(comm, "in use"));
    MTEST_CALL(MPI_Comm_set_info(comm, info));
    MTEST_CALL(MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL));
    MTEST_CALL(MPI_Barrier(comm));
}

static void use_window(MPI_Win win, MPI_Info info)
{
    MTEST_CALL(MPI_Win_set_name(win, "in use"));
    MTEST_CALL(MPI_Win_set_info(win, info));
    MTEST_CALL(MPI_Win_set_errhandler(win, MPI_ERRORS_ARE_FATAL));
    MTEST_CALL(MPI_Win_lock_all(0, win));
    MTEST_CALL(MPI_Win_unlock_all(win));
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    MTEST_CALL(MPI_Win_fence(0, win));
    MTEST_CALL(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
}

static void use_type(Object *object)
{
    double sent[16] = {0}, received[16];
    if (!object->predefined)
        MTEST_CALL(MPI_Type_commit(&object->handle.type));
    MPI_Datatype type = object->handle.type;
    MTEST_CALL(MPI_Type_set_name(type, "in use"));
    MTEST_CALL(MPI_Sendrecv(sent, 1, type, 0, 0, received, 1, type, 0, 0, MPI_COMM_SELF,
                            MPI_STATUS_IGNORE));
}

static void in_use(Object *object, const Subject *subject)
{
    MPI_Info info;
    set_assorted_attributes(object);
    MTEST_CALL(MPI_Info_create(&info));
    if (subject->class == COMM)
        use_comm(object->handle.comm, info);
    else if (subject->class == WINDOW)
        use_window(object->handle.win, info);
    else
        use_type(object);
    MTEST_CALL(MPI_Info_free(&info));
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
