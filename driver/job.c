#include "job.h"

#include "escape.h"
#include "keeper.h"
#include "path.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { WATCHED_PER_JOB = 3, MAX_LAST_READS = 64, STALE_SCRATCH_SECONDS = 60, MAX_SLEEP = 3600 };

static Job jobs[MAX_JOBS];
static size_t keeper_count;
static int signal_pipe[2] = {-1, -1};
static volatile sig_atomic_t caught;

void command_free(Command *command)
{
    list_free(&command->argv);
    list_free(&command->env);
    free(command->input);
    *command = (Command){0};
}

static void put_words(Text *text, const List *words)
{
    for (size_t i = 0; i < words->count; i++) {
        text_put(text, " ");
        put_shell_word(text, words->items[i]);
    }
}

char *command_text(const Command *command)
{
    Text text = {0};
    text_put(&text, "cd ");
    put_shell_word(&text, command->folder);
    text_put(&text, " &&");
    if (command->input) {
        List lines = {0};
        list_split(&lines, command->input, "\n");
        text_put(&text, " printf '%s\\n'");
        put_words(&text, &lines);
        text_put(&text, " |");
        list_free(&lines);
    }
    if (command->env.count > 0)
        text_put(&text, " env");
    put_words(&text, &command->env);
    put_words(&text, &command->argv);
    return text_take(&text);
}

static void on_signal(int signal)
{
    int saved = errno;
    if (!caught)
        caught = signal;
    write_all(signal_pipe[1], "", 1);
    errno = saved;
}

void jobs_init(void)
{
    struct sigaction catching = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, hangup;
    if (pipe(signal_pipe) == 0) {
        fcntl(signal_pipe[0], F_SETFL, O_NONBLOCK);
        fcntl(signal_pipe[1], F_SETFL, O_NONBLOCK);
    }
    sigaction(SIGINT, &catching, NULL);
    sigaction(SIGTERM, &catching, NULL);
    /* Under nohup a lost terminal is no reason to stop. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &catching, NULL);
    /* These then show as failed writes. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
}

int interruption(void)
{
    return caught;
}

int jobs_possible(void)
{
    const rlim_t per_job = WATCHED_PER_JOB + 1, spare = 64, wanted = MAX_JOBS * per_job + spare;
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    if (files.rlim_cur < wanted) {
        files.rlim_cur = files.rlim_max < wanted ? files.rlim_max : wanted;
        setrlimit(RLIMIT_NOFILE, &files);
        getrlimit(RLIMIT_NOFILE, &files);
    }
    return files.rlim_cur >= wanted           ? MAX_JOBS
           : files.rlim_cur > spare + per_job ? (int)((files.rlim_cur - spare) / per_job)
                                              : 1;
}

/* What keepers leave when they too are killed. */
static void remove_stale_scratch(const char *base)
{
    char *pattern = format("%s/mpitest-job.??????", base);
    glob_t found;
    struct stat status;
    if (glob(pattern, 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            int fd = open(found.gl_pathv[i], O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
            if (fd < 0)
                continue;
            if (fstat(fd, &status) == 0 && status.st_uid == getuid() &&
                time(NULL) - status.st_mtime > STALE_SCRATCH_SECONDS &&
                flock(fd, LOCK_EX | LOCK_NB) == 0)
                remove_tree(found.gl_pathv[i]);
            close(fd);
        }
        globfree(&found);
    }
    free(pattern);
}

static bool make_scratch(Job *job)
{
    const char *chosen = getenv("TMPDIR");
    char *base = path_absolute(chosen && is_folder(chosen) ? chosen : "/tmp");
    if (keeper_count == 0)
        remove_stale_scratch(base);
    job->scratch = format("%s/mpitest-job.XXXXXX", base);
    free(base);
    if (!mkdtemp(job->scratch))
        return false;
    char *events = format("%s/events", job->scratch);
    /* Open for writing too, so that it never reads as ended between jobs. */
    job->events_fd = mkfifo(events, 0600) == 0 ? open(events, O_RDWR | O_NONBLOCK) : -1;
    free(events);
    return true;
}

static bool start_keeper(Job *job)
{
    int control[2], output[2];
    if (!make_scratch(job))
        return complain("cannot make the scratch folder %s: %s", job->scratch, strerror(errno));
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, control) != 0 || pipe(output) != 0 ||
        (job->keeper = fork()) < 0) {
        complain("cannot start a process: %s", strerror(errno));
        job->keeper = 0;
        remove_tree(job->scratch);
        return false;
    }
    if (job->keeper == 0)
        keeper_main(control[1], output[1], job->scratch);
    close(control[1]);
    close(output[1]);
    job->control = control[0];
    job->output_fd = output[0];
    fcntl(job->output_fd, F_SETFL, O_NONBLOCK);
    return true;
}

static void retire_keeper(Job *job)
{
    if (!job->keeper)
        return;
    close(job->control);
    close(job->output_fd);
    if (job->events_fd >= 0)
        close(job->events_fd);
    waitpid(job->keeper, NULL, 0);
    remove_tree(job->scratch);
    free(job->scratch);
    job->keeper = 0;
}

static void put_strings(Text *message, const List *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        text_add(message, strings->items[i], strlen(strings->items[i]) + 1);
}

static bool send_command(const Job *job, const Command *command)
{
    Order order = {.kind = ORDER_RUN, .argument_count = command->argv.count};
    List head = {0};
    Text message = {0};
    list_add(&head, command->folder);
    list_take(&head, command->input ? format("%s/input", job->scratch) : copy_string("/dev/null"));
    FILE *input = command->input ? fopen(head.items[1], "w") : NULL;
    if (input) {
        fputs(command->input, input);
        fclose(input);
    }
    text_add(&message, (char *)&order, sizeof order);
    put_strings(&message, &head);
    put_strings(&message, &command->argv);
    put_strings(&message, &command->env);
    order.size = message.size - sizeof order;
    memcpy(message.data, &order, sizeof order);
    bool sent = write_all(job->control, message.data, message.size);
    text_free(&message);
    list_free(&head);
    return sent || complain("cannot reach a helper process: %s", strerror(errno));
}

Job *job_start(const Command *command, double limit, Output *output)
{
    Job *job = jobs;
    while (job->busy)
        job++;
    if (!job->keeper && !start_keeper(job))
        return NULL;
    if (job == jobs + keeper_count)
        keeper_count++;
    job->started = now();
    if (!send_command(job, command))
        return NULL;
    job->deadline = job->started + limit;
    job->waited = 0;
    job->output = output;
    job->busy = true;
    job->stopping = job->cancelled = job->explain_hang = false;
    text_clear(&job->hang_report);
    return job;
}

/* Returns whether there was anything. */
static bool read_some(Job *job, int fd)
{
    static char block[65536];
    ssize_t size = fd < 0 ? 0 : read(fd, block, sizeof block);
    /* What a launcher says while it is being ended would only mislead. */
    if (job->stopping)
        return size > 0;
    if (size > 0 && fd == job->output_fd)
        output_feed(job->output, block, (size_t)size);
    else if (size > 0 && job->output->cases)
        cases_feed(job->output->cases, block, (size_t)size);
    return size > 0;
}

static void read_rest(Job *job)
{
    for (int i = 0; i < MAX_LAST_READS && read_some(job, job->events_fd); i++)
        continue;
    for (int i = 0; i < MAX_LAST_READS && read_some(job, job->output_fd); i++)
        continue;
}

static void order_stop(Job *job, OrderKind kind)
{
    Order order = {.kind = kind};
    if (job->stopping)
        return;
    read_rest(job);
    write_all(job->control, &order, sizeof order);
    job->stopping = true;
}

void job_cancel(Job *job)
{
    job->cancelled |= !job->stopping;
    order_stop(job, ORDER_STOP);
}

static Job *finish(Job *job)
{
    Reply reply = {.size = 0};
    bool answered = read_all(job->control, &reply, sizeof reply);
    if (answered && reply.size > 0) {
        char *report = zeroed(reply.size, 1);
        answered = read_all(job->control, report, reply.size);
        text_add(&job->hang_report, report, reply.size);
        free(report);
    }
    read_rest(job);
    output_finish(job->output);

    Ending *ending = &job->ending;
    *ending = answered ? reply.ending : (Ending){.start_error = ECHILD};
    ending->limit = round((job->deadline - job->started) * 10) / 10;
    job->cancelled &= reply.stopped;
    ending->seconds = fmax(0, ending->seconds - job->waited);
    /* A launcher that obeys MPIEXEC_TIMEOUT may be the first to notice. */
    ending->timed_out = reply.stopped || (ending->seconds >= job->deadline - job->started &&
                                          (ending->exit_status || ending->signal));
    job->busy = false;
    if (!answered)
        retire_keeper(job);
    return job;
}

Job *jobs_wait(double until)
{
    struct pollfd watched[1 + WATCHED_PER_JOB * MAX_JOBS], *next = watched;
    char signals[64];
    *next++ = (struct pollfd){signal_pipe[0], POLLIN, 0};
    for (Job *job = jobs; job < jobs + keeper_count; job++) {
        *next++ = (struct pollfd){job->busy ? job->control : -1, POLLIN, 0};
        *next++ = (struct pollfd){job->busy ? job->output_fd : -1, POLLIN, 0};
        *next++ = (struct pollfd){job->busy ? job->events_fd : -1, POLLIN, 0};
        if (job->busy && !job->stopping && job->deadline < until)
            until = job->deadline;
    }
    double seconds = fmax(0, fmin(until - now(), MAX_SLEEP));
    if (poll(watched, (nfds_t)(next - watched), (int)ceil(seconds * 1000)) < 0)
        return NULL;
    if (watched[0].revents && read(signal_pipe[0], signals, sizeof signals) > 0)
        return NULL;

    Job *finished = NULL;
    next = watched + 1;
    for (Job *job = jobs; job < jobs + keeper_count; job++, next += WATCHED_PER_JOB) {
        /* An event may move the deadline, so the owner sees it first. */
        bool heard = next[2].revents && read_some(job, job->events_fd);
        if (next[1].revents)
            read_some(job, job->output_fd);
        if (next[0].revents && !finished)
            finished = finish(job);
        else if (job->busy && now() >= job->deadline + (heard ? 1 : 0))
            order_stop(job, job->explain_hang ? ORDER_EXPLAIN_AND_STOP : ORDER_STOP);
    }
    return finished;
}

bool job_run(const Command *command, double limit, Output *output, Ending *ending)
{
    Job *job = caught ? NULL : job_start(command, limit, output);
    if (!job)
        return false;
    while (!jobs_wait(INFINITY))
        if (caught)
            job_cancel(job);
    *ending = job->ending;
    return !caught;
}

void jobs_close(void)
{
    for (Job *job = jobs; job < jobs + keeper_count; job++) {
        retire_keeper(job);
        text_free(&job->hang_report);
    }
    keeper_count = 0;
}
