#include "slurm.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

bool slurm_ask(const List *argv, bool quiet, Text *answer)
{
    posix_spawn_file_actions_t files;
    int ends[2], status = -1;
    pid_t child;
    char block[4096];
    if (pipe(ends) != 0)
        return complain("cannot run %s: %s", argv->items[0], strerror(errno));
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    if (quiet)
        posix_spawn_file_actions_adddup2(&files, ends[1], STDERR_FILENO);
    posix_spawn_file_actions_addclose(&files, ends[0]);
    posix_spawn_file_actions_addclose(&files, ends[1]);
    fflush(stdout);
    int error = posix_spawnp(&child, argv->items[0], &files, NULL, argv->items, environ);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    for (ssize_t got; (got = read(ends[0], block, sizeof block)) > 0;)
        text_add(answer, block, (size_t)got);
    close(ends[0]);
    if (error)
        return complain("cannot run %s: %s", argv->items[0], strerror(error));
    waitpid(child, &status, 0);
    return status == 0;
}

bool slurm_say(bool quiet, Text *answer, const char *pattern, ...)
{
    Text line = {0};
    List argv = {0};
    va_list arguments;
    va_start(arguments, pattern);
    text_vprintf(&line, pattern, arguments);
    va_end(arguments);
    list_split(&argv, line.data, " ");
    bool succeeded = slurm_ask(&argv, quiet, answer);
    list_free(&argv);
    text_free(&line);
    return succeeded;
}

const char *slurm_job(void)
{
    const char *id = getenv("SLURM_JOB_ID");
    long long number;
    return id && parse_whole(id, 1, UINT32_MAX, &number) ? id : NULL;
}

/* "4(x2),8" is 4, 4 and 8. */
static bool add_nodes(Cluster *cluster, const List *names, const char *counts)
{
    size_t next = 0;
    for (char *end; *counts; counts = end + (*end == ',')) {
        long cpus = strtol(counts, &end, 10), times = 1;
        if (starts_with(end, "(x")) {
            times = strtol(end + 2, &end, 10);
            end += *end == ')';
        }
        if (cpus < 1 || cpus > MAX_RANKS || times < 1 || (size_t)times > names->count - next)
            return false;
        while (times-- > 0)
            cluster_add(cluster, names->items[next++], (int)cpus);
    }
    return next > 0 && next == names->count;
}

bool slurm_read_allocation(Cluster *cluster)
{
    static const char way_out[] = "--placement launcher leaves the nodes to the launcher";
    const char *nodes = getenv("SLURM_JOB_NODELIST"), *counts = getenv("SLURM_JOB_CPUS_PER_NODE");
    Text answer = {0};
    List names = {0};
    /* As after ssh to a node of the job, or in a container. */
    if (!nodes || !counts)
        return true;
    bool known = slurm_say(false, &answer, "scontrol show hostnames %s", nodes) ||
                 complain("cannot list the nodes of Slurm job %s; %s", slurm_job(), way_out);
    list_split(&names, text_string(&answer), "\n");
    if (known && !add_nodes(cluster, &names, counts))
        known = complain("SLURM_JOB_CPUS_PER_NODE=%s does not fit the nodes %s; %s", counts, nodes,
                         way_out);
    list_free(&names);
    text_free(&answer);
    /* srun would take these of the job for each step's own. */
    unsetenv("SLURM_NTASKS_PER_NODE");
    unsetenv("SLURM_DISTRIBUTION");
    return known;
}

void slurm_cancel_step(long long step)
{
    const char *own = getenv("SLURM_STEP_ID");
    Text answer = {0};
    /* Ranks that no new step started inherit the number of the step that the driver runs in. */
    if (slurm_job() && !(own && strtoll(own, NULL, 10) == step))
        slurm_say(true, &answer, "scancel --signal=KILL %s.%lld", slurm_job(), step);
    text_free(&answer);
}
