/* Calls that carry attributes along, or lose them, when they must not. */
#include "key.h"

int on_copy(struct callback *call)
{
    return run_copy(call);
}

int on_delete(struct callback *call)
{
    return run_delete(call);
}

/* Finds the next attribute of `call`'s object that has a copy callback. */
static bool next_attribute(struct callback *call, enum object object)
{
    for (const struct key *key = call->key ? call->key->next : live_keys; key; key = key->next) {
        int found = 0;
        if (key->object != object || !key->copy)
            continue;
        if (object == COMM)
            PMPI_Comm_get_attr(call->comm, key->keyval, &call->value, &found);
        else
            PMPI_Type_get_attr(call->type, key->keyval, &call->value, &found);
        if (found) {
            call->key = key;
            call->keyval = key->keyval;
            call->extra = key->extra;
            return true;
        }
    }
    return false;
}

static bool has_attributes(struct callback old, enum object object)
{
    return next_attribute(&old, object);
}

static void inherit(struct callback old, struct callback new, enum object object)
{
    while (next_attribute(&old, object)) {
        void *value = NULL;
        int flag = 0;
        old.copied = &value;
        old.flag = &flag;
        if (run_copy(&old) != MPI_SUCCESS || !flag)
            continue;
        if (object == COMM)
            PMPI_Comm_set_attr(new.comm, old.keyval, value);
        else
            PMPI_Type_set_attr(new.type, old.keyval, value);
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses): `arguments` brings its own
#define INHERITS(function, parameters, arguments, object, member, null)                            \
    int function parameters                                                                        \
    {                                                                                              \
        int error = NEXT(function) arguments;                                                      \
        struct callback from = {.member = old};                                                    \
        if (error == MPI_SUCCESS && *new != (null) && has_attributes(from, object) &&              \
            FAULT_IN(__func__, "inherits", "copies attributes as a duplication would"))            \
            inherit(from, (struct callback){.member = *new}, object);                              \
        return error;                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define COMM_INHERITS(function, parameters, arguments)                                             \
    INHERITS(function, parameters, arguments, COMM, comm, MPI_COMM_NULL)
#define TYPE_INHERITS(function, parameters, arguments)                                             \
    INHERITS(function, parameters, arguments, TYPE, type, MPI_DATATYPE_NULL)

// clang-format off
COMM_INHERITS(MPI_Comm_split, (MPI_Comm old, int color, int key, MPI_Comm *new), (old, color, key, new))
COMM_INHERITS(MPI_Comm_split_type, (MPI_Comm old, int type, int key, MPI_Info info, MPI_Comm *new),
              (old, type, key, info, new))
COMM_INHERITS(MPI_Comm_create_group, (MPI_Comm old, MPI_Group group, int tag, MPI_Comm *new),
              (old, group, tag, new))
COMM_INHERITS(MPI_Intercomm_merge, (MPI_Comm old, int high, MPI_Comm *new), (old, high, new))
COMM_INHERITS(MPI_Cart_sub, (MPI_Comm old, const int keep[], MPI_Comm *new), (old, keep, new))
TYPE_INHERITS(MPI_Type_contiguous, (int count, MPI_Datatype old, MPI_Datatype *new), (count, old, new))
TYPE_INHERITS(MPI_Type_create_resized,
              (MPI_Datatype old, MPI_Aint lower, MPI_Aint extent, MPI_Datatype *new),
              (old, lower, extent, new))
// clang-format on

int MPI_Type_commit(MPI_Datatype *type)
{
    struct callback attribute = {.type = *type};
    if (*type != MPI_DATATYPE_NULL && has_attributes(attribute, TYPE) &&
        FAULT("commit_deletes", "MPI_Type_commit deletes the attributes that can be copied"))
        while (next_attribute(&attribute, TYPE))
            PMPI_Type_delete_attr(*type, attribute.keyval);
    return NEXT(MPI_Type_commit)(type);
}

/* The latest MPI_Comm_idup, until a wait ends it, and an attribute set on its parent meanwhile. */
static _Thread_local struct {
    MPI_Comm parent, *dup;
    MPI_Request request;
    bool changed;
    int keyval;
    void *value;
} pending;

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *dup, MPI_Request *request)
{
    int error = NEXT(MPI_Comm_idup)(comm, dup, request);
    pending.parent = comm;
    pending.dup = error == MPI_SUCCESS ? dup : NULL;
    pending.request = *request;
    pending.changed = false;
    return error;
}

int MPI_Comm_set_attr(MPI_Comm comm, int keyval, void *value)
{
    if (pending.dup && comm == pending.parent) {
        pending.changed = true;
        pending.keyval = keyval;
        pending.value = value;
    }
    return NEXT(MPI_Comm_set_attr)(comm, keyval, value);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    bool ends_idup = pending.dup && *request == pending.request;
    int error = NEXT(MPI_Wait)(request, status);
    if (!ends_idup)
        return error;
    if (pending.changed && FAULT("idup_sees_later_set", "an attribute set between MPI_Comm_idup "
                                                        "and MPI_Wait shows on the duplicate"))
        PMPI_Comm_set_attr(*pending.dup, pending.keyval, pending.value);
    pending.dup = NULL;
    return error;
}
