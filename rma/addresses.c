/* MPI_Aint_add and MPI_Aint_diff agree with pointer arithmetic. */
#include "mpitest.h"

#ifdef HAVE_MPI_AINT_ADD
static const char add_rule[] = "MPI-5.0 5.1.5: MPI_Aint_add moves an address by a displacement";
static const char diff_rule[] = "MPI-5.0 5.1.5: MPI_Aint_diff is the first address less the second";

static void check_pair(const char *from, const char *to)
{
    MPI_Aint start = 0, end = 0;
    MTest_Detail("%td bytes apart", to - from);
    MTEST_CALL(MPI_Get_address(from, &start));
    MTEST_CALL(MPI_Get_address(to, &end));
    MTEST_CHECK_INT(MPI_Aint_add(start, to - from), end, add_rule);
    MTEST_CHECK_INT(MPI_Aint_diff(end, start), to - from, diff_rule);
}

static void check_object(const char *object, size_t size)
{
    const size_t offsets[] = {0, 1, 8, size / 2, size - 1};
    for (size_t i = 0; i < MTEST_COUNT(offsets); i++)
        for (size_t j = 0; j < MTEST_COUNT(offsets); j++)
            check_pair(object + offsets[i], object + offsets[j]);
}
#endif

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
#ifdef HAVE_MPI_AINT_ADD
    static char in_static[70000];
    char on_stack[100] = "";
    if (MTest_Case("static memory"))
        check_object(in_static, sizeof in_static);
    if (MTest_Case("stack memory"))
        check_object(on_stack, sizeof on_stack);
    if (MTest_Case("more than 4 GiB apart")) {
        /* Never touched, so it takes address space and no memory. */
        size_t size = SIZE_MAX > UINT32_MAX ? (size_t)UINT32_MAX + 4097 : 0;
        char *huge = size ? malloc(size) : NULL;
        if (huge)
            check_object(huge, size);
        else
            MTest_Skip("there is not that much address space");
        free(huge);
    }
#else
    MTest_Missing("MPI_Aint_add", 3, 1);
#endif
    return MTest_Done();
}
