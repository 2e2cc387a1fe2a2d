/* For programs that make erroneous calls.
 *
 * A library need not detect an error, and may crash, hang or abort the job instead. None of that
 * may fail it. So these programs turn a crash, an exit or a hang into an advisory, and their
 * entries say `abort-code:0`, under which only a failed check counts. That rule wants an end
 * without a verdict line, so they always end so, and with status 1. By hand, MPITEST_VERBOSE=1
 * shows the advisories. */
#ifndef ERRHAN_GUARD_H
#define ERRHAN_GUARD_H

#include "objects.h"

/* Runs `cases` and ends the process. With `resumes`, `cases` is entered again after a crash, and
 * guarded_case passes over those that were begun before. */
MTEST_NORETURN void run_guarded(void (*cases)(void), bool resumes);

/* MTest_Case for such a program. Forgets the recorded calls. */
bool guarded_case(const char *name);

/* For a correct call after an erroneous one: an error ends the program with an advisory. */
#define GO_ON(call) go_on(#call, call)
void go_on(const char *text, int code);

/* Whether the library reported an error, by the code that it returned or through a handler. */
bool was_reported(int code);

/* To be told the code of each erroneous call, once that is judged. The state of MPI is undefined
 * after an error that went unreported, and in MPI 3.1 after any. From then on all is advice. */
void note_outcome(int code);
bool state_is_defined(void);

/* Unless it `holds`: a failed check if the rule is `required` and the state defined, and otherwise
 * an advisory. */
#define DEMAND_IF(required, holds, rule, ...)                                                      \
    ((holds) ? ((required) && state_is_defined() ? MTEST_CHECKED(rule) : (void)0)                  \
             : ((required) && state_is_defined() ? mtest_fail : mtest_advise)(MTEST_HERE, rule,    \
                                                                              __VA_ARGS__))
#define DEMAND(holds, rule, ...) DEMAND_IF(true, holds, rule, __VA_ARGS__)

/* A reported error went to the handler of `object`, and to no other. */
void check_raised_on(Object object, bool required, const char *rule);

#endif
