/* Buffers laid out by a datatype: fill them, move data between them in plain C, compare them. */
#ifndef MTEST_DATA_H
#define MTEST_DATA_H

#include "mtest_types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const MTestType *type;
    int count;
    /* All the bytes, gaps included. */
    char *memory;
    size_t size;
    /* What a call is given. It lies within `memory`, or at its end. */
    char *address;
} MTestData;

/* Poisoned and guarded memory for `count` items, no more aligned than the type needs. */
MTestData MTest_Data(const MTestType *type, int count);
MTestData MTest_CopyData(const MTestData *data);
/* Checks the guards a last time. */
#define MTEST_FREE_DATA(data, rule) MTEST_FREE_BUFFER((data).memory, rule)

/* MTest_Draw for each entry. */
void MTest_DrawData(MTestData *data, MTestOp op, int parties, MTestRandom *random);

/* MTest_Reduce of each entry of `in` into its match in `inout`, which may have more. */
void MTest_ReduceData(MTestOp op, const MTestData *in, MTestData *inout);

/* Checks the `expected->size` bytes at `got`: entries by MTest_Same, and gaps exactly. */
#define MTEST_CHECK_DATA(got, expected, op, rule)                                                  \
    mtest_check_data(MTEST_HERE, #got, got, expected, op, rule)
bool mtest_check_data(const char *file, int line, const char *text, const void *got,
                      const MTestData *expected, MTestOp op, const char *rule);

#ifdef __cplusplus
}
#endif

#endif
