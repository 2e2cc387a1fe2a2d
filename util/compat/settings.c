/* The environment variables that MPICH's library reads at start-up. */
#include "hooks.h"

#include <ctype.h>
#include <limits.h>

static MTestSettings settings = {.return_with_code = true};

/* Whether the text is the word, all in lower or all in upper case. */
static bool spells(const char *text, const char *word)
{
    size_t i = 0;
    while (word[i] && text[i] == toupper((unsigned char)word[i]))
        i++;
    return (!word[i] && !text[i]) || strcmp(text, word) == 0;
}

static void warn(const char *value, const char *variable)
{
    fprintf(stderr, "Warning: %s not valid for %s\n", value, variable);
}

static void read_verbose(const char *variable)
{
    const char *value = getenv(variable);
    if (!value)
        return;
    char *end;
    long level = strtol(value, &end, 0);
    if (end == value || *end || level < 0)
        warn(value, variable);
    else
        settings.verbose = level < INT_MAX ? (int)level : INT_MAX;
}

static void read_return_with_code(const char *variable)
{
    const char *value = getenv(variable);
    if (!value || spells(value, "yes") || spells(value, "true"))
        return;
    if (spells(value, "no") || spells(value, "false"))
        settings.return_with_code = false;
    else
        warn(value, variable);
}

static void read_settings(void)
{
    settings.debug = getenv("MPITEST_DEBUG") != NULL;
    read_verbose("MPITEST_VERBOSE");
    read_return_with_code("MPITEST_RETURN_WITH_CODE");
}

const MTestSettings *mtest_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}

int mtest_default_thread_level(void)
{
    const struct {
        const char *name;
        int level;
    } levels[] = {{"single", MPI_THREAD_SINGLE},
                  {"funneled", MPI_THREAD_FUNNELED},
                  {"serialized", MPI_THREAD_SERIALIZED},
                  {"multiple", MPI_THREAD_MULTIPLE}};
    const char *name = getenv("MTEST_THREADLEVEL_DEFAULT");
    if (!name)
        name = getenv("MPITEST_THREADLEVEL_DEFAULT");
    if (!name || !*name)
        return MPI_THREAD_SINGLE;
    for (size_t i = 0; i < MTEST_COUNT(levels); i++)
        if (spells(name, levels[i].name))
            return levels[i].level;
    fprintf(stderr, "Unrecognized thread level %s\n", name);
    exit(1);
}
