/* What several benchmarks use: data, and windows of every kind. */
#ifndef PERF_SUPPORT_H
#define PERF_SUPPORT_H

#include "bench/mtest_bench.h"

#define MESSAGE_SIZES "8,512,32K,1M"

/* Data that differs by position and by `owner`, usually a rank. It is made once, so that checking
 * a megabyte takes little longer than moving it, and is valid until the next call. */
const unsigned char *bytes_of(int owner, size_t size);
/* Whole numbers from 1 to LARGEST_NUMBER, so that sums are exact. */
const float *numbers_of(int owner, size_t count);
enum { LARGEST_NUMBER = 8 };

/* How many transfers of this size a bandwidth benchmark starts at once, each to its own place. */
int batch_of(int size);

/* Keeps the processor busy without calling MPI. */
void compute_for(double seconds);

typedef enum { CREATED, ALLOCATED, SHARED, DYNAMIC, WINDOW_KINDS } WindowKind;
extern const char *const window_names[WINDOW_KINDS];

typedef struct {
    WindowKind kind;
    MPI_Aint size;
    unsigned char *memory; /* the caller's for CREATED and DYNAMIC, and otherwise the library's */
    MPI_Win win;
} Window;

/* Skips the case if this run cannot have such a window over MPI_COMM_WORLD. */
bool window_is_possible(WindowKind kind);
/* From MPI_Alloc_mem if the kind needs the caller's memory. */
void window_get_memory(Window *window);
void window_free_memory(Window *window);
void window_create(Window *window);
void window_free(Window *window);
/* The displacement of the window's first byte. */
MPI_Aint window_start(const Window *window);

#endif
