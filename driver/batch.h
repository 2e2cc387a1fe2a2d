/* Batch mode: a script that runs the entries later, and checktests, which judges what it left. */
#ifndef BATCH_H
#define BATCH_H

#include "setup.h"

/* Beside the script: a header, then a line for each entry with what it takes to judge it. */
#define BATCH_MANIFEST "runtests.batch.jsonl"

/* These return the exit status. */
int batch_write(const Setup *setup, int argc, char **argv);
int checktests_main(int argc, char **argv);

#endif
