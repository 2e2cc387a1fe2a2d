#include "json.h"

#include "escape.h"

#include <math.h>

json_t *json_text(const char *text)
{
    char *clean = printable(text);
    json_t *string = json_string(clean);
    free(clean);
    return string;
}

json_t *json_list(const List *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_text(list->items[i]));
    return array;
}

void set_text(json_t *object, const char *key, const char *text)
{
    if (text && *text)
        json_object_set_new(object, key, json_text(text));
}

void set_member(json_t *object, const char *key, json_t *value)
{
    if (json_is_array(value) && json_array_size(value) == 0)
        json_decref(value);
    else if (value)
        json_object_set_new(object, key, value);
}

void set_whole(json_t *object, const char *key, long long value)
{
    if (value != 0)
        json_object_set_new(object, key, json_integer(value));
}

void set_seconds(json_t *object, const char *key, double seconds)
{
    json_object_set_new(object, key, json_real(round(seconds * 1e6) / 1e6));
}

const char *get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

long long get_whole(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

double get_real(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

void get_list(const json_t *object, const char *key, List *list)
{
    size_t i;
    json_t *array = json_object_get(object, key), *item;
    json_array_foreach (array, i, item)
        if (json_is_string(item))
            list_add(list, json_string_value(item));
}

bool same_member(const json_t *one, const json_t *other, const char *key)
{
    json_t *a = json_object_get(one, key), *b = json_object_get(other, key);
    return (!a && !b) || json_equal(a, b);
}
