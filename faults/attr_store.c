/* Attributes that are stored or looked up wrongly, the predefined ones among them. */
#include "fault.h"

#include <limits.h>

static void *low_half(void *value)
{
    return (void *)((uintptr_t)value & UINT32_MAX); // NOLINT(performance-no-int-to-ptr)
}

static void answer(void *value, int number)
{
    static _Thread_local int storage;
    storage = number;
    *(int **)value = &storage;
}

static void spoil_predefined(int key, void *value)
{
    if (key == MPI_TAG_UB) {
        int bound = **(int **)value;
        if (FAULT("tag_ub_small", "MPI_TAG_UB is 32766"))
            answer(value, 32766);
        if (bound < INT_MAX && FAULT("tag_ub_unusable", "MPI_TAG_UB is one above the largest tag"))
            answer(value, bound + 1);
        if (world_rank() == 1 && FAULT("tag_ub_differs", "MPI_TAG_UB is smaller on rank 1"))
            answer(value, bound - 1);
    }
    if (key == MPI_IO && FAULT("io_no_rank", "MPI_IO is the size of MPI_COMM_WORLD"))
        answer(value, world_size());
    if (key == MPI_WTIME_IS_GLOBAL &&
        FAULT("wtime_is_global_not_boolean", "MPI_WTIME_IS_GLOBAL is -1"))
        answer(value, -1);
    if (key == MPI_LASTUSEDCODE &&
        FAULT("lastusedcode_small", "MPI_LASTUSEDCODE is below MPI_ERR_LASTCODE"))
        answer(value, MPI_ERR_LASTCODE - 1);
}

int MPI_Comm_get_attr(MPI_Comm comm, int key, void *value, int *flag)
{
    int error = NEXT(MPI_Comm_get_attr)(comm, key, value, flag);
    if (error != MPI_SUCCESS)
        return error;
    if (*flag && comm == MPI_COMM_WORLD)
        spoil_predefined(key, value);
    if (*flag && !*(void **)value &&
        FAULT("comm_null_is_absent", "MPI_Comm_get_attr reports an attribute of value 0 as absent"))
        *flag = 0;
    if (!*flag && comm == MPI_COMM_SELF &&
        FAULT("self_falls_back_to_world", "MPI_COMM_SELF shows the attributes of MPI_COMM_WORLD"))
        return PMPI_Comm_get_attr(MPI_COMM_WORLD, key, value, flag);
    return error;
}

int MPI_Attr_get(MPI_Comm comm, int key, void *value, int *flag)
{
    int error = NEXT(MPI_Attr_get)(comm, key, value, flag);
    if (error == MPI_SUCCESS && key == MPI_TAG_UB &&
        FAULT("mpi1_tag_ub_absent", "MPI_Attr_get does not find MPI_TAG_UB"))
        *flag = 0;
    return error;
}

int MPI_Attr_put(MPI_Comm comm, int key, void *value)
{
    if (value != low_half(value) && FAULT("mpi1_put_truncates", "MPI_Attr_put keeps 32 bits"))
        value = low_half(value);
    return NEXT(MPI_Attr_put)(comm, key, value);
}

int MPI_Type_set_attr(MPI_Datatype type, int key, void *value)
{
    if (type_combiner(type) == MPI_COMBINER_NAMED &&
        FAULT("predefined_type_set_ignored", "MPI_Type_set_attr does nothing on a named type"))
        return MPI_SUCCESS;
    return NEXT(MPI_Type_set_attr)(type, key, value);
}

int MPI_Win_set_attr(MPI_Win win, int key, void *value)
{
    if (value != low_half(value) && FAULT("win_set_truncates", "MPI_Win_set_attr keeps 32 bits"))
        value = low_half(value);
    return NEXT(MPI_Win_set_attr)(win, key, value);
}

int MPI_Comm_delete_attr(MPI_Comm comm, int key)
{
    int error = NEXT(MPI_Comm_delete_attr)(comm, key), found = 0;
    void *value;
    if (error == MPI_SUCCESS && comm != MPI_COMM_WORLD && world_size() > 0)
        PMPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &found);
    if (found && FAULT("delete_reaches_world", "MPI_Comm_delete_attr also deletes the key's "
                                               "attribute on MPI_COMM_WORLD"))
        PMPI_Comm_delete_attr(MPI_COMM_WORLD, key);
    return error;
}

int MPI_Comm_free_keyval(int *key)
{
    void *value;
    int found = 0;
    if (*key != MPI_KEYVAL_INVALID && world_size() > 0)
        PMPI_Comm_get_attr(MPI_COMM_SELF, *key, &value, &found);
    if (found && FAULT("free_keyval_deletes", "MPI_Comm_free_keyval deletes the key's attribute "
                                              "on MPI_COMM_SELF at once"))
        PMPI_Comm_delete_attr(MPI_COMM_SELF, *key);
    return NEXT(MPI_Comm_free_keyval)(key);
}

int MPI_Type_create_keyval(MPI_Type_copy_attr_function *copy, MPI_Type_delete_attr_function *delete,
                           int *key, void *extra)
{
    static _Thread_local int created, previous;
    int error = NEXT(MPI_Type_create_keyval)(copy, delete, key, extra);
    if (++created == 65 && FAULT("type_key_repeats", "the 65th datatype key equals the 64th"))
        *key = previous;
    previous = *key;
    return error;
}
