/* Info objects as arguments and results of other calls.
 *
 * A call ignores the keys that it does not know, leaves the object as it was, and needs it no more
 * once it has returned. An object that a call returns is an ordinary one, and the program's own. */
#include "model.h"
#include "mtest_scratch.h"

/* Checks that the call has left the hints alone, then spoils and frees them. */
static void take_back(Model *hints)
{
    check_all(hints);
    for (int i = hints->count; i > 0; i--)
        MTEST_CALL(MPI_Info_set(hints->info, hints->pairs[i - 1].key, "spoilt"));
    destroy(hints);
}

static Model make_hints(void)
{
    char key[LONGEST_KEY + 1], value[LONGEST_VALUE + 1];
    Model hints = create();
    set(&hints, "mpitest_unknown", "nobody knows");
    /* Defaults, which are true of any program. */
    set(&hints, "mpi_assert_no_any_tag", "false");
    set(&hints, "no_locks", "false");
    set(&hints, "collective_buffering", "true");
    set(&hints, spell(key, LONGEST_KEY, 0), spell(value, LONGEST_VALUE, 0));
    check_all(&hints);
    return hints;
}

/* `first` and `second` come from two calls with the same arguments. */
static void check_results(MPI_Info first, MPI_Info second)
{
    if (!MTEST_CHECK(first != MPI_INFO_NULL && second != MPI_INFO_NULL && first != second,
                     "MPI-5.0 7.4.4, 12.2.7, 14.2.8: each call returns a new info object"))
        return;
    Model changed = adopt(first), other = adopt(second), copy = duplicate(&changed);
    for (int i = 0; i < copy.count; i++) {
        if (strcmp(copy.pairs[i].value, "spoilt") == 0)
            MTEST_FAIL("MPI-5.0 10: later changes to an info argument have no effect",
                       "%s: expected the value at the call, got a later one", copy.pairs[i].key);
        if (i % 2)
            delete_key(&changed, copy.pairs[i].key);
        else
            set(&changed, copy.pairs[i].key, "spoilt");
    }
    set(&changed, "mpitest_own", "value");
    check_all(&changed);
    destroy(&changed);
    check_all(&other);
    check_all(&copy);
    destroy(&other);
    destroy(&copy);
}

/* Twice, to see that changing the first results did not reach the object. */
#define CHECK_RESULTS(get_info, ...)                                                               \
    for (int round = 0; round < 2; round++) {                                                      \
        MPI_Info first = MPI_INFO_NULL, second = MPI_INFO_NULL;                                    \
        MTEST_CALL(get_info(__VA_ARGS__, &first));                                                 \
        MTEST_CALL(get_info(__VA_ARGS__, &second));                                                \
        check_results(first, second);                                                              \
    }

static void use_comm(MPI_Comm comm)
{
    CHECK_RESULTS(MPI_Comm_get_info, comm)
    MTEST_CALL(MPI_Barrier(comm));
    MTEST_CALL(MPI_Comm_free(&comm));
}

static void comm_dup(Model *hints)
{
    MPI_Comm comm;
    MTEST_CALL(MPI_Comm_dup_with_info(MPI_COMM_WORLD, hints->info, &comm));
    take_back(hints);
    use_comm(comm);
}

static void comm_idup(Model *hints)
{
#ifdef HAVE_MPI_COMM_IDUP_WITH_INFO
    MPI_Comm comm;
    MPI_Request request;
    MTEST_CALL(MPI_Comm_idup_with_info(MPI_COMM_WORLD, hints->info, &comm, &request));
    take_back(hints);
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    use_comm(comm);
#else
    MTest_Missing("MPI_Comm_idup_with_info", 4, 0);
    destroy(hints);
#endif
}

static void comm_set(Model *hints)
{
    MPI_Comm comm;
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    MTEST_CALL(MPI_Comm_set_info(comm, hints->info));
    take_back(hints);
    use_comm(comm);
}

static void comm_split(Model *hints)
{
    MPI_Comm comm;
    MTEST_CALL(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, hints->info, &comm));
    take_back(hints);
    use_comm(comm);
}

static void graph(Model *hints)
{
    const int self[] = {MTest_Rank()}, weight[] = {1};
    MPI_Comm comm;
    MTEST_CALL(MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, self, weight, 1, self, weight,
                                              hints->info, 0, &comm));
    take_back(hints);
    use_comm(comm);
}

static void memory(Model *hints)
{
    void *base = NULL;
    MTEST_CALL(MPI_Alloc_mem(64, hints->info, &base));
    take_back(hints);
    MTEST_CALL(MPI_Free_mem(base));
}

static void window(Model *hints, bool at_creation)
{
    void *base;
    MPI_Win win;
    MTEST_CALL(MPI_Win_allocate(64, 1, at_creation ? hints->info : MPI_INFO_NULL, MPI_COMM_WORLD,
                                &base, &win));
    if (!at_creation)
        MTEST_CALL(MPI_Win_set_info(win, hints->info));
    take_back(hints);
    CHECK_RESULTS(MPI_Win_get_info, win)
    MTEST_CALL(MPI_Win_free(&win));
}

static void win_allocate(Model *hints)
{
    window(hints, true);
}

static void win_set(Model *hints)
{
    window(hints, false);
}

typedef enum { AT_OPEN, BY_SET_INFO, BY_SET_VIEW } FileCall;

static void file_hints(Model *hints, FileCall call)
{
#ifdef HAVE_MPI_FILE_OPEN
    static bool has_scratch;
    char path[MTEST_PATH_SIZE];
    MPI_File file;
    has_scratch = has_scratch || MTest_MakeScratch();
    if (!has_scratch) {
        destroy(hints);
        return;
    }
    MTEST_CALL(MPI_File_open(MPI_COMM_WORLD, MTest_ScratchPath(path, "file%d", call),
                             MPI_MODE_CREATE | MPI_MODE_RDWR,
                             call == AT_OPEN ? hints->info : MPI_INFO_NULL, &file));
    if (call == BY_SET_INFO)
        MTEST_CALL(MPI_File_set_info(file, hints->info));
    if (call == BY_SET_VIEW)
        MTEST_CALL(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", hints->info));
    take_back(hints);
    CHECK_RESULTS(MPI_File_get_info, file)
    MTEST_CALL(MPI_File_close(&file));
#else
    (void)call;
    MTest_Missing("MPI_File_open", 2, 0);
    destroy(hints);
#endif
}

static void file_open(Model *hints)
{
    file_hints(hints, AT_OPEN);
}

static void file_set(Model *hints)
{
    file_hints(hints, BY_SET_INFO);
}

static void file_view(Model *hints)
{
    file_hints(hints, BY_SET_VIEW);
}

static void session_init(Model *hints)
{
#ifdef HAVE_MPI_SESSION_INIT
    MPI_Session session;
    MTEST_CALL(MPI_Session_init(hints->info, MPI_ERRORS_RETURN, &session));
    take_back(hints);
    CHECK_RESULTS(MPI_Session_get_info, session)
    CHECK_RESULTS(MPI_Session_get_pset_info, session, "mpi://WORLD")
    MTEST_CALL(MPI_Session_finalize(&session));
#else
    MTest_Missing("MPI_Session_init", 4, 0);
    destroy(hints);
#endif
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(Model *hints);
        int edition;
    } users[] = {
        {"MPI_Comm_dup_with_info", comm_dup, 3},
        {"MPI_Comm_idup_with_info", comm_idup, 4},
        {"MPI_Comm_set_info", comm_set, 3},
        {"MPI_Comm_split_type", comm_split, 3},
        {"MPI_Dist_graph_create_adjacent", graph, 3},
        {"MPI_Alloc_mem", memory, 2},
        {"MPI_Win_allocate", win_allocate, 3},
        {"MPI_Win_set_info", win_set, 3},
        {"MPI_File_open", file_open, 2},
        {"MPI_File_set_info", file_set, 2},
        {"MPI_File_set_view", file_view, 2},
        {"MPI_Session_init", session_init, 4},
    };
    MTest_PrepareScratch();
    MTest_Init(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(users); i++)
        if (MTest_Case("%s", users[i].name) && MTest_Needs(users[i].name, users[i].edition, 0)) {
            Model hints = make_hints();
            users[i].run(&hints);
        }
    return MTest_Done();
}
