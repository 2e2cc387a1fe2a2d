/* The predefined datatypes and operations, with reference reductions in plain C. */
#ifndef MTEST_OPS_H
#define MTEST_OPS_H

#include "mpitest.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The groups of MPI-5.0 6.9.2, the pairs of 6.9.4, and the characters, which no reduction takes. */
enum {
    MTEST_C_INTEGER = 1 << 0,
    MTEST_FORTRAN_INTEGER = 1 << 1,
    MTEST_FLOATING = 1 << 2,
    MTEST_LOGICAL = 1 << 3,
    MTEST_COMPLEX = 1 << 4,
    MTEST_BYTE = 1 << 5,
    MTEST_MULTI_LANGUAGE = 1 << 6,
    MTEST_PAIR = 1 << 7,
    MTEST_CHARACTER = 1 << 8,
    MTEST_ANY_GROUP = (1 << 9) - 1,
    /* What MPI_Compare_and_swap takes. */
    MTEST_SWAPPABLE =
        MTEST_C_INTEGER | MTEST_FORTRAN_INTEGER | MTEST_LOGICAL | MTEST_BYTE | MTEST_MULTI_LANGUAGE
};

/* One number within an element. Complex numbers and pairs have two. */
typedef struct {
    enum { MTEST_SIGNED, MTEST_UNSIGNED, MTEST_REAL } kind;
    size_t size, offset;
} MTestPart;

typedef struct {
    const char *name;
    MPI_Datatype handle;
    unsigned group;
    bool fortran;
    size_t extent, alignment;
    int parts;
    MTestPart part[2];
} MTestBasic;

/* The types that this library has, in turn; null past the last. MPI must be running. */
const MTestBasic *MTest_BasicAt(size_t index);
/* Null if the table lacks it. */
const MTestBasic *MTest_Basic(MPI_Datatype handle);

typedef enum {
    MTEST_MAX,
    MTEST_MIN,
    MTEST_SUM,
    MTEST_PROD,
    MTEST_LAND,
    MTEST_LOR,
    MTEST_LXOR,
    MTEST_BAND,
    MTEST_BOR,
    MTEST_BXOR,
    MTEST_MAXLOC,
    MTEST_MINLOC,
    /* From here on, for one-sided calls only. MTEST_REPLACE also models a plain transfer. */
    MTEST_REPLACE,
    MTEST_NO_OP,
    MTEST_OPS
} MTestOp;

const char *MTest_OpName(MTestOp op);
MPI_Op MTest_OpHandle(MTestOp op);
bool MTest_OpTakes(MTestOp op, const MTestBasic *basic);

/* Stores a value that is hard on `op`: an extreme, a lone bit, a tie, a true value other than 1.
 * Any `parties` such values combine in any order without overflow or rounding, on which the
 * standard is silent. Elements need not be aligned, here or below. */
void MTest_Draw(const MTestBasic *basic, MTestOp op, int parties, MTestRandom *random,
                void *element);

/* inout = in op inout. Pair padding is left alone. */
void MTest_Reduce(const MTestBasic *basic, MTestOp op, const void *in, void *inout);

/* Whether two outcomes of `op` mean the same. Padding never counts, and after a logical operation
 * only truth does. */
bool MTest_Same(const MTestBasic *basic, MTestOp op, const void *one, const void *other);

void MTest_DescribeValue(const MTestBasic *basic, const void *element, char *text, size_t size);

#ifdef __cplusplus
}
#endif

#endif
