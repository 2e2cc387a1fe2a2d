/* Threads make keys at once, and use keys of their own on one object at once. */
#include "calls.h"
#include "mtest_thread.h"

#include <stdatomic.h>

static const char rule[] = "MPI-5.0 11.6: calls of several threads act as if made in some order";

/* Enough rounds for threads to meet even when they share a core. */
enum { THREADS = 3, KEYS_EACH = 8, ROUNDS = 4000 };

static const Calls *calls;
static Handle object;
static int keys[THREADS][KEYS_EACH];
static atomic_bool failed;

static void create_keys(int thread)
{
    for (int i = 0; i < KEYS_EACH; i++)
        MTEST_CALL(calls->create_key(NULL_COPY_FN, NULL_DELETE_FN, &keys[thread][i], NULL));
}

static void free_keys(int thread)
{
    for (int i = 0; i < KEYS_EACH; i++)
        MTEST_CALL(calls->free_key(&keys[thread][i]));
}

static void replace_keys(int thread)
{
    for (int round = 0; round < ROUNDS; round++) {
        free_keys(thread);
        create_keys(thread);
    }
}

static bool holds(int key, const void *expected)
{
    void *value = NULL;
    int found = !expected;
    MTEST_CALL(calls->get(object, key, &value, &found));
    return MTEST_CHECK_PTR(found ? value : NULL, expected, rule);
}

/* The value of an attribute is the address of its key. */
static void use_keys(int thread)
{
    int *own = keys[thread];
    for (int round = 0; round < ROUNDS && !failed; round++) {
        for (int i = 0; i < KEYS_EACH; i++)
            MTEST_CALL(calls->set(object, own[i], &own[i]));
        for (int i = 0; i < KEYS_EACH; i++)
            if (!holds(own[i], &own[i]) || calls->delete (object, own[i]) != MPI_SUCCESS ||
                !holds(own[i], NULL))
                failed = true;
    }
}

static void check(void (*work)(int thread))
{
    failed = false;
    for (int thread = 0; thread < THREADS; thread++)
        create_keys(thread);
    MTest_InThreads(THREADS, work);
    MTEST_CHECK(!failed, rule);
    for (int i = 0; i < THREADS * KEYS_EACH; i++)
        for (int j = 0; j < i; j++)
            MTEST_CHECK(keys[i / KEYS_EACH][i % KEYS_EACH] != keys[j / KEYS_EACH][j % KEYS_EACH],
                        rule);
    for (int thread = 0; thread < THREADS; thread++)
        free_keys(thread);
}

int main(int argc, char **argv)
{
    const char *const names[CLASS_COUNT] = {
        [COMM] = "communicator", [WINDOW] = "window", [DATATYPE] = "datatype"};
    const Calls *const all_calls[CLASS_COUNT] = {
        [COMM] = &comm_calls[CURRENT], [WINDOW] = &win_calls, [DATATYPE] = &type_calls};
    Handle objects[CLASS_COUNT] = {
        [COMM] = {.class = COMM}, [WINDOW] = {.class = WINDOW}, [DATATYPE] = {.class = DATATYPE}};
    int provided;
    void *base;
    MTest_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (provided < MPI_THREAD_MULTIPLE) {
        MTest_Skip("needs MPI_THREAD_MULTIPLE");
        return MTest_Done();
    }
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &objects[COMM].comm));
    MTEST_CALL(MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &objects[WINDOW].win));
    MTEST_CALL(MPI_Type_contiguous(2, MPI_INT, &objects[DATATYPE].type));
    for (int i = 0; i < 2 * CLASS_COUNT; i++) {
        calls = all_calls[i % CLASS_COUNT];
        object = objects[i % CLASS_COUNT];
        if (MTest_Case("%s: %s", i < CLASS_COUNT ? "keys" : "attributes", names[i % CLASS_COUNT]))
            check(i < CLASS_COUNT ? replace_keys : use_keys);
    }
    MTest_Case("freeing the objects");
    MTEST_CALL(MPI_Type_free(&objects[DATATYPE].type));
    MTEST_CALL(MPI_Win_free(&objects[WINDOW].win));
    MTEST_CALL(MPI_Comm_free(&objects[COMM].comm));
    return MTest_Done();
}
