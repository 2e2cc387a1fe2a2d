/* Explains a hang: where each local rank is, and whether it spins or sleeps. */
#ifndef HANG_H
#define HANG_H

#include "base.h"

/* Looks at the processes below this one, and leaves their launcher stopped. */
void explain_hang(Text *report);

/* Reads the output of eu-stack or gdb: adds the function of each frame, innermost first, of the
 * first thread that is in MPI, or else of the first thread. Returns whether that is the first. */
bool parse_stack(const char *output, List *frames);
/* The outermost frame that is an MPI call, or frames->count. */
size_t mpi_frame(const List *frames);

#endif
