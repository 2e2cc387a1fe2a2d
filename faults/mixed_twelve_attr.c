/* Faults in attribute caching, each confined to one path. */
#include "mixed_attr.h"

enum { CALLBACK_BATCH = 16 };

static _Thread_local bool finalizing;

int on_copy(struct callback *call)
{
    bool of_comm = call->key->object == COMM;
    if ((of_comm && now.caller == DUP && now.marked &&
         FAULT("dist_graph_dup_bare",
               "MPI_Comm_dup of a distributed graph communicator copies no attributes")) ||
        (of_comm && now.caller == IDUP && call->key->freed &&
         FAULT("idup_skips_freed_key", "MPI_Comm_idup skips attributes whose key was freed")) ||
        (!of_comm && now.caller == DUP && now.callbacks > 0 &&
         FAULT("type_dup_stops_at_refusal",
               "MPI_Type_dup copies no further attributes once a callback has declined"))) {
        *call->flag = 0;
        return MPI_SUCCESS;
    }
    int error = run_copy(call);
    if (error != MPI_SUCCESS)
        return error;
    if (!of_comm && now.caller == DUP && !*call->flag)
        now.callbacks++;
    if (of_comm && *call->flag && call->value && !*call->copied &&
        FAULT("null_copy_dropped", "a communicator's copy callback that sets the flag and resets "
                                   "the value to null leaves the duplicate without the attribute"))
        *call->flag = 0;
    return error;
}

int on_delete(struct callback *call)
{
    enum object object = call->key->object;
    if (now.caller == MUTED)
        return MPI_SUCCESS;
    if (object == COMM && now.caller == DELETE && now.marked &&
        FAULT("disconnect_inter_no_delete",
              "MPI_Comm_disconnect of an intercommunicator runs no delete callbacks"))
        return MPI_SUCCESS;
    if (object == COMM && now.caller == FREE && now.marked &&
        FAULT("free_in_finalize_no_delete",
              "a communicator freed by a callback of MPI_Finalize gets no delete callbacks"))
        return MPI_SUCCESS;
    if (object == WIN && now.caller == FREE && ++now.callbacks > CALLBACK_BATCH &&
        FAULT("win_free_first_batch", "MPI_Win_free runs at most 16 delete callbacks"))
        return MPI_SUCCESS;
    if (object == WIN && now.caller == SET && call->value != now.extra &&
        FAULT("win_replace_deletes_new",
              "MPI_Win_set_attr stores first, so the delete callback gets the new value"))
        call->value = now.extra;
    return run_delete(call);
}

static int topology(MPI_Comm comm)
{
    int kind = MPI_UNDEFINED;
    if (comm != MPI_COMM_NULL)
        PMPI_Topo_test(comm, &kind);
    return kind;
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *copy)
{
    return DURING(NEXT(MPI_Comm_dup)(comm, copy), .caller = DUP,
                  .marked = topology(comm) == MPI_DIST_GRAPH);
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *copy, MPI_Request *request)
{
    return DURING(NEXT(MPI_Comm_idup)(comm, copy, request), .caller = IDUP);
}

int MPI_Comm_free(MPI_Comm *comm)
{
    return DURING(NEXT(MPI_Comm_free)(comm), .caller = FREE, .marked = finalizing);
}

int MPI_Comm_disconnect(MPI_Comm *comm)
{
    return DURING(NEXT(MPI_Comm_disconnect)(comm), .caller = DELETE,
                  .marked = comm && is_intercomm(*comm));
}

int MPI_Finalize(void)
{
    finalizing = true;
    int error = NEXT(MPI_Finalize)();
    finalizing = false;
    return error;
}

static bool keeps_whole_grid(MPI_Comm comm, const int remain[])
{
    int dimensions = 0;
    if (remain && topology(comm) == MPI_CART)
        PMPI_Cartdim_get(comm, &dimensions);
    for (int i = 0; i < dimensions; i++)
        if (!remain[i])
            return false;
    return dimensions > 0;
}

int MPI_Cart_sub(MPI_Comm comm, const int remain[], MPI_Comm *sub)
{
    if (keeps_whole_grid(comm, remain) &&
        FAULT("cart_sub_inherits", "MPI_Cart_sub that keeps every dimension copies attributes"))
        return PMPI_Comm_dup(comm, sub);
    return NEXT(MPI_Cart_sub)(comm, remain, sub);
}

int MPI_Type_dup(MPI_Datatype type, MPI_Datatype *copy)
{
    return DURING(NEXT(MPI_Type_dup)(type, copy), .caller = DUP);
}

int MPI_Type_commit(MPI_Datatype *type)
{
    int error = NEXT(MPI_Type_commit)(type);
    if (error != MPI_SUCCESS || type_combiner(*type) != MPI_COMBINER_STRUCT)
        return error;
    for (const struct key *key = readable_keys(); key; key = key->next) {
        void *value;
        int found = 0;
        if (key->object == TYPE && key->keyval != MPI_KEYVAL_INVALID)
            PMPI_Type_get_attr(*type, key->keyval, &value, &found);
        if (found && FAULT("struct_commit_loses",
                           "MPI_Type_commit rebuilds a structure type without its attributes"))
            DURING(PMPI_Type_delete_attr(*type, key->keyval), .caller = MUTED);
    }
    return error;
}

/* The last lookup on a datatype that found a value. */
static _Thread_local struct lookup {
    enum { EMPTY, VALID, ORPHANED } state;
    MPI_Datatype type;
    int keyval;
    void *value;
} last;

int MPI_Type_get_attr(MPI_Datatype type, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Type_get_attr)(type, keyval, value, flag);
    if (error != MPI_SUCCESS)
        return error;
    if (*flag) {
        last = (struct lookup){VALID, type, keyval, *(void **)value};
    } else if (last.state == ORPHANED && last.type == type && last.keyval == keyval &&
               FAULT("type_lookup_outlives_type",
                     "a datatype that reuses a freed handle seems to "
                     "have the attribute last read from the old one")) {
        *(void **)value = last.value;
        *flag = 1;
    }
    return error;
}

int MPI_Type_set_attr(MPI_Datatype type, int keyval, void *value)
{
    last.state = EMPTY;
    return NEXT(MPI_Type_set_attr)(type, keyval, value);
}

int MPI_Type_delete_attr(MPI_Datatype type, int keyval)
{
    last.state = EMPTY;
    return NEXT(MPI_Type_delete_attr)(type, keyval);
}

int MPI_Type_free(MPI_Datatype *type)
{
    if (type && last.state == VALID && last.type == *type)
        last.state = ORPHANED;
    return NEXT(MPI_Type_free)(type);
}

int MPI_Win_set_attr(MPI_Win win, int keyval, void *value)
{
    return DURING(NEXT(MPI_Win_set_attr)(win, keyval, value), .caller = SET, .extra = value);
}

int MPI_Win_free(MPI_Win *win)
{
    return DURING(NEXT(MPI_Win_free)(win), .caller = FREE);
}

int MPI_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag)
{
    static int unit;
    int error = NEXT(MPI_Win_get_attr)(win, keyval, value, flag);
    if (error == MPI_SUCCESS && keyval == MPI_WIN_DISP_UNIT && *flag &&
        FAULT("disp_unit_one_cell", "MPI_WIN_DISP_UNIT points to one variable for all windows, "
                                    "which the next query overwrites")) {
        unit = **(int **)value;
        *(int **)value = &unit;
    }
    return error;
}
