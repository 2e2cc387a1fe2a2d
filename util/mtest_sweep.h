/* Sweeps whose full product is too big: every pair of values instead. Part of mpitest.h.
 *
 *     const int sizes[] = {[MODE] = 4, [FORM] = 3, [COUNT] = 9};
 *     MTestSweep sweep = MTest_Sweep(1, MTEST_COUNT(sizes), sizes, NULL, NULL);
 *     while (MTest_SweepNext(&sweep))
 *         send(sweep.row[MODE], sweep.row[FORM], sweep.row[COUNT]);
 */
#ifndef MTEST_SWEEP_H
#define MTEST_SWEEP_H

#ifdef __cplusplus
extern "C" {
#endif

enum { MTEST_MAX_AXES = 16 };

/* Whether a row is a correct program. It must answer alike on every rank. */
typedef bool MTestAllowed(const int *row, void *context);

typedef struct {
    int row[MTEST_MAX_AXES]; /* a value from 0 to size - 1 for each axis; the rest is private */
    int axes, sizes[MTEST_MAX_AXES], starts[MTEST_MAX_AXES], values;
    bool *covered;
    MTestAllowed *allowed;
    void *context;
    MTestRandom random;
} MTestSweep;

/* Rows over two or more axes. Each pair of values that some allowed row holds is in one of them;
 * the seed and `stream` choose the rest, alike on every rank. `allowed` may be NULL. */
MTestSweep MTest_Sweep(uint64_t stream, int axes, const int *sizes, MTestAllowed *allowed,
                       void *context);

/* Sets `row`. After the last one it frees the sweep and returns false, so run it to the end. */
bool MTest_SweepNext(MTestSweep *sweep);

#ifdef __cplusplus
}
#endif

#endif
