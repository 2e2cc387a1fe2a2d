/* What the tests of dynamic processes share. */
#ifndef SPAWN_SUPPORT_H
#define SPAWN_SUPPORT_H

#include "mpitest.h"

/* An int output before the call. No call has it as a result. */
enum { UNSET = -12345 };

/* Sizes of a message that is sent eagerly, and of one that goes by rendezvous. */
enum { SMALL = 24, LARGE = 300000 };

/* children.c
 *
 * Children are copies of the program. They run the same main, in which MTest_Case selects only
 * the case that spawned them. */

/* The absolute path of the program. */
extern char *program;

/* Starts MPI. Returns the first argument in a parent, and in a child that of its parent. */
const char *start_family(int *argc, char ***argv);
/* MTest_Case, for cases that spawn. */
bool family_case(const char *name);
/* MTest_Done, except that children print no verdict. */
int end_family(void);

bool is_child(void);
MPI_Comm parent_comm(void);

/* Follows a spawn call over `comm` that returned `error`. Tells the children their case, or skips
 * it and returns false. */
bool greet_children(int error, MPI_Comm comm, MPI_Comm children);
/* Spawns and greets. Returns MPI_COMM_NULL after a skip. */
MPI_Comm spawn_children(int count, MPI_Comm comm);
/* In parents, spawns from MPI_COMM_WORLD; in children, gives the parent communicator. */
MPI_Comm meet_family(int children);
/* Makes failed checks of children count in the remote group, and disconnects. */
void part(MPI_Comm *inter);

/* Whether a call that a library need not support worked on all of `comm`. If it worked nowhere,
 * skips the case with the library's words. */
bool is_supported(const char *call, int error, MPI_Comm comm);
int class_of(int error);

/* bridge.c */

int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);
int remote_size_of(MPI_Comm inter);

/* `inter` joins the processes of `local`, in their order, to a remote group, and carries messages.
 * Exactly one of the groups passes `second`. */
void check_bridge(MPI_Comm inter, MPI_Comm local, int remote_size, bool second, const char *rule);
void check_wildcards(MPI_Comm inter, bool second);
/* Merges, and checks the order and the use of the result. */
MPI_Comm merge_checked(MPI_Comm inter, bool high);
/* Advises that `inter` get the error handler of the communicator that it was made from,
 * MPI_ERRORS_RETURN. */
void check_returns_errors(MPI_Comm inter);

/* ports.c */

/* Opens a port on every process of `comm`, or skips the case. Release it with close_port. */
char *open_port(MPI_Comm comm);
void close_port(char *port);
/* Only the root passes the name on to MPI. */
MPI_Comm accept_at(const char *port, int root, MPI_Comm comm);
MPI_Comm connect_to(const char *port, int root, MPI_Comm comm);
void disconnect(MPI_Comm *comm);

#endif
