#include "attempt.h"

/* Each unforeseen hang costs the whole time limit. */
enum { MAX_HANGS = 2, MAX_OUTPUT = 4 * OUTPUT_KEPT_EACH_END };

json_t *result_new(const Entry *entry, Status status, const char *reason)
{
    json_t *result = json_object();
    set_text(result, "id", entry->id);
    set_whole(result, "np", entry->np);
    result_set(result, status, copy_string(reason));
    set_seconds(result, "seconds", 0);
    set_text(result, "folder", entry->folder->name);
    set_text(result, "name", entry->name);
    set_member(result, "args", json_list(&entry->args));
    set_member(result, "env", json_list(&entry->env));
    set_whole(result, "asked_np", entry->asked_np);
    set_text(result, "setting", entry->setting);
    set_text(result, "xfail", entry->xfail);
    json_object_set_new(result, "checks", json_array());
    json_object_set_new(result, "output",
                        json_text(entry->build_output ? entry->build_output : ""));
    return result;
}

Status result_status(const json_t *result)
{
    Status status;
    return status_from_name(get_text(result, "status"), &status) ? status : STATUS_NOT_RUN;
}

void result_set(json_t *result, Status status, char *reason)
{
    set_text(result, "status", status_name(status));
    set_text(result, "reason", reason);
    free(reason);
}

void attempt_init(Attempt *attempt, const Entry *entry, const Library *library)
{
    *attempt = (Attempt){.entry = entry, .first_case = 1};
    cases_init(&attempt->cases, entry->np);
    for (size_t i = 0; i < library->defect_count; i++) {
        if (!defect_applies(&library->defects[i], entry))
            continue;
        attempt->defects = grown(attempt->defects, attempt->defect_count, sizeof(Defect *));
        attempt->defects[attempt->defect_count++] = &library->defects[i];
    }
}

char *attempt_known_cases(const Attempt *attempt)
{
    List globs = {0};
    for (size_t i = 0; i < attempt->defect_count; i++)
        if (attempt->defects[i]->outcomes & OUTCOME_WRONG)
            list_extend(&globs, &attempt->defects[i]->cases);
    char *joined = list_join(&globs, "|");
    list_free(&globs);
    return joined;
}

/* `which` is null for the entry as a whole. A defect with cases covers nothing outside them. */
static bool names(const Defect *defect, const Case *which)
{
    return which ? *which->name && list_matches(&defect->cases, which->name)
                 : defect->cases.count == 0;
}

static const Defect *find_defect(const Attempt *attempt, const Case *which, Outcome outcome)
{
    for (size_t i = 0; i < attempt->defect_count; i++)
        if ((attempt->defects[i]->outcomes & outcome) && names(attempt->defects[i], which))
            return attempt->defects[i];
    return NULL;
}

const Defect *attempt_expected_hang(const Attempt *attempt)
{
    const Defect *defect = find_defect(attempt, attempt->cases.current, OUTCOME_HANG);
    return defect ? defect : find_defect(attempt, NULL, OUTCOME_HANG);
}

bool attempt_crashed_as_known(const Attempt *attempt, const Output *output)
{
    const Case *current = attempt->cases.current;
    return output->crash && current && find_defect(attempt, current, OUTCOME_CRASH);
}

static bool is_unforeseen(const Attempt *attempt, const Case *which)
{
    return which->outcome && !find_defect(attempt, which, which->outcome);
}

static const Case *first_unforeseen(const Attempt *attempt)
{
    for (size_t i = 0; i < attempt->cases.count; i++)
        if (is_unforeseen(attempt, attempt->cases.items[i]))
            return attempt->cases.items[i];
    return NULL;
}

static Outcome outcome_of(Status status)
{
    return status == STATUS_TIMEOUT ? OUTCOME_HANG
           : status == STATUS_CRASH ? OUTCOME_CRASH
                                    : OUTCOME_WRONG;
}

static int severity(Status status)
{
    static const Status order[] = {STATUS_SKIP,  STATUS_PASS,    STATUS_FAIL,
                                   STATUS_CRASH, STATUS_TIMEOUT, STATUS_LAUNCH_ERROR};
    int i = 0;
    while (i + 1 < (int)COUNT(order) && order[i] != status)
        i++;
    return i;
}

/* Takes `reason`. Returns whether this is the worst so far. */
static bool worsen(Attempt *attempt, Status status, char *reason)
{
    if (attempt->reason && severity(status) <= severity(attempt->status)) {
        free(reason);
        return false;
    }
    free(attempt->reason);
    attempt->status = status;
    attempt->reason = reason;
    return true;
}

/* Whether the launch went wrong in its current case, rather than at large. Turns a failure into a
 * crash if the program never got as far as its verdict. */
static bool died_in_case(const Attempt *attempt, const Output *output, Verdict *verdict)
{
    const Case *current = attempt->cases.current;
    if (!current || !status_is_misbehaviour(verdict->status))
        return false;
    if (verdict->status != STATUS_FAIL || attempt->entry->rule != RULE_DEFAULT)
        return true;
    if (output->verdicts + output->skips > 0 || output->found_errors)
        return false;
    /* A launcher may end rank 0 before its verdict when another rank exits with its failure. */
    const Case *last = attempt->cases.items[attempt->cases.count - 1];
    if ((current->is_ending || last->is_ending) && first_unforeseen(attempt))
        return false;
    verdict->status = STATUS_CRASH;
    return true;
}

static void keep_output(Attempt *attempt, const Output *output)
{
    attempt->dropped_bytes +=
        attempt->output.size < MAX_OUTPUT ? output_dropped(output) : output->bytes;
    if (attempt->output.size >= MAX_OUTPUT || output->bytes == 0)
        return;
    if (attempt->launches > 1)
        text_printf(&attempt->output, "[started again at case %d]\n", attempt->first_case);
    output_put(output, &attempt->output);
}

bool attempt_absorb(Attempt *attempt, const Ending *ending, const Output *output,
                    const char *hang_report)
{
    Verdict verdict = judge(attempt->entry, ending, output, attempt->ignore_output);
    Case *current = attempt->cases.current;
    bool died = died_in_case(attempt, output, &verdict), foreseen = false;

    attempt->launches++;
    attempt->seconds += ending->seconds;
    attempt->cpu_seconds += ending->cpu_seconds;
    attempt->leftovers += ending->leftovers;
    if (died) {
        if (verdict.status == STATUS_TIMEOUT && attempt_crashed_as_known(attempt, output))
            verdict.status = STATUS_CRASH;
        current->outcome = outcome_of(verdict.status);
        foreseen = !is_unforeseen(attempt, current);
        attempt->hangs += !foreseen && verdict.status == STATUS_TIMEOUT;
        char *reason = format("[%s] %s", current->name, verdict.reason);
        free(verdict.reason);
        verdict = (Verdict){foreseen ? STATUS_PASS : verdict.status, reason};
    }
    /* A known crash does not explain errors that the program had counted. */
    if (foreseen && output->found_errors) {
        foreseen = false;
        verdict.status = STATUS_FAIL;
    }
    if (status_is_misbehaviour(verdict.status))
        attempt->outcomes |=
            outcome_of(verdict.status) | (output->found_errors ? OUTCOME_WRONG : 0);
    bool more = died && !current->is_ending && current->number >= attempt->first_case &&
                attempt->entry->rule == RULE_DEFAULT;
    bool given_up = attempt->hangs >= MAX_HANGS || (attempt->first_failure_only && !foreseen);

    /* The last words of known crashes must not crowd out what is new. */
    if (!foreseen || attempt->output.size < OUTPUT_KEPT_EACH_END / 4)
        keep_output(attempt, output);
    if (worsen(attempt, verdict.status, verdict.reason))
        attempt->ending = *ending;
    if (hang_report && *hang_report && !attempt->hang_report)
        attempt->hang_report = copy_string(hang_report);
    if (more && given_up)
        text_printf(&attempt->output, "[the cases after \"%s\" were not run]\n", current->name);
    if (!more || given_up)
        return false;
    attempt->first_case = current->number + 1;
    cases_begin_launch(&attempt->cases);
    return true;
}

static char *describe_failed_case(const Attempt *attempt, const Case *failed, size_t others)
{
    size_t i;
    json_t *check = NULL;
    Text reason = {0};
    if (*failed->name)
        text_printf(&reason, "[%s] ", failed->name);
    json_array_foreach (attempt->cases.checks, i, check)
        if (same(get_text(check, "case"), failed->name))
            break;
    text_put(&reason, i < json_array_size(attempt->cases.checks) ? get_text(check, "text")
                                                                 : attempt->reason);
    if (others > 0)
        text_printf(&reason, "; %zu more case%s failed", others, others == 1 ? "" : "s");
    return text_take(&reason);
}

static void add_known(json_t *known, const Defect *defect, const Case *which, Outcome outcome)
{
    json_t *item = json_object();
    set_text(item, "case", which ? which->name : NULL);
    set_text(item, "outcome", outcome_name(outcome));
    set_text(item, "rule", defect->rule);
    set_text(item, "what", defect->what);
    set_text(item, "passes", defect->passes);
    set_text(item, "ticket", defect->ticket);
    if (defect->intermittent)
        json_object_set_new(item, "intermittent", json_true());
    json_array_append_new(known, item);
}

static bool is_stale(const Attempt *attempt, const Defect *defect)
{
    bool passed = defect->cases.count == 0 && attempt->status == STATUS_PASS;
    for (size_t i = 0; i < attempt->cases.count; i++) {
        const Case *which = attempt->cases.items[i];
        if (names(defect, which) && which->outcome)
            return false;
        passed |= names(defect, which) && !which->skipped;
    }
    return passed && !defect->intermittent && !attempt->some_cases_only;
}

/* The status is only the worst of what happened, and defects of the whole entry must name it all.
 */
static const Defect *find_whole_defect(const Attempt *attempt)
{
    unsigned seen = attempt->outcomes;
    for (size_t i = 0; i < attempt->cases.count; i++)
        if (is_unforeseen(attempt, attempt->cases.items[i]))
            seen |= attempt->cases.items[i]->outcome;
    for (unsigned bit = OUTCOME_HANG; bit; bit >>= 1)
        if ((seen & bit) && !find_defect(attempt, NULL, (Outcome)bit))
            return NULL;
    return find_defect(attempt, NULL, outcome_of(attempt->status));
}

static void apply_marks(const Attempt *attempt, json_t *result, json_t *known)
{
    const char *ticket = attempt->entry->xfail;
    if (status_is_misbehaviour(attempt->status)) {
        const Defect *whole = find_whole_defect(attempt);
        if (whole)
            add_known(known, whole, NULL, outcome_of(attempt->status));
        if (whole || ticket)
            result_set(result, STATUS_KNOWN,
                       whole ? copy_string(whole->what)
                             : format("expected failure (xfail=%s): %s", ticket, attempt->reason));
        return;
    }
    if (attempt->status != STATUS_PASS)
        return;
    if (json_array_size(known) > 0)
        result_set(result, STATUS_KNOWN, copy_string(get_text(json_array_get(known, 0), "what")));
    else if (ticket)
        result_set(result, STATUS_UNEXPECTED_PASS,
                   format("unexpected pass: it is marked xfail=%s", ticket));
    for (size_t i = 0; i < attempt->defect_count; i++) {
        const Defect *defect = attempt->defects[i];
        if (is_stale(attempt, defect))
            result_set(result, STATUS_UNEXPECTED_PASS,
                       format("unexpected pass: the defect at %s:%d did not show",
                              defect->place.file, defect->place.line));
    }
}

static void advise_on_abort_code(const Attempt *attempt)
{
    int wanted = attempt->entry->abort_code, got = attempt->ending.exit_status;
    if (!wanted || got == wanted || attempt->status != STATUS_PASS)
        return;
    json_t *advice = json_object();
    char *text = format("exit status: expected %d, got %d", wanted, got);
    set_text(advice, "case", attempt->entry->name);
    set_text(advice, "file", attempt->entry->place.file);
    set_whole(advice, "line", attempt->entry->place.line);
    set_text(advice, "text", text);
    set_text(advice, "rule", "MPI-5.0 11.4.2: the error code should become the exit status");
    json_array_append_new(attempt->cases.advisories, advice);
    free(text);
}

static void add_details(const Attempt *attempt, json_t *result)
{
    const Cases *cases = &attempt->cases;
    const Ending *ending = &attempt->ending;
    set_seconds(result, "seconds", attempt->seconds);
    set_seconds(result, "cpu_seconds", attempt->cpu_seconds);
    if (!ending->timed_out) {
        set_whole(result, "exit_status", ending->exit_status);
        set_whole(result, "signal", ending_signal(ending));
    }
    set_whole(result, "leftovers", attempt->leftovers);
    set_whole(result, "launches", attempt->launches > 1 ? attempt->launches : 0);
    set_text(result, "output", text_string(&attempt->output));
    set_whole(result, "dropped_bytes", attempt->dropped_bytes);
    set_text(result, "hang", attempt->hang_report);
    set_member(result, "checks", json_incref(cases->checks));
    set_member(result, "notes", json_incref(cases->notes));
    set_member(result, "advisories", json_incref(cases->advisories));
    set_member(result, "skipped_cases", json_incref(cases->skips));
    cases_describe(cases, result);
    if (attempt->leftovers > 0)
        result_set(result, result_status(result),
                   format("%s; ended %d leftover process%s", get_text(result, "reason"),
                          attempt->leftovers, attempt->leftovers == 1 ? "" : "es"));
}

json_t *attempt_result(Attempt *attempt)
{
    json_t *known = json_array(), *failed = json_array(), *outcomes = json_array();
    long long cases_run = 0;
    for (size_t i = 0; i < attempt->cases.count; i++) {
        const Case *which = attempt->cases.items[i];
        const Defect *defect = find_defect(attempt, which, which->outcome);
        cases_run += *which->name && !which->is_ending && !which->skipped;
        if (defect) {
            add_known(known, defect, which, which->outcome);
        } else if (which->outcome) {
            json_array_append_new(failed, json_text(which->name));
            json_array_append_new(outcomes, json_string(outcome_name(which->outcome)));
        }
    }

    /* A failed check fails the entry even if the program went on to claim success. */
    const Case *first = first_unforeseen(attempt);
    char *reason = NULL;
    if (first && severity(attempt->status) <= severity(STATUS_FAIL)) {
        attempt->status = STATUS_FAIL;
        if (first->checks_kept > 0)
            reason = describe_failed_case(attempt, first, json_array_size(failed) - 1);
    } else if (attempt->status == STATUS_SKIP && json_array_size(known) > 0) {
        attempt->status = STATUS_PASS;
    } else if (attempt->status == STATUS_SKIP && json_array_size(attempt->cases.skips) > 0) {
        reason = copy_string(get_text(json_array_get(attempt->cases.skips, 0), "text"));
    }
    if (reason) {
        free(attempt->reason);
        attempt->reason = reason;
    }

    json_t *result = result_new(attempt->entry, attempt->status, attempt->reason);
    apply_marks(attempt, result, known);
    set_whole(result, "cases", cases_run);
    set_member(result, "failed_cases", failed);
    set_member(result, "failed_outcomes", outcomes);
    set_member(result, "known", known);
    advise_on_abort_code(attempt);
    add_details(attempt, result);
    return result;
}

void attempt_free(Attempt *attempt)
{
    free(attempt->defects);
    free(attempt->reason);
    free(attempt->hang_report);
    cases_free(&attempt->cases);
    text_free(&attempt->output);
    *attempt = (Attempt){0};
}
