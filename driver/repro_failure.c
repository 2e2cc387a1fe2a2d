#include "repro_failure.h"

#include "attempt.h"
#include "conclude.h"
#include "select.h"
#include "troubles.h"

#include <fnmatch.h>

enum { MAX_LISTED = 12 };

static bool is_named(const json_t *result, const char *pattern)
{
    Folder folder = {.name = (char *)get_text(result, "folder")};
    Entry entry = {.folder = &folder,
                   .name = (char *)get_text(result, "name"),
                   .id = (char *)get_text(result, "id")};
    return pattern_selects(pattern, &entry);
}

static bool went_wrong(const json_t *result)
{
    Status status = result_status(result);
    return status_is_misbehaviour(status) || status == STATUS_KNOWN ||
           json_array_size(json_object_get(result, "known")) > 0;
}

static bool is_before(const json_t *trouble, const json_t *other)
{
    const char *const flags[] = {"known", "intermittent"};
    for (size_t i = 0; i < COUNT(flags); i++)
        if (json_is_true(json_object_get(trouble, flags[i])) !=
            json_is_true(json_object_get(other, flags[i])))
            return json_is_true(json_object_get(other, flags[i]));
    return false;
}

/* What is new comes before what is known, and what is steady before what is not. */
static const char *choose_case(json_t *troubles, const char *glob)
{
    const char *name, *best = NULL;
    json_t *trouble;
    if (glob && json_object_get(troubles, glob))
        return glob;
    json_object_foreach (troubles, name, trouble)
        if ((!glob || fnmatch(glob, name, 0) == 0) &&
            (!best || is_before(trouble, json_object_get(troubles, best))))
            best = name;
    return best;
}

static void add_line(Text *lines, size_t number, const char *line)
{
    if (number <= MAX_LISTED)
        text_printf(lines, "\n  %s", number < MAX_LISTED ? line : "...");
}

static json_t *find_result(const Record *record, const char *pattern, const char *path)
{
    json_t *exact = record_find(record, pattern), *found = NULL;
    size_t named = 0, failed = 0;
    Text ids = {0};
    if (exact && went_wrong(exact))
        return exact;
    for (size_t i = 0; !exact && i < record->count; i++) {
        json_t *result = record_result(record, i);
        named += is_named(result, pattern);
        if (is_named(result, pattern) && went_wrong(result)) {
            add_line(&ids, failed++, get_text(result, "id"));
            found = found ? found : json_incref(result);
        }
        json_decref(result);
    }
    if (exact)
        complain("%s has the status %s in %s, so there is nothing to reproduce", pattern,
                 get_text(exact, "status"), path);
    else if (named == 0)
        complain("no entry of %s matches %s", path, pattern);
    else if (failed == 0)
        complain("no entry that matches %s failed in %s", pattern, path);
    else if (failed > 1)
        complain("%zu failed entries match %s; name one by its id:%s", failed, pattern, ids.data);
    json_decref(exact);
    text_free(&ids);
    if (failed == 1)
        return found;
    json_decref(found);
    return NULL;
}

static bool find_entry(Failure *failure, Setup *setup)
{
    const char *id = get_text(failure->result, "id"),
               *setting = get_text(failure->result, "setting");
    size_t swept = *setting ? strlen(setting) + strlen(SETTING_MARK) : 0;
    char *plain = format("%.*s", (int)(strlen(id) > swept ? strlen(id) - swept : 0), id);
    long long np = get_whole(failure->result, "np");
    for (size_t i = 0; i < setup->suite.count; i++)
        if (same(setup->suite.entries[i].id, plain))
            failure->entry = &setup->suite.entries[i];
    free(plain);
    if (!failure->entry)
        return complain("the testlists here have no entry %s; start repro in the folder where the "
                        "run was started",
                        id);
    if (!is_our_entry(setup, failure->entry) || !setup->home.source)
        return complain("%s is not one of mpitest's own tests, and repro knows how to join only "
                        "their sources. This repeats it:\n  %s",
                        id, get_text(failure->result, "command"));
    if (np < 1 || np > MAX_RANKS)
        return complain("the record gives %s no process count", id);
    failure->entry->np = (int)np;
    list_free(&failure->entry->env);
    get_list(failure->result, "env", &failure->entry->env);
    return true;
}

static bool find_case(Failure *failure, const char *glob)
{
    size_t i = 0;
    const char *name;
    json_t *item;
    failure->troubles = result_troubles(failure->result);
    failure->name = choose_case(failure->troubles, glob);
    if (!failure->name) {
        Text names = {0};
        json_object_foreach (failure->troubles, name, item)
            add_line(&names, i++, *name ? name : "(the entry as a whole)");
        complain("no failed case of %s matches %s; these failed:%s", failure->entry->id,
                 glob ? glob : "*", text_string(&names));
        text_free(&names);
        return false;
    }
    failure->trouble = json_object_get(failure->troubles, failure->name);
    failure->outcomes = parse_outcomes(get_text(failure->trouble, "outcome"));
    if (!failure->outcomes)
        failure->outcomes = OUTCOME_WRONG | OUTCOME_CRASH | OUTCOME_HANG;
    json_array_foreach (json_object_get(failure->result, "checks"), i, item)
        if (same(get_text(item, "case"), failure->name) &&
            !list_has(&failure->rules, get_text(item, "rule")))
            list_add(&failure->rules, get_text(item, "rule"));
    return true;
}

bool failure_find(Failure *failure, Setup *setup)
{
    const Options *options = &setup->options;
    const char *path = options->record ? options->record : DEFAULT_RECORD;
    Problems problems = {0};
    Record record;
    if (options->patterns.count + (options->only_id != NULL) != 1)
        return complain("repro takes one entry, as in: runtests repro 'rma/bases 3'");
    if (!open_record(&record, path))
        return false;
    failure->header = json_incref(record.header);
    failure->result = find_result(
        &record, options->only_id ? options->only_id : options->patterns.items[0], path);
    record_close(&record);
    failure->seed = get_whole(
        json_object_get(failure->result, "seed") ? failure->result : failure->header, "seed");
    return failure->result && setup_load(setup, &problems) && find_entry(failure, setup) &&
           find_case(failure, options->only_case);
}

bool failure_has_case(const Failure *failure)
{
    return *failure->name && !same(failure->name, "MPI_Finalize");
}

const char *failure_library(const Failure *failure, const char *key)
{
    return get_text(json_object_get(failure->header, "library"), key);
}

void failure_free(Failure *failure)
{
    json_decref(failure->header);
    json_decref(failure->result);
    json_decref(failure->troubles);
    list_free(&failure->rules);
}
