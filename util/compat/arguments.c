/* MPICH's argument lists, and lists separated by commas. */
#include "mpitest.h"

static const char blanks[] = " \t\n\v\f\r";

struct argument {
    struct argument *next;
    char *value;
    /* The value follows it in the same allocation. */
    char key[];
};

/* Appends the word, and returns where the next one goes. */
static struct argument **append(struct argument **end, const char *word, size_t length)
{
    if (length < 2 || word[0] != '-' || word[1] == '-' || word[1] == '=') {
        fprintf(stderr, "Error: argument \"%.*s\" is neither -key nor -key=value\n", (int)length,
                word);
        abort();
    }
    struct argument *argument = MTest_Zeroed(1, sizeof *argument + length + sizeof "=1");
    memcpy(argument->key, word + 1, length - 1);
    if (!strchr(argument->key, '='))
        memcpy(argument->key + length - 1, "=1", sizeof "=1");
    argument->value = strchr(argument->key, '=');
    *argument->value++ = '\0';
    *end = argument;
    return &argument->next;
}

MTestArgList *MTestArgListCreate(int argc, char *argv[])
{
    struct argument *list = NULL, **end = &list;
    for (int i = 1; i < argc; i++)
        end = append(end, argv[i], strlen(argv[i]));
    return list;
}

MTestArgList *MTestArgListCreate_arg(const char *words)
{
    struct argument *list = NULL, **end = &list;
    while (words && *(words += strspn(words, blanks))) {
        size_t length = strcspn(words, blanks);
        end = append(end, words, length);
        words += length;
    }
    return list;
}

void MTestArgListDestroy(MTestArgList *list)
{
    while (list) {
        struct argument *first = list;
        list = first->next;
        free(first);
    }
}

char *MTestArgListSearch(MTestArgList *list, const char *key)
{
    for (struct argument *argument = list; argument; argument = argument->next)
        if (strcmp(argument->key, key) == 0)
            return argument->value;
    return NULL;
}

char *MTestArgListGetString(MTestArgList *list, const char *key)
{
    char *value = MTestArgListSearch(list, key);
    if (!value) {
        fprintf(stderr, "Error: argument -%s= has not been defined!\n", key);
        exit(255);
    }
    return value;
}

long MTestArgListGetLong(MTestArgList *list, const char *key)
{
    return strtol(MTestArgListGetString(list, key), NULL, 10);
}

int MTestArgListGetInt(MTestArgList *list, const char *key)
{
    return (int)MTestArgListGetLong(list, key);
}

const char *MTestArgListGetString_with_default(MTestArgList *list, const char *key,
                                               const char *otherwise)
{
    const char *value = MTestArgListSearch(list, key);
    return value ? value : otherwise;
}

long MTestArgListGetLong_with_default(MTestArgList *list, const char *key, long otherwise)
{
    return MTestArgListSearch(list, key) ? MTestArgListGetLong(list, key) : otherwise;
}

int MTestArgListGetInt_with_default(MTestArgList *list, const char *key, int otherwise)
{
    return (int)MTestArgListGetLong_with_default(list, key, otherwise);
}

char **MTestParseStringList(const char *text, int *count)
{
    /* Each item takes a character and a comma, or the final zero. */
    char **strings = MTest_Zeroed(strlen(text) / 2 + 1, sizeof *strings);
    *count = 0;
    while (*(text += strspn(text, ","))) {
        size_t length = strcspn(text, ",");
        strings[(*count)++] = memcpy(MTest_Zeroed(length + 1, 1), text, length);
        text += length;
    }
    return strings;
}

void MTestFreeStringList(char **strings, int count)
{
    for (int i = 0; i < count; i++)
        free(strings[i]);
    free(strings);
}

int *MTestParseIntList(const char *text, int *count)
{
    char **strings = MTestParseStringList(text, count);
    int *numbers = MTest_Zeroed((size_t)*count, sizeof *numbers);
    for (int i = 0; i < *count; i++)
        numbers[i] = (int)strtol(strings[i], NULL, 10);
    MTestFreeStringList(strings, *count);
    return numbers;
}
