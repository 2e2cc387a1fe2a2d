/* Typed checks: each tells the driver of its rule, and turns a mismatch into
 * "expression: expected X, got Y". */
#include "internal.h"

#include <stdarg.h>
#include <stdatomic.h>

/* The first ranks play every part in most tests. The others name each rule only once. */
enum { RULE_SLOTS = 1024, RANKS_THAT_REPEAT_RULES = 4 };

/* A rule is known by its address. The others are 1 + the number of a case, or 0 for never. */
typedef struct {
    _Atomic(const char *) rule;
    atomic_int checked_in, broken_in;
} RuleSlot;

static RuleSlot rule_slots[RULE_SLOTS];
static atomic_int rule_case;
static atomic_bool repeats_rules;

void mtest_count_rules_for(int number)
{
    repeats_rules = MTest_Rank() < RANKS_THAT_REPEAT_RULES;
    rule_case = number;
}

/* Null if the table is full. */
static RuleSlot *slot_of_rule(const char *rule)
{
    for (size_t step = 0; rule && step < RULE_SLOTS; step++) {
        RuleSlot *slot = &rule_slots[((uintptr_t)rule / 16 + step) % RULE_SLOTS];
        const char *held = slot->rule;
        if (held == rule ||
            (!held && (atomic_compare_exchange_strong(&slot->rule, &held, rule) || held == rule)))
            return slot;
    }
    return NULL;
}

/* After the first time in a case it only reads, so it neither slows nor orders threads. */
void mtest_checked(const char *rule)
{
    RuleSlot *slot = slot_of_rule(rule);
    int number = rule_case;
    if (!slot || slot->checked_in == number + 1)
        return;
    bool repeat = atomic_exchange(&slot->checked_in, number + 1) != 0;
    if (!repeat || repeats_rules)
        mtest_rule_event("checked", number, rule, repeat);
}

/* Failed checks are capped, but no broken rule may look as if it held. */
void mtest_broken(const char *rule)
{
    RuleSlot *slot = slot_of_rule(rule);
    int number = rule_case;
    if (slot && atomic_exchange(&slot->broken_in, number + 1) != number + 1)
        mtest_rule_event("broken", number, rule, false);
}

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
    mtest_checked(rule);
    if (!holds)
        mtest_fail(file, line, rule, "%s: expected true, got false", text);
    return holds;
}

bool mtest_check_int(const char *file, int line, const char *text, intmax_t got, intmax_t expected,
                     const char *rule)
{
    mtest_checked(rule);
    if (got != expected)
        mtest_fail(file, line, rule, "%s: expected %jd, got %jd", text, expected, got);
    return got == expected;
}

bool mtest_check_uint(const char *file, int line, const char *text, uintmax_t got,
                      uintmax_t expected, const char *rule)
{
    mtest_checked(rule);
    if (got != expected)
        mtest_fail(file, line, rule, "%s: expected %ju, got %ju", text, expected, got);
    return got == expected;
}

bool mtest_check_ptr(const char *file, int line, const char *text, const void *got,
                     const void *expected, const char *rule)
{
    mtest_checked(rule);
    if (got != expected)
        mtest_fail(file, line, rule, "%s: expected %p, got %p", text, expected, got);
    return got == expected;
}

bool mtest_check_str(const char *file, int line, const char *text, const char *got,
                     const char *expected, const char *rule)
{
    bool equal = got && strcmp(got, expected) == 0;
    mtest_checked(rule);
    if (!equal)
        mtest_fail(file, line, rule, "%s: expected \"%.300s\", got \"%.300s\"", text, expected,
                   got ? got : "(null)");
    return equal;
}

bool mtest_check_double(const char *file, int line, const char *text, double got, double expected,
                        const char *rule)
{
    mtest_checked(rule);
    if (got != expected)
        mtest_fail(file, line, rule, "%s: expected %.17g, got %.17g", text, expected, got);
    return got == expected;
}

bool mtest_check_range(const char *file, int line, const char *text, long double got,
                       long double least, long double most, const char *rule)
{
    bool inside = got >= least && got <= most;
    mtest_checked(rule);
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
    mtest_checked(rule);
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
