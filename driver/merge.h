/* runtests merge: the records of a run's shards become one. */
#ifndef MERGE_H
#define MERGE_H

#include "setup.h"

/* A folder stands for the shard-*.jsonl in it. Returns false after a message, and then leaves
 * `target` as it was. */
bool merge_records(const List *paths, const char *target);
int merge_main(Setup *setup, int argc, char **argv);

#endif
