/* The sequence of windows. */
#include "mpitest.h"

static const char rule[] = "MPICH's mpitest.h: windows";

static const char *const names[] = {"active-window", "passive-window", "active-all-different-win",
                                    "active-nolocks-all-different-win"};

static void check_window(MPI_Win win, int step)
{
    MPI_Aint *size, expected_size = step < 2 ? 1024 : 64 * MTest_Rank();
    unsigned char *base;
    int *unit, found;
    MTEST_CALL(MPI_Win_get_attr(win, MPI_WIN_BASE, &base, &found));
    MTEST_CALL(MPI_Win_get_attr(win, MPI_WIN_SIZE, &size, &found));
    MTEST_CALL(MPI_Win_get_attr(win, MPI_WIN_DISP_UNIT, &unit, &found));
    MTEST_CHECK_INT(*size, expected_size, rule);
    MTEST_CHECK_INT(*unit, 1, rule);
    if (MTEST_CHECK_INT(base != NULL, expected_size > 0, rule) && base)
        MTest_Poison(base, (size_t)expected_size);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (int pass = 0; pass < 2; pass++) {
        MPI_Win wins[MTEST_COUNT(names)], none;
        for (int step = 0; step < (int)MTEST_COUNT(names); step++) {
            MTEST_CHECK_INT(MTestGetWin(&wins[step], pass), step + 1, rule);
            MTEST_CHECK_STR(MTestGetWinName(), names[step], rule);
            check_window(wins[step], step);
        }
        MTEST_CHECK_INT(MTestGetWin(&none, pass), 0, rule);
        for (size_t step = 0; step < MTEST_COUNT(names); step++) {
            MTestFreeWin(&wins[step]);
            MTEST_CHECK(wins[step] == MPI_WIN_NULL, rule);
        }
    }
    return MTest_Done();
}
