/* Greedy pairwise cover: around a pair that is still missing, the best of a few random rows. */
#include "internal.h"

enum { CANDIDATES = 12 };

typedef struct {
    int axis, value;
} Choice;

MTestSweep MTest_Sweep(uint64_t stream, int axes, const int *sizes, MTestAllowed *allowed,
                       void *context)
{
    MTestSweep sweep = {.axes = axes, .allowed = allowed, .context = context};
    bool valid = axes >= 2 && axes <= MTEST_MAX_AXES;
    for (int axis = 0; valid && axis < axes; axis++) {
        valid = sizes[axis] > 0;
        sweep.sizes[axis] = sizes[axis];
        sweep.starts[axis] = sweep.values;
        sweep.values += sizes[axis];
    }
    sweep.covered = valid ? calloc((size_t)sweep.values * sweep.values, sizeof(bool)) : NULL;
    if (!sweep.covered) {
        mtest_print("a sweep needs 2 to %d axes that are not empty, and memory", MTEST_MAX_AXES);
        mtest_abort();
    }
    sweep.random = MTest_Random(stream);
    return sweep;
}

static bool *covered(const MTestSweep *sweep, Choice a, Choice b)
{
    size_t line = sweep->starts[a.axis] + a.value;
    return &sweep->covered[line * sweep->values + sweep->starts[b.axis] + b.value];
}

static int count_new_pairs(MTestSweep *sweep, const int *row, bool mark)
{
    int count = 0;
    for (int a = 0; a < sweep->axes; a++)
        for (int b = a + 1; b < sweep->axes; b++) {
            bool *pair = covered(sweep, (Choice){a, row[a]}, (Choice){b, row[b]});
            count += !*pair;
            *pair |= mark;
        }
    return count;
}

/* Counts on from a random row until one is allowed, so that false means that there is none. */
static bool draw_row(MTestSweep *sweep, Choice a, Choice b, int *row)
{
    int first[MTEST_MAX_AXES] = {0};
    for (int axis = 0; axis < sweep->axes; axis++)
        row[axis] = first[axis] = MTest_RandomInt(&sweep->random, 0, sweep->sizes[axis] - 1);
    row[a.axis] = a.value;
    row[b.axis] = b.value;
    while (sweep->allowed && !sweep->allowed(row, sweep->context)) {
        int axis = 0;
        for (; axis < sweep->axes; axis++)
            if (axis != a.axis && axis != b.axis &&
                (row[axis] = (row[axis] + 1) % sweep->sizes[axis]) != first[axis])
                break;
        if (axis == sweep->axes)
            return false;
    }
    return true;
}

static bool cover(MTestSweep *sweep, Choice a, Choice b)
{
    int row[MTEST_MAX_AXES] = {0}, best = 0;
    if (*covered(sweep, a, b))
        return false;
    for (int i = 0; i < CANDIDATES && draw_row(sweep, a, b, row); i++) {
        int gain = count_new_pairs(sweep, row, false);
        if (gain > best) {
            best = gain;
            memcpy(sweep->row, row, sizeof row);
        }
    }
    *covered(sweep, a, b) = true;
    if (best > 0)
        count_new_pairs(sweep, sweep->row, true);
    return best > 0;
}

bool MTest_SweepNext(MTestSweep *sweep)
{
    for (Choice a = {0, 0}; sweep->covered && a.axis < sweep->axes; a.axis++)
        for (Choice b = {a.axis + 1, 0}; b.axis < sweep->axes; b.axis++)
            for (a.value = 0; a.value < sweep->sizes[a.axis]; a.value++)
                for (b.value = 0; b.value < sweep->sizes[b.axis]; b.value++)
                    if (cover(sweep, a, b))
                        return true;
    free(sweep->covered);
    sweep->covered = NULL;
    return false;
}
