#include "rerun.h"

#include "attempt.h"
#include "conclude.h"
#include "path.h"

/* They say how the last run was to end or be reported, not what it tested. */
static const char not_taken_up[] =
    "record xmlfile tapfile junitfile htmlfile mdfile csvfile noxmlclose resume rerun-failed soak "
    "repeat until-fail retries max-failures exit-zero bisect verbose showprogress shard times";

bool rerun_begin(Rerun *rerun, Options *options, int argc, char **argv)
{
    const char *path = options->record ? options->record : DEFAULT_RECORD;
    List old = {0}, dropped = {0};
    if (!open_record(&rerun->last, path))
        return false;
    rerun->record = record_sibling(path, ".rerun.jsonl");

    get_list(rerun->last.header, "options", &old);
    list_split(&dropped, not_taken_up, " ");
    options_names_in(argv + 1, (size_t)argc - 1, &dropped);
    list_add(&rerun->argv, argv[0]);
    options_filter(&old, &dropped, &rerun->argv);
    for (int i = 1; i < argc; i++)
        list_add(&rerun->argv, argv[i]);
    list_free(&old);
    list_free(&dropped);

    options_free(options);
    bool valid = options_parse(options, (int)rerun->argv.count, rerun->argv.items);
    options->record = rerun->record;
    options->tier = options->tier ? options->tier : "all";
    return valid;
}

static bool has_failed(const Options *options, const json_t *result)
{
    Status status = result_status(result);
    return !status_is_green(status) || (status == STATUS_KNOWN && options->fail_on_known) ||
           (status == STATUS_UNEXPECTED_PASS && options->fail_on_unexpected_pass);
}

bool rerun_select(const Rerun *rerun, Setup *setup)
{
    const Record *last = &rerun->last;
    const Options *options = &setup->options;
    json_t *failed = json_object(), *seed;
    const char *id;
    size_t kept = 0;
    for (size_t i = 0; i < last->count; i++) {
        json_t *result = record_result(last, i);
        /* Under --soak an entry may have failed with a later seed than the run's. */
        if (has_failed(options, result))
            json_object_set_new(
                failed, get_text(result, "id"),
                json_integer(json_object_get(result, "seed")
                                 ? get_whole(result, "seed") - get_whole(last->header, "seed")
                                 : 0));
        json_decref(result);
    }
    for (size_t i = 0; i < setup->count; i++) {
        Entry *entry = setup->selected[i];
        if (!(seed = json_object_get(failed, entry->id)))
            continue;
        entry->seed_offset = json_integer_value(seed);
        setup->selected[kept++] = entry;
        json_object_del(failed, entry->id);
    }
    setup->count = kept;
    bool complete = true;
    if (options->patterns.count == 0 && !options->only_id)
        json_object_foreach (failed, id, seed)
            complete = complain("--rerun-failed: the lists no longer have the entry %s", id);
    json_decref(failed);
    return complete;
}

void rerun_free(Rerun *rerun)
{
    record_close(&rerun->last);
    list_free(&rerun->argv);
    free(rerun->record);
}
