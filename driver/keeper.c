#include "keeper.h"

#include "hang.h"
#include "path.h"
#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef HAVE_SYS_PRCTL_H
#include <sys/prctl.h>
#endif

extern char **environ;

enum { CONTROL = 3, OUTPUT = 4, FIRST_UNUSED = 5 };

/* Seconds that processes get: to follow their launcher out, to obey SIGTERM, and to die. */
static const double drain_time = 0.25, grace_time = 1, kill_time = 10;

typedef struct {
    pid_t launcher;
    bool launcher_gone;
    double started;
    List shared_memory_before;
    Reply reply;
} Kept;

bool read_all(int fd, void *bytes, size_t size)
{
    for (char *next = bytes; size > 0;) {
        ssize_t got = read(fd, next, size);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return false;
        next += got;
        size -= (size_t)got;
    }
    return true;
}

/* Returns whether any child is left. */
static bool reap(Kept *job)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid != job->launcher)
            continue;
        job->launcher_gone = true;
        job->reply.ending.seconds = now() - job->started;
        job->reply.ending.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
        job->reply.ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    }
    return pid == 0;
}

/* Sleeps until a child ends, and at most `seconds` or, if that is 0, until the driver speaks.
 * Returns whether it did. */
static bool sleep_for_event(double seconds)
{
    struct timespec time = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    sigset_t all_but_child;
    fd_set readable;
    sigfillset(&all_but_child);
    sigdelset(&all_but_child, SIGCHLD);
    FD_ZERO(&readable);
    if (seconds == 0)
        FD_SET(CONTROL, &readable);
    return pselect(CONTROL + 1, &readable, NULL, NULL, seconds ? &time : NULL, &all_but_child) > 0;
}

static bool all_gone_within(Kept *job, double seconds)
{
    for (double end = now() + seconds; reap(job); sleep_for_event(seconds))
        if ((seconds = end - now()) <= 0)
            return false;
    return true;
}

/* Returns how many living processes it reached. */
static int signal_all(const Kept *job, int signal, List *shared_memory)
{
    Processes all = process_descendants();
    int living = 0;
    for (size_t i = 0; i < all.count; i++)
        process_shared_memory(all.items[i].pid, shared_memory);
    for (size_t i = 0; i < all.count; i++) {
        living += all.items[i].state != 'Z';
        kill(all.items[i].pid, signal);
        kill(all.items[i].pid, SIGCONT);
    }
    if (all.count == 0)
        kill(-job->launcher, signal);
    free(all.items);
    return living;
}

static int end_all(Kept *job)
{
    List shared_memory = {0};
    int living = signal_all(job, SIGTERM, &shared_memory);
    bool gone = all_gone_within(job, grace_time);
    for (double end = now() + kill_time; !gone && now() < end; gone = all_gone_within(job, 0.05))
        signal_all(job, SIGKILL, &shared_memory);

    /* Only what this job both used and brought into being. */
    for (size_t i = 0; i < shared_memory.count; i++) {
        char *top = shared_memory.items[i];
        top[strlen("/dev/shm/") + strcspn(top + strlen("/dev/shm/"), "/")] = '\0';
        if (!list_has(&job->shared_memory_before, top))
            remove_tree(top);
    }
    list_free(&shared_memory);
    return living;
}

static bool sets_same_variable(const char *one, const char *other)
{
    return strncmp(one, other, strcspn(one, "=") + 1) == 0;
}

static char **merge_environment(char **settings, size_t count)
{
    size_t inherited = 0, used = 0;
    while (environ[inherited])
        inherited++;
    char **merged = zeroed(inherited + count + 1, sizeof *merged);
    for (size_t i = 0; i < inherited + count; i++) {
        char *setting = i < inherited ? environ[i] : settings[i - inherited];
        size_t later = i < inherited ? 0 : i - inherited + 1;
        while (later < count && !sets_same_variable(settings[later], setting))
            later++;
        if (later == count)
            merged[used++] = setting;
    }
    return merged;
}

/* Returns an errno value. */
static int spawn(Kept *job, const Order *order, const List *strings)
{
    const char *folder = strings->items[0], *input = strings->items[1];
    size_t first_setting = 2 + order->argument_count;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    if (chdir(folder) != 0)
        return errno;

    char **argv = zeroed(order->argument_count + 1, sizeof *argv);
    char **envp = merge_environment(strings->items + first_setting, strings->count - first_setting);
    memcpy(argv, strings->items + 2, order->argument_count * sizeof *argv);
    /* The job before may have left the shared pipe nonblocking. */
    fcntl(OUTPUT, F_SETFL, 0);
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input, O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, OUTPUT, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, OUTPUT, STDERR_FILENO);
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    int error = posix_spawnp(&job->launcher, argv[0], &files, &attributes, argv, envp);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    free(argv);
    free(envp);
    return error;
}

static double children_cpu_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

static void see_out(Kept *job, Text *report)
{
    Order order = {.kind = ORDER_STOP};
    bool ordered = false;
    while (reap(job) && !job->launcher_gone && !ordered)
        ordered = sleep_for_event(0);

    if (!job->launcher_gone) {
        double seconds = now() - job->started;
        job->reply.stopped = true;
        if (read_all(CONTROL, &order, sizeof order) && order.kind == ORDER_EXPLAIN_AND_STOP)
            explain_hang(report);
        end_all(job);
        job->reply.ending.seconds = seconds;
    } else if (!all_gone_within(job, drain_time)) {
        job->reply.ending.leftovers = end_all(job);
    }
#ifndef PR_SET_CHILD_SUBREAPER
    /* Orphans went to init, so the process group is all that can be reached. */
    kill(-job->launcher, SIGKILL);
#endif
}

static void empty_folder(const char *folder)
{
    List paths = {0};
    list_folder(folder, &paths);
    for (size_t i = 0; i < paths.count; i++)
        remove_tree(paths.items[i]);
    list_free(&paths);
    mkdir(folder, 0700);
}

static bool run_job(const Order *order, const char *tmp)
{
    char *bytes = zeroed(order->size + 1, 1);
    List strings = {0};
    Text report = {0};
    bool alive = read_all(CONTROL, bytes, order->size);
    for (size_t at = 0; at < order->size; at += strlen(bytes + at) + 1)
        list_add(&strings, bytes + at);
    free(bytes);

    if (alive && strings.count > 2) {
        double cpu_before = children_cpu_seconds();
        Kept job = {.started = now()};
        list_folder("/dev/shm", &job.shared_memory_before);
        job.reply.ending.start_error = spawn(&job, order, &strings);
        if (!job.reply.ending.start_error)
            see_out(&job, &report);
        job.reply.ending.cpu_seconds = children_cpu_seconds() - cpu_before;
        job.reply.size = report.size;
        alive = write_all(CONTROL, &job.reply, sizeof job.reply) &&
                write_all(CONTROL, report.data, report.size);
        empty_folder(tmp);
        list_free(&job.shared_memory_before);
    }
    text_free(&report);
    list_free(&strings);
    return alive;
}

static void wake_up(int signal)
{
    (void)signal;
}

/* Lets go of the driver's locks and pipes, and of signals meant for it. */
static void detach(int control, int output)
{
    sigset_t all;
    struct sigaction on_child = {.sa_handler = wake_up, .sa_flags = SA_NOCLDSTOP};
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    sigaction(SIGCHLD, &on_child, NULL);
    /* Not a session of its own: see setsid in yield.c. */
    setpgid(0, 0);
#ifdef PR_SET_CHILD_SUBREAPER
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif

    int null = open("/dev/null", O_RDWR);
    control = fcntl(control, F_DUPFD, FIRST_UNUSED);
    output = fcntl(output, F_DUPFD, FIRST_UNUSED);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    fcntl(dup2(control, CONTROL), F_SETFD, FD_CLOEXEC);
    fcntl(dup2(output, OUTPUT), F_SETFD, FD_CLOEXEC);
#ifdef HAVE_CLOSEFROM
    closefrom(FIRST_UNUSED);
#else
    for (int fd = FIRST_UNUSED; fd < FD_SETSIZE; fd++)
        close(fd);
#endif
}

void keeper_main(int control, int output, const char *scratch)
{
    char *tmp = format("%s/tmp", scratch), *events = format("%s/events", scratch);
    Order order;
    detach(control, output);
    /* Held for life: it tells other drivers that this scratch folder is in use. */
    flock(open(scratch, O_RDONLY | O_CLOEXEC), LOCK_EX);
    empty_folder(tmp);
    setenv("TMPDIR", tmp, 1);
    setenv("MPITEST_EVENTS", events, 1);

    /* An order to stop may cross the reply, and then finds no job. */
    while (read_all(CONTROL, &order, sizeof order))
        if (order.kind == ORDER_RUN && !run_job(&order, tmp))
            break;
    remove_tree(scratch);
    _exit(0);
}
