/* Assorted faults of the collectives. */
#include "collective.h"

struct double_int {
    double value;
    int index;
};

static void maxloc_last_wins(void *in, void *inout, int *count, MPI_Datatype *type)
{
    const struct double_int *a = in;
    struct double_int *b = inout;
    (void)type;
    for (int i = 0; i < *count; i++) {
        if (a[i].value > b[i].value) {
            b[i].value = a[i].value;
            b[i].index = a[i].index;
        }
    }
}

static int reduce_with(struct collective *c, MPI_User_function *function)
{
    PMPI_Op_create(function, 0, &c->op);
    int error = run_collective(c);
    PMPI_Op_free(&c->op);
    return error;
}

/* Folds each later rank in from the left. */
static int scan_backwards(const struct collective *c, struct region result)
{
    struct region own = snapshot(c->in_place ? result : block(&c->send, 0)), other = snapshot(own);
    int count = (int)own.count, error = run_collective(c);
    for (int i = 0; error == MPI_SUCCESS && i < c->size; i++) {
        struct region input = i == c->rank ? own : other;
        PMPI_Bcast(input.start, count, input.type, i, c->comm);
        if (i == 0)
            inflict(plan_damage(&(struct damage){.harm = COPY, result, input}), BLOCKING, NULL,
                    MPI_STATUS_IGNORE, error);
        else if (i <= c->rank)
            PMPI_Reduce_local(input.start, result.start, count, input.type, c->op);
    }
    free(hull(own).start);
    free(hull(other).start);
    return error;
}

static int add_own_input_again(const struct collective *c, struct region result)
{
    struct region own = snapshot(result);
    int error = run_collective(c);
    PMPI_Reduce_local(own.start, result.start, (int)own.count, own.type, c->op);
    free(hull(own).start);
    return error;
}

static int reduce_as_duplicate(struct collective *c)
{
    struct bounds bounds = bounds_of(c->recv.type);
    c->recv.type = with_bounds(c->recv.type, bounds.lower, bounds.extent);
    int error = run_collective(c);
    PMPI_Type_free(&c->recv.type);
    return error;
}

static int on_reduction(struct collective *c)
{
    struct region result = block(&c->recv, 0);
    if (c->send.count <= 0 || (c->size == 1 && !c->inter))
        return run_collective(c);
    if (c->op == MPI_PROD && c->recv.type == MPI_C_FLOAT_COMPLEX && c->call != REDUCE_SCATTER &&
        FAULT("complex_product_by_parts", "MPI_PROD multiplies MPI_C_FLOAT_COMPLEX part by part")) {
        c->recv.type = MPI_FLOAT;
        c->recv.count *= 2;
    }
    if (is(c, ALLREDUCE, BLOCKING) && c->op == MPI_MAXLOC && c->recv.type == MPI_DOUBLE_INT &&
        FAULT("maxloc_tie_by_position",
              "MPI_Allreduce breaks a tie of MPI_MAXLOC on MPI_DOUBLE_INT for the last rank"))
        return reduce_with(c, maxloc_last_wins);
    if (is(c, SCAN, BLOCKING) && is_ordered(c) && is_ordinary(result) &&
        FAULT("scan_assumes_commutative", "MPI_Scan exchanges the operands of each step"))
        return scan_backwards(c, result);
    if (is(c, REDUCE, NONBLOCKING) && !c->inter && is_derived(c->recv.type) &&
        FAULT("ireduce_op_gets_other_handle",
              "MPI_Ireduce gives the operation an internal copy of a derived type"))
        return reduce_as_duplicate(c);
    if (is(c, REDUCE, BLOCKING) && c->in_place && c->root > 0 && is_ordinary(result) &&
        bytes_in(result) <= 2 * KIB &&
        FAULT("reduce_in_place_root_twice",
              "in place, MPI_Reduce of up to 2 KiB takes the input of a root above 0 twice"))
        return add_own_input_again(c, result);
    return run_collective(c);
}

/* The first hole between ascending blocks of a predefined type. Empty if there is none. */
static struct region first_hole(const struct side *side)
{
    struct region hole = {NULL, 0, MPI_BYTE};
    char *end = NULL;
    for (int i = 0; i < side->blocks; i++) {
        struct region r = block(side, i);
        if (r.count == 0)
            continue;
        if (is_derived(r.type) || (end && (char *)r.start < end))
            return (struct region){NULL, 0, MPI_BYTE};
        if (end && hole.count == 0)
            hole = (struct region){end, (char *)r.start - end, MPI_BYTE};
        end = tail(r, 0).start;
    }
    return hole;
}

int on_collective(struct collective *c)
{
    if (c->call & REDUCTIONS)
        return on_reduction(c);
    if (is(c, ALLGATHERV, BLOCKING) && c->in_place && c->size > 1 && c->send.count == 0 &&
        FAULT("allgatherv_in_place_heeds_count",
              "in place, MPI_Allgatherv does nothing if the ignored send count is 0"))
        return MPI_SUCCESS;
    if (is(c, ALLGATHER, BLOCKING) && c->inter && c->send.count == 0 &&
        bytes_in(whole(&c->recv)) > 0 &&
        FAULT("inter_allgather_one_way_lost",
              "MPI_Allgather gives nothing to a group that sends nothing"))
        return SPOIL(c, LOSE, whole(&c->recv));
    if (is(c, GATHERV, BLOCKING) && first_hole(&c->recv).count > 0 &&
        FAULT("gatherv_clears_hole", "MPI_Gatherv zeroes a hole between two blocks"))
        return SPOIL(c, CLEAR, first_hole(&c->recv));
    if (is(c, ALLTOALL, BLOCKING) && !c->inter && !c->in_place && c->size % 2 != 0 && c->size > 1 &&
        c->rank == c->size - 1 && bytes_in(block(&c->recv, 0)) > 32 * KIB &&
        FAULT(
            "pairwise_alltoall_odd_rank",
            "MPI_Alltoall of over 32 KiB a block loses one at the last of an odd number of ranks"))
        return SPOIL(c, LOSE, block(&c->recv, c->size - 2));
    if (is(c, BCAST, NONBLOCKING) && c->recv.buffer == MPI_BOTTOM &&
        bytes_in(block(&c->recv, 0)) > 0 &&
        FAULT("ibcast_to_bottom_lost", "MPI_Ibcast takes MPI_BOTTOM for no receive buffer"))
        return SPOIL(c, LOSE, block(&c->recv, 0));
    return run_collective(c);
}
