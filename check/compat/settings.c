/* The environment variables. They are read once, so each row runs in a child of its own. */
#include "capture.h"

static const char rule[] = "MPICH's mpitest.h: variables";

static bool fake_start;

/* Lets a child show the level that MTest_Init asks for, without starting MPI. */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    if (!fake_start)
        return PMPI_Init_thread(argc, argv, required, provided);
    printf("%s", required == MPI_THREAD_SINGLE       ? "single"
                 : required == MPI_THREAD_FUNNELED   ? "funneled"
                 : required == MPI_THREAD_SERIALIZED ? "serialized"
                                                     : "multiple");
    return MPI_SUCCESS;
}

static void set_only(const char *assignments)
{
    const char *const variables[] = {"MPITEST_VERBOSE",
                                     "MPITEST_DEBUG",
                                     "MPITEST_STRESS",
                                     "MPITEST_RETURN_WITH_CODE",
                                     "MTEST_THREADLEVEL_DEFAULT",
                                     "MPITEST_THREADLEVEL_DEFAULT"};
    for (size_t i = 0; i < MTEST_COUNT(variables); i++)
        unsetenv(variables[i]);
    int count;
    char **list = MTestParseStringList(assignments, &count);
    for (int i = 0; i < count; i++)
        putenv(list[i]);
}

static int start(const char *assignments)
{
    set_only(assignments);
    fake_start = true;
    MTest_Init(NULL, NULL);
    return 0;
}

static int show(const char *assignments)
{
    int debug = -1, verbose = -1;
    set_only(assignments);
    MTestGetDbgInfo(&debug, &verbose);
    printf("%d %d %d:", debug, verbose, MTestGetStressLevel());
    for (int level = 0; level < 4; level++)
        MTestPrintfMsg(level, " %d", level);
    return 0;
}

static int return_value(const char *assignments)
{
    set_only(assignments);
    return 10 * MTestReturnValue(0) + MTestReturnValue(256);
}

static int give_up(const char *message)
{
    MTestError(message);
    return 0;
}

static const struct {
    int (*function)(const char *);
    const char *argument;
    Ending ending;
} rows[] = {
    {start, "", {0, "single", ""}},
    {start, "MTEST_THREADLEVEL_DEFAULT=", {0, "single", ""}},
    {start, "MPITEST_THREADLEVEL_DEFAULT=MULTIPLE", {0, "multiple", ""}},
    {start, "MTEST_THREADLEVEL_DEFAULT=serialized", {0, "serialized", ""}},
    {start,
     "MTEST_THREADLEVEL_DEFAULT=funneled,MPITEST_THREADLEVEL_DEFAULT=multiple",
     {0, "funneled", ""}},
    {start, "MTEST_THREADLEVEL_DEFAULT=Single", {1, "", "Unrecognized thread level Single\n"}},
    {start, "MTEST_THREADLEVEL_DEFAULT=SINGLES", {1, "", "Unrecognized thread level SINGLES\n"}},
    {start, "MPITEST_VERBOSE=2x", {0, "single", "Warning: 2x not valid for MPITEST_VERBOSE\n"}},
    {show, "", {0, "0 0 0:", ""}},
    {show, "MPITEST_DEBUG=,MPITEST_VERBOSE=0", {0, "1 0 0:", ""}},
    {show, "MPITEST_STRESS=0,MPITEST_VERBOSE=2", {0, "0 2 1: 0 1 2", ""}},
    {show, "MPITEST_VERBOSE=0x10", {0, "0 16 0: 0 1 2 3", ""}},
    {show, "MPITEST_VERBOSE=-1", {0, "0 0 0:", "Warning: -1 not valid for MPITEST_VERBOSE\n"}},
    {return_value, "", {1, "", ""}},
    {return_value, "MPITEST_RETURN_WITH_CODE=YES", {1, "", ""}},
    {return_value, "MPITEST_RETURN_WITH_CODE=true", {1, "", ""}},
    {return_value, "MPITEST_RETURN_WITH_CODE=no", {0, "", ""}},
    {return_value, "MPITEST_RETURN_WITH_CODE=FALSE", {0, "", ""}},
    {return_value,
     "MPITEST_RETURN_WITH_CODE=No",
     {1, "", "Warning: No not valid for MPITEST_RETURN_WITH_CODE\n"}},
    {give_up, "100% wrong", {1, "", "100% wrong\n"}},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; i < MTEST_COUNT(rows); i++)
        check_child(rows[i].function, rows[i].argument, rows[i].ending, rule);
    MTest_Init(&argc, &argv);
    if (MTest_Case("MPI is already up")) {
        int provided = -7;
        MTest_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
        MTEST_CHECK_INT(provided, -7, rule);
    }
    return MTest_Done();
}
