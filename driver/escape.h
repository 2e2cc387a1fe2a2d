/* Text crossing a border: words from a command line, and bytes into a shell or a report. */
#ifndef ESCAPE_H
#define ESCAPE_H

#include "base.h"

/* Splits at blanks and removes quotes and backslashes as a shell would, expanding nothing.
 * Returns false if a quote is left open. */
bool split_words(const char *text, List *words);

/* Adds the word so that a POSIX shell reads it back unchanged. */
void put_shell_word(Text *text, const char *word);

/* The length of the valid UTF-8 character at `bytes`, or 0. */
size_t utf8_length(const char *bytes, size_t size);

/* Adds valid UTF-8 that is safe for XML and for a terminal: whatever is neither text, tab nor
 * line end becomes \xNN. */
void put_printable(Text *text, const char *bytes, size_t size);
char *printable(const char *string);

/* Writes printable text as XML or HTML character data, or as an attribute value. */
void write_markup(FILE *file, const char *text);

/* Writes the messages to stderr as printable text, and frees them. The counts stay. */
void problems_print(Problems *problems);

/* Writes each line of the text after a prefix. */
void write_indented(FILE *file, const char *prefix, const char *text);

#endif
