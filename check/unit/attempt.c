/* Launches against known defects. A script says what a program of two ranks does, in words:
 *
 *   a b c     announces case 1, 2 or 3          end    announces MPI_Finalize, as case 4
 *   late      one rank announces case 4, "late", after MPI_Finalize
 *   fail      a check fails                     skip   the case is skipped
 *   ok, found, skipped, stray                   prints that kind of line
 *   0, 1, segv, hang                            ends the launch so
 *
 * Further words speak to the attempt: --case and --max-failures=1 are those options, "known?" asks
 * for MPITEST_KNOWN, and "hang?" whether a hang is expected here.
 */
#include "unit.h"

#include "attempt.h"

typedef struct {
    const char *defect, *script, *wanted;
} Row;

static const char *const printed[][2] = {{"ok", " No Errors\n"},
                                         {"found", " Found 1 errors\n"},
                                         {"skipped", " Test Skipped\n"},
                                         {"stray", "stray\n"}};
static const struct {
    const char *word;
    Ending ending;
} endings[] = {
    {"0", {0}}, {"1", {.exit_status = 1}}, {"segv", {.signal = 11}}, {"hang", {.timed_out = true}}};

static void send_event(Cases *cases, const char *kind, int number, const char *name,
                       const char *text)
{
    char *line = format(EVENT_PREFIX "%s\t0\t%d\t%s\ta.c\trule\t%s\n", kind, number, name, text);
    cases_feed(cases, line, strlen(line));
    free(line);
}

/* Returns the ending that the word stands for, if any. */
static const Ending *act(const char *word, Cases *cases, Output *output)
{
    if (strlen(word) == 1 && *word >= 'a')
        send_event(cases, "case", *word - 'a' + 1, word, "");
    else if (same(word, "end"))
        send_event(cases, "end", 4, "MPI_Finalize", "");
    else if (same(word, "late"))
        send_event(cases, "case", 4, word, "finalized");
    else if (same(word, "fail") || same(word, "skip"))
        send_event(cases, word, 9, cases->current ? cases->current->name : "", "why");
    for (size_t i = 0; i < COUNT(printed); i++)
        if (same(word, printed[i][0]))
            output_feed(output, printed[i][1], strlen(printed[i][1]));
    for (size_t i = 0; i < COUNT(endings); i++)
        if (same(word, endings[i].word))
            return &endings[i].ending;
    return NULL;
}

static void address(const char *word, Attempt *attempt, Text *answers)
{
    char *known = attempt_known_cases(attempt);
    attempt->some_cases_only |= same(word, "--case");
    attempt->first_failure_only |= same(word, "--max-failures=1");
    put_if(answers, same(word, "known?"), "<%s>", known);
    put_if(answers, same(word, "hang?"), "%s", attempt_expected_hang(attempt) ? "yes" : "no");
    free(known);
}

/* The cases at which it is launched again, its status, its failed cases, and any advice. */
static char *describe_attempt(const Entry *entry, const Library *library, const char *script)
{
    Attempt attempt;
    Output output = {0};
    List words = {0}, failed = {0};
    Text got = {0};
    attempt_init(&attempt, entry, library);
    list_split(&words, script, " ");
    for (size_t i = 0; i < words.count; i++) {
        const Ending *ending = act(words.items[i], &attempt.cases, &output);
        address(words.items[i], &attempt, &got);
        if (!ending)
            continue;
        output.cases = &attempt.cases;
        if (attempt_absorb(&attempt, ending, &output, NULL))
            put_if(&got, true, "%d", attempt.first_case);
        output_free(&output);
    }
    json_t *result = attempt_result(&attempt);
    get_list(result, "failed_cases", &failed);
    put_if(&got, true, "%s", get_text(result, "status"));
    put_each(&got, "", &failed);
    put_if(&got, json_array_size(json_object_get(result, "advisories")) > 0, "advisory");
    json_decref(result);
    list_free(&failed);
    list_free(&words);
    attempt_free(&attempt);
    return text_take(&got);
}

static void check_rows(const char *line, const Row *rows, size_t count)
{
    for (const Row *row = rows; row < rows + count; row++) {
        Problems problems = {0};
        Catalogue catalogue = {0};
        Library library;
        Entry entry = entry_from(line);
        char *conf = format("[library]\nversion-after = v\n[%s]\ntest = rma/a\nwhat = w\n%s",
                            *row->defect ? "defect" : "launch", row->defect);
        char *input = format("%s\n%s", row->script, row->defect);
        catalogue_add(&catalogue, "toy.conf", conf, &problems);
        assert_int_equal(problems.errors, 0);
        library_from_probe(&catalogue, "v1", &library);
        expect(input, describe_attempt(&entry, &library, row->script), row->wanted);
        library_free(&library);
        catalogue_free(&catalogue);
        entry_free(&entry);
        free(input);
        free(conf);
    }
}

TEST(attempt_blames_a_case_and_goes_on)
{
    static const Row rows[] = {
        {"", "a b end ok 0", "pass"},
        {"", "a skip end skipped 0", "skip"},
        {"", "a fail b end found 1", "fail <a>"},
        {"", "a fail b end ok 0", "fail <a>"},
        {"", "a fail b end skipped 0", "fail <a>"},
        {"", "fail a end ok 0", "fail <>"},
        {"", "a fail end 1", "fail <a>"},
        {"", "segv", "crash"},
        {"", "a segv b fail c end found 1", "2 crash <a> <b>"},
        {"", "a b 0 c end ok 0", "3 crash <b>"},
        {"", "a b c 1 end skipped 0", "4 crash <c>"},
        {"", "a hang b segv c end ok 0", "2 3 timeout <a> <b>"},
        {"", "a hang b hang", "2 timeout <a> <b>"},
        {"", "--max-failures=1 a segv", "crash <a>"},
        {"", "a segv a segv", "2 crash <a>"},
        {"", "a end ok segv", "crash <MPI_Finalize>"},
        {"", "a late segv", "2 crash <a>"},
        {"", "a late late segv", "5 crash <late>"},
    };
    check_rows("a 2", rows, COUNT(rows));
}

TEST(attempt_known_case_hides_nothing_else)
{
    static const char wrong[] = "case = b\noutcome = wrong", crash[] = "case = b\noutcome = crash",
                      at_end[] = "case = MPI_Finalize\noutcome = crash";
    static const Row rows[] = {
        {wrong, "a b fail c end ok 0", "known"},
        {wrong, "a b fail c fail end found 1", "fail <c>"},
        {wrong, "a b fail stray end ok 0", "fail"},
        {wrong, "a b fail end ok 1", "fail"},
        {wrong, "a b fail end found 0", "fail"},
        {wrong, "a b fail segv c end ok 0", "3 crash <b>"},
        {wrong, "a b fail end hang", "timeout <MPI_Finalize>"},
        {"case = *\noutcome = wrong crash", "fail a fail end ok 0", "fail <>"},
        {"case = *\noutcome = wrong crash", "segv", "crash"},
        {crash, "a b segv c end ok 0", "3 known"},
        {crash, "a b segv end skipped 0", "3 known"},
        /* A call that fails reports that and aborts. */
        {crash, "a b fail 1 c end ok 0", "3 known"},
        {crash, "a b fail c end found 1", "fail <b>"},
        {crash, "a fail b segv c end ok 0", "3 fail <a>"},
        {crash, "a b segv c fail end found 1", "3 fail <c>"},
        {crash, "a b segv segv", "3 crash"},
        {crash, "a b hang c end ok 0", "3 timeout <b>"},
        {crash, "a b found segv end skipped 0", "3 fail"},
        {crash, "--max-failures=1 a b segv c end ok 0", "3 known"},
        {crash, "known? a b hang? segv end ok 0", "<> no 3 known"},
        {"case = b\ncase = c*\noutcome = wrong hang", "known? hang? a hang? b hang? fail end ok 0",
         "<b|c*> no no yes known"},
        {at_end, "a end segv", "known"},
        {at_end, "a fail end segv", "fail <a>"},
        {at_end, "a end found segv", "fail"},
        {"case = ?\noutcome = hang", "a hang b hang c hang end skipped 0", "2 3 4 known"},
        {"case = b\noutcome = wrong\nranks = 3+", "a b fail end found 1", "fail <b>"},
    };
    check_rows("a 2", rows, COUNT(rows));
}

TEST(attempt_known_entry_hides_no_other_outcome)
{
    static const Row rows[] = {
        {"outcome = crash", "segv", "known"},
        {"outcome = crash", "hang", "timeout"},
        {"outcome = crash", "found 1", "fail"},
        {"outcome = wrong", "found 1", "known"},
        {"outcome = hang", "hang? a hang? end hang", "yes yes known <MPI_Finalize>"},
        {"outcome = wrong", "segv", "crash"},
        {"outcome = crash", "a fail b segv end skipped 0", "3 crash <a> <b>"},
        {"outcome = crash", "found segv", "crash"},
        {"outcome = crash", "a segv b stray end ok 0", "2 crash <a>"},
        {"outcome = hang", "a segv b hang end skipped 0", "2 3 timeout <a> <b>"},
        {"outcome = wrong crash", "a fail b segv end skipped 0", "3 known <a> <b>"},
    };
    check_rows("a 2", rows, COUNT(rows));
}

TEST(attempt_notices_stale_marks)
{
    static const Row defects[] = {
        {"case = b\noutcome = wrong", "a b end ok 0", "unexpected-pass"},
        {"case = b\noutcome = wrong", "a b skip end ok 0", "pass"},
        {"case = b\noutcome = wrong", "--case b end ok 0", "pass"},
        {"case = b\noutcome = wrong", "a fail b end found 1", "fail <a>"},
        {"case = b\noutcome = wrong\nintermittent = yes", "a b end ok 0", "pass"},
        {"case = ?\noutcome = wrong", "a b fail end ok 0", "known"},
        {"outcome = crash", "ok 0", "unexpected-pass"},
    };
    static const Row tickets[] = {
        {"", "ok 0", "unexpected-pass"}, {"", "found 1", "known"}, {"", "skipped 0", "skip"}};
    check_rows("a 2", defects, COUNT(defects));
    check_rows("a 2 xfail=t", tickets, COUNT(tickets));
}

TEST(attempt_expected_exit_hides_no_failed_check)
{
    static const Row rows[] = {{"", "a 1", "pass"}, {"", "a fail 1", "fail <a>"}};
    check_rows("a 2 resultTest=TestErrFatal", rows, COUNT(rows));
    check_rows("a 2 status:1", rows, COUNT(rows));
}

TEST(attempt_demands_only_a_promised_abort_code)
{
    static const Row promised[] = {{"", "a 1", "pass"}, {"", "a 0", "fail <a>"}},
                     promised_other[] = {{"", "a 1", "fail <a>"}};
    static const Row hoped[] = {
        {"", "a 1", "pass"},          {"", "a 0", "pass advisory"}, {"", "0", "fail"},
        {"", "a fail 0", "fail <a>"}, {"", "a ok 0", "fail <a>"},   {"", "a hang", "timeout <a>"},
    };
    static const Row hoped_other[] = {{"", "a 1", "pass advisory"}},
                     without[] = {{"", "a 0", "fail <a>"}};
    /* A launcher's promise gives the entry its status: word. */
    check_rows("a 2 resultTest=TestErrFatal abort-code:1 status:1", promised, COUNT(promised));
    check_rows("a 2 resultTest=TestErrFatal abort-code:7 status:7", promised_other,
               COUNT(promised_other));
    check_rows("a 2 resultTest=TestErrFatal abort-code:1", hoped, COUNT(hoped));
    check_rows("a 2 resultTest=TestErrFatal abort-code:7", hoped_other, COUNT(hoped_other));
    check_rows("a 2 resultTest=TestErrFatal", without, COUNT(without));
}

TEST(attempt_takes_any_status_for_abort_code_0)
{
    static const Row rows[] = {
        {"", "a 0", "pass"},        {"", "a 1", "pass"},           {"", "0", "fail"},
        {"", "1", "fail"},          {"", "a fail 0", "fail <a>"},  {"", "a ok 0", "fail <a>"},
        {"", "a ok 1", "fail <a>"}, {"", "a hang", "timeout <a>"},
    };
    check_rows("a 2 resultTest=TestErrFatal abort-code:0", rows, COUNT(rows));
}

TEST(cases_keep_a_failure_behind_a_flood)
{
    Cases cases;
    cases_init(&cases, 2);
    for (int i = 0; i < 1000; i++) {
        send_event(&cases, "fail", 9, "flood", "");
        send_event(&cases, "advice", 9, "flood", "");
    }
    cases_feed(&cases, BYTES(EVENT_PREFIX "fail\t0\t9\ttorn\n\nnonsense\n"));
    send_event(&cases, "fail", 10, "next", "why");
    assert_int_equal(cases.count, 2);
    assert_int_equal(cases.items[1]->outcome, OUTCOME_WRONG);
    assert_int_equal(json_array_size(cases.advisories), 1);
    assert_in_range(json_array_size(cases.checks), 2, 20);
    json_t *last = json_array_get(cases.checks, json_array_size(cases.checks) - 1);
    expect("the last check", json_dumps(last, JSON_COMPACT | JSON_SORT_KEYS),
           "{\"case\":\"next\",\"file\":\"a.c\",\"line\":10,\"rank\":0,\"rule\":\"rule\","
           "\"text\":\"why\"}");
    cases_free(&cases);
}

const struct CMUnitTest attempt_tests[] = {
    cmocka_unit_test(attempt_blames_a_case_and_goes_on),
    cmocka_unit_test(attempt_known_case_hides_nothing_else),
    cmocka_unit_test(attempt_known_entry_hides_no_other_outcome),
    cmocka_unit_test(attempt_notices_stale_marks),
    cmocka_unit_test(attempt_expected_exit_hides_no_failed_check),
    cmocka_unit_test(attempt_demands_only_a_promised_abort_code),
    cmocka_unit_test(attempt_takes_any_status_for_abort_code_0),
    cmocka_unit_test(cases_keep_a_failure_behind_a_flood),
    {0}};
