/* A job's output in constant memory: every line is classified, and the head and tail are kept. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include "cases.h"

enum { OUTPUT_KEPT_EACH_END = 16 * 1024 };

/* On a cluster each rank prints this, and its Slurm step, as it starts. */
#define START_MARK EVENT_PREFIX "started "

typedef struct {
    /* Set by the caller; each may be null. */
    const Signs *signs;
    const List *harmless;
    Cases *cases;
    const char *fused_verdict; /* the line that stands for " No Errors" in a fused run */

    long long verdicts, skips, warnings, strays;
    /* The first line of each kind, or null. */
    char *found_errors, *first_stray, *first_warning, *skip_reason;
    char *crash, *timeout, *launch_error;
    char *lost; /* the line by which the cluster, not the test, has failed */
    long long ranks_started, step;
    bool has_step;

    long long bytes;
    Text head, tail, line;
    bool line_cut, line_held; /* held: not kept so far, since it may be an event */
} Output;

void output_feed(Output *output, const char *bytes, size_t size);
/* Classifies a last line that has no line end. */
void output_finish(Output *output);

long long output_dropped(const Output *output);
/* Adds what was kept, as printable text. */
void output_put(const Output *output, Text *text);
void output_free(Output *output);

#endif
