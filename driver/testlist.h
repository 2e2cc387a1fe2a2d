/* One line of a testlist. */
#ifndef TESTLIST_H
#define TESTLIST_H

#include "model.h"
#include "textfile.h"

/* Cuts the comment off a line of `file`. Returns false, with an error, for a line that shows the
 * whole file to be unusable. */
bool testlist_prepare(TextFile *file, char *line);

/* Fills the entry from a prepared line. A bad value settles the entry as not run, since one typo
 * should not cost the other entries. */
void testlist_parse(const char *line, Place place, Entry *entry, Problems *problems);

#endif
