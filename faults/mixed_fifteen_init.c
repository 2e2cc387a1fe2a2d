/* A mixed sample of faults in start-up, finalization and the environment, written without sight of
 * the tests. */
#include "key.h"

#include <sys/syscall.h>
#include <unistd.h>

static atomic_int tool_level = -1;
static atomic_bool session_came_first, finalizing;

int on_copy(struct callback *call)
{
    return run_copy(call);
}

int on_delete(struct callback *call)
{
    return run_delete(call);
}

int MPI_T_init_thread(int required, int *provided)
{
    int error = NEXT(MPI_T_init_thread)(required, provided);
    if (error == MPI_SUCCESS && !before_init())
        tool_level = *provided;
    return error;
}

int MPI_Query_thread(int *provided)
{
    int error = NEXT(MPI_Query_thread)(provided);
    if (error == MPI_SUCCESS && tool_level >= 0 && tool_level != *provided &&
        FAULT("tool_level_overwrites",
              "MPI_Query_thread reports the level of a later MPI_T_init_thread"))
        *provided = tool_level;
    return error;
}

int MPI_Is_thread_main(int *flag)
{
    int error = NEXT(MPI_Is_thread_main)(flag);
    bool is_first = syscall(SYS_gettid) == getpid();
    if (error == MPI_SUCCESS && is_first != (*flag != 0) &&
        FAULT("main_is_first_thread",
              "MPI_Is_thread_main names the first thread, not the one that initialized MPI"))
        *flag = is_first;
    return error;
}

#ifdef HAVE_MPI_SESSION_INIT
int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    int error = NEXT(MPI_Session_init)(info, handler, session);
    if (error == MPI_SUCCESS && before_init())
        session_came_first = true;
    return error;
}
#endif

int MPI_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Comm_get_attr)(comm, keyval, value, flag);
    if (error == MPI_SUCCESS && session_came_first && comm == MPI_COMM_WORLD &&
        (keyval == MPI_TAG_UB || keyval == MPI_IO) &&
        FAULT("init_after_session_incomplete",
              "MPI_COMM_WORLD lacks MPI_TAG_UB and MPI_IO if a session preceded MPI_Init"))
        *flag = 0;
    return error;
}

int MPI_Initialized(int *flag)
{
    int error = NEXT(MPI_Initialized)(flag);
    if (error == MPI_SUCCESS && finalizing &&
        FAULT("uninitialized_while_finalizing",
              "MPI_Initialized is false in the callbacks that MPI_Finalize runs"))
        *flag = 0;
    return error;
}

static bool is_on_self(const struct key *key)
{
    void *value;
    int found = 0;
    if (key->object == COMM && key->delete &&key->keyval != MPI_KEYVAL_INVALID)
        PMPI_Comm_get_attr(MPI_COMM_SELF, key->keyval, &value, &found);
    return found;
}

static const struct key *newest_on_self(int below)
{
    const struct key *key = readable_keys();
    while (key && (key->serial >= below || !is_on_self(key)))
        key = key->next;
    return key;
}

int MPI_Finalize(void)
{
    finalizing = true;
    const struct key *key = newest_on_self(INT32_MAX);
    if (key && newest_on_self(key->serial) &&
        FAULT("self_deleted_by_key_age", "MPI_Finalize deletes the attributes of MPI_COMM_SELF "
                                         "newest key first, whatever order they were set in"))
        for (; key; key = newest_on_self(key->serial))
            PMPI_Comm_delete_attr(MPI_COMM_SELF, key->keyval);
    int error = NEXT(MPI_Finalize)();
    finalizing = false;
    return error;
}

int MPI_Get_library_version(char *version, int *length)
{
    int error = NEXT(MPI_Get_library_version)(version, length);
    if (error == MPI_SUCCESS &&
        FAULT("version_length_counts_null", "the length of the library version counts the null"))
        ++*length;
    return error;
}

int MPI_Get_processor_name(char *name, int *length)
{
    char whole[MPI_MAX_PROCESSOR_NAME];
    if (!name || !length ||
        !FAULT("processor_name_unterminated", "MPI_Get_processor_name stores no final null"))
        return NEXT(MPI_Get_processor_name)(name, length);
    int error = NEXT(MPI_Get_processor_name)(whole, length);
    if (error == MPI_SUCCESS)
        memcpy(name, whole, *length);
    return error;
}

int MPI_Error_class(int code, int *class)
{
    int error = NEXT(MPI_Error_class)(code, class);
    if (error == MPI_SUCCESS && code != MPI_SUCCESS && *class != MPI_ERR_UNKNOWN &&
        after_finalize() &&
        FAULT("error_classes_torn_down",
              "after MPI_Finalize, MPI_Error_class gives MPI_ERR_UNKNOWN for every error"))
        *class = MPI_ERR_UNKNOWN;
    return error;
}
