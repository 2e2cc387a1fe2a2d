/* Topology faults of the kinds that libraries have shipped, written without sight of the tests. */
#include "collective.h"

enum { MOST_DIMENSIONS = 16 };

struct grid {
    int n, dims[MOST_DIMENSIONS], periods[MOST_DIMENSIONS], coords[MOST_DIMENSIONS];
};

/* No dimensions if they do not fit. */
static struct grid grid_of(MPI_Comm comm)
{
    struct grid grid = {.n = cart_dimensions(comm)};
    if (grid.n > MOST_DIMENSIONS)
        grid.n = 0;
    if (grid.n > 0)
        PMPI_Cart_get(comm, grid.n, grid.dims, grid.periods, grid.coords);
    return grid;
}

int MPI_Cart_shift(MPI_Comm comm, int direction, int step, int *source, int *dest)
{
    int error = NEXT(MPI_Cart_shift)(comm, direction, step, source, dest);
    if (error != MPI_SUCCESS)
        return error;
    struct grid g = grid_of(comm);
    if (direction >= 0 && direction < g.n && g.periods[direction] &&
        step < -g.dims[direction] - g.coords[direction] &&
        FAULT("shift_wraps_down_once",
              "MPI_Cart_shift gives MPI_PROC_NULL for a destination more than one period below 0"))
        *dest = MPI_PROC_NULL;
    return error;
}

int MPI_Cart_sub(MPI_Comm comm, const int remain[], MPI_Comm *made)
{
    int error = NEXT(MPI_Cart_sub)(comm, remain, made);
    if (error != MPI_SUCCESS)
        return error;
    struct grid parent = grid_of(comm), sub = grid_of(*made);
    bool differs = false;
    for (int i = 0; i < sub.n && i < parent.n; i++)
        differs |= !sub.periods[i] != !parent.periods[i];
    if (differs && FAULT("sub_takes_leading_periods",
                         "a subgrid has the periods of its parent's first dimensions")) {
        MPI_Comm right = *made;
        error = PMPI_Cart_create(right, sub.n, sub.dims, parent.periods, 0, made);
        PMPI_Comm_free(&right);
    }
    return error;
}

int MPI_Dims_create(int nodes, int n, int dims[])
{
    int places[MOST_DIMENSIONS], open = 0;
    for (int i = 0; dims && n <= MOST_DIMENSIONS && i < n; i++)
        if (dims[i] == 0)
            places[open++] = i;
    int error = NEXT(MPI_Dims_create)(nodes, n, dims);
    if (error == MPI_SUCCESS && open > 1 && open < n && dims[places[0]] != dims[places[open - 1]] &&
        FAULT("dims_ascend_beside_fixed",
              "MPI_Dims_create sets the open dimensions in rising order if another is fixed"))
        for (int i = 0; i < open / 2; i++)
            exchange(&dims[places[i]], &dims[places[open - 1 - i]]);
    return error;
}

static int count_loops(int n, const int sources[], const int degrees[], const int dests[])
{
    int loops = 0;
    for (int i = 0, edge = 0; i < n; i++)
        for (int j = 0; j < degrees[i]; j++)
            loops += dests[edge++] == sources[i];
    return loops;
}

int MPI_Dist_graph_create(MPI_Comm comm, int n, const int sources[], const int degrees[],
                          const int dests[], const int weights[], MPI_Info info, int reorder,
                          MPI_Comm *made)
{
    if (!sources || !degrees || !dests || count_loops(n, sources, degrees, dests) == 0 ||
        !FAULT("dist_graph_drops_loops", "MPI_Dist_graph_create drops edges from a rank to itself"))
        return NEXT(MPI_Dist_graph_create)(comm, n, sources, degrees, dests, weights, info, reorder,
                                           made);
    size_t edges = 0;
    for (int i = 0; i < n; i++)
        edges += degrees[i];
    int *fewer = allocate((n + 2 * edges) * sizeof *fewer), *to = fewer + n, *costs = to + edges;
    bool weighted = weights != MPI_UNWEIGHTED;
    for (int i = 0, edge = 0, kept = 0; i < n; i++)
        for (int j = 0; j < degrees[i]; j++, edge++)
            if (dests[edge] != sources[i]) {
                fewer[i]++;
                costs[kept] = weighted ? weights[edge] : 0;
                to[kept++] = dests[edge];
            }
    int error = NEXT(MPI_Dist_graph_create)(comm, n, sources, fewer, to, weighted ? costs : weights,
                                            info, reorder, made);
    free(fewer);
    return error;
}

int on_collective(struct collective *c)
{
    if (is(c, NEIGHBOR_ALLTOALLW, NONBLOCKING) && c->recv.blocks > c->send.blocks &&
        bytes_in(last_block(&c->recv)) > 0 &&
        FAULT("ialltoallw_more_sources_loses_last",
              "MPI_Ineighbor_alltoallw loses the last block at a rank with more sources than "
              "destinations"))
        return SPOIL(c, LOSE, .to = last_block(&c->recv));
    return run_collective(c);
}
