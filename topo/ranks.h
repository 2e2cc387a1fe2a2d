/* What all topologies have in common: who gets which rank, and arrays of answers. */
#ifndef RANKS_H
#define RANKS_H

#include "model/mtest_comms.h"
#include "model/mtest_sets.h"

/* The poison for a new handle: it is never the right answer, and MTest_FreeComm takes it. */
#define UNSET_COMM MPI_COMM_WORLD

enum { UNSET = -77 };

/* The world in reverse, so that a rank in it is not mistaken for one in the world. */
MPI_Comm reversed_world(void);

/* Checks that `comm`, just made from `parent`, holds `nodes` of its processes: without `reorder`,
 * the first ones in their order. Collective over `parent`. Returns whether the caller is one. */
bool check_members(MPI_Comm parent, MPI_Comm comm, int nodes, int reorder, const char *rule);
/* Checks the answers of all processes of `parent` to MPI_Cart_map or MPI_Graph_map. */
void check_mapping(MPI_Comm parent, int new_rank, int nodes);

bool check_topology(MPI_Comm comm, int expected);
int rank_in(MPI_Comm comm);

/* Guarded and poisoned room for a call's answer, and a guarded copy for its input. */
int *output_ints(int count);
int *input_ints(const int *values, int count);
/* Checks that the input is as it was, and spoils it, since the library has to keep a copy. */
void release_input(int *input, const int *values, int count);

#define CHECK_INTS(got, expected, count, rule)                                                     \
    check_ints(MTEST_HERE, #got, got, expected, count, rule)
bool check_ints(const char *file, int line, const char *text, const int *got, const int *expected,
                int count, const char *rule);

#endif
