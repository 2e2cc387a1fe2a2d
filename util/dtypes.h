/* MPICH's table of datatypes with buffers. For tests written against MPICH's mpitest.h. */
#ifndef MTEST_DTYPES_H
#define MTEST_DTYPES_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Allocates the five columns, and sets *rows to their capacity. */
void MTestDatatype2Allocate(MPI_Datatype **types, void ***in, void ***out, int **counts,
                            int **bytes, int *rows);
/* Fills at most *rows rows, and sets it to the number made. `out` and the gaps of `in` are zero, so
 * that the two are equal after a correct transfer. */
void MTestDatatype2Generate(MPI_Datatype *types, void **in, void **out, int *counts, int *bytes,
                            int *rows);
/* Later tables hold only predefined types. */
void MTestDatatype2BasicOnly(void);
/* These return 0, or the first differing offset plus 1. */
int MTestDatatype2Check(void *in, void *out, int bytes);
int MTestDatatype2CheckAndPrint(void *in, void *out, int bytes, char *name, int row);
void MTestDatatype2Free(MPI_Datatype *types, void **in, void **out, int *counts, int *bytes,
                        int rows);

#ifdef __cplusplus
}
#endif

#endif
