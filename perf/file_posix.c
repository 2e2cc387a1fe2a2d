#include "file_io.h"

#include <errno.h>
#include <fcntl.h>

static int fd;

static void open_file(const File *file)
{
    fd = open(file->path, file->writing ? O_WRONLY | O_CREAT : O_RDONLY, 0600);
    if (fd < 0)
        give_up(file, "open", strerror(errno));
}

static void move(const File *file, unsigned char *data, size_t size, off_t at)
{
    while (size > 0) {
        ssize_t moved = file->writing ? pwrite(fd, data, size, at) : pread(fd, data, size, at);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            give_up(file, file->writing ? "pwrite" : "pread",
                    moved ? strerror(errno) : "the file ends early");
        data += moved;
        at += moved;
        size -= (size_t)moved;
    }
}

static void transfer(const File *file, int number, unsigned char *data)
{
    long long start = file->dataset * file->dataset_size + file->first_byte;
    for (int block = 0; block < file->blocks; block++)
        move(file, data + (size_t)block * file->block_size, file->block_size,
             (off_t)(start + (number * file->blocks + block) * file->stride));
}

static void close_file(const File *file)
{
    if (close(fd) != 0)
        give_up(file, "close", strerror(errno));
}

const FileInterface posix_interface = {open_file, NULL, NULL, transfer, close_file};
