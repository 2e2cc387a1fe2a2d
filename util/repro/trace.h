/* The recorder, as the recorded program sees it. */
#ifndef MTEST_REPRO_TRACE_H
#define MTEST_REPRO_TRACE_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A parameter as mpi.h declares it, and where its value lies. A null type ends the list. */
typedef struct {
    const char *type, *name;
    void *at;
} TraceArgument;

typedef struct {
    const char *name;
    const TraceArgument *arguments;
    struct Line *line; /* null if the call is left out */
} TraceCall;

/* Returns whether to make the call. */
bool trace_begin(TraceCall *call);
int trace_end(TraceCall *call, int code);

void *trace_memcpy(void *to, const void *from, size_t size);
void *trace_memset(void *to, int byte, size_t size);
void *trace_calloc(size_t count, size_t size);
void *trace_realloc(void *memory, size_t size);
void trace_free(void *memory);
/* From now on a pointer into this memory stands for one buffer of the straight-line program. */
void trace_block(void *memory, size_t size);

/* Each of these compares, and if that fails adds the check to the program. `at` must be where a
 * call has put the value, or the copy of a status. */
bool trace_check_int(const char *text, const void *at, intmax_t got, intmax_t expected,
                     const char *rule);
bool trace_check_flag(const void *at, bool got, bool expected, const char *rule);
bool trace_check_pointer(void *const *at, const void *expected, const char *rule);
bool trace_check_string(const char *at, const char *expected, const char *rule);
bool trace_check_bytes(const void *at, const void *expected, size_t size, const char *rule);
/* A check has failed that the program cannot repeat. */
void trace_other_failure(void);

/* What the next key's own copy callback does, as C that sets `*out` and `*flag` from `in`. */
void trace_copy_body(const char *body);
/* An attribute callback runs; it should not have; or one has not that should. */
void trace_callback(bool copy, int key, const void *value);
void trace_extra_callback(bool copy, int key, const void *value, const char *rule);
void trace_missing_callback(bool copy, int key, const void *value, const char *rule);

#endif
