/* The return codes for wrong calls. A library need not detect these, so all is advice, and each
 * call is made in a child process, which may crash. MPI is never initialized, so forking is safe.
 */
#include "tools.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { FAR = 1 << 24, CHILD_SECONDS = 10 };

static const char rule[] = "MPI-5.0 15.3.10: the return code says why a call did not complete";

/* `call` is evaluated in the child alone. */
#define EXPECT(expected, call)                                                                     \
    do {                                                                                           \
        if (in_child())                                                                            \
            _exit((call) != (expected));                                                           \
        judge_child(#call, #expected);                                                             \
    } while (0)

static bool in_child(void)
{
    const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGALRM};
    fflush(NULL);
    if (fork() != 0)
        return false;
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (size_t i = 0; i < MTEST_COUNT(crashes); i++)
        signal(crashes[i], SIG_DFL);
    alarm(CHILD_SECONDS);
    return true;
}

static void judge_child(const char *call, const char *expected)
{
    int status = 0;
    if (wait(&status) > 0 && status != 0)
        MTEST_ADVISE(rule, "%s: expected %s, got %s", call, expected,
                     WIFEXITED(status) ? "another code" : "a crash");
}

static MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
static MPI_T_cvar_handle no_cvar = MPI_T_CVAR_HANDLE_NULL;
static MPI_T_pvar_handle no_pvar = MPI_T_PVAR_HANDLE_NULL;
static long long value[8];
static int number, numbers[8];

static int describe_far(Kind kind)
{
    Facts facts;
    const Entry entry = {kind, FAR, .within = MPI_T_ENUM_NULL};
    return describe(&entry, (Text){0}, (Text){0}, &facts, 0);
}

static void call_uninitialized(void)
{
    EXPECT(MPI_T_ERR_NOT_INITIALIZED, MPI_T_cvar_get_num(&number));
    EXPECT(MPI_T_ERR_NOT_INITIALIZED, MPI_T_pvar_get_num(&number));
    EXPECT(MPI_T_ERR_NOT_INITIALIZED, MPI_T_category_get_num(&number));
    EXPECT(MPI_T_ERR_NOT_INITIALIZED, MPI_T_category_changed(&number));
    EXPECT(MPI_T_ERR_NOT_INITIALIZED, MPI_T_pvar_session_create(&session));
}

static void call_with_bad_indices(void)
{
    EXPECT(MPI_T_ERR_INVALID_INDEX, describe_far(CVAR));
    EXPECT(MPI_T_ERR_INVALID_INDEX, describe_far(PVAR));
    EXPECT(MPI_T_ERR_INVALID_INDEX, describe_far(CATEGORY));
    EXPECT(MPI_T_ERR_INVALID_INDEX, MPI_T_cvar_handle_alloc(FAR, NULL, &no_cvar, &number));
    EXPECT(MPI_T_ERR_INVALID_INDEX, MPI_T_pvar_handle_alloc(session, FAR, NULL, &no_pvar, &number));
    EXPECT(MPI_T_ERR_INVALID_INDEX, MPI_T_category_get_cvars(FAR, 8, numbers));
    EXPECT(MPI_T_ERR_INVALID_INDEX, MPI_T_category_get_pvars(FAR, 8, numbers));
    EXPECT(MPI_T_ERR_INVALID_INDEX, MPI_T_category_get_categories(FAR, 8, numbers));
}

static void call_with_null_handles(void)
{
    EXPECT(MPI_T_ERR_INVALID_HANDLE, describe_far(ENUMERATION));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, describe_far(ITEM));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_cvar_read(no_cvar, value));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_cvar_write(no_cvar, value));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_pvar_start(session, no_pvar));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_pvar_stop(session, no_pvar));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_pvar_read(session, no_pvar, value));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_pvar_write(session, no_pvar, value));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_pvar_reset(session, no_pvar));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_pvar_readreset(session, no_pvar, value));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_pvar_handle_free(session, &no_pvar));
    EXPECT(MPI_T_ERR_INVALID_SESSION,
           MPI_T_pvar_start(MPI_T_PVAR_SESSION_NULL, MPI_T_PVAR_ALL_HANDLES));
}

static void call_for_no_event(void)
{
#ifdef HAVE_MPI_T_EVENT_GET_NUM
    /* These handles have no null constant. */
    static MPI_T_event_registration none;
    static MPI_T_event_instance no_event;
    const MPI_T_cb_safety level = MPI_T_CB_REQUIRE_NONE;
    MPI_Info info = MPI_INFO_NULL;
    MPI_Count time;
    EXPECT(MPI_T_ERR_INVALID_INDEX, describe_far(SOURCE));
    EXPECT(MPI_T_ERR_INVALID_INDEX, describe_far(EVENT));
    EXPECT(MPI_T_ERR_INVALID_INDEX, MPI_T_source_get_timestamp(FAR, &time));
    EXPECT(MPI_T_ERR_INVALID_INDEX, MPI_T_category_get_num_events(FAR, &number));
    EXPECT(MPI_T_ERR_INVALID_INDEX, MPI_T_category_get_events(FAR, 8, numbers));
    EXPECT(MPI_T_ERR_INVALID_INDEX, MPI_T_event_handle_alloc(FAR, NULL, info, &none));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_handle_set_info(none, info));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_handle_get_info(none, &info));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_register_callback(none, level, info, NULL, NULL));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_callback_set_info(none, level, info));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_callback_get_info(none, level, &info));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_set_dropped_handler(none, NULL));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_handle_free(none, NULL, NULL));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_read(no_event, 0, value));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_copy(no_event, value));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_get_timestamp(no_event, &time));
    EXPECT(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_get_source(no_event, &number));
#endif
}

int main(void)
{
    if (MTest_Case("before MPI_T_init_thread"))
        call_uninitialized();
    start_tools(MPI_THREAD_SINGLE);
    MTEST_CALL(MPI_T_pvar_session_create(&session));
    if (MTest_Case("indices out of range"))
        call_with_bad_indices();
    if (MTest_Case("null handles"))
        call_with_null_handles();
    if (MTest_Case("events that do not exist") && needs_kind(EVENT))
        call_for_no_event();
    MTEST_CALL(MPI_T_pvar_session_free(&session));
    MTEST_CALL(MPI_T_finalize());
    return MTest_Done();
}
