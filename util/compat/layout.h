/* One layout of blocks, built by each of MPI's datatype constructors. */
#ifndef MTEST_COMPAT_LAYOUT_H
#define MTEST_COMPAT_LAYOUT_H

#include "mpitest.h"

enum mtest_constructor {
    MTEST_CONTIGUOUS,
    MTEST_VECTOR,
    MTEST_HVECTOR,
    MTEST_INDEXED,
    MTEST_HINDEXED,
    MTEST_INDEXED_BLOCK,
    MTEST_HINDEXED_BLOCK,
    MTEST_STRUCT,
    MTEST_SUBARRAY_C,
    MTEST_SUBARRAY_FORTRAN,
    MTEST_CONSTRUCTORS
};

/* A committed, named type for a layout that is counted in elements of a predefined type without
 * gaps. Sets where its data lies in bytes: a subarray's stride may have to be longer than asked. */
MPI_Datatype mtest_layout_type(enum mtest_constructor constructor, MPI_Datatype element,
                               MTestBlocks layout, MTestBlocks *bytes);

#endif
