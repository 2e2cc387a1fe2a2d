/* One view of all that the tool interface describes, so that a rule is written once for all. */
#ifndef TOOLS_H
#define TOOLS_H

#include "mpitest.h"

enum { UNSET = -77777 };

/* Those before ENUMERATION are numbered from 0 by the library. */
typedef enum { CVAR, PVAR, CATEGORY, EVENT, SOURCE, ENUMERATION, ITEM, KINDS } Kind;

typedef struct {
    const char *name, *section;
} KindName;
extern const KindName kinds[KINDS];

/* The integer outputs of the get_info calls. One that a kind lacks stays UNSET. */
typedef enum {
    VERBOSITY,
    BIND,
    SCOPE,
    CLASS,
    READONLY,
    CONTINUOUS,
    ATOMIC,
    CVARS,
    PVARS,
    CATEGORIES,
    ORDERING,
    NUMBER, /* of an enumeration's items, or an item's value */
    FIELDS
} Field;

/* Bit numbers for `omitted`, after those of the fields. */
enum { OMIT_TYPE = FIELDS, OMIT_ENUMERATION, OUTPUTS };

typedef struct {
    int field[FIELDS];
    MPI_Datatype type;
    MPI_T_enum enumeration;
} Facts;

typedef struct {
    Kind kind;
    int index;
    MPI_T_enum within; /* for ENUMERATION and ITEM */
    char *name, *description;
    Facts facts;
} Entry;

/* The active entries of a kind. `total` counts the inactive ones too. */
typedef struct {
    Entry *entries;
    int count, total;
} Catalog;

#define FOR_EACH(entry, catalog)                                                                   \
    for (const Entry *entry = (catalog)->entries; entry < (catalog)->entries + (catalog)->count;   \
         entry++)

/* The two arguments by which a string is returned. */
typedef struct {
    char *buffer;
    int *length;
} Text;

/* A rule in the section of this kind. `words` is a string literal. */
const char *rule_of(Kind kind, const char *words);

/* Whether the library offers the kind; if not, the case is skipped or failed, as is due. */
bool needs_kind(Kind kind);

/* Calls get_info for the entry, with null for each output whose bit is set in `omitted`. */
int describe(const Entry *entry, Text name, Text description, Facts *facts, unsigned omitted);
int find_index(Kind kind, const char *name, int class, int *index);

/* Whether the code is one by which a library says that an entry has been unloaded. */
bool means_inactive(int code);

/* Empty for a kind that the library does not offer. */
Catalog read_catalog(Kind kind);
void free_catalog(Catalog *catalog);
const Entry *entry_at(const Catalog *catalog, int index);
void show_entry(const Entry *entry);

/* The datatypes of the interface. */
typedef struct {
    MPI_Datatype type;
    const char *name;
    size_t size;
} ValueType;
enum { VALUE_TYPES = 11 };
ValueType value_type(int number);
/* The place of `type` among them, or -1. */
int type_number(MPI_Datatype type);
long double load_value(MPI_Datatype type, const void *values, int at);
void store_value(MPI_Datatype type, void *values, int at, long double value);

/* Returns the thread level. */
int start_tools(int required);

/* Starts MPI, and leaves the end of the tool interface to MPI_Finalize, as a PMPI tool does. */
void start_mpi(int required);

/* An object for each kind of binding. Collective; objects need MPI_Init. */
void make_objects(void);
void free_objects(void);
/* False if there is none. */
bool object_for(int bind, void **handle);

/* Checked traffic of many sorts on the communicator, for variables and events to observe. */
void exercise(MPI_Comm comm);

#endif
