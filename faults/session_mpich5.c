/* Faults of sessions and partitions that MPICH 4.0.2 cannot show: it lacks the rule, or breaks it.
 */
#include "when.h"

#ifdef HAVE_MPI_BUFFER_FLUSH
static const char kinds[] = "mpi_memory_alloc_kinds";
static atomic_int open_sessions, endings;

static bool is_again(void)
{
    return endings > 0 && open_sessions > 0;
}

// clang-format off
WRAP(MPI_Session_init, (MPI_Info info, MPI_Errhandler handler, MPI_Session *session),
     (info, handler, session),
     IGNORES(handler, MPI_ERRORS_ARE_FATAL)
     WHEN(endings > 1, "twice_only", "cannot start the library a third time", return MPI_ERR_OTHER)
     WHEN(after_finalize(), "not_after_world", "fails after MPI_Finalize", return MPI_ERR_OTHER),
     open_sessions++)

WRAP(MPI_Session_finalize, (MPI_Session *session), (session),, endings += --open_sessions == 0)

WRAP(MPI_Init, (int *argc, char ***argv), (argc, argv),
     WHEN(endings > 0, "not_after_session", "fails after a session was finalized",
          return MPI_ERR_OTHER),)

WRAP(MPI_Allreduce, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                     MPI_Comm comm),
     (in, out, count, type, op, comm),
     WHEN(is_again() && type == MPI_DOUBLE_INT, "pairs_lost",
          "has no pair types after the library starts again", return MPI_ERR_TYPE),)

WRAP(MPI_Group_from_session_pset, (MPI_Session session, const char *name, MPI_Group *group),
     (session, name, group),
     WHEN(strncmp(name, "mpi:", 4) != 0, "unknown_is_empty",
          "gives MPI_GROUP_EMPTY for an unknown name", *group = MPI_GROUP_EMPTY;
          return MPI_SUCCESS),)

WRAP(MPI_Session_get_info, (MPI_Session session, MPI_Info *info), (session, info),,
     WHEN(true, "no_system", "leaves system memory out", PMPI_Info_set(*info, kinds, "mpi"))
     WHEN(true, "no_kinds", "leaves the kinds of memory out", PMPI_Info_delete(*info, kinds)))

WRAP(MPI_Win_get_info, (MPI_Win win, MPI_Info *info), (win, info),,
     WHEN(open_sessions > 0, "other_kinds", "does not give the session's kinds of memory",
          PMPI_Info_set(*info, kinds, "system")))

WRAP(MPI_Comm_split_type, (MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *part),
     (comm, type, key, info, part),
     WHEN(type == MPI_COMM_TYPE_RESOURCE_GUIDED && open_sessions > 0, "pset_is_node",
          "splits by node for any process set", type = MPI_COMM_TYPE_SHARED),)

WRAP(MPI_Session_attach_buffer, (MPI_Session session, void *buffer, int size),
     (session, buffer, size),
     WHEN(before_init(), "needs_world", "gives no room without MPI_Init", size = MPI_BSEND_OVERHEAD),)

static _Thread_local MPI_Request last_receive = MPI_REQUEST_NULL;

WRAP(MPI_Precv_init, (void *buffer, int partitions, MPI_Count count, MPI_Datatype type, int source,
                      int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request),
     (buffer, partitions, count, type, source, tag, comm, info, request),, last_receive = *request)

WRAP(MPI_Start, (MPI_Request *request), (request),, last_receive = MPI_REQUEST_NULL)

WRAP(MPI_Parrived, (MPI_Request request, int partition, int *flag), (request, partition, flag),,
     WHEN(request == last_receive, "inactive_false", "is false before the first start", *flag = 0))

WRAP(MPI_Wait, (MPI_Request *request, MPI_Status *status), (request, status),
     const bool unstarted = *request != MPI_REQUEST_NULL && *request == last_receive,
     WHEN(unstarted && status != MPI_STATUS_IGNORE, "inactive_tag",
          "gives a tag for an inactive partitioned receive", status->MPI_TAG = 0))
// clang-format on
#endif
