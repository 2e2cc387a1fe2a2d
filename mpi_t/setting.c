/* What a tool finds around it: a running library, objects to bind to, and traffic. */
#include "tools.h"

static struct {
    bool made;
    MPI_Comm comm;
    MPI_Datatype type;
    MPI_Errhandler handler;
    MPI_Group group;
    MPI_Op op;
    MPI_Request request;
    MPI_Win win;
    MPI_Info info;
} objects;

int start_tools(int required)
{
    int level = UNSET;
    MTEST_CALL(MPI_T_init_thread(required, &level));
    MTEST_CHECK(level == MPI_THREAD_SINGLE || level == MPI_THREAD_FUNNELED ||
                    level == MPI_THREAD_SERIALIZED || level == MPI_THREAD_MULTIPLE,
                "MPI-5.0 15.3.4: provided is one of the four thread levels");
    return level;
}

static int end_tools(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    MTEST_CALL(MPI_T_finalize());
    return MPI_SUCCESS;
}

void start_mpi(int required)
{
    int provided, key;
    MTest_Init_thread(NULL, NULL, required, &provided);
    MTEST_CALL(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_tools, &key, NULL));
    MTEST_CALL(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
    MTEST_CALL(MPI_Comm_free_keyval(&key));
}

void make_objects(void)
{
    void *base;
    objects.comm = MPI_COMM_WORLD;
    objects.type = MPI_INT;
    objects.handler = MPI_ERRORS_RETURN;
    objects.op = MPI_SUM;
    MTEST_CALL(MPI_Comm_group(MPI_COMM_WORLD, &objects.group));
    MTEST_CALL(MPI_Recv_init(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &objects.request));
    MTEST_CALL(MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &objects.win));
    MTEST_CALL(MPI_Info_create(&objects.info));
    objects.made = true;
}

void free_objects(void)
{
    objects.made = false;
    MTEST_CALL(MPI_Group_free(&objects.group));
    MTEST_CALL(MPI_Request_free(&objects.request));
    MTEST_CALL(MPI_Win_free(&objects.win));
    MTEST_CALL(MPI_Info_free(&objects.info));
}

bool object_for(int bind, void **handle)
{
    const struct {
        int bind;
        void *handle;
    } table[] = {
        {MPI_T_BIND_MPI_COMM, &objects.comm},
        {MPI_T_BIND_MPI_DATATYPE, &objects.type},
        {MPI_T_BIND_MPI_ERRHANDLER, &objects.handler},
        {MPI_T_BIND_MPI_GROUP, &objects.group},
        {MPI_T_BIND_MPI_OP, &objects.op},
        {MPI_T_BIND_MPI_REQUEST, &objects.request},
        {MPI_T_BIND_MPI_WIN, &objects.win},
        {MPI_T_BIND_MPI_INFO, &objects.info},
    };
    *handle = NULL;
    for (size_t i = 0; i < MTEST_COUNT(table) && objects.made; i++)
        if (table[i].bind == bind)
            *handle = table[i].handle;
    return *handle || bind == MPI_T_BIND_NO_OBJECT;
}

void exercise(MPI_Comm comm)
{
    static const char rule[] = "MPI-5.0 15.3: the tool interface is independent of communication";
    int rank, size;
    MTEST_CALL(MPI_Comm_rank(comm, &rank));
    MTEST_CALL(MPI_Comm_size(comm, &size));
    const int right = (rank + 1) % size, left = (rank + size - 1) % size;
    int sent = 100 + rank, got = UNSET, one = 1, sum = UNSET;
    MPI_Request request;

    /* The message is there before its receive, which shows in the lengths of queues. */
    MTEST_CALL(MPI_Isend(&sent, 1, MPI_INT, right, 0, comm, &request));
    MTEST_CALL(MPI_Probe(left, 0, comm, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Recv(&got, 1, MPI_INT, left, 0, comm, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(got, 100 + left, rule);

    MTEST_CALL(MPI_Bcast(&sent, 1, MPI_INT, 0, comm));
    MTEST_CHECK_INT(sent, 100, rule);
    MTEST_CALL(MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm));
    MTEST_CHECK_INT(sum, size, rule);
    MTEST_CALL(MPI_Barrier(comm));
}
