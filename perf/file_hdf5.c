#include "file_io.h"

#ifdef HAVE_HDF5
#include <hdf5.h>

static hid_t handle, dataset, file_space, memory_space, transfer_list;

/* For identifiers and statuses alike. HDF5 has printed its own account by then. */
#define MUST(call) must(file, #call, call)
static hid_t must(const File *file, const char *call, hid_t result)
{
    if (result < 0)
        give_up(file, call, "HDF5 reports an error");
    return result;
}

static void open_file(const File *file)
{
    hid_t list = MUST(H5Pcreate(H5P_FILE_ACCESS));
    MUST(H5Pset_fapl_mpio(list, MPI_COMM_WORLD, MPI_INFO_NULL));
    handle = file->writing ? MUST(H5Fcreate(file->path, H5F_ACC_TRUNC, H5P_DEFAULT, list))
                           : MUST(H5Fopen(file->path, H5F_ACC_RDONLY, list));
    MUST(H5Pclose(list));
}

static void select_dataset(const File *file)
{
    hsize_t whole = file->dataset_size, piece = file->transfer_size;
    char name[32];
    snprintf(name, sizeof name, "dataset %d", file->dataset);
    file_space = MUST(H5Screate_simple(1, &whole, NULL));
    memory_space = MUST(H5Screate_simple(1, &piece, NULL));
    dataset = file->writing ? MUST(H5Dcreate2(handle, name, H5T_NATIVE_UCHAR, file_space,
                                              H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT))
                            : MUST(H5Dopen2(handle, name, H5P_DEFAULT));
    transfer_list = MUST(H5Pcreate(H5P_DATASET_XFER));
    MUST(H5Pset_dxpl_mpio(transfer_list,
                          file->collective ? H5FD_MPIO_COLLECTIVE : H5FD_MPIO_INDEPENDENT));
}

static void leave_dataset(const File *file)
{
    MUST(H5Pclose(transfer_list));
    MUST(H5Sclose(memory_space));
    MUST(H5Sclose(file_space));
    MUST(H5Dclose(dataset));
}

static void transfer(const File *file, int number, unsigned char *data)
{
    hsize_t stride = file->stride, count = file->blocks, block = file->block_size;
    hsize_t start = file->first_byte + number * count * stride;
    MUST(H5Sselect_hyperslab(file_space, H5S_SELECT_SET, &start, &stride, &count, &block));
    if (file->writing)
        MUST(H5Dwrite(dataset, H5T_NATIVE_UCHAR, memory_space, file_space, transfer_list, data));
    else
        MUST(H5Dread(dataset, H5T_NATIVE_UCHAR, memory_space, file_space, transfer_list, data));
}

static void close_file(const File *file)
{
    MUST(H5Fclose(handle));
}

const FileInterface hdf5_interface = {open_file, select_dataset, leave_dataset, transfer,
                                      close_file};
#else
const FileInterface hdf5_interface = {0};
#endif
