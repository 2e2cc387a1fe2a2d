/* The attribute faults of the second mixed batch. */
#include "mixed_attr.h"

/* The last attribute that the running MPI_Type_dup gave a new value. */
static _Thread_local struct callback changed;

int on_copy(struct callback *call)
{
    bool of_comm = call->key->object == COMM;
    if (of_comm && call->comm == MPI_COMM_SELF &&
        FAULT("self_not_copied", "a duplicate of MPI_COMM_SELF inherits nothing")) {
        *call->flag = 0;
        return MPI_SUCCESS;
    }
    if (of_comm && call->key->freed && call->extra &&
        FAULT("freed_key_loses_extra",
              "the copy callback of a freed communicator key gets no extra state"))
        call->extra = NULL;
    int error = run_copy(call);
    if (error == MPI_SUCCESS && !of_comm && !call->key->freed && *call->flag &&
        *call->copied != call->value) {
        changed = *call;
        changed.value = *call->copied;
    }
    return error;
}

static bool skips_delete(const struct callback *call)
{
    if (call->key->object == TYPE)
        return now.caller == FREE && call->type != now.type &&
               FAULT("component_free_silent",
                     "a datatype freed before one built from it never runs its delete callbacks");
    return call->key->object == COMM && now.caller == DELETE && now.marked &&
           FAULT("inherited_delete_silent", "MPI_Comm_delete_attr runs no callback on a duplicate "
                                            "that has only inherited attributes");
}

int on_delete(struct callback *call)
{
    if (now.caller == MUTED || skips_delete(call))
        return MPI_SUCCESS;
    if (now.caller == FREE && call->key->object == WIN && call->value != low_half(call->value) &&
        FAULT("win_free_truncates", "MPI_Win_free gives the callback 32 bits of the value"))
        call->value = low_half(call->value);
    if (now.caller == FREE && call->key->object == COMM) {
        if (now.callbacks++ == 0)
            now.extra = call->extra;
        if (call->extra != now.extra &&
            FAULT("free_keeps_first_extra",
                  "MPI_Comm_free gives all callbacks the extra state of the first"))
            call->extra = now.extra;
    }
    return run_delete(call);
}

int MPI_Type_dup(MPI_Datatype type, MPI_Datatype *dup)
{
    changed.key = NULL;
    int error = DURING(NEXT(MPI_Type_dup)(type, dup), .caller = DUP);
    if (error == MPI_SUCCESS && changed.key && changed.type == type &&
        FAULT("type_dup_changes_original",
              "MPI_Type_dup stores a callback's new value on the original too"))
        DURING(PMPI_Type_set_attr(type, changed.keyval, changed.value), .caller = MUTED);
    return error;
}

int MPI_Type_free(MPI_Datatype *type)
{
    return DURING(NEXT(MPI_Type_free)(type), .caller = FREE, .type = *type);
}

int MPI_Type_delete_attr(MPI_Datatype type, int keyval)
{
    return DURING(NEXT(MPI_Type_delete_attr)(type, keyval), .caller = DELETE);
}

int MPI_Type_set_attr(MPI_Datatype type, int keyval, void *value)
{
    int error = DURING(NEXT(MPI_Type_set_attr)(type, keyval, value), .caller = SET);
    if (error == MPI_SUCCESS && !value &&
        FAULT("type_null_unsets", "MPI_Type_set_attr of the value 0 leaves no attribute"))
        DURING(PMPI_Type_delete_attr(type, keyval), .caller = MUTED);
    return error;
}

/* The latest duplicate, until an attribute is set on it. */
static _Thread_local struct {
    bool valid;
    MPI_Comm comm;
} untouched;

/* The attribute that was last set on a communicator, while it is there. */
static _Thread_local struct callback set_last;

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *dup)
{
    int error = NEXT(MPI_Comm_dup)(comm, dup);
    untouched.valid = error == MPI_SUCCESS;
    if (untouched.valid)
        untouched.comm = *dup;
    return error;
}

static const struct key *comm_key(int keyval)
{
    const struct key *key = live_keys;
    while (key && (key->object != COMM || key->keyval != keyval))
        key = key->next;
    return key;
}

int MPI_Comm_set_attr(MPI_Comm comm, int keyval, void *value)
{
    untouched.valid &= comm != untouched.comm;
    int error = DURING(NEXT(MPI_Comm_set_attr)(comm, keyval, value), .caller = SET);
    if (error == MPI_SUCCESS)
        set_last = (struct callback){.key = comm_key(keyval), .comm = comm, .value = value};
    return error;
}

int MPI_Comm_delete_attr(MPI_Comm comm, int keyval)
{
    if (comm == set_last.comm)
        set_last.key = NULL;
    return DURING(NEXT(MPI_Comm_delete_attr)(comm, keyval), .caller = DELETE,
                  .marked = untouched.valid && comm == untouched.comm);
}

int MPI_Comm_free(MPI_Comm *comm)
{
    untouched.valid &= *comm != untouched.comm;
    if (*comm == set_last.comm)
        set_last.key = NULL;
    return DURING(NEXT(MPI_Comm_free)(comm), .caller = FREE);
}

int MPI_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Comm_get_attr)(comm, keyval, value, flag);
    if (error != MPI_SUCCESS || *flag || !set_last.key || !set_last.key->freed ||
        comm != set_last.comm)
        return error;
    const struct key *key = comm_key(keyval);
    if (key && key->serial == set_last.key->serial + 1 &&
        FAULT("key_recycled_early",
              "the key created after a freed one finds the attribute that it left")) {
        *(void **)value = set_last.value;
        *flag = 1;
    }
    return error;
}

int MPI_Attr_get(MPI_Comm comm, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Attr_get)(comm, keyval, value, flag);
    if (error == MPI_SUCCESS && keyval == MPI_IO && *flag &&
        FAULT("mpi1_io_by_value",
              "MPI_Attr_get gives MPI_IO itself, as in Fortran, not its address"))
        *(void **)value = (void *)(intptr_t) * *(int **)value;
    return error;
}

int MPI_Cart_create(MPI_Comm comm, int count, const int sizes[], const int periods[], int reorder,
                    MPI_Comm *grid)
{
    int error = NEXT(MPI_Cart_create)(comm, count, sizes, periods, reorder, grid);
    if (error != MPI_SUCCESS || *grid == MPI_COMM_NULL || !live_keys ||
        !FAULT("cart_shares_attributes",
               "MPI_Cart_create carries over the attributes that can be copied"))
        return error;
    for (const struct key *key = live_keys; key; key = key->next) {
        void *value = NULL;
        int found = 0;
        if (key->object == COMM && key->copy)
            PMPI_Comm_get_attr(comm, key->keyval, &value, &found);
        if (found)
            PMPI_Comm_set_attr(*grid, key->keyval, value);
    }
    return error;
}

/* The last attribute of the program's that was found on a window. */
static _Thread_local struct {
    bool valid, overwritten;
    MPI_Win win;
    int keyval;
    void *value;
} cache;

int MPI_Win_set_attr(MPI_Win win, int keyval, void *value)
{
    int error = DURING(NEXT(MPI_Win_set_attr)(win, keyval, value), .caller = SET);
    cache.overwritten |= win == cache.win && keyval == cache.keyval;
    return error;
}

int MPI_Win_delete_attr(MPI_Win win, int keyval)
{
    int error = DURING(NEXT(MPI_Win_delete_attr)(win, keyval), .caller = DELETE);
    cache.valid = false;
    return error;
}

int MPI_Win_free(MPI_Win *win)
{
    int error = DURING(NEXT(MPI_Win_free)(win), .caller = FREE);
    cache.valid = false;
    return error;
}

int MPI_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Win_get_attr)(win, keyval, value, flag);
    if (error != MPI_SUCCESS || !*flag)
        return error;
    void **found = value;
    if (cache.valid && cache.overwritten && win == cache.win && keyval == cache.keyval &&
        *found != cache.value &&
        FAULT("win_lookup_stale", "MPI_Win_get_attr repeats its last answer after an overwrite")) {
        *found = cache.value;
        return error;
    }
    cache.valid = true;
    cache.overwritten = false;
    cache.win = win;
    cache.keyval = keyval;
    cache.value = *found;
    return error;
}
