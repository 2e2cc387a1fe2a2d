/* Rules that hold and break in the ways that the record must tell apart. */
#include "mpitest.h"
#include "mtest_thread.h"

static const char modes[] = "MPI-5.0 3.4: modes", order[] = "MPI-5.0 3.5: order";

static void check_in_thread(int thread)
{
    for (int i = 0; i < 1000; i++)
        MTEST_CHECK(thread >= 0, "MPI-5.0 6.3: barriers");
}

static void check_on_last_rank(void)
{
    if (MTest_Rank() < MTest_Size() - 1)
        return;
    MTEST_CHECK_INT(1, 1, modes);
    MTEST_FREE_BUFFER(MTest_Buffer(1, 0), order);
}

int main(int argc, char **argv)
{
    MTest_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    if (MTest_Case("last rank only"))
        check_on_last_rank();
    if (MTest_Case("in threads"))
        MTest_InThreads(4, check_in_thread);
    if (MTest_Case("compared by hand"))
        MTEST_CHECKED("MPI-5.0 5.2: packing");
    if (MTest_Case("skipped"))
        MTest_Skip("it does not apply");
    if (MTest_Case("flood")) {
        check_on_last_rank();
        for (int i = 0; i < 100; i++)
            MTEST_CHECK_INT(i, -1, modes);
        MTEST_FAIL("MPI-5.0 6.4: broadcasts", "too late to be shown");
    }
    if (MTest_Case("again"))
        check_on_last_rank();
    return MTest_Done();
}
