/* All of MPI works inside a delete callback that MPI_Finalize runs on MPI_COMM_SELF.
 *
 * The objects are made inside the callback, or made before MPI_Finalize and kept for it. Those
 * are made after the attribute is set: a library that tidies up from a callback of its own,
 * registered at first use, then does so too early. */
#include "support.h"

static const char rule[] =
    "MPI-5.0 11.2.4: MPI_COMM_SELF is freed before MPI is otherwise affected";

enum { BSEND_SIZE = 1000 };

static MPI_Comm comm;
static MPI_Datatype type;
static MPI_Op op;
static MPI_Request request;
static MPI_Win win;
static int key, received, *window_memory;

static int next_rank(void)
{
    return (MTest_Rank() + 1) % MTest_Size();
}

static int previous_rank(void)
{
    return (MTest_Rank() + MTest_Size() - 1) % MTest_Size();
}

static void check_rank_sum(MPI_Comm over, MPI_Op with)
{
    int own = MTest_Rank() + 1, sum = UNSET;
    MTEST_CALL(MPI_Allreduce(&own, &sum, 1, MPI_INT, with, over));
    MTEST_CHECK_INT(sum, MTest_Size() * (MTest_Size() + 1) / 2, rule);
}

static void use_world(void)
{
    int rank = UNSET, size = UNSET, length = UNSET, found = 0, *tag_limit = NULL;
    char name[MPI_MAX_PROCESSOR_NAME];
    check_states(true, false);
    MTEST_CALL(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    MTEST_CALL(MPI_Comm_size(MPI_COMM_WORLD, &size));
    MTEST_CHECK_INT(rank, MTest_Rank(), rule);
    MTEST_CHECK_INT(size, MTest_Size(), rule);
    MTEST_CALL(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &tag_limit, &found));
    MTEST_CHECK(found && tag_limit && *tag_limit >= 32767, rule);
    MTest_Poison(name, sizeof name);
    MTEST_CALL(MPI_Get_processor_name(name, &length));
    check_string_length(name, length, sizeof name, rule);

    check_ring(MPI_COMM_WORLD, 100, 1, rule);
    check_ring(MPI_COMM_WORLD, 300000, 2, rule);
    check_rank_sum(MPI_COMM_WORLD, MPI_SUM);
}

static void make_comm(void)
{
    MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, 0, -MTest_Rank(), &comm));
}

static void use_comm(void)
{
    int rank = UNSET;
    MTEST_CALL(MPI_Comm_rank(comm, &rank));
    MTEST_CHECK_INT(rank, MTest_Size() - 1 - MTest_Rank(), rule);
    check_rank_sum(comm, MPI_SUM);
    MTEST_CALL(MPI_Comm_free(&comm));
}

static void make_attribute(void)
{
    MTEST_CALL(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL));
    MTEST_CALL(MPI_Comm_set_attr(MPI_COMM_WORLD, key, &key));
}

static void use_attribute(void)
{
    void *value = NULL;
    int found = 0;
    MTEST_CALL(MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &found));
    if (MTEST_CHECK(found, rule) && MTEST_CHECK_PTR(value, &key, rule))
        MTEST_CALL(MPI_Comm_delete_attr(MPI_COMM_WORLD, key));
    MTEST_CALL(MPI_Comm_free_keyval(&key));
}

static int callbacks;

static int count_copy(MPI_Comm old, int own_key, void *state, void *in, void *out, int *flag)
{
    (void)old, (void)own_key, (void)state;
    callbacks += 10;
    *(void **)out = in;
    *flag = 1;
    return MPI_SUCCESS;
}

static int count_deletion(MPI_Comm from, int own_key, void *value, void *state)
{
    (void)from, (void)own_key, (void)value, (void)state;
    callbacks++;
    return MPI_SUCCESS;
}

static MPI_Comm private_comm;
static int private_key;

static void make_private_comm(void)
{
    MTEST_CALL(MPI_Comm_create_keyval(count_copy, count_deletion, &private_key, NULL));
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &private_comm));
    MTEST_CALL(MPI_Comm_set_attr(private_comm, private_key, NULL));
}

/* One copy; an overwrite, a deletion and a free. */
static void use_private_comm(void)
{
    MPI_Comm copy;
    callbacks = 0;
    MTEST_CALL(MPI_Comm_dup(private_comm, &copy));
    MTEST_CALL(MPI_Comm_set_attr(copy, private_key, &copy));
    MTEST_CALL(MPI_Comm_delete_attr(copy, private_key));
    MTEST_CALL(MPI_Comm_free(&copy));
    MTEST_CALL(MPI_Comm_free(&private_comm));
    MTEST_CALL(MPI_Comm_free_keyval(&private_key));
    MTEST_CHECK_INT(callbacks, 13, rule);
}

static void make_type(void)
{
    MTEST_CALL(MPI_Type_vector(2, 1, 2, MPI_INT, &type));
    MTEST_CALL(MPI_Type_commit(&type));
}

static void use_type(void)
{
    int out[3] = {MTest_Rank(), -1, MTest_Rank() + 100}, in[2] = {UNSET, UNSET};
    MTEST_CALL(MPI_Sendrecv(out, 1, type, next_rank(), 3, in, 2, MPI_INT, previous_rank(), 3,
                            MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(in[0], previous_rank(), rule);
    MTEST_CHECK_INT(in[1], previous_rank() + 100, rule);
    MTEST_CALL(MPI_Type_free(&type));
}

static void add(void *in, void *inout, int *count, MPI_Datatype *datatype)
{
    (void)datatype;
    for (int i = 0; i < *count; i++)
        ((int *)inout)[i] += ((int *)in)[i];
}

static void make_op(void)
{
    MTEST_CALL(MPI_Op_create(add, 1, &op));
}

static void use_op(void)
{
    check_rank_sum(MPI_COMM_WORLD, op);
    MTEST_CALL(MPI_Op_free(&op));
}

static void make_request(void)
{
    MTEST_CALL(MPI_Recv_init(&received, 1, MPI_INT, previous_rank(), 4, MPI_COMM_WORLD, &request));
}

static void use_request(void)
{
    int own = MTest_Rank();
    received = UNSET;
    MTEST_CALL(MPI_Start(&request));
    MTEST_CALL(MPI_Send(&own, 1, MPI_INT, next_rank(), 4, MPI_COMM_WORLD));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(received, previous_rank(), rule);
    MTEST_CALL(MPI_Request_free(&request));

    MPI_Request sent;
    received = UNSET;
    MTEST_CALL(MPI_Irecv(&received, 1, MPI_INT, previous_rank(), 4, MPI_COMM_WORLD, &request));
    MTEST_CALL(MPI_Isend(&own, 1, MPI_INT, next_rank(), 4, MPI_COMM_WORLD, &sent));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Wait(&sent, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(received, previous_rank(), rule);

    received = MTest_Rank() == 0 ? 42 : UNSET;
    MTEST_CALL(MPI_Ibcast(&received, 1, MPI_INT, 0, MPI_COMM_WORLD, &request));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(received, 42, rule);
}

static _Alignas(16) char bsend_buffer[BSEND_SIZE + MPI_BSEND_OVERHEAD];

static void make_bsend_buffer(void)
{
    MTEST_CALL(MPI_Buffer_attach(bsend_buffer, sizeof bsend_buffer));
}

static void use_bsend_buffer(void)
{
    int own = MTest_Rank(), other = UNSET, size = UNSET;
    void *detached = NULL;
    MTEST_CALL(MPI_Bsend(&own, 1, MPI_INT, next_rank(), 5, MPI_COMM_WORLD));
    MTEST_CALL(MPI_Recv(&other, 1, MPI_INT, previous_rank(), 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(other, previous_rank(), rule);
    MTEST_CALL(MPI_Buffer_detach(&detached, &size));
    MTEST_CHECK_PTR(detached, bsend_buffer, rule);
    MTEST_CHECK_INT(size, (int)sizeof bsend_buffer, rule);
}

static void make_window(void)
{
    MTEST_CALL(
        MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window_memory, &win));
}

static void use_window(void)
{
    int own = MTest_Rank(), fetched = UNSET;
    *window_memory = UNSET;
    MTEST_CALL(MPI_Win_fence(0, win));
    MTEST_CALL(MPI_Put(&own, 1, MPI_INT, next_rank(), 0, 1, MPI_INT, win));
    MTEST_CALL(MPI_Win_fence(0, win));
    MTEST_CHECK_INT(*window_memory, previous_rank(), rule);
    MTEST_CALL(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    MTEST_CALL(MPI_Win_lock(MPI_LOCK_SHARED, next_rank(), 0, win));
    MTEST_CALL(MPI_Get(&fetched, 1, MPI_INT, next_rank(), 0, 1, MPI_INT, win));
    MTEST_CALL(MPI_Win_unlock(next_rank(), win));
    MTEST_CHECK_INT(fetched, own, rule);
    MTEST_CALL(MPI_Win_free(&win));
}

#ifdef HAVE_MPI_FILE_OPEN
static MPI_File file;
static MPI_Comm file_comm;

/* A file for each process, since the nodes may not share $TMPDIR. */
static void make_file(void)
{
    char path[PATH_SIZE];
    scratch_path(path, "callback", (long)getpid(), MTest_Rank());
    MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, MTest_Rank(), 0, &file_comm));
    MTEST_CALL(MPI_File_open(file_comm, path,
                             MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                             MPI_INFO_NULL, &file));
}

static void use_file(void)
{
    int out = MTest_Rank() + 7, in = UNSET;
    MTEST_CALL(MPI_File_write_at_all(file, 0, &out, 1, MPI_INT, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_File_read_at(file, 0, &in, 1, MPI_INT, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(in, out, rule);
    MTEST_CALL(MPI_File_close(&file));
    MTEST_CALL(MPI_Comm_free(&file_comm));
}
#else
static void make_file(void)
{
    MTest_Missing("MPI_File_open", 2, 0);
}

static void use_file(void)
{
}
#endif

/* Using an object also frees it. */
static const struct {
    const char *name;
    void (*make)(void), (*use)(void);
} objects[] = {
    {"communicator", make_comm, use_comm},
    {"attribute", make_attribute, use_attribute},
    {"attribute with callbacks", make_private_comm, use_private_comm},
    {"datatype", make_type, use_type},
    {"operation", make_op, use_op},
    {"request", make_request, use_request},
    {"attached buffer", make_bsend_buffer, use_bsend_buffer},
    {"window", make_window, use_window},
    {"file", make_file, use_file},
};
enum { OBJECTS = MTEST_COUNT(objects) };

static void make_and_use(void)
{
    if (MTest_Case("MPI_COMM_WORLD"))
        use_world();
    for (int i = 0; i < OBJECTS; i++) {
        if (MTest_Case("new %s", objects[i].name)) {
            objects[i].make();
            objects[i].use();
        }
    }
}

/* The file has a launch of its own, since a crash ends the only MPI_Finalize. */
static int first_kept, last_kept;

static void use_kept(void)
{
    for (int i = first_kept; i <= last_kept; i++) {
        MTest_Detail("%s", objects[i].name);
        objects[i].use();
        MTest_Detail("another %s", objects[i].name);
        objects[i].make();
        objects[i].use();
    }
}

int main(int argc, char **argv)
{
    typedef struct {
        const char *name;
        void (*in_callback)(void);
        int first_kept, last_kept;
    } Scenario;
    static const Scenario scenarios[] = {
        {"new", make_and_use, 0, -1},
        {"kept", use_kept, 0, OBJECTS - 2},
        {"kept_file", use_kept, OBJECTS - 1, OBJECTS - 1},
    };
    const Scenario *scenario = CHOOSE_SCENARIO(scenarios, argc, argv);
    first_kept = scenario->first_kept;
    last_kept = scenario->last_kept;

    MTest_Init(&argc, &argv);
    /* The callback of "new" holds the cases, so it runs whichever of them are selected. */
    if (MTest_Case("%s", scenario->name) || scenario->in_callback == make_and_use) {
        at_finalize(scenario->in_callback);
        for (int i = first_kept; i <= last_kept; i++)
            objects[i].make();
        MTest_Stop();
        check_finalize_action_ran();
    }
    return MTest_Done();
}
