/* Every kind of work on the communicator of a session. Libraries tend to reach for MPI_COMM_WORLD
 * or MPI_COMM_SELF on the way, or for state that only MPI_Init sets up. */
#include "support.h"

#include <time.h>

#ifdef HAVE_MPI_SESSION_INIT
enum { LONG = 200000 };

static const char rule[] = "MPI-5.0 11.3: the objects of a session behave like any others";

static int next(void)
{
    return (me + 1) % everyone;
}

static int previous(void)
{
    return (me + everyone - 1) % everyone;
}

static void check_point_to_point(void)
{
    MPI_Request request;
    MPI_Message message;
    MPI_Status status;
    int got = UNSET;
    for (int size = 2; size <= LONG; size *= 10)
        check_ring(whole, size, rule);
    MTEST_CALL(MPI_Ssend_init(&me, 1, MPI_INT, next(), TAG + 1, whole, &request));
    MTEST_CALL(MPI_Start(&request));
    MTEST_CALL(MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, whole, &message, &status));
    MTEST_CALL(MPI_Mrecv(&got, 1, MPI_INT, &message, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Request_free(&request));
    MTEST_CHECK_INT(status.MPI_SOURCE, previous(), rule);
    MTEST_CHECK_INT(got, previous(), rule);
}

static void check_partitioned(void)
{
#ifdef HAVE_MPI_PSEND_INIT
    int out[] = {me, -me}, in[] = {UNSET, UNSET};
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MTEST_CALL(MPI_Psend_init(out, 2, 1, MPI_INT, next(), TAG, whole, MPI_INFO_NULL, &requests[0]));
    MTEST_CALL(
        MPI_Precv_init(in, 2, 1, MPI_INT, previous(), TAG, whole, MPI_INFO_NULL, &requests[1]));
    MTEST_CALL(MPI_Startall(2, requests));
    MTEST_CALL(MPI_Pready_range(0, 1, requests[0]));
    MTEST_CALL(MPI_Waitall(2, requests, statuses));
    for (int i = 0; i < 2; i++) {
        MTEST_CHECK_INT(in[i], i ? -previous() : previous(), rule);
        MTEST_CALL(MPI_Request_free(&requests[i]));
    }
#else
    MTest_Missing("MPI_Psend_init", 4, 0);
#endif
}

static void pass_buffered(MPI_Comm comm)
{
    void *data = MTest_Buffer(LONG, 0);
    MTest_Fill(data, LONG, me, 0);
    MTEST_CALL(MPI_Bsend(data, LONG, MPI_BYTE, next(), TAG, comm));
    MTEST_CALL(MPI_Recv(data, LONG, MPI_BYTE, previous(), TAG, comm, MPI_STATUS_IGNORE));
    MTEST_CHECK_FILLED(data, LONG, previous(), 0, rule);
    MTEST_FREE_BUFFER(data, rule);
}

static void check_process_buffer(void)
{
    int size = 2 * LONG;
    void *buffer = MTest_Buffer((size_t)size, 0), *detached = NULL;
    MTEST_CALL(MPI_Buffer_attach(buffer, size));
    pass_buffered(whole);
    MTEST_CALL(MPI_Buffer_detach(&detached, &size));
    MTEST_CHECK_PTR(detached, buffer, rule);
    MTEST_FREE_BUFFER(buffer, rule);
}

#ifdef HAVE_MPI_BUFFER_FLUSH
/* No other buffer is attached, so each way to derive a communicator must pass the session on. */
static void check_session_buffer(MPI_Comm (*derive)(void))
{
    int size = 2 * LONG;
    void *detached = NULL;
    if (!MTest_Needs("MPI_Session_attach_buffer", 4, 1))
        return;
    void *buffer = MTest_Buffer((size_t)size, 0);
    MTEST_CALL(MPI_Session_attach_buffer(session, buffer, size));
    MPI_Comm comm = derive();
    pass_buffered(comm);
    MTEST_CALL(MPI_Session_detach_buffer(session, &detached, &size));
    MTEST_CHECK_PTR(detached, buffer, "MPI-5.0 3.6: detaching returns the buffer attached");
    MTEST_CALL(MPI_Comm_free(&comm));
    MTEST_FREE_BUFFER(buffer, rule);
}
#else
static void check_session_buffer(MPI_Comm (*derive)(void))
{
    (void)derive;
    MTest_Missing("MPI_Session_attach_buffer", 4, 1);
}
#endif

/* Each of these has the ranks of `whole`. */

static MPI_Comm by_dup(void)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MTEST_CALL(MPI_Comm_dup(whole, &comm));
    return comm;
}

static MPI_Comm by_idup(void)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Request request;
    MTEST_CALL(MPI_Comm_idup(whole, &comm, &request));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    return comm;
}

static MPI_Comm by_split(void)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MTEST_CALL(MPI_Comm_split(whole, 0, 0, &comm));
    return comm;
}

static MPI_Comm by_create(void)
{
    MPI_Comm first = MPI_COMM_NULL, comm = MPI_COMM_NULL;
    MPI_Group group = group_of(session, MTest_WorldSet());
    MTEST_CALL(MPI_Comm_create(whole, group, &first));
    MTEST_CALL(MPI_Comm_create_group(first, group, TAG, &comm));
    MTEST_CALL(MPI_Comm_free(&first));
    MTEST_CALL(MPI_Group_free(&group));
    return comm;
}

static MPI_Comm by_group_of_comm(void)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Group group;
    MTEST_CALL(MPI_Comm_group(whole, &group));
    MTEST_CALL(
        MPI_Comm_create_from_group(group, "mpitest", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm));
    MTEST_CALL(MPI_Group_free(&group));
    return comm;
}

static MPI_Comm by_merge(void)
{
    MPI_Comm side, inter, comm = MPI_COMM_NULL;
    if (everyone < 2)
        return by_dup();
    MTEST_CALL(MPI_Comm_split(whole, me > 0, 0, &side));
    MTEST_CALL(MPI_Intercomm_create(side, 0, whole, me == 0, TAG, &inter));
    MTEST_CALL(MPI_Intercomm_merge(inter, me > 0, &comm));
    MTEST_CALL(MPI_Comm_free(&inter));
    MTEST_CALL(MPI_Comm_free(&side));
    return comm;
}

static MPI_Comm by_cartesian(void)
{
    MPI_Comm comm = MPI_COMM_NULL;
    int dimension = 0, periodic = 1;
    MTEST_CALL(MPI_Dims_create(everyone, 1, &dimension));
    MTEST_CALL(MPI_Cart_create(whole, 1, &dimension, &periodic, 0, &comm));
    return comm;
}

static MPI_Comm by_graph(void)
{
    MPI_Comm comm = MPI_COMM_NULL;
    const int weight = 1, source = previous(), target = next();
    MTEST_CALL(MPI_Dist_graph_create_adjacent(whole, 1, &source, &weight, 1, &target, &weight,
                                              MPI_INFO_NULL, 0, &comm));
    return comm;
}

static const struct {
    const char *name;
    MPI_Comm (*derive)(void);
} derivations[] = {{"dup", by_dup},
                   {"idup", by_idup},
                   {"split", by_split},
                   {"create", by_create},
                   {"group of a communicator", by_group_of_comm},
                   {"merge", by_merge},
                   {"cartesian", by_cartesian},
                   {"graph", by_graph}};

static void check_constructors(void)
{
    MPI_Comm node = MPI_COMM_NULL;
    for (size_t i = 0; i < MTEST_COUNT(derivations); i++) {
        MTest_Detail("%s", derivations[i].name);
        check_and_free(session, derivations[i].derive(), MTest_WorldSet(), rule);
    }
    MTEST_CALL(MPI_Comm_split_type(whole, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    check_ring(node, 100, rule);
    MTEST_CALL(MPI_Comm_free(&node));
}

static void check_session_buffers(void)
{
    for (size_t i = 0; i < MTEST_COUNT(derivations); i++) {
        MTest_Detail("%s", derivations[i].name);
        check_session_buffer(derivations[i].derive);
    }
}

static void check_neighbours(void)
{
    int got = UNSET;
    MPI_Comm graph = by_graph();
    MTEST_CALL(MPI_Neighbor_allgather(&me, 1, MPI_INT, &got, 1, MPI_INT, graph));
    MTEST_CHECK_INT(got, previous(), rule);
    MTEST_CALL(MPI_Comm_free(&graph));
}

static void check_collectives(void)
{
    MPI_Request request;
    int sum = UNSET, prefix = UNSET;
    void *data = MTest_Buffer(LONG, 0);
    MTest_Fill(data, LONG, me, 0);
    MTEST_CALL(MPI_Iallreduce(&me, &sum, 1, MPI_INT, MPI_SUM, whole, &request));
    MTEST_CALL(MPI_Bcast(data, LONG, MPI_BYTE, everyone - 1, whole));
    MTEST_CALL(MPI_Scan(&me, &prefix, 1, MPI_INT, MPI_SUM, whole));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CHECK_FILLED(data, LONG, everyone - 1, 0, rule);
    MTEST_CHECK_INT(sum, everyone * (everyone - 1) / 2, rule);
    MTEST_CHECK_INT(prefix, me * (me + 1) / 2, rule);
    MTEST_FREE_BUFFER(data, rule);
}

/* `cell` is this rank's part of the window, and `there` the displacement of the target's. */
static void use_window(MPI_Win win, int *cell, int target, MPI_Aint there)
{
    const int value = 42;
    int got = UNSET;
    *cell = UNSET;
    MTEST_CALL(MPI_Win_fence(0, win));
    MTEST_CALL(MPI_Put(&value, 1, MPI_INT, target, there, 1, MPI_INT, win));
    MTEST_CALL(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
    MTEST_CHECK_INT(*cell, value, rule);
    /* A window must not be locked while its owner is still in the fence. */
    MTEST_CALL(MPI_Barrier(whole));
    MTEST_CALL(MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win));
    MTEST_CALL(MPI_Fetch_and_op(NULL, &got, MPI_INT, target, there, MPI_NO_OP, win));
    MTEST_CALL(MPI_Win_unlock(target, win));
    MTEST_CHECK_INT(got, value, rule);
}

static void check_created_window(void)
{
    MPI_Win win;
    MPI_Group group;
    int *cell;
    MTEST_CALL(MPI_Alloc_mem(sizeof *cell, MPI_INFO_NULL, &cell));
    MTEST_CALL(MPI_Win_create(cell, sizeof *cell, 1, MPI_INFO_NULL, whole, &win));
    use_window(win, cell, next(), 0);
    MTEST_CALL(MPI_Win_get_group(win, &group));
    MTEST_CHECK_SET(members_of(session, group), MTest_WorldSet(), rule);
    MTEST_CALL(MPI_Group_free(&group));
    MTEST_CALL(MPI_Win_free(&win));
    MTEST_CALL(MPI_Free_mem(cell));
}

static void check_allocated_windows(void)
{
    MPI_Comm node;
    MPI_Win win;
    int *cell, rank, size;
    MTEST_CALL(MPI_Win_allocate(64, 1, MPI_INFO_NULL, whole, &cell, &win));
    use_window(win, cell, next(), 0);
    MTEST_CALL(MPI_Win_free(&win));

    MTEST_CALL(MPI_Comm_split_type(whole, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    MTEST_CALL(MPI_Comm_rank(node, &rank));
    MTEST_CALL(MPI_Comm_size(node, &size));
    MTEST_CALL(MPI_Win_allocate_shared(64, 1, MPI_INFO_NULL, node, &cell, &win));
    use_window(win, cell, (rank + 1) % size, 0);
    MTEST_CALL(MPI_Win_free(&win));
    MTEST_CALL(MPI_Comm_free(&node));
}

static void check_dynamic_window(void)
{
    MPI_Win win;
    MPI_Aint address;
    int *cell = MTest_Buffer(sizeof *cell, 0);
    MTEST_CALL(MPI_Win_create_dynamic(MPI_INFO_NULL, whole, &win));
    MTEST_CALL(MPI_Win_attach(win, cell, sizeof *cell));
    MTEST_CALL(MPI_Get_address(cell, &address));
    MTEST_CALL(MPI_Sendrecv_replace(&address, 1, MPI_AINT, previous(), TAG, next(), TAG, whole,
                                    MPI_STATUS_IGNORE));
    use_window(win, cell, next(), address);
    MTEST_CALL(MPI_Barrier(whole));
    MTEST_CALL(MPI_Win_detach(win, cell));
    MTEST_CALL(MPI_Win_free(&win));
    MTEST_FREE_BUFFER(cell, rule);
}

/* A file of each process's own needs no shared file system, and goes when it is closed. */
static void check_file(void)
{
#ifdef HAVE_MPI_FILE_OPEN
    enum { MODE = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE };
    const char *folder = getenv("MPITEST_SCRATCH");
    char path[1280];
    int got = UNSET;
    MPI_File file;
    if (!folder || !*folder)
        folder = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/mpitest-%d-%ld-%lld", folder && *folder ? folder : "/tmp", me,
             (long)getpid(), (long long)time(NULL));
    MPI_Comm self = comm_of_pset(session, "mpi://SELF");
    if (MTEST_CHECK_INT(MPI_File_open(self, path, MODE, MPI_INFO_NULL, &file), MPI_SUCCESS,
                        "MPI-5.0 11.3, 14.2.1: a file opens on a communicator of mpi://SELF")) {
        MTEST_CALL(MPI_File_set_view(file, 8, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
        MTEST_CALL(MPI_File_write_all(file, &everyone, 1, MPI_INT, MPI_STATUS_IGNORE));
        MTEST_CALL(MPI_File_read_shared(file, &got, 1, MPI_INT, MPI_STATUS_IGNORE));
        MTEST_CALL(MPI_File_close(&file));
        MTEST_CHECK_INT(got, everyone, rule);
    }
    MTEST_CALL(MPI_Comm_free(&self));
#else
    MTest_Missing("MPI_File_open", 2, 0);
#endif
}

static int count_deletion(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)extra;
    ++*(int *)value;
    return MPI_SUCCESS;
}

static void check_attributes(void)
{
    int key, deletions = 0, found = 0;
    void *value = NULL;
    MTEST_CALL(MPI_Comm_create_keyval(MPI_COMM_DUP_FN, count_deletion, &key, NULL));
    MTEST_CALL(MPI_Comm_set_attr(whole, key, &deletions));
    MPI_Comm copy = by_dup();
    MTEST_CALL(MPI_Comm_get_attr(copy, key, &value, &found));
    MTEST_CHECK(found && value == &deletions, rule);
    MTEST_CALL(MPI_Comm_disconnect(&copy));
    MTEST_CHECK(copy == MPI_COMM_NULL, "MPI-5.0 11.10.4: disconnecting nulls the handle");
    MTEST_CALL(MPI_Comm_delete_attr(whole, key));
    MTEST_CHECK_INT(deletions, 2, rule);
    MTEST_CALL(MPI_Comm_free_keyval(&key));
}

static void check_datatypes(void)
{
    const int out[] = {me, UNSET, -me}, expected[] = {previous(), -previous()};
    int in[] = {UNSET, UNSET}, position = 0;
    char packed[256];
    MPI_Datatype type;
    MTEST_CALL(MPI_Type_vector(2, 1, 2, MPI_INT, &type));
    MTEST_CALL(MPI_Type_commit(&type));
    MTEST_CALL(MPI_Pack(out, 1, type, packed, sizeof packed, &position, whole));
    MTEST_CALL(MPI_Type_free(&type));
    MTEST_CALL(MPI_Sendrecv(packed, position, MPI_PACKED, next(), TAG, in, 2, MPI_INT, previous(),
                            TAG, whole, MPI_STATUS_IGNORE));
    MTEST_CHECK_BYTES(in, expected, sizeof in, rule);
}

/* Libraries build these when they start, unlike the other predefined types. */
static void check_pair_types(void)
{
    struct {
        double value;
        int index;
    } own = {me, -me}, most = {0};
    MTEST_CALL(MPI_Allreduce(&own, &most, 1, MPI_DOUBLE_INT, MPI_MAXLOC, whole));
    MTEST_CHECK_DOUBLE(most.value, everyone - 1, rule);
    MTEST_CHECK_INT(most.index, 1 - everyone, rule);
}

static void check_without_objects(void)
{
    char name[MPI_MAX_PROCESSOR_NAME] = "";
    int length = UNSET, sum = 2, term = 3;
    MTEST_CALL(MPI_Get_processor_name(name, &length));
    MTEST_CHECK_INT(length, (int)strlen(name), rule);
    MTEST_CALL(MPI_Reduce_local(&term, &sum, 1, MPI_INT, MPI_SUM));
    MTEST_CHECK_INT(sum, 5, rule);
    MTEST_CHECK(MPI_Wtick() > 0, rule);
}

void run_kinds_of_work(void)
{
    static const Case cases[] = {
        {"point-to-point", check_point_to_point},
        {"partitioned", check_partitioned},
        {"buffer of the process", check_process_buffer},
        {"buffer of the session", check_session_buffers},
        {"collectives", check_collectives},
        {"constructors", check_constructors},
        {"neighbours", check_neighbours},
        {"created window", check_created_window},
        {"allocated windows", check_allocated_windows},
        {"dynamic window", check_dynamic_window},
        {"file", check_file},
        {"attributes", check_attributes},
        {"datatypes", check_datatypes},
        {"pair types", check_pair_types},
        {"calls without an object", check_without_objects},
    };
    run_cases(cases, MTEST_COUNT(cases));
}
#endif
