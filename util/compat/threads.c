/* mpithreadtest.h. The barrier is our own, because not every system has pthread_barrier_t. */
#include "mpitest.h"

enum { MAX_THREADS = 16 };

/* Guards all of the state below. */
static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t threads[MAX_THREADS];
static int started;

static pthread_cond_t round_over = PTHREAD_COND_INITIALIZER;
static unsigned long barrier_round;
static int waiting;

int MTest_Start_thread(MTEST_THREAD_RETURN_TYPE (*function)(void *), void *argument)
{
    int code = 1;
    pthread_mutex_lock(&state_lock);
    if (started == MAX_THREADS)
        fprintf(stderr, "MTest_Start_thread: at most %d threads can be started\n", MAX_THREADS);
    else
        code = pthread_create(&threads[started], NULL, function, argument);
    started += code == 0;
    pthread_mutex_unlock(&state_lock);
    return code;
}

int MTest_Join_threads(void)
{
    int first_error = 0;
    pthread_mutex_lock(&state_lock);
    for (int i = 0; i < started; i++) {
        /* The thread may yet come to the barrier, or start another. */
        pthread_t thread = threads[i];
        pthread_mutex_unlock(&state_lock);
        int code = pthread_join(thread, NULL);
        pthread_mutex_lock(&state_lock);
        if (first_error == 0)
            first_error = code;
    }
    started = 0;
    pthread_mutex_unlock(&state_lock);
    return first_error;
}

int MTest_thread_lock_create(MTEST_THREAD_LOCK_TYPE *lock)
{
    return pthread_mutex_init(lock, NULL);
}

int MTest_thread_lock(MTEST_THREAD_LOCK_TYPE *lock)
{
    return pthread_mutex_lock(lock);
}

int MTest_thread_unlock(MTEST_THREAD_LOCK_TYPE *lock)
{
    return pthread_mutex_unlock(lock);
}

int MTest_thread_lock_free(MTEST_THREAD_LOCK_TYPE *lock)
{
    return pthread_mutex_destroy(lock);
}

int MTest_thread_barrier(int count)
{
    pthread_mutex_lock(&state_lock);
    unsigned long round = barrier_round;
    if (++waiting >= (count < 0 ? started : count)) {
        waiting = 0;
        barrier_round++;
        pthread_cond_broadcast(&round_over);
    }
    while (round == barrier_round)
        pthread_cond_wait(&round_over, &state_lock);
    pthread_mutex_unlock(&state_lock);
    return 0;
}

/* The barrier is static, and ready again after each round. */
int MTest_thread_barrier_init(void)
{
    return 0;
}

int MTest_thread_barrier_free(void)
{
    return 0;
}

int MTest_thread_yield(void)
{
    return 0;
}

void MTest_init_thread_pkg(void)
{
}

void MTest_finalize_thread_pkg(void)
{
}
