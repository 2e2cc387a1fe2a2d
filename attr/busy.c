/* An object that is freed while an operation uses it still runs its delete callback, once. The
 * library may put that off until it lets go of the object, so it is judged after MPI_Finalize. */
#include "mpitest.h"

enum { COUNT = 20000 };

static int comm_deleted(MPI_Comm comm, int key, void *counter, void *state)
{
    (void)comm, (void)key, (void)state;
    ++*(int *)counter;
    return MPI_SUCCESS;
}

static int type_deleted(MPI_Datatype type, int key, void *counter, void *state)
{
    (void)type, (void)key, (void)state;
    ++*(int *)counter;
    return MPI_SUCCESS;
}

typedef struct {
    const char *name;
    bool persistent;
    int count, comm_deletions, type_deletions;
    bool ran;
} Use;

static void free_in_use(Use *use, int comm_key, int type_key)
{
    static int sent[2 * COUNT], received[2 * COUNT];
    const int rank = MTest_Rank(), size = MTest_Size();
    const int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    MPI_Comm comm;
    MPI_Datatype type;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    MTEST_CALL(MPI_Comm_set_attr(comm, comm_key, &use->comm_deletions));
    MTEST_CALL(MPI_Type_vector(use->count, 1, 2, MPI_INT, &type));
    MTEST_CALL(MPI_Type_commit(&type));
    MTEST_CALL(MPI_Type_set_attr(type, type_key, &use->type_deletions));
    MTEST_CALL((use->persistent ? MPI_Recv_init : MPI_Irecv)(received, 1, type, previous, 0, comm,
                                                             &requests[0]));
    MTEST_CALL(
        (use->persistent ? MPI_Send_init : MPI_Isend)(sent, 1, type, next, 0, comm, &requests[1]));
    if (use->persistent)
        MTEST_CALL(MPI_Startall(2, requests));
    MTEST_CALL(MPI_Type_free(&type));
    MTEST_CALL(MPI_Comm_free(&comm));
    MTEST_CALL(MPI_Waitall(2, requests, statuses));
    for (int i = 0; i < 2 && use->persistent; i++)
        MTEST_CALL(MPI_Request_free(&requests[i]));
    use->ran = true;
}

int main(int argc, char **argv)
{
    static Use uses[] = {{"short messages", .count = 2},
                         {"long messages", .count = COUNT},
                         {"persistent requests", .persistent = true, .count = COUNT}};
    int comm_key, type_key;
    MTest_Init(&argc, &argv);
    MTEST_CALL(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, comm_deleted, &comm_key, NULL));
    MTEST_CALL(MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, type_deleted, &type_key, NULL));
    if (MTest_Case("freed while in use")) {
        for (Use *use = uses; use < uses + MTEST_COUNT(uses); use++)
            free_in_use(use, comm_key, type_key);
    }
    MTEST_CALL(MPI_Comm_free_keyval(&comm_key));
    MTEST_CALL(MPI_Type_free_keyval(&type_key));
    MTest_Stop();
    for (const Use *use = uses; use < uses + MTEST_COUNT(uses) && use->ran; use++) {
        MTest_Detail("%s", use->name);
        MTEST_CHECK_INT(use->comm_deletions, 1,
                        "MPI-5.0 7.7.2: freeing a communicator runs each delete callback");
        MTEST_CHECK_INT(use->type_deletions, 1,
                        "MPI-5.0 7.7.4: freeing a datatype runs each delete callback");
    }
    return MTest_Done();
}
