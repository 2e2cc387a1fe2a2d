/* Argument lists and lists separated by commas. */
#include "capture.h"

#include <signal.h>

static const char rule[] = "MPICH's mpitest.h: arguments";

static int get_absent_count(const char *words)
{
    return MTestArgListGetInt(MTestArgListCreate_arg(words), "count");
}

static void check_refusals(void)
{
    const char *const malformed[] = {"--count=1", "count=1", "-", "-=1"};
    check_child(get_absent_count, "-counts=1",
                (Ending){255, "", "Error: argument -count= has not been defined!\n"}, rule);
    for (size_t i = 0; i < MTEST_COUNT(malformed); i++) {
        char message[100];
        snprintf(message, sizeof message, "Error: argument \"%s\" is neither -key nor -key=value\n",
                 malformed[i]);
        check_child(get_absent_count, malformed[i], (Ending){128 + SIGABRT, "", message}, rule);
    }
}

static void check_list(MTestArgList *list)
{
    MTEST_CHECK_INT(MTestArgListGetInt(list, "n"), 10, rule);
    MTEST_CHECK_INT(MTestArgListGetInt(list, "flag"), 1, rule);
    MTEST_CHECK_INT(MTestArgListGetLong(list, "low"), -2000000000L, rule);
    MTEST_CHECK_STR(MTestArgListGetString(list, "pair"), "a=b", rule);
    MTEST_CHECK_STR(MTestArgListSearch(list, "empty"), "", rule);
    MTEST_CHECK_PTR(MTestArgListSearch(list, "fla"), NULL, rule);
    MTEST_CHECK_INT(MTestArgListGetInt_with_default(list, "n", 7), 10, rule);
    MTEST_CHECK_INT(MTestArgListGetInt_with_default(list, "m", 7), 7, rule);
    MTEST_CHECK_INT(MTestArgListGetLong_with_default(list, "n", 8), 10, rule);
    MTEST_CHECK_INT(MTestArgListGetLong_with_default(list, "m", 8), 8, rule);
    MTEST_CHECK_STR(MTestArgListGetString_with_default(list, "n", "d"), "010", rule);
    MTEST_CHECK_STR(MTestArgListGetString_with_default(list, "m", "d"), "d", rule);
    MTestArgListDestroy(list);
}

static void check_commas(void)
{
    int count = -1, *numbers = MTestParseIntList("1,-20,300", &count);
    if (MTEST_CHECK_INT(count, 3, rule))
        MTEST_CHECK(numbers[0] == 1 && numbers[1] == -20 && numbers[2] == 300, rule);
    free(numbers);
    char **strings = MTestParseStringList("a,MPI_INT:4+MPI_CHAR", &count);
    if (MTEST_CHECK_INT(count, 2, rule)) {
        MTEST_CHECK_STR(strings[0], "a", rule);
        MTEST_CHECK_STR(strings[1], "MPI_INT:4+MPI_CHAR", rule);
    }
    MTestFreeStringList(strings, count);
    free(MTestParseIntList("", &count));
    MTEST_CHECK_INT(count, 0, rule);
}

int main(int argc, char **argv)
{
    char *words[] = {"name", "-n=010", "-flag", "-n=2", "-low=-2000000000", "-pair=a=b", "-empty="};
    if (MTest_Case("refusals"))
        check_refusals();
    MTest_Init(&argc, &argv);
    if (MTest_Case("from argv"))
        check_list(MTestArgListCreate(MTEST_COUNT(words), words));
    if (MTest_Case("from a string"))
        check_list(
            MTestArgListCreate_arg(" -n=010\t-flag  -n=2 -low=-2000000000 -pair=a=b -empty=\n"));
    if (MTest_Case("empty")) {
        MTEST_CHECK_PTR(MTestArgListCreate(1, words), NULL, rule);
        MTEST_CHECK_PTR(MTestArgListCreate_arg(NULL), NULL, rule);
        MTEST_CHECK_PTR(MTestArgListCreate_arg(" "), NULL, rule);
        MTEST_CHECK_INT(MTestArgListGetInt_with_default(NULL, "n", 7), 7, rule);
        MTestArgListDestroy(NULL);
    }
    if (MTest_Case("commas"))
        check_commas();
    return MTest_Done();
}
