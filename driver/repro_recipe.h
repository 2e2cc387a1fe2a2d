/* What goes into a reproducer: the sources that the makefiles name, and the settings. */
#ifndef REPRO_RECIPE_H
#define REPRO_RECIPE_H

#include "repro_trial.h"

typedef struct {
    bool all_cases, traced;
    const char *steps; /* a C expression for REPRO_STEPS, or null to run every step */
    const char *calls; /* a program that takes the place of the test, or null */
} Variant;

/* The words of MPICC in the build tree's Makefile. */
bool find_compiler(const Setup *setup, List *words);
/* Adds mpi.h as the compiler sees it, with these flags to the preprocessor. */
bool preprocess_mpi_header(const Workshop *shop, const char *flags, Text *text);
/* The C file, or null after a message. */
char *make_source(const Workshop *shop, Variant variant);

#endif
