/* Turns a failed check into one of the output of a call. */
#include "trace_lines.h"

#include <stddef.h>

typedef struct Output {
    struct Output *next;
    const void *at;
    size_t size;
    const char *name;
    Line *line;
    char value[]; /* as the call left it */
} Output;

typedef struct Callback {
    struct Callback *next;
    const char *text;
} Callback;

Line *latest_poll;
static Output *outputs;
static Callback *callbacks;

void add_output(const void *at, size_t size, const char *name, Line *line)
{
    Output *output = malloc(sizeof *output + size);
    *output = (Output){outputs, at, size, name, line};
    memcpy(output->value, at, size);
    outputs = output;
}

/* Null unless the place still holds what a call put there. */
static Output *output_at(const void *at)
{
    Output *output = outputs;
    while (output && output->at != at)
        output = output->next;
    if (!output || memcmp(output->value, at, output->size) != 0)
        return NULL;
    need_line(output->line);
    return output;
}

const char *status_text(const MPI_Status *status, Line *user)
{
    for (const Output *output = outputs; output; output = output->next)
        if (has(output->name, "status") && memcmp(output->value, status, sizeof *status) == 0) {
            need_line(output->line);
            return output->name;
        }
    user->obstacle = "a call is given a status that no call has set";
    return "";
}

/* What should not have come would never come with another library, and must not be waited for. */
void trace_other_failure(void)
{
    if (latest_poll)
        latest_poll->obstacle = "a failed check may be about the flag of a test or probe";
}

static bool check_status_field(const char *field, const char *at, intmax_t expected,
                               const char *rule)
{
    const size_t offset = has(field, "SOURCE") ? offsetof(MPI_Status, MPI_SOURCE)
                          : has(field, "TAG")  ? offsetof(MPI_Status, MPI_TAG)
                                               : offsetof(MPI_Status, MPI_ERROR);
    Line unknown = {0};
    const char *status = status_text((const MPI_Status *)(at - offset), &unknown);
    if (!unknown.obstacle)
        add_check(words("EXPECT(%s.%s, %s", status, field, int_text(field, expected)), rule);
    return false;
}

bool trace_check_int(const char *text, const void *at, intmax_t got, intmax_t expected,
                     const char *rule)
{
    if (got == expected)
        return true;
    if (has_any(text, ".MPI_ ->MPI_"))
        return check_status_field(strstr(text, "MPI_"), at, expected, rule);
    const Output *output = output_at(at);
    if (!output) {
        trace_other_failure();
        return false;
    }
    if (output->line->until && strcmp(output->line->until, output->name) == 0)
        output->line->until = NULL;
    add_check(words("EXPECT(%s, %s", output->name, int_text(output->name, expected)), rule);
    return false;
}

bool trace_check_flag(const void *at, bool got, bool expected, const char *rule)
{
    const Output *output = got == expected ? NULL : output_at(at);
    if (output) {
        output->line->until = NULL;
        add_check(words("EXPECT(%s != 0, %d", output->name, expected), rule);
    }
    return got == expected;
}

bool trace_check_pointer(void *const *at, const void *expected, const char *rule)
{
    const Output *output = *at == expected ? NULL : output_at(at);
    if (output)
        add_check(words("EXPECT((uintptr_t)%s, %#jx", output->name, (uintmax_t)(uintptr_t)expected),
                  rule);
    return *at == expected;
}

bool trace_check_string(const char *at, const char *expected, const char *rule)
{
    const bool equal = at && strcmp(at, expected) == 0;
    const Output *output = equal || !at ? NULL : output_at(at);
    if (output)
        add_check(words("EXPECT_STRING(%s, %s", output->name, literal(expected, strlen(expected))),
                  rule);
    else if (at && !equal)
        trace_check_bytes(at, expected, strlen(expected) + 1, rule);
    return equal;
}

/* An expression that counts such callbacks; null if the key is unknown. */
static const char *counter_text(bool copy, int key, const void *value)
{
    Line unknown = {0};
    const char *name = handle_text("keyval", &key, &unknown);
    return unknown.obstacle ? NULL
                            : words("callbacks(%s, %s, (void *)%#jx)", copy ? "COPY" : "DELETE",
                                    name, (uintmax_t)(uintptr_t)value);
}

void trace_callback(bool copy, int key, const void *value)
{
    Callback *callback = malloc(sizeof *callback);
    *callback = (Callback){callbacks, counter_text(copy, key, value)};
    callbacks = callback;
}

static void check_callbacks(const char *counter, const char *relation, const char *rule)
{
    int count = 0;
    if (!counter)
        return;
    for (const Callback *callback = callbacks; callback; callback = callback->next)
        count += callback->text && strcmp(callback->text, counter) == 0;
    add_check(words("EXPECT(%s %s %d, true", counter, relation, count), rule);
}

void trace_extra_callback(bool copy, int key, const void *value, const char *rule)
{
    check_callbacks(counter_text(copy, key, value), "<", rule);
}

void trace_missing_callback(bool copy, int key, const void *value, const char *rule)
{
    check_callbacks(counter_text(copy, key, value), ">", rule);
}
