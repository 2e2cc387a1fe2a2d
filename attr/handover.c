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
    int level;
    MTEST_CALL(MPI_Query_thread(&level));
    if (level < MPI_THREAD_SERIALIZED) {
        MTest_Skip("needs MPI_THREAD_SERIALIZED");
        return;
    }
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

int main(int argc, char **argv)
{
    static const Scenario scenarios[] = {{"across threads", hand_over, ANY}};
    subjects_thread_level = MPI_THREAD_SERIALIZED;
    return run_scenarios(&argc, &argv, scenarios, MTEST_COUNT(scenarios));
}
