/* The part of graphs.h that is about distributed graphs. */
#include "graphs.h"

/* Open MPI's special weights are small addresses, which GCC takes for arrays of no elements. */
static int *opaque(int *pointer)
{
    int *volatile hidden = pointer;
    return hidden;
}

/* An empty list of weights is MPI_WEIGHTS_EMPTY on some ranks, and an array on the others. */
static int *weights_argument(int *weights, int count, bool weighted)
{
    if (!weighted)
        return opaque(MPI_UNWEIGHTED);
    return count == 0 && MTest_Rank() % 2 ? opaque(MPI_WEIGHTS_EMPTY) : weights;
}

static MPI_Comm by_both_ends(MPI_Comm parent, const Graph *graph, Distribution how, MPI_Info info)
{
    const Neighbors lists[] = {sources_of(graph, rank_in(parent)),
                               destinations_of(graph, rank_in(parent))};
    Neighbors given[] = {lists[0], lists[1]}, *in = &given[0], *out = &given[1];
    MPI_Comm comm = UNSET_COMM;
    MTEST_CALL(MPI_Dist_graph_create_adjacent(
        parent, in->count, in->ranks, weights_argument(in->weights, in->count, how.weighted),
        out->count, out->ranks, weights_argument(out->weights, out->count, how.weighted), info,
        how.reorder, &comm));
    MTEST_CHECK_BYTES(given, lists, sizeof given,
                      "MPI-5.0 2.3: a call does not update an IN argument");
    MTest_Poison(given, sizeof given);
    return comm;
}

/* The arguments of MPI_Dist_graph_create. */
typedef struct {
    int nodes, count;
    int sources[MAX_EDGES], degrees[MAX_EDGES], destinations[MAX_EDGES], weights[MAX_EDGES];
} Share;

static void tell(Share *share, const Edge *edge)
{
    if (share->nodes == 0 || share->sources[share->nodes - 1] != edge->from)
        share->sources[share->nodes++] = edge->from;
    share->degrees[share->nodes - 1]++;
    share->destinations[share->count] = edge->to;
    share->weights[share->count++] = edge->weight;
}

/* A source comes again whenever its edges are not side by side, and may have none at all. */
static Share share_of(const Graph *graph, Teller teller, int rank)
{
    Share share = {0};
    if (teller == BY_SOURCE || (teller == BY_ANYONE && rank % 2))
        share.sources[share.nodes++] = rank;
    for (int i = 0; i < graph->count; i++) {
        const Edge *edge = &graph->edges[i];
        const int tellers[] = {[BY_SOURCE] = edge->from,
                               [BY_DESTINATION] = edge->to,
                               [BY_LAST_RANK] = graph->nodes - 1,
                               [BY_ANYONE] = i % graph->nodes};
        if (tellers[teller] == rank)
            tell(&share, edge);
    }
    return share;
}

static MPI_Comm by_shares(MPI_Comm parent, const Graph *graph, Distribution how, MPI_Info info)
{
    const Share share = share_of(graph, how.teller, rank_in(parent));
    Share given = share;
    MPI_Comm comm = UNSET_COMM;
    MTEST_CALL(MPI_Dist_graph_create(
        parent, given.nodes, given.sources, given.degrees, given.destinations,
        weights_argument(given.weights, given.nodes, how.weighted), info, how.reorder, &comm));
    MTEST_CHECK_BYTES(&given, &share, sizeof given,
                      "MPI-5.0 2.3: a call does not update an IN argument");
    MTest_Poison(&given, sizeof given);
    return comm;
}

MPI_Comm make_dist_graph(MPI_Comm parent, const Graph *graph, Distribution how)
{
    MPI_Info info = MPI_INFO_NULL;
    if (how.with_info) {
        MTEST_CALL(MPI_Info_create(&info));
        MTEST_CALL(MPI_Info_set(info, "mpitest_unknown_hint", "true"));
    }
    MPI_Comm comm =
        (how.teller == BY_BOTH_ENDS ? by_both_ends : by_shares)(parent, graph, how, info);
    if (how.with_info)
        MTEST_CALL(MPI_Info_free(&info));
    return comm;
}

static void keep(int *list, int *output, int count)
{
    memcpy(list, output, count * sizeof(int));
    MTEST_FREE_BUFFER(output, "MPI-5.0 8.5.5: no more neighbours come than there is room for");
}

bool query_neighbors(MPI_Comm comm, Neighbors *in, bool in_weights, Neighbors *out,
                     bool out_weights)
{
    int *sources = output_ints(in->count), *source_weights = output_ints(in->count);
    int *destinations = output_ints(out->count), *destination_weights = output_ints(out->count);
    const int code = MPI_Dist_graph_neighbors(
        comm, in->count, sources, in_weights ? source_weights : opaque(MPI_UNWEIGHTED), out->count,
        destinations, out_weights ? destination_weights : opaque(MPI_UNWEIGHTED));
    keep(in->ranks, sources, in->count);
    keep(in->weights, source_weights, in->count);
    keep(out->ranks, destinations, out->count);
    keep(out->weights, destination_weights, out->count);
    return MTEST_CHECK_INT(code, MPI_SUCCESS, "MPI-5.0 8.5.5: the arrays may have any length");
}

/* Moves each edge of `expected` to where `got` has it, if it has it. */
static void follow_order(Neighbors *expected, const Neighbors *got, bool weighted)
{
    for (int i = 0; i < expected->count; i++)
        for (int j = i; j < expected->count; j++)
            if (expected->ranks[j] == got->ranks[i] &&
                (!weighted || expected->weights[j] == got->weights[i])) {
                const int rank = expected->ranks[j], weight = expected->weights[j];
                expected->ranks[j] = expected->ranks[i];
                expected->weights[j] = expected->weights[i];
                expected->ranks[i] = rank;
                expected->weights[i] = weight;
                break;
            }
}

bool check_dist_graph(MPI_Comm comm, const Graph *graph, Distribution how)
{
    static const char counted[] = "MPI-5.0 8.5.5: every edge is counted, and weights are reported";
    static const char rule[] = "MPI-5.0 8.5.5: every edge is returned with its weight, and in the "
                               "order given to MPI_Dist_graph_create_adjacent";
    Neighbors sources = sources_of(graph, rank_in(comm)), in = {.count = UNSET};
    Neighbors destinations = destinations_of(graph, rank_in(comm)), out = {.count = UNSET};
    int weighted = !how.weighted;
    if (!check_topology(comm, MPI_DIST_GRAPH))
        return false;
    MTEST_CALL(MPI_Dist_graph_neighbors_count(comm, &in.count, &out.count, &weighted));
    MTEST_CHECK_INT(!!weighted, how.weighted, counted);
    if (!MTEST_CHECK_INT(in.count, sources.count, counted) ||
        !MTEST_CHECK_INT(out.count, destinations.count, counted))
        return false;
    query_neighbors(comm, &in, how.weighted, &out, how.weighted);
    if (how.teller != BY_BOTH_ENDS) {
        follow_order(&sources, &in, how.weighted);
        follow_order(&destinations, &out, how.weighted);
    }
    return CHECK_INTS(in.ranks, sources.ranks, in.count, rule) &&
           CHECK_INTS(out.ranks, destinations.ranks, out.count, rule) &&
           (!how.weighted || (CHECK_INTS(in.weights, sources.weights, in.count, rule) &&
                              CHECK_INTS(out.weights, destinations.weights, out.count, rule)));
}
