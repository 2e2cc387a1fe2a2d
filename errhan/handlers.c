/* Error handlers on every kind of object: attaching, calling and freeing.
 *
 * A user's handler is told by the function that runs, since a library may return a new handle for
 * it each time. */
#include "objects.h"

static const char attach_rule[] = "MPI-5.0 9.3: an object has the handler that was last attached";

static void predefined(Object object)
{
    const MPI_Errhandler handlers[] = {MPI_ERRORS_RETURN, MPI_ERRORS_ARE_FATAL};
    /* More rounds than a predefined handler could have references. */
    for (int round = 0; round < 100; round++) {
        MPI_Errhandler handler = handlers[(round + MTest_Rank()) % 2];
        if (round % 3 == 0)
            attach_function(object, 0);
        set_handler(object, handler);
        check_predefined(object, handler, attach_rule);
    }
}

static void errors_return(Object object)
{
    static const char rule[] = "MPI-5.0 9.5.2: the call succeeds if the handler returns";
    attach_function(object, 0);
    set_handler(object, MPI_ERRORS_RETURN);
    calls.count = 0;
    MTEST_CHECK_INT(call_handler(object, MPI_ERR_OTHER), MPI_SUCCESS, rule);
    MTEST_CHECK_INT(calls.count, 0, attach_rule);
}

static void call_with_codes(Object object, const int *codes, size_t count)
{
    static const char rule[] = "MPI-5.0 9.5.2: the handler is invoked with the code supplied";
    attach_function(object, own_function(0));
    for (size_t i = 0; i < count; i++) {
        MTest_Detail("code %d", codes[i]);
        calls.count = 0;
        MTEST_CHECK_INT(call_handler(object, codes[i]), MPI_SUCCESS, rule);
        check_called((Call){own_function(0), codes[i], object}, rule);
    }
}

static void predefined_codes(Object object)
{
    static const int codes[] = {MPI_ERR_BUFFER, MPI_ERR_UNKNOWN,  MPI_ERR_INTERN, MPI_ERR_PENDING,
                                MPI_ERR_IO,     MPI_ERR_RMA_SYNC, MPI_ERR_NO_MEM, MPI_ERR_WIN};
    call_with_codes(object, codes, MTEST_COUNT(codes));
}

static void added_codes(Object object)
{
    static int codes[2];
    if (!codes[0]) {
        MTEST_CALL(MPI_Add_error_class(&codes[0]));
        MTEST_CALL(MPI_Add_error_code(codes[0], &codes[1]));
    }
    call_with_codes(object, codes, MTEST_COUNT(codes));
}

static void references(Object object)
{
    static const char rule[] =
        "MPI-5.0 9.3, 9.3.5: a handler lasts while a handle or object has it";
    attach_function(object, own_function(0));
    check_despite_decoys(object, own_function(0), rule);
    for (int round = 0; round < 5; round++) {
        MPI_Errhandler handler = get_handler(object);
        if (round % 2)
            set_handler(object, handler);
        free_handler(&handler);
        check_despite_decoys(object, own_function(0), rule);
    }
}

/* Meanwhile the saved handle is all that refers to the handler. */
static void save_and_restore(Object object)
{
    static const char rule[] = "MPI-5.0 9.3: the handler that was retrieved can be attached again";
    attach_function(object, own_function(0));
    MPI_Errhandler saved = get_handler(object);
    attach_function(object, own_function(1));
    check_despite_decoys(object, own_function(1), attach_rule);
    set_handler(object, saved);
    free_handler(&saved);
    check_despite_decoys(object, own_function(0), rule);
}

/* The others go straight on to a barrier. */
static void alone(Object object)
{
    static const char rule[] = "MPI-5.0 9.3, 9.5: attaching and calling a handler are local";
    set_handler(object, MPI_ERRORS_RETURN);
    if (MTest_Rank() == 0) {
        attach_function(object, 1);
        check_function(object, 1, rule);
    }
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    if (MTest_Rank() > 0)
        check_predefined(object, MPI_ERRORS_RETURN, rule);
}

static void many(Object object)
{
    MPI_Errhandler handlers[600];
    for (size_t i = 0; i < MTEST_COUNT(handlers); i++)
        handlers[i] = create_handler(object.kind, i % 7 % FUNCTIONS);
    for (size_t i = 0; i < MTEST_COUNT(handlers); i++) {
        MTest_Detail("handler %zu", i);
        set_handler(object, handlers[i]);
        free_handler(&handlers[i]);
        check_function(object, i % 7 % FUNCTIONS, attach_rule);
    }
}

static void on_each_object(const char *name, void (*check)(Object object))
{
    if (MTest_Case("%s: MPI_COMM_WORLD", name)) {
        check(COMM_OBJECT(MPI_COMM_WORLD));
        check_predefined(COMM_OBJECT(MPI_COMM_SELF), MPI_ERRORS_ARE_FATAL, attach_rule);
        free_object(COMM_OBJECT(MPI_COMM_WORLD));
    }
    if (MTest_Case("%s: MPI_COMM_SELF", name)) {
        check(COMM_OBJECT(MPI_COMM_SELF));
        check_predefined(COMM_OBJECT(MPI_COMM_WORLD), MPI_ERRORS_ARE_FATAL, attach_rule);
        free_object(COMM_OBJECT(MPI_COMM_SELF));
    }
    for (Kind kind = 0; kind < KINDS; kind++)
        if (MTest_Case("%s: %s", name, kind_names[kind]) && need_kind(kind)) {
            Object object = make_object(kind, MPI_COMM_WORLD);
            check(object);
            free_object(object);
        }
}

static int finalize_callbacks;

static int call_while_finalizing(MPI_Comm comm, int key, void *value, void *state)
{
    static const char rule[] = "MPI-5.0 11.2.4: MPI is intact in the callbacks of MPI_COMM_SELF";
    (void)comm, (void)key, (void)value, (void)state;
    check_despite_decoys(COMM_OBJECT(MPI_COMM_WORLD), 1, rule);
    finalize_callbacks++;
    return MPI_SUCCESS;
}

/* MPI_Finalize has to release the one handler twice. */
static void attached_until_the_end(void)
{
    int key;
    MPI_Errhandler handler = create_handler(COMMUNICATOR, 1);
    set_handler(COMM_OBJECT(MPI_COMM_WORLD), handler);
    set_handler(COMM_OBJECT(MPI_COMM_SELF), handler);
    free_handler(&handler);
    MTEST_CALL(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, call_while_finalizing, &key, NULL));
    MTEST_CALL(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
    MTEST_CALL(MPI_Comm_free_keyval(&key));
    MTest_Stop();
    MTEST_CHECK_INT(finalize_callbacks, 1, "MPI-5.0 11.2.4: MPI_Finalize runs the callback");
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    on_each_object("predefined handlers", predefined);
    on_each_object("calling MPI_ERRORS_RETURN", errors_return);
    on_each_object("predefined codes", predefined_codes);
    on_each_object("added codes", added_codes);
    on_each_object("references", references);
    on_each_object("save and restore", save_and_restore);
    on_each_object("one process alone", alone);
    on_each_object("many handlers", many);
    if (MTest_Case("attached until the end"))
        attached_until_the_end();
    return MTest_Done();
}
