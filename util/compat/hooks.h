/* What the files of compat/ share, and what lifecycle.c calls in them. */
#ifndef MTEST_COMPAT_HOOKS_H
#define MTEST_COMPAT_HOOKS_H

#include "mpitest.h"

/* settings.c: MPICH's environment variables. */
typedef struct {
    int verbose;
    bool debug, return_with_code;
} MTestSettings;

/* The first call reads them, and warns about bad values. */
const MTestSettings *mtest_settings(void);
int mtest_default_thread_level(void);

/* messages.c: as in MPICH, a call that fails within an iterator is printed and otherwise ignored.
 */
void mtest_print_if_error(int code);

/* context_ids.c */
void mtest_release_context_ids(void);

/* rusage.c */
void mtest_print_rusage(void);

#endif
