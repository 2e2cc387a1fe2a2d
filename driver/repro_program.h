/* The files of a program while they are joined. */
#ifndef REPRO_PROGRAM_H
#define REPRO_PROGRAM_H

#include "repro_join.h"
#include "repro_pieces.h"

typedef struct {
    const Recipe *recipe;
    /* The settings come first, and the test's own file second. */
    Source **sources;
    size_t count;
    bool broken;
} Program;

/* Reads the units and all that they include. Sets `broken` after a message. */
void program_load(Program *program);
/* Marks the pieces that main needs, and gives clashing names new ones. */
void program_trim(Program *program);
void program_free(Program *program);

#endif
