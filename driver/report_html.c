/* One self-contained page: the records as text, and the scripts of report_page/ that show them. */
#include "attempt.h"
#include "escape.h"
#include "report.h"

#include "driver/report_assets.inc"

enum { MAX_PLAIN_FAILURES = 200 };

/* The data is character data, which no output of a test can break out of. */
static int write_data(const char *bytes, size_t size, void *file)
{
    for (const char *end = bytes + size, *plain = bytes;; bytes++) {
        if (bytes < end && *bytes != '<' && *bytes != '>' && *bytes != '&')
            continue;
        fwrite(plain, 1, (size_t)(bytes - plain), file);
        if (bytes == end)
            return 0;
        fputs(*bytes == '<' ? "&lt;" : *bytes == '>' ? "&gt;" : "&amp;", file);
        plain = bytes + 1;
    }
}

static void write_json(FILE *file, const json_t *value)
{
    json_dump_callback(value, write_data, file, JSON_COMPACT | JSON_REAL_PRECISION(12));
}

static void write_table(FILE *file, const char *id, const unsigned char *bytes, size_t size)
{
    fprintf(file, "<div hidden id=\"%s\">", id);
    write_data((const char *)bytes, size, file);
    fputs("</div>\n", file);
}

static void write_text(FILE *file, const char *before, const char *raw, const char *after)
{
    char *text = printable(raw);
    fputs(before, file);
    write_markup(file, text);
    fputs(after, file);
    free(text);
}

/* For where scripts are forbidden, as they are in Jenkins by default. */
static void write_plain_failures(FILE *file, const Record *record)
{
    size_t shown = 0;
    for (int known = 0; known <= 1; known++)
        for (size_t i = 0; i < record->count && shown < MAX_PLAIN_FAILURES; i++) {
            if ((known ? record->with_known : count_failures(record)) == 0)
                break;
            json_t *result = record_result(record, i);
            Status status = result_status(result);
            if (known ? status == STATUS_KNOWN : !status_is_green(status) && record->offsets[i]) {
                char *details = report_details(result);
                write_text(file, "<details><summary><b>", status_name(status), "</b> ");
                write_text(file, "", get_text(result, "id"), ": ");
                write_text(file, "", get_text(result, "reason"), "</summary>");
                write_text(file, "<pre>", details, "</pre></details>\n");
                free(details);
                shown++;
            }
            json_decref(result);
        }
}

static void write_run(FILE *file, const Record *record)
{
    static const char *const kinds[] = {
        [CONFORMS] = "pass", [VIOLATES] = "fail", [UNDECIDED] = "open"};
    char *library = report_library(record->header);
    char *verdict = report_verdict(record), *totals = report_totals(record);
    write_text(file, "<noscript><h1>", library, "");
    fprintf(file, " %s</h1>\n<p>%s. The whole report needs JavaScript.</p>\n", verdict, totals);
    write_plain_failures(file, record);

    json_t *run = json_object(), *header = json_copy(record->header);
    json_object_del(header, "selected");
    set_member(run, "header", header);
    set_text(run, "name", library);
    set_text(run, "verdict", verdict);
    set_text(run, "kind", kinds[report_conformance(record)]);
    set_whole(run, "damaged", (long long)record->damaged_lines);
    set_whole(run, "unfinished", (long long)record->unfinished);
    fputs("</noscript>\n<div hidden class=\"run\">", file);
    write_json(file, run);
    fputs("</div>\n", file);
    json_decref(run);
    free(library);
    free(verdict);
    free(totals);
}

static void begin(const Report *report)
{
    FILE *file = report->file;
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<link rel=\"icon\" href=\"data:,\">\n<title>mpitest</title>\n<style>\n",
          file);
    fwrite(page_style, 1, sizeof page_style, file);
    fputs("</style>\n<body>\n<div id=\"page\"></div>\n", file);
    for (size_t i = 0; i < report->record_count; i++)
        write_run(file, &report->records[i]);
    write_table(file, "sections", standard_sections, sizeof standard_sections);
    write_table(file, "citations", suite_citations, sizeof suite_citations);
    fputs("<div hidden id=\"results\">", file);
}

static void entry(const Report *report, size_t number, const json_t *result)
{
    (void)number;
    fprintf(report->file, "[%td,", report->record - report->records);
    write_json(report->file, result);
    fputs("]\n", report->file);
}

static void end(const Report *report)
{
    fputs("</div>\n<script>\n", report->file);
    fwrite(page_script, 1, sizeof page_script, report->file);
    fputs("</script>\n</html>\n", report->file);
}

const Writer html_writer = {begin, entry, end};
