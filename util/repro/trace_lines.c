/* The lines of one rank's straight-line program. */
#include "trace_lines.h"

#include <stdarg.h>

bool expects_library_choice;
static Line *lines, **last_link = &lines;

char *words(const char *format, ...)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stream, format, arguments);
    va_end(arguments);
    fclose(stream);
    return text;
}

/* Text stays text, and anything else is all in hexadecimal. */
char *literal(const void *bytes, size_t size)
{
    const unsigned char *from = bytes;
    char *text = malloc(4 * size + 3), *at = text;
    size_t plain = 0;
    while (plain < size && from[plain] >= ' ' && from[plain] <= '~')
        plain++;
    *at++ = '"';
    for (size_t i = 0; i < size; i++)
        at += plain < size
                  ? sprintf(at, "\\x%02x", from[i])
                  : sprintf(at, "%s%c", strchr("\"\\?", from[i]) ? "\\" : "", (char)from[i]);
    memcpy(at, "\"", 2);
    return text;
}

bool has(const char *text, const char *part)
{
    return strstr(text, part) != NULL;
}

bool has_any(const char *text, const char *parts)
{
    char part[64];
    for (int used; sscanf(parts, "%63s%n", part, &used) == 1; parts += used)
        if (has(text, part))
            return true;
    return false;
}

char *new_name(const char *stem)
{
    static int count;
    return words("%s%d", stem, ++count);
}

Line *add_line(LineKind kind, const char *text)
{
    Line *line = malloc(sizeof *line);
    *line = (Line){.kind = kind, .declarations = "", .text = text};
    *last_link = line;
    last_link = &line->next;
    return line;
}

void need_line(Line *line)
{
    if (line && line->kind == LINE_QUERY)
        line->kind = LINE_CALL;
}

void add_check(const char *text, const char *rule)
{
    static int checks;
    /* A dry run is wrong on purpose, and later failures may only follow from the first. */
    if (getenv("MPITEST_TRACE_DRY") || checks++ > 0)
        return;
    Line *line = add_line(LINE_CHECK, words("%s,\n       %s);", text, literal(rule, strlen(rule))));
    if (expects_library_choice)
        line->obstacle = "the expected value depends on a choice of the library";
}

static void write_text(FILE *file, LineKind kind, const char *text)
{
    for (size_t size; *text; text += size + (text[size] == '\n')) {
        size = strcspn(text, "\n");
        fprintf(file, "%c%.*s\n", kind, (int)size, text);
    }
}

void write_lines(void)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    FILE *file = fopen(words("calls.%d", rank), "w");
    if (!file)
        return;
    for (const Line *line = lines; line; line = line->next) {
        if (line->kind == LINE_DROPPED || (line->obstacle && line->kind == LINE_QUERY))
            continue;
        if (line->obstacle)
            write_text(file, LINE_OBSTACLE, line->obstacle);
        write_text(file, line->kind, line->declarations);
        write_text(file, line->kind,
                   line->until ? words("do %s while (!%s);", line->text, line->until) : line->text);
    }
    fclose(file);
}
