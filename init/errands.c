/* Uses of MPI that must leave its state, its thread level and its clock alone. */
#include "support.h"

static const char rule[] = "MPI-5.0 11.2.1: all of MPI can be used once it is initialized";

static void communicate(void)
{
    MPI_Request request;
    int one = 1, ranks = UNSET;
    MTEST_CALL(MPI_Iallreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request));
    check_ring(MPI_COMM_WORLD, 70000, 1, rule);
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(ranks, MTest_Size(), rule);
    MTEST_CALL(MPI_Bcast(&one, 1, MPI_INT, 0, MPI_COMM_WORLD));
    MTEST_CALL(MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
}

static void make_communicators(void)
{
    MPI_Comm reversed, copy;
    MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, 0, -MTest_Rank(), &reversed));
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &copy));
    check_ring(reversed, 100, 1, rule);
    MTEST_CALL(MPI_Comm_free(&reversed));
    MTEST_CALL(MPI_Comm_disconnect(&copy));
}

static int count_deletion(MPI_Comm comm, int key, void *counter, void *state)
{
    (void)comm, (void)key, (void)state;
    ++*(int *)counter;
    CHECK_FLAG(MPI_Finalized, false, "MPI-5.0 11.2.3: only MPI_Finalize finalizes MPI");
    return MPI_SUCCESS;
}

/* Much like the first step of MPI_Finalize. */
static void delete_attributes(void)
{
    MPI_Comm copy;
    int key, deletions = 0;
    MTEST_CALL(MPI_Comm_create_keyval(MPI_COMM_DUP_FN, count_deletion, &key, NULL));
    MTEST_CALL(MPI_Comm_set_attr(MPI_COMM_SELF, key, &deletions));
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_SELF, &copy));
    MTEST_CALL(MPI_Comm_free(&copy));
    MTEST_CALL(MPI_Comm_delete_attr(MPI_COMM_SELF, key));
    MTEST_CALL(MPI_Comm_free_keyval(&key));
    MTEST_CHECK_INT(deletions, 2, "MPI-5.0 7.7.2: each deletion runs one callback");
}

static void use_window(void)
{
    MPI_Win win;
    void *memory;
    MTEST_CALL(MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win));
    MTEST_CALL(MPI_Win_fence(0, win));
    MTEST_CALL(MPI_Win_free(&win));
}

static void lend_memory(void)
{
    void *memory;
    int size = 1000 + MPI_BSEND_OVERHEAD;
    MTEST_CALL(MPI_Alloc_mem(size, MPI_INFO_NULL, &memory));
    MTEST_CALL(MPI_Buffer_attach(memory, size));
    MTEST_CALL(MPI_Buffer_detach(&memory, &size));
    MTEST_CALL(MPI_Free_mem(memory));
}

static void raise_own_error(void)
{
    int error_class, code;
    MTEST_CALL(MPI_Add_error_class(&error_class));
    MTEST_CALL(MPI_Add_error_code(error_class, &code));
    MTEST_CALL(MPI_Add_error_string(code, "out of milk"));
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    MPI_Comm_call_errhandler(MPI_COMM_WORLD, code);
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL));
}

static void empty_copy_of_environment(void)
{
    char key[MPI_MAX_INFO_KEY + 1];
    MPI_Info copy;
    int keys = 0;
    MTEST_CALL(MPI_Info_dup(MPI_INFO_ENV, &copy));
    MTEST_CALL(MPI_Info_set(copy, "maxprocs", "12345"));
    MTEST_CALL(MPI_Info_get_nkeys(copy, &keys));
    while (keys-- > 0) {
        MTEST_CALL(MPI_Info_get_nthkey(copy, 0, key));
        MTEST_CALL(MPI_Info_delete(copy, key));
    }
    MTEST_CALL(MPI_Info_free(&copy));
}

static void control_profiling(void)
{
    for (int level = 0; level <= 2; level++)
        MTEST_CALL(MPI_Pcontrol(level));
}

static void open_and_close_session(void)
{
#if defined HAVE_MPI_SESSION_INIT && MPI_VERSION >= 4
    const char *const levels[] = {"MPI_THREAD_MULTIPLE", "MPI_THREAD_SINGLE"};
    for (size_t i = 0; i < MTEST_COUNT(levels); i++) {
        MPI_Session session;
        MPI_Info info;
        MTEST_CALL(MPI_Info_create(&info));
        MTEST_CALL(MPI_Info_set(info, "thread_level", levels[i]));
        MTEST_CALL(MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session));
        MTEST_CALL(MPI_Info_free(&info));
        MTEST_CALL(MPI_Session_finalize(&session));
    }
#endif
}

static void ask_for_parent(void)
{
    MPI_Comm parent = MPI_COMM_SELF;
    MTEST_CALL(MPI_Comm_get_parent(&parent));
    MTEST_CHECK(parent == MPI_COMM_NULL,
                "MPI-5.0 11.8.2: a process that was not spawned has no parent");
}

/* Only MPI_Finalize clears MPI_COMM_SELF. */
static void keep_attribute_around(void (*errand)(void))
{
    int key, deletions = 0;
    MTEST_CALL(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, count_deletion, &key, NULL));
    MTEST_CALL(MPI_Comm_set_attr(MPI_COMM_SELF, key, &deletions));
    errand();
    if (MTEST_CHECK_INT(deletions, 0, "MPI-5.0 7.7.2: an attribute stays until it is deleted"))
        MTEST_CALL(MPI_Comm_delete_attr(MPI_COMM_SELF, key));
    MTEST_CALL(MPI_Comm_free_keyval(&key));
}

bool run_errand(size_t number)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } errands[] = {
        {"messages and collectives", communicate},
        {"new communicators", make_communicators},
        {"attributes of MPI_COMM_SELF", delete_attributes},
        {"a window", use_window},
        {"an attached buffer", lend_memory},
        {"an added error", raise_own_error},
        {"a copy of MPI_INFO_ENV", empty_copy_of_environment},
        {"MPI_Pcontrol", control_profiling},
        {"MPI_Comm_get_parent", ask_for_parent},
        {"sessions", open_and_close_session},
    };
    if (number >= MTEST_COUNT(errands))
        return false;
    MTest_Detail("with %s", errands[number].name);
    keep_attribute_around(errands[number].run);
    return true;
}
