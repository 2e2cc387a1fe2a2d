/* File faults of the kinds that libraries have shipped, written without sight of the tests. */
#include "completion.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

enum { CYCLE = 1 << 20 };

/* Recorded, since asking the library about a bad handle would call an error handler. */
struct file {
    MPI_File handle;
    int amode;
    char *name;
    MPI_Offset disp;
    MPI_Datatype etype, filetype; /* only to compare: the program may have freed them */
    int etype_size, filetype_size;
    bool holes, plain_etype, external32;
    struct file *next;
};
static struct file *files;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* Null unless the file is open. */
static struct file *find(MPI_File fh, bool forget)
{
    pthread_mutex_lock(&mutex);
    struct file **link = &files;
    while (*link && (*link)->handle != fh)
        link = &(*link)->next;
    struct file *file = *link;
    if (file && forget)
        *link = file->next;
    pthread_mutex_unlock(&mutex);
    return file;
}

/* All zero unless the file is open. */
static struct file about(MPI_File fh)
{
    const struct file *file = find(fh, false);
    return file ? *file : (struct file){0};
}

static void remember(MPI_File fh, const char *name, int amode)
{
    struct file *file = allocate(sizeof *file);
    file->handle = fh;
    file->amode = amode;
    file->name = duplicate(name, strlen(name) + 1);
    file->etype = file->filetype = MPI_BYTE;
    file->etype_size = file->filetype_size = 1;
    file->plain_etype = true;
    pthread_mutex_lock(&mutex);
    file->next = files;
    files = file;
    pthread_mutex_unlock(&mutex);
}

static bool is_plain(MPI_Datatype type)
{
    return type_size(type) > 0 && !is_derived(type) && !has_gaps(type);
}

static bool can_seek(MPI_File fh)
{
    return find(fh, false) && !(about(fh).amode & MPI_MODE_SEQUENTIAL);
}

static MPI_Offset position(MPI_File fh)
{
    MPI_Offset offset = 0;
    /* An empty view has no positions, and a library may divide by its size. */
    if (can_seek(fh) && about(fh).etype_size > 0 && about(fh).filetype_size > 0)
        PMPI_File_get_position(fh, &offset);
    return offset;
}

static MPI_Offset byte_of(MPI_File fh, MPI_Offset offset)
{
    MPI_Offset byte = 0;
    PMPI_File_get_byte_offset(fh, offset, &byte);
    return byte;
}

static MPI_Count data_bytes(int count, MPI_Datatype type)
{
    return (MPI_Count)count * type_size(type);
}

/* The bytes that a read got if it met the end of the file, or else -1. */
static MPI_Count short_read(int error, const MPI_Status *status, int count, MPI_Datatype type)
{
    MPI_Count bytes = -1;
    if (error == MPI_SUCCESS && status != MPI_STATUS_IGNORE && count > 0)
        PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes < data_bytes(count, type) ? bytes : -1;
}

static void report(MPI_Status *status, MPI_Count bytes)
{
    if (status != MPI_STATUS_IGNORE)
        PMPI_Status_set_elements_x(status, MPI_BYTE, bytes);
}

int MPI_File_open(MPI_Comm comm, const char *name, int amode, MPI_Info info, MPI_File *fh)
{
    int used = amode;
    if (amode & MPI_MODE_DELETE_ON_CLOSE && rank_in_world(comm, 0) > 0 &&
        FAULT("only_world_root_deletes",
              "MPI_MODE_DELETE_ON_CLOSE works only if the file's rank 0 is that of the world"))
        used &= ~MPI_MODE_DELETE_ON_CLOSE;
    int error = NEXT(MPI_File_open)(comm, name, used, info, fh);
    if (error != MPI_SUCCESS)
        return error;
    remember(*fh, name, amode);
    if (amode & MPI_MODE_APPEND && position(*fh) > 0 &&
        FAULT("append_skips_shared_pointer", "MPI_MODE_APPEND leaves the shared pointer at 0"))
        PMPI_File_seek_shared(*fh, 0, MPI_SEEK_SET);
    return error;
}

int MPI_File_close(MPI_File *fh)
{
    struct file *file = fh ? find(*fh, true) : NULL;
    if (file)
        free(file->name);
    free(file);
    return NEXT(MPI_File_close)(fh);
}

int MPI_File_get_amode(MPI_File fh, int *amode)
{
    int error = NEXT(MPI_File_get_amode)(fh, amode);
    if (error != MPI_SUCCESS)
        return error;
    /* So that only the file left behind shows only_world_root_deletes. */
    *amode |= about(fh).amode & MPI_MODE_DELETE_ON_CLOSE;
    if (*amode & MPI_MODE_WRONLY &&
        FAULT("write_only_reported_as_rdwr", "MPI_File_get_amode gives RDWR for WRONLY"))
        *amode ^= MPI_MODE_WRONLY | MPI_MODE_RDWR;
    return error;
}

int MPI_File_preallocate(MPI_File fh, MPI_Offset size)
{
    MPI_Offset before = 0;
    if (can_seek(fh))
        PMPI_File_get_size(fh, &before);
    if (size >= 0 && size < before &&
        FAULT("preallocate_truncates", "MPI_File_preallocate cuts a longer file to the size given"))
        return PMPI_File_set_size(fh, size);
    return NEXT(MPI_File_preallocate)(fh, size);
}

/* Whether an array of the type is contiguous, wherever it starts. */
static bool is_dense(MPI_Datatype type)
{
    return type_size(type) > 0 && true_bounds_of(type).extent == type_size(type) &&
           bounds_of(type).extent == type_size(type);
}

/* The filetype that the view gets. A wrong one is never freed. */
static MPI_Datatype flatten(MPI_Datatype type)
{
    MPI_Aint end = true_bounds_of(type).lower + true_bounds_of(type).extent;
    if (type_combiner(type) == MPI_COMBINER_RESIZED && type_size(type) > 0 &&
        bounds_of(type).lower == 0 && bounds_of(type).extent > end &&
        FAULT("resized_filetype_loses_last_hole",
              "a resized filetype repeats right after its last data, not after its extent"))
        return with_bounds(type, 0, end);
    MPI_Datatype element;
    int *a = integers_of(type, MPI_COMBINER_SUBARRAY, &element);
    if (!a)
        return type;
    int dimensions = a[0], *sizes = a + 1, *subsizes = sizes + dimensions;
    int *starts = subsizes + dimensions, order = starts[dimensions];
    if (dimensions > 1 && order == MPI_ORDER_FORTRAN && has_gaps(type) &&
        FAULT("fortran_subarray_view_in_c_order",
              "a filetype that is a subarray in Fortran order is laid out in C order")) {
        PMPI_Type_create_subarray(dimensions, sizes, subsizes, starts, MPI_ORDER_C, element, &type);
        PMPI_Type_commit(&type);
    }
    free(a);
    return type;
}

int MPI_File_set_view(MPI_File fh, MPI_Offset disp, MPI_Datatype etype, MPI_Datatype filetype,
                      const char *datarep, MPI_Info info)
{
    struct file *file = find(fh, false);
    MPI_Offset before = position(fh);
    int error = NEXT(MPI_File_set_view)(fh, disp, etype, flatten(filetype), datarep, info);
    if (error != MPI_SUCCESS || !file)
        return error;
    if (before > 0 && disp == file->disp && etype == file->etype && filetype == file->filetype &&
        FAULT("same_view_keeps_pointer",
              "setting the current view again does not reset the individual pointer"))
        PMPI_File_seek(fh, before, MPI_SEEK_SET);
    file->disp = disp;
    file->etype = etype;
    file->filetype = filetype;
    file->etype_size = type_size(etype);
    file->filetype_size = type_size(filetype);
    file->holes = has_gaps(filetype);
    file->plain_etype = is_plain(etype);
    file->external32 = strcmp(datarep, "external32") == 0;
    return error;
}

/* The etypes in a filetype that has holes, or else 0. */
static int tile(MPI_File fh)
{
    struct file file = about(fh);
    return file.holes && file.plain_etype ? file.filetype_size / file.etype_size : 0;
}

int MPI_File_seek(MPI_File fh, MPI_Offset offset, int whence)
{
    int error = NEXT(MPI_File_seek)(fh, offset, whence);
    const int etypes = tile(fh);
    if (error != MPI_SUCCESS || whence != MPI_SEEK_END || etypes < 2)
        return error;
    MPI_Offset rest = (position(fh) - offset) % etypes;
    if (rest > 0 && position(fh) >= rest &&
        FAULT("seek_end_counts_whole_filetypes",
              "in a view with holes, MPI_SEEK_END misses a last filetype that is there in part"))
        PMPI_File_seek(fh, -rest, MPI_SEEK_CUR);
    return error;
}

int MPI_File_get_byte_offset(MPI_File fh, MPI_Offset offset, MPI_Offset *disp)
{
    int error = NEXT(MPI_File_get_byte_offset)(fh, offset, disp);
    if (error != MPI_SUCCESS || offset <= 0 || tile(fh) == 0)
        return error;
    MPI_Offset end = byte_of(fh, offset - 1) + about(fh).etype_size;
    if (end < *disp && FAULT("byte_offset_before_hole",
                             "the byte offset of an etype after a hole is that of the hole"))
        *disp = end;
    return error;
}

/* Zeroes the first byte of the first hole between two etypes, as sieving without reading would. */
static void spoil_hole(MPI_File fh, MPI_Offset first, MPI_Offset end)
{
    const char *name = about(fh).name;
    /* The holes repeat, so one filetype is enough to search. */
    for (MPI_Offset i = first + 1; name && i < end && i <= first + tile(fh); i++) {
        MPI_Offset hole = byte_of(fh, i - 1) + about(fh).etype_size;
        if (hole >= byte_of(fh, i))
            continue;
        if (FAULT("write_zeroes_hole", "MPI_File_write zeroes a byte in the first hole it spans")) {
            int descriptor = open(name, O_WRONLY);
            if (descriptor >= 0 && pwrite(descriptor, "", 1, hole) != 1)
                abort();
            close(descriptor);
        }
        return;
    }
}

int MPI_File_write(MPI_File fh, const void *buffer, int count, MPI_Datatype type,
                   MPI_Status *status)
{
    MPI_Offset first = tile(fh) ? position(fh) : 0;
    int error = NEXT(MPI_File_write)(fh, buffer, count, type, status);
    if (error == MPI_SUCCESS && tile(fh))
        spoil_hole(fh, first, position(fh));
    return error;
}

int MPI_File_write_at(MPI_File fh, MPI_Offset offset, const void *buffer, int count,
                      MPI_Datatype type, MPI_Status *status)
{
    if (count > 0 && buffer != MPI_BOTTOM && is_dense(type) && true_bounds_of(type).lower > 0 &&
        FAULT("write_at_ignores_lower_bound",
              "MPI_File_write_at takes a gapless type's data from the start of the buffer"))
        buffer = (const char *)buffer - true_bounds_of(type).lower;
    return NEXT(MPI_File_write_at)(fh, offset, buffer, count, type, status);
}

int MPI_File_read_at(MPI_File fh, MPI_Offset offset, void *buffer, int count, MPI_Datatype type,
                     MPI_Status *status)
{
    if (count > 0 && offset > UINT32_MAX &&
        FAULT("read_at_offset_has_32_bits", "MPI_File_read_at keeps 32 bits of its offset"))
        offset &= UINT32_MAX;
    return NEXT(MPI_File_read_at)(fh, offset, buffer, count, type, status);
}

int MPI_File_read(MPI_File fh, void *buffer, int count, MPI_Datatype type, MPI_Status *status)
{
    int error = NEXT(MPI_File_read)(fh, buffer, count, type, status);
    MPI_Count bytes = short_read(error, status, count, type);
    if (bytes > 0 && is_derived(type) && bytes % type_size(type) != 0 &&
        FAULT("short_read_drops_partial_type",
              "at the end of the file, the status of MPI_File_read omits a partly read datatype"))
        report(status, bytes - bytes % type_size(type));
    return error;
}

int MPI_File_read_shared(MPI_File fh, void *buffer, int count, MPI_Datatype type,
                         MPI_Status *status)
{
    int error = NEXT(MPI_File_read_shared)(fh, buffer, count, type, status);
    if (short_read(error, status, count, type) >= 0 &&
        FAULT("read_shared_hides_end_of_file", "MPI_File_read_shared always reports a full count"))
        report(status, data_bytes(count, type));
    return error;
}

int MPI_File_write_all(MPI_File fh, const void *buffer, int count, MPI_Datatype type,
                       MPI_Status *status)
{
    if (count == 0 && status != MPI_STATUS_IGNORE &&
        FAULT("empty_write_all_drops_status", "MPI_File_write_all of count 0 writes no status"))
        status = MPI_STATUS_IGNORE;
    return NEXT(MPI_File_write_all)(fh, buffer, count, type, status);
}

int MPI_File_write_at_all(MPI_File fh, MPI_Offset offset, const void *buffer, int count,
                          MPI_Datatype type, MPI_Status *status)
{
    MPI_Count bytes = data_bytes(count, type);
    if (!(is_plain(type) && about(fh).plain_etype && bytes > CYCLE && bytes % CYCLE != 0 &&
          FAULT("long_write_at_all_loses_last_cycle",
                "MPI_File_write_at_all of over 1 MiB of a predefined type writes only whole MiB")))
        return NEXT(MPI_File_write_at_all)(fh, offset, buffer, count, type, status);
    count -= (int)(bytes % CYCLE / type_size(type));
    int error = NEXT(MPI_File_write_at_all)(fh, offset, buffer, count, type, status);
    report(status, bytes);
    return error;
}

int MPI_File_read_at_all(MPI_File fh, MPI_Offset offset, void *buffer, int count, MPI_Datatype type,
                         MPI_Status *status)
{
    /* These two have the same size in memory and in the file. */
    if (about(fh).external32 && (type == MPI_INT || type == MPI_DOUBLE) && count > 0 &&
        data_bytes(count, type) <= INT_MAX &&
        FAULT("read_at_all_skips_conversion",
              "MPI_File_read_at_all does not convert MPI_INT and MPI_DOUBLE from external32")) {
        count *= type_size(type);
        type = MPI_BYTE;
    }
    return NEXT(MPI_File_read_at_all)(fh, offset, buffer, count, type, status);
}

struct late_move {
    struct watch watch;
    MPI_File fh;
    MPI_Offset etypes;
};

static void move_pointer(struct watch *watch, MPI_Status *status)
{
    const struct late_move *move = (struct late_move *)watch;
    (void)status;
    PMPI_File_seek(move->fh, move->etypes, MPI_SEEK_CUR);
}

int MPI_File_iwrite(MPI_File fh, const void *buffer, int count, MPI_Datatype type,
                    MPI_Request *request)
{
    MPI_Offset before = position(fh);
    int error = NEXT(MPI_File_iwrite)(fh, buffer, count, type, request);
    if (error == MPI_SUCCESS && position(fh) > before &&
        FAULT("iwrite_moves_pointer_late",
              "MPI_File_iwrite moves the pointer when it completes, not when it starts")) {
        struct late_move *move = allocate(sizeof *move);
        *move = (struct late_move){
            {*request, false, true, NULL, move_pointer, NULL}, fh, position(fh) - before};
        PMPI_File_seek(fh, before, MPI_SEEK_SET);
        watch_request(&move->watch);
    }
    return error;
}
