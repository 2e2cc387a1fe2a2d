/* Reads a file that people typed, however their editor saved it. */
#ifndef TEXTFILE_H
#define TEXTFILE_H

#include "base.h"

enum { MAX_LINE_BYTES = 64 * 1024, MAX_FILE_BYTES = 256 * 1024 * 1024 };

typedef struct {
    Text content;
    size_t next;
    Place place;
    Problems *problems;
} TextFile;

/* Takes UTF-8, and UTF-16 or UTF-32 with a byte-order mark. `name` must outlive the file. */
bool textfile_open(TextFile *file, const char *name, Problems *problems);
bool textfile_from_bytes(TextFile *file, const char *name, const char *bytes, size_t size,
                         Problems *problems);

/* The next line, or null. Any line end counts; odd spaces become blanks and invisible marks go.
 * Lines that are empty or start with # are passed over, and so, with an error, are unreadable
 * ones. The caller may change the line. */
char *textfile_line(TextFile *file);

/* Whether the text is UTF-8; if not, reports that for the current line. */
bool textfile_check_encoding(TextFile *file, const char *text);

void textfile_close(TextFile *file);

#endif
