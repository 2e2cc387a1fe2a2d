/* Small types, written out for every combination of a few values of their arguments. */
#ifndef DATATYPE_SHAPES_H
#define DATATYPE_SHAPES_H

#include "model/mtest_types.h"

/* Counts through every sequence of choices that a shape can make, like an odometer. */
typedef struct {
    int made, known;
    int values[24], limits[24];
} Choices;

/* Both ends can be chosen. */
int choose(Choices *choices, int least, int most);
#define CHOOSE_FROM(c, array) (array)[choose(c, 0, (int)MTEST_COUNT(array) - 1)]
/* Moves on to the next sequence. Returns false after the last. */
bool next_choices(Choices *choices);

/* Makes the type of the current choices, or null if they give none. A shape that serves several
 * constructors is told which. */
typedef MTestType *Shape(Choices *choices, MTestConstructor constructor);

Shape named_c_type, named_pair, named_fortran_type, over_named_types;
Shape one_block, strided, backward_bytes, listed, long_blocks, half_apart, unaligned;
Shape two_members, three_members, inner_struct, padded_members, partly_marked;
Shape subarray, darray_line, darray_plane, empty_darray, short_darray;
Shape resized, resized_repeated, backward_extent, backward_extent_repeated;
Shape no_blocks, only_empty_blocks, of_empty_type, some_empty_blocks;
Shape empty_member, empty_member_apart;

/* The old types that the constructors are tried on. The last two have markers. */
enum { CHAR, INT, DOUBLE, GAPPED, SHIFTED, BELOW_ZERO, PADDED, WIDENED, INTERLEAVING };
MTestType *old_type(int which);
MTestType *any_old_type(Choices *choices);
MTestType *named(MPI_Datatype handle);
/* Returns the type, or frees it and returns null. */
MTestType *keep_if(bool wanted, MTestType *type);
/* Whether, at any depth, a process gets less than one block of a cyclic distribution. */
bool has_short_share(const MTestType *type);

#endif
