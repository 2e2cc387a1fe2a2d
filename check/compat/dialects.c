/* The headers' macros. This file is also compiled as C89 and as C++. */
#define MTEST_MPI_VERSION 2
#define MTEST_MPI_SUBVERSION 1
#define USE_MTEST_NBC

#include "dtypes.h"
#include "mpicolltest.h"
#include "mpithreadtest.h"

#include "mpitest.h"

#if !MTEST_HAVE_MIN_MPI_VERSION(1, 3) || !MTEST_HAVE_MIN_MPI_VERSION(2, 1) ||                      \
    MTEST_HAVE_MIN_MPI_VERSION(2, 2) || MTEST_HAVE_MIN_MPI_VERSION(3, 0)
#error "MTEST_HAVE_MIN_MPI_VERSION does not follow the version given"
#endif
#if !defined HAVE_STRING_H || !defined HAVE_LONG_LONG || !defined HAVE_MPI_WIN_CREATE ||           \
    THREAD_PACKAGE_NAME != THREAD_PACKAGE_POSIX
#error "mpitestconf.h lacks a macro that tests look for"
#endif

/* A test with a main of its own is free to use this name. */
static MTEST_ATOMIC int run;

int MPI_Ibarrier(MPI_Comm comm, MPI_Request *request)
{
    run = 1;
    return PMPI_Ibarrier(comm, request);
}

int main(int argc, char **argv)
{
    int errs = 0, count, passes = 0, last = 0;
    char bytes[3] = {1, 1, 1};
    MTest_Init(&argc, &argv);

    MTEST_DATATYPE_FOR_EACH_COUNT(count)
    {
        passes++;
        last = count;
    }
    errs += passes != 7 || last != 262144;
    MTEST_VG_MEM_INIT(bytes, 2);
    errs += bytes[0] != 0 || bytes[1] != 0 || bytes[2] != 1;
    errs += MTest_Barrier(1, MPI_COMM_WORLD) != MPI_SUCCESS || run != 0;
    errs += MTest_Barrier(MPI_COMM_WORLD) != MPI_SUCCESS || run != 1;

    MTest_Finalize(errs);
    return MTestReturnValue(errs);
}
