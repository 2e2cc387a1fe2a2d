/* --shard K/N: one part of a run, chosen alike by every driver that has the same lists and times.
 */
#ifndef SHARD_H
#define SHARD_H

#include "json.h"
#include "setup.h"

/* Deals the selection out to `count` shards. Returns each entry's shard, from 1, or null after a
 * message. */
int *shards_deal(const Setup *setup, int count);
/* The member `shard` of a record's header, by which runtests merge finds gaps and overlaps. */
json_t *shard_describe(const Setup *setup, const int *dealt, int number, int count);

/* Narrows the selection as --shard says, and sets setup->shard. Returns false after a message. */
bool shard_select(Setup *setup);

#endif
