/* Wrong timers, a wrong MPI_INFO_ENV, and calls that should always be available but are not. */
#include "fault.h"

double MPI_Wtime(void)
{
    static _Thread_local double first;
    static _Thread_local unsigned calls;
    double now = NEXT(MPI_Wtime)();
    if (calls++ == 0)
        first = now;
    if (FAULT("wtime_in_milliseconds", "MPI_Wtime counts milliseconds"))
        return now * 1000;
    if (FAULT("wtime_half_speed", "MPI_Wtime runs at half speed"))
        return now / 2;
    if (FAULT("wtime_coarse", "MPI_Wtime moves in steps of 0.1 s, whatever MPI_Wtick says"))
        return (double)(long long)(now * 10) / 10;
    if (calls % 1000 == 0 && FAULT("wtime_steps_back", "every 1000th MPI_Wtime repeats the first"))
        return first;
    return now;
}

double MPI_Wtick(void)
{
    double tick = NEXT(MPI_Wtick)();
    if (FAULT("wtick_zero", "MPI_Wtick is 0"))
        return 0;
    if (FAULT("wtick_is_frequency", "MPI_Wtick returns ticks per second"))
        return 1 / tick;
    return tick;
}

/* A value for MPI_INFO_ENV to give in place of the library's, or null. */
static const char *false_environment(MPI_Info info, const char *key)
{
    if (info != MPI_INFO_ENV)
        return NULL;
    if (strcmp(key, "maxprocs") == 0 && world_size() > 1 &&
        FAULT("env_maxprocs_is_1", "MPI_INFO_ENV gives maxprocs as 1"))
        return "1";
    if (strcmp(key, "command") == 0 &&
        FAULT("env_command_is_launcher", "MPI_INFO_ENV gives mpiexec as the command"))
        return "mpiexec";
    return NULL;
}

int MPI_Info_get(MPI_Info info, const char *key, int length, char *value, int *flag)
{
    const char *lie = false_environment(info, key);
    if (!lie)
        return NEXT(MPI_Info_get)(info, key, length, value, flag);
    snprintf(value, length + 1, "%s", lie);
    *flag = 1;
    return MPI_SUCCESS;
}

#ifdef HAVE_MPI_INFO_GET_STRING
int MPI_Info_get_string(MPI_Info info, const char *key, int *length, char *value, int *flag)
{
    const char *lie = false_environment(info, key);
    if (!lie)
        return NEXT(MPI_Info_get_string)(info, key, length, value, flag);
    *length = snprintf(value, *length, "%s", lie) + 1;
    *flag = 1;
    return MPI_SUCCESS;
}
#endif

#if MPI_VERSION >= 4
static bool outside_mpi(void)
{
    return before_init() || after_finalize();
}

int MPI_Info_dup(MPI_Info info, MPI_Info *dup)
{
    if (before_init() &&
        FAULT("info_dup_empty_before_init", "MPI_Info_dup copies no key before MPI_Init"))
        return PMPI_Info_create(dup);
    return NEXT(MPI_Info_dup)(info, dup);
}

int MPI_Info_delete(MPI_Info info, const char *key)
{
    if (after_finalize() &&
        FAULT("info_delete_idle_after_finalize", "MPI_Info_delete does nothing after MPI_Finalize"))
        return MPI_SUCCESS;
    return NEXT(MPI_Info_delete)(info, key);
}

int MPI_Error_class(int code, int *class)
{
    int error = NEXT(MPI_Error_class)(code, class);
    if (outside_mpi() && FAULT("error_class_unknown_outside",
                               "MPI_Error_class says MPI_ERR_UNKNOWN unless MPI runs"))
        *class = MPI_ERR_UNKNOWN;
    return error;
}

int MPI_Error_string(int code, char *text, int *length)
{
    int error = NEXT(MPI_Error_string)(code, text, length);
    if (outside_mpi() &&
        FAULT("error_string_length_outside", "MPI_Error_string gives length 0 unless MPI runs"))
        *length = 0;
    return error;
}
#endif
