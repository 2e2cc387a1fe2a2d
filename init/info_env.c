/* MPI_INFO_ENV and MPI_Info_create_env describe the launch. Any key may be absent, but one that
 * is present must be true. */
#include "support.h"

#include <sys/stat.h>

static const char rule[] = "MPI-5.0 11.2.1: MPI_INFO_ENV describes how the program was started";

enum { VALUE_SIZE = MPI_MAX_INFO_VAL + 1 };

static const char *program;
static char arguments[VALUE_SIZE];

static void note_launch(int argc, char **argv)
{
    const char *slash = strrchr(argv[0], '/');
    *arguments = '\0';
    program = slash ? slash + 1 : argv[0];
    for (int i = 1; i < argc; i++) {
        size_t used = strlen(arguments);
        snprintf(arguments + used, sizeof arguments - used, "%s%s", i > 1 ? " " : "", argv[i]);
    }
}

static bool ends_with(const char *text, const char *end)
{
    size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && strcmp(text + length - end_length, end) == 0;
}

/* Under a wrapper such as a debugger, this program is one of the arguments. */
static void check_command_line(MPI_Info info)
{
    char command[VALUE_SIZE], words[VALUE_SIZE];
    bool has_words = info_value(info, "argv", words);
    bool other_command = info_value(info, "command", command) && !ends_with(command, program);
    bool wrapped = other_command && strstr(words, program);
    if (other_command && !wrapped)
        MTEST_FAIL(rule, "command: expected %s, got \"%s\"", program, command);
    if (wrapped)
        MTEST_CHECK(ends_with(words, arguments), rule);
    else if (has_words)
        MTEST_CHECK_STR(words, arguments, rule);
}

static bool is_working_directory(const char *path)
{
    struct stat named, current;
    return stat(path, &named) == 0 && stat(".", &current) == 0 && named.st_dev == current.st_dev &&
           named.st_ino == current.st_ino;
}

static bool is_thread_level(const char *name)
{
    static const char *const levels[] = {"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED",
                                         "MPI_THREAD_SERIALIZED", "MPI_THREAD_MULTIPLE"};
    for (size_t i = 0; i < MTEST_COUNT(levels); i++)
        if (strcmp(name, levels[i]) == 0)
            return true;
    return false;
}

static void check_settings(MPI_Info info)
{
    char value[VALUE_SIZE], size[16];
    snprintf(size, sizeof size, "%d", MTest_Size());
    /* The driver starts exactly the processes that it asks for. */
    if (info_value(info, "maxprocs", value))
        MTEST_CHECK_STR(value, size, rule);
    if (info_value(info, "wdir", value) && !is_working_directory(value))
        MTEST_FAIL(rule, "wdir: expected the working directory, got \"%s\"", value);
    if (info_value(info, "thread_level", value) && !is_thread_level(value))
        MTEST_FAIL(rule, "thread_level: expected the name of a level, got \"%s\"", value);
}

/* Every key that either object lists can be read from both, with one value. */
static void check_same_pairs(MPI_Info info, MPI_Info other, const char *why)
{
    int keys = UNSET, other_keys = UNSET;
    MTEST_CALL(MPI_Info_get_nkeys(info, &keys));
    MTEST_CALL(MPI_Info_get_nkeys(other, &other_keys));
    MTEST_CHECK(keys >= 0, why);
    MTEST_CHECK_INT(other_keys, keys, why);
    for (int i = 0; i < keys; i++) {
        char key[MPI_MAX_INFO_KEY + 1], value[VALUE_SIZE], other_value[VALUE_SIZE];
        MTest_Poison(key, sizeof key);
        MTEST_CALL(MPI_Info_get_nthkey(info, i, key));
        if (!check_terminated(key, sizeof key, why))
            continue;
        MTest_Detail("key %s", key);
        MTEST_CHECK(info_value(info, key, value), why);
        MTEST_CHECK(info_value(other, key, other_value), why);
        MTEST_CHECK_STR(other_value, value, why);
    }
}

static void check_independent(MPI_Info changed, MPI_Info other, const char *why)
{
    char value[VALUE_SIZE];
    MTEST_CALL(MPI_Info_set(changed, "mpitest_mark", "here"));
    MTEST_CHECK(info_value(changed, "mpitest_mark", value), why);
    MTEST_CHECK(!info_value(other, "mpitest_mark", value), why);
}

static void check_duplicate(void)
{
    static const char why[] = "MPI-5.0 10: a duplicate is a new object with the same pairs";
    MPI_Info copy = MPI_INFO_NULL;
    MTEST_CALL(MPI_Info_dup(MPI_INFO_ENV, &copy));
    check_same_pairs(MPI_INFO_ENV, copy, why);
    check_independent(copy, MPI_INFO_ENV, why);
    MTEST_CALL(MPI_Info_free(&copy));
}

#ifdef HAVE_MPI_INFO_CREATE_ENV
static void check_created(MPI_Info info, bool with_arguments, const char *why)
{
    /* Without the arguments the library may not know the right values. */
    if (with_arguments) {
        check_command_line(info);
        check_settings(info);
    }
    /* What it lists can be read. */
    check_same_pairs(info, info, why);
}

static void check_create_env(int argc, char **argv)
{
    static const char why[] = "MPI-5.0 10: MPI_Info_create_env builds a new object each time";
    MPI_Info first = MPI_INFO_NULL, second = MPI_INFO_NULL;
    MTEST_CALL(MPI_Info_create_env(argc, argv, &first));
    MTEST_CALL(MPI_Info_create_env(argc, argv, &second));
    if (!MTEST_CHECK(first != MPI_INFO_NULL && second != MPI_INFO_NULL, why) ||
        !MTEST_CHECK(first != MPI_INFO_ENV && second != MPI_INFO_ENV && first != second, why))
        return;
    /* The two need not be identical. */
    check_created(first, argv != NULL, why);
    check_created(second, argv != NULL, why);
    check_independent(first, second, why);
    check_independent(second, MPI_INFO_ENV, why);
    MTEST_CALL(MPI_Info_free(&first));
    MTEST_CALL(MPI_Info_free(&second));
}
#else
static void check_create_env(int argc, char **argv)
{
    (void)argc, (void)argv;
    MTest_Missing("MPI_Info_create_env", 4, 0);
}
#endif

/* Without MPI the library may know nothing of the launch but these arguments. */
static void check_outside_mpi(int argc, char **argv)
{
#if defined HAVE_MPI_INFO_CREATE_ENV && MPI_VERSION >= 4
    MPI_Info info = MPI_INFO_NULL;
    MTEST_CALL(MPI_Info_create_env(argc, argv, &info));
    check_command_line(info);
    check_same_pairs(info, info, rule);
    MTEST_CALL(MPI_Info_free(&info));
#else
    (void)argc, (void)argv;
    MTest_Missing("MPI_Info_create_env before MPI_Init", 4, 0);
#endif
}

int main(int argc, char **argv)
{
    note_launch(argc, argv);
    if (MTest_Case("MPI_Info_create_env before MPI_Init"))
        check_outside_mpi(argc, argv);
    MTest_Case("MPI_Init");
    MTest_Init(&argc, &argv);
    note_launch(argc, argv);
    if (MTest_Case("command line"))
        check_command_line(MPI_INFO_ENV);
    if (MTest_Case("settings"))
        check_settings(MPI_INFO_ENV);
    if (MTest_Case("duplicate"))
        check_duplicate();
    if (MTest_Case("MPI_Info_create_env with arguments"))
        check_create_env(argc, argv);
    if (MTest_Case("MPI_Info_create_env without arguments"))
        check_create_env(0, NULL);
    return MTest_Done();
}
