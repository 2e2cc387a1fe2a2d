/* Faults in error handling and info objects of the kinds that libraries have shipped, written
 * without sight of the tests. */
#include "objects.h"

#include <pthread.h>
#include <strings.h>
#include <unistd.h>

enum { SHORT_VALUE = 255, KEYS_SEARCHED = 32 };

int MPI_Win_call_errhandler(MPI_Win win, int code)
{
    int error = NEXT(MPI_Win_call_errhandler)(win, code);
    if (error == MPI_SUCCESS && code != MPI_SUCCESS &&
        FAULT("win_call_returns_code", "MPI_Win_call_errhandler returns the code, not success"))
        return code;
    return error;
}

/* Whether the default handler of files is a function of the program's. */
static atomic_bool own_default;

int MPI_File_set_errhandler(MPI_File fh, MPI_Errhandler handler)
{
    int error = NEXT(MPI_File_set_errhandler)(fh, handler);
    if (error == MPI_SUCCESS && fh == MPI_FILE_NULL)
        own_default = handler != MPI_ERRORS_RETURN && handler != MPI_ERRORS_ARE_FATAL;
    return error;
}

int MPI_File_open(MPI_Comm comm, const char *name, int amode, MPI_Info info, MPI_File *fh)
{
    int error = NEXT(MPI_File_open)(comm, name, amode, info, fh);
    if (error == MPI_SUCCESS && own_default &&
        FAULT("file_inherits_no_own_handler",
              "a new file has MPI_ERRORS_RETURN where the default handler is the program's"))
        PMPI_File_set_errhandler(*fh, MPI_ERRORS_RETURN);
    return error;
}

int MPI_File_delete(const char *name, MPI_Info info)
{
    if (own_default && name && !strchr(name, ':') && access(name, F_OK) != 0 &&
        FAULT("delete_skips_default_handler",
              "MPI_File_delete of a missing file does not call the program's default handler"))
        return MPI_ERR_NO_SUCH_FILE;
    return NEXT(MPI_File_delete)(name, info);
}

/* What this thread added last. Zero is never an added class or code. */
static _Thread_local struct {
    int class;
    int bare_code, class_of_bare; /* until it gets a string */
    int described;
    char string[MPI_MAX_ERROR_STRING];
} last;

int MPI_Add_error_class(int *class)
{
    int error = NEXT(MPI_Add_error_class)(class);
    if (error == MPI_SUCCESS)
        last.class = *class;
    return error;
}

int MPI_Add_error_code(int class, int *code)
{
    if (class > MPI_ERR_LASTCODE && class < last.class &&
        FAULT("code_joins_newest_class",
              "a code for an older added class is put in the class that was added last"))
        class = last.class;
    int error = NEXT(MPI_Add_error_code)(class, code);
    if (error == MPI_SUCCESS) {
        last.bare_code = *code;
        last.class_of_bare = class;
    }
    return error;
}

int MPI_Add_error_string(int code, const char *string)
{
    int error = NEXT(MPI_Add_error_string)(code, string);
    if (error != MPI_SUCCESS)
        return error;
    if (code == last.bare_code)
        last.bare_code = 0;
    size_t length = strlen(string);
    if (code == last.described && length < strlen(last.string) &&
        FAULT("shorter_string_keeps_tail",
              "an error string that replaces a longer one is followed by the rest of that")) {
        memcpy(last.string, string, length);
        return PMPI_Add_error_string(code, last.string);
    }
    last.described = code;
    snprintf(last.string, sizeof last.string, "%s", string);
    return error;
}

int MPI_Error_string(int code, char *string, int *length)
{
    int error = NEXT(MPI_Error_string)(code, string, length);
    if (error == MPI_SUCCESS && code != 0 && code == last.bare_code && *length == 0 &&
        FAULT("bare_code_has_string_of_class",
              "the newest added code has the string of its class until it gets one"))
        return PMPI_Error_string(last.class_of_bare, string, length);
    return error;
}

/* Keeps other threads from deleting a key during a search. Recursive for error handlers. */
static pthread_mutex_t keys_mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static bool begins_with(const char *other, const char *key)
{
    return strncmp(other, key, strlen(key)) == 0;
}

static bool equal_but_for_case(const char *other, const char *key)
{
    return strcasecmp(other, key) == 0;
}

/* Finds another key that a sloppy comparison takes for this one. */
static bool find_alike(MPI_Info info, const char *key, bool (*alike)(const char *, const char *),
                       char *other)
{
    int keys = 0;
    bool found = false;
    pthread_mutex_lock(&keys_mutex);
    PMPI_Info_get_nkeys(info, &keys);
    for (int i = 0; !found && i < keys && i < KEYS_SEARCHED; i++) {
        PMPI_Info_get_nthkey(info, i, other);
        found = strcmp(other, key) != 0 && alike(other, key);
    }
    pthread_mutex_unlock(&keys_mutex);
    return found;
}

int MPI_Info_set(MPI_Info info, const char *key, const char *value)
{
    char other[MPI_MAX_INFO_KEY + 1];
    int error = NEXT(MPI_Info_set)(info, key, value);
    if (error == MPI_SUCCESS && find_alike(info, key, begins_with, other) &&
        FAULT("set_matches_prefix", "MPI_Info_set also overwrites a key that begins with its key"))
        PMPI_Info_set(info, other, value);
    return error;
}

int MPI_Info_delete(MPI_Info info, const char *key)
{
    char other[MPI_MAX_INFO_KEY + 1];
    pthread_mutex_lock(&keys_mutex);
    int error = NEXT(MPI_Info_delete)(info, key);
    if (error == MPI_SUCCESS && find_alike(info, key, equal_but_for_case, other) &&
        FAULT("delete_ignores_case", "MPI_Info_delete also takes a key that differs only in case"))
        PMPI_Info_delete(info, other);
    pthread_mutex_unlock(&keys_mutex);
    return error;
}

int MPI_Info_dup(MPI_Info info, MPI_Info *copy)
{
    char key[MPI_MAX_INFO_KEY + 1], value[SHORT_VALUE + 1];
    int keys = 0, length, found, error = NEXT(MPI_Info_dup)(info, copy);
    if (error == MPI_SUCCESS && *copy != MPI_INFO_NULL)
        PMPI_Info_get_nkeys(*copy, &keys);
    for (int i = 0; i < keys && i < KEYS_SEARCHED; i++) {
        PMPI_Info_get_nthkey(*copy, i, key);
        PMPI_Info_get_valuelen(*copy, key, &length, &found);
        if (found && length > SHORT_VALUE &&
            FAULT("dup_cuts_long_values", "MPI_Info_dup keeps 255 characters of a value")) {
            PMPI_Info_get(*copy, key, SHORT_VALUE, value, &found);
            PMPI_Info_set(*copy, key, value);
        }
    }
    return error;
}

int MPI_Info_get(MPI_Info info, const char *key, int room, char *value, int *flag)
{
    int error = NEXT(MPI_Info_get)(info, key, room, value, flag);
    if (error == MPI_SUCCESS && *flag && room > 0 && !memchr(value, '\0', room) &&
        FAULT("get_counts_terminator", "MPI_Info_get returns at most valuelen - 1 characters"))
        value[room - 1] = '\0';
    return error;
}

int MPI_Info_get_valuelen(MPI_Info info, const char *key, int *length, int *flag)
{
    int error = NEXT(MPI_Info_get_valuelen)(info, key, length, flag);
    if (error == MPI_SUCCESS && !*flag &&
        FAULT("missing_key_clears_valuelen", "MPI_Info_get_valuelen writes 0 for a missing key"))
        *length = 0;
    return error;
}

#if MPI_VERSION >= 4
int MPI_Info_get_string(MPI_Info info, const char *key, int *size, char *value, int *flag)
{
    int room = size ? *size : 0;
    int error = NEXT(MPI_Info_get_string)(info, key, size, value, flag);
    if (error == MPI_SUCCESS && *flag && room > 0 && *size > room &&
        FAULT("get_string_reports_cut_size",
              "MPI_Info_get_string that truncates returns the size given, not the size needed"))
        *size = room;
    return error;
}
#endif
