/* The attribute faults of the seventh mixed batch. */
#include "mixed_attr.h"

/* The number of this thread's copy callbacks that are running. */
static _Thread_local int copying;

/* This thread's latest MPI_Comm_dup, while both communicators exist. */
static _Thread_local struct {
    bool valid;
    MPI_Comm original, dup;
} pair;

/* This thread's latest MPI_Comm_idup, until a wait ends it. */
static _Thread_local struct {
    MPI_Comm parent, *dup;
    MPI_Request request;
    int deleted;
} pending;

/* The attribute that this thread last set on a window, while that window exists. */
static _Thread_local struct {
    bool valid;
    MPI_Win win;
    int keyval;
} last_set;

static bool comm_has(MPI_Comm comm, const struct key *key, void **value)
{
    int found = 0;
    if (key && key->object == COMM && key->keyval != MPI_KEYVAL_INVALID && comm != MPI_COMM_NULL)
        PMPI_Comm_get_attr(comm, key->keyval, value, &found);
    return found;
}

static bool type_has(MPI_Datatype type, const struct key *key, void **value)
{
    int found = 0;
    if (key && key->object == TYPE && key->keyval != MPI_KEYVAL_INVALID &&
        type != MPI_DATATYPE_NULL)
        PMPI_Type_get_attr(type, key->keyval, value, &found);
    return found;
}

int on_copy(struct callback *call)
{
    if (call->key->object == COMM && now.caller == DUP && pair.valid && call->comm == pair.dup &&
        FAULT("oldcomm_is_grandparent",
              "in MPI_Comm_dup of a duplicate, the callback gets that one's original as oldcomm"))
        call->comm = pair.original;
    copying++;
    int error = run_copy(call);
    copying--;
    return error;
}

int on_delete(struct callback *call)
{
    const struct key *key = call->key;
    if (now.caller == MUTED)
        return MPI_SUCCESS;
    if (key->object == COMM && now.caller == FREE && key->mpi1 && key->freed &&
        FAULT("freed_mpi1_key_silent", "MPI_Comm_free skips the callbacks of freed MPI-1 keys"))
        return MPI_SUCCESS;
    if (key->object == WIN && now.caller == SET &&
        FAULT("win_overwrite_passes_no_key",
              "MPI_Win_set_attr gives the callback MPI_KEYVAL_INVALID"))
        call->keyval = MPI_KEYVAL_INVALID;
    return DURING(run_delete(call), .caller = OTHER);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *dup)
{
    int error = DURING(NEXT(MPI_Comm_dup)(comm, dup), .caller = DUP);
    pair.valid = error == MPI_SUCCESS;
    pair.original = comm;
    if (pair.valid)
        pair.dup = *dup;
    return error;
}

static void forget(MPI_Comm comm)
{
    pair.valid &= comm != pair.original && comm != pair.dup;
    pending.dup = NULL;
}

int MPI_Comm_free(MPI_Comm *comm)
{
    forget(*comm);
    return DURING(NEXT(MPI_Comm_free)(comm), .caller = FREE);
}

int MPI_Comm_disconnect(MPI_Comm *comm)
{
    forget(*comm);
    return NEXT(MPI_Comm_disconnect)(comm);
}

int MPI_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Comm_get_attr)(comm, keyval, value, flag);
    if (copying > 0 && error == MPI_SUCCESS && *flag &&
        FAULT("hidden_while_copying", "MPI_Comm_get_attr finds nothing inside a copy callback"))
        *flag = 0;
    return error;
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *dup, MPI_Request *request)
{
    int error = DURING(NEXT(MPI_Comm_idup)(comm, dup, request), .caller = IDUP);
    pending.parent = comm;
    pending.dup = error == MPI_SUCCESS ? dup : NULL;
    pending.deleted = MPI_KEYVAL_INVALID;
    if (pending.dup)
        pending.request = *request;
    return error;
}

int MPI_Comm_delete_attr(MPI_Comm comm, int keyval)
{
    if (pending.dup && comm == pending.parent)
        pending.deleted = keyval;
    return NEXT(MPI_Comm_delete_attr)(comm, keyval);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    MPI_Comm *dup = pending.dup && *request == pending.request ? pending.dup : NULL;
    int error = NEXT(MPI_Wait)(request, status);
    if (!dup)
        return error;
    pending.dup = NULL;
    if (error == MPI_SUCCESS && find_key(COMM, pending.deleted) &&
        FAULT(
            "idup_sees_later_delete",
            "an attribute deleted between MPI_Comm_idup and MPI_Wait is missing on the duplicate"))
        DURING(PMPI_Comm_delete_attr(*dup, pending.deleted), .caller = MUTED);
    return error;
}

int MPI_Intercomm_create(MPI_Comm local, int leader, MPI_Comm peer, int remote_leader, int tag,
                         MPI_Comm *inter)
{
    void *value;
    int error = NEXT(MPI_Intercomm_create)(local, leader, peer, remote_leader, tag, inter);
    for (const struct key *key = readable_keys(); key && error == MPI_SUCCESS; key = key->next)
        if (key->copy && comm_has(local, key, &value) &&
            FAULT("intercomm_inherits",
                  "MPI_Intercomm_create carries over the local communicator's attributes"))
            PMPI_Comm_set_attr(*inter, key->keyval, value);
    return error;
}

int MPI_Attr_put(MPI_Comm comm, int keyval, void *value)
{
    void *old;
    const struct key *key = find_key(COMM, keyval);
    if (comm != MPI_COMM_NULL && key && (key->delete) && !comm_has(comm, key, &old) &&
        FAULT("first_put_calls_back",
              "MPI_Attr_put runs the delete callback though nothing is set"))
        run_delete(
            &(struct callback){.key = key, .comm = comm, .keyval = keyval, .extra = key->extra});
    return NEXT(MPI_Attr_put)(comm, keyval, value);
}

int MPI_Type_dup(MPI_Datatype type, MPI_Datatype *dup)
{
    void *value;
    int error = NEXT(MPI_Type_dup)(type, dup);
    for (const struct key *key = readable_keys(); key && error == MPI_SUCCESS; key = key->next)
        if (!key->copy && type_has(type, key, &value) &&
            FAULT("null_copy_copies",
                  "MPI_Type_dup takes MPI_TYPE_NULL_COPY_FN for MPI_TYPE_DUP_FN"))
            PMPI_Type_set_attr(*dup, key->keyval, value);
    return error;
}

int MPI_Type_delete_attr(MPI_Datatype type, int keyval)
{
    void *value;
    const struct key *key = find_key(TYPE, keyval);
    bool present = type_has(type, key, &value);
    int error = NEXT(MPI_Type_delete_attr)(type, keyval);
    if (!present || error != MPI_SUCCESS)
        return error;
    for (const struct key *other = readable_keys(); other; other = other->next)
        if (other->serial > key->serial && type_has(type, other, &value) &&
            FAULT("type_delete_cuts_list",
                  "MPI_Type_delete_attr also loses the attributes of keys created later"))
            DURING(PMPI_Type_delete_attr(type, other->keyval), .caller = MUTED);
    return error;
}

int MPI_Win_set_attr(MPI_Win win, int keyval, void *value)
{
    int error = DURING(NEXT(MPI_Win_set_attr)(win, keyval, value), .caller = SET);
    last_set.valid = error == MPI_SUCCESS;
    last_set.win = win;
    last_set.keyval = keyval;
    return error;
}

int MPI_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag)
{
    if (last_set.valid && keyval == last_set.keyval && win != last_set.win && win != MPI_WIN_NULL &&
        FAULT("win_value_kept_in_key",
              "MPI_Win_get_attr answers for the window on which the key was last set"))
        win = last_set.win;
    return NEXT(MPI_Win_get_attr)(win, keyval, value, flag);
}

int MPI_Win_free(MPI_Win *win)
{
    last_set.valid &= *win != last_set.win;
    return DURING(NEXT(MPI_Win_free)(win), .caller = FREE);
}
