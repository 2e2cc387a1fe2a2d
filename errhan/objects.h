/* The four kinds of object that have an error handler, behind one interface, and handlers that
 * record their calls. */
#ifndef ERRHAN_OBJECTS_H
#define ERRHAN_OBJECTS_H

#include "mtest_scratch.h"

#if defined HAVE_MPI_SESSION_INIT && defined HAVE_MPI_SESSION_CREATE_ERRHANDLER
#define HAVE_SESSIONS
#endif

/* An int output before the call. No call has it as a result. */
enum { UNSET = -12345 };

typedef enum { COMMUNICATOR, WINDOW, OPEN_FILE, SESSION, KINDS } Kind;

typedef struct {
    Kind kind;
    union {
        MPI_Comm comm;
        MPI_Win win;
        MPI_File file;
#ifdef HAVE_SESSIONS
        MPI_Session session;
#endif
    };
} Object;

#define COMM_OBJECT(handle) ((Object){COMMUNICATOR, .comm = (handle)})
#define FILE_OBJECT(handle) ((Object){OPEN_FILE, .file = (handle)})

extern const char *const kind_names[KINDS];

/* Like MTest_Init, and prepares for files. */
void start(int *argc, char ***argv);

/* Whether the kind exists here; if not, reports a skip or a missing function. Collective. */
bool need_kind(Kind kind);

/* A duplicate of `parent`, a window or file on it, or a session with MPI_ERRORS_RETURN. */
Object make_object(Kind kind, MPI_Comm parent);
/* Leaves the predefined communicators and MPI_FILE_NULL, with their default handlers. */
void free_object(Object object);
bool same_object(Object one, Object other);

/* Each kind has this many handler functions, which differ only in the number that they record. */
enum { FUNCTIONS = 3 };

/* One of them. It differs between neighbouring ranks, since attaching is local. */
int own_function(int offset);

MPI_Errhandler create_handler(Kind kind, int function);
void set_handler(Object object, MPI_Errhandler handler);
int try_set_handler(Object object, MPI_Errhandler handler);
MPI_Errhandler get_handler(Object object);
int call_handler(Object object, int code);
void free_handler(MPI_Errhandler *handler);
/* Attaches a new handler, and keeps no handle of it. */
void attach_function(Object object, int function);

/* MPI_ERRORS_ABORT, or MPI_ERRHANDLER_NULL after reporting that it does not apply or is missing. */
MPI_Errhandler need_errors_abort(void);

typedef struct {
    int function, code;
    Object object;
} Call;

/* The calls of the handlers since `count` was last zeroed. The list holds the first ones. */
extern struct Calls {
    int count;
    Call list[8];
} calls;

int class_of(int code);

/* Exactly this call was recorded. */
void check_called(Call expected, const char *rule);
/* Invoking the object's handler runs this function. */
void check_function(Object object, int function, const char *rule);
/* The same among new handlers, which would take the place of one deallocated too early. */
void check_despite_decoys(Object object, int function, const char *rule);
void check_predefined(Object object, MPI_Errhandler expected, const char *rule);

#endif
