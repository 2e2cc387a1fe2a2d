/* A program that replaces MPI functions sees each of its own calls, and reaches the library through
 * the PMPI_ names. abi/declarations checks that every function has such a twin. */
#include "mpitest.h"

static const char shifted[] = "MPI-5.0 15.2.1: a function can be replaced, and its PMPI_ name "
                              "still does its work";

/* The outermost wrapper at work, and how often a wrapper has been entered since the last look. */
static _Thread_local const char *inside;
static _Thread_local int entered;

static bool enter(const char *name)
{
    if (!inside) {
        inside = name;
        entered++;
        return true;
    }
    if (strcmp(inside, name) != 0)
        MTEST_ADVISE("MPI-5.0 15.2.5: calls that the library makes itself are counted twice",
                     "P%s calls %s", inside, name);
    return false;
}

/* A library may build one function on another, but a wrapper that its own twin calls back would
 * never end. So that call is reported, and goes no further. */
#define WRAP(name, parameters, arguments)                                                          \
    int name parameters                                                                            \
    {                                                                                              \
        static _Thread_local int depth;                                                            \
        if (depth > 8) {                                                                           \
            MTEST_FAIL(shifted, "P" #name " calls " #name " without end");                         \
            return MPI_SUCCESS;                                                                    \
        }                                                                                          \
        const bool outermost = enter(#name);                                                       \
        depth++;                                                                                   \
        const int code = P##name arguments;                                                        \
        depth--;                                                                                   \
        if (outermost)                                                                             \
            inside = NULL;                                                                         \
        return code;                                                                               \
    }

// clang-format off
WRAP(MPI_Init, (int *argc, char ***argv), (argc, argv))
WRAP(MPI_Finalize, (void), ())
WRAP(MPI_Comm_rank, (MPI_Comm comm, int *rank), (comm, rank))
WRAP(MPI_Comm_size, (MPI_Comm comm, int *size), (comm, size))
WRAP(MPI_Comm_dup, (MPI_Comm comm, MPI_Comm *copy), (comm, copy))
WRAP(MPI_Comm_free, (MPI_Comm *comm), (comm))
WRAP(MPI_Isend, (const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                 MPI_Request *request), (data, count, type, to, tag, comm, request))
WRAP(MPI_Recv, (void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                MPI_Status *status), (data, count, type, from, tag, comm, status))
WRAP(MPI_Wait, (MPI_Request *request, MPI_Status *status), (request, status))
WRAP(MPI_Barrier, (MPI_Comm comm), (comm))
WRAP(MPI_Bcast, (void *data, int count, MPI_Datatype type, int root, MPI_Comm comm),
     (data, count, type, root, comm))
WRAP(MPI_Allreduce, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                     MPI_Comm comm), (in, out, count, type, op, comm))
WRAP(MPI_Type_contiguous, (int count, MPI_Datatype old, MPI_Datatype *type), (count, old, type))
WRAP(MPI_Type_size, (MPI_Datatype type, int *size), (type, size))
WRAP(MPI_Type_free, (MPI_Datatype *type), (type))
WRAP(MPI_Win_allocate, (MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
                        MPI_Win *win), (size, unit, info, comm, base, win))
WRAP(MPI_Win_free, (MPI_Win *win), (win))
WRAP(MPI_T_init_thread, (int required, int *provided), (required, provided))
WRAP(MPI_T_cvar_get_num, (int *count), (count))
WRAP(MPI_T_finalize, (void), ())
// clang-format on

static void expect_entered(const char *call, int expected)
{
    if (entered != expected)
        MTEST_FAIL(shifted, "%s: expected %d calls of a wrapper, got %d", call, expected, entered);
    entered = 0;
}

#define WRAPPED(call) (entered = 0, MTEST_CALL(call), expect_entered(#call, 1))

static void check_communication(void)
{
    const int size = MTest_Size(), right = (MTest_Rank() + 1) % size;
    const int left = (MTest_Rank() + size - 1) % size;
    int rank = -1, count = -1, got = -1, sum = -1;
    MPI_Comm comm;
    MPI_Request request;
    WRAPPED(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    WRAPPED(MPI_Comm_rank(comm, &rank));
    WRAPPED(MPI_Comm_size(comm, &count));
    MTEST_CHECK_INT(count, size, shifted);
    WRAPPED(MPI_Isend(&rank, 1, MPI_INT, right, 5, comm, &request));
    WRAPPED(MPI_Recv(&got, 1, MPI_INT, left, 5, comm, MPI_STATUS_IGNORE));
    WRAPPED(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(got, left, shifted);
    WRAPPED(MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm));
    MTEST_CHECK_INT(sum, size * (size - 1) / 2, shifted);
    WRAPPED(MPI_Bcast(&got, 1, MPI_INT, 0, comm));
    MTEST_CHECK_INT(got, size - 1, shifted);
    WRAPPED(MPI_Barrier(comm));
    WRAPPED(MPI_Comm_free(&comm));
}

/* Each object is made under one name and used under the other. */
static void check_mixed_names(void)
{
    MPI_Datatype type, copy;
    MPI_Win win;
    void *base = NULL, *attribute = NULL;
    int size = -1, found = 0;
    WRAPPED(MPI_Type_contiguous(3, MPI_INT, &type));
    MTEST_CALL(PMPI_Type_dup(type, &copy));
    WRAPPED(MPI_Type_size(copy, &size));
    MTEST_CHECK_INT(size, 3 * sizeof(int), shifted);
    WRAPPED(MPI_Type_free(&copy));
    WRAPPED(MPI_Type_free(&type));

    WRAPPED(MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win));
    MTEST_CALL(PMPI_Win_get_attr(win, MPI_WIN_BASE, &attribute, &found));
    MTEST_CHECK_PTR(attribute, base, shifted);
    WRAPPED(MPI_Win_free(&win));
}

static void check_pcontrol(void)
{
    static const char rule[] = "MPI-5.0 15.2.7: MPI_Pcontrol does nothing, whatever it is given";
    const int levels[] = {0, 1, 2, 3, -1, 1000};
    for (size_t i = 0; i < MTEST_COUNT(levels); i++) {
        int argument = 7;
        MTest_Detail("level %d", levels[i]);
        MTEST_CHECK_INT(MPI_Pcontrol(levels[i]), MPI_SUCCESS, rule);
        MTEST_CHECK_INT(MPI_Pcontrol(levels[i], &argument, "text", 2.5), MPI_SUCCESS, rule);
        MTEST_CHECK_INT(PMPI_Pcontrol(levels[i], &argument), MPI_SUCCESS, rule);
        MTEST_CHECK_INT(argument, 7, rule);
        WRAPPED(MPI_Barrier(MPI_COMM_SELF));
    }
    /* It is local. */
    if (MTest_Rank() == 0)
        MTEST_CHECK_INT(MPI_Pcontrol(1), MPI_SUCCESS, rule);
}

static void check_tools(void)
{
    int provided, count = -1;
    WRAPPED(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    WRAPPED(MPI_T_cvar_get_num(&count));
    MTEST_CHECK(count >= 0, shifted);
    WRAPPED(MPI_T_finalize());
}

int main(int argc, char **argv)
{
    WRAPPED(MPI_Init(&argc, &argv));
    MTest_Init(&argc, &argv);
    if (MTest_Case("communication"))
        check_communication();
    if (MTest_Case("objects under both names"))
        check_mixed_names();
    if (MTest_Case("MPI_Pcontrol"))
        check_pcontrol();
    if (MTest_Case("the tool interface"))
        check_tools();
    return MTest_Done();
}
