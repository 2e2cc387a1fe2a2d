/* Copy and delete callbacks that are skipped, repeated, misinformed or not listened to. */
#include "key.h"

enum cause { OTHER, DUP, DUP_INFO, IDUP, IDUP_INFO, SET, DELETE, FREE, DISCONNECT };

/* The program's call that the callbacks are running for. */
static _Thread_local struct context {
    enum cause cause;
    void *new_value;
    bool dynamic, shared; /* the window being freed */
    int callbacks;
} now;

static bool copy_is_skipped(const struct callback *call)
{
    const struct key *key = call->key;
    return (now.cause == IDUP && FAULT("idup_copies_nothing", "MPI_Comm_idup runs no callback")) ||
           (now.cause == DUP_INFO &&
            FAULT("dup_with_info_copies_nothing", "MPI_Comm_dup_with_info runs no callback")) ||
#ifdef HAVE_MPI_COMM_IDUP_WITH_INFO
           (now.cause == IDUP_INFO &&
            FAULT("idup_with_info_copies_nothing", "MPI_Comm_idup_with_info runs no callback")) ||
#endif
           (is_intercomm(call->comm) &&
            FAULT("intercomm_not_copied",
                  "a duplicate of an intercommunicator inherits nothing")) ||
           (key->object == TYPE && type_combiner(call->type) == MPI_COMBINER_NAMED &&
            FAULT("predefined_type_not_copied", "a duplicate of a named type inherits nothing")) ||
           (key->freed && key->object == COMM &&
            FAULT("freed_key_not_copied", "a communicator's attribute is not copied once its key "
                                          "is freed")) ||
           (!call->value && FAULT("null_not_copied", "an attribute of value 0 is not copied")) ||
           (now.callbacks > 16 &&
            FAULT("copies_only_16", "a duplicate inherits at most 16 attributes"));
}

int on_copy(struct callback *call)
{
    const struct key *key = call->key;
    if (now.cause == OTHER)
        return run_copy(call);
    now.callbacks++;
    if (copy_is_skipped(call)) {
        *call->flag = 0;
        return MPI_SUCCESS;
    }
    if (now.cause == IDUP && call->comm != MPI_COMM_WORLD &&
        FAULT("idup_copy_gets_world",
              "in MPI_Comm_idup the callback gets MPI_COMM_WORLD as oldcomm"))
        call->comm = MPI_COMM_WORLD;
    if (key->object == TYPE &&
        FAULT("type_copy_gets_null", "a datatype's copy callback gets MPI_DATATYPE_NULL"))
        call->type = MPI_DATATYPE_NULL;
    if (key->mpi1 && FAULT("mpi1_copy_gets_wrong_key", "an MPI-1 copy callback gets key + 1"))
        call->keyval++;
    if (now.cause == DUP_INFO &&
        FAULT("dup_with_info_copies_twice", "MPI_Comm_dup_with_info runs each callback twice"))
        run_copy(call);

    int error = run_copy(call);
    if (error != MPI_SUCCESS)
        return key->object == COMM &&
                       FAULT("copy_error_ignored", "duplication succeeds though a callback failed")
                   ? (*call->flag = 0, MPI_SUCCESS)
                   : error;
    if (!*call->flag && key->object == TYPE &&
        FAULT("type_refusal_ignored", "MPI_Type_dup copies though the callback's flag is false")) {
        *call->flag = 1;
        *call->copied = call->value;
    }
    if (*call->flag && *call->copied != call->value && now.cause == IDUP &&
        FAULT("idup_keeps_old_value", "MPI_Comm_idup stores the old value, not the callback's"))
        *call->copied = call->value;
    if (*call->flag && !*call->copied &&
        FAULT("copied_null_dropped", "a copy is dropped if the callback gives it the value 0"))
        *call->flag = 0;
    return error;
}

static bool delete_is_skipped(const struct callback *call)
{
    const struct key *key = call->key;
    if (now.cause == SET)
        return (key->object == WIN &&
                FAULT("win_overwrite_silent", "MPI_Win_set_attr overwrites without a callback")) ||
               (call->value == now.new_value &&
                FAULT("same_value_silent", "overwriting with the same value runs no callback"));
    if (now.cause == DISCONNECT)
        return FAULT("disconnect_silent", "MPI_Comm_disconnect runs no delete callback");
    if (now.cause == DELETE)
        return !call->value && FAULT("null_deleted_silently", "deleting a 0 runs no callback");
    return (key->freed && key->object == TYPE &&
            FAULT("freed_type_key_silent", "MPI_Type_free skips the callbacks of freed keys")) ||
           (key->freed && key->object == WIN &&
            FAULT("freed_win_key_silent", "MPI_Win_free skips the callbacks of freed keys")) ||
           (now.dynamic &&
            FAULT("dynamic_win_free_silent", "freeing a dynamic window runs no callback")) ||
           (now.callbacks > 32 && FAULT("frees_only_32", "a free runs at most 32 callbacks"));
}

int on_delete(struct callback *call)
{
    const struct key *key = call->key;
    if (now.cause == OTHER)
        return run_delete(call);
    now.callbacks++;
    if (delete_is_skipped(call))
        return MPI_SUCCESS;
    if (now.cause == SET && key->object == TYPE && call->value != now.new_value &&
        FAULT("type_overwrite_gets_new_value",
              "MPI_Type_set_attr gives the callback the new value"))
        call->value = now.new_value;
    if (now.cause == FREE && key->object == COMM &&
        FAULT("comm_free_passes_null", "MPI_Comm_free gives the callback MPI_COMM_NULL"))
        call->comm = MPI_COMM_NULL;
    if (now.cause == FREE && key->object == WIN &&
        FAULT("win_free_passes_null", "MPI_Win_free gives the callback MPI_WIN_NULL"))
        call->win = MPI_WIN_NULL;
    if (key->freed &&
        FAULT("freed_key_passed_invalid", "a freed key's delete callback gets MPI_KEYVAL_INVALID"))
        call->keyval = MPI_KEYVAL_INVALID;
    if (now.shared &&
        FAULT("shared_win_deletes_twice", "freeing a shared window runs each callback twice"))
        run_delete(call);

    int error = run_delete(call);
    if (error != MPI_SUCCESS && key->object == COMM && now.cause == DELETE &&
        FAULT("delete_error_ignored", "MPI_Comm_delete_attr succeeds though the callback failed"))
        return MPI_SUCCESS;
    if (error != MPI_SUCCESS && key->object == COMM && now.cause == SET &&
        FAULT("overwrite_error_ignored", "MPI_Comm_set_attr succeeds though the callback failed"))
        return MPI_SUCCESS;
    return error;
}

/* Callbacks may make such calls themselves, so the outer context is put back. */
#define CAUSE(function, parameters, arguments, ...)                                                \
    int function parameters                                                                        \
    {                                                                                              \
        struct context outer = now;                                                                \
        now = (struct context){__VA_ARGS__};                                                       \
        int error = NEXT(function) arguments;                                                      \
        now = outer;                                                                               \
        return error;                                                                              \
    }

// clang-format off
CAUSE(MPI_Comm_dup, (MPI_Comm comm, MPI_Comm *dup), (comm, dup), .cause = DUP)
CAUSE(MPI_Comm_dup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm *dup), (comm, info, dup),
      .cause = DUP_INFO)
CAUSE(MPI_Comm_idup, (MPI_Comm comm, MPI_Comm *dup, MPI_Request *request), (comm, dup, request),
      .cause = IDUP)
#ifdef HAVE_MPI_COMM_IDUP_WITH_INFO
CAUSE(MPI_Comm_idup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm *dup, MPI_Request *request),
      (comm, info, dup, request), .cause = IDUP_INFO)
#endif
CAUSE(MPI_Type_dup, (MPI_Datatype type, MPI_Datatype *dup), (type, dup), .cause = DUP)
CAUSE(MPI_Comm_set_attr, (MPI_Comm comm, int key, void *value), (comm, key, value),
      .cause = SET, .new_value = value)
CAUSE(MPI_Type_set_attr, (MPI_Datatype type, int key, void *value), (type, key, value),
      .cause = SET, .new_value = value)
CAUSE(MPI_Win_set_attr, (MPI_Win win, int key, void *value), (win, key, value),
      .cause = SET, .new_value = value)
CAUSE(MPI_Comm_delete_attr, (MPI_Comm comm, int key), (comm, key), .cause = DELETE)
CAUSE(MPI_Type_delete_attr, (MPI_Datatype type, int key), (type, key), .cause = DELETE)
CAUSE(MPI_Win_delete_attr, (MPI_Win win, int key), (win, key), .cause = DELETE)
CAUSE(MPI_Comm_free, (MPI_Comm *comm), (comm), .cause = FREE)
CAUSE(MPI_Comm_disconnect, (MPI_Comm *comm), (comm), .cause = DISCONNECT)
CAUSE(MPI_Type_free, (MPI_Datatype *type), (type), .cause = FREE)
CAUSE(MPI_Win_free, (MPI_Win *win), (win), .cause = FREE,
      .dynamic = win_flavor(*win) == MPI_WIN_FLAVOR_DYNAMIC,
      .shared = win_flavor(*win) == MPI_WIN_FLAVOR_SHARED)
// clang-format on
