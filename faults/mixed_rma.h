/* Means that the one-sided faults of the mixed batches share. */
#ifndef MIXED_RMA_H
#define MIXED_RMA_H

#include "access.h"
#include "epoch.h"

#include <sched.h>

static inline bool moves_data(const struct access *a)
{
    return a->win != MPI_WIN_NULL && a->rank != MPI_PROC_NULL && a->target.count > 0 &&
           type_size(a->target.type) > 0;
}

static inline bool is_named(MPI_Datatype type)
{
    return type_combiner(type) == MPI_COMBINER_NAMED;
}

static inline MPI_Aint extent_of(MPI_Datatype type)
{
    MPI_Aint lower, extent;
    PMPI_Type_get_extent(type, &lower, &extent);
    return extent;
}

/* Plain, and without padding. */
static inline bool is_dense(const struct access *a)
{
    return is_plain(a) && extent_of(a->target.type) == type_size(a->target.type);
}

/* Gives every operand of a plain access another shape. */
static inline void reshape(struct access *a, int count, MPI_Datatype type)
{
    struct operand *operands[] = {&a->origin, &a->result, &a->target};
    for (size_t i = 0; i < COUNT(operands); i++)
        if (operands[i]->count > 0)
            *operands[i] = (struct operand){operands[i]->buffer, count, type};
}

/* Issues the access with a new type for one of its operands, and frees that type. */
static inline int issue_with(struct access *a, struct operand *operand, MPI_Datatype type)
{
    PMPI_Type_commit(&type);
    operand->type = type;
    int error = issue(a);
    PMPI_Type_free(&type);
    return error;
}

/* Whether a dense access takes whole chunks and a part of one. */
static inline bool has_partial_chunk(const struct access *a, int chunk)
{
    return is_dense(a) && access_bytes(a) > chunk && access_bytes(a) % chunk != 0;
}

/* Reads the last, partial chunk from the start of `source`. */
static inline int rewind_last_chunk(struct access *a, struct operand *source, int chunk)
{
    int rest = source->count % (chunk / type_size(source->type));
    int lengths[] = {source->count - rest, rest}, starts[] = {0, 0};
    MPI_Datatype type;
    PMPI_Type_indexed(2, lengths, starts, source->type, &type);
    source->count = 1;
    return issue_with(a, source, type);
}

static inline bool can_split(const struct access *a)
{
    return a->op != MPI_NO_OP && a->op != MPI_REPLACE && is_dense(a) && locks_held(a->win) > 0;
}

/* Right for one origin, so that only contention shows it. */
static inline int reduce_in_two_steps(const struct access *a)
{
    int count = a->target.count;
    MPI_Datatype type = a->target.type;
    char *value = allocate(access_bytes(a));
    PMPI_Get_accumulate(NULL, 0, type, value, count, type, a->rank, a->disp, count, type, MPI_NO_OP,
                        a->win);
    PMPI_Win_flush(a->rank, a->win);
    sched_yield();
    if (a->result.count)
        memcpy(a->result.buffer, value, access_bytes(a));
    PMPI_Reduce_local(a->origin.buffer, value, count, type, a->op);
    PMPI_Accumulate(value, count, type, a->rank, a->disp, count, type, MPI_REPLACE, a->win);
    PMPI_Win_flush(a->rank, a->win);
    free(value);
    return pretend(a);
}

/* Dense accesses of this thread that work on a buffer of the batch's. */
struct pending {
    struct access access;
    void *copy;
    struct pending *next;
};
static _Thread_local struct pending *staged, *held;

static inline void *enqueue(struct pending **queue, const struct access *a)
{
    struct pending *pending = allocate(sizeof *pending);
    *pending = (struct pending){*a, allocate(access_bytes(a)), *queue};
    *queue = pending;
    return pending->copy;
}

/* Fetches into a buffer that `deliver` copies to the program's. */
static inline int stage(struct access *a)
{
    a->result.buffer = enqueue(&staged, a);
    return issue(a);
}

static inline bool completes(const struct sync *s, const struct access *a)
{
    if (s->win != a->win)
        return false;
    if (s->call == UNLOCK || s->call == FLUSH || s->call == FLUSH_LOCAL)
        return s->rank == a->rank;
    return s->call == FENCE || s->call == COMPLETE || s->call == UNLOCK_ALL ||
           s->call == FLUSH_ALL || s->call == FLUSH_LOCAL_ALL;
}

/* After a synchronization: hands over the results that it completed, or loses them. */
static inline void deliver(const struct sync *s, bool loses)
{
    for (struct pending **link = &staged; *link;) {
        struct pending *pending = *link;
        if (!completes(s, &pending->access)) {
            link = &pending->next;
            continue;
        }
        if (!loses)
            memcpy(pending->access.result.buffer, pending->copy, access_bytes(&pending->access));
        *link = pending->next;
        free(pending->copy);
        free(pending);
    }
}

/* Keeps a put of a passive epoch back until `release`. */
static inline int hold(const struct access *a)
{
    memcpy(enqueue(&held, a), a->origin.buffer, access_bytes(a));
    return MPI_SUCCESS;
}

/* Completes the window's held puts, oldest first. */
static inline void release(MPI_Win win)
{
    struct pending *due = NULL;
    for (struct pending **link = &held; *link;) {
        struct pending *pending = *link;
        if (pending->access.win != win) {
            link = &pending->next;
            continue;
        }
        *link = pending->next;
        pending->next = due;
        due = pending;
    }
    while (due) {
        struct pending *next = due->next;
        due->access.origin.buffer = due->copy;
        issue(&due->access);
        PMPI_Win_flush(due->access.rank, win);
        free(due->copy);
        free(due);
        due = next;
    }
}

#endif
