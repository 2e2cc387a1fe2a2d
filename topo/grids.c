#include "grids.h"

int grid_size(const Grid *grid)
{
    int size = 1;
    for (int i = 0; i < grid->ndims; i++)
        size *= grid->dims[i];
    return size;
}

/* MPI-5.0 8.2: the numbering is row-major. */
void grid_coords(const Grid *grid, int rank, int *coords)
{
    for (int i = grid->ndims - 1; i >= 0; i--) {
        coords[i] = rank % grid->dims[i];
        rank /= grid->dims[i];
    }
}

int grid_neighbor(const Grid *grid, int rank, int direction, int displacement)
{
    int coords[MAX_DIMS] = {0}, neighbor = 0;
    grid_coords(grid, rank, coords);
    const int extent = grid->dims[direction], moved = coords[direction] + displacement;
    if (!grid->periods[direction] && (moved < 0 || moved >= extent))
        return MPI_PROC_NULL;
    coords[direction] = (moved % extent + extent) % extent;
    for (int i = 0; i < grid->ndims; i++)
        neighbor = neighbor * grid->dims[i] + coords[i];
    return neighbor;
}

Grid random_grid(int size, int ndims, unsigned periodic, MTestRandom *random)
{
    Grid grid = {.ndims = ndims};
    for (int i = 0; i < ndims; i++) {
        grid.dims[i] = 1;
        grid.periods[i] = periodic >> i & 1;
    }
    for (int factor = 2; size > 1; factor++)
        for (; size % factor == 0; size /= factor)
            grid.dims[MTest_RandomInt(random, 0, ndims - 1)] *= factor;
    return grid;
}

const char *grid_text(const Grid *grid)
{
    static char text[16 * MAX_DIMS];
    size_t length = 0;
    snprintf(text, sizeof text, "no dimensions");
    for (int i = 0; i < grid->ndims; i++)
        length += snprintf(text + length, sizeof text - length, "%s%d%s", i ? " x " : "",
                           grid->dims[i], grid->periods[i] ? "p" : "");
    return text;
}

MPI_Comm make_cartesian(MPI_Comm parent, const Grid *grid, int reorder)
{
    MPI_Comm comm = UNSET_COMM;
    int *dims = input_ints(grid->dims, grid->ndims);
    int *periods = input_ints(grid->periods, grid->ndims);
    MTEST_CALL(MPI_Cart_create(parent, grid->ndims, dims, periods, reorder, &comm));
    release_input(periods, grid->periods, grid->ndims);
    release_input(dims, grid->dims, grid->ndims);
    return comm;
}

static void release_output(int *output, const Grid *grid, int room, const char *rule)
{
    if (grid->ndims == 0)
        MTEST_CHECK_POISON(output, room * sizeof(int),
                           "MPI-5.0 8.5.5: without dimensions, the outputs stay unchanged");
    MTEST_FREE_BUFFER(output, rule);
}

static void check_get(MPI_Comm comm, const Grid *grid, int room)
{
    static const char rule[] = "MPI-5.0 8.5.5: MPI_Cart_get gives the grid and the caller's place";
    int *dims = output_ints(room), *periods = output_ints(room), *coords = output_ints(room);
    int expected[MAX_DIMS] = {0};
    for (int i = 0; i < grid->ndims; i++)
        periods[i] = !grid->periods[i];
    grid_coords(grid, rank_in(comm), expected);
    MTEST_CALL(MPI_Cart_get(comm, room, dims, periods, coords));
    CHECK_INTS(dims, grid->dims, grid->ndims, rule);
    CHECK_INTS(coords, expected, grid->ndims, rule);
    for (int i = 0; i < grid->ndims; i++)
        MTEST_CHECK_INT(!!periods[i], !!grid->periods[i], rule);
    release_output(dims, grid, room, rule);
    release_output(periods, grid, room, rule);
    release_output(coords, grid, room, rule);
}

static void check_coords(MPI_Comm comm, const Grid *grid, int rank, int room)
{
    static const char rule[] = "MPI-5.0 8.2, 8.5.5: ranks map to coordinates in row-major order";
    int *coords = output_ints(room), expected[MAX_DIMS] = {0};
    grid_coords(grid, rank, expected);
    MTEST_CALL(MPI_Cart_coords(comm, rank, room, coords));
    CHECK_INTS(coords, expected, grid->ndims, rule);
    release_output(coords, grid, room, rule);
}

/* The coordinates go `laps` times round the periodic dimensions among `directions`. */
static void check_rank(MPI_Comm comm, const Grid *grid, int rank, int laps, unsigned directions)
{
    int coords[MAX_DIMS] = {0}, got = UNSET;
    grid_coords(grid, rank, coords);
    for (int i = 0; i < grid->ndims; i++)
        if (grid->periods[i] && directions >> i & 1)
            coords[i] += laps * grid->dims[i];
    int *given = input_ints(coords, grid->ndims);
    MTEST_CALL(MPI_Cart_rank(comm, given, &got));
    release_input(given, coords, grid->ndims);
    MTEST_CHECK_INT(got, rank,
                    "MPI-5.0 8.5.5: coordinates map to ranks, and periodic ones wrap round");
}

static void check_shift(MPI_Comm comm, const Grid *grid, int direction, int displacement)
{
    const int rank = rank_in(comm);
    const int from = grid_neighbor(grid, rank, direction, -displacement);
    const int to = grid_neighbor(grid, rank, direction, displacement);
    int source = UNSET, destination = UNSET;
    MTEST_CALL(MPI_Cart_shift(comm, direction, displacement, &source, &destination));
    if (source != from || destination != to)
        MTEST_FAIL("MPI-5.0 8.5.6: a shift wraps round, or gives MPI_PROC_NULL past a border",
                   "shift by %d in direction %d: expected %d to %d, got %d to %d", displacement,
                   direction, from, to, source, destination);
}

void check_grid(MPI_Comm comm, const Grid *grid)
{
    static const int laps[] = {0, 1, -1, 2, -2, 1001, -1001};
    int ndims = UNSET;
    if (!check_topology(comm, MPI_CART))
        return;
    MTEST_CALL(MPI_Cartdim_get(comm, &ndims));
    if (!MTEST_CHECK_INT(ndims, grid->ndims, "MPI-5.0 8.5.5: MPI_Cartdim_get counts dimensions"))
        return;
    for (int room = ndims; room <= ndims + 2; room += 2) {
        check_get(comm, grid, room);
        for (int rank = 0; rank < grid_size(grid); rank++)
            check_coords(comm, grid, rank, room);
    }
    for (int rank = 0; rank < grid_size(grid); rank++)
        for (size_t i = 0; i < MTEST_COUNT(laps); i++)
            for (int direction = 0; direction <= ndims; direction++)
                check_rank(comm, grid, rank, laps[i], direction < ndims ? 1U << direction : ~0U);
    for (int direction = 0; direction < ndims; direction++)
        for (int sign = -1; sign <= 1; sign += 2) {
            for (int steps = 1; steps <= 2 * grid->dims[direction] + 1; steps++)
                check_shift(comm, grid, direction, sign * steps);
            check_shift(comm, grid, direction, sign * 100003);
        }
}
