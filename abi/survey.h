/* What the standard says that mpi.h provides, and what survey.sh found when the tests were built.
 */
#ifndef SURVEY_H
#define SURVEY_H

#include "mpitest.h"

/* Who must have a name. */
enum {
    NATIVE = 1,  /* a library with an ABI of its own */
    FORTRAN = 2, /* the same, if it has a Fortran binding */
    ABI = 4,     /* the standard ABI */
    ALWAYS = NATIVE | ABI
};

/* What was found. */
enum {
    DECLARED = 1,
    MACRO = 2,
    USABLE = 4,     /* a program that uses it compiles and links */
    COMPARABLE = 8, /* the type that it should have exists */
    FIXED = 16      /* it serves as a case label, or if no integer, as a static initializer */
};

#define NO_VALUE INTPTR_MIN

typedef struct {
    const char *name;
    int major, minor, needed_by, found;
    const char *type; /* empty if none is fixed */
    bool has_type;
    intptr_t abi_value, value;
} Name;

/* Each ends with a null name. A function is followed by its PMPI_ twin. */
extern Name surveyed_functions[], surveyed_constants[], surveyed_types[];

/* Fills in the values, some of which are known only at run time. */
void read_constants(void);

/* Whether this kind of library must have the name, once it claims the edition. */
static inline bool is_needed(const Name *name)
{
#ifdef HAVE_FORTRAN_BINDING
    const int native = NATIVE | FORTRAN;
#else
    const int native = NATIVE;
#endif
    return name->needed_by & (MTEST_STANDARD_ABI ? ABI : native);
}

static inline bool is_due(const Name *name)
{
    return is_needed(name) && MTest_Claims(name->major, name->minor);
}

#endif
