#include "hang.h"

#include "path.h"
#include "process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SAMPLES = 7, SAMPLE_MS = 10, MAX_RANKS_SEEN = 256, MAX_FRAMES = 40 };
enum { SECONDS_PER_STACK = 5, SECONDS_FOR_STACKS = 15 };

typedef struct {
    Process process;
    int rank, times_running;
    List frames;
    bool of_other_thread;
    char *group; /* the same for ranks that are in the same place and state */
} Rank;

/* Reads one thread's frames from the line `next` on, and moves `next` past them. */
static void parse_thread(const List *lines, size_t *next, List *frames)
{
    for (; *next < lines->count; ++*next) {
        const char *line = lines->items[*next];
        if (frames->count > 0 && starts_with(line, "#0 "))
            return;
        List words = {0};
        size_t name = 1;
        list_split(&words, line, " \t");
        name += name < words.count && starts_with(words.items[name], "0x");
        name += name < words.count && same(words.items[name], "in");
        if (*line == '#' && frames->count < MAX_FRAMES)
            list_add(frames, name < words.count ? words.items[name] : "??");
        list_free(&words);
    }
}

bool parse_stack(const char *output, List *frames)
{
    List lines = {0};
    size_t next = 0;
    bool is_first = true;
    list_split(&lines, output, "\n");
    parse_thread(&lines, &next, frames);
    while (next < lines.count && mpi_frame(frames) == frames->count) {
        List other = {0};
        parse_thread(&lines, &next, &other);
        if (mpi_frame(&other) < other.count) {
            list_free(frames);
            list_extend(frames, &other);
            is_first = false;
        }
        list_free(&other);
    }
    list_free(&lines);
    return is_first;
}

size_t mpi_frame(const List *frames)
{
    for (size_t i = frames->count; i-- > 0;)
        if (starts_with(frames->items[i], "MPI_") || starts_with(frames->items[i], "PMPI_"))
            return i;
    return frames->count;
}

static void run_tool(char *const *argv, Text *output)
{
    int pipe_ends[2];
    if (pipe(pipe_ends) != 0)
        return;
    pid_t tool = fork();
    if (tool == 0) {
        dup2(pipe_ends[1], STDOUT_FILENO);
        dup2(pipe_ends[1], STDERR_FILENO);
        /* The tools would otherwise ask servers for debug information. */
        unsetenv("DEBUGINFOD_URLS");
        execv(argv[0], argv);
        _exit(127);
    }
    close(pipe_ends[1]);
    struct pollfd ready = {pipe_ends[0], POLLIN, 0};
    char block[4096];
    ssize_t size;
    while (poll(&ready, 1, SECONDS_PER_STACK * 1000) > 0 &&
           (size = read(ready.fd, block, sizeof block)) > 0)
        text_add(output, block, (size_t)size);
    close(ready.fd);
    if (tool > 0) {
        kill(tool, SIGKILL);
        waitpid(tool, NULL, 0);
    }
}

/* Without a stack, `trouble` says why. */
static void take_stack(Rank *rank, Text *trouble)
{
    char *pid = format("%ld", (long)rank->process.pid);
    char *eu_stack[] = {find_program("eu-stack"), "-p", pid, NULL};
    char *gdb[] = {find_program("gdb"),
                   "-nx",
                   "-batch",
                   "-p",
                   pid,
                   "-ex",
                   "thread apply all -ascending bt",
                   NULL};
    char **tools[] = {eu_stack, gdb};
    Text output = {0};
    for (size_t i = 0; i < COUNT(tools); i++) {
        if (tools[i][0] && rank->frames.count == 0) {
            run_tool(tools[i], &output);
            rank->of_other_thread = !parse_stack(text_string(&output), &rank->frames);
        }
        free(tools[i][0]);
    }
    if (rank->frames.count == 0 && trouble->size == 0 && output.size > 0)
        text_printf(trouble, "no stack: %.*s\n", (int)strcspn(output.data, "\n"), output.data);
    else if (rank->frames.count == 0 && trouble->size == 0)
        text_put(trouble, "for stacks, install eu-stack (elfutils) or gdb\n");
    text_free(&output);
    free(pid);
}

static bool has_child(const Processes *all, pid_t pid)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].parent == pid)
            return true;
    return false;
}

/* What a rank has forked, such as the janitor of its scratch folder, has its number too. */
static bool is_fork_of_rank(const Processes *all, const int *numbers, size_t child)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].pid == all->items[child].parent)
            return numbers[i] >= 0 && numbers[i] == numbers[child] &&
                   same(all->items[i].name, all->items[child].name);
    return false;
}

static int by_rank(const void *a, const void *b)
{
    const Rank *one = a, *other = b;
    return one->rank != other->rank ? one->rank - other->rank
                                    : one->process.pid - other->process.pid;
}

/* Ranks are the processes that the launcher numbered or, if it numbers none, those without
 * children. The others are stopped: a launcher's own time limit is about to end the job. */
static size_t find_ranks(Rank *ranks)
{
    Processes all = process_descendants();
    int *numbers = zeroed(all.count, sizeof *numbers);
    bool numbered = false;
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        numbered |= (numbers[i] = process_rank(all.items[i].pid)) >= 0;
    for (size_t i = 0; i < all.count; i++) {
        const Process *process = &all.items[i];
        if (numbered ? numbers[i] < 0 : has_child(&all, process->pid))
            kill(process->pid, SIGSTOP);
        else if (count < MAX_RANKS_SEEN && process->state != 'Z' &&
                 !is_fork_of_rank(&all, numbers, i))
            ranks[count++] = (Rank){.process = *process, .rank = numbers[i]};
    }
    qsort(ranks, count, sizeof *ranks, by_rank);
    free(numbers);
    free(all.items);
    return count;
}

static void sample_states(Rank *ranks, size_t count)
{
    for (int sample = 0; sample < SAMPLES; sample++) {
        for (Rank *rank = ranks; rank < ranks + count; rank++)
            rank->times_running +=
                process_read(rank->process.pid, &rank->process) && rank->process.state == 'R';
        poll(NULL, 0, SAMPLE_MS);
    }
}

static char *describe_place(const Rank *rank)
{
    size_t call = mpi_frame(&rank->frames);
    const char *state = rank->times_running > SAMPLES / 2 ? "spinning" : "asleep";
    if (rank->of_other_thread)
        state = "a thread is";
    if (call == rank->frames.count)
        return format("%s%s", state, call ? " outside MPI" : "");
    const char *name = rank->frames.items[call];
    return format("%s in %s", state, name + (*name == 'P'));
}

/* Inside its MPI call, a spinning rank is somewhere else at every look. */
static char *group_of(const Rank *rank)
{
    size_t call = mpi_frame(&rank->frames);
    Text group = {0};
    char *place = describe_place(rank);
    text_printf(&group, "%s %s", rank->process.name, place);
    for (size_t i = call < rank->frames.count ? call : 0; i < rank->frames.count; i++)
        text_printf(&group, " %s", rank->frames.items[i]);
    free(place);
    return text_take(&group);
}

static void report_group(const Rank *first, const Rank *end, Text *report)
{
    Text members = {0};
    int count = 0;
    for (const Rank *rank = first; rank < end; rank++) {
        if (!same(rank->group, first->group))
            continue;
        text_separate(&members, ", ");
        text_printf(&members, "%d", rank->rank >= 0 ? rank->rank : (int)rank->process.pid);
        count++;
    }
    char *place = describe_place(first);
    text_printf(report, "%s%s %s (%s): %s\n", first->rank >= 0 ? "rank" : "pid",
                count > 1 ? "s" : "", members.data, first->process.name, place);
    for (size_t i = 0; i < first->frames.count; i++)
        if (!same(first->frames.items[i], "??"))
            text_printf(report, "    #%zu %s\n", i, first->frames.items[i]);
    free(place);
    text_free(&members);
}

void explain_hang(Text *report)
{
    Rank *ranks = zeroed(MAX_RANKS_SEEN, sizeof *ranks);
    size_t count = find_ranks(ranks);
    double load, end = now() + SECONDS_FOR_STACKS;
    Text trouble = {0};

    sample_states(ranks, count);
    for (size_t i = 0; i < count; i++) {
        if (now() < end)
            take_stack(&ranks[i], &trouble);
        ranks[i].group = group_of(&ranks[i]);
    }
    if (getloadavg(&load, 1) == 1)
        text_printf(report, "load average %.2f\n", load);
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (!same(ranks[first].group, ranks[i].group))
            first++;
        if (first == i)
            report_group(&ranks[i], ranks + count, report);
    }
    text_put(report, text_string(&trouble));

    for (size_t i = 0; i < count; i++) {
        list_free(&ranks[i].frames);
        free(ranks[i].group);
    }
    text_free(&trouble);
    free(ranks);
}
