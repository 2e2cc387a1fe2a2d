#include "repro_pieces.h"

static const char openers[] = " if ifdef ifndef ";

/* A macro or keyword that takes parentheses within a declaration, and is not its name. */
static bool is_decoration(const Token *word)
{
    return word->kind == TOKEN_WORD && token_is(word + 1, "(") &&
           (token_in(word, " __attribute__ _Alignas _Atomic _Static_assert ") ||
            !word->text[strspn(word->text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")]);
}

/* The #elif, #else or #endif that goes with this line, or the end. */
static Token *next_branch(Token *line)
{
    int depth = 0;
    for (line++; line->kind; line++) {
        if (depth == 0 && is_directive(line, " elif else endif "))
            break;
        depth += is_directive(line, openers) - is_directive(line, " endif ");
    }
    return line;
}

void drop_dead_branches(Tokens *tokens, const List *undefined)
{
    for (Token *line = tokens->items; line->kind; line++) {
        if (line->dropped || !is_directive(line, " ifdef ifndef "))
            continue;
        bool is_guard = line == tokens->items && ends_with(line[2].text, "_H");
        Token *middle = next_branch(line);
        Token *end = is_directive(middle, " else ") ? next_branch(middle) : middle;
        if (!(is_guard || list_has(undefined, line[2].text)) || !is_directive(end, " endif "))
            continue;
        bool holds = token_is(line + 1, "ifndef");
        drop_tokens(line, past_directive(holds ? line : middle));
        drop_tokens(holds ? middle : end, past_directive(end));
    }
    tokens_compact(tokens);
}

static void declare(Source *source, Token *name)
{
    if (!json_object_get(source->names, name->text))
        json_object_set_new(source->names, name->text, json_array());
    json_array_append_new(json_object_get(source->names, name->text),
                          json_integer((json_int_t)source->count));
    name->declares = true;
}

/* The brace of "struct {", "union tag {" and so on; null if there is none. */
static Token *body_after(Token *keyword, const char *keywords)
{
    if (!token_in(keyword, keywords))
        return NULL;
    Token *brace = keyword + 1 + (keyword[1].kind == TOKEN_WORD);
    return token_is(brace, "{") ? brace : NULL;
}

static bool is_pointer_name(const Token *word)
{
    const Token *star = word - 1 - token_is(word - 1, "const");
    return token_is(star, "*") && token_is(star - 1, "(");
}

/* Members have names of their own, which refer to nothing outside. */
static void mark_members(Tokens *tokens)
{
    for (Token *token = tokens->items; token->kind; token++) {
        Token *brace = body_after(token, " struct union ");
        token->is_inner |= token_in(token - 1, " . -> ");
        if (token_is(token, "offsetof") && token_is(token + 1, "(") && partner_of(token + 1)->kind)
            partner_of(token + 1)[-1].is_inner = true;
        for (Token *at = brace, *end = brace ? partner_of(brace) : NULL; at != end; at++) {
            Token *constants = body_after(at, " enum ");
            if (token_in(at + 1, " ; , [ : ") || is_pointer_name(at))
                at->is_inner = true;
            if (constants || token_is(at, "[") || (token_is(at, "(") && token_is(at - 1, ")")))
                at = partner_of(constants ? constants : at);
            if (at >= end)
                break;
        }
    }
}

/* Tags, too, are apart from other names. The blank before one becomes part of it. */
static void mark_tags(Tokens *tokens)
{
    for (Token *tag = tokens->items; tag->kind; tag++)
        if (token_in(tag - 1, " struct union enum ") && tag->kind == TOKEN_WORD && *tag->lead) {
            char *text = format(" %s", tag->text);
            free(tag->text);
            tag->text = text;
            tag->lead[0] = '\0';
        }
}

static void declare_tags_and_constants(Source *source, const Piece *piece)
{
    for (Token *token = piece->first; token < piece->past; token++) {
        Token *brace = body_after(token, " struct union enum ");
        if (brace && brace > token + 1)
            declare(source, token + 1);
        if (!brace || !token_is(token, "enum"))
            continue;
        bool expected = true;
        for (Token *at = brace + 1, *end = partner_of(brace); at < end; at++) {
            if (at->in_directive)
                continue;
            if (expected && at->kind == TOKEN_WORD)
                declare(source, at);
            expected = token_is(at, ",");
            if (token_is(at, "("))
                at = partner_of(at);
        }
    }
}

bool declares_public(const Piece *piece, const Token *token)
{
    int depth = 0;
    for (const Token *at = piece->first; at < token; at++)
        depth += token_is(at, "{") - token_is(at, "}");
    return piece->is_public && depth == 0 && !token_in(token - 1, " struct union enum ");
}

static void declare_declarators(Source *source, Piece *piece)
{
    bool named = false, is_extern = false;
    piece->is_public = true;
    for (Token *at = piece->first; at < piece->past; at++) {
        if (at->in_directive)
            continue;
        piece->is_public &= !token_in(at, " static typedef ");
        is_extern |= token_is(at, "extern");
        bool is_call = token_is(at + 1, "(") && !token_is(at + 2, "*");
        if (is_decoration(at)) {
            at = partner_of(at + 1);
        } else if (!named && at->kind == TOKEN_WORD &&
                   (is_call || token_in(at + 1, " ; , = [ ) "))) {
            declare(source, at);
            piece->defines |= piece->kind == PIECE_FUNCTION || (!is_call && !is_extern);
            named = true;
        } else if (token_in(at, named ? " ( [ { " : " { ")) {
            at = partner_of(at);
        } else if (token_is(at, ",")) {
            named = false;
        }
    }
}

static void read_macro(Source *source, Piece *piece)
{
    Token *name = piece->first + 2, *open = name + 1;
    piece->kind = PIECE_MACRO;
    declare(source, name);
    if (open >= piece->past || !token_is(open, "(") || *open->lead)
        return;
    for (Token *parameter = open, *close = partner_of(open); parameter < close; parameter++)
        for (Token *use = open; use < piece->past; use++)
            use->is_inner |= token_is(use, parameter->text);
}

static void read_directive(Source *source, Piece *piece, int *open)
{
    Token *line = piece->first;
    piece->past = past_directive(line);
    piece->kind = is_directive(line, " include ")  ? PIECE_INCLUDE
                  : is_directive(line, " pragma ") ? PIECE_PRAGMA
                                                   : PIECE_UNWANTED;
    if (is_directive(line, " define undef ") && line + 2 < piece->past) {
        read_macro(source, piece);
    } else if (is_directive(line, openers)) {
        piece->kind = PIECE_CONDITION;
        piece->opening = *open = (int)source->count;
    } else if (is_directive(line, " elif else endif ") && *open >= 0) {
        piece->kind = PIECE_CONDITION;
        piece->opening = *open;
        piece->outer = source->pieces[*open].outer;
        if (is_directive(line, " endif "))
            *open = piece->outer;
    }
}

static Token *past(Token *token)
{
    return token + (token->kind != TOKEN_END);
}

static bool is_expansion(Token *first)
{
    if (!is_decoration(first) || token_in(first, " MTEST_PRINTF __attribute__ "))
        return false;
    const Token *next = past(partner_of(first + 1));
    return !next->kind || strchr(next->lead, '\n') || token_in(next, " ; { ");
}

static void read_expansion(Source *source, Piece *piece)
{
    piece->kind = token_is(piece->first, "_Static_assert") ? PIECE_UNWANTED : PIECE_EXPANSION;
    piece->is_public = piece->defines = true;
    piece->past = past(partner_of(piece->first + 1));
    if (token_is(piece->past, "{"))
        piece->past = past(partner_of(piece->past));
    piece->past += token_is(piece->past, ";");
    if (piece->kind == PIECE_EXPANSION && piece->first[2].kind == TOKEN_WORD)
        declare(source, piece->first + 2);
}

static void read_declaration(Source *source, Piece *piece)
{
    bool has_value = false;
    Token *at = piece->first;
    for (; at->kind && (at->in_directive || !token_is(at, ";")); at = past(at)) {
        if (at->in_directive)
            continue;
        has_value |= token_is(at, "=");
        if (token_is(at, "{") && token_is(at - 1, ")") && !has_value)
            piece->kind = PIECE_FUNCTION;
        if (token_in(at, " ( [ { "))
            at = partner_of(at);
        if (piece->kind == PIECE_FUNCTION)
            break;
    }
    piece->past = past(at);
    if (piece->kind != PIECE_FUNCTION)
        declare_tags_and_constants(source, piece);
    declare_declarators(source, piece);
}

void split_into_pieces(Source *source)
{
    int open = -1;
    source->names = json_object();
    mark_members(&source->tokens);
    mark_tags(&source->tokens);
    for (Token *at = source->tokens.items; at->kind; source->count++) {
        Piece piece = {.first = at, .outer = open, .opening = -1};
        if (at->starts_directive)
            read_directive(source, &piece, &open);
        else if (is_expansion(at))
            read_expansion(source, &piece);
        else
            read_declaration(source, &piece);
        source->pieces = grown(source->pieces, source->count, sizeof piece);
        source->pieces[source->count] = piece;
        at = piece.past;
    }
}

void source_free(Source *source)
{
    tokens_free(&source->tokens);
    json_decref(source->names);
    json_decref(source->renames);
    free(source->pieces);
    free(source->path);
    free(source->title);
}
