/* A C file as its top-level pieces, and the names that each one declares. */
#ifndef REPRO_PIECES_H
#define REPRO_PIECES_H

#include "json.h"
#include "repro_tokens.h"

typedef enum {
    PIECE_DECLARATION,
    PIECE_FUNCTION,
    PIECE_EXPANSION, /* a macro that is used to define things; its first argument names one */
    PIECE_MACRO,
    PIECE_CONDITION, /* from #if to #endif, each line */
    PIECE_INCLUDE,
    PIECE_PRAGMA,
    PIECE_UNWANTED
} PieceKind;

typedef struct {
    PieceKind kind;
    Token *first, *past;
    /* Of the #if around it, and of the one that it belongs to; or -1. */
    int outer, opening;
    bool is_public; /* its functions and variables have external linkage */
    bool defines;   /* it is no mere prototype or extern */
    bool kept;
    struct Source *included;
    const struct Source *context; /* the unit in which a macro was last followed */
} Piece;

typedef struct Source {
    char *path, *title; /* below the source tree; its opening comment */
    Tokens tokens;
    Piece *pieces;
    size_t count;
    json_t *names;   /* name -> the numbers of the pieces that declare it */
    json_t *renames; /* name -> new name */
    bool is_unit, is_generated, is_used, is_written;
} Source;

/* Settles the #ifdef and #ifndef of the include guard and of macros that are never defined. */
void drop_dead_branches(Tokens *tokens, const List *undefined);
/* Fills `pieces` and `names` from the tokens. */
void split_into_pieces(Source *source);
/* Whether the token, which declares a name, gives it external linkage. */
bool declares_public(const Piece *piece, const Token *token);
void source_free(Source *source);

#endif
