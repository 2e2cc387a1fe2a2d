/* Which entries run, with how many processes, and which are skipped. */
#ifndef SELECT_H
#define SELECT_H

#include "setup.h"

/* Fills setup->selected. Returns false, after a message, if a pattern matches nothing. */
bool select_entries(Setup *setup);
/* Settles the entries that cannot or should not run with this library and machine, and holds the
 * others to what its launcher promises. */
void apply_skips(Setup *setup);

bool pattern_selects(const char *pattern, const Entry *entry);
void choose_np(const Options *options, Entry *entry);

#endif
