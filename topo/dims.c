/* MPI_Dims_create. "As close to each other as possible" has several readings, so a result fails
 * only if plainly moving one prime factor would bring the extremes closer. */
#include "grids.h"

#include <limits.h>

static const char balanced[] = "MPI-5.0 8.5.2: the dimensions are as close as possible";

static int least_factor(int number)
{
    for (int factor = 2; factor <= number / factor; factor++)
        if (number % factor == 0)
            return factor;
    return number;
}

/* `given` has 0 for the dimensions to be set. Returns the result. */
static Grid check_dims(int nodes, Grid given)
{
    static const char rule[] = "MPI-5.0 8.5.2: the free dimensions, in falling order, complete "
                               "the grid, and the others stay";
    int *dims = input_ints(given.dims, given.ndims), largest = 0, smallest = INT_MAX;
    Grid got = given;
    double product = 1;
    MTEST_CALL(MPI_Dims_create(nodes, given.ndims, dims));
    memcpy(got.dims, dims, given.ndims * sizeof *dims);
    MTest_Detail("%d nodes as %s", nodes, grid_text(&got));
    MTEST_FREE_BUFFER(dims, rule);
    for (int i = 0; i < given.ndims; i++) {
        product *= got.dims[i];
        if (given.dims[i] != 0) {
            MTEST_CHECK_INT(got.dims[i], given.dims[i], rule);
        } else if (MTEST_CHECK_RANGE(got.dims[i], 1, smallest, rule)) {
            smallest = got.dims[i];
            largest = largest ? largest : smallest;
        }
    }
    MTEST_CHECK_DOUBLE(product, nodes, rule);
    if (largest > 1 && smallest < largest / least_factor(largest))
        MTEST_FAIL(balanced, "a factor of %d could move from %d to %d", least_factor(largest),
                   largest, smallest);
    return got;
}

static void all_free(int ndims)
{
    static const int large[] = {4096,  5040,  10007,   2 * 9973,   30030,
                                65536, 65537, 1000000, 997 * 1009, 1048575};
    for (int nodes = 1; nodes <= 1100; nodes++)
        check_dims(nodes, (Grid){.ndims = ndims});
    for (size_t i = 0; i < MTEST_COUNT(large); i++)
        check_dims(large[i], (Grid){.ndims = ndims});
}

static void some_fixed(int ndims)
{
    MTestRandom random = MTest_Random(ndims);
    for (unsigned fixed = 1; fixed < 1U << ndims; fixed++)
        for (int round = 0; round < 40; round++) {
            const int nodes = MTest_RandomInt(&random, 1, 24) * MTest_RandomInt(&random, 1, 24);
            Grid grid = random_grid(nodes, ndims, 0, &random);
            for (int i = 0; i < ndims; i++)
                grid.dims[i] *= fixed >> i & 1;
            check_dims(nodes, grid);
        }
}

static void powers(int ndims)
{
    for (int side = 1; side <= 12; side++) {
        Grid cube = {.ndims = ndims};
        for (int i = 0; i < ndims; i++)
            cube.dims[i] = side;
        const Grid got = check_dims(grid_size(&cube), (Grid){.ndims = ndims});
        CHECK_INTS(got.dims, cube.dims, ndims, balanced);
    }
}

static void closest_pair(void)
{
    for (int nodes = 1; nodes <= 200; nodes++) {
        const Grid got = check_dims(nodes, (Grid){.ndims = 2});
        for (int side = got.dims[1] + 1; side > 0 && side * side <= nodes; side++)
            if (nodes % side == 0)
                MTEST_ADVISE(balanced, "%d x %d is closer", nodes / side, side);
    }
}

int main(int argc, char **argv)
{
    static const int huge[] = {1 << 30, 1162261467, INT_MAX - 1, 46337 * 46337, INT_MAX};
    MTest_Init(&argc, &argv);
    for (int ndims = 1; ndims <= MAX_DIMS; ndims++) {
        if (MTest_Case("%d dimensions, all free", ndims)) {
            all_free(ndims);
            powers(ndims);
        }
        if (MTest_Case("%d dimensions, some fixed", ndims))
            some_fixed(ndims);
    }
    if (MTest_Case("the closest pair"))
        closest_pair();
    for (size_t i = 0; i < MTEST_COUNT(huge); i++)
        if (MTest_Case("%d nodes", huge[i]))
            for (int ndims = 1; ndims <= 3; ndims++)
                check_dims(huge[i], (Grid){.ndims = ndims});
    if (MTest_Case("no dimensions")) {
        if (MTest_Claims(4, 0))
            check_dims(1, (Grid){0});
        else
            MTest_Skip("this rule came with MPI 4.0");
    }
    return MTest_Done();
}
