/* The start-up and environment faults of the third mixed batch. */
#include "key.h"

/* While it is set, the thread's calls come from delete callbacks. */
static _Thread_local bool finalizing;

int MPI_Finalize(void)
{
    finalizing = true;
    int error = NEXT(MPI_Finalize)();
    finalizing = false;
    return error;
}

int on_copy(struct callback *call)
{
    return run_copy(call);
}

int on_delete(struct callback *call)
{
    static _Thread_local struct callback replaced;
    if (call->key->object != COMM || call->comm != MPI_COMM_SELF)
        return run_delete(call);
    if (!finalizing)
        replaced = *call;
    else if (replaced.key == call->key && replaced.value != call->value &&
             FAULT("finalize_passes_old_value",
                   "MPI_Finalize gives a callback the value that its attribute had before"))
        call->value = replaced.value;
    return run_delete(call);
}

int MPI_Comm_size(MPI_Comm comm, int *size)
{
    int error = NEXT(MPI_Comm_size)(comm, size);
    if (finalizing && error == MPI_SUCCESS && comm == MPI_COMM_WORLD && *size > 1 &&
        FAULT("world_shrinks_in_finalize",
              "MPI_COMM_WORLD has size 1 in MPI_COMM_SELF's callbacks"))
        *size = 1;
    return error;
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    int error = NEXT(MPI_Init_thread)(argc, argv, required, provided);
    if (error == MPI_SUCCESS && *provided == MPI_THREAD_SINGLE &&
        FAULT("single_provided_as_funneled", "MPI_Init_thread provides MPI_THREAD_FUNNELED where "
                                             "MPI_Query_thread says MPI_THREAD_SINGLE"))
        *provided = MPI_THREAD_FUNNELED;
    return error;
}

static atomic_bool asked_for_version;

int MPI_Get_library_version(char *version, int *length)
{
    asked_for_version = true;
    return NEXT(MPI_Get_library_version)(version, length);
}

int MPI_Initialized(int *flag)
{
    int error = NEXT(MPI_Initialized)(flag);
    if (asked_for_version && !*flag &&
        FAULT("version_initializes", "MPI_Initialized is true after MPI_Get_library_version alone"))
        *flag = 1;
    return error;
}

int MPI_Is_thread_main(int *flag)
{
    int level, error = NEXT(MPI_Is_thread_main)(flag);
    PMPI_Query_thread(&level);
    if (error == MPI_SUCCESS && *flag && level == MPI_THREAD_FUNNELED && world_rank() > 0 &&
        FAULT("funneled_main_on_rank_0_only",
              "under MPI_THREAD_FUNNELED only rank 0 has a main thread"))
        *flag = 0;
    return error;
}

static _Atomic double origin;

int MPI_Barrier(MPI_Comm comm)
{
    int error = NEXT(MPI_Barrier)(comm);
    if (comm == MPI_COMM_WORLD &&
        FAULT("barrier_resets_clock", "MPI_Wtime starts anew at each barrier on MPI_COMM_WORLD"))
        origin = PMPI_Wtime();
    return error;
}

double MPI_Wtime(void)
{
    return NEXT(MPI_Wtime)() - origin;
}

int MPI_Get_processor_name(char *name, int *length)
{
    int error = NEXT(MPI_Get_processor_name)(name, length);
    if (error == MPI_SUCCESS && world_rank() > 0 &&
        FAULT("name_on_rank_0_only", "the processor's name is empty except on rank 0")) {
        name[0] = '\0';
        *length = 0;
    }
    return error;
}

#if MPI_VERSION >= 4
int MPI_Info_free(MPI_Info *info)
{
    MPI_Info kept = *info;
    if (after_finalize() && FAULT("late_info_free_keeps_handle",
                                  "after MPI_Finalize, MPI_Info_free does not reset the handle"))
        info = &kept;
    return NEXT(MPI_Info_free)(info);
}
#endif
