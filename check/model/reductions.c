/* The reference reductions against values worked out without them, and the drawn values against
 * their promises. */
#include "model/mtest_ops.h"

static const char rule[] = "the model follows MPI-5.0 6.9.2";

typedef struct {
    double value;
    int index;
} DoubleInt;

/* Room for an element of any type. */
typedef struct {
    long double parts[2];
} Element;

#define AN(type, ...) (&(type){__VA_ARGS__})

static void check_examples(void)
{
    const struct {
        MPI_Datatype type;
        MTestOp op;
        const void *in;
        void *inout;
        const char *outcome;
    } examples[] = {
        {MPI_INT8_T, MTEST_MAX, AN(int8_t, -128), AN(int8_t, 127), "127"},
        {MPI_UINT8_T, MTEST_MAX, AN(uint8_t, 128), AN(uint8_t, 127), "128"},
        {MPI_INT64_T, MTEST_MIN, AN(int64_t, -4294967296), AN(int64_t, 1), "-4294967296"},
        {MPI_UINT64_T, MTEST_MIN, AN(uint64_t, UINT64_MAX), AN(uint64_t, 2), "2"},
        {MPI_SHORT, MTEST_SUM, AN(short, -300), AN(short, 45), "-255"},
        {MPI_INT64_T, MTEST_PROD, AN(int64_t, -65536), AN(int64_t, 65537), "-4295032832"},
        {MPI_FLOAT, MTEST_MAX, AN(float, -0.5F), AN(float, -2), "-0.5"},
        {MPI_DOUBLE, MTEST_SUM, AN(double, 0.25), AN(double, -3), "-2.75"},
        {MPI_LONG_DOUBLE, MTEST_PROD, AN(long double, 1.5), AN(long double, -3), "-4.5"},
        {MPI_C_FLOAT_COMPLEX, MTEST_SUM, (float[]){1, 2}, (float[]){3, -7}, "(4, -5)"},
        {MPI_C_DOUBLE_COMPLEX, MTEST_PROD, (double[]){1, 2}, (double[]){3, 4}, "(-5, 10)"},
        {MPI_INT, MTEST_LAND, AN(int, 2), AN(int, 4), "1"},
        {MPI_INT, MTEST_LOR, AN(int, 0), AN(int, -8), "1"},
        {MPI_INT, MTEST_LXOR, AN(int, 2), AN(int, 1), "0"},
        {MPI_BYTE, MTEST_BAND, AN(uint8_t, 12), AN(uint8_t, 10), "8"},
        {MPI_BYTE, MTEST_BOR, AN(uint8_t, 12), AN(uint8_t, 10), "14"},
        {MPI_BYTE, MTEST_BXOR, AN(uint8_t, 12), AN(uint8_t, 10), "6"},
        {MPI_DOUBLE_INT, MTEST_MAXLOC, AN(DoubleInt, 2, 9), AN(DoubleInt, 1, 3), "(2, 9)"},
        {MPI_DOUBLE_INT, MTEST_MAXLOC, AN(DoubleInt, 2, 9), AN(DoubleInt, 2, 3), "(2, 3)"},
        {MPI_2INT, MTEST_MINLOC, (int[]){-1, 9}, (int[]){1, 3}, "(-1, 9)"},
        {MPI_2INT, MTEST_MINLOC, (int[]){1, -2}, (int[]){1, 3}, "(1, -2)"},
        {MPI_INT, MTEST_REPLACE, AN(int, 5), AN(int, 6), "5"},
        {MPI_INT, MTEST_NO_OP, AN(int, 5), AN(int, 6), "6"},
    };
    for (size_t i = 0; i < MTEST_COUNT(examples); i++) {
        const MTestBasic *basic = MTest_Basic(examples[i].type);
        char text[100];
        MTest_Detail("%s on %s", MTest_OpName(examples[i].op), basic->name);
        MTEST_CHECK(MTest_OpTakes(examples[i].op, basic), rule);
        MTest_Reduce(basic, examples[i].op, examples[i].in, examples[i].inout);
        MTest_DescribeValue(basic, examples[i].inout, text, sizeof text);
        MTEST_CHECK_STR(text, examples[i].outcome, rule);
    }
}

static void check_legal_pairs(void)
{
    /* One letter for each MTestOp. */
    const struct {
        MPI_Datatype type;
        const char *legal;
    } rows[] = {
        {MPI_UNSIGNED, "yyyyyyyyyy--yy"}, {MPI_AINT, "yyyy---yyy--yy"},
        {MPI_DOUBLE, "yyyy--------yy"},   {MPI_C_FLOAT_COMPLEX, "--yy--------yy"},
        {MPI_C_BOOL, "----yyy-----yy"},   {MPI_BYTE, "-------yyy--yy"},
        {MPI_2INT, "----------yyyy"},     {MPI_CHAR, "------------yy"},
    };
    for (size_t i = 0; i < MTEST_COUNT(rows); i++) {
        char legal[MTEST_OPS + 1] = "";
        for (MTestOp op = 0; op < MTEST_OPS; op++)
            legal[op] = MTest_OpTakes(op, MTest_Basic(rows[i].type)) ? 'y' : '-';
        MTEST_CHECK_STR(legal, rows[i].legal, rule);
    }
}

static void check_sameness(void)
{
    DoubleInt pairs[2];
    const MTestBasic *pair = MTest_Basic(MPI_DOUBLE_INT), *integer = MTest_Basic(MPI_INT);
    for (int i = 0; i < 2; i++) {
        memset(&pairs[i], i, sizeof pairs[i]);
        pairs[i].value = pairs[i].index = 7;
    }
    MTEST_CHECK(MTest_Same(pair, MTEST_MAXLOC, &pairs[0], &pairs[1]), rule);
    pairs[1].index++;
    MTEST_CHECK(!MTest_Same(pair, MTEST_MAXLOC, &pairs[0], &pairs[1]), rule);
    MTEST_CHECK(MTest_Same(integer, MTEST_LOR, AN(int, 1), AN(int, 6)), rule);
    MTEST_CHECK(!MTest_Same(integer, MTEST_LOR, AN(int, 1), AN(int, 0)), rule);
    MTEST_CHECK(!MTest_Same(integer, MTEST_BOR, AN(int, 1), AN(int, 6)), rule);
}

/* Rounding would make the outcome depend on the order. */
static void check_any_order(const MTestBasic *basic, MTestOp op, int parties, MTestRandom *random)
{
    Element values[8];
    for (int i = 0; i < parties; i++)
        MTest_Draw(basic, op, parties, random, &values[i]);
    Element up = values[0], down = values[parties - 1];
    for (int i = 1; i < parties; i++) {
        MTest_Reduce(basic, op, &values[i], &up);
        MTest_Reduce(basic, op, &values[parties - 1 - i], &down);
    }
    MTest_Detail("%s on %s", MTest_OpName(op), basic->name);
    MTEST_CHECK(MTest_Same(basic, op, &up, &down), rule);
}

static void check_no_overflow(int parties, MTestRandom *random)
{
    const MTestBasic *basic = MTest_Basic(MPI_INT8_T);
    long sum = 0, product = 1;
    for (int i = 0; i < parties; i++) {
        int8_t term, factor;
        MTest_Draw(basic, MTEST_SUM, parties, random, &term);
        MTest_Draw(basic, MTEST_PROD, parties, random, &factor);
        sum += labs(term);
        product *= factor ? labs(factor) : 1;
    }
    MTEST_CHECK_RANGE(sum, 0, INT8_MAX, rule);
    MTEST_CHECK_RANGE(product, 1, INT8_MAX, rule);
}

static void check_drawn_values(void)
{
    MTestRandom random = MTest_Random(0);
    const MTestBasic *basic;
    for (int round = 0; round < 700; round++) {
        int parties = 2 + round % 7;
        check_no_overflow(parties, &random);
        for (size_t i = 0; (basic = MTest_BasicAt(i)); i++)
            for (MTestOp op = 0; op < MTEST_REPLACE; op++)
                if (MTest_OpTakes(op, basic))
                    check_any_order(basic, op, parties, &random);
    }
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (MTest_Case("examples"))
        check_examples();
    if (MTest_Case("legal pairs"))
        check_legal_pairs();
    if (MTest_Case("sameness"))
        check_sameness();
    if (MTest_Case("drawn values"))
        check_drawn_values();
    return MTest_Done();
}
