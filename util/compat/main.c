/* The main function of a test that defines only run().
 *
 * Nothing else may go in this file: the linker takes it only for a program that has no main. */
#include "hooks.h"
#include "internal.h"

/* A shared library always holds this file, and must also link with programs that have no run. */
#if defined PIC && defined __GNUC__
__attribute__((weak))
#endif
int run(const char *arg);

static char *join_arguments(int argc, char **argv)
{
    size_t size = 1;
    for (int i = 1; i < argc; i++)
        size += strlen(argv[i]) + 1;
    char *text = MTest_Zeroed(size, 1), *end = text;
    for (int i = 1; i < argc; i++)
        end += sprintf(end, "%s%s", i > 1 ? " " : "", argv[i]);
    return text;
}

int main(int argc, char **argv)
{
    char *arguments = join_arguments(argc, argv);
    MTest_Init(&argc, &argv);
    long long own = llabs(run(arguments)) + mtest_error_count(), all = 0;
    free(arguments);

    PMPI_Allreduce(&own, &all, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    /* The library under test did this sum. */
    if (all < own)
        all = own;
    if (MTest_Rank() == 0 && all == 0)
        mtest_print("No Errors");
    else if (MTest_Rank() == 0)
        mtest_print("Found %lld errors", all);
    mtest_release_context_ids();
    MTEST_CALL(MPI_Finalize());
    /* An exit status has 8 bits, and 256 errors must not read as none. */
    return own < 255 ? (int)own : 255;
}
