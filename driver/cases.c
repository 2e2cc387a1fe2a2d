#include "cases.h"

#include <limits.h>

enum { MAX_CASES = 10000, MAX_CHECKS_PER_CASE = 8, MAX_ITEMS = 300, MAX_EVENT_BYTES = 8192 };
enum { MAX_RULES = 1000 };
enum { KIND, RANK, LINE, NAME, SOURCE, RULE, TEXT, FIELD_COUNT };

void cases_init(Cases *cases, int np)
{
    *cases = (Cases){.np = np,
                     .checks = json_array(),
                     .notes = json_array(),
                     .advisories = json_array(),
                     .skips = json_array(),
                     .rules = json_object()};
}

void cases_begin_launch(Cases *cases)
{
    cases->current = NULL;
    text_clear(&cases->partial_line);
    for (size_t i = 0; i < cases->count; i++)
        cases->items[i]->announcements = 0;
}

/* `number` tells apart cases that share a name; 0 means the latest of them. Past the limit, cases
 * count as outside any case, so that their failures still fail the entry. */
static Case *find_case(Cases *cases, const char *name, int number)
{
    if (cases->count >= MAX_CASES) {
        name = "";
        number = 0;
    }
    for (size_t i = cases->count; i-- > 0;)
        if ((!number || cases->items[i]->number == number) && same(cases->items[i]->name, name))
            return cases->items[i];
    Case *added = zeroed(1, sizeof *added);
    *added = (Case){.name = copy_string(name), .number = number, .rules = json_object()};
    cases->items = grown(cases->items, cases->count, sizeof(Case *));
    return cases->items[cases->count++] = added;
}

/* While MPI runs, a barrier keeps the ranks in one case. Afterwards one may run ahead of another
 * that is about to die in MPI_Finalize, so such a case begins only when all have reached it. */
static void announce(Cases *cases, char **fields, int number)
{
    Case *announced = find_case(cases, fields[NAME], number);
    announced->is_ending = same(fields[KIND], "end");
    announced->after_finalize = same(fields[TEXT], "finalized");
    announced->announcements++;
    if ((!announced->after_finalize || announced->announcements >= cases->np) &&
        (!cases->current || announced->number > cases->current->number))
        cases->current = announced;
}

static void add_item(json_t *array, char **fields, int line)
{
    long long rank;
    if (json_array_size(array) >= MAX_ITEMS)
        return;
    json_t *item = json_object();
    json_object_set_new(item, "case", json_text(fields[NAME]));
    if (line && parse_whole(fields[RANK], 0, INT_MAX, &rank))
        json_object_set_new(item, "rank", json_integer(rank));
    set_text(item, "file", fields[SOURCE]);
    set_whole(item, "line", line);
    set_text(item, "text", fields[TEXT]);
    set_text(item, "rule", fields[RULE]);
    json_array_append_new(array, item);
}

static Case *numbered_case(Cases *cases, int number)
{
    for (size_t i = cases->count; number && i-- > 0;)
        if (cases->items[i]->number == number)
            return cases->items[i];
    return find_case(cases, "", 0);
}

static void add_rule(Cases *cases, Case *which, const char *rule, bool broken)
{
    if (!*rule || (!broken && json_object_get(which->rules, rule)))
        return;
    if (json_object_size(cases->rules) < MAX_RULES)
        json_object_set_new_nocheck(cases->rules, rule, json_null());
    if (json_object_get(cases->rules, rule))
        json_object_set_new_nocheck(which->rules, rule, json_boolean(broken));
}

/* Every rank tends to give the same advice. */
static bool already_advised(const Cases *cases, const char *name, int line)
{
    size_t i;
    json_t *item;
    json_array_foreach (cases->advisories, i, item)
        if (get_whole(item, "line") == line && same(get_text(item, "case"), name))
            return true;
    return false;
}

bool cases_event(Cases *cases, char *line)
{
    char *fields[FIELD_COUNT];
    long long number;
    if (!starts_with(line, EVENT_PREFIX))
        return false;
    line += strlen(EVENT_PREFIX) - 1;
    line[strcspn(line, "\r")] = '\0';
    for (int i = 0; i < FIELD_COUNT; i++) {
        if (*line != '\t')
            return false;
        *line = '\0';
        fields[i] = ++line;
        line += strcspn(line, "\t");
    }
    if (!parse_whole(fields[LINE], 0, INT_MAX - 1, &number))
        return false;

    const char *kind = fields[KIND];
    if (same(kind, "case") || same(kind, "end")) {
        announce(cases, fields, (int)number);
    } else if (same(kind, "checked") || same(kind, "broken")) {
        add_rule(cases, numbered_case(cases, (int)number), fields[RULE], same(kind, "broken"));
    } else if (same(kind, "fail")) {
        Case *failed = find_case(cases, fields[NAME], 0);
        add_rule(cases, failed, fields[RULE], true);
        if (!failed->outcome)
            failed->outcome = OUTCOME_WRONG;
        if (failed->checks_kept < MAX_CHECKS_PER_CASE) {
            failed->checks_kept++;
            add_item(cases->checks, fields, (int)number);
        }
    } else if (same(kind, "skip")) {
        find_case(cases, fields[NAME], 0)->skipped = true;
        add_item(cases->skips, fields, 0);
    } else if (same(kind, "advice") && !already_advised(cases, fields[NAME], (int)number)) {
        add_item(cases->advisories, fields, (int)number);
    } else if (same(kind, "note")) {
        add_item(cases->notes, fields, 0);
    }
    return true;
}

void cases_feed(Cases *cases, const char *bytes, size_t size)
{
    for (const char *end = bytes + size; bytes < end;) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        if (cases->partial_line.size < MAX_EVENT_BYTES)
            text_add(&cases->partial_line, bytes, (size_t)((newline ? newline : end) - bytes));
        if (!newline)
            return;
        cases_event(cases, cases->partial_line.data);
        text_clear(&cases->partial_line);
        bytes = newline + 1;
    }
}

static Status case_status(const Case *which)
{
    return which->outcome == OUTCOME_HANG    ? STATUS_TIMEOUT
           : which->outcome == OUTCOME_CRASH ? STATUS_CRASH
           : which->outcome                  ? STATUS_FAIL
           : which->skipped                  ? STATUS_SKIP
                                             : STATUS_PASS;
}

static json_t *describe_case(const Case *which, const List *rules)
{
    json_t *group = json_object(), *held = json_array(), *broken = json_array();
    for (size_t i = 0; i < rules->count; i++) {
        const json_t *is_broken = json_object_get(which->rules, rules->items[i]);
        if (is_broken)
            json_array_append_new(json_is_true(is_broken) ? broken : held,
                                  json_integer((json_int_t)i));
    }
    set_text(group, "status", status_name(case_status(which)));
    set_member(group, "held", held);
    set_member(group, "broken", broken);
    return group;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Most cases of a program fare alike, and share an item. */
void cases_describe(const Cases *cases, json_t *result)
{
    json_t *groups = json_array(), *by_fate = json_object(), *unused;
    const char *rule;
    List rules = {0};
    json_object_foreach (cases->rules, rule, unused)
        list_add(&rules, rule);
    if (rules.count > 0)
        qsort(rules.items, rules.count, sizeof *rules.items, by_text);
    for (size_t i = 0; i < cases->count; i++) {
        json_t *group = describe_case(cases->items[i], &rules);
        char *fate = json_dumps(group, JSON_SORT_KEYS);
        if (!json_object_get(by_fate, fate)) {
            json_object_set_new(group, "cases", json_array());
            json_object_set(by_fate, fate, group);
            json_array_append(groups, group);
        }
        json_array_append_new(json_object_get(json_object_get(by_fate, fate), "cases"),
                              json_text(cases->items[i]->name));
        json_decref(group);
        free(fate);
    }
    set_member(result, "rules", json_list(&rules));
    set_member(result, "by_case", groups);
    json_decref(by_fate);
    list_free(&rules);
}

void cases_free(Cases *cases)
{
    for (size_t i = 0; i < cases->count; i++) {
        free(cases->items[i]->name);
        json_decref(cases->items[i]->rules);
        free(cases->items[i]);
    }
    free(cases->items);
    json_decref(cases->checks);
    json_decref(cases->notes);
    json_decref(cases->advisories);
    json_decref(cases->skips);
    json_decref(cases->rules);
    text_free(&cases->partial_line);
    *cases = (Cases){0};
}
