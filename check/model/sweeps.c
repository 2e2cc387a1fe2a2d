/* A sweep holds every allowed pair and no forbidden row, in far fewer rows than the product. */
#include "mpitest.h"

enum { AXES = 5, MOST = 9, PRODUCT = 4 * 9 * 1 * 3 * 7 };
static const int sizes[AXES] = {4, 9, 1, 3, 7};
static const char rule[] = "mtest_sweep.h";

typedef bool Pairs[AXES][MOST][AXES][MOST];

/* Forbids one pair, and allows one value in a single row only. */
static bool is_allowed(const int *row, void *context)
{
    (void)context;
    if (row[4] == 6)
        return row[0] == 3 && row[1] == 8 && row[3] == 2;
    return row[0] != 1 || row[3] != 0;
}

static void mark(Pairs pairs, const int *row)
{
    for (int a = 0; a < AXES; a++)
        for (int b = 0; b < AXES; b++)
            pairs[a][row[a]][b][row[b]] = true;
}

static void check_sweep(int stream, MTestAllowed *allowed)
{
    Pairs wanted = {0}, got = {0};
    int rows = 0;
    for (int i = 0; i < PRODUCT; i++) {
        int row[AXES];
        for (int axis = 0, rest = i; axis < AXES; rest /= sizes[axis++])
            row[axis] = rest % sizes[axis];
        if (!allowed || allowed(row, NULL))
            mark(wanted, row);
    }
    MTestSweep sweep = MTest_Sweep(stream, AXES, sizes, allowed, NULL);
    for (; MTest_SweepNext(&sweep); rows++) {
        MTEST_CHECK(!allowed || allowed(sweep.row, NULL), rule);
        mark(got, sweep.row);
    }
    MTEST_CHECK(memcmp(got, wanted, sizeof got) == 0, rule);
    MTEST_CHECK(rows < 2 * 9 * 7, rule);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (MTest_Case("free"))
        for (int stream = 0; stream < 20; stream++)
            check_sweep(stream, NULL);
    if (MTest_Case("with forbidden rows"))
        for (int stream = 0; stream < 20; stream++)
            check_sweep(stream, is_allowed);
    return MTest_Done();
}
