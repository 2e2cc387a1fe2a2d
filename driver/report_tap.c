/* TAP, version 13. */
#include "attempt.h"
#include "escape.h"
#include "report.h"

/* On one line, and with no # that could pass for a directive. */
static void write_plain(FILE *file, const char *text)
{
    for (; *text; text++) {
        if (*text == '#' || *text == '\\')
            fputc('\\', file);
        fputc(*text == '\n' ? ' ' : *text, file);
    }
}

/* JSON's strings are YAML too. */
static void write_field(FILE *file, const char *name, const char *text)
{
    bool plain = *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789./_")];
    json_t *string = json_string(text);
    fprintf(file, "  %s: %s", name, plain ? text : "");
    if (!plain)
        json_dumpf(string, file, JSON_ENCODE_ANY);
    fputc('\n', file);
    json_decref(string);
}

static void begin(const Report *report)
{
    char *date = report_date(report->record, "--");
    fprintf(report->file, "TAP version 13\n# MPICH test suite results (TAP format)\n# date %s\n",
            date);
    free(date);
}

/* MPICH's "./demo/good 2", then whatever else the id holds. */
static void write_name(FILE *file, const json_t *result, const char *folder)
{
    const char *id = get_text(result, "id"), *name = get_text(result, "name");
    size_t path_size =
        strlen(name) + (same(folder, ".") ? 0 : strlen(get_text(result, "folder")) + 1);
    const char *rest = path_size <= strlen(id) ? id + path_size : "";
    char *count = format(" %lld", get_whole(result, "np"));
    write_plain(file, folder);
    fputc('/', file);
    write_plain(file, name);
    fputs(count, file);
    if (*rest == ' ' && strspn(rest + 1, "0123456789") > 0) {
        size_t size = 1 + strspn(rest + 1, "0123456789");
        if (size != strlen(count) || !starts_with(rest, count))
            fprintf(file, " (listed with%.*s)", (int)size, rest);
        rest += size;
    }
    write_plain(file, rest);
    free(count);
}

static void write_diagnosis(FILE *file, const json_t *result, const char *folder)
{
    char *details = report_details(result);
    fputs("  ---\n", file);
    write_field(file, "Directory", folder);
    write_field(file, "File", get_text(result, "name"));
    fprintf(file, "  Num-procs: %lld\n", get_whole(result, "np"));
    if (get_whole(result, "limit"))
        fprintf(file, "  Timeout: %lld\n", get_whole(result, "limit"));
    if (*get_text(result, "date"))
        write_field(file, "Date", get_text(result, "date"));
    write_field(file, "Status", get_text(result, "status"));
    write_field(file, "Reason", get_text(result, "reason"));
    fputs("  ...\n", file);
    if (*details)
        fputs("## Test output (expected 'No Errors'):\n", file);
    write_indented(file, "## ", details);
    free(details);
}

static void entry(const Report *report, size_t number, const json_t *result)
{
    FILE *file = report->file;
    Status status = result_status(result);
    bool ok = status_is_green(status) && status != STATUS_KNOWN;
    char *folder = report_folder(result);
    fprintf(file, "%sok %zu - ", ok ? "" : "not ", number + 1);
    write_name(file, result, folder);
    if (status == STATUS_SKIP) {
        fputs("  # SKIP ", file);
        write_plain(file, get_text(result, "reason"));
    } else if (status == STATUS_KNOWN || status == STATUS_UNEXPECTED_PASS) {
        fputs(" # TODO ", file);
        write_plain(file, get_text(result, *get_text(result, "xfail") ? "xfail" : "reason"));
    }
    if (status != STATUS_SKIP)
        fprintf(file, " # time=%.4f", get_real(result, "seconds"));
    fputc('\n', file);
    if (!ok)
        write_diagnosis(file, result, folder);
    free(folder);
}

static void end(const Report *report)
{
    fprintf(report->file, "1..%zu%s\n", report->record->count,
            report->record->count ? "" : " # SKIP no entries were selected");
}

const Writer tap_writer = {begin, entry, end};
