#include "launch.h"

#include "escape.h"
#include "hosts.h"

#include <math.h>

void aid_names(unsigned aids, List *names)
{
    static const char *const all[] = {"parallel", "yield", "quick-launch"};
    for (size_t i = 0; i < COUNT(all); i++)
        if (aids & 1U << i)
            list_add(names, all[i]);
}

unsigned possible_aids(const Setup *setup)
{
    const Library *library = &setup->library;
    if (setup->options.pristine)
        return 0;
    return (setup->options.jobs != 1 ? AID_PARALLEL : 0) |
           (setup->yield_aid || library->crowded_env.count ? AID_YIELD : 0) |
           (library->quick_env.count || setup->topology_env.count ? AID_QUICK : 0);
}

/* The last value that the settings give the variable, or `fallback`. */
static const char *value_in(const List *settings, const char *name, const char *fallback)
{
    for (size_t i = settings->count; i-- > 0;)
        if (starts_with(settings->items[i], name) && settings->items[i][strlen(name)] == '=')
            return settings->items[i] + strlen(name) + 1;
    return fallback;
}

double entry_time_limit(const Options *options, const Entry *entry)
{
    long long own;
    /* Under MPICH's driver this variable is the only limit, and an env= key wins. */
    if (parse_whole(value_in(&entry->env, "MPIEXEC_TIMEOUT", ""), 1, MAX_SECONDS, &own))
        return (double)own;
    double limit = entry->time_limit ? entry->time_limit : (double)options->time_limit;
    /* Less a hair, so that 100 times 1.1 is 110. */
    return fmin(MAX_SECONDS, fmax(1, ceil(limit * options->time_factor - 1e-6)));
}

const char *entry_lock(const Setup *setup, const Entry *entry, bool *exclusive)
{
    *exclusive = entry->lock ? !same(entry->lock, "shared")
                             : entry->memory_gb * setup->options.memory_factor > setup->memory_gb;
    return entry->lock ? entry->lock : entry->memory_gb > 0 ? "mem" : NULL;
}

static void add_formatted(List *argv, const char *pattern, const char *placeholder, double value)
{
    Text text = {0};
    if (!pattern)
        return;
    for (const char *at; (at = strstr(pattern, placeholder)); pattern = at + strlen(placeholder))
        text_printf(&text, "%.*s%.0f", (int)(at - pattern), pattern, value);
    text_put(&text, pattern);
    split_words(text.data, argv);
    text_free(&text);
}

static void add_launcher(const Setup *setup, const Entry *entry, const Spot *spot, List *argv)
{
    const Options *options = &setup->options;
    double limit = entry_time_limit(options, entry);
    if (is_template(&setup->launcher)) {
        add_filled(argv, &setup->launcher, setup, entry, spot);
    } else {
        list_extend(argv, &setup->launcher);
        if (*options->np_flag)
            list_add(argv, options->np_flag);
        list_take(argv, format("%d", entry->np));
        add_filled(argv,
                   spot_is_crowded(&setup->cluster, spot) ? &setup->crowded_place : &setup->place,
                   setup, entry, spot);
    }
    if (options->ppn)
        add_formatted(argv, options->ppn_format, "%d", fmin((double)options->ppn, entry->np));
    add_formatted(argv, options->timeout_format, "<SEC>", limit);
    add_formatted(argv, options->time_limit_format, "%d", limit);
    list_extend(argv, &options->launcher_args);
    list_extend(argv, &entry->launcher_args);
}

/* A variable that the user has set is the user's. */
static void add_defaults(List *env, const List *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        char *name = format("%.*s", (int)strcspn(settings->items[i], "="), settings->items[i]);
        if (!getenv(name))
            list_add(env, settings->items[i]);
        free(name);
    }
}

/* Adds to a list variable, whether the entry or the driver's environment has set it. */
static void extend_variable(List *env, const char *name, const char *item)
{
    const char *value = value_in(env, name, getenv(name));
    list_take(env, value && *value ? format("%s=%s:%s", name, value, item)
                                   : format("%s=%s", name, item));
}

static void add_environment(const Setup *setup, const Entry *entry, unsigned aids, long long seed,
                            List *env)
{
    const Library *library = &setup->library;
    list_take(env, format("MPIEXEC_TIMEOUT=%.0f", entry_time_limit(&setup->options, entry)));
    if (seed != 1 || getenv("MPITEST_SEED"))
        list_take(env, format("MPITEST_SEED=%lld", seed));
    if (setup->options.only_case)
        list_take(env, format("MPITEST_CASE=%s", setup->options.only_case));
    if (setup->options.held_edition)
        list_take(env, format("MPITEST_MPI_VERSION=%d.%d", setup->options.held_edition / 100,
                              setup->options.held_edition % 100));
    if (setup->scratch)
        list_take(env, format("MPITEST_SCRATCH=%s", setup->scratch));
    else if (setup->cluster.count > 1)
        list_take(env, format("MPITEST_SCRATCH=%s", setup->here));
    add_defaults(env, &library->env);
    if (aids & AID_QUICK)
        add_defaults(env, &library->quick_env);
    if (aids & AID_PARALLEL)
        add_defaults(env, &library->parallel_env);
    if (aids & AID_YIELD)
        add_defaults(env, &library->crowded_env);
    list_extend(env, &setup->fixed_env);
    list_extend(env, &entry->env);
    /* It then stands in for the library of the same soname, whatever the program's run path. */
    if (setup->abi_library) {
        extend_variable(env, "LD_PRELOAD", setup->abi_library);
        list_take(env, format("MPITEST_ABI_LIBRARY=%s", setup->abi_library));
    }
    if ((aids & AID_YIELD) && setup->yield_aid) {
        extend_variable(env, "LD_PRELOAD", setup->yield_aid);
        if (entry_processes(entry) > setup->cores)
            list_add(env, "MPITEST_TICK=1");
        /* AddressSanitizer refuses to start behind a preloaded library unless told. */
        extend_variable(env, "ASAN_OPTIONS", "verify_asan_link_order=0");
    }
}

void launch_command_at(const Setup *setup, const Entry *entry, const Spot *spot, unsigned aids,
                       long long seed, Command *command)
{
    *command = (Command){.folder = entry->fused ? setup->top : entry->folder->path};
    if (!setup->options.singleton)
        add_launcher(setup, entry, spot, &command->argv);
    command->launcher_words = command->argv.count;
    list_extend(&command->argv, &setup->options.wrapper);
    list_take(&command->argv, format("./%s", entry->fused ? FUSED_RUNNER : entry->name));
    if (entry->fused) {
        char *args = list_join(&entry->args, " ");
        command->input = format("%s%s%s\n", entry->fused, *args ? " " : "", args);
        free(args);
    } else {
        list_extend(&command->argv, &entry->args);
    }
    add_environment(setup, entry, aids, seed, &command->env);
}

void launch_command(const Setup *setup, const Entry *entry, unsigned aids, long long seed,
                    Command *command)
{
    Spot spot = {0};
    if (setup->cluster.count > 0)
        cluster_find(&setup->cluster, entry, false, &spot);
    launch_command_at(setup, entry, &spot, aids, seed, command);
    free(spot.shares);
}
