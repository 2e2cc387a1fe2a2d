#include "verdict.h"

enum { SHELL_CANNOT_RUN = 126, SHELL_NOT_FOUND = 127, LAST_SIGNAL = 31 };

int ending_signal(const Ending *ending)
{
    int passed_on = ending->exit_status - EXIT_SIGNALLED;
    return ending->signal                              ? ending->signal
           : passed_on > 0 && passed_on <= LAST_SIGNAL ? passed_on
                                                       : 0;
}

static bool ended_badly(const Ending *ending)
{
    return ending->exit_status != 0 || ending->signal != 0;
}

static void describe_ending(const Entry *entry, const Ending *ending, Text *reason)
{
    int signal = ending_signal(ending);
    text_separate(reason, "; ");
    if (signal)
        text_printf(reason, "Program %s exited with signal %d (%s)", entry->name, signal,
                    strsignal(signal));
    if (signal && ending->exit_status)
        text_printf(reason, ", status %d", ending->exit_status);
    if (!signal)
        text_printf(reason, "Program %s exited with %sstatus %d", entry->name,
                    ending->exit_status ? "non-zero " : "", ending->exit_status);
}

/* A case shows that the program was started. */
static bool ended_within_case(const Output *output)
{
    return output->cases && output->cases->current && output->verdicts == 0;
}

/* The standard requires no status of an abort. */
static bool aborted_with_status_0(const Entry *entry, const Ending *ending, const Output *output)
{
    return entry->abort_code && !entry->exit_status && !ended_badly(ending) &&
           ended_within_case(output);
}

static void check_status(const Entry *entry, const Ending *ending, const Output *output,
                         Text *faults)
{
    bool must_fail = entry->rule == RULE_STATUS || entry->rule == RULE_ERR_FATAL ||
                     entry->rule == RULE_STATUS_NO_ERRORS;
    if (entry->any_status && !entry->exit_status) {
        if (!ended_within_case(output)) {
            describe_ending(entry, ending, faults);
            text_put(faults, ", but should have aborted in a case");
        }
        return;
    }
    if (entry->exit_status ? ending->exit_status == entry->exit_status
                           : ended_badly(ending) == must_fail)
        return;
    if (aborted_with_status_0(entry, ending, output))
        return;
    describe_ending(entry, ending, faults);
    if (entry->exit_status)
        text_printf(faults, ", expected status %d", entry->exit_status);
    else if (must_fail)
        text_put(faults, ", but should have failed");
    if (output->crash)
        text_printf(faults, ": %s", output->crash);
}

static void check_lines(const Entry *entry, const Output *output, bool ignore_output, Text *faults)
{
    const char *unexpected = ignore_output ? NULL : output->first_stray;
    if (entry->rule == RULE_DEFAULT && output->first_warning)
        unexpected = output->first_warning;

    if (output->verdicts + output->skips == 0 && !output->found_errors) {
        text_separate(faults, "; ");
        text_printf(faults, "Program %s exited without No Errors", entry->name);
    }
    if (output->verdicts > 1) {
        text_separate(faults, "; ");
        text_printf(faults,
                    "No Errors was printed %lld times: the ranks may have started as separate "
                    "singletons, as under the launcher of another MPI library",
                    output->verdicts);
    }
    if (unexpected) {
        text_separate(faults, "; ");
        text_printf(faults, "Unexpected output in %s: %s", entry->name, unexpected);
    }
}

static bool needs_verdict_line(const Entry *entry)
{
    return (entry->rule == RULE_DEFAULT && !entry->exit_status) ||
           entry->rule == RULE_ALLOW_WARNINGS || entry->rule == RULE_STATUS_NO_ERRORS;
}

static Verdict judge_finished(const Entry *entry, const Ending *ending, const Output *output,
                              bool ignore_output)
{
    Text faults = {0};
    /* A test that cannot run here has no error to provoke, either. */
    if (output->skips == 0 || ended_badly(ending))
        check_status(entry, ending, output, &faults);
    if (output->found_errors) {
        text_separate(&faults, "; ");
        text_put(&faults, output->found_errors);
    }
    if (needs_verdict_line(entry))
        check_lines(entry, output, ignore_output, &faults);

    if (faults.size > 0) {
        bool crashed = ending_signal(ending) || (ended_badly(ending) && output->crash);
        return (Verdict){crashed ? STATUS_CRASH : STATUS_FAIL, text_take(&faults)};
    }
    if (output->skips > 0)
        return (Verdict){STATUS_SKIP, copy_string(output->skip_reason ? output->skip_reason
                                                                      : "missing feature")};
    Text reason = {0};
    if (ended_badly(ending)) {
        describe_ending(entry, ending, &reason);
        text_put(&reason, ", as expected");
    } else {
        text_put(&reason, output->verdicts ? "No Errors" : "exited with status 0");
    }
    return (Verdict){STATUS_PASS, text_take(&reason)};
}

Verdict judge(const Entry *entry, const Ending *ending, const Output *output, bool ignore_output)
{
    bool reached_verdict = output->verdicts + output->skips > 0 || output->found_errors;
    bool failed_early = ended_badly(ending) && !reached_verdict;

    if (ending->start_error)
        return (Verdict){STATUS_LAUNCH_ERROR,
                         format("Cannot start %s: %s", entry->name, strerror(ending->start_error))};
    if (ending->timed_out || (ended_badly(ending) && output->timeout)) {
        if (entry->rule == RULE_TIMEOUT && !output->found_errors)
            return (Verdict){STATUS_PASS, copy_string("ran out its time limit, as expected")};
        return (Verdict){STATUS_TIMEOUT,
                         format("Program %s timed out after %g s%s", entry->name, ending->limit,
                                reached_verdict ? ", having printed its verdict" : "")};
    }
    if (failed_early && output->launch_error)
        return (Verdict){STATUS_LAUNCH_ERROR, format("The launcher did not start %s: %s",
                                                     entry->name, output->launch_error)};
    if (failed_early && ending->exit_status != entry->exit_status &&
        (ending->exit_status == SHELL_CANNOT_RUN || ending->exit_status == SHELL_NOT_FOUND))
        return (Verdict){STATUS_LAUNCH_ERROR,
                         format("Program %s could not be run (status %d): %s", entry->name,
                                ending->exit_status,
                                output->first_stray ? output->first_stray : "no output")};
    if (entry->rule == RULE_TIMEOUT) {
        Text reason = {0};
        describe_ending(entry, ending, &reason);
        text_put(&reason, ", but should have run out its time limit");
        return (Verdict){STATUS_FAIL, text_take(&reason)};
    }
    return judge_finished(entry, ending, output, ignore_output);
}
