/* A run record: every entry has one status, which the totals count and each report can write. */
#include "fuzz.h"

#include "attempt.h"
#include "path.h"
#include "report.h"

#include <unistd.h>

static void check_totals(const Record *record)
{
    size_t totals[STATUS_COUNT] = {0};
    for (size_t i = 0; i < record->count; i++) {
        json_t *result = record_result(record, i);
        totals[result_status(result)]++;
        json_decref(result);
    }
    assert(memcmp(totals, record->totals, sizeof totals) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Options options = {
        .reports = {"/dev/null", "/dev/null", "/dev/null", "/dev/null"}};
    Record record;
    FILE *file = tmpfile();
    assert(file);
    bool stored = write_all(fileno(file), data, size) && lseek(fileno(file), 0, SEEK_SET) == 0;
    assert(stored);
    char *path = format("/dev/fd/%d", fileno(file)), *trouble = record_open(&record, path);
    if (!trouble) {
        check_totals(&record);
        bool written = write_reports(&options, &record, false);
        assert(written);
        record_close(&record);
    }
    free(trouble);
    free(path);
    fclose(file);
    return 0;
}
