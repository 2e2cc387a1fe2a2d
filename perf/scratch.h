/* A folder for scratch files that is removed however the program ends. */
#ifndef PERF_SCRATCH_H
#define PERF_SCRATCH_H

#include <sys/types.h>

enum { SCRATCH_PATH_SIZE = 1024 };

typedef struct {
    char folder[SCRATCH_PATH_SIZE];
    pid_t janitor;
    int line; /* to the janitor, who acts when it closes */
} Scratch;

/* Before MPI_Init, since some libraries cannot stand a fork after it. */
void scratch_begin(Scratch *scratch);
/* Collective. Makes the folder inside `parent`, and returns null or why not every rank has it. */
const char *scratch_make(Scratch *scratch, const char *parent);
void scratch_end(Scratch *scratch);

#endif
