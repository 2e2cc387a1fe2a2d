/* Allocation, growing text, lists of strings, the clock and messages. */
#ifndef BASE_H
#define BASE_H

#include "config.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __GNUC__
#define PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define PRINTF(text, first)
#endif

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum { EXIT_GREEN = 0, EXIT_FAILED = 1, EXIT_SETUP = 2, EXIT_SIGNALLED = 128 };

/* These never return null: the driver stops when memory runs out. */
void *zeroed(size_t count, size_t size);
/* Makes room for item number `count` in an array that has only ever grown through this call. */
void *grown(void *array, size_t count, size_t size);
char *copy_string(const char *text);
char *format(const char *pattern, ...) PRINTF(1, 2);

bool same(const char *a, const char *b);
bool starts_with(const char *text, const char *start);
bool ends_with(const char *text, const char *end);
/* Cuts white space off both ends, in place. */
char *trim(char *text);
bool parse_whole(const char *text, long long least, long long most, long long *value);
/* A finite decimal number that is not negative. */
bool parse_real(const char *text, double *value);
/* "3.1" becomes 301. */
bool parse_edition(const char *text, int *edition);

typedef struct {
    char *data;
    size_t size, capacity;
} Text;

void text_add(Text *text, const char *bytes, size_t size);
void text_put(Text *text, const char *string);
void text_printf(Text *text, const char *pattern, ...) PRINTF(2, 3);
void text_vprintf(Text *text, const char *pattern, va_list arguments) PRINTF(2, 0);
/* Adds `separator` unless the text is empty. */
void text_separate(Text *text, const char *separator);
const char *text_string(const Text *text);
void text_clear(Text *text);
/* Hands the string to the caller and leaves the text empty. */
char *text_take(Text *text);
void text_free(Text *text);

/* Owns its strings. `items` ends in a null pointer unless the list is empty. */
typedef struct {
    char **items;
    size_t count;
} List;

void list_take(List *list, char *string);
void list_add(List *list, const char *string);
void list_extend(List *list, const List *more);
/* Adds the non-empty pieces of `text` between any of the `separators`. */
void list_split(List *list, const char *text, const char *separators);
bool list_has(const List *list, const char *string);
/* Whether one of the globs matches the whole of `text`. */
bool list_matches(const List *globs, const char *text);
char *list_join(const List *list, const char *separator);
void list_free(List *list);

/* Seconds on the monotonic clock. */
double now(void);

/* Prints "runtests: ..." on stderr, and returns false for the caller to pass on. */
bool complain(const char *pattern, ...) PRINTF(1, 2);

/* What is wrong with the user's files, each message as "FILE:LINE: error: cause". */
typedef struct {
    Text messages;
    int errors, warnings;
} Problems;

typedef struct {
    const char *file;
    int line;
} Place;

/* Returns false, like complain. */
bool problem_error(Problems *problems, Place place, const char *pattern, ...) PRINTF(3, 4);
void problem_warning(Problems *problems, Place place, const char *pattern, ...) PRINTF(3, 4);

#endif
