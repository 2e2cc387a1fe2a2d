/* Error classes, codes and strings. */
#include "when.h"

static int newest_class, newest_code, class_of_newest, last_with_string;

static bool is_added(int code)
{
    return code > MPI_ERR_LASTCODE;
}

static bool has_string(int code)
{
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    PMPI_Error_string(code, text, &length);
    return length > 0;
}

// clang-format off
WRAP(MPI_Add_error_class, (int *error_class), (error_class), DROPS(error_class),
     static int made;
     WHEN(++made == 9, "wraps", "returns the eighth class again as the ninth", *error_class = newest_class)
     newest_class = *error_class)

WRAP(MPI_Add_error_code, (int error_class, int *code), (error_class, code),
     WHEN(is_added(error_class) && error_class != newest_class, "newest_class",
          "adds the code to the newest class", error_class = newest_class)
     WHEN(error_class == MPI_ERR_WIN, "predefined_class", "returns MPI_ERR_WIN as its own new code",
          *code = error_class; return MPI_SUCCESS),
     WHEN(error_class == class_of_newest, "one_per_class", "gives a class the same code twice",
          *code = newest_code)
     WHEN(is_added(error_class) && has_string(error_class), "inherits_string",
          "gives a new code a string, if its class has one", PMPI_Add_error_string(*code, "inherited"))
     newest_code = *code;
     class_of_newest = error_class)

WRAP(MPI_Add_error_string, (int code, const char *text), (code, text),
     const size_t length = strlen(text);
     WHEN(is_added(code) && has_string(code), "keeps_first", "does not replace a string", return MPI_SUCCESS)
     WHEN(length == 0, "ignores_empty", "does not replace a string by the empty one", return MPI_SUCCESS)
     WHEN(length == MPI_MAX_ERROR_STRING - 1, "one_short", "cuts the longest string that can be read",
          snprintf(scratch.text, length, "%s", text); text = scratch.text)
     WHEN(*text == ' ', "strips", "strips leading blanks", text += strspn(text, " "))
     WHEN(strstr(text, "%%"), "formats", "takes the string for a format",
          text = memcpy(scratch.text, text, length + 1); scratch.text[length - 1] = '\0')
     last_with_string = code,
     WHEN(code == newest_code && is_added(class_of_newest), "also_class",
          "gives the string to the code's class too", PMPI_Add_error_string(class_of_newest, text)))

WRAP(MPI_Error_class, (int code, int *error_class), (code, error_class), ,
     WHEN(code == MPI_ERR_RMA_FLAVOR, "late_class_unknown", "does not know MPI_ERR_RMA_FLAVOR",
          *error_class = MPI_ERR_UNKNOWN)
     WHEN(code == newest_code && code != *error_class && is_added(code), "code_is_class",
          "maps an added code onto itself", *error_class = code))

WRAP(MPI_Error_string, (int code, char *text, int *length), (code, text, length), ,
     WHEN(is_added(code) && *length == 0, "unset_has_words", "has words for a code without a string",
          *length = sprintf(text, "Unknown error"))
     WHEN(is_added(code) && *length == 0, "unset_unwritten", "writes no null for the empty string",
          *text = ' ')
     WHEN(is_added(code) && *length > 0, "counts_null", "counts the null of an added string", ++*length)
     WHEN(is_added(code) && strchr(text, '\n'), "first_line", "gives only the first line of an added string",
          *length = (int)strcspn(text, "\n"); text[*length] = '\0')
     WHEN(code == last_with_string && *length == MPI_MAX_ERROR_STRING - 1, "overruns",
          "writes one byte past the buffer for a long string", text[MPI_MAX_ERROR_STRING] = '\0'))
// clang-format on
