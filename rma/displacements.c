/* A target displacement is scaled by the unit that the target gave, whatever the origin gave. */
#include "exchange.h"

static const char rule[] = "MPI-5.0 12.3.1: the address is the target's base plus its unit times "
                           "the displacement";

/* A multiple of each of the units that are mixed. */
enum { COMMON_MULTIPLE = 48 };

static void check_unit(WindowPlan plan, int unit, size_t grain, size_t first)
{
    Window w;
    Exchange x = {
        .calls = calls_all(true), .count = 3, .grain = grain, .first = first, .rule = rule};
    plan.unit = unit;
    plan.size = exchange_size(&x, MTest_Size());
    MTest_Detail("unit %d, from byte %zu", unit, first);
    if (!window_make_planned(&w, &plan))
        return;
    exchange_run(&x, &w, SYNC_LOCK_ALL);
    x.calls = calls_all(false);
    exchange_run(&x, &w, SYNC_FENCE);
    window_free(&w);
}

static void check_same_units(WindowPlan plan)
{
    const int units[] = {1, 2, 3, 8, 12, 260};
    for (size_t i = 0; i < MTEST_COUNT(units); i++)
        check_unit(plan, units[i], units[i] * sizeof(unsigned), 0);
}

static void check_mixed_units(WindowPlan plan)
{
    const int units[] = {1, 8, 3, 4, 16, 2, 24};
    for (size_t turn = 0; turn < 3; turn++)
        check_unit(plan, units[(MTest_Rank() + 2 * turn) % MTEST_COUNT(units)], COMMON_MULTIPLE,
                   turn * COMMON_MULTIPLE);
}

/* Displacements, and then units, that do not fit in 16 bits. */
static void check_far(WindowPlan plan)
{
    const int far = 70000;
    check_unit(plan, 1, sizeof(unsigned), 16 * far);

    Window w;
    Exchange x = {.calls = calls_one(calls_all(false), 0), .count = 3, .rule = rule};
    x.grain = x.first = plan.unit = far;
    plan.size = exchange_size(&x, MTest_Size());
    MTest_Detail("unit %d", far);
    if (!window_make_planned(&w, &plan))
        return;
    exchange_run(&x, &w, SYNC_FENCE);
    window_free(&w);
}

/* The target's size bounds an access, not the origin's. */
static void check_sizes_by_rank(WindowPlan plan)
{
    Window w;
    Exchange x = {.calls = calls_all(true), .count = 5, .first = 4096, .pattern = pattern_fan_in};
    plan.size = MTest_Rank() == 0 ? exchange_size(&x, MTest_Size()) : 64 * (size_t)MTest_Rank();
    if (!window_make_planned(&w, &plan))
        return;
    exchange_run(&x, &w, SYNC_LOCK_SHARED);
    window_free(&w);
}

/* One of the two hints is true, and must not be taken for the other. */
static void check_hinted(WindowPlan plan)
{
    for (int same_size = 0; same_size < 2; same_size++) {
        MTEST_CALL(MPI_Info_create(&plan.info));
        MTEST_CALL(MPI_Info_set(plan.info, "same_size", same_size ? "true" : "false"));
        MTEST_CALL(MPI_Info_set(plan.info, "same_disp_unit", same_size ? "false" : "true"));
        MTEST_CALL(MPI_Info_set(plan.info, "no_locks", "false"));
        if (same_size)
            check_unit(plan, 8 >> MTest_Rank() % 4, COMMON_MULTIPLE, COMMON_MULTIPLE);
        else
            check_sizes_by_rank(plan);
        MTEST_CALL(MPI_Info_free(&plan.info));
    }
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*check)(WindowPlan);
    } checks[] = {{"one unit for all", check_same_units},
                  {"units that differ by rank", check_mixed_units},
                  {"far displacements", check_far},
                  {"sizes that differ by rank", check_sizes_by_rank},
                  {"only sizes or only units are the same", check_hinted}};
    MTest_Init(&argc, &argv);
    for (int form = 0; form < WINDOW_CONSTRUCTORS; form++)
        for (size_t i = 0; i < MTEST_COUNT(checks); i++)
            if (MTest_Case("%s, %s", window_constructor_name(form), checks[i].name))
                checks[i].check(window_constructor_plan(form));
    return MTest_Done();
}
