/* Assorted faults of topologies and their collectives. */
#include "collective.h"
#include "when.h"

enum { MOST_DIMENSIONS = 16 };

/* By how much the rank is too large if a negative multiple of a size wraps to that size. */
static int wrap_excess(MPI_Comm comm, const int coords[])
{
    int dims[MOST_DIMENSIONS], periods[MOST_DIMENSIONS], own[MOST_DIMENSIONS];
    int count = cart_dimensions(comm), excess = 0;
    if (count == 0 || count > MOST_DIMENSIONS)
        return 0;
    PMPI_Cart_get(comm, count, dims, periods, own);
    for (int i = 0; i < count; i++)
        excess = excess * dims[i] + (coords[i] < 0 && coords[i] % dims[i] == 0 ? dims[i] : 0);
    return excess;
}

/* This thread's latest grid, with the program's array. Null unless a fault is active. */
static _Thread_local struct {
    MPI_Comm comm;
    const int *dims;
} borrowed;

static void read_borrowed(MPI_Comm comm, int most, int dims[])
{
    for (int i = 0; borrowed.dims && borrowed.comm == comm && i < most && i < cart_dimensions(comm);
         i++)
        dims[i] = borrowed.dims[i];
}

static bool has_loop(int nodes, const int index[], const int edges[])
{
    for (int node = 0, i = 0; index && edges && node < nodes; node++)
        for (; i < index[node]; i++)
            if (edges[i] == node)
                return true;
    return false;
}

int MPI_Graph_create(MPI_Comm comm, int nodes, const int index[], const int edges[], int reorder,
                     MPI_Comm *made)
{
    if (!has_loop(nodes, index, edges) ||
        !FAULT("graph_drops_loops", "MPI_Graph_create drops edges from a node to itself"))
        return NEXT(MPI_Graph_create)(comm, nodes, index, edges, reorder, made);
    int *ends = allocate(nodes * sizeof *ends), *kept = allocate(index[nodes - 1] * sizeof *kept);
    for (int node = 0, i = 0, count = 0; node < nodes; node++) {
        for (; i < index[node]; i++)
            if (edges[i] != node)
                kept[count++] = edges[i];
        ends[node] = count;
    }
    int error = NEXT(MPI_Graph_create)(comm, nodes, ends, kept, reorder, made);
    free(ends);
    free(kept);
    return error;
}

static bool has_wide_displs(const struct side *side)
{
    const MPI_Aint *displs = side->displs;
    for (int i = 0; i < side->blocks; i++)
        if (integer_at(side->counts, side->count_width, i) > 0 && displs[i] != (int)displs[i])
            return true;
    return false;
}

static int narrow_send_displs(struct collective *c)
{
    MPI_Aint *displs = duplicate(c->send.displs, c->send.blocks * sizeof *displs);
    for (int i = 0; i < c->send.blocks; i++)
        displs[i] = (int)displs[i];
    c->send.displs = displs;
    int error = run_collective(c);
    free(displs);
    return error;
}

int on_collective(struct collective *c)
{
    if (is(c, NEIGHBOR_ALLTOALLW, BLOCKING) && has_wide_displs(&c->send) &&
        FAULT("alltoallw_displs_are_ints",
              "MPI_Neighbor_alltoallw keeps 32 bits of its send displacements"))
        return narrow_send_displs(c);
    return run_collective(c);
}

// clang-format off
WRAP(MPI_Cart_rank, (MPI_Comm comm, const int coords[], int *rank), (comm, coords, rank), ,
     WHEN(wrap_excess(comm, coords) != 0, "negative_multiple",
          "wraps a negative multiple of a size to that size, not 0",
          *rank += wrap_excess(comm, coords)))
WRAP(MPI_Cart_create,
     (MPI_Comm comm, int count, const int dims[], const int periods[], int reorder, MPI_Comm *made),
     (comm, count, dims, periods, reorder, made), ,
     WHEN(count > 0 && *made != MPI_COMM_NULL, "borrows_dims",
          "keeps the program's array of sizes, not a copy, for MPI_Cart_get",
          borrowed.comm = *made; borrowed.dims = dims))
WRAP(MPI_Cart_get, (MPI_Comm comm, int most, int dims[], int periods[], int coords[]),
     (comm, most, dims, periods, coords), , read_borrowed(comm, most, dims))
WRAP(MPI_Comm_free, (MPI_Comm *comm), (comm),
     if (borrowed.dims && comm && *comm == borrowed.comm) borrowed.dims = NULL, )
WRAP(MPI_Dist_graph_neighbors_count, (MPI_Comm comm, int *in, int *out, int *weighted),
     (comm, in, out, weighted), ,
     WHEN(*weighted && (*in == 0 || *out == 0), "empty_is_unweighted",
          "calls a graph unweighted where one list of weights is empty", *weighted = 0))
// clang-format on
