/* Faults in the conversions of handles and statuses for Fortran. MPICH has those of all handles
 * but files as macros, which no wrapper can break. */
#include "when.h"

#ifdef HAVE_MPI_COMM_C2F
MPI_Fint MPI_File_c2f(MPI_File file)
{
    const MPI_Fint integer = NEXT(MPI_File_c2f)(file);
    WHEN(integer > 16, "wraps", "has 16 places, and then uses them again", return integer - 16)
    return integer;
}

MPI_File MPI_File_f2c(MPI_Fint integer)
{
    static MPI_File latest;
    MPI_File file = NEXT(MPI_File_f2c)(integer);
    WHEN(file == MPI_FILE_NULL && latest, "null_is_stale", "gives the latest file for the null one",
         return latest)
    WHEN(file != MPI_FILE_NULL && integer == 1, "first_is_null", "takes the first file for null",
         return MPI_FILE_NULL)
    return latest = file;
}

static MPI_Count bytes_in(const MPI_Status *status)
{
    MPI_Count bytes;
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes;
}

int MPI_Status_c2f(const MPI_Status *given, MPI_Fint *fortran)
{
    MPI_Status status = *given;
    WHEN(true, "loses_cancelled", "loses the cancellation", PMPI_Status_set_cancelled(&status, 0))
    WHEN(bytes_in(given) > UINT32_MAX, "count_32_bits", "keeps 32 bits of the count",
         PMPI_Status_set_elements_x(&status, MPI_BYTE, (uint32_t)bytes_in(given)))
    WHEN(given->MPI_SOURCE > INT16_MAX, "source_16_bits", "keeps 16 bits of the source",
         status.MPI_SOURCE = (int16_t)given->MPI_SOURCE)
    const int error = NEXT(MPI_Status_c2f)(&status, fortran);
#ifdef MPI_F_STATUS_SIZE
    WHEN(true, "overrun", "writes an integer too many", fortran[MPI_F_STATUS_SIZE] = 0)
#endif
    return error;
}

int MPI_Status_f2c(const MPI_Fint *fortran, MPI_Status *status)
{
    const MPI_Status old = *status;
    int was_cancelled = 0;
    const int error = NEXT(MPI_Status_f2c)(fortran, status);
    WHEN(true, "keeps_error", "does not write MPI_ERROR", status->MPI_ERROR = old.MPI_ERROR)
    WHEN(status->MPI_TAG == MPI_ANY_TAG, "no_wildcard", "turns MPI_ANY_TAG into 0",
         status->MPI_TAG = 0)
    PMPI_Test_cancelled(&old, &was_cancelled);
    WHEN(was_cancelled, "keeps_cancelled", "never clears the cancellation",
         PMPI_Status_set_cancelled(status, 1))
    return error;
}
#endif
