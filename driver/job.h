/* Runs commands through keepers, and sleeps until one of them needs attention. */
#ifndef JOB_H
#define JOB_H

#include "verdict.h"

#include <sys/types.h>

/* At once, on a cluster and on one machine. */
enum { MAX_JOBS = 4096, MAX_LOCAL_JOBS = 256 };

typedef struct {
    const char *folder;
    List argv, env;        /* env adds to the driver's own; later settings win */
    char *input;           /* text for standard input, or null */
    size_t launcher_words; /* of argv, before those that each rank runs */
} Command;

void command_free(Command *command);
/* As a line for a shell. */
char *command_text(const Command *command);

typedef struct {
    void *owner;
    double started, deadline; /* the owner may move the deadline */
    double waited; /* for its turn on a cluster, if the owner has moved `started` by that */
    bool explain_hang;
    /* Valid when jobs_wait has returned the job, until the next job_start. */
    Ending ending;
    bool cancelled;
    Text hang_report;

    Output *output;
    pid_t keeper;
    int control, output_fd, events_fd;
    char *scratch;
    bool busy, stopping;
} Job;

/* From now on SIGINT, SIGTERM and SIGHUP wake jobs_wait, and interruption() names the signal. */
void jobs_init(void);
int interruption(void);
/* Raises the limit on open files, and returns how many jobs it then allows. */
int jobs_possible(void);

/* Null, after a message, if no keeper can be started. */
Job *job_start(const Command *command, double limit, Output *output);
void job_cancel(Job *job);
/* Sleeps until anything happens, at most until the time `until`. Returns a finished job, or null.
 */
Job *jobs_wait(double until);
/* Runs one command to its end. Returns false if it was interrupted or could not be run. */
bool job_run(const Command *command, double limit, Output *output, Ending *ending);
void jobs_close(void);

#endif
