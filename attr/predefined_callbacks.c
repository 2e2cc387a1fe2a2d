/* The predefined callbacks, called directly. Nothing else shows what the copy callbacks of windows
 * do, since no call duplicates a window. */
#include "mpitest.h"

#include <stdint.h>

/* The MPI-1 callbacks are deprecated, and still part of the standard. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static const char rule[] =
    "MPI-5.0 7.7.2 to 7.7.4: a predefined callback succeeds, and only the dup callback copies";

/* The standard ABI, like some libraries, has small numbers stand for these functions. */
static bool callable(uintptr_t address)
{
    if (address < 4096)
        MTest_Skip("the callback is a constant, not a function");
    return address >= 4096;
}

/* `MPI_X` is the prefix of the callbacks. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define DEFINE_CHECKS(name, Type, Copy, Delete, MPI_X, create_keyval, free_keyval)                 \
    static void name##_copy(Copy *copy, Type object, int key, bool copies)                         \
    {                                                                                              \
        int payload = 0, state = 0, flag = !copies;                                                \
        void *out = NULL;                                                                          \
        if (!callable((uintptr_t)copy))                                                            \
            return;                                                                                \
        MTEST_CHECK_INT(copy(object, key, &state, &payload, &out, &flag), MPI_SUCCESS, rule);      \
        if (MTEST_CHECK_INT(flag, copies, rule) && copies)                                         \
            MTEST_CHECK_PTR(out, &payload, rule);                                                  \
    }                                                                                              \
    static void name##_cases(Type object)                                                          \
    {                                                                                              \
        Delete *delete_fn = MPI_X##_NULL_DELETE_FN;                                                \
        int key, payload = 0;                                                                      \
        MTEST_CALL(create_keyval(MPI_X##_DUP_FN, delete_fn, &key, NULL));                          \
        if (MTest_Case(#MPI_X "_DUP_FN"))                                                          \
            name##_copy(MPI_X##_DUP_FN, object, key, true);                                        \
        if (MTest_Case(#MPI_X "_NULL_COPY_FN"))                                                    \
            name##_copy(MPI_X##_NULL_COPY_FN, object, key, false);                                 \
        if (MTest_Case(#MPI_X "_NULL_DELETE_FN") && callable((uintptr_t)delete_fn))                \
            MTEST_CHECK_INT(delete_fn(object, key, &payload, NULL), MPI_SUCCESS, rule);            \
        MTEST_CALL(free_keyval(&key));                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_CHECKS(comm, MPI_Comm, MPI_Comm_copy_attr_function, MPI_Comm_delete_attr_function, MPI_COMM,
              MPI_Comm_create_keyval, MPI_Comm_free_keyval)
#if !MTEST_STANDARD_ABI
DEFINE_CHECKS(old, MPI_Comm, MPI_Copy_function, MPI_Delete_function, MPI, MPI_Keyval_create,
              MPI_Keyval_free)
#endif
DEFINE_CHECKS(type, MPI_Datatype, MPI_Type_copy_attr_function, MPI_Type_delete_attr_function,
              MPI_TYPE, MPI_Type_create_keyval, MPI_Type_free_keyval)
DEFINE_CHECKS(win, MPI_Win, MPI_Win_copy_attr_function, MPI_Win_delete_attr_function, MPI_WIN,
              MPI_Win_create_keyval, MPI_Win_free_keyval)

int main(int argc, char **argv)
{
    MPI_Win win;
    void *base;
    MTest_Init(&argc, &argv);
    MTEST_CALL(MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win));
    comm_cases(MPI_COMM_WORLD);
#if !MTEST_STANDARD_ABI
    old_cases(MPI_COMM_WORLD);
#endif
    type_cases(MPI_INT);
    win_cases(win);
    MTEST_CALL(MPI_Win_free(&win));
    return MTest_Done();
}
