/* Since MPI 4.0, error codes can be explained and error handlers made at every stage. */
#include "support.h"

static const char rule[] = "MPI-5.0 11.4.1: these error calls are always available";

static const int classes[] = {MPI_SUCCESS,
                              MPI_ERR_BUFFER,
                              MPI_ERR_COUNT,
                              MPI_ERR_TYPE,
                              MPI_ERR_TAG,
                              MPI_ERR_COMM,
                              MPI_ERR_RANK,
                              MPI_ERR_REQUEST,
                              MPI_ERR_ROOT,
                              MPI_ERR_GROUP,
                              MPI_ERR_OP,
                              MPI_ERR_TOPOLOGY,
                              MPI_ERR_DIMS,
                              MPI_ERR_ARG,
                              MPI_ERR_UNKNOWN,
                              MPI_ERR_TRUNCATE,
                              MPI_ERR_OTHER,
                              MPI_ERR_INTERN,
                              MPI_ERR_PENDING,
                              MPI_ERR_IN_STATUS,
                              MPI_ERR_ACCESS,
                              MPI_ERR_AMODE,
                              MPI_ERR_ASSERT,
                              MPI_ERR_BAD_FILE,
                              MPI_ERR_BASE,
                              MPI_ERR_CONVERSION,
                              MPI_ERR_DISP,
                              MPI_ERR_DUP_DATAREP,
                              MPI_ERR_FILE_EXISTS,
                              MPI_ERR_FILE_IN_USE,
                              MPI_ERR_FILE,
                              MPI_ERR_INFO_KEY,
                              MPI_ERR_INFO_NOKEY,
                              MPI_ERR_INFO_VALUE,
                              MPI_ERR_INFO,
                              MPI_ERR_IO,
                              MPI_ERR_KEYVAL,
                              MPI_ERR_LOCKTYPE,
                              MPI_ERR_NAME,
                              MPI_ERR_NO_MEM,
                              MPI_ERR_NOT_SAME,
                              MPI_ERR_NO_SPACE,
                              MPI_ERR_NO_SUCH_FILE,
                              MPI_ERR_PORT,
                              MPI_ERR_QUOTA,
                              MPI_ERR_READ_ONLY,
                              MPI_ERR_RMA_ATTACH,
                              MPI_ERR_RMA_CONFLICT,
                              MPI_ERR_RMA_RANGE,
                              MPI_ERR_RMA_SHARED,
                              MPI_ERR_RMA_SYNC,
                              MPI_ERR_RMA_FLAVOR,
                              MPI_ERR_SERVICE,
                              MPI_ERR_SIZE,
                              MPI_ERR_SPAWN,
                              MPI_ERR_UNSUPPORTED_DATAREP,
                              MPI_ERR_UNSUPPORTED_OPERATION,
                              MPI_ERR_WIN};

/* Older editions allow the calls only while MPI runs. */
static bool available(Stage stage, int major, int minor)
{
    if (stage == RUNNING || stage == IN_FINALIZE || MTest_Claims(major, minor))
        return true;
    MTest_Skip("allowed here only since MPI %d.%d", major, minor);
    return false;
}

static void check_classes(Stage stage)
{
    if (!available(stage, 4, 0))
        return;
    for (size_t i = 0; i < MTEST_COUNT(classes); i++) {
        int error_class = UNSET;
        MTEST_CALL(MPI_Error_class(classes[i], &error_class));
        MTEST_CHECK_INT(error_class, classes[i], rule);
    }
}

static void check_strings(Stage stage)
{
    if (!available(stage, 4, 0))
        return;
    for (size_t i = 0; i < MTEST_COUNT(classes); i++) {
        int length = UNSET;
        char *text = MTest_Buffer(MPI_MAX_ERROR_STRING, 1);
        MTEST_CALL(MPI_Error_string(classes[i], text, &length));
        check_string_length(text, length, MPI_MAX_ERROR_STRING, rule);
        MTEST_FREE_BUFFER(text, rule);
    }
}

/* A class has one string, whatever the stage at which it was first asked for. */
static void check_same_strings(Stage stage)
{
    static char first[MTEST_COUNT(classes)][MPI_MAX_ERROR_STRING];
    static bool known;
    if (!available(stage, 4, 0))
        return;
    for (size_t i = 0; i < MTEST_COUNT(classes); i++) {
        char text[MPI_MAX_ERROR_STRING] = "";
        int length;
        MTEST_CALL(MPI_Error_string(classes[i], text, &length));
        if (!known)
            memcpy(first[i], text, sizeof text);
        MTEST_CHECK_STR(text, first[i], rule);
    }
    known = true;
}

#ifdef HAVE_MPI_SESSION_INIT
static void never_called(MPI_Session *session, int *code, ...)
{
    (void)session;
    MTEST_FAIL(rule, "expected no call of an unattached handler, got one with code %d", *code);
}

static void check_handlers(Stage stage)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    if (!available(stage, 4, 0))
        return;
    MTEST_CALL(MPI_Session_create_errhandler(never_called, &handler));
    if (!MTEST_CHECK(handler != MPI_ERRHANDLER_NULL, rule))
        return;
#ifdef HAVE_MPI_COMM_C2F /* not in the standard ABI */
    MTEST_CHECK(MPI_Errhandler_f2c(MPI_Errhandler_c2f(handler)) == handler, rule);
#endif
    MTEST_CALL(MPI_Errhandler_free(&handler));
    MTEST_CHECK(handler == MPI_ERRHANDLER_NULL, rule);
}
#else
static void check_handlers(Stage stage)
{
    (void)stage;
    MTest_Missing("MPI_Session_create_errhandler", 4, 0);
}
#endif

#ifdef HAVE_MPI_COMM_C2F /* not in the standard ABI */
static void check_predefined_handlers(Stage stage)
{
    const MPI_Errhandler handlers[] = {MPI_ERRORS_RETURN, MPI_ERRORS_ARE_FATAL,
                                       MPI_ERRHANDLER_NULL};
    if (!available(stage, 4, 0))
        return;
    for (size_t i = 0; i < MTEST_COUNT(handlers); i++)
        MTEST_CHECK(MPI_Errhandler_f2c(MPI_Errhandler_c2f(handlers[i])) == handlers[i], rule);
}
#endif

static bool has_string(int code, const char *expected)
{
    char text[MPI_MAX_ERROR_STRING];
    int length = UNSET;
    MTest_Poison(text, sizeof text);
    return MPI_Error_string(code, text, &length) == MPI_SUCCESS &&
           length == (int)strlen(expected) && memcmp(text, expected, length + 1) == 0;
}

static bool added_errors_work(void)
{
    int added_class = UNSET, code = UNSET, class_of_code = UNSET;
    bool works = MPI_Add_error_class(&added_class) == MPI_SUCCESS &&
                 MPI_Add_error_code(added_class, &code) == MPI_SUCCESS &&
                 MPI_Add_error_string(code, "out of tea") == MPI_SUCCESS &&
                 MPI_Error_class(code, &class_of_code) == MPI_SUCCESS &&
                 class_of_code == added_class && has_string(code, "out of tea");
#ifdef HAVE_MPI_REMOVE_ERROR_CLASS
    works = works && MPI_Remove_error_string(code) == MPI_SUCCESS && has_string(code, "") &&
            MPI_Remove_error_code(code) == MPI_SUCCESS &&
            MPI_Remove_error_class(added_class) == MPI_SUCCESS;
#endif
    return works;
}

/* Outside the life of MPI this is contested, and so an advisory. */
static void check_added_errors(Stage stage)
{
    if (stage == RUNNING || stage == IN_FINALIZE)
        MTEST_CHECK(added_errors_work(), "MPI-5.0 9.5.1: an added code has its class and string");
    else if (available(stage, 4, 1) && !works_in_child(added_errors_work))
        MTEST_ADVISE(rule, "adding and removing an error class, code and string fails");
}

int main(int argc, char **argv)
{
    static const StageCheck checks[] = {
        {"MPI_Error_class", check_classes, CONCURRENT},
        {"MPI_Error_string", check_strings, CONCURRENT},
        {"the same strings", check_same_strings, MAIN_THREAD_ONLY},
#ifdef HAVE_MPI_COMM_C2F
        {"predefined handlers", check_predefined_handlers, CONCURRENT},
#endif
        {"session error handler", check_handlers, CONCURRENT},
        {"added errors", check_added_errors, MAIN_THREAD_ONLY},
    };
    return run_at_every_stage(argc, argv, checks, MTEST_COUNT(checks));
}
