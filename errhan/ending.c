#include "ending.h"

#include <signal.h>

static const char rule[] = "MPI-5.0 9.3: the fatal handlers abort, as MPI_Abort does";

int choose(const char *word, const char *const *names, int count, const char *usage)
{
    for (int i = 0; i < count; i++)
        if (strcmp(word, names[i]) == 0)
            return i;
    fprintf(stderr, "usage: %s communicator|window|file|session\n", usage);
    exit(2);
}

/* A crash ends the job too, and the standard does not say how it must end. */
static void report_crash(int number)
{
    MTEST_ADVISE(rule, "expected an abort, got signal %d", number);
    fflush(NULL);
    _exit(1);
}

/* Not SIGABRT: the C library's abort is one way to end a process. */
static void catch_crashes(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    struct sigaction action = {.sa_handler = report_crash, .sa_flags = SA_RESETHAND};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < MTEST_COUNT(signals); i++)
        sigaction(signals[i], &action, NULL);
}

static int raise_error(Object object)
{
#ifdef HAVE_MPI_FILE_OPEN
    char path[MTEST_PATH_SIZE];
    if (same_object(object, FILE_OBJECT(MPI_FILE_NULL)))
        return MPI_File_open(MPI_COMM_SELF, MTest_ScratchPath(path, "missing"), MPI_MODE_RDONLY,
                             MPI_INFO_NULL, &object.file);
#endif
    return call_handler(object, MPI_ERR_OTHER);
}

int expect_end(const char *way, Object object, bool everyone)
{
    const int last = MTest_Size() - 1;
    /* No other handler must be what ends the job. */
    set_handler(COMM_OBJECT(MPI_COMM_WORLD), MPI_ERRORS_RETURN);
    set_handler(COMM_OBJECT(MPI_COMM_SELF), MPI_ERRORS_RETURN);
    catch_crashes();

    if (!MTest_Case("%s: %s", way, kind_names[object.kind])) {
        free_object(object);
        return MTest_Done();
    }
    if (MTest_Rank() == last || everyone) {
        int result = raise_error(object);
        /* A library may ask the launcher to end the job, and return before that happens. */
        MTEST_ADVISE(rule, "expected the end of the process, got a return with code %d", result);
    } else {
        MPI_Recv(NULL, 0, MPI_BYTE, last, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    for (;;)
        pause();
}
