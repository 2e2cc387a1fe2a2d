/* Writes a type as the calls that make it. */
#include "mtest_types.h"

#include <stdarg.h>

/* In `arguments`, each letter stands for one field of the recipe; see put_argument. */
static const struct {
    const char *name, *arguments;
} constructors[MTEST_CONSTRUCTORS] = {
    {"named", ""},
    {"dup", "t"},
    {"contiguous", "ct"},
    {"vector", "clst"},
    {"hvector", "clst"},
    {"indexed", "LDt"},
    {"hindexed", "LDt"},
    {"indexed_block", "lDt"},
    {"hindexed_block", "lDt"},
    {"struct", "LDT"},
    {"subarray", "ZUSot"},
    {"resized", "tbe"},
    {"darray", "rZIGot"},
};

typedef struct {
    char *next;
    size_t room;
} Text;

static void put(Text *text, const char *format, ...) MTEST_PRINTF(2, 3);
static void put_type(Text *text, const MTestType *type);

static void put(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(text->next, text->room, format, arguments);
    va_end(arguments);
    if (length >= text->room)
        length = text->room - 1;
    text->next += length;
    text->room -= length;
}

static void put_distribution(Text *text, int distribution, int darg)
{
    put(text, "%s",
        distribution == MPI_DISTRIBUTE_NONE    ? "none"
        : distribution == MPI_DISTRIBUTE_BLOCK ? "block"
                                               : "cyclic");
    if (darg != MPI_DISTRIBUTE_DFLT_DARG)
        put(text, "(%d)", darg);
}

/* Capitals are arrays, of which this writes element `i`. */
static void put_argument(Text *text, const MTestRecipe *r, char letter, int i)
{
    int d = i % MTEST_MAX_DIMENSIONS;
    const char *numbered = "clsberLDZUSG";
    const MPI_Aint numbers[] = {r->count,    r->length,      r->stride,     r->lb,
                                r->extent,   r->rank,        r->lengths[i], r->displacements[i],
                                r->sizes[d], r->subsizes[d], r->starts[d],  r->grid[d]};
    if (letter == 't' || letter == 'T')
        put_type(text, r->inner[i]);
    else if (letter == 'o')
        put(text, "%s", r->fortran_order ? "Fortran" : "C");
    else if (letter == 'I')
        put_distribution(text, r->distributions[d], r->dargs[d]);
    else
        put(text, "%jd", (intmax_t)numbers[strchr(numbered, letter) - numbered]);
}

static void put_type(Text *text, const MTestType *type)
{
    const MTestRecipe *recipe = &type->recipe;
    if (recipe->constructor == MTEST_NAMED) {
        put(text, "%s", recipe->basic->name);
        return;
    }
    put(text, "%s(", constructors[recipe->constructor].name);
    for (const char *letter = constructors[recipe->constructor].arguments; *letter; letter++) {
        bool array = *letter < 'a';
        put(text, "%s", array ? "{" : "");
        for (int i = 0; i < (array ? recipe->count : 1); i++) {
            put(text, "%s", i ? "," : "");
            put_argument(text, recipe, *letter, i);
        }
        put(text, "%s%s", array ? "}" : "", letter[1] ? ", " : ")");
    }
}

const char *MTest_ConstructorName(MTestConstructor constructor)
{
    return constructors[constructor].name;
}

void MTest_DescribeType(const MTestType *type, char *text, size_t size)
{
    put_type(&(Text){text, size}, type);
}
