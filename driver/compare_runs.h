/* runtests compare, for two run records: what changed since the last release. */
#ifndef COMPARE_RUNS_H
#define COMPARE_RUNS_H

#include "options.h"

/* Returns the exit status. */
int compare_runs(const Options *options, const char *old_path, const char *new_path);

#endif
