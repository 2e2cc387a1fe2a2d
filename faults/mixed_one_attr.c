/* The attribute faults of the first mixed batch. */
#include "mixed_attr.h"

int on_copy(struct callback *call)
{
    bool of_type = call->key->object == TYPE;
    if ((of_type && now.marked &&
         FAULT("type_grandchild_empty", "MPI_Type_dup of a duplicate inherits nothing")) ||
        (!of_type && now.caller == DUP && now.callbacks > 0 &&
         FAULT("refusal_ends_copying", "MPI_Comm_dup stops copying at the first false flag"))) {
        *call->flag = 0;
        return MPI_SUCCESS;
    }
    int error = run_copy(call);
    if (error != MPI_SUCCESS)
        return error;
    if (!*call->flag)
        now.callbacks++;
    else if (now.caller == IDUP && *call->copied != low_half(*call->copied) &&
             FAULT("idup_truncates", "MPI_Comm_idup keeps 32 bits of the copied value"))
        *call->copied = low_half(*call->copied);
    return error;
}

static void reuse_replaced_value(struct callback *call)
{
    static _Thread_local struct callback first;
    if (now.caller != SET)
        first.key = NULL;
    else if (first.key != call->key || first.comm != call->comm)
        first = *call;
    else if (first.value != call->value &&
             FAULT("second_overwrite_stale", "when MPI_Comm_set_attr overwrites again, the "
                                             "callback gets the first value again"))
        call->value = first.value;
}

int on_delete(struct callback *call)
{
    if (now.caller == MUTED)
        return MPI_SUCCESS;
    if (call->key->object != COMM)
        return run_delete(call);
    if ((now.caller == FREE && now.marked &&
         FAULT("intercomm_free_silent", "freeing an intercommunicator runs no delete callback")) ||
        (now.caller == PUT &&
         FAULT("mpi1_overwrite_silent", "MPI_Attr_put overwrites without a callback")))
        return MPI_SUCCESS;
    reuse_replaced_value(call);
    return run_delete(call);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *dup)
{
    return DURING(NEXT(MPI_Comm_dup)(comm, dup), .caller = DUP);
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *dup, MPI_Request *request)
{
    return DURING(NEXT(MPI_Comm_idup)(comm, dup, request), .caller = IDUP);
}

int MPI_Type_dup(MPI_Datatype type, MPI_Datatype *dup)
{
    return DURING(NEXT(MPI_Type_dup)(type, dup), .marked = type_combiner(type) == MPI_COMBINER_DUP);
}

int MPI_Attr_put(MPI_Comm comm, int keyval, void *value)
{
    return DURING(NEXT(MPI_Attr_put)(comm, keyval, value), .caller = PUT);
}

static bool is_whole_group(MPI_Comm comm, MPI_Group group)
{
    MPI_Group whole;
    int relation;
    if (comm == MPI_COMM_NULL || group == MPI_GROUP_NULL || is_intercomm(comm))
        return false;
    PMPI_Comm_group(comm, &whole);
    PMPI_Group_compare(whole, group, &relation);
    PMPI_Group_free(&whole);
    return relation == MPI_IDENT;
}

int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *created)
{
    if (is_whole_group(comm, group) &&
        FAULT("whole_create_is_dup", "MPI_Comm_create of the whole group copies attributes"))
        return PMPI_Comm_dup(comm, created);
    return NEXT(MPI_Comm_create)(comm, group, created);
}

/* The keys set on the communicator that was last given one, oldest first. */
static _Thread_local struct {
    MPI_Comm comm;
    int count, keyvals[64];
} list;

static int place_of(MPI_Comm comm, int keyval)
{
    for (int i = 0; comm == list.comm && i < list.count; i++)
        if (list.keyvals[i] == keyval)
            return i;
    return -1;
}

int MPI_Comm_set_attr(MPI_Comm comm, int keyval, void *value)
{
    int error = DURING(NEXT(MPI_Comm_set_attr)(comm, keyval, value), .caller = SET);
    if (error != MPI_SUCCESS)
        return error;
    if (comm != list.comm)
        list.count = 0;
    list.comm = comm;
    if (place_of(comm, keyval) < 0 && list.count < (int)COUNT(list.keyvals))
        list.keyvals[list.count++] = keyval;
    return error;
}

int MPI_Comm_delete_attr(MPI_Comm comm, int keyval)
{
    int error = DURING(NEXT(MPI_Comm_delete_attr)(comm, keyval), .caller = DELETE);
    int place = place_of(comm, keyval);
    if (error != MPI_SUCCESS || place < 0)
        return error;
    list.count--;
    memmove(&list.keyvals[place], &list.keyvals[place + 1], (list.count - place) * sizeof(int));
    if (place > 0 && place < list.count &&
        FAULT(
            "unlink_loses_neighbour",
            "deleting an attribute that is neither oldest nor newest loses the one set before it"))
        DURING(PMPI_Comm_delete_attr(comm, list.keyvals[place - 1]), .caller = MUTED);
    return error;
}

int MPI_Comm_free(MPI_Comm *comm)
{
    if (*comm == list.comm)
        list.count = 0;
    return DURING(NEXT(MPI_Comm_free)(comm), .caller = FREE, .marked = is_intercomm(*comm));
}

int MPI_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag)
{
    static _Thread_local int first_code;
    int error = NEXT(MPI_Comm_get_attr)(comm, keyval, value, flag);
    if (error != MPI_SUCCESS || keyval != MPI_LASTUSEDCODE || !*flag)
        return error;
    int **code = value;
    if (!first_code)
        first_code = **code;
    if (first_code != **code &&
        FAULT("lastusedcode_stale", "MPI_LASTUSEDCODE keeps the value of its first query"))
        *code = &first_code;
    return error;
}

int MPI_Win_delete_attr(MPI_Win win, int keyval)
{
    void *value = NULL;
    int found = 0;
    if (win != MPI_WIN_NULL && keyval != MPI_KEYVAL_INVALID)
        PMPI_Win_get_attr(win, keyval, &value, &found);
    int error = NEXT(MPI_Win_delete_attr)(win, keyval);
    if (error == MPI_SUCCESS && found && win_flavor(win) == MPI_WIN_FLAVOR_ALLOCATE &&
        FAULT(
            "win_delete_keeps",
            "on an allocated window MPI_Win_delete_attr runs the callback but keeps the attribute"))
        PMPI_Win_set_attr(win, keyval, value);
    return error;
}

/* The last attribute found on a datatype, and the last one set on a named datatype. */
static _Thread_local struct type_attribute {
    bool valid, freed;
    MPI_Datatype type;
    int keyval;
    void *value;
} found_last, named_last;

int MPI_Type_set_attr(MPI_Datatype type, int keyval, void *value)
{
    int error = NEXT(MPI_Type_set_attr)(type, keyval, value);
    if (error == MPI_SUCCESS && type_combiner(type) == MPI_COMBINER_NAMED)
        named_last = (struct type_attribute){true, false, type, keyval, value};
    return error;
}

int MPI_Type_delete_attr(MPI_Datatype type, int keyval)
{
    found_last.valid &= type != found_last.type || keyval != found_last.keyval;
    named_last.valid &= type != named_last.type || keyval != named_last.keyval;
    return NEXT(MPI_Type_delete_attr)(type, keyval);
}

int MPI_Type_free(MPI_Datatype *type)
{
    MPI_Datatype freed = *type;
    int error = NEXT(MPI_Type_free)(type);
    found_last.freed |= freed == found_last.type;
    return error;
}

static const struct type_attribute *stray_attribute(MPI_Datatype type, int keyval)
{
    if (found_last.valid && found_last.freed && found_last.type == type &&
        found_last.keyval == keyval &&
        FAULT("type_lookup_outlives_free",
              "a datatype that reuses a freed handle shows the attribute last read there"))
        return &found_last;
    if (named_last.valid && named_last.keyval == keyval &&
        type_combiner(type) == MPI_COMBINER_NAMED &&
        type_size(type) == type_size(named_last.type) &&
        FAULT("named_types_share", "named datatypes of one size share their attributes"))
        return &named_last;
    return NULL;
}

int MPI_Type_get_attr(MPI_Datatype type, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Type_get_attr)(type, keyval, value, flag);
    if (error != MPI_SUCCESS)
        return error;
    if (*flag) {
        found_last = (struct type_attribute){true, false, type, keyval, *(void **)value};
        return error;
    }
    const struct type_attribute *stray = stray_attribute(type, keyval);
    if (stray) {
        *(void **)value = stray->value;
        *flag = 1;
    }
    return error;
}
