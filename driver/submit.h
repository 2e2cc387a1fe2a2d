/* runtests submit: from a login node, the run as a Slurm job array of shards. */
#ifndef SUBMIT_H
#define SUBMIT_H

#include "setup.h"

int submit_main(Setup *setup, int argc, char **argv);

#endif
