#include "escape.h"

#include <ctype.h>

bool split_words(const char *text, List *words)
{
    char quote = '\0';
    while (*(text += strspn(text, " \t\n"))) {
        Text word = {0};
        for (; *text && (quote || !strchr(" \t\n", *text)); text++) {
            bool escapes =
                *text == '\\' && text[1] && quote != '\'' && (!quote || strchr("\"\\$`", text[1]));
            if (escapes)
                text_add(&word, ++text, 1);
            else if (*text == quote)
                quote = '\0';
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else
                text_add(&word, text, 1);
        }
        list_take(words, text_take(&word));
    }
    return !quote;
}

void put_shell_word(Text *text, const char *word)
{
    bool plain = *word != '\0';
    for (const char *c = word; *c; c++)
        plain = plain && (isalnum((unsigned char)*c) || strchr("_-+=:,./@%", *c));
    if (plain) {
        text_put(text, word);
        return;
    }
    text_put(text, "'");
    for (; *word; word++) {
        if (*word == '\'')
            text_put(text, "'\\''");
        else
            text_add(text, word, 1);
    }
    text_put(text, "'");
}

size_t utf8_length(const char *bytes, size_t size)
{
    static const unsigned long least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)*bytes;
    if (lead < 0x80)
        return 1;
    size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || length > size)
        return 0;
    unsigned long code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < least[length] || code > 0x10FFFF || surrogate ? 0 : length;
}

/* C0 and C1 controls drive terminals; U+FFFE and U+FFFF are not XML. */
static bool is_text(const unsigned char *c, size_t length)
{
    switch (length) {
    case 1:
        return (*c >= ' ' && *c != 0x7F) || *c == '\n' || *c == '\t';
    case 2:
        return c[0] != 0xC2 || c[1] >= 0xA0;
    case 3:
        return c[0] != 0xEF || c[1] != 0xBF || c[2] < 0xBE;
    default:
        return length == 4;
    }
}

void put_printable(Text *text, const char *bytes, size_t size)
{
    for (const char *end = bytes + size; bytes < end;) {
        size_t length = utf8_length(bytes, (size_t)(end - bytes));
        if (is_text((const unsigned char *)bytes, length)) {
            text_add(text, bytes, length);
            bytes += length;
        } else {
            bool line_end = *bytes == '\r' && bytes + 1 < end && bytes[1] == '\n';
            if (!line_end)
                text_printf(text, "\\x%02x", (unsigned char)*bytes);
            bytes++;
        }
    }
}

char *printable(const char *string)
{
    Text text = {0};
    put_printable(&text, string, strlen(string));
    return text_take(&text);
}

void write_markup(FILE *file, const char *text)
{
    static const char special[] = "&<>\"";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
    while (*text) {
        size_t plain = strcspn(text, special);
        fwrite(text, 1, plain, file);
        text += plain;
        if (*text)
            fputs(entities[strchr(special, *text++) - special], file);
    }
}

void write_indented(FILE *file, const char *prefix, const char *text)
{
    while (*text) {
        size_t size = strcspn(text, "\n");
        fprintf(file, "%s%.*s\n", prefix, (int)size, text);
        text += size + (text[size] == '\n');
    }
}

void problems_print(Problems *problems)
{
    char *messages = printable(text_string(&problems->messages));
    fputs(messages, stderr);
    free(messages);
    text_free(&problems->messages);
}
