/* Faults in sessions, partitioned communication and the tool interface of the kinds that libraries
 * have shipped, written without sight of the tests. */
#include "completion.h"

#if MPI_VERSION >= 4
static atomic_int sessions;
/* Whether a session has ended while another lives on, and none has begun since. */
static atomic_bool bereaved;

int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    int error = NEXT(MPI_Session_init)(info, handler, session);
    if (error == MPI_SUCCESS) {
        sessions++;
        bereaved = false;
    }
    return error;
}

int MPI_Session_finalize(MPI_Session *session)
{
    int error = NEXT(MPI_Session_finalize)(session);
    if (error == MPI_SUCCESS)
        bereaved = --sessions > 0;
    return error;
}

int MPI_Group_from_session_pset(MPI_Session session, const char *name, MPI_Group *group)
{
    int error = NEXT(MPI_Group_from_session_pset)(session, name, group);
    if (error == MPI_SUCCESS && bereaved && group_size(*group) > 0 &&
        FAULT("finalize_empties_other_psets",
              "once a session is finalized, the process sets of the others give empty groups")) {
        PMPI_Group_free(group);
        *group = MPI_GROUP_EMPTY;
    }
    return error;
}

int MPI_Session_get_nth_pset(MPI_Session session, MPI_Info info, int n, int *size, char *name)
{
    char whole[MPI_MAX_PSET_NAME_LEN + 1];
    int room = size ? *size : 0, whole_size = sizeof whole;
    int error = NEXT(MPI_Session_get_nth_pset)(session, info, n, size, name);
    if (error == MPI_SUCCESS && room > 0 &&
        PMPI_Session_get_nth_pset(session, info, n, &whole_size, whole) == MPI_SUCCESS &&
        strlen(whole) >= (size_t)room &&
        FAULT("cut_pset_name_unterminated", "a truncated name of a process set has no terminator"))
        name[room - 1] = whole[room - 1];
    return error;
}

int MPI_Session_get_pset_info(MPI_Session session, const char *name, MPI_Info *info)
{
    if (name && strcmp(name, "mpi://SELF") == 0 &&
        FAULT("self_pset_has_world_size", "the mpi_size of mpi://SELF is that of mpi://WORLD"))
        name = "mpi://WORLD";
    return NEXT(MPI_Session_get_pset_info)(session, name, info);
}

/* The last group that this thread made with its members out of order. Comparing with the world's
 * group would not do, since a program that uses only sessions has none. */
static _Thread_local struct {
    MPI_Group group;
    int *ranks;
} shuffled;

static void forget_shuffled(void)
{
    free(shuffled.ranks);
    shuffled.ranks = NULL;
}

int MPI_Group_incl(MPI_Group group, int n, const int ranks[], MPI_Group *made)
{
    int error = NEXT(MPI_Group_incl)(group, n, ranks, made);
    if (error == MPI_SUCCESS && !ascends(ranks, n)) {
        forget_shuffled();
        shuffled.group = *made;
        shuffled.ranks = duplicate(ranks, n * sizeof *ranks);
    }
    return error;
}

int MPI_Group_free(MPI_Group *group)
{
    if (group && *group == shuffled.group)
        forget_shuffled();
    return NEXT(MPI_Group_free)(group);
}

static MPI_Group unshuffle(void)
{
    MPI_Group sorted;
    int n = group_size(shuffled.group), *order = allocate(n * sizeof *order);
    for (int i = 0; i < n; i++) {
        int place = 0;
        for (int j = 0; j < n; j++)
            place += shuffled.ranks[j] < shuffled.ranks[i];
        order[place] = i;
    }
    PMPI_Group_incl(shuffled.group, n, order, &sorted);
    free(order);
    return sorted;
}

int MPI_Comm_create_from_group(MPI_Group group, const char *tag, MPI_Info info,
                               MPI_Errhandler handler, MPI_Comm *comm)
{
    MPI_Group used = group;
    if (shuffled.ranks && group == shuffled.group &&
        FAULT("from_group_sorts_members",
              "MPI_Comm_create_from_group ignores the order that MPI_Group_incl gave the members"))
        used = unshuffle();
    int error = NEXT(MPI_Comm_create_from_group)(used, tag, info, handler, comm);
    if (used != group)
        PMPI_Group_free(&used);
    return error;
}

static void ignore_finish(struct watch *watch, MPI_Status *status)
{
    (void)watch;
    (void)status;
}

static void on_each_start(struct watch *watch, MPI_Request request, void (*start)(struct watch *))
{
    *watch = (struct watch){request, true, false, start, ignore_finish, NULL};
    watch_request(watch);
}

/* A send that takes its data from a copy of the program's buffer. */
struct staged {
    struct watch watch;
    const void *source;
    size_t size;
    _Alignas(max_align_t) char copy[];
};

static void stage(struct watch *watch)
{
    struct staged *staged = (struct staged *)watch;
    memcpy(staged->copy, staged->source, staged->size);
}

int MPI_Psend_init(const void *buffer, int partitions, MPI_Count count, MPI_Datatype type, int dest,
                   int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    struct staged *staged = NULL;
    bool sends = partitions > 0 && count > 0 && type_size(type) > 0 && dest != MPI_PROC_NULL;
    if (sends && partitions > 1 && has_gaps(type) &&
        FAULT("partitions_spaced_by_size",
              "the partitions of a send are as far apart as their size, not their extent")) {
        MPI_Datatype partition;
        PMPI_Type_contiguous_c(count, type, &partition);
        type = with_bounds(partition, 0, count * type_size(type));
        count = 1;
        PMPI_Type_free(&partition);
    } else if (sends && !is_derived(type) &&
               FAULT("psend_reads_buffer_at_start",
                     "a partitioned send of a predefined type reads its buffer when it is "
                     "started, not when a partition is ready")) {
        size_t size = partitions * count * bounds_of(type).extent;
        staged = allocate(sizeof *staged + size);
        staged->source = buffer;
        staged->size = size;
        buffer = staged->copy;
    }
    int error =
        NEXT(MPI_Psend_init)(buffer, partitions, count, type, dest, tag, comm, info, request);
    if (error == MPI_SUCCESS && staged)
        on_each_start(&staged->watch, *request, stage);
    return error;
}
#endif

/* This thread's newest handles of control variables that hold one int. */
static _Thread_local struct reader {
    MPI_T_cvar_handle handle;
    bool live, has_read;
    int value;
} readers[16];
static _Thread_local size_t handles_made;

static struct reader *reader_of(MPI_T_cvar_handle handle)
{
    for (size_t i = 0; i < COUNT(readers); i++)
        if (readers[i].live && readers[i].handle == handle)
            return &readers[i];
    return NULL;
}

static bool holds_ints(int index)
{
    int name_size = 0, text_size = 0, verbosity, bind, scope;
    MPI_Datatype type;
    MPI_T_enum names;
    return PMPI_T_cvar_get_info(index, NULL, &name_size, &verbosity, &type, &names, NULL,
                                &text_size, &bind, &scope) == MPI_SUCCESS &&
           type == MPI_INT;
}

int MPI_T_cvar_handle_alloc(int index, void *object, MPI_T_cvar_handle *handle, int *count)
{
    int error = NEXT(MPI_T_cvar_handle_alloc)(index, object, handle, count);
    if (error != MPI_SUCCESS)
        return error;
    struct reader *freed = reader_of(*handle);
    if (freed)
        freed->live = false;
    if (*count == 1 && holds_ints(index))
        readers[handles_made++ % COUNT(readers)] = (struct reader){*handle, true, false, 0};
    return error;
}

int MPI_T_cvar_write(MPI_T_cvar_handle handle, const void *buffer)
{
    struct reader *reader = reader_of(handle);
    if (reader)
        reader->has_read = false;
    return NEXT(MPI_T_cvar_write)(handle, buffer);
}

int MPI_T_cvar_read(MPI_T_cvar_handle handle, void *buffer)
{
    int *value = buffer, error = NEXT(MPI_T_cvar_read)(handle, buffer);
    struct reader *reader = reader_of(handle);
    if (error != MPI_SUCCESS || !reader)
        return error;
    if (reader->has_read && *value != reader->value &&
        FAULT("cvar_handle_caches_value",
              "a handle that has read an int variable misses writes through other handles"))
        *value = reader->value;
    reader->has_read = true;
    reader->value = *value;
    return error;
}

int MPI_T_category_get_cvars(int category, int length, int indices[])
{
    int name_size = 0, text_size = 0, cvars, pvars, categories;
    int error = NEXT(MPI_T_category_get_cvars)(category, length, indices);
    if (error == MPI_SUCCESS &&
        PMPI_T_category_get_info(category, NULL, &name_size, NULL, &text_size, &cvars, &pvars,
                                 &categories) == MPI_SUCCESS &&
        length > cvars &&
        FAULT("category_clears_spare_entries",
              "MPI_T_category_get_cvars zeroes the entries that it does not need"))
        memset(indices + cvars, 0, (length - cvars) * sizeof *indices);
    return error;
}
