/* The predefined operations, and what each does to one element. */
#include "number.h"

#include <inttypes.h>

enum {
    INTEGERS = MTEST_C_INTEGER | MTEST_FORTRAN_INTEGER | MTEST_MULTI_LANGUAGE,
    ORDERED = INTEGERS | MTEST_FLOATING,
    NUMBERS = ORDERED | MTEST_COMPLEX,
    TRUTHS = MTEST_C_INTEGER | MTEST_LOGICAL,
    BITS = INTEGERS | MTEST_BYTE
};

static const struct {
    const char *name;
    unsigned groups;
} ops[MTEST_OPS] = {
    {"MPI_MAX", ORDERED},
    {"MPI_MIN", ORDERED},
    {"MPI_SUM", NUMBERS},
    {"MPI_PROD", NUMBERS},
    {"MPI_LAND", TRUTHS},
    {"MPI_LOR", TRUTHS},
    {"MPI_LXOR", TRUTHS},
    {"MPI_BAND", BITS},
    {"MPI_BOR", BITS},
    {"MPI_BXOR", BITS},
    {"MPI_MAXLOC", MTEST_PAIR},
    {"MPI_MINLOC", MTEST_PAIR},
    {"MPI_REPLACE", MTEST_ANY_GROUP},
    {"MPI_NO_OP", MTEST_ANY_GROUP},
};

const char *MTest_OpName(MTestOp op)
{
    return ops[op].name;
}

MPI_Op MTest_OpHandle(MTestOp op)
{
    /* Handles need not be constants, so they cannot go in the table. */
    const MPI_Op handles[MTEST_OPS] = {MPI_MAX,    MPI_MIN,    MPI_SUM,     MPI_PROD, MPI_LAND,
                                       MPI_LOR,    MPI_LXOR,   MPI_BAND,    MPI_BOR,  MPI_BXOR,
                                       MPI_MAXLOC, MPI_MINLOC, MPI_REPLACE, MPI_NO_OP};
    return handles[op];
}

bool MTest_OpTakes(MTestOp op, const MTestBasic *basic)
{
    return ops[op].groups & basic->group;
}

/* -1, 0 or 1. A NaN is greater than everything, itself included. */
static int compare(const MTestPart *part, const void *one, const void *other)
{
    if (part->kind == MTEST_REAL) {
        long double a = load_real(part, one), b = load_real(part, other);
        return a == b ? 0 : a < b ? -1 : 1;
    }
    uint64_t bias = part->kind == MTEST_SIGNED ? (uint64_t)1 << 63 : 0;
    uint64_t a = load_bits(part, one) ^ bias, b = load_bits(part, other) ^ bias;
    return (a > b) - (a < b);
}

/* For the operations whose outcome is one of the operands: whether it is `in`. */
static bool prevails(const MTestBasic *basic, MTestOp op, const void *in, const void *inout)
{
    if (op == MTEST_REPLACE || op == MTEST_NO_OP)
        return op == MTEST_REPLACE;
    int order = compare(&basic->part[0], in, inout);
    if (order == 0 && basic->group == MTEST_PAIR)
        return compare(&basic->part[1], in, inout) < 0;
    return op == MTEST_MAX || op == MTEST_MAXLOC ? order > 0 : order < 0;
}

static uint64_t combine_bits(MTestOp op, uint64_t a, uint64_t b)
{
    switch (op) {
    case MTEST_SUM:
        return a + b;
    case MTEST_PROD:
        return a * b;
    case MTEST_LAND:
        return a && b;
    case MTEST_LOR:
        return a || b;
    case MTEST_LXOR:
        return !a != !b;
    case MTEST_BAND:
        return a & b;
    case MTEST_BOR:
        return a | b;
    default:
        return a ^ b;
    }
}

/* A real number is a complex one without an imaginary part. */
static void combine_reals(const MTestBasic *basic, MTestOp op, const void *in, void *inout)
{
    const MTestPart *re = &basic->part[0], *im = &basic->part[1];
    bool is_complex = basic->parts == 2;
    long double a = load_real(re, in), b = is_complex ? load_real(im, in) : 0;
    long double c = load_real(re, inout), d = is_complex ? load_real(im, inout) : 0;
    store_real(re, inout, op == MTEST_SUM ? a + c : a * c - b * d);
    if (is_complex)
        store_real(im, inout, op == MTEST_SUM ? b + d : a * d + b * c);
}

void MTest_Reduce(const MTestBasic *basic, MTestOp op, const void *in, void *inout)
{
    const MTestPart *part = basic->part;
    if (op < MTEST_SUM || op > MTEST_BXOR) {
        if (!prevails(basic, op, in, inout))
            return;
        for (; part < basic->part + basic->parts; part++)
            memcpy((char *)inout + part->offset, (const char *)in + part->offset, part->size);
    } else if (part->kind == MTEST_REAL) {
        combine_reals(basic, op, in, inout);
    } else {
        store_bits(part, inout, combine_bits(op, load_bits(part, in), load_bits(part, inout)));
    }
}

bool MTest_Same(const MTestBasic *basic, MTestOp op, const void *one, const void *other)
{
    if (is_logical(op))
        return !load_bits(basic->part, one) == !load_bits(basic->part, other);
    return compare(&basic->part[0], one, other) == 0 &&
           (basic->parts == 1 || compare(&basic->part[1], one, other) == 0);
}

static void describe_part(const MTestPart *part, const void *element, char *text, size_t size)
{
    if (part->kind == MTEST_REAL)
        snprintf(text, size, "%.21Lg", load_real(part, element));
    else if (part->kind == MTEST_SIGNED)
        snprintf(text, size, "%" PRId64, (int64_t)load_bits(part, element));
    else
        snprintf(text, size, "%" PRIu64, load_bits(part, element));
}

void MTest_DescribeValue(const MTestBasic *basic, const void *element, char *text, size_t size)
{
    char parts[2][40];
    for (int i = 0; i < basic->parts; i++)
        describe_part(&basic->part[i], element, parts[i], sizeof parts[i]);
    if (basic->parts == 1)
        snprintf(text, size, "%s", parts[0]);
    else
        snprintf(text, size, "(%s, %s)", parts[0], parts[1]);
}
