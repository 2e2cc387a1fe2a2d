/* Work in other threads. */
#ifndef MTEST_THREAD_H
#define MTEST_THREAD_H

#include "mpitest.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MTEST_MAX_THREADS = 4 };

/* Runs `work` in new threads at once, numbered from 0, and waits for them. Ends the job if one
 * cannot be started. */
void MTest_InThreads(int count, void (*work)(int thread));

#ifdef __cplusplus
}
#endif

#endif
