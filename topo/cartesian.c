/* MPI_Cart_create, MPI_Cart_sub and MPI_Cart_map, with every query on what they make. */
#include "grids.h"

enum { SMALL = 8 };

static const char created[] =
    "MPI-5.0 8.5.1: a grid takes the processes that it needs, in their order unless reordered";

static void check_creation(MPI_Comm parent, const Grid *grid, int reorder)
{
    MTest_Detail("%s, reorder %d", grid_text(grid), reorder);
    MPI_Comm comm = make_cartesian(parent, grid, reorder);
    if (check_members(parent, comm, grid_size(grid), reorder, created))
        check_grid(comm, grid);
    MTest_FreeComm(&comm);
}

/* Every shape that extends `grid` to `ndims` dimensions and `nodes` nodes. The patterns of
 * periodicity take turns. */
static void all_shapes(MPI_Comm parent, Grid grid, int ndims, int nodes, unsigned *turn)
{
    if (grid.ndims == ndims) {
        for (int i = 0; i < ndims; i++)
            grid.periods[i] = *turn >> i & 1;
        ++*turn;
        if (parent != MPI_COMM_NULL)
            check_creation(parent, &grid, 0);
        return;
    }
    const int left = nodes / grid_size(&grid), last = grid.ndims++;
    for (grid.dims[last] = grid.ndims < ndims ? 1 : left; grid.dims[last] <= left;
         grid.dims[last]++)
        if (left % grid.dims[last] == 0)
            all_shapes(parent, grid, ndims, nodes, turn);
}

/* Each on a parent of its own size. */
static void small_shapes(int ndims)
{
    unsigned turn = (unsigned)MTest_Seed();
    for (int nodes = 1; nodes <= SMALL && nodes <= MTest_Size(); nodes++) {
        MPI_Comm parent =
            MTest_CommOfSet(MTest_Slice(MTest_Reversed(MTest_WorldSet()), 0, 1, nodes));
        all_shapes(parent, (Grid){0}, ndims, nodes, &turn);
        MTest_FreeComm(&parent);
    }
}

static Grid any_grid(int size, int ndims, MTestRandom *random)
{
    return random_grid(size, ndims, (unsigned)MTest_RandomBits(random), random);
}

static void random_shapes(MPI_Comm parent, int reorder)
{
    MTestRandom random = MTest_Random(reorder);
    for (int ndims = 1; ndims <= MAX_DIMS; ndims++) {
        const Grid grid = any_grid(MTest_Size(), ndims, &random);
        check_creation(ndims % 2 ? parent : MPI_COMM_WORLD, &grid, reorder);
    }
}

static void fewer_nodes(MPI_Comm parent, int reorder)
{
    MTestRandom random = MTest_Random(6 + reorder);
    for (int missing = 1; missing < SMALL && missing < MTest_Size(); missing++) {
        const Grid grid = any_grid(MTest_Size() - missing, 1 + missing % 4, &random);
        check_creation(missing % 3 ? parent : MPI_COMM_WORLD, &grid, reorder);
    }
}

/* The nodes that agree with the caller in the dimensions dropped. */
static MTestSet subgrid_members(MPI_Comm comm, const Grid *grid, const int *remain)
{
    const MTestSet all = MTest_LocalMembers(comm);
    MTestSet members = {0};
    int mine[MAX_DIMS] = {0}, coords[MAX_DIMS] = {0};
    grid_coords(grid, rank_in(comm), mine);
    for (int rank = 0; rank < grid_size(grid); rank++) {
        bool agrees = true;
        grid_coords(grid, rank, coords);
        for (int i = 0; i < grid->ndims; i++)
            agrees = agrees && (remain[i] || coords[i] == mine[i]);
        if (agrees)
            MTest_Append(&members, all.members[rank]);
    }
    return members;
}

/* Keeps the dimensions whose bits are set. With `again`, then drops the first of those. */
static void check_subgrid(MPI_Comm comm, const Grid *grid, unsigned kept, int truth, bool again)
{
    int remain[MAX_DIMS] = {0};
    Grid subgrid = {0};
    MPI_Comm sub = UNSET_COMM;
    for (int i = 0; i < grid->ndims; i++)
        if (kept >> i & 1) {
            remain[i] = truth;
            subgrid.dims[subgrid.ndims] = grid->dims[i];
            subgrid.periods[subgrid.ndims++] = grid->periods[i];
        }
    int *given = input_ints(remain, grid->ndims);
    MTest_Detail("dimensions %#x of %s", kept, grid_text(grid));
    MTEST_CALL(MPI_Cart_sub(comm, given, &sub));
    release_input(given, remain, grid->ndims);
    if (MTEST_CHECK_COMM(sub, subgrid_members(comm, grid, remain), MTest_EmptySet(),
                         "MPI-5.0 8.5.7: each process gets the subgrid that it lies in")) {
        MTEST_CHECK(sub != comm, "MPI-5.0 8.5.7: a subgrid has a communicator of its own");
        check_grid(sub, &subgrid);
        if (again && subgrid.ndims > 1)
            check_subgrid(sub, &subgrid, ~1U, truth, false);
    }
    if (sub != comm)
        MTest_FreeComm(&sub);
}

static void subgrids(MPI_Comm parent, const Grid *grid, unsigned first, unsigned last, int truth)
{
    MPI_Comm comm = make_cartesian(parent, grid, 0);
    if (comm == MPI_COMM_NULL)
        return;
    for (unsigned kept = first; kept <= last; kept++)
        check_subgrid(comm, grid, kept, truth, kept == last);
    check_grid(comm, grid);
    MTest_FreeComm(&comm);
}

static void subgrids_of_shapes(MPI_Comm parent)
{
    static const Grid grids[] = {{1, {3}, {1}},
                                 {2, {2, 3}, {1, 0}},
                                 {2, {4, 2}, {0, 1}},
                                 {3, {2, 2, 2}, {1, 0, 0}},
                                 {3, {3, 1, 2}, {0, 1, 1}}};
    MTestRandom random = MTest_Random(2);
    for (size_t i = 0; i < MTEST_COUNT(grids); i++)
        if (grid_size(&grids[i]) <= MTest_Size())
            subgrids(parent, &grids[i], 1, (1U << grids[i].ndims) - 1, 1);
    const Grid grid = any_grid(MTest_Size(), 4, &random);
    subgrids(parent, &grid, 1, 15, 1);
}

static void nothing_remains(MPI_Comm parent)
{
    MTestRandom random = MTest_Random(3);
    for (int ndims = 1; ndims <= 3; ndims++) {
        const Grid grid = any_grid(MTest_Size(), ndims, &random);
        subgrids(parent, &grid, 0, 0, 1);
    }
}

static void no_dimensions(MPI_Comm parent)
{
    const Grid grid = {0};
    check_creation(parent, &grid, 0);
    check_creation(parent, &grid, 1);
    check_creation(MPI_COMM_SELF, &grid, 0);
    subgrids(parent, &grid, 0, 0, 1);
}

/* In C, any value but 0 is true. */
static void other_truths(MPI_Comm parent)
{
    static const int truths[] = {2, -1, 256};
    MTestRandom random = MTest_Random(4);
    for (size_t i = 0; i < MTEST_COUNT(truths); i++) {
        Grid grid = random_grid(MTest_Size(), 2, 0, &random);
        grid.periods[grid.dims[1] > grid.dims[0]] = truths[i];
        check_creation(parent, &grid, truths[i]);
        subgrids(parent, &grid, 1, 3, truths[i]);
    }
}

static void mapping(MPI_Comm parent)
{
    MTestRandom random = MTest_Random(5);
    for (int round = 0; round < 8; round++) {
        const int missing = round / 2 < MTest_Size() ? round / 2 : 0;
        const Grid grid = any_grid(MTest_Size() - missing, 1 + round % 3, &random);
        int rank = UNSET;
        MTest_Detail("%s", grid_text(&grid));
        MTEST_CALL(MPI_Cart_map(parent, grid.ndims, grid.dims, grid.periods, &rank));
        check_mapping(parent, rank, grid_size(&grid));
    }
}

static void mapping_no_dimensions(MPI_Comm parent)
{
    const Grid grid = {0};
    int rank = UNSET;
    MTEST_CALL(MPI_Cart_map(parent, 0, grid.dims, grid.periods, &rank));
    check_mapping(parent, rank, 1);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(MPI_Comm parent);
    } cases[] = {
        {"subgrids", subgrids_of_shapes},
        {"subgrids, no dimension remains", nothing_remains},
        {"no dimensions", no_dimensions},
        {"true values other than 1", other_truths},
        {"map", mapping},
        {"map, no dimensions", mapping_no_dimensions},
    };
    MTest_Init(&argc, &argv);
    MPI_Comm parent = reversed_world();
    for (int ndims = 1; ndims <= 3; ndims++)
        if (MTest_Case("small shapes of %d dimensions", ndims))
            small_shapes(ndims);
    for (int reorder = 0; reorder <= 1; reorder++) {
        if (MTest_Case("random shapes%s", reorder ? ", reordered" : ""))
            random_shapes(parent, reorder);
        if (MTest_Case("fewer nodes than processes%s", reorder ? ", reordered" : ""))
            fewer_nodes(parent, reorder);
    }
    for (size_t i = 0; i < MTEST_COUNT(cases); i++)
        if (MTest_Case("%s", cases[i].name))
            cases[i].check(parent);
    MTest_FreeComm(&parent);
    return MTest_Done();
}
