#include "submit.h"

#include "build.h"
#include "conclude.h"
#include "escape.h"
#include "header.h"
#include "job.h"
#include "merge.h"
#include "path.h"
#include "select.h"
#include "shard.h"
#include "slurm.h"

#include <errno.h>
#include <math.h>

enum { DEFAULT_SHARDS = 4, MAX_FAILED_POLLS = 20 };
static const double first_pause = 0.5, longest_pause = 30;

/* These are for this command, or for the merged record. All others go to the shards. */
static const char own_options[] = "shards partition account time-limit nodes cpus sbatch no-wait "
                                  "resume record times xmlfile tapfile junitfile htmlfile mdfile "
                                  "csvfile noxmlclose exit-zero";

typedef struct {
    const char *record;
    char *folder; /* absolute; it holds the script, the plan, and each shard's record and log */
    json_t *plan; /* `shards`, the `sbatch` arguments so far, and the latest `job` */
} Submission;

static char *shard_record(const Submission *submission, long long number)
{
    return format("%s/shard-%lld.jsonl", submission->folder, number);
}

static bool save(const Submission *submission, const char *name, const char *content)
{
    char *path = path_join(submission->folder, name);
    bool written = replace_file(path, content, strlen(content));
    free(path);
    return written;
}

static bool save_plan(const Submission *submission)
{
    char *text = json_dumps(submission->plan, JSON_INDENT(1));
    bool written = save(submission, "plan.json", text);
    free(text);
    return written;
}

static json_t *load_plan(const char *folder)
{
    char *path = path_join(folder, "plan.json");
    json_t *plan = json_load_file(path, 0, NULL);
    free(path);
    return plan;
}

/* Every shard resumes, so one that Slurm requeues keeps what it had finished. */
static bool write_script(const Submission *submission, const Setup *setup, const char *times,
                         int argc, char **argv)
{
    List given = {argv + 2, (size_t)argc - 2}, dropped = {0}, words = {0};
    Text script = {0};
    char *here = path_absolute(".");
    list_split(&dropped, own_options, " ");
    list_add(&words, setup->home.driver);
    options_filter(&given, &dropped, &words);
    list_split(&words, "--resume --no-build", " ");
    if (times)
        list_take(&words, format("--times=%s", times));
    text_put(&script, "#!/bin/sh\ncd ");
    put_shell_word(&script, here);
    text_put(&script, " && exec");
    for (size_t i = 0; i < words.count; i++) {
        text_put(&script, " ");
        put_shell_word(&script, words.items[i]);
    }
    text_printf(&script, " --shard \"$SLURM_ARRAY_TASK_ID/%lld\" --record ",
                get_whole(submission->plan, "shards"));
    put_shell_word(&script, submission->folder);
    text_put(&script, "/\"shard-$SLURM_ARRAY_TASK_ID.jsonl\" --");
    for (size_t i = 0; i < setup->options.patterns.count; i++) {
        text_put(&script, " ");
        put_shell_word(&script, setup->options.patterns.items[i]);
    }
    text_put(&script, "\n");
    bool written = save(submission, "shard.sh", script.data);
    text_free(&script);
    list_free(&dropped);
    list_free(&words);
    free(here);
    return written;
}

/* So a shard that never starts has a record too, in which nothing was run. */
static bool write_empty_records(const Submission *submission, const Setup *setup, int argc,
                                char **argv)
{
    int count = (int)get_whole(submission->plan, "shards"), *dealt = shards_deal(setup, count);
    json_t *header = header_new(setup, argc, argv);
    bool written = dealt != NULL;
    for (int number = 1; number <= count && written; number++) {
        char *path = shard_record(submission, number);
        json_t *ids = json_array();
        Recorder recorder;
        for (size_t i = 0; i < setup->count; i++)
            if (dealt[i] == number)
                json_array_append_new(ids, json_string(setup->selected[i]->id));
        json_object_set_new(header, "shard", shard_describe(setup, dealt, number, count));
        json_object_set_new(header, "selected", ids);
        written = recorder_claim(&recorder, path, false) &&
                  recorder_begin(&recorder, header, &(Record){0}, NULL);
        recorder_close(&recorder);
        free(path);
    }
    json_decref(header);
    free(dealt);
    return written;
}

/* A copy, since the merged record takes the place of the last one. Null if there are no times. */
static char *keep_times(const Submission *submission, const char *given)
{
    const char *source = given ? given : submission->record;
    Record record;
    Text content = {0};
    char *trouble = record_open(&record, source), *copy = path_join(submission->folder, "times");
    record_close(&record);
    if (trouble || !read_file(source, MAX_FILE_BYTES, &content) ||
        !replace_file(copy, content.data, content.size)) {
        free(copy);
        copy = given ? path_absolute(given) : NULL;
    }
    text_free(&content);
    free(trouble);
    return copy;
}

/* The shards would find an old executable, and pass. */
static bool build_all(const Setup *setup)
{
    Built built = build_selection(setup);
    bool all_built = !interruption();
    build_release(&built, false);
    for (size_t i = 0; i < setup->count; i++) {
        const Entry *entry = setup->selected[i];
        if (entry->reason && entry->status == STATUS_BUILD_ERROR)
            all_built = complain("%s\n%s", entry->reason, entry->build_output);
    }
    return all_built;
}

static bool prepare(Submission *submission, Setup *setup, int argc, char **argv)
{
    Options *options = &setup->options;
    Problems problems = {0};
    if (!setup_load(setup, &problems) || !select_entries(setup) || !build_all(setup))
        return false;
    long long shards = options->submit.shards ? options->submit.shards : DEFAULT_SHARDS;
    if ((size_t)shards > setup->count)
        shards = (long long)setup->count;
    if (shards == 0)
        return complain("there is no entry to submit");
    json_decref(submission->plan);
    submission->plan =
        json_pack("{s:I, s:[ssss]}", "shards", (json_int_t)shards, "sbatch", "--job-name=mpitest",
                  "--nodes=2", "--ntasks-per-node=4", "--open-mode=append");
    remove_tree(submission->folder);
    if (!make_folders(submission->folder))
        return complain("cannot make %s: %s", submission->folder, strerror(errno));
    char *times = keep_times(submission, options->times);
    options->times = times;
    bool ready = save_plan(submission) && write_script(submission, setup, times, argc, argv) &&
                 write_empty_records(submission, setup, argc, argv);
    options->times = NULL;
    free(times);
    return ready;
}

/* "1-3,7", or "" if all are finished. Null after a message. */
static char *unfinished_shards(const Submission *submission)
{
    Text array = {0};
    long long count = get_whole(submission->plan, "shards"), first = 0;
    for (long long number = 1; number <= count + 1; number++) {
        Record record = {0};
        char *path = shard_record(submission, number);
        bool readable = number > count || open_record(&record, path);
        bool unfinished = record.totals[STATUS_NOT_RUN] > 0;
        record_close(&record);
        free(path);
        if (!readable) {
            text_free(&array);
            return NULL;
        }
        if (first && !unfinished) {
            text_separate(&array, ",");
            text_printf(&array, first == number - 1 ? "%lld" : "%lld-%lld", first, number - 1);
        }
        first = !unfinished ? 0 : first ? first : number;
    }
    return text_take(&array);
}

/* After those of the first submission, so that a resumed one can ask for more time. */
static void add_requests(List *argv, const SubmitOptions *options)
{
    if (options->partition)
        list_take(argv, format("--partition=%s", options->partition));
    if (options->account)
        list_take(argv, format("--account=%s", options->account));
    if (options->time_limit)
        list_take(argv, format("--time=%s", options->time_limit));
    if (options->nodes)
        list_take(argv, format("--nodes=%lld", options->nodes));
    if (options->cpus)
        list_take(argv, format("--ntasks-per-node=%lld", options->cpus));
    list_extend(argv, &options->more);
}

static bool submit_array(Submission *submission, const SubmitOptions *options, const char *array)
{
    List requests = {0}, argv = {0};
    Text answer = {0}, log = {0};
    get_list(submission->plan, "sbatch", &requests);
    add_requests(&requests, options);
    for (const char *c = submission->folder; *c; c++)
        text_printf(&log, *c == '%' ? "%%%c" : "%c", *c);
    list_split(&argv, "sbatch --parsable", " ");
    list_take(&argv, format("--output=%s/shard-%%a.log", log.data));
    list_extend(&argv, &requests);
    list_take(&argv, format("--array=%s", array));
    list_take(&argv, path_join(submission->folder, "shard.sh"));
    long long job = slurm_ask(&argv, false, &answer) ? strtoll(text_string(&answer), NULL, 10) : 0;
    if (job > 0) {
        printf("Submitted Slurm job %lld for shards %s; their logs are in %s\n", job, array,
               submission->folder);
        set_whole(submission->plan, "job", job);
        json_object_set_new(submission->plan, "sbatch", json_list(&requests));
    }
    list_free(&requests);
    list_free(&argv);
    text_free(&answer);
    text_free(&log);
    return job > 0 ? save_plan(submission) : complain("Slurm did not take the job");
}

typedef enum { QUEUED, GONE, NO_ANSWER } JobState;

/* A job that is only completing writes nothing more, and on a lost node that can take minutes. */
static JobState job_state(const Submission *submission)
{
    long long job = get_whole(submission->plan, "job");
    Text answer = {0};
    List states = {0};
    JobState state = GONE;
    if (job > 0 && !slurm_say(true, &answer, "squeue --noheader --format=%%T --jobs=%lld", job))
        state = strstr(text_string(&answer), "Invalid job id") ? GONE : NO_ANSWER;
    else
        list_split(&states, text_string(&answer), "\n");
    for (size_t i = 0; i < states.count; i++)
        if (!same(states.items[i], "COMPLETING"))
            state = QUEUED;
    if (state == NO_ANSWER)
        fputs(text_string(&answer), stderr);
    list_free(&states);
    text_free(&answer);
    return state;
}

static void await_job(const Submission *submission)
{
    int unanswered = 0;
    double pause = first_pause;
    fflush(stdout);
    for (JobState state; !interruption() && (state = job_state(submission)) != GONE;) {
        unanswered = state == NO_ANSWER ? unanswered + 1 : 0;
        if (unanswered == MAX_FAILED_POLLS) {
            complain("Slurm does not answer; merging what there is");
            return;
        }
        jobs_wait(now() + pause);
        pause = fmin(pause * 1.1, longest_pause);
    }
    Text answer = {0};
    if (interruption())
        slurm_say(false, &answer, "scancel %lld", get_whole(submission->plan, "job"));
    text_free(&answer);
}

/* Leaves a job in the queue unless every shard is finished. */
static bool start(Submission *submission, Setup *setup, int argc, char **argv)
{
    const Options *options = &setup->options;
    JobState state = job_state(submission);
    if (state == NO_ANSWER)
        return complain("cannot tell whether the last job of %s has ended", submission->folder);
    if (state == QUEUED)
        return options->resume ||
               complain("Slurm job %lld still writes to %s; --resume waits for it",
                        get_whole(submission->plan, "job"), submission->folder);
    if (options->resume && get_whole(submission->plan, "shards") < 1)
        return complain("there is no submission to resume in %s", submission->folder);
    if (!submission->plan && path_exists(submission->folder))
        return complain("%s is in the way: it holds no submission", submission->folder);
    if (!options->resume && !prepare(submission, setup, argc, argv))
        return false;
    char *array = unfinished_shards(submission);
    bool started = array && (!*array || submit_array(submission, &options->submit, array));
    free(array);
    return started;
}

static int finish(const Submission *submission, const Options *options, double started)
{
    char *folder = submission->folder;
    await_job(submission);
    if (!merge_records(&(List){&folder, 1}, submission->record))
        return EXIT_SETUP;
    int status = conclude_run(options, submission->record, started);
    char *array = unfinished_shards(submission);
    if (array && *array)
        complain("shards %s did not finish, and their logs in %s say why; runtests submit --resume "
                 "submits what they left",
                 array, folder);
    free(array);
    return status;
}

int submit_main(Setup *setup, int argc, char **argv)
{
    const Options *options = &setup->options;
    Submission submission = {.record = options->record ? options->record : DEFAULT_RECORD};
    double started = now();
    int status = EXIT_SETUP;
    char *name = record_sibling(submission.record, ".shards");
    submission.folder = path_absolute(name);
    submission.plan = load_plan(submission.folder);
    if (options->shard || options->rerun_failed || options->list || options->dry_run ||
        options->check || options->batch) {
        complain("submit takes none of --shard, --rerun-failed, --list, --dry-run, --check and "
                 "--batch");
    } else if (start(&submission, setup, argc, argv)) {
        if (options->submit.no_wait)
            printf("runtests submit --resume%s%s waits for it, and merges the results\n",
                   options->record ? " --record " : "", options->record ? options->record : "");
        status = options->submit.no_wait ? EXIT_GREEN : finish(&submission, options, started);
    }
    json_decref(submission.plan);
    free(submission.folder);
    free(name);
    return status;
}
