/* Spoils the data or the status of an operation when it completes, whatever its form. */
#ifndef DAMAGE_H
#define DAMAGE_H

#include "completion.h"

enum form { BLOCKING = 1 << 0, NONBLOCKING = 1 << 1, PERSISTENT = 1 << 2, ANY_FORM = 7 };

enum { KIB = 1024 };

struct region {
    void *start;
    MPI_Count count;
    MPI_Datatype type;
};

PRIVATE MPI_Count bytes_in(struct region region);

/* Whether it holds data, and is not at MPI_BOTTOM. */
PRIVATE bool is_ordinary(struct region region);

/* The last `count` elements. */
PRIVATE struct region tail(struct region region, MPI_Count count);

/* As bytes, all memory from the first data of an ordinary region to the last. */
PRIVATE struct region hull(struct region region);

/* A copy of an ordinary region, never freed. */
PRIVATE struct region snapshot(struct region region);

enum harm {
    LOSE,   /* `to` keeps what it held at the start */
    REPEAT, /* `to` gets what it got in the first run of a persistent request */
    COPY,   /* `to` gets the data of `from`, as far as they go */
    SWAP,   /* `to` and `from`, which have one size, change places */
    CLEAR,  /* `to` becomes zero */
    HOLLOW, /* the gaps of `to` become zero */
    SET_SOURCE,
    SET_TAG,
    SET_BYTES, /* these three put `value` in the status */
};

struct damage {
    enum harm harm;
    struct region to, from;
    MPI_Count value;
    int spared_runs; /* of a persistent request */
};

/* Call the first before the operation, and the second with its outcome. */
PRIVATE struct plan *plan_damage(const struct damage *damage);
PRIVATE int inflict(struct plan *plan, enum form form, const MPI_Request *request,
                    MPI_Status *status, int error);

/* Gives a nonblocking call a request that is complete. */
PRIVATE int complete_at_once(MPI_Request *request);

/* Calls the large-count form of a function, or the plain one. */
#if MPI_VERSION >= 4
#define NEXT_SIZED(large, function, ...)                                                           \
    ((large) ? NEXT(function##_c)(__VA_ARGS__) : NEXT(function)(__VA_ARGS__))
#else
#define NEXT_SIZED(large, function, ...) NEXT(function)(__VA_ARGS__)
#endif

#endif
