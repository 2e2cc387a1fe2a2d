#include "guard.h"

#include <setjmp.h>
#include <signal.h>

static const char survival_advice[] = "MPI-5.0 2.8: an error should give a code, and stay local";

/* One hang ends the program, so that it stays well within the driver's limit. */
enum { HANG_SECONDS = 10 };

static sigjmp_buf after_signal;
static volatile sig_atomic_t caught;
static int cases_met, cases_begun;
static bool any_selected, undefined;

static MTEST_NORETURN void end(void)
{
    fflush(NULL);
    _exit(1);
}

static void on_exit_call(void)
{
    MTEST_ADVISE(survival_advice, "the library ended the process; later cases were not run");
    end();
}

static void on_signal(int number)
{
    caught = number;
    siglongjmp(after_signal, 1);
}

static void catch_signals(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGALRM};
    /* Runaway recursion leaves no room on the usual stack. */
    static char stack[1 << 18];
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < MTEST_COUNT(signals); i++)
        sigaction(signals[i], &action, NULL);
}

static void report_signal(int number, bool resumes)
{
    static int last_crash = -1;
    bool goes_on = resumes && number != SIGALRM && cases_begun != last_crash;
    last_crash = cases_begun;
    /* The signal may have struck with a lock held that reporting needs. */
    signal(SIGALRM, SIG_DFL);
    alarm(HANG_SECONDS);
    MTEST_ADVISE(survival_advice, "expected a return, got %s%s",
                 number == SIGALRM ? "a hang" : strsignal(number),
                 goes_on ? "" : "; later cases were not run");
    if (!goes_on)
        end();
}

void run_guarded(void (*cases)(void), bool resumes)
{
    atexit(on_exit_call);
    if (sigsetjmp(after_signal, 1) != 0)
        report_signal(caught, resumes);
    catch_signals();
    cases_met = 0;
    cases();
    alarm(HANG_SECONDS);
    if (!any_selected) {
        int status = MTest_Done();
        fflush(NULL);
        _exit(status);
    }
    /* No rank ends the job before all have reported. */
    PMPI_Barrier(MPI_COMM_WORLD);
    if (MTest_Rank() == 0)
        printf("The erroneous calls are made. Status 1 is the usual end of this test.\n");
    end();
}

bool guarded_case(const char *name)
{
    if (++cases_met <= cases_begun)
        return false;
    cases_begun = cases_met;
    alarm(HANG_SECONDS);
    calls.count = 0;
    bool selected = MTest_Case("%s", name);
    any_selected |= selected;
    return selected;
}

void go_on(const char *text, int code)
{
    if (code == MPI_SUCCESS)
        return;
    MTEST_ADVISE(survival_advice, "%s failed after an earlier error; later cases were not run",
                 text);
    end();
}

bool was_reported(int code)
{
    return code != MPI_SUCCESS || calls.count > 0;
}

void note_outcome(int code)
{
    undefined |= !was_reported(code) || !MTest_Claims(4, 0);
}

bool state_is_defined(void)
{
    return !undefined;
}

static const char *name_of(Object object)
{
    if (same_object(object, COMM_OBJECT(MPI_COMM_WORLD)))
        return "MPI_COMM_WORLD";
    if (same_object(object, COMM_OBJECT(MPI_COMM_SELF)))
        return "MPI_COMM_SELF";
    if (object.kind == OPEN_FILE && object.file == MPI_FILE_NULL)
        return "MPI_FILE_NULL";
    return kind_names[object.kind];
}

void check_raised_on(Object object, bool required, const char *rule)
{
    const Call *stray = NULL;
    for (int i = 0; i < calls.count && i < (int)MTEST_COUNT(calls.list); i++)
        if (!same_object(calls.list[i].object, object))
            stray = &calls.list[i];
    DEMAND_IF(required, calls.count > 0 && !stray, rule,
              "handler invoked: expected that of %s, got %s%s", name_of(object),
              stray ? "that of another: " : "none", stray ? name_of(stray->object) : "");
}
