/* --rerun-failed: the entries that failed in the last run, with that run's options. */
#ifndef RERUN_H
#define RERUN_H

#include "record.h"
#include "setup.h"

typedef struct {
    Record last;
    List argv;    /* the last run's options and then this one's; the options point into it */
    char *record; /* where this run is recorded, so that the last one stays whole */
} Rerun;

/* Replaces the options by those of the last run, with the ones given now on top. */
bool rerun_begin(Rerun *rerun, Options *options, int argc, char **argv);
/* Narrows the selection. Returns false, after a message, if a failed entry cannot be found. */
bool rerun_select(const Rerun *rerun, Setup *setup);
void rerun_free(Rerun *rerun);

#endif
