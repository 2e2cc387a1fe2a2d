#include "conclude.h"

#include "console.h"
#include "escape.h"
#include "report.h"

#include <sys/stat.h>

static int exit_status(const Options *options, const Record *record)
{
    bool failed =
        count_failures(record) + record->totals[STATUS_NOT_RUN] > 0 ||
        (options->fail_on_unexpected_pass && record->totals[STATUS_UNEXPECTED_PASS] > 0) ||
        (options->fail_on_known && record->with_known > 0);
    return failed && !options->exit_zero ? EXIT_FAILED : EXIT_GREEN;
}

bool open_record(Record *record, const char *path)
{
    char *trouble = record_open(record, path);
    if (!trouble)
        return true;
    complain("%s", trouble);
    free(trouble);
    return false;
}

static bool open_with_warnings(Record *record, const char *path, bool just_written)
{
    if (!open_record(record, path))
        return false;
    if (record->damaged_lines > 0)
        complain("%s:%zu: warning: this line is torn or foreign; %zu such %s passed over", path,
                 record->first_damaged_line, record->damaged_lines,
                 record->damaged_lines == 1 ? "line is" : "lines are");
    if (record->unfinished > 0 && !just_written)
        complain("%s: warning: the record is cut short: %zu of %zu entries have no result, and "
                 "count as not run",
                 path, record->unfinished, record->count);
    return true;
}

static void print_verdict(const Record *record, const char *path)
{
    char *library = report_library(record->header), *name = printable(library);
    char *verdict = report_verdict(record), *totals = report_totals(record);
    printf("%s: %s %s (%s)\n", path, name, verdict, totals);
    free(library);
    free(name);
    free(verdict);
    free(totals);
}

static int conclude(const Options *options, const char *const *paths, size_t count, double started)
{
    Record *records = zeroed(count, sizeof *records);
    bool opened = true;
    for (size_t i = 0; i < count; i++)
        opened &= open_with_warnings(&records[i], paths[i], started > 0);
    int status = opened && write_joint_reports(options, records, count) ? EXIT_GREEN : EXIT_SETUP;
    for (size_t i = 0; i < count; i++) {
        if (opened && count == 1)
            console_summary(options, records, *paths, started ? now() - started : 0);
        else if (opened)
            print_verdict(&records[i], paths[i]);
        if (status == EXIT_GREEN)
            status = exit_status(options, &records[i]);
        record_close(&records[i]);
    }
    free(records);
    return status;
}

int conclude_run(const Options *options, const char *path, double started)
{
    return conclude(options, &path, 1, started);
}

static bool same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* With `-o *.jsonl` the shell makes the first record the target. */
static bool spares_records(const char *report, const char *const *paths, size_t count)
{
    bool hits = report && ends_with(report, ".jsonl");
    for (size_t i = 0; report && i < count; i++)
        hits |= same_file(report, paths[i]);
    return !hits || complain("%s names a record; choose another name for the report", report);
}

int report_main(Setup *setup, int argc, char **argv)
{
    (void)argc, (void)argv;
    Options *options = &setup->options;
    const char *target = options->target;
    const char *only = options->record ? options->record : DEFAULT_RECORD;
    size_t count = options->patterns.count ? options->patterns.count : 1;
    const char *const *paths =
        options->patterns.count ? (const char *const *)options->patterns.items : &only;
    if (target)
        options->reports[ends_with(target, ".md")    ? REPORT_MARKDOWN
                         : ends_with(target, ".csv") ? REPORT_CSV
                                                     : REPORT_HTML] = target;
    for (int kind = 0; kind < REPORT_COUNT; kind++)
        if (!spares_records(options->reports[kind], paths, count))
            return EXIT_SETUP;
    return conclude(options, paths, count, 0);
}
