/* Typed checks: each turns a mismatch into "expression: expected X, got Y". */
#include "internal.h"

#include <stdarg.h>

void mtest_fail(const char *file, int line, const char *rule, const char *format, ...)
{
    char text[MTEST_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    mtest_report_failure(file, line, rule, text);
}

void mtest_advise(const char *file, int line, const char *rule, const char *format, ...)
{
    char text[MTEST_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    mtest_report_advice(file, line, rule, text);
}

bool mtest_check(const char *file, int line, const char *text, bool holds, const char *rule)
{
    if (!holds)
        mtest_fail(file, line, rule, "%s: expected true, got false", text);
    return holds;
}

bool mtest_check_int(const char *file, int line, const char *text, intmax_t got, intmax_t expected,
                     const char *rule)
{
    if (got != expected)
        mtest_fail(file, line, rule, "%s: expected %jd, got %jd", text, expected, got);
    return got == expected;
}

bool mtest_check_uint(const char *file, int line, const char *text, uintmax_t got,
                      uintmax_t expected, const char *rule)
{
    if (got != expected)
        mtest_fail(file, line, rule, "%s: expected %ju, got %ju", text, expected, got);
    return got == expected;
}

bool mtest_check_ptr(const char *file, int line, const char *text, const void *got,
                     const void *expected, const char *rule)
{
    if (got != expected)
        mtest_fail(file, line, rule, "%s: expected %p, got %p", text, expected, got);
    return got == expected;
}

bool mtest_check_str(const char *file, int line, const char *text, const char *got,
                     const char *expected, const char *rule)
{
    bool equal = got && strcmp(got, expected) == 0;
    if (!equal)
        mtest_fail(file, line, rule, "%s: expected \"%.300s\", got \"%.300s\"", text, expected,
                   got ? got : "(null)");
    return equal;
}

bool mtest_check_double(const char *file, int line, const char *text, double got, double expected,
                        const char *rule)
{
    if (got != expected)
        mtest_fail(file, line, rule, "%s: expected %.17g, got %.17g", text, expected, got);
    return got == expected;
}

bool mtest_check_range(const char *file, int line, const char *text, long double got,
                       long double least, long double most, const char *rule)
{
    bool inside = got >= least && got <= most;
    if (!inside)
        mtest_fail(file, line, rule, "%s: expected %.19Lg to %.19Lg, got %.19Lg", text, least, most,
                   got);
    return inside;
}

bool mtest_check_bytes(const char *file, int line, const char *text, const void *got,
                       const void *expected, size_t size, const char *rule)
{
    const unsigned char *have = got, *want = expected;
    size_t first = 0, wrong = 0;
    if (size == 0 || memcmp(got, expected, size) == 0)
        return true;
    for (size_t i = 0; i < size; i++)
        if (have[i] != want[i] && wrong++ == 0)
            first = i;
    mtest_fail(file, line, rule, "%s, byte %zu: expected 0x%02x, got 0x%02x%s; %zu of %zu differ",
               text, first, want[first], have[first],
               have[first] == MTEST_POISON ? ", which is unwritten" : "", wrong, size);
    return false;
}

void mtest_call(const char *file, int line, const char *text, int code)
{
    char meaning[MPI_MAX_ERROR_STRING] = "";
    int length;
    if (code == MPI_SUCCESS)
        return;
    if (mtest_mpi_running())
        PMPI_Error_string(code, meaning, &length);
    meaning[strcspn(meaning, "\n")] = '\0';
    mtest_mute(false);
    mtest_fail(file, line, "MPI-5.0 2.8: a correct call returns MPI_SUCCESS",
               "%.300s: expected MPI_SUCCESS, got %d %.300s", text, code, meaning);
    mtest_abort();
}
