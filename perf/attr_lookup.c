/* The cost of attributes as their number grows. Either end of them may be the slow one, by how
 * the library keeps its list. Sizes count keys. */
#include "support.h"

static const char rule[] = "MPI-5.0 7.7.1: a lookup gives the value stored under its key";

/* An attribute can be deleted only once, so that is timed on several objects together. */
enum { OBJECTS = 8, MOST_KEYS = 1024, MOST_DUPLICATES = 50 };

typedef enum { COMMUNICATOR, WINDOW, DATATYPE, KINDS } Kind;
typedef enum { FIRST, LAST, ABSENT, PREDEFINED, CHOICES } Choice;

typedef struct {
    MPI_Comm comm;
    MPI_Win win;
    MPI_Datatype type;
} Object;

typedef struct {
    Kind kind;
    Choice choice;
    int count, oldest;
    int *keys; /* the address of each is its value; number `count` is never set */
    Object objects[OBJECTS], duplicates[MOST_DUPLICATES];
    int found;
    void *value;
} Store;

/* In a timed loop, so without a function call of our own around the library's. */
#define ON(store, object, action, ...)                                                             \
    ((store)->kind == COMMUNICATOR ? MPI_Comm_##action((object).comm, __VA_ARGS__)                 \
     : (store)->kind == WINDOW     ? MPI_Win_##action((object).win, __VA_ARGS__)                   \
                                   : MPI_Type_##action((object).type, __VA_ARGS__))

static void duplicate(const Store *store, Object from, Object *to)
{
    MTEST_CALL(store->kind == COMMUNICATOR ? MPI_Comm_dup(from.comm, &to->comm)
                                           : MPI_Type_dup(from.type, &to->type));
}

static void release(const Store *store, Object *object)
{
    MTEST_CALL(store->kind == COMMUNICATOR ? MPI_Comm_free(&object->comm)
               : store->kind == WINDOW     ? MPI_Win_free(&object->win)
                                           : MPI_Type_free(&object->type));
}

static int *chosen_key(Store *store)
{
    return &store->keys[store->choice == FIRST  ? store->oldest
                        : store->choice == LAST ? store->count - 1
                                                : store->count];
}

static void check_value(const Store *store, Object object, int key, const void *expected)
{
    void *value = NULL;
    int found = 0;
    MTEST_CALL(ON(store, object, get_attr, key, &value, &found));
    if (MTEST_CHECK(found, rule))
        MTEST_CHECK_PTR(value, expected, rule);
}

static void prepare_get(const MTestSample *sample)
{
    Store *store = sample->context;
    store->found = 0;
    store->value = NULL;
}

static void get(const MTestSample *sample)
{
    Store *store = sample->context;
    int predefined = store->kind == WINDOW ? MPI_WIN_DISP_UNIT : MPI_TAG_UB;
    int key = store->choice == PREDEFINED ? predefined : *chosen_key(store), codes = MPI_SUCCESS;
    for (int i = 0; i < sample->count; i++) {
        int found = store->choice == ABSENT;
        codes |= ON(store, store->objects[0], get_attr, key, &store->value, &found);
        store->found += found != 0;
    }
    MTEST_CALL(codes);
}

static void verify_get(const MTestSample *sample)
{
    Store *store = sample->context;
    MTEST_CHECK_INT(store->found, store->choice == ABSENT ? 0 : sample->done, rule);
    if (store->choice == FIRST || store->choice == LAST)
        MTEST_CHECK_PTR(store->value, chosen_key(store), rule);
    if (store->choice != PREDEFINED)
        return;
    int value = store->value ? *(int *)store->value : -1;
    if (store->kind == WINDOW)
        MTEST_CHECK_INT(value, 1, "MPI-5.0 12.2.6: a window knows its unit");
    else
        MTEST_CHECK(value >= 32767, "MPI-5.0 9.1.2: the tag bound is 32767 or more");
}

static void overwrite(const MTestSample *sample)
{
    Store *store = sample->context;
    int key = *chosen_key(store), codes = MPI_SUCCESS;
    store->value = store->value ? NULL : store;
    for (int i = 0; i < sample->count; i++)
        codes |= ON(store, store->objects[0], set_attr, key, store->value);
    MTEST_CALL(codes);
}

static void verify_overwrite(const MTestSample *sample)
{
    Store *store = sample->context;
    check_value(store, store->objects[0], *chosen_key(store), store->value);
}

/* Setting the key again makes it the last, and the next one the first. */
static void delete_and_add(const MTestSample *sample)
{
    Store *store = sample->context;
    int codes = MPI_SUCCESS;
    for (int i = 0; i < sample->count; i++) {
        int *key = chosen_key(store);
        MTest_PhaseStart(sample->phases, "delete");
        for (int o = 0; o < OBJECTS; o++)
            codes |= ON(store, store->objects[o], delete_attr, *key);
        MTest_PhaseStop(sample->phases, "delete");
        if (i == 0)
            codes |= ON(store, store->objects[0], get_attr, *key, &store->value, &store->found);
        MTest_PhaseStart(sample->phases, "set while absent");
        for (int o = 0; o < OBJECTS; o++)
            codes |= ON(store, store->objects[o], set_attr, *key, key);
        MTest_PhaseStop(sample->phases, "set while absent");
        store->oldest = (store->oldest + 1) % store->count;
    }
    MTEST_CALL(codes);
}

static void verify_delete(const MTestSample *sample)
{
    Store *store = sample->context;
    int newest = store->choice == LAST ? 0 : store->oldest;
    const int *key = &store->keys[(newest + store->count - 1) % store->count];
    MTEST_CHECK(!store->found, "MPI-5.0 7.7.1: a deleted attribute is not found");
    for (int o = 0; o < OBJECTS; o++)
        check_value(store, store->objects[o], *key, key);
}

static void duplicate_object(const MTestSample *sample)
{
    Store *store = sample->context;
    for (int i = 0; i < sample->count; i++)
        duplicate(store, store->objects[0], &store->duplicates[i]);
}

static void verify_duplicates(const MTestSample *sample)
{
    Store *store = sample->context;
    for (int i = 0; i < sample->done; i++) {
        for (int k = 0; k < store->count; k += 1 + store->count / 8)
            check_value(store, store->duplicates[i], store->keys[k], &store->keys[k]);
        release(store, &store->duplicates[i]);
    }
}

/* Made once, since a library may order attributes by key, and reuses freed keys in any order. */
static int all_keys[KINDS][MOST_KEYS + 1];

static void make_keys(void)
{
    for (int k = 0; k <= MOST_KEYS; k++)
        MTEST_CALL(MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN,
                                          &all_keys[COMMUNICATOR][k], NULL));
    for (int k = 0; k <= MOST_KEYS; k++)
        MTEST_CALL(MPI_Win_create_keyval(MPI_WIN_DUP_FN, MPI_WIN_NULL_DELETE_FN,
                                         &all_keys[WINDOW][k], NULL));
    for (int k = 0; k <= MOST_KEYS; k++)
        MTEST_CALL(MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN,
                                          &all_keys[DATATYPE][k], NULL));
}

static void free_keys(void)
{
    for (int k = 0; k <= MOST_KEYS; k++) {
        MTEST_CALL(MPI_Comm_free_keyval(&all_keys[COMMUNICATOR][k]));
        MTEST_CALL(MPI_Win_free_keyval(&all_keys[WINDOW][k]));
        MTEST_CALL(MPI_Type_free_keyval(&all_keys[DATATYPE][k]));
    }
}

static void fill(Store *store, int objects)
{
    for (Object *object = store->objects; object < store->objects + objects; object++) {
        void *base;
        if (store->kind == WINDOW)
            MTEST_CALL(MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_SELF, &base, &object->win));
        else if (store->choice == PREDEFINED)
            object->comm = MPI_COMM_WORLD;
        else
            duplicate(store, (Object){.comm = MPI_COMM_SELF, .type = MPI_INT}, object);
        for (int *key = store->keys; key < store->keys + store->count; key++)
            MTEST_CALL(ON(store, *object, set_attr, *key, key));
    }
}

static void empty(Store *store, int objects)
{
    bool world = store->kind == COMMUNICATOR && store->choice == PREDEFINED;
    for (int k = 0; k < store->count && world; k++)
        MTEST_CALL(MPI_Comm_delete_attr(MPI_COMM_WORLD, store->keys[k]));
    for (int o = 0; o < objects && !world; o++)
        release(store, &store->objects[o]);
}

static void measure(MTestBenchmark benchmark, Kind kind, Choice choice)
{
    int objects = benchmark.operations ? benchmark.operations : 1;
    for (int i = 0; MTest_BenchSize(i, "1,16,128,1024", &benchmark.size); i++) {
        Store store = {
            .kind = kind, .choice = choice, .count = benchmark.size, .keys = all_keys[kind]};
        if (store.count < 1 || store.count > MOST_KEYS)
            continue;
        benchmark.context = &store;
        benchmark.unit = "keys";
        benchmark.count_cycles = !benchmark.parts[0];
        fill(&store, objects);
        MTest_Measure(&benchmark);
        empty(&store, objects);
    }
}

int main(int argc, char **argv)
{
    static const char *const kinds[KINDS] = {"communicator", "window", "datatype"};
    static const char *const choices[CHOICES] = {"first", "last", "absent", "predefined"};
    static const MTestBenchmark getting = {prepare_get, get, .verify = verify_get};
    static const MTestBenchmark setting = {NULL, overwrite, .verify = verify_overwrite};
    static const MTestBenchmark deleting = {NULL, delete_and_add, verify_delete,
                                            .operations = OBJECTS,
                                            .parts = {"delete", "set while absent"}};
    static const MTestBenchmark duplicating = {NULL, duplicate_object, verify_duplicates,
                                               .most = MOST_DUPLICATES};
    MTest_BenchInit(&argc, &argv);
    make_keys();
    for (Kind kind = 0; kind < KINDS; kind++) {
        /* Datatypes have no predefined key, and windows cannot be duplicated. */
        for (Choice key = 0; key < (kind == DATATYPE ? PREDEFINED : CHOICES); key++)
            if (MTest_BenchCase("get, %s: %s key", kinds[kind], choices[key]))
                measure(getting, kind, key);
        for (Choice key = FIRST; key <= LAST; key++)
            if (MTest_BenchCase("set, %s: %s key", kinds[kind], choices[key]))
                measure(setting, kind, key);
        for (Choice key = FIRST; key <= LAST; key++)
            if (MTest_BenchCase("delete and set, %s: %s key", kinds[kind], choices[key]))
                measure(deleting, kind, key);
        if (kind != WINDOW && MTest_BenchCase("duplicate: %s", kinds[kind]))
            measure(duplicating, kind, FIRST);
    }
    free_keys();
    return MTest_Done();
}
