/* Runs the driver's scheduler on a cluster that does not exist, and says how busy it was kept.
 *
 *   simulate RECORD ENTRIES NODES CPUS [unsorted]
 *
 * The entries are those of the record over and over, each with its ranks and its time. */
#include "conclude.h"
#include "job.h"
#include "plan.h"

#include <math.h>

/* A step holds its CPUs for this long before its ranks start. */
static const double step_seconds = 0.1;

typedef struct {
    Plan plan;
    Task *running[MAX_JOBS];
    double ends[MAX_JOBS], clock, rank_seconds, held_seconds, node_seconds;
    int most_jobs;
} Simulation;

/* As start_what_fits in run.c. */
static void start_tasks(Simulation *s, const double *seconds, const Entry *entries)
{
    Plan *plan = &s->plan;
    Task *before = NULL, *task = plan->first;
    for (int skipped = 0; task && skipped < LOOK_AHEAD && plan->jobs < plan->max_jobs;) {
        if (plan_fits(plan, task)) {
            s->running[plan->jobs] = plan_take(plan, before);
            s->ends[plan->jobs] = s->clock + step_seconds + seconds[task->entry - entries];
            s->rank_seconds += task->entry->np * seconds[task->entry - entries];
            plan_start(plan, task);
        } else {
            before = task;
            skipped++;
        }
        task = before ? before->next : plan->first;
    }
    if (plan->jobs > s->most_jobs)
        s->most_jobs = plan->jobs;
}

static void finish_next(Simulation *s)
{
    const Cluster *cluster = &s->plan.cluster;
    int next = 0, last = s->plan.jobs - 1;
    for (int i = 1; i <= last; i++)
        if (s->ends[i] < s->ends[next])
            next = i;
    for (size_t i = 0; i < cluster->count; i++)
        if (cluster->nodes[i].free < cluster->nodes[i].cpus)
            s->node_seconds += s->ends[next] - s->clock;
    s->held_seconds += (double)(cluster->cpus - cluster->free) * (s->ends[next] - s->clock);
    s->clock = s->ends[next];
    plan_finish(&s->plan, s->running[next]);
    s->running[next] = s->running[last];
    s->ends[next] = s->ends[last];
}

int main(int argc, char **argv)
{
    static Simulation s = {.plan = {.max_jobs = MAX_JOBS, .max_memory_gb = INFINITY}};
    long long count, nodes, cpus;
    Record record;
    if (argc < 5 || !parse_whole(argv[2], 1, MAX_RANKS, &count) ||
        !parse_whole(argv[3], 1, MAX_RANKS, &nodes) || !parse_whole(argv[4], 1, 4096, &cpus) ||
        !open_record(&record, argv[1]) || record.count == 0) {
        complain("usage: simulate RECORD ENTRIES NODES CPUS [unsorted]");
        return EXIT_SETUP;
    }
    for (int i = 0; i < nodes; i++) {
        char *name = format("n%d", i);
        cluster_add(&s.plan.cluster, name, (int)cpus);
        free(name);
    }
    Entry *entries = zeroed((size_t)count, sizeof *entries);
    Task *tasks = zeroed((size_t)count, sizeof *tasks);
    double *seconds = zeroed((size_t)count, sizeof *seconds);
    for (size_t i = 0; i < (size_t)count; i++) {
        json_t *result = i < record.count ? record_result(&record, i) : NULL;
        entries[i].np =
            result ? (int)fmax(1, (double)get_whole(result, "np")) : entries[i - record.count].np;
        seconds[i] = result ? get_real(result, "seconds") : seconds[i - record.count];
        tasks[i] = (Task){.entry = &entries[i], .expected = argc > 5 ? 0 : seconds[i]};
        json_decref(result);
    }
    qsort(tasks, (size_t)count, sizeof *tasks, plan_compare);
    for (long long i = 0; i < count; i++)
        plan_push_back(&s.plan, &tasks[i]);
    for (start_tasks(&s, seconds, entries); s.plan.jobs > 0; start_tasks(&s, seconds, entries))
        finish_next(&s);

    printf("%lld entries%s on %lld nodes of %lld CPUs: %.0f s, at most %d steps at once; nodes "
           "%.1f%% busy, CPUs %.1f%% held by steps and %.1f%% running ranks\n",
           count, argc > 5 ? " without recorded times" : "", nodes, cpus, s.clock, s.most_jobs,
           100 * s.node_seconds / s.clock / (double)nodes,
           100 * s.held_seconds / s.clock / (double)s.plan.cluster.cpus,
           100 * s.rank_seconds / s.clock / (double)s.plan.cluster.cpus);
    record_close(&record);
    cluster_free(&s.plan.cluster);
    free(entries);
    free(tasks);
    free(seconds);
    return EXIT_GREEN;
}
