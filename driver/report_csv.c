/* A row for each entry of each record, for a spreadsheet. */
#include "escape.h"
#include "report.h"

/* A spreadsheet would run a field that starts like a formula, even after blanks. */
static void write_cell(FILE *file, const char *raw, const char *after)
{
    char *text = printable(raw);
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@\t\n", first) ? "\"'" : "\"", file);
    for (const char *c = text; *c; c++) {
        if (*c == '"')
            fputc('"', file);
        fputc(*c, file);
    }
    fprintf(file, "\"%s", after);
    free(text);
}

/* The distinct values of a member of the known defects and the failed checks. */
static void write_gathered(FILE *file, const json_t *result, const char *key)
{
    static const char *const sources[] = {"known", "checks"};
    List values = {0};
    for (size_t source = 0; source < COUNT(sources); source++) {
        size_t i;
        json_t *item;
        json_array_foreach (json_object_get(result, sources[source]), i, item)
            if (*get_text(item, key) && !list_has(&values, get_text(item, key)))
                list_add(&values, get_text(item, key));
    }
    char *joined = list_join(&values, " | ");
    write_cell(file, joined, ",");
    free(joined);
    list_free(&values);
}

static void begin(const Report *report)
{
    fputs("library,id,setting,status,reason,broken_rules,tickets,np,seconds,cases,runs,failed_runs,"
          "command\r\n",
          report->file);
}

static void entry(const Report *report, size_t number, const json_t *result)
{
    static const char *const texts[] = {"id", "setting", "status", "reason"};
    static const char *const rates[] = {"runs", "failed_runs"};
    FILE *file = report->file;
    char *library = report_library(report->record->header);
    (void)number;
    write_cell(file, library, ",");
    for (size_t i = 0; i < COUNT(texts); i++)
        write_cell(file, get_text(result, texts[i]), ",");
    write_gathered(file, result, "rule");
    write_gathered(file, result, "ticket");
    fprintf(file, "%lld,%.3f,%lld,", get_whole(result, "np"), get_real(result, "seconds"),
            get_whole(result, "cases"));
    for (size_t i = 0; i < COUNT(rates); i++) {
        if (get_whole(result, "runs"))
            fprintf(file, "%lld", get_whole(result, rates[i]));
        fputc(',', file);
    }
    write_cell(file, get_text(result, "command"), "\r\n");
    free(library);
}

const Writer csv_writer = {begin, entry, NULL};
