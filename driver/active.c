#include "active.h"

#include "slurm.h"

#include <math.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

/* Seconds before a hang that a known defect foresees, in one case or anywhere, is taken as such. */
enum { KNOWN_CASE_HANG = 2, KNOWN_ENTRY_HANG = 15 };

/* Seconds that a launch on a cluster may wait for its turn. */
enum { LONGEST_WAIT = 1800 };

enum { MAX_LOST_LAUNCHES = 3 };

static long long seed_of(const Setup *setup, const Task *task)
{
    return setup->options.seed + task->entry->seed_offset + task->round;
}

Active *active_new(const Setup *setup, Task *task, unsigned aids, int lock)
{
    const Options *options = &setup->options;
    Active *active = zeroed(1, sizeof *active);
    *active = (Active){.task = task, .aids = aids, .lock = lock};
    attempt_init(&active->attempt, task->entry, &setup->library);
    active->attempt.ignore_output = options->ignore_output;
    active->attempt.some_cases_only =
        options->only_case || task->round > 0 || task->entry->seed_offset || task->entry->nodes > 1;
    active->attempt.first_failure_only = options->max_failures == 1;
    if (task->entry->fused)
        active->fused_verdict = format("%s: 0", task->entry->fused);
    return active;
}

/* The time limit runs from the first rank's start, so the launcher must not keep one of its own.
 * Other nodes have neither the job's private TMPDIR nor its pipe for events. */
static void adapt_to_cluster(Command *command)
{
    static const char *const shell[] = {"/bin/sh", "-c",
                                        "echo \"" START_MARK "$SLURM_STEP_ID\"; exec \"$@\"", "sh"};
    const char *tmp = getenv("TMPDIR");
    List argv = {0};
    for (size_t i = 0; i < command->argv.count; i++) {
        for (size_t k = 0; k < COUNT(shell) && i == command->launcher_words; k++)
            list_add(&argv, shell[k]);
        list_add(&argv, command->argv.items[i]);
    }
    list_free(&command->argv);
    command->argv = argv;
    list_take(&command->env, format("MPIEXEC_TIMEOUT=%d", MAX_SECONDS));
    list_take(&command->env, format("TMPDIR=%s", tmp && *tmp ? tmp : "/tmp"));
    list_add(&command->env, "MPITEST_EVENTS=/dev/null/output");
}

bool active_launch(const Setup *setup, Active *active)
{
    const Entry *entry = active->task->entry;
    Command command;
    launch_command_at(setup, entry, &active->task->spot, active->aids, seed_of(setup, active->task),
                      &command);
    if (!active->command_text)
        active->command_text = command_text(&command);

    /* In front, so that the entry's own settings win; and not for a later repeat by hand. */
    if (active->aids & AID_QUICK) {
        List env = {0};
        list_extend(&env, &setup->topology_env);
        list_extend(&env, &command.env);
        list_free(&command.env);
        command.env = env;
    }
    active->waiting = active->task->spot.count > 0;
    if (active->waiting)
        adapt_to_cluster(&command);
    char *known = attempt_known_cases(&active->attempt);
    list_take(&command.env, format("MPITEST_ENTRY=%s", entry->id));
    list_take(&command.env, format("MPITEST_KNOWN=%s", known));
    list_take(&command.env, format("MPITEST_FIRST_CASE=%d", active->attempt.first_case));
    free(known);

    output_free(&active->output);
    active->output = (Output){.signs = &setup->library.signs,
                              .harmless = &setup->options.harmless,
                              .cases = &active->attempt.cases,
                              .fused_verdict = active->fused_verdict};
    active->job = job_start(&command, entry_time_limit(&setup->options, entry), &active->output);
    command_free(&command);
    if (!active->job)
        return false;
    active->job->owner = active;
    active->timed_case = NULL;
    active_adjust_deadline(setup, active);
    return true;
}

void active_adjust_deadline(const Setup *setup, Active *active)
{
    const Entry *entry = active->task->entry;
    const Case *current = active->attempt.cases.current;
    Job *job = active->job;
    if (active->output.lost)
        job_cancel(job);
    if (job->stopping)
        return;
    double factor = fmax(1, setup->options.time_factor);
    if (attempt_crashed_as_known(&active->attempt, &active->output)) {
        job->explain_hang = false;
        job->deadline = fmin(job->deadline, now() + KNOWN_CASE_HANG * factor);
        active->timed_case = NULL;
        return;
    }
    if (current && current == active->timed_case)
        return;
    if (active->waiting && active->output.ranks_started == 0) {
        job->deadline = job->started + LONGEST_WAIT;
        return;
    }
    if (active->waiting) {
        active->waiting = false;
        job->waited = now() - job->started;
        job->started += job->waited;
    }
    const Defect *hang = attempt_expected_hang(&active->attempt);
    active->timed_case = current;
    job->explain_hang = !hang && entry->rule != RULE_TIMEOUT;
    job->deadline = job->started + entry_time_limit(&setup->options, entry);
    if (hang)
        job->deadline =
            fmin(job->deadline, hang->cases.count ? now() + KNOWN_CASE_HANG * factor
                                                  : job->started + KNOWN_ENTRY_HANG * factor);
}

char *active_end_step(const Active *active)
{
    const Output *output = &active->output;
    const Job *job = active->job;
    if (job->stopping && output->has_step)
        slurm_cancel_step(output->step);
    if (output->lost)
        return format("the cluster failed: %s", output->lost);
    if (active->task->spot.count > 0 && output->ranks_started < active->task->entry->np &&
        job->ending.timed_out && !job->cancelled)
        return format("the cluster failed: only %lld of %d ranks started in time",
                      output->ranks_started, active->task->entry->np);
    return NULL;
}

/* Hydra passes on the end of standard input without asking whether the job is still there. A job
 * that never calls MPI_Init need not be, and mpiexec then dies with the output and the status. */
static bool launcher_was_outrun(const Setup *setup, const Active *active)
{
    const Output *output = &active->output;
    return setup->library.dies_if_outrun && !setup->options.singleton &&
           active->job->ending.signal == SIGPIPE && !output->found_errors && !output->crash;
}

bool active_absorb(const Setup *setup, Active *active)
{
    /* The checks that failed in that launch still count. */
    if (launcher_was_outrun(setup, active) && active->lost_launches++ < MAX_LOST_LAUNCHES) {
        text_put(&active->attempt.output, "[the launcher died of a broken pipe; launched again]\n");
        cases_begin_launch(&active->attempt.cases);
        return true;
    }
    /* The ranks came and went between two looks, so all the time that was seen was waiting. */
    if (active->waiting && active->output.ranks_started > 0)
        active->job->ending.seconds = 0;
    return attempt_absorb(&active->attempt, &active->job->ending, &active->output,
                          text_string(&active->job->hang_report));
}

json_t *active_result(const Setup *setup, Active *active)
{
    const Entry *entry = active->task->entry;
    json_t *result = attempt_result(&active->attempt);
    bool alone = !active->had_company && setup->library.parallel_env.count == 0;
    List aids = {0};
    aid_names(active->aids & ~(alone ? (unsigned)AID_PARALLEL : 0), &aids);
    set_text(result, "command", active->command_text);
    set_whole(result, "limit", (long long)entry_time_limit(&setup->options, entry));
    set_member(result, "aids", json_list(&aids));
    list_free(&aids);
    if (active->task->spot.count > 0) {
        char *hosts = spot_text(&setup->cluster, &active->task->spot, true);
        List nodes = {0};
        list_split(&nodes, hosts, ",");
        set_text(result, "placement", placement_name(entry->placement));
        set_member(result, "nodes", json_list(&nodes));
        list_free(&nodes);
        free(hosts);
    }
    if (entry->seeded)
        json_object_set_new(result, "seed", json_integer(seed_of(setup, active->task)));
    if (entry->rule == RULE_BENCH)
        json_object_set_new(result, "bench", json_true());
    if (result_status(result) != STATUS_PASS) {
        char date[32];
        time_t ended = time(NULL);
        struct tm local;
        strftime(date, sizeof date, "%a %b %e %H:%M:%S %Y", localtime_r(&ended, &local));
        set_text(result, "date", date);
    }
    return result;
}

void active_free(Active *active)
{
    if (active->lock >= 0)
        close(active->lock);
    output_free(&active->output);
    attempt_free(&active->attempt);
    free(active->command_text);
    free(active->fused_verdict);
    free(active);
}
