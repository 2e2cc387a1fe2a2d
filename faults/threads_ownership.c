/* What belongs to the process is tied to the thread that made it, or to the main thread. */
#include "fault.h"

#include <unistd.h>

static bool in_other_thread(void)
{
    return gettid() != getpid();
}

static bool at_level(int level)
{
    int provided;
    PMPI_Query_thread(&provided);
    return provided == level;
}

/* What the calling thread has done itself. */
static _Thread_local bool attached, probed, received, prepared, made_type, started_job;

int MPI_Buffer_attach(void *buffer, int size)
{
    attached = true;
    return NEXT(MPI_Buffer_attach)(buffer, size);
}

int MPI_Bsend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    if (!attached && FAULT("bsend_needs_own_buffer", "each thread needs a buffer of its own"))
        return MPI_ERR_BUFFER;
    return NEXT(MPI_Bsend)(data, count, type, to, tag, comm);
}

int MPI_Buffer_detach(void *address, int *size)
{
    int error = NEXT(MPI_Buffer_detach)(address, size);
    if (!attached && FAULT("detach_finds_nothing", "another thread's buffer is given as null"))
        *(void **)address = NULL;
    return error;
}

int MPI_Mprobe(int from, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    probed = true;
    return NEXT(MPI_Mprobe)(from, tag, comm, message, status);
}

int MPI_Imrecv(void *data, int count, MPI_Datatype type, MPI_Message *message, MPI_Request *request)
{
    if (!probed && at_level(MPI_THREAD_SERIALIZED) &&
        FAULT("message_stays_in_thread", "the message of another thread's probe is lost"))
        *message = MPI_MESSAGE_NO_PROC;
    return NEXT(MPI_Imrecv)(data, count, type, message, request);
}

int MPI_Irecv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    received = true;
    if (count > 1 && in_other_thread() && at_level(MPI_THREAD_SERIALIZED) &&
        FAULT("serialized_is_funneled", "at MPI_THREAD_SERIALIZED other threads get no data"))
        data = allocate((size_t)count * type_size(type));
    return NEXT(MPI_Irecv)(data, count, type, from, tag, comm, request);
}

int MPI_Cancel(MPI_Request *request)
{
    if (!received && in_other_thread() &&
        FAULT("cancel_needs_owner", "another thread's receive cannot be cancelled"))
        return MPI_ERR_REQUEST;
    return NEXT(MPI_Cancel)(request);
}

int MPI_Recv_init(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                  MPI_Request *request)
{
    prepared = true;
    return NEXT(MPI_Recv_init)(data, count, type, from, tag, comm, request);
}

int MPI_Startall(int count, MPI_Request requests[])
{
    if (!prepared && in_other_thread() &&
        FAULT("start_needs_owner", "another thread's persistent requests are not started"))
        return MPI_SUCCESS;
    return NEXT(MPI_Startall)(count, requests);
}

int MPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype *type)
{
    made_type = true;
    return NEXT(MPI_Type_contiguous)(count, old, type);
}

int MPI_Type_commit(MPI_Datatype *type)
{
    if (!made_type && type_combiner(*type) == MPI_COMBINER_CONTIGUOUS &&
        FAULT("commit_needs_owner", "another thread's datatype stays uncommitted"))
        return MPI_SUCCESS;
    return NEXT(MPI_Type_commit)(type);
}

static int skip_free(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

int MPI_Grequest_start(MPI_Grequest_query_function *query, MPI_Grequest_free_function *release,
                       MPI_Grequest_cancel_function *cancel, void *state, MPI_Request *request)
{
    started_job = true;
    if (in_other_thread() && FAULT("free_callback_in_main", "only the main thread's is called"))
        release = skip_free;
    return NEXT(MPI_Grequest_start)(query, release, cancel, state, request);
}

int MPI_Grequest_complete(MPI_Request request)
{
    if (!started_job && at_level(MPI_THREAD_MULTIPLE) &&
        FAULT("complete_needs_owner", "another thread's generalized request is refused"))
        return MPI_ERR_REQUEST;
    return NEXT(MPI_Grequest_complete)(request);
}

int MPI_Waitsome(int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[])
{
    int error = NEXT(MPI_Waitsome)(count, requests, done, indices, statuses);
    if (*done > 0 && statuses != MPI_STATUSES_IGNORE && in_other_thread() &&
        FAULT("status_in_main", "outside the main thread MPI_Waitsome loses a tag"))
        statuses[0].MPI_TAG = MPI_ANY_TAG;
    return error;
}

int MPI_Comm_call_errhandler(MPI_Comm comm, int code)
{
    if (in_other_thread() && FAULT("handler_in_main", "only the main thread calls handlers"))
        return MPI_SUCCESS;
    return NEXT(MPI_Comm_call_errhandler)(comm, code);
}

int MPI_Accumulate(const void *data, int count, MPI_Datatype type, int target, MPI_Aint place,
                   int target_count, MPI_Datatype target_type, MPI_Op op, MPI_Win win)
{
    if (in_other_thread() &&
        FAULT("unlock_misses_threads", "accumulates of other threads are never completed"))
        return MPI_SUCCESS;
    return NEXT(MPI_Accumulate)(data, count, type, target, place, target_count, target_type, op,
                                win);
}
