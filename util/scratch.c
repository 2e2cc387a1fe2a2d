/* MPI_Abort and SIGKILL run no exit handler, so a process of its own does the removing. */
#include "mtest_scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/wait.h>

/* The launcher's descriptors lie below this. It would wait for whoever holds one. */
enum { INHERITED_DESCRIPTORS = 1024 };
enum { FOLDER_SIZE = 1024 };

static struct {
    char folder[FOLDER_SIZE];
    pid_t owner, janitor;
    int line; /* to the janitor, who acts when it closes */
} scratch = {.line = -1};

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static MTEST_NORETURN void keep_watch(int line)
{
    char folder[FOLDER_SIZE + 1] = "";
    size_t size = 0;
    setsid();
    signal(SIGTERM, SIG_IGN);
    for (int fd = 0; fd < INHERITED_DESCRIPTORS; fd++)
        if (fd != line)
            close(fd);
    for (ssize_t got; (got = read(line, folder + size, FOLDER_SIZE - size)) > 0;)
        size += (size_t)got;
    /* Another rank may outlive ours by a moment, and make a file. */
    for (int tries = 0; tries < 10 && *folder && access(folder, F_OK) == 0; tries++)
        nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    _exit(0);
}

static void remove_scratch(void)
{
    if (getpid() != scratch.owner)
        return;
    close(scratch.line);
    waitpid(scratch.janitor, NULL, 0);
}

void MTest_PrepareScratch(void)
{
    int ends[2];
    if (pipe(ends) != 0 || (scratch.janitor = fork()) < 0) {
        perror("cannot start the process that removes the scratch files");
        exit(2);
    }
    if (scratch.janitor == 0) {
        close(ends[1]);
        keep_watch(ends[0]);
    }
    close(ends[0]);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    scratch.line = ends[1];
    scratch.owner = getpid();
    atexit(remove_scratch);
}

static const char *setting(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

const char *MTest_MakeScratchIn(const char *parent)
{
    char *folder = scratch.folder;
    int error = 0, worst = 0;
    if (snprintf(folder, FOLDER_SIZE, "%s/mpitest-XXXXXX",
                 parent ? parent : setting("TMPDIR", "/tmp")) >= FOLDER_SIZE)
        error = ENAMETOOLONG;
    else if (MTest_Rank() == 0 &&
             (!mkdtemp(folder) || write(scratch.line, folder, strlen(folder)) < 0))
        error = errno;
    MTEST_CALL(PMPI_Bcast(&error, 1, MPI_INT, 0, MPI_COMM_WORLD));
    if (error)
        return strerror(error);
    MTEST_CALL(PMPI_Bcast(folder, FOLDER_SIZE, MPI_CHAR, 0, MPI_COMM_WORLD));
    error = access(folder, W_OK) != 0;
    MTEST_CALL(PMPI_Allreduce(&error, &worst, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD));
    return worst ? "not every rank can reach it" : NULL;
}

bool MTest_MakeScratch(void)
{
    const char *chosen = setting("MPITEST_SCRATCH", NULL);
    const char *trouble = MTest_MakeScratchIn(chosen);
    if (trouble && chosen)
        MTEST_FAIL("the test needs its scratch folder", "--scratch %s: %s", chosen, trouble);
    else if (trouble)
        MTest_Skip("no scratch folder in TMPDIR: %s; name a place with --scratch", trouble);
    return !trouble;
}

char *MTest_ScratchPath(char *path, const char *format, ...)
{
    int used = snprintf(path, MTEST_PATH_SIZE, "%s/", scratch.folder);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path + used, MTEST_PATH_SIZE - (size_t)used, format, arguments);
    va_end(arguments);
    return path;
}
