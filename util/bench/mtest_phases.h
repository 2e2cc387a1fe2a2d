/* Phase timers: named, nested and accumulating. A timer belongs to one thread at a time. */
#ifndef MTEST_PHASES_H
#define MTEST_PHASES_H

#include <stdbool.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef double MTestClock(void);
/* CLOCK_MONOTONIC, which cannot jump and needs no MPI. */
double MTest_SystemClock(void);
/* MPI_Wtime. */
double MTest_MpiClock(void);

typedef struct MTestPhases MTestPhases;

/* With a `trace`, every start and stop is printed there, but only once no phase runs. */
MTestPhases *MTest_PhasesNew(MTestClock *clock, FILE *trace);
void MTest_PhasesFree(MTestPhases *timer);
/* Sets every total to 0. */
void MTest_PhasesReset(MTestPhases *timer);

MTestClock *MTest_PhasesClock(const MTestPhases *timer);
/* Not while a phase runs. */
void MTest_PhasesSetClock(MTestPhases *timer, MTestClock *clock);

/* Each reads the clock once. Names are not copied, and a timer holds 16. Starting a phase that
 * runs, or stopping one that is not the innermost, is a mistake of the program and aborts it. */
void MTest_PhaseStart(MTestPhases *timer, const char *name);
void MTest_PhaseStop(MTestPhases *timer, const char *name);

/* From now on, the time that the phase around `inner` spends before the first start of `inner`
 * counts as `before`, and the time after its last stop as `after`. With "fine" inside "gross",
 * these are a file's open and close times. */
void MTest_PhaseDerive(MTestPhases *timer, const char *inner, const char *before,
                       const char *after);

/* The sum of the finished runs of the phase; 0 if there was none. */
double MTest_PhaseSeconds(const MTestPhases *timer, const char *name);

#ifdef __cplusplus
}
#endif

#endif
