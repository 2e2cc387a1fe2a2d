/* Each way of starting MPI gives a working world and leaves the user's arguments alone. */
#include "support.h"

typedef struct {
    const char *name;
    bool init_thread, null_arguments;
} Scenario;

static const Scenario scenarios[] = {
    {"init", false, false},
    {"init_null", false, true},
    {"init_thread", true, false},
    {"init_thread_null", true, true},
};

static char **copy_words(int count, char **words)
{
    char **copy = MTest_Zeroed(count + 1, sizeof *copy);
    for (int i = 0; i < count; i++) {
        size_t size = strlen(words[i]) + 1;
        copy[i] = memcpy(MTest_Zeroed(size, 1), words[i], size);
    }
    return copy;
}

/* A launcher may add options for MPI_Init to take away. The testlist's words are no options, and
 * are those from the scenario's name up to the first word that starts with a dash. */
static void check_arguments(int argc, char **argv, char **before)
{
    static const char rule[] = "MPI-5.0 11.2.1: a program parses its arguments after MPI_Init";
    int own = 1, all = 0;
    while (before[all])
        all++;
    while (own < all && before[own][0] != '-')
        own++;
    if (!MTEST_CHECK_RANGE(argc, own, all, rule) || !MTEST_CHECK(argv != NULL, rule) || !argv)
        return;
    for (int i = 1; i < own; i++)
        MTEST_CHECK_STR(argv[i], before[i], rule);
    if (!argv[0] || strcmp(argv[0], before[0]) != 0)
        MTEST_ADVISE(rule, "argv[0] is no longer \"%s\"", before[0]);
    if (argv[argc])
        MTEST_ADVISE(rule, "argv[argc] is no longer null");
}

static void check_world(void)
{
    static const char rule[] = "MPI-5.0 11.2: MPI_COMM_WORLD holds all processes once MPI runs";
    int rank = UNSET, size = UNSET;
    MTEST_CALL(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    MTEST_CALL(MPI_Comm_size(MPI_COMM_WORLD, &size));
    int *ranks = MTest_Buffer(size * sizeof *ranks, 0);
    MTEST_CALL(MPI_Allgather(&rank, 1, MPI_INT, ranks, 1, MPI_INT, MPI_COMM_WORLD));
    for (int i = 0; i < size; i++)
        MTEST_CHECK_INT(ranks[i], i, rule);
    MTEST_FREE_BUFFER(ranks, rule);
    check_ring(MPI_COMM_WORLD, 100, 1, rule);
}

static void check_self(void)
{
    static const char rule[] = "MPI-5.0 11.2: MPI_COMM_SELF holds only the calling process";
    int rank = UNSET, size = UNSET;
    MTEST_CALL(MPI_Comm_rank(MPI_COMM_SELF, &rank));
    MTEST_CALL(MPI_Comm_size(MPI_COMM_SELF, &size));
    if (MTEST_CHECK_INT(rank, 0, rule) && MTEST_CHECK_INT(size, 1, rule))
        check_ring(MPI_COMM_SELF, 100, 1, rule);
}

static void check_fresh(MPI_Comm comm)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    int waiting = UNSET;
    MTEST_CALL(MPI_Comm_get_errhandler(comm, &handler));
    MTEST_CHECK(handler == MPI_ERRORS_ARE_FATAL,
                "MPI-5.0 9.3: errors are fatal unless the launch says otherwise");
    MTEST_CALL(MPI_Errhandler_free(&handler));

    MTEST_CALL(MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &waiting, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(waiting, 0, "MPI-5.0 3.8.1: a probe finds only what the program has sent");
}

static void check_thread_environment(int provided)
{
    static const char rule[] = "MPI-5.0 11.2.1: MPI_Query_thread gives the level provided";
    int level = UNSET;
    MTEST_CALL(MPI_Query_thread(&level));
    MTEST_CHECK_RANGE(level, MPI_THREAD_SINGLE, MPI_THREAD_MULTIPLE, rule);
    if (provided != UNSET)
        MTEST_CHECK_INT(level, provided, rule);
    CHECK_FLAG(MPI_Is_thread_main, true, "MPI-5.0 11.2.1: the thread that initialized is main");
}

int main(int argc, char **argv)
{
    const Scenario *scenario = CHOOSE_SCENARIO(scenarios, argc, argv);
    char **before = copy_words(argc, argv);
    int *count = scenario->null_arguments ? NULL : &argc, provided = UNSET;
    char ***words = scenario->null_arguments ? NULL : &argv;

    MTest_Case("start");
    if (scenario->init_thread) {
        MTEST_CALL(MPI_Init_thread(count, words, MPI_THREAD_SERIALIZED, &provided));
        MTEST_CHECK_RANGE(provided, MPI_THREAD_SINGLE, MPI_THREAD_MULTIPLE,
                          "MPI-5.0 11.2.1: the level provided is one of the four");
    } else {
        MTEST_CALL(MPI_Init(count, words));
    }
    check_states(true, false);

    if (MTest_Case("arguments"))
        check_arguments(argc, argv, before);
    if (MTest_Case("fresh communicators")) {
        check_fresh(MPI_COMM_WORLD);
        check_fresh(MPI_COMM_SELF);
    }
    if (MTest_Case("MPI_COMM_WORLD"))
        check_world();
    if (MTest_Case("MPI_COMM_SELF"))
        check_self();
    if (MTest_Case("thread environment"))
        check_thread_environment(provided);
    if (MTest_Case("answers stay the same"))
        check_answers_around_errands();

    MTest_Case("stop");
    MTest_Stop();
    check_states(true, true);
    check_arguments(argc, argv, before);

    for (char **word = before; *word; word++)
        free(*word);
    free(before);
    return MTest_Done();
}
