/* The kinds of communicator, for tests that sweep them:
 *
 *     for (const MTestCommKind *kind = MTest_CommKinds(); kind->name; kind++)
 *         if (MTest_Case("%s", kind->name) && MTest_NeedComm(kind)) {
 *             MPI_Comm comm = MTest_MakeComm(kind);
 *             if (comm != MPI_COMM_NULL)
 *                 check(comm);
 *             MTest_FreeComm(&comm);
 *         }
 */
#ifndef MTEST_COMMS_H
#define MTEST_COMMS_H

#include "mpitest.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    MTEST_COMM_PREDEFINED = 1,
    MTEST_COMM_INTER = 2,
    MTEST_COMM_TOPOLOGY = 4,
    /* Made by one of the calls that copy attributes. */
    MTEST_COMM_DUPLICATE = 8,
    /* Rank 0 of MPI_COMM_WORLD is left out, and gets MPI_COMM_NULL. */
    MTEST_COMM_PARTIAL = 16
};

typedef struct {
    const char *name;
    /* The kind that this one is made from; null for the predefined ones. */
    const char *parent;
    /* Makes it with one constructor. Null if the library lacks that constructor. */
    MPI_Comm (*derive)(MPI_Comm parent);
    const char *constructor;
    unsigned traits;
} MTestCommKind;

/* The table. It ends with a null name. */
const MTestCommKind *MTest_CommKinds(void);
/* A second such table, for `derive` only: no duplicates, yet with the members of their parents. */
const MTestCommKind *MTest_UnchangedCommKinds(void);
/* Aborts if no kind has this name. */
const MTestCommKind *MTest_CommKind(const char *name);

/* Whether the kind can be made with this library and this many ranks. */
bool MTest_HasComm(const MTestCommKind *kind);
/* The same, and if not, reports the current case as skipped or the constructor as missing. */
bool MTest_NeedComm(const MTestCommKind *kind);

/* Collective over MPI_COMM_WORLD. */
MPI_Comm MTest_MakeComm(const MTestCommKind *kind);
/* Also takes the predefined communicators and MPI_COMM_NULL. */
void MTest_FreeComm(MPI_Comm *comm);

#ifdef __cplusplus
}
#endif

#endif
