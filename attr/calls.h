/* The caching calls of communicators, windows and datatypes behind one interface. */
#ifndef ATTR_CALLS_H
#define ATTR_CALLS_H

#include "mpitest.h"

typedef enum { COMM, WINDOW, DATATYPE, CLASS_COUNT } Class;

typedef struct {
    Class class;
    union {
        MPI_Comm comm;
        MPI_Win win;
        MPI_Datatype type;
    };
} Handle;

Handle comm_handle(MPI_Comm comm);
Handle win_handle(MPI_Win win);
Handle type_handle(MPI_Datatype type);
bool same_handle(Handle one, Handle other);

/* The first three use the test's callback, which keeps the value, gives another, or declines. */
typedef enum { COPY_SAME, COPY_CHANGED, COPY_DECLINED, DUP_FN, NULL_COPY_FN, COPY_COUNT } Copy;
typedef enum { DELETE_OWN, NULL_DELETE_FN, DELETE_COUNT } Delete;

/* The test's callbacks, for every class. */
extern int (*on_copy)(Handle old, int key, void *state, void *in, void **out, int *flag);
extern int (*on_delete)(Handle handle, int key, void *value, void *state);

typedef struct {
    const char *name;
    int (*create_key)(Copy copy, Delete delete, int *key, void *state);
    int (*free_key)(int *key);
    int (*set)(Handle handle, int key, void *value);
    int (*get)(Handle handle, int key, void **value, int *flag);
    int (*delete)(Handle handle, int key);
} Calls;

/* For communicators. The mixed ones take their keys from one generation of calls and use them
 * with the other. */
enum { CURRENT, MPI_1, OLD_KEYS, NEW_KEYS };
/* The standard ABI has only the current calls. */
enum {
    OLDEST_CALLS = MTEST_STANDARD_ABI ? CURRENT : MPI_1,
    COMM_CALLS_COUNT = MTEST_STANDARD_ABI ? CURRENT + 1 : NEW_KEYS + 1
};
extern const Calls comm_calls[COMM_CALLS_COUNT], win_calls, type_calls;

#endif
