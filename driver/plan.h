/* The queue of entries, and whether one more fits beside those that run. */
#ifndef PLAN_H
#define PLAN_H

#include "cluster.h"
#include "tally.h"

typedef struct Task {
    const Entry *entry;
    struct Task *next;
    double expected;  /* seconds in the last record, or 0 */
    bool alone;       /* nothing else may run meanwhile */
    bool wants_cores; /* company would slow it down much, or make it time out */
    bool confirming;  /* it failed with aids, and now runs without */
    long long round;  /* how many further seeds --soak has drawn */
    json_t *earlier;  /* the result that is being confirmed, or that of the last round */
    Tally tally;
    Spot spot; /* its nodes, while it runs on a cluster */
} Task;

typedef struct {
    int cores, max_jobs;
    long max_ranks;
    double max_memory_gb;

    Cluster cluster; /* if it has nodes, they take the place of `cores` and `max_ranks` */

    Task *first, *last;
    long waiting_ranks;

    int jobs, alone_jobs, jobs_wanting_cores;
    long ranks;
    double memory_gb;
} Plan;

/* How far down the queue to look for an entry that fits. */
enum { LOOK_AHEAD = 256 };

void plan_push_back(Plan *plan, Task *task);
void plan_push_front(Plan *plan, Task *task);
/* Takes the task after `before`, or the first, off the queue. */
Task *plan_take(Plan *plan, Task *before);

bool plan_fits(const Plan *plan, const Task *task);
/* Whether ranks may outnumber cores while the task, which is off the queue, runs. */
bool plan_is_crowded(const Plan *plan, const Task *task);
void plan_start(Plan *plan, Task *task);
void plan_finish(Plan *plan, Task *task);
void plan_give_own_cores(Plan *plan, Task *running);

/* Longest first, and those that run alone last; otherwise in testlist order. */
int plan_compare(const void *one, const void *other);

#endif
