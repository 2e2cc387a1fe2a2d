/* The processes that take part in a collective, and a stock of communicators of several sizes. */
#ifndef PARTY_H
#define PARTY_H

#include "mpitest.h"

/* Members are numbered alike on every process: by rank, and on an intercommunicator one group
 * after the other. */
typedef struct {
    MPI_Comm comm;
    bool inter;
    int rank, size;
    int peers, first_peer; /* the remote group, or on an intracommunicator the group itself */
    int members, me;
    int *world_ranks;
} Party;

Party party_of(MPI_Comm comm);
/* Leaves the communicator alone. */
void party_free(Party *party);
bool is_peer(const Party *party, int member);

/* Stock number k cuts MPI_COMM_WORLD after k processes, so one sweep serves two sizes at once.
 * Intercommunicators join the two parts, and their numbers begin at the cut after one process. */
void stock_open(void);
void stock_close(void);
int stock_count(bool inter);
const Party *stock(bool inter, int number);

/* Has the members do what lies between these calls one at a time, beginning with `first`. */
void await_turn(const Party *party, int first);
void pass_turn(const Party *party, int first);

#endif
