/* Routes all forms of the sends and receives through one function of the batch that uses this. */
#ifndef TRANSFER_H
#define TRANSFER_H

#include "damage.h"

enum transfer_call {
    SEND = 1 << 0,
    BSEND = 1 << 1,
    SSEND = 1 << 2,
    RSEND = 1 << 3,
    RECV = 1 << 4,
    MRECV = 1 << 5,
    SENDRECV = 1 << 6,
    REPLACE = 1 << 7,
    SENDS = SEND | BSEND | SSEND | RSEND,
};

/* The arguments of a call. In MPI_Sendrecv_replace, `in` and `out` are the same. */
struct transfer {
    enum transfer_call call;
    enum form form;
    bool large;
    struct region out, in;
    int dest, send_tag, source, recv_tag;
    MPI_Comm comm;
    MPI_Message *message;
    MPI_Status *status;
    MPI_Request *request;
};

/* The batch defines this. */
PRIVATE int on_transfer(struct transfer *transfer);

/* Passes the call on. */
PRIVATE int run_transfer(const struct transfer *transfer);

/* Passes it on, with the damage that the other arguments initialize. */
#define SPOIL_TRANSFER(t, ...) run_damaged_transfer(t, &(struct damage){.harm = __VA_ARGS__})
PRIVATE int run_damaged_transfer(const struct transfer *transfer, const struct damage *damage);

/* Completes a nonblocking send of an ordinary region at once, but keeps its message back until
 * this thread calls `release_send`. */
PRIVATE int hold_send(const struct transfer *transfer);
PRIVATE void release_send(void);

/* Whether the call is one of `calls` in one of `forms`, and sends or receives a real message. */
static inline bool sends(const struct transfer *t, unsigned calls, unsigned forms)
{
    return t->call & calls && t->form & forms && t->dest != MPI_PROC_NULL;
}

static inline bool receives(const struct transfer *t, unsigned calls, unsigned forms)
{
    return t->call & calls && t->form & forms && t->source != MPI_PROC_NULL;
}

#endif
