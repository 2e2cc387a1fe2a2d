/* What this process may really use of the machine, and the locks that drivers on it share. */
#ifndef MACHINE_H
#define MACHINE_H

#include "base.h"

int available_cores(void);
double available_memory_gb(void);

/* The tightest limits of the control group that `membership` (the text of /proc/self/cgroup)
 * names below `root`, or infinity. */
double cgroup_cores(const char *root, const char *membership);
double cgroup_memory_bytes(const char *root, const char *membership);

/* The lock file that MPICH's driver uses for this name. */
char *lock_path(const char *name);

enum { LOCK_BUSY = -2, LOCK_FAILED = -1 };
/* A descriptor whose closing releases the lock, or one of the above. */
int try_lock(const char *name, bool exclusive);

#endif
