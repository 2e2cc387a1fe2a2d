/* One object of each kind on which an error can be raised, for the programs that provoke one. */
#ifndef ERRHAN_PLACES_H
#define ERRHAN_PLACES_H

#include "guard.h"

/* Whose handler an error belongs to. */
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

void set_up_places(void);

/* Says where the errors of the following cases belong. Returns whether that place exists here. */
bool raised(Place place);

/* Begins a case, named by the place and `name`. */
bool begin_row(const char *name);

Object current_object(void);

/* The error that was just reported went to the handler of the place, and to no other. */
void check_place(bool required);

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

#endif
