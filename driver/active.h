/* An entry while it runs: its launches, their deadlines, and its line for the record. */
#ifndef ACTIVE_H
#define ACTIVE_H

#include "attempt.h"
#include "launch.h"
#include "plan.h"

typedef struct {
    Task *task;
    unsigned aids;
    int lock; /* a descriptor, or -1 */
    int lost_launches;
    bool had_company, shared_folder;
    bool waiting; /* for the cluster to start its ranks */
    char *command_text, *fused_verdict;
    Job *job;
    Attempt attempt;
    Output output;
    const Case *timed_case; /* the case that the deadline was set for */
} Active;

Active *active_new(const Setup *setup, Task *task, unsigned aids, int lock);
bool active_launch(const Setup *setup, Active *active);
/* A hang that is known gets a few seconds, not the whole limit. */
void active_adjust_deadline(const Setup *setup, Active *active);
/* After its job has ended: ends what is left of it on other nodes. Returns null, or why the launch
 * says nothing about the test. */
char *active_end_step(const Active *active);
/* After that. Returns whether to launch it again, for its remaining cases or a lost verdict. */
bool active_absorb(const Setup *setup, Active *active);
json_t *active_result(const Setup *setup, Active *active);
void active_free(Active *active);

#endif
