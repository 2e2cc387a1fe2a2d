/* Derived datatypes, drawn at random or written out, and their type maps. The maps are worked out
 * in plain C from the definitions of MPI-5.0 5.1; only MTest_CommitType calls the library. */
#ifndef MTEST_TYPES_H
#define MTEST_TYPES_H

#include "mtest_ops.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    MTEST_NAMED,
    MTEST_DUP,
    MTEST_CONTIGUOUS,
    MTEST_VECTOR,
    MTEST_HVECTOR,
    MTEST_INDEXED,
    MTEST_HINDEXED,
    MTEST_INDEXED_BLOCK,
    MTEST_HINDEXED_BLOCK,
    MTEST_STRUCT,
    MTEST_SUBARRAY,
    MTEST_RESIZED,
    MTEST_DARRAY,
    MTEST_CONSTRUCTORS
} MTestConstructor;

enum { MTEST_MAX_BLOCKS = 6, MTEST_MAX_DIMENSIONS = 3 };

typedef struct MTestType MTestType;

/* One constructor call. The fields are its arguments; those it lacks stay zero. */
typedef struct {
    MTestConstructor constructor;
    const MTestBasic *basic;
    /* Of blocks, or of dimensions. */
    int count;
    int length, lengths[MTEST_MAX_BLOCKS];
    MPI_Aint stride, displacements[MTEST_MAX_BLOCKS], lb, extent;
    int sizes[MTEST_MAX_DIMENSIONS], subsizes[MTEST_MAX_DIMENSIONS], starts[MTEST_MAX_DIMENSIONS];
    int distributions[MTEST_MAX_DIMENSIONS], dargs[MTEST_MAX_DIMENSIONS];
    int grid[MTEST_MAX_DIMENSIONS], rank;
    bool fortran_order;
    /* Only a structure has more than one. */
    MTestType *inner[MTEST_MAX_BLOCKS];
    /* MTest_CommitType calls the large-count form, if the library has it. */
    bool large;
} MTestRecipe;

/* A pair type is one entry. */
typedef struct {
    const MTestBasic *basic;
    MPI_Aint offset;
} MTestEntry;

struct MTestType {
    MTestRecipe recipe;
    MTestEntry *map;
    size_t entries;
    MPI_Aint size, lb, extent, true_lb, true_extent, alignment;
    /* Whether the bounds come from markers. */
    bool marked;
};

/* The new type owns the recipe's inner types, so each may be used once. */
MTestType *MTest_Type(MTestRecipe recipe);
MTestType *MTest_NamedType(const MTestBasic *basic);
void MTest_FreeType(MTestType *type);

const char *MTest_ConstructorName(MTestConstructor constructor);
/* As the calls that make it, such as "vector(3, 2, -4, dup(MPI_INT))". */
void MTest_DescribeType(const MTestType *type, char *text, size_t size);

/* Entry number `index` of a buffer of consecutive items. The type must not be empty. */
MTestEntry MTest_Entry(const MTestType *type, size_t index);
/* Whether two entries of `count` consecutive items share a byte, be it padding. */
bool MTest_Overlaps(const MTestType *type, size_t count);

/* Has the library build the type. Inner handles are already freed on return. */
MPI_Datatype MTest_CommitType(const MTestType *type);
/* Frees the handle, unless the type is a named one. */
void MTest_ReleaseType(const MTestType *type, MPI_Datatype *handle);

/* What a drawn type may have beyond blocks in rising order. Libraries break along these lines. */
enum {
    MTEST_DISORDER = 1 << 0,     /* blocks out of order */
    MTEST_NEGATIVE = 1 << 1,     /* negative strides, displacements and lower bounds */
    MTEST_MARKERS = 1 << 2,      /* resized types and subarrays */
    MTEST_SOME_MARKERS = 1 << 3, /* structures of members with and without markers */
    MTEST_EMPTY_BLOCKS = 1 << 4, /* blocks of length zero among others */
    MTEST_EMPTY_TYPES = 1 << 5,  /* structures with members that have no entries */
    MTEST_DARRAYS = 1 << 6,      /* distributed arrays, which imply MTEST_MARKERS */
    MTEST_OVERLAP = 1 << 7,      /* entries that share bytes: only for buffers that are read */
    MTEST_LARGE_FORMS = 1 << 8   /* made by the large-count constructors */
};

typedef struct {
    /* The type's signature is this sequence, repeated. If it is empty, any C types may appear. */
    const MTestBasic *signature[MTEST_MAX_BLOCKS];
    /* The outermost constructor, or MTEST_NAMED for any. */
    MTestConstructor constructor;
    /* The most constructors around one round of the signature; at least 1. */
    int depth;
    unsigned features;
    /* Those of the features that are used wherever they can be. With any, a constructor has at
     * least two blocks, and arrays are distributed by blocks. */
    unsigned certain;
    /* If not 0, a whole number of items has this many entries, so that types drawn with one
     * signature match. Without MTEST_OVERLAP, these items do not overlap each other. */
    size_t entries;
} MTestTypeOptions;

/* The constructors from MTEST_DUP to this one may appear. */
MTestConstructor MTest_LastConstructor(unsigned features);

/* Never empty. All entries are aligned, and extents are positive. */
MTestType *MTest_RandomType(MTestRandom *random, const MTestTypeOptions *options);

#ifdef __cplusplus
}
#endif

#endif
