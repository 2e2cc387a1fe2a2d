#include "setup.h"

#include "escape.h"
#include "machine.h"
#include "path.h"
#include "settings.h"
#include "tree.h"

#include <unistd.h>

static void read_build_facts(Home *home, const char *path)
{
    Problems problems = {0};
    Conf conf = {0};
    TextFile file;
    if (textfile_open(&file, path, &problems)) {
        conf_read(&conf, &file);
        textfile_close(&file);
    }
    if (conf.count > 0) {
        const char *launcher = section_value(conf.sections, "mpiexec", "");
        home->build = path_parent(path);
        home->source = realpath(section_value(conf.sections, "source", ""), NULL);
        home->launcher = *launcher ? copy_string(launcher) : NULL;
        parse_edition(section_value(conf.sections, "standard", ""), &home->edition);
    }
    conf_free(&conf);
    text_free(&problems.messages);
}

void home_find(Home *home, const char *argv0)
{
    char *program = find_program(argv0);
    *home = (Home){.driver = realpath(program ? program : "/proc/self/exe", NULL)};
    free(program);
    if (!home->driver)
        return;
    char *folder = path_parent(home->driver), *tree = path_parent(folder);
    char *path = path_join(tree, "mpitest.conf");
    read_build_facts(home, path);
    free(path);
    free(tree);
    free(folder);
}

/* Inside our own build or source tree, each is the other's counterpart. Returns the source. */
static char *find_roots(Setup *setup)
{
    const Home *home = &setup->home;
    char *here = path_absolute("."), *source = NULL;
    const char *in_build = path_below(home->build, here),
               *in_source = path_below(home->source, here);
    setup->top = here;
    if (setup->options.srcdir)
        return path_absolute(setup->options.srcdir);
    if (in_build && home->source) {
        source = path_join(home->source, in_build);
    } else if (in_source) {
        char *counterpart = path_join(home->build, in_source);
        if (is_folder(counterpart)) {
            setup->top = counterpart;
            return here;
        }
        free(counterpart);
    }
    return source;
}

static void load_catalogue(Setup *setup, Problems *problems)
{
    char *shipped = setup->home.source ? path_join(setup->home.source, "libraries") : NULL;
    if (setup->options.libraries)
        catalogue_load(&setup->catalogue, setup->options.libraries, problems);
    else if (shipped)
        catalogue_load(&setup->catalogue, shipped, problems);
    free(shipped);
    for (size_t i = 0; i < setup->options.waivers.count; i++)
        catalogue_load_waivers(&setup->catalogue, setup->options.waivers.items[i], problems);
}

/* One for a case that passes now shows as an unexpected pass; this finds those of lost entries. */
static void warn_of_idle_waivers(const Setup *setup, Problems *problems)
{
    Library waivers = {0};
    library_add_waivers(&setup->catalogue, NULL, &waivers);
    for (size_t i = 0; i < waivers.defect_count; i++) {
        size_t j = 0;
        while (j < setup->suite.count &&
               !defect_names(&waivers.defects[i], &setup->suite.entries[j]))
            j++;
        if (j == setup->suite.count)
            problem_warning(problems, waivers.defects[i].place,
                            "stale: the waiver names no entry of these lists");
    }
    library_free(&waivers);
}

/* Entries run in their own folders. */
static bool resolve_paths(Setup *setup)
{
    const char *scratch = setup->options.scratch, *library = setup->options.abi_library;
    if (scratch && (!is_folder(scratch) || access(scratch, W_OK) != 0))
        return complain("--scratch %s: expected a folder that can be written to", scratch);
    setup->here = path_absolute(".");
    setup->scratch = scratch ? path_absolute(scratch) : NULL;
    setup->abi_library = library ? path_absolute(library) : NULL;
    if (library && (is_folder(library) || access(library, R_OK) != 0))
        return complain("--abi-library %s: expected the file of a shared library", library);
    if (library && strpbrk(setup->abi_library, " :"))
        return complain("--abi-library %s: LD_PRELOAD cannot hold a blank or a colon", library);
    return true;
}

static bool load_lists(Setup *setup, Problems *problems)
{
    const Options *options = &setup->options;
    List names = {0}, folders = {0};
    Overlay overlay = {0};
    char *source = find_roots(setup);
    for (size_t i = 0; i < options->overlays.count; i++) {
        TextFile file;
        if (textfile_open(&file, options->overlays.items[i], problems)) {
            overlay_read(&overlay, &file, options->configuration);
            textfile_close(&file);
        }
    }
    list_split(&names, options->list_names ? options->list_names : "", ",");
    if (names.count == 0)
        list_add(&names, "testlist");
    list_split(&folders, options->start_folders ? options->start_folders : "", ",");

    Tree tree = {setup->top, source, &names, &folders};
    bool usable = problems->errors == 0 && tree_load(&tree, &overlay, &setup->suite, problems);
    overlay_free(&overlay);
    list_free(&names);
    list_free(&folders);
    free(source);
    return usable;
}

bool setup_load(Setup *setup, Problems *problems)
{
    const Options *options = &setup->options;
    setup->cores = options->cores ? (int)options->cores : available_cores();
    setup->memory_gb = options->memory_gb ? options->memory_gb : available_memory_gb();
    if (!resolve_paths(setup))
        return false;
    load_catalogue(setup, problems);
    bool usable = load_lists(setup, problems) && settings_apply(setup);
    if (usable)
        warn_of_idle_waivers(setup, problems);

    problems_print(problems);
    return usable;
}

bool is_our_entry(const Setup *setup, const Entry *entry)
{
    return entry_is_native(entry) && path_below(setup->home.build, entry->folder->path);
}

void setup_free(Setup *setup)
{
    char *strings[] = {setup->home.driver, setup->home.build,    setup->home.source,
                       setup->top,         setup->home.launcher, setup->library_text,
                       setup->yield_aid,   setup->scratch,       setup->abi_library,
                       setup->here};
    for (size_t i = 0; i < COUNT(strings); i++)
        free(strings[i]);
    free(setup->selected);
    list_free(&setup->fixed_env);
    json_decref(setup->shard);
    cluster_free(&setup->cluster);
    list_free(&setup->place);
    list_free(&setup->crowded_place);
    list_free(&setup->launcher);
    list_free(&setup->topology_env);
    library_free(&setup->library);
    catalogue_free(&setup->catalogue);
    suite_free(&setup->suite);
    options_free(&setup->options);
}
