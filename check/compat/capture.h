/* Catches what the library prints, and how it ends a process. */
#ifndef CAPTURE_H
#define CAPTURE_H

#include "mpitest.h"

#include <sys/resource.h>
#include <sys/wait.h>

enum { CAPTURE_SIZE = 4096 };

typedef struct {
    FILE *file;
    int fd, saved;
    char text[CAPTURE_SIZE];
} Capture;

static inline void begin_capture(Capture *capture, int fd)
{
    fflush(NULL);
    *capture = (Capture){tmpfile(), fd, dup(fd), ""};
    if (!capture->file || capture->saved < 0 || dup2(fileno(capture->file), fd) < 0) {
        perror("capture");
        exit(1);
    }
}

static inline const char *end_capture(Capture *capture)
{
    fflush(NULL);
    dup2(capture->saved, capture->fd);
    close(capture->saved);
    ssize_t size = pread(fileno(capture->file), capture->text, CAPTURE_SIZE - 1, 0);
    capture->text[size > 0 ? size : 0] = '\0';
    fclose(capture->file);
    return capture->text;
}

/* The status is 128 plus the signal if one ended the child. */
typedef struct {
    int status;
    const char *out, *err;
} Ending;

/* Runs the function in a child, which exits with its result. Call it before MPI is started. */
static inline void check_child(int (*function)(const char *), const char *argument, Ending expected,
                               const char *rule)
{
    Capture out, err;
    int status = -1;
    begin_capture(&out, STDOUT_FILENO);
    begin_capture(&err, STDERR_FILENO);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        status = function(argument);
        fflush(NULL);
        _exit(status);
    }
    if (child > 0 && waitpid(child, &status, 0) == child)
        status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    end_capture(&err);
    end_capture(&out);
    MTest_Detail("%s", argument);
    MTEST_CHECK_INT(status, expected.status, rule);
    MTEST_CHECK_STR(out.text, expected.out, rule);
    MTEST_CHECK_STR(err.text, expected.err, rule);
}

#endif
