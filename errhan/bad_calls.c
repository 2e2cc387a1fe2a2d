/* Erroneous calls from all chapters. The argument says what is asked of them:
 *
 *   detected  The error is reported, with the class that fits. All of this is advice.
 *   raised    If it is reported, then to the handler of the right object. That is required. */
#include "bad_calls.h"

MPI_Comm comm, grid;
MPI_Win win;
MPI_File file, read_only;
MPI_Group group, session_group;
MPI_Datatype uncommitted;
MPI_Info info;
#ifdef HAVE_SESSIONS
MPI_Session session;
#endif
int in[64], out[64];
const int zero[1] = {0}, one[1] = {1}, minus_one[1] = {-1};
struct Outputs o;

static const char object_rule[] = "MPI-5.0 9.3: an error goes to the handler of the call's object";

static struct {
    const char *name, *rule;
    bool exists;
    Object object;
} places[PLACES] = {
    [ON_COMM] = {.name = "communicator", object_rule},
    [ON_GRID] = {.name = "grid", object_rule},
    [ON_WIN] = {.name = "window",
                "MPI-5.0 12.6.1: an error of an RMA call is raised on its window"},
    [ON_FILE] = {.name = "file", object_rule},
    [ON_READ_ONLY] = {.name = "read-only file", object_rule},
    [ON_FILE_NULL] = {.name = "no file",
                      "MPI-5.0 14.7: without a file, errors go to MPI_FILE_NULL's handler"},
    [ON_SESSION] = {.name = "session", object_rule},
    [ON_SESSION_GROUP] = {.name = "session's group",
                          "MPI-5.0 9.3: calls on a group invoke the handler of its session"},
    [ON_NO_OBJECT] = {.name = "no object",
                      "MPI-5.0 9.3: a call without an object is attached to MPI_COMM_SELF"},
    [ON_ANY] = {.name = "unplaced", .exists = true},
};

static Place current;
static bool asks_where;

bool raised(Place place)
{
    current = place;
    return places[place].exists && !(asks_where && place == ON_ANY);
}

bool begin_row(const char *call)
{
    char name[200];
    snprintf(name, sizeof name, "%s: %s", places[current].name, call);
    return guarded_case(name);
}

static void advise_on_class(int expected, int code)
{
    static const char rule[] =
        "MPI-5.0 2.8, 9.4: an error should be reported, with a fitting class";
    char wanted[MPI_MAX_ERROR_STRING] = "", got[MPI_MAX_ERROR_STRING] = "no error";
    int length, error_class = class_of(calls.count > 0 ? calls.list[0].code : code);
    if (error_class == expected)
        return;
    MPI_Error_string(expected, wanted, &length);
    if (was_reported(code))
        MPI_Error_string(error_class, got, &length);
    MTEST_ADVISE(rule, "expected \"%s\", got \"%s\"", wanted, got);
}

static void check_place(void)
{
    Object object = places[current].object;
    /* MPI 3.1 has MPI_COMM_WORLD here, and a library may be on its way to MPI 4.0. */
    if (current == ON_NO_OBJECT && !MTest_Claims(4, 0) && calls.count > 0 &&
        same_object(calls.list[0].object, COMM_OBJECT(MPI_COMM_WORLD)))
        object = COMM_OBJECT(MPI_COMM_WORLD);
    check_raised_on(object, current != ON_SESSION_GROUP || MTest_Claims(4, 1),
                    places[current].rule);
}

void end_row(int expected, int code)
{
    if (!asks_where)
        advise_on_class(expected, code);
    else if (was_reported(code))
        check_place();
}

static Object occupy(Place place, Object object)
{
    attach_function(object, 0);
    places[place].exists = true;
    places[place].object = object;
    return object;
}

static void set_up_files(void)
{
#ifdef HAVE_MPI_FILE_OPEN
    char path[MTEST_PATH_SIZE];
    if (MTest_MakeScratchIn(getenv("MPITEST_SCRATCH")) != NULL)
        return;
    MTest_ScratchPath(path, "file");
    MTEST_CALL(
        MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    MTEST_CALL(MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_RDONLY, MPI_INFO_NULL, &read_only));
    occupy(ON_FILE, FILE_OBJECT(file));
    occupy(ON_READ_ONLY, FILE_OBJECT(read_only));
    occupy(ON_FILE_NULL, FILE_OBJECT(MPI_FILE_NULL));
#endif
}

static void set_up(void)
{
    occupy(ON_NO_OBJECT, COMM_OBJECT(MPI_COMM_SELF));
    attach_function(COMM_OBJECT(MPI_COMM_WORLD), 0);
    comm = occupy(ON_COMM, make_object(COMMUNICATOR, MPI_COMM_SELF)).comm;
    MTEST_CALL(MPI_Cart_create(comm, 1, one, zero, 0, &grid));
    occupy(ON_GRID, COMM_OBJECT(grid));
    win = occupy(ON_WIN, make_object(WINDOW, MPI_COMM_SELF)).win;
    MTEST_CALL(MPI_Comm_group(comm, &group));
    MTEST_CALL(MPI_Type_vector(2, 1, 2, MPI_INT, &uncommitted));
    MTEST_CALL(MPI_Info_create(&info));
    MTEST_CALL(MPI_Info_set(info, "key", "value"));
    set_up_files();
#ifdef HAVE_SESSIONS
    if (MTest_Claims(4, 0)) {
        Object object = occupy(ON_SESSION, make_object(SESSION, MPI_COMM_NULL));
        session = occupy(ON_SESSION_GROUP, object).session;
        MTEST_CALL(MPI_Group_from_session_pset(session, "mpi://SELF", &session_group));
    }
#endif
}

static int name_absent_rank(Place place)
{
    return place == ON_WIN ? MPI_Win_lock(MPI_LOCK_SHARED, 9, 0, win)
                           : MPI_Send(in, 1, MPI_INT, 9, 0, comm);
}

/* A case of its own, or a library that is wrong here would be so in every row. */
static void check_result(Place place)
{
    static const char rule[] =
        "MPI-5.0 9.3.1, 9.3.2: the call returns the code that the handler got";
    if (!raised(place) || !begin_row("result after the handler"))
        return;
    int code = name_absent_rank(place);
    if (calls.count == 1)
        MTEST_CHECK_INT(code, calls.list[0].code, rule);
}

/* Were the handler ignored, the error would go to one of those that record. */
static void check_errors_return(Place place)
{
    static const char rule[] =
        "MPI-5.0 9.3: MPI_ERRORS_RETURN has no effect but to return the code";
    if (!raised(place) || !begin_row("MPI_ERRORS_RETURN"))
        return;
    set_handler(places[place].object, MPI_ERRORS_RETURN);
    int code = name_absent_rank(place);
    MTEST_CHECK_INT(calls.count, 0, rule);
    if (code != MPI_SUCCESS)
        MTEST_CHECK_RANGE(class_of(code), 1, MPI_ERR_LASTCODE,
                          "MPI-5.0 9.4: MPI_Error_class converts any error code into a class");
    attach_function(places[place].object, 0);
}

static void all_rows(void)
{
    if (asks_where) {
        check_result(ON_COMM);
        check_result(ON_WIN);
        check_errors_return(ON_COMM);
        check_errors_return(ON_WIN);
    }
    bad_communication();
    bad_objects();
}

int main(int argc, char **argv)
{
    asks_where = argc > 1 && strcmp(argv[1], "raised") == 0;
    start(&argc, &argv);
    set_up();
    /* After a crash, nothing can be held against the library. */
    run_guarded(all_rows, !asks_where);
}
