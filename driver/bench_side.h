/* One build under `runtests bench`: its programs, and what they have measured. */
#ifndef BENCH_SIDE_H
#define BENCH_SIDE_H

#include "build.h"
#include "figures.h"

typedef struct {
    Setup *setup;
    const char *stem; /* of its files */
    Results results;
    Built built;
    bool *retired; /* by selected entry: it failed or measured nothing, and is not launched again */
    char *samples; /* the file in which a program leaves them */
} Side;

/* Selects and builds the programs as seen from the current folder, and finds the library. They get
 * `arguments`, and write their samples in `folder`. Prints what is wrong and returns false. */
bool side_open(Side *side, const List *arguments, const char *folder, int argc, char **argv);

/* Launches the entry with this id once, alone and without speed aids, if the side has it. `cases`
 * overrides --case unless it is null. */
void side_launch(Side *side, const char *id, long long round, const char *cases);
void side_close(Side *side);

#endif
