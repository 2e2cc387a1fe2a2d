#include "calls.h"

/* The MPI-1 calls are deprecated, and still part of the standard. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

int (*on_copy)(Handle old, int key, void *state, void *in, void **out, int *flag);
int (*on_delete)(Handle handle, int key, void *value, void *state);

Handle comm_handle(MPI_Comm comm)
{
    return (Handle){.class = COMM, .comm = comm};
}

Handle win_handle(MPI_Win win)
{
    return (Handle){.class = WINDOW, .win = win};
}

Handle type_handle(MPI_Datatype type)
{
    return (Handle){.class = DATATYPE, .type = type};
}

bool same_handle(Handle one, Handle other)
{
    if (one.class != other.class)
        return false;
    if (one.class == COMM)
        return one.comm == other.comm;
    return one.class == WINDOW ? one.win == other.win : one.type == other.type;
}

/* The two callbacks of a class. `member` is its member of Handle. */
#define DEFINE_CALLBACKS(member, Type)                                                             \
    static int member##_copied(Type old, int key, void *state, void *in, void *out, int *flag)     \
    {                                                                                              \
        return on_copy(member##_handle(old), key, state, in, out, flag);                           \
    }                                                                                              \
    static int member##_deleted(Type handle, int key, void *value, void *state)                    \
    {                                                                                              \
        return on_delete(member##_handle(handle), key, value, state);                              \
    }

/* One generation of calls. `MPI_X` is the prefix of its predefined callbacks. */
#define DEFINE_CALLS(name, member, MPI_X, create_keyval, set_attr, get_attr, delete_attr)          \
    static int name##_create_key(Copy copy, Delete delete, int *key, void *state)                  \
    {                                                                                              \
        return create_keyval(copy == DUP_FN         ? MPI_X##_DUP_FN                               \
                             : copy == NULL_COPY_FN ? MPI_X##_NULL_COPY_FN                         \
                                                    : member##_copied,                             \
                             delete == DELETE_OWN ? member##_deleted : MPI_X##_NULL_DELETE_FN,     \
                             key, state);                                                          \
    }                                                                                              \
    static int name##_set(Handle handle, int key, void *value)                                     \
    {                                                                                              \
        return set_attr(handle.member, key, value);                                                \
    }                                                                                              \
    static int name##_get(Handle handle, int key, void **value, int *flag)                         \
    {                                                                                              \
        return get_attr(handle.member, key, value, flag);                                          \
    }                                                                                              \
    static int name##_delete(Handle handle, int key)                                               \
    {                                                                                              \
        return delete_attr(handle.member, key);                                                    \
    }

DEFINE_CALLBACKS(comm, MPI_Comm)
DEFINE_CALLBACKS(win, MPI_Win)
DEFINE_CALLBACKS(type, MPI_Datatype)

DEFINE_CALLS(comm, comm, MPI_COMM, MPI_Comm_create_keyval, MPI_Comm_set_attr, MPI_Comm_get_attr,
             MPI_Comm_delete_attr)
#if !MTEST_STANDARD_ABI
DEFINE_CALLS(old, comm, MPI, MPI_Keyval_create, MPI_Attr_put, MPI_Attr_get, MPI_Attr_delete)
#endif
DEFINE_CALLS(win, win, MPI_WIN, MPI_Win_create_keyval, MPI_Win_set_attr, MPI_Win_get_attr,
             MPI_Win_delete_attr)
DEFINE_CALLS(type, type, MPI_TYPE, MPI_Type_create_keyval, MPI_Type_set_attr, MPI_Type_get_attr,
             MPI_Type_delete_attr)

const Calls comm_calls[COMM_CALLS_COUNT] = {
    {"current", comm_create_key, MPI_Comm_free_keyval, comm_set, comm_get, comm_delete},
#if !MTEST_STANDARD_ABI
    {"MPI-1", old_create_key, MPI_Keyval_free, old_set, old_get, old_delete},
    {"old-keys", old_create_key, MPI_Comm_free_keyval, comm_set, old_get, comm_delete},
    {"new-keys", comm_create_key, MPI_Keyval_free, old_set, comm_get, old_delete},
#endif
};
const Calls win_calls = {"window", win_create_key, MPI_Win_free_keyval,
                         win_set,  win_get,        win_delete};
const Calls type_calls = {"datatype", type_create_key, MPI_Type_free_keyval,
                          type_set,   type_get,        type_delete};
