/* Atomic calls that read and write in two steps, under a lock that lets others in between. */
#include "access.h"
#include "epoch.h"

#include <sched.h>

int on_sync(struct sync *sync)
{
    return synchronize(sync);
}

static bool loses_atomicity(const struct access *a)
{
    int flavor = win_flavor(a->win);
    bool own = a->rank == win_rank(a->win);
    switch (a->call) {
    case FETCH_OP:
        return (a->op == MPI_SUM &&
                FAULT("fetch_and_add", "MPI_Fetch_and_op with MPI_SUM is not atomic")) ||
               (a->op == MPI_REPLACE &&
                FAULT("swap", "MPI_Fetch_and_op with MPI_REPLACE is not atomic")) ||
               (own && FAULT("fetch_and_op_on_self", "MPI_Fetch_and_op on oneself is not atomic"));
    case CAS:
        return FAULT("cas", "MPI_Compare_and_swap is not atomic") ||
               (flavor == MPI_WIN_FLAVOR_SHARED &&
                FAULT("cas_on_shared", "MPI_Compare_and_swap is not atomic on a shared window"));
    case ACC:
        return (flavor == MPI_WIN_FLAVOR_DYNAMIC &&
                FAULT("accumulate_on_dynamic",
                      "MPI_Accumulate is not atomic on a dynamic window")) ||
               (a->target.type == MPI_DOUBLE &&
                FAULT("accumulate_double", "MPI_Accumulate is not atomic on MPI_DOUBLE")) ||
               (access_bytes(a) > 256 &&
                FAULT("accumulate_long", "MPI_Accumulate of over 256 bytes is not atomic"));
    case GET_ACC:
        return FAULT("get_accumulate", "MPI_Get_accumulate is not atomic");
    case RACC:
        return FAULT("raccumulate", "MPI_Raccumulate is not atomic");
    case RGET_ACC:
        return FAULT("rget_accumulate", "MPI_Rget_accumulate is not atomic");
    default:
        return false;
    }
}

static int in_two_steps(const struct access *a)
{
    int count = a->target.count;
    MPI_Datatype type = a->target.type;
    size_t size = access_bytes(a);
    char *old = allocate(size), *new = allocate(size);

    PMPI_Get_accumulate(NULL, 0, type, old, count, type, a->rank, a->disp, count, type, MPI_NO_OP,
                        a->win);
    PMPI_Win_flush(a->rank, a->win);
    /* With few cores, the others run only if this process gives way. */
    sched_yield();
    bool replaces = a->call == CAS || a->op == MPI_REPLACE;
    memcpy(new, replaces ? a->origin.buffer : old, size);
    if (!replaces)
        PMPI_Reduce_local(a->origin.buffer, new, count, type, a->op);
    if (a->call != CAS || memcmp(old, a->compare, size) == 0)
        PMPI_Accumulate(new, count, type, a->rank, a->disp, count, type, MPI_REPLACE, a->win);
    PMPI_Win_flush(a->rank, a->win);
    if (a->result.count)
        memcpy(a->result.buffer, old, size);
    free(old);
    free(new);
    return pretend(a);
}

/* The steps above are right for one origin, so that only contention can show these faults. */
static bool can_split(const struct access *a)
{
    MPI_Aint lower, extent;
    if (!(a->call & ATOMICS) || a->rank == MPI_PROC_NULL || a->op == MPI_NO_OP || !is_plain(a) ||
        locks_held(a->win) == 0)
        return false;
    PMPI_Type_get_extent(a->target.type, &lower, &extent);
    return extent == type_size(a->target.type);
}

int on_access(struct access *a)
{
    return can_split(a) && loses_atomicity(a) ? in_two_steps(a) : issue(a);
}
