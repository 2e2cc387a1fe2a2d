#include "textfile.h"

#include "escape.h"
#include "path.h"

#include <errno.h>
#include <iconv.h>

static const struct {
    const char *mark;
    size_t size;
    const char *encoding;
} byte_order_marks[] = {{"\xFF\xFE\0\0", 4, "UTF-32LE"},
                        {"\0\0\xFE\xFF", 4, "UTF-32BE"},
                        {"\xFF\xFE", 2, "UTF-16LE"},
                        {"\xFE\xFF", 2, "UTF-16BE"}};

/* What a paste from a web page or a word processor leaves in place of a blank, or of nothing. */
static const char *const odd_spaces[] = {"\u00A0", "\u2002", "\u2003", "\u2007", "\u2009",
                                         "\u200A", "\u202F", "\u3000", "\f",     "\v"};
static const char *const invisible[] = {"\uFEFF", "\u200B", "\u200C", "\u200D", "\u200E",
                                        "\u200F", "\u2060", "\u00AD", "\x1A"};

static bool convert(const char *encoding, const char *bytes, size_t size, Text *utf8)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == (iconv_t)-1)
        return false;
    char *in = (char *)bytes;
    bool stuck = false;
    while (size > 0 && !stuck) {
        char block[4096], *out = block;
        size_t room = sizeof block;
        stuck = iconv(converter, &in, &size, &out, &room) == (size_t)-1 && errno != E2BIG;
        text_add(utf8, block, sizeof block - room);
    }
    iconv_close(converter);
    return !stuck;
}

static int line_at_end(const char *text)
{
    int line = 1;
    for (; (text = strchr(text, '\n')); text++)
        line++;
    return line;
}

bool textfile_from_bytes(TextFile *file, const char *name, const char *bytes, size_t size,
                         Problems *problems)
{
    const char *encoding = NULL;
    *file = (TextFile){.place = {name, 0}, .problems = problems};
    for (size_t i = 0; i < COUNT(byte_order_marks) && !encoding; i++)
        if (size >= byte_order_marks[i].size &&
            memcmp(bytes, byte_order_marks[i].mark, byte_order_marks[i].size) == 0)
            encoding = byte_order_marks[i].encoding;

    bool whole = true;
    text_add(&file->content, bytes, encoding ? 0 : size);
    if (encoding)
        whole = convert(encoding, bytes, size, &file->content);
    if (whole && strlen(file->content.data) == file->content.size)
        return true;

    Place place = {name, line_at_end(file->content.data)};
    textfile_close(file);
    if (!whole)
        return problem_error(problems, place, "the text is not valid %s", encoding);
    return problem_error(problems, place,
                         "a NUL byte: this is no text file, or UTF-16 without a byte-order mark; "
                         "save it as UTF-8");
}

bool textfile_open(TextFile *file, const char *name, Problems *problems)
{
    Text raw = {0};
    Place place = {name, 0};
    bool opened;
    if (!read_file(name, MAX_FILE_BYTES, &raw))
        opened = problem_error(problems, place, "cannot be read: %s", strerror(errno));
    else if (raw.size > MAX_FILE_BYTES)
        opened = problem_error(problems, place, "is larger than %d MiB", MAX_FILE_BYTES >> 20);
    else
        opened = textfile_from_bytes(file, name, raw.data, raw.size, problems);
    text_free(&raw);
    return opened;
}

static size_t matching_length(const char *text, const char *const *choices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (*text == *choices[i] && starts_with(text, choices[i]))
            return strlen(choices[i]);
    return 0;
}

static char *normalize(char *line)
{
    char *out = line;
    for (const char *in = line; *in;) {
        size_t space = matching_length(in, odd_spaces, COUNT(odd_spaces));
        size_t mark = matching_length(in, invisible, COUNT(invisible));
        if (!mark)
            *out++ = space ? ' ' : *in;
        in += space || mark ? space + mark : 1;
    }
    *out = '\0';
    return trim(line);
}

char *textfile_line(TextFile *file)
{
    while (file->next < file->content.size) {
        char *line = file->content.data + file->next;
        size_t size = strcspn(line, "\r\n");
        file->next += size + 1 + (line[size] == '\r' && line[size + 1] == '\n');
        file->place.line++;
        line[size] = '\0';
        if (size > MAX_LINE_BYTES) {
            problem_error(file->problems, file->place, "the line is longer than %d bytes",
                          MAX_LINE_BYTES);
            continue;
        }
        line = normalize(line);
        if (*line && *line != '#')
            return line;
    }
    return NULL;
}

bool textfile_check_encoding(TextFile *file, const char *text)
{
    for (size_t left = strlen(text), length; left > 0; left -= length, text += length) {
        length = utf8_length(text, left);
        if (length == 0)
            return problem_error(file->problems, file->place,
                                 "byte 0x%02x is not UTF-8; save the file as UTF-8",
                                 (unsigned char)*text);
    }
    return true;
}

void textfile_close(TextFile *file)
{
    text_free(&file->content);
}
