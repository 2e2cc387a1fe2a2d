#include "objects.h"

const char *const kind_names[KINDS] = {"communicator", "window", "file", "session"};

struct Calls calls;

static void record(Call call)
{
    if (calls.count < (int)MTEST_COUNT(calls.list))
        calls.list[calls.count] = call;
    calls.count++;
}

#define HANDLER(Name, kind, member, number)                                                        \
    static void member##_handler_##number(MPI_##Name *handle, int *code, ...)                      \
    {                                                                                              \
        record((Call){number, *code, {kind, .member = *handle}});                                  \
    }

/* The calls of all four kinds differ only in their names and handle types. */
#define DEFINE_OPERATIONS(Name, kind, member)                                                      \
    HANDLER(Name, kind, member, 0)                                                                 \
    HANDLER(Name, kind, member, 1)                                                                 \
    HANDLER(Name, kind, member, 2)                                                                 \
    static int member##_create(int function, MPI_Errhandler *handler)                              \
    {                                                                                              \
        MPI_##Name##_errhandler_function *const functions[FUNCTIONS] = {                           \
            member##_handler_0, member##_handler_1, member##_handler_2};                           \
        return MPI_##Name##_create_errhandler(functions[function], handler);                       \
    }                                                                                              \
    static int member##_set(Object object, MPI_Errhandler handler)                                 \
    {                                                                                              \
        return MPI_##Name##_set_errhandler(object.member, handler);                                \
    }                                                                                              \
    static int member##_get(Object object, MPI_Errhandler *handler)                                \
    {                                                                                              \
        return MPI_##Name##_get_errhandler(object.member, handler);                                \
    }                                                                                              \
    static int member##_call(Object object, int code)                                              \
    {                                                                                              \
        return MPI_##Name##_call_errhandler(object.member, code);                                  \
    }                                                                                              \
    static bool member##_same(Object one, Object other)                                            \
    {                                                                                              \
        return one.member == other.member;                                                         \
    }

#define OPERATIONS(member)                                                                         \
    member##_make, member##_free, member##_create, member##_set, member##_get, member##_call,      \
        member##_same

DEFINE_OPERATIONS(Comm, COMMUNICATOR, comm)

static void comm_make(MPI_Comm parent, Object *object)
{
    MTEST_CALL(MPI_Comm_dup(parent, &object->comm));
}

static void comm_free(Object object)
{
    if (object.comm == MPI_COMM_WORLD || object.comm == MPI_COMM_SELF)
        set_handler(object, MPI_ERRORS_ARE_FATAL);
    else
        MTEST_CALL(MPI_Comm_free(&object.comm));
}

DEFINE_OPERATIONS(Win, WINDOW, win)

static void win_make(MPI_Comm parent, Object *object)
{
    void *base;
    MTEST_CALL(MPI_Win_allocate(64, 1, MPI_INFO_NULL, parent, &base, &object->win));
}

static void win_free(Object object)
{
    MTEST_CALL(MPI_Win_free(&object.win));
}

#ifdef HAVE_MPI_FILE_OPEN
DEFINE_OPERATIONS(File, OPEN_FILE, file)

static void file_make(MPI_Comm parent, Object *object)
{
    static int files;
    char path[MTEST_PATH_SIZE];
    MTest_ScratchPath(path, "%d-%d", parent == MPI_COMM_SELF ? MTest_Rank() : 0, files++);
    MTEST_CALL(
        MPI_File_open(parent, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &object->file));
}

static void file_free(Object object)
{
    if (object.file == MPI_FILE_NULL)
        set_handler(object, MPI_ERRORS_RETURN);
    else
        MTEST_CALL(MPI_File_close(&object.file));
}
#endif

#ifdef HAVE_SESSIONS
DEFINE_OPERATIONS(Session, SESSION, session)

static void session_make(MPI_Comm parent, Object *object)
{
    (void)parent;
    MTEST_CALL(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &object->session));
}

static void session_free(Object object)
{
    MTEST_CALL(MPI_Session_finalize(&object.session));
}
#endif

static const struct {
    void (*make)(MPI_Comm parent, Object *object);
    void (*free)(Object object);
    int (*create)(int function, MPI_Errhandler *handler);
    int (*set)(Object object, MPI_Errhandler handler);
    int (*get)(Object object, MPI_Errhandler *handler);
    int (*call)(Object object, int code);
    bool (*same)(Object one, Object other);
} kinds[KINDS] = {
    [COMMUNICATOR] = {OPERATIONS(comm)},
    [WINDOW] = {OPERATIONS(win)},
#ifdef HAVE_MPI_FILE_OPEN
    [OPEN_FILE] = {OPERATIONS(file)},
#endif
#ifdef HAVE_SESSIONS
    [SESSION] = {OPERATIONS(session)},
#endif
};

void start(int *argc, char ***argv)
{
    MTest_PrepareScratch();
    MTest_Init(argc, argv);
}

bool need_kind(Kind kind)
{
    static bool has_scratch;
    if (kind == SESSION && !MTest_Needs("a session", 4, 0))
        return false;
    if (!kinds[kind].make) {
        if (kind == SESSION)
            MTest_Missing("MPI_Session_create_errhandler", 4, 0);
        else
            MTest_Missing("MPI_File_open", 2, 0);
        return false;
    }
    if (kind == OPEN_FILE && !has_scratch)
        has_scratch = MTest_MakeScratch();
    return kind != OPEN_FILE || has_scratch;
}

Object make_object(Kind kind, MPI_Comm parent)
{
    Object object = {.kind = kind};
    kinds[kind].make(parent, &object);
    return object;
}

void free_object(Object object)
{
    kinds[object.kind].free(object);
}

bool same_object(Object one, Object other)
{
    return one.kind == other.kind && kinds[one.kind].same(one, other);
}

MPI_Errhandler create_handler(Kind kind, int function)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MTEST_CALL(kinds[kind].create(function, &handler));
    MTEST_CHECK(handler != MPI_ERRHANDLER_NULL, "MPI-5.0 9.3: the call creates an error handler");
    return handler;
}

void set_handler(Object object, MPI_Errhandler handler)
{
    MTEST_CALL(kinds[object.kind].set(object, handler));
}

int try_set_handler(Object object, MPI_Errhandler handler)
{
    return kinds[object.kind].set(object, handler);
}

MPI_Errhandler get_handler(Object object)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MTEST_CALL(kinds[object.kind].get(object, &handler));
    return handler;
}

int call_handler(Object object, int code)
{
    return kinds[object.kind].call(object, code);
}

void free_handler(MPI_Errhandler *handler)
{
    MTEST_CALL(MPI_Errhandler_free(handler));
    MTEST_CHECK(*handler == MPI_ERRHANDLER_NULL, "MPI-5.0 9.3.5: freeing resets the handle");
}

void attach_function(Object object, int function)
{
    MPI_Errhandler handler = create_handler(object.kind, function);
    set_handler(object, handler);
    free_handler(&handler);
}

MPI_Errhandler need_errors_abort(void)
{
#if defined MPI_ERRORS_ABORT || MPI_VERSION >= 4
    if (MTest_Needs("MPI_ERRORS_ABORT", 4, 0))
        return MPI_ERRORS_ABORT;
#else
    MTest_Missing("MPI_ERRORS_ABORT", 4, 0);
#endif
    return MPI_ERRHANDLER_NULL;
}

int class_of(int code)
{
    int error_class = UNSET;
    MPI_Error_class(code, &error_class);
    return error_class;
}

void check_called(Call expected, const char *rule)
{
    const Call *got = &calls.list[0];
    if (!MTEST_CHECK_INT(calls.count, 1, rule))
        return;
    MTEST_CHECK_INT(got->function, expected.function, rule);
    MTEST_CHECK(same_object(got->object, expected.object),
                "MPI-5.0 9.3: a handler's first argument is the object in use");
    MTEST_CHECK_INT(got->code, expected.code,
                    "MPI-5.0 9.3, 9.5.2: a handler's second argument is the error code");
}

void check_function(Object object, int function, const char *rule)
{
    calls.count = 0;
    MTEST_CHECK_INT(call_handler(object, MPI_ERR_OTHER), MPI_SUCCESS,
                    "MPI-5.0 9.5.2: the call succeeds if the handler returns");
    check_called((Call){function, MPI_ERR_OTHER, object}, rule);
}

void check_predefined(Object object, MPI_Errhandler expected, const char *rule)
{
    MPI_Errhandler handler = get_handler(object);
    if (handler != expected)
        MTEST_FAIL(rule, "handler of the %s: expected %s, got %s", kind_names[object.kind],
                   expected == MPI_ERRORS_RETURN      ? "MPI_ERRORS_RETURN"
                   : expected == MPI_ERRORS_ARE_FATAL ? "MPI_ERRORS_ARE_FATAL"
                                                      : "MPI_ERRORS_ABORT",
                   handler == MPI_ERRHANDLER_NULL ? "MPI_ERRHANDLER_NULL" : "another");
    if (handler != MPI_ERRHANDLER_NULL)
        free_handler(&handler);
}

int own_function(int offset)
{
    return (MTest_Rank() + offset) % FUNCTIONS;
}

void check_despite_decoys(Object object, int function, const char *rule)
{
    MPI_Errhandler decoys[4];
    for (size_t i = 0; i < MTEST_COUNT(decoys); i++)
        decoys[i] = create_handler(object.kind, (function + 1) % FUNCTIONS);
    check_function(object, function, rule);
    for (size_t i = 0; i < MTEST_COUNT(decoys); i++)
        free_handler(&decoys[i]);
}
