/* The handler that a new object starts with, the default handler of files, and MPI_ERRORS_ABORT. */
#include "objects.h"

static const char attach_rule[] = "MPI-5.0 9.3: an object has the handler that was last attached";
static const char default_file_rule[] =
    "MPI-5.0 14.7: a file starts with the handler that MPI_FILE_NULL has when it is opened";

/* Whatever the communicator has, and whatever an earlier window had. */
static void window_default(void)
{
    static const char rule[] = "MPI-5.0 12.6.1: a window starts with MPI_ERRORS_ARE_FATAL";
    Object parent = make_object(COMMUNICATOR, MPI_COMM_WORLD);
    set_handler(parent, MPI_ERRORS_RETURN);
    for (int round = 0; round < 2; round++) {
        Object window = make_object(WINDOW, parent.comm);
        check_predefined(window, MPI_ERRORS_ARE_FATAL, rule);
        attach_function(window, 1);
        free_object(window);
        attach_function(parent, 0);
    }
    free_object(parent);
}

static void duplicate_keeps_handler(void)
{
    static const char rule[] = "MPI-5.0 7.4.2: a duplicate has the handler of the time of the call";
    MPI_Request request;
    if (!MTest_Needs("a duplicate's error handler", 4, 1))
        return;
    Object parent = make_object(COMMUNICATOR, MPI_COMM_WORLD), late = {.kind = COMMUNICATOR};
    attach_function(parent, 0);
    Object early = make_object(COMMUNICATOR, parent.comm);
    attach_function(parent, 1);
    MTEST_CALL(MPI_Comm_idup(parent.comm, &late.comm, &request));
    attach_function(parent, 2);
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    free_object(parent);
    check_despite_decoys(early, 0, rule);
    check_despite_decoys(late, 1, rule);
    free_object(early);
    free_object(late);
}

static void file_default(void)
{
    static const char rule[] = "MPI-5.0 14.7: the default handler of files is MPI_ERRORS_RETURN";
    Object parent = make_object(COMMUNICATOR, MPI_COMM_WORLD);
    attach_function(parent, 0);
    check_predefined(FILE_OBJECT(MPI_FILE_NULL), MPI_ERRORS_RETURN, rule);
    Object file = make_object(OPEN_FILE, parent.comm);
    check_predefined(file, MPI_ERRORS_RETURN, rule);
    attach_function(file, 1);
    check_predefined(FILE_OBJECT(MPI_FILE_NULL), MPI_ERRORS_RETURN, rule);
    free_object(file);
    free_object(parent);
}

/* Nothing has been attached yet, neither to the file nor to MPI_FILE_NULL. */
static void call_file_default(void)
{
    Object file = make_object(OPEN_FILE, MPI_COMM_WORLD);
    MTEST_CHECK_INT(call_handler(file, MPI_ERR_IO), MPI_SUCCESS,
                    "MPI-5.0 9.5.2, 14.7: the default handler returns, so the call succeeds");
    free_object(file);
}

static void file_inherits_predefined(void)
{
    const Object none = FILE_OBJECT(MPI_FILE_NULL);
    set_handler(none, MPI_ERRORS_ARE_FATAL);
    check_predefined(none, MPI_ERRORS_ARE_FATAL, attach_rule);
    Object fatal = make_object(OPEN_FILE, MPI_COMM_WORLD);
    set_handler(none, MPI_ERRORS_RETURN);
    Object returns = make_object(OPEN_FILE, MPI_COMM_SELF);
    check_predefined(fatal, MPI_ERRORS_ARE_FATAL, default_file_rule);
    check_predefined(returns, MPI_ERRORS_RETURN, default_file_rule);
    free_object(returns);
    free_object(fatal);
}

/* The handle is never freed, so that this holds however a library counts its references. */
static void file_inherits_function(void)
{
    const Object none = FILE_OBJECT(MPI_FILE_NULL);
    set_handler(none, create_handler(OPEN_FILE, own_function(0)));
    Object file = make_object(OPEN_FILE, MPI_COMM_WORLD);
    check_function(file, own_function(0), default_file_rule);
    free_object(file);
    free_object(none);
}

static void file_outlives_default(void)
{
    const Object none = FILE_OBJECT(MPI_FILE_NULL);
    attach_function(none, own_function(0));
    Object file = make_object(OPEN_FILE, MPI_COMM_WORLD);
    free_object(none);
    check_despite_decoys(file, own_function(0), default_file_rule);
    free_object(file);
}

static void default_outlives_files(void)
{
    const Object none = FILE_OBJECT(MPI_FILE_NULL);
    attach_function(none, own_function(0));
    for (int round = 0; round < 3; round++) {
        Object file = make_object(OPEN_FILE, MPI_COMM_WORLD);
        check_despite_decoys(file, own_function(0), default_file_rule);
        if (round == 1)
            set_handler(file, MPI_ERRORS_RETURN);
        free_object(file);
    }
    free_object(none);
}

/* A file that does not exist is no mistake of the program's. Returns the code of the call. */
static int use_missing_file(bool opens)
{
    int code = MPI_SUCCESS;
    attach_function(FILE_OBJECT(MPI_FILE_NULL), own_function(0));
    calls.count = 0;
#ifdef HAVE_MPI_FILE_OPEN
    char path[MTEST_PATH_SIZE];
    MPI_File file;
    MTest_ScratchPath(path, "missing");
    code = opens ? MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDONLY, MPI_INFO_NULL, &file)
                 : MPI_File_delete(path, MPI_INFO_NULL);
#else
    (void)opens;
#endif
    free_object(FILE_OBJECT(MPI_FILE_NULL));
    return code;
}

static void check_raised_without_file(int code)
{
    static const char rule[] = "MPI-5.0 14.7: without a file, errors go to MPI_FILE_NULL's handler";
    if (code == MPI_SUCCESS && calls.count == 0)
        MTEST_ADVISE(rule, "expected an error, got none");
    else
        check_called((Call){own_function(0), calls.list[0].code, FILE_OBJECT(MPI_FILE_NULL)}, rule);
}

static void open_missing(void)
{
    check_raised_without_file(use_missing_file(true));
}

static void delete_missing(void)
{
    check_raised_without_file(use_missing_file(false));
}

static void result_after_handler(void)
{
    int code = use_missing_file(true);
    if (calls.count == 1)
        MTEST_CHECK_INT(code, calls.list[0].code,
                        "MPI-5.0 9.3.3: the call returns the code that the handler got");
}

static void session_given_handler(void)
{
#ifdef HAVE_SESSIONS
    static const char rule[] =
        "MPI-5.0 9.3: MPI_Session_init attaches the handler that it is given";
    Object returns = make_object(SESSION, MPI_COMM_NULL), own = {.kind = SESSION};
    MPI_Errhandler handler = create_handler(SESSION, own_function(0));
    MTEST_CALL(MPI_Session_init(MPI_INFO_NULL, handler, &own.session));
    free_handler(&handler);
    check_predefined(returns, MPI_ERRORS_RETURN, rule);
    handler = get_handler(own);
    if (MTEST_CHECK(handler != MPI_ERRORS_ARE_FATAL, rule))
        check_despite_decoys(own, own_function(0), rule);
    free_handler(&handler);
    free_object(own);
    free_object(returns);
#endif
}

static void errors_abort(Object object)
{
    MPI_Errhandler handler = need_errors_abort();
    if (handler == MPI_ERRHANDLER_NULL)
        return;
    set_handler(object, handler);
    check_predefined(object, handler, attach_rule);
    attach_function(object, 0);
    check_function(object, 0, attach_rule);
    set_handler(object, handler);
}

int main(int argc, char **argv)
{
    /* The last ones can leave a faulty library with miscounted references. */
    static const struct {
        const char *name;
        Kind kind;
        void (*run)(void);
    } particulars[] = {
        {"a duplicate keeps its handler", COMMUNICATOR, duplicate_keeps_handler},
        {"default of a window", WINDOW, window_default},
        {"given to MPI_Session_init", SESSION, session_given_handler},
        {"calling the default of a file", OPEN_FILE, call_file_default},
        {"default of a file", OPEN_FILE, file_default},
        {"opening a missing file", OPEN_FILE, open_missing},
        {"deleting a missing file", OPEN_FILE, delete_missing},
        {"result of opening a missing file", OPEN_FILE, result_after_handler},
        {"a file inherits a predefined handler", OPEN_FILE, file_inherits_predefined},
        {"a file inherits a function", OPEN_FILE, file_inherits_function},
        {"a file outlives the default", OPEN_FILE, file_outlives_default},
        {"the default outlives files", OPEN_FILE, default_outlives_files},
    };
    start(&argc, &argv);
    for (Kind kind = 0; kind < KINDS; kind++)
        if (MTest_Case("MPI_ERRORS_ABORT: %s", kind_names[kind]) && need_kind(kind)) {
            Object object = make_object(kind, MPI_COMM_WORLD);
            errors_abort(object);
            free_object(object);
        }
    for (size_t i = 0; i < MTEST_COUNT(particulars); i++)
        if (MTest_Case("%s", particulars[i].name) && need_kind(particulars[i].kind))
            particulars[i].run();
    return MTest_Done();
}
