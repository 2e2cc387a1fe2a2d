/* Routes the ten one-sided communication calls through one function of the batch that uses this. */
#ifndef ACCESS_H
#define ACCESS_H

#include "fault.h"

enum access_call {
    PUT = 1 << 0,
    GET = 1 << 1,
    ACC = 1 << 2,
    GET_ACC = 1 << 3,
    FETCH_OP = 1 << 4,
    CAS = 1 << 5,
    RPUT = 1 << 6,
    RGET = 1 << 7,
    RACC = 1 << 8,
    RGET_ACC = 1 << 9,
    ATOMICS = ACC | GET_ACC | FETCH_OP | CAS | RACC | RGET_ACC,
};

struct operand {
    void *buffer; /* null for the target */
    int count;
    MPI_Datatype type;
};

/* The arguments of a call. The buffer of a get is its `result`. An operand that the call lacks,
 * or that MPI_NO_OP makes it ignore, is zero elements of MPI_BYTE. */
struct access {
    enum access_call call;
    struct operand origin, result, target;
    const void *compare;
    int rank;
    MPI_Aint disp;
    MPI_Op op;
    MPI_Win win;
    MPI_Request *request;
};

/* The batch defines this. */
PRIVATE int on_access(struct access *access);

/* Passes the call on. */
PRIVATE int issue(const struct access *access);

/* Returns success and a completed request, and communicates nothing. */
PRIVATE int pretend(const struct access *access);

/* The bytes that the call addresses at its target. */
PRIVATE long access_bytes(const struct access *access);

/* Whether all operands are arrays of one predefined type, of one length above zero. */
PRIVATE bool is_plain(const struct access *access);

#endif
