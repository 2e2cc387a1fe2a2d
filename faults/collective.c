#include "collective.h"

struct region block(const struct side *side, int i)
{
    struct region region = {NULL, 0, MPI_BYTE};
    if (i < 0 || i >= side->blocks)
        return region;
    MPI_Count count = side->displs ? integer_at(side->counts, side->count_width, i) : side->count;
    if (count <= 0)
        return region;
    MPI_Count displ = side->displs ? integer_at(side->displs, side->displ_width, i) : i * count;
    if (!side->types && displ != 0)
        displ *= bounds_of(side->type).extent;
    return (struct region){(void *)((intptr_t)side->buffer + displ), count,
                           side->types ? side->types[i] : side->type};
}

struct region whole(const struct side *side)
{
    struct region region = block(side, 0);
    region.count *= side->blocks;
    return region;
}

bool is_packed(const struct side *side)
{
    MPI_Count next = 0;
    for (int i = 0; i < side->blocks; i++) {
        MPI_Count count = integer_at(side->counts, side->count_width, i);
        if (count > 0 && integer_at(side->displs, side->displ_width, i) != next)
            return false;
        next += count;
    }
    return true;
}

void pack_blocks(struct side *side)
{
    void *displs = allocate(side->blocks * side->displ_width);
    MPI_Count next = 0;
    for (int i = 0; i < side->blocks; i++) {
        if (side->displ_width == sizeof(int))
            ((int *)displs)[i] = (int)next;
        else
            ((MPI_Count *)displs)[i] = next;
        next += integer_at(side->counts, side->count_width, i);
    }
    side->displs = displs;
}

int reduce_input_of(struct collective *c, int source, int dest)
{
    MPI_Comm private;
    struct region input = block(&c->send, 0);
    if (c->in_place)
        input = (struct region){c->recv.buffer, c->send.count, c->recv.type};
    else
        input = snapshot(input);
    PMPI_Comm_split(c->comm, 0, c->rank, &private);
    PMPI_Sendrecv_replace(input.start, (int)input.count, input.type, dest, 0, source, 0, private,
                          MPI_STATUS_IGNORE);
    PMPI_Comm_free(&private);
    if (!c->in_place)
        c->send.buffer = input.start;
    return run_collective(c);
}

static void count_neighbors(struct collective *c)
{
    int kind = topology(c->comm), weighted;
    if (kind == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(c->comm, &c->recv.blocks, &c->send.blocks, &weighted);
    } else {
        if (kind == MPI_CART)
            c->recv.blocks = 2 * cart_dimensions(c->comm);
        if (kind == MPI_GRAPH)
            PMPI_Graph_neighbors_count(c->comm, c->rank, &c->recv.blocks);
        c->send.blocks = c->recv.blocks;
    }
    if (c->call & (NEIGHBOR_ALLGATHER | NEIGHBOR_ALLGATHERV))
        c->send.blocks = c->send.blocks > 0;
}

static void describe_reduction(struct collective *c, bool is_leaf)
{
    c->send.type = c->recv.type;
    c->send.count = c->recv.count * (c->call == REDUCE_SCATTER_BLOCK ? c->size : 1);
    if (c->call == REDUCE_SCATTER) {
        c->recv.count = integer_at(c->recv.counts, c->recv.count_width, c->rank);
        for (int i = 0; i < c->size; i++)
            c->send.count += integer_at(c->recv.counts, c->recv.count_width, i);
    }
    c->send.blocks = c->call != REDUCE || is_leaf;
    c->recv.blocks = c->call == REDUCE ? c->is_root : c->call != EXSCAN || c->rank > 0;
}

/* Works out which arguments are significant at this process. */
static int route(struct collective *c)
{
    if (c->comm == MPI_COMM_NULL)
        return run_collective(c);
    c->rank = comm_rank(c->comm);
    c->size = comm_size(c->comm);
    c->inter = is_intercomm(c->comm);
    c->is_root = c->root == (c->inter ? MPI_ROOT : c->rank);
    int peers = c->inter ? remote_size(c->comm) : c->size;
    bool is_leaf = c->root >= 0, scatters = c->call & (SCATTER | SCATTERV);
    struct side *one = scatters ? &c->recv : &c->send, *many = scatters ? &c->send : &c->recv;
    if (c->call & NEIGHBORHOOD) {
        count_neighbors(c);
    } else if (c->call & REDUCTIONS) {
        describe_reduction(c, is_leaf);
    } else if (c->call == BCAST) {
        c->send = c->recv;
        c->send.blocks = c->is_root;
        c->recv.blocks = is_leaf && !c->is_root;
    } else if (c->call & (GATHER | GATHERV | SCATTER | SCATTERV)) {
        one->blocks = is_leaf;
        many->blocks = c->is_root ? peers : 0;
    } else if (c->call != BARRIER) {
        c->send.blocks = c->call & (ALLGATHER | ALLGATHERV) ? 1 : peers;
        c->recv.blocks = peers;
    }
    c->in_place = one->blocks > 0 && one->buffer == MPI_IN_PLACE;
    if (c->in_place)
        one->blocks = 0;
    return on_collective(c);
}

/* Each row: the call, its names, and the shapes of its two sides and of its other arguments. */
#define COLLECTIVES(ROW)                                                                           \
    ROW(BCAST, Bcast, Ibcast, NO, ONE, ROOT)                                                       \
    ROW(GATHER, Gather, Igather, ONE, ONE, ROOT)                                                   \
    ROW(GATHERV, Gatherv, Igatherv, ONE, MANY, ROOT)                                               \
    ROW(SCATTER, Scatter, Iscatter, ONE, ONE, ROOT)                                                \
    ROW(SCATTERV, Scatterv, Iscatterv, MANY, ONE, ROOT)                                            \
    ROW(ALLGATHER, Allgather, Iallgather, ONE, ONE, NO)                                            \
    ROW(ALLGATHERV, Allgatherv, Iallgatherv, ONE, MANY, NO)                                        \
    ROW(ALLTOALL, Alltoall, Ialltoall, ONE, ONE, NO)                                               \
    ROW(ALLTOALLV, Alltoallv, Ialltoallv, MANY, MANY, NO)                                          \
    ROW(ALLTOALLW, Alltoallw, Ialltoallw, TYPED, TYPED, NO)                                        \
    ROW(REDUCE, Reduce, Ireduce, BARE, ONE, OP_ROOT)                                               \
    ROW(ALLREDUCE, Allreduce, Iallreduce, BARE, ONE, OP)                                           \
    ROW(REDUCE_SCATTER, Reduce_scatter, Ireduce_scatter, BARE, SHARES, OP)                         \
    ROW(REDUCE_SCATTER_BLOCK, Reduce_scatter_block, Ireduce_scatter_block, BARE, ONE, OP)          \
    ROW(SCAN, Scan, Iscan, BARE, ONE, OP)                                                          \
    ROW(EXSCAN, Exscan, Iexscan, BARE, ONE, OP)                                                    \
    ROW(NEIGHBOR_ALLGATHER, Neighbor_allgather, Ineighbor_allgather, ONE, ONE, NO)                 \
    ROW(NEIGHBOR_ALLGATHERV, Neighbor_allgatherv, Ineighbor_allgatherv, ONE, MANY, NO)             \
    ROW(NEIGHBOR_ALLTOALL, Neighbor_alltoall, Ineighbor_alltoall, ONE, ONE, NO)                    \
    ROW(NEIGHBOR_ALLTOALLV, Neighbor_alltoallv, Ineighbor_alltoallv, MANY, MANY, NO)               \
    ROW(NEIGHBOR_ALLTOALLW, Neighbor_alltoallw, Ineighbor_alltoallw, WIDE, WIDE, NO)

/* For each shape: its parameters, the members that they fill, and the arguments that pass them on.
 * Each list ends in a comma. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
// clang-format off
#define NO_PARAMETERS(...)
#define NO_MEMBERS(s)
#define NO_ARGUMENTS(s)
#define BARE_PARAMETERS(s, Void, Count, Displ) Void *s,
#define BARE_MEMBERS(s) .s.buffer = (void *)s,
#define BARE_ARGUMENTS(s) c->s.buffer,
#define ONE_PARAMETERS(s, Void, Count, Displ) Void *s, Count s##_count, MPI_Datatype s##_type,
#define ONE_MEMBERS(s) BARE_MEMBERS(s) .s.count = s##_count, .s.type = s##_type,
#define ONE_ARGUMENTS(s) c->s.buffer, c->s.count, c->s.type,
#define COUNTS(s) BARE_MEMBERS(s) .s.counts = s##_counts, .s.count_width = sizeof *s##_counts,
#define DISPLS(s) COUNTS(s) .s.displs = s##_displs, .s.displ_width = sizeof *s##_displs,
#define SHARES_PARAMETERS(s, Void, Count, Displ) \
    Void *s, const Count s##_counts[], MPI_Datatype s##_type,
#define SHARES_MEMBERS(s) COUNTS(s) .s.type = s##_type,
#define SHARES_ARGUMENTS(s) c->s.buffer, c->s.counts, c->s.type,
#define MANY_PARAMETERS(s, Void, Count, Displ) \
    Void *s, const Count s##_counts[], const Displ s##_displs[], MPI_Datatype s##_type,
#define MANY_MEMBERS(s) DISPLS(s) .s.type = s##_type,
#define MANY_ARGUMENTS(s) c->s.buffer, c->s.counts, c->s.displs, c->s.type,
#define TYPED_PARAMETERS(s, Void, Count, Displ) \
    Void *s, const Count s##_counts[], const Displ s##_displs[], const MPI_Datatype s##_types[],
#define TYPED_MEMBERS(s) DISPLS(s) .s.types = s##_types,
#define TYPED_ARGUMENTS(s) c->s.buffer, c->s.counts, c->s.displs, c->s.types,
#define WIDE_PARAMETERS(s, Void, Count, Displ) TYPED_PARAMETERS(s, Void, Count, MPI_Aint)
#define WIDE_MEMBERS TYPED_MEMBERS
#define WIDE_ARGUMENTS TYPED_ARGUMENTS
#define ROOT_PARAMETERS(s) int root,
#define ROOT_MEMBERS(s) .root = root,
#define ROOT_ARGUMENTS(s) c->root,
#define OP_PARAMETERS(s) MPI_Op op,
#define OP_MEMBERS(s) .op = op,
#define OP_ARGUMENTS(s) c->op,
#define OP_ROOT_PARAMETERS(s) MPI_Op op, int root,
#define OP_ROOT_MEMBERS(s) .op = op, .root = root,
#define OP_ROOT_ARGUMENTS(s) c->op, c->root,

#define BLOCKING_PARAMETERS
#define BLOCKING_MEMBERS
#define NONBLOCKING_PARAMETERS , MPI_Request *request
#define NONBLOCKING_MEMBERS .request = request
#define PERSISTENT_PARAMETERS , MPI_Info info, MPI_Request *request
#define PERSISTENT_MEMBERS .info = info, .request = request

#define WRAPPER(function, Count, Displ, is_large, how, which, out, in, rest)                       \
    int function(out##_PARAMETERS(send, const void, Count, Displ)                                  \
                 in##_PARAMETERS(recv, void, Count, Displ)                                         \
                 rest##_PARAMETERS() MPI_Comm comm how##_PARAMETERS)                               \
    {                                                                                              \
        return route(&(struct collective){.call = which, .form = how, .large = is_large,           \
            out##_MEMBERS(send) in##_MEMBERS(recv) rest##_MEMBERS() .comm = comm, how##_MEMBERS}); \
    }
#define ARGUMENTS(out, in, rest) \
    out##_ARGUMENTS(send) in##_ARGUMENTS(recv) rest##_ARGUMENTS() c->comm
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

#if MPI_VERSION >= 4
#define SINCE_MPI_4(...) __VA_ARGS__
#else
#define SINCE_MPI_4(...)
#endif

#define BOTH_SIZES(function, ...)                                                                  \
    WRAPPER(function, int, int, false, __VA_ARGS__)                                                \
    SINCE_MPI_4(WRAPPER(function##_c, MPI_Count, MPI_Aint, true, __VA_ARGS__))
#define WRAPPERS(which, blocking, nonblocking, ...)                                                \
    BOTH_SIZES(MPI_##blocking, BLOCKING, which, __VA_ARGS__)                                       \
    BOTH_SIZES(MPI_##nonblocking, NONBLOCKING, which, __VA_ARGS__)                                 \
    SINCE_MPI_4(BOTH_SIZES(MPI_##blocking##_init, PERSISTENT, which, __VA_ARGS__))

COLLECTIVES(WRAPPERS)
WRAPPER(MPI_Barrier, int, int, false, BLOCKING, BARRIER, NO, NO, NO)
WRAPPER(MPI_Ibarrier, int, int, false, NONBLOCKING, BARRIER, NO, NO, NO)
SINCE_MPI_4(WRAPPER(MPI_Barrier_init, int, int, false, PERSISTENT, BARRIER, NO, NO, NO))

#define PASS_ON(which, blocking, nonblocking, ...)                                                 \
    case which:                                                                                    \
        SINCE_MPI_4(if (c->form == PERSISTENT) return NEXT_SIZED(                                  \
            c->large, MPI_##blocking##_init, ARGUMENTS(__VA_ARGS__), c->info, c->request));        \
        if (c->form == BLOCKING)                                                                   \
            return NEXT_SIZED(c->large, MPI_##blocking, ARGUMENTS(__VA_ARGS__));                   \
        return NEXT_SIZED(c->large, MPI_##nonblocking, ARGUMENTS(__VA_ARGS__), c->request);

int run_collective(const struct collective *c)
{
    switch (c->call) {
        COLLECTIVES(PASS_ON)
    default:
#if MPI_VERSION >= 4
        if (c->form == PERSISTENT)
            return NEXT(MPI_Barrier_init)(c->comm, c->info, c->request);
#endif
        if (c->form == BLOCKING)
            return NEXT(MPI_Barrier)(c->comm);
        return NEXT(MPI_Ibarrier)(c->comm, c->request);
    }
}

int run_damaged_collective(const struct collective *c, const struct damage *damage)
{
    struct plan *plan = plan_damage(damage);
    return inflict(plan, c->form, c->request, MPI_STATUS_IGNORE, run_collective(c));
}
