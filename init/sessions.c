/* The states belong to the World Model: a session neither changes them nor ends with them. */
#include "support.h"

#if defined HAVE_MPI_SESSION_INIT && MPI_VERSION >= 4
static const char main_thread_rule[] = "MPI-5.0 11.2.1: a session leaves the main thread alone";

static MPI_Session session;
static int handler_calls, handler_code;

static void note_error(MPI_Session *source, int *code, ...)
{
    MTEST_CHECK(*source == session, "MPI-5.0 9.3.4: a handler receives its session");
    handler_calls++;
    handler_code = *code;
}

static void open_session(void)
{
    MPI_Errhandler handler;
    MTEST_CALL(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session));
    MTEST_CALL(MPI_Session_create_errhandler(note_error, &handler));
    MTEST_CALL(MPI_Session_set_errhandler(session, handler));
    MTEST_CALL(MPI_Errhandler_free(&handler));
}

static void close_session(void)
{
    MTEST_CALL(MPI_Session_finalize(&session));
    MTEST_CHECK(session == MPI_SESSION_NULL, "MPI-5.0 11.3.1: finalizing nulls the session handle");
}

static void check_call_errhandler(int code)
{
    static const char rule[] = "MPI-5.0 11.4.1: MPI_Session_call_errhandler is always available";
    handler_calls = 0;
    MTEST_CALL(MPI_Session_call_errhandler(session, code));
    MTEST_CHECK_INT(handler_calls, 1, rule);
    MTEST_CHECK_INT(handler_code, code, rule);
}

/* That it runs in time is what counts. */
static void in_callback(void)
{
}

static void check_session_communicates(void)
{
    MPI_Group group;
    MPI_Comm comm;
    MTEST_CALL(MPI_Group_from_session_pset(session, "mpi://WORLD", &group));
    MTEST_CALL(
        MPI_Comm_create_from_group(group, "mpitest", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm));
    check_ring(comm, 100, 1, "MPI-5.0 11.2.2: MPI_Finalize leaves the state of sessions alone");
    MTEST_CALL(MPI_Comm_free(&comm));
    MTEST_CALL(MPI_Group_free(&group));
}

/* The first name, with room for nothing, for a part of it, and for all of it. */
static void check_set_name(void)
{
    static const char rule[] = "MPI-5.0 11.3.3: the name is cut to its room, and ends in a null";
    char whole[MPI_MAX_PSET_NAME_LEN + 1] = "", part[sizeof whole + 1], expected[sizeof part];
    int length = sizeof whole;
    MTEST_CALL(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &length, whole));
    const int needed = (int)strlen(whole) + 1;
    for (int room = 0; room <= needed; room++) {
        memset(part, '#', sizeof part);
        memset(expected, '#', sizeof expected);
        snprintf(expected, (size_t)room, "%s", whole);
        length = room;
        MTest_Detail("room for %d characters", room);
        MTEST_CALL(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &length, part));
        MTEST_CHECK_BYTES(part, expected, sizeof part, rule);
        if (room == 0)
            MTEST_CHECK_INT(length, needed, "MPI-5.0 11.3.3: the length needed is returned");
    }
}

static void check_world_attributes(void)
{
    const int keys[] = {MPI_TAG_UB, MPI_IO};
    for (size_t i = 0; i < MTEST_COUNT(keys); i++) {
        int *value = NULL, found = 0;
        MTEST_CALL(MPI_Comm_get_attr(MPI_COMM_WORLD, keys[i], &value, &found));
        MTEST_CHECK(found && value, "MPI-5.0 9.1.2: MPI_Init attaches these to MPI_COMM_WORLD");
    }
}

static void session_around_world(void)
{
    open_session();
    if (MTest_Case("states with only a session"))
        check_states(false, false);
    if (MTest_Case("session error handler before MPI_Init"))
        check_call_errhandler(MPI_ERR_ARG);
    if (MTest_Case("the name of a process set"))
        check_set_name();

    bool selected = MTest_Case("MPI_Init with an open session");
    MTEST_CALL(MPI_Init(NULL, NULL));
    if (selected) {
        check_states(true, false);
        check_world_attributes();
    }

    selected = MTest_Case("finalize callback with an open session");
    if (selected)
        at_finalize(in_callback);
    MTest_Stop();
    if (selected)
        check_finalize_action_ran();

    if (MTest_Case("states after MPI_Finalize with an open session"))
        check_states(true, true);
    if (MTest_Case("session error handler after MPI_Finalize"))
        check_call_errhandler(MPI_ERR_OTHER);
    if (MTest_Case("session communicates after MPI_Finalize"))
        check_session_communicates();
    MTest_Case("MPI_Session_finalize");
    close_session();
    check_states(true, true);
}

static void open_in_other_thread(int thread)
{
    (void)thread;
    open_session();
    CHECK_FLAG(MPI_Is_thread_main, false, main_thread_rule);
}

static void session_within_world(void)
{
    int provided = UNSET, level = UNSET;
    MTest_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    if (!MTest_Case("session within the World Model"))
        return;
    if (provided >= MPI_THREAD_SERIALIZED)
        MTest_InThreads(1, open_in_other_thread);
    else
        open_session();
    MTEST_CALL(MPI_Query_thread(&level));
    MTEST_CHECK_INT(level, provided, "MPI-5.0 11.2.1: a session leaves MPI_Query_thread alone");
    CHECK_FLAG(MPI_Is_thread_main, true, main_thread_rule);
    close_session();
    check_states(true, false);
    check_ring(MPI_COMM_WORLD, 100, 1, "MPI-5.0 11.3.1: finalizing a session ends only that one");
}

/* For one process, since without the World Model no rank is there to collect the verdict. */
static void session_only(void)
{
    MTest_Case("the life of a session");
    check_states(false, false);
    open_session();
    check_states(false, false);
    close_session();
    if (MTest_Case("states after the only session"))
        check_states(false, false);
}

int main(int argc, char **argv)
{
    if (has_argument(argc, argv, "only"))
        session_only();
    else if (has_argument(argc, argv, "within"))
        session_within_world();
    else
        session_around_world();
    return MTest_Done();
}
#else
int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    MTest_Missing("MPI_Session_init", 4, 0);
    return MTest_Done();
}
#endif
