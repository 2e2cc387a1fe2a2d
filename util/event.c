/* Output of a test: lines for people, and events for the driver. */
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>

/* A write of this size to a pipe is atomic on Linux. */
enum { LINE_SIZE = 4096 };
#if defined PIPE_BUF && PIPE_BUF >= 4096
enum { ATOMIC_WRITE_SIZE = LINE_SIZE };
#else
enum { ATOMIC_WRITE_SIZE = _POSIX_PIPE_BUF };
#endif

static int event_fd = -1;

/* A rank on another node cannot reach the driver's pipe, and uses its output instead. */
static void open_events(void)
{
    const char *path = getenv("MPITEST_EVENTS");
    if (!path || !*path)
        return;
    event_fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (event_fd >= 0)
        fcntl(event_fd, F_SETFL, O_APPEND);
    else
        event_fd = STDOUT_FILENO;
}

static void write_line(int fd, const char *line, size_t size)
{
    if (fd == STDOUT_FILENO)
        fflush(stdout);
    while (size > 0) {
        ssize_t written = write(fd, line, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return;
        line += written;
        size -= (size_t)written;
    }
}

void mtest_print(const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line - 1, format, arguments);
    va_end(arguments);

    size_t size = strlen(line);
    line[size++] = '\n';
    write_line(STDOUT_FILENO, line, size);
}

bool mtest_verbose(void)
{
    const char *level = getenv("MPITEST_VERBOSE");
    return level && strtol(level, NULL, 0) > 0;
}

static size_t append_field(char *line, size_t size, const char *field)
{
    if (size < LINE_SIZE - 1)
        line[size++] = '\t';
    for (; *field && size < LINE_SIZE - 1; field++)
        line[size++] = (unsigned char)*field < ' ' ? ' ' : *field;
    return size;
}

static bool events_wanted(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_events);
    return event_fd >= 0;
}

/* Events that wait share a write with the next one that cannot, so they cost no system call. */
static void send_event(char *event, size_t size, bool may_wait)
{
    static pthread_mutex_t sending = PTHREAD_MUTEX_INITIALIZER;
    static char waiting[LINE_SIZE];
    static size_t used;
    event[size++] = '\n';
    pthread_mutex_lock(&sending);
    if (used + size > ATOMIC_WRITE_SIZE) {
        write_line(event_fd, waiting, used);
        used = 0;
    }
    memcpy(waiting + used, event, size);
    used += size;
    if (!may_wait) {
        write_line(event_fd, waiting, used);
        used = 0;
    }
    pthread_mutex_unlock(&sending);
}

void mtest_event(const char *kind, const char *name, const char *file, int line, const char *rule,
                 const char *text)
{
    if (!events_wanted())
        return;
    char event[LINE_SIZE];
    size_t size = (size_t)sprintf(event, "@mpitest\t%s\t%d\t%d", kind, MTest_Rank(), line);
    size = append_field(event, size, name);
    size = append_field(event, size, file);
    size = append_field(event, size, rule);
    send_event(event, append_field(event, size, text), false);
}

void mtest_rule_event(const char *kind, int number, const char *rule, bool repeat)
{
    if (!events_wanted() || (repeat && event_fd == STDOUT_FILENO))
        return;
    char event[LINE_SIZE];
    size_t size = (size_t)sprintf(event, "@mpitest\t%s\t-1\t%d\t\t", kind, number);
    size = append_field(event, size, rule);
    send_event(event, append_field(event, size, ""), repeat);
}
