/* Faults in what the spawn calls start and report, and in what the children then see. */
#include "fault.h"

enum { MAX_COMMANDS = 8, MAX_WORDS = 256 };

/* The root's arguments of either call, in a form that can be changed. */
typedef struct {
    int count, processes[MAX_COMMANDS];
    char *commands[MAX_COMMANDS], **argvs[MAX_COMMANDS];
    MPI_Info infos[MAX_COMMANDS];
} Launch;

/* These strike in the children, which get the batch only if one of them is active. */
enum { NO_PARENT, STALE, STALE_IF_FREED, LOST_WITH_COPY, NO_NAME, APPNUM, UNIVERSE };
static struct {
    struct fault fault;
} in_child[] = {
    {ROW_FAULT("child_has_no_parent", "a child's parent communicator is null")},
    {ROW_FAULT("parent_outlives_disconnect", "a disconnected parent communicator is still given")},
    {ROW_FAULT("parent_outlives_free", "a freed parent communicator is still given")},
    {ROW_FAULT("parent_lost_with_copy", "disconnecting any communicator nulls the parent")},
    {ROW_FAULT("parent_has_no_name", "the parent communicator has the empty name")},
    {ROW_FAULT("appnum_is_0", "MPI_APPNUM is 0 for every command")},
    {ROW_FAULT("universe_by_rank", "MPI_UNIVERSE_SIZE differs among the children")},
};
FAULT_TABLE(in_child)

static int word_count(char *const *argv)
{
    int count = 0;
    while (argv && argv[count])
        count++;
    return count;
}

static void prepend(char **argv, char *word)
{
    memmove(argv + 1, argv, (word_count(argv) + 1) * sizeof *argv);
    argv[0] = word;
}

static void spoil_words(char **argv, char *command)
{
    int count = word_count(argv);
    if (count && FAULT("last_argument_lost", "the last argument is dropped"))
        argv[count - 1] = NULL;
    if (count && FAULT("not_shifted", "the first argument is taken for the program's name"))
        memmove(argv, argv + 1, count * sizeof *argv);
    if (!count && FAULT("command_as_argument", "a command without arguments gets its own name"))
        prepend(argv, command);
    if (count > 100 && FAULT("hundred_arguments", "only 100 arguments are passed"))
        argv[100] = NULL;
    for (int i = 0; argv[i]; i++) {
        if (argv[i][0] == ' ' && FAULT("blanks_stripped", "leading blanks go, as in Fortran"))
            argv[i]++;
        if (strcmp(argv[i], ":") == 0 && FAULT("colon_ends", "a colon ends the arguments"))
            argv[i] = NULL;
    }
}

static void pass_on_batch(char **command, char **argv)
{
    static char preload[8192];
    bool needed = false;
    for (size_t i = 0; i < COUNT(in_child); i++)
        needed |= fault_strikes(&in_child[i].fault);
    if (!needed)
        return;
    snprintf(preload, sizeof preload, "LD_PRELOAD=%s", getenv("LD_PRELOAD"));
    prepend(argv, *command);
    prepend(argv, preload);
    *command = "/usr/bin/env";
}

static void spoil_commands(Launch *launch)
{
    int last = launch->count - 1;
    if (launch->processes[last] > 1 && launch->infos[last] == MPI_INFO_NULL &&
        FAULT("one_process_short", "the last command starts one process too few"))
        launch->processes[last]--;
    if (last == 0)
        return;
    if (FAULT("last_command_lost", "the last command is not started"))
        launch->count--;
    if (FAULT("first_arguments_for_all", "the last command gets the arguments of the first"))
        launch->argvs[last] = launch->argvs[0];
    if (launch->processes[0] != launch->processes[last] &&
        FAULT("counts_swapped", "the first and last commands swap their counts")) {
        int first = launch->processes[0];
        launch->processes[0] = launch->processes[last];
        launch->processes[last] = first;
    }
}

static void fill_launch(Launch *launch, int count, char *commands[], char **argvs[],
                        const int processes[], const MPI_Info infos[])
{
    static char *words[MAX_COMMANDS][MAX_WORDS + 4];
    if (count < 1)
        abort();
    launch->count = count;
    for (int i = 0; i < count; i++) {
        char **given = argvs == MPI_ARGVS_NULL ? NULL : argvs[i];
        if (count > MAX_COMMANDS || word_count(given) > MAX_WORDS)
            abort();
        memset(words[i], 0, sizeof words[i]);
        for (int j = 0; given && given[j]; j++)
            words[i][j] = given[j];
        launch->commands[i] = commands[i];
        launch->argvs[i] = words[i];
        launch->processes[i] = processes[i];
        launch->infos[i] = infos[i];
        spoil_words(words[i], commands[i]);
        pass_on_batch(&launch->commands[i], words[i]);
    }
    spoil_commands(launch);
}

static int rank_in(MPI_Comm comm)
{
    int rank;
    PMPI_Comm_rank(comm, &rank);
    return rank;
}

static bool is_reordered(MPI_Comm comm)
{
    int relation;
    PMPI_Comm_compare(comm, MPI_COMM_WORLD, &relation);
    return relation == MPI_SIMILAR;
}

static void spoil_parents(int *root, MPI_Comm *comm)
{
    if (*root != 0 && FAULT("root_ignored", "the arguments of rank 0 count"))
        *root = 0;
    if (is_reordered(*comm) && FAULT("world_order", "the parents are in the order of the world")) {
        int rank = world_rank();
        PMPI_Bcast(&rank, 1, MPI_INT, *root, *comm);
        *root = rank;
        *comm = MPI_COMM_WORLD;
    }
}

static int spoil_codes(int error, int *codes, bool at_root, MPI_Comm inter)
{
    int started;
    if (error != MPI_SUCCESS || codes == MPI_ERRCODES_IGNORE)
        return error;
    PMPI_Comm_remote_size(inter, &started);
    if (FAULT("last_code_fails", "the last child is reported not to have started"))
        codes[started - 1] = MPI_ERR_SPAWN;
    if (!at_root && FAULT("codes_at_root_only", "only the root's codes are right"))
        codes[0] = MPI_ERR_SPAWN;
    if (FAULT("one_code_too_many", "a code is stored after the array"))
        codes[started] = MPI_SUCCESS;
    return error;
}

int MPI_Comm_spawn(const char *command, char *argv[], int processes, MPI_Info info, int root,
                   MPI_Comm comm, MPI_Comm *inter, int codes[])
{
    spoil_parents(&root, &comm);
    bool at_root = rank_in(comm) == root;
    if (!at_root && processes < 0 && FAULT("count_checked_everywhere", "all check maxprocs"))
        return MPI_ERR_ARG;
    if (at_root) {
        Launch launch;
        fill_launch(&launch, 1, (char **)&command, &argv, &processes, &info);
        command = launch.commands[0];
        argv = *launch.argvs[0] || argv ? launch.argvs[0] : MPI_ARGV_NULL;
        processes = launch.processes[0];
    }
    int error = NEXT(MPI_Comm_spawn)(command, argv, processes, info, root, comm, inter, codes);
    return spoil_codes(error, codes, at_root, *inter);
}

int MPI_Comm_spawn_multiple(int count, char *commands[], char **argvs[], const int processes[],
                            const MPI_Info infos[], int root, MPI_Comm comm, MPI_Comm *inter,
                            int codes[])
{
    Launch launch;
    spoil_parents(&root, &comm);
    bool at_root = rank_in(comm) == root;
    if (!at_root && !commands && FAULT("commands_checked_everywhere", "all check the commands"))
        return MPI_ERR_ARG;
    if (at_root) {
        fill_launch(&launch, count, commands, argvs, processes, infos);
        count = launch.count;
        commands = launch.commands;
        argvs = argvs || *launch.argvs[0] ? launch.argvs : MPI_ARGVS_NULL;
        processes = launch.processes;
    }
    int error = NEXT(MPI_Comm_spawn_multiple)(count, commands, argvs, processes, infos, root, comm,
                                              inter, codes);
    return spoil_codes(error, codes, at_root, *inter);
}

static bool strikes_child(int fault)
{
    return in_child[fault].fault.active;
}

static MPI_Comm true_parent(void)
{
    MPI_Comm parent;
    PMPI_Comm_get_parent(&parent);
    return parent;
}

static MPI_Comm stale_parent = MPI_COMM_NULL;
static bool parent_is_lost;

int MPI_Comm_get_parent(MPI_Comm *parent)
{
    if (true_parent() == MPI_COMM_NULL && FAULT("no_parent_no_output", "null is not stored"))
        return MPI_SUCCESS;
    int error = NEXT(MPI_Comm_get_parent)(parent);
    if (strikes_child(NO_PARENT) || parent_is_lost)
        *parent = MPI_COMM_NULL;
    if (stale_parent != MPI_COMM_NULL)
        *parent = stale_parent;
    return error;
}

int MPI_Comm_disconnect(MPI_Comm *comm)
{
    if (strikes_child(STALE) && *comm == true_parent())
        stale_parent = *comm;
    parent_is_lost = strikes_child(LOST_WITH_COPY);
    return NEXT(MPI_Comm_disconnect)(comm);
}

int MPI_Comm_free(MPI_Comm *comm)
{
    if (strikes_child(STALE_IF_FREED) && *comm == true_parent())
        stale_parent = *comm;
    return NEXT(MPI_Comm_free)(comm);
}

int MPI_Comm_get_name(MPI_Comm comm, char *name, int *length)
{
    int error = NEXT(MPI_Comm_get_name)(comm, name, length);
    if (strikes_child(NO_NAME) && comm == true_parent()) {
        *name = '\0';
        *length = 0;
    }
    return error;
}

int MPI_Comm_get_attr(MPI_Comm comm, int key, void *value, int *found)
{
    static int number;
    if (!(key == MPI_APPNUM && strikes_child(APPNUM)) &&
        !(key == MPI_UNIVERSE_SIZE && strikes_child(UNIVERSE)))
        return NEXT(MPI_Comm_get_attr)(comm, key, value, found);
    number = key == MPI_APPNUM ? 0 : 8 + world_rank();
    *(int **)value = &number;
    *found = 1;
    return MPI_SUCCESS;
}
