/* Looks at the processes below this one, through /proc. Elsewhere it finds none. */
#ifndef PROCESS_H
#define PROCESS_H

#include "base.h"

#include <sys/types.h>

typedef struct {
    pid_t pid, parent;
    char state, name[32];
    double cpu_seconds;
} Process;

typedef struct {
    Process *items;
    size_t count;
} Processes;

bool process_read(pid_t pid, Process *process);
/* Reads all of /proc, so it is for hangs and leftovers only. The caller frees `items`. */
Processes process_descendants(void);
/* The most processor time that the process or any one below it has used. */
double process_most_cpu_seconds(pid_t pid);
/* The rank that a launcher gave the process, or -1. */
int process_rank(pid_t pid);
/* Adds the files below /dev/shm that the process has mapped or open. */
void process_shared_memory(pid_t pid, List *files);

/* The paths in a folder. */
void list_folder(const char *folder, List *paths);

#endif
