/* Opening, resizing, views, seeks, hints and queries of files, and the ends of split accesses. */
#include "when.h"

static MPI_Offset size_of(MPI_File file)
{
    MPI_Offset size;
    PMPI_File_get_size(file, &size);
    return size;
}

static MPI_Offset byte_offset(MPI_File file, MPI_Offset offset)
{
    PMPI_File_get_byte_offset(file, offset, &offset);
    return offset;
}

static int mode_of(MPI_File file)
{
    int amode;
    PMPI_File_get_amode(file, &amode);
    return amode;
}

static bool is_class(int code, int class)
{
    PMPI_Error_class(code, &code);
    return code == class;
}

int MPI_File_open(MPI_Comm comm, const char *name, int amode, MPI_Info info, MPI_File *file)
{
    if ((amode & MPI_MODE_EXCL) && (amode & MPI_MODE_DELETE_ON_CLOSE) && (amode & MPI_MODE_RDWR)) {
        FILE *old = fopen(name, "r");
        PMPI_Barrier(comm);
        if (old && fclose(old) == 0 && FAULT("excl_ignored", "MPI_MODE_EXCL opens an old file"))
            amode &= ~MPI_MODE_EXCL;
    }
    int error = NEXT(MPI_File_open)(comm, name, amode, info, file);
    if (is_class(error, MPI_ERR_NO_SUCH_FILE) && amode == MPI_MODE_WRONLY &&
        FAULT("write_only_creates", "MPI_MODE_WRONLY creates a missing file"))
        error = PMPI_File_open(comm, name, amode | MPI_MODE_CREATE, info, file);
    if (error != MPI_SUCCESS || (amode & MPI_MODE_SEQUENTIAL))
        return error;
    if ((amode & MPI_MODE_CREATE) && FAULT("create_truncates", "MPI_MODE_CREATE empties a file"))
        PMPI_File_set_size(*file, 0);
    if ((amode & MPI_MODE_APPEND) &&
        FAULT("append_not_shared", "MPI_MODE_APPEND leaves the shared pointer at 0"))
        PMPI_File_seek_shared(*file, 0, MPI_SEEK_SET);
    if ((amode & MPI_MODE_APPEND) && (amode & MPI_MODE_RDONLY) &&
        FAULT("append_not_for_reading", "MPI_MODE_APPEND is ignored for a read-only file"))
        PMPI_File_seek(*file, 0, MPI_SEEK_SET);
    if ((amode & MPI_MODE_UNIQUE_OPEN) && FAULT("opens_atomic", "a unique open is in atomic mode"))
        PMPI_File_set_atomicity(*file, 1);
    if (comm == MPI_COMM_WORLD && (amode & MPI_MODE_DELETE_ON_CLOSE) &&
        FAULT("message_on_communicator", "opening sends a message on the user's communicator"))
        PMPI_Send(NULL, 0, MPI_INT, comm_rank(comm), 5, comm);
    return error;
}

int MPI_File_delete(const char *name, MPI_Info info)
{
    if (info != MPI_INFO_NULL && FAULT("delete_with_info", "given hints, deleting does nothing"))
        return MPI_SUCCESS;
    const int error = NEXT(MPI_File_delete)(name, info);
    if (error != MPI_SUCCESS && FAULT("delete_class", "deleting a missing file gives MPI_ERR_IO"))
        return MPI_ERR_IO;
    return error;
}

static void reverse(MPI_Group *group)
{
    int range[1][3] = {{group_size(*group) - 1, 0, -1}};
    PMPI_Group_range_incl(*group, 1, range, group);
}

static void drop_first_key(MPI_Info info)
{
    char key[MPI_MAX_INFO_KEY + 1];
    PMPI_Info_get_nthkey(info, 0, key);
    PMPI_Info_delete(info, key);
}

static void reset_buffer_size(MPI_File file)
{
    MPI_Info info;
    PMPI_Info_create(&info);
    PMPI_Info_set(info, "cb_buffer_size", "16777216");
    PMPI_File_set_info(file, info);
    PMPI_Info_free(&info);
}

static MPI_File updated = MPI_FILE_NULL;

/* clang-format off */
WRAP(MPI_File_close, (MPI_File *file), (file), updated = MPI_FILE_NULL; KEEPS(file), )
WRAP(MPI_File_set_size, (MPI_File file, MPI_Offset size), (file, size),
     WHEN(size < size_of(file), "never_shrinks", "does not truncate", return MPI_SUCCESS)
     WHEN(size > UINT_MAX, "32_bits", "keeps only 32 bits of the size", size &= UINT_MAX),
     WHEN(size == 0, "rewinds", "moves the individual pointer to a new end at 0", PMPI_File_seek(file, 0, MPI_SEEK_SET)))
WRAP(MPI_File_preallocate, (MPI_File file, MPI_Offset size), (file, size),
     DOES_NOTHING
     WHEN(size < size_of(file), "truncates", "shortens a longer file", return PMPI_File_set_size(file, size))
     WHEN(size > 65536, "clears", "loses the old data of a file that grows much", PMPI_File_set_size(file, 0)), )
WRAP(MPI_File_get_size, (MPI_File file, MPI_Offset *size), (file, size), ,
     WHEN(*size > INT_MAX, "as_int", "returns the size through an int", *size = (int)*size)
     WHEN(byte_offset(file, 0) > 0, "from_view", "counts from the displacement", *size -= byte_offset(file, 0)))
WRAP(MPI_File_get_group, (MPI_File file, MPI_Group *group), (file, group), ,
     WHEN(true, "world", "returns the group of MPI_COMM_WORLD", PMPI_Comm_group(MPI_COMM_WORLD, group))
     WHEN(group_size(*group) > 1, "reversed", "returns the processes in reverse", reverse(group)))
WRAP(MPI_File_get_amode, (MPI_File file, int *amode), (file, amode), ,
     WHEN(*amode & MPI_MODE_EXCL, "loses_excl", "omits MPI_MODE_EXCL", *amode ^= MPI_MODE_EXCL)
     WHEN(*amode & MPI_MODE_WRONLY, "read_write", "reports MPI_MODE_WRONLY as MPI_MODE_RDWR", *amode ^= MPI_MODE_WRONLY | MPI_MODE_RDWR))
WRAP(MPI_File_set_info, (MPI_File file, MPI_Info info), (file, info), updated = file,
     WHEN(true, "resets", "resets a hint that it was not given", reset_buffer_size(file)))
WRAP(MPI_File_get_info, (MPI_File file, MPI_Info *info), (file, info), DROPS(info),
     WHEN(file == updated, "loses_key", "omits a hint after MPI_File_set_info", drop_first_key(*info)))
WRAP(MPI_File_set_view, (MPI_File file, MPI_Offset disp, MPI_Datatype etype, MPI_Datatype filetype, const char *datarep, MPI_Info info),
     (file, disp, etype, filetype, datarep, info),
     MPI_Offset old = 0;
     if (!(mode_of(file) & MPI_MODE_SEQUENTIAL)) PMPI_File_get_position(file, &old);
     WHEN(disp > UINT_MAX, "32_bits", "keeps only 32 bits of the displacement", disp &= UINT_MAX)
     WHEN(disp == MPI_DISPLACEMENT_CURRENT, "not_current", "puts a sequential view one byte late", PMPI_File_write_shared(file, "", world_rank() == 0 && (mode_of(file) & MPI_MODE_WRONLY), MPI_BYTE, MPI_STATUS_IGNORE); PMPI_Barrier(MPI_COMM_WORLD))
     WHEN(type_combiner(filetype) == MPI_COMBINER_DARRAY && type_size(filetype) > 0, "darray_true_extent", "tiles a distributed array by the end of its data", filetype = with_bounds(filetype, 0, true_bounds_of(filetype).lower + true_bounds_of(filetype).extent))
     WHEN(disp >= 0 && type_combiner(filetype) == MPI_COMBINER_HINDEXED_BLOCK, "adds_lower_bound", "adds the lower bound of an hindexed block type twice", disp += bounds_of(filetype).lower)
     WHEN(strcmp(datarep, "internal") == 0, "no_internal", "refuses the representation internal", return MPI_ERR_UNSUPPORTED_DATAREP),
     WHEN(old > 0, "keeps_pointer", "leaves the individual pointer as it was", PMPI_File_seek(file, old, MPI_SEEK_SET))
     WHEN(info != MPI_INFO_NULL, "resets_hint", "resets a hint that it was not given", reset_buffer_size(file))
     WHEN(etype == MPI_INT && disp == 0 && filetype == MPI_INT, "ends_atomic_mode", "turns atomic mode off", PMPI_File_set_atomicity(file, 0)))
WRAP(MPI_File_get_view, (MPI_File file, MPI_Offset *disp, MPI_Datatype *etype, MPI_Datatype *filetype, char *datarep),
     (file, disp, etype, filetype, datarep), DROPS(etype),
     WHEN(has_gaps(*filetype), "first_byte", "returns the first visible byte as the displacement", *disp = byte_offset(file, 0))
     WHEN(has_gaps(*filetype), "true_bounds", "returns a filetype without its outer holes", *filetype = with_bounds(*filetype, true_bounds_of(*filetype).lower, true_bounds_of(*filetype).extent))
     WHEN(*datarep == 'e', "always_native", "names the representation native", memcpy(datarep, "native", sizeof "native")))
WRAP(MPI_File_seek, (MPI_File file, MPI_Offset offset, int whence), (file, offset, whence),
     WHEN(whence == MPI_SEEK_END, "end_counts_holes", "counts holes to the end of file", whence = MPI_SEEK_SET; offset += (size_of(file) - byte_offset(file, 0)) / (byte_offset(file, 1) - byte_offset(file, 0)))
     WHEN(whence == MPI_SEEK_CUR && offset < 0, "not_backwards", "ignores a step back", offset = 0), )
WRAP(MPI_File_seek_shared, (MPI_File file, MPI_Offset offset, int whence), (file, offset, whence),
     WHEN(whence == MPI_SEEK_END && offset > 0, "stops_at_end", "does not go past the end of file", offset = 0)
     WHEN(whence == MPI_SEEK_CUR, "from_individual", "counts from the individual pointer", MPI_Offset at; PMPI_File_get_position(file, &at); whence = MPI_SEEK_SET; offset += at),
     WHEN(whence == MPI_SEEK_SET, "moves_both", "moves the individual pointer too", PMPI_File_seek(file, offset, whence)))
WRAP(MPI_File_get_position, (MPI_File file, MPI_Offset *offset), (file, offset), ,
     WHEN(*offset > INT_MAX, "as_int", "returns the position through an int", *offset = (int)*offset))
WRAP(MPI_File_get_position_shared, (MPI_File file, MPI_Offset *offset), (file, offset), ,
     WHEN(*offset > 0, "in_bytes", "returns a position in bytes", *offset = byte_offset(file, *offset)))
WRAP(MPI_File_get_byte_offset, (MPI_File file, MPI_Offset offset, MPI_Offset *disp), (file, offset, disp), ,
     WHEN(offset > 1, "no_holes", "takes the etypes for evenly spaced", *disp = byte_offset(file, 0) + offset * (byte_offset(file, 1) - byte_offset(file, 0))))
WRAP(MPI_File_get_type_extent, (MPI_File file, MPI_Datatype type, MPI_Aint *extent), (file, type, extent), ,
     WHEN(has_gaps(type), "size", "returns the size", *extent = type_size(type)))
WRAP(MPI_File_set_atomicity, (MPI_File file, int flag), (file, flag),
     WHEN(!flag, "stays_on", "cannot turn atomic mode off", return MPI_SUCCESS)
     WHEN(flag > 1, "only_1", "takes only 1 for true", flag = 0), )
WRAP(MPI_File_get_atomicity, (MPI_File file, int *flag), (file, flag), SAVE_FLAG, KEEPS_FALSE_FLAG)
WRAP(MPI_File_sync, (MPI_File file), (file), ,
     WHEN(true, "rewinds", "resets the individual pointer", PMPI_File_seek(file, 0, MPI_SEEK_SET)))
WRAP(MPI_File_read_at_all_end, (MPI_File file, void *buffer, MPI_Status *status), (file, buffer, status), DROPS_STATUS, )
WRAP(MPI_File_write_all_end, (MPI_File file, const void *buffer, MPI_Status *status), (file, buffer, status), DROPS_STATUS, )
WRAP(MPI_File_write_ordered_end, (MPI_File file, const void *buffer, MPI_Status *status), (file, buffer, status), DROPS_STATUS, )
#ifdef HAVE_MPI_FILE_READ_C
WRAP(MPI_File_get_type_extent_c, (MPI_File file, MPI_Datatype type, MPI_Count *extent), (file, type, extent), ,
     WHEN(*extent > INT_MAX, "as_int", "returns the extent through an int", *extent = (int)*extent))
#endif
/* clang-format on */
