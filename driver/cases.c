#include "cases.h"

#include <limits.h>

enum { MAX_CASES = 10000, MAX_CHECKS_PER_CASE = 8, MAX_ITEMS = 300, MAX_EVENT_BYTES = 8192 };
enum { KIND, RANK, LINE, NAME, SOURCE, RULE, TEXT, FIELD_COUNT };

void cases_init(Cases *cases, int np)
{
    *cases = (Cases){.np = np,
                     .checks = json_array(),
                     .notes = json_array(),
                     .advisories = json_array(),
                     .skips = json_array()};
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
    *added = (Case){.name = copy_string(name), .number = number};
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
    } else if (same(kind, "fail")) {
        Case *failed = find_case(cases, fields[NAME], 0);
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

void cases_free(Cases *cases)
{
    for (size_t i = 0; i < cases->count; i++) {
        free(cases->items[i]->name);
        free(cases->items[i]);
    }
    free(cases->items);
    json_decref(cases->checks);
    json_decref(cases->notes);
    json_decref(cases->advisories);
    json_decref(cases->skips);
    text_free(&cases->partial_line);
    *cases = (Cases){0};
}
