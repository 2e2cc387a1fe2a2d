/* Follows names from main, as the compiler and the linker would. */
#include "repro_program.h"

#include "path.h"

#include <ctype.h>

/* A unit, and the headers that it sees. */
typedef struct {
    Source **sources;
    size_t count;
} Scope;

typedef struct {
    Program *program;
    Scope *scopes; /* by the number of the source */
} Trim;

static void keep(Trim *trim, const Scope *scope, Source *source, Piece *piece);

static void widen(Scope *scope, Source *source)
{
    for (size_t i = 0; i < scope->count; i++)
        if (scope->sources[i] == source)
            return;
    scope->sources = grown(scope->sources, scope->count, sizeof(Source *));
    scope->sources[scope->count++] = source;
    for (size_t i = 0; i < source->count; i++)
        if (source->pieces[i].included)
            widen(scope, source->pieces[i].included);
}

/* Piece number `index` of those that declare the name, or null. */
static Piece *declaration(const Source *source, const char *name, size_t index)
{
    json_t *number = json_array_get(json_object_get(source->names, name), index);
    return number ? &source->pieces[json_integer_value(number)] : NULL;
}

static bool is_public(const Piece *piece, const char *name)
{
    for (const Token *at = piece->first; at < piece->past; at++)
        if (at->declares && token_is(at, name) && declares_public(piece, at))
            return true;
    return false;
}

static void keep_definition(Trim *trim, const char *name)
{
    bool found = false;
    for (size_t i = 0; i < trim->program->count && !found; i++) {
        Source *unit = trim->program->sources[i];
        Piece *piece;
        for (size_t n = 0; unit->is_unit && (piece = declaration(unit, name, n)); n++)
            if (piece->defines && is_public(piece, name)) {
                found = true;
                keep(trim, &trim->scopes[i], unit, piece);
            }
    }
}

/* Keeps what declares the name. Returns the file to which it is private, if any. */
static const Source *follow(Trim *trim, const Scope *scope, const char *name, bool headers_only)
{
    const Source *owner = NULL;
    for (size_t i = headers_only; i < scope->count; i++) {
        Source *source = scope->sources[i];
        Piece *piece;
        for (size_t n = 0; (piece = declaration(source, name, n)); n++) {
            bool public = is_public(piece, name);
            if (!public || !piece->defines || !source->is_unit || piece->kind == PIECE_EXPANSION)
                keep(trim, scope, source, piece);
            if (public && piece->kind != PIECE_EXPANSION)
                keep_definition(trim, name);
            else if (!public && !owner)
                owner = source;
        }
    }
    return owner;
}

/* A name that ## puts together may be any that begins or ends with the fixed part. */
static void follow_pasted(Trim *trim, const Scope *scope, const Token *part)
{
    const char *name;
    json_t *pieces;
    for (size_t i = 0; i < scope->count; i++)
        json_object_foreach (scope->sources[i]->names, name, pieces)
            if (token_is(part - 1, "##") ? ends_with(name, part->text)
                                         : starts_with(name, part->text))
                follow(trim, scope, name, false);
}

static void keep_condition(Trim *trim, const Scope *scope, Source *source, int opening)
{
    for (size_t i = 0; opening >= 0 && i < source->count; i++)
        if (source->pieces[i].opening == opening)
            keep(trim, scope, source, &source->pieces[i]);
}

static bool intercepts_mpi(const Piece *piece)
{
    const Token *name = piece->first;
    while (name < piece->past && !name->declares)
        name++;
    return piece->kind == PIECE_FUNCTION && starts_with(name->text, "MPI_");
}

/* What a unit in use needs without naming it. Its structs may complete the types of a header. */
static void keep_unnamed(Trim *trim, const Scope *scope)
{
    for (size_t i = 0; i < scope->count; i++) {
        Source *source = scope->sources[i];
        for (Piece *piece = source->pieces; piece < source->pieces + source->count; piece++)
            if (piece->kind == PIECE_INCLUDE || piece->kind == PIECE_PRAGMA ||
                piece->kind == PIECE_EXPANSION || intercepts_mpi(piece) ||
                (i == 0 && token_is(piece->first, "struct")))
                keep(trim, scope, source, piece);
    }
}

static void keep(Trim *trim, const Scope *scope, Source *source, Piece *piece)
{
    /* A macro's words mean what they do where it is used. */
    const bool is_macro = piece->kind == PIECE_MACRO;
    if (piece->kept && (!is_macro || piece->context == scope->sources[0]))
        return;
    piece->kept = true;
    piece->context = scope->sources[0];
    keep_condition(trim, scope, source, piece->outer);
    if (source->is_unit && !source->is_used) {
        source->is_used = true;
        keep_unnamed(trim, scope);
    }
    for (Token *at = piece->first; at < piece->past && piece->kind != PIECE_INCLUDE; at++) {
        if (at->kind != TOKEN_WORD || at->is_inner || at[-1].starts_directive)
            continue;
        if (at->declares)
            at->owner = declares_public(piece, at) ? NULL : source;
        else if (token_is(at - 1, "##") || token_is(at + 1, "##"))
            follow_pasted(trim, scope, at);
        else
            at->owner = follow(trim, scope, at->text, !source->is_unit && !is_macro);
    }
}

static void rename_in(Source *source, const char *name, json_t *taken)
{
    const char *leaf = path_leaf(source->path);
    char *fresh = format("%s_of_%.*s", name, (int)strcspn(leaf, "."), leaf);
    for (char *at = fresh + 1; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    while (json_object_get(taken, fresh)) {
        char *longer = format("%s_", fresh);
        free(fresh);
        fresh = longer;
    }
    json_object_set_new(taken, fresh, json_string(source->path));
    json_object_set_new(source->renames, name, json_string(fresh));
    free(fresh);
}

/* `taken` says which file has each name. A unit's macros end with it, so they take none. */
static void claim_names(Source *source, bool public, json_t *taken)
{
    for (const Piece *piece = source->pieces; piece < source->pieces + source->count; piece++)
        for (const Token *at = piece->first; piece->kept && at < piece->past; at++) {
            if (!at->declares || (at->owner == NULL) != public ||
                json_object_get(source->renames, at->text))
                continue;
            const char *holder = json_string_value(json_object_get(taken, at->text));
            if (!public && holder && !same(holder, source->path))
                rename_in(source, at->text, taken);
            else if (!holder && !(piece->kind == PIECE_MACRO && source->is_unit))
                json_object_set_new(
                    taken, at->text,
                    json_string(public && piece->kind != PIECE_EXPANSION ? "*" : source->path));
        }
}

void program_trim(Program *program)
{
    Trim trim = {program, zeroed(program->count, sizeof(Scope))};
    json_t *taken = json_object();
    for (size_t i = 0; i < program->count; i++)
        if (program->sources[i]->is_unit) {
            widen(&trim.scopes[i], program->sources[i]);
            widen(&trim.scopes[i], program->sources[0]);
        }
    keep_definition(&trim, "main");

    for (int public = 1; public >= 0; public --)
        for (size_t i = 0; i < program->count; i++)
            claim_names(program->sources[i], public, taken);
    for (size_t i = 0; i < program->count; i++)
        free(trim.scopes[i].sources);
    free(trim.scopes);
    json_decref(taken);
}
