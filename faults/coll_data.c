/* The collectives that move data without reducing it, and the barrier. */
#include "collective.h"

static int barrier(struct collective *c)
{
    if (c->form == BLOCKING && c->inter &&
        FAULT("inter_barrier_is_local", "MPI_Barrier does not wait for the remote group"))
        return MPI_SUCCESS;
    if (c->form == BLOCKING && c->size == 3 && !c->inter && c->comm != MPI_COMM_WORLD &&
        FAULT("barrier_of_3_is_local",
              "MPI_Barrier does not wait on a new communicator of three processes"))
        return MPI_SUCCESS;
    if (c->form == NONBLOCKING && c->size > 1 &&
        FAULT("ibarrier_is_local", "the request of MPI_Ibarrier is complete at once"))
        return complete_at_once(c->request);
    if (c->form == PERSISTENT && c->size > 1 && !c->inter &&
        FAULT("barrier_init_is_local", "a persistent barrier does not wait"))
        c->comm = MPI_COMM_SELF;
    return run_collective(c);
}

static int broadcast(struct collective *c)
{
    struct region in = block(&c->recv, 0);
    MPI_Count bytes = bytes_in(in);
    if (!is_ordinary(in))
        return run_collective(c);
    if (c->form == BLOCKING && bytes > 12 * KIB && c->size > 2 && in.count % c->size != 0 &&
        FAULT("scattered_bcast_loses_rest",
              "MPI_Bcast of over 12 KiB loses what does not divide among three or more processes"))
        return SPOIL(c, LOSE, tail(in, in.count % c->size));
    if (c->form == NONBLOCKING && c->root > 0 && c->rank == 0 && !c->inter &&
        FAULT("ibcast_misses_rank_0", "MPI_Ibcast from another root does not reach rank 0"))
        return SPOIL(c, LOSE, in);
    if (c->form == PERSISTENT &&
        FAULT("bcast_init_repeats", "a persistent broadcast repeats the data of its first run"))
        return SPOIL(c, REPEAT, in);
    if (c->inter && c->rank > 0 && c->large &&
        FAULT("inter_bcast_c_leader_only", "between groups, large-count broadcasts reach one rank"))
        return SPOIL(c, LOSE, in);
    if (c->form == BLOCKING && has_gaps(in.type) && bytes > KIB &&
        FAULT("bcast_clears_gaps", "MPI_Bcast of over 1 KiB zeroes the gaps of its type"))
        return SPOIL(c, HOLLOW, in);
    return run_collective(c);
}

static int gather(struct collective *c)
{
    struct side *in = &c->recv;
    if (is(c, GATHER, BLOCKING) && !c->inter && are_alike(in, 0, c->root) &&
        FAULT("gather_root_first", "MPI_Gather exchanges the blocks of the root and rank 0"))
        return SPOIL(c, SWAP, block(in, 0), block(in, c->root));
    if (is(c, GATHER, NONBLOCKING) && c->in_place && c->root > 0 &&
        FAULT("igather_in_place_clears", "in place, MPI_Igather zeroes the block of a later root"))
        return SPOIL(c, CLEAR, block(in, c->root));
    if (is(c, GATHER, BLOCKING) && c->inter && in->blocks > c->size &&
        FAULT("inter_gather_local_size",
              "MPI_Gather loses the last block of a larger remote group"))
        return SPOIL(c, LOSE, last_block(in));
    if (is(c, GATHERV, NONBLOCKING) && !is_packed(in) &&
        FAULT("igatherv_ignores_displs", "MPI_Igatherv puts its blocks side by side"))
        pack_blocks(in);
    if (is(c, GATHERV, BLOCKING) && in->blocks > 0 && has_gaps(in->type) && is_derived(in->type) &&
        FAULT("gatherv_steps_by_size",
              "MPI_Gatherv takes the size of a derived type for its extent"))
        in->type = with_bounds(in->type, 0, type_size(in->type));
    if (is(c, GATHERV, PERSISTENT) && in->blocks > 1 &&
        FAULT("gatherv_init_last_stale",
              "a persistent MPI_Gatherv writes its last block only once"))
        return SPOIL(c, LOSE, last_block(in), .spared_runs = 1);
    return run_collective(c);
}

static int scatter(struct collective *c)
{
    struct side *out = &c->send;
    struct region in = block(&c->recv, 0);
    if (is(c, SCATTER, BLOCKING) && c->is_root && c->root > 0 && bytes_in(in) > 0 &&
        FAULT("scatter_root_takes_first", "the root of MPI_Scatter keeps the first block"))
        return SPOIL(c, COPY, in, block(out, 0));
    if (is(c, SCATTER, NONBLOCKING) && c->rank > 2 && bytes_in(in) > 2 * KIB &&
        FAULT("iscatter_subtree_short", "MPI_Iscatter of over 2 KiB is short at ranks above 2"))
        return SPOIL(c, LOSE, tail(in, 1));
    if (is(c, SCATTER, PERSISTENT) && is_ordinary(whole(out)) &&
        FAULT("scatter_init_copies_early", "MPI_Scatter_init reads its send buffer at once"))
        out->buffer = snapshot(whole(out)).start;
    if (is(c, SCATTERV, BLOCKING) && c->inter && !is_packed(out) &&
        FAULT("inter_scatterv_ignores_displs",
              "between groups, MPI_Scatterv ignores displacements"))
        pack_blocks(out);
    if (is(c, SCATTERV, NONBLOCKING) && c->is_root && bytes_in(in) > 0 && in.type != out->type &&
        FAULT("iscatterv_own_block_lost", "the root of MPI_Iscatterv needs equal types for itself"))
        return SPOIL(c, LOSE, in);
    return run_collective(c);
}

static int allgather(struct collective *c)
{
    struct side *in = &c->recv;
    int last = in->blocks - 1;
    if (is(c, ALLGATHER, BLOCKING) && (in->blocks == 3 || in->blocks == 5) && c->rank > 0 &&
        are_alike(in, 0, last) &&
        FAULT("allgather_odd_size_unrotated", "on 3 or 5 processes MPI_Allgather mixes up blocks"))
        return SPOIL(c, SWAP, block(in, 0), block(in, last));
    if (is(c, ALLGATHER, NONBLOCKING) && c->size == 1 && !c->inter && !c->in_place &&
        FAULT("lone_iallgather_idle", "MPI_Iallgather on one process copies nothing"))
        return SPOIL(c, LOSE, block(in, 0));
    if (is(c, ALLGATHER, PERSISTENT) && c->in_place && c->size > 1 &&
        FAULT("allgather_init_in_place_repeats", "in place, MPI_Allgather_init repeats its result"))
        return SPOIL(c, REPEAT, whole(in));
    if (is(c, ALLGATHERV, BLOCKING) && last > 0 && bytes_in(block(in, last)) > 32 * KIB &&
        FAULT("allgatherv_ring_short", "MPI_Allgatherv cuts a last block of over 32 KiB short"))
        return SPOIL(c, LOSE, tail(block(in, last), 1));
    for (int i = 1; is(c, ALLGATHERV, NONBLOCKING) && i <= last; i++)
        if (block(in, i - 1).count == 0 && bytes_in(block(in, i)) > 0 &&
            FAULT("iallgatherv_skips_after_empty",
                  "MPI_Iallgatherv loses the block after an empty one"))
            return SPOIL(c, LOSE, block(in, i));
    if (is(c, ALLGATHERV, BLOCKING) && c->large && last > 0 && !is_packed(in) &&
        FAULT("allgatherv_c_ignores_displs", "MPI_Allgatherv_c puts its blocks side by side"))
        pack_blocks(in);
    return run_collective(c);
}

static int alltoall(struct collective *c)
{
    struct side *in = &c->recv, *out = &c->send;
    struct region own = block(in, c->inter ? -1 : c->rank);
    if (is(c, ALLTOALL, BLOCKING) && c->in_place && c->size > 2 && c->rank == 0 &&
        FAULT("alltoall_in_place_skips_pair",
              "in place, MPI_Alltoall leaves rank 0 its last block"))
        return SPOIL(c, LOSE, last_block(in));
    if (is(c, ALLTOALL, BLOCKING) && !c->in_place && bytes_in(own) > 256 &&
        bytes_in(own) <= 32 * KIB &&
        FAULT("medium_alltoall_skips_self", "MPI_Alltoall of 256 B to 32 KiB skips the own block"))
        return SPOIL(c, LOSE, own);
    if (is(c, ALLTOALL, NONBLOCKING) && c->inter && are_alike(in, 0, 1) &&
        FAULT("inter_ialltoall_swaps", "between groups, MPI_Ialltoall exchanges two blocks"))
        return SPOIL(c, SWAP, block(in, 0), block(in, 1));
    if (is(c, ALLTOALLV, BLOCKING) && !is_packed(out) &&
        FAULT("alltoallv_ignores_send_displs", "MPI_Alltoallv reads its blocks side by side"))
        pack_blocks(out);
    if (is(c, ALLTOALLV, NONBLOCKING) && c->in_place && c->size > 1 &&
        FAULT("ialltoallv_in_place_idle", "in place, MPI_Ialltoallv keeps its first block"))
        return SPOIL(c, LOSE, block(in, 0));
    if (is(c, ALLTOALLW, BLOCKING) && out->blocks > 0 && bytes_in(own) > 0 &&
        own.type != out->types[c->rank] &&
        FAULT("alltoallw_own_block_lost", "MPI_Alltoallw needs equal types for the own block"))
        return SPOIL(c, LOSE, own);
    if (is(c, ALLTOALLW, PERSISTENT) && in->blocks > 1 &&
        FAULT("alltoallw_init_repeats", "MPI_Alltoallw_init never renews its last block"))
        return SPOIL(c, REPEAT, last_block(in));
    return run_collective(c);
}

int on_collective(struct collective *c)
{
    if (c->call == BARRIER)
        return barrier(c);
    if (c->call == BCAST)
        return broadcast(c);
    if (c->call & (GATHER | GATHERV))
        return gather(c);
    if (c->call & (SCATTER | SCATTERV))
        return scatter(c);
    if (c->call & (ALLGATHER | ALLGATHERV))
        return allgather(c);
    if (c->call & (ALLTOALL | ALLTOALLV | ALLTOALLW))
        return alltoall(c);
    return run_collective(c);
}
