/* Generates wrappers from a table with one row for each MPI function. */
#ifndef MECHANICAL_H
#define MECHANICAL_H

#include "fault.h"

/* A row: the faults of `before` act on the arguments, those of `after` on the results. */
#define WRAP(function, parameters, arguments, before, after)                                       \
    int function parameters                                                                        \
    {                                                                                              \
        union {                                                                                    \
            max_align_t aligned;                                                                   \
            char text[MPI_MAX_LIBRARY_VERSION_STRING + MPI_MAX_ERROR_STRING];                      \
        } scratch;                                                                                 \
        (void)scratch;                                                                             \
        before;                                                                                    \
        int error = NEXT(function) arguments;                                                      \
        if (error == MPI_SUCCESS) {                                                                \
            after;                                                                                 \
        }                                                                                          \
        return error;                                                                              \
    }

/* Before the call. */
#define DROPS(output)                                                                              \
    if (FAULT_IN(__func__, "drops_" #output, "does not write " #output))                           \
        (output) = (void *)&scratch;
#define KEEPS(handle)                                                                              \
    if (FAULT_IN(__func__, "keeps_" #handle, "does not reset " #handle))                           \
        (handle) = memcpy(&scratch, handle, sizeof *(handle));
#define IGNORES(argument, instead)                                                                 \
    if ((argument) != (instead) &&                                                                 \
        FAULT_IN(__func__, "ignores_" #argument, "takes " #instead " for " #argument))             \
        (argument) = instead;
#define DOES_NOTHING                                                                               \
    if (FAULT_IN(__func__, "does_nothing", "returns success and does nothing"))                    \
        return MPI_SUCCESS;

/* After the call. */
#define ADDS_ONE(output)                                                                           \
    if (FAULT_IN(__func__, #output "_plus_one", "returns " #output " too large by one"))           \
        ++*(output);
#define TAKES_ONE(output)                                                                          \
    if (FAULT_IN(__func__, #output "_minus_one", "returns " #output " too small by one"))          \
        --*(output);
#define UNTERMINATED(text, length)                                                                 \
    if (FAULT_IN(__func__, "unterminated", "stores a blank, not a null, after " #text))            \
        (text)[*(length)] = ' ';

/* For a flag that is written only when true. Wraps the call, so it has two halves. */
#define SAVE_FLAG int old_flag = *flag;
#define KEEPS_FALSE_FLAG                                                                           \
    if (!*flag && FAULT_IN(__func__, "keeps_flag", "writes flag only when it is true"))            \
        *flag = old_flag;

#endif
