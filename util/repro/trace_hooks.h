/* Comes first in a program whose MPI calls are recorded, to be written as straight-line C. */
#ifndef MTEST_TRACE_HOOKS_H
#define MTEST_TRACE_HOOKS_H

#include "trace.h"

/* The body of the wrapper that the driver writes for each function of mpi.h. */
#define TRACE_CALL(function, passed, ...)                                                          \
    const TraceArgument trace_arguments[] = {__VA_ARGS__{0}};                                      \
    TraceCall trace_call = {.name = #function, .arguments = trace_arguments};                      \
    return trace_end(&trace_call, trace_begin(&trace_call) ? function passed : MPI_SUCCESS);

#define MTEST_TRACE(call) call

#define TRACE_CHECK_INT(got, expected, rule) trace_check_int(#got, &(got), got, expected, rule)

#define TRACE_CHECK_FLAG(got, expected, rule) trace_check_flag(&(got), got, expected, rule)

#undef memcpy
#undef memset
#define memcpy(to, from, size) trace_memcpy(to, from, size)
#define memset(to, byte, size) trace_memset(to, byte, size)
#define malloc(size) trace_calloc(1, size)
#define calloc(count, size) trace_calloc(count, size)
#define realloc(memory, size) trace_realloc(memory, size)
#define free(memory) trace_free(memory)

#endif
