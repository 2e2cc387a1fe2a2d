#include "compare_runs.h"

#include "attempt.h"
#include "conclude.h"
#include "escape.h"
#include "report.h"
#include "troubles.h"

#include <math.h>

/* An entry's time varies this much with the company that it happens to get. */
static const double time_ratio = 3, time_seconds = 5;

typedef enum {
    NEW_FAILURE,
    NOT_RUN,
    FIXED,
    NEW_SKIP,
    VANISHED,
    ADDED,
    /* The rest are no change of verdict. */
    INTERMITTENT,
    SLOWER,
    FASTER,
    KIND_COUNT
} Kind;

static const char *const titles[KIND_COUNT] = {"New failures",
                                               "Not run",
                                               "Fixed",
                                               "New skips",
                                               "Vanished",
                                               "New entries",
                                               "Intermittent defects that showed in one run only",
                                               "Slower",
                                               "Faster"};

typedef struct {
    List lines[KIND_COUNT];
    size_t still_failing;
} Changes;

static void add_line(Changes *changes, Kind kind, const json_t *result, const char *text)
{
    list_take(&changes->lines[kind],
              format("%s%s%s", get_text(result, "id"), *text ? ": " : "", text));
}

/* `groups` holds, for each explanation, the cases that share it. */
static void add_to_group(json_t *groups, const char *explanation, const char *name)
{
    if (!json_object_get(groups, explanation))
        json_object_set_new(groups, explanation, json_array());
    json_array_append_new(json_object_get(groups, explanation), json_string(name));
}

static void add_groups(Changes *changes, Kind kind, const json_t *result, json_t *groups)
{
    const char *explanation;
    json_t *names;
    json_object_foreach (groups, explanation, names) {
        const char *first = json_string_value(json_array_get(names, 0));
        Text text = {0};
        if (*first)
            text_printf(&text, "[%s] ", first);
        if (json_array_size(names) > 1)
            text_printf(&text, "and %zu more: ", json_array_size(names) - 1);
        text_put(&text, explanation);
        add_line(changes, kind, result, text_string(&text));
        text_free(&text);
    }
    json_decref(groups);
}

static bool is_set(const json_t *trouble, const char *flag)
{
    return json_is_true(json_object_get(trouble, flag));
}

static bool comes_and_goes(const json_t *trouble)
{
    return is_set(trouble, "known") && is_set(trouble, "intermittent");
}

static void find_failures(Changes *changes, const json_t *before, const json_t *after,
                          json_t *groups[KIND_COUNT])
{
    json_t *was = result_troubles(before), *is = result_troubles(after), *trouble;
    const char *name;
    bool still = false;
    bool cases_unknown = json_object_get(was, "") && result_status(before) != STATUS_FAIL;
    json_object_foreach (is, name, trouble) {
        if (json_object_get(was, name) || cases_unknown) {
            still = true;
            continue;
        }
        char *text = format("%s%s", is_set(trouble, "known") ? "known defect: " : "",
                            get_text(trouble, "what"));
        add_to_group(groups[comes_and_goes(trouble) ? INTERMITTENT : NEW_FAILURE], text, name);
        free(text);
    }
    json_object_foreach (was, name, trouble)
        if (result_clears(after, name))
            add_to_group(groups[is_set(trouble, "intermittent") ? INTERMITTENT : FIXED],
                         get_text(trouble, "what"), name);
    changes->still_failing += still;
    json_decref(was);
    json_decref(is);
}

static void find_skips(const json_t *before, const json_t *after, json_t *group)
{
    size_t i;
    json_t *skip;
    if (result_status(after) == STATUS_SKIP) {
        if (result_status(before) != STATUS_SKIP)
            add_to_group(group, get_text(after, "reason"), "");
        return;
    }
    json_array_foreach (json_object_get(after, "skipped_cases"), i, skip)
        if (*get_text(skip, "case") && !result_skipped(before, get_text(skip, "case")))
            add_to_group(group, get_text(skip, "text"), get_text(skip, "case"));
}

static void compare_times(Changes *changes, const json_t *before, const json_t *after)
{
    double was = get_real(before, "seconds"), is = get_real(after, "seconds");
    if (fabs(is - was) < time_seconds || fmax(was, is) < time_ratio * fmin(was, is) ||
        !*get_text(before, "command") || !*get_text(after, "command"))
        return;
    char *text = format("%.1f s, was %.1f s", is, was);
    add_line(changes, is > was ? SLOWER : FASTER, after, text);
    free(text);
}

static bool was_judged(const json_t *result)
{
    Status status = result_status(result);
    return status != STATUS_NOT_RUN && status != STATUS_BUILD_ERROR &&
           status != STATUS_LAUNCH_ERROR;
}

/* `before` is null for a new entry. */
static void compare_entry(Changes *changes, const json_t *before, const json_t *after)
{
    json_t *groups[KIND_COUNT];
    if (!was_judged(after)) {
        /* An unfinished run proves nothing, even beside another. */
        if (result_status(after) == STATUS_NOT_RUN || result_status(after) != result_status(before))
            add_line(changes, NOT_RUN, after, get_text(after, "reason"));
        else
            changes->still_failing++;
        return;
    }
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        groups[kind] = json_object();
    find_failures(changes, before, after, groups);
    if (!before) {
        add_line(changes, ADDED, after, get_text(after, "status"));
    } else if (was_judged(before)) {
        find_skips(before, after, groups[NEW_SKIP]);
        compare_times(changes, before, after);
    } else if (result_clears(after, "")) {
        add_to_group(groups[result_status(before) == STATUS_NOT_RUN ? ADDED : FIXED],
                     get_text(before, "reason"), "");
    }
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        add_groups(changes, kind, after, groups[kind]);
}

/* Null if the run did not select the entry. */
static json_t *selected_result(const Record *record, const char *id)
{
    const json_t *number = json_object_get(record->numbers, id);
    return number ? record_result(record, (size_t)json_integer_value(number)) : NULL;
}

/* Returns how many entries the records share. */
static size_t find_changes(Changes *changes, const Record *old, const Record *new)
{
    size_t common = 0;
    for (size_t i = 0; i < new->count; i++) {
        json_t *after = record_result(new, i);
        json_t *before = selected_result(old, get_text(after, "id"));
        common += before != NULL;
        compare_entry(changes, before, after);
        json_decref(before);
        json_decref(after);
    }
    for (size_t i = 0; i < old->count; i++) {
        json_t *before = record_result(old, i);
        if (!json_object_get(new->numbers, get_text(before, "id")))
            add_line(changes, VANISHED, before, get_text(before, "status"));
        json_decref(before);
    }
    return common;
}

/* A record may have been written by anyone. */
static void print_line(const char *prefix, const char *text)
{
    char *line = printable(text);
    for (char *c = line; (c = strpbrk(c, "\r\n"));)
        *c = ' ';
    printf("%s%s\n", prefix, line);
    free(line);
}

static void print_side(const char *label, const Record *record)
{
    char *library = report_library(record->header);
    char *text =
        format("%s, %s, %zu entries", library, get_text(record->header, "started"), record->count);
    print_line(label, text);
    free(text);
    free(library);
}

static void print_changes(const Changes *changes)
{
    size_t changed = 0;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const List *lines = &changes->lines[kind];
        if (lines->count > 0)
            printf("\n%s (%zu)\n", titles[kind], lines->count);
        for (size_t i = 0; i < lines->count; i++)
            print_line("  ", lines->items[i]);
        changed += kind < INTERMITTENT ? lines->count : 0;
    }
    if (changed == 0)
        printf("\nThe verdicts are equal");
    else
        printf("\nNew failures: %zu, not run: %zu, fixed: %zu, new skips: %zu, vanished: %zu",
               changes->lines[NEW_FAILURE].count, changes->lines[NOT_RUN].count,
               changes->lines[FIXED].count, changes->lines[NEW_SKIP].count,
               changes->lines[VANISHED].count);
    printf("; entries that go wrong in both runs: %zu\n", changes->still_failing);
}

/* A case that was left out would look fixed. */
static bool are_comparable(const Record *old, const Record *new)
{
    if (!same(get_text(old->header, "only_case"), get_text(new->header, "only_case")))
        return complain("no verdict: the runs chose different cases with --case");
    if (get_whole(old->header, "seed") != get_whole(new->header, "seed"))
        puts("Warning: the runs had different seeds, so their generated cases differ");
    return true;
}

static int judge_changes(const Options *options, const Record *old, const Record *new)
{
    Changes changes = {0};
    const List *lines = changes.lines;
    size_t common = find_changes(&changes, old, new);
    size_t regressions = lines[NEW_FAILURE].count + lines[NOT_RUN].count +
                         (options->strict ? lines[NEW_SKIP].count + lines[VANISHED].count : 0);
    if (common > 0)
        print_changes(&changes);
    else
        complain("no verdict: the records have no entry in common");
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        list_free(&changes.lines[kind]);
    return common == 0 ? EXIT_SETUP : regressions > 0 ? EXIT_FAILED : EXIT_GREEN;
}

int compare_runs(const Options *options, const char *old_path, const char *new_path)
{
    Record old = {0}, new = {0};
    int status = EXIT_SETUP;
    if (open_record(&old, old_path) && open_record(&new, new_path)) {
        print_side("Old: ", &old);
        print_side("New: ", &new);
        for (const Record *record = &old; record; record = record == &old ? &new : NULL)
            if (record->damaged_lines > 0)
                complain("warning: %s has %zu torn or foreign lines",
                         record == &old ? old_path : new_path, record->damaged_lines);
        if (are_comparable(&old, &new))
            status = judge_changes(options, &old, &new);
    }
    record_close(&old);
    record_close(&new);
    return status;
}
