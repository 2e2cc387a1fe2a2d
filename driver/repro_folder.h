/* The folder that is handed over: the C file, the command and the report. */
#ifndef REPRO_FOLDER_H
#define REPRO_FOLDER_H

#include "repro_trial.h"

typedef struct {
    char *source;
    const char *form; /* what the file holds, in a few words */
    List steps;       /* of a generated case, in words */
    Trial trial;
} Reproducer;

/* Puts the comment that says what fails in front of the source, which it takes. Passes null on. */
char *with_preface(const Workshop *shop, char *source);
bool write_folder(const Workshop *shop, const Reproducer *reproducer, const char *folder);
void reproducer_free(Reproducer *reproducer);

#endif
