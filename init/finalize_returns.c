/* MPI_Finalize returns, at least on rank 0, to a process that can go on working. Objects that were
 * not freed are no obstacle. Only rank 0 prints the verdict, so it cannot pass by leaving early. */
#include "support.h"

static const char rule[] = "MPI-5.0 11.2.2: the program goes on after MPI_Finalize";

static void leave_objects(void)
{
    static int unused;
    MPI_Comm dup;
    MPI_Group group;
    MPI_Info info;
    MPI_Request request;
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &dup));
    check_ring(dup, 100, 1, rule);
    MTEST_CALL(MPI_Comm_group(dup, &group));
    MTEST_CALL(MPI_Info_create(&info));

    MTEST_CALL(MPI_Irecv(&unused, 1, MPI_INT, MPI_ANY_SOURCE, 2, dup, &request));
    MTEST_CALL(MPI_Cancel(&request));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    /* Earlier editions do not say that an inactive request may stay. */
    if (MTest_Claims(4, 1))
        MTEST_CALL(MPI_Recv_init(&unused, 1, MPI_INT, 0, 3, dup, &request));
}

static void finalize_and_go_on(void)
{
    char path[PATH_SIZE], line[32] = "";
    scratch_path(path, "results", (long)getpid(), MTest_Rank());
    FILE *results = fopen(path, "w+");
    if (!results) {
        perror(path);
        exit(2);
    }
    unlink(path);
    fputs("before, ", results);

    leave_objects();
    MTest_Stop();
    check_states(true, true);

    fputs("after", results);
    MTEST_CHECK(fseek(results, 0, SEEK_SET) == 0 && fgets(line, sizeof line, results), rule);
    MTEST_CHECK_STR(line, "before, after", rule);
    MTEST_CHECK_INT(fclose(results), 0, rule);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (MTest_Case("results written after MPI_Finalize"))
        finalize_and_go_on();
    return MTest_Done();
}
