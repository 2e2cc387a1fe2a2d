/* File views in plain C, from the definitions of MPI-5.0 14.1.1. */
#ifndef IO_VIEWS_H
#define IO_VIEWS_H

#include "files.h"
#include "model/mtest_types.h"

/* Where each byte of data of a type lies. */
typedef struct {
    MPI_Aint *offsets, size, extent;
} Layout;

/* If `big_endian`, the bytes of each number come in order of falling significance. */
Layout layout_of(const MTestType *type, bool big_endian);
/* Byte number `index` of consecutive items. */
MPI_Offset offset_in(const Layout *layout, MPI_Offset index);

typedef struct {
    MPI_Offset disp;
    MTestType *etype, *filetype;
    Layout layout;
} View;

/* The view owns its types. */
View make_view(MPI_Offset disp, MTestType *etype, MTestType *filetype);
View plain_view(MPI_Offset disp, MPI_Datatype etype);
void free_view(View *view);
/* Frees the handles of the types at once, as MPI-5.0 14.6.7 allows. Returns whether all is well. */
bool set_view(const File *file, const View *view, const char *datarep);

/* The position in the file of byte number `index` of the etype at `offset`, counting on. */
MPI_Offset byte_position(const View *view, MPI_Offset offset, MPI_Offset index);
MPI_Offset end_of_file(const View *view, MPI_Offset size);

/* Short for MTest_Type. */
MTestType *named(MPI_Datatype handle);
MTestType *contiguous(int count, MTestType *inner);
MTestType *vector(int count, int length, int stride, MTestType *inner);
/* `length` items, `start` items from the origin. */
MTestType *block(int length, int start, MTestType *inner);
MTestType *resized(MPI_Aint lb, MPI_Aint extent, MTestType *inner);
/* One block of `length` items, `start` items into an array of `size`. */
MTestType *subarray(int size, int length, int start, MTestType *inner);
/* A short and an int, the second of them `displacement` bytes after the first. */
MTestType *record(MPI_Aint displacement);

#endif
