/* Lists the faults of a batch, turns one on, and records which ones a test reaches. */
#include "fault.h"

#include <fcntl.h>
#include <unistd.h>

enum { LINE_SIZE = 512 };

/* The linker's bounds of the section that FAULT fills. A batch of tables alone has none. */
extern struct fault *__start_seeded_faults[] PRIVATE, *__stop_seeded_faults[] PRIVATE;
static struct fault *keeps_section __attribute__((section("seeded_faults"), used));

/* "batch/name", where the batch is the stem of this shared object's file. */
static void full_name(const struct fault *fault, char name[LINE_SIZE])
{
    Dl_info object;
    if (!dladdr(&keeps_section, &object))
        abort();
    const char *slash = strrchr(object.dli_fname, '/');
    const char *file = slash ? slash + 1 : object.dli_fname;
    snprintf(name, LINE_SIZE, "%.*s/%s%s%s", (int)strcspn(file, "."), file,
             fault->function ? fault->function : "", fault->function ? "_" : "", fault->name);
}

void fault_register(struct fault *fault)
{
    char name[LINE_SIZE];
    const char *chosen = getenv("MPITEST_FAULT");
    full_name(fault, name);
    fault->active = chosen && strcmp(chosen, name) == 0;
    if (getenv("MPITEST_FAULT_LIST"))
        dprintf(STDOUT_FILENO, "%s\t%s%s%s\n", name, fault->function ? fault->function : "",
                fault->function ? " " : "", fault->text);
}

__attribute__((constructor)) static void register_section(void)
{
    for (struct fault **fault = __start_seeded_faults; fault != __stop_seeded_faults; fault++)
        if (*fault)
            fault_register(*fault);
}

/* At once and in one write: the process may abort next, and all ranks share the file. */
static void record_reach(const struct fault *fault)
{
    const char *path = getenv("MPITEST_FAULT_REACH"), *entry = getenv("MPITEST_ENTRY");
    if (!path || !entry)
        return;
    char name[LINE_SIZE];
    full_name(fault, name);
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT, 0666);
    if (file < 0 || dprintf(file, "%s\t%s\n", name, entry) < 0 || close(file) != 0) {
        perror(path);
        abort();
    }
}

bool fault_strikes(struct fault *fault)
{
    if (!fault->reached && !atomic_exchange(&fault->reached, true))
        record_reach(fault);
    return fault->active;
}
