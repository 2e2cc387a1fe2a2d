/* MPICH's messages, and the settings that tests can ask for. */
#include "hooks.h"
#include "internal.h"

#include <stdarg.h>

static void print_error(const char *message, const char *separator, int code)
{
    char meaning[MPI_MAX_ERROR_STRING] = "";
    int error_class = code, length;
    MPI_Error_class(code, &error_class);
    MPI_Error_string(code, meaning, &length);
    printf("%s%sError class %d (%s)\n", message, separator, error_class, meaning);
    fflush(stdout);
}

void MTestPrintError(int code)
{
    print_error("", "", code);
}

void MTestPrintErrorMsg(const char message[], int code)
{
    print_error(message, ": ", code);
}

void mtest_print_if_error(int code)
{
    if (code != MPI_SUCCESS)
        MTestPrintError(code);
}

void MTestPrintfMsg(int level, const char format[], ...)
{
    int verbose = mtest_settings()->verbose;
    if (verbose == 0 || verbose < level)
        return;
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    fflush(stdout);
}

void MTestError(const char message[])
{
    fprintf(stderr, "%s\n", message);
    mtest_abort();
}

void MTestGetDbgInfo(int *debug, int *verbose)
{
    *debug = mtest_settings()->debug;
    *verbose = mtest_settings()->verbose;
}

int MTestGetStressLevel(void)
{
    return getenv("MPITEST_STRESS") != NULL;
}

void MTestSleep(int seconds)
{
    unsigned left = seconds > 0 ? (unsigned)seconds : 0;
    while (left > 0)
        left = sleep(left);
}
