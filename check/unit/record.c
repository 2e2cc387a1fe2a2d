/* Reading the run record. */
#include "unit.h"

#include "attempt.h"
#include "path.h"
#include "record.h"

#define HEADER "{\"format\": 1, \"selected\": [\"a 2\", \"b 2\"]}\n"
#define RESULT(id, status) "{\"id\": \"" id "\", \"status\": \"" status "\"}\n"

static char *describe_record(const char *bytes, size_t size)
{
    Record record;
    Text got = {0};
    size_t totals[STATUS_COUNT] = {0};
    write_bytes("read.jsonl", bytes, size);
    char *trouble = record_open(&record, "read.jsonl");
    if (trouble) {
        free(trouble);
        return copy_string("refused");
    }
    for (size_t i = 0; i < record.count; i++) {
        json_t *result = record_result(&record, i);
        put_if(&got, true, "%s", get_text(result, "status"));
        totals[result_status(result)]++;
        json_decref(result);
    }
    assert_memory_equal(totals, record.totals, sizeof totals);
    put_if(&got, record.damaged_lines, "damaged:%zu", record.damaged_lines);
    record_close(&record);
    return text_take(&got);
}

TEST(record_counts_only_whole_results)
{
    static const char *const rows[][2] = {
        {HEADER, "not-run not-run"},
        {HEADER RESULT("b 2", "fail") RESULT("a 2", "pass"), "pass fail"},
        {HEADER RESULT("a 2", "pass") RESULT("a 2", "flaky"), "flaky not-run"},
        {HEADER RESULT("a 2", "passed") RESULT("c 2", "pass"), "not-run not-run damaged:2"},
        {HEADER "[1]\n{\"id\n" RESULT("b 2", "known"), "not-run known damaged:2"},
        {RESULT("a 2", "pass"), "refused"},
        {"{\"format\": 99, \"selected\": []}\n", "refused"},
        {"{\"format\": 1}\n", "refused"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        expect(rows[i][0], describe_record(rows[i][0], strlen(rows[i][0])), rows[i][1]);
}

TEST(record_cut_anywhere_keeps_what_was_whole)
{
    static const char *const lines[] = {"a 2", "b 2 arg=\u20AC"};
    /* By the number of whole lines; then with a torn one after them. */
    static const char *const wanted[][2] = {{"refused", "refused"},
                                            {"not-run not-run", "not-run not-run damaged:1"},
                                            {"pass not-run", "pass not-run damaged:1"},
                                            {"pass pass", ""}};
    Recorder recorder;
    Text bytes = {0};
    json_t *header = json_pack("{s:i, s:[s+, s+]}", "format", RECORD_FORMAT, "selected", "rma/",
                               lines[0], "rma/", lines[1]);
    assert_true(recorder_claim(&recorder, "run.jsonl", false));
    assert_true(recorder_begin(&recorder, header, &(Record){0}, NULL));
    for (size_t i = 0; i < COUNT(lines); i++) {
        Entry entry = entry_from(lines[i]);
        json_t *result = result_new(&entry, STATUS_PASS, "\"}\n\xFF");
        assert_true(recorder_add(&recorder, result));
        json_decref(result);
        entry_free(&entry);
    }
    recorder_close(&recorder);
    assert_true(read_file("run.jsonl", MAX_FILE_BYTES, &bytes));

    size_t whole = 0;
    for (size_t size = 0; size <= bytes.size; size++) {
        bool at_end = bytes.data[size] == '\n', at_start = size && bytes.data[size - 1] == '\n';
        whole += at_end;
        assert_in_range(whole, 0, COUNT(wanted) - 1);
        expect(bytes.data + size, describe_record(bytes.data, size),
               wanted[whole][!at_end && !at_start]);
    }
    assert_int_equal(whole, 1 + COUNT(lines));
    json_decref(header);
    text_free(&bytes);
}

const struct CMUnitTest record_tests[] = {
    cmocka_unit_test(record_counts_only_whole_results),
    cmocka_unit_test(record_cut_anywhere_keeps_what_was_whole),
    {0}};
