#include "tree.h"

#include "escape.h"
#include "path.h"
#include "testlist.h"

#include <jansson.h>
#include <sys/stat.h>

typedef struct {
    const Tree *tree;
    Overlay *overlay;
    Suite *suite;
    Problems *problems;
    json_t *folder_numbers, *id_uses;
    List names_found;
    struct stat ancestors[MAX_NESTING];
    int depth, entry_errors;
    char *here;
    bool stopped; /* by a limit or a cycle, after which going on could take for ever */
} Walk;

static void visit(Walk *walk, const char *folder, const Entry *parent);

static bool is_listed_folder(const Walk *walk, const char *name, struct stat *status)
{
    const char *roots[] = {walk->tree->build, walk->tree->source};
    bool found = false;
    for (size_t i = 0; i < COUNT(roots) && roots[i] && !found; i++) {
        char *path = path_join(roots[i], name);
        found = stat(path, status) == 0 && S_ISDIR(status->st_mode);
        free(path);
    }
    return found;
}

/* The build tree's list wins unless it is empty. */
static char *find_list(const Walk *walk, const char *list)
{
    struct stat status;
    char *built = path_join(walk->tree->build, list);
    char *source = walk->tree->source ? path_join(walk->tree->source, list) : NULL;
    bool exists = stat(built, &status) == 0;
    const char *chosen = exists ? built : NULL;
    if ((!exists || status.st_size == 0) && source && path_exists(source))
        chosen = source;
    const char *shorter = chosen ? path_below(walk->here, chosen) : NULL;
    char *found = chosen ? copy_string(shorter ? shorter : chosen) : NULL;
    free(built);
    free(source);
    return found;
}

/* Takes `name`. */
static Folder *folder_named(Walk *walk, char *name)
{
    Suite *suite = walk->suite;
    json_t *number = json_object_get(walk->folder_numbers, name);
    if (number) {
        free(name);
        return suite->folders[json_integer_value(number)];
    }
    Folder *folder = zeroed(1, sizeof *folder);
    *folder = (Folder){name, path_join(walk->tree->build, name), suite->folder_count};
    json_object_set_new_nocheck(walk->folder_numbers, name, json_integer((long)folder->number));
    suite->folders = grown(suite->folders, suite->folder_count, sizeof(Folder *));
    return suite->folders[suite->folder_count++] = folder;
}

static void put_words(Text *id, const char *key, const List *words)
{
    for (size_t i = 0; i < words->count; i++) {
        text_printf(id, " %s", key);
        put_shell_word(id, words->items[i]);
    }
}

/* An id holds what makes the launch differ, so it survives edits elsewhere in the list. */
static char *unique_id(Walk *walk, const Entry *entry)
{
    Text text = {0};
    char *program = entry_program(entry);
    text_put(&text, program);
    if (entry->listed_np)
        text_printf(&text, " %d", entry->listed_np);
    put_words(&text, "arg=", &entry->args);
    put_words(&text, "env=", &entry->env);
    put_words(&text, "mpiexecarg=", &entry->launcher_args);
    char *id = printable(text_string(&text));
    free(program);
    text_free(&text);

    json_int_t uses = json_integer_value(json_object_get(walk->id_uses, id)) + 1;
    json_object_set_new(walk->id_uses, id, json_integer(uses));
    if (uses == 1)
        return id;
    char *numbered = format("%s #%d", id, (int)uses);
    free(id);
    return numbered;
}

/* What a folder's line says about skipping holds for everything below it. */
static void inherit(Entry *entry, const Entry *parent)
{
    if (parent->xfail && !entry->xfail)
        entry->xfail = copy_string(parent->xfail);
    if (entry->gpus.count == 0)
        list_extend(&entry->gpus, &parent->gpus);
    if (parent->least_edition > entry->least_edition)
        entry->least_edition = parent->least_edition;
    if (entry->memory_gb == 0)
        entry->memory_gb = parent->memory_gb;
    entry->beyond_standard |= parent->beyond_standard;
    if (parent->reason)
        entry_settle(entry, parent->status, copy_string(parent->reason));
}

static void add_program(Walk *walk, const char *list, const char *path, Entry *entry)
{
    Suite *suite = walk->suite;
    if (suite->count == MAX_ENTRIES) {
        problem_error(walk->problems, entry->place, "more than %d entries", MAX_ENTRIES);
        walk->stopped = true;
        entry_free(entry);
        return;
    }
    entry->folder = folder_named(walk, path_parent(path));
    free(entry->name);
    entry->name = copy_string(path_leaf(path));
    entry->id = unique_id(walk, entry);
    if (list_has(walk->tree->list_names, "testlist.gpu")) {
        List env = {0};
        list_take(&env, format("MPIR_CVAR_ENABLE_GPU=%d", same(path_leaf(list), "testlist.gpu")));
        list_extend(&env, &entry->env);
        list_free(&entry->env);
        entry->env = env;
    }
    suite->entries = grown(suite->entries, suite->count, sizeof *entry);
    suite->entries[suite->count++] = *entry;
}

/* "!DIR:TARGET". Older drivers look for DIR beside the list, newer ones in the start folder. */
static void add_prebuild(Walk *walk, const char *folder, char *line, Place place)
{
    char *colon = strchr(line, ':');
    if (!colon || !*trim(colon + 1)) {
        problem_error(walk->problems, place, "expected !DIRECTORY:TARGET");
        return;
    }
    *colon = '\0';
    const char *name = trim(line + 1);
    char *beside = path_join(folder, name), *path = path_join(walk->tree->build, beside);
    free(beside);
    if (!is_folder(path)) {
        free(path);
        path = path_join(walk->tree->build, name);
    }
    if (!is_folder(path)) {
        problem_error(walk->problems, place, "there is no directory %s to build in", name);
        free(path);
        return;
    }
    Suite *suite = walk->suite;
    suite->prebuilds = grown(suite->prebuilds, suite->prebuild_count, sizeof(Prebuild));
    suite->prebuilds[suite->prebuild_count++] = (Prebuild){path, copy_string(trim(colon + 1))};
}

static void read_list(Walk *walk, const char *folder, const char *list, const char *found,
                      const Entry *parent)
{
    TextFile file;
    if (!textfile_open(&file, found, walk->problems))
        return;
    char *list_path = path_join(walk->tree->build, list);
    for (char *line; !walk->stopped && (line = textfile_line(&file));) {
        if (!testlist_prepare(&file, line))
            continue;
        if (*line == '!') {
            add_prebuild(walk, folder, line, file.place);
            continue;
        }
        Entry entry;
        struct stat status;
        int errors = walk->problems->errors;
        testlist_parse(line, file.place, &entry, walk->problems);
        walk->entry_errors += walk->problems->errors - errors;
        overlay_apply(walk->overlay, list, list_path, line, &entry);
        inherit(&entry, parent);

        char *path = path_join(folder, *entry.name ? entry.name : "''");
        if (is_listed_folder(walk, path, &status)) {
            visit(walk, path, &entry);
            entry_free(&entry);
        } else {
            add_program(walk, list, path, &entry);
        }
        free(path);
    }
    free(list_path);
    textfile_close(&file);
}

static bool may_enter(Walk *walk, const char *folder, Place place)
{
    struct stat status;
    if (!is_listed_folder(walk, folder, &status))
        return problem_error(walk->problems, place, "there is no directory %s", folder);
    walk->stopped = true;
    for (int i = 0; i < walk->depth; i++)
        if (walk->ancestors[i].st_dev == status.st_dev &&
            walk->ancestors[i].st_ino == status.st_ino)
            return problem_error(walk->problems, place,
                                 "a cycle: directory %s is already being read", folder);
    if (walk->depth == MAX_NESTING)
        return problem_error(walk->problems, place, "lists are nested more than %d deep",
                             MAX_NESTING);
    if (walk->suite->files.count >= MAX_LISTS)
        return problem_error(walk->problems, place, "more than %d lists", MAX_LISTS);
    walk->stopped = false;
    walk->ancestors[walk->depth] = status;
    return true;
}

static void visit(Walk *walk, const char *folder, const Entry *parent)
{
    const List *names = walk->tree->list_names;
    bool any = false;
    if (!may_enter(walk, folder, parent->place))
        return;
    walk->depth++;
    for (size_t i = 0; i < names->count; i++) {
        char *list = path_join(folder, names->items[i]), *found = find_list(walk, list);
        if (found) {
            any = true;
            if (!list_has(&walk->names_found, names->items[i]))
                list_add(&walk->names_found, names->items[i]);
            list_take(&walk->suite->files, found);
            read_list(walk, folder, list, found, parent);
        }
        free(list);
    }
    walk->depth--;
    if (!any) {
        char *wanted = list_join(names, " or ");
        problem_error(walk->problems, parent->place, "directory %s has no %s",
                      same(folder, ".") ? walk->tree->build : folder, wanted);
        free(wanted);
    }
}

/* MPICH's `make testing` names its generated lists in every folder, whether it has them or not. */
static bool is_generated_list(const char *name)
{
    static const char *const generated[] = {"testlist.dtp", "testlist.cvar", "testlist.collalgo",
                                            "testlist.gpu", "testlist.ccl"};
    for (size_t i = 0; i < COUNT(generated); i++)
        if (same(name, generated[i]))
            return true;
    return false;
}

bool tree_load(const Tree *tree, Overlay *overlay, Suite *suite, Problems *problems)
{
    Walk walk = {tree, overlay, suite, problems, json_object(), json_object(), .depth = 0};
    Entry top = {.place = {"runtests", 0}};
    int earlier_errors = problems->errors;
    walk.here = path_absolute(".");

    if (tree->start_folders->count == 0)
        visit(&walk, ".", &top);
    for (size_t i = 0; i < tree->start_folders->count && !walk.stopped; i++) {
        char *folder = path_join(".", tree->start_folders->items[i]);
        visit(&walk, folder, &top);
        free(folder);
    }
    for (size_t i = 0; i < tree->list_names->count && walk.names_found.count > 0; i++) {
        const char *name = tree->list_names->items[i];
        if (!list_has(&walk.names_found, name) && !is_generated_list(name) && !walk.stopped)
            problem_error(problems, top.place, "no directory has a list named %s", name);
    }
    overlay_warn_unused(overlay, problems);

    json_decref(walk.folder_numbers);
    json_decref(walk.id_uses);
    list_free(&walk.names_found);
    free(walk.here);
    return problems->errors - earlier_errors == walk.entry_errors;
}
