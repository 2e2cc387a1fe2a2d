/* Wrong answers about the state of MPI, its threads and its version, and aborts that go wrong. */
#include "fault.h"

#include <sys/syscall.h>
#include <unistd.h>

static bool plain_init;
static int required_level = MPI_THREAD_SINGLE;

static bool on_first_thread(void)
{
    return syscall(SYS_gettid) == getpid();
}

int MPI_Init(int *argc, char ***argv)
{
    if (!argc && FAULT("init_refuses_null", "MPI_Init fails on null arguments"))
        return MPI_ERR_ARG;
    plain_init = true;
    return NEXT(MPI_Init)(argc, argv);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    if (!argc && FAULT("init_thread_refuses_null", "MPI_Init_thread fails on null arguments"))
        return MPI_ERR_ARG;
    required_level = required;
    int error = NEXT(MPI_Init_thread)(argc, argv, required, provided);
    if (required == MPI_THREAD_FUNNELED &&
        FAULT("funneled_provides_no_level", "asked for MPI_THREAD_FUNNELED, MPI_Init_thread "
                                            "provides a value that is no level"))
        *provided = MPI_THREAD_MULTIPLE + 1;
    return error;
}

int MPI_Query_thread(int *provided)
{
    int error = NEXT(MPI_Query_thread)(provided);
    if (required_level == MPI_THREAD_SERIALIZED &&
        FAULT("serialized_queried_as_multiple", "MPI_Query_thread reports MPI_THREAD_SERIALIZED "
                                                "as MPI_THREAD_MULTIPLE"))
        *provided = MPI_THREAD_MULTIPLE;
    if (!on_first_thread() &&
        FAULT("level_is_per_thread", "MPI_Query_thread says MPI_THREAD_SINGLE on other threads"))
        *provided = MPI_THREAD_SINGLE;
    if (plain_init && FAULT("level_unset_by_init", "after MPI_Init, MPI_Query_thread says -1"))
        *provided = -1;
    return error;
}

int MPI_Is_thread_main(int *flag)
{
    int error = NEXT(MPI_Is_thread_main)(flag);
    if (!*flag && required_level == MPI_THREAD_SERIALIZED &&
        FAULT("all_main_when_serialized", "under MPI_THREAD_SERIALIZED every thread is main"))
        *flag = 1;
    if (!*flag && FAULT("all_threads_main", "every thread is the main thread"))
        *flag = 1;
    if (*flag && !on_first_thread() &&
        FAULT("main_is_first_thread", "a later thread that started MPI is not the main thread"))
        *flag = 0;
    if (plain_init && FAULT("no_main_after_init", "after MPI_Init no thread is the main thread"))
        *flag = 0;
    return error;
}

int MPI_Initialized(int *flag)
{
    int error = NEXT(MPI_Initialized)(flag);
    if (after_finalize() &&
        FAULT("uninitialized_again", "MPI_Initialized is false after MPI_Finalize"))
        *flag = 0;
    if (*flag && !on_first_thread() &&
        FAULT("initialized_is_per_thread", "MPI_Initialized is false on other threads"))
        *flag = 0;
    if (*flag && plain_init &&
        FAULT("initialized_needs_init_thread", "MPI_Initialized is false after plain MPI_Init"))
        *flag = 0;
    return error;
}

int MPI_Finalized(int *flag)
{
    int error = NEXT(MPI_Finalized)(flag);
    if (before_init() && FAULT("finalized_before_init", "MPI_Finalized is true before MPI_Init"))
        *flag = 1;
    if (*flag && world_rank() > 0 &&
        FAULT("finalized_on_rank_0_only", "MPI_Finalized stays false except on rank 0"))
        *flag = 0;
    return error;
}

int MPI_Finalize(void)
{
    world_rank(); /* Learn it while that is possible. */
    return NEXT(MPI_Finalize)();
}

int MPI_Get_version(int *version, int *subversion)
{
    int error = NEXT(MPI_Get_version)(version, subversion);
    if (before_init() && FAULT("version_unset_before_init", "the version is 0 before MPI_Init"))
        *version = 0;
    if (after_finalize() &&
        FAULT("version_fails_after_finalize", "MPI_Get_version fails after MPI_Finalize"))
        return MPI_ERR_OTHER;
    return error;
}

int MPI_Get_library_version(char *version, int *length)
{
    int error = NEXT(MPI_Get_library_version)(version, length);
    if (after_finalize() &&
        FAULT("library_version_lost", "the library's version is empty after MPI_Finalize")) {
        version[0] = '\0';
        *length = 0;
    }
    if (FAULT("library_version_overruns",
              "MPI_Get_library_version writes one byte past its buffer"))
        version[MPI_MAX_LIBRARY_VERSION_STRING] = '\0';
    return error;
}

int MPI_Get_processor_name(char *name, int *length)
{
    int error = NEXT(MPI_Get_processor_name)(name, length);
    if (FAULT("processor_name_overruns", "MPI_Get_processor_name writes one byte past its buffer"))
        name[MPI_MAX_PROCESSOR_NAME] = '\0';
    return error;
}

int MPI_Abort(MPI_Comm comm, int code)
{
    if (comm != MPI_COMM_WORLD &&
        FAULT("abort_needs_world", "MPI_Abort returns unless it is given MPI_COMM_WORLD"))
        return MPI_SUCCESS;
    if (world_rank() > 0 && FAULT("abort_needs_rank_0", "MPI_Abort returns except on rank 0"))
        return MPI_SUCCESS;
    if (code != 1 && FAULT("abort_code_is_1", "MPI_Abort always exits with status 1"))
        code = 1;
    return NEXT(MPI_Abort)(comm, code);
}
