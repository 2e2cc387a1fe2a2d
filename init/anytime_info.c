/* Since MPI 4.0, info objects can be made, used and freed at every stage. */
#include "support.h"

#if defined HAVE_MPI_INFO_GET_STRING && defined HAVE_MPI_INFO_CREATE_ENV && MPI_VERSION >= 4
static const char rule[] = "MPI-5.0 11.4.1: the info calls are always available";

static const struct {
    const char *key, *value;
} pairs[] = {{"colour", "green"}, {"k", "a longer value"}, {"shape", "7"}};
enum { PAIRS = MTEST_COUNT(pairs) };

static MPI_Info filled_info(void)
{
    MPI_Info info = MPI_INFO_NULL;
    MTEST_CALL(MPI_Info_create(&info));
    MTEST_CALL(MPI_Info_set(info, pairs[0].key, "to be replaced"));
    for (int i = 0; i < PAIRS; i++)
        MTEST_CALL(MPI_Info_set(info, pairs[i].key, pairs[i].value));
    return info;
}

static void free_info(MPI_Info *info)
{
    MTEST_CALL(MPI_Info_free(info));
    MTEST_CHECK(*info == MPI_INFO_NULL, rule);
}

static int times_listed(MPI_Info info, int keys, const char *wanted)
{
    int times = 0;
    for (int i = 0; i < keys; i++) {
        char key[MPI_MAX_INFO_KEY + 1];
        MTest_Poison(key, sizeof key);
        MTEST_CALL(MPI_Info_get_nthkey(info, i, key));
        times += check_terminated(key, sizeof key, rule) && strcmp(key, wanted) == 0;
    }
    return times;
}

/* The object holds the pairs from number `first` on, and no others. */
static void check_pairs(MPI_Info info, int first)
{
    int keys = UNSET;
    MTEST_CALL(MPI_Info_get_nkeys(info, &keys));
    if (!MTEST_CHECK_INT(keys, PAIRS - first, rule))
        return;
    for (int i = 0; i < PAIRS; i++) {
        char value[32];
        int present = i >= first, found = !present, length = sizeof value;
        MTest_Poison(value, sizeof value);
        MTEST_CALL(MPI_Info_get_string(info, pairs[i].key, &length, value, &found));
        MTEST_CHECK_INT(times_listed(info, keys, pairs[i].key), present, rule);
        if (MTEST_CHECK_INT(!!found, present, rule) && found) {
            size_t size = strlen(pairs[i].value) + 1;
            MTEST_CHECK_BYTES(value, pairs[i].value, size, rule);
            MTEST_CHECK_INT(length, (int)size, rule);
        }
    }
}

static void check_same_order(MPI_Info info, MPI_Info copy)
{
    for (int i = 0; i < PAIRS; i++) {
        char key[MPI_MAX_INFO_KEY + 1] = "", copied[MPI_MAX_INFO_KEY + 1] = "";
        MTEST_CALL(MPI_Info_get_nthkey(info, i, key));
        MTEST_CALL(MPI_Info_get_nthkey(copy, i, copied));
        MTEST_CHECK_STR(copied, key, "MPI-5.0 10: a duplicate has its keys in the same order");
    }
}

static void check_life_cycle(Stage stage)
{
    MPI_Info info = filled_info(), copy = MPI_INFO_NULL;
    (void)stage;
    check_pairs(info, 0);
    MTEST_CALL(MPI_Info_dup(info, &copy));
    check_same_order(info, copy);
    MTEST_CALL(MPI_Info_delete(info, pairs[0].key));
    check_pairs(info, 1);
    free_info(&info);
    check_pairs(copy, 0);
    free_info(&copy);
}

enum { SLOTS = 24, OBJECTS = 2, HISTORY = 200 };

/* For each key, the length of its value; 0 if it has none. */
typedef struct {
    MPI_Info info;
    int lengths[SLOTS];
} Model;

/* Keys are prefixes of each other or differ only in case, and the last is long. */
static void spell_key(char key[MPI_MAX_INFO_KEY + 1], int slot)
{
    size_t length = slot == SLOTS - 1 ? MPI_MAX_INFO_KEY - 1 : 1 + (size_t)slot / 2;
    memset(key, slot % 2 ? 'K' : 'k', length);
    key[length] = '\0';
}

static void spell_value(char value[MPI_MAX_INFO_VAL + 1], int slot, int length)
{
    for (int i = 0; i < length; i++)
        value[i] = (char)('a' + (i + slot + length) % 26);
    value[length] = '\0';
}

/* With a buffer of `room` bytes, which may be none or too few. */
static void check_slot(const Model *model, int slot, int room)
{
    char key[MPI_MAX_INFO_KEY + 1], expected[MPI_MAX_INFO_VAL + 1], *value = MTest_Buffer(room, 0);
    int length = model->lengths[slot], needed = room, found = !length, keys = UNSET, present = 0;
    spell_key(key, slot);
    spell_value(expected, slot, length);
    MTEST_CALL(MPI_Info_get_string(model->info, key, &needed, value, &found));
    MTEST_CHECK_INT(!!found, length > 0, rule);
    if (length > 0)
        MTEST_CHECK_INT(needed, length + 1, rule);
    if (length > 0 && room > 0) {
        expected[room - 1 < length ? room - 1 : length] = '\0';
        MTEST_CHECK_BYTES(value, expected, strlen(expected) + 1, rule);
    } else {
        MTEST_CHECK_POISON(value, room, rule);
    }
    MTEST_FREE_BUFFER(value, rule);
    for (int i = 0; i < SLOTS; i++)
        present += model->lengths[i] > 0;
    MTEST_CALL(MPI_Info_get_nkeys(model->info, &keys));
    if (MTEST_CHECK_INT(keys, present, rule))
        MTEST_CHECK_INT(times_listed(model->info, keys, key), length > 0, rule);
}

static void change(Model *model, int slot, MTestRandom *random)
{
    char key[MPI_MAX_INFO_KEY + 1], value[MPI_MAX_INFO_VAL + 1];
    int *length = &model->lengths[slot], odds = MTest_RandomInt(random, 0, 9);
    spell_key(key, slot);
    if (*length > 0 && odds < 4) {
        MTEST_CALL(MPI_Info_delete(model->info, key));
        *length = 0;
        return;
    }
    *length = odds == 9 ? MPI_MAX_INFO_VAL - 1 : MTest_RandomInt(random, 1, 40);
    spell_value(value, slot, *length);
    MTEST_CALL(MPI_Info_set(model->info, key, value));
}

static void check_history(Stage stage)
{
    const int rooms[] = {0, 1, 8, 41, MPI_MAX_INFO_VAL + 1};
    MTestRandom random = MTest_Random(stage);
    Model models[OBJECTS] = {0};
    for (int i = 0; i < OBJECTS; i++)
        MTEST_CALL(MPI_Info_create(&models[i].info));
    for (int step = 0; step < HISTORY; step++) {
        int own = MTest_RandomInt(&random, 0, OBJECTS - 1),
            slot = MTest_RandomInt(&random, 0, SLOTS - 1);
        Model *other = &models[(own + 1) % OBJECTS];
        MTest_Detail("seed %ju, step %d", (uintmax_t)MTest_Seed(), step);
        change(&models[own], slot, &random);
        if (step % 40 == 0) {
            free_info(&other->info);
            *other = models[own];
            MTEST_CALL(MPI_Info_dup(models[own].info, &other->info));
        }
        for (int i = 0; i < OBJECTS * SLOTS; i++)
            if (i % SLOTS == slot || step % 10 == 0)
                check_slot(&models[i / SLOTS], i % SLOTS,
                           rooms[MTest_RandomInt(&random, 0, MTEST_COUNT(rooms) - 1)]);
    }
    for (int i = 0; i < OBJECTS; i++)
        free_info(&models[i].info);
}

#ifdef HAVE_MPI_COMM_C2F /* not in the standard ABI */
static void check_conversion(Stage stage)
{
    MPI_Info info = filled_info();
    (void)stage;
    MTEST_CHECK(MPI_Info_f2c(MPI_Info_c2f(info)) == info, rule);
    MTEST_CHECK(MPI_Info_f2c(MPI_Info_c2f(MPI_INFO_NULL)) == MPI_INFO_NULL, rule);
    free_info(&info);
}
#endif

static void check_create_env(Stage stage)
{
    char value[MPI_MAX_INFO_VAL + 1];
    MPI_Info info = MPI_INFO_NULL;
    (void)stage;
    MTEST_CALL(MPI_Info_create_env(0, NULL, &info));
    if (!MTEST_CHECK(info != MPI_INFO_NULL && info != MPI_INFO_ENV, rule))
        return;
    MTEST_CHECK(!info_value(info, pairs[0].key, value), rule);
    MTEST_CALL(MPI_Info_set(info, pairs[0].key, pairs[0].value));
    info_value(info, pairs[0].key, value);
    MTEST_CHECK_STR(value, pairs[0].value, rule);
    free_info(&info);
}

/* Neither MPI_Init nor MPI_Finalize resets the objects that exist. */
static void check_survivor(Stage stage)
{
    static MPI_Info survivors[AFTER_FINALIZE + 1];
    static int count;
    check_life_cycle(stage);
    survivors[count++] = filled_info();
    for (int i = 0; i < count; i++) {
        check_pairs(survivors[i], 0);
        if (stage == AFTER_FINALIZE)
            free_info(&survivors[i]);
    }
}

int main(int argc, char **argv)
{
    static const StageCheck checks[] = {
        {"life cycle", check_life_cycle, CONCURRENT},
        {"random history", check_history, MAIN_THREAD_ONLY},
#ifdef HAVE_MPI_COMM_C2F
        {"handle conversion", check_conversion, CONCURRENT},
#endif
        {"MPI_Info_create_env", check_create_env, CONCURRENT},
        {"object of an earlier stage", check_survivor, MAIN_THREAD_ONLY},
    };
    return run_at_every_stage(argc, argv, checks, MTEST_COUNT(checks));
}
#else
int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    MTest_Missing("MPI_Info_create_env or MPI_Info_get_string before MPI_Init", 4, 0);
    return MTest_Done();
}
#endif
