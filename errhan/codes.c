/* Error classes, codes and strings: the predefined ones, and those that a program adds and removes.
 *
 * What was added stays for the life of the process on older libraries, so one model serves all
 * cases, and they add few classes: MPICH has room for 127. */
#include "objects.h"

static const char class_rule[] =
    "MPI-5.0 9.5.1: an added code belongs to the class it was added to";
static const char new_rule[] = "MPI-5.0 9.5.1: an added class or code is a new value";
static const char string_rule[] =
    "MPI-5.0 9.5.1: a code has the string that was last added, and otherwise the empty one";

#define CLASS(name) MPI_ERR_##name, "MPI_ERR_" #name

static const struct {
    int value;
    const char *name;
} predefined[] = {
    // clang-format off
    {CLASS(ACCESS)}, {CLASS(AMODE)}, {CLASS(ARG)}, {CLASS(ASSERT)}, {CLASS(BAD_FILE)},
    {CLASS(BASE)}, {CLASS(BUFFER)}, {CLASS(COMM)}, {CLASS(CONVERSION)}, {CLASS(COUNT)},
    {CLASS(DIMS)}, {CLASS(DISP)}, {CLASS(DUP_DATAREP)}, {CLASS(FILE)}, {CLASS(FILE_EXISTS)},
    {CLASS(FILE_IN_USE)}, {CLASS(GROUP)}, {CLASS(INFO)}, {CLASS(INFO_KEY)}, {CLASS(INFO_NOKEY)},
    {CLASS(INFO_VALUE)}, {CLASS(IN_STATUS)}, {CLASS(INTERN)}, {CLASS(IO)}, {CLASS(KEYVAL)},
    {CLASS(LOCKTYPE)}, {CLASS(NAME)}, {CLASS(NO_MEM)}, {CLASS(NO_SPACE)}, {CLASS(NO_SUCH_FILE)},
    {CLASS(NOT_SAME)}, {CLASS(OP)}, {CLASS(OTHER)}, {CLASS(PENDING)}, {CLASS(PORT)},
    {CLASS(QUOTA)}, {CLASS(RANK)}, {CLASS(READ_ONLY)}, {CLASS(REQUEST)}, {CLASS(RMA_ATTACH)},
    {CLASS(RMA_CONFLICT)}, {CLASS(RMA_FLAVOR)}, {CLASS(RMA_RANGE)}, {CLASS(RMA_SHARED)},
    {CLASS(RMA_SYNC)}, {CLASS(ROOT)}, {CLASS(SERVICE)}, {CLASS(SIZE)}, {CLASS(SPAWN)},
    {CLASS(TAG)}, {CLASS(TOPOLOGY)}, {CLASS(TRUNCATE)}, {CLASS(TYPE)}, {CLASS(UNKNOWN)},
    {CLASS(UNSUPPORTED_DATAREP)}, {CLASS(UNSUPPORTED_OPERATION)}, {CLASS(WIN)},
    // clang-format on
};

/* Whether mpi.h has these is for the tests of its constants to say. */
static const struct {
    int value;
    const char *name;
    int major, minor;
} later[] = {
#ifdef MPI_ERR_PROC_ABORTED
    {CLASS(PROC_ABORTED), 4, 0},
#endif
#ifdef MPI_ERR_SESSION
    {CLASS(SESSION), 4, 0},
#endif
#ifdef MPI_ERR_VALUE_TOO_LARGE
    {CLASS(VALUE_TOO_LARGE), 4, 0},
#endif
#ifdef MPI_ERR_ERRHANDLER
    {CLASS(ERRHANDLER), 4, 1},
#endif
#ifdef MPI_ERR_ABI
    {CLASS(ABI), 5, 0},
#endif
    {MPI_SUCCESS, "MPI_SUCCESS", 1, 0},
};

typedef struct {
    int value, error_class;
    bool is_class;
    /* Empty if it has none. */
    char text[MPI_MAX_ERROR_STRING];
} Added;

enum { MOST_ADDED = 400, MOST_CLASSES = 24 };
static Added added[MOST_ADDED];
static int added_count;
/* The library may have added classes of its own. */
static int first_last_used;

/* Returns whether `text` now holds a string. */
static bool read_string(int code, char text[MPI_MAX_ERROR_STRING])
{
    static const char rule[] = "MPI-5.0 9.3.5: the string fits its buffer and has the length given";
    char *buffer = MTest_Buffer(MPI_MAX_ERROR_STRING, 1);
    int length = UNSET;
    bool valid = MTEST_CHECK_INT(MPI_Error_string(code, buffer, &length), MPI_SUCCESS, rule) &&
                 MTEST_CHECK(memchr(buffer, '\0', MPI_MAX_ERROR_STRING), rule) &&
                 MTEST_CHECK_INT(length, (int)strlen(buffer), rule);
    memcpy(text, buffer, MPI_MAX_ERROR_STRING);
    MTEST_FREE_BUFFER(buffer, rule);
    return valid;
}

static int times_predefined(int value)
{
    int times = 0;
    for (size_t i = 0; i < MTEST_COUNT(predefined); i++)
        times += predefined[i].value == value;
    for (size_t i = 0; i < MTEST_COUNT(later); i++)
        times += later[i].value == value;
    return times;
}

static void check_predefined_class(int value, const char *name)
{
    static const char rule[] = "MPI-5.0 9.4: classes are distinct codes up to MPI_ERR_LASTCODE";
    const int most = strcmp(name, "MPI_SUCCESS") == 0 ? 0 : MPI_ERR_LASTCODE;
    char text[MPI_MAX_ERROR_STRING];
    MTest_Detail("%s", name);
    MTEST_CHECK_RANGE(value, most > 0, most, rule);
    MTEST_CHECK_INT(times_predefined(value), 1, rule);
    MTEST_CHECK_INT(class_of(value), value, "MPI-5.0 9.4: each standard class maps onto itself");
    if (read_string(value, text) && !*text)
        MTEST_ADVISE("MPI-5.0 9.4: a class has a string", "expected some words, got none");
}

static void predefined_classes(void)
{
    for (size_t i = 0; i < MTEST_COUNT(predefined); i++)
        check_predefined_class(predefined[i].value, predefined[i].name);
}

static int last_used_code(void)
{
    int *value = NULL, found = 0;
    MTEST_CALL(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &value, &found));
    return found && value ? *value : UNSET;
}

/* It may also count codes, as its name and the advice on it suggest. */
static void check_last_used(bool exactly)
{
    static const char rule[] = "MPI-5.0 9.5.1: MPI_LASTUSEDCODE is the current maximum error class";
    int largest_class = MPI_ERR_LASTCODE, largest = first_last_used;
    for (int i = 0; i < added_count; i++) {
        if (added[i].value > largest)
            largest = added[i].value;
        if (added[i].value > largest_class && added[i].is_class)
            largest_class = added[i].value;
    }
    MTEST_CHECK_RANGE(last_used_code(), largest_class, exactly ? largest : INT32_MAX, rule);
}

/* Adds a code to the class, or for UNSET a class. */
static Added *add(int error_class)
{
    int value = UNSET;
    if (error_class == UNSET)
        MTEST_CALL(MPI_Add_error_class(&value));
    else
        MTEST_CALL(MPI_Add_error_code(error_class, &value));
    MTEST_CHECK(value != UNSET && times_predefined(value) == 0, new_rule);
    for (int i = 0; i < added_count; i++)
        MTEST_CHECK(value != added[i].value, new_rule);
    added[added_count] = (Added){value, error_class, error_class == UNSET, ""};
    return &added[added_count++];
}

/* The library must copy the string. */
static void add_string(Added *error, const char *text)
{
    char *copy = strcpy(MTest_Buffer(strlen(text) + 1, 1), text);
    MTEST_CALL(MPI_Add_error_string(error->value, copy));
    snprintf(error->text, sizeof error->text, "%s", text);
    memset(copy, '?', strlen(text));
    MTEST_FREE_BUFFER(copy, string_rule);
}

static char *spell(char *text, int length, int variant)
{
    for (int i = 0; i < length; i++)
        text[i] = (char)('a' + (i + variant) % 26);
    text[length] = '\0';
    return text;
}

static void check_added(const Added *error)
{
    char text[MPI_MAX_ERROR_STRING];
    if (!error->is_class)
        MTEST_CHECK_INT(class_of(error->value), error->error_class, class_rule);
    /* No string can be added to the others, which may then have that of their class. */
    if (error->value > MPI_ERR_LASTCODE && read_string(error->value, text))
        MTEST_CHECK_STR(text, error->text, string_rule);
}

static void new_class_and_code(void)
{
    Added *error_class = add(UNSET), *code = add(error_class->value);
    check_added(error_class);
    check_added(code);
    check_last_used(false);
    if (class_of(error_class->value) != error_class->value)
        MTEST_ADVISE("MPI-5.0 9.4: each standard class maps onto itself",
                     "class of an added class: expected %d, got %d", error_class->value,
                     class_of(error_class->value));
}

static void strings(void)
{
    static const char *const texts[] = {"a first text, which is long",
                                        "short",
                                        "  blanks at both ends  ",
                                        "100%s %d%%",
                                        "two\nlines",
                                        "",
                                        "the last"};
    Added *error_class = add(UNSET), *code = add(error_class->value);
    for (size_t i = 0; i < 2 * MTEST_COUNT(texts); i++) {
        add_string(i % 2 ? code : error_class, texts[(i / 2 + i % 2) % MTEST_COUNT(texts)]);
        check_added(error_class);
        check_added(code);
    }
}

static void every_length(void)
{
    char text[MPI_MAX_ERROR_STRING];
    Added *code = add(add(UNSET)->value);
    for (int length = MPI_MAX_ERROR_STRING - 1; length > 0; length--) {
        MTest_Detail("length %d", length);
        add_string(code, spell(text, length, length));
        check_added(code);
    }
}

/* This length is allowed, yet leaves no room for the null when it is read. */
static void longest_string(void)
{
    static const char rule[] = "MPI-5.0 9.5.1: a string may have MPI_MAX_ERROR_STRING characters";
    char text[MPI_MAX_ERROR_STRING + 1], *buffer = MTest_Buffer(MPI_MAX_ERROR_STRING, 0);
    int length = UNSET;
    Added *code = add(add(UNSET)->value);
    if (MPI_Add_error_string(code->value, spell(text, MPI_MAX_ERROR_STRING, 0)) != MPI_SUCCESS) {
        MTEST_ADVISE(rule, "expected MPI_SUCCESS, got an error");
    } else {
        MTEST_CALL(MPI_Error_string(code->value, buffer, &length));
        MTEST_CHECK_RANGE(length, MPI_MAX_ERROR_STRING - 1, MPI_MAX_ERROR_STRING, rule);
        MTEST_CHECK_BYTES(buffer, text, MPI_MAX_ERROR_STRING - 1, rule);
    }
    MTEST_FREE_BUFFER(buffer, "MPI-5.0 9.3.5: MPI_MAX_ERROR_STRING characters hold any string");
    add_string(code, "short again");
}

static void codes_of_predefined_classes(void)
{
    for (size_t i = 0; i < MTEST_COUNT(predefined); i++) {
        char before[MPI_MAX_ERROR_STRING], after[MPI_MAX_ERROR_STRING];
        MTest_Detail("%s", predefined[i].name);
        bool readable = read_string(predefined[i].value, before);
        Added *code = add(predefined[i].value);
        check_added(code);
        if (code->value > MPI_ERR_LASTCODE)
            add_string(code, predefined[i].name);
        else
            MTEST_ADVISE(string_rule,
                         "expected a code above MPI_ERR_LASTCODE, which can be given a "
                         "string, got one below");
        check_added(code);
        if (readable && read_string(predefined[i].value, after))
            MTEST_CHECK_STR(after, before, "MPI-5.0 9.5.1: a string belongs to one code");
    }
}

#ifdef HAVE_MPI_REMOVE_ERROR_CLASS
static bool need_removal(void)
{
    return MTest_Needs("MPI_Remove_error_class", 4, 1);
}

/* Takes the next step towards its removal: the string, else the class or code if that is allowed.
 * The last entry of the model then moves into its place. */
static void remove_part(Added *error)
{
    if (*error->text) {
        MTEST_CALL(MPI_Remove_error_string(error->value));
        *error->text = '\0';
        return;
    }
    for (int i = 0; i < added_count; i++)
        if (added[i].error_class == error->value)
            return;
    int code = error->is_class ? MPI_Remove_error_class(error->value)
                               : MPI_Remove_error_code(error->value);
    if (code != MPI_SUCCESS)
        MTEST_FAIL("MPI-5.0 9.5.1: what has neither string nor codes can be removed",
                   "removing a %s: expected MPI_SUCCESS, got class %d",
                   error->is_class ? "class" : "code", class_of(code));
    *error = added[--added_count];
}
#else
static bool need_removal(void)
{
    MTest_Missing("MPI_Remove_error_class", 4, 1);
    return false;
}

static void remove_part(Added *error)
{
    (void)error;
}
#endif

/* Each rank has its own, since the calls are local. Removal after replacing is a case apart. */
static void history(bool removes)
{
    MTestRandom random = MTest_Random(2 * MTest_Rank() + removes);
    const int first = added_count;
    for (int step = 0; step < (removes ? 600 : 200); step++) {
        char text[MPI_MAX_ERROR_STRING];
        int count = added_count - first, classes = 0;
        int odds = MTest_RandomInt(&random, 0, removes ? 19 : 7);
        Added *some = &added[first + MTest_RandomInt(&random, 0, count ? count - 1 : 0)];
        for (int i = first; i < added_count; i++)
            classes += added[i].is_class;
        MTest_Detail("seed %ju, step %d", (uintmax_t)MTest_Seed(), step);
        if (odds >= 8 && count > 0)
            remove_part(some);
        else if (count == 0 || (odds == 0 && classes < MOST_CLASSES))
            add(UNSET);
        else if (odds < 4 && count < MOST_ADDED / 4)
            add(some->is_class ? some->value : some->error_class);
        else if (!removes || !*some->text)
            add_string(some, spell(text, MTest_RandomInt(&random, 1, 60), step));
        for (int i = first; i < added_count; i++)
            check_added(&added[i]);
        check_last_used(false);
    }
}

static void removed_string(void)
{
    Added *error_class = add(UNSET), *code = add(error_class->value);
    for (int round = 0; round < 4; round++) {
        add_string(error_class, "of the class");
        add_string(code, "of the code");
        remove_part(round % 2 ? code : error_class);
        check_added(error_class);
        check_added(code);
    }
}

static void removal_after_replacing(bool of_class)
{
    Added *error = of_class ? add(UNSET) : add(add(UNSET)->value);
    add_string(error, "the first");
    add_string(error, "the second");
    remove_part(error);
    check_added(error);
    remove_part(error);
}

static void last_used_after_removal(void)
{
    Added *classes[] = {add(UNSET), add(UNSET), add(UNSET)};
    check_last_used(true);
    for (size_t i = MTEST_COUNT(classes); i-- > 0;) {
        remove_part(classes[i]);
        check_last_used(true);
    }
}

/* A layered library that starts and ends again and again. A value that is reused starts afresh. */
static void reuse(void)
{
    for (int round = 0; round < 20; round++) {
        Added *error_class = add(UNSET), *code = add(error_class->value);
        check_added(error_class);
        check_added(code);
        add_string(error_class, "of the class");
        add_string(code, "of the code");
        for (int part = 0; part < 4; part++)
            remove_part(part < 2 ? code : error_class);
    }
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    set_handler(COMM_OBJECT(MPI_COMM_WORLD), MPI_ERRORS_RETURN);
    set_handler(COMM_OBJECT(MPI_COMM_SELF), MPI_ERRORS_RETURN);
    first_last_used = last_used_code();
    if (MTest_Case("predefined classes"))
        predefined_classes();
    for (size_t i = 0; i < MTEST_COUNT(later); i++)
        if (MTest_Case("%s", later[i].name) &&
            MTest_Needs(later[i].name, later[i].major, later[i].minor))
            check_predefined_class(later[i].value, later[i].name);
    if (MTest_Case("MPI_LASTUSEDCODE after removal") && need_removal())
        last_used_after_removal();
    if (MTest_Case("new class and code"))
        new_class_and_code();
    if (MTest_Case("strings"))
        strings();
    if (MTest_Case("strings of every length"))
        every_length();
    if (MTest_Case("longest string"))
        longest_string();
    if (MTest_Case("history"))
        history(false);
    if (MTest_Case("codes of predefined classes"))
        codes_of_predefined_classes();
    if (MTest_Case("removed string") && need_removal())
        removed_string();
    if (MTest_Case("reuse after removal") && need_removal())
        reuse();
    if (MTest_Case("history with removal") && need_removal())
        history(true);
    for (int of_class = 0; of_class < 2; of_class++)
        if (MTest_Case("removing a %s whose string was replaced", of_class ? "class" : "code") &&
            need_removal())
            removal_after_replacing(of_class);
    if (MTest_Case("predefined classes afterwards"))
        predefined_classes();
    return MTest_Done();
}
