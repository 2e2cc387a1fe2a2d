#include "conclude.h"

#include "console.h"
#include "report.h"

static int exit_status(const Options *options, const Record *record)
{
    bool failed =
        count_failures(record) + record->totals[STATUS_NOT_RUN] > 0 ||
        (options->fail_on_unexpected_pass && record->totals[STATUS_UNEXPECTED_PASS] > 0) ||
        (options->fail_on_known && record->totals[STATUS_KNOWN] > 0);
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

int conclude_run(const Options *options, const char *path, double started)
{
    Record record;
    if (!open_record(&record, path))
        return EXIT_SETUP;
    if (record.damaged_lines > 0)
        complain("warning: %s has %zu torn or foreign lines", path, record.damaged_lines);
    bool written = write_reports(options, &record, false);
    console_summary(options, &record, path, started ? now() - started : 0);
    int status = written ? exit_status(options, &record) : EXIT_SETUP;
    record_close(&record);
    return status;
}

int report_main(Setup *setup, int argc, char **argv)
{
    (void)argc, (void)argv;
    const Options *options = &setup->options;
    const List *records = &options->patterns;
    if (records->count > 1) {
        complain("report takes one record");
        return EXIT_SETUP;
    }
    const char *given = records->count ? records->items[0] : options->record;
    return conclude_run(options, given ? given : DEFAULT_RECORD, 0);
}
