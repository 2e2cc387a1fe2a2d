/* The start-up and environment faults of the second mixed batch. */
#include "fault.h"

#include <pthread.h>

/* While it is set, the thread's calls come from delete callbacks. */
static _Thread_local bool finalizing;
static _Thread_local bool has_finalized;

int MPI_Finalize(void)
{
    finalizing = true;
    int error = NEXT(MPI_Finalize)();
    finalizing = false;
    has_finalized = true;
    return error;
}

static bool contexts_are_gone(void)
{
    return finalizing && FAULT("no_new_comm_in_finalize",
                               "MPI_Comm_dup and MPI_Comm_split fail in MPI_COMM_SELF's callbacks");
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *dup)
{
    if (!contexts_are_gone())
        return NEXT(MPI_Comm_dup)(comm, dup);
    *dup = MPI_COMM_NULL;
    return MPI_ERR_OTHER;
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *part)
{
    if (!contexts_are_gone())
        return NEXT(MPI_Comm_split)(comm, color, key, part);
    *part = MPI_COMM_NULL;
    return MPI_ERR_OTHER;
}

#ifdef HAVE_MPI_SESSION_INIT
static atomic_bool ended_session;

int MPI_Session_finalize(MPI_Session *session)
{
    int error = NEXT(MPI_Session_finalize)(session);
    ended_session = true;
    return error;
}
#endif

int MPI_Finalized(int *flag)
{
    int error = NEXT(MPI_Finalized)(flag);
    if (*flag && !has_finalized &&
        FAULT("finalized_is_per_thread", "MPI_Finalized stays false on other threads"))
        *flag = 0;
#ifdef HAVE_MPI_SESSION_INIT
    if (ended_session && !*flag &&
        FAULT("session_finalizes", "MPI_Finalized is true after MPI_Session_finalize alone"))
        *flag = 1;
#endif
    return error;
}

int MPI_Query_thread(int *provided)
{
    int error = NEXT(MPI_Query_thread)(provided);
    if (error == MPI_SUCCESS && *provided != MPI_THREAD_SINGLE && world_rank() > 0 &&
        FAULT("level_on_rank_0_only", "MPI_Query_thread says MPI_THREAD_SINGLE except on rank 0"))
        *provided = MPI_THREAD_SINGLE;
    return error;
}

double MPI_Wtime(void)
{
    static _Thread_local double origin;
    static _Thread_local bool started;
    double time = NEXT(MPI_Wtime)();
    if (!started)
        origin = time;
    started = true;
    return FAULT("wtime_origin_per_thread", "MPI_Wtime starts from 0 in each thread")
               ? time - origin
               : time;
}

int MPI_Get_library_version(char *version, int *length)
{
    int error = NEXT(MPI_Get_library_version)(version, length);
    if (error == MPI_SUCCESS && *length > 255 && before_init() &&
        FAULT("early_version_length_capped",
              "before MPI_Init, the length of the library's version is at most 255"))
        *length = 255;
    return error;
}

static bool on_other_thread(void)
{
    int is_main = 1;
    if (!before_init() && !after_finalize())
        PMPI_Is_thread_main(&is_main);
    return !is_main;
}

int MPI_Abort(MPI_Comm comm, int code)
{
    if (on_other_thread() &&
        FAULT("abort_ends_thread",
              "on another thread than the main one, MPI_Abort ends only that thread"))
        pthread_exit(NULL);
    return NEXT(MPI_Abort)(comm, code);
}

#ifdef HAVE_MPI_INFO_CREATE_ENV
int MPI_Info_create_env(int argc, char *argv[], MPI_Info *info)
{
    if (!before_init() && !after_finalize() &&
        FAULT("create_env_is_env",
              "while MPI runs, MPI_Info_create_env returns MPI_INFO_ENV itself")) {
        *info = MPI_INFO_ENV;
        return MPI_SUCCESS;
    }
    return NEXT(MPI_Info_create_env)(argc, argv, info);
}
#endif

#if MPI_VERSION >= 4
int MPI_Info_get_string(MPI_Info info, const char *key, int *length, char *value, int *flag)
{
    int error = NEXT(MPI_Info_get_string)(info, key, length, value, flag);
    if (error == MPI_SUCCESS && *flag && after_finalize() &&
        FAULT("late_info_length_short",
              "after MPI_Finalize, MPI_Info_get_string does not count the null"))
        --*length;
    return error;
}
#endif
