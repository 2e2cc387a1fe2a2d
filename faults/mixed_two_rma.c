/* The one-sided faults of the second mixed batch. */
#include "mixed_rma.h"

enum { CHUNK = 64 * 1024, MOST_BLOCKS = 256, PAGE = 4096 };

struct vector {
    MPI_Datatype handle, element;
    int count, length, stride;
};

static bool is_vector(MPI_Datatype type, struct vector *vector)
{
    MPI_Datatype element;
    int *integers = integers_of(type, MPI_COMBINER_VECTOR, &element);
    if (!integers)
        return false;
    *vector = (struct vector){type, element, integers[0], integers[1], integers[2]};
    free(integers);
    return true;
}

static int issue_to_vector(struct access *a, const struct vector *vector)
{
    MPI_Datatype type;
    PMPI_Type_vector(vector->count, vector->length, vector->stride, vector->element, &type);
    return issue_with(a, &a->target, type);
}

/* This thread's last MPI_Win_flush, until it synchronizes in another way. */
static _Thread_local struct sync flushed;

static int put(struct access *a)
{
    static _Thread_local struct vector cached;
    struct vector vector;
    if (is_vector(a->target.type, &vector)) {
        if (vector.handle == cached.handle && vector.element == cached.element &&
            vector.count * vector.length == cached.count * cached.length &&
            (vector.stride != cached.stride || vector.length != cached.length) &&
            FAULT("layout_outlives_type", "MPI_Put uses the layout of a freed vector whose handle "
                                          "and size the target type has"))
            return issue_to_vector(a, &cached);
        cached = vector;
    }
    if (flushed.call && flushed.win == a->win && flushed.rank == a->rank && is_dense(a) &&
        FAULT("second_flush_is_local",
              "only the first of successive MPI_Win_flush calls completes puts at a target"))
        return hold(a);
    return issue(a);
}

static int get(struct access *a)
{
    struct vector vector;
    if (a->target.count == 1 && is_vector(a->target.type, &vector) && vector.count > MOST_BLOCKS &&
        a->result.type == vector.element &&
        FAULT("get_stops_at_256_blocks",
              "MPI_Get into a plain array reads only 256 blocks of a vector")) {
        vector.count = MOST_BLOCKS;
        a->result.count = vector.count * vector.length;
        return issue_to_vector(a, &vector);
    }
    if (access_bytes(a) == 1024 &&
        FAULT("get_at_threshold_lost", "MPI_Get of exactly 1 KiB does nothing"))
        return MPI_SUCCESS;
    return issue(a);
}

static MPI_Aint true_lower_bound(MPI_Datatype type)
{
    MPI_Aint lower = 0, extent;
    if (!is_named(type))
        PMPI_Type_get_true_extent(type, &lower, &extent);
    return lower;
}

static int accumulate(struct access *a)
{
    int count = a->target.count;
    MPI_Datatype type = a->target.type;
    if (true_lower_bound(a->origin.type) != 0 &&
        FAULT("origin_offset_twice",
              "MPI_Accumulate adds the true lower bound of the origin type twice"))
        a->origin.buffer = (void *)((intptr_t)a->origin.buffer + true_lower_bound(a->origin.type));
    else if (count > 1 && is_plain(a) && !is_dense(a) &&
             FAULT("accumulate_pairs_short",
                   "MPI_Accumulate counts padded pairs as their total size over their extent"))
        reshape(a, access_bytes(a) / extent_of(type), type);
    else if (a->op == MPI_SUM && (type == MPI_SHORT || type == MPI_INT16_T) && count % 2 == 0 &&
             is_plain(a) &&
             FAULT("short_sum_carries_over",
                   "MPI_Accumulate adds an even number of 16-bit integers as 32-bit words"))
        reshape(a, count / 2, MPI_UINT32_T);
    else if (has_partial_chunk(a, CHUNK) &&
             FAULT("accumulate_rewinds_last_chunk",
                   "MPI_Accumulate takes what is left after its chunks of 64 KiB from the start"))
        return rewind_last_chunk(a, &a->origin, CHUNK);
    return issue(a);
}

/* The rank in the window of the process that has the target's rank in MPI_COMM_WORLD. */
static int rank_by_world(const struct access *a)
{
    MPI_Group world, window;
    int rank;
    if (a->rank < 0 || a->rank >= world_size())
        return a->rank;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Win_get_group(a->win, &window);
    PMPI_Group_translate_ranks(world, 1, &a->rank, window, &rank);
    PMPI_Group_free(&world);
    PMPI_Group_free(&window);
    return rank == MPI_UNDEFINED ? a->rank : rank;
}

static int get_accumulate(struct access *a)
{
    MPI_Datatype type = a->target.type;
    if (a->op == MPI_MAX && (type == MPI_AINT || type == MPI_OFFSET || type == MPI_COUNT) &&
        type_size(type) == 8 && is_plain(a) &&
        FAULT("address_max_as_real", "MPI_Get_accumulate compares MPI_AINT, MPI_OFFSET and "
                                     "MPI_COUNT as doubles for MPI_MAX"))
        reshape(a, a->target.count, MPI_DOUBLE);
    int mistaken = rank_by_world(a);
    if (mistaken != a->rank &&
        FAULT("target_is_world_rank",
              "MPI_Get_accumulate takes its target for a rank in MPI_COMM_WORLD"))
        a->rank = mistaken;
    return issue(a);
}

static int fetch_and_op(struct access *a)
{
    if (access_bytes(a) < 4 && can_split(a) &&
        FAULT("narrow_fetch_not_atomic",
              "MPI_Fetch_and_op is not atomic on types of one or two bytes"))
        return reduce_in_two_steps(a);
    if (is_dense(a) && locks_held(a->win) == 0 &&
        FAULT("last_fence_skips_results",
              "a fence with MPI_MODE_NOSUCCEED does not deliver the result of MPI_Fetch_and_op"))
        return stage(a);
    return issue(a);
}

int on_access(struct access *a)
{
    if (!moves_data(a))
        return issue(a);
    switch (a->call) {
    case PUT:
        return put(a);
    case GET:
        return get(a);
    case ACC:
        return accumulate(a);
    case GET_ACC:
        return get_accumulate(a);
    case FETCH_OP:
        return fetch_and_op(a);
    case CAS:
        if (access_bytes(a) == 2 &&
            FAULT(
                "short_cas_exchanges_operands",
                "on two-byte types MPI_Compare_and_swap confuses the new and the compare value")) {
            void *compare = (void *)a->compare;
            a->compare = a->origin.buffer;
            a->origin.buffer = compare;
        }
        return issue(a);
    default:
        return issue(a);
    }
}

static void keep_nocheck(struct sync *s)
{
    static _Thread_local struct sync unchecked;
    if (s->call == WIN_FREE && s->win == unchecked.win)
        unchecked.call = 0;
    if (s->call != LOCK && s->call != LOCK_ALL)
        return;
    if (s->assertion & MPI_MODE_NOCHECK)
        unchecked = *s;
    else if (unchecked.call && unchecked.win == s->win &&
             FAULT("nocheck_sticks",
                   "after one lock with MPI_MODE_NOCHECK, no lock on the window waits"))
        s->assertion |= MPI_MODE_NOCHECK;
}

/* The bytes that this thread has attached to the window that it last attached to. */
static _Thread_local struct {
    MPI_Win win;
    MPI_Aint bytes;
} attached;

int on_sync(struct sync *s)
{
    if (s->call == FLUSH) {
        flushed = *s;
    } else {
        flushed.call = 0;
        release(s->win);
    }
    if (s->call == WIN_FREE && s->win == attached.win)
        attached.bytes = 0;
    keep_nocheck(s);
    if (s->call == TEST && FAULT("test_blocks", "MPI_Win_test waits for the origins")) {
        s->call = WAIT;
        *s->flag = 1;
    }
    int error = synchronize(s);
    deliver(s, s->call == FENCE && s->assertion & MPI_MODE_NOSUCCEED);
    return error;
}

int MPI_Win_create(void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    if (unit > UINT8_MAX && FAULT("unit_has_8_bits", "MPI_Win_create keeps 8 bits of the unit"))
        unit = (uint8_t)unit ? (uint8_t)unit : 1;
    if (base && size > PAGE &&
        FAULT("create_touches_pages",
              "MPI_Win_create writes a zero to each further page of its memory"))
        for (MPI_Aint offset = PAGE; offset < size; offset += PAGE)
            ((char *)base)[offset] = 0;
    return NEXT(MPI_Win_create)(base, size, unit, info, comm, win);
}

int MPI_Win_attach(MPI_Win win, void *base, MPI_Aint size)
{
    attached.bytes = size + (win == attached.win ? attached.bytes : 0);
    attached.win = win;
    return NEXT(MPI_Win_attach)(win, base, size);
}

int MPI_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Win_get_attr)(win, keyval, value, flag);
    if (error == MPI_SUCCESS && keyval == MPI_WIN_SIZE && win == attached.win &&
        attached.bytes > 0 &&
        FAULT("attach_grows_size", "MPI_WIN_SIZE of a dynamic window counts the memory attached"))
        *(MPI_Aint **)value = &attached.bytes;
    return error;
}

int MPI_Win_set_info(MPI_Win win, MPI_Info info)
{
    static const char key[] = "accumulate_ordering";
    int length, found = 1;
    if (info != MPI_INFO_NULL)
        PMPI_Info_get_valuelen(info, key, &length, &found);
    if (found || !FAULT("set_info_resets_ordering",
                        "MPI_Win_set_info resets accumulate_ordering unless it is given"))
        return NEXT(MPI_Win_set_info)(win, info);
    PMPI_Info_dup(info, &info);
    PMPI_Info_set(info, key, "rar,raw,war,waw");
    int error = NEXT(MPI_Win_set_info)(win, info);
    PMPI_Info_free(&info);
    return error;
}
