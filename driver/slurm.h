/* Slurm's commands and variables. */
#ifndef SLURM_H
#define SLURM_H

#include "cluster.h"

/* The id of the allocation that the driver is in, or null. */
const char *slurm_job(void);
/* Adds its nodes. Returns false after a message. */
bool slurm_read_allocation(Cluster *cluster);
/* Ends a step of it on every node. */
void slurm_cancel_step(long long step);

/* Runs a short command of Slurm's to its end, and returns whether it succeeded. Its standard output
 * goes to `answer`; its errors go there too if `quiet`, and otherwise to the user as they are. */
bool slurm_ask(const List *argv, bool quiet, Text *answer);
/* The same for words that hold no blanks. */
bool slurm_say(bool quiet, Text *answer, const char *pattern, ...) PRINTF(3, 4);

#endif
