/* What the files of the recorder share. */
#ifndef MTEST_TRACE_LINES_H
#define MTEST_TRACE_LINES_H

#include "trace.h"

/* Each line of the file calls.RANK starts with one of these. */
typedef enum {
    LINE_CALL = 'c',
    LINE_CHECK = 'e',
    LINE_STORE = 's', /* what a buffer holds */
    LINE_QUERY = 'q', /* a call that only asks, and whose answer nothing uses */
    LINE_FUNCTION = 'f',
    LINE_DATA = 'd',
    LINE_OBSTACLE = '!', /* why there can be no such program */
    LINE_DROPPED = 0
} LineKind;

typedef struct Line {
    struct Line *next;
    LineKind kind;
    const char *declarations, *text;
    const char *until; /* of a call that is repeated until it succeeds */
    const char *obstacle;
} Line;

/* trace_lines.c. The recorder frees nothing: it serves one short run. */
char *words(const char *format, ...);
char *literal(const void *bytes, size_t size);
bool has(const char *text, const char *part);
/* Whether the text has one of the parts, which blanks separate. */
bool has_any(const char *text, const char *parts);
/* "comm7". */
char *new_name(const char *stem);
Line *add_line(LineKind kind, const char *text);
/* Its answer is used. */
void need_line(Line *line);
/* While this is set, what the test expects is partly what this library has told it. */
extern bool expects_library_choice;
void add_check(const char *text, const char *rule);
void write_lines(void);

/* trace_memory.c */
/* Set while the library runs, and may call back. */
extern int trace_depth;
/* `size` is a guess, for memory that is not known. */
const char *buffer_text(void *pointer, size_t size, bool is_input);
bool is_known_memory(const void *pointer);
void adopt_memory(void *memory, size_t size, const char *name);
/* Addresses that the program got from MPI_Get_address, here or on `rank`. */
void add_address(MPI_Aint value, const char *text, const void *holder, int rank, Line *line);
const char *address_text(MPI_Aint value, int rank, Line *user);

/* trace_names.c */
/* The name of a constant, for a handle type or the name of a parameter; or null. */
const char *constant_name(const char *kind, intptr_t value);
const char *int_text(const char *parameter, intmax_t value);
/* "comm" for MPI_Comm; null if it is no type of handle. */
const char *handle_stem(const char *type);
intptr_t handle_at(const char *type, const void *at);
void add_handle(const char *type, const void *at, const char *name, Line *line);
const char *handle_text(const char *type, const void *at, Line *user);
/* The same for a call that may change the handle. */
const char *handle_pointer_text(const char *type, void *at, Line *user);
void retire_handle(const char *type, const void *at);
const char *callback_text(const TraceCall *call, const TraceArgument *argument, Line *user);

/* trace_checks.c */
/* `size` bytes at `at` were set by the line's call. */
void add_output(const void *at, size_t size, const char *name, Line *line);
const char *status_text(const MPI_Status *status, Line *user);
/* The latest call, if it polled with success. */
extern Line *latest_poll;

#endif
