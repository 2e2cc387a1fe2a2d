/* Checks that several tests of start-up make. */
#include "support.h"

void check_flag(const char *file, int line, const char *name, int (*function)(int *), bool expected,
                const char *rule)
{
    int flag = expected ? 0 : UNSET;
    mtest_call(file, line, name, function(&flag));
    mtest_check_int(file, line, name, !!flag, expected, rule);
}

void check_states(bool initialized, bool finalized)
{
    /* Asking changes nothing. */
    for (int round = 0; round < 3; round++) {
        CHECK_FLAG(MPI_Initialized, initialized,
                   "MPI-5.0 11.2.3: MPI_Initialized is true from MPI_Init on, for good");
        CHECK_FLAG(MPI_Finalized, finalized,
                   "MPI-5.0 11.2.3: MPI_Finalized is true once MPI_Finalize has completed");
    }
}

bool check_terminated(const char *text, int capacity, const char *rule)
{
    const char *end = memchr(text, '\0', (size_t)capacity);
    /* Poison inside the string means that the terminator is not where the text ends. */
    if (end && !memchr(text, MTEST_POISON, (size_t)(end - text)))
        return true;
    MTEST_FAIL(rule, "expected a null character after the text, got none");
    return false;
}

void check_string_length(const char *text, int length, int capacity, const char *rule)
{
    if (check_terminated(text, capacity, rule))
        MTEST_CHECK_INT(length, (int)strlen(text), rule);
}

void check_ring(MPI_Comm comm, int size, int tag, const char *rule)
{
    int rank = UNSET, ranks = UNSET;
    MTEST_CALL(MPI_Comm_rank(comm, &rank));
    MTEST_CALL(MPI_Comm_size(comm, &ranks));
    int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
    void *out = MTest_Buffer(size, 0), *in = MTest_Buffer(size, 0);

    MTest_Fill(out, size, rank, tag);
    MTEST_CALL(MPI_Sendrecv(out, size, MPI_BYTE, next, tag, in, size, MPI_BYTE, previous, tag, comm,
                            MPI_STATUS_IGNORE));
    MTEST_CHECK_FILLED(in, size, previous, tag, rule);
    MTEST_FREE_BUFFER(in, rule);
    MTEST_FREE_BUFFER(out, rule);
}

bool info_value(MPI_Info info, const char *key, char value[MPI_MAX_INFO_VAL + 1])
{
    int capacity = MPI_MAX_INFO_VAL + 1, found = UNSET;
    MTest_Poison(value, capacity);
#ifdef HAVE_MPI_INFO_GET_STRING
    int length = capacity;
    MTEST_CALL(MPI_Info_get_string(info, key, &length, value, &found));
#else
    MTEST_CALL(MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &found));
#endif
    if (found && check_terminated(value, capacity, "MPI-5.0 10: an info value is a string"))
        return true;
    value[0] = '\0';
    return false;
}
