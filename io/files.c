#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

bool start_io(int *argc, char ***argv)
{
    MTest_PrepareScratch();
    MTest_Init(argc, argv);
    return MTest_MakeScratch();
}

File unused_name(MPI_Comm comm)
{
    static int made;
    int name[] = {MTest_Rank(), made++};
    File file = {.comm = comm, .handle = MPI_FILE_NULL};
    MTEST_CALL(MPI_Comm_rank(comm, &file.rank));
    MTEST_CALL(MPI_Comm_size(comm, &file.ranks));
    MTEST_CALL(MPI_Bcast(name, 2, MPI_INT, 0, comm));
    MTest_ScratchPath(file.path, "file-%d-%d", name[0], name[1]);
    return file;
}

unsigned char old_byte(MPI_Offset position)
{
    return MTest_PatternByte(99, 99, (size_t)position);
}

File old_file(MPI_Comm comm, MPI_Offset size)
{
    File file = unused_name(comm);
    if (file.rank == 0) {
        unsigned char *bytes = MTest_Zeroed((size_t)size + 1, 1);
        for (MPI_Offset i = 0; i < size; i++)
            bytes[i] = old_byte(i);
        store_bytes(&file, 0, bytes, (size_t)size);
        free(bytes);
    }
    MTEST_CALL(MPI_Barrier(comm));
    return file;
}

MPI_Info make_hints(const char *const *hints)
{
    MPI_Info info = MPI_INFO_NULL;
    if (hints)
        MTEST_CALL(MPI_Info_create(&info));
    for (; hints && *hints; hints += 2)
        MTEST_CALL(MPI_Info_set(info, hints[0], hints[1]));
    return info;
}

void free_hints(MPI_Info *info)
{
    if (*info != MPI_INFO_NULL)
        MTEST_CALL(MPI_Info_free(info));
}

void open_file(File *file, int amode, const char *const *hints)
{
    MPI_Info info = make_hints(hints);
    MTEST_CALL(MPI_File_open(file->comm, file->path, amode, info, &file->handle));
    free_hints(&info);
}

void close_file(File *file)
{
    MTEST_CALL(MPI_File_close(&file->handle));
    MTEST_CHECK(file->handle == MPI_FILE_NULL,
                "MPI-5.0 14.2.2: closing sets the handle to MPI_FILE_NULL");
    MTEST_CALL(MPI_Barrier(file->comm));
}

void remove_file(const File *file)
{
    MTEST_CALL(MPI_Barrier(file->comm));
    if (file->rank == 0)
        unlink(file->path);
}

void make_consistent(const File *file)
{
    MTEST_CALL(MPI_File_sync(file->handle));
    MTEST_CALL(MPI_Barrier(file->comm));
    MTEST_CALL(MPI_File_sync(file->handle));
}

/* Opens the file, since only that makes NFS look again. */
MPI_Offset stored_size(const File *file)
{
    struct stat status = {.st_size = -1};
    const int descriptor = open(file->path, O_RDONLY);
    if (descriptor >= 0) {
        fstat(descriptor, &status);
        close(descriptor);
    }
    return status.st_size;
}

void load_bytes(const File *file, MPI_Offset position, void *bytes, size_t size)
{
    const int descriptor = open(file->path, O_RDONLY);
    MTest_Poison(bytes, size);
    if (descriptor < 0)
        return;
    size_t done = 0;
    for (ssize_t got = 1; done < size && got > 0; done += got > 0 ? (size_t)got : 0)
        got = pread(descriptor, (char *)bytes + done, size - done, position + (off_t)done);
    close(descriptor);
}

void store_bytes(const File *file, MPI_Offset position, const void *bytes, size_t size)
{
    const int descriptor = open(file->path, O_WRONLY | O_CREAT, 0600);
    if (descriptor < 0 || pwrite(descriptor, bytes, size, position) != (ssize_t)size ||
        close(descriptor) != 0)
        MTEST_FAIL("the test needs its scratch files", "%s: %s", file->path, strerror(errno));
}

bool has_old_bytes(const File *file, MPI_Offset from, MPI_Offset to)
{
    unsigned char *bytes = MTest_Zeroed((size_t)(to - from) + 1, 1);
    MPI_Offset at = from;
    load_bytes(file, from, bytes, (size_t)(to - from));
    while (at < to && bytes[at - from] == old_byte(at))
        at++;
    free(bytes);
    return at == to;
}

static MPI_Offset ask(int (*query)(MPI_File, MPI_Offset *), const File *file)
{
    MPI_Offset answer;
    MTest_Poison(&answer, sizeof answer);
    MTEST_CALL(query(file->handle, &answer));
    return answer;
}

MPI_Offset get_size(const File *file)
{
    return ask(MPI_File_get_size, file);
}

MPI_Offset get_position(const File *file)
{
    return ask(MPI_File_get_position, file);
}

MPI_Offset get_position_shared(const File *file)
{
    return ask(MPI_File_get_position_shared, file);
}

MPI_Offset get_byte_offset(const File *file, MPI_Offset offset)
{
    MPI_Offset position;
    MTest_Poison(&position, sizeof position);
    MTEST_CALL(MPI_File_get_byte_offset(file->handle, offset, &position));
    return position;
}

int error_class(int code)
{
    int class = -1;
    MTEST_CALL(MPI_Error_class(code, &class));
    return class;
}

void check_class(const char *file, int line, const char *text, int code, int class,
                 const char *rule)
{
    if (code == MPI_SUCCESS)
        mtest_advise(file, line, rule, "%s: expected an error, got none", text);
    else
        mtest_check_int(file, line, text, error_class(code), class, rule);
}

bool check_success(const char *file, int line, const char *text, int code, const char *rule)
{
    char message[MPI_MAX_ERROR_STRING] = "";
    int length;
    if (code == MPI_SUCCESS)
        return true;
    MPI_Error_string(code, message, &length);
    message[strcspn(message, "\n")] = '\0';
    mtest_fail(file, line, rule, "%s failed: %s", text, message);
    return false;
}
