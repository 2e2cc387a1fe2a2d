/* The neighbourhood collectives. */
#include "collective.h"

static bool is_border(MPI_Comm grid, int slot)
{
    int peers[2];
    PMPI_Cart_shift(grid, slot / 2, 1, &peers[0], &peers[1]);
    return peers[slot % 2] == MPI_PROC_NULL;
}

static int on_grid(struct collective *c)
{
    struct side *in = &c->recv;
    int last = in->blocks - 1;
    if (is(c, NEIGHBOR_ALLGATHER, BLOCKING) && is_border(c->comm, 0) &&
        FAULT("allgather_clears_border", "MPI_Neighbor_allgather zeroes the block of a border"))
        return SPOIL(c, CLEAR, block(in, 0));
    if (is(c, NEIGHBOR_ALLTOALL, NONBLOCKING) && is_border(c->comm, last) &&
        FAULT("ialltoall_reflects_border", "MPI_Ineighbor_alltoall reflects data at a border"))
        return SPOIL(c, COPY, block(in, last), block(&c->send, last));
    if (is(c, NEIGHBOR_ALLTOALL, BLOCKING) && last >= 3 && are_alike(in, 2, 3) &&
        FAULT("alltoall_second_dimension_swapped",
              "MPI_Neighbor_alltoall exchanges the directions of the second dimension"))
        return SPOIL(c, SWAP, block(in, 2), block(in, 3));
    if (is(c, NEIGHBOR_ALLGATHERV, NONBLOCKING) && last >= 5 && !is_border(c->comm, last) &&
        FAULT("iallgatherv_two_dimensions",
              "MPI_Ineighbor_allgatherv loses the last block in three or more dimensions"))
        return SPOIL(c, LOSE, block(in, last));
    return run_collective(c);
}

static int on_graph(struct collective *c)
{
    struct side *in = &c->recv;
    if (is(c, NEIGHBOR_ALLTOALL, BLOCKING) && in->blocks > c->send.blocks &&
        FAULT("alltoall_uses_outdegree",
              "MPI_Neighbor_alltoall loses a block if it has more sources than destinations"))
        return SPOIL(c, LOSE, last_block(in));
    if (is(c, NEIGHBOR_ALLGATHER, NONBLOCKING) && topology(c->comm) == MPI_GRAPH &&
        are_alike(in, 0, 1) &&
        FAULT("graph_iallgather_swaps", "on a graph, MPI_Ineighbor_allgather exchanges two blocks"))
        return SPOIL(c, SWAP, block(in, 0), block(in, 1));
    if (is(c, NEIGHBOR_ALLTOALLW, BLOCKING) && is_ordinary(last_block(in)) &&
        last_block(in).type != block(in, 0).type &&
        FAULT("alltoallw_needs_one_type",
              "on a graph, MPI_Neighbor_alltoallw loses a last block of another type"))
        return SPOIL(c, LOSE, last_block(in));
    return run_collective(c);
}

int on_collective(struct collective *c)
{
    struct side *in = &c->recv, *out = &c->send;
    if (!(c->call & NEIGHBORHOOD))
        return run_collective(c);
    if (is(c, NEIGHBOR_ALLGATHERV, BLOCKING) && !is_packed(in) &&
        FAULT("allgatherv_ignores_displs", "MPI_Neighbor_allgatherv puts its blocks side by side"))
        pack_blocks(in);
    if (is(c, NEIGHBOR_ALLTOALLV, ANY_FORM) && c->large && !is_packed(out) &&
        FAULT("alltoallv_c_ignores_send_displs",
              "the large-count forms of MPI_Neighbor_alltoallv read their blocks side by side"))
        pack_blocks(out);
    if (is(c, NEIGHBOR_ALLGATHER, PERSISTENT) && is_ordinary(block(out, 0)) &&
        FAULT("allgather_init_copies_early", "MPI_Neighbor_allgather_init reads its input at once"))
        out->buffer = snapshot(block(out, 0)).start;
    if (in->blocks == 0)
        return run_collective(c);
    if (is(c, NEIGHBOR_ALLTOALLW, PERSISTENT) &&
        FAULT("alltoallw_init_fills_once",
              "MPI_Neighbor_alltoallw_init writes its first block once"))
        return SPOIL(c, LOSE, block(in, 0), .spared_runs = 1);
    return topology(c->comm) == MPI_CART ? on_grid(c) : on_graph(c);
}
