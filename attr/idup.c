/* A nonblocking duplication copies the attributes as they are when it is called. */
#include "subjects.h"

static const char rule[] = "MPI-5.0 7.4.2: attributes changed after MPI_Comm_idup are not copied";

static void complete_by_testing(Object *copy)
{
    for (int done = 0; !done;)
        MTEST_CALL(MPI_Test(&copy->request, &done, MPI_STATUS_IGNORE));
    finish_duplicate(copy);
}

/* Rank 0 makes its changes before any other rank has started, so the call cannot be complete. */
static void let_first_rank_lead(bool changes_made)
{
    if ((MTest_Rank() == 0) == changes_made)
        MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
}

static void changed_meanwhile(Object *object, Duplication how, void (*complete)(Object *copy))
{
    enum { OVERWRITTEN, DELETED, ADDED, KEY_FREED, CHANGES };
    Key *keys[COPY_COUNT][CHANGES];
    /* Collectives on one communicator start in the same order on all ranks. */
    bool staggered = object->handle.comm != MPI_COMM_WORLD;
    for (Copy copy = 0; copy < COPY_COUNT; copy++)
        for (int change = 0; change < CHANGES; change++) {
            keys[copy][change] = create_key(COMM, copy, DELETE_OWN);
            if (change != ADDED)
                set_attribute(object, keys[copy][change], fresh_value());
        }
    if (staggered)
        let_first_rank_lead(false);
    Object *child = start_duplicate(object, how);
    for (int i = 0; i < COPY_COUNT; i++) {
        /* Both orders, since a library may remember only the first change or the last. */
        int copy = staggered ? COPY_COUNT - 1 - i : i;
        set_attribute(object, keys[copy][OVERWRITTEN], fresh_value());
        delete_attribute(object, keys[copy][DELETED]);
        set_attribute(object, keys[copy][ADDED], fresh_value());
        free_key(keys[copy][KEY_FREED]);
    }
    if (staggered)
        let_first_rank_lead(true);
    complete(child);
    check_attributes(rule);
}

static void waited(Object *object, Duplication how)
{
    changed_meanwhile(object, how, finish_duplicate);
}

static void tested(Object *object, Duplication how)
{
    changed_meanwhile(object, how, complete_by_testing);
}

/* The first starts while there is no attribute at all. */
static void several(Object *object, Duplication how)
{
    Object *children[3];
    Key *keys[] = {create_key(COMM, COPY_CHANGED, DELETE_OWN),
                   create_key(COMM, DUP_FN, DELETE_OWN)};
    for (size_t i = 0; i < MTEST_COUNT(children); i++) {
        children[i] = start_duplicate(object, how);
        for (size_t k = 0; k < MTEST_COUNT(keys); k++)
            set_attribute(object, keys[k], fresh_value());
    }
    for (size_t i = MTEST_COUNT(children); i-- > 0;)
        finish_duplicate(children[i]);
    check_attributes(rule);
}

static void try_on(const Subject *subject, Duplication how, void (*run)(Object *, Duplication))
{
    if (!can_duplicate(COMM, how)) {
        MTest_Missing("MPI_Comm_idup_with_info", 4, 0);
        return;
    }
    Object *object = need_subject(subject);
    if (object)
        run(object, how);
    clean_up();
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*run)(Object *object, Duplication how);
    } ways[] = {{"waited for", waited}, {"tested", tested}, {"three at once", several}};
    start_subjects(&argc, &argv);
    for (Duplication how = IDUP; how <= IDUP_WITH_INFO; how++)
        for (size_t i = 0; i < MTEST_COUNT(ways); i++)
            for (const Subject *subject = subjects; subject->name; subject++)
                if (subject->class == COMM && subject->calls <= MPI_1 &&
                    MTest_Case("%s %s: %s", duplication_names[how], ways[i].name, subject->name))
                    try_on(subject, how, ways[i].run);
    return finish_subjects();
}
