#include "repro_program.h"

#include "path.h"
#include "repro_prune.h"
#include "textfile.h"

#include <errno.h>

enum { MAX_NESTING = 20 };

static const char generated[] = " \"mpitestconf.h\" \"mtest_features.h\" \"failure.h\" ";

static bool is_generated_file(const Recipe *recipe, const char *path)
{
    char *written = path_join(recipe->tree, path), *made = path_join(recipe->build, path);
    bool is_made = !path_exists(written) && path_exists(made);
    free(written);
    free(made);
    return is_made;
}

static bool read_source(Program *program, const char *path, Text *text)
{
    const Recipe *recipe = program->recipe;
    char *full = path_join(is_generated_file(recipe, path) ? recipe->build : recipe->tree, path);
    bool found = read_file(full, MAX_FILE_BYTES, text);
    if (!found)
        program->broken = !complain("cannot read %s: %s", full, strerror(errno));
    free(full);
    return found;
}

/* Looks where the compiler would: beside the file, and in util/. Returns a path below the tree. */
static char *find_include(Program *program, const char *includer, const Token *quoted)
{
    char *name = format("%.*s", (int)strlen(quoted->text) - 2, quoted->text + 1);
    char *beside = path_parent(includer), *path = NULL;
    const char *folders[] = {beside, "util", "."};
    for (size_t i = 0; i < COUNT(folders) && !path; i++) {
        char *guess = format("%s/%s/%s", program->recipe->tree, folders[i], name);
        char *real = realpath(guess, NULL);
        const char *below = real ? path_below(program->recipe->tree, real) : NULL;
        path = below ? copy_string(below) : NULL;
        free(real);
        free(guess);
    }
    if (!path)
        program->broken = !complain("%s includes %s, which is not in the source tree %s", includer,
                                    name, program->recipe->tree);
    free(beside);
    free(name);
    return path;
}

static bool is_own_include(const Token *line)
{
    return is_directive(line, " include ") && line[2].kind == TOKEN_STRING;
}

/* A file without an include guard, such as a table, is pasted in wherever it is included. */
static void paste_tables(Program *program, const char *path, const char *content, int nesting,
                         Text *text)
{
    Tokens tokens = tokens_read(content);
    for (Token *at = tokens.items; at <= tokens.items + tokens.count; at++) {
        Text other = {0};
        char *found = is_own_include(at) && !token_in(at + 2, generated) && nesting < MAX_NESTING
                          ? find_include(program, path, at + 2)
                          : NULL;
        text_put(text, at->lead);
        if (found && read_source(program, found, &other) &&
            !strstr(text_string(&other), "_H\n#define ")) {
            paste_tables(program, found, text_string(&other), nesting + 1, text);
            at += 2;
        } else {
            text_put(text, at->text);
        }
        text_free(&other);
        free(found);
    }
    tokens_free(&tokens);
}

static Source *load(Program *program, const char *path);

static Source *add_source(Program *program, const char *path, const char *content)
{
    Source *source = zeroed(1, sizeof *source);
    Text text = {0};
    paste_tables(program, path, content, 0, &text);
    *source = (Source){.path = copy_string(path), .tokens = tokens_read(text_string(&text))};
    text_free(&text);
    program->sources = grown(program->sources, program->count, sizeof(Source *));
    program->sources[program->count++] = source;

    source->title = source->tokens.items->lead;
    source->tokens.items->lead = copy_string("\n");
    source->renames = json_object();
    drop_dead_branches(&source->tokens, &program->recipe->undefined);
    prune_calls_of(&source->tokens, " mtest_checked MTEST_CHECKED ");
    if (!program->recipe->traced)
        prune_calls_of(&source->tokens, " MTEST_TRACE ");
    if (program->recipe->only_case)
        prune_other_cases(&source->tokens, program->recipe->only_case);
    split_into_pieces(source);
    for (Piece *piece = source->pieces; piece < source->pieces + source->count; piece++) {
        if (!is_own_include(piece->first))
            continue;
        bool is_generated = token_in(piece->first + 2, generated);
        char *found = is_generated ? NULL : find_include(program, path, piece->first + 2);
        piece->included = found ? load(program, found) : program->sources[0];
        free(found);
    }
    return source;
}

static Source *load(Program *program, const char *path)
{
    Text text = {0};
    for (size_t i = 0; i < program->count; i++)
        if (same(program->sources[i]->path, path))
            return program->sources[i];
    read_source(program, path, &text);
    Source *source = add_source(program, path, text_string(&text));
    source->is_generated = is_generated_file(program->recipe, path);
    text_free(&text);
    return source;
}

void program_load(Program *program)
{
    const Recipe *recipe = program->recipe;
    add_source(program, "", recipe->settings);
    if (recipe->first_unit)
        add_source(program, recipe->units.items[0], recipe->first_unit);
    for (size_t i = 0; i < program->recipe->units.count && !program->broken; i++)
        load(program, program->recipe->units.items[i])->is_unit = true;
}

void program_free(Program *program)
{
    for (size_t i = 0; i < program->count; i++) {
        source_free(program->sources[i]);
        free(program->sources[i]);
    }
    free(program->sources);
}
