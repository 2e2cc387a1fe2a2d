#include "testlist.h"

#include "escape.h"

#include <ctype.h>
#include <strings.h>

/* Each reader returns null, or what the value should have been. */
typedef const char *ReadValue(Entry *entry, const char *value);

static void replace(char **field, const char *value)
{
    free(*field);
    *field = *value ? copy_string(value) : NULL;
}

static const char *read_arg(Entry *entry, const char *value)
{
    list_add(&entry->args, value);
    return NULL;
}

static const char *read_env(Entry *entry, const char *value)
{
    if (*value == '=' || !strchr(value, '='))
        return "NAME=VALUE";
    list_add(&entry->env, value);
    return NULL;
}

static const char *read_launcher_arg(Entry *entry, const char *value)
{
    list_add(&entry->launcher_args, value);
    return NULL;
}

static const char *read_time_limit(Entry *entry, const char *value)
{
    long long seconds;
    if (!parse_whole(value, 1, MAX_SECONDS, &seconds))
        return "a whole number of seconds from 1 to 10000000";
    entry->time_limit = (int)seconds;
    return NULL;
}

static const char *read_rule(Entry *entry, const char *value)
{
    if (rule_from_name(value, &entry->rule))
        return NULL;
    return "TestStatus, TestErrFatal, TestStatusNoErrors, TestAllowWarnings, TestTimeout or "
           "TestBench";
}

static const char *read_strict(Entry *entry, const char *value)
{
    entry->beyond_standard = strcasecmp(value, "false") == 0;
    return NULL;
}

static const char *read_xfail(Entry *entry, const char *value)
{
    replace(&entry->xfail, value);
    return NULL;
}

static const char *read_init(Entry *entry, const char *value)
{
    if (strcasecmp(value, "InitQuickTimeout") != 0)
        return "InitQuickTimeout";
    entry->time_limit = 10;
    return NULL;
}

static const char *read_edition(Entry *entry, const char *value)
{
    return parse_edition(value, &entry->least_edition) ? NULL : "a version such as 3.1";
}

static const char *read_nothing(Entry *entry, const char *value)
{
    (void)entry;
    (void)value;
    return NULL;
}

static const char *read_memory(Entry *entry, const char *value)
{
    return parse_real(value, &entry->memory_gb) ? NULL : "a number of gigabytes such as 1.5";
}

static const char *read_lock(Entry *entry, const char *value)
{
    if (strchr(value, '/') || strlen(value) > 200)
        return "a short name without a slash";
    replace(&entry->lock, value);
    return NULL;
}

static const char *read_gpu(Entry *entry, const char *value)
{
    list_split(&entry->gpus, value, ",");
    return NULL;
}

static const char *read_ranks(Entry *entry, const char *value)
{
    return parse_range(value, &entry->ranks) ? NULL : "a range such as 2, 2+ or 2-8";
}

static const char *read_status(Entry *entry, const char *value)
{
    long long status;
    if (!parse_whole(value, 1, 255, &status))
        return "an exit status from 1 to 255";
    entry->exit_status = (int)status;
    return NULL;
}

static const char *read_abort_code(Entry *entry, const char *value)
{
    long long code;
    if (!parse_whole(value, 0, 255, &code))
        return "an error code from 0 to 255";
    entry->abort_code = (int)code;
    entry->any_status = code == 0;
    return NULL;
}

static const char *read_alone(Entry *entry, const char *value)
{
    (void)value;
    entry->alone = true;
    return NULL;
}

static const char *read_seeded(Entry *entry, const char *value)
{
    (void)value;
    entry->seeded = true;
    return NULL;
}

static const char *read_tier(Entry *entry, const char *value)
{
    if (same(value, "smoke"))
        entry->smoke = true;
    else if (same(value, "large"))
        entry->large = entry->alone = true;
    else
        return "smoke or large";
    return NULL;
}

static const char *read_spawns(Entry *entry, const char *value)
{
    long long count;
    if (!parse_whole(value, 1, MAX_RANKS, &count))
        return "a whole number from 1 to 1000000";
    entry->spawns = (int)count;
    return NULL;
}

/* Our own words have no "=", so that MPICH's driver passes over them. */
static const struct {
    const char *key;
    ReadValue *read;
} keys[] = {
    {"arg=", read_arg},
    {"env=", read_env},
    {"mpiexecarg=", read_launcher_arg},
    {"timeLimit=", read_time_limit},
    {"resultTest=", read_rule},
    {"strict=", read_strict},
    {"xfail=", read_xfail},
    {"init=", read_init},
    {"mpiversion=", read_edition},
    {"mpix=", read_nothing},
    {"mem=", read_memory},
    {"lock=", read_lock},
    {"hasgpu=", read_gpu},
    {"ranks:", read_ranks},
    {"status:", read_status},
    {"abort-code:", read_abort_code},
    {"spawns:", read_spawns},
    {"tier:", read_tier},
    {"alone", read_alone},
    {"seeded", read_seeded},
};

/* Takes `cause`. */
static void reject(Entry *entry, Problems *problems, char *cause)
{
    problem_error(problems, entry->place, "%s", cause);
    entry_settle(entry, STATUS_NOT_RUN,
                 format("%s:%d: %s", entry->place.file, entry->place.line, cause));
    free(cause);
}

static size_t find_key(const char *word)
{
    size_t size = strcspn(word, "=:"), i = 0;
    size += word[size] != '\0';
    while (i < COUNT(keys) &&
           (strlen(keys[i].key) != size || strncasecmp(word, keys[i].key, size) != 0))
        i++;
    return i;
}

static void read_word(Entry *entry, const char *word, Problems *problems)
{
    size_t i = find_key(word);
    if (i == COUNT(keys)) {
        if (strchr(word, '='))
            problem_warning(problems, entry->place, "Unrecognized key %.*s is ignored",
                            (int)strcspn(word, "="), word);
        else
            problem_warning(problems, entry->place, "the word %s has no = and is ignored", word);
        return;
    }
    const char *key = keys[i].key, *value = word + strlen(key);
    if (!starts_with(word, key))
        problem_warning(problems, entry->place, "%.*s is read as %s", (int)strlen(key), word, key);
    if (keys[i].read == read_xfail && !*value)
        problem_warning(problems, entry->place, "xfail= names no ticket and is ignored");
    const char *wanted = keys[i].read(entry, value);
    if (wanted)
        reject(entry, problems, format("%s: expected %s", word, wanted));
}

static bool has_placeholder(const char *word, size_t size)
{
    for (const char *at = word; (at = memchr(at, '@', size - (size_t)(at - word))); at++) {
        const char *end = at + 1;
        while (isalnum((unsigned char)*end) || *end == '_')
            end++;
        if (*end == '@' && end > at + 1)
            return true;
    }
    return false;
}

bool testlist_prepare(TextFile *file, char *line)
{
    char *comment = strchr(line, '#');
    if (comment) {
        if (comment > line && !isspace((unsigned char)comment[-1]))
            problem_warning(file->problems, file->place,
                            "# inside a word starts a comment, so the rest of the line is ignored");
        *comment = '\0';
        trim(line);
    }
    if (!textfile_check_encoding(file, line))
        return false;
    int name_size = (int)strcspn(line, " \t");
    if (has_placeholder(line, (size_t)name_size))
        return problem_error(file->problems, file->place,
                             "%.*s holds a placeholder: this list is a template that configure "
                             "has not filled in",
                             name_size, line);
    return true;
}

void testlist_parse(const char *line, Place place, Entry *entry, Problems *problems)
{
    static const char *const curly_quotes[] = {"=\u201C", "=\u201D", "=\u2018", "=\u201E"};
    List words = {0};
    size_t next = 1;
    long long np;

    *entry = (Entry){.place = place};
    if (!split_words(line, &words))
        reject(entry, problems, copy_string("a quote is not closed"));
    for (size_t i = 0; i < COUNT(curly_quotes); i++)
        if (strstr(line, curly_quotes[i]))
            reject(entry, problems, copy_string("a curly quote does not quote; type \" or '"));
    entry->name = copy_string(words.count ? words.items[0] : "");
    if (!*entry->name)
        reject(entry, problems, copy_string("the name is empty"));

    if (words.count > 1 && !strchr(words.items[1], '=') &&
        find_key(words.items[1]) == COUNT(keys)) {
        if (parse_whole(words.items[next++], 1, MAX_RANKS, &np))
            entry->listed_np = (int)np;
        else
            reject(entry, problems,
                   format("process count %s: expected a whole number from 1 to %d", words.items[1],
                          MAX_RANKS));
    }
    for (; next < words.count; next++)
        read_word(entry, words.items[next], problems);
    if (entry_is_native(entry) && entry->listed_np && !in_range(entry->ranks, entry->listed_np))
        reject(entry, problems,
               format("process count %d is outside the range of ranks:", entry->listed_np));
    list_free(&words);
}
