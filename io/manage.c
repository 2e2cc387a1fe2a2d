/* Opening, closing, deleting and resizing files, and asking about them. */
#include "files.h"
#include "hints.h"
#include "model/mtest_comms.h"

#include <signal.h>
#include <sys/resource.h>

enum { OLD_SIZE = 100 };

static void advise_class(int code, int class, const char *what)
{
    if (error_class(code) != class)
        MTEST_ADVISE("MPI-5.0 14.8: errors have the classes of Table 16",
                     "%s: expected class %d, got %d", what, class, error_class(code));
}

static void check_pointers(const File *file, MPI_Offset expected, const char *rule)
{
    MTEST_CHECK_INT(get_position(file), expected, rule);
    MTEST_CHECK_INT(get_position_shared(file), expected, rule);
}

static void check_mode(MPI_Comm comm, int amode, bool exists)
{
    File file = exists ? old_file(comm, OLD_SIZE) : unused_name(comm);
    const MPI_Offset size = exists ? OLD_SIZE : 0;
    int got = -1, atomic = -1;
    MTest_Detail("amode %d, %s file", amode, exists ? "old" : "new");
    open_file(&file, amode, NULL);
    MTEST_CALL(MPI_File_get_amode(file.handle, &got));
    MTEST_CHECK_INT(got, amode, "MPI-5.0 14.2.7: the access mode is the one that was given");
    MTEST_CALL(MPI_File_get_atomicity(file.handle, &atomic));
    MTEST_CHECK_INT(atomic, 0, "MPI-5.0 14.2.1: files are opened in nonatomic mode");
    if (!(amode & MPI_MODE_SEQUENTIAL)) {
        MTEST_CHECK_INT(get_size(&file), size, "MPI-5.0 14.2.1: opening truncates nothing");
        check_pointers(&file, amode & MPI_MODE_APPEND ? size : 0,
                       "MPI-5.0 14.2.1: pointers start at 0, or with MPI_MODE_APPEND at the end");
    }
    close_file(&file);
    if (amode & MPI_MODE_DELETE_ON_CLOSE)
        MTEST_CHECK_INT(stored_size(&file), -1, "MPI-5.0 14.2.2: the file is deleted on closing");
    else
        MTEST_CHECK(stored_size(&file) == size && has_old_bytes(&file, 0, size),
                    "MPI-5.0 14.2.1: opening and closing leave a file as it was, or new and empty");
    remove_file(&file);
}

static void check_modes(int extra)
{
    const int directions[] = {MPI_MODE_RDONLY, MPI_MODE_WRONLY, MPI_MODE_RDWR};
    for (int i = 0; i < (extra & MPI_MODE_SEQUENTIAL ? 2 : 3); i++) {
        check_mode(MPI_COMM_WORLD, directions[i] | extra, true);
        if (directions[i] == MPI_MODE_RDONLY)
            continue;
        check_mode(MPI_COMM_WORLD, directions[i] | extra | MPI_MODE_CREATE, i == 1);
        check_mode(MPI_COMM_WORLD, directions[i] | extra | MPI_MODE_CREATE | MPI_MODE_EXCL, false);
    }
}

/* Whoever does the deleting, the first rank of the world need not be there, or be first. */
static void check_deleted_by_others(void)
{
    for (int parts = 1; parts <= 2; parts++) {
        MPI_Comm comm;
        MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, MTest_Rank() % parts, -MTest_Rank(), &comm));
        check_mode(comm, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, true);
        MTEST_CALL(MPI_Comm_free(&comm));
    }
}

static void check_append(void)
{
    static const char rule[] = "MPI-5.0 14.2.1: MPI_MODE_APPEND only sets the first position";
    File file = old_file(MPI_COMM_WORLD, OLD_SIZE);
    char stored[4];
    open_file(&file, MPI_MODE_WRONLY | MPI_MODE_APPEND, NULL);
    if (file.rank == file.ranks - 1) {
        MTEST_CALL(MPI_File_write_shared(file.handle, "ab", 2, MPI_CHAR, MPI_STATUS_IGNORE));
        MTEST_CALL(MPI_File_seek(file.handle, 2, MPI_SEEK_CUR));
        MTEST_CALL(MPI_File_write(file.handle, "cd", 2, MPI_CHAR, MPI_STATUS_IGNORE));
        MTEST_CALL(MPI_File_write_at(file.handle, 0, "ef", 2, MPI_CHAR, MPI_STATUS_IGNORE));
    }
    close_file(&file);
    MTEST_CHECK_INT(stored_size(&file), OLD_SIZE + 4, rule);
    load_bytes(&file, OLD_SIZE, stored, 4);
    MTEST_CHECK_BYTES(stored, "abcd", 4, rule);
    load_bytes(&file, 0, stored, 2);
    MTEST_CHECK_BYTES(stored, "ef", 2, rule);
    remove_file(&file);
}

/* Returns the error code, and leaves the file closed. */
static int try_to_open(File *file, int amode)
{
    const int code = MPI_File_open(file->comm, file->path, amode, MPI_INFO_NULL, &file->handle);
    if (code == MPI_SUCCESS)
        MTEST_CALL(MPI_File_close(&file->handle));
    MTEST_CALL(MPI_Barrier(file->comm));
    return code;
}

static void check_missing(void)
{
    static const char rule[] = "MPI-5.0 14.2.1: as in POSIX, only MPI_MODE_CREATE creates a file";
    const int modes[] = {MPI_MODE_RDONLY, MPI_MODE_WRONLY, MPI_MODE_RDWR};
    for (size_t i = 0; i < MTEST_COUNT(modes); i++) {
        File file = unused_name(MPI_COMM_WORLD);
        const int code = try_to_open(&file, modes[i]);
        if (MTEST_CHECK(code != MPI_SUCCESS, rule))
            advise_class(code, MPI_ERR_NO_SUCH_FILE, "opening a missing file");
        MTEST_CHECK_INT(stored_size(&file), -1, rule);
    }
}

static void check_exclusive(int extra)
{
    static const char rule[] = "MPI-5.0 14.2.1: MPI_MODE_EXCL refuses a file that exists";
    File file = old_file(MPI_COMM_WORLD, OLD_SIZE);
    const int code = try_to_open(&file, MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | extra);
    if (MTEST_CHECK(code != MPI_SUCCESS, rule))
        advise_class(code, MPI_ERR_FILE_EXISTS, "creating a file that exists");
    MTEST_CHECK(has_old_bytes(&file, 0, OLD_SIZE), rule);
    remove_file(&file);
}

/* These calls are erroneous, so a library need not notice. */
static void advise_on_modes(void)
{
    const int modes[] = {MPI_MODE_CREATE, MPI_MODE_RDONLY | MPI_MODE_RDWR,
                         MPI_MODE_RDONLY | MPI_MODE_CREATE, MPI_MODE_RDONLY | MPI_MODE_EXCL,
                         MPI_MODE_RDWR | MPI_MODE_SEQUENTIAL};
    File file = old_file(MPI_COMM_WORLD, OLD_SIZE);
    for (size_t i = 0; i < MTEST_COUNT(modes); i++)
        advise_class(try_to_open(&file, modes[i]), MPI_ERR_AMODE, "an erroneous access mode");
    remove_file(&file);
}

static void check_delete(void)
{
    File file = old_file(MPI_COMM_SELF, OLD_SIZE), other = old_file(MPI_COMM_SELF, OLD_SIZE);
    MPI_Info info = make_hints((const char *const[]){"filename", other.path, NULL});
    MTEST_CALL(MPI_File_delete(file.path, info));
    MTEST_CHECK_INT(stored_size(&file), -1, "MPI-5.0 14.2.3: the file is deleted");
    MTEST_CHECK_INT(stored_size(&other), OLD_SIZE, "MPI-5.0 14.2.8: the hint filename is ignored");
    free_hints(&info);
    MTEST_CALL(MPI_File_delete(other.path, MPI_INFO_NULL));
    MTEST_CHECK_INT(stored_size(&other), -1, "MPI-5.0 14.2.3: the file is deleted");
}

static void check_delete_missing(void)
{
    const File file = unused_name(MPI_COMM_SELF);
    CHECK_CLASS(MPI_File_delete(file.path, MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE,
                "MPI-5.0 14.2.3: deleting a missing file raises MPI_ERR_NO_SUCH_FILE");
}

/* The view and the pointers must not count, nor change. */
static void check_resize(bool preallocates, MPI_Offset size, int amode, bool in_view)
{
    const char *rule = preallocates ? "MPI-5.0 14.2.5: preallocating only ever lengthens a file"
                                    : "MPI-5.0 14.2.4: the file gets the size, and keeps its data";
    const MPI_Offset expected = preallocates && size < OLD_SIZE ? OLD_SIZE : size;
    File file = old_file(MPI_COMM_WORLD, OLD_SIZE);
    MTest_Detail("from %d to %lld bytes", OLD_SIZE, (long long)size);
    open_file(&file, amode, NULL);
    if (in_view)
        MTEST_CALL(MPI_File_set_view(file.handle, 8, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    MTEST_CALL(MPI_File_seek(file.handle, 20, MPI_SEEK_SET));
    MTEST_CALL(MPI_File_seek_shared(file.handle, 20, MPI_SEEK_SET));
    CHECK_SUCCESS((preallocates ? MPI_File_preallocate : MPI_File_set_size)(file.handle, size),
                  rule);
    make_consistent(&file);
    MTEST_CHECK_INT(get_size(&file), expected, rule);
    check_pointers(&file, 20, "MPI-5.0 14.2.4, 14.2.5: resizing moves no file pointer");
    close_file(&file);
    MTEST_CHECK_INT(stored_size(&file), expected, rule);
    MTEST_CHECK(has_old_bytes(&file, 0, expected < OLD_SIZE ? expected : OLD_SIZE), rule);
    remove_file(&file);
}

static void check_resizes(bool preallocates)
{
    static const MPI_Offset sizes[] = {0, 37, OLD_SIZE, OLD_SIZE + 1, 70001};
    const struct {
        const char *name;
        int amode;
        bool in_view;
    } ways[] = {{"write only", MPI_MODE_WRONLY, false},
                {"read and write", MPI_MODE_RDWR, false},
                {"in a view", MPI_MODE_RDWR, true}};
    for (size_t way = 0; way < MTEST_COUNT(ways); way++)
        if (MTest_Case("%s: %s", preallocates ? "preallocate" : "set size", ways[way].name))
            for (size_t i = 0; i < MTEST_COUNT(sizes); i++)
                check_resize(preallocates, sizes[i], ways[way].amode, ways[way].in_view);
}

/* The communicator is freed while the file is open, as MPI-5.0 14.6.7 allows. */
static void check_group(const MTestCommKind *kind)
{
    MPI_Comm comm = MTest_MakeComm(kind);
    if (comm == MPI_COMM_NULL)
        return;
    MPI_Group expected;
    File file = unused_name(comm);
    open_file(&file, MPI_MODE_CREATE | MPI_MODE_WRONLY, NULL);
    MTEST_CALL(MPI_Comm_group(comm, &expected));
    MTEST_CALL(MPI_Comm_split(comm, 0, 0, &file.comm));
    MTest_FreeComm(&comm);
    for (int i = 0; i < 3; i++) {
        MPI_Group group = MPI_GROUP_EMPTY;
        int result = -1;
        MTEST_CALL(MPI_File_get_group(file.handle, &group));
        MTEST_CALL(MPI_Group_compare(group, expected, &result));
        MTEST_CHECK_INT(result, MPI_IDENT, "MPI-5.0 14.2.7: the group is that of the communicator");
        MTEST_CALL(MPI_Group_free(&group));
    }
    MTEST_CALL(MPI_File_write_ordered(file.handle, &file.rank, 1, MPI_INT, MPI_STATUS_IGNORE));
    close_file(&file);
    int stored;
    load_bytes(&file, file.rank * (MPI_Offset)sizeof stored, &stored, sizeof stored);
    MTEST_CHECK_INT(stored, file.rank, "MPI-5.0 14.4.4: ordered accesses go by rank in the group");
    remove_file(&file);
    MTEST_CALL(MPI_Group_free(&expected));
    MTEST_CALL(MPI_Comm_free(&file.comm));
}

static void check_communicator_unaffected(void)
{
    MPI_Request request;
    int got = -1, done = -1, mine = 77;
    File file = unused_name(MPI_COMM_WORLD);
    MTEST_CALL(MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, file.comm, &request));
    open_file(&file, MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, NULL);
    MTEST_CALL(MPI_File_write_ordered(file.handle, &mine, 1, MPI_INT, MPI_STATUS_IGNORE));
    MTEST_CALL(
        MPI_File_write_at_all(file.handle, 400 + file.rank, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE));
    close_file(&file);
    MTEST_CALL(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
    if (!MTEST_CHECK_INT(done, 0, "MPI-5.0 14.2.1: a file does not affect its communicator"))
        return;
    MTEST_CALL(MPI_Send(&mine, 1, MPI_INT, file.rank, 0, file.comm));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

/* A library may hold data back, so it has until the file is closed to own up. */
static void check_refused_write(bool collective)
{
    static const char rule[] =
        "MPI-5.0 14.4.1: a write accesses all of its data, unless an error is raised";
    enum { LIMIT = 1 << 30, SIZE = 16 };
    struct rlimit old, limit;
    char data[SIZE] = "past the limit";
    File file = unused_name(MPI_COMM_SELF);
    MPI_Status status;
    int count = -1;
    MTest_Poison(&status, sizeof status);
    open_file(&file, MPI_MODE_CREATE | MPI_MODE_WRONLY, NULL);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &old);
    limit = (struct rlimit){LIMIT, old.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
    const int written = (collective ? MPI_File_write_at_all : MPI_File_write_at)(
        file.handle, LIMIT - SIZE / 2, data, SIZE, MPI_CHAR, &status);
    const int closed = MPI_File_close(&file.handle);
    setrlimit(RLIMIT_FSIZE, &old);
    if (written == MPI_SUCCESS && closed == MPI_SUCCESS && stored_size(&file) < LIMIT + SIZE / 2) {
        MTEST_CALL(MPI_Get_count(&status, MPI_CHAR, &count));
        MTEST_ADVISE(rule,
                     "the file took half of %d bytes, and the write succeeded with a count of %d",
                     SIZE, count);
    }
    remove_file(&file);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int amode;
    } extras[] = {{"plain", 0},
                  {"append", MPI_MODE_APPEND},
                  {"unique", MPI_MODE_UNIQUE_OPEN},
                  {"sequential", MPI_MODE_SEQUENTIAL},
                  {"delete on close", MPI_MODE_DELETE_ON_CLOSE}};
    if (!start_io(&argc, &argv))
        return MTest_Done();
    for (size_t i = 0; i < MTEST_COUNT(extras); i++)
        if (MTest_Case("modes: %s", extras[i].name))
            check_modes(extras[i].amode);
    if (MTest_Case("delete on close, in other groups"))
        check_deleted_by_others();
    if (MTest_Case("appending"))
        check_append();
    if (MTest_Case("opening a missing file"))
        check_missing();
    if (MTest_Case("creating a file that exists"))
        check_exclusive(0);
    if (MTest_Case("creating a file that exists, to delete on close"))
        check_exclusive(MPI_MODE_DELETE_ON_CLOSE);
    if (MTest_Case("erroneous modes"))
        advise_on_modes();
    if (MTest_Case("deleting"))
        check_delete();
    if (MTest_Case("deleting a missing file"))
        check_delete_missing();
    check_resizes(false);
    for (const MTestCommKind *kind = MTest_CommKinds(); kind->name; kind++)
        if (!(kind->traits & MTEST_COMM_INTER) && MTest_Case("group: %s", kind->name) &&
            MTest_NeedComm(kind))
            check_group(kind);
    if (MTest_Case("communicator unaffected"))
        check_communicator_unaffected();
    for (int collective = 0; collective < 2; collective++)
        if (MTest_Case("write refused by the system%s", collective ? ", collective" : ""))
            check_refused_write(collective);
    check_hints();
    /* Last, since libraries that fail these may leave their ranks out of step. */
    check_resizes(true);
    return MTest_Done();
}
