/* Brings the selected programs up to date. Only one make runs at a time, since folders build
 * each other's libraries on demand. */
#ifndef BUILD_H
#define BUILD_H

#include "setup.h"

/* One parallel make for entries of one folder. Settles those that fail as build errors. */
void build_folder(const Setup *setup, Entry **entries, size_t count);

/* Does that for all that is to run. Adds the files that the run should remove afterwards. */
void build_selection(const Setup *setup, List *temporary);

#endif
