/* Info objects: what they store, how it is read, and what other calls do with them. */
#include "when.h"

#include <ctype.h>
#include <strings.h>

typedef char Key[MPI_MAX_INFO_KEY + 1];

static int key_count(MPI_Info info)
{
    int count = 0;
    if (info != MPI_INFO_NULL)
        PMPI_Info_get_nkeys(info, &count);
    return count;
}

static const char *nth_key(MPI_Info info, int number)
{
    static _Thread_local Key key;
    PMPI_Info_get_nthkey(info, number, key);
    return key;
}

/* -1 if the key is absent. */
static int value_length(MPI_Info info, const char *key)
{
    int length = -1, found = 0;
    if (key && strlen(key) < MPI_MAX_INFO_KEY)
        PMPI_Info_get_valuelen(info, key, &length, &found);
    return found ? length : -1;
}

static const char *value_of(MPI_Info info, const char *key)
{
    static _Thread_local char value[MPI_MAX_INFO_VAL + 1];
    int found;
    PMPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &found);
    return value;
}

/* Another key of the object that a careless comparison takes for this one, or null. */
static const char *twin(MPI_Info info, const char *key, bool by_case, size_t significant)
{
    for (int i = key && key_count(info) < 20 ? key_count(info) : 0; i-- > 0;) {
        const char *other = nth_key(info, i);
        if (strcmp(other, key) != 0 &&
            (by_case ? strcasecmp(other, key) : strncmp(other, key, significant)) == 0)
            return other;
    }
    return NULL;
}

static void move_to_end(MPI_Info info, const char *key)
{
    const char *value = value_of(info, key);
    PMPI_Info_delete(info, key);
    PMPI_Info_set(info, key, value);
}

static char *cut(char *scratch, const char *text, size_t length)
{
    scratch[length] = '\0';
    return memcpy(scratch, text, length);
}

static bool has_high_byte(const char *text)
{
    while (*text && !(*text & 0x80))
        text++;
    return *text;
}

#define TWIN(by_case, significant) (other = twin(info, key, by_case, significant)) != NULL

// clang-format off
WRAP(MPI_Info_create, (MPI_Info *info), (info), ,
     static _Atomic int made;
     WHEN(++made % 1024 == 0, "stale_pair", "leaves a pair in each 1024th object",
          PMPI_Info_set(*info, "stale", "pair")))

WRAP(MPI_Info_set, (MPI_Info info, const char *key, const char *value), (info, key, value),
     if (!key || strlen(key) >= MPI_MAX_INFO_KEY)
         return NEXT(MPI_Info_set)(info, key, value);
     const char *other;
     const int length = (int)strlen(value);
     const int old = value_length(info, key);
     WHEN(old >= 0, "keeps_first", "does not override a value", return MPI_SUCCESS)
     WHEN(old > length, "keeps_tail", "leaves the tail of a longer value",
          value = memcpy(strcpy(scratch.text, value_of(info, key)), value, length))
     WHEN(old > 0 && old < length, "keeps_size", "cuts a value to the size of the old one",
          value = cut(scratch.text, value, old))
     WHEN(TWIN(true, 0), "ignores_case", "ignores the case of keys", key = other)
     WHEN(TWIN(false, 32), "compares_32", "compares only 32 characters of a key", key = other)
     WHEN(length == MPI_MAX_INFO_VAL - 1, "long_value", "cuts the longest value",
          value = cut(scratch.text, value, length - 1))
     WHEN(strlen(key) == MPI_MAX_INFO_KEY - 1, "long_key", "refuses the longest key", return MPI_ERR_INFO_KEY)
     WHEN(*value == ' ', "strips_value", "strips leading blanks of a value", value++)
     WHEN(*key == ' ', "strips_key", "strips leading blanks of a key", key++)
     WHEN(strcmp(value, "True") == 0, "lowers_boolean", "stores True as true", value = "true")
     WHEN(strchr(value, ';'), "splits_value", "ends a value at a semicolon",
          value = cut(scratch.text, value, strcspn(value, ";")))
     WHEN(has_high_byte(value), "seven_bits", "replaces bytes above 127", value = "??")
     WHEN(strcmp(key, "striping_factor") == 0 && !isdigit((unsigned char)*value), "validates",
          "drops a known key with a value that does not suit it", return MPI_SUCCESS)
     WHEN(old < 0 && key_count(info) == 512, "full", "drops keys after 512", return MPI_SUCCESS), )

WRAP(MPI_Info_delete, (MPI_Info info, const char *key), (info, key),
     const char *other;
     WHEN(key_count(info) == 1, "keeps_only", "does not delete the only key", return MPI_SUCCESS)
     WHEN(TWIN(false, strlen(key)), "by_prefix", "deletes a key that begins with the one given", key = other)
     WHEN(key_count(info) > 2 && strcmp(nth_key(info, 0), key) == 0, "head_takes_next",
          "loses the second key with the first", PMPI_Info_delete(info, nth_key(info, 1))), )

WRAP(MPI_Info_get, (MPI_Info info, const char *key, int room, char *value, int *flag),
     (info, key, room, value, flag),
     const char *other;
     SAVE_FLAG
     WHEN(value_length(info, key) < 0 && TWIN(true, 0), "ignores_case", "finds a key in another case", key = other),
     KEEPS_FALSE_FLAG
     WHEN(!*flag, "clears_value", "empties the buffer for an absent key", *value = '\0')
     WHEN(*flag && room > 0 && value_length(info, key) == room, "counts_null",
          "takes valuelen to count the null", value[room - 1] = '\0')
     WHEN(*flag && value_length(info, key) == room, "unterminated",
          "writes no null after exactly valuelen characters", value[room] = ' ')
     WHEN(*flag && info != MPI_INFO_ENV && key_count(info) > 1, "reorders", "moves the key that was read to the end",
          move_to_end(info, strcpy(scratch.text, key))))

WRAP(MPI_Info_get_valuelen, (MPI_Info info, const char *key, int *length, int *flag),
     (info, key, length, flag), SAVE_FLAG,
     KEEPS_FALSE_FLAG
     WHEN(*flag, "counts_null", "counts the null", ++*length)
     WHEN(!*flag, "zeroes_length", "gives length 0 for an absent key", *length = 0))

#ifdef HAVE_MPI_INFO_GET_STRING
WRAP(MPI_Info_get_string, (MPI_Info info, const char *key, int *size, char *value, int *flag),
     (info, key, size, value, flag), SAVE_FLAG const int room = *size,
     KEEPS_FALSE_FLAG
     WHEN(*flag, "omits_null", "does not count the null", --*size)
     WHEN(*flag && room > 0 && room < *size, "size_written", "gives the size written, not that needed", *size = room)
     WHEN(*flag && room > *size, "size_kept", "leaves buflen alone if it suffices", *size = room)
     WHEN(*flag && room > 0 && room < *size, "unterminated", "writes no null after a cut value", value[room - 1] = 'x')
     WHEN(*flag && room == 0 && value, "writes_at_0", "writes a null with buflen 0", *value = '\0')
     WHEN(*flag && room == 0, "absent_at_0", "finds nothing with buflen 0", *flag = 0)
     WHEN(!*flag && room > 0, "clears_value", "empties the buffer for an absent key", *value = '\0'))
#endif

WRAP(MPI_Info_get_nkeys, (MPI_Info info, int *count), (info, count), const int old = *count,
     WHEN(*count == 0, "empty_unwritten", "does not write a count of 0", *count = old)
     WHEN(*count > 255, "one_byte", "counts in one byte", *count %= 256))

WRAP(MPI_Info_get_nthkey, (MPI_Info info, int number, char *key), (info, number, key),
     WHEN(number > 0 && number == key_count(info) - 1, "last_is_first", "gives the first key for the last", number = 0),
     WHEN(strlen(key) == MPI_MAX_INFO_KEY - 1, "cuts_longest", "cuts the longest key", key[MPI_MAX_INFO_KEY - 2] = '\0'))

WRAP(MPI_Info_dup, (MPI_Info info, MPI_Info *copy), (info, copy),
     WHEN(info != MPI_INFO_NULL && key_count(info) == 0, "empty_is_alias", "returns an empty object itself",
          *copy = info; return MPI_SUCCESS),
     WHEN(key_count(info) > 1, "rotates", "puts the first key last", move_to_end(*copy, nth_key(info, 0)))
     WHEN(key_count(info) > 64, "drops_last", "loses the last of many keys",
          PMPI_Info_delete(*copy, nth_key(info, key_count(info) - 1))))

WRAP(MPI_Info_free, (MPI_Info *info), (info), KEEPS(info), )

WRAP(MPI_Comm_set_info, (MPI_Comm comm, MPI_Info info), (comm, info), ,
     WHEN(key_count(info) > 0, "consumes", "takes a key out of its argument", PMPI_Info_delete(info, nth_key(info, 0))))

WRAP(MPI_Alloc_mem, (MPI_Aint size, MPI_Info info, void *base), (size, info, base),
     WHEN(size > 0 && key_count(info) > 0, "refuses_unknown", "refuses keys that it does not know",
          return MPI_ERR_INFO), )

WRAP(MPI_Win_get_info, (MPI_Win win, MPI_Info *info), (win, info),
     static MPI_Info last = MPI_INFO_NULL,
     WHEN(last != MPI_INFO_NULL, "same_object", "returns the same object again", *info = last)
     last = *info)

#ifdef HAVE_MPI_FILE_OPEN
WRAP(MPI_File_set_info, (MPI_File file, MPI_Info info), (file, info), ,
     WHEN(key_count(info) > 0, "adds_defaults", "adds a default to its argument",
          PMPI_Info_set(info, "cb_buffer_size", "16777216")))
#endif
// clang-format on
