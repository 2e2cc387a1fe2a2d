/* What MPICH 4.0.2 lacks or gets wrong itself, so that these show only on a newer library. */
#include "when.h"

// clang-format off
#ifdef HAVE_MPI_REMOVE_ERROR_CLASS
WRAP(MPI_Remove_error_string, (int code), (code), DOES_NOTHING,
     int error_class = code;
     PMPI_Error_class(code, &error_class);
     WHEN(error_class != code && error_class > MPI_ERR_LASTCODE, "also_class",
          "empties the string of the code's class too", PMPI_Add_error_string(error_class, "")))
WRAP(MPI_Remove_error_code, (int code), (code), DOES_NOTHING, )
WRAP(MPI_Remove_error_class, (int error_class), (error_class),
     static int removed;
     WHEN(++removed > 8, "runs_out", "fails after eight removals", return MPI_ERR_INTERN), )
#endif

#if defined HAVE_MPI_SESSION_CREATE_ERRHANDLER && MPI_VERSION >= 4
WRAP(MPI_Session_init, (MPI_Info info, MPI_Errhandler handler, MPI_Session *session),
     (info, handler, session), IGNORES(handler, MPI_ERRORS_RETURN), )

WRAP(MPI_Win_set_errhandler, (MPI_Win win, MPI_Errhandler handler), (win, handler),
     WHEN(handler == MPI_ERRORS_ABORT, "abort_is_fatal", "attaches MPI_ERRORS_ARE_FATAL for MPI_ERRORS_ABORT",
          handler = MPI_ERRORS_ARE_FATAL), )

WRAP(MPI_Comm_call_errhandler, (MPI_Comm comm, int code), (comm, code),
     MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
     if (comm != MPI_COMM_NULL)
         PMPI_Comm_get_errhandler(comm, &handler);
     WHEN(handler == MPI_ERRORS_ABORT, "abort_returns", "returns under MPI_ERRORS_ABORT", return MPI_SUCCESS)
     if (comm != MPI_COMM_NULL)
         PMPI_Errhandler_free(&handler), )

WRAP(MPI_Comm_dup, (MPI_Comm comm, MPI_Comm *made), (comm, made), ,
     WHEN(comm != MPI_COMM_WORLD, "handler_of_world", "gives the duplicate the handler of MPI_COMM_WORLD",
          MPI_Errhandler handler; PMPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
          PMPI_Comm_set_errhandler(*made, handler); PMPI_Errhandler_free(&handler)))

WRAP(MPI_Type_contiguous, (int count, MPI_Datatype old, MPI_Datatype *made), (count, old, made),
     WHEN(count < 0, "error_on_world", "raises a bad count on MPI_COMM_WORLD, as MPI 3.1 had it",
          PMPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_COUNT); return MPI_ERR_COUNT), )
#endif
// clang-format on
