/* Buffers laid out by a datatype. */
#include "mtest_data.h"

static size_t entries_of(const MTestData *data)
{
    return (size_t)data->count * data->type->entries;
}

MTestData MTest_Data(const MTestType *type, int count)
{
    MPI_Aint low = 0, high = 0, last = (count - 1) * type->extent;
    for (size_t i = 0; count > 0 && i < type->entries; i++) {
        MPI_Aint from = type->map[i].offset + (last < 0 ? last : 0);
        MPI_Aint to =
            type->map[i].offset + (last > 0 ? last : 0) + (MPI_Aint)type->map[i].basic->extent;
        low = from < low ? from : low;
        high = to > high ? to : high;
    }
    low -= (low % type->alignment + type->alignment) % type->alignment;

    MTestData data = {.type = type, .count = count, .size = (size_t)(high - low)};
    data.memory = MTest_Buffer(data.size, (size_t)type->alignment);
    data.address = data.memory - low;
    return data;
}

MTestData MTest_CopyData(const MTestData *data)
{
    MTestData copy = MTest_Data(data->type, data->count);
    memcpy(copy.memory, data->memory, data->size);
    return copy;
}

void MTest_DrawData(MTestData *data, MTestOp op, int parties, MTestRandom *random)
{
    for (size_t i = 0; i < entries_of(data); i++) {
        MTestEntry entry = MTest_Entry(data->type, i);
        MTest_Draw(entry.basic, op, parties, random, data->address + entry.offset);
    }
}

void MTest_ReduceData(MTestOp op, const MTestData *in, MTestData *inout)
{
    for (size_t i = 0; i < entries_of(in); i++) {
        MTestEntry from = MTest_Entry(in->type, i), to = MTest_Entry(inout->type, i);
        MTest_Reduce(to.basic, op, in->address + from.offset, inout->address + to.offset);
    }
}

bool mtest_check_data(const char *file, int line, const char *text, const void *got,
                      const MTestData *expected, MTestOp op, const char *rule)
{
    if (memcmp(got, expected->memory, expected->size) == 0)
        return true;

    /* With the entries taken from `got`, only the gaps can still differ. */
    char *gaps = memcpy(MTest_Zeroed(expected->size, 1), expected->memory, expected->size);
    bool same = true;
    for (size_t i = 0; same && i < entries_of(expected); i++) {
        MTestEntry entry = MTest_Entry(expected->type, i);
        MPI_Aint at = expected->address - expected->memory + entry.offset;
        const char *have = (const char *)got + at, *want = expected->memory + at;
        memcpy(gaps + at, have, entry.basic->extent);
        same = MTest_Same(entry.basic, op, have, want);
        if (!same) {
            char had[96], wanted[96];
            MTest_DescribeValue(entry.basic, have, had, sizeof had);
            MTest_DescribeValue(entry.basic, want, wanted, sizeof wanted);
            mtest_fail(file, line, rule, "%s, %s number %zu: expected %s, got %s", text,
                       entry.basic->name, i, wanted, had);
        }
    }
    if (same) {
        char label[200];
        snprintf(label, sizeof label, "gaps of %s", text);
        same = mtest_check_bytes(file, line, label, got, gaps, expected->size, rule);
    }
    free(gaps);
    return same;
}
