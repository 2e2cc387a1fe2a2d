#include "base.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <time.h>

enum { MAX_PROBLEMS_SHOWN = 200 };

static void *must_have(void *memory)
{
    if (memory)
        return memory;
    fputs("runtests: out of memory\n", stderr);
    exit(EXIT_SETUP);
}

void *zeroed(size_t count, size_t size)
{
    return must_have(calloc(count ? count : 1, size));
}

void *grown(void *array, size_t count, size_t size)
{
    bool full = (count & (count - 1)) == 0;
    return full ? must_have(realloc(array, (count ? 2 * count : 1) * size)) : array;
}

char *copy_string(const char *text)
{
    return must_have(strdup(text));
}

char *format(const char *pattern, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, pattern);
    text_vprintf(&text, pattern, arguments);
    va_end(arguments);
    return text_take(&text);
}

bool same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool ends_with(const char *text, const char *end)
{
    size_t size = strlen(text), end_size = strlen(end);
    return size >= end_size && same(text + size - end_size, end);
}

char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t size = strlen(text);
    while (size > 0 && isspace((unsigned char)text[size - 1]))
        text[--size] = '\0';
    return text;
}

bool parse_whole(const char *text, long long least, long long most, long long *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno && *value >= least && *value <= most;
}

bool parse_real(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && !*end && !text[strspn(text, "0123456789.eE+-")] && isfinite(*value) &&
           *value >= 0;
}

bool parse_edition(const char *text, int *edition)
{
    char *end;
    long major = strtol(text, &end, 10);
    long long minor = 0;
    if (end == text || major < 1 || major > 999 ||
        (*end && (*end != '.' || !parse_whole(end + 1, 0, 99, &minor))))
        return false;
    *edition = (int)(major * 100 + minor);
    return true;
}

static void text_reserve(Text *text, size_t more)
{
    if (text->data && text->size + more < text->capacity)
        return;
    text->capacity = text->size * 2 + more + 1;
    text->data = must_have(realloc(text->data, text->capacity));
}

void text_add(Text *text, const char *bytes, size_t size)
{
    text_reserve(text, size);
    if (size > 0)
        memcpy(text->data + text->size, bytes, size);
    text->size += size;
    text->data[text->size] = '\0';
}

void text_put(Text *text, const char *string)
{
    text_add(text, string, strlen(string));
}

void text_vprintf(Text *text, const char *pattern, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, pattern, arguments);
    if (size >= 0) {
        text_reserve(text, (size_t)size);
        vsnprintf(text->data + text->size, (size_t)size + 1, pattern, again);
        text->size += (size_t)size;
    }
    va_end(again);
}

void text_printf(Text *text, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    text_vprintf(text, pattern, arguments);
    va_end(arguments);
}

void text_separate(Text *text, const char *separator)
{
    if (text->size > 0)
        text_put(text, separator);
}

const char *text_string(const Text *text)
{
    return text->data ? text->data : "";
}

void text_clear(Text *text)
{
    text->size = 0;
    if (text->data)
        text->data[0] = '\0';
}

char *text_take(Text *text)
{
    char *string = text->data ? text->data : copy_string("");
    *text = (Text){0};
    return string;
}

void text_free(Text *text)
{
    free(text->data);
    *text = (Text){0};
}

void list_take(List *list, char *string)
{
    list->items = grown(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = string;
    list->items[list->count] = NULL;
}

void list_add(List *list, const char *string)
{
    list_take(list, copy_string(string));
}

void list_extend(List *list, const List *more)
{
    for (size_t i = 0; i < more->count; i++)
        list_add(list, more->items[i]);
}

void list_split(List *list, const char *text, const char *separators)
{
    while (*(text += strspn(text, separators))) {
        size_t size = strcspn(text, separators);
        list_take(list, must_have(strndup(text, size)));
        text += size;
    }
}

bool list_has(const List *list, const char *string)
{
    for (size_t i = 0; i < list->count; i++)
        if (same(list->items[i], string))
            return true;
    return false;
}

bool list_matches(const List *globs, const char *text)
{
    for (size_t i = 0; i < globs->count; i++)
        if (fnmatch(globs->items[i], text, 0) == 0)
            return true;
    return false;
}

char *list_join(const List *list, const char *separator)
{
    Text text = {0};
    for (size_t i = 0; i < list->count; i++)
        text_printf(&text, "%s%s", i ? separator : "", list->items[i]);
    return text_take(&text);
}

void list_free(List *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (List){0};
}

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

bool complain(const char *pattern, ...)
{
    va_list arguments;
    fflush(stdout);
    fputs("runtests: ", stderr);
    va_start(arguments, pattern);
    vfprintf(stderr, pattern, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return false;
}

PRINTF(5, 0)
static void add_problem(Problems *problems, int number, Place place, const char *kind,
                        const char *pattern, va_list arguments)
{
    if (number == MAX_PROBLEMS_SHOWN + 1)
        text_printf(&problems->messages, "further %ss are not shown\n", kind);
    if (number > MAX_PROBLEMS_SHOWN)
        return;
    text_put(&problems->messages, place.file);
    if (place.line > 0)
        text_printf(&problems->messages, ":%d", place.line);
    text_printf(&problems->messages, ": %s: ", kind);
    text_vprintf(&problems->messages, pattern, arguments);
    text_put(&problems->messages, "\n");
}

bool problem_error(Problems *problems, Place place, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    add_problem(problems, ++problems->errors, place, "error", pattern, arguments);
    va_end(arguments);
    return false;
}

void problem_warning(Problems *problems, Place place, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    add_problem(problems, ++problems->warnings, place, "warning", pattern, arguments);
    va_end(arguments);
}
