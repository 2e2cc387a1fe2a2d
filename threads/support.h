/* What the tests of threads share. */
#ifndef THREADS_SUPPORT_H
#define THREADS_SUPPORT_H

#include "mtest_thread.h"

#include <stdatomic.h>
#include <stddef.h>

/* An int output before the call. No call has it as a result. */
enum { UNSET = -12345 };

/* A message of the size LARGE goes by rendezvous. */
enum { THREADS = 3, LARGE = 100000 };

/* Windows are multiples of this. Odd sizes, which misalign the next rank, are a matter for rma/. */
enum { WINDOW_UNIT = 64 };

extern const char concurrent_rule[];

/* The neighbours in a ring of all ranks. */
extern int next_rank, previous_rank;
/* While the crew runs: a duplicate of MPI_COMM_WORLD for each thread, and one that they share. */
extern MPI_Comm own_comms[THREADS], shared_comm;

/* Starts MPI. Returns false, after a skip, unless every rank gets the level. */
bool start_at_level(int *argc, char ***argv, int level);

/* Runs `work` in THREADS threads on every rank. */
void run_crew(void (*work)(int thread));
/* A barrier for the crew of this process. They leave it together, so that their calls collide. */
void meet(void);

typedef struct {
    const char *name;
    void (*work)(int thread);
} CrewCase;
#define RUN_CREW_CASES(cases) run_crew_cases(cases, MTEST_COUNT(cases))
void run_crew_cases(const CrewCase *cases, size_t count);

/* Gives another thread time to block in a call. No verdict may depend on whether it did. */
void linger(void);

/* A number that differs by rank, thread and round. */
int stamp(int rank, int thread, int round);

/* The sum of ints, for MPI_Op_create. */
void add_ints(void *in, void *inout, int *count, MPI_Datatype *type);

/* A generalized request whose status has the tag `tag`, and whose callbacks count themselves. */
typedef struct {
    int tag;
    atomic_int queries, frees;
} Job;
MPI_Request start_job(Job *job);

#endif
