/* Ways to set the scene: arguments, finalize callbacks, threads and child processes. */
#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

static void must_work(int error, const char *what)
{
    if (!error)
        return;
    fprintf(stderr, "the test cannot %s: %s\n", what, strerror(error));
    exit(2);
}

bool has_argument(int argc, char **argv, const char *word)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], word) == 0)
            return true;
    return false;
}

size_t scenario_index(const void *table, size_t count, size_t row_size, int argc, char **argv)
{
    if (argc < 2)
        return 0;
    for (size_t i = 0; i < count; i++) {
        const char *name;
        memcpy(&name, (const char *)table + i * row_size, sizeof name);
        if (strcmp(name, argv[1]) == 0)
            return i;
    }
    fprintf(stderr, "%s has no scenario %s; its testlist names them\n", argv[0], argv[1]);
    exit(2);
}

static void (*finalize_action)(void);
static int finalize_action_runs;

static int run_finalize_action(MPI_Comm comm, int key, void *value, void *extra_state)
{
    (void)comm, (void)key, (void)value, (void)extra_state;
    if (finalize_action_runs++ == 0)
        finalize_action();
    return MPI_SUCCESS;
}

void at_finalize(void (*action)(void))
{
    int key;
    finalize_action = action;
    MTEST_CALL(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, run_finalize_action, &key, NULL));
    MTEST_CALL(MPI_Comm_set_attr(MPI_COMM_SELF, key, &finalize_action_runs));
    MTEST_CALL(MPI_Comm_free_keyval(&key));
}

void check_finalize_action_ran(void)
{
    MTEST_CHECK_INT(finalize_action_runs, 1,
                    "MPI-5.0 11.2.4: MPI_Finalize runs the delete callbacks of MPI_COMM_SELF");
}

void pause_for(double seconds)
{
    struct timespec left = {.tv_sec = (time_t)seconds};
    left.tv_nsec = (long)((seconds - (double)left.tv_sec) * 1e9);
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

void scratch_path(char path[PATH_SIZE], const char *name, long job, int number)
{
    const char *folder = getenv("TMPDIR");
    snprintf(path, PATH_SIZE, "%s/mpitest-%s-%ld-%d", folder && *folder ? folder : "/tmp", name,
             job, number);
}

/* A library that aborts would tell the launcher, over a socket that the parent still needs. */
static void isolate(void)
{
    enum { DESCRIPTORS = 1024 };
    int nowhere = open("/dev/null", O_RDWR);
    for (int fd = STDOUT_FILENO; fd < DESCRIPTORS; fd++) {
        struct stat file;
        if (fd <= STDERR_FILENO || (fstat(fd, &file) == 0 && S_ISSOCK(file.st_mode)))
            dup2(nowhere, fd);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

bool works_in_child(bool (*attempt)(void))
{
    enum { CHILD_SECONDS = 10 };
    int status = 0;
    fflush(NULL);
    pid_t child = fork();
    must_work(child < 0 ? errno : 0, "start a child process");
    if (child == 0) {
        isolate();
        signal(SIGALRM, SIG_DFL);
        alarm(CHILD_SECONDS);
        _exit(!attempt());
    }
    while (waitpid(child, &status, 0) < 0)
        must_work(errno == EINTR ? 0 : errno, "wait for its child process");
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}
