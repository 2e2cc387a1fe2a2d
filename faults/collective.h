/* Routes all forms of the collectives through one function of the batch that uses this. */
#ifndef COLLECTIVE_H
#define COLLECTIVE_H

#include "damage.h"

enum collective_call {
    BARRIER = 1 << 0,
    BCAST = 1 << 1,
    GATHER = 1 << 2,
    GATHERV = 1 << 3,
    SCATTER = 1 << 4,
    SCATTERV = 1 << 5,
    ALLGATHER = 1 << 6,
    ALLGATHERV = 1 << 7,
    ALLTOALL = 1 << 8,
    ALLTOALLV = 1 << 9,
    ALLTOALLW = 1 << 10,
    REDUCE = 1 << 11,
    ALLREDUCE = 1 << 12,
    REDUCE_SCATTER = 1 << 13,
    REDUCE_SCATTER_BLOCK = 1 << 14,
    SCAN = 1 << 15,
    EXSCAN = 1 << 16,
    NEIGHBOR_ALLGATHER = 1 << 17,
    NEIGHBOR_ALLGATHERV = 1 << 18,
    NEIGHBOR_ALLTOALL = 1 << 19,
    NEIGHBOR_ALLTOALLV = 1 << 20,
    NEIGHBOR_ALLTOALLW = 1 << 21,
    REDUCTIONS = REDUCE | ALLREDUCE | REDUCE_SCATTER | REDUCE_SCATTER_BLOCK | SCAN | EXSCAN,
    NEIGHBORHOOD = NEIGHBOR_ALLGATHER | NEIGHBOR_ALLGATHERV | NEIGHBOR_ALLTOALL |
                   NEIGHBOR_ALLTOALLV | NEIGHBOR_ALLTOALLW,
};

/* What a process sends or receives. With no blocks, its members may be invalid. */
struct side {
    int blocks;
    void *buffer;
    MPI_Count count;
    MPI_Datatype type;
    const void *counts, *displs;
    size_t count_width, displ_width;
    const MPI_Datatype *types;
};

/* The arguments of a call. A broadcast takes its buffer from `recv`, also at the root, and a
 * reduction its count and type. */
struct collective {
    enum collective_call call;
    enum form form;
    bool large;
    struct side send, recv;
    MPI_Op op;
    int root;
    MPI_Comm comm;
    MPI_Info info;
    MPI_Request *request;
    /* These follow from the arguments. */
    int rank, size;
    bool inter, is_root, in_place;
};

/* The batch defines this. */
PRIVATE int on_collective(struct collective *collective);

/* Passes the call on. */
PRIVATE int run_collective(const struct collective *collective);

/* Passes it on, with the damage that the other arguments initialize. */
#define SPOIL(c, ...) run_damaged_collective(c, &(struct damage){.harm = __VA_ARGS__})
PRIVATE int run_damaged_collective(const struct collective *collective,
                                   const struct damage *damage);

/* Empty if the side has no such block. */
PRIVATE struct region block(const struct side *side, int i);

/* All blocks of a side that has one count and one type. */
PRIVATE struct region whole(const struct side *side);

/* Whether the blocks of a side with displacements follow each other from displacement 0. */
PRIVATE bool is_packed(const struct side *side);

/* Makes them do so. */
PRIVATE void pack_blocks(struct side *side);

/* Reduces the input of rank `source` instead of this one's, which goes to `dest`. */
PRIVATE int reduce_input_of(struct collective *collective, int source, int dest);

static inline bool is(const struct collective *c, unsigned calls, unsigned forms)
{
    return c->call & calls && c->form & forms;
}

/* Whether it is a reduction within one group in which the order of the operands matters. */
static inline bool is_ordered(const struct collective *c)
{
    return c->call & REDUCTIONS && !c->inter && c->size > 1 && c->send.count > 0 &&
           !commutes(c->op);
}

static inline struct region last_block(const struct side *side)
{
    return block(side, side->blocks - 1);
}

/* Whether both blocks hold data, and the same amount. */
static inline bool are_alike(const struct side *side, int i, int j)
{
    MPI_Count bytes = bytes_in(block(side, i));
    return i != j && bytes > 0 && bytes == bytes_in(block(side, j));
}

#endif
