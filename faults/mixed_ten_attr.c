/* The attribute faults of the tenth mixed batch. */
#include "mixed_attr.h"

#include <sched.h>

enum { RECENT = 8 };

/* This thread's latest handles of one kind. */
struct recent {
    uintptr_t handles[RECENT];
    unsigned turn;
};
static _Thread_local struct recent uncommitted, decoded, from_group;

/* This thread's latest duplications. */
static _Thread_local struct {
    bool valid;
    MPI_Comm original, dup;
} comms;
static _Thread_local struct {
    bool valid;
    MPI_Datatype original, dup;
} types;

/* The attribute that this thread added to a communicator last. */
static _Thread_local struct {
    bool valid, deleted;
    MPI_Comm comm;
    int keyval;
} tail;

/* The attribute that this thread set on a window last. */
static _Thread_local struct {
    bool valid;
    MPI_Win win;
    int keyval;
} owner;

static void note(struct recent *recent, uintptr_t handle)
{
    recent->handles[recent->turn++ % RECENT] = handle;
}

static uintptr_t *lookup(struct recent *recent, uintptr_t handle)
{
    for (int i = 0; i < RECENT && handle; i++)
        if (recent->handles[i] == handle)
            return &recent->handles[i];
    return NULL;
}

static bool take(struct recent *recent, uintptr_t handle)
{
    uintptr_t *slot = lookup(recent, handle);
    if (slot)
        *slot = 0;
    return slot;
}

static bool comm_has(MPI_Comm comm, const struct key *key, void **value)
{
    int found = 0;
    if (key && key->object == COMM && key->keyval != MPI_KEYVAL_INVALID && comm != MPI_COMM_NULL)
        PMPI_Comm_get_attr(comm, key->keyval, value, &found);
    return found;
}

static bool type_has(MPI_Datatype type, const struct key *key)
{
    void *value;
    int found = 0;
    if (key && key->object == TYPE && key->keyval != MPI_KEYVAL_INVALID)
        PMPI_Type_get_attr(type, key->keyval, &value, &found);
    return found;
}

int on_copy(struct callback *call)
{
    static _Thread_local void *cell;
    if (now.caller == IDUP && call->key->mpi1 &&
        FAULT("idup_skips_mpi1_keys", "MPI_Comm_idup runs no callback of an MPI-1 key")) {
        *call->flag = 0;
        return MPI_SUCCESS;
    }
    if (call->key->object == TYPE &&
        FAULT("type_copy_gets_address",
              "MPI_Type_dup gives the callback the address of the value")) {
        cell = call->value;
        call->value = &cell;
    }
    return DURING(run_copy(call), .caller = OTHER);
}

int on_delete(struct callback *call)
{
    enum object object = call->key->object;
    if (object == TYPE && now.marked && call->type == now.type &&
        FAULT("uncommitted_freed_silently",
              "freeing a contiguous type or vector that was never committed runs no callback"))
        return MPI_SUCCESS;
    if (object == COMM && now.caller == FREE && comms.valid && call->comm == comms.dup &&
        FAULT("free_passes_original",
              "MPI_Comm_free of a duplicate gives the callback the original communicator"))
        call->comm = comms.original;
    if (object == WIN && owner.valid && call->keyval == owner.keyval && call->win != owner.win &&
        FAULT("win_handle_kept_in_key",
              "a delete callback gets the window on which its key was last set"))
        call->win = owner.win;
    return DURING(run_delete(call), .caller = OTHER);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *dup)
{
    int error = NEXT(MPI_Comm_dup)(comm, dup);
    comms.valid = error == MPI_SUCCESS;
    comms.original = comm;
    if (comms.valid)
        comms.dup = *dup;
    return error;
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *dup, MPI_Request *request)
{
    return DURING(NEXT(MPI_Comm_idup)(comm, dup, request), .caller = IDUP);
}

int MPI_Comm_free(MPI_Comm *comm)
{
    MPI_Comm freed = comm ? *comm : MPI_COMM_NULL;
    int error = DURING(NEXT(MPI_Comm_free)(comm), .caller = FREE);
    comms.valid &= freed != comms.original && freed != comms.dup;
    tail.valid &= freed != tail.comm;
    take(&from_group, (uintptr_t)freed);
    return error;
}

int MPI_Dist_graph_create_adjacent(MPI_Comm comm, int in, const int sources[],
                                   const int in_weights[], int out, const int dests[],
                                   const int out_weights[], MPI_Info info, int reorder,
                                   MPI_Comm *graph)
{
    int error = NEXT(MPI_Dist_graph_create_adjacent)(comm, in, sources, in_weights, out, dests,
                                                     out_weights, info, reorder, graph);
    for (const struct key *key = readable_keys(); key && error == MPI_SUCCESS; key = key->next) {
        void *value, *copied;
        int flag = 0;
        if (key->copy && comm_has(comm, key, &value) &&
            FAULT("dist_graph_inherits",
                  "MPI_Dist_graph_create_adjacent copies attributes as a duplication would"))
            run_copy(&(struct callback){.key = key,
                                        .comm = comm,
                                        .keyval = key->keyval,
                                        .extra = key->extra,
                                        .value = value,
                                        .copied = &copied,
                                        .flag = &flag});
        if (flag)
            PMPI_Comm_set_attr(*graph, key->keyval, copied);
    }
    return error;
}

static bool has_attributes(MPI_Comm comm)
{
    void *value;
    for (const struct key *key = readable_keys(); key; key = key->next)
        if (comm_has(comm, key, &value))
            return true;
    return false;
}

/* Of the threads that add to one list at once, only the first succeeds. */
static int set_without_lock(MPI_Comm comm, int keyval, void *value)
{
    static atomic_uintptr_t busy;
    void *old;
    int found = 1;
    uintptr_t other = 0;
    PMPI_Comm_get_attr(comm, keyval, &old, &found);
    if (found)
        return NEXT(MPI_Comm_set_attr)(comm, keyval, value);
    if (!atomic_compare_exchange_strong(&busy, &other, (uintptr_t)comm))
        return other == (uintptr_t)comm ? MPI_SUCCESS
                                        : NEXT(MPI_Comm_set_attr)(comm, keyval, value);
    sched_yield();
    int error = NEXT(MPI_Comm_set_attr)(comm, keyval, value);
    busy = 0;
    return error;
}

int MPI_Comm_set_attr(MPI_Comm comm, int keyval, void *value)
{
    static atomic_int threads;
    static _Thread_local bool counted;
    void *old;
    if (!counted)
        threads++;
    counted = true;
    if (threads > 1 && FAULT("concurrent_set_lost",
                             "of attributes that threads add to a communicator at once, one stays"))
        return set_without_lock(comm, keyval, value);
    const struct key *key = find_key(COMM, keyval);
    if (key && !comm_has(comm, key, &old)) {
        bool stale = tail.valid && tail.deleted && tail.comm == comm;
        tail.valid = true;
        tail.deleted = false;
        tail.comm = comm;
        tail.keyval = keyval;
        if (stale && has_attributes(comm) &&
            FAULT("stale_tail",
                  "after the newest of a communicator's attributes is deleted, the next is lost"))
            return MPI_SUCCESS;
    }
    return NEXT(MPI_Comm_set_attr)(comm, keyval, value);
}

int MPI_Comm_delete_attr(MPI_Comm comm, int keyval)
{
    int error = DURING(NEXT(MPI_Comm_delete_attr)(comm, keyval), .caller = DELETE);
    tail.deleted |= error == MPI_SUCCESS && comm == tail.comm && keyval == tail.keyval;
    return error;
}

int MPI_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag)
{
    if (keyval == MPI_WTIME_IS_GLOBAL && comm != MPI_COMM_NULL &&
        FAULT("wtime_is_global_key_invalid",
              "MPI_Comm_get_attr refuses the key MPI_WTIME_IS_GLOBAL")) {
        PMPI_Comm_call_errhandler(comm, MPI_ERR_KEYVAL);
        return MPI_ERR_KEYVAL;
    }
    int error = NEXT(MPI_Comm_get_attr)(comm, keyval, value, flag);
    if (error == MPI_SUCCESS && keyval == MPI_TAG_UB && lookup(&from_group, (uintptr_t)comm) &&
        FAULT("session_comm_lacks_tag_ub",
              "a communicator from MPI_Comm_create_from_group has no MPI_TAG_UB"))
        *flag = 0;
    return error;
}

#if MPI_VERSION >= 4
int MPI_Comm_create_from_group(MPI_Group group, const char *tag, MPI_Info info,
                               MPI_Errhandler handler, MPI_Comm *comm)
{
    int error = NEXT(MPI_Comm_create_from_group)(group, tag, info, handler, comm);
    if (error == MPI_SUCCESS && *comm != MPI_COMM_NULL)
        note(&from_group, (uintptr_t)*comm);
    return error;
}
#endif

static int built(int error, const MPI_Datatype *type)
{
    if (error == MPI_SUCCESS)
        note(&uncommitted, (uintptr_t)*type);
    return error;
}

int MPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype *type)
{
    return built(NEXT(MPI_Type_contiguous)(count, old, type), type);
}

int MPI_Type_vector(int count, int length, int stride, MPI_Datatype old, MPI_Datatype *type)
{
    return built(NEXT(MPI_Type_vector)(count, length, stride, old, type), type);
}

int MPI_Type_commit(MPI_Datatype *type)
{
    if (type)
        take(&uncommitted, (uintptr_t)*type);
    return NEXT(MPI_Type_commit)(type);
}

int MPI_Type_dup(MPI_Datatype type, MPI_Datatype *dup)
{
    int error = NEXT(MPI_Type_dup)(type, dup);
    types.valid = error == MPI_SUCCESS;
    types.original = type;
    if (types.valid)
        types.dup = *dup;
    return error;
}

int MPI_Type_delete_attr(MPI_Datatype type, int keyval)
{
    int error = NEXT(MPI_Type_delete_attr)(type, keyval);
    if (error == MPI_SUCCESS && types.valid && type == types.original &&
        type_has(types.dup, find_key(TYPE, keyval)) &&
        FAULT("type_delete_reaches_dup",
              "MPI_Type_delete_attr also deletes the attribute on the type's duplicate"))
        PMPI_Type_delete_attr(types.dup, keyval);
    return error;
}

int MPI_Type_get_contents(MPI_Datatype type, int integers, int addresses, int count, int ints[],
                          MPI_Aint aints[], MPI_Datatype olds[])
{
    int error = NEXT(MPI_Type_get_contents)(type, integers, addresses, count, ints, aints, olds);
    if (error != MPI_SUCCESS)
        return error;
    int combiner;
    PMPI_Type_get_envelope(type, &integers, &addresses, &count, &combiner);
    for (int i = 0; i < count; i++)
        if (type_combiner(olds[i]) != MPI_COMBINER_NAMED)
            note(&decoded, (uintptr_t)olds[i]);
    return error;
}

int MPI_Type_free(MPI_Datatype *type)
{
    MPI_Datatype freed = type ? *type : MPI_DATATYPE_NULL;
    types.valid &= freed != types.original && freed != types.dup;
    if (take(&decoded, (uintptr_t)freed))
        for (const struct key *key = readable_keys(); key; key = key->next)
            if (type_has(freed, key) &&
                FAULT("contents_free_deletes", "freeing a type from MPI_Type_get_contents deletes "
                                               "the attributes of the program's own"))
                PMPI_Type_delete_attr(freed, key->keyval);
    return DURING(NEXT(MPI_Type_free)(type), .marked = take(&uncommitted, (uintptr_t)freed),
                  .type = freed);
}

int MPI_Win_set_attr(MPI_Win win, int keyval, void *value)
{
    owner.valid = true;
    owner.win = win;
    owner.keyval = keyval;
    return NEXT(MPI_Win_set_attr)(win, keyval, value);
}

int MPI_Win_free(MPI_Win *win)
{
    owner.valid &= win && *win != owner.win;
    return NEXT(MPI_Win_free)(win);
}
