#include "build.h"

#include "job.h"
#include "path.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAKE_SECONDS = 4 * 3600, MAX_TARGETS = 2000, MAX_FUSED_LIST = 1 << 20 };

static bool exists_in(const char *folder, const char *name, bool (*test)(const char *))
{
    char *path = path_join(folder, name);
    bool exists = test(path);
    free(path);
    return exists;
}

/* An outer make's job server is out of reach, but its variables still count. */
static char *make_flags(void)
{
    const char *inherited = getenv("MAKEFLAGS");
    Text flags = {0};
    text_put(&flags, "MAKEFLAGS=");
    for (const char *word = inherited ? inherited : ""; *word;) {
        size_t size = strcspn(word, " ");
        size += word[size] == ' ';
        if (!starts_with(word, "-j") && !starts_with(word, "--jobserver"))
            text_add(&flags, word, size);
        word += size;
    }
    return text_take(&flags);
}

/* Adds make's output to `log`. */
static bool run_make(const Setup *setup, const char *folder, char *const *targets, size_t count,
                     Text *log)
{
    const char *make = getenv("MAKE");
    Command command = {.folder = folder};
    Output output = {0};
    Ending ending = {0};
    list_split(&command.argv, make && *make ? make : "make", " ");
    list_add(&command.argv, "-k");
    if (count > 1)
        list_take(&command.argv, format("-j%d", setup->cores));
    for (size_t i = 0; i < count; i++)
        list_take(&command.argv, format("%s%s", *targets[i] == '-' ? "./" : "", targets[i]));
    list_take(&command.env, make_flags());

    bool ran = job_run(&command, MAKE_SECONDS, &output, &ending);
    output_put(&output, log);
    if (ending.start_error)
        text_printf(log, "cannot run make in %s: %s\n", folder, strerror(ending.start_error));
    if (setup->options.verbose) {
        char *shown = command_text(&command);
        printf("%s\n%s", shown, text_string(log));
        free(shown);
    }
    output_free(&output);
    command_free(&command);
    return ran && !ending.start_error && !ending.exit_status && !ending.signal;
}

/* make's status does not say which target failed, and an old executable may still lie there. So a
 * failed group is halved until each failure stands alone, with its own compiler output. */
static void make_targets(const Setup *setup, const char *folder, char *const *targets, size_t count,
                         json_t *failures)
{
    Text log = {0};
    bool made =
        count == 0 || (count <= MAX_TARGETS && run_make(setup, folder, targets, count, &log));
    if (!made && count == 1) {
        json_object_set_new_nocheck(failures, targets[0], json_text(text_string(&log)));
    } else if (!made && !interruption()) {
        make_targets(setup, folder, targets, count / 2, failures);
        make_targets(setup, folder, targets + count / 2, count - count / 2, failures);
    }
    text_free(&log);
}

/* Without a makefile, make can still build NAME from NAME.c. */
static bool may_be_stale(const char *folder, const char *name)
{
    char *program = path_join(folder, name), *source = format("%s.c", program);
    struct stat built, written;
    bool stale = stat(program, &built) != 0 ||
                 (stat(source, &written) == 0 && written.st_mtime > built.st_mtime);
    free(program);
    free(source);
    return stale;
}

static void choose_targets(const char *folder, Entry **entries, size_t count, List *targets)
{
    bool has_makefile = exists_in(folder, "Makefile", path_exists) ||
                        exists_in(folder, "makefile", path_exists) ||
                        exists_in(folder, "GNUmakefile", path_exists);
    json_t *seen = json_object();
    for (size_t i = 0; i < count; i++) {
        const char *name = entries[i]->name;
        /* make would read such a name as a variable. */
        if (!json_object_get(seen, name) && !strchr(name, '=') &&
            (has_makefile || may_be_stale(folder, name)))
            list_add(targets, name);
        json_object_set_new_nocheck(seen, name, json_true());
    }
    json_decref(seen);
}

/* The entry's name in MPICH's fused runner, if there is one and it holds the test. */
static char *fused_name(const Setup *setup, const Entry *entry)
{
    if (setup->options.individual || !exists_in(setup->top, FUSED_RUNNER, is_program))
        return NULL;
    const char *source = setup->options.srcdir ? setup->options.srcdir : setup->top;
    char *path = path_join(source, "maint/all_mpitests.txt"), *name = entry_program(entry);
    Text content = {0};
    List words = {0};
    bool listed = !read_file(path, MAX_FUSED_LIST, &content);
    list_split(&words, text_string(&content), " \t\r\n");
    if (!listed && !list_has(&words, name)) {
        free(name);
        name = NULL;
    }
    list_free(&words);
    text_free(&content);
    free(path);
    return name;
}

static void settle(const Setup *setup, Entry *entry, const char *log)
{
    bool exists = exists_in(entry->folder->path, entry->name, is_program);
    if (exists && !log)
        return;
    /* The runner stands in only where nothing could be built; a compile error is reported. */
    if (!exists && entry->rule == RULE_DEFAULT && (!log || strstr(log, "No rule to make")) &&
        (entry->fused = fused_name(setup, entry)))
        return;
    entry->build_output = copy_string(log ? log : "");
    entry_settle(entry, STATUS_BUILD_ERROR,
                 format("Failed to build %s; %s", entry->name,
                        log ? "make failed" : "there is no such executable"));
}

void build_folder(const Setup *setup, Entry **entries, size_t count)
{
    const char *folder = entries[0]->folder->path;
    json_t *failures = json_object();
    List targets = {0};
    if (!setup->options.no_build &&
        !(setup->home.installed && path_below(setup->home.build, folder)))
        choose_targets(folder, entries, count, &targets);
    make_targets(setup, folder, targets.items, targets.count, failures);
    for (size_t i = 0; i < count && !interruption(); i++)
        settle(setup, entries[i], json_string_value(json_object_get(failures, entries[i]->name)));
    list_free(&targets);
    json_decref(failures);
}

static int by_folder(const void *a, const void *b)
{
    const Entry *one = *(Entry *const *)a, *other = *(Entry *const *)b;
    if (one->folder != other->folder)
        return one->folder->number < other->folder->number ? -1 : 1;
    return one < other ? -1 : one > other;
}

/* As under MPICH's driver, a program that is built on demand does not stay, unless it is ours.
 * Returns whether the program is missing. */
static bool note_if_missing(const Setup *setup, const Entry *entry, List *temporary)
{
    char *program = path_join(entry->folder->path, entry->name), *object = format("%s.o", program);
    bool missing = !path_exists(program);
    if (missing && setup->options.clean_up && !entry_is_native(entry)) {
        list_add(temporary, program);
        if (!path_exists(object))
            list_add(temporary, object);
    }
    free(program);
    free(object);
    return missing;
}

static void run_prebuilds(const Setup *setup)
{
    for (size_t i = 0; i < setup->suite.prebuild_count && !interruption(); i++) {
        const Prebuild *prebuild = &setup->suite.prebuilds[i];
        Text log = {0};
        if (!run_make(setup, prebuild->folder, &prebuild->target, 1, &log) && !interruption())
            complain("warning: make %s failed in %s\n%s", prebuild->target, prebuild->folder,
                     text_string(&log));
        text_free(&log);
    }
}

Built build_selection(const Setup *setup)
{
    Built built = {.lock = open(setup->top, O_RDONLY)};
    flock(built.lock, LOCK_SH | LOCK_NB);
    Entry **entries = zeroed(setup->count, sizeof(Entry *));
    size_t count = 0;
    bool building = !setup->options.no_build;
    for (size_t i = 0; i < setup->count; i++)
        if (!setup->selected[i]->reason)
            entries[count++] = setup->selected[i];
    qsort(entries, count, sizeof(Entry *), by_folder);
    if (building)
        run_prebuilds(setup);

    for (size_t first = 0, end = 0; first < count && !interruption(); first = end) {
        bool missing = false;
        for (; end < count && entries[end]->folder == entries[first]->folder; end++)
            missing |= building && note_if_missing(setup, entries[end], &built.files);
        if (missing)
            printf("Building in %s\n", entries[first]->folder->path);
        fflush(stdout);
        build_folder(setup, entries + first, end - first);
    }
    free(entries);
    return built;
}

void build_release(Built *built, bool remove)
{
    if (remove && (flock(built->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK))
        for (size_t i = 0; i < built->files.count; i++)
            unlink(built->files.items[i]);
    if (built->lock >= 0)
        close(built->lock);
    list_free(&built->files);
}
