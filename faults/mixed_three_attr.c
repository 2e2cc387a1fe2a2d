/* The attribute faults of the third mixed batch. */
#include "mixed_attr.h"

/* The number of this thread's delete callbacks that are running. */
static _Thread_local int deleting;

static bool has_topology(MPI_Comm comm)
{
    int kind = MPI_UNDEFINED;
    if (comm != MPI_COMM_NULL)
        PMPI_Topo_test(comm, &kind);
    return kind != MPI_UNDEFINED;
}

/* The last new value that a copy callback of a datatype gave, and the value that it replaced. */
static _Thread_local struct {
    struct callback call;
    void *copied;
} renewed;

int on_copy(struct callback *call)
{
    bool of_comm = call->key->object == COMM;
    if (of_comm && now.caller == DUP && now.marked &&
        FAULT("topology_not_copied",
              "a duplicate of a communicator with a topology inherits nothing")) {
        *call->flag = 0;
        return MPI_SUCCESS;
    }
    struct callback given = *call;
    if (!of_comm && call->key == renewed.call.key && call->type == renewed.call.type &&
        call->value == renewed.call.value &&
        FAULT("second_dup_gets_first_copy", "in a second MPI_Type_dup of a datatype, the callback "
                                            "gets the value that it gave in the first"))
        call->value = renewed.copied;
    int error = run_copy(call);
    if (error != MPI_SUCCESS)
        return error;
    if (!of_comm && *call->flag && *call->copied != given.value) {
        renewed.call = given;
        renewed.copied = *call->copied;
    }
    if (now.caller == IDUP && !*call->flag &&
        FAULT("idup_with_info_ignores_refusal",
              "MPI_Comm_idup_with_info copies though the callback's flag is false")) {
        *call->copied = call->value;
        *call->flag = 1;
    }
    return error;
}

/* The attribute that was last deleted from a window, until that window is freed. */
static _Thread_local struct callback removed;

int on_delete(struct callback *call)
{
    enum object object = call->key->object;
    if (now.caller == MUTED)
        return MPI_SUCCESS;
    if (object == COMM && now.caller == FREE && now.marked &&
        FAULT("nested_free_silent",
              "a communicator that a delete callback frees runs no callbacks of its own"))
        return MPI_SUCCESS;
    if (object == COMM && now.caller == DELETE && !call->key->mpi1 &&
        FAULT("mpi1_delete_of_new_key_silent",
              "MPI_Attr_delete runs no callback of a key from MPI_Comm_create_keyval"))
        return MPI_SUCCESS;
    if (object == TYPE && now.caller == DELETE &&
        FAULT("type_delete_passes_null",
              "MPI_Type_delete_attr gives the callback MPI_DATATYPE_NULL"))
        call->type = MPI_DATATYPE_NULL;
    deleting++;
    int error = run_delete(call);
    deleting--;
    if (object == WIN && now.caller == DELETE && error == MPI_SUCCESS)
        removed = *call;
    return error;
}

#ifdef HAVE_MPI_COMM_IDUP_WITH_INFO
int MPI_Comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *dup, MPI_Request *request)
{
    return DURING(NEXT(MPI_Comm_idup_with_info)(comm, info, dup, request), .caller = IDUP);
}
#endif

/* This thread's latest duplicate, while both communicators exist. */
static _Thread_local struct {
    bool valid;
    MPI_Comm original, dup;
} pair;

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *dup)
{
    int error = DURING(NEXT(MPI_Comm_dup)(comm, dup), .caller = DUP, .marked = has_topology(comm));
    pair.valid = error == MPI_SUCCESS;
    pair.original = comm;
    if (pair.valid)
        pair.dup = *dup;
    return error;
}

static void forget(MPI_Comm comm)
{
    pair.valid &= comm != pair.original && comm != pair.dup;
}

int MPI_Comm_free(MPI_Comm *comm)
{
    forget(*comm);
    return DURING(NEXT(MPI_Comm_free)(comm), .caller = FREE, .marked = deleting > 0);
}

int MPI_Comm_disconnect(MPI_Comm *comm)
{
    forget(*comm);
    return NEXT(MPI_Comm_disconnect)(comm);
}

static bool shares_value(MPI_Comm comm, int keyval)
{
    void *own = NULL, *original = NULL;
    int found = 0;
    if (!pair.valid || comm != pair.dup || keyval == MPI_KEYVAL_INVALID)
        return false;
    PMPI_Comm_get_attr(comm, keyval, &own, &found);
    if (found)
        PMPI_Comm_get_attr(pair.original, keyval, &original, &found);
    return found && own == original;
}

int MPI_Comm_set_attr(MPI_Comm comm, int keyval, void *value)
{
    if (shares_value(comm, keyval) &&
        FAULT("overwrite_reaches_original",
              "overwriting an inherited attribute on a duplicate changes the original's too"))
        DURING(PMPI_Comm_set_attr(pair.original, keyval, value), .caller = MUTED);
    return DURING(NEXT(MPI_Comm_set_attr)(comm, keyval, value), .caller = SET);
}

int MPI_Comm_delete_attr(MPI_Comm comm, int keyval)
{
    return DURING(NEXT(MPI_Comm_delete_attr)(comm, keyval), .caller = OTHER);
}

int MPI_Attr_delete(MPI_Comm comm, int keyval)
{
    return DURING(NEXT(MPI_Attr_delete)(comm, keyval), .caller = DELETE);
}

int MPI_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag)
{
    static _Thread_local int opposite;
    int error = NEXT(MPI_Comm_get_attr)(comm, keyval, value, flag);
    if (error == MPI_SUCCESS && keyval == MPI_WTIME_IS_GLOBAL && *flag && world_rank() > 0 &&
        FAULT("wtime_is_global_differs", "rank 0 and the others differ on MPI_WTIME_IS_GLOBAL")) {
        opposite = !**(int **)value;
        *(int **)value = &opposite;
    }
    return error;
}

int MPI_Type_set_attr(MPI_Datatype type, int keyval, void *value)
{
    if ((uintptr_t)value & 1 &&
        FAULT("type_value_loses_low_bit", "MPI_Type_set_attr clears the lowest bit of the value"))
        value = (void *)((uintptr_t)value - 1);
    return DURING(NEXT(MPI_Type_set_attr)(type, keyval, value), .caller = SET);
}

int MPI_Type_delete_attr(MPI_Datatype type, int keyval)
{
    return DURING(NEXT(MPI_Type_delete_attr)(type, keyval), .caller = DELETE);
}

int MPI_Win_set_attr(MPI_Win win, int keyval, void *value)
{
    struct callback stale = removed;
    if (stale.key && !stale.key->freed && stale.win == win && stale.keyval == keyval) {
        removed.key = NULL;
        if (FAULT("win_set_after_delete_calls_back",
                  "setting a window's attribute anew runs the callback on the deleted value again"))
            run_delete(&stale);
    }
    return DURING(NEXT(MPI_Win_set_attr)(win, keyval, value), .caller = SET);
}

int MPI_Win_delete_attr(MPI_Win win, int keyval)
{
    return DURING(NEXT(MPI_Win_delete_attr)(win, keyval), .caller = DELETE);
}

int MPI_Win_free(MPI_Win *win)
{
    int error = DURING(NEXT(MPI_Win_free)(win), .caller = FREE);
    removed.key = NULL;
    return error;
}
