/* Whether a communicator carries data. */
#include "hooks.h"

int MTestTestIntracomm(MPI_Comm comm)
{
    enum { COUNT = 16 };
    int rank, size, wrong = 0, own[COUNT], sums[COUNT];
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    /* Differs by rank, and cannot overflow however many there are. */
    for (int i = 0; i < COUNT; i++) {
        own[i] = i + rank % 2;
        sums[i] = -1;
    }
    mtest_print_if_error(MPI_Allreduce(own, sums, COUNT, MPI_INT, MPI_SUM, comm));
    for (int i = 0; i < COUNT; i++)
        wrong += sums[i] != i * size + size / 2;
    return wrong;
}

int MTestTestIntercomm(MPI_Comm comm)
{
    int rank, peers, wrong = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_remote_size(comm, &peers);
    /* Both sides go through their peers in rising order, so the least open pair can always meet. */
    for (int peer = 0; peer < peers; peer++) {
        int sent[2] = {rank, peer}, got[2] = {-1, -1};
        mtest_print_if_error(MPI_Sendrecv(sent, 2, MPI_INT, peer, 0, got, 2, MPI_INT, peer, 0, comm,
                                          MPI_STATUS_IGNORE));
        if (got[0] != peer || got[1] != rank) {
            printf("rank %d: expected (%d, %d) from the remote group, got (%d, %d)\n", rank, peer,
                   rank, got[0], got[1]);
            fflush(stdout);
            wrong++;
        }
    }
    return wrong;
}

int MTestTestComm(MPI_Comm comm)
{
    int inter = 0;
    if (comm == MPI_COMM_NULL)
        return 0;
    MPI_Comm_test_inter(comm, &inter);
    return inter ? MTestTestIntercomm(comm) : MTestTestIntracomm(comm);
}
