/* The start-up and environment faults of the first mixed batch. */
#include "fault.h"

#include <time.h>

/* While it is set, the thread's calls come from delete callbacks. */
static _Thread_local bool finalizing;

int MPI_Finalize(void)
{
    finalizing = true;
    int error = NEXT(MPI_Finalize)();
    finalizing = false;
    return error;
}

static bool collectives_are_gone(void)
{
    return finalizing &&
           FAULT("no_collectives_in_finalize",
                 "barriers, broadcasts and reductions fail in MPI_COMM_SELF's callbacks");
}

int MPI_Barrier(MPI_Comm comm)
{
    return collectives_are_gone() ? MPI_ERR_OTHER : NEXT(MPI_Barrier)(comm);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    return collectives_are_gone() ? MPI_ERR_OTHER
                                  : NEXT(MPI_Bcast)(buffer, count, type, root, comm);
}

int MPI_Reduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, int root,
               MPI_Comm comm)
{
    return collectives_are_gone() ? MPI_ERR_OTHER
                                  : NEXT(MPI_Reduce)(in, out, count, type, op, root, comm);
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    return collectives_are_gone() ? MPI_ERR_OTHER
                                  : NEXT(MPI_Allreduce)(in, out, count, type, op, comm);
}

#ifdef HAVE_MPI_SESSION_INIT
static atomic_bool had_session;

int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    had_session = true;
    return NEXT(MPI_Session_init)(info, handler, session);
}
#endif

int MPI_Initialized(int *flag)
{
    int error = NEXT(MPI_Initialized)(flag);
    if (finalizing &&
        FAULT("uninitialized_in_callback", "MPI_Initialized is false in MPI_COMM_SELF's callbacks"))
        *flag = 0;
#ifdef HAVE_MPI_SESSION_INIT
    if (had_session && !*flag &&
        FAULT("session_initializes", "MPI_Initialized is true after MPI_Session_init alone"))
        *flag = 1;
#endif
    return error;
}

int MPI_Is_thread_main(int *flag)
{
    static atomic_bool other_has_asked;
    int error = NEXT(MPI_Is_thread_main)(flag);
    if (error != MPI_SUCCESS)
        return error;
    if (!*flag)
        other_has_asked = true;
    else if (other_has_asked &&
             FAULT("main_forgotten",
                   "the main thread is no longer main once another thread has asked"))
        *flag = 0;
    return error;
}

double MPI_Wtime(void)
{
    if (FAULT("wtime_is_cpu_time", "MPI_Wtime counts the processor time of the process"))
        return (double)clock() / CLOCKS_PER_SEC;
    return NEXT(MPI_Wtime)();
}

int MPI_Get_processor_name(char *name, int *length)
{
    static atomic_bool asked;
    int error = NEXT(MPI_Get_processor_name)(name, length);
    if (error == MPI_SUCCESS && atomic_exchange(&asked, true) &&
        FAULT("cached_name_has_no_length",
              "from its second call on, MPI_Get_processor_name gives length 0"))
        *length = 0;
    return error;
}

int MPI_Abort(MPI_Comm comm, int code)
{
    if (code == 0 && FAULT("abort_0_returns", "MPI_Abort returns if the error code is 0"))
        return MPI_SUCCESS;
    return NEXT(MPI_Abort)(comm, code);
}

int MPI_Info_get_nkeys(MPI_Info info, int *count)
{
    int error = NEXT(MPI_Info_get_nkeys)(info, count);
    if (error == MPI_SUCCESS && info == MPI_INFO_ENV &&
        FAULT("env_counts_unset_key", "MPI_INFO_ENV counts one key more than it has"))
        ++*count;
    return error;
}

#if MPI_VERSION >= 4
int MPI_Info_set(MPI_Info info, const char *key, const char *value)
{
    int length = 0, found = 0;
    char none[1];
    if (before_init())
        PMPI_Info_get_string(info, key, &length, none, &found);
    if (found &&
        FAULT("early_info_keeps_value", "before MPI_Init, MPI_Info_set does not replace a value"))
        return MPI_SUCCESS;
    return NEXT(MPI_Info_set)(info, key, value);
}
#endif
