/* MPICH's thread layer, on POSIX threads. For tests written against MPICH's mpitest.h. */
#ifndef MPITHREADTEST_H
#define MPITHREADTEST_H

#include "mpitestconf.h"

#include <pthread.h>

#define MTEST_THREAD_RETURN_TYPE void *
#define MTEST_THREAD_HANDLE pthread_t
#define MTEST_THREAD_LOCK_TYPE pthread_mutex_t
#define MTEST_THREAD_RETVAL_IGN NULL
#define MTEST_THREAD_RETURN_EXPRESSION return NULL

#if defined __STDC_VERSION__ && __STDC_VERSION__ >= 201112L && !defined __STDC_NO_ATOMICS__
#define MTEST_ATOMIC _Atomic
#else
#define MTEST_ATOMIC volatile
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* All of these return 0 on success. At most 16 threads can be waiting to be joined. */
int MTest_Start_thread(MTEST_THREAD_RETURN_TYPE (*function)(void *), void *argument);
int MTest_Join_threads(void);

int MTest_thread_lock_create(MTEST_THREAD_LOCK_TYPE *lock);
int MTest_thread_lock(MTEST_THREAD_LOCK_TYPE *lock);
int MTest_thread_unlock(MTEST_THREAD_LOCK_TYPE *lock);
int MTest_thread_lock_free(MTEST_THREAD_LOCK_TYPE *lock);

/* The one barrier. A negative count stands for the threads that have been started. */
int MTest_thread_barrier_init(void);
int MTest_thread_barrier(int count);
int MTest_thread_barrier_free(void);

/* POSIX threads need none of these. */
int MTest_thread_yield(void);
void MTest_init_thread_pkg(void);
void MTest_finalize_thread_pkg(void);

#ifdef __cplusplus
}
#endif

#endif
