/* Ordered sets of processes in plain C: the model of groups and communicators. */
#ifndef MTEST_SETS_H
#define MTEST_SETS_H

#include "mpitest.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets are passed by value, so the tests that use them say `ranks:1-256`. */
enum { MTEST_MAX_MEMBERS = 256 };

typedef struct {
    int size;
    int members[MTEST_MAX_MEMBERS]; /* ranks in MPI_COMM_WORLD */
} MTestSet;

/* Aborts if the world is too big. */
MTestSet MTest_WorldSet(void);
MTestSet MTest_EmptySet(void);
void MTest_Append(MTestSet *set, int member);
/* MPI_UNDEFINED for a process outside the set. */
int MTest_Position(MTestSet set, int member);
bool MTest_HoldsMe(MTestSet set);

/* The members at first, first + step, ..., at most `count` of them. */
MTestSet MTest_Slice(MTestSet set, int first, int step, int count);
MTestSet MTest_Reversed(MTestSet set);
MTestSet MTest_Shuffled(MTestSet set, MTestRandom *random);
/* Of any size from 0 up, in any order. */
MTestSet MTest_RandomSubset(MTestSet set, MTestRandom *random);
/* By rising keys[member]; ties keep their order. */
MTestSet MTest_Sorted(MTestSet set, const int *keys);

MTestSet MTest_Union(MTestSet first, MTestSet second);
MTestSet MTest_Intersection(MTestSet first, MTestSet second);
MTestSet MTest_Difference(MTestSet first, MTestSet second);
/* MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL. */
int MTest_CompareSets(MTestSet first, MTestSet second);

/* For messages: MTest_ShowSet(set).text is "{2 0 1}". */
typedef struct {
    char text[64];
} MTestSetText;
MTestSetText MTest_ShowSet(MTestSet set);

/* The rest calls the library. */

MPI_Group MTest_MakeGroup(MTestSet set);
/* Also takes MPI_GROUP_EMPTY and MPI_GROUP_NULL. */
void MTest_FreeGroup(MPI_Group *group);
/* Collective over MPI_COMM_WORLD. The sets of any two ranks are identical or disjoint. */
MPI_Comm MTest_CommOfSet(MTestSet set);

/* What the library says. The remote set of an intracommunicator is empty. */
MTestSet MTest_GroupMembers(MPI_Group group);
MTestSet MTest_LocalMembers(MPI_Comm comm);
MTestSet MTest_RemoteMembers(MPI_Comm comm);

#define MTEST_CHECK_SET(got, expected, rule) mtest_check_set(MTEST_HERE, #got, got, expected, rule)
/* Its size, its members and the caller's rank. */
#define MTEST_CHECK_GROUP(group, set, rule) mtest_check_group(MTEST_HERE, group, set, rule)
/* A process outside `local` must hold MPI_COMM_NULL. The others check every accessor, and then,
 * together, whom messages and a collective reach. Returns whether the caller holds a communicator
 * and should. */
#define MTEST_CHECK_COMM(comm, local, remote, rule)                                                \
    mtest_check_comm(MTEST_HERE, comm, local, remote, rule)
/* Its collective part alone, which needs no MPI_COMM_WORLD. */
#define MTEST_CHECK_REACH(comm, peers, rule) mtest_check_reach(MTEST_HERE, comm, peers, rule)

bool mtest_check_set(const char *file, int line, const char *text, MTestSet got, MTestSet expected,
                     const char *rule);
bool mtest_check_group(const char *file, int line, MPI_Group group, MTestSet set, const char *rule);
bool mtest_check_comm(const char *file, int line, MPI_Comm comm, MTestSet local, MTestSet remote,
                      const char *rule);
void mtest_check_reach(const char *file, int line, MPI_Comm comm, MTestSet peers, const char *rule);

#ifdef __cplusplus
}
#endif

#endif
