/* What the files of the library share. Tests do not include it.
 *
 * The library's own traffic uses PMPI_ calls, so that a tool or a seeded fault sees only the
 * test's. */
#ifndef MTEST_INTERNAL_H
#define MTEST_INTERNAL_H

#include "mpitest.h"

enum { MTEST_NAME_SIZE = 200, MTEST_TEXT_SIZE = 1024 };

/* lifecycle.c */
bool mtest_mpi_running(void);
void mtest_learn_rank(void);
/* Makes the process exit with 1 after a failed check, whatever main returns. */
void mtest_guard_exit(void);
MTEST_NORETURN void mtest_abort(void);

/* event.c: lines for our driver; docs/formats.md describes them. */
void mtest_event(const char *kind, const char *name, const char *file, int line, const char *rule,
                 const char *text);
/* An event about a rule in the case with this number. It makes no MPI call. One that is a `repeat`
 * waits for the next other event, and is dropped where events travel with the output. */
void mtest_rule_event(const char *kind, int number, const char *rule, bool repeat);
/* Prints one line in one write, so that the lines of different ranks do not mix. */
void mtest_print(const char *format, ...) MTEST_PRINTF(1, 2);
bool mtest_verbose(void);

/* check.c */
/* From now on rules count for the case with this number. */
void mtest_count_rules_for(int number);
void mtest_broken(const char *rule);

/* case.c */
void mtest_report_failure(const char *file, int line, const char *rule, const char *text);
void mtest_report_advice(const char *file, int line, const char *rule, const char *text);
/* A line that explains the failures of the current case. */
void mtest_report_note(const char *text);
void mtest_begin_ending(void);
bool mtest_all_skipped(void);
bool mtest_in_known_defect(void);
/* Failed checks of this rank that count against the program. */
int mtest_error_count(void);
/* Failed checks of this rank, with the muted ones and those of known defects. */
long mtest_failure_count(void);
void mtest_mute(bool muted);

#endif
