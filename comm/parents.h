/* Communicators whose members the model knows, for constructors to start from. */
#ifndef PARENTS_H
#define PARENTS_H

#include "model/mtest_comms.h"
#include "model/mtest_sets.h"

/* The poison for a new handle: it is never the right answer, and MTest_FreeComm takes it. */
#define UNSET_COMM MPI_COMM_WORLD

enum { UNSET = -77 };

typedef struct {
    MPI_Comm comm;
    /* As the caller sees them. Only an intercommunicator has remote members. */
    MTestSet local, remote;
} Comm;

typedef enum {
    WORLD,
    SELF,
    SHUFFLED,
    HALVES,
    INTER_HALVES,
    INTER_LAST_AND_REST,
    /* The only one whose sides interleave in the world, on which libraries break. */
    INTER_EVEN_AND_ODD,
    PARENTS,
    FIRST_INTER = INTER_HALVES
} Parent;

extern const char *const parent_names[];

/* Whether there are enough ranks. If not, skips the current case. */
bool need_ranks(int least);
bool need_parent(Parent parent);

/* These are collective over MPI_COMM_WORLD. Every rank is a member of a parent; a rank outside the
 * sets of the other two gets MPI_COMM_NULL. */
Comm make_parent(Parent parent);
Comm make_intra(MTestSet set);
Comm make_inter(MTestSet left, MTestSet right);
/* Takes the library's word for the members. */
Comm adopt(MPI_Comm comm);

/* Checks a constructor's result, and frees it. */
void check_and_free(Comm made, const char *rule);
/* The same for a subset of each side of `parent`: if that is an intercommunicator and either side
 * is empty, there is no result. */
void check_subset(const Comm *parent, Comm made, const char *rule);

/* Keys for every rank of MPI_COMM_WORLD. */
enum { KEY_PATTERNS = 8 };
const char *draw_keys(int pattern, int *keys, MTestRandom *random);

int largest_tag(void);

/* Between these two calls, only one rank runs at a time: what it does there must be local. */
void await_turn(void);
void pass_turn(void);

#endif
