/* Everything that is settled before the first entry runs. */
#ifndef SETUP_H
#define SETUP_H

#include "cluster.h"
#include "json.h"
#include "library.h"
#include "options.h"

/* The build tree that this driver lies in. Its strings are null if the driver was moved. */
typedef struct {
    char *driver, *build, *source, *launcher;
    int edition;
} Home;

typedef struct {
    Options options;
    Home home;
    char *top;                   /* the start folder, or its counterpart in the build tree */
    char *scratch, *abi_library; /* those options as absolute paths, or null */
    List fixed_env;              /* from --env, with one value each */
    char *here; /* where the driver was started; on a cluster, all nodes should see it */
    Suite suite;
    Entry **selected; /* in testlist order */
    size_t count;
    json_t *shard; /* which part of the run that is, or null */
    Cluster cluster;
    int cores;
    double memory_gb;

    Catalogue catalogue;
    Library library;
    List launcher;             /* the command, with the flags that its library needs */
    List place, crowded_place; /* its words for the nodes of a launch */
    char *library_text;        /* from the probe, or null */
    int edition;               /* likewise, or 0 */
    char *yield_aid;           /* the library to preload, or null */
    List topology_env;         /* part of the quick-launch aid */
} Setup;

void home_find(Home *home, const char *argv0);

/* Reads the catalogue, the overlays and the lists, and prints their problems. Returns false if
 * nothing can run. */
bool setup_load(Setup *setup, Problems *problems);

/* Whether the entry is part of the suite that this driver was built with. */
bool is_our_entry(const Setup *setup, const Entry *entry);
void setup_free(Setup *setup);

#endif
