/* Small questions about the universe, a datatype and a status. */
#include "mpitest.h"

int MTestSpawnPossible(int *can_spawn)
{
    int *universe = NULL, found = 0, size = 0;
    int failed =
        MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, &universe, &found) != MPI_SUCCESS;
    failed += MPI_Comm_size(MPI_COMM_WORLD, &size) != MPI_SUCCESS;
    *can_spawn = failed || !found ? -1 : *universe > size;
    return failed;
}

int MTestIsBasicDtype(MPI_Datatype type)
{
    int combiner = MPI_UNDEFINED;
#ifdef HAVE_MPI_TYPE_GET_ENVELOPE_C
    /* The plain call is an error on a type that a large-count constructor made. */
    MPI_Count integers, addresses, counts, types;
    MPI_Type_get_envelope_c(type, &integers, &addresses, &counts, &types, &combiner);
#else
    int integers, addresses, types;
    MPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
#endif
    return combiner == MPI_COMBINER_NAMED;
}

static int mismatch(const char *field, int expected, int got, bool verbose)
{
    if (got != expected && verbose)
        printf("Status expect %s %d, got %d\n", field, expected, got);
    return got != expected;
}

int MTestCheckStatus(MPI_Status *status, MPI_Datatype type, int count, int source, int tag,
                     bool verbose)
{
    int mismatches = 0;
    if (MTestIsBasicDtype(type)) {
        int received = MPI_UNDEFINED;
        MPI_Get_count(status, type, &received);
        mismatches += mismatch("count", count, received, verbose);
    }
    if (source != MPI_ANY_SOURCE)
        mismatches += mismatch("source", source, status->MPI_SOURCE, verbose);
    if (tag != MPI_ANY_TAG)
        mismatches += mismatch("tag", tag, status->MPI_TAG, verbose);
    return mismatches;
}
