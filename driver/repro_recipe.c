#include "repro_recipe.h"

#include "escape.h"
#include "path.h"
#include "repro_join.h"
#include "repro_tokens.h"
#include "textfile.h"

#include <ctype.h>
#include <fnmatch.h>

enum { MAX_INCLUDE_DEPTH = 8 };

/* Adds the file's lines, with those that a backslash continues made one. */
static void read_lines(const char *folder, const char *name, List *lines)
{
    char *path = path_join(folder, name);
    Text text = {0};
    read_file(path, MAX_FILE_BYTES, &text);
    for (char *at = text.data; at && (at = strstr(at, "\\\n"));)
        at[0] = at[1] = ' ';
    list_split(lines, text_string(&text), "\n");
    text_free(&text);
    free(path);
}

/* Adds the words that a makefile, or one that it includes from its folder, gives the variables. */
static void read_variables(const char *folder, const char *name, const char *glob, int depth,
                           List *words)
{
    static const char include[] = "include $(srcdir)/";
    List lines = {0};
    read_lines(folder, name, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        char *line = lines.items[i], *value = strchr(line, '=');
        if (starts_with(line, include) && depth < MAX_INCLUDE_DEPTH)
            read_variables(folder, trim(line + strlen(include)), glob, depth + 1, words);
        if (!value)
            continue;
        line[strcspn(line, " +=")] = '\0';
        if (fnmatch(glob, line, 0) == 0)
            split_words(value + 1, words);
    }
    list_free(&lines);
}

bool find_compiler(const Setup *setup, List *words)
{
    read_variables(setup->home.build, "Makefile", "MPICC", MAX_INCLUDE_DEPTH, words);
    return words->count > 0 || complain("%s/Makefile names no MPICC", setup->home.build);
}

/* Returns whether the makefile named any. */
static bool add_units(Recipe *recipe, const char *folder, const char *variables)
{
    char *path = path_join(recipe->tree, folder);
    List words = {0};
    read_variables(path, "Makefile.am", variables, 0, &words);
    for (size_t i = 0; i < words.count; i++)
        if (ends_with(words.items[i], ".c"))
            list_take(&recipe->units, path_join(folder, words.items[i]));
    bool named = words.count > 0;
    list_free(&words);
    free(path);
    return named;
}

static void list_units(const Workshop *shop, Variant variant, Recipe *recipe)
{
    const Entry *entry = shop->failure.entry;
    const char *folder = path_below(shop->setup->home.build, entry->folder->path);
    char *own = format("%s_SOURCES", entry->name);
    if (variant.calls) {
        list_take(&recipe->units, format("%s/%s", folder, entry->name));
        list_add(&recipe->units, "util/repro/straight.c");
    } else if (!add_units(recipe, folder, own)) {
        list_take(&recipe->units, format("%s/%s.c", folder, entry->name));
    }
    if (!variant.calls) {
        add_units(recipe, folder, "lib*_la_SOURCES");
        add_units(recipe, folder, "nodist_lib*_la_SOURCES");
    }
    if (variant.traced)
        list_add(&recipe->units, "util/repro/traced_checks.c");
    list_split(&recipe->units, "util/repro/steps.c util/repro/harness.c util/repro/events.c", " ");
    add_units(recipe, "util", "libmpitest_la_SOURCES");
    free(own);
}

bool preprocess_mpi_header(const Workshop *shop, const char *flags, Text *text)
{
    char *path = path_join(shop->scratch, "header.i");
    List words = {0};
    Text log = {0};
    list_split(&words, flags, " ");
    list_split(&words, "-E header.c -o header.i", " ");
    bool done = write_text(shop->scratch, "header.c", "#include <mpi.h>\n") &&
                run_compiler(shop, &words, &log) && read_file(path, MAX_FILE_BYTES, text);
    list_free(&words);
    text_free(&log);
    free(path);
    return done;
}

/* A condition by which the preprocessor knows this library, or else any with its edition. */
static void put_identity(const Workshop *shop, Text *text)
{
    Text macros = {0};
    List lines = {0};
    char name[100], value[100];
    long long number;
    preprocess_mpi_header(shop, "-dM", &macros);
    list_split(&lines, text_string(&macros), "\n");
    text_printf(text, "#define IS_REPORTED_LIBRARY (HEADER_EDITION == %d",
                shop->setup->home.edition);
    for (size_t i = 0; i < lines.count; i++)
        if (sscanf(lines.items[i], "#define %99s %99s", name, value) == 2 &&
            parse_whole(value, 1, 1LL << 60, &number) &&
            (ends_with(name, "_NUMVERSION") || ends_with(name, "MPI_MAJOR_VERSION")))
            text_printf(text, " && %s == %lld", name, number);
    text_put(text, ")\n");
    list_free(&lines);
    text_free(&macros);
}

/* 0 if the function is no longer part of the standard. */
static int edition_of(const List *table, const char *function)
{
    bool large = ends_with(function, "_c");
    char *start = format("%.*s\t", (int)strlen(function) - (large ? 2 : 0), function), field[8];
    int edition = 0;
    for (size_t i = 0; i < table->count; i++)
        if (starts_with(table->items[i], start) &&
            sscanf(table->items[i] + strlen(start), "%7s", field) == 1)
            parse_edition(field, &edition);
    free(start);
    return large && edition && edition < 400 ? 400 : edition;
}

/* Without configure, another library is taken to have what its edition promises. What the
 * reported one has no need to have stays out for all, so that all run the same code. */
static void put_feature(const char *function, int edition, const List *found, int claimed,
                        Recipe *recipe, Text *text)
{
    char *macro = format("HAVE_%s", function);
    for (char *at = macro; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    char *line = format("#define %s 1", macro);
    bool has = list_has(found, line), promised = edition && edition <= claimed;
    if (!has && !promised)
        list_add(&recipe->undefined, macro);
    else if (!edition)
        text_printf(text, "#if IS_REPORTED_LIBRARY\n%s\n#endif\n", line);
    else
        text_printf(text, "#if HEADER_EDITION >= %d%s\n%s\n#endif\n", edition,
                    has == promised ? ""
                    : has           ? " || IS_REPORTED_LIBRARY"
                                    : " && !IS_REPORTED_LIBRARY",
                    line);
    free(line);
    free(macro);
}

static void put_features(const Workshop *shop, Recipe *recipe, Text *text)
{
    const Home *home = &shop->setup->home;
    List functions = {0}, table = {0}, found = {0}, others = {0};
    read_lines(home->source, "util/optional_functions.txt", &functions);
    read_lines(home->source, "util/functions.tsv", &table);
    read_lines(home->build, "util/mtest_features.h", &found);
    read_lines(home->build, "util/mpitestconf.h", &others);
    text_put(text, "\n#define HEADER_EDITION (100 * MPI_VERSION + MPI_SUBVERSION)\n");
    put_identity(shop, text);
    for (size_t i = 0; i < functions.count; i++) {
        functions.items[i][strcspn(functions.items[i], "#")] = '\0';
        const char *function = trim(functions.items[i]);
        if (*function)
            put_feature(function, edition_of(&table, function), &found, home->edition, recipe,
                        text);
    }
    for (size_t i = 0; i < others.count; i++)
        if (starts_with(others.items[i], "#define "))
            text_printf(text, "%s\n", others.items[i]);
    List *lists[] = {&functions, &table, &found, &others};
    for (size_t i = 0; i < COUNT(lists); i++)
        list_free(lists[i]);
}

static void put_settings(const Workshop *shop, Variant variant, Text *text)
{
    const Failure *failure = &shop->failure;
    int edition = shop->setup->home.edition;
    if (!parse_edition(failure_library(failure, "held_to"), &edition))
        parse_edition(failure_library(failure, "standard"), &edition);
    text_put(text, "#define REPRO_CASE ");
    put_c_string(text, variant.all_cases ? "" : failure->name);
    text_printf(text, "\n#define REPRO_SEED %lld\n#define REPRO_EDITION %d\n", failure->seed,
                edition);
    text_printf(text, "#define REPRO_STEPS %s\n", variant.steps ? variant.steps : "\"\"");
}

char *make_source(const Workshop *shop, Variant variant)
{
    Recipe recipe = {.tree = shop->setup->home.source,
                     .build = shop->setup->home.build,
                     .first_unit = variant.calls,
                     .traced = variant.traced,
                     .only_case = variant.all_cases ? NULL : shop->failure.name};
    Text settings = {0};
    list_units(shop, variant, &recipe);
    list_add(&recipe.undefined, "__cplusplus");
    put_settings(shop, variant, &settings);
    put_features(shop, &recipe, &settings);
    recipe.settings = settings.data;
    char *source = join_sources(&recipe);
    list_free(&recipe.units);
    list_free(&recipe.undefined);
    text_free(&settings);
    return source;
}
