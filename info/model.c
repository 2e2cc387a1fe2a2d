#include "model.h"

/* MPI_Info_get and MPI_Info_get_valuelen are deprecated, and still part of the standard. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static const char found_rule[] = "MPI-5.0 10: an info object holds exactly the pairs that were set";
static const char list_rule[] = "MPI-5.0 10: the keys are numbered from 0 to their count less one";

static char *copy_of(const char *text)
{
    return memcpy(MTest_Zeroed(strlen(text) + 1, 1), text, strlen(text));
}

static Pair *find(const Model *model, const char *key)
{
    for (int i = 0; i < model->count; i++)
        if (strcmp(model->pairs[i].key, key) == 0)
            return &model->pairs[i];
    return NULL;
}

const char *value_of(const Model *model, const char *key)
{
    const Pair *pair = find(model, key);
    return pair ? pair->value : NULL;
}

static void forget(Model *model, Pair *pair)
{
    const Pair gone = *pair;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a model with this pair has pairs. */
    *pair = model->pairs[--model->count];
    free(gone.key);
    free(gone.value);
}

static void remember(Model *model, const char *key, const char *value)
{
    Pair pair = {copy_of(key), copy_of(value)};
    Pair *old = find(model, key);
    if (old)
        forget(model, old);
    model->pairs = realloc(model->pairs, (model->count + 1) * sizeof pair);
    if (!model->pairs)
        abort();
    model->pairs[model->count++] = pair;
}

Model create(void)
{
    Model model = {.info = MPI_INFO_NULL};
    MTEST_CALL(MPI_Info_create(&model.info));
    return model;
}

/* Before MPI 5.0 the limit did not count the null. Returns whether there is a string. */
static bool read_key(MPI_Info info, int number, char key[MPI_MAX_INFO_KEY + 1])
{
    static const char rule[] = "MPI-5.0 10: a key is a string that fits MPI_MAX_INFO_KEY";
    const size_t room = MPI_MAX_INFO_KEY + !MTest_Claims(5, 0);
    char *buffer = MTest_Buffer(room, 1);
    MTEST_CALL(MPI_Info_get_nthkey(info, number, buffer));
    memcpy(key, buffer, room);
    MTEST_FREE_BUFFER(buffer, rule);
    return MTEST_CHECK(memchr(key, '\0', room), rule);
}

Model adopt(MPI_Info info)
{
    Model model = {.info = info, .numbered = true};
    int count = UNSET;
    MTEST_CALL(MPI_Info_get_nkeys(info, &count));
    for (int i = 0; i < count; i++) {
        char key[MPI_MAX_INFO_KEY + 1];
        int length = UNSET, found = 0;
        if (!read_key(info, i, key))
            continue;
        MTEST_CALL(MPI_Info_get_valuelen(info, key, &length, &found));
        if (!MTEST_CHECK(found && length >= 0 && !value_of(&model, key), list_rule))
            continue;
        char *value = MTest_Zeroed(length + 2, 1);
        MTEST_CALL(MPI_Info_get(info, key, length + 1, value, &found));
        remember(&model, key, value);
        free(value);
    }
    return model;
}

Model duplicate(const Model *model)
{
    Model copy = {.info = MPI_INFO_NULL, .numbered = model->numbered};
    MTEST_CALL(MPI_Info_dup(model->info, &copy.info));
    MTEST_CHECK(copy.info != model->info, "MPI-5.0 10: a duplicate is a new object");
    for (int i = 0; i < model->count; i++)
        remember(&copy, model->pairs[i].key, model->pairs[i].value);
    return copy;
}

void destroy(Model *model)
{
    MTEST_CALL(MPI_Info_free(&model->info));
    MTEST_CHECK(model->info == MPI_INFO_NULL, "MPI-5.0 10: freeing resets the handle");
    while (model->count > 0)
        forget(model, &model->pairs[model->count - 1]);
    free(model->pairs);
    model->pairs = NULL;
}

/* The library must copy both strings. */
void set(Model *model, const char *key, const char *value)
{
    Pair given = {copy_of(key), copy_of(value)};
    MTEST_CALL(MPI_Info_set(model->info, given.key, given.value));
    MTEST_CHECK(strcmp(given.key, key) == 0 && strcmp(given.value, value) == 0,
                "MPI-5.0 2.3: a call does not change its IN arguments");
    memset(given.key, '?', strlen(key));
    memset(given.value, '?', strlen(value));
    remember(model, key, value);
    model->numbered = false;
    free(given.key);
    free(given.value);
}

void delete_key(Model *model, const char *key)
{
    Pair *pair = find(model, key);
    if (!pair)
        return;
    MTEST_CALL(MPI_Info_delete(model->info, key));
    forget(model, pair);
    model->numbered = false;
}

/* Checks what a call has made of a poisoned buffer and a flag that said the opposite. */
static void check_buffer(char *buffer, int room, int found, const char *expected, const char *rule)
{
    if (!MTEST_CHECK_INT(!!found, expected != NULL, found_rule) || !expected || room == 0) {
        MTEST_CHECK_POISON(buffer, room, rule);
    } else {
        size_t length = strnlen(expected, room - 1);
        MTEST_CHECK_BYTES(buffer, expected, length, rule);
        MTEST_CHECK_INT(buffer[length], '\0', rule);
    }
    MTEST_FREE_BUFFER(buffer, rule);
}

void check_get(const Model *model, const char *key, int room)
{
    static const char rule[] = "MPI-5.0 16.3: MPI_Info_get gives the value, cut to valuelen "
                               "characters, or leaves the buffer alone";
    const char *expected = value_of(model, key);
    char *buffer = MTest_Buffer(room, 1);
    int found = !expected;
    MTEST_CHECK_INT(MPI_Info_get(model->info, key, room - 1, buffer, &found), MPI_SUCCESS, rule);
    check_buffer(buffer, room, found, expected, rule);
}

void check_valuelen(const Model *model, const char *key)
{
    static const char rule[] =
        "MPI-5.0 16.3: valuelen is the length without the null, or untouched";
    const char *expected = value_of(model, key);
    int found = !expected, length = UNSET;
    MTEST_CALL(MPI_Info_get_valuelen(model->info, key, &length, &found));
    MTEST_CHECK_INT(!!found, expected != NULL, found_rule);
    MTEST_CHECK_INT(length, expected ? (int)strlen(expected) : UNSET, rule);
}

#ifdef HAVE_MPI_INFO_GET_STRING
bool has_get_string(void)
{
    return MTest_Claims(4, 0);
}

bool need_get_string(void)
{
    return MTest_Needs("MPI_Info_get_string", 4, 0);
}

void check_get_string(const Model *model, const char *key, int room)
{
    static const char rule[] = "MPI-5.0 10: MPI_Info_get_string gives the value, cut to buflen "
                               "bytes with the null, or leaves the buffer alone";
    const char *expected = value_of(model, key);
    char *buffer = MTest_Buffer(room, 1);
    int found = !expected, needed = room;
    MTEST_CHECK_INT(MPI_Info_get_string(model->info, key, &needed, buffer, &found), MPI_SUCCESS,
                    rule);
    if (expected)
        MTEST_CHECK_INT(needed, (int)strlen(expected) + 1,
                        "MPI-5.0 10: buflen becomes the size that the value needs, with its null");
    check_buffer(buffer, room, found, expected, rule);
}
#else
bool has_get_string(void)
{
    return false;
}

bool need_get_string(void)
{
    MTest_Missing("MPI_Info_get_string", 4, 0);
    return false;
}

void check_get_string(const Model *model, const char *key, int room)
{
    (void)model, (void)key, (void)room;
}
#endif

void check_key(const Model *model, const char *key)
{
    const char *value = value_of(model, key);
    const int room = value && *value ? (int)strlen(value) + 1 : 8;
    check_valuelen(model, key);
    check_get(model, key, room);
    if (has_get_string())
        check_get_string(model, key, room);
}

/* The order is the library's to choose after each change, so the model sorts itself by it. */
static void check_numbers(Model *model)
{
    static const char order_rule[] =
        "MPI-5.0 10: keys keep their numbers until the object is changed, also in a duplicate";
    for (int i = 0; i < model->count; i++) {
        char key[MPI_MAX_INFO_KEY + 1];
        if (!read_key(model->info, i, key))
            return;
        const Pair *pair = find(model, key);
        int at = pair ? (int)(pair - model->pairs) : -1;
        if (at < i) {
            MTEST_FAIL(list_rule, "key %d: expected a further one of those set, got \"%s\"", i,
                       key);
            return;
        }
        if (model->numbered)
            MTEST_CHECK_STR(key, model->pairs[i].key, order_rule);
        Pair listed = model->pairs[at];
        model->pairs[at] = model->pairs[i];
        model->pairs[i] = listed;
    }
    model->numbered = true;
}

void check_all(Model *model)
{
    int count = UNSET;
    MTEST_CALL(MPI_Info_get_nkeys(model->info, &count));
    if (MTEST_CHECK_INT(count, model->count, found_rule))
        check_numbers(model);
    for (int i = 0; i < model->count; i++)
        check_key(model, model->pairs[i].key);
}

char *spell(char *text, int length, int variant)
{
    for (int i = 0; i < length; i++)
        text[i] = (char)('a' + (i + i / 26 + variant) % 26);
    text[length] = '\0';
    return text;
}
