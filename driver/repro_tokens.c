#include "repro_tokens.h"

#include <ctype.h>

/* Passes over blanks and comments, and notes whether a line of code ended there. */
static const char *past_blanks(const char *at, bool *new_line)
{
    for (;;) {
        if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '\\' && at[1] == '\n') {
            at += 2;
        } else if (isspace((unsigned char)*at)) {
            *new_line |= *at++ == '\n';
        } else {
            return at;
        }
    }
}

static const char *past_token(const char *at, TokenKind *kind)
{
    const char first = *at++;
    *kind = first == '"' ? TOKEN_STRING : TOKEN_OTHER;
    if (first == '"' || first == '\'') {
        while (*at && *at != first && *at != '\n')
            at += at[0] == '\\' && at[1] ? 2 : 1;
        return at + (*at == first);
    }
    if (isalnum((unsigned char)first) || first == '_') {
        bool number = isdigit((unsigned char)first);
        *kind = number ? TOKEN_OTHER : TOKEN_WORD;
        while (isalnum((unsigned char)*at) || *at == '_' || (number && *at == '.'))
            at++;
        return at;
    }
    return at + ((first == '-' && *at == '>') || (*at == first && strchr("#&|", first)) ||
                 (*at == '=' && strchr("=!<>", first)));
}

Tokens tokens_read(const char *text)
{
    Token *items = grown(NULL, 0, sizeof *items);
    size_t count = 1;
    bool in_directive = false;
    items[0] = (Token){.lead = copy_string(""), .text = copy_string("")};
    for (bool more = true; more; count++) {
        bool new_line = count == 1;
        const char *start = past_blanks(text, &new_line), *end = start;
        Token token = {.starts_directive = new_line && *start == '#'};
        more = *start;
        if (more)
            end = past_token(start, &token.kind);
        token.in_directive = in_directive = more && (new_line ? *start == '#' : in_directive);
        token.lead = format("%.*s", (int)(start - text), text);
        token.text = format("%.*s", (int)(end - start), start);
        items = grown(items, count, sizeof *items);
        items[count] = token;
        text = end;
    }
    return (Tokens){items + 1, count - 2};
}

static void token_free(Token *token)
{
    free(token->lead);
    free(token->text);
}

void tokens_compact(Tokens *tokens)
{
    size_t kept = 0;
    for (size_t i = 0; i <= tokens->count; i++)
        if (tokens->items[i].dropped)
            token_free(&tokens->items[i]);
        else
            tokens->items[kept++] = tokens->items[i];
    tokens->count = kept - 1;
}

void tokens_free(Tokens *tokens)
{
    for (Token *token = tokens->items - 1; token <= tokens->items + tokens->count; token++)
        token_free(token);
    free(tokens->items - 1);
}

bool token_is(const Token *token, const char *text)
{
    return same(token->text, text);
}

bool token_in(const Token *token, const char *texts)
{
    size_t size = strlen(token->text);
    for (const char *at = texts + 1; size && (at = strstr(at, token->text)); at++)
        if (at[-1] == ' ' && at[size] == ' ')
            return true;
    return false;
}

bool is_directive(const Token *token, const char *names)
{
    return token->starts_directive && token_in(token + 1, names);
}

Token *past_directive(Token *start)
{
    do
        start++;
    while (start->in_directive && !start->starts_directive);
    return start;
}

Token *partner_of(Token *bracket)
{
    int step = token_in(bracket, " ( [ { ") ? 1 : -1, depth = 0;
    Token *at = bracket;
    for (; at->kind; at += step) {
        if (at->in_directive == bracket->in_directive)
            depth += token_in(at, " ( [ { ") - token_in(at, " ) ] } ");
        if (depth == 0)
            break;
    }
    return at;
}

void drop_tokens(Token *first, Token *past)
{
    if (strstr(first->lead, "\n\n") && past->lead[0] == '\n' && past->lead[1] != '\n' &&
        !token_is(past, "}")) {
        char *lead = format("\n%s", past->lead);
        free(past->lead);
        past->lead = lead;
    }
    for (; first < past && first->kind; first++)
        first->dropped = true;
}

void put_c_string(Text *text, const char *string)
{
    text_put(text, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++)
        if (*at < ' ' || *at > '~')
            text_printf(text, "\\%03o", *at);
        else
            text_printf(text, "%s%c", strchr("\"\\?", *at) ? "\\" : "", *at);
    text_put(text, "\"");
}

void put_c_comment(Text *text, const char *string)
{
    for (; *string; string++) {
        bool splits =
            starts_with(string, "*/") || starts_with(string, "/*") || starts_with(string, "??");
        text_printf(text, "%c%s", *string == '\n' || *string == '\r' ? ' ' : *string,
                    splits ? " " : "");
    }
}
