/* The tool interface counts its starts and ends, and lives independently of MPI. The arguments are
 * the steps: T and t start and end the tools, M and m the World Model, and S and s a session. After
 * each step, whatever is open must work. */
#include "tools.h"

static const char counted[] = "MPI-5.0 15.3.4: the interface is initialized until it has been "
                              "finalized as often, and may then be initialized again";

/* Libraries turn to other algorithms once a communicator has been used for a while. */
enum { ROUNDS = 8 };

static int depth;
static bool world_open, had_controls;
/* Made at the outermost start, so it must survive the inner ends. */
static MPI_T_pvar_session experiment;
static MPI_Comm session_comm = MPI_COMM_NULL;

static void read_value(const Entry *entry)
{
    MPI_T_cvar_handle handle;
    int count;
    if (entry->facts.field[BIND] != MPI_T_BIND_NO_OBJECT)
        return;
    int code = MPI_T_cvar_handle_alloc(entry->index, NULL, &handle, &count);
    if (code == MPI_SUCCESS) {
        /* Far more than is due: mpi_t/cvars judges the sizes. */
        void *value = MTest_Zeroed(count + 1024, sizeof(long double));
        code = MPI_T_cvar_read(handle, value);
        free(value);
        MTEST_CALL(MPI_T_cvar_handle_free(&handle));
    }
    if (code != MPI_SUCCESS && !means_inactive(code))
        MTEST_FAIL(counted, "%s cannot be read: got code %d", entry->name, code);
}

static void use_tools(void)
{
    for (Kind kind = 0; kind < ENUMERATION; kind++) {
        Catalog catalog = read_catalog(kind);
        if (kind == CVAR) {
            if (had_controls)
                MTEST_CHECK(catalog.total > 0, "MPI-5.0 15.3.6: a variable is never deleted");
            had_controls = catalog.total > 0;
            FOR_EACH (entry, &catalog)
                read_value(entry);
        }
        free_catalog(&catalog);
    }
}

static void use_mpi(MPI_Comm parent)
{
    MPI_Comm comm;
    MTEST_CALL(MPI_Comm_dup(parent, &comm));
    for (int round = 0; round < ROUNDS; round++)
        exercise(comm);
    MTEST_CALL(MPI_Comm_free(&comm));
}

static void open_tools(void)
{
    int ignored;
    /* A further start has no effect but the count, so it need not report a level. */
    if (depth++ > 0) {
        MTEST_CALL(MPI_T_init_thread(MPI_THREAD_SERIALIZED, &ignored));
        return;
    }
    start_tools(MPI_THREAD_SINGLE);
    MTEST_CALL(MPI_T_pvar_session_create(&experiment));
}

static void close_tools(void)
{
    if (depth == 0) {
        MTEST_CHECK_INT(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED,
                        "MPI-5.0 15.3.4: a call of MPI_T_finalize too many says so");
        return;
    }
    if (--depth == 0)
        MTEST_CALL(MPI_T_pvar_session_free(&experiment));
    MTEST_CHECK_INT(MPI_T_finalize(), MPI_SUCCESS, counted);
}

#ifdef HAVE_MPI_SESSION_INIT
static void toggle_session(void)
{
    static MPI_Session session;
    MPI_Group group;
    if (session_comm != MPI_COMM_NULL) {
        MTEST_CALL(MPI_Comm_free(&session_comm));
        MTEST_CALL(MPI_Session_finalize(&session));
        return;
    }
    MTEST_CALL(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session));
    MTEST_CALL(MPI_Group_from_session_pset(session, "mpi://WORLD", &group));
    MTEST_CALL(MPI_Comm_create_from_group(group, "mpitest.tools", MPI_INFO_NULL, MPI_ERRORS_RETURN,
                                          &session_comm));
    MTEST_CALL(MPI_Group_free(&group));
}
#else
static void toggle_session(void)
{
    MTest_Missing("MPI_Session_init", 4, 0);
}
#endif

static void take_step(char step)
{
    if (step == 'T')
        open_tools();
    else if (step == 't')
        close_tools();
    else if (step == 'M')
        MTest_Init(NULL, NULL);
    else if (step == 'm')
        MTest_Stop();
    else
        toggle_session();
    world_open = step == 'M' || (world_open && step != 'm');
}

int main(int argc, char **argv)
{
    const char *steps = argc > 1 ? argv[1] : "TtMm";
    if (!MTest_Case("%s", steps) || (strchr(steps, 'S') && !MTest_Needs("sessions", 4, 0))) {
        MTest_Init(NULL, NULL);
        return MTest_Done();
    }
    for (int i = 0; steps[i]; i++) {
        MTest_Detail("after %.*s", i + 1, steps);
        take_step(steps[i]);
        if (depth > 0)
            use_tools();
        if (world_open)
            use_mpi(MPI_COMM_WORLD);
        if (session_comm != MPI_COMM_NULL)
            use_mpi(session_comm);
    }
    return MTest_Done();
}
