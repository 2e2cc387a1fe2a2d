#include "process.h"

#include "path.h"

#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <unistd.h>

enum { MAX_PROC_FILE = 16 * 1024 * 1024 };

static const char shared_memory[] = "/dev/shm/";

static bool read_proc(pid_t pid, const char *name, Text *content)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", (long)pid, name);
    return read_file(path, MAX_PROC_FILE, content);
}

void list_folder(const char *folder, List *paths)
{
    DIR *stream = opendir(folder);
    if (!stream)
        return;
    for (struct dirent *item; (item = readdir(stream));)
        if (!same(item->d_name, ".") && !same(item->d_name, ".."))
            list_take(paths, format("%s/%s", folder, item->d_name));
    closedir(stream);
}

/* The 12th and 13th field after the name are the clock ticks in user and in system mode. */
static double cpu_seconds(const char *fields)
{
    char *rest;
    for (int i = 1; fields && i < 12; i++)
        fields = strchr(fields + 1, ' ');
    if (!fields)
        return 0;
    double ticks = strtod(fields, &rest);
    return (ticks + strtod(rest, NULL)) / (double)sysconf(_SC_CLK_TCK);
}

/* "PID (NAME) STATE PARENT ...", where NAME may hold anything. */
bool process_read(pid_t pid, Process *process)
{
    Text stat = {0};
    const char *open = read_proc(pid, "stat", &stat) ? strchr(stat.data, '(') : NULL;
    const char *close = open ? strrchr(open, ')') : NULL;
    bool valid = close && strlen(close) > 4;
    if (valid) {
        *process = (Process){pid, (pid_t)strtol(close + 4, NULL, 10), close[2], "",
                             cpu_seconds(close + 1)};
        snprintf(process->name, sizeof process->name, "%.*s", (int)(close - open - 1), open + 1);
    }
    text_free(&stat);
    return valid;
}

Processes process_descendants(void)
{
    List paths = {0};
    size_t count = 0, found = 0;
    list_folder("/proc", &paths);
    Process *all = zeroed(paths.count, sizeof *all);
    for (size_t i = 0; i < paths.count; i++) {
        long long pid;
        if (parse_whole(path_leaf(paths.items[i]), 1, INT_MAX, &pid))
            count += process_read((pid_t)pid, &all[count]);
    }
    list_free(&paths);

    /* Breadth first: the descendants gather at the front. */
    for (size_t next = 0; next <= found; next++) {
        pid_t parent = next ? all[next - 1].pid : getpid();
        for (size_t i = found; i < count; i++) {
            if (all[i].parent != parent)
                continue;
            Process child = all[i];
            all[i] = all[found];
            all[found++] = child;
        }
    }
    return (Processes){all, found};
}

double process_most_cpu_seconds(pid_t pid)
{
    Process process;
    List threads = {0}, children = {0};
    double most = process_read(pid, &process) ? process.cpu_seconds : 0;
    char *folder = format("/proc/%ld/task", (long)pid);
    list_folder(folder, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        Text ids = {0};
        char *path = path_join(threads.items[i], "children");
        read_file(path, MAX_PROC_FILE, &ids);
        list_split(&children, text_string(&ids), " ");
        text_free(&ids);
        free(path);
    }
    for (size_t i = 0; i < children.count; i++) {
        long long child;
        if (parse_whole(children.items[i], 1, INT_MAX, &child))
            most = fmax(most, process_most_cpu_seconds((pid_t)child));
    }
    list_free(&children);
    list_free(&threads);
    free(folder);
    return most;
}

int process_rank(pid_t pid)
{
    static const char *const variables[] = {"PMI_RANK=", "PMIX_RANK=", "OMPI_COMM_WORLD_RANK="};
    Text environment = {0};
    long long rank = -1, value;
    read_proc(pid, "environ", &environment);
    for (size_t at = 0; at < environment.size; at += strlen(environment.data + at) + 1) {
        const char *setting = environment.data + at;
        for (size_t i = 0; i < COUNT(variables); i++)
            if (starts_with(setting, variables[i]) &&
                parse_whole(setting + strlen(variables[i]), 0, INT_MAX, &value))
                rank = value;
    }
    text_free(&environment);
    return (int)rank;
}

static void add_if_shared(List *files, const char *path)
{
    if (path && starts_with(path, shared_memory) && !list_has(files, path))
        list_add(files, path);
}

void process_shared_memory(pid_t pid, List *files)
{
    Text maps = {0};
    List lines = {0}, links = {0};
    read_proc(pid, "maps", &maps);
    list_split(&lines, text_string(&maps), "\n");
    for (size_t i = 0; i < lines.count; i++)
        add_if_shared(files, strchr(lines.items[i], '/'));

    char *folder = format("/proc/%ld/fd", (long)pid);
    list_folder(folder, &links);
    for (size_t i = 0; i < links.count; i++) {
        char target[PATH_MAX] = "";
        if (readlink(links.items[i], target, sizeof target - 1) > 0)
            add_if_shared(files, target);
    }
    free(folder);
    list_free(&links);
    list_free(&lines);
    text_free(&maps);
}
