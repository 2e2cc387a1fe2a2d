/* The start-up and environment faults of the tenth mixed batch. */
#include "key.h"

#include <sched.h>

static atomic_bool finalizing, tools_started;
static atomic_int sessions;
static _Thread_local int deleting;

int on_copy(struct callback *call)
{
    return run_copy(call);
}

int on_delete(struct callback *call)
{
    deleting++;
    if (finalizing && deleting == 1 && call->comm == MPI_COMM_SELF &&
        FAULT("finalize_runs_twice", "MPI_Finalize runs each callback of MPI_COMM_SELF twice"))
        run_delete(call);
    int error = run_delete(call);
    deleting--;
    return error;
}

int MPI_Finalize(void)
{
    finalizing = true;
    int error = NEXT(MPI_Finalize)();
    finalizing = false;
    return error;
}

static bool is_gone(MPI_Win win)
{
    if (!finalizing || deleting == 0 || win == MPI_WIN_NULL ||
        !FAULT("no_windows_in_finalize",
               "fences, locks and MPI_Win_free fail in MPI_COMM_SELF's callbacks"))
        return false;
    PMPI_Win_call_errhandler(win, MPI_ERR_WIN);
    return true;
}

int MPI_Win_fence(int assertion, MPI_Win win)
{
    return is_gone(win) ? MPI_ERR_WIN : NEXT(MPI_Win_fence)(assertion, win);
}

int MPI_Win_lock(int type, int rank, int assertion, MPI_Win win)
{
    return is_gone(win) ? MPI_ERR_WIN : NEXT(MPI_Win_lock)(type, rank, assertion, win);
}

int MPI_Win_free(MPI_Win *win)
{
    return win && is_gone(*win) ? MPI_ERR_WIN : NEXT(MPI_Win_free)(win);
}

static bool refuses_init(void)
{
    return sessions > 0 && FAULT("init_refused_in_session",
                                 "MPI_Init and MPI_Init_thread fail if a session is open");
}

int MPI_Init(int *argc, char ***argv)
{
    return refuses_init() ? MPI_ERR_OTHER : NEXT(MPI_Init)(argc, argv);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return refuses_init() ? MPI_ERR_OTHER : NEXT(MPI_Init_thread)(argc, argv, required, provided);
}

int MPI_T_init_thread(int required, int *provided)
{
    tools_started = true;
    return NEXT(MPI_T_init_thread)(required, provided);
}

int MPI_Initialized(int *flag)
{
    int error = NEXT(MPI_Initialized)(flag);
    if (error == MPI_SUCCESS && !*flag && tools_started &&
        FAULT("tools_initialize", "MPI_Initialized is true after MPI_T_init_thread alone"))
        *flag = 1;
    return error;
}

double MPI_Wtime(void)
{
    double time = NEXT(MPI_Wtime)(), seconds = (double)(long long)time;
    if (FAULT("wtime_fraction_too_small", "MPI_Wtime takes its microseconds for nanoseconds"))
        return seconds + (time - seconds) / 1000;
    return time;
}

int MPI_Get_library_version(char *version, int *length)
{
    static atomic_int threads, inside;
    static _Thread_local bool counted;
    if (!counted)
        threads++;
    counted = true;
    int error = NEXT(MPI_Get_library_version)(version, length);
    if (error == MPI_SUCCESS && threads > 1 &&
        FAULT("library_version_not_thread_safe",
              "MPI_Get_library_version gives half of the text while another thread is in it")) {
        if (inside++ > 0)
            version[*length / 2] = '\0';
        sched_yield();
        inside--;
    }
    return error;
}

#if MPI_VERSION >= 4
int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    int error = NEXT(MPI_Session_init)(info, handler, session);
    sessions += error == MPI_SUCCESS;
    return error;
}

int MPI_Session_finalize(MPI_Session *session)
{
    int error = NEXT(MPI_Session_finalize)(session);
    sessions -= error == MPI_SUCCESS;
    return error;
}

/* Whether the first key that begins with `key` is a longer one. */
static bool finds_longer(MPI_Info info, const char *key, char longer[MPI_MAX_INFO_KEY + 1])
{
    int count = 0;
    PMPI_Info_get_nkeys(info, &count);
    for (int i = 0; i < count; i++) {
        PMPI_Info_get_nthkey(info, i, longer);
        if (strncmp(longer, key, strlen(key)) == 0)
            return strcmp(longer, key) != 0;
    }
    return false;
}

int MPI_Info_get_string(MPI_Info info, const char *key, int *length, char *value, int *flag)
{
    char longer[MPI_MAX_INFO_KEY + 1];
    int room = length ? *length : -1;
    if (info != MPI_INFO_NULL && key && after_finalize() && finds_longer(info, key, longer) &&
        FAULT("late_key_matches_prefix",
              "after MPI_Finalize, MPI_Info_get_string takes a key that begins with the one given"))
        key = longer;
    int error = NEXT(MPI_Info_get_string)(info, key, length, value, flag);
    if (error == MPI_SUCCESS && *flag && room == 0 && value && before_init() &&
        FAULT("early_query_writes_value",
              "before MPI_Init, MPI_Info_get_string stores a null in a buffer of length 0"))
        value[0] = '\0';
    return error;
}

int MPI_Info_create_env(int argc, char *argv[], MPI_Info *info)
{
    int error = NEXT(MPI_Info_create_env)(argc, argv, info);
    if (error == MPI_SUCCESS && argc > 2 && argv &&
        FAULT("env_argv_drops_last", "MPI_Info_create_env leaves the last argument out of argv")) {
        char line[MPI_MAX_INFO_VAL] = "";
        for (int i = 1; i < argc - 1; i++) {
            size_t used = strlen(line);
            snprintf(line + used, sizeof line - used, "%s%s", i > 1 ? " " : "", argv[i]);
        }
        PMPI_Info_set(*info, "argv", line);
    }
    return error;
}
#endif
