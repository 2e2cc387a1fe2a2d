#include "bench_side.h"

#include "active.h"
#include "console.h"
#include "header.h"
#include "launcher.h"
#include "path.h"
#include "select.h"

#include <math.h>
#include <unistd.h>

static json_t *context_new(const Setup *setup, int argc, char **argv)
{
    static const char *const shared[] = {"mpitest", "library", "launcher", "machine", "options"};
    json_t *header = header_new(setup, argc, argv), *context = json_object();
    set_text(context, "date", get_text(header, "started"));
    set_text(context, "host_name", get_text(json_object_get(header, "machine"), "host"));
    set_text(context, "executable", setup->top);
    set_whole(context, "num_cpus", setup->cores);
    for (size_t i = 0; i < COUNT(shared); i++)
        json_object_set(context, shared[i], json_object_get(header, shared[i]));
    set_member(context, "wrapper", json_list(&setup->options.wrapper));
    json_decref(header);
    return context;
}

bool side_open(Side *side, const List *arguments, const char *folder, int argc, char **argv)
{
    Setup *setup = side->setup;
    Options *options = &setup->options;
    Problems problems = {0};
    options->pristine = true;
    if (!setup_load(setup, &problems) || problems.errors > 0)
        return false;
    for (size_t i = 0; i < setup->suite.folder_count && options->patterns.count == 0; i++)
        if (same(setup->suite.folders[i]->name, "perf"))
            list_add(&options->patterns, "perf");
    if (!select_entries(setup) || !launcher_prepare(setup, true))
        return false;
    apply_skips(setup);
    side->built = build_selection(setup);
    side->retired = zeroed(setup->count, sizeof *side->retired);
    side->samples = format("%s/%s.%ld.samples", folder, side->stem, (long)getpid());
    results_init(&side->results, context_new(setup, argc, argv));
    for (size_t i = 0; i < setup->count; i++) {
        list_extend(&setup->selected[i]->args, arguments);
        list_take(&setup->selected[i]->args, format("--output=%s", side->samples));
    }
    return !interruption();
}

/* The entry's result, as for the run record; or null if the run was interrupted. */
static json_t *launch(const Setup *setup, const Entry *entry)
{
    Task task = {.entry = entry, .alone = true};
    Active *active = active_new(setup, &task, 0, -1);
    bool started, more = true;
    while (more && (started = active_launch(setup, active))) {
        do {
            active_adjust_deadline(setup, active);
            if (interruption())
                job_cancel(active->job);
        } while (!jobs_wait(INFINITY));
        more = !interruption() && active_absorb(setup, active);
    }
    json_t *result = interruption() ? NULL
                     : started
                         ? active_result(setup, active)
                         : result_new(entry, STATUS_LAUNCH_ERROR, "no process could be started");
    active_free(active);
    return result;
}

/* Returns how many figures and observations there were, or -1 after a line that is malformed. */
static long read_samples(Side *side, const Entry *entry, long long round)
{
    FILE *file = fopen(side->samples, "r");
    char *text = NULL;
    size_t room = 0;
    long count = 0;
    while (file && count >= 0 && getline(&text, &room, file) > 0) {
        json_t *line = json_loads(text, 0, NULL);
        if (!results_add_line(&side->results, line, entry->name, round, side->setup->cores))
            count = -1;
        else if (!*get_text(line, "rival"))
            count++;
        json_decref(line);
    }
    if (file)
        fclose(file);
    free(text);
    unlink(side->samples);
    return count;
}

static void note_trouble(Side *side, const json_t *result)
{
    Console console = {.options = &side->setup->options};
    console_result(&console, result);
    if (status_is_green(result_status(result)))
        return;
    json_t *failure = json_object();
    set_text(failure, "id", get_text(result, "id"));
    set_text(failure, "status", get_text(result, "status"));
    set_text(failure, "reason", get_text(result, "reason"));
    json_array_append_new(side->results.failures, failure);
}

static void note_skipped_cases(const json_t *result)
{
    size_t i;
    json_t *skip;
    const char *last = "";
    json_array_foreach (json_object_get(result, "skipped_cases"), i, skip) {
        if (*get_text(skip, "case") && !same(last, get_text(skip, "text")))
            printf("%s skips some cases: %s\n", get_text(result, "id"), get_text(skip, "text"));
        last = get_text(skip, "text");
    }
}

void side_launch(Side *side, const char *id, long long round, const char *cases)
{
    Setup *setup = side->setup;
    size_t number = 0;
    while (number < setup->count && !same(setup->selected[number]->id, id))
        number++;
    if (number == setup->count || side->retired[number] || interruption())
        return;

    const Entry *entry = setup->selected[number];
    const char *chosen_cases = setup->options.only_case;
    setup->options.only_case = cases ? cases : chosen_cases;
    json_t *result =
        entry->reason ? result_new(entry, entry->status, entry->reason) : launch(setup, entry);
    setup->options.only_case = chosen_cases;
    long count = read_samples(side, entry, round);
    if (!result)
        return;
    if (entry->build_output)
        set_text(result, "output", entry->build_output);
    if (count < 0 && status_is_green(result_status(result)))
        result_set(result, STATUS_FAIL, copy_string("its samples are malformed or repeated"));
    else if (count == 0 && result_status(result) == STATUS_PASS && !chosen_cases)
        result_set(result, STATUS_SKIP, copy_string("it measured nothing"));

    Status status = result_status(result);
    bool filtered_out = status == STATUS_SKIP && chosen_cases;
    side->retired[number] = !status_is_green(status) || count == 0;
    if (!status_is_green(status) || setup->options.verbose ||
        (round == 0 && status != STATUS_PASS && !filtered_out))
        note_trouble(side, result);
    if (round == 0)
        note_skipped_cases(result);
    json_decref(result);
}

void side_close(Side *side)
{
    if (side->retired)
        build_release(&side->built, true);
    results_free(&side->results);
    free(side->retired);
    free(side->samples);
}
