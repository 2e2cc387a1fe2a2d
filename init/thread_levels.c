/* MPI_Init_thread reports a thread level, and the library then supports what that level allows. */
#include "support.h"

typedef struct {
    const char *name;
    int level;
} Scenario;

static int provided = UNSET;
static MPI_Request handed_over;
static MPI_Comm thread_comms[MTEST_MAX_THREADS];

static void check_queries(bool main_thread)
{
    for (int round = 0; round < 3; round++) {
        int level = UNSET;
        MTEST_CALL(MPI_Query_thread(&level));
        MTEST_CHECK_INT(level, provided,
                        "MPI-5.0 11.2.1: MPI_Query_thread gives the level provided");
        CHECK_FLAG(MPI_Is_thread_main, main_thread,
                   "MPI-5.0 11.2.1: only the thread that initialized is the main thread");
    }
}

static void query_from_other_thread(int thread)
{
    (void)thread;
    check_queries(false);
}

static void query_from_all_threads(void)
{
    if (provided >= MPI_THREAD_FUNNELED)
        MTest_InThreads(provided == MPI_THREAD_MULTIPLE ? 3 : 1, query_from_other_thread);
    check_queries(true);
}

static void query_in_callback(void)
{
    query_from_all_threads();
    check_answers();
}

static const char serialized_rule[] = "MPI-5.0 11.2.1: serialized, any thread may call MPI";

static void complete_handed_over(int thread)
{
    (void)thread;
    check_ring(MPI_COMM_WORLD, 100, 1, serialized_rule);
    MTEST_CALL(MPI_Wait(&handed_over, MPI_STATUS_IGNORE));
    check_queries(false);
}

static void check_turns(void)
{
    int one = 1, ranks = UNSET;
    MTEST_CALL(MPI_Iallreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &handed_over));
    MTest_InThreads(1, complete_handed_over);
    MTEST_CHECK_INT(ranks, MTest_Size(), serialized_rule);
    check_ring(MPI_COMM_WORLD, 100, 2, serialized_rule);
}

/* Each call blocks until the other thread has made its own. Each thread comes late once. */
static void meet_other_thread(int thread)
{
    for (int late = 0; late < 2; late++) {
        int value = thread == 0 ? 1000 + late : UNSET;
        if (thread == late)
            pause_for(0.005);
        if (thread == 0)
            MTEST_CALL(MPI_Ssend(&value, 1, MPI_INT, MTest_Rank(), 0, MPI_COMM_WORLD));
        else
            MTEST_CALL(
                MPI_Recv(&value, 1, MPI_INT, MTest_Rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        MTEST_CHECK_INT(value, 1000 + late, "MPI-5.0 11.6.1: a call blocks only its own thread");
    }
}

static void check_blocking(void)
{
    MTest_InThreads(2, meet_other_thread);
}

static void communicate_at_once(int thread)
{
    static const char rule[] = "MPI-5.0 11.6.1: concurrent calls act as if made in some order";
    for (int round = 0; round < 3; round++) {
        int own = 10 * thread + round, sum = UNSET;
        check_ring(MPI_COMM_WORLD, round == 1 ? 70000 : 100, own, rule);
        MTEST_CALL(MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, thread_comms[thread]));
        MTEST_CHECK_INT(sum, own * MTest_Size(), rule);
    }
}

static void check_concurrency(void)
{
    enum { THREADS = 3 };
    for (int i = 0; i < THREADS; i++)
        MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &thread_comms[i]));
    MTest_InThreads(THREADS, communicate_at_once);
    for (int i = 0; i < THREADS; i++)
        MTEST_CALL(MPI_Comm_free(&thread_comms[i]));
}

static void check_level(int required)
{
    static const char rule[] = "MPI-5.0 11.2.1: the four thread levels are in increasing order";
    const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                          MPI_THREAD_MULTIPLE};
    bool known = false;
    for (size_t i = 0; i < MTEST_COUNT(levels); i++) {
        MTEST_CHECK(i == 0 || levels[i - 1] < levels[i], rule);
        known |= provided == levels[i];
    }
    if (!known)
        MTEST_FAIL(rule, "provided: expected one of the four levels, got %d", provided);
    else if (provided < required)
        MTEST_ADVISE("MPI-5.0 11.2.1: if possible, the level required is provided",
                     "required %d, provided %d", required, provided);
}

int main(int argc, char **argv)
{
    const Scenario scenarios[] = {{"multiple", MPI_THREAD_MULTIPLE},
                                  {"serialized", MPI_THREAD_SERIALIZED},
                                  {"funneled", MPI_THREAD_FUNNELED},
                                  {"single", MPI_THREAD_SINGLE}};
    const struct {
        const char *name;
        int level;
        void (*check)(void);
    } abilities[] = {
        {"threads take turns", MPI_THREAD_SERIALIZED, check_turns},
        {"a blocked thread blocks no other", MPI_THREAD_MULTIPLE, check_blocking},
        {"threads communicate at once", MPI_THREAD_MULTIPLE, check_concurrency},
    };
    int required = CHOOSE_SCENARIO(scenarios, argc, argv)->level, least = UNSET;

    MTest_Case("level provided");
    MTEST_CALL(MPI_Init_thread(&argc, &argv, required, &provided));
    check_level(required);
    check_states(true, false);
    MTEST_CALL(MPI_Allreduce(&provided, &least, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD));

    if (MTest_Case("queries"))
        query_from_all_threads();
    for (size_t i = 0; i < MTEST_COUNT(abilities); i++) {
        if (abilities[i].level > required || !MTest_Case("%s", abilities[i].name))
            continue;
        if (least >= abilities[i].level)
            abilities[i].check();
        else
            MTest_Skip("the library provides only thread level %d", least);
    }

    if (MTest_Case("answers stay the same")) {
        check_answers_around_errands();
        query_from_all_threads();
    }

    MTest_Case("queries in a finalize callback");
    check_answers();
    at_finalize(query_in_callback);
    MTest_Stop();
    check_finalize_action_ran();
    check_states(true, true);
    return MTest_Done();
}
