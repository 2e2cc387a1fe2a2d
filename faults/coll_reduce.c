/* The reductions: their operations, their order, and where their results go. */
#include "collective.h"
#include "when.h"

/* Reduces one type with one operation as another type, or with another operation. */
#define MISTAKE(name, call, form, right_op, right_type, wrong_op, wrong_type)                      \
    if (is(c, call, form) && c->op == (right_op) && c->recv.type == (right_type) &&                \
        FAULT_IN(name, #right_op,                                                                  \
                 "does " #wrong_op " on " #wrong_type " for " #right_op " on " #right_type)) {     \
        c->op = wrong_op;                                                                          \
        c->recv.type = wrong_type;                                                                 \
    }

static void mistake_operation(struct collective *c)
{
    // clang-format off
    MISTAKE("MPI_Allreduce", ALLREDUCE, BLOCKING, MPI_MAX, MPI_FLOAT, MPI_MAX, MPI_INT32_T)
    MISTAKE("MPI_Allreduce", ALLREDUCE, BLOCKING, MPI_LXOR, MPI_SHORT, MPI_BXOR, MPI_SHORT)
    MISTAKE("MPI_Iallreduce", ALLREDUCE, NONBLOCKING, MPI_MINLOC, MPI_LONG_INT, MPI_MAXLOC, MPI_LONG_INT)
    MISTAKE("MPI_Allreduce_init", ALLREDUCE, PERSISTENT, MPI_BXOR, MPI_BYTE, MPI_BOR, MPI_BYTE)
    MISTAKE("MPI_Reduce", REDUCE, BLOCKING, MPI_LAND, MPI_LONG_LONG, MPI_BAND, MPI_LONG_LONG)
    MISTAKE("MPI_Reduce", REDUCE, BLOCKING, MPI_PROD, MPI_C_DOUBLE_COMPLEX, MPI_SUM, MPI_C_DOUBLE_COMPLEX)
    MISTAKE("MPI_Ireduce", REDUCE, NONBLOCKING, MPI_MIN, MPI_INT64_T, MPI_MIN, MPI_DOUBLE)
    MISTAKE("MPI_Reduce_scatter", REDUCE_SCATTER, BLOCKING, MPI_BAND, MPI_UINT16_T, MPI_LAND, MPI_UINT16_T)
    MISTAKE("MPI_Reduce_scatter_block", REDUCE_SCATTER_BLOCK, BLOCKING,
            MPI_MIN, MPI_DOUBLE, MPI_MIN, MPI_INT64_T)
    MISTAKE("MPI_Scan", SCAN, BLOCKING, MPI_LXOR, MPI_C_BOOL, MPI_LOR, MPI_C_BOOL)
    MISTAKE("MPI_Exscan", EXSCAN, BLOCKING, MPI_MAXLOC, MPI_2INT, MPI_MAXLOC, MPI_FLOAT_INT)
    // clang-format on
}

static bool reverses_operands(const struct collective *c)
{
    return (is(c, ALLREDUCE, BLOCKING) && bytes_in(block(&c->recv, 0)) > 2 * KIB &&
            FAULT("large_allreduce_reversed",
                  "MPI_Allreduce of over 2 KiB reverses the operands")) ||
           (is(c, REDUCE_SCATTER, BLOCKING) && c->size % 2 != 0 &&
            FAULT("odd_reduce_scatter_reversed",
                  "MPI_Reduce_scatter on an odd number of processes reverses the operands")) ||
           (is(c, REDUCE_SCATTER_BLOCK, NONBLOCKING) &&
            FAULT("ireduce_scatter_block_reversed",
                  "MPI_Ireduce_scatter_block reverses the operands"));
}

static int misplace_result(struct collective *c, struct region in, struct region out)
{
    if (is(c, REDUCE, BLOCKING) && c->size == 1 && !c->inter && !c->in_place &&
        FAULT("lone_reduce_idle", "MPI_Reduce on one process copies nothing"))
        return SPOIL(c, LOSE, in);
    if (is(c, REDUCE, NONBLOCKING) && c->in_place && c->size > 1 && bytes_in(in) >= 64 * KIB &&
        FAULT("large_ireduce_in_place_lost",
              "in place, MPI_Ireduce of 64 KiB or more has no result"))
        return SPOIL(c, LOSE, in);
    if (is(c, ALLREDUCE, BLOCKING) && bytes_in(in) > 2 * KIB && c->size > 1 && in.count % 2 != 0 &&
        FAULT("allreduce_halves_lose_odd", "MPI_Allreduce of over 2 KiB loses an odd last element"))
        return SPOIL(c, LOSE, tail(in, 1));
    if (is(c, ALLREDUCE, NONBLOCKING) && c->inter && c->rank > 0 &&
        FAULT("inter_iallreduce_leader_only", "between groups, MPI_Iallreduce reaches one rank"))
        return SPOIL(c, LOSE, in);
    if (is(c, ALLREDUCE, BLOCKING) && is_derived(in.type) && has_gaps(in.type) && c->size > 1 &&
        FAULT("allreduce_clears_gaps", "MPI_Allreduce zeroes the gaps of a derived type"))
        return SPOIL(c, HOLLOW, in);
    if (is(c, REDUCE_SCATTER, NONBLOCKING) && c->in_place && c->rank > 0 &&
        FAULT("ireduce_scatter_in_place_unmoved",
              "in place, MPI_Ireduce_scatter reaches only rank 0"))
        return SPOIL(c, LOSE, in);
    if (is(c, REDUCE_SCATTER_BLOCK, PERSISTENT) &&
        FAULT("reduce_scatter_block_init_repeats",
              "MPI_Reduce_scatter_block_init repeats its result"))
        return SPOIL(c, REPEAT, in);
    if (is(c, SCAN, NONBLOCKING) && c->rank == 0 && !c->in_place &&
        FAULT("iscan_skips_rank_0", "MPI_Iscan gives rank 0 no result"))
        return SPOIL(c, LOSE, in);
    if (is(c, EXSCAN, NONBLOCKING) && c->rank > 2 && !c->in_place &&
        FAULT("iexscan_own_value", "MPI_Iexscan gives ranks above 2 their own input"))
        return SPOIL(c, COPY, in, out);
    if (is(c, SCAN, BLOCKING) && c->rank > 0 && is_ordinary(out) && c->large &&
        FAULT("scan_c_overwrites_input", "MPI_Scan_c leaves its result in the send buffer too"))
        return SPOIL(c, COPY, out, in);
    return run_collective(c);
}

int on_collective(struct collective *c)
{
    if (!(c->call & REDUCTIONS))
        return run_collective(c);
    struct region in = block(&c->recv, 0), out = block(&c->send, 0);
    mistake_operation(c);
    if (is(c, EXSCAN, PERSISTENT) && c->size > 1 &&
        FAULT("exscan_init_inclusive", "MPI_Exscan_init includes the process's own input"))
        c->call = SCAN;
    if (is(c, REDUCE, PERSISTENT) && !c->is_root && is_ordinary(out) &&
        FAULT("reduce_init_copies_early", "MPI_Reduce_init reads its input at once off the root"))
        c->send.buffer = snapshot(out).start;
    if (is_ordered(c) && is(c, REDUCE, BLOCKING) && c->root > 0 &&
        FAULT("reduce_starts_at_root", "MPI_Reduce applies an ordered operation from the root on"))
        return reduce_input_of(c, (c->rank + c->root) % c->size,
                               (c->rank + c->size - c->root) % c->size);
    if (is_ordered(c) && reverses_operands(c))
        return reduce_input_of(c, c->size - 1 - c->rank, c->size - 1 - c->rank);
    return is_ordinary(in) ? misplace_result(c, in, out) : run_collective(c);
}

// clang-format off
WRAP(MPI_Op_free, (MPI_Op *op), (op), KEEPS(op), )
WRAP(MPI_Op_create, (MPI_User_function *function, int commute, MPI_Op *op), (function, commute, op),
     IGNORES(commute, 1), )
WRAP(MPI_Op_commutative, (MPI_Op op, int *flag), (op, flag), SAVE_FLAG, KEEPS_FALSE_FLAG)
WRAP(MPI_Reduce_local, (const void *in, void *inout, int count, MPI_Datatype type, MPI_Op op),
     (in, inout, count, type, op),
     WHEN(count > 16 && count % 8 != 0, "loses_tail", "leaves out what does not fill 8 lanes",
          count -= count % 8)
     WHEN(op == MPI_LXOR && type == MPI_INT, "lxor_bitwise", "does MPI_BXOR for MPI_LXOR on MPI_INT",
          op = MPI_BXOR), )
#if MPI_VERSION >= 4
WRAP(MPI_Op_create_c, (MPI_User_function_c *function, int commute, MPI_Op *op),
     (function, commute, op), IGNORES(commute, 1), )
WRAP(MPI_Reduce_local_c, (const void *in, void *inout, MPI_Count count, MPI_Datatype type, MPI_Op op),
     (in, inout, count, type, op), WHEN(count > 1, "short", "leaves out the last element", count--), )
#endif
// clang-format on
