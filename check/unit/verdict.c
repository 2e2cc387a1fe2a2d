/* One launch: its output, its verdict, and the stacks of a hang. */
#include "unit.h"

#include "hang.h"
#include "verdict.h"

static char *harmless[] = {"*chatter*"}, *crash[] = {"*Caught signal*"}, *timeout[] = {"TIMED OUT"},
            *launch_error[] = {"no slots"};
static const Signs signs = {{harmless, 1}, {crash, 1}, {timeout, 1}, {launch_error, 1}, {0}};

static Status status_of(const char *line, Ending ending, const char *bytes, size_t size,
                        bool ignore_output)
{
    Entry entry = entry_from(line);
    Output output = {.signs = &signs};
    output_feed(&output, bytes, size);
    output_finish(&output);
    Verdict verdict = judge(&entry, &ending, &output, ignore_output);
    assert_true(*verdict.reason);
    free(verdict.reason);
    output_free(&output);
    entry_free(&entry);
    return verdict.status;
}

TEST(verdict_by_output)
{
    /* With status 0; then also with --ignore-output. */
    static const struct {
        const char *bytes;
        size_t size;
        const char *wanted;
    } rows[] = {
        {BYTES(" No Errors\n"), "pass pass"},
        {BYTES("No errors\r\n"), "pass pass"},
        {BYTES("some chatter\nFORTRAN STOP\n No Errors"), "pass pass"},
        {BYTES(" Test Skipped: why\n"), "skip skip"},
        {BYTES(""), "fail fail"},
        {BYTES("Test Passed\n"), "fail fail"},
        {BYTES(" No Errors yet\n"), "fail fail"},
        {BYTES(" No Errors\0 yet\n"), "fail fail"},
        {BYTES(" No Errors\n No Errors\n"), "fail fail"},
        {BYTES(" No Errors\n Found 2 errors\n"), "fail fail"},
        {BYTES(" No Errors\nchatter Found -1 errors\n"), "fail fail"},
        {BYTES(" Test Skipped\n Found 2 errors\n"), "fail fail"},
        {BYTES(" No Errors\nWARNING: leak\n"), "fail fail"},
        {BYTES(" No Errors\nstray"), "fail pass"},
        {BYTES("\n No Errors\n"), "fail pass"},
        {BYTES("stray\n Test Skipped\n"), "fail skip"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        Text got = {0};
        for (int ignore = 0; ignore <= 1; ignore++)
            put_if(&got, true, "%s",
                   status_name(status_of("a", (Ending){0}, rows[i].bytes, rows[i].size, ignore)));
        expect(rows[i].bytes, text_take(&got), rows[i].wanted);
    }
}

TEST(verdict_by_ending)
{
    static const Ending endings[] = {{0},
                                     {.exit_status = 1},
                                     {.exit_status = 7},
                                     {.exit_status = 127},
                                     {.exit_status = 139},
                                     {.signal = 11},
                                     {.timed_out = true},
                                     {.start_error = 2}};
    /* For each ending, the first letter of the status. */
    static const char *const rows[][3] = {
        {"a", " No Errors\n", "pfffcctl"},
        {"a", " Test Skipped\n", "sfffcctl"},
        {"a", "", "ffflcctl"},
        {"a", "Caught signal 11\n", "fcclcctl"},
        {"a", "TIMED OUT\n", "fttttttl"},
        {"a", "no slots\n", "fllllltl"},
        {"a resultTest=TestAllowWarnings", "MPICH: odd\n No Errors\n", "pfffcctl"},
        {"a resultTest=TestAllowWarnings", "stray\n No Errors\n", "ffffcctl"},
        {"a resultTest=TestStatus", "stray\n", "fpplpptl"},
        {"a resultTest=TestErrFatal", "no slots\n", "fllllltl"},
        {"a resultTest=TestErrFatal", "TIMED OUT\n", "fttttttl"},
        {"a resultTest=TestErrFatal", " Found 1 errors\n", "ffffcctl"},
        {"a resultTest=TestStatusNoErrors", " No Errors\n", "fppppptl"},
        {"a resultTest=TestStatusNoErrors", "", "ffflcctl"},
        {"a resultTest=TestTimeout", "", "ffflffpl"},
        {"a resultTest=TestTimeout", " Found 1 errors\n", "fffffftl"},
        {"a resultTest=TestBench", "1 2 3\n", "pfflcctl"},
        {"a status:7", "stray\n", "ffplcctl"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        char *got = zeroed(COUNT(endings) + 1, 1),
             *input = format("%s: %s", rows[i][0], rows[i][1]);
        for (size_t j = 0; j < COUNT(endings); j++)
            got[j] = *status_name(
                status_of(rows[i][0], endings[j], rows[i][1], strlen(rows[i][1]), false));
        expect(input, got, rows[i][2]);
        free(input);
    }
}

TEST(output_judges_what_it_drops)
{
    Output output = {.signs = &signs};
    Text kept = {0};
    char *padded = format("No Errors%*s\n", 10000, "but");
    output_feed(&output, BYTES("first chatter\n"));
    for (int i = 0; i < 20000; i++) {
        output_feed(&output, BYTES("chatter\n"));
        if (i == 10000)
            output_feed(&output, padded, strlen(padded));
    }
    output_feed(&output, BYTES("last chatter"));
    output_finish(&output);
    output_put(&output, &kept);
    assert_int_equal(output.verdicts, 0);
    assert_int_equal(output.strays, 1);
    assert_int_equal(output_dropped(&output), output.bytes - 2 * OUTPUT_KEPT_EACH_END);
    assert_true(starts_with(kept.data, "first") && ends_with(kept.data, "last chatter\n"));
    assert_non_null(strstr(kept.data, "bytes dropped"));
    free(padded);
    text_free(&kept);
    output_free(&output);
}

/* All that comes of the bytes, as a job's output and as its events. */
static char *describe_reads(const Text *bytes, size_t largest_read)
{
    Entry entry = {.name = "a"};
    Cases printed, piped;
    Output output = {.signs = &signs, .cases = &printed};
    Text got = {0};
    cases_init(&printed, 2);
    cases_init(&piped, 2);
    for (size_t at = 0, size; at < bytes->size; at += size) {
        size = largest_read ? 1 + random_below(largest_read) : bytes->size;
        size = size < bytes->size - at ? size : bytes->size - at;
        output_feed(&output, bytes->data + at, size);
        cases_feed(&piped, bytes->data + at, size);
    }
    output_finish(&output);
    Verdict verdict = judge(&entry, &(Ending){0}, &output, false);
    text_printf(&got, "%s %s %zu %zu\n", status_name(verdict.status), verdict.reason,
                json_array_size(printed.checks), json_array_size(piped.checks));
    output_put(&output, &got);
    free(verdict.reason);
    output_free(&output);
    cases_free(&printed);
    cases_free(&piped);
    return text_take(&got);
}

TEST(verdict_does_not_depend_on_reads)
{
    static const char event[] = EVENT_PREFIX "fail\t0\t9\tx\ta.c\trule\ttext\n";
    char *filler = format("%*s", 9000, "");
    const char *const pieces[] = {
        " No Errors\n", " No Errors",      " Test Skipped\n", "\n",   "\r\n",
        "chatter\n",    " Found 3 errors", "\u20AC",          filler, filler,
        event};
    for (int round = 0; round < 1000; round++) {
        Text bytes = {0};
        put_random(&bytes, pieces, COUNT(pieces), round % 2 ? 3 : 12);
        char *wanted = describe_reads(&bytes, 0);
        expect(text_string(&bytes), describe_reads(&bytes, (size_t)1 << random_below(15)), wanted);
        free(wanted);
        text_free(&bytes);
    }
    free(filler);
}

TEST(hang_reads_stacks)
{
    static const char *const rows[][2] = {
        {"TID 7:\n#0  0x7f01 poll\n#1  0x7f02\n#2  0x7f03 PMPI_Wait\n#3  0x7f04 MPI_Recv\n"
         "#4  0x5501 main\n",
         "<poll> <?\?> <PMPI_Wait> <MPI_Recv> <main> 3"},
        {"[New LWP 8]\n#0  spin (n=1) at a.c:3\n#1  0x7f01 in PMPI_Barrier () from libmpi.so\n",
         "<spin> <PMPI_Barrier> 1"},
        {"#0  0x7f01 in MPIR_Wait ()\n#", "<MPIR_Wait> <?\?> 2"},
        {"TID 7:\n#0  0x1 join\nTID 8:\n#0  0x2 poll\nTID 9:\n#0  0x3 spin\n#1  0x4 MPI_Wait\n",
         "<spin> <MPI_Wait> 1"},
        {"TID 7:\n#0  0x1 pause\n#1  0x2 main\nTID 8:\n#0  0x3 poll\n", "<pause> <main> 2"},
        {"ptrace: Operation not permitted.\n", "0"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        List frames = {0};
        Text got = {0};
        parse_stack(rows[i][0], &frames);
        put_each(&got, "", &frames);
        put_if(&got, true, "%zu", mpi_frame(&frames));
        expect(rows[i][0], text_take(&got), rows[i][1]);
        list_free(&frames);
    }
}

const struct CMUnitTest verdict_tests[] = {cmocka_unit_test(verdict_by_output),
                                           cmocka_unit_test(verdict_by_ending),
                                           cmocka_unit_test(output_judges_what_it_drops),
                                           cmocka_unit_test(verdict_does_not_depend_on_reads),
                                           cmocka_unit_test(hang_reads_stacks),
                                           {0}};
