/* Faults in the conversions and queries that MPICH 4.0.2 lacks. */
#include "when.h"

#if defined HAVE_MPI_COMM_TOINT && defined HAVE_MPI_STATUS_C2F08
/* Two kinds of fault, each for some kinds of handle. */
#define HANDLE_FAULTS(name, type, null, to, integer)                                               \
    integer MPI_##name##_##to(type handle)                                                         \
    {                                                                                              \
        static type first;                                                                         \
        if (!first && handle != (null))                                                            \
            first = handle;                                                                        \
        WHEN(handle != (null) && handle != first, "all_alike", "gives one integer for all",        \
             handle = first)                                                                       \
        return NEXT(MPI_##name##_##to)(handle);                                                    \
    }
#define NULL_FAULT(name, type, null, from, integer)                                                \
    type MPI_##name##_##from(integer value)                                                        \
    {                                                                                              \
        type handle = NEXT(MPI_##name##_##from)(value);                                            \
        WHEN(handle == (null), "null_is_zero", "gives 0 for the null handle", return 0)            \
        return handle;                                                                             \
    }

HANDLE_FAULTS(Comm, MPI_Comm, MPI_COMM_NULL, toint, int)
HANDLE_FAULTS(Session, MPI_Session, MPI_SESSION_NULL, toint, int)
HANDLE_FAULTS(Win, MPI_Win, MPI_WIN_NULL, toint, int)
NULL_FAULT(Group, MPI_Group, MPI_GROUP_NULL, fromint, int)
NULL_FAULT(Errhandler, MPI_Errhandler, MPI_ERRHANDLER_NULL, fromint, int)

MPI_Message MPI_Message_fromint(int integer)
{
    MPI_Message message = NEXT(MPI_Message_fromint)(integer);
    WHEN(message == MPI_MESSAGE_NO_PROC, "no_proc_is_null", "turns MPI_MESSAGE_NO_PROC into null",
         return MPI_MESSAGE_NULL)
    return message;
}

int MPI_Type_toint(MPI_Datatype type)
{
    WHEN(type == MPI_INT32_T, "alias", "takes MPI_INT32_T for MPI_INT", type = MPI_INT)
    return NEXT(MPI_Type_toint)(type);
}

MPI_Info MPI_Info_fromint(int integer)
{
    MPI_Info info = NEXT(MPI_Info_fromint)(integer);
    WHEN(info == MPI_INFO_ENV, "env_is_null", "turns MPI_INFO_ENV into null", return MPI_INFO_NULL)
    return info;
}

/* The integer 1, which is no operation in MPICH, stands for this one too. */
static MPI_Op aliased = MPI_OP_NULL;

int MPI_Op_toint(MPI_Op op)
{
    static MPI_Op previous = MPI_OP_NULL;
    static int calls;
    WHEN(++calls > 256, "table_full", "gives the null handle once 256 were converted",
         op = MPI_OP_NULL)
    const bool again = op == previous && op != MPI_OP_NULL;
    previous = op;
    WHEN(again, "unstable", "gives another valid integer when asked twice in a row", aliased = op;
         return 1)
    return NEXT(MPI_Op_toint)(op);
}

MPI_Op MPI_Op_fromint(int integer)
{
    return integer == 1 && aliased != MPI_OP_NULL ? aliased : NEXT(MPI_Op_fromint)(integer);
}

int MPI_Request_toint(MPI_Request request)
{
    int done = 0;
    MPI_Status status = {.MPI_SOURCE = 0};
    PMPI_Request_get_status(request, &done, &status);
    WHEN(done && status.MPI_SOURCE == MPI_PROC_NULL, "proc_null_is_null",
         "takes a receive from MPI_PROC_NULL for the null request", request = MPI_REQUEST_NULL)
    return NEXT(MPI_Request_toint)(request);
}

// clang-format off
WRAP(MPI_Status_c2f08, (const MPI_Status *in, MPI_F08_status *out), (in, out), DROPS(out), )
WRAP(MPI_Status_f082c, (const MPI_F08_status *in, MPI_Status *out), (in, out), ,
     WHEN(true, "loses_cancelled", "loses the cancellation", PMPI_Status_set_cancelled(out, 0)))
WRAP(MPI_Status_f2f08, (const MPI_Fint *in, MPI_F08_status *out), (in, out), DOES_NOTHING, )
WRAP(MPI_Status_f082f, (const MPI_F08_status *in, MPI_Fint *out), (in, out), ,
     WHEN(true, "loses_error", "clears the error field", out[MPI_F_ERROR] = 0))
WRAP(MPI_Abi_get_version, (int *major, int *minor), (major, minor), DROPS(minor)
     WHEN(after_finalize(), "not_late", "fails after MPI_Finalize", return MPI_ERR_OTHER),
     WHEN(true, "zero", "gives version 0.0 for no standard ABI", *major = *minor = 0))
WRAP(MPI_Abi_get_info, (MPI_Info *info), (info), DROPS(info), )
WRAP(MPI_Abi_get_fortran_info, (MPI_Info *info), (info), ,
     WHEN(*info != MPI_INFO_NULL, "wrong_size", "gives 8 for the size of REAL",
          PMPI_Info_set(*info, "mpi_real_size", "8"))
     WHEN(*info != MPI_INFO_NULL, "not_boolean", "says yes for true",
          PMPI_Info_set(*info, "mpi_real8_supported", "yes")))
WRAP(MPI_Abi_set_fortran_info, (MPI_Info info), (info), DOES_NOTHING, )
WRAP(MPI_Abi_get_fortran_booleans, (int size, void *yes, void *no, int *is_set),
     (size, yes, no, is_set), DROPS(is_set) DROPS(yes)
     WHEN(true, "swapped", "swaps true and false", void *first = yes; yes = no; no = first),
     WHEN(true, "overrun", "writes a byte too many", ((char *)no)[size] = 0))
WRAP(MPI_Abi_set_fortran_booleans, (int size, void *yes, void *no), (size, yes, no),
     DOES_NOTHING, )
// clang-format on
#endif
