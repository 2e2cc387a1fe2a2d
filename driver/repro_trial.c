#include "repro_trial.h"

#include "attempt.h"
#include "launch.h"
#include "path.h"

#include <errno.h>
#include <math.h>

enum { COMPILE_SECONDS = 600, KNOWN_HANG_SECONDS = 10, TRIES = 3, INTERMITTENT_TRIES = 20 };

bool write_text(const char *folder, const char *name, const char *text)
{
    char *path = path_join(folder, name);
    FILE *file = fopen(path, "w");
    bool written = file && fputs(text, file) >= 0;
    if ((file && fclose(file) != 0) || !written)
        written = complain("cannot write %s: %s", path, strerror(errno));
    free(path);
    return written;
}

bool run_compiler(const Workshop *shop, const List *words, Text *log)
{
    Command command = {.folder = shop->scratch};
    Output output = {0};
    Ending ending = {0};
    list_extend(&command.argv, &shop->compiler);
    list_extend(&command.argv, words);
    bool ran = job_run(&command, COMPILE_SECONDS, &output, &ending);
    output_put(&output, log);
    if (ending.start_error)
        text_printf(log, "cannot run %s: %s\n", command.argv.items[0],
                    strerror(ending.start_error));
    output_free(&output);
    command_free(&command);
    return ran && !ending.start_error && !ending.exit_status && !ending.signal;
}

void build_words(const Workshop *shop, const char *source, List *words)
{
    list_split(words, "-g -o", " ");
    list_add(words, shop->failure.entry->name);
    list_add(words, REPRO_FILE);
    if (strstr(source, "#include <pthread.h>"))
        list_add(words, "-pthread");
    if (strstr(source, "#include <math.h>"))
        list_add(words, "-lm");
    if (strstr(source, "#include <dlfcn.h>"))
        list_add(words, "-ldl");
}

bool trial_build(const Workshop *shop, const char *source, const List *more, Trial *trial)
{
    List words = {0};
    Text log = {0};
    build_words(shop, source, &words);
    if (more)
        list_extend(&words, more);
    bool built = write_text(shop->scratch, REPRO_FILE, source) && run_compiler(shop, &words, &log);
    trial_free(trial);
    if (!built)
        *trial = (Trial){.summary = copy_string("it does not compile"), .output = text_take(&log)};
    text_free(&log);
    list_free(&words);
    return built;
}

void trial_command(const Workshop *shop, Manner manner, Command *command)
{
    const Entry *entry = shop->failure.entry;
    Command whole;
    launch_command(shop->setup, entry, manner.aids, 1, &whole);
    *command = (Command){.folder = shop->scratch};
    for (size_t i = 0; i < whole.argv.count; i++) {
        if (manner.prefix && i + 1 + entry->args.count == whole.argv.count)
            list_extend(&command->argv, manner.prefix);
        list_add(&command->argv, whole.argv.items[i]);
    }
    for (size_t i = 0; i < whole.env.count; i++)
        if (!starts_with(whole.env.items[i], "MPIEXEC_TIMEOUT=") &&
            !starts_with(whole.env.items[i], "MPITEST_CASE="))
            list_add(&command->env, whole.env.items[i]);
    if (manner.env)
        list_extend(&command->env, manner.env);
    command_free(&whole);
}

double trial_limit(const Workshop *shop)
{
    const Failure *failure = &shop->failure;
    const Options *options = &shop->setup->options;
    double limit = entry_time_limit(options, failure->entry);
    double recorded = get_real(failure->result, "limit");
    if (failure->outcomes != OUTCOME_HANG)
        return limit;
    if (json_is_true(json_object_get(failure->trouble, "known")))
        return fmin(limit, KNOWN_HANG_SECONDS * fmax(1, options->time_factor));
    return recorded >= 1 ? fmin(limit, recorded) : limit;
}

/* What lies outside any case is judged by the status of the launch. */
static Outcome outcome_in(const Attempt *attempt, const char *name)
{
    for (size_t i = 0; i < attempt->cases.count; i++)
        if (same(attempt->cases.items[i]->name, name) && attempt->cases.items[i]->outcome)
            return attempt->cases.items[i]->outcome;
    if (*name || !status_is_misbehaviour(attempt->status))
        return OUTCOME_NONE;
    return attempt->status == STATUS_TIMEOUT ? OUTCOME_HANG
           : attempt->status == STATUS_CRASH ? OUTCOME_CRASH
                                             : OUTCOME_WRONG;
}

/* One of the recorded rules that was broken again, or else any; or null. */
static const char *rule_in(const Attempt *attempt, const Failure *failure)
{
    const char *rule = NULL;
    size_t i;
    json_t *check;
    json_array_foreach (attempt->cases.checks, i, check)
        if (same(get_text(check, "case"), failure->name) &&
            (!rule || !list_has(&failure->rules, rule)))
            rule = get_text(check, "rule");
    return rule;
}

static void judge_trial(const Failure *failure, const Attempt *attempt, double limit, Trial *trial)
{
    const Outcome outcome = outcome_in(attempt, failure->name);
    const char *rule = outcome == OUTCOME_WRONG ? rule_in(attempt, failure) : NULL;
    trial->fails_alike =
        (outcome & failure->outcomes) && (outcome != OUTCOME_WRONG || failure->rules.count == 0 ||
                                          (rule && list_has(&failure->rules, rule)));
    trial->passes = attempt->status == STATUS_PASS && !outcome;
    trial->summary = outcome == OUTCOME_HANG    ? format("it does not end within %g s", limit)
                     : outcome == OUTCOME_CRASH ? copy_string("it crashes or aborts")
                     : rule                     ? format("it breaks the rule %s", rule)
                     : trial->passes            ? copy_string("it passes")
                                                : copy_string(attempt->reason);
}

void trial_run(const Workshop *shop, Manner manner, Trial *trial)
{
    const double limit = manner.limit > 0 ? manner.limit : trial_limit(shop);
    Attempt attempt;
    Command command;
    Ending ending = {0};
    size_t i;
    json_t *note;
    attempt_init(&attempt, shop->failure.entry, &(Library){0});
    Output output = {.signs = &shop->setup->library.signs,
                     .harmless = &shop->setup->options.harmless,
                     .cases = &attempt.cases};
    trial_command(shop, manner, &command);
    trial_free(trial);
    if (job_run(&command, limit, &output, &ending)) {
        attempt_absorb(&attempt, &ending, &output, NULL);
        judge_trial(&shop->failure, &attempt, limit, trial);
    } else {
        trial->summary = copy_string("it could not be run");
    }
    Text text = {0};
    output_put(&output, &text);
    trial->output = text_take(&text);
    trial->seconds = ending.seconds;
    json_array_foreach (attempt.cases.notes, i, note)
        list_add(&trial->notes, get_text(note, "text"));
    output_free(&output);
    command_free(&command);
    attempt_free(&attempt);
}

void trial_confirm(const Workshop *shop, const char *source, Trial *trial)
{
    bool rare = json_is_true(json_object_get(shop->failure.trouble, "intermittent"));
    int tries = 0;
    if (!trial_build(shop, source, NULL, trial))
        return;
    do
        trial_run(shop, (Manner){0}, trial);
    while (++tries < (rare ? INTERMITTENT_TRIES : TRIES) && trial->passes && !interruption());
    if (tries == 1)
        return;
    char *summary = format("%s, in %s %d runs", trial->summary,
                           trial->passes ? "each of" : "the last of", tries);
    free(trial->summary);
    trial->summary = summary;
}

void trial_free(Trial *trial)
{
    free(trial->summary);
    free(trial->output);
    list_free(&trial->notes);
    *trial = (Trial){0};
}
