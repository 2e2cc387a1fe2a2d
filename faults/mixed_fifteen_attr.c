/* A mixed sample of faults in attribute caching, written without sight of the tests. */
#include "mixed_attr.h"
#include "objects.h"

enum { SMALL_TABLE = 16 };

/* The attribute that this thread last set on a communicator, while it is there. */
static _Thread_local struct {
    const struct key *key;
    MPI_Comm comm;
    void *value;
} latest;

static int decline(struct callback *call)
{
    *call->flag = 0;
    return MPI_SUCCESS;
}

int on_copy(struct callback *call)
{
    enum object object = call->key->object;
    if (object == TYPE && now.caller == DUP && ++now.callbacks > SMALL_TABLE &&
        FAULT("type_dup_copies_16", "MPI_Type_dup runs no more than 16 copy callbacks"))
        return decline(call);
    if (object == COMM && now.caller == IDUP && now.marked &&
        FAULT("idup_with_info_copies_none",
              "MPI_Comm_idup_with_info runs no copy callbacks unless its info is null"))
        return decline(call);
    if (object == COMM && now.caller == DUP && now.callbacks > 0 &&
        FAULT("refusal_ends_copying",
              "after a copy callback has returned flag 0, MPI_Comm_dup_with_info runs no others"))
        return decline(call);

    int error = run_copy(call);
    if (error != MPI_SUCCESS)
        return error;
    if (object == COMM && now.caller == DUP && !*call->flag)
        now.callbacks++;
    if (*call->flag && *call->copied != call->value && is_intercomm(call->comm) &&
        FAULT("inter_dup_keeps_old_value",
              "the duplicate of an intercommunicator gets the old value, not the callback's"))
        *call->copied = call->value;
    return error;
}

int on_delete(struct callback *call)
{
    enum object object = call->key->object;
    if (object == WIN && now.caller == SET && call->value == now.extra &&
        FAULT("win_same_value_not_deleted",
              "MPI_Win_set_attr runs no delete callback if the new value equals the old"))
        return MPI_SUCCESS;
    if (object == COMM && now.caller == FREE && now.marked &&
        FAULT("disconnect_deletes_none", "MPI_Comm_disconnect runs no delete callbacks"))
        return MPI_SUCCESS;
    if (object == TYPE && !call->value &&
        FAULT("type_null_value_not_deleted",
              "the delete callback of a datatype attribute is skipped if the value is null"))
        return MPI_SUCCESS;
    if (object == TYPE && now.marked && call->type == now.type &&
        FAULT("predefined_type_handle_lost",
              "replacing or deleting an attribute of a predefined datatype passes "
              "MPI_DATATYPE_NULL to the callback"))
        call->type = MPI_DATATYPE_NULL;
    return run_delete(call);
}

int MPI_Type_dup(MPI_Datatype type, MPI_Datatype *copy)
{
    return DURING(NEXT(MPI_Type_dup)(type, copy), DUP, .marked = false);
}

int MPI_Type_set_attr(MPI_Datatype type, int keyval, void *value)
{
    return DURING(NEXT(MPI_Type_set_attr)(type, keyval, value), SET, .marked = !is_derived(type),
                  .type = type);
}

int MPI_Type_delete_attr(MPI_Datatype type, int keyval)
{
    return DURING(NEXT(MPI_Type_delete_attr)(type, keyval), DELETE, .marked = !is_derived(type),
                  .type = type);
}

int MPI_Win_set_attr(MPI_Win win, int keyval, void *value)
{
    return DURING(NEXT(MPI_Win_set_attr)(win, keyval, value), SET, .extra = value);
}

int MPI_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Win_get_attr)(win, keyval, value, flag);
    if (error != MPI_SUCCESS || keyval != MPI_WIN_BASE || !*flag ||
        win_flavor(win) != MPI_WIN_FLAVOR_SHARED)
        return error;
    MPI_Aint size;
    int unit;
    void *first;
    PMPI_Win_shared_query(win, 0, &size, &unit, &first);
    if (size > 0 && first != *(void **)value &&
        FAULT("shared_base_is_rank_0s", "MPI_WIN_BASE of a shared window is the base of rank 0"))
        *(void **)value = first;
    return error;
}

int MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *copy)
{
    return DURING(NEXT(MPI_Comm_dup_with_info)(comm, info, copy), DUP, .marked = false);
}

#ifdef HAVE_MPI_COMM_IDUP_WITH_INFO
int MPI_Comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *copy, MPI_Request *request)
{
    return DURING(NEXT(MPI_Comm_idup_with_info)(comm, info, copy, request), IDUP,
                  .marked = info != MPI_INFO_NULL);
}
#endif

static bool is_whole_group(MPI_Comm comm, MPI_Group group)
{
    MPI_Group whole;
    PMPI_Comm_group(comm, &whole);
    bool same = compare_groups(whole, group) == MPI_IDENT;
    PMPI_Group_free(&whole);
    return same;
}

int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made)
{
    if (comm != MPI_COMM_NULL && group != MPI_GROUP_NULL && !is_intercomm(comm) &&
        readable_keys() && is_whole_group(comm, group) &&
        FAULT("create_group_of_all_copies",
              "MPI_Comm_create_group with the parent's own group copies attributes")) {
        int error = NEXT(MPI_Comm_create_group)(comm, group, tag, made);
        for (const struct key *key = live_keys; key && error == MPI_SUCCESS; key = key->next) {
            void *copied;
            int found = 0, wanted = 0;
            struct callback call = {.key = key,
                                    .comm = comm,
                                    .keyval = key->keyval,
                                    .extra = key->extra,
                                    .copied = &copied,
                                    .flag = &wanted};
            if (key->object == COMM && key->copy)
                PMPI_Comm_get_attr(comm, key->keyval, &call.value, &found);
            if (found && run_copy(&call) == MPI_SUCCESS && wanted)
                PMPI_Comm_set_attr(*made, key->keyval, copied);
        }
        return error;
    }
    return NEXT(MPI_Comm_create_group)(comm, group, tag, made);
}

static void forget_latest(const MPI_Comm *comm)
{
    if (comm && *comm == latest.comm)
        latest.key = NULL;
}

int MPI_Comm_disconnect(MPI_Comm *comm)
{
    forget_latest(comm);
    return DURING(NEXT(MPI_Comm_disconnect)(comm), FREE, .marked = true);
}

int MPI_Comm_free(MPI_Comm *comm)
{
    forget_latest(comm);
    return DURING(NEXT(MPI_Comm_free)(comm), FREE, .marked = false);
}

int MPI_Comm_delete_attr(MPI_Comm comm, int keyval)
{
    forget_latest(&comm);
    return NEXT(MPI_Comm_delete_attr)(comm, keyval);
}

int MPI_Attr_delete(MPI_Comm comm, int keyval)
{
    forget_latest(&comm);
    return NEXT(MPI_Attr_delete)(comm, keyval);
}

int MPI_Comm_set_attr(MPI_Comm comm, int keyval, void *value)
{
    int error = NEXT(MPI_Comm_set_attr)(comm, keyval, value);
    latest.key = error == MPI_SUCCESS ? find_key(COMM, keyval) : NULL;
    latest.comm = comm;
    latest.value = value;
    return error;
}

static bool follows_freed_key(MPI_Comm comm, int keyval)
{
    if (!latest.key || !latest.key->freed || latest.comm != comm)
        return false;
    const struct key *key = find_key(COMM, keyval);
    return key && key->serial == latest.key->serial + 1;
}

int MPI_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag)
{
    static _Thread_local int first_code;
    int error = NEXT(MPI_Comm_get_attr)(comm, keyval, value, flag);
    if (error != MPI_SUCCESS)
        return error;
    if (!*flag && follows_freed_key(comm, keyval) &&
        FAULT("key_recycled_in_use", "the key created after one that was freed while in use "
                                     "finds that key's last communicator attribute")) {
        *(void **)value = latest.value;
        *flag = 1;
    }
    if (*flag && keyval == MPI_LASTUSEDCODE) {
        int code = **(int **)value;
        if (!first_code)
            first_code = code;
        if (code != first_code &&
            FAULT("lastusedcode_cached", "MPI_LASTUSEDCODE keeps the value of its first query"))
            *(int **)value = &first_code;
    }
    return error;
}
