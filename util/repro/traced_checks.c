/* Takes the place of the library's buffers and checks while calls are recorded. */
#include "internal.h"
#include "model/mtest_data.h"
/* In angle brackets, so that the driver does not join it in a second time. */
#include <repro/trace.h>

/* Room for a stray write, which is not looked for. */
enum { MARGIN = 192 };

void *MTest_Buffer(size_t size, size_t offset)
{
    void *block = NULL;
    if (posix_memalign(&block, 64, size + offset + 2 * (size_t)MARGIN) != 0)
        mtest_abort();
    char *data = (char *)block + MARGIN + offset;
    trace_block(data, size);
    MTest_Poison(data, size);
    return data;
}

bool mtest_check_guards(const char *file, int line, const char *text, const void *buffer,
                        const char *rule)
{
    (void)file, (void)line, (void)text, (void)buffer, (void)rule;
    return true;
}

void mtest_free_buffer(const char *file, int line, const char *text, void *buffer, const char *rule)
{
    mtest_check_guards(file, line, text, buffer, rule);
}

void mtest_report_failure(const char *file, int line, const char *rule, const char *text)
{
    (void)file, (void)line, (void)rule, (void)text;
    trace_other_failure();
}

bool mtest_check_str(const char *file, int line, const char *text, const char *got,
                     const char *expected, const char *rule)
{
    (void)file, (void)line, (void)text;
    return trace_check_string(got, expected, rule);
}

bool mtest_check_bytes(const char *file, int line, const char *text, const void *got,
                       const void *expected, size_t size, const char *rule)
{
    (void)file, (void)line, (void)text;
    return trace_check_bytes(got, expected, size, rule);
}

bool mtest_check_poison(const char *file, int line, const char *text, const void *memory,
                        size_t size, const char *rule)
{
    void *poison = MTest_Zeroed(size, 1);
    MTest_Poison(poison, size);
    return mtest_check_bytes(file, line, text, memory, poison, size, rule);
}

/* Only a number that is wrong by the test's measure is compared, and without its padding. */
bool mtest_check_data(const char *file, int line, const char *text, const void *got,
                      const MTestData *expected, MTestOp op, const char *rule)
{
    char *gaps = memcpy(MTest_Zeroed(expected->size, 1), expected->memory, expected->size);
    bool same = true;
    for (size_t i = 0; same && i < (size_t)expected->count * expected->type->entries; i++) {
        const MTestEntry entry = MTest_Entry(expected->type, i);
        const MPI_Aint at = expected->address - expected->memory + entry.offset;
        const char *have = (const char *)got + at, *want = expected->memory + at;
        memcpy(gaps + at, have, entry.basic->extent);
        same = MTest_Same(entry.basic, op, have, want);
        for (const MTestPart *part = entry.basic->part;
             !same && part < entry.basic->part + entry.basic->parts; part++)
            trace_check_bytes(have + part->offset, want + part->offset,
                              part->size < sizeof(double) ? part->size : sizeof(double), rule);
    }
    same = same && mtest_check_bytes(file, line, text, got, gaps, expected->size, rule);
    free(gaps);
    return same;
}
