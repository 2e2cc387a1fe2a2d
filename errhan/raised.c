/* Which handler an error goes to, and what the call then returns.
 *
 * A library need not notice any of these mistakes. Only what it does with an error that it has
 * itself reported is judged. */
#include "places.h"

#define RAISES(name, call) (begin_row(name) ? check_routing(call) : (void)0)

static void check_routing(int code)
{
    if (was_reported(code))
        check_place(true);
    note_outcome(code);
}

static void on_communicators(void)
{
    raised(ON_COMM);
    RAISES("send", MPI_Send(in, 1, MPI_INT, 9, 0, comm));
    RAISES("collective", MPI_Bcast(out, 1, MPI_INT, 9, comm));
    RAISES("window creation", MPI_Win_create(out, -1, 1, info, comm, &o.win));
    raised(ON_GRID);
    RAISES("inquiry", MPI_Cart_coords(grid, 9, 1, out));
}

static void on_other_objects(void)
{
    raised(ON_WIN);
    RAISES("lock", MPI_Win_lock(MPI_LOCK_SHARED, 9, 0, win));
#ifdef HAVE_MPI_FILE_OPEN
    if (raised(ON_READ_ONLY))
        RAISES("write", MPI_File_write(read_only, in, 1, MPI_INT, &o.status));
#endif
#ifdef HAVE_SESSIONS
    if (raised(ON_SESSION))
        RAISES("process set", MPI_Session_get_pset_info(session, "mpitest://none", &o.info));
    if (raised(ON_SESSION_GROUP))
        RAISES("subgroup", MPI_Group_incl(session_group, 1, one, &o.group));
#endif
}

static void without_object(void)
{
    raised(ON_NO_OBJECT);
    RAISES("info", MPI_Info_delete(info, "absent"));
    RAISES("datatype", MPI_Type_contiguous(-1, MPI_INT, &o.type));
    RAISES("group", MPI_Group_incl(group, 1, one, &o.group));
}

static int name_absent_rank(Place place)
{
    return place == ON_WIN ? MPI_Win_lock(MPI_LOCK_SHARED, 9, 0, win)
                           : MPI_Send(in, 1, MPI_INT, 9, 0, comm);
}

/* A case of its own, or a library that is wrong here would be so in every other. */
static void check_result(Place place)
{
    static const char rule[] =
        "MPI-5.0 9.3.1, 9.3.2, 9.4: the call returns the code that the handler got";
    if (!raised(place) || !begin_row("result after the handler"))
        return;
    int code = name_absent_rank(place);
    if (calls.count == 1)
        DEMAND(code == calls.list[0].code, rule, "result: expected %d, got %d", calls.list[0].code,
               code);
    note_outcome(code);
}

/* Were the handler ignored, the error would go to one of those that record. */
static void check_errors_return(Place place)
{
    static const char rule[] =
        "MPI-5.0 9.3: MPI_ERRORS_RETURN has no effect but to return the code";
    if (!raised(place) || !begin_row("MPI_ERRORS_RETURN"))
        return;
    const Object object = current_object();
    GO_ON(try_set_handler(object, MPI_ERRORS_RETURN));
    int code = name_absent_rank(place);
    DEMAND(calls.count == 0, rule, "handlers invoked: expected none, got %d", calls.count);
    if (code != MPI_SUCCESS) {
        int error_class = class_of(code);
        DEMAND(error_class > 0 && error_class <= MPI_ERR_LASTCODE,
               "MPI-5.0 9.4: MPI_Error_class converts any error code into a class",
               "expected a class up to MPI_ERR_LASTCODE, got %d", error_class);
    }
    note_outcome(code);
}

static void all_cases(void)
{
    on_communicators();
    on_other_objects();
    without_object();
    check_result(ON_COMM);
    check_result(ON_WIN);
    /* These come last, since they leave their objects without the recording handlers. */
    check_errors_return(ON_COMM);
    check_errors_return(ON_WIN);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    set_up_places();
    run_guarded(all_cases, false);
}
