/* Keys and attributes belong to the process: each thread sees what another has done. */
#include "mtest_thread.h"
#include "subjects.h"

static const char rule[] = "MPI-5.0 11.6: calls of several threads act as if made in some order";

enum { CREATE, SET, OVERWRITE, DUPLICATE, DELETE, FREE_KEY, FREE_COPY, STEPS };

static struct Work {
    Object *object, *copy;
    const Subject *subject;
    Key *key;
    int step;
} work;

static bool provides(int needed, const char *name)
{
    int level;
    MTEST_CALL(MPI_Query_thread(&level));
    if (level < needed)
        MTest_Skip("needs %s", name);
    return level >= needed;
}

static void take_step(int thread)
{
    (void)thread;
    check_attributes(rule);
    if (work.step == CREATE)
        work.key = create_key(work.subject->class, COPY_SAME, DELETE_OWN);
    else if (work.step == SET || work.step == OVERWRITE)
        set_attribute(work.object, work.key, fresh_value());
    else if (work.step == DUPLICATE && subject_is(work.subject, DUPLICABLE))
        work.copy = duplicate(work.object, DUP);
    else if (work.step == DELETE)
        delete_attribute(work.object, work.key);
    else if (work.step == FREE_KEY)
        free_key(work.key);
    else if (work.step == FREE_COPY && work.copy)
        free_object(work.copy);
    check_attributes(rule);
}

static void hand_over(Object *object, const Subject *subject)
{
    if (!provides(MPI_THREAD_SERIALIZED, "MPI_THREAD_SERIALIZED"))
        return;
    for (int parity = 0; parity < 2; parity++)
        for (work = (struct Work){.object = object, .subject = subject}; work.step < STEPS;
             work.step++) {
            MTest_Detail("step %d, %s ones in another thread", work.step, parity ? "odd" : "even");
            if (work.step % 2 == parity)
                MTest_InThreads(1, take_step);
            else
                take_step(0);
        }
}

enum { THREADS = 3, KEYS_EACH = 40 };

/* The value of an attribute is the address of its key. */
static int thread_keys[THREADS][KEYS_EACH];

/* The model is for one thread at a time, so these calls go round it. */
static void set_own_attributes(int thread)
{
    const Calls *calls = calls_for(work.subject->class);
    for (int *key = thread_keys[thread]; key < thread_keys[thread] + KEYS_EACH; key++) {
        MTEST_CALL(calls->create_key(NULL_COPY_FN, NULL_DELETE_FN, key, NULL));
        MTEST_CALL(calls->set(work.object->handle, *key, key));
    }
}

static void take_neighbours_attributes(int thread)
{
    const Calls *calls = calls_for(work.subject->class);
    int *keys = thread_keys[(thread + 1) % THREADS];
    for (int *key = keys; key < keys + KEYS_EACH; key++) {
        void *value = NULL;
        int found = 0;
        MTEST_CALL(calls->get(work.object->handle, *key, &value, &found));
        if (!MTEST_CHECK(found, rule) || !MTEST_CHECK_PTR(value, key, rule))
            continue;
        MTEST_CALL(calls->delete (work.object->handle, *key));
        MTEST_CALL(calls->get(work.object->handle, *key, &value, &found));
        MTEST_CHECK(!found, rule);
        MTEST_CALL(calls->free_key(key));
    }
}

static void at_once(Object *object, const Subject *subject)
{
    if (!provides(MPI_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE"))
        return;
    work = (struct Work){.object = object, .subject = subject};
    MTest_InThreads(THREADS, set_own_attributes);
    MTest_InThreads(THREADS, take_neighbours_attributes);
}

int main(int argc, char **argv)
{
    static const Scenario scenarios[] = {{"across threads", hand_over, ANY},
                                         {"threads at once", at_once, ANY}};
    subjects_thread_level = MPI_THREAD_MULTIPLE;
    return run_scenarios(&argc, &argv, scenarios, MTEST_COUNT(scenarios));
}
