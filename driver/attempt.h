/* One attempt at an entry: its launches, set against the library's known defects. A case that
 * crashes or hangs ends a launch, and the next launch starts after it. */
#ifndef ATTEMPT_H
#define ATTEMPT_H

#include "verdict.h"

typedef struct {
    /* Set by the caller. */
    bool ignore_output;
    bool some_cases_only; /* so a defect that does not show proves nothing */
    bool first_failure_only;

    const Entry *entry;
    const Defect **defects; /* those that apply to the entry */
    size_t defect_count;
    Cases cases;
    int first_case, launches, hangs;
    unsigned outcomes; /* of the launches, where no known case explains them */
    Status status;
    char *reason, *hang_report;
    Ending ending; /* of the launch that decided the status */
    Text output;
    long long dropped_bytes;
    double seconds, cpu_seconds;
    int leftovers;
} Attempt;

void attempt_init(Attempt *attempt, const Entry *entry, const Library *library);
/* The value of MPITEST_KNOWN: the cases whose failed checks are expected. */
char *attempt_known_cases(const Attempt *attempt);
/* The defect by which the program is expected to hang where it is now, or null. */
const Defect *attempt_expected_hang(const Attempt *attempt);
/* Whether the output tells of a crash in a case that is known to crash. Across nodes, a launcher
 * may then fail to end the other ranks. */
bool attempt_crashed_as_known(const Attempt *attempt, const Output *output);

/* Takes in a launch, and returns whether to launch again, from `first_case`. */
bool attempt_absorb(Attempt *attempt, const Ending *ending, const Output *output,
                    const char *hang_report);
/* The entry's line for the record. */
json_t *attempt_result(Attempt *attempt);
void attempt_free(Attempt *attempt);

/* The line of an entry that was not launched, and the start of any other. */
json_t *result_new(const Entry *entry, Status status, const char *reason);
Status result_status(const json_t *result);
/* Takes `reason`. */
void result_set(json_t *result, Status status, char *reason);

#endif
