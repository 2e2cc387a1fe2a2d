/* A generated case: cut down to the steps that matter, and then written as straight-line calls. */
#ifndef REPRO_SHRINK_H
#define REPRO_SHRINK_H

#include "repro_folder.h"

/* Returns the value of REPRO_STEPS (see util/repro/steps.c), or null if the failure does not come
 * from one generated program. Adds the steps in words to `described`. */
char *shrink_steps(const Workshop *shop, List *described);

/* Records the MPI calls of those steps, and replaces the reproducer's source and trial by a program
 * that makes just these calls, if that fails in the same way. Otherwise returns why not. */
char *straighten(const Workshop *shop, const char *steps, Reproducer *reproducer);

#endif
