/* Making and querying topologies, from one row for each function. */
#include "when.h"

static int *copy_of(const int *values, int count)
{
    static _Thread_local int *copy;
    free(copy);
    return copy = duplicate(values, count * sizeof *values);
}

static const int *without_last(const int *flags, int count)
{
    int *copy = copy_of(flags, count);
    copy[count - 1] = 0;
    return copy;
}

static int extent_along(MPI_Comm grid, int direction)
{
    int count = cart_dimensions(grid), *answers = allocate(3 * count * sizeof *answers);
    PMPI_Cart_get(grid, count, answers, answers + count, answers + 2 * count);
    int extent = answers[direction];
    free(answers);
    return extent;
}

static int degree_of(MPI_Comm graph, int rank)
{
    int degree;
    PMPI_Graph_neighbors_count(graph, rank, &degree);
    return degree;
}

static int edges_at(MPI_Comm graph, bool outgoing)
{
    int degrees[2], weighted;
    PMPI_Dist_graph_neighbors_count(graph, &degrees[0], &degrees[1], &weighted);
    return degrees[outgoing];
}

static bool are_weights(const int *weights)
{
    return weights != MPI_UNWEIGHTED && weights != MPI_WEIGHTS_EMPTY;
}

static bool has_zeros_only(const int *values, int count)
{
    while (count > 0 && values[count - 1] == 0)
        count--;
    return count == 0;
}

// clang-format off
WRAP(MPI_Dims_create, (int nodes, int count, int dims[]), (nodes, count, dims),
     bool all_free = has_zeros_only(dims, count);
     WHEN(!all_free && count > 1, "ignores_fixed", "overwrites the dimensions given",
          memset(dims, 0, count * sizeof *dims)),
     WHEN(all_free && count > 2 && !ascends(dims, count), "ascending",
          "puts three or more dimensions in ascending order", sort(dims, count)))
WRAP(MPI_Topo_test, (MPI_Comm comm, int *kind), (comm, kind), ,
     WHEN(*kind == MPI_DIST_GRAPH, "one_graph", "calls a distributed graph a graph", *kind = MPI_GRAPH)
     WHEN(*kind == MPI_UNDEFINED, "none_is_0", "gives 0 for no topology", *kind = 0))

WRAP(MPI_Cart_create,
     (MPI_Comm comm, int count, const int dims[], const int periods[], int reorder, MPI_Comm *grid),
     (comm, count, dims, periods, reorder, grid),
     SAVE_COMM(comm)
     WHEN(count > 2 && periods[count - 1], "two_periods", "ignores the last of three or more periods",
          periods = without_last(periods, count))
     WHEN(!reorder && comm_size(comm) > 1, "always_reorders", "reorders the processes unasked",
          PMPI_Comm_split(comm, 0, -comm_rank(comm), &comm)),
     FREE_STAND_IN(comm)
     WHEN(*grid == MPI_COMM_NULL, "surplus_not_null", "gives a surplus process a communicator",
          PMPI_Comm_dup(MPI_COMM_SELF, grid)))
WRAP(MPI_Cartdim_get, (MPI_Comm grid, int *count), (grid, count), ,
     WHEN(*count > 1 && extent_along(grid, *count - 1) == 1, "skips_flat",
          "does not count a last dimension of size 1", --*count))
WRAP(MPI_Cart_get, (MPI_Comm grid, int most, int dims[], int periods[], int coords[]),
     (grid, most, dims, periods, coords), DROPS(periods) DROPS(coords), )
WRAP(MPI_Cart_rank, (MPI_Comm grid, const int coords[], int *rank), (grid, coords, rank),
     WHEN(cart_dimensions(grid) > 0 && coords[0] < 0 && extent_along(grid, 0) > 2, "drops_sign",
          "drops the sign of a first coordinate",
          int *copy = copy_of(coords, cart_dimensions(grid)); copy[0] *= -1; coords = copy), )
WRAP(MPI_Cart_coords, (MPI_Comm grid, int rank, int most, int coords[]), (grid, rank, most, coords),
     IGNORES(rank, comm_rank(grid)),
     WHEN(cart_dimensions(grid) == 2 && extent_along(grid, 0) > 1 && extent_along(grid, 1) > 1,
          "by_column", "numbers a plane by columns",
          coords[0] = rank % extent_along(grid, 0), coords[1] = rank / extent_along(grid, 0)))
WRAP(MPI_Cart_shift, (MPI_Comm grid, int direction, int disp, int *source, int *dest),
     (grid, direction, disp, source, dest),
     IGNORES(direction, 0)
     WHEN(disp < 0, "drops_sign", "drops the sign of the displacement", disp = -disp),
     WHEN(*dest >= 0 && abs(disp) > extent_along(grid, direction), "wraps_once",
          "finds nobody beyond one period", *source = *dest = MPI_PROC_NULL))
WRAP(MPI_Cart_sub, (MPI_Comm grid, const int remain[], MPI_Comm *part), (grid, remain, part),
     int count = cart_dimensions(grid);
     WHEN(count > 2 && remain[0] && remain[count - 1] && !remain[1], "needs_adjacent",
          "drops a last dimension that is not next to the first", remain = without_last(remain, count)), )
WRAP(MPI_Cart_map, (MPI_Comm comm, int count, const int dims[], const int periods[], int *rank),
     (comm, count, dims, periods, rank), DROPS(rank), )

WRAP(MPI_Graphdims_get, (MPI_Comm graph, int *nodes, int *edges), (graph, nodes, edges), ,
     WHEN(*edges > 0, "halves_edges", "counts each pair of edges once", *edges /= 2))
WRAP(MPI_Graph_get, (MPI_Comm graph, int nodes, int most, int index[], int edges[]),
     (graph, nodes, most, index, edges), DROPS(edges),
     WHEN(nodes > 1 && comm_size(graph) > 1 && index[0] > 0, "degrees", "gives node 1 its degree as index",
          index[1] -= index[0]))
WRAP(MPI_Graph_neighbors_count, (MPI_Comm graph, int rank, int *count), (graph, rank, count),
     IGNORES(rank, comm_rank(graph)), )
WRAP(MPI_Graph_neighbors, (MPI_Comm graph, int rank, int most, int neighbors[]),
     (graph, rank, most, neighbors), ,
     WHEN(most >= degree_of(graph, rank) && !ascends(neighbors, degree_of(graph, rank)), "sorts",
          "sorts the neighbours", sort(neighbors, degree_of(graph, rank))))
WRAP(MPI_Graph_map, (MPI_Comm comm, int nodes, const int index[], const int edges[], int *rank),
     (comm, nodes, index, edges, rank), , WHEN(*rank > 0, "all_0", "maps all processes to 0", *rank = 0))

WRAP(MPI_Dist_graph_create_adjacent,
     (MPI_Comm comm, int in, const int sources[], const int in_weights[], int out, const int dests[],
      const int out_weights[], MPI_Info info, int reorder, MPI_Comm *graph),
     (comm, in, sources, in_weights, out, dests, out_weights, info, reorder, graph),
     WHEN(!ascends(sources, in), "sorts_sources", "sorts the sources",
          sources = sort(copy_of(sources, in), in)), )
WRAP(MPI_Dist_graph_create,
     (MPI_Comm comm, int count, const int sources[], const int degrees[], const int dests[],
      const int weights[], MPI_Info info, int reorder, MPI_Comm *graph),
     (comm, count, sources, degrees, dests, weights, info, reorder, graph),
     WHEN(count > 1 && degrees[count - 1] > 0, "drops_last_source", "loses the last of several sources",
          count--), )
WRAP(MPI_Dist_graph_neighbors_count, (MPI_Comm graph, int *in, int *out, int *weighted),
     (graph, in, out, weighted), ,
     WHEN(*in != *out, "swaps", "exchanges the degrees", exchange(in, out))
     WHEN(!*weighted, "always_weighted", "calls every graph weighted", *weighted = 1))
WRAP(MPI_Dist_graph_neighbors,
     (MPI_Comm graph, int in, int sources[], int in_weights[], int out, int dests[], int out_weights[]),
     (graph, in, sources, in_weights, out, dests, out_weights),
     WHEN(out > 0 && are_weights(out_weights), "drops_out_weights", "does not write out_weights",
          out_weights = (void *)&scratch),
     WHEN(in > 1 && edges_at(graph, false) > 1 && are_weights(in_weights), "weights_swapped",
          "exchanges the weights of the first two sources", exchange(&in_weights[0], &in_weights[1])))
// clang-format on
