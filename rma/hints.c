/* A library may ignore any hint. What it reports must be the value given or the value from before,
 * in an object of the caller's own, and true hints must not change what calls do. */
#include "exchange.h"

static const char report_rule[] = "MPI-5.0 12.2.7: MPI_Win_get_info returns the hints in force";
static const char new_rule[] = "MPI-5.0 12.2.7: MPI_Win_get_info returns a new info object";

enum { VALUE_SIZE = 128 };

static const struct Hint {
    const char *key, *initial, *other;
} hints[] = {
    {"no_locks", "false", "true"},
    {"accumulate_ordering", "rar,raw,war,waw", "none"},
    {"accumulate_ordering", "rar,raw,war,waw", "rar,waw"},
    {"accumulate_ops", "same_op_no_op", "same_op"},
    {"same_size", "false", "true"},
    {"same_disp_unit", "false", "true"},
    {"mpi_accumulate_granularity", "0", "8"},
};

/* The order within a list does not matter, and no item of these lists is part of another. */
static bool is_same(const char *value, const char *expected)
{
    char items[VALUE_SIZE], *rest = NULL;
    snprintf(items, sizeof items, "%s", expected);
    for (char *item = strtok_r(items, ",", &rest); item; item = strtok_r(NULL, ",", &rest))
        if (!strstr(value, item))
            return false;
    return strlen(value) == strlen(expected);
}

/* The empty string stands for a key that is not there. */
static void read_key(MPI_Info info, const char *key, char value[VALUE_SIZE])
{
    int found = 0;
#ifdef HAVE_MPI_INFO_GET_STRING
    MTEST_CALL(MPI_Info_get_string(info, key, &(int){VALUE_SIZE}, value, &found));
#else
    MTEST_CALL(MPI_Info_get(info, key, VALUE_SIZE - 1, value, &found));
#endif
    if (!found)
        *value = '\0';
}

static MPI_Info get_info(const Window *w)
{
    MPI_Info info = MPI_INFO_NULL;
    MTEST_CALL(MPI_Win_get_info(w->win, &info));
    if (!MTEST_CHECK(info != MPI_INFO_NULL, new_rule))
        MTEST_CALL(MPI_Info_create(&info));
    return info;
}

static void read_hint(const Window *w, const char *key, char value[VALUE_SIZE])
{
    MPI_Info info = get_info(w);
    read_key(info, key, value);
    MTEST_CALL(MPI_Info_free(&info));
}

static MPI_Info info_with(const char *key, const char *value)
{
    MPI_Info info;
    MTEST_CALL(MPI_Info_create(&info));
    MTEST_CALL(MPI_Info_set(info, key, value));
    return info;
}

/* The library must not look at the object again. */
static void spoil_and_free(MPI_Info *info, const char *key)
{
    MTEST_CALL(MPI_Info_set(*info, key, "spoiled"));
    MTEST_CALL(MPI_Info_free(info));
}

static void set_hint(const Window *w, const char *key, const char *value)
{
    MPI_Info info = info_with(key, value);
    MTEST_CALL(MPI_Win_set_info(w->win, info));
    spoil_and_free(&info, key);
}

/* A hint that the library reported before is one that it supports, and must still be there. */
static void check_taken_or_ignored(const Window *w, const char *key, const char *given,
                                   const char *before)
{
    char value[VALUE_SIZE];
    read_hint(w, key, value);
    if (is_same(value, given))
        return;
    if (!is_same(value, before))
        MTEST_FAIL(report_rule, "%s: expected \"%s\" or \"%s\", got \"%s\"", key, given, before,
                   value);
}

static void check_traffic(Window *w, SyncKind sync)
{
    Exchange x = {.calls = calls_all(false), .count = 3, .pattern = pattern_ring};
    x.rule = "MPI-5.0 12.2.7: true hints change no outcome";
    exchange_run(&x, w, sync);
}

static bool make(Window *w, WindowKind kind, MPI_Info info)
{
    return window_make_with_info(w, kind, MPI_COMM_WORLD, 1024, 1, info);
}

static void check_defaults(WindowKind kind)
{
    Window w;
    if (!make(&w, kind, MPI_INFO_NULL))
        return;
    /* Sizes and units are the same on all ranks here, and a library may say so by itself. */
    for (size_t i = 0; i < MTEST_COUNT(hints); i++)
        if (strncmp(hints[i].key, "same_", 5) != 0)
            check_taken_or_ignored(&w, hints[i].key, hints[i].initial, "");
    window_free(&w);
}

/* The window without hints must not pick any up from the others. */
static void check_at_creation(WindowKind kind)
{
    Window plain, w;
    if (!make(&plain, kind, MPI_INFO_NULL))
        return;
    for (const struct Hint *hint = hints; hint < hints + MTEST_COUNT(hints); hint++) {
        char initial[VALUE_SIZE];
        MPI_Info info = info_with(hint->key, hint->other);
        read_hint(&plain, hint->key, initial);
        MTest_Detail("%s = %s", hint->key, hint->other);
        bool made = make(&w, kind, info);
        spoil_and_free(&info, hint->key);
        if (!made)
            break;
        check_taken_or_ignored(&w, hint->key, hint->other, initial);
        check_taken_or_ignored(&plain, hint->key, initial, initial);
        check_traffic(&w, SYNC_FENCE);
        check_traffic(&w, SYNC_POST_WAIT);
        if (strcmp(hint->key, "no_locks") != 0)
            check_traffic(&w, SYNC_FLUSH);
        window_free(&w);
    }
    window_free(&plain);
}

/* Another window of the communicator keeps its own. */
static void check_set_later(WindowKind kind)
{
    Window w, other;
    if (!make(&w, kind, MPI_INFO_NULL) || !make(&other, kind, MPI_INFO_NULL))
        return;
    for (size_t i = 0; i < 2 * MTEST_COUNT(hints); i++) {
        const struct Hint *hint = &hints[i / 2];
        const char *given = i % 2 ? hint->initial : hint->other;
        char before[VALUE_SIZE], others[VALUE_SIZE];
        MTest_Detail("%s = %s", hint->key, given);
        read_hint(&w, hint->key, before);
        read_hint(&other, hint->key, others);
        set_hint(&w, hint->key, given);
        check_taken_or_ignored(&other, hint->key, others, others);
        check_taken_or_ignored(&w, hint->key, given, before);
        check_traffic(&w, SYNC_FENCE);
    }
    window_free(&other);
    window_free(&w);
}

/* All hints are given at creation. Setting one, a key that nobody knows or none keeps the rest. */
static void check_others_kept(WindowKind kind)
{
    Window w;
    MPI_Info info;
    if (!MTest_Claims(4, 0)) {
        MTest_Skip("hints are known to outlive MPI_Win_set_info since MPI 4.0");
        return;
    }
    MTEST_CALL(MPI_Info_create(&info));
    for (size_t i = 0; i < MTEST_COUNT(hints); i++)
        MTEST_CALL(MPI_Info_set(info, hints[i].key, hints[i].other));
    bool made = make(&w, kind, info);
    MTEST_CALL(MPI_Info_free(&info));
    for (size_t set = 0; made && set <= MTEST_COUNT(hints); set++) {
        const char *key = set < MTEST_COUNT(hints) ? hints[set].key : "mpitest_unknown";
        MPI_Info before = get_info(&w);
        set_hint(&w, key, set < MTEST_COUNT(hints) ? hints[set].other : "true");
        for (size_t i = 0; i < MTEST_COUNT(hints); i++) {
            char was[VALUE_SIZE], is[VALUE_SIZE];
            MTest_Detail("%s, after setting %s", hints[i].key, key);
            read_key(before, hints[i].key, was);
            read_hint(&w, hints[i].key, is);
            if (strcmp(hints[i].key, key) != 0)
                MTEST_CHECK_STR(is, was, "MPI-5.0 12.2.7: hints that are not named stay as set");
        }
        MTEST_CALL(MPI_Info_free(&before));
    }
    if (made)
        window_free(&w);
}

static void check_new_object(WindowKind kind)
{
    char value[VALUE_SIZE];
    Window w;
    MPI_Info given = info_with("mpitest_unknown", "1");
    if (make(&w, kind, given)) {
        MPI_Info first = get_info(&w);
        MTEST_CALL(MPI_Info_set(first, "no_locks", "spoiled"));
        MTEST_CALL(MPI_Info_set(given, "no_locks", "spoiled"));
        MPI_Info second = get_info(&w);
        read_key(second, "no_locks", value);
        MTEST_CHECK(strcmp(value, "spoiled") != 0, new_rule);
        read_key(second, "mpitest_unknown", value);
        if (*value)
            MTEST_ADVISE(report_rule, "a key that means nothing to the library is reported");
        check_traffic(&w, SYNC_FENCE);
        window_free(&w);
        read_key(first, "no_locks", value);
        MTEST_CHECK_STR(value, "spoiled", new_rule);
        if (MTEST_CHECK(first != second && first != given && second != given, new_rule)) {
            MTEST_CALL(MPI_Info_free(&first));
            MTEST_CALL(MPI_Info_free(&second));
        }
    }
    MTEST_CALL(MPI_Info_free(&given));
}

static void check_input_kept(WindowKind kind, bool lists)
{
    const char *rule = "MPI-5.0 2.3: a call does not update an IN argument";
    char value[VALUE_SIZE];
    for (const struct Hint *hint = hints; hint < hints + MTEST_COUNT(hints); hint++) {
        Window w;
        if ((strchr(hint->other, ',') != NULL) != lists)
            continue;
        MPI_Info at_creation = info_with(hint->key, hint->other);
        MPI_Info later = info_with(hint->key, hint->other);
        if (make(&w, kind, at_creation)) {
            MTEST_CALL(MPI_Win_set_info(w.win, later));
            window_free(&w);
        }
        for (int i = 0; i < 2; i++) {
            MTest_Detail("%s, given %s", hint->key, i == 0 ? "at creation" : "later");
            read_key(i == 0 ? at_creation : later, hint->key, value);
            MTEST_CHECK_STR(value, hint->other, rule);
        }
        MTEST_CALL(MPI_Info_free(&at_creation));
        MTEST_CALL(MPI_Info_free(&later));
    }
}

static void check_words_kept(WindowKind kind)
{
    check_input_kept(kind, false);
}

static void check_lists_kept(WindowKind kind)
{
    check_input_kept(kind, true);
}

int main(int argc, char **argv)
{
    const WindowCheck checks[] = {{"defaults", check_defaults},
                                  {"given at creation", check_at_creation},
                                  {"set later", check_set_later},
                                  {"other hints are kept", check_others_kept},
                                  {"a new object", check_new_object},
                                  {"the caller's words are unchanged", check_words_kept},
                                  {"the caller's lists are unchanged", check_lists_kept}};
    MTest_Init(&argc, &argv);
    window_run_checks(checks, MTEST_COUNT(checks));
    return MTest_Done();
}
