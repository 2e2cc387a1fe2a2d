/* The rules of info objects one by one: lengths, truncation, odd strings, order and large sizes. */
#include "model.h"

static void limits(Model *model)
{
    const int null = MTest_Claims(5, 0);
    (void)model;
    MTEST_CHECK_RANGE(MPI_MAX_INFO_KEY, 32 + null, 255 + null,
                      "MPI-5.0 10: keys may have at least 32 and at most 255 characters");
}

static void empty(Model *model)
{
    check_all(model);
    check_key(model, "absent");
    Model copy = duplicate(model);
    check_all(&copy);
    set(&copy, "only", "in the copy");
    check_all(model);
    delete_key(&copy, "only");
    check_key(&copy, "only");
    check_all(&copy);
    destroy(&copy);
}

/* Each key is a prefix of the next. */
static void key_lengths(Model *model)
{
    char key[LONGEST_KEY + 1], value[16];
    for (int length = 1; length <= LONGEST_KEY; length++) {
        MTest_Detail("length %d", length);
        check_key(model, spell(key, length, 0));
        snprintf(value, sizeof value, "v%d", length);
        set(model, key, value);
    }
    Model copy = duplicate(model);
    check_all(&copy);
    destroy(&copy);
    for (int length = 1; length <= LONGEST_KEY; length += 2) {
        delete_key(model, spell(key, length, 0));
        check_key(model, key);
    }
}

/* Up, so that each value outgrows the old one's memory, and down, so that its tail is there. */
static void value_lengths(Model *model)
{
    char value[LONGEST_VALUE + 1];
    for (int step = 1; step < 2 * LONGEST_VALUE; step++) {
        int length = LONGEST_VALUE - abs(LONGEST_VALUE - step);
        MTest_Detail("length %d", length);
        set(model, "key", spell(value, length, step));
        Model copy = duplicate(model);
        check_all(model);
        check_all(&copy);
        destroy(&copy);
    }
}

/* What a buffer has room for. MPI_Info_get always has room for the null. */
enum { NOTHING = 1, ONLY_NULL = 2, PART = 4, WHOLE = 8 };

static int room_for(int length, int room)
{
    return room == 0 ? NOTHING : room == 1 ? ONLY_NULL : room <= length ? PART : WHOLE;
}

static void with_rooms(Model *model, void (*check)(const Model *, const char *, int), int wanted)
{
    static const int lengths[] = {1, 2, 7, 8, 33, LONGEST_VALUE};
    char value[LONGEST_VALUE + 1];
    for (size_t i = 0; i < MTEST_COUNT(lengths); i++) {
        const int length = lengths[i] < LONGEST_VALUE ? lengths[i] : LONGEST_VALUE;
        const int rooms[] = {0,      1,          2,          length / 2, length - 1,
                             length, length + 1, length + 2, length + 9, LONGEST_VALUE + 2};
        set(model, "key", spell(value, length, (int)i));
        for (size_t j = 0; j < MTEST_COUNT(rooms); j++)
            if (room_for(length, rooms[j]) & wanted) {
                MTest_Detail("%d characters into %d bytes", length, rooms[j]);
                check(model, "key", rooms[j]);
                check(model, "absent", rooms[j]);
            }
        /* Reading a part cuts nothing off the object's own value. */
        check_all(model);
    }
}

static void get_whole(Model *model)
{
    with_rooms(model, check_get, WHOLE);
}

static void get_part(Model *model)
{
    with_rooms(model, check_get, PART);
}

static void get_no_characters(Model *model)
{
    with_rooms(model, check_get, ONLY_NULL);
}

static void get_string_with_any_room(Model *model)
{
    if (need_get_string())
        with_rooms(model, check_get_string, NOTHING | ONLY_NULL | PART | WHOLE);
}

static void set_each(Model *model, const char *const (*pairs)[2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        MTest_Detail("key \"%s\"", pairs[i][0]);
        check_key(model, pairs[i][0]);
        set(model, pairs[i][0], pairs[i][1]);
        check_all(model);
    }
    Model copy = duplicate(model);
    for (size_t i = 0; i < count; i++) {
        delete_key(&copy, pairs[(i + 1) % count][0]);
        check_all(&copy);
    }
    destroy(&copy);
}

static void letter_case(Model *model)
{
    static const char *const pairs[][2] = {
        {"key", "value"}, {"KEY", "VALUE"}, {"Key", "True"}, {"keY", "FALSE"}, {"key", "Value"}};
    set_each(model, pairs, MTEST_COUNT(pairs));
}

/* Only Fortran strips them. No value here is a boolean, an integer or a list. */
static void blanks(Model *model)
{
    static const char *const pairs[][2] = {
        {"key", " before"}, {" key", "after "}, {"key ", "in  the middle"}, {"k ey", "\ttab\t"}};
    set_each(model, pairs, MTEST_COUNT(pairs));
}

static void odd_characters(Model *model)
{
    static const char *const pairs[][2] = {
        {"a=b", "c=d;e"}, {"a", "b=c"},           {"%s%d", "%s%s%d%%"}, {"*", "\"quoted\""},
        {"a\\b", "c\\n"}, {"line\n", "one\ntwo"}, {"$HOME", "${HOME}"}, {"\xc3\xa4", "\xff\x80"},
        {"007", "0x1F.0"}};
    set_each(model, pairs, MTEST_COUNT(pairs));
}

/* The object is a cache: it gives a value no meaning, also under a key that the library knows. */
static void reserved_keys(Model *model)
{
    static const char *const pairs[][2] = {
        {"striping_factor", "many"},      {"no_locks", "perhaps"}, {"host", "-"},
        {"mpi_assert_no_any_tag", "Yes"}, {"command", "none"},     {"thread_level", "high"},
        {"mpi_memory_alloc_kinds", "?"},  {"cb_nodes", "+007"}};
    set_each(model, pairs, MTEST_COUNT(pairs));
}

/* Neither reading, in any order, nor work on another object renumbers the keys. */
static void stable_numbers(Model *model)
{
    enum { KEYS = 12 };
    char key[8];
    for (int i = 0; i < KEYS; i++)
        set(model, spell(key, 3, i * 5 % KEYS), "value");
    delete_key(model, spell(key, 3, 5));
    set(model, spell(key, 3, 0), "replaced");
    check_all(model);
    for (int i = model->count; i-- > 0;) {
        char listed[MPI_MAX_INFO_KEY + 1] = "";
        MTEST_CALL(MPI_Info_get_nthkey(model->info, i, listed));
        MTEST_CHECK_STR(listed, model->pairs[i].key, "MPI-5.0 10: a key keeps its number");
    }
    for (int i = 0; i < KEYS; i++) {
        Model copy = duplicate(model);
        check_all(&copy);
        delete_key(&copy, spell(key, 3, i));
        check_key(model, key);
        check_all(model);
        destroy(&copy);
    }
}

static void many_keys(Model *model)
{
    enum { KEYS = 700 };
    char key[16];
    for (int i = 0; i < KEYS; i++) {
        snprintf(key, sizeof key, "key%d", i * 37 % KEYS);
        set(model, key, key + 1);
    }
    check_all(model);
    Model copy = duplicate(model);
    for (int i = 0; i < KEYS; i += 3) {
        snprintf(key, sizeof key, "key%d", i);
        delete_key(model, key);
    }
    check_all(&copy);
    destroy(&copy);
}

/* A new object is empty, also where it takes the place of one that was freed. */
static void many_objects(Model *unused)
{
    enum { OBJECTS = 1500 };
    Model *models = MTest_Zeroed(OBJECTS, sizeof *models);
    (void)unused;
    for (int i = 0; i < 2 * OBJECTS; i += i < OBJECTS ? 1 : 2) {
        char value[16];
        Model *model = &models[i % OBJECTS];
        if (i >= OBJECTS)
            destroy(model);
        *model = create();
        check_all(model);
        snprintf(value, sizeof value, "v%d", i);
        set(model, "number", value);
    }
    for (int i = 0; i < OBJECTS; i++) {
        check_all(&models[i]);
        destroy(&models[i]);
    }
    free(models);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(Model *model);
    } cases[] = {
        {"MPI_MAX_INFO_KEY", limits},
        {"empty object", empty},
        {"keys of every length", key_lengths},
        {"values of every length", value_lengths},
        {"MPI_Info_get with enough room", get_whole},
        {"MPI_Info_get with too little room", get_part},
        {"MPI_Info_get with valuelen 0", get_no_characters},
        {"MPI_Info_get_string with any room", get_string_with_any_room},
        {"letter case", letter_case},
        {"blanks", blanks},
        {"odd characters", odd_characters},
        {"reserved keys", reserved_keys},
        {"stable numbers", stable_numbers},
        {"many keys", many_keys},
        {"many objects", many_objects},
    };
    MTest_Init(&argc, &argv);
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));
    for (size_t i = 0; i < MTEST_COUNT(cases); i++)
        if (MTest_Case("%s", cases[i].name)) {
            Model model = create();
            cases[i].run(&model);
            check_all(&model);
            destroy(&model);
        }
    return MTest_Done();
}
