/* The table of predefined datatypes. */
#include "mtest_ops.h"

#include <pthread.h>
#include <stddef.h>

enum { MAX_BASICS = 80 };

static MTestBasic table[MAX_BASICS];
static size_t table_size;

#define PAIR_OF(type)                                                                              \
    struct {                                                                                       \
        type value;                                                                                \
        int index;                                                                                 \
    }
typedef PAIR_OF(float) FloatInt;
typedef PAIR_OF(double) DoubleInt;
typedef PAIR_OF(long) LongInt;
typedef PAIR_OF(int) IntInt;
typedef PAIR_OF(short) ShortInt;
typedef PAIR_OF(long double) LongDoubleInt;

/* clang-format off */
#define ONE(handle, group, kind, type) \
    {#handle, handle, group, false, sizeof(type), _Alignof(type), 1, {{kind, sizeof(type), 0}}}
#define COMPLEX(handle, type) \
    {#handle, handle, MTEST_COMPLEX, false, 2 * sizeof(type), _Alignof(type), 2, \
     {{MTEST_REAL, sizeof(type), 0}, {MTEST_REAL, sizeof(type), sizeof(type)}}}
#define PAIR(handle, kind, type, pair) \
    {#handle, handle, MTEST_PAIR, false, sizeof(pair), _Alignof(pair), 2, \
     {{kind, sizeof(type), 0}, {MTEST_SIGNED, sizeof(int), offsetof(pair, index)}}}
#define FORTRAN(handle, group, kind, parts) \
    {#handle, handle, group, true, 0, 0, parts, {{kind, 0, 0}, {kind, 0, 0}}}
/* clang-format on */

static void add_c_types(void)
{
    const MTestBasic types[] = {
        ONE(MPI_INT, MTEST_C_INTEGER, MTEST_SIGNED, int),
        ONE(MPI_LONG, MTEST_C_INTEGER, MTEST_SIGNED, long),
        ONE(MPI_SHORT, MTEST_C_INTEGER, MTEST_SIGNED, short),
        ONE(MPI_LONG_LONG_INT, MTEST_C_INTEGER, MTEST_SIGNED, long long),
        ONE(MPI_SIGNED_CHAR, MTEST_C_INTEGER, MTEST_SIGNED, signed char),
        ONE(MPI_UNSIGNED, MTEST_C_INTEGER, MTEST_UNSIGNED, unsigned),
        ONE(MPI_UNSIGNED_LONG, MTEST_C_INTEGER, MTEST_UNSIGNED, unsigned long),
        ONE(MPI_UNSIGNED_SHORT, MTEST_C_INTEGER, MTEST_UNSIGNED, unsigned short),
        ONE(MPI_UNSIGNED_LONG_LONG, MTEST_C_INTEGER, MTEST_UNSIGNED, unsigned long long),
        ONE(MPI_UNSIGNED_CHAR, MTEST_C_INTEGER, MTEST_UNSIGNED, unsigned char),
        ONE(MPI_INT8_T, MTEST_C_INTEGER, MTEST_SIGNED, int8_t),
        ONE(MPI_INT16_T, MTEST_C_INTEGER, MTEST_SIGNED, int16_t),
        ONE(MPI_INT32_T, MTEST_C_INTEGER, MTEST_SIGNED, int32_t),
        ONE(MPI_INT64_T, MTEST_C_INTEGER, MTEST_SIGNED, int64_t),
        ONE(MPI_UINT8_T, MTEST_C_INTEGER, MTEST_UNSIGNED, uint8_t),
        ONE(MPI_UINT16_T, MTEST_C_INTEGER, MTEST_UNSIGNED, uint16_t),
        ONE(MPI_UINT32_T, MTEST_C_INTEGER, MTEST_UNSIGNED, uint32_t),
        ONE(MPI_UINT64_T, MTEST_C_INTEGER, MTEST_UNSIGNED, uint64_t),
        ONE(MPI_AINT, MTEST_MULTI_LANGUAGE, MTEST_SIGNED, MPI_Aint),
        ONE(MPI_OFFSET, MTEST_MULTI_LANGUAGE, MTEST_SIGNED, MPI_Offset),
        ONE(MPI_COUNT, MTEST_MULTI_LANGUAGE, MTEST_SIGNED, MPI_Count),
        ONE(MPI_FLOAT, MTEST_FLOATING, MTEST_REAL, float),
        ONE(MPI_DOUBLE, MTEST_FLOATING, MTEST_REAL, double),
        ONE(MPI_LONG_DOUBLE, MTEST_FLOATING, MTEST_REAL, long double),
        ONE(MPI_C_BOOL, MTEST_LOGICAL, MTEST_UNSIGNED, bool),
        ONE(MPI_CXX_BOOL, MTEST_LOGICAL, MTEST_UNSIGNED, bool),
        ONE(MPI_BYTE, MTEST_BYTE, MTEST_UNSIGNED, unsigned char),
        ONE(MPI_CHAR, MTEST_CHARACTER, MTEST_UNSIGNED, char),
        ONE(MPI_WCHAR, MTEST_CHARACTER, MTEST_UNSIGNED, wchar_t),
        COMPLEX(MPI_C_FLOAT_COMPLEX, float),
        COMPLEX(MPI_C_DOUBLE_COMPLEX, double),
        COMPLEX(MPI_C_LONG_DOUBLE_COMPLEX, long double),
        COMPLEX(MPI_CXX_FLOAT_COMPLEX, float),
        COMPLEX(MPI_CXX_DOUBLE_COMPLEX, double),
        COMPLEX(MPI_CXX_LONG_DOUBLE_COMPLEX, long double),
        PAIR(MPI_FLOAT_INT, MTEST_REAL, float, FloatInt),
        PAIR(MPI_DOUBLE_INT, MTEST_REAL, double, DoubleInt),
        PAIR(MPI_LONG_INT, MTEST_SIGNED, long, LongInt),
        PAIR(MPI_2INT, MTEST_SIGNED, int, IntInt),
        PAIR(MPI_SHORT_INT, MTEST_SIGNED, short, ShortInt),
        PAIR(MPI_LONG_DOUBLE_INT, MTEST_REAL, long double, LongDoubleInt),
        /* Synonyms, which some libraries give handles of their own. */
        ONE(MPI_LONG_LONG, MTEST_C_INTEGER, MTEST_SIGNED, long long),
        COMPLEX(MPI_C_COMPLEX, float),
    };
    for (size_t i = 0; i < MTEST_COUNT(types); i++) {
        bool listed = types[i].handle == MPI_DATATYPE_NULL;
        for (size_t j = 0; j < table_size; j++)
            listed |= table[j].handle == types[i].handle;
        if (!listed)
            table[table_size++] = types[i];
    }
}

/* Only the library knows what its Fortran compiler chose. Without one, a handle is null or has no
 * size. Numbers of more than 8 bytes are left out, since C has no portable match for them. */
static void add_fortran_type(MTestBasic basic)
{
    int bytes = 0;
    if (basic.handle != MPI_DATATYPE_NULL)
        PMPI_Type_size(basic.handle, &bytes);
    int each = bytes / basic.parts;
    if (each != 8 && each != 4 && (basic.part[0].kind == MTEST_REAL || (each != 2 && each != 1)))
        return;
    basic.extent = (size_t)bytes;
    basic.alignment = basic.part[0].size = basic.part[1].size = basic.part[1].offset = (size_t)each;
    table[table_size++] = basic;
}

static void fill_table(void)
{
    const MTestBasic fortran[] = {
        FORTRAN(MPI_INTEGER, MTEST_FORTRAN_INTEGER, MTEST_SIGNED, 1),
        FORTRAN(MPI_REAL, MTEST_FLOATING, MTEST_REAL, 1),
        FORTRAN(MPI_DOUBLE_PRECISION, MTEST_FLOATING, MTEST_REAL, 1),
        FORTRAN(MPI_COMPLEX, MTEST_COMPLEX, MTEST_REAL, 2),
        FORTRAN(MPI_LOGICAL, MTEST_LOGICAL, MTEST_UNSIGNED, 1),
        FORTRAN(MPI_CHARACTER, MTEST_CHARACTER, MTEST_UNSIGNED, 1),
        FORTRAN(MPI_2INTEGER, MTEST_PAIR, MTEST_SIGNED, 2),
        FORTRAN(MPI_2REAL, MTEST_PAIR, MTEST_REAL, 2),
        FORTRAN(MPI_2DOUBLE_PRECISION, MTEST_PAIR, MTEST_REAL, 2),
#ifdef MPI_DOUBLE_COMPLEX
        FORTRAN(MPI_DOUBLE_COMPLEX, MTEST_COMPLEX, MTEST_REAL, 2),
#endif
#if defined MPI_INTEGER1 && defined MPI_INTEGER2 && defined MPI_INTEGER4 && defined MPI_INTEGER8
        FORTRAN(MPI_INTEGER1, MTEST_FORTRAN_INTEGER, MTEST_SIGNED, 1),
        FORTRAN(MPI_INTEGER2, MTEST_FORTRAN_INTEGER, MTEST_SIGNED, 1),
        FORTRAN(MPI_INTEGER4, MTEST_FORTRAN_INTEGER, MTEST_SIGNED, 1),
        FORTRAN(MPI_INTEGER8, MTEST_FORTRAN_INTEGER, MTEST_SIGNED, 1),
#endif
#if defined MPI_REAL4 && defined MPI_REAL8
        FORTRAN(MPI_REAL4, MTEST_FLOATING, MTEST_REAL, 1),
        FORTRAN(MPI_REAL8, MTEST_FLOATING, MTEST_REAL, 1),
#endif
#if defined MPI_COMPLEX8 && defined MPI_COMPLEX16
        FORTRAN(MPI_COMPLEX8, MTEST_COMPLEX, MTEST_REAL, 2),
        FORTRAN(MPI_COMPLEX16, MTEST_COMPLEX, MTEST_REAL, 2),
#endif
    };
    add_c_types();
    for (size_t i = 0; i < MTEST_COUNT(fortran); i++)
        add_fortran_type(fortran[i]);
}

const MTestBasic *MTest_BasicAt(size_t index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    return index < table_size ? &table[index] : NULL;
}

const MTestBasic *MTest_Basic(MPI_Datatype handle)
{
    const MTestBasic *basic;
    for (size_t i = 0; (basic = MTest_BasicAt(i)) && basic->handle != handle; i++)
        continue;
    return basic;
}
