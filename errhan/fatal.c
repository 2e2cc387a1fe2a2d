/* MPI_ERRORS_ARE_FATAL and MPI_ERRORS_ABORT end the job.
 *
 * The arguments name the handler and the kind of object. A pass is a job that ends within the case
 * and without a failed check. So the case begins only when all is set up, a crash is reported as a
 * failed check, and processes that survive wait until the time limit. */
#include "objects.h"

#include <signal.h>

static const char rule[] = "MPI-5.0 9.3: the fatal handlers abort, as MPI_Abort does";

typedef enum { BY_DEFAULT, FATAL, ABORT, FAILED_OPEN, WAYS } Way;
static const char *const way_names[WAYS] = {"default", "fatal", "abort", "open"};

static int find(const char *word, const char *const *names, int count)
{
    for (int i = 0; i < count; i++)
        if (strcmp(word, names[i]) == 0)
            return i;
    fprintf(stderr, "usage: fatal default|fatal|abort|open communicator|window|file|session\n");
    exit(2);
}

static void report_crash(int number)
{
    MTEST_FAIL(rule, "expected an abort, got signal %d", number);
    _exit(0);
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

static int raise_error(Way way, Object object)
{
#ifdef HAVE_MPI_FILE_OPEN
    char path[MTEST_PATH_SIZE];
    if (way == FAILED_OPEN)
        return MPI_File_open(MPI_COMM_SELF, MTest_ScratchPath(path, "missing"), MPI_MODE_RDONLY,
                             MPI_INFO_NULL, &object.file);
#else
    (void)way;
#endif
    return call_handler(object, MPI_ERR_OTHER);
}

int main(int argc, char **argv)
{
    const Way way = argc > 1 ? find(argv[1], way_names, WAYS) : FATAL;
    const Kind kind = argc > 2 ? find(argv[2], kind_names, KINDS) : COMMUNICATOR;
    start(&argc, &argv);
    MPI_Errhandler handler = way == ABORT ? need_errors_abort() : MPI_ERRORS_ARE_FATAL;
    if (handler == MPI_ERRHANDLER_NULL || !need_kind(kind))
        return MTest_Done();

    /* The fatal handler reaches beyond the object, to all connected processes. */
    MPI_Comm parent = way == FATAL && kind == COMMUNICATOR ? MPI_COMM_SELF : MPI_COMM_WORLD;
    Object object = way == FAILED_OPEN ? FILE_OBJECT(MPI_FILE_NULL) : make_object(kind, parent);
    if (way != BY_DEFAULT) {
        attach_function(object, 0);
        set_handler(object, handler);
    }
    /* No other handler must be what ends the job. */
    set_handler(COMM_OBJECT(MPI_COMM_WORLD), MPI_ERRORS_RETURN);
    set_handler(COMM_OBJECT(MPI_COMM_SELF), MPI_ERRORS_RETURN);
    catch_crashes();

    if (!MTest_Case("%s: %s", way_names[way], kind_names[kind])) {
        free_object(object);
        return MTest_Done();
    }
    /* On a session, MPI_ERRORS_ABORT ends only the caller. */
    const int last = MTest_Size() - 1;
    if (MTest_Rank() == last || (way == ABORT && kind == SESSION)) {
        int result = raise_error(way, object);
        /* A library may ask the launcher to end the job, and return before that happens. */
        MTEST_ADVISE(rule, "expected the end of the process, got a return with code %d", result);
    } else {
        MPI_Recv(NULL, 0, MPI_BYTE, last, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    for (;;)
        pause();
}
