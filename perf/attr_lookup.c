/* The cost of looking up an attribute of a communicator that has 1 or 20 of them. */
#include "sampling.h"

static const char rule[] = "MPI-5.0 7.7.2: a lookup gives the value stored under its key";

enum { MAX_KEYS = 20, LOOKUPS = 2000 };

typedef struct {
    int key;
    void *value;
} Attribute;

static void sample(int round, double seconds[MAX_PHASES], void *context)
{
    static struct {
        void *value;
        int found, code;
    } results[LOOKUPS];
    const Attribute *wanted = context;
    memset(results, 0, sizeof results);

    double start = perf_now();
    for (int i = 0; i < LOOKUPS; i++)
        results[i].code =
            MPI_Comm_get_attr(MPI_COMM_WORLD, wanted->key, &results[i].value, &results[i].found);
    seconds[0] = perf_now() - start;

    MTest_Detail("sample %d", round);
    for (int i = 0; i < LOOKUPS; i++) {
        MTEST_CALL(results[i].code);
        if (MTEST_CHECK(results[i].found, rule))
            MTEST_CHECK_PTR(results[i].value, wanted->value, rule);
    }
}

static void measure(const char *name, int count, int wanted)
{
    Attribute attributes[MAX_KEYS];
    for (Attribute *a = attributes; a < attributes + count; a++) {
        a->value = a;
        MTEST_CALL(
            MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &a->key, NULL));
        MTEST_CALL(MPI_Comm_set_attr(MPI_COMM_WORLD, a->key, a->value));
    }
    perf_measure(&(Benchmark){{name}, LOOKUPS, sample, &attributes[wanted]});
    for (Attribute *a = attributes; a < attributes + count; a++) {
        MTEST_CALL(MPI_Comm_delete_attr(MPI_COMM_WORLD, a->key));
        MTEST_CALL(MPI_Comm_free_keyval(&a->key));
    }
}

int main(int argc, char **argv)
{
    /* Either end may be the slow one, by how the library keeps its list. */
    static const struct {
        const char *name;
        int count, wanted;
    } cases[] = {{"only key", 1, 0},
                 {"first of 20 keys", MAX_KEYS, 0},
                 {"last of 20 keys", MAX_KEYS, MAX_KEYS - 1}};
    MTest_Init(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(cases); i++)
        if (MTest_Case("%s", cases[i].name))
            measure(cases[i].name, cases[i].count, cases[i].wanted);
    return MTest_Done();
}
