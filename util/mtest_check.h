/* Checks. Part of mpitest.h.
 *
 * A check evaluates its arguments once, may be called from any thread and at any time, also
 * without MPI, and returns whether it held. A failed one is printed and counted, and the test goes
 * on, so that all ranks still reach the same collectives. `rule` cites the standard:
 * "MPI-5.0 7.7.2: the copy callback decides what a duplicate inherits". */
#ifndef MTEST_CHECK_H
#define MTEST_CHECK_H

#ifdef __cplusplus
extern "C" {
#endif

#define MTEST_HERE __FILE__, __LINE__

#define MTEST_CHECK(condition, rule) mtest_check(MTEST_HERE, #condition, !!(condition), rule)
#define MTEST_CHECK_INT(got, expected, rule) mtest_check_int(MTEST_HERE, #got, got, expected, rule)
#define MTEST_CHECK_UINT(got, expected, rule)                                                      \
    mtest_check_uint(MTEST_HERE, #got, got, expected, rule)
#define MTEST_CHECK_PTR(got, expected, rule) mtest_check_ptr(MTEST_HERE, #got, got, expected, rule)
#define MTEST_CHECK_STR(got, expected, rule) mtest_check_str(MTEST_HERE, #got, got, expected, rule)
/* Exact: choose values whose arithmetic does not round. */
#define MTEST_CHECK_DOUBLE(got, expected, rule)                                                    \
    mtest_check_double(MTEST_HERE, #got, got, expected, rule)
/* Both ends belong to the range. */
#define MTEST_CHECK_RANGE(got, least, most, rule)                                                  \
    mtest_check_range(MTEST_HERE, #got, got, least, most, rule)
#define MTEST_CHECK_BYTES(got, expected, size, rule)                                               \
    mtest_check_bytes(MTEST_HERE, #got, got, expected, size, rule)

/* A failure in the test's own words, which should say what was expected and what came. */
#define MTEST_FAIL(rule, ...) mtest_fail(__FILE__, __LINE__, rule, __VA_ARGS__)

/* Says that the case judges this rule, so that reports count it as held unless it fails. The checks
 * above do that; a rule that only an MTEST_FAIL cites needs this beside the comparison. */
#define MTEST_CHECKED(rule) mtest_checked(rule)

/* The library departs from what the standard only advises, or does not clearly require. Reported
 * by the driver, and fails nobody. */
#define MTEST_ADVISE(rule, ...) mtest_advise(__FILE__, __LINE__, rule, __VA_ARGS__)

/* For an MPI call that the case cannot do without: an error code fails the case and aborts. */
#define MTEST_CALL(call) mtest_call(MTEST_HERE, #call, call)

bool mtest_check(const char *file, int line, const char *text, bool holds, const char *rule);
bool mtest_check_int(const char *file, int line, const char *text, intmax_t got, intmax_t expected,
                     const char *rule);
bool mtest_check_uint(const char *file, int line, const char *text, uintmax_t got,
                      uintmax_t expected, const char *rule);
bool mtest_check_ptr(const char *file, int line, const char *text, const void *got,
                     const void *expected, const char *rule);
bool mtest_check_str(const char *file, int line, const char *text, const char *got,
                     const char *expected, const char *rule);
bool mtest_check_double(const char *file, int line, const char *text, double got, double expected,
                        const char *rule);
bool mtest_check_range(const char *file, int line, const char *text, long double got,
                       long double least, long double most, const char *rule);
bool mtest_check_bytes(const char *file, int line, const char *text, const void *got,
                       const void *expected, size_t size, const char *rule);
void mtest_checked(const char *rule);
void mtest_fail(const char *file, int line, const char *rule, const char *format, ...)
    MTEST_PRINTF(4, 5);
void mtest_advise(const char *file, int line, const char *rule, const char *format, ...)
    MTEST_PRINTF(4, 5);
void mtest_call(const char *file, int line, const char *text, int code);

#ifdef __cplusplus
}
#endif

#endif
