/* A guarded buffer of typed blocks, and beside it a copy of what it should hold. */
#ifndef AREA_H
#define AREA_H

#include "calls.h"
#include "model/mtest_types.h"

/* How a datatype arranges its leaves. A leaf is a predefined type, or a structure of four. */
typedef enum {
    BARE,
    CONTIGUOUS,
    STRIDED,
    PADDED,
    DISORDERED,
    BELOW_ZERO, /* a negative lower bound */
    SHIFTED,    /* no gaps, but a positive lower bound */
    COLUMN,     /* consecutive items interleave */
    SHAPES,
    HOLLOW = SHAPES /* no entries; a block has two such items */
} Shape;

/* This many leaves are a whole number of items in every shape. */
enum { COMMON_LEAVES = 12 };

int shape_leaves(Shape shape);
const char *shape_name(Shape shape);

typedef enum { PACKED, GAPPED, REVERSED, SHUFFLED, AROUND_ZERO, PLACEMENTS } Placement;

typedef struct {
    const MTestBasic *leaf; /* null for the structure */
    Shape shape;
    int leaves;
    /* area_lay_out sets the rest. */
    MTestType *type;
    MPI_Datatype handle;
    int count, displacement;
    MPI_Aint offset;
} Block;

typedef struct {
    Block *blocks;
    int count;
    bool own_types; /* each block has its own type, and its displacement is in bytes */
    int least_span; /* the type leaves room for this many items, even if the blocks have fewer */
    /* area_lay_out sets the rest. */
    char *memory, *expected;
    size_t size;
    MPI_Aint origin; /* where in the memory the buffer argument points */
    Side side;
} Area;

/* The caller describes the blocks between these two calls. The memory starts out poisoned. */
Area area_new(int blocks, bool own_types);
void area_lay_out(Area *area, Placement placement, MTestRandom *random);
/* Makes the buffer argument MPI_BOTTOM, by moving its address into the types. */
void area_use_bottom(Area *area);
void area_free_types(Area *area);
void area_free(Area *area, const char *rule);

/* The entries of a message. They repeat after a prime number of leaves, which keeps long ones
 * cheap. */
typedef struct {
    char *cells;
    size_t count, width;
} Values;

size_t block_entries(const Block *block);
/* Poisoned cells for a message of `entries` entries. Release them with free. */
Values values_new(const Block *block, size_t entries);
/* Stores the entries from number `first` on into the first `entries` of the block. `base` is the
 * origin in the memory or in the copy. */
void block_store(const Block *block, char *base, const Values *values, size_t first,
                 size_t entries);

/* Accepts whatever the first block holds from entry `first` on. */
void area_tolerate(Area *area, size_t first);
/* Compares entries by MTest_Same, gaps exactly, and sees that the arrays are as they were. */
bool area_check(Area *area, const char *name, MTestOp op, const char *rule);

#endif
