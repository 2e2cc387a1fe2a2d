/* A keeper is a process that runs one job after another for the driver.
 *
 * It adopts the job's orphans, so "no children left" means that nothing of the job is left,
 * whatever process groups or sessions the job made. If the driver dies, even by SIGKILL, the keeper
 * ends the job and removes its scratch files. */
#ifndef KEEPER_H
#define KEEPER_H

#include "verdict.h"

typedef enum { ORDER_RUN, ORDER_STOP, ORDER_EXPLAIN_AND_STOP } OrderKind;

/* For ORDER_RUN, `size` bytes of NUL-ended strings follow: the folder, the file for standard
 * input, `argument_count` arguments, and NAME=VALUE settings of which later ones win. */
typedef struct {
    OrderKind kind;
    size_t size, argument_count;
} Order;

/* One for each ORDER_RUN, when all of the job is gone. A hang report of `size` bytes follows. */
typedef struct {
    Ending ending;
    bool stopped;
    size_t size;
} Reply;

/* Takes over a process just forked. Jobs get `scratch`/tmp as TMPDIR. */
_Noreturn void keeper_main(int control, int output, const char *scratch);

bool read_all(int fd, void *bytes, size_t size);

#endif
