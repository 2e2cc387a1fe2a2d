/* Brings the selected programs up to date. Only one make runs at a time, since folders build
 * each other's libraries on demand. */
#ifndef BUILD_H
#define BUILD_H

#include "setup.h"

/* One parallel make for entries of one folder. Settles those that fail as build errors. */
void build_folder(const Setup *setup, Entry **entries, size_t count);

typedef struct {
    List files; /* built on demand */
    int lock;   /* tells other drivers in the start folder that its programs are in use */
} Built;

/* Does that for all that is to run. */
Built build_selection(const Setup *setup);
/* With `remove`, the files go, unless another driver may still need them. */
void build_release(Built *built, bool remove);

#endif
