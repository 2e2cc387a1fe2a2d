/* The first line of a record: what was run, with what, and where. */
#ifndef HEADER_H
#define HEADER_H

#include "record.h"
#include "setup.h"

json_t *header_new(const Setup *setup, int argc, char **argv);

/* Marks the results of `earlier` that a resumed run keeps. Returns false, after a message, if the
 * two runs differ so that their results must not be mixed. */
bool header_resumable(const Setup *setup, const json_t *header, const Record *earlier, bool *keep);

#endif
