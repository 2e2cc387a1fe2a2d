/* Guarded buffers and test data. Part of mpitest.h. */
#ifndef MTEST_BUFFER_H
#define MTEST_BUFFER_H

#ifdef __cplusplus
extern "C" {
#endif

/* The byte of memory that nothing should have written. No pattern contains it. */
enum { MTEST_POISON = 0xA5 };

/* Zeroed memory for the test's own bookkeeping; release it with free. Never returns null. */
void *MTest_Zeroed(size_t count, size_t size);

/* Poisoned memory between two guard zones, starting `offset` bytes past a 64-byte boundary. */
void *MTest_Buffer(size_t size, size_t offset);

#define MTEST_CHECK_GUARDS(buffer, rule) mtest_check_guards(MTEST_HERE, #buffer, buffer, rule)
/* Checks the guards a last time and releases the buffer. */
#define MTEST_FREE_BUFFER(buffer, rule) mtest_free_buffer(MTEST_HERE, #buffer, buffer, rule)

void MTest_Poison(void *memory, size_t size);
#define MTEST_CHECK_POISON(memory, size, rule)                                                     \
    mtest_check_poison(MTEST_HERE, #memory, memory, size, rule)

/* Bytes that differ by rank, round and position, so that stale or misplaced data shows. */
unsigned char MTest_PatternByte(int rank, int round, size_t position);
void MTest_Fill(void *memory, size_t size, int rank, int round);
#define MTEST_CHECK_FILLED(memory, size, rank, round, rule)                                        \
    mtest_check_filled(MTEST_HERE, #memory, memory, size, rank, round, rule)

bool mtest_check_guards(const char *file, int line, const char *text, const void *buffer,
                        const char *rule);
void mtest_free_buffer(const char *file, int line, const char *text, void *buffer,
                       const char *rule);
bool mtest_check_poison(const char *file, int line, const char *text, const void *memory,
                        size_t size, const char *rule);
bool mtest_check_filled(const char *file, int line, const char *text, const void *memory,
                        size_t size, int rank, int round, const char *rule);

#ifdef __cplusplus
}
#endif

#endif
