#include "launcher.h"

#include "build.h"
#include "escape.h"
#include "hosts.h"
#include "launch.h"
#include "path.h"
#include "slurm.h"
#include "topology.h"

enum { VERSION_SECONDS = 10, PROBE_SECONDS = 60, PROBE_RANKS = 2 };

static const char probe_prefix[] = "mpitest probe: ";

static bool runs_our_tests(const Setup *setup)
{
    for (size_t i = 0; i < setup->count; i++)
        if (is_our_entry(setup, setup->selected[i]))
            return true;
    return false;
}

/* Our tests go with the launcher that configure found, anyone else's with the one on PATH. */
static const char *chosen_launcher(const Setup *setup)
{
    if (setup->options.launcher)
        return setup->options.launcher;
    char *on_path = find_program("mpiexec");
    bool configured = setup->home.launcher && (!on_path || runs_our_tests(setup));
    free(on_path);
    return configured ? setup->home.launcher : "mpiexec";
}

/* Entries run in their own folders, so the launcher needs an absolute path. */
static bool find_launcher(Setup *setup)
{
    const Options *options = &setup->options;
    const char *command = chosen_launcher(setup);
    List *words = &setup->launcher;
    char *path = find_program(command);
    if (path) {
        list_take(words, path);
        return true;
    }
    if (!split_words(command, words))
        return complain("the launcher %s has an unclosed quote", command);
    if (words->count == 0)
        return complain("the launcher is empty; name one with -mpiexec=CMD or MPIEXEC=CMD");
    path = find_program(words->items[0]);
    if (path) {
        free(words->items[0]);
        words->items[0] = path;
    }
    return path || options->batch || options->dry_run ||
           complain("the launcher %s does not exist or cannot be run; name one with -mpiexec=CMD",
                    command);
}

static bool is_srun(const Setup *setup)
{
    return setup->launcher.count > 0 && same(path_leaf(setup->launcher.items[0]), "srun");
}

static void add_slurm(Setup *setup)
{
    if (!slurm_job() && !is_srun(setup))
        return;
    library_add_launcher(&setup->catalogue, "slurm", &setup->library);
    library_add_launcher(&setup->catalogue, is_srun(setup) ? "srun" : "slurm-daemons",
                         &setup->library);
}

/* The launcher's words, not those of the library that the probe finds later. */
static bool learn_placing(Setup *setup)
{
    const Library *library = &setup->library;
    if (setup->cluster.count == 0 || is_template(&setup->launcher))
        return true;
    if (library->place.count == 0 && !setup->options.hostfile && !setup->options.placements.count) {
        complain("warning: the nodes are left to %s, which is not a known launcher; a template "
                 "such as --mpiexec 'LAUNCHER -n {np} -hosts {hosts}' would use them side by side",
                 setup->launcher.items[0]);
        cluster_free(&setup->cluster);
        return true;
    }
    if (slurm_job() && !setup->options.hostfile)
        list_extend(&setup->launcher, &library->slurm_args);
    list_extend(&setup->crowded_place,
                library->crowded_place.count ? &library->crowded_place : &library->place);
    /* A step that the driver runs in holds its CPUs already. */
    list_extend(&setup->place, getenv("SLURM_STEP_ID") ? &setup->crowded_place : &library->place);
    return library->place.count > 0 ||
           complain("it is not known how to name hosts to this launcher; give a template such as "
                    "--mpiexec 'LAUNCHER -n {np} -hosts {hosts}'");
}

static void ask_launcher(Setup *setup)
{
    Command command = {.folder = setup->top};
    Output output = {0};
    Ending ending;
    if (is_template(&setup->launcher))
        list_add(&command.argv, setup->launcher.items[0]);
    else
        list_extend(&command.argv, &setup->launcher);
    list_add(&command.argv, "--version");
    if (!setup->options.singleton)
        job_run(&command, VERSION_SECONDS, &output, &ending);
    library_from_launcher(&setup->catalogue, text_string(&output.head), &setup->library);
    add_slurm(setup);

    for (size_t i = 0; i < setup->library.args.count; i++) {
        const char *flag = setup->library.args.items[i];
        if (!list_has(&setup->launcher, flag) && !list_has(&setup->options.launcher_args, flag))
            list_add(&setup->launcher, flag);
    }
    output_free(&output);
    command_free(&command);
}

static void find_yield_aid(Setup *setup)
{
    free(setup->yield_aid);
    setup->yield_aid = NULL;
    if (!setup->library.preload_yield || !setup->home.driver)
        return;
    char *folder = path_parent(setup->home.driver), *path = path_join(folder, "yield.so");
    /* LD_PRELOAD cannot quote. */
    if (path_exists(path) && !strpbrk(path, " :"))
        setup->yield_aid = copy_string(path);
    free(path);
    free(folder);
}

/* The line is "PREFIX SIZE EDITION LIBRARY". */
static bool read_probe(Setup *setup, const Command *command, int np, const Output *output)
{
    Text text = {0};
    output_put(output, &text);
    char *line = strstr(text_string(&text), probe_prefix), *shown = command_text(command);
    char *edition = NULL, *library = NULL;
    long size = line ? strtol(line + strlen(probe_prefix), &edition, 10) : 0;
    if (edition && *edition == ' ' && (library = strchr(++edition, ' '))) {
        *library++ = '\0';
        library[strcspn(library, "\n")] = '\0';
        parse_edition(edition, &setup->edition);
        setup->library_text = copy_string(library);
    }

    if (!library)
        complain("the launcher cannot start a program of the MPI library that the tests were "
                 "built with. Is it that library's launcher?\n  %s\n%s",
                 shown, text_string(&text));
    else if (size != np)
        complain("the launcher %s belongs to another MPI library: asked for %d processes, every "
                 "rank sees size %ld. The tests were built with %s; name its launcher with "
                 "-mpiexec=CMD",
                 command->argv.items[0], np, size, library);
    free(shown);
    text_free(&text);
    return library && size == np;
}

static bool run_probe(Setup *setup)
{
    const Options *options = &setup->options;
    Folder folder = {.name = "util", .path = path_join(setup->home.build, "util")};
    Entry probe = {.folder = &folder, .name = "probe", .time_limit = PROBE_SECONDS};
    Entry *entries[] = {&probe};
    Command command = {0};
    Output output = {0};
    Ending ending;

    probe.np = options->singleton || options->max_np == 1 ? 1 : PROBE_RANKS;
    build_folder(setup, entries, 1);
    if (probe.reason && !interruption())
        complain("%s\n%s", probe.reason, probe.build_output);
    unsigned aids = possible_aids(setup) & (probe.np > setup->cores ? ~0U : AID_QUICK);
    launch_command(setup, &probe, aids, options->seed, &command);
    bool works = !probe.reason &&
                 job_run(&command, entry_time_limit(options, &probe), &output, &ending) &&
                 read_probe(setup, &command, probe.np, &output);
    if (works) {
        library_free(&setup->library);
        library_from_probe(&setup->catalogue, setup->library_text, &setup->library);
        add_slurm(setup);
    }
    output_free(&output);
    command_free(&command);
    free(probe.reason);
    free(probe.build_output);
    free(folder.path);
    return works;
}

bool launcher_prepare(Setup *setup, bool probe)
{
    if (!setup->options.singleton && !find_launcher(setup))
        return false;
    ask_launcher(setup);
    if (!learn_placing(setup))
        return false;
    find_yield_aid(setup);
    if (probe && runs_our_tests(setup) && !run_probe(setup))
        return false;
    find_yield_aid(setup);
    if (probe && setup->library.share_topology && setup->cluster.count == 0 &&
        !setup->options.pristine)
        topology_share(&setup->topology_env);
    return !interruption();
}
