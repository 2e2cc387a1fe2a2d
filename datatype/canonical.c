/* The external32 representation in plain C, and the library's packing against it. */
#include "checks.h"
#include "model/number.h"

#include <math.h>

static const char rule[] =
    "MPI-5.0 14.5.2: external32 is big-endian and unpadded, with the lengths of its table";

/* The types that are not listed have the length that their name or kind fixes in memory too. */
static size_t length_of(const MTestBasic *basic, const MTestPart *part)
{
    const struct {
        size_t length;
        MPI_Datatype handles[12];
    } table[] = {
        {1, {MPI_C_BOOL, MPI_CXX_BOOL}},
        {2, {MPI_WCHAR, MPI_SHORT, MPI_UNSIGNED_SHORT, MPI_SHORT_INT}},
        {4,
         {MPI_INT, MPI_UNSIGNED, MPI_LONG, MPI_UNSIGNED_LONG, MPI_LONG_INT, MPI_2INT, MPI_LOGICAL,
          MPI_INTEGER, MPI_REAL, MPI_COMPLEX, MPI_2INTEGER, MPI_2REAL}},
        {8, {MPI_AINT, MPI_COUNT, MPI_OFFSET, MPI_DOUBLE_PRECISION, MPI_2DOUBLE_PRECISION}},
        {16,
         {MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX,
          MPI_LONG_DOUBLE_INT}},
    };
    if (basic->group == MTEST_PAIR && !basic->fortran && part != basic->part)
        return 4;
    for (size_t i = 0; i < MTEST_COUNT(table); i++)
        for (size_t j = 0; j < MTEST_COUNT(table[i].handles) && table[i].handles[j]; j++)
            if (table[i].handles[j] == basic->handle)
                return table[i].length;
    return part->size;
}

static void put_bit(unsigned char *bytes, size_t bit, bool value)
{
    bytes[bit / 8] |= (unsigned char)(value << (7 - bit % 8));
}

/* The bytes start as zeros. The value is not a NaN, and fits. */
static void encode_real(long double value, unsigned char *bytes, size_t length)
{
    int width = length == 4   ? 8
                : length == 8 ? 11
                              : 15,
        bias = (1 << (width - 1)) - 1, exponent = 0;
    long double fraction = 0;
    if (isinf(value)) {
        exponent = 2 * bias + 1;
    } else if (value != 0) {
        fraction = 2 * frexpl(fabsl(value), &exponent);
        exponent += bias - 1;
        fraction = exponent > 0 ? fraction - 1 : ldexpl(fraction, exponent - 1);
        exponent = exponent > 0 ? exponent : 0;
    }
    size_t bit = 0;
    put_bit(bytes, bit++, signbit(value));
    while (width-- > 0)
        put_bit(bytes, bit++, exponent >> width & 1);
    for (; fraction > 0 && bit < 8 * length; bit++) {
        fraction *= 2;
        put_bit(bytes, bit, fraction >= 1);
        fraction -= fraction >= 1;
    }
}

/* Returns the length. Any true value will do, so one that `like` has in the same place is kept. */
static size_t encode(const MTestData *data, unsigned char *bytes, const char *like)
{
    static const char zeros[8];
    size_t at = 0;
    for (size_t i = 0; i < entries_in(data); i++) {
        MTestEntry entry = MTest_Entry(data->type, i);
        const char *element = data->address + entry.offset;
        for (const MTestPart *part = entry.basic->part;
             part < entry.basic->part + entry.basic->parts; part++) {
            size_t length = length_of(entry.basic, part);
            if (part->kind == MTEST_REAL) {
                encode_real(load_real(part, element), memset(bytes + at, 0, length), length);
            } else if (like && entry.basic->group == MTEST_LOGICAL && load_bits(part, element) &&
                       memcmp(like + at, zeros, length) != 0) {
                memcpy(bytes + at, like + at, length);
            } else {
                for (size_t j = 0; j < length; j++)
                    bytes[at + j] =
                        (unsigned char)(load_bits(part, element) >> 8 * (length - 1 - j));
            }
            at += length;
        }
    }
    return at;
}

static void check_unpacking(MPI_Datatype handle, const MTestData *data, const unsigned char *bytes,
                            size_t length, Form form, int start)
{
    Packed packed = packed_buffer(start + (MPI_Count)length, form, MPI_COMM_NULL);
    MTestData got = MTest_Data(data->type, data->count);
    memcpy(packed.bytes + start, bytes, length);
    packed.position = start;
    unpack(&packed, got.address, got.count, handle);
    MTEST_CHECK_INT(packed.position, packed.size, rule);
    MTEST_CHECK_BYTES(packed.bytes + start, bytes, length,
                      "MPI-5.0 2.3: a call does not update an IN argument");
    check_arrived(&got, data, entries_in(data), rule);
    free_packed(&packed);
}

void check_external_data(MPI_Datatype handle, const MTestData *data, Form form, int start)
{
    static const char sizing[] = "MPI-5.0 5.3: the size is that needed for packing";
    enum { LONGEST_ENTRY = 32 };
    unsigned char *expected = MTest_Zeroed(entries_in(data), LONGEST_ENTRY);
    size_t length = encode(data, expected, NULL);
    MPI_Count size = pack_size(data->count, handle, form, MPI_COMM_NULL);
    if (!MTEST_CHECK_RANGE(size, length, INT32_MAX, sizing))
        size = (MPI_Count)length;
    if (size > (MPI_Count)length)
        MTEST_ADVISE(sizing, "%jd bytes are asked for where %zu will do", (intmax_t)size, length);

    Packed packed = packed_buffer(start + size, form, MPI_COMM_NULL);
    packed.position = start;
    pack(data->address, data->count, handle, &packed);
    MTEST_CHECK_POISON(packed.bytes, (size_t)start, "MPI-5.0 5.3: packing starts at the position");
    /* A library that packs more would also read past the end of the right bytes. */
    if (MTEST_CHECK_INT(packed.position - start, length, rule)) {
        if (!MTest_Overlaps(data->type, (size_t)data->count))
            check_unpacking(handle, data, expected, length, form, start);
        encode(data, expected, packed.bytes + start);
        MTEST_CHECK_BYTES(packed.bytes + start, expected, length, rule);
    }
    free_packed(&packed);
    free(expected);
}

/* Cuts an integer down to what its external form holds. */
static void narrow(const MTestBasic *basic, char *element)
{
    const MTestPart *part = basic->part;
    size_t length = length_of(basic, part);
    if (part->kind == MTEST_REAL || length >= part->size)
        return;
    uint64_t sign = (uint64_t)1 << (8 * length - 1),
             bits = load_bits(part, element) & (2 * sign - 1);
    store_bits(part, element, part->kind == MTEST_SIGNED ? (bits ^ sign) - sign : bits);
}

void check_external(MPI_Datatype handle, const MTestType *type, int count, Form form, int round)
{
    MTestData data = drawn_data(type, count, MTest_Rank(), round);
    for (size_t i = 0; i < entries_in(&data); i++) {
        MTestEntry entry = MTest_Entry(type, i);
        narrow(entry.basic, data.address + entry.offset);
    }
    check_external_data(handle, &data, form, round % 3 * 5);
    free_data(&data);
}
