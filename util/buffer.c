/* Guarded buffers and test data. */
#include "internal.h"

/* The size of a buffer is kept in front of its lower guard: [size, offset][guard][data][guard]. */
enum { ALIGNMENT = 64, GUARD_SIZE = 128, GUARD_BYTE = 0x5C };

typedef struct {
    size_t size, offset;
} Layout;

static void *must_have(void *memory, size_t size)
{
    if (memory)
        return memory;
    mtest_print("rank %d: the test cannot allocate %zu bytes", MTest_Rank(), size);
    mtest_abort();
}

void *MTest_Zeroed(size_t count, size_t size)
{
    return must_have(calloc(count ? count : 1, size ? size : 1), count * size);
}

static Layout layout_of(const void *buffer)
{
    Layout layout;
    memcpy(&layout, (const char *)buffer - GUARD_SIZE - sizeof layout, sizeof layout);
    return layout;
}

void *MTest_Buffer(size_t size, size_t offset)
{
    Layout layout = {size, offset};
    size_t lead = ALIGNMENT + offset + GUARD_SIZE;
    void *block = NULL;
    if (posix_memalign(&block, ALIGNMENT, lead + size + GUARD_SIZE) != 0)
        block = NULL;
    unsigned char *data = (unsigned char *)must_have(block, size) + lead;

    memcpy(data - GUARD_SIZE - sizeof layout, &layout, sizeof layout);
    memset(data - GUARD_SIZE, GUARD_BYTE, GUARD_SIZE);
    MTest_Poison(data, size);
    memset(data + size, GUARD_BYTE, GUARD_SIZE);
    return data;
}

/* The first of `size` bytes that is not `value`, or `size`. */
static size_t first_other(const unsigned char *bytes, size_t size, int value)
{
    size_t i = 0;
    while (i < size && bytes[i] == value)
        i++;
    return i;
}

bool mtest_check_guards(const char *file, int line, const char *text, const void *buffer,
                        const char *rule)
{
    const unsigned char *data = buffer;
    size_t at = first_other(data - GUARD_SIZE, GUARD_SIZE, GUARD_BYTE);
    mtest_checked(rule);
    if (at < GUARD_SIZE) {
        mtest_fail(file, line, rule, "%s: expected no write outside, got one %zu bytes before it",
                   text, GUARD_SIZE - at);
        return false;
    }
    at = first_other(data + layout_of(buffer).size, GUARD_SIZE, GUARD_BYTE);
    if (at < GUARD_SIZE)
        mtest_fail(file, line, rule, "%s: expected no write outside, got one %zu bytes after it",
                   text, at + 1);
    return at == GUARD_SIZE;
}

void mtest_free_buffer(const char *file, int line, const char *text, void *buffer, const char *rule)
{
    /* After a stray write the layout cannot be trusted, so the buffer is left alone. */
    if (buffer && mtest_check_guards(file, line, text, buffer, rule))
        free((char *)buffer - GUARD_SIZE - layout_of(buffer).offset - ALIGNMENT);
}

void MTest_Poison(void *memory, size_t size)
{
    if (size > 0)
        memset(memory, MTEST_POISON, size);
}

bool mtest_check_poison(const char *file, int line, const char *text, const void *memory,
                        size_t size, const char *rule)
{
    size_t at = first_other(memory, size, MTEST_POISON);
    mtest_checked(rule);
    if (at < size)
        mtest_fail(file, line, rule, "%s, byte %zu: expected it unwritten, got 0x%02x", text, at,
                   ((const unsigned char *)memory)[at]);
    return at == size;
}

/* A hash of the position has no period that a misplaced block could hide in. Adding rank and
 * round modulo 255 makes every single byte differ between neighbouring ranks and rounds. */
unsigned char MTest_PatternByte(int rank, int round, size_t position)
{
    uint64_t mixed = (position + 1) * 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 29)) * 0xBF58476D1CE4E5B9U;
    uint32_t value = ((uint32_t)(mixed >> 40) + (uint32_t)rank * 7 + (uint32_t)round * 64) % 255;
    return (unsigned char)(value < MTEST_POISON ? value : value + 1);
}

void MTest_Fill(void *memory, size_t size, int rank, int round)
{
    unsigned char *bytes = memory;
    for (size_t i = 0; i < size; i++)
        bytes[i] = MTest_PatternByte(rank, round, i);
}

bool mtest_check_filled(const char *file, int line, const char *text, const void *memory,
                        size_t size, int rank, int round, const char *rule)
{
    void *expected = MTest_Zeroed(size, 1);
    MTest_Fill(expected, size, rank, round);
    bool equal = mtest_check_bytes(file, line, text, memory, expected, size, rule);
    free(expected);
    return equal;
}
