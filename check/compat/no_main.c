/* A test without main. With -errors=N -last it returns N, which must become the exit status. */
#include "capture.h"

static const char rule[] = "MPICH's mpitest.h: tests without main";

static Capture out;
static char verdict[40];

/* Runs within MPI_Finalize, after main has printed the verdict. */
static int check_verdict(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    MTEST_CHECK_STR(end_capture(&out), verdict, rule);
    /* A driver fails any test that shows "Found N errors", whatever status it expects. */
    if (!strstr(verdict, "Found"))
        fputs(out.text, stdout);
    return MPI_SUCCESS;
}

int run(const char *arg)
{
    MTestArgList *list = MTestArgListCreate_arg(arg);
    int key, errors = MTestArgListGetInt_with_default(list, "errors", 0);
    char joined[40] = "";
    MTestArgListDestroy(list);
    if (errors > 0)
        snprintf(joined, sizeof joined, "-errors=%d -last", errors);
    MTEST_CHECK_STR(arg, joined, rule);

    if (MTest_Rank() == 0 && errors > 0)
        snprintf(verdict, sizeof verdict, "Found %d errors\n", errors * MTest_Size());
    else if (MTest_Rank() == 0)
        strcpy(verdict, "No Errors\n");
    MTEST_CALL(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, check_verdict, &key, NULL));
    MTEST_CALL(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
    MTEST_CALL(MPI_Comm_free_keyval(&key));
    begin_capture(&out, STDOUT_FILENO);
    return errors;
}
