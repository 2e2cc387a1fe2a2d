/* Tells the callbacks of a mixed batch which call of the program they run in. */
#ifndef MIXED_ATTR_H
#define MIXED_ATTR_H

#include "key.h"

/* MUTED stands for a call of the batch's own, whose delete callbacks the program must not see. */
enum caller { OTHER, DUP, IDUP, SET, PUT, DELETE, FREE, MUTED };

static _Thread_local struct context {
    enum caller caller;
    bool marked;       /* the call meets a condition that its wrapper has tested */
    MPI_Datatype type; /* the argument of the call, where it matters */
    int callbacks;     /* for the batch to count in */
    void *extra;
} now;

/* Makes the call in the context that the other arguments initialize. Callbacks may nest calls. */
#define DURING(call, ...)                                                                          \
    __extension__({                                                                                \
        struct context inner = {__VA_ARGS__}, outer = now;                                         \
        now = inner;                                                                               \
        int result = (call);                                                                       \
        now = outer;                                                                               \
        result;                                                                                    \
    })

static inline void *low_half(void *value)
{
    return (void *)(intptr_t)(int32_t)(intptr_t)value;
}

#endif
