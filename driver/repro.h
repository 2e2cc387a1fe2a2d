/* runtests repro: a folder to hand to a developer. */
#ifndef REPRO_H
#define REPRO_H

#include "setup.h"

int repro_main(Setup *setup, int argc, char **argv);

#endif
