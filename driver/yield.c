/* Preloaded into ranks that outnumber the cores: a rank that waits gives up its core. */
#include "config.h"

#include <dlfcn.h>
#include <sched.h>

enum { IDLE_POLLS_BEFORE_YIELD = 4 };

unsigned ucp_worker_progress(void *worker);

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*real)(void *);
    static _Thread_local unsigned idle;
    if (!real)
        *(void **)&real = dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned events = real(worker);
    idle = events ? 0 : idle + 1;
    if (idle >= IDLE_POLLS_BEFORE_YIELD) {
        idle = 0;
        sched_yield();
    }
    return events;
}
