#include "batch.h"

#include "escape.h"
#include "launch.h"
#include "machine.h"
#include "path.h"
#include "process.h"
#include "record.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

static const char preamble[] =
    "# Written by runtests -batch. Add your scheduler's header and submit it; afterwards run\n"
    "# checktests in this folder.\n"
    "limited() {\n"
    "    if command -v timeout >/dev/null; then timeout -k 5 \"$@\"; else shift; \"$@\"; fi\n"
    "}\n"
    "lock() {\n"
    "    if command -v flock >/dev/null; then touch \"$2\" 2>/dev/null; exec 9<\"$2\"; "
    "flock \"$1\" 9; fi\n"
    "}\n";

/* Only a driver at hand can go on after a case that crashes, and knows the library's defects. */
static bool needs_driver(const Setup *setup, const Entry *entry)
{
    for (size_t i = 0; i < setup->library.defect_count; i++)
        if (defect_applies(&setup->library.defects[i], entry))
            return true;
    return entry_is_native(entry);
}

static void driver_command(const Setup *setup, const Entry *entry, const char *record, int argc,
                           char **argv, Command *command)
{
    static const char *const overrides[] = {"-batch=no", "-no-build",   "-resume=no", "-xmlfile=",
                                            "-tapfile=", "-junitfile=", "-htmlfile="};
    int i = 1;
    list_add(&command->argv, setup->home.driver);
    for (; i < argc && !same(argv[i], "--"); i++)
        list_add(&command->argv, argv[i]);
    for (size_t j = 0; j < COUNT(overrides); j++)
        list_add(&command->argv, overrides[j]);
    list_take(&command->argv, format("-record=%s", record));
    list_take(&command->argv, format("-only=%s", entry->id));
}

static void put_launch(Text *script, const Setup *setup, const Entry *entry, Command *command)
{
    bool exclusive;
    const char *lock = entry_lock(setup, entry, &exclusive);
    if (lock) {
        char *path = lock_path(lock);
        text_printf(script, "lock %s ", exclusive ? "-x" : "-s");
        put_shell_word(script, path);
        text_put(script, "; ");
        free(path);
    }
    List limited = {0};
    list_add(&limited, "limited");
    list_take(&limited, format("%.0f", entry_time_limit(&setup->options, entry)));
    list_add(&limited, "env");
    list_extend(&limited, &command->env);
    list_extend(&limited, &command->argv);
    list_free(&command->env);
    list_free(&command->argv);
    command->argv = limited;
}

static void put_entry(Text *script, const Setup *setup, const Entry *entry, size_t number,
                      Command *command)
{
    char *plain = command_text(command), *comment = format("# %s", plain);
    text_printf(script, "\nexport MPIEXEC_TIMEOUT=%.0f\nprintf '%%s\\n' ",
                entry_time_limit(&setup->options, entry));
    put_shell_word(script, comment);
    text_printf(script, " >runtests.%zu.out\nstarted=$(date +%%s)\n(", number);
    if (!needs_driver(setup, entry))
        put_launch(script, setup, entry, command);
    char *line = command_text(command);
    text_printf(script,
                "%s) </dev/null >>runtests.%zu.out 2>&1\necho $? >runtests.%zu.status\n"
                "echo $(($(date +%%s) - started)) >runtests.%zu.seconds\n",
                line, number, number, number);
    free(line);
    free(comment);
    free(plain);
}

static void put_json(Text *text, json_t *value)
{
    char *line = json_dumps(value, JSON_PRESERVE_ORDER);
    text_printf(text, "%s\n", line);
    free(line);
    json_decref(value);
}

static json_t *manifest_header(const Setup *setup)
{
    const Signs *signs = &setup->library.signs;
    json_t *header = json_object(), *harmless = json_list(&setup->options.harmless);
    json_t *of_library = json_list(&signs->harmless);
    json_array_extend(harmless, of_library);
    json_decref(of_library);
    set_whole(header, "batch_format", 1);
    set_member(header, "harmless", harmless);
    set_member(header, "crash", json_list(&signs->crash));
    set_member(header, "timeout", json_list(&signs->timeout));
    set_member(header, "launch_error", json_list(&signs->launch_error));
    set_whole(header, "ignore_output", setup->options.ignore_output);
    return header;
}

/* `number` is 0 for an entry that has its verdict already. */
static json_t *manifest_line(const Setup *setup, const Entry *entry, size_t number)
{
    json_t *line = json_object();
    set_text(line, "id", entry->id);
    set_text(line, "name", entry->name);
    set_whole(line, "number", (long long)number);
    set_text(line, "status", number ? NULL : status_name(entry->status));
    set_text(line, "reason", entry->reason);
    set_text(line, "rule", rule_name(entry->rule));
    set_text(line, "xfail", entry->xfail);
    set_text(line, "fused", entry->fused);
    set_whole(line, "exit_status", entry->exit_status);
    set_whole(line, "limit", (long long)entry_time_limit(&setup->options, entry));
    set_whole(line, "own_record", needs_driver(setup, entry));
    return line;
}

static bool write_file(const char *folder, const char *name, const Text *content)
{
    char *path = path_join(folder, name);
    FILE *file = fopen(path, "w");
    bool written = file && fwrite(content->data, 1, content->size, file) == content->size;
    if ((file && fclose(file) != 0) || !written)
        written = complain("cannot write %s: %s", path, strerror(errno));
    free(path);
    return written;
}

/* They would pass for results of the new script. */
static void remove_old_results(const char *folder)
{
    static const char *const kinds[] = {"out", "status", "seconds", "jsonl"};
    List paths = {0};
    list_folder(folder, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = path_leaf(paths.items[i]);
        for (size_t k = 0; k < COUNT(kinds) && fnmatch("runtests.[0-9]*.*", name, 0) == 0; k++)
            if (same(strrchr(name, '.') + 1, kinds[k]))
                unlink(paths.items[i]);
    }
    list_free(&paths);
}

int batch_write(const Setup *setup, int argc, char **argv)
{
    const Options *options = &setup->options;
    char *folder = path_absolute(options->batch_folder ? options->batch_folder : ".");
    char *here = path_absolute(".");
    Text script = {0}, manifest = {0};
    size_t count = 0;
    bool all_built = true;

    text_printf(&script, "%scd ", preamble);
    put_shell_word(&script, folder);
    text_put(&script, " || exit\n");
    put_json(&manifest, manifest_header(setup));
    for (size_t i = 0; i < setup->count; i++) {
        const Entry *entry = setup->selected[i];
        Command command = {.folder = here};
        put_json(&manifest, manifest_line(setup, entry, entry->reason ? 0 : ++count));
        if (entry->reason) {
            if (!status_is_green(entry->status))
                all_built = complain("%s\n%s", entry->reason,
                                     entry->build_output ? entry->build_output : "");
            continue;
        }
        char *record = format("%s/runtests.%zu.jsonl", folder, count);
        if (needs_driver(setup, entry))
            driver_command(setup, entry, record, argc, argv, &command);
        else
            launch_command(setup, entry, 0, options->seed, &command);
        put_entry(&script, setup, entry, count, &command);
        command_free(&command);
        free(record);
    }

    bool written = make_folders(folder) || complain("cannot make %s: %s", folder, strerror(errno));
    remove_old_results(folder);
    written = written && write_file(folder, "runtests.batch", &script) &&
              write_file(folder, BATCH_MANIFEST, &manifest);
    if (written)
        printf("Programs created along with a runtest.batch file in %s\n"
               "Run runtests.batch, then use checktests there to summarize the results\n",
               folder);
    text_free(&script);
    text_free(&manifest);
    free(here);
    free(folder);
    return !written ? EXIT_SETUP : all_built || options->exit_zero ? EXIT_GREEN : EXIT_FAILED;
}
