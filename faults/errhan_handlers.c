/* Error handlers: which one an object has, how long it lasts, and when it is invoked. */
#include "when.h"

#include <signal.h>

static bool is_users(MPI_Errhandler handler)
{
#ifdef MPI_ERRORS_ABORT
    if (handler == MPI_ERRORS_ABORT)
        return false;
#endif
    return handler != MPI_ERRORS_RETURN && handler != MPI_ERRORS_ARE_FATAL &&
           handler != MPI_ERRHANDLER_NULL;
}

/* Whether the handler is `wanted`, or for MPI_ERRHANDLER_NULL a user's. */
#define DEFINE_HAS(Name)                                                                           \
    static bool Name##_has(MPI_##Name object, MPI_Errhandler wanted)                               \
    {                                                                                              \
        MPI_Errhandler handler;                                                                    \
        PMPI_##Name##_get_errhandler(object, &handler);                                            \
        bool has = wanted == USERS ? is_users(handler) : handler == wanted;                        \
        PMPI_Errhandler_free(&handler);                                                            \
        return has;                                                                                \
    }
#define USERS MPI_ERRHANDLER_NULL

static void release(MPI_Errhandler handler)
{
    PMPI_Errhandler_free(&handler);
}

static int class_of(int code)
{
    int error_class = code;
    PMPI_Error_class(code, &error_class);
    return error_class;
}

/* Calls without the handler, which the caller then invokes as it likes. */
#define QUIETLY(Name, object, result, call)                                                        \
    do {                                                                                           \
        MPI_Errhandler kept;                                                                       \
        PMPI_##Name##_get_errhandler(object, &kept);                                               \
        PMPI_##Name##_set_errhandler(object, MPI_ERRORS_RETURN);                                   \
        (result) = call;                                                                           \
        PMPI_##Name##_set_errhandler(object, kept);                                                \
        release(kept);                                                                             \
    } while (0)

static int raise_on(MPI_Comm comm, int code)
{
    if (code != MPI_SUCCESS)
        PMPI_Comm_call_errhandler(comm, code);
    return code;
}

/* The faults that every kind of object can have. */
// clang-format off
#define KIND(Name, extra_set, extra_call)                                                          \
    DEFINE_HAS(Name)                                                                               \
    WRAP(MPI_##Name##_create_errhandler,                                                           \
         (MPI_##Name##_errhandler_function *function, MPI_Errhandler *handler),                    \
         (function, handler),                                                                      \
         static MPI_##Name##_errhandler_function *first;                                           \
         first = first ? first : function;                                                         \
         WHEN(function && function != first, "one_function", "always takes the first function",    \
              function = first), )                                                                 \
    WRAP(MPI_##Name##_set_errhandler, (MPI_##Name object, MPI_Errhandler handler),                 \
         (object, handler),                                                                        \
         WHEN(handler == MPI_ERRORS_RETURN && Name##_has(object, USERS), "keeps_users",            \
              "does not replace a user's handler by MPI_ERRORS_RETURN", return MPI_SUCCESS),       \
         extra_set)                                                                                \
    WRAP(MPI_##Name##_get_errhandler, (MPI_##Name object, MPI_Errhandler *handler),                \
         (object, handler), ,                                                                      \
         WHEN(is_users(*handler), "no_reference", "adds no reference", release(*handler)))         \
    WRAP(MPI_##Name##_call_errhandler, (MPI_##Name object, int code), (object, code),              \
         extra_call                                                                                \
         WHEN(code > MPI_ERR_LASTCODE && class_of(code) != code, "passes_class",                   \
              "gives the handler the class of an added code", code = class_of(code))               \
         WHEN(Name##_has(object, MPI_ERRORS_ARE_FATAL), "fatal_returns",                           \
              "returns under MPI_ERRORS_ARE_FATAL", return MPI_SUCCESS),                           \
         WHEN(Name##_has(object, MPI_ERRORS_RETURN), "returns_code",                               \
              "returns the code under MPI_ERRORS_RETURN", error = code))

KIND(Comm,
     WHEN(object == MPI_COMM_WORLD && is_users(handler), "also_self",
          "attaches MPI_COMM_WORLD's handler to MPI_COMM_SELF too",
          PMPI_Comm_set_errhandler(MPI_COMM_SELF, handler))
     WHEN(is_users(handler), "no_reference", "adds no reference", release(handler)),
     if (object == MPI_COMM_NULL)
         return NEXT(MPI_Comm_call_errhandler)(object, code);)

KIND(Win, ,
     WHEN(Win_has(object, USERS), "twice", "invokes the handler twice",
          PMPI_Win_call_errhandler(object, code)))

WRAP(MPI_Errhandler_free, (MPI_Errhandler *handler), (handler), KEEPS(handler), )

WRAP(MPI_Win_allocate,
     (MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win),
     (size, unit, info, comm, base, win), ,
     WHEN(Comm_has(comm, MPI_ERRORS_RETURN), "inherits", "passes MPI_ERRORS_RETURN on to the window",
          PMPI_Win_set_errhandler(*win, MPI_ERRORS_RETURN)))

WRAP(MPI_Bcast, (void *data, int count, MPI_Datatype type, int root, MPI_Comm comm),
     (data, count, type, root, comm),
     WHEN(root >= comm_size(comm) && !is_intercomm(comm), "root_error_on_world",
          "raises a bad root on MPI_COMM_WORLD", return raise_on(MPI_COMM_WORLD, MPI_ERR_ROOT)), )

WRAP(MPI_Cart_coords, (MPI_Comm comm, int rank, int room, int coords[]), (comm, rank, room, coords),
     WHEN(rank >= comm_size(comm), "error_not_raised", "returns an error without raising it",
          return MPI_ERR_RANK), )

WRAP(MPI_Win_lock, (int type, int rank, int assertion, MPI_Win win), (type, rank, assertion, win),
     WHEN(rank >= win_size(win), "error_on_world", "raises a bad rank on MPI_COMM_WORLD",
          return raise_on(MPI_COMM_WORLD, MPI_ERR_RANK)), )

WRAP(MPI_Send, (const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm),
     (data, count, type, to, tag, comm),
     bool absent = comm != MPI_COMM_NULL && !is_intercomm(comm) && to >= comm_size(comm);
     WHEN(absent && Comm_has(comm, USERS), "succeeds_after_handler",
          "returns MPI_SUCCESS once a user's handler has run",
          raise_on(comm, MPI_ERR_RANK); return MPI_SUCCESS)
     WHEN(absent && Comm_has(comm, MPI_ERRORS_RETURN), "return_falls_back",
          "takes MPI_ERRORS_RETURN for no handler, and uses that of MPI_COMM_WORLD",
          return raise_on(MPI_COMM_WORLD, MPI_ERR_RANK)), )

WRAP(MPI_Recv, (void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                MPI_Status *status), (data, count, type, from, tag, comm, status),
     int code;
     WHEN(from >= 0 && comm != MPI_COMM_WORLD && Comm_has(comm, USERS), "truncation_on_world",
          "raises a truncation on MPI_COMM_WORLD",
          QUIETLY(Comm, comm, code, PMPI_Recv(data, count, type, from, tag, comm, status));
          return raise_on(MPI_COMM_WORLD, code)), )

#ifdef HAVE_MPI_FILE_OPEN
KIND(File,
     WHEN(object != MPI_FILE_NULL && is_users(handler), "also_default",
          "makes a file's handler the default too", PMPI_File_set_errhandler(MPI_FILE_NULL, handler)), )

WRAP(MPI_File_open, (MPI_Comm comm, const char *name, int mode, MPI_Info info, MPI_File *file),
     (comm, name, mode, info, file), ,
     WHEN(File_has(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL), "ignores_default",
          "always attaches MPI_ERRORS_RETURN", PMPI_File_set_errhandler(*file, MPI_ERRORS_RETURN)))

WRAP(MPI_File_delete, (const char *name, MPI_Info info), (name, info),
     int code;
     WHEN(File_has(MPI_FILE_NULL, USERS), "error_not_raised", "returns an error without raising it",
          QUIETLY(File, MPI_FILE_NULL, code, PMPI_File_delete(name, info)); return code), )
#endif

#if defined HAVE_MPI_SESSION_CREATE_ERRHANDLER && MPI_VERSION >= 4
KIND(Session, , )
#endif
// clang-format on

int MPI_Waitsome(int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[])
{
    int error = NEXT(MPI_Waitsome)(count, requests, done, indices, statuses);
    if (error == MPI_SUCCESS || statuses == MPI_STATUSES_IGNORE ||
        class_of(error) != MPI_ERR_IN_STATUS)
        return error;
    for (int i = 0; i < *done; i++)
        if (class_of(statuses[i].MPI_ERROR) == MPI_ERR_TRUNCATE &&
            FAULT("truncation_status_success",
                  "the status of a truncated receive says MPI_SUCCESS"))
            statuses[i].MPI_ERROR = MPI_SUCCESS;
    return error;
}
