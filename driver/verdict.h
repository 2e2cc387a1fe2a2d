/* Judges one launch by its output and by how it ended. */
#ifndef VERDICT_H
#define VERDICT_H

#include "output.h"

typedef struct {
    int exit_status, signal; /* the launcher's */
    int start_error;         /* errno, if it could not be started */
    int leftovers;           /* processes that outlived it */
    bool timed_out;
    double limit, seconds, cpu_seconds;
} Ending;

typedef struct {
    Status status;
    char *reason; /* the caller frees it */
} Verdict;

Verdict judge(const Entry *entry, const Ending *ending, const Output *output, bool ignore_output);

/* The signal that ended the job, also where a shell or launcher passed it on as 128 + signal. */
int ending_signal(const Ending *ending);

#endif
