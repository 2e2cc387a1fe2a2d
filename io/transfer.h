/* Opens a file, has every rank read or write it with one routine, and checks all that results
 * against a model of its bytes. */
#ifndef IO_TRANSFER_H
#define IO_TRANSFER_H

#include "calls.h"
#include "views.h"

typedef enum { DATA = 1, COUNTS = 2, POINTERS = 4, CANCELLED = 8 } Aspect;

/* Each rank describes its own part. */
typedef struct {
    Call call;
    View view;
    /* The view of a newly opened file is left as it is. */
    bool keeps_view;
    /* The views of the ranks differ and share no byte, so each begins at `start`. Otherwise they
     * follow each other from there, in the order of their ranks. */
    bool interleaved;
    /* All ranks read from `start`. */
    bool overlapping;
    MPI_Offset start;
    MTestType *memory;
    int count;
    /* The number of accesses, each where the last one ended. */
    int rounds;
    /* Nonblocking accesses are all started before the first is completed. */
    bool pending;
    /* The file has `length` bytes at first, or else reaches past all accesses. */
    bool has_length;
    MPI_Offset length;
    bool external32, atomic, from_bottom, ignores_status, frees_type, reversed_ranks;
    /* The file is opened only for reading, or only for writing. */
    bool one_way;
    const char *const *hints;
    /* A set of Aspect. If empty, all but CANCELLED are checked. */
    unsigned aspects;
} Transfer;

/* Gives each rank the same pattern in a stripe of its own, unless the call needs equal views. */
void interleave(Transfer *transfer);

/* Collective over MPI_COMM_WORLD. Frees the view and the type. */
void run_transfer(Transfer *transfer);

/* Hints that make small accesses take the paths of large ones. Libraries may ignore them. */
extern const char *const small_buffers[], *const no_buffers[];

#endif
