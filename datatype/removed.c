/* The calls that MPI 3.0 removed. A library that keeps them must mean their replacements. */
#include "families.h"

/* Some libraries define the names as macros that stop the compiler. */
#if defined HAVE_MPI_TYPE_EXTENT && !defined MPI_Type_extent
static const char rule[] = "MPI-5.0 17.1.2: a removed call does what its replacement does";

static void compare_queries(MPI_Datatype handle, const Sample *sample)
{
    MPI_Aint lb = UNWRITTEN, ub = UNWRITTEN, extent = UNWRITTEN, address = UNWRITTEN, expected;
    Bounds bounds = bounds_of(handle, PLAIN);
    MTEST_CALL(MPI_Type_lb(handle, &lb));
    MTEST_CALL(MPI_Type_ub(handle, &ub));
    MTEST_CALL(MPI_Type_extent(handle, &extent));
    MTEST_CHECK_INT(lb, bounds.lb, rule);
    MTEST_CHECK_INT(ub, bounds.lb + bounds.extent, rule);
    MTEST_CHECK_INT(extent, bounds.extent, rule);
    MTEST_CALL(MPI_Address(sample->type->map, &address));
    MTEST_CALL(MPI_Get_address(sample->type->map, &expected));
    MTEST_CHECK_INT(address, expected, rule);
}

static bool had_a_constructor(const MTestType *type)
{
    MTestConstructor how = type->recipe.constructor;
    return type->entries && (how == MTEST_HVECTOR || how == MTEST_HINDEXED || how == MTEST_STRUCT);
}

static void compare_constructors(MPI_Datatype handle, const Sample *sample)
{
    MTestRecipe r = sample->type->recipe;
    MPI_Datatype old[MTEST_MAX_BLOCKS], made = MPI_DATATYPE_NULL;
    Bounds bounds = bounds_of(handle, PLAIN);
    for (int i = 0; i < MTEST_MAX_BLOCKS; i++)
        old[i] = r.inner[i] ? build(r.inner[i], PLAIN) : MPI_DATATYPE_NULL;
    if (r.constructor == MTEST_HVECTOR)
        MTEST_CALL(MPI_Type_hvector(r.count, r.length, r.stride, *old, &made));
    else if (r.constructor == MTEST_HINDEXED)
        MTEST_CALL(MPI_Type_hindexed(r.count, r.lengths, r.displacements, *old, &made));
    else
        MTEST_CALL(MPI_Type_struct(r.count, r.lengths, r.displacements, old, &made));
    for (int i = 0; i < MTEST_MAX_BLOCKS && r.inner[i]; i++)
        MTest_ReleaseType(r.inner[i], &old[i]);
    made = committed(made);
    check_bounds(made, bounds.lb, bounds.extent);
    check_packing(made, sample->type, 1, PLAIN, MPI_COMM_WORLD, sample->number);
    release(made);
}
#endif

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
#if defined HAVE_MPI_TYPE_EXTENT && !defined MPI_Type_extent
    if (MTest_Case("queries"))
        survey_in_one_case(&(Survey){.check = compare_queries, has_entries, .most = 10});
    if (MTest_Case("constructors"))
        survey_in_one_case(
            &(Survey){.check = compare_constructors, had_a_constructor, 20, .moves_data = true});
#else
    MTest_Skip("the library no longer has the calls that MPI 3.0 removed");
#endif
    return MTest_Done();
}
