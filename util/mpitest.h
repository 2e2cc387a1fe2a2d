/* All that a test needs. docs/writing-a-test.md shows how the parts go together. */
#ifndef MPITEST_H
#define MPITEST_H

#include "mpitestconf.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __GNUC__
#define MTEST_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define MTEST_NORETURN __attribute__((noreturn))
#else
#define MTEST_PRINTF(text, first)
#define MTEST_NORETURN
#endif

#define MTEST_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Whether mpi.h is that of the standard ABI, which leaves out the Fortran conversions and what
 * MPI 3.1 had deprecated. */
#if defined MPI_ABI_VERSION && MPI_ABI_VERSION >= 1
#define MTEST_STANDARD_ABI 1
#else
#define MTEST_STANDARD_ABI 0
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Start MPI, unless it is running. A test of start-up may call MPI_Init itself instead. */
void MTest_Init(int *argc, char ***argv);
void MTest_Init_thread(int *argc, char ***argv, int required, int *provided);

/* Rank and size in MPI_COMM_WORLD. They stay valid after MTest_Stop. */
int MTest_Rank(void);
int MTest_Size(void);

/* For a program without MPI_COMM_WORLD, where MTest_Case is no barrier either. The first says who
 * this process is, unless that is known; rank 0 prints the verdict. The second is collective, and
 * brings the failures of all ranks so far into that verdict. */
void MTest_SetRank(int rank, int size);
void MTest_SumErrors(MPI_Comm comm);

/* Ends the current case and names the next; run its body only if this returns true.
 *
 * Every rank calls it with the same names in the same order, never from inside another case. It
 * is a barrier while MPI runs. A case must not depend on an earlier one: after a crash the driver
 * starts the program again at the next case. Names are unique, and free of | * ? [ and ]. */
bool MTest_Case(const char *format, ...) MTEST_PRINTF(1, 2);

/* Says where in its sweep the case is. Failed checks show it, until the next case or detail. */
void MTest_Detail(const char *format, ...) MTEST_PRINTF(1, 2);

/* The current case, or before any case the program, does not apply here. Every rank calls it. */
void MTest_Skip(const char *format, ...) MTEST_PRINTF(1, 2);

/* The library lacks a function that came with MPI major.minor. This is a skip if the library
 * claims an older edition, and otherwise a failure. Every rank calls it. */
#define MTest_Missing(function, major, minor)                                                      \
    mtest_missing(__FILE__, __LINE__, function, major, minor)
void mtest_missing(const char *file, int line, const char *function, int major, int minor);

/* Whether the library claims at least this edition, or `runtests --mpi-version` holds it to one.
 * Guards rules that older editions lack. */
bool MTest_Claims(int major, int minor);

/* The same, and if not, skips the current case for want of that edition. Every rank calls it. */
bool MTest_Needs(const char *feature, int major, int minor);

/* Calls MPI_Finalize as part of the current case, for tests that go on afterwards. */
void MTest_Stop(void);

/* Finalizes MPI if it still runs, prints the verdict and returns the exit status. */
int MTest_Done(void);

/* MPICH's ending. MTest_Finalize prints the verdict; MPI is finalized by whichever comes first of
 * the test's own MPI_Finalize, MTestReturnValue and the exit of the process. */
void MTest_Finalize(int errs);
int MTestReturnValue(int errs);

#ifdef __cplusplus
}
#endif

#include "mtest_buffer.h"
#include "mtest_check.h"
#include "mtest_random.h"
#include "mtest_sweep.h"

#include "compat/mpich.h"

#endif
