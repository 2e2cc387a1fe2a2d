/* Jansson, with any bytes allowed in and missing members allowed out. */
#ifndef JSON_H
#define JSON_H

#include "base.h"

#include <jansson.h>

/* A printable string; see put_printable. */
json_t *json_text(const char *text);
json_t *json_list(const List *list);

/* These leave the member out if the value is null or empty. set_member takes the value. */
void set_text(json_t *object, const char *key, const char *text);
void set_member(json_t *object, const char *key, json_t *value);
void set_whole(json_t *object, const char *key, long long value);
/* Rounded to a microsecond. */
void set_seconds(json_t *object, const char *key, double seconds);

/* "" or 0 for a member that is missing or of another type. */
const char *get_text(const json_t *object, const char *key);
long long get_whole(const json_t *object, const char *key);
double get_real(const json_t *object, const char *key);
void get_list(const json_t *object, const char *key, List *list);

/* Whether both lack the member, or have equal ones. */
bool same_member(const json_t *one, const json_t *other, const char *key);

#endif
