/* One-sided transfers, for any mix of operation, pattern, synchronization and window. */
#ifndef PERF_TRANSFERS_H
#define PERF_TRANSFERS_H

#include "support.h"

typedef enum {
    PUT,
    GET,
    ACCUMULATE,
    REPLACE, /* MPI_Accumulate with MPI_REPLACE */
    GET_ACCUMULATE,
    /* On one element. */
    GET_ACCUMULATE_ONE,
    FETCH_AND_OP,
    COMPARE_AND_SWAP,
    OPERATIONS
} Operation;

typedef enum {
    ONE_WAY, /* from rank 0 to rank 1 */
    BOTH_WAYS,
    BUSY_TARGET, /* one way, while rank 1 computes */
    ALL_TO_ONE,  /* rank 0 included */
    ONE_TO_ALL,
    ALL_TO_ALL,
    RING, /* to both neighbours */
    PATTERNS
} Pattern;

typedef enum {
    FENCE,
    FENCE_NOSTORE,
    FENCE_PAIR, /* one opens with MPI_MODE_NOPRECEDE, one closes with MPI_MODE_NOSUCCEED */
    POST_START,
    LOCK,
    /* In an epoch of MPI_Win_lock_all that is opened outside the timer. */
    FLUSH,
    FLUSH_ALL,
    FLUSH_LOCAL,
    FLUSH_LOCAL_ALL,
    SYNCHRONIZATIONS
} Synchronization;

typedef struct {
    Operation operation;
    Pattern pattern;
    Synchronization synchronization;
    WindowKind kind;
    bool batched; /* many transfers are completed together */
} Transfer;

/* At every size that the operation can move. */
void measure_transfer(Transfer transfer);

#endif
