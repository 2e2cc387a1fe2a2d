/* A folder for scratch files that all ranks share, and that is removed however the program ends. */
#ifndef MTEST_SCRATCH_H
#define MTEST_SCRATCH_H

#include "mpitest.h"

enum { MTEST_PATH_SIZE = 1280 };

/* Call it before MPI starts, since some libraries cannot stand a fork after that. */
void MTest_PrepareScratch(void);

/* Makes the folder where `runtests --scratch` says, or else in TMPDIR. If not every rank can reach
 * it, returns false after a skip, or after a failure if the user chose the place. Collective. */
bool MTest_MakeScratch(void);

/* The same inside `parent`, or TMPDIR if that is null. Returns null, or what went wrong. */
const char *MTest_MakeScratchIn(const char *parent);

/* The path of a file in the folder. `path` has MTEST_PATH_SIZE bytes, and is returned. */
char *MTest_ScratchPath(char *path, const char *format, ...) MTEST_PRINTF(2, 3);

#endif
