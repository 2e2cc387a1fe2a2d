/* What the library prints while MPI runs, and its small queries. */
#include "capture.h"

#include <fnmatch.h>

static const char rule[] = "MPICH's mpitest.h: messages";

static void check_errors(void)
{
    Capture out;
    char expected[100];
    int error_class, code;
    MTEST_CALL(MPI_Add_error_class(&error_class));
    MTEST_CALL(MPI_Add_error_code(error_class, &code));
    MTEST_CALL(MPI_Add_error_string(code, "ours"));
    begin_capture(&out, STDOUT_FILENO);
    MTestPrintError(code);
    MTestPrintErrorMsg("50%", code);
    snprintf(expected, sizeof expected, "Error class %d (ours)\n50%%: Error class %d (ours)\n",
             error_class, error_class);
    MTEST_CHECK_STR(end_capture(&out), expected, rule);
}

static void check_status(void)
{
    Capture out;
    MPI_Status status;
    MPI_Datatype pair;
    int sent[4] = {0}, received[4];
    MTEST_CALL(MPI_Type_contiguous(2, MPI_INT, &pair));
    MTEST_CALL(
        MPI_Sendrecv(sent, 4, MPI_INT, 0, 7, received, 4, MPI_INT, 0, 7, MPI_COMM_SELF, &status));
    MTEST_CHECK(MTestIsBasicDtype(MPI_DOUBLE_INT) && !MTestIsBasicDtype(pair), rule);

    begin_capture(&out, STDOUT_FILENO);
    int right = MTestCheckStatus(&status, MPI_INT, 4, 0, 7, true);
    int unasked = MTestCheckStatus(&status, pair, 9, MPI_ANY_SOURCE, MPI_ANY_TAG, true);
    int quiet = MTestCheckStatus(&status, MPI_INT, 4, 1, 8, false);
    int loud = MTestCheckStatus(&status, MPI_INT, 5, 1, 8, true);
    MTEST_CHECK_STR(end_capture(&out),
                    "Status expect count 5, got 4\nStatus expect source 1, got 0\n"
                    "Status expect tag 8, got 7\n",
                    rule);
    MTEST_CHECK(right == 0 && unasked == 0 && quiet == 2 && loud == 3, rule);
    MTEST_CALL(MPI_Type_free(&pair));
}

/* The library's query of the universe size comes here. 0 stands for an unset attribute. */
static int universe;

int MPI_Comm_get_attr(MPI_Comm comm, int key, void *value, int *found)
{
    if (key != MPI_UNIVERSE_SIZE)
        return PMPI_Comm_get_attr(comm, key, value, found);
    *(int **)value = &universe;
    *found = universe != 0;
    return universe < 0 ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static void check_spawn_possible(void)
{
    const struct {
        int universe, answer, failures;
    } rows[] = {{MTest_Size() + 1, 1, 0}, {MTest_Size(), 0, 0}, {0, -1, 0}, {-1, -1, 1}};
    for (size_t i = 0; i < MTEST_COUNT(rows); i++) {
        int answer = 7;
        universe = rows[i].universe;
        MTEST_CHECK_INT(MTestSpawnPossible(&answer), rows[i].failures, rule);
        MTEST_CHECK_INT(answer, rows[i].answer, rule);
    }
}

/* `faults` is MPITEST_RUSAGE_PF; null also leaves MPITEST_RUSAGE unset. */
static void check_verdict(int errors, const char *faults, const char *verdict, bool figures)
{
    Capture out;
    char pattern[400];
    snprintf(pattern, sizeof pattern, "%s%s", MTest_Rank() == 0 ? verdict : "",
             !figures ? ""
                      : "RUSAGE: max resident set = [1-9]*KB\n"
                        "RUSAGE: page faults = [1-9]* : [0-9]*\n"
                        "RUSAGE: memory in text/data/stack = [0-9]* : [0-9]* : [0-9]*\n"
                        "RUSAGE: I/O in and out = [0-9]* : [0-9]*\n"
                        "RUSAGE: context switch = [0-9]* : [0-9]*\n");
    if (faults) {
        setenv("MPITEST_RUSAGE", "", 1);
        setenv("MPITEST_RUSAGE_PF", faults, 1);
    }
    begin_capture(&out, STDOUT_FILENO);
    MTest_Finalize(errors);
    if (fnmatch(pattern, end_capture(&out), 0) != 0)
        MTEST_FAIL(rule, "expected \"%s\", got \"%s\"", pattern, out.text);
    unsetenv("MPITEST_RUSAGE");
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (MTest_Case("error codes"))
        check_errors();
    if (MTest_Case("status"))
        check_status();
    if (MTest_Case("spawn possible"))
        check_spawn_possible();
    if (MTest_Case("verdicts")) {
        check_verdict(MTest_Rank() == MTest_Size() - 1 ? 3 : 0, NULL, " Found 3 errors\n", false);
        check_verdict(0, "0", " No Errors\n", true);
        check_verdict(0, "1", " No Errors\n", true);
        check_verdict(0, "2000000000", " No Errors\n", false);
    }
    return MTest_Done();
}
