/* Work in other threads. */
#include "internal.h"
#include "mtest_thread.h"

#include <pthread.h>

typedef struct {
    pthread_t id;
    int number;
    void (*work)(int thread);
    pthread_mutex_t *start;
} Worker;

static void must_work(int error, const char *what)
{
    if (!error)
        return;
    mtest_print("rank %d: the test cannot %s: %s", MTest_Rank(), what, strerror(error));
    mtest_abort();
}

static void *run_worker(void *argument)
{
    const Worker *worker = argument;
    pthread_mutex_lock(worker->start);
    pthread_mutex_unlock(worker->start);
    worker->work(worker->number);
    return NULL;
}

void MTest_InThreads(int count, void (*work)(int thread))
{
    Worker workers[MTEST_MAX_THREADS];
    pthread_mutex_t start;
    must_work(pthread_mutex_init(&start, NULL), "make a mutex");
    pthread_mutex_lock(&start);
    for (int i = 0; i < count; i++) {
        workers[i] = (Worker){.number = i, .work = work, .start = &start};
        must_work(pthread_create(&workers[i].id, NULL, run_worker, &workers[i]), "start a thread");
    }
    pthread_mutex_unlock(&start);
    for (int i = 0; i < count; i++)
        pthread_join(workers[i].id, NULL);
    pthread_mutex_destroy(&start);
}
