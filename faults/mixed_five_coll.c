/* Assorted faults of the collectives. */
#include "collective.h"

/* This thread's latest MPI_Iallreduce, if `known`: no wait or test has seen it yet. */
static _Thread_local struct {
    bool known;
    MPI_Request request;
    MPI_Comm comm;
    MPI_Op op;
    struct region input, result;
} latest;

int on_completion(struct completion *c)
{
    for (int i = 0; latest.known && c->requests && i < c->count; i++)
        latest.known = c->requests[i] != latest.request;
    return complete(c);
}

int MPI_Op_free(MPI_Op *op)
{
    if (latest.known && op && *op == latest.op &&
        FAULT("iallreduce_holds_no_op", "MPI_Iallreduce stops once its operation has been freed")) {
        inflict(plan_damage(&(struct damage){.harm = LOSE, latest.result}), NONBLOCKING,
                &latest.request, MPI_STATUS_IGNORE, MPI_SUCCESS);
        latest.known = false;
    }
    return NEXT(MPI_Op_free)(op);
}

int MPI_Type_free(MPI_Datatype *type)
{
    if (latest.known && type && *type == latest.result.type)
        latest.known = false;
    return NEXT(MPI_Type_free)(type);
}

static int start_allreduce(struct collective *c)
{
    struct region input = block(&c->send, 0);
    if (latest.known && latest.comm == c->comm && is_ordinary(input) && is_ordinary(latest.input) &&
        latest.input.type == input.type && latest.input.count == input.count &&
        FAULT("iallreduces_share_scratch",
              "a second pending MPI_Iallreduce of one shape reduces the input of the first"))
        c->send.buffer = snapshot(latest.input).start;
    int error = run_collective(c);
    latest.known = error == MPI_SUCCESS;
    if (latest.known) {
        latest.request = *c->request;
        latest.comm = c->comm;
        latest.op = c->op;
        latest.input = input;
        latest.result = block(&c->recv, 0);
    }
    return error;
}

struct sum_watch {
    struct watch watch;
    struct region result;
    void *total;
};

static void start_nothing(struct watch *watch)
{
    (void)watch;
}

static void add_earlier_runs(struct watch *watch, MPI_Status *status)
{
    struct sum_watch *w = (struct sum_watch *)watch;
    (void)status;
    if (w->total)
        PMPI_Reduce_local(w->total, w->result.start, (int)w->result.count, w->result.type, MPI_SUM);
    free(w->total);
    w->total = duplicate(w->result.start, bytes_in(w->result));
}

static int keep_accumulator(const struct collective *c, struct region result)
{
    int error = run_collective(c);
    if (error != MPI_SUCCESS)
        return error;
    struct sum_watch *w = allocate(sizeof *w);
    w->watch = (struct watch){*c->request, true, false, start_nothing, add_earlier_runs, NULL};
    w->result = result;
    watch_request(&w->watch);
    return error;
}

/* Each group gets the result of the other. */
static int exchange_results(const struct collective *c, struct region result)
{
    int error = run_collective(c);
    if (error != MPI_SUCCESS)
        return error;
    MPI_Comm merged;
    PMPI_Intercomm_merge(c->comm, 0, &merged);
    bool first = comm_rank(merged) == c->rank;
    struct region sent = snapshot(result);
    for (int turn = 0; turn < 2; turn++) {
        bool gives = first == (turn == 0);
        int root = !gives ? 0 : c->rank == 0 ? MPI_ROOT : MPI_PROC_NULL;
        PMPI_Bcast(gives ? sent.start : result.start, (int)result.count, result.type, root,
                   c->comm);
    }
    free(hull(sent).start);
    return PMPI_Comm_free(&merged);
}

static int on_reduction(struct collective *c)
{
    struct region result = block(&c->recv, 0);
    if (c->recv.type == MPI_OFFSET && c->send.count > 0 &&
        FAULT("offset_reduced_as_int", "the reductions take MPI_OFFSET for 32 bits wide"))
        c->recv.type = MPI_INT32_T;
    if (!is_ordinary(result))
        return run_collective(c);
    if (is(c, ALLREDUCE, NONBLOCKING) && c->size > 1)
        return start_allreduce(c);
    if (is(c, ALLREDUCE, BLOCKING) && c->inter &&
        FAULT("inter_allreduce_own_group", "MPI_Allreduce gives each group its own reduction"))
        return exchange_results(c, result);
    if (is(c, SCAN, PERSISTENT) && c->op == MPI_SUM && c->rank > 0 && !is_derived(result.type) &&
        FAULT("scan_init_keeps_sum", "MPI_Scan_init does not reset its sum between runs"))
        return keep_accumulator(c, result);
    if (is(c, REDUCE_SCATTER_BLOCK, BLOCKING) && !c->in_place &&
        true_bounds_of(result.type).lower > 0 &&
        FAULT("reduce_scatter_block_ignores_true_lb",
              "MPI_Reduce_scatter_block stores its result without the true lower bound"))
        c->recv.buffer = (char *)c->recv.buffer - true_bounds_of(result.type).lower;
    return run_collective(c);
}

static bool follows_world(MPI_Comm comm)
{
    for (int i = 1, before = rank_in_world(comm, 0); i < comm_size(comm); i++) {
        int rank = rank_in_world(comm, i);
        if (rank < before)
            return false;
        before = rank;
    }
    return true;
}

static int gather_in_world_order(const struct collective *c)
{
    int error = run_collective(c);
    struct region copy = snapshot(whole(&c->recv));
    struct side right = c->recv;
    right.buffer = copy.start;
    for (int i = 0; i < c->size; i++) {
        int place = 0;
        for (int j = 0; j < c->size; j++)
            place += rank_in_world(c->comm, j) < rank_in_world(c->comm, i);
        struct damage move = {.harm = COPY, block(&c->recv, place), block(&right, i)};
        inflict(plan_damage(&move), BLOCKING, NULL, MPI_STATUS_IGNORE, error);
    }
    free(hull(copy).start);
    return error;
}

static int read_displs_as_ints(struct collective *c)
{
    MPI_Aint *displs = allocate(c->send.blocks * sizeof *displs);
    for (int i = 0; i < c->send.blocks; i++) {
        int narrow;
        memcpy(&narrow, (const char *)c->send.displs + i * sizeof narrow, sizeof narrow);
        displs[i] = narrow;
    }
    c->send.displs = displs;
    int error = run_collective(c);
    free(displs);
    return error;
}

int on_collective(struct collective *c)
{
    if (c->call & REDUCTIONS)
        return on_reduction(c);
    if (is(c, GATHER, NONBLOCKING) && c->is_root && !c->inter && !c->in_place &&
        c->recv.count > 0 && bounds_of(c->recv.type).extent < true_bounds_of(c->recv.type).extent &&
        FAULT("igather_interleaved_own_lost",
              "the root of MPI_Igather loses its own block if the blocks interleave"))
        return SPOIL(c, LOSE, block(&c->recv, c->rank));
    if (is(c, ALLGATHER, BLOCKING) && !c->inter && is_ordinary(whole(&c->recv)) &&
        !follows_world(c->comm) &&
        FAULT("allgather_in_world_order", "MPI_Allgather orders its blocks as in MPI_COMM_WORLD"))
        return gather_in_world_order(c);
    if (is(c, BCAST, BLOCKING) && c->send.blocks + c->recv.blocks > 0 && c->recv.count > 0 &&
        !is_derived(c->recv.type) && has_gaps(c->recv.type) &&
        FAULT("bcast_pairs_unpadded", "MPI_Bcast takes padded predefined pairs for contiguous")) {
        c->recv.count *= type_size(c->recv.type);
        c->recv.type = MPI_BYTE;
    }
    if (is(c, SCATTERV, BLOCKING) && c->large && c->send.blocks > 1 &&
        FAULT("scatterv_c_displs_are_ints", "MPI_Scatterv_c reads its displacements as ints"))
        return read_displs_as_ints(c);
    return run_collective(c);
}
