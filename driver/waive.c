#include "waive.h"

#include "attempt.h"
#include "conclude.h"
#include "escape.h"
#include "path.h"
#include "troubles.h"

static const char preamble[] = "# Failures that we know of, for runtests --waivers.\n";

typedef struct {
    bool ran, showed;
} Use;

/* One line that reads back as it is: " #" would start a comment, and a glob's signs would match. */
static void put_setting(Text *text, const char *key, const char *value, bool is_glob)
{
    char *safe = printable(value);
    text_printf(text, "%s = ", key);
    for (const char *c = safe; *c; c++) {
        bool at_edge = c == safe || !c[1], blank = strchr(" \t\r\n", *c);
        if (is_glob && (*c == '|' || (blank && (at_edge || *c != ' '))))
            text_put(text, "?");
        else if (is_glob ? strchr("*?[\\#", *c) != NULL
                         : *c == '#' && c > safe && c[-1] <= ' ' && (c[1] < '0' || c[1] > '9'))
            text_printf(text, is_glob ? "\\%c" : "'%c'", *c);
        else
            text_add(text, blank ? " " : c, 1);
    }
    text_put(text, "\n");
    free(safe);
}

static bool is_set(const json_t *trouble, const char *flag)
{
    return json_is_true(json_object_get(trouble, flag));
}

static void put_waiver(Text *text, const Options *options, const json_t *result, const char *name,
                       const json_t *trouble)
{
    const char *what = *get_text(trouble, "what") ? get_text(trouble, "what") : "It fails.";
    text_put(text, "\n[waiver]\n");
    put_setting(text, "entry", get_text(result, "id"), true);
    if (*name)
        put_setting(text, "case", name, true);
    if (get_whole(result, "np") > 0)
        text_printf(text, "ranks = %lld\n", get_whole(result, "np"));
    put_setting(text, "outcome", get_text(trouble, "outcome"), false);
    if (is_set(trouble, "intermittent"))
        text_put(text, "intermittent = yes\n");
    if (*get_text(trouble, "rule"))
        put_setting(text, "rule", get_text(trouble, "rule"), false);
    put_setting(text, "reason", options->reason && *options->reason ? options->reason : what,
                false);
    put_setting(text, "ticket", options->ticket && *options->ticket ? options->ticket : NO_TICKET,
                false);
}

static bool applies_to(const Defect *waiver, const json_t *result)
{
    Folder folder = {.name = copy_string(get_text(result, "folder"))};
    Entry entry = {.folder = &folder,
                   .name = copy_string(get_text(result, "name")),
                   .id = copy_string(get_text(result, "id")),
                   .np = (int)get_whole(result, "np"),
                   .nodes = (int)json_array_size(json_object_get(result, "nodes"))};
    char *suffix = format(SETTING_MARK "%s", get_text(result, "setting"));
    if (ends_with(entry.id, suffix))
        entry.setting = copy_string(get_text(result, "setting"));
    free(suffix);
    folder.path = folder.name;
    bool applies = defect_applies(waiver, &entry);
    free(folder.name);
    entry_free(&entry);
    return applies;
}

static bool covers(const Defect *waiver, const char *name, const json_t *trouble)
{
    return (waiver->cases.count == 0 || (*name && list_matches(&waiver->cases, name))) &&
           (waiver->outcomes & parse_outcomes(get_text(trouble, "outcome")));
}

static bool clears_cases(const json_t *result, const Defect *waiver)
{
    size_t i;
    json_t *skip;
    json_array_foreach (json_object_get(result, "skipped_cases"), i, skip)
        if (list_matches(&waiver->cases, get_text(skip, "case")))
            return false;
    return result_clears(result, waiver->cases.count ? waiver->cases.items[0] : "");
}

/* Returns how many waivers it added. */
static size_t waive_entry(Text *text, const Options *options, const Library *waivers, Use *uses,
                          const json_t *result)
{
    json_t *troubles = result_troubles(result), *trouble;
    const char *name;
    size_t added = 0;
    for (size_t i = 0; i < waivers->defect_count; i++) {
        const Defect *waiver = &waivers->defects[i];
        if (!applies_to(waiver, result))
            continue;
        uses[i].ran |= clears_cases(result, waiver);
        json_object_foreach (troubles, name, trouble) {
            if (covers(waiver, name, trouble)) {
                uses[i].showed = true;
                json_object_set_new(trouble, "known", json_true());
            }
        }
    }
    json_object_foreach (troubles, name, trouble) {
        if (!is_set(trouble, "known")) {
            put_waiver(text, options, result, name, trouble);
            added++;
        }
    }
    json_decref(troubles);
    return added;
}

static size_t report_stale(const Record *record, const Library *waivers, const Use *uses)
{
    size_t stale = 0;
    for (size_t i = 0; i < waivers->defect_count && !*get_text(record->header, "only_case"); i++) {
        const Defect *waiver = &waivers->defects[i];
        if (!uses[i].ran || uses[i].showed || waiver->intermittent)
            continue;
        char *ticket = printable(waiver->ticket);
        printf("%s:%d: stale: the failure of ticket %s did not show\n", waiver->place.file,
               waiver->place.line, ticket);
        free(ticket);
        stale++;
    }
    return stale;
}

/* Leaves the file's text, as UTF-8, in `content`. A file with a mistake is left alone. */
static bool read_waivers(Catalogue *catalogue, const char *path, Text *content)
{
    Problems problems = {0};
    TextFile file;
    if (!path_exists(path)) {
        text_put(content, preamble);
        return true;
    }
    if (textfile_open(&file, path, &problems)) {
        text_put(content, text_string(&file.content));
        textfile_close(&file);
        catalogue_load_waivers(catalogue, path, &problems);
    }
    if (content->size > 0 && !ends_with(content->data, "\n"))
        text_put(content, "\n");
    problems_print(&problems);
    return problems.errors == 0;
}

static bool update(Setup *setup, const Record *record, const char *path, Text *content)
{
    const Library *waivers = &setup->library;
    library_add_waivers(&setup->catalogue,
                        get_text(json_object_get(record->header, "library"), "version"),
                        &setup->library);
    Use *uses = zeroed(waivers->defect_count, sizeof *uses);
    size_t added = 0, unjudged = record->totals[STATUS_NOT_RUN] +
                                 record->totals[STATUS_BUILD_ERROR] +
                                 record->totals[STATUS_LAUNCH_ERROR];
    for (size_t i = 0; i < record->count; i++) {
        json_t *result = record_result(record, i);
        added += waive_entry(content, &setup->options, waivers, uses, result);
        json_decref(result);
    }
    size_t stale = report_stale(record, waivers, uses);
    free(uses);
    if ((added > 0 || !path_exists(path)) && !replace_file(path, content->data, content->size))
        return false;
    printf("%s: %zu waivers added, %zu stale\n", path, added, stale);
    if (added > 0 && !setup->options.ticket)
        puts("Give each new one its ticket and its reason.");
    if (unjudged > 0)
        printf("%zu entries did not run, and cannot be waived\n", unjudged);
    return true;
}

int waive_main(Setup *setup, int argc, char **argv)
{
    const Options *options = &setup->options;
    const List *records = &options->patterns;
    const char *given = records->count ? records->items[0] : options->record;
    Record record = {0};
    Text content = {0};
    (void)argc, (void)argv;
    if (!options->target || records->count > 1) {
        complain("usage: runtests waive -o FILE [--ticket TEXT] [--reason TEXT] [RECORD]");
        return EXIT_SETUP;
    }
    bool done = open_record(&record, given ? given : DEFAULT_RECORD) &&
                read_waivers(&setup->catalogue, options->target, &content) &&
                update(setup, &record, options->target, &content);
    record_close(&record);
    text_free(&content);
    return done ? EXIT_GREEN : EXIT_SETUP;
}
