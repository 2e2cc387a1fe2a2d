/* Start-up, finalize and environment: a sample of the bugs that libraries ship, written without
 * sight of the tests. */
#include "key.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_bool finalizing, has_session;

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    if (!argv && FAULT("init_thread_reads_null_argv", "MPI_Init_thread crashes if argv is null"))
        raise(SIGSEGV);
    return NEXT(MPI_Init_thread)(argc, argv, required, provided);
}

#ifdef HAVE_MPI_SESSION_INIT
int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    int error = NEXT(MPI_Session_init)(info, handler, session);
    if (error == MPI_SUCCESS)
        has_session = true;
    return error;
}
#endif

int MPI_Initialized(int *flag)
{
    int error = NEXT(MPI_Initialized)(flag);
    if (error != MPI_SUCCESS)
        return error;
    if (!*flag && has_session &&
        FAULT("session_counts_as_init",
              "MPI_Initialized is true after MPI_Session_init, without MPI_Init"))
        *flag = 1;
    if (finalizing &&
        FAULT("uninitialized_while_finalizing", "MPI_Initialized is false while MPI_Finalize runs"))
        *flag = 0;
    return error;
}

int MPI_Query_thread(int *provided)
{
    int error = NEXT(MPI_Query_thread)(provided);
    if (error == MPI_SUCCESS && *provided == MPI_THREAD_SERIALIZED &&
        FAULT("query_lowers_serialized",
              "MPI_Query_thread gives MPI_THREAD_FUNNELED if MPI_THREAD_SERIALIZED was provided"))
        *provided = MPI_THREAD_FUNNELED;
    return error;
}

int MPI_Is_thread_main(int *flag)
{
    int error = NEXT(MPI_Is_thread_main)(flag);
    bool is_first = syscall(SYS_gettid) == getpid();
    if (error == MPI_SUCCESS && (*flag != 0) != is_first &&
        FAULT("main_is_first_thread",
              "MPI_Is_thread_main names the process's first thread, whichever initialized MPI"))
        *flag = is_first;
    return error;
}

int MPI_Get_library_version(char *version, int *length)
{
    int error = NEXT(MPI_Get_library_version)(version, length);
    if (error == MPI_SUCCESS &&
        FAULT("library_version_counts_null",
              "the length from MPI_Get_library_version counts the null character"))
        ++*length;
    return error;
}

int on_copy(struct callback *call)
{
    return run_copy(call);
}

int on_delete(struct callback *call)
{
    /* What a callback deletes on its own is not the work of MPI_Finalize. */
    static _Thread_local int depth;
    if (finalizing && depth == 0 && call->comm == MPI_COMM_SELF && call->key->freed &&
        FAULT("finalize_skips_freed_keys",
              "MPI_Finalize runs no delete callback on MPI_COMM_SELF for a key that was freed"))
        return MPI_SUCCESS;
    depth++;
    int error = run_delete(call);
    depth--;
    return error;
}

static bool is_on_self(const struct key *key)
{
    void *value;
    int found = 0;
    if (key->object == COMM && !key->freed && key->keyval != MPI_KEYVAL_INVALID)
        PMPI_Comm_get_attr(MPI_COMM_SELF, key->keyval, &value, &found);
    return found;
}

int MPI_Finalize(void)
{
    int attributes = 0;
    for (const struct key *key = readable_keys(); key; key = key->next)
        attributes += is_on_self(key);
    finalizing = true;
    if (attributes > 1 &&
        FAULT("finalize_orders_by_key", "MPI_Finalize deletes the attributes of MPI_COMM_SELF by "
                                        "newest live key first, whatever order they were set in"))
        for (const struct key *key = readable_keys(); key; key = key->next)
            if (is_on_self(key))
                PMPI_Comm_delete_attr(MPI_COMM_SELF, key->keyval);
    int error = NEXT(MPI_Finalize)();
    finalizing = false;
    return error;
}
