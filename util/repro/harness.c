/* Runs the chosen case, and prints its failed checks. */
#include "compat/hooks.h"
#include "failure.h"
#include "internal.h"

#include <stdarg.h>

enum { MAX_FAILURES_SHOWN = 5 };

static char case_name[MTEST_NAME_SIZE];
static _Thread_local char case_detail[MTEST_NAME_SIZE];
static int case_number;
static _Atomic long failed_checks, shown_checks;
static bool was_run, was_skipped, is_muted;

#define FORMAT_INTO(text, format)                                                                  \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(text, sizeof(text), format, arguments);                                              \
    va_end(arguments)

void mtest_print(const char *format, ...)
{
    char line[2 * MTEST_TEXT_SIZE];
    FORMAT_INTO(line, format);
    dprintf(STDOUT_FILENO, "%s\n", line);
}

bool MTest_Case(const char *format, ...)
{
    char name[MTEST_NAME_SIZE];
    FORMAT_INTO(name, format);
    const char *chosen = *REPRO_CASE ? REPRO_CASE : getenv("MPITEST_CASE");
    if (chosen && *chosen && strcmp(name, chosen) != 0)
        return false;
    if (mtest_mpi_running())
        PMPI_Barrier(MPI_COMM_WORLD);
    memcpy(case_name, name, sizeof name);
    case_detail[0] = '\0';
    shown_checks = 0;
    mtest_event("case", name, "", ++case_number, "", "");
    return was_run = true;
}

void MTest_Detail(const char *format, ...)
{
    FORMAT_INTO(case_detail, format);
}

void MTest_Skip(const char *format, ...)
{
    char reason[MTEST_TEXT_SIZE];
    FORMAT_INTO(reason, format);
    if (MTest_Rank() <= 0 && !was_skipped && *REPRO_CASE)
        mtest_print("Test Skipped: %s", reason);
    was_skipped = true;
}

/* A newer library is held to the same rules as the one that failed. */
bool MTest_Claims(int major, int minor)
{
    return 100 * major + minor <= REPRO_EDITION;
}

bool MTest_Needs(const char *feature, int major, int minor)
{
    bool claimed =
        MTest_Claims(major, minor) && 100 * major + minor <= 100 * MPI_VERSION + MPI_SUBVERSION;
    if (!claimed)
        MTest_Skip("%s needs MPI %d.%d", feature, major, minor);
    return claimed;
}

uint64_t MTest_Seed(void)
{
    return REPRO_SEED;
}

void mtest_missing(const char *file, int line, const char *function, int major, int minor)
{
    if (MTest_Needs(function, major, minor))
        mtest_fail(file, line, "MPI-5.0 9.1.1: the version says which standard is implemented",
                   "%s is missing; it came with MPI %d.%d", function, major, minor);
}

void mtest_report_failure(const char *file, int line, const char *rule, const char *text)
{
    failed_checks++;
    if (is_muted || shown_checks++ >= MAX_FAILURES_SHOWN)
        return;
    mtest_event("fail", case_name, file, line, rule, text);
    mtest_print("rank %d: %s:%d: [%s] %s%s%s (%s)", MTest_Rank(), file, line, case_name,
                case_detail, *case_detail ? ": " : "", text, rule);
}

/* What the standard only advises is no part of this report. */
void mtest_advise(const char *file, int line, const char *rule, const char *format, ...)
{
    (void)file, (void)line, (void)rule, (void)format;
}

void mtest_checked(const char *rule)
{
    (void)rule;
}

void mtest_mute(bool muted)
{
    is_muted = muted;
}

int mtest_error_count(void)
{
    return failed_checks < INT32_MAX ? (int)failed_checks : INT32_MAX;
}

long mtest_failure_count(void)
{
    return failed_checks;
}

void mtest_begin_ending(void)
{
    strcpy(case_name, "MPI_Finalize");
    shown_checks = 0;
    mtest_event("end", case_name, "", case_number + 1, "", "");
}

bool mtest_all_skipped(void)
{
    return *REPRO_CASE && (was_skipped || !was_run);
}

int mtest_default_thread_level(void)
{
    return MPI_THREAD_SINGLE;
}

const MTestSettings *mtest_settings(void)
{
    static const MTestSettings settings = {.return_with_code = true};
    return &settings;
}
