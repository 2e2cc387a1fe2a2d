/* For programs in which a handler must end the job.
 *
 * A pass is a job that ends within the case and without a failed check. So the case begins only
 * when all is set up, a crash draws an advisory, and processes that survive wait until
 * the time limit. */
#ifndef ERRHAN_ENDING_H
#define ERRHAN_ENDING_H

#include "objects.h"

/* The place of `word` among `names`. Exits with the usage if it has none. */
int choose(const char *word, const char *const *names, int count, const char *usage);

/* Runs the case `way`: the last rank, or `everyone`, raises an error on the object. On
 * MPI_FILE_NULL it opens a missing file. Returns, with the exit status, only if the case is not
 * selected. */
int expect_end(const char *way, Object object, bool everyone);

#endif
