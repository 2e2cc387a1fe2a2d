/* The processes of one job require different thread levels. What one of them is given shows what
 * the library supports, and so what the others must be given.
 *
 * Half of them pass null arguments; the argument `swap` makes it the other half. */
#include "support.h"

#include <errno.h>
#include <fcntl.h>

/* A process has no rank before MPI_Init, so it draws a number among the children of its parent.
 * The test is correct whatever numbers are drawn. */
static int draw_ticket(char path[PATH_SIZE])
{
    for (int ticket = 0;; ticket++) {
        scratch_path(path, "ticket", (long)getppid(), ticket);
        int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
        if (fd >= 0)
            close(fd);
        if (fd >= 0 || errno != EEXIST)
            return ticket;
    }
}

/* Whether the standard has the library choose level `a` before level `b`. */
static bool preferred(int a, int b, int required)
{
    return b >= required ? a >= required && a < b : a > b;
}

static bool same_everywhere(int value)
{
    int own[] = {value, -value}, most[2];
    MTEST_CALL(MPI_Allreduce(own, most, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD));
    return most[0] == -most[1];
}

static void check_choice(int required, int provided)
{
    static const char rule[] =
        "MPI-5.0 11.2.1: the least supported level that is enough is provided, else the highest";
    if (same_everywhere(required)) {
        MTest_Skip("all processes required the same level");
        return;
    }
    int *supported = MTest_Zeroed(MTest_Size(), sizeof *supported);
    MTEST_CALL(MPI_Allgather(&provided, 1, MPI_INT, supported, 1, MPI_INT, MPI_COMM_WORLD));
    for (int rank = 0; rank < MTest_Size(); rank++)
        if (preferred(supported[rank], provided, required))
            MTEST_FAIL(rule, "required %d: expected %d, which rank %d was given, got %d", required,
                       supported[rank], rank, provided);
    free(supported);
}

int main(int argc, char **argv)
{
    /* The last one stands for MPI_Init, which has the same effect. */
    const int levels[] = {MPI_THREAD_MULTIPLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                          MPI_THREAD_SINGLE, MPI_THREAD_SINGLE};
    char path[PATH_SIZE];
    int ticket = draw_ticket(path), provided = UNSET, queried = UNSET;
    size_t choice = ticket % MTEST_COUNT(levels);
    bool plain = choice == MTEST_COUNT(levels) - 1;
    bool null_arguments = ticket % 2 == has_argument(argc, argv, "swap");
    int *count = null_arguments ? NULL : &argc;
    char ***words = null_arguments ? NULL : &argv;

    MTest_Case("start");
    if (plain)
        MTEST_CALL(MPI_Init(count, words));
    else
        MTEST_CALL(MPI_Init_thread(count, words, levels[choice], &provided));
    MTEST_CALL(MPI_Query_thread(&queried));
    MTEST_CHECK_RANGE(queried, MPI_THREAD_SINGLE, MPI_THREAD_MULTIPLE,
                      "MPI-5.0 11.2.1: the level provided is one of the four");
    if (!plain)
        MTEST_CHECK_INT(queried, provided,
                        "MPI-5.0 11.2.1: MPI_Query_thread gives the level provided");

    if (MTest_Case("choice of level"))
        check_choice(levels[choice], queried);
    if (MTest_Case("communication"))
        check_ring(MPI_COMM_WORLD, 70000, 1,
                   "MPI-5.0 11.2.1: processes may require different thread levels");
    unlink(path);
    return MTest_Done();
}
