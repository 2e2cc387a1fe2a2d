#include "neighborhoods.h"

#include "grids.h"

enum { MAX_MEMBERS = 9 };

static struct {
    int count;
    Neighborhood members[MAX_MEMBERS];
} families[FAMILIES];

typedef struct {
    Family family;
    MPI_Comm parent;
    MTestRandom random;
} Maker;

static Neighborhood *add(const Maker *maker, MPI_Comm comm, int topology, const char *shape)
{
    Neighborhood *added = &families[maker->family].members[families[maker->family].count++];
    *added = (Neighborhood){.topology = topology, .comm = comm};
    added->rank = comm == MPI_COMM_NULL ? 0 : rank_in(comm);
    snprintf(added->name, sizeof added->name, "%s, %s",
             topology == MPI_CART    ? "grid"
             : topology == MPI_GRAPH ? "graph"
                                     : "distributed graph",
             shape);
    return added;
}

static Neighborhood *add_as_grid(const Maker *maker, MPI_Comm comm, Grid grid)
{
    Neighborhood *added = add(maker, comm, MPI_CART, grid_text(&grid));
    Neighbors *list = &added->sources;
    for (int direction = 0; direction < grid.ndims; direction++)
        for (int step = -1; step <= 1; step += 2)
            list->ranks[list->count++] = grid_neighbor(&grid, added->rank, direction, step);
    added->destinations = *list;
    return added;
}

static Neighborhood *add_grid(const Maker *maker, Grid grid)
{
    return add_as_grid(maker, make_cartesian(maker->parent, &grid, 0), grid);
}

/* The last two dimensions of three. */
static void add_subgrid(const Maker *maker, Grid grid)
{
    MPI_Comm whole = make_cartesian(maker->parent, &grid, 0), part = MPI_COMM_NULL;
    if (whole != MPI_COMM_NULL)
        MTEST_CALL(MPI_Cart_sub(whole, (const int[]){0, 1, 1}, &part));
    MTest_FreeComm(&whole);
    add_as_grid(maker, part,
                (Grid){2, {grid.dims[1], grid.dims[2]}, {grid.periods[1], grid.periods[2]}});
}

static void replace_by_duplicate(Neighborhood *added, const char *way)
{
    MPI_Comm original = added->comm;
    added->comm = MTest_CommKind(way)->derive(original);
    MTest_FreeComm(&original);
}

static Neighborhood *add_graph(Maker *maker, Pattern pattern)
{
    const Graph graph = draw_graph(pattern, MTest_Size(), true, &maker->random);
    Neighborhood *added =
        add(maker, make_graph(maker->parent, &graph, 0), MPI_GRAPH, pattern_names[pattern]);
    added->sources = added->destinations = destinations_of(&graph, added->rank);
    return added;
}

static Neighborhood *add_dist_graph(Maker *maker, Pattern pattern, Distribution how)
{
    const bool symmetric =
        maker->family != UNEQUAL_DEGREES && pattern != RING && pattern != REPEATED;
    const Graph graph = draw_graph(pattern, MTest_Size(), symmetric, &maker->random);
    Neighborhood *added = add(maker, make_dist_graph(maker->parent, &graph, how), MPI_DIST_GRAPH,
                              pattern_names[pattern]);
    added->sources = sources_of(&graph, added->rank);
    added->destinations = destinations_of(&graph, added->rank);
    /* The order is then the library's choice. */
    if (how.teller != BY_BOTH_ENDS)
        query_neighbors(added->comm, &added->sources, false, &added->destinations, false);
    return added;
}

static void make_uncommon(Maker *maker)
{
    const int size = MTest_Size(), two = size > 1 ? 2 : 1;
    const Grid line = {1, {size}, {size > 2}};
    replace_by_duplicate(add_grid(maker, (Grid){2, {size, 1}, {size > 2, 0}}), "dup");
    replace_by_duplicate(add_graph(maker, RING), "idup");
    replace_by_duplicate(add_dist_graph(maker, RING, (Distribution){0}), "dup with info");
    add_subgrid(maker, (Grid){3, {two, 1, size / two}, {1, 0, size / two > 2}});
    add_as_grid(maker, make_cartesian(maker->parent, &line, 1), line);
    add_grid(maker, (Grid){0});
    add_grid(maker, (Grid){3, {1, 1, size}, {0, 0, size > 2}});
    add_grid(maker, (Grid){5, {1, 1, 1, two, size / two}, {0}});
    add_graph(maker, HUB);
}

static void make_family(Maker *maker)
{
    const int size = MTest_Size(), two = size > 1 ? 2 : 1;
    const Distribution weighted = {.weighted = true}, reordered = {.reorder = 1};
    switch (maker->family) {
    case SIMPLE:
        add_dist_graph(maker, COMPLETE, weighted);
        add_grid(maker, (Grid){2, {two, size / two}, {0, size / two > 2}});
        add_grid(maker, (Grid){1, {size}, {size > 2}});
        add_grid(maker, (Grid){3, {1, size > 3 ? size - 1 : size, 1}, {0}});
        add_graph(maker, STAR);
        add_graph(maker, SCATTERED_REPEATED);
        add_dist_graph(maker, RING, reordered);
        add_dist_graph(maker, STAR, (Distribution){0});
        break;
    case REPEATED_EDGES:
        add_dist_graph(maker, REPEATED, weighted);
        add_dist_graph(maker, SCATTERED_REPEATED, (Distribution){0});
        break;
    case UNEQUAL_DEGREES:
        add_dist_graph(maker, STAR, (Distribution){0});
        add_dist_graph(maker, SCATTERED, weighted);
        break;
    case SHORT_CYCLES:
        add_grid(maker, (Grid){2, {two, size / two}, {1, size > 1}});
        add_grid(maker, (Grid){2, {1, size}, {1, 0}});
        break;
    case SEVERAL_LOOPS:
        add_grid(maker, (Grid){3, {1, size, 1}, {1, 0, 1}});
        break;
    case UNCOMMON:
        make_uncommon(maker);
        break;
    default:
        add_dist_graph(maker, COMPLETE, (Distribution){.teller = BY_ANYONE});
    }
}

int neighborhoods(Family family, const Neighborhood **members)
{
    if (families[family].count == 0) {
        Maker maker = {family, reversed_world(), MTest_Random(1000 + family)};
        make_family(&maker);
        MTest_FreeComm(&maker.parent);
    }
    *members = families[family].members;
    return families[family].count;
}

void free_neighborhoods(void)
{
    for (Family family = 0; family < FAMILIES; family++)
        while (families[family].count > 0)
            MTest_FreeComm(&families[family].members[--families[family].count].comm);
}
