#include "machine.h"

#include "path.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <sys/file.h>
#include <unistd.h>

enum { MAX_FILE = 65536 };
static const double gigabyte = 1024.0 * 1024 * 1024;

/* The numbered word of a file, or infinity if it is no positive number, such as "max" or -1. */
static double number_in(const char *folder, const char *name, size_t word)
{
    char *path = path_join(folder, name);
    Text content = {0};
    List words = {0};
    double value;
    read_file(path, MAX_FILE, &content);
    list_split(&words, text_string(&content), " \n");
    if (word >= words.count || !parse_real(words.items[word], &value) || value == 0)
        value = INFINITY;
    list_free(&words);
    text_free(&content);
    free(path);
    return value;
}

static double cores_of_group(const char *folder)
{
    /* Infinity over infinity is not a number, which fmin passes over. */
    return fmin(number_in(folder, "cpu.max", 0) / number_in(folder, "cpu.max", 1),
                number_in(folder, "cpu.cfs_quota_us", 0) /
                    number_in(folder, "cpu.cfs_period_us", 0));
}

static double memory_of_group(const char *folder)
{
    return fmin(number_in(folder, "memory.max", 0), number_in(folder, "memory.limit_in_bytes", 0));
}

/* Lines are "N:CONTROLLERS:PATH". A group is bound by all the groups above it. */
static double tightest(const char *root, const char *membership, double (*limit)(const char *))
{
    List lines = {0};
    double least = INFINITY;
    list_split(&lines, membership, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *controllers = strchr(lines.items[i], ':');
        char *group = controllers ? strchr(controllers + 1, ':') : NULL;
        if (!group)
            continue;
        *group++ = '\0';
        for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
            *end = '\0';
            char *folder = format("%s/%s%s", root, controllers + 1, group);
            least = fmin(least, limit(folder));
            free(folder);
        }
    }
    list_free(&lines);
    return least;
}

double cgroup_cores(const char *root, const char *membership)
{
    return tightest(root, membership, cores_of_group);
}

double cgroup_memory_bytes(const char *root, const char *membership)
{
    return tightest(root, membership, memory_of_group);
}

static double own_limit(double (*limit)(const char *, const char *))
{
    Text membership = {0};
    read_file("/proc/self/cgroup", MAX_FILE, &membership);
    double value = limit("/sys/fs/cgroup", text_string(&membership));
    text_free(&membership);
    return value;
}

int available_cores(void)
{
    double cores = (double)sysconf(_SC_NPROCESSORS_ONLN);
#ifdef HAVE_SCHED_GETAFFINITY
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = CPU_COUNT(&allowed);
#endif
    return (int)fmax(1, floor(fmin(cores, own_limit(cgroup_cores))));
}

double available_memory_gb(void)
{
    static const char label[] = "MemAvailable:";
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    Text info = {0};
    read_file("/proc/meminfo", MAX_FILE, &info);
    const char *line = strstr(text_string(&info), label);
    if (line)
        bytes = strtod(line + strlen(label), NULL) * 1024;
    text_free(&info);
    return fmin(bytes, own_limit(cgroup_memory_bytes)) / gigabyte;
}

char *lock_path(const char *name)
{
    return format("/tmp/runtests-%s.lock", name);
}

int try_lock(const char *name, bool exclusive)
{
    char *path = lock_path(name);
    /* Linux may refuse O_CREAT on another user's file in /tmp, though it can be read. */
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        fd = open(path, O_RDONLY | O_NOFOLLOW | O_CREAT, 0666);
    free(path);
    if (fd < 0 || flock(fd, (exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return cause == EWOULDBLOCK ? LOCK_BUSY : LOCK_FAILED;
}
