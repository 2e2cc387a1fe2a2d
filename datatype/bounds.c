/* Size, bounds and true bounds of every family of types, before and after the commit. */
#include "families.h"

#include <limits.h>

static void size_matches(MPI_Datatype handle, const Sample *sample)
{
    check_size(handle, sample->type->size);
    check_size(committed(handle), sample->type->size);
}

static void advise(Bounds got, MPI_Count lb, MPI_Count extent)
{
    if (got.lb != lb || got.extent != extent)
        MTEST_ADVISE("MPI-5.0 5.1: a member without entries has no effect on the bounds",
                     "expected lb %jd and extent %jd, got %jd and %jd", (intmax_t)lb,
                     (intmax_t)extent, (intmax_t)got.lb, (intmax_t)got.extent);
}

static void bounds_match(MPI_Datatype handle, const Sample *sample)
{
    const MTestType *type = sample->type;
    if (sample->dispute != UNDISPUTED) {
        advise(bounds_of(handle, PLAIN), type->lb, type->extent);
        return;
    }
    /* With neither entries nor markers, no lower bound is defined. */
    MPI_Count lb = type->entries || type->marked ? type->lb : bounds_of(handle, PLAIN).lb;
    check_bounds(handle, lb, type->extent);
    check_bounds(committed(handle), lb, type->extent);
}

static void true_bounds_match(MPI_Datatype handle, const Sample *sample)
{
    const MTestType *type = sample->type;
    if (sample->dispute == ALL_BOUNDS_DISPUTED) {
        advise(true_bounds_of(handle, PLAIN), type->true_lb, type->true_extent);
        return;
    }
    check_true_bounds(handle, type->true_lb, type->true_extent);
    check_true_bounds(committed(handle), type->true_lb, type->true_extent);
}

int main(int argc, char **argv)
{
    const Survey surveys[] = {
        {"size", size_matches, .most = 200, .every_form = true},
        {"bounds", bounds_match, .most = INT_MAX, .every_form = true},
        {"true bounds", true_bounds_match, has_entries, INT_MAX, .every_form = true},
    };
    MTest_Init(&argc, &argv);
    if (FORMS == 1 && MTest_Case("large-count forms"))
        require_form(LARGE);
    for (size_t i = 0; i < MTEST_COUNT(surveys); i++)
        survey_families(&surveys[i]);
    if (MTest_Case("MPI_PACKED")) {
        check_size(MPI_PACKED, 1);
        check_bounds(MPI_PACKED, 0, 1);
        check_true_bounds(MPI_PACKED, 0, 1);
    }
    return MTest_Done();
}
