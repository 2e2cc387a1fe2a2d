/* Routes the callbacks of all attribute keys through the batch that uses this. The batch must not
 * wrap the calls that create and free keys. */
#ifndef KEY_H
#define KEY_H

#include "fault.h"

enum object { COMM, WIN, TYPE };

struct key {
    enum object object;
    int keyval;
    int serial; /* counts up as keys are created */
    bool mpi1, freed;
    void (*copy)(void), (*delete)(void);
    void *extra;
    struct key *next;
};

/* The arguments of one call of a copy or delete callback. */
struct callback {
    const struct key *key;
    MPI_Comm comm;
    MPI_Win win;
    MPI_Datatype type;
    int keyval;
    void *extra, *value;
    void **copied;
    int *flag;
};

/* The keys that are not freed, newest first. Only for programs with one thread. */
PRIVATE extern struct key *live_keys;

/* The same, and the live key of one value. Null while another thread could change the list. */
PRIVATE const struct key *readable_keys(void);
PRIVATE const struct key *find_key(enum object object, int keyval);

/* Call the program's function. */
PRIVATE int run_copy(const struct callback *call);
PRIVATE int run_delete(const struct callback *call);

/* The batch defines these, and each ends by running the program's function. */
PRIVATE int on_copy(struct callback *call);
PRIVATE int on_delete(struct callback *call);

#endif
