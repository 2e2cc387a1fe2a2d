/* The start-up and environment faults of the ninth mixed batch. */
#include "key.h"

static atomic_bool finalizing, clock_read;

/* The address of `me` in the thread that last opened a session while MPI was running. */
static _Thread_local char me;
static char *_Atomic session_thread;

static _Thread_local int deleting;

int on_copy(struct callback *call)
{
    return run_copy(call);
}

int on_delete(struct callback *call)
{
    deleting++;
    int error = run_delete(call);
    deleting--;
    return error;
}

static bool in_final_callback(void)
{
    return finalizing && deleting > 0;
}

int MPI_Finalize(void)
{
    finalizing = true;
    int error = NEXT(MPI_Finalize)();
    finalizing = false;
    return error;
}

int MPI_Abort(MPI_Comm comm, int code)
{
    if (in_final_callback() &&
        FAULT("abort_in_finalize_returns", "MPI_Abort returns in MPI_COMM_SELF's callbacks"))
        return MPI_SUCCESS;
    return NEXT(MPI_Abort)(comm, code);
}

int MPI_Buffer_detach(void *buffer, int *size)
{
    int error = NEXT(MPI_Buffer_detach)(buffer, size);
    if (error == MPI_SUCCESS && in_final_callback() && *size > 0 &&
        FAULT("buffer_gone_in_finalize",
              "MPI_Buffer_detach finds no buffer in MPI_COMM_SELF's callbacks")) {
        *(void **)buffer = NULL;
        *size = 0;
    }
    return error;
}

int MPI_Comm_get_parent(MPI_Comm *parent)
{
    MPI_Comm found;
    if (!parent)
        return NEXT(MPI_Comm_get_parent)(parent);
    int error = NEXT(MPI_Comm_get_parent)(&found);
    if (error == MPI_SUCCESS && found == MPI_COMM_NULL &&
        FAULT("parent_unset", "MPI_Comm_get_parent writes nothing unless the process was spawned"))
        return error;
    if (error == MPI_SUCCESS)
        *parent = found;
    return error;
}

int MPI_Is_thread_main(int *flag)
{
    int error = NEXT(MPI_Is_thread_main)(flag);
    const char *opener = session_thread;
    if (error == MPI_SUCCESS && opener && (*flag != 0) != (opener == &me) &&
        FAULT("session_takes_main", "the thread that opens a session becomes the main thread"))
        *flag = opener == &me;
    return error;
}

double MPI_Wtime(void)
{
    const double period = 0x1p32 * 1e-9;
    static _Atomic double origin;
    double time = NEXT(MPI_Wtime)();
    if (!clock_read) {
        origin = time;
        clock_read = true;
    }
    double elapsed = time - origin;
    if (elapsed >= period &&
        FAULT("wtime_wraps", "MPI_Wtime keeps 32 bits of the nanoseconds since its first call"))
        time -= period * (double)(long)(elapsed / period);
    return time;
}

double MPI_Wtick(void)
{
    if (!clock_read && FAULT("wtick_needs_wtime", "MPI_Wtick is -1 until MPI_Wtime is called"))
        return -1;
    return NEXT(MPI_Wtick)();
}

#if MPI_VERSION >= 4
int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    int error = NEXT(MPI_Session_init)(info, handler, session);
    if (error == MPI_SUCCESS && world_size() > 0)
        session_thread = &me;
    return error;
}

int MPI_Session_finalize(MPI_Session *session)
{
    for (const struct key *key = finalizing ? NULL : readable_keys(); key; key = key->next) {
        void *value;
        int found = 0;
        if (key->object == COMM && key->keyval != MPI_KEYVAL_INVALID && world_size() > 0)
            PMPI_Comm_get_attr(MPI_COMM_SELF, key->keyval, &value, &found);
        if (found && FAULT("session_empties_self",
                           "MPI_Session_finalize deletes the attributes of MPI_COMM_SELF"))
            PMPI_Comm_delete_attr(MPI_COMM_SELF, key->keyval);
    }
    return NEXT(MPI_Session_finalize)(session);
}

int MPI_Info_get_string(MPI_Info info, const char *key, int *length, char *value, int *flag)
{
    int room = length ? *length : 0;
    int error = NEXT(MPI_Info_get_string)(info, key, length, value, flag);
    if (error == MPI_SUCCESS && *flag && length && room > 0 && *length > room && before_init() &&
        FAULT("early_cut_value_unterminated",
              "before MPI_Init, MPI_Info_get_string stores no null after a value that it cuts")) {
        int size = *length;
        char *whole = allocate(size);
        PMPI_Info_get_string(info, key, &size, whole, flag);
        memcpy(value, whole, room);
        free(whole);
    }
    return error;
}

int MPI_Info_dup(MPI_Info info, MPI_Info *dup)
{
    int count = 0, error = NEXT(MPI_Info_dup)(info, dup);
    if (error == MPI_SUCCESS && after_finalize())
        PMPI_Info_get_nkeys(info, &count);
    if (count < 2 ||
        !FAULT("late_dup_reverses", "after MPI_Finalize, MPI_Info_dup reverses the order of keys"))
        return error;
    while (count-- > 0) {
        char key[MPI_MAX_INFO_KEY + 1], value[MPI_MAX_INFO_VAL + 1];
        int size = sizeof value, found;
        PMPI_Info_get_nthkey(info, count, key);
        PMPI_Info_get_string(info, key, &size, value, &found);
        PMPI_Info_delete(*dup, key);
        PMPI_Info_set(*dup, key, value);
    }
    return error;
}
#endif
