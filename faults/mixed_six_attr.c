/* The attribute faults of the sixth mixed batch. */
#include "mixed_attr.h"

/* The number of this thread's delete callbacks that are running. */
static _Thread_local int deleting;

/* The last new value that a copy callback of a communicator gave. */
static _Thread_local struct {
    const struct key *key;
    void *original, *copied;
} renewed;

/* This thread's latest duplicate of a named type, until it is freed. */
static _Thread_local struct {
    bool valid;
    MPI_Datatype type;
} alias;

int on_copy(struct callback *call)
{
    static _Thread_local int first_keyval;
    if (call->key->object != COMM)
        return run_copy(call);
    if (now.caller == IDUP && now.callbacks++ == 0)
        first_keyval = call->keyval;
    else if (now.caller == IDUP &&
             FAULT("idup_repeats_key", "MPI_Comm_idup gives all callbacks the key of the first"))
        call->keyval = first_keyval;
    int error = run_copy(call);
    if (error != MPI_SUCCESS || !*call->flag || *call->copied == call->value)
        return error;
    if (now.caller == DUP && now.marked &&
        FAULT("null_info_dup_keeps_old_value",
              "MPI_Comm_dup_with_info of MPI_INFO_NULL stores the old value, not the callback's"))
        *call->copied = call->value;
    renewed.key = call->key;
    renewed.original = call->value;
    renewed.copied = *call->copied;
    return error;
}

int on_delete(struct callback *call)
{
    enum object object = call->key->object;
    if (object == TYPE && now.caller == FREE && now.marked &&
        FAULT("dup_of_named_freed_silently",
              "freeing a duplicate of a named type runs no callback"))
        return MPI_SUCCESS;
    if (object == COMM && now.caller == DELETE && call->key == renewed.key &&
        call->value == renewed.copied &&
        FAULT("delete_passes_original_value",
              "MPI_Comm_delete_attr gives the callback of an inherited attribute the original's "
              "value"))
        call->value = renewed.original;
    deleting++;
    int error = run_delete(call);
    deleting--;
    return error;
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *dup, MPI_Request *request)
{
    return DURING(NEXT(MPI_Comm_idup)(comm, dup, request), .caller = IDUP);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *dup)
{
    return DURING(NEXT(MPI_Comm_dup)(comm, dup), .caller = DUP);
}

int MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *dup)
{
    return DURING(NEXT(MPI_Comm_dup_with_info)(comm, info, dup), .caller = DUP,
                  .marked = info == MPI_INFO_NULL);
}

int MPI_Comm_free(MPI_Comm *comm)
{
    return DURING(NEXT(MPI_Comm_free)(comm), .caller = FREE);
}

int MPI_Comm_delete_attr(MPI_Comm comm, int keyval)
{
    if (deleting > 0 && FAULT("nested_delete_ignored",
                              "MPI_Comm_delete_attr does nothing inside a delete callback"))
        return MPI_SUCCESS;
    return DURING(NEXT(MPI_Comm_delete_attr)(comm, keyval), .caller = DELETE);
}

int MPI_Graph_create(MPI_Comm old, int nodes, const int index[], const int edges[], int reorder,
                     MPI_Comm *graph)
{
    int error = NEXT(MPI_Graph_create)(old, nodes, index, edges, reorder, graph);
    if (error != MPI_SUCCESS || *graph == MPI_COMM_NULL)
        return error;
    for (const struct key *key = readable_keys(); key; key = key->next) {
        void *value;
        int found = 0;
        if (key->object == COMM && key->copy && key->keyval != MPI_KEYVAL_INVALID)
            PMPI_Comm_get_attr(old, key->keyval, &value, &found);
        if (found && FAULT("graph_inherits",
                           "MPI_Graph_create carries over the attributes that can be copied"))
            PMPI_Comm_set_attr(*graph, key->keyval, value);
    }
    return error;
}

int MPI_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag)
{
    static _Thread_local int shared;
    int error = NEXT(MPI_Comm_get_attr)(comm, keyval, value, flag);
    if (error == MPI_SUCCESS && *flag &&
        (keyval == MPI_TAG_UB || keyval == MPI_IO || keyval == MPI_WTIME_IS_GLOBAL) &&
        FAULT("predefined_share_storage",
              "asking for one predefined attribute changes the value behind another's address")) {
        shared = **(int **)value;
        *(int **)value = &shared;
    }
    return error;
}

int MPI_Type_dup(MPI_Datatype type, MPI_Datatype *dup)
{
    int error = DURING(NEXT(MPI_Type_dup)(type, dup), .caller = OTHER);
    if (error == MPI_SUCCESS && type_combiner(type) == MPI_COMBINER_NAMED) {
        alias.valid = true;
        alias.type = *dup;
    }
    return error;
}

int MPI_Type_free(MPI_Datatype *type)
{
    bool is_alias = alias.valid && *type == alias.type;
    alias.valid &= !is_alias;
    return DURING(NEXT(MPI_Type_free)(type), .caller = FREE, .marked = is_alias);
}

int MPI_Type_set_attr(MPI_Datatype type, int keyval, void *value)
{
    const struct key *key = find_key(TYPE, keyval);
    void *old = NULL;
    int found = 0;
    if (key && keyval != MPI_KEYVAL_INVALID && type != MPI_DATATYPE_NULL)
        PMPI_Type_get_attr(type, keyval, &old, &found);
    if (found && old != value && type_combiner(type) == MPI_COMBINER_NAMED &&
        FAULT("named_overwrite_keeps_value",
              "overwriting on a named type runs the callback but keeps the old value"))
        value = old;
    return DURING(NEXT(MPI_Type_set_attr)(type, keyval, value), .caller = SET);
}

int MPI_Win_delete_attr(MPI_Win win, int keyval)
{
    const struct key *key = find_key(WIN, keyval);
    if (key && !key->delete &&FAULT(
                   "no_callback_no_delete",
                   "MPI_Win_delete_attr keeps an attribute whose key has MPI_WIN_NULL_DELETE_FN"))
        return MPI_SUCCESS;
    return DURING(NEXT(MPI_Win_delete_attr)(win, keyval), .caller = DELETE);
}

int MPI_Type_get_attr(MPI_Datatype type, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Type_get_attr)(type, keyval, value, flag);
    if (error == MPI_SUCCESS && *flag && *(intptr_t *)value == -1 &&
        FAULT("minus_one_is_absent",
              "MPI_Type_get_attr reports an attribute of value -1 as absent"))
        *flag = 0;
    return error;
}
