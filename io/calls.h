/* The data access routines of MPI-5.0 14.4.1, behind one interface. */
#ifndef IO_CALLS_H
#define IO_CALLS_H

#include "mpitest.h"

typedef enum { EXPLICIT, INDIVIDUAL, SHARED } Positioning;
typedef enum { BLOCKING, NONBLOCKING, SPLIT } Synchronism;

typedef struct {
    Positioning positioning;
    Synchronism synchronism;
    bool collective, writes, large;
} Call;

/* Reads and writes by 14 routines, and then their large-count forms. */
enum { PLAIN_CALLS = 28, CALLS = 56 };
Call call_at(int index);
/* Valid until the next use. */
const char *call_name(Call call);
bool has_call(Call call);
/* The same, and if not, reports the current case as skipped or the function as missing. */
bool need_call(Call call);

/* Routines that libraries implement alike, and so break alike, share a case. Even families read,
 * and odd ones write. */
enum { FAMILIES = 14 };
const char *family_name(int family);
/* Stores the plain forms that the library has, and returns their number. */
enum { FAMILY_SIZE = 4 };
int family_calls(int family, Call calls[FAMILY_SIZE]);
/* The large-count form if `turn` is odd and the library has it. */
Call in_either_form(Call call, int turn);

typedef struct {
    Call call;
    MPI_File file;
    MPI_Offset offset; /* for explicit offsets only */
    void *buffer;
    MPI_Count count;
    MPI_Datatype type;
    bool ignores_status;
    /* Results. */
    MPI_Request request;
    MPI_Status status;
} Access;

/* Each checks that its call succeeds, and returns whether it did. */
bool start_access(Access *access);
bool finish_access(Access *access);
bool run_access(Access *access);

/* The items of its type that the status of a finished access reports. */
MPI_Count items_accessed(const Access *access);

#endif
