/* What every neighbourhood collective delivers, over topologies, sizes, types and layouts. */
#include "exchange.h"

/* Past the size at which libraries stop sending eagerly, and past a count of 16 bits. */
enum { MANY_INTS = 9000, MANY_BYTES = 66000 };
enum { MANY_STARTS = 18 };

/* A call that went wrong may have left messages behind, so the driver had better start afresh. */
static bool ends_at_failure;

static void run(Function function, const Neighborhood *neighborhood, Setting setting, int starts)
{
    if (neighborhood->comm == MPI_COMM_NULL)
        return;
    MTest_Detail("%s on %s: %d %s, shapes %d to %d, layouts %d to %d", function_name(function),
                 neighborhood->name, setting.elements, MTest_Basic(setting.basic)->name,
                 setting.shapes[0], setting.shapes[1], setting.layouts[0], setting.layouts[1]);
    Exchange *exchange = prepare_exchange(function, neighborhood, setting);
    for (int start = 0; start < (function.mode == PERSISTENT ? starts : 1); start++) {
        start_exchange(exchange, 2 * setting.salt + start);
        if (!finish_exchange(exchange, (setting.salt + start) % 4 == 3) && ends_at_failure)
            MPI_Abort(MPI_COMM_WORLD, 1);
    }
    free_exchange(exchange);
}

/* Each side may choose its own type, so ranks differ in that as well. */
static Setting draw_setting(int elements, Shape shape, Layout layout, MTestRandom *random)
{
    const MPI_Datatype basics[] = {MPI_INT, MPI_DOUBLE, MPI_UNSIGNED_CHAR, MPI_SHORT};
    Setting setting = {.elements = elements, .shapes = {PLAIN, shape}, .layouts = {PACKED, layout}};
    setting.basic = basics[MTest_RandomInt(random, 0, MTEST_COUNT(basics) - 1)];
    setting.shapes[0] = (MTest_RandomInt(random, 0, SHAPES - 1) + MTest_Rank()) % SHAPES;
    setting.layouts[0] = (MTest_RandomInt(random, 0, LAYOUTS - 1) + MTest_Rank()) % LAYOUTS;
    setting.salt = MTest_RandomInt(random, 0, 99);
    return setting;
}

/* Every topology meets every size, and among 3 ranks every receiving shape meets every layout. */
static void simple(Function function, int stream)
{
    static const int sizes[] = {0, 1, 6, 132};
    MTestRandom random = MTest_Random(stream);
    const Neighborhood *members;
    const int count = neighborhoods(SIMPLE, &members), size_count = MTEST_COUNT(sizes);
    for (int row = 0, turn = 8 * MTest_Rank(); row < count * size_count; row++) {
        const int elements = sizes[row % size_count];
        turn += elements > 1;
        run(function, &members[row / size_count],
            draw_setting(elements, turn % SHAPES, turn % LAYOUTS, &random),
            row == 2 ? MANY_STARTS : 2);
    }
    for (int i = 0; i < 2; i++) {
        Setting setting =
            draw_setting(i ? MANY_INTS : MANY_BYTES, i ? STRIDED : PLAIN, GAPPED, &random);
        setting.basic = i ? MPI_INT : MPI_UNSIGNED_CHAR;
        if (i == 0)
            setting.shapes[0] = PLAIN;
        run(function, &members[i ? count - 1 : 1], setting, 1 + 2 * i);
    }
}

static void special(Function function, Family family)
{
    MTestRandom random = MTest_Random(FUNCTIONS + family);
    const Neighborhood *members;
    const int count = neighborhoods(family, &members), rows = family == UNEQUAL_DEGREES ? 4 : 2;
    for (int row = 0; row < rows * count; row++) {
        Setting setting = draw_setting(6, row % SHAPES, (row + 1) % LAYOUTS, &random);
        setting.salt = 1 + row;
        run(function, &members[row / rows], setting, 2);
    }
}

static void in_all_modes(Function function, Family family)
{
    for (function.mode = BLOCKING; function.mode < MODES; function.mode++)
        if (has_function(function))
            special(function, family);
}

static void in_all_forms(Family family)
{
    for (int i = 0; i < FUNCTIONS; i++)
        if (has_function(function_at(i)))
            special(function_at(i), family);
}

int main(int argc, char **argv)
{
    static const char *const names[] = {[REPEATED_EDGES] = "repeated edges",
                                        [SHORT_CYCLES] = "short cycles",
                                        [SEVERAL_LOOPS] = "several loops"};
    MTest_Init(&argc, &argv);
    for (int i = 0; i < FUNCTIONS; i++) {
        const Function function = function_at(i);
        if (MTest_Case("%s, simple topologies", function_name(function)) && need_function(function))
            simple(function, i);
        for (Family family = REPEATED_EDGES; family <= SEVERAL_LOOPS; family++)
            if (has_function(function) &&
                MTest_Case("%s, %s", function_name(function), names[family]))
                special(function, family);
    }
    if (MTest_Case("all forms, after MPI_Dist_graph_create"))
        in_all_forms(FROM_ANY_EDGES);
    /* New topologies get the handles of those on which every function has run. */
    free_neighborhoods();
    if (MTest_Case("all forms, uncommon topologies"))
        in_all_forms(UNCOMMON);
    ends_at_failure = true;
    for (int large = 1; large >= 0; large--)
        for (Operation operation = 0; operation < OPERATIONS; operation++) {
            const Function function = {operation, BLOCKING, large};
            if (has_function(function) &&
                MTest_Case("%s in all modes, unequal degrees", function_name(function)))
                in_all_modes(function, UNEQUAL_DEGREES);
        }
    free_neighborhoods();
    return MTest_Done();
}
