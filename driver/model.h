/* Entries of testlists, their folders, and the statuses that they can end with. */
#ifndef MODEL_H
#define MODEL_H

#include "base.h"

enum { MAX_RANKS = 1000000, MAX_SECONDS = 10000000 };

/* In an id, what comes before the values of a sweep. */
#define SETTING_MARK " with "

/* The one program into which newer MPICH trees link many tests. */
#define FUSED_RUNNER "run_mpitests"

typedef enum {
    STATUS_PASS,
    STATUS_FAIL,
    STATUS_TIMEOUT,
    STATUS_CRASH,
    STATUS_SKIP,
    STATUS_KNOWN,
    STATUS_UNEXPECTED_PASS,
    STATUS_FLAKY,
    STATUS_BUILD_ERROR,
    STATUS_LAUNCH_ERROR,
    STATUS_NOT_RUN,
    STATUS_COUNT
} Status;

const char *status_name(Status status);
bool status_from_name(const char *name, Status *status);
/* Whether it leaves the run's exit status 0. */
bool status_is_green(Status status);
/* Whether the program ran and went wrong. */
bool status_is_misbehaviour(Status status);

/* The values of resultTest=. */
typedef enum {
    RULE_DEFAULT,
    RULE_ALLOW_WARNINGS,
    RULE_STATUS,
    RULE_ERR_FATAL,
    RULE_STATUS_NO_ERRORS,
    RULE_TIMEOUT,
    RULE_BENCH,
    RULE_COUNT
} Rule;

const char *rule_name(Rule rule);
bool rule_from_name(const char *name, Rule *rule);

/* Where an entry's ranks go on a cluster. */
typedef enum { PLACE_BLOCKS, PLACE_ONE_NODE, PLACE_PER_NODE, PLACE_COUNT } Placement;

const char *placement_name(Placement placement);
bool placement_from_name(const char *name, Placement *placement);

typedef struct {
    int least, most;
} Range;

/* "4", "2+" or "2-8". */
bool parse_range(const char *text, Range *range);
bool in_range(Range range, int value);

typedef struct {
    char *name; /* as seen from the start folder: "." or "rma" */
    char *path; /* absolute, in the build tree */
    size_t number;
} Folder;

typedef struct {
    /* From the testlist. */
    Place place;
    Folder *folder;
    char *name, *id;
    int listed_np; /* 0 if the line gives none */
    List args, env, launcher_args, gpus;
    int time_limit; /* 0 if the line gives none */
    Rule rule;
    char *xfail, *lock;
    double memory_gb;
    int least_edition;
    bool beyond_standard;
    Range ranks;     /* zero unless it is written for mpitest and says "ranks:" */
    int exit_status; /* 0 unless "status:" demands one */
    int abort_code;  /* 0 unless "abort-code:" hopes for that status */
    bool any_status; /* "abort-code:0" */
    int spawns;      /* the most processes that it spawns at once */
    bool alone, seeded, smoke, large;

    /* From the run's options. */
    int np, asked_np;
    char *setting; /* its values of what --env and --placement sweep, or null */
    Placement placement;
    int nodes; /* that its ranks span; 0 if that is left to the launcher */
    bool kept_own_np;
    long long seed_offset; /* from the run's seed */
    char *fused;           /* its name in the fused runner, if only that can run it */
    /* A verdict reached without a launch, such as a skip; `reason` is null if there is none. */
    Status status;
    char *reason, *build_output;
} Entry;

/* Written with mpitest's cases, and leaving its folder alone. */
bool entry_is_native(const Entry *entry);
/* Its ranks and those that they spawn. */
int entry_processes(const Entry *entry);
/* Its id without the values of a sweep. */
char *entry_plain_id(const Entry *entry);
/* "rma/fence". */
char *entry_program(const Entry *entry);
/* Gives the entry its verdict unless it has one. Takes `reason`. */
void entry_settle(Entry *entry, Status status, char *reason);
void entry_free(Entry *entry);

typedef struct {
    char *folder, *target;
} Prebuild;

typedef struct {
    Entry *entries;
    size_t count;
    Folder **folders;
    size_t folder_count;
    Prebuild *prebuilds;
    size_t prebuild_count;
    List files; /* the names that places point to */
} Suite;

void suite_free(Suite *suite);

#endif
