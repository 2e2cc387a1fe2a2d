/* The tables of erroneous calls. Each row is a case, named by its call. */
#ifndef ERRHAN_BAD_CALLS_H
#define ERRHAN_BAD_CALLS_H

#include "places.h"

/* `expected` is the class that describes the mistake best. */
#define BAD(expected, call) (begin_row(#call) ? end_row(MPI_ERR_##expected, call) : (void)0)
/* A call that the standard neither clearly allows nor forbids. */
#define DOUBTFUL(call) (begin_row(#call) ? end_row(MPI_SUCCESS, call) : (void)0)
void end_row(int expected, int code);

void bad_communication(void);
void bad_objects(void);

#endif
