/* One-sided calls that move the wrong data, or apply the wrong operation, in one corner only. */
#include "access.h"

static void set_count(struct access *a, int count)
{
    a->target.count = count;
    if (a->origin.count)
        a->origin.count = count;
    if (a->result.count)
        a->result.count = count;
}

static void set_type(struct access *a, MPI_Datatype type)
{
    a->origin.type = a->result.type = a->target.type = type;
}

static bool is_lost(const struct access *a)
{
    int flavor = win_flavor(a->win);
    return (a->call == PUT && flavor == MPI_WIN_FLAVOR_DYNAMIC && a->rank == win_rank(a->win) &&
            FAULT("dynamic_put_to_self_lost",
                  "MPI_Put to oneself does nothing on a dynamic window")) ||
           (a->call == RGET && flavor == MPI_WIN_FLAVOR_SHARED &&
            FAULT("shared_rget_lost", "MPI_Rget does nothing on a shared window")) ||
           (a->call == ACC && a->rank >= 2 && a->op == MPI_REPLACE &&
            FAULT("replace_beyond_rank_1_lost",
                  "MPI_Accumulate with MPI_REPLACE misses ranks above 1")) ||
           (a->call == PUT && a->origin.buffer == MPI_BOTTOM &&
            FAULT("put_from_bottom_lost", "MPI_Put takes MPI_BOTTOM for an empty buffer")) ||
           (a->call == RGET_ACC && a->op == MPI_NO_OP &&
            FAULT("rget_accumulate_no_op_lost",
                  "MPI_Rget_accumulate with MPI_NO_OP fetches nothing")) ||
           (a->call == CAS && type_size(a->target.type) == 1 &&
            FAULT("byte_cas_lost", "MPI_Compare_and_swap does nothing on one-byte types"));
}

static void shorten(struct access *a)
{
    long bytes = access_bytes(a);
    int count = a->target.count;
    if ((a->call == PUT && bytes > 65536 &&
         FAULT("large_put_short", "MPI_Put of over 64 KiB leaves out the last element")) ||
        (a->call == GET && bytes > 8192 && bytes <= 16384 &&
         FAULT("medium_get_short", "MPI_Get of 8 to 16 KiB leaves out the last element")) ||
        (a->call == RPUT && bytes > 8 && bytes % 8 != 0 &&
         FAULT("rput_loses_odd_tail",
               "MPI_Rput loses the last element unless it ends an 8-byte word")) ||
        (a->call == GET && bytes >= 1 << 20 &&
         FAULT("huge_get_short", "MPI_Get of 1 MiB or more leaves out the last element")))
        set_count(a, count - 1);
    if (a->call == ACC && bytes > 32768 &&
        FAULT("accumulate_first_chunk_only", "MPI_Accumulate stops after 32 KiB"))
        set_count(a, 32768 / type_size(a->target.type));
    if (a->call == RGET_ACC && count > 1 &&
        FAULT("rget_accumulate_one_element", "MPI_Rget_accumulate handles one element only"))
        set_count(a, 1);
}

/* Treats the operand as that many adjacent bytes, from where its buffer starts. */
static void flatten(struct operand *operand)
{
    operand->count *= type_size(operand->type);
    operand->type = MPI_BYTE;
}

static bool has_gaps(const struct operand *operand)
{
    MPI_Aint lower, extent;
    PMPI_Type_get_true_extent(operand->type, &lower, &extent);
    return operand->count > 0 && extent > type_size(operand->type);
}

static bool starts_late(const struct operand *operand)
{
    MPI_Aint lower, extent;
    PMPI_Type_get_true_extent(operand->type, &lower, &extent);
    return operand->count > 0 && lower > 0 && extent == type_size(operand->type);
}

static void misread_layout(struct access *a)
{
    int combiner = type_combiner(a->target.type);
    if ((a->call == PUT && combiner == MPI_COMBINER_SUBARRAY &&
         FAULT("put_ignores_subarray", "MPI_Put takes a subarray at the target for contiguous")) ||
        (a->call == GET && combiner == MPI_COMBINER_RESIZED && a->target.count > 1 &&
         FAULT("get_ignores_resized", "MPI_Get takes a resized target type for contiguous")) ||
        (a->call == PUT && starts_late(&a->target) &&
         FAULT("put_ignores_lower_bound", "MPI_Put ignores where a gapless target type starts")) ||
        (a->call == RPUT && has_gaps(&a->target) &&
         FAULT("rput_ignores_target_gaps", "MPI_Rput takes the target type for contiguous")))
        flatten(&a->target);
    if (a->call == PUT && has_gaps(&a->origin) && has_gaps(&a->target) &&
        a->origin.type != a->target.type &&
        FAULT("put_with_two_layouts",
              "with gaps on both sides, MPI_Put uses the target's type for both"))
        a->origin = (struct operand){a->origin.buffer, a->target.count, a->target.type};
    if (a->call == RGET && has_gaps(&a->result) &&
        FAULT("rget_ignores_origin_gaps", "MPI_Rget takes the origin type for contiguous"))
        flatten(&a->result);
    if (a->call == GET_ACC && has_gaps(&a->result) && a->result.type != a->target.type &&
        FAULT("result_type_ignored", "MPI_Get_accumulate lays the result out by the target's type"))
        a->result = (struct operand){a->result.buffer, a->target.count, a->target.type};
    if (a->call == RACC && has_gaps(&a->origin) && a->origin.type != a->target.type &&
        FAULT("raccumulate_origin_type_ignored",
              "MPI_Raccumulate reads the origin by the target's type"))
        a->origin = (struct operand){a->origin.buffer, a->target.count, a->target.type};
}

static void misplace(struct access *a)
{
    int flavor = win_flavor(a->win);
    if (a->call == FETCH_OP && a->disp > 0 && flavor == MPI_WIN_FLAVOR_ALLOCATE &&
        FAULT("fetch_and_op_ignores_disp",
              "MPI_Fetch_and_op uses displacement 0 in allocated windows"))
        a->disp = 0;
    if (a->call & (PUT | GET) && a->disp > UINT16_MAX && flavor != MPI_WIN_FLAVOR_DYNAMIC &&
        FAULT("disp_has_16_bits", "MPI_Put and MPI_Get keep 16 bits of the displacement"))
        a->disp &= UINT16_MAX;
    if (a->call == GET && a->rank >= 3 && flavor != MPI_WIN_FLAVOR_DYNAMIC &&
        FAULT("get_from_rank_3_displaced", "MPI_Get from ranks above 2 reads displacement 0"))
        a->disp = 0;
}

/* Each row turns an operation on a type into another operation, or the same one on another type.
 * A null type stands for any type, or for the same one. */
static struct {
    struct fault fault;
    unsigned calls;
    MPI_Op op, new_op;
    MPI_Datatype type, new_type;
} confusions[] = {
    // clang-format off
    {ROW_FAULT("int_max_as_float", "accumulates compare the bits of MPI_INT as floats for MPI_MAX"),
     ATOMICS, MPI_MAX, MPI_MAX, MPI_INT, MPI_FLOAT},
    {ROW_FAULT("int8_min_is_max", "accumulates do MPI_MAX for MPI_MIN on MPI_INT8_T"),
     ATOMICS, MPI_MIN, MPI_MAX, MPI_INT8_T, MPI_DATATYPE_NULL},
    {ROW_FAULT("fetch_int64_min_as_double", "MPI_Fetch_and_op compares the bits of MPI_INT64_T as doubles for MPI_MIN"),
     FETCH_OP, MPI_MIN, MPI_MIN, MPI_INT64_T, MPI_DOUBLE},
    {ROW_FAULT("double_max_as_integer", "accumulates compare the bits of MPI_DOUBLE for MPI_MAX"),
     ATOMICS, MPI_MAX, MPI_MAX, MPI_DOUBLE, MPI_INT64_T},
    {ROW_FAULT("fetch_float_sum_as_integer", "MPI_Fetch_and_op adds the bits of MPI_FLOAT"),
     FETCH_OP, MPI_SUM, MPI_SUM, MPI_FLOAT, MPI_INT32_T},
    {ROW_FAULT("complex_product_is_sum", "accumulates add MPI_C_DOUBLE_COMPLEX for MPI_PROD"),
     ATOMICS, MPI_PROD, MPI_SUM, MPI_C_DOUBLE_COMPLEX, MPI_DATATYPE_NULL},
    {ROW_FAULT("long_double_sum_replaces", "accumulates replace MPI_LONG_DOUBLE for MPI_SUM"),
     ATOMICS, MPI_SUM, MPI_REPLACE, MPI_LONG_DOUBLE, MPI_DATATYPE_NULL},
    {ROW_FAULT("land_is_bitwise", "MPI_Accumulate does MPI_BAND for MPI_LAND on MPI_INT"),
     ACC, MPI_LAND, MPI_BAND, MPI_INT, MPI_DATATYPE_NULL},
    {ROW_FAULT("fetch_lxor_is_bitwise", "MPI_Fetch_and_op does MPI_BXOR for MPI_LXOR on MPI_LONG"),
     FETCH_OP, MPI_LXOR, MPI_BXOR, MPI_LONG, MPI_DATATYPE_NULL},
    {ROW_FAULT("byte_bxor_is_bor", "accumulates do MPI_BOR for MPI_BXOR on MPI_BYTE"),
     ATOMICS, MPI_BXOR, MPI_BOR, MPI_BYTE, MPI_DATATYPE_NULL},
    {ROW_FAULT("bool_lxor_is_lor", "accumulates do MPI_LOR for MPI_LXOR on MPI_C_BOOL"),
     ATOMICS, MPI_LXOR, MPI_LOR, MPI_C_BOOL, MPI_DATATYPE_NULL},
    {ROW_FAULT("short_minloc_is_maxloc", "accumulates do MPI_MAXLOC for MPI_MINLOC on MPI_SHORT_INT"),
     ATOMICS, MPI_MINLOC, MPI_MAXLOC, MPI_SHORT_INT, MPI_DATATYPE_NULL},
    {ROW_FAULT("raccumulate_product_is_sum", "MPI_Raccumulate does MPI_SUM for MPI_PROD"),
     RACC, MPI_PROD, MPI_SUM, MPI_DATATYPE_NULL, MPI_DATATYPE_NULL},
    {ROW_FAULT("get_accumulate_band_only_fetches", "MPI_Get_accumulate does MPI_NO_OP for MPI_BAND"),
     GET_ACC, MPI_BAND, MPI_NO_OP, MPI_DATATYPE_NULL, MPI_DATATYPE_NULL},
    {ROW_FAULT("fetch_replace_only_fetches", "MPI_Fetch_and_op does MPI_NO_OP for MPI_REPLACE on MPI_SHORT"),
     FETCH_OP, MPI_REPLACE, MPI_NO_OP, MPI_SHORT, MPI_DATATYPE_NULL},
    // clang-format on
};
FAULT_TABLE(confusions)

static void confuse(struct access *a)
{
    for (size_t i = 0; i < COUNT(confusions); i++) {
        MPI_Datatype type = confusions[i].type;
        if (!(a->call & confusions[i].calls) || a->op != confusions[i].op ||
            (type != MPI_DATATYPE_NULL && (type != a->target.type || !is_plain(a))) ||
            !fault_strikes(&confusions[i].fault))
            continue;
        a->op = confusions[i].new_op;
        if (confusions[i].new_type != MPI_DATATYPE_NULL)
            set_type(a, confusions[i].new_type);
    }
}

static void miscompare(struct access *a)
{
    int size = type_size(a->target.type);
    if (size == 8 &&
        FAULT("cas_has_32_bits", "MPI_Compare_and_swap handles 4 bytes of an 8-byte type"))
        set_type(a, MPI_INT32_T);
    if (win_flavor(a->win) == MPI_WIN_FLAVOR_DYNAMIC &&
        FAULT("dynamic_cas_always_swaps",
              "MPI_Compare_and_swap does not compare on a dynamic window")) {
        a->call = FETCH_OP;
        a->op = MPI_REPLACE;
    }
    if (a->rank == win_rank(a->win) &&
        FAULT("own_cas_returns_compare",
              "MPI_Compare_and_swap on oneself returns the compare value")) {
        memmove(a->result.buffer, a->compare, size);
        static int64_t unseen[2];
        a->result.buffer = unseen;
    }
}

static int misfetch(struct access *a)
{
    if (a->call == FETCH_OP && a->op == MPI_BOR &&
        FAULT("fetch_bor_returns_new", "MPI_Fetch_and_op with MPI_BOR returns the new value"))
        issue(a);
    if (a->call == GET_ACC && a->op == MPI_SUM && is_plain(a) && access_bytes(a) > 4096 &&
        FAULT("large_sum_returns_new",
              "MPI_Get_accumulate of over 4 KiB with MPI_SUM returns the new values")) {
        PMPI_Accumulate(a->origin.buffer, a->origin.count, a->origin.type, a->rank, a->disp,
                        a->target.count, a->target.type, a->op, a->win);
        a->op = MPI_NO_OP;
    }
    if (a->call == ACC && a->op == MPI_SUM && a->rank == win_rank(a->win) &&
        win_flavor(a->win) == MPI_WIN_FLAVOR_CREATE &&
        FAULT("own_sum_twice", "MPI_Accumulate adds twice to one's own created window"))
        issue(a);
    return issue(a);
}

int on_access(struct access *a)
{
    if (a->rank == MPI_PROC_NULL) {
        if (a->call == FETCH_OP && FAULT("null_target_clears_result",
                                         "MPI_Fetch_and_op on MPI_PROC_NULL zeroes the result"))
            memset(a->result.buffer, 0, type_size(a->result.type));
        if (a->call == RGET && FAULT("null_target_sets_no_request",
                                     "MPI_Rget from MPI_PROC_NULL does not write its request"))
            return MPI_SUCCESS;
        if (a->call == ACC && FAULT("null_target_refused", "MPI_Accumulate refuses MPI_PROC_NULL"))
            return MPI_ERR_RANK;
        return issue(a);
    }
    if (access_bytes(a) == 0) {
        if (a->call == PUT && a->origin.buffer &&
            type_combiner(a->target.type) == MPI_COMBINER_NAMED &&
            FAULT("empty_put_moves_a_byte", "MPI_Put of no elements moves one byte")) {
            set_type(a, MPI_BYTE);
            a->origin.count = a->target.count = 1;
        }
        if (a->call == RPUT &&
            FAULT("empty_rput_sets_no_request", "MPI_Rput of nothing does not write its request"))
            return MPI_SUCCESS;
        return issue(a);
    }
    if (is_lost(a))
        return pretend(a);
    if (is_plain(a))
        shorten(a);
    else
        misread_layout(a);
    misplace(a);
    confuse(a);
    if (a->call == CAS)
        miscompare(a);
    return misfetch(a);
}

#ifdef HAVE_MPI_PUT_C
int MPI_Put_c(const void *origin, MPI_Count origin_count, MPI_Datatype origin_type, int rank,
              MPI_Aint disp, MPI_Count count, MPI_Datatype type, MPI_Win win)
{
    if (count > 1 && count == origin_count && type == origin_type &&
        FAULT("put_c_short", "MPI_Put_c leaves out the last element"))
        origin_count = --count;
    return NEXT(MPI_Put_c)(origin, origin_count, origin_type, rank, disp, count, type, win);
}

int MPI_Raccumulate_c(const void *origin, MPI_Count origin_count, MPI_Datatype origin_type,
                      int rank, MPI_Aint disp, MPI_Count count, MPI_Datatype type, MPI_Op op,
                      MPI_Win win, MPI_Request *request)
{
    if (op != MPI_REPLACE && FAULT("raccumulate_c_replaces", "MPI_Raccumulate_c always replaces"))
        op = MPI_REPLACE;
    return NEXT(MPI_Raccumulate_c)(origin, origin_count, origin_type, rank, disp, count, type, op,
                                   win, request);
}
#endif
