/* Shows every new datatype to one function of the batch that uses this, which may replace it. The
 * batch must not wrap the constructors, or the calls that decode a type. */
#ifndef RECIPE_H
#define RECIPE_H

#include "objects.h"

enum { MOST_DIMENSIONS = 8 };

struct integers {
    const void *array; /* if null, the ith is `value` for a length, and i times that for a start */
    size_t width;
    MPI_Count value;
};

/* The arguments of a subarray or a distributed array. No dimensions if they do not fit. */
struct grid {
    int dimensions, order, processes, rank;
    int sizes[MOST_DIMENSIONS], subsizes[MOST_DIMENSIONS], starts[MOST_DIMENSIONS];
    int distributions[MOST_DIMENSIONS], arguments[MOST_DIMENSIONS], shape[MOST_DIMENSIONS];
};

/* The arguments of a constructor that has succeeded. */
struct recipe {
    int combiner;
    bool large, in_bytes;
    MPI_Count count;
    struct integers lengths, starts;
    const MPI_Datatype *types; /* of a structure, which has no `old` */
    MPI_Datatype old;
    struct grid grid;
    MPI_Datatype *made;
};

/* One of the `count` blocks. Its start is in bytes. */
struct piece {
    MPI_Count length, start;
    MPI_Datatype type;
};
PRIVATE struct piece piece_of(const struct recipe *recipe, int i);

/* The batch defines this. */
PRIVATE void on_type(struct recipe *recipe);

/* Whether an edit would move or drop data. False for a type of very many blocks. */
typedef void piece_edit(const struct recipe *recipe, int i, struct piece *piece);
PRIVATE bool edit_matters(const struct recipe *recipe, piece_edit *edit);

/* These replace the new type with one that still decodes as the program built it: the one given,
 * one of edited blocks, one with other bounds, or one of the recipe's edited grid. */
PRIVATE void substitute(const struct recipe *recipe, MPI_Datatype wrong);
PRIVATE void rebuild(const struct recipe *recipe, piece_edit *edit);
PRIVATE void rebound(const struct recipe *recipe, MPI_Aint lower, MPI_Aint extent);
PRIVATE void regrid(const struct recipe *recipe);

#endif
