/* C source as tokens that keep their layout and comments, so that it can be written out again. */
#ifndef REPRO_TOKENS_H
#define REPRO_TOKENS_H

#include "base.h"

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_STRING, TOKEN_OTHER } TokenKind;

typedef struct {
    TokenKind kind;
    char *lead, *text; /* the blanks and comments before it, and itself */
    bool in_directive, starts_directive;
    bool dropped;
    /* Set later: it names a member or a macro's parameter; it is being declared. */
    bool is_inner, declares;
    const struct Source *owner; /* the file whose private name it is */
} Token;

/* Both the item before the first and items[count] are of kind TOKEN_END. */
typedef struct {
    Token *items;
    size_t count;
} Tokens;

Tokens tokens_read(const char *text);
/* Removes the dropped ones for good. */
void tokens_compact(Tokens *tokens);
void tokens_free(Tokens *tokens);

bool token_is(const Token *token, const char *text);
/* `texts` is like " if for while ". */
bool token_in(const Token *token, const char *texts);
bool is_directive(const Token *token, const char *names);
/* The token after the directive. */
Token *past_directive(Token *start);
/* The bracket that closes or opens this one, or an end token. */
Token *partner_of(Token *bracket);
/* Drops all from `first` up to `past`, and leaves the layout around them tidy. */
void drop_tokens(Token *first, Token *past);

/* Adds a C string literal, or text that cannot end a comment. */
void put_c_string(Text *text, const char *string);
void put_c_comment(Text *text, const char *string);

#endif
