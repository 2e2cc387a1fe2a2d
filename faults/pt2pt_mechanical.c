/* Probes, buffers, requests and statuses, from one row for each function. */
#include "when.h"

#define ENVELOPE int source, int tag, MPI_Comm comm
#define HAS_STATUS (status != MPI_STATUS_IGNORE)

static int free_nothing(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel_nothing(void *state, int is_complete)
{
    (void)is_complete;
    return free_nothing(state);
}

static int bytes_of(const MPI_Status *status)
{
    int bytes;
    PMPI_Get_count(status, MPI_BYTE, &bytes);
    return bytes;
}

// clang-format off
WRAP(MPI_Probe, (ENVELOPE, MPI_Status *status), (source, tag, comm, status),
     IGNORES(tag, MPI_ANY_TAG),
     WHEN(HAS_STATUS && bytes_of(status) > 65536, "counts_first_chunk", "counts at most 64 KiB",
          PMPI_Status_set_elements(status, MPI_BYTE, 65536))
     WHEN(HAS_STATUS && source == MPI_PROC_NULL, "null_is_any", "reports MPI_PROC_NULL as any source",
          status->MPI_SOURCE = MPI_ANY_SOURCE))
WRAP(MPI_Iprobe, (ENVELOPE, int *flag, MPI_Status *status), (source, tag, comm, flag, status),
     SAVE_FLAG DROPS_STATUS
     WHEN(source >= 0, "ignores_source", "finds messages from any source", source = MPI_ANY_SOURCE),
     KEEPS_FALSE_FLAG
     WHEN(source == MPI_PROC_NULL, "null_is_false", "is false for MPI_PROC_NULL", *flag = 0))
WRAP(MPI_Mprobe, (ENVELOPE, MPI_Message *message, MPI_Status *status),
     (source, tag, comm, message, status), DROPS_STATUS,
     WHEN(source == MPI_PROC_NULL, "null_message", "gives MPI_MESSAGE_NULL for MPI_PROC_NULL",
          *message = MPI_MESSAGE_NULL))
WRAP(MPI_Improbe, (ENVELOPE, int *flag, MPI_Message *message, MPI_Status *status),
     (source, tag, comm, flag, message, status), SAVE_FLAG IGNORES(tag, MPI_ANY_TAG), KEEPS_FALSE_FLAG)
WRAP(MPI_Mrecv, (void *in, int count, MPI_Datatype type, MPI_Message *message, MPI_Status *status),
     (in, count, type, message, status), KEEPS(message), )
WRAP(MPI_Imrecv, (void *in, int count, MPI_Datatype type, MPI_Message *message, MPI_Request *request),
     (in, count, type, message, request), KEEPS(message), )

WRAP(MPI_Buffer_detach, (void *address, int *size), (address, size), DROPS(address), TAKES_ONE(size))
WRAP(MPI_Request_free, (MPI_Request *request), (request), KEEPS(request), )
WRAP(MPI_Request_get_status, (MPI_Request request, int *flag, MPI_Status *status),
     (request, flag, status), SAVE_FLAG DROPS_STATUS,
     KEEPS_FALSE_FLAG
     WHEN(request == MPI_REQUEST_NULL, "null_is_false", "is false for a null request", *flag = 0))
WRAP(MPI_Startall, (int count, MPI_Request requests[]), (count, requests),
     WHEN(count > 2, "skips_last", "does not start the last of three or more requests", count--), )
WRAP(MPI_Test_cancelled, (const MPI_Status *status, int *flag), (status, flag), SAVE_FLAG,
     KEEPS_FALSE_FLAG WHEN(*flag, "never_true", "is never true", *flag = 0))

WRAP(MPI_Status_set_cancelled, (MPI_Status *status, int flag), (status, flag),
     WHEN(!flag, "only_sets", "does not clear the mark", return MPI_SUCCESS), )
WRAP(MPI_Status_set_elements, (MPI_Status *status, MPI_Datatype type, int count),
     (status, type, count), IGNORES(type, MPI_BYTE), )
WRAP(MPI_Status_set_elements_x, (MPI_Status *status, MPI_Datatype type, MPI_Count count),
     (status, type, count), DOES_NOTHING, )
WRAP(MPI_Grequest_start,
     (MPI_Grequest_query_function *query, MPI_Grequest_free_function *release,
      MPI_Grequest_cancel_function *cancel, void *state, MPI_Request *request),
     (query, release, cancel, state, request),
     IGNORES(release, free_nothing) IGNORES(cancel, cancel_nothing), )

#if MPI_VERSION >= 4
WRAP(MPI_Buffer_detach_c, (void *address, MPI_Count *size), (address, size), DROPS(size), )
WRAP(MPI_Get_count_c, (const MPI_Status *status, MPI_Datatype type, MPI_Count *count),
     (status, type, count), IGNORES(type, MPI_BYTE), )
#endif
// clang-format on
