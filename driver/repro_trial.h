/* Builds a reproducer in a scratch folder, runs it, and sets the outcome against the record. */
#ifndef REPRO_TRIAL_H
#define REPRO_TRIAL_H

#include "job.h"
#include "repro_failure.h"

#define REPRO_FILE "repro.c"

typedef struct {
    Setup *setup;
    Failure failure;
    char *scratch;
    List compiler;
} Workshop;

typedef struct {
    bool fails_alike, passes;
    char *summary; /* what happened, in a few words */
    char *output;
    List notes;
    double seconds;
} Trial;

typedef struct {
    unsigned aids;
    double limit;       /* 0 for the usual one */
    const List *env;    /* more settings, or null */
    const List *prefix; /* words before the program, or null */
} Manner;

bool write_text(const char *folder, const char *name, const char *text);
/* Runs the compiler in the scratch folder with these words. Adds its output to `log`. */
bool run_compiler(const Workshop *shop, const List *words, Text *log);
/* The words after mpicc that build the source as the entry's program. */
void build_words(const Workshop *shop, const char *source, List *words);
/* Writes the source and builds it, with `more` words if that is not null. On failure the trial
 * says why. */
bool trial_build(const Workshop *shop, const char *source, const List *more, Trial *trial);

/* The launch, without what only the driver needs. */
void trial_command(const Workshop *shop, Manner manner, Command *command);
double trial_limit(const Workshop *shop);
/* Runs what was built last. */
void trial_run(const Workshop *shop, Manner manner, Trial *trial);
/* Builds the source, and runs it without speed aids: a few times, if it does not fail at once. */
void trial_confirm(const Workshop *shop, const char *source, Trial *trial);
void trial_free(Trial *trial);

#endif
