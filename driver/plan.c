#include "plan.h"

void plan_push_back(Plan *plan, Task *task)
{
    task->next = NULL;
    *(plan->last ? &plan->last->next : &plan->first) = task;
    plan->last = task;
    plan->waiting_ranks += entry_processes(task->entry);
}

void plan_push_front(Plan *plan, Task *task)
{
    task->next = plan->first;
    plan->first = task;
    if (!plan->last)
        plan->last = task;
    plan->waiting_ranks += entry_processes(task->entry);
}

Task *plan_take(Plan *plan, Task *before)
{
    Task **link = before ? &before->next : &plan->first, *task = *link;
    *link = task->next;
    if (plan->last == task)
        plan->last = before;
    plan->waiting_ranks -= entry_processes(task->entry);
    return task;
}

bool plan_fits(const Plan *plan, const Task *task)
{
    if (plan->jobs == 0)
        return true;
    if (plan->cluster.count > 0)
        return plan->jobs < plan->max_jobs &&
               plan->memory_gb + task->entry->memory_gb <= plan->max_memory_gb &&
               cluster_find(&plan->cluster, task->entry, task->alone, NULL);
    bool careful = task->wants_cores || plan->jobs_wanting_cores > 0;
    return !task->alone && plan->alone_jobs == 0 && plan->jobs < plan->max_jobs &&
           plan->ranks + entry_processes(task->entry) <=
               (careful ? plan->cores : plan->max_ranks) &&
           plan->memory_gb + task->entry->memory_gb <= plan->max_memory_gb;
}

bool plan_is_crowded(const Plan *plan, const Task *task)
{
    long ranks = entry_processes(task->entry);
    /* A CPU of a cluster may be one thread of a core, or less. */
    if (plan->cluster.count > 0)
        return true;
    if (!task->alone && plan->max_jobs > 1 && plan->max_ranks > plan->cores)
        ranks += plan->ranks + plan->waiting_ranks;
    return ranks > plan->cores;
}

static void account(Plan *plan, const Task *task, int sign)
{
    plan->jobs += sign;
    plan->alone_jobs += sign * task->alone;
    plan->jobs_wanting_cores += sign * task->wants_cores;
    plan->ranks += sign * entry_processes(task->entry);
    plan->memory_gb = plan->jobs ? plan->memory_gb + sign * task->entry->memory_gb : 0;
}

void plan_start(Plan *plan, Task *task)
{
    if (plan->cluster.count > 0 &&
        cluster_find(&plan->cluster, task->entry, task->alone, &task->spot))
        cluster_take(&plan->cluster, &task->spot);
    account(plan, task, 1);
}

void plan_finish(Plan *plan, Task *task)
{
    cluster_give_back(&plan->cluster, &task->spot);
    account(plan, task, -1);
}

void plan_give_own_cores(Plan *plan, Task *running)
{
    plan->jobs_wanting_cores += !running->wants_cores;
    running->wants_cores = true;
}

int plan_compare(const void *one, const void *other)
{
    const Task *a = one, *b = other;
    if (a->alone != b->alone)
        return a->alone - b->alone;
    if (a->expected != b->expected)
        return a->expected > b->expected ? -1 : 1;
    return a->entry < b->entry ? -1 : a->entry > b->entry;
}
