/* runtests bench: launches the benchmarks in rounds, of one build or of two in turn. */
#ifndef BENCH_H
#define BENCH_H

#include "setup.h"

/* Takes the whole command line, and returns the exit status. */
int bench_main(Setup *setup, int argc, char **argv);

#endif
