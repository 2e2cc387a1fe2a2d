/* The attribute faults of the eighth mixed batch. */
#include "mixed_attr.h"

enum { FIRST_TABLE_SIZE = 10 };

/* The number of this thread's copy callbacks that are running. */
static _Thread_local int copying;

/* The freed key whose delete callback this thread ran last. */
static _Thread_local const struct key *spent;

/* This thread's latest duplicate of MPI_COMM_WORLD, and whether such a one has been freed. */
static _Thread_local struct {
    bool valid, freed;
    MPI_Comm comm;
} twin;

/* The value that this thread's latest overwrite on a communicator replaced. */
static _Thread_local struct {
    bool valid;
    MPI_Comm comm;
    int keyval;
    void *value;
} buried;

/* The datatype on which this thread last set an attribute, and the latest one built from it. */
static _Thread_local struct {
    bool valid, has_outer;
    MPI_Datatype type, outer;
    int first_keyval, count;
} holder;

/* This thread's latest MPI_Comm_idup, until a wait ends it. */
static _Thread_local struct {
    MPI_Comm *dup;
    MPI_Request request;
    int uncopied;
} pending;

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
    if (key && key->object == TYPE && key->keyval != MPI_KEYVAL_INVALID &&
        type != MPI_DATATYPE_NULL)
        PMPI_Type_get_attr(type, key->keyval, &value, &found);
    return found;
}

static bool skips_copy(const struct callback *call)
{
    if (call->key->object == TYPE)
        return type_size(call->type) == 0 &&
               FAULT("empty_type_not_copied", "a duplicate of a type of size 0 inherits nothing");
    return copying > 0 && FAULT("nested_dup_copies_nothing",
                                "a communicator duplicated in a copy callback inherits nothing");
}

int on_copy(struct callback *call)
{
    if (skips_copy(call)) {
        *call->flag = 0;
        return MPI_SUCCESS;
    }
    copying++;
    int error = run_copy(call);
    copying--;
    if (error == MPI_SUCCESS && now.caller == DUP && call->key->object == COMM && !*call->flag &&
        (call->key->delete) &&
        FAULT("refusal_runs_delete", "MPI_Comm_dup runs the delete callback after a false flag"))
        run_delete(call);
    return error;
}

int on_delete(struct callback *call)
{
    const struct key *key = call->key;
    void *value = call->value;
    if (now.caller == MUTED)
        return MPI_SUCCESS;
    if (key->object == COMM && key == spent &&
        FAULT("freed_key_serves_once",
              "of several communicators with a freed key, only the first runs its callback"))
        return MPI_SUCCESS;
    if (key->object == COMM && now.caller == FREE && key->freed)
        spent = key;
    if (key->object == WIN && now.caller == DELETE &&
        FAULT("win_delete_passes_address",
              "MPI_Win_delete_attr gives the callback the address of the value"))
        call->value = &value;
    int error = DURING(run_delete(call), .caller = OTHER);
    call->value = value;
    return error;
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *dup)
{
    int error = DURING(NEXT(MPI_Comm_dup)(comm, dup), .caller = DUP);
    if (error == MPI_SUCCESS && comm == MPI_COMM_WORLD) {
        twin.valid = true;
        twin.comm = *dup;
    }
    return error;
}

int MPI_Comm_free(MPI_Comm *comm)
{
    if (comm) {
        twin.freed |= twin.valid && *comm == twin.comm;
        buried.valid &= *comm != buried.comm;
    }
    return DURING(NEXT(MPI_Comm_free)(comm), .caller = FREE);
}

int MPI_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag)
{
    static _Thread_local int host;
    int error = NEXT(MPI_Comm_get_attr)(comm, keyval, value, flag);
    if (error != MPI_SUCCESS || comm != MPI_COMM_WORLD || !*flag)
        return error;
    if (twin.freed && (keyval == MPI_TAG_UB || keyval == MPI_IO) &&
        FAULT("predefined_freed_with_dup",
              "MPI_COMM_WORLD loses MPI_TAG_UB and MPI_IO when a duplicate of it is freed"))
        *flag = 0;
    if (keyval == MPI_HOST && world_size() > 1 &&
        FAULT("host_is_own_rank", "MPI_HOST is each process's own rank")) {
        host = world_rank();
        *(int **)value = &host;
    }
    return error;
}

int MPI_Comm_set_attr(MPI_Comm comm, int keyval, void *value)
{
    void *old;
    bool present = comm_has(comm, find_key(COMM, keyval), &old);
    int error = NEXT(MPI_Comm_set_attr)(comm, keyval, value);
    if (present && error == MPI_SUCCESS) {
        buried.valid = true;
        buried.comm = comm;
        buried.keyval = keyval;
        buried.value = old;
    }
    return error;
}

int MPI_Comm_delete_attr(MPI_Comm comm, int keyval)
{
    int error = NEXT(MPI_Comm_delete_attr)(comm, keyval);
    if (error != MPI_SUCCESS || !buried.valid || comm != buried.comm || keyval != buried.keyval)
        return error;
    buried.valid = false;
    if (find_key(COMM, keyval) &&
        FAULT("overwritten_value_returns",
              "after an overwrite, MPI_Comm_delete_attr uncovers the value before"))
        PMPI_Comm_set_attr(comm, keyval, buried.value);
    return error;
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *dup, MPI_Request *request)
{
    void *value;
    int error = NEXT(MPI_Comm_idup)(comm, dup, request);
    pending.dup = NULL;
    for (const struct key *key = readable_keys(); key && error == MPI_SUCCESS; key = key->next)
        if (!key->copy && comm_has(comm, key, &value)) {
            pending.dup = dup;
            pending.request = *request;
            pending.uncopied = key->keyval;
            break;
        }
    return error;
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    MPI_Comm *dup = pending.dup && request && *request == pending.request ? pending.dup : NULL;
    int error = NEXT(MPI_Wait)(request, status);
    if (!dup)
        return error;
    pending.dup = NULL;
    if (error == MPI_SUCCESS && find_key(COMM, pending.uncopied) &&
        FAULT("idup_null_copy_leaves_zero",
              "MPI_Comm_idup leaves an attribute of value 0 for MPI_COMM_NULL_COPY_FN"))
        PMPI_Comm_set_attr(*dup, pending.uncopied, NULL);
    return error;
}

int MPI_Type_set_attr(MPI_Datatype type, int keyval, void *value)
{
    const struct key *key = find_key(TYPE, keyval);
    bool fresh = key && !type_has(type, key);
    int error = NEXT(MPI_Type_set_attr)(type, keyval, value);
    if (error != MPI_SUCCESS || !fresh)
        return error;
    if (!holder.valid || holder.type != type) {
        holder.valid = true;
        holder.has_outer = false;
        holder.type = type;
        holder.count = 0;
    }
    if (holder.count++ == 0)
        holder.first_keyval = keyval;
    if (holder.count == FIRST_TABLE_SIZE + 1 &&
        type_has(type, find_key(TYPE, holder.first_keyval)) &&
        FAULT("table_growth_loses_oldest", "the 11th attribute of a datatype displaces the first"))
        DURING(PMPI_Type_delete_attr(type, holder.first_keyval), .caller = MUTED);
    return error;
}

int MPI_Type_delete_attr(MPI_Datatype type, int keyval)
{
    if (holder.valid && type == holder.type && holder.count > 0)
        holder.count--;
    return NEXT(MPI_Type_delete_attr)(type, keyval);
}

static int built(int error, MPI_Datatype old, const MPI_Datatype *made)
{
    if (error == MPI_SUCCESS && holder.valid && old == holder.type) {
        holder.has_outer = true;
        holder.outer = *made;
    }
    return error;
}

int MPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype *made)
{
    return built(NEXT(MPI_Type_contiguous)(count, old, made), old, made);
}

int MPI_Type_vector(int count, int length, int stride, MPI_Datatype old, MPI_Datatype *made)
{
    return built(NEXT(MPI_Type_vector)(count, length, stride, old, made), old, made);
}

int MPI_Type_free(MPI_Datatype *type)
{
    bool outer = type && holder.valid && holder.has_outer && *type == holder.outer;
    holder.valid &= !type || *type != holder.type;
    holder.has_outer &= !outer;
    int error = NEXT(MPI_Type_free)(type);
    if (outer && holder.valid && holder.count > 0 &&
        FAULT("free_empties_component",
              "freeing a contiguous type or vector deletes the attributes of its old type"))
        for (const struct key *key = readable_keys(); key; key = key->next)
            if (type_has(holder.type, key))
                PMPI_Type_delete_attr(holder.type, key->keyval);
    return error;
}

int MPI_Win_delete_attr(MPI_Win win, int keyval)
{
    return DURING(NEXT(MPI_Win_delete_attr)(win, keyval), .caller = DELETE);
}

int MPI_Comm_set_info(MPI_Comm comm, MPI_Info info)
{
    void *value;
    int error = NEXT(MPI_Comm_set_info)(comm, info);
    for (const struct key *key = readable_keys(); key && error == MPI_SUCCESS; key = key->next)
        if (!key->copy && comm_has(comm, key, &value) &&
            FAULT("set_info_rebuilds",
                  "MPI_Comm_set_info deletes the attributes that a duplicate would not inherit"))
            PMPI_Comm_delete_attr(comm, key->keyval);
    return error;
}
