/* The machine's hwloc topology, read once for a run instead of by every process of every job. */
#ifndef TOPOLOGY_H
#define TOPOLOGY_H

#include "base.h"

/* Adds the variables that make hwloc load it from a file, or nothing if that cannot be had. They
 * hold while this process lives, and only on this node; elsewhere hwloc passes over them. */
void topology_share(List *env);

#endif
