#include "straight.h"

#include "failure.h"
#include "internal.h"

enum { MAX_CALLBACKS = 4096, MARGIN = 256 };

static int own_rank, failed_checks, callback_count;
static struct {
    CallbackKind kind;
    int key;
    const void *value;
} callback_log[MAX_CALLBACKS];

int MTest_Rank(void)
{
    return own_rank;
}

char *space(size_t size, size_t offset)
{
    char *block = calloc(1, size + 3 * (size_t)MARGIN);
    return block + MARGIN - (uintptr_t)block % 64 + offset;
}

void mtest_report_failure(const char *file, int line, const char *rule, const char *text)
{
    failed_checks++;
    printf("rank %d: %s:%d: %s (%s)\n", own_rank, file, line, text, rule);
    mtest_event("fail", REPRO_CASE, file, line, rule, text);
}

void expect(int line, const char *text, intmax_t got, intmax_t expected, const char *rule)
{
    char message[300];
    snprintf(message, sizeof message, "%s: expected %jd, got %jd", text, expected, got);
    if (got != expected)
        mtest_report_failure(__FILE__, line, rule, message);
}

void expect_string(int line, const char *text, const char *got, const char *expected,
                   const char *rule)
{
    char message[300];
    snprintf(message, sizeof message, "%s: expected \"%s\", got \"%s\"", text, expected, got);
    if (strcmp(got, expected) != 0)
        mtest_report_failure(__FILE__, line, rule, message);
}

void expect_bytes(int line, const char *text, const char *got, const char *expected, size_t size,
                  const char *rule)
{
    char message[300];
    size_t i = 0;
    while (i + 1 < size && got[i] == expected[i])
        i++;
    snprintf(message, sizeof message, "%s, byte %zu: expected 0x%02x, got 0x%02x", text, i,
             (unsigned char)expected[i], (unsigned char)got[i]);
    if (got[i] != expected[i])
        mtest_report_failure(__FILE__, line, rule, message);
}

int count_callback(CallbackKind kind, int key, const void *value)
{
    if (callback_count < MAX_CALLBACKS) {
        callback_log[callback_count].kind = kind;
        callback_log[callback_count].key = key;
        callback_log[callback_count++].value = value;
    }
    return MPI_SUCCESS;
}

int callbacks(CallbackKind kind, int key, const void *value)
{
    int count = 0;
    for (int i = 0; i < callback_count; i++)
        count += callback_log[i].kind == kind && callback_log[i].key == key &&
                 callback_log[i].value == value;
    return count;
}

int begin_ranks(int wanted)
{
    int ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks != wanted) {
        printf("This program is for %d processes\n", wanted);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    mtest_event("case", REPRO_CASE, "", 1, "", "");
    return own_rank;
}

int end_ranks(void)
{
    int all = 0;
    MPI_Allreduce(&failed_checks, &all, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    mtest_event("end", "MPI_Finalize", "", 2, "", "");
    MPI_Finalize();
    if (own_rank == 0)
        printf(all ? " Found %d errors\n" : " No Errors\n", all);
    return own_rank == 0 && all > 0;
}
