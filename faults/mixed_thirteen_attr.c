/* Attribute caching: a sample of the bugs that libraries ship, written without sight of the tests.
 */
#include "mixed_attr.h"
#include "objects.h"

int on_copy(struct callback *call)
{
    if (now.caller == DUP && call->key->object == COMM && now.marked &&
        FAULT("dup_with_hints_copies_nothing",
              "MPI_Comm_dup_with_info copies no attributes if the info has a key")) {
        *call->flag = 0;
        return MPI_SUCCESS;
    }
    if (now.caller == DUP && call->key->object == TYPE && now.callbacks > 0 &&
        FAULT("type_dup_stops_at_refusal",
              "MPI_Type_dup runs no more copy callbacks once one has cleared its flag")) {
        *call->flag = 0;
        return MPI_SUCCESS;
    }
    int error = DURING(run_copy(call), .caller = OTHER);
    if (error != MPI_SUCCESS)
        return error;
    if (!*call->flag) {
        now.callbacks++;
        return error;
    }
    if (now.caller == IDUP && *call->copied != call->value &&
        FAULT("idup_keeps_old_value",
              "MPI_Comm_idup caches the old value instead of the one that the callback gives"))
        *call->copied = call->value;
    if (call->key->object == COMM && !*call->copied &&
        FAULT("null_copy_dropped",
              "a duplicate communicator lacks an attribute whose copy callback gives a null value"))
        *call->flag = 0;
    return error;
}

int on_delete(struct callback *call)
{
    enum object object = call->key->object;
    if (now.caller == SET && object == WIN && now.extra == call->value &&
        FAULT("win_same_value_skips_delete",
              "MPI_Win_set_attr runs no delete callback if the new value equals the old"))
        return MPI_SUCCESS;
    if (now.caller == FREE && object == COMM &&
        FAULT("disconnect_skips_delete", "MPI_Comm_disconnect runs no delete callbacks"))
        return MPI_SUCCESS;
    if (now.caller == PUT && now.extra != call->value &&
        FAULT("attr_put_deletes_new_value",
              "MPI_Attr_put hands the delete callback the new value instead of the old"))
        call->value = now.extra;
    if (object == TYPE && now.marked &&
        FAULT("named_type_delete_gets_null",
              "the delete callback of an attribute of a predefined type gets MPI_DATATYPE_NULL"))
        call->type = MPI_DATATYPE_NULL;
    if (object == TYPE && call->key->freed &&
        FAULT("freed_type_key_passed_invalid",
              "the delete callback of a freed datatype key gets MPI_KEYVAL_INVALID as its key"))
        call->keyval = MPI_KEYVAL_INVALID;
    return DURING(run_delete(call), .caller = OTHER);
}

int MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *copy)
{
    int keys = 0;
    if (info != MPI_INFO_NULL)
        PMPI_Info_get_nkeys(info, &keys);
    return DURING(NEXT(MPI_Comm_dup_with_info)(comm, info, copy), .caller = DUP,
                  .marked = keys > 0);
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *copy, MPI_Request *request)
{
    return DURING(NEXT(MPI_Comm_idup)(comm, copy, request), .caller = IDUP);
}

int MPI_Type_dup(MPI_Datatype type, MPI_Datatype *copy)
{
    return DURING(NEXT(MPI_Type_dup)(type, copy), .caller = DUP);
}

int MPI_Comm_disconnect(MPI_Comm *comm)
{
    return DURING(NEXT(MPI_Comm_disconnect)(comm), .caller = FREE);
}

int MPI_Attr_put(MPI_Comm comm, int keyval, void *value)
{
    return DURING(NEXT(MPI_Attr_put)(comm, keyval, value), .caller = PUT, .extra = value);
}

int MPI_Win_set_attr(MPI_Win win, int keyval, void *value)
{
    return DURING(NEXT(MPI_Win_set_attr)(win, keyval, value), .caller = SET, .extra = value);
}

int MPI_Type_set_attr(MPI_Datatype type, int keyval, void *value)
{
    return DURING(NEXT(MPI_Type_set_attr)(type, keyval, value), .caller = SET,
                  .marked = !is_derived(type));
}

int MPI_Type_delete_attr(MPI_Datatype type, int keyval)
{
    return DURING(NEXT(MPI_Type_delete_attr)(type, keyval), .caller = DELETE,
                  .marked = !is_derived(type));
}

int MPI_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag)
{
    if (!flag)
        return NEXT(MPI_Win_get_attr)(win, keyval, value, flag);
    int before = *flag, error = NEXT(MPI_Win_get_attr)(win, keyval, value, flag);
    if (error == MPI_SUCCESS && !*flag &&
        FAULT("win_miss_leaves_flag", "MPI_Win_get_attr does not write flag if it finds nothing"))
        *flag = before;
    return error;
}

int MPI_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag)
{
    static int initial = MPI_ERR_LASTCODE;
    int error = NEXT(MPI_Comm_get_attr)(comm, keyval, value, flag);
    if (error == MPI_SUCCESS && keyval == MPI_LASTUSEDCODE && *flag && **(int **)value > initial &&
        FAULT("lastusedcode_stale", "MPI_Comm_get_attr gives MPI_ERR_LASTCODE for MPI_LASTUSEDCODE "
                                    "also after error classes were added"))
        *(int **)value = &initial;
    return error;
}

static void inherit(MPI_Comm parent, MPI_Comm child, const struct key *key)
{
    void *copied;
    int found, wanted = 0;
    struct callback call = {.key = key,
                            .comm = parent,
                            .keyval = key->keyval,
                            .extra = key->extra,
                            .copied = &copied,
                            .flag = &wanted};
    PMPI_Comm_get_attr(parent, key->keyval, &call.value, &found);
    if (found &&
        FAULT("create_group_of_all_copies",
              "MPI_Comm_create_group copies attributes if the group is that of the parent") &&
        run_copy(&call) == MPI_SUCCESS && wanted)
        PMPI_Comm_set_attr(child, key->keyval, copied);
}

int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made)
{
    int relation, error = NEXT(MPI_Comm_create_group)(comm, group, tag, made);
    if (error != MPI_SUCCESS || *made == MPI_COMM_NULL)
        return error;
    PMPI_Comm_compare(comm, *made, &relation);
    if (relation == MPI_CONGRUENT)
        for (const struct key *key = readable_keys(); key; key = key->next)
            if (key->object == COMM && key->copy && key->keyval != MPI_KEYVAL_INVALID)
                inherit(comm, *made, key);
    return error;
}
