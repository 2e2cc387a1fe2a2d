/* Scratch files, made and inspected through POSIX while no MPI handle is open on them. */
#ifndef IO_FILES_H
#define IO_FILES_H

#include "mtest_scratch.h"

typedef struct {
    char path[MTEST_PATH_SIZE];
    MPI_Comm comm;
    int rank, ranks;
    MPI_File handle;
} File;

/* Starts MPI and makes the scratch folder. If this is false, return MTest_Done(). */
bool start_io(int *argc, char ***argv);

/* These are collective over the file's communicator. */

/* A name that no file has yet. */
File unused_name(MPI_Comm comm);
/* A file of `size` bytes, each of them old_byte(position). */
File old_file(MPI_Comm comm, MPI_Offset size);
/* `hints` is null, or keys and values in turn with a null at the end. */
void open_file(File *file, int amode, const char *const *hints);
/* On return, every rank has closed it. */
void close_file(File *file);
void remove_file(const File *file);
/* The sync-barrier-sync of MPI-5.0 14.6.11. */
void make_consistent(const File *file);

unsigned char old_byte(MPI_Offset position);
/* -1 if there is no such file. */
MPI_Offset stored_size(const File *file);
/* Poisons what lies past the end of the file. */
void load_bytes(const File *file, MPI_Offset position, void *bytes, size_t size);
void store_bytes(const File *file, MPI_Offset position, const void *bytes, size_t size);
bool has_old_bytes(const File *file, MPI_Offset from, MPI_Offset to);

MPI_Info make_hints(const char *const *hints);
void free_hints(MPI_Info *info);

/* What the MPI calls of these names give, on a poisoned output. */
MPI_Offset get_size(const File *file);
MPI_Offset get_position(const File *file);
MPI_Offset get_position_shared(const File *file);
MPI_Offset get_byte_offset(const File *file, MPI_Offset offset);
int error_class(int code);

/* Unlike MTEST_CALL, lets the test go on. */
#define CHECK_SUCCESS(call, rule) check_success(MTEST_HERE, #call, call, rule)
bool check_success(const char *file, int line, const char *text, int code, const char *rule);

/* Detecting an error is optional, so a call that succeeds draws only an advisory. */
#define CHECK_CLASS(call, class, rule) check_class(MTEST_HERE, #call, call, class, rule)
void check_class(const char *file, int line, const char *text, int code, int class,
                 const char *rule);

#endif
