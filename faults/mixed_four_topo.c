/* Assorted faults of topologies and their collectives. */
#include "collective.h"
#include "when.h"

enum { MOST_DIMENSIONS = 16 };

struct cart {
    int count, dims[MOST_DIMENSIONS], periods[MOST_DIMENSIONS], coords[MOST_DIMENSIONS];
};

/* No dimensions if it is no grid, or they do not fit. */
static struct cart cart_of(MPI_Comm comm)
{
    struct cart cart = {0};
    int count = topology(comm) == MPI_CART ? cart_dimensions(comm) : 0;
    if (count > 0 && count <= MOST_DIMENSIONS) {
        cart.count = count;
        PMPI_Cart_get(comm, count, cart.dims, cart.periods, cart.coords);
    }
    return cart;
}

int MPI_Cart_sub(MPI_Comm comm, const int remain[], MPI_Comm *made)
{
    int error = NEXT(MPI_Cart_sub)(comm, remain, made);
    if (error != MPI_SUCCESS)
        return error;
    struct cart all = cart_of(comm), part = cart_of(*made);
    bool differs = false;
    for (int i = 0; i < part.count && i < all.count; i++)
        differs |= !all.periods[i] != !part.periods[i];
    if (differs && FAULT("sub_takes_leading_periods",
                         "MPI_Cart_sub takes the periods of the first dimensions, kept or not")) {
        MPI_Comm right = *made;
        PMPI_Cart_create(right, part.count, part.dims, all.periods, 0, made);
        PMPI_Comm_free(&right);
    }
    return error;
}

static bool is_flat(MPI_Comm comm, int direction)
{
    struct cart cart = cart_of(comm);
    return direction >= 0 && direction < cart.count && cart.dims[direction] == 1;
}

/* The largest prime factor if it is odd and occurs exactly twice, else 0. */
static int squared_factor(int n)
{
    for (int p = 2; p <= n / p; p++) {
        if (p > 2 && n == p * p)
            return p;
        while (n % p == 0)
            n /= p;
    }
    return 0;
}

int MPI_Dims_create(int nodes, int count, int dims[])
{
    bool all_free = count > 1 && dims;
    for (int i = 0; all_free && i < count; i++)
        all_free = dims[i] == 0;
    int error = NEXT(MPI_Dims_create)(nodes, count, dims);
    int p = error == MPI_SUCCESS && all_free ? squared_factor(nodes) : 0;
    if (p == 0 || !FAULT("dims_square_is_prime",
                         "MPI_Dims_create takes the square of a last odd prime for a prime"))
        return error;
    memset(dims, 0, count * sizeof *dims);
    dims[0] = p * p;
    PMPI_Dims_create(nodes, count, dims);
    sort(dims, count);
    for (int i = 0; i < count / 2; i++)
        exchange(&dims[i], &dims[count - 1 - i]);
    return error;
}

/* The edges that one process gives to MPI_Dist_graph_create. */
struct edges {
    int *degrees, *targets, *weights;
};

static bool is_repeated(const int targets[], int i)
{
    for (int j = 0; j < i; j++)
        if (targets[j] == targets[i])
            return true;
    return false;
}

static bool has_parallel_edges(int count, const int degrees[], const int targets[])
{
    for (int i = 0, first = 0; degrees && targets && i < count; first += degrees[i++])
        for (int j = 1; j < degrees[i]; j++)
            if (is_repeated(targets + first, j))
                return true;
    return false;
}

static struct edges merge_edges(int count, const int degrees[], const int targets[],
                                const int weights[])
{
    int total = 0, kept = 0;
    for (int i = 0; i < count; i++)
        total += degrees[i];
    struct edges e = {allocate(count * sizeof(int)), allocate(total * sizeof(int)),
                      allocate(total * sizeof(int))};
    for (int i = 0, first = 0; i < count; first += degrees[i++]) {
        for (int j = 0; j < degrees[i]; j++) {
            if (is_repeated(targets + first, j))
                continue;
            e.degrees[i]++;
            e.weights[kept] = weights == MPI_UNWEIGHTED ? 1 : weights[first + j];
            e.targets[kept++] = targets[first + j];
        }
    }
    return e;
}

int MPI_Dist_graph_create(MPI_Comm comm, int count, const int sources[], const int degrees[],
                          const int targets[], const int weights[], MPI_Info info, int reorder,
                          MPI_Comm *made)
{
    struct edges e = {0};
    if (has_parallel_edges(count, degrees, targets) &&
        FAULT("dist_graph_merges_edges", "MPI_Dist_graph_create keeps one of repeated edges")) {
        e = merge_edges(count, degrees, targets, weights);
        degrees = e.degrees;
        targets = e.targets;
        weights = weights == MPI_UNWEIGHTED ? weights : e.weights;
    }
    int error = NEXT(MPI_Dist_graph_create)(comm, count, sources, degrees, targets, weights, info,
                                            reorder, made);
    free(e.degrees);
    free(e.targets);
    free(e.weights);
    return error;
}

/* Whether the first neighbour in a grid is missing, and the second is not. */
static bool starts_at_border(MPI_Comm comm)
{
    int below, above;
    if (topology(comm) != MPI_CART || cart_dimensions(comm) == 0)
        return false;
    PMPI_Cart_shift(comm, 0, 1, &below, &above);
    return below == MPI_PROC_NULL && above != MPI_PROC_NULL;
}

int on_collective(struct collective *c)
{
    if (is(c, NEIGHBOR_ALLTOALL, BLOCKING) && c->send.count > 0 && starts_at_border(c->comm) &&
        FAULT("alltoall_border_not_skipped",
              "MPI_Neighbor_alltoall does not skip the send block of a missing first neighbour"))
        c->send.buffer =
            (void *)((intptr_t)c->send.buffer - c->send.count * bounds_of(c->send.type).extent);
    if (is(c, NEIGHBOR_ALLTOALLV, NONBLOCKING) && c->send.blocks == 0 &&
        bytes_in(last_block(&c->recv)) > 0 &&
        FAULT("ialltoallv_sink_lost",
              "MPI_Ineighbor_alltoallv loses data at a process without destinations"))
        return SPOIL(c, LOSE, last_block(&c->recv));
    return run_collective(c);
}

// clang-format off
WRAP(MPI_Cart_shift, (MPI_Comm comm, int direction, int steps, int *source, int *dest),
     (comm, direction, steps, source, dest), ,
     WHEN(steps != 0 && *dest != MPI_PROC_NULL && is_flat(comm, direction), "flat_ring_is_open",
          "finds nobody in a periodic dimension of size 1", *source = *dest = MPI_PROC_NULL))
// clang-format on
