#include "collective_calls.h"

#define WORLD MPI_COMM_WORLD

static int barrier(Blocks *b)
{
    (void)b;
    return MPI_Barrier(WORLD);
}

static int wait_for(int code, MPI_Request *request)
{
    return code != MPI_SUCCESS ? code : MPI_Wait(request, MPI_STATUS_IGNORE);
}

static int ibarrier(Blocks *b)
{
    MPI_Request request;
    (void)b;
    return wait_for(MPI_Ibarrier(WORLD, &request), &request);
}

static int use_and_free(Blocks *b, int code, MPI_Comm *comm)
{
    if (code == MPI_SUCCESS)
        code = MPI_Comm_rank(*comm, &b->new_rank);
    return code != MPI_SUCCESS ? code : MPI_Comm_free(comm);
}

static int comm_dup(Blocks *b)
{
    MPI_Comm comm;
    return use_and_free(b, MPI_Comm_dup(WORLD, &comm), &comm);
}

static int comm_split(Blocks *b)
{
    MPI_Comm comm;
    return use_and_free(b, MPI_Comm_split(WORLD, 0, 0, &comm), &comm);
}

static int bcast(Blocks *b)
{
    return MPI_Bcast(b->rank == b->root ? b->in : b->out, b->n, MPI_FLOAT, b->root, WORLD);
}

static int ibcast(Blocks *b)
{
    MPI_Request request;
    float *data = b->rank == b->root ? b->in : b->out;
    return wait_for(MPI_Ibcast(data, b->n, MPI_FLOAT, b->root, WORLD, &request), &request);
}

/* One rank's share of a block, rounded up. */
static int share(const Blocks *b)
{
    return (b->n + b->ranks - 1) / b->ranks;
}

static int scatter_allgather(Blocks *b)
{
    int n = share(b),
        code = MPI_Scatter(b->in, n, MPI_FLOAT, b->spare, n, MPI_FLOAT, b->root, WORLD);
    return code | MPI_Allgather(b->spare, n, MPI_FLOAT, b->out, n, MPI_FLOAT, WORLD);
}

static int gather(Blocks *b)
{
    return MPI_Gather(b->in, b->n, MPI_FLOAT, b->out, b->n, MPI_FLOAT, b->root, WORLD);
}

static int gatherv(Blocks *b)
{
    return MPI_Gatherv(b->in, b->n, MPI_FLOAT, b->out, b->counts, b->starts, MPI_FLOAT, b->root,
                       WORLD);
}

static int scatter(Blocks *b)
{
    return MPI_Scatter(b->in, b->n, MPI_FLOAT, b->out, b->n, MPI_FLOAT, b->root, WORLD);
}

static int scatterv(Blocks *b)
{
    return MPI_Scatterv(b->in, b->counts, b->starts, MPI_FLOAT, b->out, b->n, MPI_FLOAT, b->root,
                        WORLD);
}

static int allgather(Blocks *b)
{
    return MPI_Allgather(b->in, b->n, MPI_FLOAT, b->out, b->n, MPI_FLOAT, WORLD);
}

static int allgatherv(Blocks *b)
{
    return MPI_Allgatherv(b->in, b->n, MPI_FLOAT, b->out, b->counts, b->starts, MPI_FLOAT, WORLD);
}

static int gather_bcast(Blocks *b)
{
    int code = gather(b);
    return code | MPI_Bcast(b->out, b->ranks * b->n, MPI_FLOAT, b->root, WORLD);
}

static int alltoall(Blocks *b)
{
    return MPI_Alltoall(b->in, b->n, MPI_FLOAT, b->out, b->n, MPI_FLOAT, WORLD);
}

static int alltoallv(Blocks *b)
{
    return MPI_Alltoallv(b->in, b->counts, b->starts, MPI_FLOAT, b->out, b->counts, b->starts,
                         MPI_FLOAT, WORLD);
}

static int reduce(Blocks *b)
{
    return MPI_Reduce(b->in, b->out, b->n, MPI_FLOAT, MPI_SUM, b->root, WORLD);
}

static int reduce_shares(Blocks *b)
{
    return MPI_Reduce_scatter_block(b->in, b->spare, share(b), MPI_FLOAT, MPI_SUM, WORLD);
}

static int reduce_scatter_gather(Blocks *b)
{
    int n = share(b), code = reduce_shares(b);
    return code | MPI_Gather(b->spare, n, MPI_FLOAT, b->out, n, MPI_FLOAT, b->root, WORLD);
}

static int allreduce(Blocks *b)
{
    return MPI_Allreduce(b->in, b->out, b->n, MPI_FLOAT, MPI_SUM, WORLD);
}

static int iallreduce(Blocks *b)
{
    MPI_Request request;
    return wait_for(MPI_Iallreduce(b->in, b->out, b->n, MPI_FLOAT, MPI_SUM, WORLD, &request),
                    &request);
}

static int reduce_bcast(Blocks *b)
{
    int code = reduce(b);
    return code | MPI_Bcast(b->out, b->n, MPI_FLOAT, b->root, WORLD);
}

static int reduce_scatter_allgather(Blocks *b)
{
    int n = share(b), code = reduce_shares(b);
    return code | MPI_Allgather(b->spare, n, MPI_FLOAT, b->out, n, MPI_FLOAT, WORLD);
}

static int reduce_scatter_block(Blocks *b)
{
    return MPI_Reduce_scatter_block(b->in, b->out, b->n, MPI_FLOAT, MPI_SUM, WORLD);
}

static int reduce_scatter(Blocks *b)
{
    return MPI_Reduce_scatter(b->in, b->out, b->counts, MPI_FLOAT, MPI_SUM, WORLD);
}

static int reduce_then_scatter(Blocks *b)
{
    int code = MPI_Reduce(b->in, b->spare, b->ranks * b->n, MPI_FLOAT, MPI_SUM, b->root, WORLD);
    return code | MPI_Scatter(b->spare, b->n, MPI_FLOAT, b->out, b->n, MPI_FLOAT, b->root, WORLD);
}

static int scan(Blocks *b)
{
    return MPI_Scan(b->in, b->out, b->n, MPI_FLOAT, MPI_SUM, WORLD);
}

static int exscan_reduce_local(Blocks *b)
{
    int code = MPI_Exscan(b->in, b->out, b->n, MPI_FLOAT, MPI_SUM, WORLD);
    if (b->rank > 0)
        return code | MPI_Reduce_local(b->in, b->out, b->n, MPI_FLOAT, MPI_SUM);
    memcpy(b->out, b->in, b->n * sizeof *b->in);
    return code;
}

const Collective collectives[] = {
    {BARRIER, "MPI_Barrier", barrier},
    {BARRIER, "MPI_Ibarrier + MPI_Wait", ibarrier},
    {NEW_COMMUNICATOR, "MPI_Comm_dup", comm_dup},
    {NEW_COMMUNICATOR, "MPI_Comm_split", comm_split},
    {BROADCAST, "MPI_Bcast", bcast},
    {BROADCAST, "MPI_Ibcast + MPI_Wait", ibcast},
    {BROADCAST, "MPI_Scatter + MPI_Allgather", scatter_allgather},
    {GATHER, "MPI_Gather", gather},
    {GATHER, "MPI_Gatherv", gatherv},
    {SCATTER, "MPI_Scatter", scatter},
    {SCATTER, "MPI_Scatterv", scatterv},
    {ALLGATHER, "MPI_Allgather", allgather},
    {ALLGATHER, "MPI_Allgatherv", allgatherv},
    {ALLGATHER, "MPI_Gather + MPI_Bcast", gather_bcast},
    {ALLTOALL, "MPI_Alltoall", alltoall},
    {ALLTOALL, "MPI_Alltoallv", alltoallv},
    {REDUCE, "MPI_Reduce", reduce},
    {REDUCE, "MPI_Reduce_scatter_block + MPI_Gather", reduce_scatter_gather},
    {ALLREDUCE, "MPI_Allreduce", allreduce},
    {ALLREDUCE, "MPI_Iallreduce + MPI_Wait", iallreduce},
    {ALLREDUCE, "MPI_Reduce + MPI_Bcast", reduce_bcast},
    {ALLREDUCE, "MPI_Reduce_scatter_block + MPI_Allgather", reduce_scatter_allgather},
    {REDUCE_SCATTER, "MPI_Reduce_scatter_block", reduce_scatter_block},
    {REDUCE_SCATTER, "MPI_Reduce_scatter", reduce_scatter},
    {REDUCE_SCATTER, "MPI_Reduce + MPI_Scatter", reduce_then_scatter},
    {SCAN, "MPI_Scan", scan},
    {SCAN, "MPI_Exscan + MPI_Reduce_local", exscan_reduce_local},
    {JOBS, NULL, NULL}};
