#include "select.h"

#include "json.h"
#include "path.h"

#include <fnmatch.h>

enum { DEFAULT_NP = 2 };

static bool has_id(const Entry *entry, const char *id)
{
    char *plain = entry_plain_id(entry);
    bool has = same(id, entry->id) || same(id, plain);
    free(plain);
    return has;
}

bool pattern_selects(const char *pattern, const Entry *entry)
{
    if (has_id(entry, pattern))
        return true;
    char *glob = path_join(".", pattern), *path = entry_program(entry);
    bool selects = same(glob, ".") || same(glob, entry->name) || same(glob, path) ||
                   (!strchr(glob, '/') && fnmatch(glob, entry->name, 0) == 0) ||
                   (strchr(glob, ' ') && fnmatch(pattern, entry->id, 0) == 0);
    /* The program's path, then each folder above it. */
    for (char *end = path + strlen(path); end && !selects; end = strrchr(path, '/')) {
        *end = '\0';
        selects = fnmatch(glob, path, 0) == 0;
    }
    free(glob);
    free(path);
    return selects;
}

void choose_np(const Options *options, Entry *entry)
{
    int wanted = options->np ? (int)options->np : DEFAULT_NP;
    entry->np = entry->listed_np ? entry->listed_np : wanted;
    if (entry_is_native(entry) && options->np && in_range(entry->ranks, wanted))
        entry->np = wanted;
    else if (entry_is_native(entry) && !in_range(entry->ranks, entry->np))
        entry->np = entry->ranks.least;
    entry->kept_own_np = options->np && entry->np != wanted;

    if (!options->max_np || entry->np <= options->max_np)
        return;
    if (options->max_np < entry->ranks.least) {
        entry_settle(entry, STATUS_SKIP,
                     format("needs %d processes, more than -maxnp", entry->ranks.least));
        return;
    }
    entry->asked_np = entry->np;
    entry->np = (int)options->max_np;
}

/* Lines that differ only in their count come to the same launch under -np. One that may be skipped,
 * or is judged otherwise, cannot stand in for another. */
static bool repeats_launch(json_t *seen, const Entry *entry)
{
    char *args = list_join(&entry->args, "\n"), *env = list_join(&entry->env, "\n");
    char *flags = list_join(&entry->launcher_args, "\n");
    char *gpus = list_join(&entry->gpus, ",");
    char *key = format("%s/%s %d\t%s\t%s\t%s\t%s %d %d %d %d %d %g %d", entry->folder->name,
                       entry->name, entry->np, args, env, flags, gpus, entry->rule,
                       entry->exit_status, entry->xfail != NULL, entry->beyond_standard,
                       entry->least_edition, entry->memory_gb, entry->placement);
    bool repeats = json_object_get(seen, key) != NULL;
    json_object_set_new_nocheck(seen, key, json_true());
    free(key);
    free(gpus);
    free(flags);
    free(env);
    free(args);
    return repeats;
}

/* An entry that is named by its id is wanted whatever its tier, so that a rerun command works. */
static bool is_in_tier(const Options *options, const Entry *entry)
{
    const char *tier = options->tier ? options->tier : "default";
    for (size_t i = 0; i < options->patterns.count; i++)
        if (has_id(entry, options->patterns.items[i]))
            return true;
    return options->only_id || same(tier, "all") ||
           same(tier, entry->large ? "large" : "default") || (entry->smoke && same(tier, "smoke"));
}

static bool is_wanted(const Options *options, const Entry *entry, bool *matched)
{
    bool wanted = options->patterns.count == 0;
    if (!is_in_tier(options, entry))
        return false;
    for (size_t i = 0; i < options->patterns.count; i++)
        if (pattern_selects(options->patterns.items[i], entry))
            wanted = matched[i] = true;
    return wanted && (!options->only_id || has_id(entry, options->only_id));
}

bool select_entries(Setup *setup)
{
    const Options *options = &setup->options;
    if (options->tier && !same(options->tier, "default") && !same(options->tier, "large") &&
        !same(options->tier, "smoke") && !same(options->tier, "all"))
        return complain("--tier %s: expected smoke, default, large or all", options->tier);
    bool *matched = zeroed(options->patterns.count, sizeof *matched), all_matched = true;
    json_t *seen = json_object();
    const char *hint = "; --list shows them all";
    setup->selected = zeroed(setup->suite.count, sizeof(Entry *));
    for (size_t i = 0; i < setup->suite.count; i++) {
        Entry *entry = &setup->suite.entries[i];
        if (!is_in_tier(options, entry))
            hint = " in this tier; --tier all --list shows them all";
        if (!is_wanted(options, entry, matched))
            continue;
        choose_np(options, entry);
        if (!options->np || !entry_is_native(entry) || entry->reason ||
            !repeats_launch(seen, entry))
            setup->selected[setup->count++] = entry;
    }
    for (size_t i = 0; i < options->patterns.count; i++)
        if (!matched[i])
            all_matched = complain("no entry matches %s%s", options->patterns.items[i], hint);
    if (options->only_id && setup->count == 0)
        all_matched =
            complain("no selected entry has the id %s; --list shows them all", options->only_id);
    json_decref(seen);
    free(matched);
    return all_matched;
}

static bool has_gpu(const Options *options, const Entry *entry)
{
    for (size_t i = 0; i < options->gpus.count; i++)
        if (list_has(&entry->gpus, "any") || list_has(&entry->gpus, options->gpus.items[i]))
            return true;
    return entry->gpus.count == 0;
}

/* Null if the entry is to run. */
static char *reason_to_skip(const Setup *setup, const Entry *entry)
{
    const Options *options = &setup->options;
    int edition = options->edition        ? options->edition
                  : options->held_edition ? options->held_edition
                  : setup->edition        ? setup->edition
                                          : setup->home.edition;
    if (edition && entry->least_edition > edition)
        return format("requires MPI version %d.%d", entry->least_edition / 100,
                      entry->least_edition % 100);
    if (!has_gpu(options, entry)) {
        char *names = list_join(&entry->gpus, ", ");
        char *reason =
            format("one of the following gpu libraries needed, but not provided: %s", names);
        free(names);
        return reason;
    }
    if (entry->beyond_standard && options->strict)
        return copy_string("non-strict test, strict MPI mode requested");
    if (entry->xfail && !options->run_xfail)
        return format("xfail tests disabled: %s", entry->xfail);
    if (entry->memory_gb > setup->memory_gb)
        return format("xfail due to memory requirement: needs %g GB of %.3g", entry->memory_gb,
                      setup->memory_gb);
    if (options->singleton && (entry->np != 1 || entry->launcher_args.count > 0))
        return copy_string("needs a launcher, and this is a singleton run");
    for (size_t i = 0; i < entry->launcher_args.count; i++)
        if (list_matches(&setup->library.lacks, entry->launcher_args.items[i]))
            return format("the launcher has no %s", entry->launcher_args.items[i]);
    return cluster_refusal(&setup->cluster, entry);
}

void apply_skips(Setup *setup)
{
    for (size_t i = 0; i < setup->count; i++) {
        Entry *entry = setup->selected[i];
        char *reason = reason_to_skip(setup, entry);
        if (reason)
            entry_settle(entry, STATUS_SKIP, reason);
        if (setup->cluster.count > 0)
            entry->nodes = cluster_nodes_for(&setup->cluster, entry);
        if (entry->abort_code && setup->library.returns_abort_code)
            entry->exit_status = entry->abort_code;
    }
}
