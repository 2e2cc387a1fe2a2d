#include "places.h"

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

bool raised(Place place)
{
    current = place;
    return places[place].exists;
}

bool begin_row(const char *name)
{
    char full[200];
    snprintf(full, sizeof full, "%s: %s", places[current].name, name);
    return guarded_case(full);
}

Object current_object(void)
{
    return places[current].object;
}

void check_place(bool required)
{
    Object object = current_object();
    if (current == ON_ANY)
        return;
    /* MPI 3.1 has MPI_COMM_WORLD here, and a library may be on its way to MPI 4.0. */
    if (current == ON_NO_OBJECT && !MTest_Claims(4, 0) && calls.count > 0 &&
        same_object(calls.list[0].object, COMM_OBJECT(MPI_COMM_WORLD)))
        object = COMM_OBJECT(MPI_COMM_WORLD);
    check_raised_on(object, required && (current != ON_SESSION_GROUP || MTest_Claims(4, 1)),
                    places[current].rule);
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

void set_up_places(void)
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
