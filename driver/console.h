/* What the user sees while a run goes on, and at its end. */
#ifndef CONSOLE_H
#define CONSOLE_H

#include "options.h"
#include "record.h"

typedef struct {
    const Options *options;
    bool live, progress_shown;
    size_t total, done, failed, advisories;
    double started, last_drawn;
} Console;

void console_begin(Console *console, const Options *options, const json_t *header, size_t total);
void console_launch(Console *console, const char *command);
void console_result(Console *console, const json_t *result);
/* Draws the live line. `share_done` is by expected time. Returns when to call again. */
double console_progress(Console *console, int running, double share_done);
void console_clear(Console *console);

/* The totals, in the words of MPICH's driver, and where the reports are. */
void console_summary(const Options *options, const Record *record, const char *record_path,
                     double seconds);

#endif
