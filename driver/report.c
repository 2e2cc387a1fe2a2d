#include "report.h"

#include "attempt.h"
#include "escape.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static const Writer *const writers[REPORT_COUNT] = {&xml_writer,  &tap_writer,      &junit_writer,
                                                    &html_writer, &markdown_writer, &csv_writer};

char *report_date(const Record *record, const char *separators)
{
    char *date =
        format("%.*s", 10 + 3 * (int)strlen(separators), get_text(record->header, "started"));
    size_t size = strlen(date);
    for (size_t i = 0; i < size; i++)
        if (i >= 10 && i % 3 == 1)
            date[i] = separators[(i - 10) / 3];
        else if (!strchr("0123456789-", date[i]))
            date[i] = '0';
    return date;
}

char *report_folder(const json_t *result)
{
    const char *folder = get_text(result, "folder");
    return same(folder, ".") || *folder == '/' ? copy_string(folder) : format("./%s", folder);
}

char *report_words(const json_t *result, const char *key)
{
    List words = {0};
    get_list(result, key, &words);
    char *joined = list_join(&words, " ");
    list_free(&words);
    return joined;
}

char *report_library(const json_t *header)
{
    const json_t *library = json_object_get(header, "library");
    if (*get_text(library, "name"))
        return format("%s %s", get_text(library, "name"), get_text(library, "version"));
    return copy_string(*get_text(library, "text") ? get_text(library, "text") : "unknown library");
}

static void put_known(Text *text, const json_t *result)
{
    size_t i;
    json_t *known;
    const char *last = "";
    json_array_foreach (json_object_get(result, "known"), i, known) {
        if (!same(last, get_text(known, "what")))
            text_printf(text, "known defect: %s (%s)\n", get_text(known, "what"),
                        get_text(known, "rule"));
        last = get_text(known, "what");
        if (*get_text(known, "case"))
            text_printf(text, "  %s: [%s]\n", get_text(known, "outcome"), get_text(known, "case"));
    }
}

static void put_launch(Text *text, const json_t *result)
{
    text_put(text, get_text(result, "output"));
    text_put(text, get_text(result, "hang"));
    put_known(text, result);
    if (*get_text(result, "command"))
        text_printf(text, "repeat: %s\n", get_text(result, "command"));
}

char *report_details(const json_t *result)
{
    const json_t *aided = json_object_get(result, "with_aids");
    Text text = {0};
    put_launch(&text, result);
    if (aided && result_status(aided) != result_status(result)) {
        char *aids = report_words(aided, "aids");
        text_printf(&text, "with speed aids (%s): %s: %s\n", aids, get_text(aided, "status"),
                    get_text(aided, "reason"));
        put_launch(&text, aided);
        free(aids);
    }
    return text_take(&text);
}

size_t count_failures(const Record *record)
{
    size_t failures = 0;
    for (Status status = 0; status < STATUS_COUNT; status++)
        if (!status_is_green(status) && status != STATUS_NOT_RUN)
            failures += record->totals[status];
    return failures;
}

/* Standard output or error if the path leads there, or else -1. */
static int stream_at(const char *path)
{
    struct stat named, open;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (stat(path, &named) == 0 && fstat(fd, &open) == 0 && named.st_dev == open.st_dev &&
            named.st_ino == open.st_ino)
            return fd;
    return -1;
}

static void write_entries(const Writer *writer, Report report, const Record *record)
{
    report.record = record;
    for (size_t i = 0; i < record->count; i++) {
        json_t *result = record_result(record, i);
        writer->entry(&report, i, result);
        json_decref(result);
    }
}

static bool write_to(const char *path, const Writer *writer, Report *report)
{
    /* Opening a redirected stream anew would empty the log, and then both would overwrite it. */
    int stream = stream_at(path);
    fflush(stdout);
    if (!(report->file = stream < 0 ? fopen(path, "w") : fdopen(dup(stream), "w")))
        return false;
    writer->begin(report);
    for (size_t i = 0; writer->entry && i < report->record_count; i++)
        write_entries(writer, *report, &report->records[i]);
    if (writer->end)
        writer->end(report);
    bool written = fflush(report->file) == 0 && !ferror(report->file);
    int cause = errno;
    fsync(fileno(report->file));
    bool closed = fclose(report->file) == 0;
    if (!written)
        errno = cause;
    return written && closed;
}

static bool write_report(const char *path, const Writer *writer, Report *report, bool early)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return false;
    }
    if ((stat(path, &status) == 0 && !S_ISREG(status.st_mode)) || stream_at(path) >= 0)
        return early || write_to(path, writer, report);

    char *resolved = realpath(path, NULL);
    /* A link to a file that is yet to be made must not be replaced. */
    if (!resolved && lstat(path, &status) == 0)
        return write_to(path, writer, report);
    const char *target = resolved ? resolved : path;
    char *fresh = format("%s.%ld.new", target, (long)getpid());
    bool written = write_to(fresh, writer, report) && rename(fresh, target) == 0;
    int cause = errno;
    if (!written)
        unlink(fresh);
    free(fresh);
    free(resolved);
    errno = cause;
    return written;
}

static bool write_all_kinds(const Options *options, const Record *records, size_t count, bool early)
{
    bool written = true;
    for (int kind = 0; kind < REPORT_COUNT; kind++) {
        const char *path = options->reports[kind];
        Report report = {NULL, options, records, count, records};
        if (path && *path && !write_report(path, writers[kind], &report, early))
            written = complain("cannot write the report %s: %s", path, strerror(errno));
    }
    return written;
}

bool write_reports(const Options *options, const Record *record, bool early)
{
    return write_all_kinds(options, record, 1, early);
}

bool write_joint_reports(const Options *options, const Record *records, size_t count)
{
    static const ReportKind of_one_run[] = {REPORT_XML, REPORT_TAP, REPORT_JUNIT};
    for (size_t i = 0; count > 1 && i < COUNT(of_one_run); i++) {
        const char *path = options->reports[of_one_run[i]];
        if (path && *path)
            return complain("cannot write the report %s: XML, TAP and JUnit hold one record only",
                            path);
    }
    return write_all_kinds(options, records, count, false);
}
