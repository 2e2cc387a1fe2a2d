/* What libraries/ says about each MPI library. docs/libraries.md describes the files. */
#ifndef LIBRARY_H
#define LIBRARY_H

#include "conf.h"
#include "model.h"

/* Ways in which a case goes wrong, as bits. */
typedef enum { OUTCOME_NONE = 0, OUTCOME_WRONG = 1, OUTCOME_CRASH = 2, OUTCOME_HANG = 4 } Outcome;

const char *outcome_name(Outcome outcome);
/* 0 if a word is unknown. */
unsigned parse_outcomes(const char *text);

/* What `runtests waive` writes where it was given no ticket. */
#define NO_TICKET "TODO"

typedef struct {
    Place place;
    List tests, entries, cases; /* globs; with no case, the defect covers the whole entry */
    unsigned outcomes;
    Range ranks, nodes;
    bool intermittent;
    const char *abi; /* "standard", "native", or null for both */
    const char *rule, *what, *passes, *ticket;
} Defect;

/* Globs for lines of output that mean something. */
typedef struct {
    List harmless, crash, timeout, launch_error, lost;
} Signs;

/* What holds for one version of one library. It points into the catalogue. */
typedef struct {
    const char *name; /* null if the library is not in the catalogue */
    char *version;
    List args, slurm_args, place, crowded_place, lacks;
    List env, quick_env, parallel_env, crowded_env;
    bool preload_yield, share_topology, returns_abort_code, dies_if_outrun;
    int ranks_per_core;
    Signs signs;
    Defect *defects;
    size_t defect_count;
} Library;

typedef struct {
    Conf conf, waivers;
    List files;
} Catalogue;

void catalogue_load(Catalogue *catalogue, const char *folder, Problems *problems);
/* Reports unknown and missing keys and bad values. catalogue_load calls it. */
void catalogue_check(const Catalogue *catalogue, Problems *problems);
/* A vendor's own known defects, which hold for any library. `path` must outlive the catalogue. */
void catalogue_load_waivers(Catalogue *catalogue, const char *path, Problems *problems);
void catalogue_free(Catalogue *catalogue);

/* Finds the library by what its launcher says to --version, or by its MPI_Get_library_version. An
 * unknown one gets no flags, but the signs of trouble of all the others. */
void library_from_launcher(const Catalogue *catalogue, const char *text, Library *library);
void library_from_probe(const Catalogue *catalogue, const char *text, Library *library);
/* Adds the [launch] sections of NAME.conf, which is about a launcher that serves any library. */
void library_add_launcher(const Catalogue *catalogue, const char *name, Library *library);
/* Those two call this. With `version` null, it adds the waivers of all versions. */
void library_add_waivers(const Catalogue *catalogue, const char *version, Library *library);
/* Drops the defects and waivers that are about the library's other ABI. */
void library_choose_abi(Library *library, bool standard);
void library_free(Library *library);

/* Whether it is about the entry, at any process count. */
bool defect_names(const Defect *defect, const Entry *entry);
bool defect_applies(const Defect *defect, const Entry *entry);

#endif
