/* One part of an element, widened so that one piece of code serves every type. */
#ifndef MTEST_NUMBER_H
#define MTEST_NUMBER_H

#include "mtest_ops.h"

typedef union {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f;
    double d;
    long double ld;
} Cell;

/* A signed integer is sign-extended. */
static inline uint64_t load_bits(const MTestPart *part, const void *element)
{
    Cell cell;
    memcpy(&cell, (const char *)element + part->offset, part->size);
    uint64_t bits = part->size == 1   ? cell.u8
                    : part->size == 2 ? cell.u16
                    : part->size == 4 ? cell.u32
                                      : cell.u64;
    uint64_t sign = part->kind == MTEST_SIGNED ? (uint64_t)1 << (8 * part->size - 1) : 0;
    return (bits ^ sign) - sign;
}

static inline void store_bits(const MTestPart *part, void *element, uint64_t bits)
{
    Cell cell = {.u64 = bits};
    if (part->size == 1)
        cell.u8 = (uint8_t)bits;
    else if (part->size == 2)
        cell.u16 = (uint16_t)bits;
    else if (part->size == 4)
        cell.u32 = (uint32_t)bits;
    memcpy((char *)element + part->offset, &cell, part->size);
}

static inline long double load_real(const MTestPart *part, const void *element)
{
    Cell cell;
    memcpy(&cell, (const char *)element + part->offset, part->size);
    return part->size == sizeof(float) ? cell.f : part->size == sizeof(double) ? cell.d : cell.ld;
}

static inline void store_real(const MTestPart *part, void *element, long double value)
{
    Cell cell;
    memset(&cell, 0, sizeof cell);
    if (part->size == sizeof(float))
        cell.f = (float)value;
    else if (part->size == sizeof(double))
        cell.d = (double)value;
    else
        cell.ld = value;
    memcpy((char *)element + part->offset, &cell, part->size);
}

static inline bool is_logical(MTestOp op)
{
    return op == MTEST_LAND || op == MTEST_LOR || op == MTEST_LXOR;
}

#endif
