/* The yield aid, preloaded when ranks outnumber cores. A rank that waits spins, and would keep the
 * rank that it waits for off the core until its time slice ends, milliseconds later.
 *
 * It gives a rank no signal and no thread, which a test could notice. See docs/speed.md. */
#include "config.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A poll that finds work may still be part of a wait, such as a loop on a lock in a window. */
enum { IDLE_POLLS_PER_YIELD = 2, POLLS_PER_YIELD = 16, SLICE_NANOSECONDS = 100000 };

static void after_poll(bool idle)
{
    static _Thread_local int credit __attribute__((tls_model("initial-exec")));
    credit -= idle ? POLLS_PER_YIELD / IDLE_POLLS_PER_YIELD : 1;
    if (credit <= 0) {
        credit = POLLS_PER_YIELD;
        sched_yield();
    }
}

/* The function that this library hides. RTLD_NEXT does not see into a library that was loaded
 * privately, as by Python or as a plug-in. */
static void find_hidden(void *function, const char *name, const char *library)
{
    void *address = dlsym(RTLD_NEXT, name);
    void *handle = address ? NULL : dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    if (handle)
        address = dlsym(handle, name);
    if (!address)
        abort();
    memcpy(function, &address, sizeof address);
}

/* UCX */

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*progress)(void *);
    if (!progress)
        find_hidden(&progress, "ucp_worker_progress", "libucp.so.0");
    unsigned events = progress(worker);
    after_poll(events == 0);
    return events;
}

/* libfabric is polled through tables of functions, so the way to a completion queue's "read" leads
 * through the fabric's and the domain's. Its ABI fixes the places used here. */

typedef void Function(void);

typedef struct {
    size_t size;
    Function *slots[];
} Operations;

typedef struct {
    void *header[3];
    Operations *operations;
} Object;

typedef int Open(Object *parent, void *attributes, Object **child, void *context);
typedef ssize_t Read(Object *queue, void *buffer, size_t count);

enum { FABRIC_OPENS_DOMAIN = 0, DOMAIN_OPENS_QUEUE = 1, QUEUE_READS = 0 };

/* Gives the object a table of its own, with the replaced function kept behind its end. */
static void replace(Object *object, int slot, Function *replacement)
{
    size_t size = object->operations->size;
    Operations *copy = size >= sizeof *copy + (slot + 1) * sizeof(Function *)
                           ? malloc(size + sizeof(Function *))
                           : NULL;
    if (!copy)
        return;
    memcpy(copy, object->operations, size);
    memcpy((char *)copy + size, &copy->slots[slot], sizeof(Function *));
    copy->slots[slot] = replacement;
    object->operations = copy;
}

static Function *replaced(const Object *object)
{
    Function *function;
    memcpy(&function, (char *)object->operations + object->operations->size, sizeof function);
    return function;
}

static ssize_t read_queue(Object *queue, void *buffer, size_t count)
{
    ssize_t got = ((Read *)replaced(queue))(queue, buffer, count);
    after_poll(got <= 0);
    return got;
}

static int open_queue(Object *domain, void *attributes, Object **queue, void *context)
{
    int error = ((Open *)replaced(domain))(domain, attributes, queue, context);
    if (!error)
        replace(*queue, QUEUE_READS, (Function *)read_queue);
    return error;
}

static int open_domain(Object *fabric, void *attributes, Object **domain, void *context)
{
    int error = ((Open *)replaced(fabric))(fabric, attributes, domain, context);
    if (!error)
        replace(*domain, DOMAIN_OPENS_QUEUE, (Function *)open_queue);
    return error;
}

int fi_fabric(void *attributes, Object **fabric, void *context)
{
    static _Thread_local int depth;
    int (*open_fabric)(void *, Object **, void *);
    find_hidden(&open_fabric, "fi_fabric", "libfabric.so.1");
    /* One provider may open another below it, whose polls are then counted above. */
    depth++;
    int error = open_fabric(attributes, fabric, context);
    if (--depth == 0 && !error)
        replace(*fabric, FABRIC_OPENS_DOMAIN, (Function *)open_domain);
    return error;
}

/* Hydra gives each rank a session, Linux may schedule each session as a group of its own, and a
 * yield reaches only its own group. A process group is all that Hydra needs. */
pid_t setsid(void)
{
    if (strstr(program_invocation_short_name, "hydra") ||
        strstr(program_invocation_short_name, "mpiexec") ||
        strstr(program_invocation_short_name, "mpirun"))
        return setpgid(0, 0) == 0 ? getpid() : -1;
    return (pid_t)syscall(SYS_setsid);
}

/* For ranks that spin where nothing above sees it, such as on shared memory: from Linux 6.12 a
 * process can ask for short time slices. Older kernels ignore the wish. */
__attribute__((constructor)) static void ask_for_short_slices(void)
{
#ifdef SYS_sched_setattr
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice, deadline, period;
    } attributes = {0};
    int saved = errno;
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) == 0 &&
        attributes.policy == SCHED_OTHER) {
        attributes.slice = SLICE_NANOSECONDS;
        syscall(SYS_sched_setattr, 0, &attributes, 0);
    }
    errno = saved;
#endif
}

/* The kernel notices the end of a slice only at its own tick, milliseconds apart, or when something
 * wakes on that core. So the process that starts Hydra's ranks wakes often on each of their cores.
 */
enum { TICK_NANOSECONDS = 500000, TICKER_STACK_BYTES = 256 * 1024 };

static void *tick(void *unused)
{
    const struct timespec interval = {0, TICK_NANOSECONDS};
    for (;;)
        nanosleep(&interval, NULL);
    return unused;
}

__attribute__((constructor)) static void start_ticking(void)
{
    cpu_set_t allowed, one;
    sigset_t all, earlier;
    pthread_attr_t attributes;
    if (!getenv("MPITEST_TICK") || !strstr(program_invocation_short_name, "hydra_pmi_proxy") ||
        sched_getaffinity(0, sizeof allowed, &allowed) != 0 || pthread_attr_init(&attributes) != 0)
        return;
    /* Signals are for the launcher's own thread. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    pthread_attr_setstacksize(&attributes, TICKER_STACK_BYTES);
    for (int core = 0; core < CPU_SETSIZE; core++) {
        pthread_t thread;
        CPU_ZERO(&one);
        CPU_SET(core, &one);
        if (CPU_ISSET(core, &allowed) &&
            pthread_attr_setaffinity_np(&attributes, sizeof one, &one) == 0)
            pthread_create(&thread, &attributes, tick, NULL);
    }
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    pthread_attr_destroy(&attributes);
}
