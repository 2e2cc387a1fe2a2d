#include "file_io.h"

#ifdef HAVE_MPI_FILE_OPEN
static MPI_File handle;

static void open_file(const File *file)
{
    int mode = file->writing ? MPI_MODE_WRONLY | MPI_MODE_CREATE : MPI_MODE_RDONLY;
    MTEST_CALL(MPI_File_open(MPI_COMM_WORLD, file->path, mode, MPI_INFO_NULL, &handle));
}

static void select_dataset(const File *file)
{
    MPI_Datatype blocks;
    MTEST_CALL(MPI_Type_create_hvector(file->transfers * file->blocks, file->block_size,
                                       (MPI_Aint)file->stride, MPI_BYTE, &blocks));
    MTEST_CALL(MPI_Type_commit(&blocks));
    MTEST_CALL(MPI_File_set_view(handle, file->dataset * file->dataset_size + file->first_byte,
                                 MPI_BYTE, blocks, "native", MPI_INFO_NULL));
    MTEST_CALL(MPI_Type_free(&blocks));
}

static void transfer(const File *file, int number, unsigned char *data)
{
    int size = file->transfer_size;
    MPI_Offset at = (MPI_Offset)number * size;
    MPI_Status status;
    if (file->writing && file->collective)
        MTEST_CALL(MPI_File_write_at_all(handle, at, data, size, MPI_BYTE, &status));
    else if (file->writing)
        MTEST_CALL(MPI_File_write_at(handle, at, data, size, MPI_BYTE, &status));
    else if (file->collective)
        MTEST_CALL(MPI_File_read_at_all(handle, at, data, size, MPI_BYTE, &status));
    else
        MTEST_CALL(MPI_File_read_at(handle, at, data, size, MPI_BYTE, &status));
}

static void close_file(const File *file)
{
    (void)file;
    MTEST_CALL(MPI_File_close(&handle));
}

const FileInterface mpi_interface = {open_file, select_dataset, NULL, transfer, close_file};
#else
const FileInterface mpi_interface = {0};
#endif
