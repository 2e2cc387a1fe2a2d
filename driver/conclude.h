/* From a record to its reports and the exit status: at the end of a run, or as runtests report. */
#ifndef CONCLUDE_H
#define CONCLUDE_H

#include "record.h"
#include "setup.h"

#define DEFAULT_RECORD "summary.jsonl"

/* record_open, which prints what is wrong. */
bool open_record(Record *record, const char *path);

/* Both return the exit status. `started` is 0 if the run was made earlier. */
int conclude_run(const Options *options, const char *path, double started);
int report_main(Setup *setup, int argc, char **argv);

#endif
