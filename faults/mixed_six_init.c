/* The start-up and environment faults of the sixth mixed batch. */
#include "key.h"

#include <sys/syscall.h>
#include <unistd.h>

/* While it is set, the thread's calls come from delete callbacks. */
static _Thread_local bool finalizing;

/* The last value that left MPI_COMM_SELF before MPI_Finalize. */
static _Thread_local struct callback removed;

int on_copy(struct callback *call)
{
    return run_copy(call);
}

int on_delete(struct callback *call)
{
    int error = run_delete(call);
    if (!finalizing && error == MPI_SUCCESS && call->comm == MPI_COMM_SELF)
        removed = *call;
    return error;
}

int MPI_Finalize(void)
{
    finalizing = true;
    if (removed.key && FAULT("finalize_deletes_again",
                             "MPI_Finalize runs the callback of a value that has already left "
                             "MPI_COMM_SELF"))
        run_delete(&removed);
    int error = NEXT(MPI_Finalize)();
    finalizing = false;
    return error;
}

int MPI_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag)
{
    int error = NEXT(MPI_Comm_get_attr)(comm, keyval, value, flag);
    if (finalizing && error == MPI_SUCCESS && comm == MPI_COMM_WORLD && *flag &&
        FAULT("world_emptied_first",
              "MPI_COMM_WORLD has no attributes in MPI_COMM_SELF's callbacks"))
        *flag = 0;
    return error;
}

int MPI_Initialized(int *flag)
{
    static atomic_bool was_false;
    int error = NEXT(MPI_Initialized)(flag);
    if (!*flag)
        was_false = true;
    else if (was_false && FAULT("initialized_keeps_first_answer",
                                "once it has been false, MPI_Initialized stays false"))
        *flag = 0;
    return error;
}

int MPI_Is_thread_main(int *flag)
{
    int error = NEXT(MPI_Is_thread_main)(flag);
    if (error == MPI_SUCCESS && !*flag && syscall(SYS_gettid) == getpid() &&
        FAULT("first_thread_is_main",
              "the first thread of the process is main, though another one started MPI"))
        *flag = 1;
    return error;
}

int MPI_Get_version(int *version, int *subversion)
{
    int error = NEXT(MPI_Get_version)(version, subversion);
    if (after_finalize() &&
        FAULT("late_version_swapped", "after MPI_Finalize, version and subversion change places")) {
        int major = *version;
        *version = *subversion;
        *subversion = major;
    }
    return error;
}

double MPI_Wtime(void)
{
    double time = NEXT(MPI_Wtime)();
    if (FAULT("wtime_drops_seconds", "MPI_Wtime gives only the fraction of the current second"))
        return time - (double)(long long)time;
    return time;
}

static bool returns_errors(MPI_Comm comm)
{
    MPI_Errhandler handler;
    if (comm == MPI_COMM_NULL || before_init() || after_finalize() ||
        PMPI_Comm_get_errhandler(comm, &handler) != MPI_SUCCESS)
        return false;
    bool returns = handler == MPI_ERRORS_RETURN;
    PMPI_Errhandler_free(&handler);
    return returns;
}

int MPI_Abort(MPI_Comm comm, int code)
{
    if (returns_errors(comm) &&
        FAULT("abort_obeys_handler", "MPI_Abort returns on a communicator with MPI_ERRORS_RETURN"))
        return MPI_ERR_OTHER;
    return NEXT(MPI_Abort)(comm, code);
}

#if MPI_VERSION >= 4
int MPI_Info_get_nthkey(MPI_Info info, int n, char *key)
{
    if (n > 0 && before_init() &&
        FAULT("early_nthkey_is_first", "before MPI_Init, MPI_Info_get_nthkey always gives key 0"))
        n = 0;
    return NEXT(MPI_Info_get_nthkey)(info, n, key);
}
#endif
