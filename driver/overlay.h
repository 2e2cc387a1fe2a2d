/* Files that mark entries as xfail or skip without editing the lists, in the format of MPICH's
 * xfail.conf:  JOB COMPILER CONFIG NETMOD QUEUE /REGEX/ xfail=TICKET PATH-OF-LIST */
#ifndef OVERLAY_H
#define OVERLAY_H

#include "model.h"
#include "textfile.h"

#include <regex.h>

enum { OVERLAY_CONDITIONS = 5 };

typedef struct {
    Place place;
    regex_t line;
    char *list, *reason;
    bool skips, used;
} OverlayRule;

typedef struct {
    OverlayRule *rules;
    size_t count;
} Overlay;

/* Adds the rules whose conditions hold for this configuration. A null value stands for "-". */
void overlay_read(Overlay *overlay, TextFile *file, const char *const *configuration);

/* `list` is the list's path from the start folder, and `list_path` its absolute one. */
void overlay_apply(Overlay *overlay, const char *list, const char *list_path, const char *line,
                   Entry *entry);

void overlay_warn_unused(const Overlay *overlay, Problems *problems);
void overlay_free(Overlay *overlay);

#endif
