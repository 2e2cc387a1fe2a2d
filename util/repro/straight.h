/* All that a straight-line program needs besides MPI. */
#ifndef MTEST_STRAIGHT_H
#define MTEST_STRAIGHT_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Zeroed memory that starts `offset` bytes after a multiple of 64. */
char *space(size_t size, size_t offset);

#define EXPECT(got, expected, rule) expect(__LINE__, #got, got, expected, rule)
#define EXPECT_STRING(got, expected, rule) expect_string(__LINE__, #got, got, expected, rule)
#define EXPECT_BYTES(at, expected, size, rule) expect_bytes(__LINE__, #at, at, expected, size, rule)
void expect(int line, const char *text, intmax_t got, intmax_t expected, const char *rule);
void expect_string(int line, const char *text, const char *got, const char *expected,
                   const char *rule);
void expect_bytes(int line, const char *text, const char *got, const char *expected, size_t size,
                  const char *rule);

typedef enum { COPY, DELETE } CallbackKind;
/* How often such a callback has run. */
int callbacks(CallbackKind kind, int key, const void *value);
int count_callback(CallbackKind kind, int key, const void *value);

#define COPY_CALLBACK(name, Type, body)                                                            \
    static int name(Type old, int key, void *state, void *in, void *result, int *flag)             \
    {                                                                                              \
        void **out = result;                                                                       \
        body;                                                                                      \
        return count_callback(COPY, key, in);                                                      \
    }
#define DELETE_CALLBACK(name, Type)                                                                \
    static int name(Type object, int key, void *value, void *state)                                \
    {                                                                                              \
        return count_callback(DELETE, key, value);                                                 \
    }
#define IGNORING_HANDLER(name, Type)                                                               \
    static void name(Type *object, int *code, ...)                                                 \
    {                                                                                              \
    }

/* The first returns the rank. The second finalizes MPI, and returns the exit status. */
int begin_ranks(int wanted);
int end_ranks(void);

#endif
