/* A short summary for the page of a CI job. */
#include "attempt.h"
#include "escape.h"
#include "report.h"

enum { MAX_FAILURES = 20, MAX_DEFECTS = 10, MAX_QUOTED_BYTES = 300 };

/* Only in a code span is text safe from markup, links and mentions alike. */
static void put_quoted(Text *text, const char *raw)
{
    char *quoted = printable(raw);
    size_t size = strlen(quoted), shown = size, fence = 1;
    if (size > MAX_QUOTED_BYTES)
        for (shown = MAX_QUOTED_BYTES; (quoted[shown] & 0xC0) == 0x80;)
            shown--;
    quoted[shown] = '\0';
    for (char *c = quoted; *c; c++) {
        if (*c == '\n')
            *c = ' ';
        if (strspn(c, "`") >= fence)
            fence = strspn(c, "`") + 1;
    }
    char ticks[MAX_QUOTED_BYTES + 2] = "";
    const char *pad = fence > 1 || size == 0 ? " " : "";
    memset(ticks, '`', fence);
    text_printf(text, "%s%s%s%s%s%s", ticks, pad, quoted, shown < size ? "..." : "", pad, ticks);
    free(quoted);
}

static void put_member(Text *text, const char *lead, const json_t *object, const char *key)
{
    if (!*get_text(object, key))
        return;
    text_put(text, lead);
    put_quoted(text, get_text(object, key));
}

static char *describe_failure(const json_t *result)
{
    Text text = {0};
    const char *failed_case =
        json_string_value(json_array_get(json_object_get(result, "failed_cases"), 0));
    size_t i;
    json_t *check;
    text_printf(&text, "**%s**", status_name(result_status(result)));
    put_member(&text, " ", result, "id");
    put_member(&text, ": ", result, "reason");
    json_array_foreach (json_object_get(result, "checks"), i, check)
        if (failed_case && same(get_text(check, "case"), failed_case)) {
            put_member(&text, ", against ", check, "rule");
            break;
        }
    return text_take(&text);
}

static void add_defects(List *defects, const json_t *result)
{
    size_t i;
    json_t *known;
    json_array_foreach (json_object_get(result, "known"), i, known) {
        Text text = {0};
        put_quoted(&text, get_text(known, "what"));
        put_member(&text, ", against ", known, "rule");
        put_member(&text, ", ticket ", known, "ticket");
        if (!list_has(defects, text.data))
            list_add(defects, text.data);
        text_free(&text);
    }
}

static void write_list(FILE *file, const char *title, List *items, size_t most)
{
    if (items->count > 0)
        fprintf(file, "\n### %s (%zu)\n\n", title, items->count);
    for (size_t i = 0; i < items->count && i < most; i++)
        fprintf(file, "- %s\n", items->items[i]);
    if (items->count > most)
        fprintf(file, "- and %zu more\n", items->count - most);
    list_free(items);
}

static void write_summary(FILE *file, const Record *record)
{
    static const char *const signs[] = {
        [CONFORMS] = "\u2705", [VIOLATES] = "\u274C", [UNDECIDED] = "\u2754"};
    char *library = report_library(record->header);
    char *verdict = report_verdict(record), *totals = report_totals(record);
    List failures = {0}, defects = {0};
    Text head = {0};
    put_quoted(&head, library);
    text_printf(&head, " %s\n\n%s", verdict, totals);
    put_member(&head, "; only the cases ", record->header, "only_case");
    fprintf(file, "## %s %s.\n", signs[report_conformance(record)], head.data);
    for (size_t i = 0; i < record->count; i++) {
        json_t *result = record_result(record, i);
        if (record->offsets[i] && !status_is_green(result_status(result)))
            list_take(&failures, describe_failure(result));
        add_defects(&defects, result);
        json_decref(result);
    }
    write_list(file, "Failures", &failures, MAX_FAILURES);
    write_list(file, "Known defects", &defects, MAX_DEFECTS);
    text_free(&head);
    free(library);
    free(verdict);
    free(totals);
}

static void begin(const Report *report)
{
    for (size_t i = 0; i < report->record_count; i++) {
        fputs(i > 0 ? "\n" : "", report->file);
        write_summary(report->file, &report->records[i]);
    }
}

const Writer markdown_writer = {begin, NULL, NULL};
