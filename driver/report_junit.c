/* JUnit XML, as Jenkins and GitLab read it. */
#include "attempt.h"
#include "escape.h"
#include "report.h"

/* An error is an entry that could not be judged. */
static bool is_error(Status status)
{
    return status == STATUS_LAUNCH_ERROR || status == STATUS_NOT_RUN;
}

static void write_attribute(FILE *file, const char *name, const char *text)
{
    fprintf(file, " %s=\"", name);
    write_markup(file, text);
    fputc('"', file);
}

static void begin(const Report *report)
{
    const size_t *totals = report->record->totals;
    char *date = report_date(report->record, "T::");
    fprintf(report->file,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" tests=\"%zu\" "
            "timestamp=\"%s\" name=\"summary_junit_xml\">\n",
            count_failures(report->record) - totals[STATUS_LAUNCH_ERROR],
            totals[STATUS_LAUNCH_ERROR] + totals[STATUS_NOT_RUN],
            totals[STATUS_SKIP] + totals[STATUS_KNOWN], report->record->count, date);
    free(date);
}

static void write_outcome(FILE *file, const char *element, const char *type, const json_t *result)
{
    char *details = report_details(result);
    fprintf(file, "\n      <%s", element);
    if (type)
        write_attribute(file, "type", type);
    if (!same(element, "system-out"))
        write_attribute(file, "message", get_text(result, "reason"));
    fputc('>', file);
    write_markup(file, get_text(result, "reason"));
    fputs(*details ? "\n" : "", file);
    write_markup(file, details);
    fprintf(file, "</%s>\n    ", element);
    free(details);
}

/* The name is the id, which stays the same from run to run, so that a CI can keep its history. */
static void entry(const Report *report, size_t number, const json_t *result)
{
    FILE *file = report->file;
    Status status = result_status(result);
    char *name = format("./%s", get_text(result, "id"));
    (void)number;
    fputs("    <testcase", file);
    write_attribute(file, "classname", get_text(result, "folder"));
    write_attribute(file, "name", name);
    fprintf(file, " time=\"%.3f\">", get_real(result, "seconds"));
    if (status == STATUS_SKIP || status == STATUS_KNOWN)
        write_outcome(file, "skipped", status == STATUS_SKIP ? "TodoTestSkipped" : "TestFailed",
                      result);
    else if (is_error(status))
        write_outcome(file, "error", status_name(status), result);
    else if (!status_is_green(status))
        write_outcome(file, "failure", "TestFailed", result);
    else if (status == STATUS_UNEXPECTED_PASS)
        write_outcome(file, "system-out", NULL, result);
    fputs("</testcase>\n", file);
    free(name);
}

static void end(const Report *report)
{
    fputs("    <system-out></system-out>\n    <system-err></system-err>\n"
          "  </testsuite>\n</testsuites>\n",
          report->file);
}

const Writer junit_writer = {begin, entry, end};
