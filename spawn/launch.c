/* MPI_Comm_spawn and MPI_Comm_spawn_multiple start what the root asks for, and say how it went. */
#include "support.h"

enum { MAX_COMMANDS = 3, MAX_CHILDREN = 4, LONG_WORD = 3000, MANY_WORDS = 200 };

typedef struct {
    int processes;
    char **argv;
    const char *key, *value;
} Command;

/* What the other parents pass for the arguments that count only at the root. */
typedef enum { SAME, NOTHING, SOMETHING_ELSE } Elsewhere;

typedef struct {
    const char *entry, *name;
    Command commands[MAX_COMMANDS];
    Elsewhere elsewhere; /* unless SAME, the parents are in reverse order and the last is root */
    bool ignores_codes;
} Launch;

#define WORDS(...) ((char *[]){__VA_ARGS__, NULL})

static char long_word[LONG_WORD + 1], numbers[MANY_WORDS][8], *many_words[MANY_WORDS + 1];
static char *no_words[] = {NULL};

static const Launch launches[] = {
    {"plain", "spawn without arguments", .commands = {{2, .key = "no_such_key", .value = "x"}}},
    {"plain", "spawn with null arguments but at the root",
     .commands = {{2, .argv = WORDS("-n", "7", ":", "--last")}}, .elsewhere = NOTHING,
     .ignores_codes = true},
    {"plain", "spawn with other arguments but at the root",
     .commands = {{2, .argv = WORDS("root's")}}, .elsewhere = SOMETHING_ELSE},
    {"plain", "spawn with the key soft", .commands = {{2, .key = "soft", .value = "1,5:9"}}},

    {"multiple", "three commands, with null arguments but at the root",
     .commands = {{1, .argv = WORDS("a", "b", "c")},
                  {2, .argv = no_words},
                  {1, .argv = WORDS("d")}},
     .elsewhere = NOTHING, .ignores_codes = true},
    {"multiple", "two commands, with other arguments but at the root",
     .commands = {{2, .argv = WORDS("first")}, {1, .argv = WORDS("second", "2")}},
     .elsewhere = SOMETHING_ELSE},
    {"multiple", "three commands without arguments, each with a key",
     .commands = {{1, .key = "wdir", .value = "/"},
                  {1, .key = "appnum", .value = "41"},
                  {2, .key = "mpi_initial_errhandler", .value = "mpi_errors_return"}}},

    {"words", "arguments with blanks and signs",
     .commands = {{1, .argv = WORDS("two words", " around ", "a=b;c,d", "'\"\\", "$HOME *",
                                    "\xc3\xa9")}}},
    {"words", "an empty argument", .commands = {{1, .argv = WORDS("before", "", "after")}}},
    {"words", "an argument of two lines", .commands = {{1, .argv = WORDS("one\ntwo", "after")}}},
    {"words", "a long argument", .commands = {{1, .argv = WORDS(long_word, "after")}}},
    {"words", "many arguments", .commands = {{1, .argv = many_words}}},
};

static const char order_rule[] =
    "MPI-5.0 11.8.2: the groups are ordered as the parents' communicator and the children's world";

static int command_count(const Launch *launch)
{
    int count = 0;
    while (count < MAX_COMMANDS && launch->commands[count].processes)
        count++;
    return count;
}

static int process_count(const Launch *launch)
{
    int count = 0;
    for (int i = 0; i < MAX_COMMANDS; i++)
        count += launch->commands[i].processes;
    return count;
}

static bool has_key(const Command *command, const char *key)
{
    return command->key && strcmp(command->key, key) == 0;
}

/* The one soft launch allows one child, or both if the library ignores the key. */
static int expected_children(const Launch *launch, int started)
{
    return has_key(launch->commands, "soft") && started == 1 ? 1 : process_count(launch);
}

static int spawn_at_root(const Launch *launch, int root, MPI_Comm comm, MPI_Comm *inter, int *codes)
{
    int count = command_count(launch), processes[MAX_COMMANDS], error;
    char *programs[MAX_COMMANDS], **argvs[MAX_COMMANDS];
    MPI_Info infos[MAX_COMMANDS];
    for (int i = 0; i < MAX_COMMANDS; i++) {
        const Command *command = &launch->commands[i];
        programs[i] = program;
        argvs[i] = command->argv ? command->argv : MPI_ARGV_NULL;
        processes[i] = command->processes;
        infos[i] = MPI_INFO_NULL;
        if (command->key) {
            MTEST_CALL(MPI_Info_create(&infos[i]));
            MTEST_CALL(MPI_Info_set(infos[i], command->key, command->value));
        }
    }
    if (count == 1)
        error = MPI_Comm_spawn(program, argvs[0], processes[0], infos[0], root, comm, inter, codes);
    else
        error = MPI_Comm_spawn_multiple(count, programs,
                                        launch->commands->argv ? argvs : MPI_ARGVS_NULL, processes,
                                        infos, root, comm, inter, codes);
    for (int i = 0; i < MAX_COMMANDS; i++)
        if (infos[i] != MPI_INFO_NULL)
            MTEST_CALL(MPI_Info_free(&infos[i]));
    return error;
}

static int spawn_elsewhere(const Launch *launch, int root, MPI_Comm comm, MPI_Comm *inter,
                           int *codes)
{
    bool single = command_count(launch) == 1;
    char **argv = WORDS("ignored");
    MPI_Info info = MPI_INFO_NULL;
    int one = 1;
    if (launch->elsewhere == SAME)
        return spawn_at_root(launch, root, comm, inter, codes);
    if (launch->elsewhere == NOTHING)
        return single
                   ? MPI_Comm_spawn(NULL, NULL, -1, info, root, comm, inter, codes)
                   : MPI_Comm_spawn_multiple(0, NULL, NULL, NULL, NULL, root, comm, inter, codes);
    return single
               ? MPI_Comm_spawn(program, argv, one, info, root, comm, inter, codes)
               : MPI_Comm_spawn_multiple(1, &program, &argv, &one, &info, root, comm, inter, codes);
}

static void check_codes(const int *codes, int wanted, int started)
{
    static const char rule[] = "MPI-5.0 11.8.2: there is a code for each process that the root "
                               "asked for, and MPI_SUCCESS for each that started";
    int successes = 0;
    for (int i = 0; i < wanted; i++) {
        successes += codes[i] == MPI_SUCCESS;
        if (codes[i] != MPI_SUCCESS && MTEST_CHECK(codes[i] != UNSET, rule))
            MTEST_CHECK_INT(class_of(codes[i]), MPI_ERR_SPAWN, rule);
    }
    MTEST_CHECK_INT(successes, started, rule);
}

static void run_parent(const Launch *launch)
{
    bool reversed = launch->elsewhere != SAME;
    int wanted = process_count(launch), root = reversed ? MTest_Size() - 1 : 0;
    int *codes = MTest_Buffer(wanted * sizeof *codes, 0);
    for (int i = 0; i < wanted; i++)
        codes[i] = UNSET;
    MPI_Comm comm, inter = MPI_COMM_NULL;
    MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, 0, reversed ? -MTest_Rank() : 0, &comm));
    MTEST_CALL(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN));
    int error = (rank_in(comm) == root ? spawn_at_root : spawn_elsewhere)(
        launch, root, comm, &inter, launch->ignores_codes ? MPI_ERRCODES_IGNORE : codes);
    if (greet_children(error, comm, inter)) {
        int parents = MTest_Size(), children = expected_children(launch, remote_size_of(inter));
        if (!launch->ignores_codes)
            check_codes(codes, wanted, children);
        if (launch == launches)
            check_returns_errors(inter);
        MTEST_CALL(
            MPI_Bcast(&parents, 1, MPI_INT, rank_in(inter) ? MPI_PROC_NULL : MPI_ROOT, inter));
        check_bridge(inter, comm, children, false, order_rule);
        part(&inter);
    }
    MTEST_CALL(MPI_Comm_free(&comm));
    MTEST_FREE_BUFFER(codes, "MPI-5.0 11.8.2: the array of codes has maxprocs elements");
}

static void check_arguments(char **expected, int argc, char **argv)
{
    static const char rule[] = "MPI-5.0 11.8.2: main gets the arguments, shifted by one";
    int count = 0;
    for (; expected && expected[count]; count++)
        if (count + 1 < argc && strcmp(argv[count + 1], expected[count]) != 0)
            MTEST_FAIL(rule, "argv[%d] differs: expected %zu characters, got %zu", count + 1,
                       strlen(expected[count]), strlen(argv[count + 1]));
    MTEST_CHECK_INT(argc, count + 1, rule);
}

static int world_attribute(int key)
{
    int *value = NULL, found = 0;
    MTEST_CALL(MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &found));
    return found ? *value : UNSET;
}

static void check_attributes(const Command *command, int number)
{
    int appnum = world_attribute(MPI_APPNUM), universe = world_attribute(MPI_UNIVERSE_SIZE);
    if (!has_key(command, "appnum") || appnum != strtol(command->value, NULL, 10))
        MTEST_CHECK_INT(appnum, number, "MPI-5.0 11.10.3: MPI_APPNUM is the command's number");
    int first = universe;
    MTEST_CALL(MPI_Bcast(&first, 1, MPI_INT, 0, MPI_COMM_WORLD));
    MTEST_CHECK_INT(universe, first, "MPI-5.0 11.10.1: one world has one MPI_UNIVERSE_SIZE");
}

/* A library may ignore the reserved keys, but must not apply them to another command. */
static void check_keys(const Command *command, MPI_Errhandler initial)
{
    static const char rule[] = "MPI-5.0 11.8.4: a reserved key acts as described, if at all";
    char folder[2];
    if (has_key(command, "wdir") && !(getcwd(folder, sizeof folder) && *folder == '/'))
        MTEST_ADVISE(rule, "wdir is ignored");
    if (!has_key(command, "mpi_initial_errhandler"))
        MTEST_CHECK(initial == MPI_ERRORS_ARE_FATAL,
                    "MPI-5.0 11.8.3: an info object applies to its own command");
    else if (initial != MPI_ERRORS_RETURN && MTest_Claims(4, 0))
        MTEST_ADVISE(rule, "mpi_initial_errhandler is ignored");
}

static void run_child(const Launch *launch, int argc, char **argv)
{
    MPI_Comm inter = parent_comm();
    MPI_Errhandler initial = MPI_ERRHANDLER_NULL;
    int number = 0, parents = UNSET;
    for (int first = launch->commands->processes;
         first <= MTest_Rank() && number < command_count(launch) - 1;)
        first += launch->commands[++number].processes;
    const Command *command = &launch->commands[number];

    MTest_Detail("child of command %d", number);
    MTEST_CHECK_INT(MTest_Size(), expected_children(launch, MTest_Size()),
                    "MPI-5.0 11.8.3: the children of one call form one MPI_COMM_WORLD");
    check_arguments(command->argv, argc, argv);
    check_attributes(command, number);
    MTEST_CALL(MPI_Comm_get_errhandler(MPI_COMM_WORLD, &initial));
    check_keys(command, initial);
    MTEST_CALL(MPI_Errhandler_free(&initial));
    MTEST_CALL(MPI_Bcast(&parents, 1, MPI_INT, 0, inter));
    check_bridge(inter, MPI_COMM_WORLD, parents, true, order_rule);
    part(&inter);
}

int main(int argc, char **argv)
{
    const char *entry = start_family(&argc, &argv);
    memset(long_word, 'w', LONG_WORD);
    for (int i = 0; i < MANY_WORDS; i++) {
        snprintf(numbers[i], sizeof numbers[i], "w%d", i);
        many_words[i] = numbers[i];
    }
    for (size_t i = 0; i < MTEST_COUNT(launches); i++) {
        if (strcmp(launches[i].entry, entry) != 0 || !family_case(launches[i].name))
            continue;
        if (is_child())
            run_child(&launches[i], argc, argv);
        else
            run_parent(&launches[i]);
    }
    return end_family();
}
