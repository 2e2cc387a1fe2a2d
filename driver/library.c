#include "library.h"

#include "path.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <strings.h>

static const struct {
    const char *name, *required, *optional;
} schema[] = {
    {"library", "name version-after", "launcher launcher-version-after"},
    {"launch", "",
     "versions arg slurm-arg place crowded-place lost lacks env quick-env parallel-env crowded-env "
     "preload-yield ranks-per-core dies-if-outrun "
     "share-topology returns-abort-code harmless crash timeout launch-error"},
    {"defect", "versions test outcome rule what passes", "case abi ranks nodes intermittent"},
    {"waiver", "outcome reason ticket",
     "test entry case versions abi ranks nodes intermittent rule"},
};

/* Any other key may be repeated. */
static const char single_keys[] =
    "name launcher place crowded-place nodes versions preload-yield ranks-per-core outcome ranks "
    "share-topology returns-abort-code dies-if-outrun intermittent rule what passes reason ticket "
    "abi";

const char *outcome_name(Outcome outcome)
{
    return outcome == OUTCOME_HANG ? "hang" : outcome == OUTCOME_CRASH ? "crash" : "wrong";
}

unsigned parse_outcomes(const char *text)
{
    List words = {0};
    unsigned outcomes = 0;
    bool valid = true;
    list_split(&words, text, " \t,");
    for (size_t i = 0; i < words.count; i++) {
        unsigned bit = OUTCOME_HANG;
        while (bit && strcasecmp(words.items[i], outcome_name((Outcome)bit)) != 0)
            bit >>= 1;
        valid = valid && bit;
        outcomes |= bit;
    }
    list_free(&words);
    return valid ? outcomes : 0;
}

static bool is_yes(const char *value)
{
    return strcasecmp(value, "yes") == 0;
}

/* A ticket such as "#12" is no comment. */
static bool holds_comment(const char *value)
{
    for (const char *c = value; (c = strchr(c, '#')); c++)
        if (c > value && isblank((unsigned char)c[-1]) && !isdigit((unsigned char)c[1]))
            return true;
    return false;
}

/* Returns null, or what the value should have been. */
static const char *check_value(const char *key, const char *value)
{
    Range range;
    long long number;
    if (holds_comment(value))
        return "a comment on a line of its own";
    if (same(key, "outcome"))
        return parse_outcomes(value) ? NULL : "some of wrong, crash and hang";
    if (same(key, "ranks") || same(key, "nodes"))
        return parse_range(value, &range) ? NULL : "a range such as 2, 2+ or 2-8";
    if (same(key, "abi"))
        return same(value, "standard") || same(value, "native") ? NULL : "standard or native";
    if (same(key, "ranks-per-core"))
        return parse_whole(value, 1, 64, &number) ? NULL : "a whole number from 1 to 64";
    if (same(key, "intermittent") || same(key, "preload-yield") ||
        same(key, "returns-abort-code") || same(key, "share-topology") ||
        same(key, "dies-if-outrun"))
        return is_yes(value) || strcasecmp(value, "no") == 0 ? NULL : "yes or no";
    if (ends_with(key, "env"))
        return strchr(value, '=') ? NULL : "NAME=VALUE";
    if (same(key, "case") && strchr(value, '|'))
        return "one glob, without |";
    return *value ? NULL : "a value";
}

static void check_section(const Section *section, bool of_waivers, Problems *problems)
{
    size_t kind = 0;
    while (kind < COUNT(schema) && !same(section->name, schema[kind].name))
        kind++;
    if (kind == COUNT(schema) || of_waivers != same(section->name, "waiver")) {
        problem_error(problems, section->place, "expected %s",
                      of_waivers ? "[waiver]" : "[library], [launch] or [defect]");
        return;
    }
    List keys = {0}, single = {0}, seen = {0};
    list_split(&single, single_keys, " ");
    list_split(&keys, schema[kind].required, " ");
    for (size_t i = 0; i < keys.count; i++)
        if (!section_value(section, keys.items[i], NULL))
            problem_error(problems, section->place, "[%s] lacks the key %s", section->name,
                          keys.items[i]);
    list_split(&keys, schema[kind].optional, " ");
    for (size_t i = 0; i < section->count; i++) {
        const Setting *s = &section->settings[i];
        const char *wanted = check_value(s->key, s->value);
        if (!list_has(&keys, s->key))
            problem_error(problems, s->place, "[%s] has no key %s", section->name, s->key);
        else if (wanted)
            problem_error(problems, s->place, "%s = %s: expected %s", s->key, s->value, wanted);
        else if (list_has(&seen, s->key))
            problem_error(problems, s->place, "%s is given twice in the [%s] of line %d", s->key,
                          section->name, section->place.line);
        else if (list_has(&single, s->key))
            list_add(&seen, s->key);
    }
    list_free(&keys);
    list_free(&single);
    list_free(&seen);
}

void catalogue_check(const Catalogue *catalogue, Problems *problems)
{
    for (size_t i = 0; i < catalogue->conf.count; i++)
        check_section(&catalogue->conf.sections[i], false, problems);
}

void catalogue_load_waivers(Catalogue *catalogue, const char *path, Problems *problems)
{
    Conf *waivers = &catalogue->waivers;
    size_t first = waivers->count;
    TextFile file;
    if (!textfile_open(&file, path, problems))
        return;
    conf_read(waivers, &file);
    textfile_close(&file);
    for (size_t i = first; i < waivers->count; i++) {
        const Section *section = &waivers->sections[i];
        check_section(section, true, problems);
        if (!same(section->name, "waiver"))
            continue;
        if (!section_value(section, "test", section_value(section, "entry", NULL)))
            problem_error(problems, section->place, "[waiver] lacks the key test or entry");
        if (same(section_value(section, "ticket", ""), NO_TICKET))
            problem_warning(problems, section->place, "the waiver has no ticket yet");
    }
}

void catalogue_load(Catalogue *catalogue, const char *folder, Problems *problems)
{
    struct dirent **names;
    int count = scandir(folder, &names, NULL, alphasort);
    if (count < 0) {
        problem_error(problems, (Place){folder, 0}, "cannot be read: %s", strerror(errno));
        return;
    }
    for (int i = 0; i < count; i++) {
        TextFile file;
        if (ends_with(names[i]->d_name, ".conf") && names[i]->d_name[0] != '.') {
            char *path = path_join(folder, names[i]->d_name);
            list_take(&catalogue->files, path);
            if (textfile_open(&file, path, problems)) {
                conf_read(&catalogue->conf, &file);
                textfile_close(&file);
            }
        }
        free(names[i]);
    }
    free(names);
    catalogue_check(catalogue, problems);
}

void catalogue_free(Catalogue *catalogue)
{
    conf_free(&catalogue->conf);
    conf_free(&catalogue->waivers);
    list_free(&catalogue->files);
}

/* mpich.conf and mpich.site.conf describe the same library. */
static bool same_library(const Section *a, const Section *b)
{
    const char *one = path_leaf(a->place.file), *other = path_leaf(b->place.file);
    return strncmp(one, other, strcspn(one, ".") + 1) == 0;
}

static bool covers_version(const Section *section, const char *version)
{
    List globs = {0};
    list_split(&globs, section_value(section, "versions", "*"), " \t,");
    bool covers = list_matches(&globs, version);
    list_free(&globs);
    return covers;
}

static void add_signs_of_trouble(const Section *section, Signs *signs)
{
    section_values(section, "crash", &signs->crash);
    section_values(section, "timeout", &signs->timeout);
    section_values(section, "launch-error", &signs->launch_error);
}

static void read_switch(const Section *section, const char *key, bool *on)
{
    *on = is_yes(section_value(section, key, *on ? "yes" : "no"));
}

static void add_launch(const Section *section, Library *library)
{
    long long ranks;
    section_values(section, "arg", &library->args);
    list_split(&library->slurm_args, section_value(section, "slurm-arg", ""), " \t");
    list_split(&library->place, section_value(section, "place", ""), " \t");
    list_split(&library->crowded_place, section_value(section, "crowded-place", ""), " \t");
    section_values(section, "lost", &library->signs.lost);
    section_values(section, "lacks", &library->lacks);
    section_values(section, "env", &library->env);
    section_values(section, "quick-env", &library->quick_env);
    section_values(section, "parallel-env", &library->parallel_env);
    section_values(section, "crowded-env", &library->crowded_env);
    section_values(section, "harmless", &library->signs.harmless);
    add_signs_of_trouble(section, &library->signs);
    read_switch(section, "preload-yield", &library->preload_yield);
    read_switch(section, "share-topology", &library->share_topology);
    read_switch(section, "returns-abort-code", &library->returns_abort_code);
    read_switch(section, "dies-if-outrun", &library->dies_if_outrun);
    if (parse_whole(section_value(section, "ranks-per-core", ""), 1, 64, &ranks))
        library->ranks_per_core = (int)ranks;
}

void library_add_launcher(const Catalogue *catalogue, const char *name, Library *library)
{
    for (size_t i = 0; i < catalogue->conf.count; i++) {
        const Section *section = &catalogue->conf.sections[i];
        const char *file = path_leaf(section->place.file);
        if (same(section->name, "launch") && starts_with(file, name) && file[strlen(name)] == '.')
            add_launch(section, library);
    }
}

static void add_defect(const Section *section, Library *library)
{
    Defect defect = {.place = section->place,
                     .outcomes = parse_outcomes(section_value(section, "outcome", "")),
                     .intermittent = is_yes(section_value(section, "intermittent", "no")),
                     .abi = section_value(section, "abi", NULL),
                     .rule = section_value(section, "rule", ""),
                     .what = section_value(section, "what", section_value(section, "reason", "")),
                     .ticket = section_value(section, "ticket", NULL),
                     .passes = section_value(section, "passes", "")};
    parse_range(section_value(section, "ranks", "1+"), &defect.ranks);
    parse_range(section_value(section, "nodes", "1+"), &defect.nodes);
    section_values(section, "test", &defect.tests);
    section_values(section, "entry", &defect.entries);
    section_values(section, "case", &defect.cases);
    library->defects = grown(library->defects, library->defect_count, sizeof defect);
    library->defects[library->defect_count++] = defect;
}

void library_add_waivers(const Catalogue *catalogue, const char *version, Library *library)
{
    for (size_t i = 0; i < catalogue->waivers.count; i++)
        if (!version || covers_version(&catalogue->waivers.sections[i], version))
            add_defect(&catalogue->waivers.sections[i], library);
}

/* The word after the first of the key's texts that `text` holds, or null. */
static char *version_in(const char *text, const Section *section, const char *key)
{
    for (size_t i = 0; i < section->count; i++) {
        const Setting *setting = &section->settings[i];
        const char *found = same(setting->key, key) ? strstr(text, setting->value) : NULL;
        if (found) {
            found += strlen(setting->value);
            found += strspn(found, " \t");
            return format("%.*s", (int)strcspn(found, " \t\r\n,"), found);
        }
    }
    return NULL;
}

static void describe(const Catalogue *catalogue, const Section *identity, Library *library)
{
    library->name = identity ? section_value(identity, "name", "") : NULL;
    library->ranks_per_core = 1;
    for (size_t i = 0; i < catalogue->conf.count; i++) {
        const Section *section = &catalogue->conf.sections[i];
        if (!identity)
            add_signs_of_trouble(section, &library->signs);
        else if (!same_library(section, identity) || !covers_version(section, library->version))
            continue;
        else if (same(section->name, "launch"))
            add_launch(section, library);
        else if (same(section->name, "defect"))
            add_defect(section, library);
    }
}

static void identify(const Catalogue *catalogue, const char *text, bool by_launcher,
                     Library *library)
{
    const Section *identity = NULL;
    *library = (Library){0};
    for (size_t i = 0; i < catalogue->conf.count && !library->version; i++) {
        identity = &catalogue->conf.sections[i];
        const char *banner = by_launcher ? section_value(identity, "launcher", "") : "";
        if (strstr(text, banner))
            library->version = version_in(text, identity,
                                          by_launcher ? "launcher-version-after" : "version-after");
    }
    /* First, so that the record has the ticket of a defect that libraries/ knows too. */
    library_add_waivers(catalogue, library->version ? library->version : "", library);
    describe(catalogue, library->version ? identity : NULL, library);
}

void library_from_launcher(const Catalogue *catalogue, const char *text, Library *library)
{
    identify(catalogue, text, true, library);
}

void library_from_probe(const Catalogue *catalogue, const char *text, Library *library)
{
    identify(catalogue, text, false, library);
}

static void defect_free(Defect *defect)
{
    list_free(&defect->tests);
    list_free(&defect->entries);
    list_free(&defect->cases);
}

void library_choose_abi(Library *library, bool standard)
{
    size_t kept = 0;
    for (size_t i = 0; i < library->defect_count; i++) {
        Defect *defect = &library->defects[i];
        if (!defect->abi || same(defect->abi, standard ? "standard" : "native"))
            library->defects[kept++] = *defect;
        else
            defect_free(defect);
    }
    library->defect_count = kept;
}

void library_free(Library *library)
{
    Signs *signs = &library->signs;
    List *lists[] = {&library->args,       &library->lacks,        &library->env,
                     &library->quick_env,  &library->parallel_env, &library->crowded_env,
                     &signs->harmless,     &signs->crash,          &signs->timeout,
                     &signs->launch_error, &signs->lost,           &library->slurm_args,
                     &library->place,      &library->crowded_place};
    for (size_t i = 0; i < COUNT(lists); i++)
        list_free(lists[i]);
    for (size_t i = 0; i < library->defect_count; i++)
        defect_free(&library->defects[i]);
    free(library->defects);
    free(library->version);
    *library = (Library){0};
}

/* A run may start in a test folder, where an entry's name and id lack the folder's. */
static bool matches_from_anywhere(const List *globs, const Entry *entry, const char *name)
{
    size_t skipped = same(entry->folder->name, ".") ? 0 : strlen(entry->folder->name) + 1;
    if (globs->count == 0 || skipped > strlen(name))
        return false;
    char *in_folder = format("%s/%s", path_leaf(entry->folder->path), name + skipped);
    bool matches = list_matches(globs, name) || list_matches(globs, in_folder);
    free(in_folder);
    return matches;
}

bool defect_names(const Defect *defect, const Entry *entry)
{
    char *program = entry_program(entry);
    char *plain_id = defect->entries.count ? entry_plain_id(entry) : NULL;
    bool names = matches_from_anywhere(&defect->tests, entry, program) ||
                 (plain_id && (matches_from_anywhere(&defect->entries, entry, plain_id) ||
                               matches_from_anywhere(&defect->entries, entry, entry->id)));
    free(program);
    free(plain_id);
    return names;
}

bool defect_applies(const Defect *defect, const Entry *entry)
{
    return in_range(defect->ranks, entry->np) &&
           in_range(defect->nodes, entry->nodes > 1 ? entry->nodes : 1) &&
           defect_names(defect, entry);
}
