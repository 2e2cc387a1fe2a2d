/* Named cases: which ones run, and what is reported about each. */
#include "internal.h"

#include <fnmatch.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

/* Per rank. The first failure of a case is shown even past the program's cap, so that a flood in
 * one case never hides another. */
enum { MAX_LINES_PER_CASE = 5, MAX_LINES_PER_PROGRAM = 50, MAX_ADVICE_PER_CASE = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    char name[MTEST_NAME_SIZE], detail[MTEST_NAME_SIZE];
    int number, lines, advice;
    bool known_defect, skipped;
} current;

static struct {
    int cases_run, cases_skipped, lines, errors;
    long failures;
    bool skipped, muted;
} program;

/* Whether `name` matches one of the globs that the variable holds, separated by "|". */
static bool listed_in(const char *variable, const char *name)
{
    const char *globs = getenv(variable);
    while (globs && *globs) {
        char glob[MTEST_TEXT_SIZE];
        size_t length = strcspn(globs, "|");
        snprintf(glob, sizeof glob, "%.*s", (int)length, globs);
        if (fnmatch(glob, name, 0) == 0)
            return true;
        globs += length + (globs[length] == '|');
    }
    return false;
}

/* Above 1 when an earlier launch ran cases and died in one. */
static long first_case(void)
{
    const char *first = getenv("MPITEST_FIRST_CASE");
    return first ? strtol(first, NULL, 10) : 1;
}

static bool selected(const char *name, int number)
{
    const char *only = getenv("MPITEST_CASE");
    if (number < first_case())
        return false;
    return !only || !*only || listed_in("MPITEST_CASE", name);
}

static void enter(const char *name, int number)
{
    mtest_count_rules_for(number);
    pthread_mutex_lock(&lock);
    snprintf(current.name, sizeof current.name, "%s", name);
    current.detail[0] = '\0';
    current.lines = current.advice = 0;
    current.skipped = false;
    current.known_defect = listed_in("MPITEST_KNOWN", name);
    pthread_mutex_unlock(&lock);
}

bool MTest_Case(const char *format, ...)
{
    char name[MTEST_NAME_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);

    mtest_learn_rank();
    if (!selected(name, ++current.number))
        return false;
    /* No rank announces this case while another can still crash in the one before. */
    if (mtest_mpi_running())
        PMPI_Barrier(MPI_COMM_WORLD);
    enter(name, current.number);
    program.cases_run++;
    mtest_event("case", name, "", current.number, "", "");
    return true;
}

void mtest_begin_ending(void)
{
    if (current.number > 0 && program.cases_run == 0 && first_case() <= 1 && MTest_Rank() == 0)
        mtest_event("skip", "", "", 0, "", "no case was selected");
    enter("MPI_Finalize", current.number + 1);
    mtest_event("end", current.name, "", current.number + 1, "", "");
}

void MTest_Detail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&lock);
    vsnprintf(current.detail, sizeof current.detail, format, arguments);
    pthread_mutex_unlock(&lock);
    va_end(arguments);
}

/* Called with the lock held. */
static void skip_current(const char *reason)
{
    current.skipped = true;
    if (program.cases_run == 0)
        program.skipped = true;
    else
        program.cases_skipped++;
    if (MTest_Rank() > 0)
        return;
    mtest_event("skip", current.name, "", 0, "", reason);
    if (mtest_verbose())
        mtest_print("skipped [%s]: %s", current.name, reason);
}

void MTest_Skip(const char *format, ...)
{
    char reason[MTEST_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);

    pthread_mutex_lock(&lock);
    if (!current.skipped)
        skip_current(reason);
    pthread_mutex_unlock(&lock);
}

bool mtest_in_known_defect(void)
{
    return current.known_defect;
}

bool mtest_all_skipped(void)
{
    return (program.skipped || current.number > 0) && program.cases_skipped == program.cases_run;
}

/* As 100 * major + minor. The library is asked, not its header, which may be the standard ABI's. */
static int edition(void)
{
    const char *held = getenv("MPITEST_MPI_VERSION");
    char *dot = NULL;
    int major = held ? (int)strtol(held, &dot, 10) : 0, minor;
    if (major > 0 && *dot == '.')
        minor = (int)strtol(dot + 1, NULL, 10);
    else
        PMPI_Get_version(&major, &minor);
    return 100 * major + minor;
}

bool MTest_Claims(int major, int minor)
{
    return edition() >= 100 * major + minor;
}

bool MTest_Needs(const char *feature, int major, int minor)
{
    if (MTest_Claims(major, minor))
        return true;
    MTest_Skip("%s needs MPI %d.%d, library is %d.%d", feature, major, minor, edition() / 100,
               edition() % 100);
    return false;
}

void mtest_missing(const char *file, int line, const char *function, int major, int minor)
{
    if (!MTest_Needs(function, major, minor))
        return;
    mtest_fail(file, line, "MPI-5.0 9.1.1: the version says which standard is implemented",
               "%s is missing; it came with MPI %d.%d and the library claims %d.%d", function,
               major, minor, edition() / 100, edition() % 100);
}

/* Called with the lock held. */
static void report(const char *kind, bool print, const char *file, int line, const char *rule,
                   const char *text)
{
    const char *slash = strrchr(file, '/');
    char message[MTEST_NAME_SIZE + MTEST_TEXT_SIZE + 2], rank[16] = "?";
    char label[MTEST_NAME_SIZE + 4] = "";
    if (slash)
        file = slash + 1;
    snprintf(message, sizeof message, "%s%s%s", current.detail, *current.detail ? ": " : "", text);
    mtest_event(kind, current.name, file, line, rule, message);
    if (!print)
        return;
    if (MTest_Rank() >= 0)
        snprintf(rank, sizeof rank, "%d", MTest_Rank());
    if (*current.name)
        snprintf(label, sizeof label, "[%s] ", current.name);
    mtest_print("%srank %s: %s:%d: %s%s (%s)", strcmp(kind, "advice") == 0 ? "advisory: " : "",
                rank, file, line, label, message, rule);
}

/* A known defect goes to the driver alone. The program then ends cleanly, so that any other
 * trouble still shows in its output and exit status. */
void mtest_report_failure(const char *file, int line, const char *rule, const char *text)
{
    pthread_mutex_lock(&lock);
    if (!current.known_defect && getenv("MPITEST_EXIT_AT_FAILURE")) {
        report("fail", true, file, line, rule, text);
        /* Or a known crash of the case would explain the exit. */
        mtest_print(" Found 1 errors");
        _exit(1);
    }
    program.failures++;
    if (!program.muted) {
        int allowed = program.lines < MAX_LINES_PER_PROGRAM ? MAX_LINES_PER_CASE : 1;
        if (!current.known_defect && program.errors < INT_MAX && program.errors++ == 0)
            mtest_guard_exit();
        mtest_broken(rule);
        if (current.lines < allowed) {
            report("fail", !current.known_defect, file, line, rule, text);
            current.lines++;
            program.lines++;
        } else if (current.lines <= MAX_LINES_PER_CASE) {
            current.lines = MAX_LINES_PER_CASE + 1;
            if (!current.known_defect)
                mtest_print("[%s] further failures of this rank are counted, not shown",
                            current.name);
        }
    }
    pthread_mutex_unlock(&lock);
}

void mtest_report_advice(const char *file, int line, const char *rule, const char *text)
{
    pthread_mutex_lock(&lock);
    if (!program.muted && current.advice < MAX_ADVICE_PER_CASE) {
        current.advice++;
        report("advice", mtest_verbose(), file, line, rule, text);
    }
    pthread_mutex_unlock(&lock);
}

void mtest_report_note(const char *text)
{
    mtest_event("note", current.name, "", 0, "", text);
    if (!current.known_defect)
        mtest_print("[%s] %s", current.name, text);
}

int mtest_error_count(void)
{
    pthread_mutex_lock(&lock);
    int errors = program.errors;
    pthread_mutex_unlock(&lock);
    return errors;
}

long mtest_failure_count(void)
{
    pthread_mutex_lock(&lock);
    long failures = program.failures;
    pthread_mutex_unlock(&lock);
    return failures;
}

void mtest_mute(bool muted)
{
    pthread_mutex_lock(&lock);
    program.muted = muted;
    pthread_mutex_unlock(&lock);
}
