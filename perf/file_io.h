/* One file through three interfaces. It holds datasets, in each of which every rank has the same
 * number of blocks: side by side, or interleaved with those of the other ranks. */
#ifndef PERF_FILE_IO_H
#define PERF_FILE_IO_H

#include "support.h"

typedef struct {
    const char *path;
    bool writing, collective;
    int transfers, transfer_size; /* of one rank in one dataset */
    int blocks, block_size;       /* of one transfer */
    long long stride;             /* from one block of a rank to its next */
    long long first_byte;         /* of this rank in a dataset */
    long long dataset_size;
    int dataset; /* the one that is selected */
} File;

/* All are collective, and abort after an error. Each has one file open at a time. */
typedef struct {
    void (*open)(const File *);
    void (*select_dataset)(const File *); /* may be null, like the next */
    void (*leave_dataset)(const File *);
    void (*transfer)(const File *, int number, unsigned char *data);
    void (*close)(const File *);
} FileInterface;

/* `open` is null in one that this build lacks. */
extern const FileInterface posix_interface, mpi_interface, hdf5_interface;

/* Ends the job after an error that is not the MPI library's. */
MTEST_NORETURN void give_up(const File *file, const char *call, const char *why);

#endif
