#include "run.h"

#include "active.h"
#include "console.h"
#include "machine.h"
#include "path.h"
#include "process.h"
#include "sharing.h"

#include <errno.h>
#include <limits.h>
#include <math.h>

/* MPICH's driver gives up when most entries run out long limits. */
enum { SEVERE_TO_GIVE_UP = 5, SEVERE_LIMIT = 60 };
/* An entry that needs this share of its limit gets cores of its own. */
static const double risky_share = 0.25;
/* So does one with a process that has computed for longer than any launch: its ranks would wait for
 * each other behind those of other jobs, and lose more than the overlap gains. */
static const double computing_seconds = 0.5;
/* Nothing signals that another driver has released a lock. */
static const double lock_retry_seconds = 0.2;

typedef struct {
    const Setup *setup;
    Recorder *recorder;
    Console console;
    Plan plan;
    Sharing sharing;
    Active *active[MAX_JOBS];
    unsigned long looks;
    double wake_at, soak_until, work, work_done;
    long launched, failures, severe;
    bool lost;         /* the cluster has failed a launch */
    char *stop_reason; /* once set, nothing more is started */
} Run;

/* Takes `reason`. */
static void stop(Run *run, char *reason)
{
    if (run->stop_reason)
        free(reason);
    else
        run->stop_reason = reason;
}

static bool runs_alone(const Entry *entry)
{
    return entry->alone || entry->rule == RULE_BENCH;
}

static double weight(const Task *task)
{
    return task->expected > 0 ? task->expected : 1;
}

/* Takes `result`. */
static void record(Run *run, Task *task, json_t *result)
{
    const Options *options = &run->setup->options;
    Status status = result_status(result);
    if (run->sharing.folders[task->entry->folder->number].written && !entry_is_native(task->entry))
        json_object_set_new(result, "folder_written", json_true());
    if (!recorder_add(run->recorder, result))
        stop(run, copy_string("the record cannot be written"));
    if (status != STATUS_NOT_RUN || !run->stop_reason)
        console_result(&run->console, result);

    run->work_done += weight(task);
    run->launched += *get_text(result, "command") != '\0';
    run->failures += !status_is_green(status);
    run->severe += status == STATUS_TIMEOUT && get_whole(result, "limit") > SEVERE_LIMIT;
    if (options->max_failures && run->failures >= options->max_failures)
        stop(run, format("stopped after %ld failures", run->failures));
    if (run->severe >= SEVERE_TO_GIVE_UP && 2 * run->severe > run->launched)
        stop(run, format("stopped after %ld of %ld entries timed out", run->severe, run->launched));
    json_decref(result);
    json_decref(task->earlier);
    task->earlier = NULL;
}

/* For a task that will not run, or not run again. */
static void abandon(Run *run, Task *task, const char *why)
{
    json_t *result = json_incref(task->earlier);
    if (task->confirming)
        result_set(
            result, result_status(result),
            format("%s; not confirmed without speed aids: %s", get_text(result, "reason"), why));
    if (result)
        tally_add(&task->tally, &run->setup->options, result);
    result = tally_result(&task->tally, &run->setup->options);
    record(run, task, result ? result : result_new(task->entry, STATUS_NOT_RUN, why));
}

static void check_stop_files(Run *run)
{
    const char *chosen = run->setup->options.stop_file;
    const char *names[] = {chosen ? chosen : ".stopfile", chosen ? NULL : ".stoptest"};
    for (size_t i = 0; i < COUNT(names) && names[i]; i++)
        if (path_exists(names[i]))
            stop(run, format("the stop file %s exists", names[i]));
}

static void launch(Run *run, Active *active);

static void start(Run *run, Task *task, int lock)
{
    unsigned aids = task->confirming ? 0 : possible_aids(run->setup);
    if (task->alone)
        aids &= ~(unsigned)(AID_PARALLEL | AID_QUICK);
    if (!plan_is_crowded(&run->plan, task))
        aids &= ~(unsigned)AID_YIELD;

    Active *active = active_new(run->setup, task, aids, lock);
    for (int i = 0; i < run->plan.jobs; i++) {
        Active *other = run->active[i];
        active->had_company = other->had_company = true;
        if (other->task->entry->folder == task->entry->folder && !entry_is_native(task->entry) &&
            !entry_is_native(other->task->entry))
            active->shared_folder = other->shared_folder = true;
    }
    run->active[run->plan.jobs] = active;
    plan_start(&run->plan, task);
    sharing_enter(&run->sharing, task->entry);
    launch(run, active);
}

static void release(Run *run, Active *active)
{
    int i = 0;
    while (run->active[i] != active)
        i++;
    run->active[i] = run->active[run->plan.jobs - 1];
    plan_finish(&run->plan, active->task);
    sharing_leave(&run->sharing, active->task->entry);
    active_free(active);
}

static void launch(Run *run, Active *active)
{
    Task *task = active->task;
    if (active_launch(run->setup, active)) {
        console_launch(&run->console, active->command_text);
        return;
    }
    release(run, active);
    stop(run, copy_string("no process could be started"));
    abandon(run, task, run->stop_reason);
}

/* Whether the task can start now. Sets `lock` to what it then holds. */
static bool is_ready(Run *run, const Task *task, int *lock)
{
    const Entry *entry = task->entry;
    const SharedFolder *folder = &run->sharing.folders[entry->folder->number];
    double opens_at = sharing_opens_at(&run->sharing, entry);
    bool exclusive, overtakes = folder->written && folder->skipped_in == run->looks;
    if (!plan_fits(&run->plan, task) || (overtakes && !entry_is_native(entry)))
        return false;
    if (opens_at > now()) {
        run->wake_at = fmin(run->wake_at, opens_at);
        return false;
    }
    const char *name = entry_lock(run->setup, entry, &exclusive);
    *lock = name ? try_lock(name, exclusive) : -1;
    if (name && *lock == LOCK_FAILED)
        stop(run, format("cannot take the lock %s: %s", name, strerror(errno)));
    if (name && *lock == LOCK_BUSY)
        run->wake_at = fmin(run->wake_at, now() + lock_retry_seconds);
    return !name || *lock >= 0;
}

static void start_what_fits(Run *run)
{
    Plan *plan = &run->plan;
    Task *before = NULL, *task = plan->first;
    run->looks++;
    sharing_update(&run->sharing);
    for (int skipped = 0; task && skipped < LOOK_AHEAD && plan->jobs < plan->max_jobs;) {
        int lock;
        if (task->round > 0 && task->earlier && !task->confirming && now() >= run->soak_until) {
            abandon(run, plan_take(plan, before), "");
        } else if (is_ready(run, task, &lock)) {
            start(run, plan_take(plan, before), lock);
        } else if (task->confirming) {
            /* It waits for the others to end, so no more may start. */
            return;
        } else {
            run->sharing.folders[task->entry->folder->number].skipped_in = run->looks;
            before = task;
            skipped++;
        }
        if (run->stop_reason)
            return;
        task = before ? before->next : plan->first;
    }
}

/* A run without aids has the last word, but a pass after a failure is no clean pass. The exception
 * is a test that ran ahead of the one that writes its input. */
static void confirm(const Run *run, const Task *task, json_t *result)
{
    if (json_object_get(task->earlier, "shared_folder") &&
        run->sharing.folders[task->entry->folder->number].written)
        return;
    json_object_set(result, "with_aids", task->earlier);
    if (status_is_green(result_status(result)))
        result_set(result, STATUS_FLAKY,
                   format("passed alone, but failed with speed aids: %s",
                          get_text(task->earlier, "reason")));
}

static void run_again(Run *run, Task *task, json_t *result)
{
    json_decref(task->earlier);
    task->earlier = result;
    if (task->confirming)
        plan_push_front(&run->plan, task);
    else
        plan_push_back(&run->plan, task);
}

/* Puts the task back in its place in testlist order, among those at the head of the queue. */
static void discard(Run *run, Task *task)
{
    Plan *plan = &run->plan;
    Task *held[MAX_JOBS];
    int count = 0;
    while (count < MAX_JOBS && plan->first && plan->first->entry < task->entry)
        held[count++] = plan_take(plan, NULL);
    plan_push_front(plan, task);
    while (count > 0)
        plan_push_front(plan, held[--count]);
}

/* Takes `result`, which is final for this run of the entry. */
static void count_run(Run *run, Task *task, json_t *result)
{
    const Options *options = &run->setup->options;
    tally_add(&task->tally, options, result);
    if (task->confirming)
        task->alone = runs_alone(task->entry);
    task->confirming = false;
    if (tally_wants_more(&task->tally, options)) {
        run_again(run, task, NULL);
        return;
    }
    if (options->until_fail && task->tally.failed_runs > 0)
        stop(run, format("stopped at the failure of %s", task->entry->id));
    record(run, task, tally_result(&task->tally, options));
}

/* Takes `result`. */
static void conclude(Run *run, Task *task, json_t *result, bool shared_folder)
{
    Status status = result_status(result);
    if (task->round > 0)
        set_whole(result, "seeds_drawn", task->round + 1);
    if (task->confirming) {
        confirm(run, task, result);
    } else if (shared_folder && run->sharing.folders[task->entry->folder->number].written) {
        json_decref(result);
        discard(run, task);
        return;
    } else if (!status_is_green(status) && json_object_get(result, "aids") &&
               !run->setup->options.no_rerun && task->tally.failed_runs == 0) {
        if (shared_folder)
            json_object_set_new(result, "shared_folder", json_true());
        task->confirming = task->alone = true;
        run_again(run, task, result);
        return;
    } else if (task->entry->seeded && now() < run->soak_until && task->tally.runs == 0 &&
               (status == STATUS_PASS || status == STATUS_KNOWN)) {
        task->round++;
        run_again(run, task, result);
        return;
    }
    count_run(run, task, result);
}

static void job_ended(Run *run, Job *job)
{
    Active *active = job->owner;
    Task *task = active->task;
    /* What ends just as the run is interrupted may have been hit by the same signal. */
    bool cut_short =
        job->cancelled || (interruption() && (job->ending.signal || job->ending.exit_status));
    char *lost = active_end_step(active);
    if (lost) {
        release(run, active);
        run->lost = true;
        stop(run, copy_string(lost));
        abandon(run, task, lost);
        free(lost);
        return;
    }
    bool more = !cut_short && active_absorb(run->setup, active);
    if (more && !interruption()) {
        launch(run, active);
        return;
    }
    json_t *result = cut_short || more ? NULL : active_result(run->setup, active);
    bool shared_folder = active->shared_folder;
    release(run, active);
    sharing_update(&run->sharing);
    if (result) {
        conclude(run, task, result, shared_folder);
    } else {
        char *why = format("interrupted by signal %d while it ran", interruption());
        abandon(run, task, why);
        free(why);
    }
}

/* Ranks in a known hang only spin, and company costs them nothing. */
static bool is_computing(const Active *active)
{
    const Job *job = active->job;
    return now() > job->started + computing_seconds && !attempt_expected_hang(&active->attempt) &&
           process_most_cpu_seconds(job->keeper) > computing_seconds;
}

static void watch_running(Run *run)
{
    for (int i = 0; i < run->plan.jobs; i++) {
        Active *active = run->active[i];
        double limit = entry_time_limit(&run->setup->options, active->task->entry);
        active_adjust_deadline(run->setup, active);
        if (interruption())
            job_cancel(active->job);
        if (!run->setup->options.jobs && run->plan.max_ranks > run->plan.cores &&
            !active->task->wants_cores &&
            (now() > active->job->started + risky_share * limit || is_computing(active)))
            plan_give_own_cores(&run->plan, active->task);
    }
}

static void loop(Run *run)
{
    for (;;) {
        run->wake_at = INFINITY;
        if (interruption())
            stop(run, format("interrupted by signal %d", interruption()));
        watch_running(run);
        if (run->plan.first && !run->stop_reason)
            check_stop_files(run);
        if (!run->stop_reason)
            start_what_fits(run);
        if (run->plan.jobs == 0 && (!run->plan.first || run->stop_reason))
            return;

        if (now() >= run->recorder->sync_due && !recorder_sync(run->recorder))
            stop(run, copy_string("the record cannot be written"));
        double redraw = console_progress(&run->console, run->plan.jobs, run->work_done / run->work);
        Job *ended = jobs_wait(fmin(fmin(run->wake_at, redraw), run->recorder->sync_due));
        if (ended)
            job_ended(run, ended);
    }
}

static Plan make_plan(const Setup *setup)
{
    const Options *options = &setup->options;
    unsigned aids = possible_aids(setup);
    Plan plan = {
        .cores = setup->cores, .max_jobs = MAX_LOCAL_JOBS, .max_memory_gb = setup->memory_gb};
    plan.max_ranks = (long)setup->cores * (aids & AID_YIELD ? setup->library.ranks_per_core : 1);
    if (setup->cluster.count > 0) {
        plan.cluster = cluster_idle_copy(&setup->cluster);
        plan.max_jobs = jobs_possible();
        plan.max_ranks = plan.cores;
    }
    if (!(aids & AID_PARALLEL)) {
        plan.max_jobs = 1;
    } else if (options->jobs) {
        plan.max_jobs = options->jobs < plan.max_jobs ? (int)options->jobs : plan.max_jobs;
        plan.max_ranks = LONG_MAX;
    }
    return plan;
}

/* In seconds, for an entry that has never run. Each known crash or hang costs another launch. */
static double guess_time(const Library *library, const Entry *entry)
{
    double launches = 1;
    for (size_t i = 0; i < library->defect_count; i++)
        launches += (library->defects[i].outcomes & (OUTCOME_CRASH | OUTCOME_HANG)) &&
                    defect_applies(&library->defects[i], entry);
    return launches > 1 ? launches : 0;
}

/* Returns how many of the selected entries are still to do. */
static size_t make_tasks(Run *run, const Record *earlier, const bool *finished, Task *tasks)
{
    const Setup *setup = run->setup;
    size_t count = 0;
    for (size_t i = 0; i < setup->count; i++) {
        const Entry *entry = setup->selected[i];
        json_t *number = json_object_get(earlier->numbers, entry->id);
        if (number && finished[json_integer_value(number)])
            continue;
        json_t *last = run->plan.max_jobs > 1 ? record_find(earlier, entry->id) : NULL;
        Task *task = &tasks[count++];
        *task = (Task){.entry = entry, .alone = runs_alone(entry)};
        task->expected = get_real(last, "seconds");
        task->wants_cores = !setup->options.jobs &&
                            task->expected > risky_share * entry_time_limit(&setup->options, entry);
        if (!last)
            task->expected = guess_time(&setup->library, entry);
        if (json_object_get(last, "folder_written"))
            run->sharing.folders[entry->folder->number].written = true;
        json_decref(last);
    }
    /* Tests that write to their folder may depend on their order. */
    for (Task *task = tasks; task < tasks + count; task++)
        if (run->sharing.folders[task->entry->folder->number].written)
            task->expected = 0;
    if (run->plan.max_jobs > 1)
        qsort(tasks, count, sizeof *tasks, plan_compare);
    return count;
}

void run_entries(const Setup *setup, const json_t *header, const Record *earlier,
                 const bool *finished, Recorder *recorder)
{
    Run run = {.setup = setup, .recorder = recorder, .plan = make_plan(setup)};
    Task *tasks = zeroed(setup->count, sizeof *tasks);
    sharing_init(&run.sharing, setup->suite.folder_count, recorder->path);
    size_t count = make_tasks(&run, earlier, finished, tasks);
    console_begin(&run.console, &setup->options, header, count);
    for (Task *task = tasks; task < tasks + count; task++) {
        const Entry *entry = task->entry;
        if (entry->reason)
            record(&run, task, result_new(entry, entry->status, entry->reason));
        else
            plan_push_back(&run.plan, task);
    }
    run.work_done = 0;
    for (const Task *task = run.plan.first; task; task = task->next)
        run.work += weight(task);
    run.soak_until = setup->options.soak ? now() + setup->options.soak : 0;

    loop(&run);
    console_clear(&run.console);
    if (setup->options.show_dots)
        putchar('\n');
    if (run.stop_reason && (run.plan.first || run.lost || interruption()))
        complain("%s; --resume runs the rest", run.stop_reason);
    while (run.plan.first)
        abandon(&run, plan_take(&run.plan, NULL), run.stop_reason);
    recorder_sync(recorder);
    sharing_free(&run.sharing);
    free(run.plan.cluster.nodes);
    free(run.stop_reason);
    free(tasks);
}
