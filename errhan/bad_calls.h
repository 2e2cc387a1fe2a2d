/* The tables of erroneous calls. Each row is a case, named by its call. */
#ifndef ERRHAN_BAD_CALLS_H
#define ERRHAN_BAD_CALLS_H

#include "guard.h"

/* Whose handler an error of the following rows belongs to. */
typedef enum {
    ON_COMM,
    ON_GRID,
    ON_WIN,
    ON_FILE,
    ON_READ_ONLY,
    ON_FILE_NULL,
    ON_SESSION,
    ON_SESSION_GROUP,
    ON_NO_OBJECT,
    /* The standard does not say, or the object itself is the bad argument. */
    ON_ANY,
    PLACES
} Place;

/* Returns whether the place exists here. */
bool raised(Place place);

/* `expected` is the class that describes the mistake best. */
#define BAD(expected, call) (begin_row(#call) ? end_row(MPI_ERR_##expected, call) : (void)0)
/* A call that the standard neither clearly allows nor forbids. */
#define DOUBTFUL(call) (begin_row(#call) ? end_row(MPI_SUCCESS, call) : (void)0)
bool begin_row(const char *call);
void end_row(int expected, int code);

/* Valid arguments. All objects have this process as their one member, and a recording handler. */
extern MPI_Comm comm, grid;
extern MPI_Win win;
extern MPI_File file, read_only;
extern MPI_Group group, session_group;
extern MPI_Datatype uncommitted;
extern MPI_Info info;
#ifdef HAVE_SESSIONS
extern MPI_Session session;
#endif
extern int in[64], out[64];
extern const int zero[1], one[1], minus_one[1];

/* Where outputs go, should a call succeed. */
extern struct Outputs {
    int number, flag;
    MPI_Aint address, extent;
    MPI_Offset offset;
    void *pointer;
    char text[MPI_MAX_ERROR_STRING + MPI_MAX_INFO_KEY];
    MPI_Comm comm;
    MPI_Datatype type;
    MPI_Errhandler handler;
    MPI_File file;
    MPI_Group group;
    MPI_Info info;
    MPI_Message message;
    MPI_Request request;
    MPI_Status status;
    MPI_Win win;
} o;

void bad_communication(void);
void bad_objects(void);

#endif
