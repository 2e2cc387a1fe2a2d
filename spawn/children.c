/* Starting children, telling them their case, and hearing how it went. */
#include "support.h"

/* Should the launcher lose track of a child, the child ends itself after this many seconds. */
enum { LIFETIME = 900 };

char *program;

static MPI_Comm parent = MPI_COMM_NULL;
static bool child;
static struct {
    char argument[32], name[200];
} orders;

static void await_orders(void)
{
    alarm(LIFETIME);
    MTEST_CALL(PMPI_Bcast(&orders, sizeof orders, MPI_BYTE, 0, parent));
    setenv("MPITEST_CASE", orders.name, 1);
    unsetenv("MPITEST_FIRST_CASE");
}

/* A child that is not told of its parent must not spawn in turn, without end. */
static void become_parent(const char *argument)
{
    static const char *const arguments[] = {"parent",   "plain",       "multiple", "words",
                                            "children", "generations", "windows"};
    for (size_t i = 0; argument && i < MTEST_COUNT(arguments); i++)
        if (strcmp(argument, arguments[i]) == 0) {
            snprintf(orders.argument, sizeof orders.argument, "%s", argument);
            return;
        }
    MTEST_FAIL("MPI-5.0 11.8.2: a spawned process has a parent communicator",
               "this process has neither a parent nor an argument from the testlist");
    MPI_Abort(MPI_COMM_WORLD, 1);
}

const char *start_family(int *argc, char ***argv)
{
    program = realpath((*argv)[0], NULL);
    if (!program)
        program = (*argv)[0];
    MTest_Init(argc, argv);
    MTEST_CALL(PMPI_Comm_get_parent(&parent));
    child = parent != MPI_COMM_NULL;
    if (child)
        await_orders();
    else
        become_parent((*argv)[1]);
    return orders.argument;
}

bool family_case(const char *name)
{
    if (!child)
        snprintf(orders.name, sizeof orders.name, "%s", name);
    return MTest_Case("%s", name);
}

int end_family(void)
{
    if (!child)
        return MTest_Done();
    MTEST_CALL(MPI_Finalize());
    return 0;
}

bool is_child(void)
{
    return child;
}

MPI_Comm parent_comm(void)
{
    return parent;
}

int class_of(int error)
{
    int class = UNSET;
    MTEST_CALL(MPI_Error_class(error, &class));
    return class;
}

/* A library may lack a service, but that is no reason to blame a correct argument. */
static bool blames_an_argument(int error)
{
    int class = class_of(error);
    return class == MPI_ERR_ARG || class == MPI_ERR_COUNT || class == MPI_ERR_ROOT ||
           class == MPI_ERR_COMM || class == MPI_ERR_INFO;
}

bool is_supported(const char *call, int error, MPI_Comm comm)
{
    int worked = error == MPI_SUCCESS, anywhere = UNSET, length = 0;
    if (blames_an_argument(error))
        mtest_call(MTEST_HERE, call, error);
    MTEST_CALL(PMPI_Allreduce(&worked, &anywhere, 1, MPI_INT, MPI_MAX, comm));
    if (anywhere) {
        mtest_call(MTEST_HERE, call, error);
        return true;
    }
    char text[MPI_MAX_ERROR_STRING] = "";
    MTEST_CALL(MPI_Error_string(error, text, &length));
    /* Where the text is a stack of calls, its last line gives the cause. */
    while (length > 0 && text[length - 1] == '\n')
        text[--length] = '\0';
    const char *last = strrchr(text, '\n');
    MTest_Skip("%s fails in this library: %s", call, last ? last + 1 : text);
    return false;
}

bool greet_children(int error, MPI_Comm comm, MPI_Comm children)
{
    if (!is_supported("spawning", error, comm)) {
        static bool advised;
        if (!advised && class_of(error) != MPI_ERR_SPAWN)
            MTEST_ADVISE("MPI-5.0 11.8.2: a failure to spawn has the class MPI_ERR_SPAWN",
                         "the class is %d", class_of(error));
        advised = true;
        return false;
    }
    MTEST_CALL(PMPI_Bcast(&orders, sizeof orders, MPI_BYTE,
                          rank_in(children) == 0 ? MPI_ROOT : MPI_PROC_NULL, children));
    return true;
}

MPI_Comm spawn_children(int count, MPI_Comm comm)
{
    MPI_Comm children = MPI_COMM_NULL;
    MTEST_CALL(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN));
    int error = MPI_Comm_spawn(program, MPI_ARGV_NULL, count, MPI_INFO_NULL, 0, comm, &children,
                               MPI_ERRCODES_IGNORE);
    return greet_children(error, comm, children) ? children : MPI_COMM_NULL;
}

MPI_Comm meet_family(int children)
{
    return child ? parent : spawn_children(children, MPI_COMM_WORLD);
}

/* A child also reports each failed check itself, but its output and status may be lost. */
void part(MPI_Comm *inter)
{
    int failed = child && MTestReturnValue(0), remote_failed = UNSET;
    MTEST_CALL(PMPI_Allreduce(&failed, &remote_failed, 1, MPI_INT, MPI_SUM, *inter));
    if (remote_failed && rank_in(*inter) == 0 && !MTestReturnValue(0))
        MTEST_FAIL("MPI-5.0 11.8.2: spawned processes are MPI processes like any other",
                   "checks failed in %d children", remote_failed);
    disconnect(inter);
}
