#include "repro_prune.h"

#include <fnmatch.h>

/* Whether the call cannot begin a case of this name, whatever its other arguments. A folder's own
 * function for that ends in _case, and may add to the name. */
static bool names_another(const Token *call, const char *name)
{
    const Token *string = call + 2;
    const bool is_own = ends_with(call->text, "_case");
    if (!(is_own || token_is(call, "MTest_Case")) || !token_is(call + 1, "(") ||
        string->kind != TOKEN_STRING)
        return false;
    Text glob = {0};
    text_put(&glob, is_own ? "*" : "");
    for (; string->kind == TOKEN_STRING; string++)
        for (const char *at = string->text + 1; at[0] && at[1]; at++) {
            if (*at == '\\' || *at == '%') {
                text_put(&glob, "*");
                at += *at == '%' ? strspn(at + 1, "0123456789.*#+- hjlzt") : 0;
                at += at[1] && at[2];
            } else {
                text_add(&glob, at, 1);
            }
        }
    text_put(&glob, token_in(string, " , ) ") && !is_own ? "" : "*");
    bool another = fnmatch(text_string(&glob), name, 0) != 0;
    text_free(&glob);
    return another;
}

static Token *past_brackets(Token *bracket)
{
    Token *close = partner_of(bracket);
    return close + (close->kind != TOKEN_END);
}

static Token *past_statement(Token *at)
{
    while (at->in_directive)
        at++;
    if (token_is(at, "{"))
        return past_brackets(at);
    if (token_in(at, " if for while switch ")) {
        Token *past = past_statement(past_brackets(at + 1));
        return token_is(at, "if") && token_is(past, "else") ? past_statement(past + 1) : past;
    }
    if (token_is(at, "do"))
        at = past_statement(at + 1);
    while (at->kind && !token_is(at, ";"))
        at = token_in(at, " ( [ { ") ? past_brackets(at) : at + 1;
    return at + (at->kind != TOKEN_END);
}

static bool has_token(const Token *first, const Token *past, const char *texts)
{
    while (first < past && !token_in(first, texts))
        first++;
    return first < past;
}

/* Whether its only directives are whole #if groups. */
static bool is_self_contained(const Token *first, const Token *past)
{
    int depth = 0;
    for (; first < past && depth >= 0; first++) {
        if (first->starts_directive &&
            !is_directive(first, depth ? " if ifdef ifndef elif else endif " : " if ifdef ifndef "))
            return false;
        depth += is_directive(first, " if ifdef ifndef ") - is_directive(first, " endif ");
    }
    return depth == 0 && !past[-1].in_directive;
}

/* A statement goes together with the loops and conditions that hold nothing else. */
static bool drop_statement(Token *first, Token *past)
{
    while (token_is(first - 1, ")") && !first[-1].in_directive) {
        Token *head = partner_of(first - 1);
        /* The head of any other loop may do more than count. */
        if (!head->kind || !token_in(head - 1, " for if ") || token_is(head + 1, ";") ||
            (token_is(head - 1, "if") && has_token(head + 1, first, " ( ")))
            return false;
        first = head - 1;
    }
    if (!(token_in(first - 1, " ; { } ") || first[-1].in_directive) || token_is(past, "else") ||
        !is_self_contained(first, past))
        return false;
    drop_tokens(first, past);
    return true;
}

/* The brace that closes the block around the token. */
static Token *end_of_block(Token *at)
{
    while (at->kind && !token_is(at, "}"))
        at = token_is(at, "{") ? past_brackets(at) : at + 1;
    return at;
}

static bool prune_condition(Token *start, const char *name)
{
    Token *body = past_brackets(start + 1), *past = past_statement(body);
    if (!token_is(start + 2, "!"))
        return names_another(start + 2, name) && token_in(past_brackets(start + 3), " ) && ") &&
               !has_token(past_brackets(start + 3), body, " || ? ") && drop_statement(start, past);

    /* "if (!MTest_Case(...)) return;" makes all that follows in the function the case. */
    Token *end = end_of_block(start);
    bool leaves_block =
        token_is(body, "return") && token_is(body + 1, ";") && same(end->lead, "\n");
    return leaves_block && token_in(start - 1, " ; { } ") && names_another(start + 3, name) &&
           token_in(past_brackets(start + 4), " ) || ") && drop_statement(start, end);
}

static bool defines_function(const Tokens *tokens, const char *name)
{
    for (const Token *at = tokens->items; at->kind; at++)
        if (token_is(at, name) && token_is(at - 1, "void") && token_is(at + 1, "("))
            return true;
    return false;
}

static bool is_row(const Tokens *tokens, const Token *at)
{
    return token_is(at, "{") && at[1].kind == TOKEN_STRING && token_is(at + 2, ",") &&
           at[3].kind == TOKEN_WORD && defines_function(tokens, at[3].text);
}

static Token *past_row(Token *row)
{
    Token *past = past_brackets(row);
    return past + token_is(past, ",");
}

static bool row_fits(const Token *row, const char *name)
{
    char *label = format("%.*s", (int)strlen(row[1].text) - 2, row[1].text + 1);
    bool fits = strstr(name, label) || strpbrk(label, "\\%");
    free(label);
    return fits;
}

/* Whether the array is only ever gone through from end to end, so that no row has a fixed place. */
static bool is_only_swept(const Tokens *tokens, const Token *array)
{
    bool counted = false;
    for (const Token *at = array + 1; at < tokens->items + tokens->count; at++) {
        if (!token_is(at, array->text))
            continue;
        counted |= token_is(at - 2, "MTEST_COUNT");
        if (token_is(at + 1, "[") ? !token_in(at + 2, " i j k ") || !token_is(at + 3, "]")
                                  : !token_in(at + 1, " , ) "))
            return false;
    }
    return counted;
}

/* A table of {"label", function, ...} rows, of which the case names some, lists cases. */
static bool prune_table(const Tokens *tokens, Token *brace, const char *name)
{
    bool named = false, pruned = false;
    Token *row = brace + 1;
    for (; is_row(tokens, row); row = past_row(row))
        named |= row_fits(row, name);
    if (!named || !token_is(row, "}") || !is_only_swept(tokens, brace - 4))
        return false;
    for (row = brace + 1; is_row(tokens, row); row = past_row(row))
        if (!row_fits(row, name)) {
            drop_tokens(row, past_row(row));
            pruned = true;
        }
    return pruned;
}

/* Drops the calls of a function that is left with nothing to do, unless their arguments do more. */
static bool prune_calls(const Tokens *tokens, const Token *name)
{
    bool pruned = false;
    for (Token *at = tokens->items; at->kind; at++) {
        if (at == name || at->in_directive || !token_is(at, name->text) || !token_is(at + 1, "("))
            continue;
        Token *end = past_brackets(at + 1);
        if (token_is(end, ";") && !has_token(at + 2, end, " ( = + - "))
            pruned |= drop_statement(at, end + 1);
    }
    return pruned;
}

/* Whether the block holds only declarations whose values call nothing. */
static bool does_nothing(Token *brace)
{
    Token *at = brace + 1;
    while (token_in(at, " static const ") && !has_token(at, past_statement(at), " ( "))
        at = past_statement(at);
    return token_is(at, "}");
}

static bool prune_at(const Tokens *tokens, Token *at, const char *name)
{
    if (at->in_directive)
        return false;
    if (token_is(at, "if") && token_is(at + 1, "("))
        return prune_condition(at, name);
    if (token_is(at, "{") && token_is(at - 1, "=") && token_is(at - 2, "]") &&
        token_is(at - 3, "["))
        return prune_table(tokens, at, name);
    if (!token_is(at, "{") || !token_is(at - 1, ")") || !does_nothing(at))
        return false;
    const Token *head = partner_of(at - 1);
    if (head->kind && head[-1].kind && token_is(head - 2, "void"))
        return prune_calls(tokens, head - 1);
    return head->kind && token_is(head - 1, "for") && drop_statement(at, past_brackets(at));
}

void prune_other_cases(Tokens *tokens, const char *name)
{
    for (bool pruned = true; pruned; tokens_compact(tokens)) {
        pruned = false;
        for (Token *at = tokens->items; at->kind && !pruned; at++)
            pruned = prune_at(tokens, at, name);
    }
}

void prune_calls_of(Tokens *tokens, const char *names)
{
    for (Token *at = tokens->items; at->kind; at++)
        if (token_in(at, names) && !at->in_directive && token_is(at + 1, "(") &&
            token_is(past_brackets(at + 1), ";") && !token_is(at - 1, ")"))
            drop_statement(at, past_statement(at));
    tokens_compact(tokens);
}
