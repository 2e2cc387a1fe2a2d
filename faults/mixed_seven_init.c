/* The start-up and environment faults of the seventh mixed batch. */
#include "key.h"

/* While it is set, the thread's calls come from delete callbacks. */
static _Thread_local bool finalizing;

static atomic_bool has_buffer, started_tools;

int on_copy(struct callback *call)
{
    return run_copy(call);
}

int on_delete(struct callback *call)
{
    static _Thread_local bool freed_own_key;
    if (!finalizing || call->comm != MPI_COMM_SELF)
        return run_delete(call);
    if (freed_own_key && FAULT("finalize_stops_at_freed_key",
                               "MPI_Finalize runs no callback after one that frees its own key"))
        return MPI_SUCCESS;
    bool was_freed = call->key->freed;
    int error = run_delete(call);
    freed_own_key |= !was_freed && call->key->freed;
    return error;
}

int MPI_Buffer_attach(void *buffer, int size)
{
    has_buffer = true;
    return NEXT(MPI_Buffer_attach)(buffer, size);
}

int MPI_Buffer_detach(void *buffer, int *size)
{
    has_buffer = false;
    return NEXT(MPI_Buffer_detach)(buffer, size);
}

int MPI_Finalize(void)
{
    finalizing = true;
    int error = NEXT(MPI_Finalize)();
    finalizing = false;
    if (has_buffer &&
        FAULT("finalize_refuses_buffer", "MPI_Finalize returns an error if a buffer is attached"))
        return MPI_ERR_BUFFER;
    return error;
}

int MPI_Is_thread_main(int *flag)
{
    int error = NEXT(MPI_Is_thread_main)(flag);
    if (finalizing && error == MPI_SUCCESS && *flag &&
        FAULT("no_main_in_finalize", "MPI_Is_thread_main is false in MPI_COMM_SELF's callbacks"))
        *flag = 0;
    return error;
}

static atomic_int tools_level;

int MPI_T_init_thread(int required, int *provided)
{
    int error = NEXT(MPI_T_init_thread)(required, provided);
    if (error == MPI_SUCCESS) {
        tools_level = *provided;
        started_tools = true;
    }
    return error;
}

int MPI_Query_thread(int *provided)
{
    int error = NEXT(MPI_Query_thread)(provided);
    if (error == MPI_SUCCESS && started_tools && *provided != tools_level &&
        FAULT("tools_set_thread_level", "MPI_Query_thread gives the level of MPI_T_init_thread"))
        *provided = tools_level;
    return error;
}

double MPI_Wtick(void)
{
    double tick = NEXT(MPI_Wtick)();
    if (tick < 0.01 &&
        FAULT("wtick_of_other_clock", "MPI_Wtick is 0.01 s, though MPI_Wtime moves in finer steps"))
        return 0.01;
    return tick;
}

#if MPI_VERSION >= 4
/* The object that this thread last filled before MPI_Init, until it is freed. */
static _Thread_local struct {
    bool valid;
    MPI_Info info;
} early;

int MPI_Info_set(MPI_Info info, const char *key, const char *value)
{
    int error = NEXT(MPI_Info_set)(info, key, value);
    if (error == MPI_SUCCESS && before_init()) {
        early.valid = true;
        early.info = info;
    }
    return error;
}

int MPI_Info_free(MPI_Info *info)
{
    early.valid &= *info != early.info;
    return NEXT(MPI_Info_free)(info);
}

static int after_start(int error)
{
    char key[MPI_MAX_INFO_KEY + 1];
    int keys = 0;
    if (error == MPI_SUCCESS && early.valid &&
        FAULT("init_empties_info", "an info object filled before MPI starts is empty afterwards"))
        PMPI_Info_get_nkeys(early.info, &keys);
    while (keys-- > 0) {
        PMPI_Info_get_nthkey(early.info, 0, key);
        PMPI_Info_delete(early.info, key);
    }
    return error;
}

int MPI_Init(int *argc, char ***argv)
{
    return after_start(NEXT(MPI_Init)(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return after_start(NEXT(MPI_Init_thread)(argc, argv, required, provided));
}

int MPI_Info_get_string(MPI_Info info, const char *key, int *length, char *value, int *flag)
{
    int error = NEXT(MPI_Info_get_string)(info, key, length, value, flag);
    if (error == MPI_SUCCESS && !*flag && before_init() &&
        FAULT("early_missing_key_found",
              "before MPI_Init, MPI_Info_get_string reports a missing key as present"))
        *flag = 1;
    return error;
}

int MPI_Error_string(int code, char *text, int *length)
{
    int error = NEXT(MPI_Error_string)(code, text, length);
    if (error == MPI_SUCCESS && after_finalize() &&
        FAULT("late_error_string_counts_null",
              "after MPI_Finalize, the length from MPI_Error_string counts the null"))
        ++*length;
    return error;
}
#endif
