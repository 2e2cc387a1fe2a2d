/* A crew of threads on every rank, and small things that they work with. */
#include "support.h"

#include <sched.h>
#include <time.h>

const char concurrent_rule[] = "MPI-5.0 11.6.1: concurrent calls act as if made in some order";

int next_rank, previous_rank;
MPI_Comm own_comms[THREADS], shared_comm;

bool start_at_level(int *argc, char ***argv, int level)
{
    int provided = UNSET, least = UNSET;
    MTest_Init_thread(argc, argv, level, &provided);
    next_rank = (MTest_Rank() + 1) % MTest_Size();
    previous_rank = (MTest_Rank() + MTest_Size() - 1) % MTest_Size();
    MTEST_CALL(PMPI_Allreduce(&provided, &least, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD));
    if (least < level)
        MTest_Skip("the library provides only thread level %d", least);
    return least >= level;
}

void run_crew(void (*work)(int thread))
{
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &shared_comm));
    for (int i = 0; i < THREADS; i++)
        MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &own_comms[i]));
    MTest_InThreads(THREADS, work);
    for (int i = 0; i < THREADS; i++)
        MTEST_CALL(MPI_Comm_free(&own_comms[i]));
    MTEST_CALL(MPI_Comm_free(&shared_comm));
}

/* A thread that slept on a condition would wake long after the others had made their calls. */
void meet(void)
{
    static atomic_long arrivals;
    long complete = (atomic_fetch_add(&arrivals, 1) / THREADS + 1) * THREADS;
    while (arrivals < complete)
        sched_yield();
}

void run_crew_cases(const CrewCase *cases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (MTest_Case("%s", cases[i].name))
            run_crew(cases[i].work);
}

void linger(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
}

int stamp(int rank, int thread, int round)
{
    return (round * MTest_Size() + rank) * THREADS + thread + 1;
}

void add_ints(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)inout)[i] += ((int *)in)[i];
}

static int query_job(void *state, MPI_Status *status)
{
    Job *job = state;
    job->queries++;
    status->MPI_SOURCE = MPI_UNDEFINED;
    status->MPI_TAG = job->tag;
    MTEST_CALL(MPI_Status_set_cancelled(status, 0));
    return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int free_job(void *state)
{
    Job *job = state;
    job->frees++;
    return MPI_SUCCESS;
}

static int cancel_job(void *state, int complete)
{
    (void)state, (void)complete;
    return MPI_SUCCESS;
}

MPI_Request start_job(Job *job)
{
    MPI_Request request = MPI_REQUEST_NULL;
    job->queries = job->frees = 0;
    MTEST_CALL(MPI_Grequest_start(query_job, free_job, cancel_job, job, &request));
    return request;
}
