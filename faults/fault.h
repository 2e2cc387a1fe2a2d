/* What a batch of seeded faults needs. docs/mutants.md shows how to write one. */
#ifndef FAULT_H
#define FAULT_H

#include "mtest_features.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The MPI-1 attribute calls get faults too. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* Each batch is a shared object with its own copy of everything but the MPI functions. */
#define PRIVATE __attribute__((visibility("hidden")))

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

struct fault {
    const char *name, *text;
    const char *function; /* if not null, it precedes both name and text */
    bool active;          /* for the rare fault that must prepare before it strikes */
    atomic_bool reached;
};

/* Whether to misbehave now. Ask last, once every other condition of the fault holds: asking
 * records that the running test reaches the fault. */
#define FAULT(name, text) FAULT_IN(NULL, name, text)

#define FAULT_IN(function, name, text)                                                             \
    __extension__({                                                                                \
        static struct fault fault = {name, text, function, false, false};                          \
        static struct fault *listed __attribute__((section("seeded_faults"), used)) = &fault;      \
        fault_strikes(&fault);                                                                     \
    })

/* For an array whose rows have a member `fault`, which ROW_FAULT fills. Ask with fault_strikes. */
#define FAULT_TABLE(rows)                                                                          \
    __attribute__((constructor)) static void register_##rows(void)                                 \
    {                                                                                              \
        for (size_t i = 0; i < COUNT(rows); i++)                                                   \
            fault_register(&(rows)[i].fault);                                                      \
    }
#define ROW_FAULT(name, text) .fault = {name, text, NULL, false, false}

PRIVATE void fault_register(struct fault *fault);
PRIVATE bool fault_strikes(struct fault *fault);

/* The same function in the next batch, or after the last one in the MPI library. A wrapper passes
 * the program's call on through this, and makes calls of its own through PMPI. */
#define NEXT(function)                                                                             \
    __extension__({                                                                                \
        static void *_Atomic next;                                                                 \
        if (!next)                                                                                 \
            next = dlsym(RTLD_NEXT, #function);                                                    \
        (__typeof__(&(function)))next;                                                             \
    })

/* Questions that conditions often ask. */
PRIVATE bool before_init(void);
PRIVATE bool after_finalize(void);
PRIVATE int world_rank(void); /* also after MPI_Finalize, if asked before; else -1 */
PRIVATE int world_size(void);
PRIVATE bool is_intercomm(MPI_Comm comm);
PRIVATE int type_combiner(MPI_Datatype type);
/* The integers that `combiner` made the type from, for the caller to free. Null unless it was the
 * small form of that constructor, on a named type. */
PRIVATE int *integers_of(MPI_Datatype type, int combiner, MPI_Datatype *element);
PRIVATE int type_size(MPI_Datatype type);
PRIVATE int win_flavor(MPI_Win win);
PRIVATE int win_rank(MPI_Win win);
PRIVATE int win_size(MPI_Win win);

/* Zeroed memory; ends the process if there is none. */
PRIVATE void *allocate(size_t size);

#endif
