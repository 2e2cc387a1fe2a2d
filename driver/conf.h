/* The format of libraries/ and mpitest.conf: [section] lines, and "key = value" lines below them.
 */
#ifndef CONF_H
#define CONF_H

#include "textfile.h"

typedef struct {
    char *key, *value;
    Place place;
} Setting;

typedef struct {
    char *name;
    Place place;
    Setting *settings;
    size_t count;
} Section;

typedef struct {
    Section *sections;
    size_t count;
} Conf;

/* Adds the file's sections. Names and keys come out in lower case. */
void conf_read(Conf *conf, TextFile *file);
void conf_free(Conf *conf);

/* The last value of a key, or `fallback`. */
const char *section_value(const Section *section, const char *key, const char *fallback);
/* Adds every value of a key that may be repeated. */
void section_values(const Section *section, const char *key, List *values);

#endif
