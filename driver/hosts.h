/* Finds the run's nodes, in a host file or a Slurm allocation, and tells launchers about them. */
#ifndef HOSTS_H
#define HOSTS_H

#include "setup.h"

/* Fills setup->cluster. Returns false after a message. */
bool hosts_find(Setup *setup);
void hostfile_read(Cluster *cluster, TextFile *file);

/* Whether the launcher's words say themselves where the count goes, with {np}. */
bool is_template(const List *words);
/* Adds the words, with {np}, {hosts} and the like filled in. */
void add_filled(List *argv, const List *words, const Setup *setup, const Entry *entry,
                const Spot *spot);

#endif
