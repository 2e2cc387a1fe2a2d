#include "damage.h"

MPI_Count bytes_in(struct region region)
{
    MPI_Count size = 0;
    if (region.count > 0 && region.type != MPI_DATATYPE_NULL)
        PMPI_Type_size_x(region.type, &size);
    return size * region.count;
}

bool is_ordinary(struct region region)
{
    return region.start != MPI_BOTTOM && bytes_in(region) > 0;
}

static void *offset(void *start, MPI_Aint bytes)
{
    return (void *)((intptr_t)start + bytes);
}

struct region tail(struct region region, MPI_Count count)
{
    MPI_Aint skipped = (region.count - count) * bounds_of(region.type).extent;
    return (struct region){offset(region.start, skipped), count, region.type};
}

struct region hull(struct region region)
{
    struct bounds one = true_bounds_of(region.type);
    MPI_Aint steps = (region.count - 1) * bounds_of(region.type).extent;
    return (struct region){offset(region.start, one.lower + (steps < 0 ? steps : 0)),
                           one.extent + labs(steps), MPI_BYTE};
}

/* A region as one element at `anchor`, so that it outlives its type and may be at MPI_BOTTOM. */
struct pinned {
    MPI_Datatype type;
    int bytes;
};
static char anchor;

static struct pinned pin(struct region region)
{
    struct pinned pinned = {MPI_DATATYPE_NULL, 0};
    if (bytes_in(region) <= 0 || bytes_in(region) > INT_MAX)
        return pinned;
    MPI_Aint distance = (intptr_t)region.start - (intptr_t)&anchor;
    PMPI_Type_create_hindexed_block(1, (int)region.count, &distance, region.type, &pinned.type);
    PMPI_Type_commit(&pinned.type);
    pinned.bytes = (int)bytes_in(region);
    return pinned;
}

static void unpin(struct pinned *pinned)
{
    if (pinned->bytes)
        PMPI_Type_free(&pinned->type);
}

static char *read_data(struct pinned pinned)
{
    char *data = allocate(pinned.bytes);
    if (pinned.bytes)
        PMPI_Pack(&anchor, 1, pinned.type, data, pinned.bytes, &(int){0}, MPI_COMM_SELF);
    return data;
}

static void write_data(struct pinned pinned, const char *data)
{
    if (pinned.bytes)
        PMPI_Unpack(data, pinned.bytes, &(int){0}, &anchor, 1, pinned.type, MPI_COMM_SELF);
}

struct region snapshot(struct region region)
{
    struct region all = hull(region);
    char *copy = duplicate(all.start, all.count);
    region.start = offset(copy, (intptr_t)region.start - (intptr_t)all.start);
    return region; // NOLINT(clang-analyzer-unix.Malloc): an operation may use it at any later time
}

struct plan {
    struct watch watch;
    struct damage damage;
    struct pinned to, from;
    struct region all;
    char *saved;
    int runs;
};

static void start(struct watch *watch)
{
    struct plan *plan = (struct plan *)watch;
    if (plan->damage.harm == LOSE) {
        free(plan->saved);
        plan->saved = read_data(plan->to);
    }
}

static void spoil_data(struct plan *plan)
{
    char *to = read_data(plan->to), *from = read_data(plan->from);
    int common = plan->to.bytes < plan->from.bytes ? plan->to.bytes : plan->from.bytes;
    enum harm harm = plan->damage.harm;
    if (harm == REPEAT && !plan->saved)
        plan->saved = read_data(plan->to);
    if (harm == SWAP && plan->from.bytes == common)
        write_data(plan->from, to);
    if (harm == COPY || harm == SWAP)
        memcpy(to, from, common);
    if (harm == CLEAR)
        memset(to, 0, plan->to.bytes);
    if (harm == HOLLOW)
        memset(plan->all.start, 0, plan->all.count);
    write_data(plan->to, plan->saved ? plan->saved : to);
    free(to);
    free(from);
}

static void finish(struct watch *watch, MPI_Status *status)
{
    struct plan *plan = (struct plan *)watch;
    const struct damage *damage = &plan->damage;
    if (plan->runs++ < damage->spared_runs)
        return;
    if (damage->harm < SET_SOURCE)
        spoil_data(plan);
    else if (status && damage->harm == SET_SOURCE)
        status->MPI_SOURCE = (int)damage->value;
    else if (status && damage->harm == SET_TAG)
        status->MPI_TAG = (int)damage->value;
    else if (status)
        PMPI_Status_set_elements_x(status, MPI_BYTE, damage->value);
    if (!watch->persistent) {
        unpin(&plan->to);
        unpin(&plan->from);
        free(plan->saved);
    }
}

struct plan *plan_damage(const struct damage *damage)
{
    struct plan *plan = allocate(sizeof *plan);
    plan->watch = (struct watch){.start = start, .finish = finish};
    plan->damage = *damage;
    plan->to = pin(damage->to);
    plan->from = pin(damage->from);
    if (damage->harm == HOLLOW)
        plan->all = hull(damage->to);
    start(&plan->watch);
    return plan;
}

int inflict(struct plan *plan, enum form form, const MPI_Request *request, MPI_Status *status,
            int error)
{
    if (error != MPI_SUCCESS || form == BLOCKING) {
        finish(&plan->watch, status == MPI_STATUS_IGNORE ? NULL : status);
        free(plan);
        return error;
    }
    plan->watch.request = *request;
    plan->watch.persistent = form == PERSISTENT;
    plan->watch.running = form == NONBLOCKING;
    watch_request(&plan->watch);
    return error;
}

int complete_at_once(MPI_Request *request)
{
    return PMPI_Isend(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, request);
}
