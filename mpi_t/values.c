/* The values of variables, in each datatype that the tool interface may use. */
#include "tools.h"

#define EACH_TYPE(X)                                                                               \
    X(MPI_INT, int)                                                                                \
    X(MPI_INT32_T, int32_t)                                                                        \
    X(MPI_INT64_T, int64_t)                                                                        \
    X(MPI_UNSIGNED, unsigned)                                                                      \
    X(MPI_UNSIGNED_LONG, unsigned long)                                                            \
    X(MPI_UNSIGNED_LONG_LONG, unsigned long long)                                                  \
    X(MPI_UINT32_T, uint32_t)                                                                      \
    X(MPI_UINT64_T, uint64_t)                                                                      \
    X(MPI_COUNT, MPI_Count)                                                                        \
    X(MPI_CHAR, char)                                                                              \
    X(MPI_DOUBLE, double)

ValueType value_type(int number)
{
#define ROW(handle, c_type) {handle, #handle, sizeof(c_type)},
    const ValueType types[VALUE_TYPES] = {EACH_TYPE(ROW)};
    return types[number];
}

int type_number(MPI_Datatype type)
{
    for (int i = 0; i < VALUE_TYPES; i++)
        if (value_type(i).type == type)
            return i;
    return -1;
}

long double load_value(MPI_Datatype type, const void *values, int at)
{
#define LOAD(handle, c_type)                                                                       \
    if (type == (handle))                                                                          \
        return ((const c_type *)values)[at];
    EACH_TYPE(LOAD)
    abort();
}

void store_value(MPI_Datatype type, void *values, int at, long double value)
{
#define STORE(handle, c_type)                                                                      \
    if (type == (handle))                                                                          \
        ((c_type *)values)[at] = (c_type)value;
    EACH_TYPE(STORE)
}
