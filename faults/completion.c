#include "completion.h"

#include <pthread.h>

/* Empty unless a fault is active. */
static struct watch *_Atomic watches;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void watch_request(struct watch *watch)
{
    pthread_mutex_lock(&mutex);
    watch->next = watches;
    watches = watch;
    pthread_mutex_unlock(&mutex);
}

/* Takes the request's watch off the list, if it has one. */
static struct watch *take_watch(MPI_Request request)
{
    if (!watches)
        return NULL;
    pthread_mutex_lock(&mutex);
    struct watch *before = NULL, *watch = watches;
    for (; watch && watch->request != request; watch = watch->next)
        before = watch;
    if (watch && before)
        before->next = watch->next;
    else if (watch)
        watches = watch->next;
    pthread_mutex_unlock(&mutex);
    return watch;
}

static void starting(MPI_Request request)
{
    struct watch *watch = take_watch(request);
    if (!watch)
        return;
    watch->running = true;
    watch->start(watch);
    watch_request(watch);
}

static void finished(MPI_Request request, MPI_Status *status)
{
    struct watch *watch = take_watch(request);
    if (!watch)
        return;
    if (watch->running)
        watch->finish(watch, status);
    watch->running = false;
    if (watch->persistent)
        watch_request(watch);
}

int MPI_Start(MPI_Request *request)
{
    starting(*request);
    return NEXT(MPI_Start)(request);
}

int MPI_Startall(int count, MPI_Request requests[])
{
    for (int i = 0; watches && i < count; i++)
        starting(requests[i]);
    return NEXT(MPI_Startall)(count, requests);
}

int MPI_Request_free(MPI_Request *request)
{
    take_watch(*request);
    return NEXT(MPI_Request_free)(request);
}

int completed(const struct completion *c)
{
    if (c->flag && !*c->flag)
        return 0;
    if (c->outcount)
        return *c->outcount == MPI_UNDEFINED ? 0 : *c->outcount;
    return c->call & (WAIT_ANY | TEST_ANY) ? *c->indices != MPI_UNDEFINED : c->count;
}

int place_of_completed(const struct completion *c, int nth)
{
    return c->indices ? c->indices[nth] : nth;
}

int null_requests(const struct completion *c)
{
    int nulls = 0;
    for (int i = 0; i < c->count; i++)
        nulls += c->requests[i] == MPI_REQUEST_NULL;
    return nulls;
}

static int pass_on(const struct completion *c)
{
    switch (c->call) {
    case WAIT_ONE:
        return NEXT(MPI_Wait)(c->requests, c->statuses);
    case TEST_ONE:
        return NEXT(MPI_Test)(c->requests, c->flag, c->statuses);
    case WAIT_ANY:
        return NEXT(MPI_Waitany)(c->count, c->requests, c->indices, c->statuses);
    case TEST_ANY:
        return NEXT(MPI_Testany)(c->count, c->requests, c->indices, c->flag, c->statuses);
    case WAIT_ALL:
        return NEXT(MPI_Waitall)(c->count, c->requests, c->statuses);
    case TEST_ALL:
        return NEXT(MPI_Testall)(c->count, c->requests, c->flag, c->statuses);
    case WAIT_SOME:
        return NEXT(MPI_Waitsome)(c->count, c->requests, c->outcount, c->indices, c->statuses);
    default:
        return NEXT(MPI_Testsome)(c->count, c->requests, c->outcount, c->indices, c->statuses);
    }
}

int complete(const struct completion *c)
{
    if (!watches || c->count <= 0)
        return pass_on(c);
    MPI_Request *handles = duplicate(c->requests, c->count * sizeof *handles);
    int error = pass_on(c);
    for (int i = 0; error == MPI_SUCCESS && i < completed(c); i++)
        finished(handles[place_of_completed(c, i)], c->has_statuses ? &c->statuses[i] : NULL);
    free(handles);
    return error;
}

__attribute__((weak)) int on_completion(struct completion *c)
{
    return complete(c);
}

#define ROUTE(function, parameters, ...)                                                           \
    int function parameters                                                                        \
    {                                                                                              \
        return on_completion(&(struct completion){__VA_ARGS__});                                   \
    }
#define ARRAY int count, MPI_Request requests[]
#define STATUS .statuses = status, .has_statuses = status != MPI_STATUS_IGNORE
#define STATUSES .statuses = statuses, .has_statuses = statuses != MPI_STATUSES_IGNORE

// clang-format off
ROUTE(MPI_Wait, (MPI_Request *request, MPI_Status *status), WAIT_ONE, 1, request, STATUS)
ROUTE(MPI_Test, (MPI_Request *request, int *flag, MPI_Status *status),
      TEST_ONE, 1, request, STATUS, .flag = flag)
ROUTE(MPI_Waitany, (ARRAY, int *index, MPI_Status *status),
      WAIT_ANY, count, requests, STATUS, .indices = index)
ROUTE(MPI_Testany, (ARRAY, int *index, int *flag, MPI_Status *status),
      TEST_ANY, count, requests, STATUS, .flag = flag, .indices = index)
ROUTE(MPI_Waitall, (ARRAY, MPI_Status *statuses), WAIT_ALL, count, requests, STATUSES)
ROUTE(MPI_Testall, (ARRAY, int *flag, MPI_Status *statuses),
      TEST_ALL, count, requests, STATUSES, .flag = flag)
ROUTE(MPI_Waitsome, (ARRAY, int *outcount, int indices[], MPI_Status *statuses),
      WAIT_SOME, count, requests, STATUSES, .outcount = outcount, .indices = indices)
ROUTE(MPI_Testsome, (ARRAY, int *outcount, int indices[], MPI_Status *statuses),
      TEST_SOME, count, requests, STATUSES, .outcount = outcount, .indices = indices)
// clang-format on
