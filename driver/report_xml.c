/* MPICH's summary.xml. */
#include "attempt.h"
#include "escape.h"
#include "report.h"

static void write_element(FILE *file, const char *name, const char *text)
{
    fprintf(file, "<%s>", name);
    write_markup(file, text);
    fprintf(file, "</%s>\r\n", name);
}

static void begin(const Report *report)
{
    char *date = report_date(report->record, "--"),
         *library = report_library(report->record->header);
    fputs("<?xml version='1.0' ?>\r\n"
          "<?xml-stylesheet href=\"TestResults.xsl\" type=\"text/xsl\" ?>\r\n"
          "<MPITESTRESULTS>\r\n",
          report->file);
    write_element(report->file, "DATE", date);
    write_element(report->file, "MPISOURCE", library);
    free(library);
    free(date);
}

static const char *coarse_status(Status status)
{
    if (status == STATUS_SKIP)
        return "skip";
    if (status == STATUS_KNOWN)
        return "xfail";
    return status_is_green(status) ? "pass" : "fail";
}

static void entry(const Report *report, size_t number, const json_t *result)
{
    FILE *file = report->file;
    Status status = result_status(result);
    char *args = report_words(result, "args"), *folder = report_folder(result);
    (void)number;
    fputs("<MPITEST>\r\n", file);
    write_element(file, "NAME", get_text(result, "name"));
    write_element(file, "ARGS", args);
    fprintf(file, "<NP>%lld</NP>\r\n", get_whole(result, "np"));
    write_element(file, "WORKDIR", folder);
    write_element(file, "STATUS", coarse_status(status));
    fprintf(file, "<TIME>%.4f</TIME>\r\n", get_real(result, "seconds"));
    write_element(file, "ID", get_text(result, "id"));
    write_element(file, "VERDICT", status_name(status));
    write_element(file, "REASON", get_text(result, "reason"));
    if (!status_is_green(status) || status == STATUS_KNOWN) {
        char *details = report_details(result), *text = format("\r\n%s", details);
        write_element(file, "TESTDIFF", text);
        free(text);
        free(details);
    }
    fputs("</MPITEST>\r\n", file);
    free(args);
    free(folder);
}

static void end(const Report *report)
{
    if (!report->options->no_xml_close)
        fputs("</MPITESTRESULTS>\r\n", report->file);
}

const Writer xml_writer = {begin, entry, end};
