/* A self-contained page: the verdict, then the entries, the failed ones first. */
#include "attempt.h"
#include "escape.h"
#include "report.h"

static void begin(const Report *report)
{
    const Record *record = report->record;
    FILE *file = report->file;
    char *library = report_library(record->header), *date = report_date(record, " :");
    bool green = count_failures(record) + record->totals[STATUS_NOT_RUN] == 0;
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n<title>mpitest</title>\n"
          "<style>\nbody { font-family: sans-serif; max-width: 70em; margin: auto; padding: 1em }\n"
          "main { display: flex; flex-direction: column } details { padding: .2em 0 }\n"
          "b { display: inline-block; width: 9em } pre { overflow: auto }\n"
          ".bad { order: -2 } .bad b { color: #b00 } .marked { order: -1 }\n</style>\n<h1>",
          file);
    write_markup(file, library);
    fprintf(file, ": %s</h1>\n<p>%s, %zu entries", green ? "no new failure" : "failed", date,
            record->count);
    for (Status status = 0; status < STATUS_COUNT; status++)
        if (record->totals[status])
            fprintf(file, ", %zu %s", record->totals[status], status_name(status));
    fputs("</p>\n<main>\n", file);
    free(library);
    free(date);
}

static void entry(const Report *report, size_t number, const json_t *result)
{
    FILE *file = report->file;
    Status status = result_status(result);
    char *details = report_details(result);
    (void)number;
    fprintf(file, "<details class=\"%s\"><summary><b>%s</b> ",
            !status_is_green(status) ? "bad"
            : status == STATUS_PASS  ? "passed"
                                     : "marked",
            status_name(status));
    write_markup(file, get_text(result, "id"));
    fputs("</summary><p>", file);
    write_markup(file, get_text(result, "reason"));
    fputs("</p><pre>", file);
    write_markup(file, details);
    fputs("</pre></details>\n", file);
    free(details);
}

static void end(const Report *report)
{
    fputs("</main>\n</html>\n", report->file);
}

const Writer html_writer = {begin, entry, end};
