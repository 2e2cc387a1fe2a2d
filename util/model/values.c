/* Values that are hard on an operation, yet have one right outcome. */
#include "number.h"

#include <float.h>

static uint64_t ones(int bits)
{
    return bits >= 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
}

/* The binary digits of a magnitude that the part holds exactly. */
static int digits_of(const MTestPart *part)
{
    if (part->kind != MTEST_REAL)
        return 8 * (int)part->size - (part->kind == MTEST_SIGNED);
    if (part->size == sizeof(float))
        return FLT_MANT_DIG;
    return part->size == sizeof(double) || LDBL_MANT_DIG < 63 ? DBL_MANT_DIG : 63;
}

/* The greatest magnitude that `parties` operands may each have. */
static uint64_t limit_of(const MTestBasic *basic, const MTestPart *part, MTestOp op, int parties)
{
    int digits = digits_of(part);
    if (op == MTEST_SUM)
        return ones(digits) / (uint64_t)parties;
    if (op != MTEST_PROD)
        return ones(digits);
    /* The modulus of a complex number can exceed both of its parts. */
    int share = digits / parties - (basic->group == MTEST_COMPLEX);
    return share > 0 ? ones(share) : part == basic->part;
}

/* Half of these come from a small set, so that ties are common. */
static uint64_t draw_magnitude(MTestRandom *random, uint64_t limit)
{
    uint64_t choice = MTest_RandomBits(random), bits = MTest_RandomBits(random);
    switch (choice % 8) {
    case 0:
        return 0;
    case 1:
        return limit > 0;
    case 2:
        return limit;
    case 3:
        return limit - limit / 2;
    case 4:
        bits >>= choice >> 58;
        break;
    default:
        break;
    }
    return bits <= limit ? bits : bits % (limit + 1);
}

static void draw_number(const MTestBasic *basic, const MTestPart *part, MTestOp op, int parties,
                        MTestRandom *random, void *element)
{
    uint64_t magnitude = draw_magnitude(random, limit_of(basic, part, op, parties));
    bool negative = part->kind != MTEST_UNSIGNED && MTest_RandomBits(random) % 2;
    if (part->kind == MTEST_REAL) {
        /* Fractions show a detour through integers. Many factors of 1/4 would underflow. */
        long double unit = op == MTEST_PROD && parties > 8 ? 1 : 0.25L;
        store_real(part, element, unit * (negative ? -(int64_t)magnitude : (int64_t)magnitude));
    } else if (op == MTEST_SUM || op == MTEST_PROD) {
        store_bits(part, element, negative ? -magnitude : magnitude);
    } else {
        /* The complement reaches the most negative value. */
        store_bits(part, element, negative ? ~magnitude : magnitude);
    }
}

/* Two lone bits are both true, though their bitwise product is not. */
static uint64_t draw_truth(const MTestPart *part, MTestRandom *random)
{
    int choice = MTest_RandomInt(random, 0, 7);
    if (choice < 4)
        return choice == 0;
    if (choice == 4)
        return UINT64_MAX;
    return (uint64_t)1 << MTest_RandomInt(random, 0, 8 * (int)part->size - 1);
}

void MTest_Draw(const MTestBasic *basic, MTestOp op, int parties, MTestRandom *random,
                void *element)
{
    const MTestPart *part = basic->part;
    if (basic->group == MTEST_LOGICAL) {
        store_bits(part, element, MTest_RandomBits(random) % 2);
    } else if (basic->group == MTEST_CHARACTER) {
        store_bits(part, element, (uint64_t)MTest_RandomInt(random, ' ', '~'));
    } else if (is_logical(op)) {
        store_bits(part, element, draw_truth(part, random));
    } else {
        for (; part < basic->part + basic->parts; part++)
            draw_number(basic, part, op, parties, random, element);
        /* Only a tie of the values lets the indices decide. */
        if (basic->group == MTEST_PAIR && MTest_RandomBits(random) % 2) {
            if (basic->part->kind == MTEST_REAL)
                store_real(basic->part, element, -3);
            else
                store_bits(basic->part, element, (uint64_t)-3);
        }
    }
}
