/* The queries whose answers stay the same while MPI runs. Other tests judge the answers. */
#include "support.h"

#include <stdarg.h>

enum { ANSWER_SIZE = 4096 };

/* Cut off where it is full. */
static char answer[ANSWER_SIZE];

MTEST_PRINTF(1, 2) static void say(const char *format, ...)
{
    size_t used = strlen(answer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(answer + used, sizeof answer - used, format, arguments);
    va_end(arguments);
}

static void ask_states(void)
{
    int initialized = 0, finalized = UNSET;
    MTEST_CALL(MPI_Finalized(&finalized));
    MTEST_CALL(MPI_Initialized(&initialized));
    say("initialized %d, finalized %d", !!initialized, !!finalized);
}

static void ask_threads(void)
{
    int level = UNSET, is_main = 0;
    MTEST_CALL(MPI_Query_thread(&level));
    MTEST_CALL(MPI_Is_thread_main(&is_main));
    say("level %d, main %d", level, !!is_main);
}

static void ask_versions(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int version = UNSET, subversion = UNSET, length = UNSET;
    MTEST_CALL(MPI_Get_version(&version, &subversion));
    MTEST_CALL(MPI_Get_library_version(text, &length));
    say("%d.%d, length %d, %s", version, subversion, length, text);
}

/* The name itself changes if the process moves. */
static void ask_processor(void)
{
    char name[MPI_MAX_PROCESSOR_NAME] = "";
    int length = UNSET;
    MTEST_CALL(MPI_Get_processor_name(name, &length));
    say("%s", length > 0 && length == (int)strlen(name) ? "a name" : "no name of the length given");
}

static void ask_attributes(void)
{
    const int keys[] = {MPI_TAG_UB,          MPI_HOST,          MPI_IO,
                        MPI_WTIME_IS_GLOBAL, MPI_UNIVERSE_SIZE, MPI_APPNUM};
    for (size_t i = 0; i < MTEST_COUNT(keys); i++) {
        int *value = NULL, found = 0;
        MTEST_CALL(MPI_Comm_get_attr(MPI_COMM_WORLD, keys[i], &value, &found));
        say("%d ", found && value ? *value : UNSET);
    }
}

static void ask_environment(void)
{
    char key[MPI_MAX_INFO_KEY + 1], value[MPI_MAX_INFO_VAL + 1];
    int keys = UNSET;
    MTEST_CALL(MPI_Info_get_nkeys(MPI_INFO_ENV, &keys));
    for (int i = 0; i < keys; i++) {
        MTEST_CALL(MPI_Info_get_nthkey(MPI_INFO_ENV, i, key));
        info_value(MPI_INFO_ENV, key, value);
        say("%s=%s ", key, value);
    }
}

static void ask_world(void)
{
    char name[MPI_MAX_OBJECT_NAME] = "";
    int rank = UNSET, size = UNSET, length;
    MTEST_CALL(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    MTEST_CALL(MPI_Comm_size(MPI_COMM_WORLD, &size));
    MTEST_CALL(MPI_Comm_get_name(MPI_COMM_WORLD, name, &length));
    say("%d of %d in %s", rank, size, name);
}

static void ask_tick(void)
{
    say("%a", MPI_Wtick());
}

static const struct {
    void (*ask)(void);
    const char *rule;
} queries[] = {
    {ask_states, "MPI-5.0 11.2.3: only initializing and finalizing change the states"},
    {ask_threads, "MPI-5.0 11.2.1: the thread level and the main thread are those of the start"},
    {ask_versions, "MPI-5.0 9.1.1: the versions are those of the library"},
    {ask_processor, "MPI-5.0 9.1.2: the processor has a name"},
    {ask_attributes, "MPI-5.0 9.1.2: the predefined attributes do not change"},
    {ask_environment, "MPI-5.0 11.2.1: MPI_INFO_ENV describes how the program was started"},
    {ask_world, "MPI-5.0 11.2: MPI_COMM_WORLD holds all processes once MPI runs"},
    {ask_tick, "MPI-5.0 9.6: MPI_Wtick gives the seconds between clock ticks"},
};
enum { QUERIES = MTEST_COUNT(queries) };

void check_answers(void)
{
    static char first[QUERIES][ANSWER_SIZE];
    static size_t round;
    /* The order changes, since one query may disturb another. */
    for (size_t turn = 0; turn < QUERIES; turn++) {
        size_t i = (round + (round % 2 ? QUERIES - turn : turn)) % QUERIES;
        *answer = '\0';
        queries[i].ask();
        if (round == 0)
            memcpy(first[i], answer, sizeof answer);
        MTEST_CHECK_STR(answer, first[i], queries[i].rule);
    }
    round++;
}

void check_answers_around_errands(void)
{
    size_t errand = 0;
    do
        check_answers();
    while (run_errand(errand++));
    /* More often than a small counter counts. */
    MTest_Detail("asked again and again");
    for (int i = 0; i < 300; i++)
        check_answers();
}
