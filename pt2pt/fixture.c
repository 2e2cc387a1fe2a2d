/* Message buffers, checks of statuses, and signals between ranks. */
#include "fixture.h"

#include <time.h>

static const char bounds_rule[] = "MPI-5.0 3.2.4: only the locations of the message are modified";
static const char status_rule[] =
    "MPI-5.0 3.2.5: the status gives the source, tag and length of the message";

/* A message is a stretch of one long pattern, which is far quicker to copy than to compute. */
enum { PATTERN_STARTS = 8191, PATTERN_STEP = 37 };

const char *const layout_names[LAYOUTS] = {"dense", "spaced", "vector", "absolute"};

static MPI_Comm signals;
static unsigned char *pattern;
static size_t pattern_size;
static void *attached;
static int attached_size;

void fixture_init(int *argc, char ***argv)
{
    MTest_Init(argc, argv);
    MTEST_CALL(PMPI_Comm_dup(MPI_COMM_WORLD, &signals));
    /* MTEST_CALL says where in its sweep a case was, which the library's own report cannot. */
    MTEST_CALL(PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
}

int fixture_done(void)
{
    free(pattern);
    meet();
    MTEST_CALL(PMPI_Comm_free(&signals));
    return MTest_Done();
}

int last_rank(void)
{
    return MTest_Size() - 1;
}

int next_rank(void)
{
    return (MTest_Rank() + 1) % MTest_Size();
}

int previous_rank(void)
{
    return (MTest_Rank() + last_rank()) % MTest_Size();
}

int rank_in(MPI_Comm comm, int world_rank)
{
    MPI_Group world, peers;
    int inter, rank;
    if (comm == MPI_COMM_WORLD)
        return world_rank;
    if (comm == MPI_COMM_NULL)
        return MPI_UNDEFINED;
    MTEST_CALL(PMPI_Comm_test_inter(comm, &inter));
    MTEST_CALL(inter ? PMPI_Comm_remote_group(comm, &peers) : PMPI_Comm_group(comm, &peers));
    MTEST_CALL(PMPI_Comm_group(MPI_COMM_WORLD, &world));
    MTEST_CALL(PMPI_Group_translate_ranks(world, 1, &world_rank, peers, &rank));
    MTEST_CALL(PMPI_Group_free(&world));
    MTEST_CALL(PMPI_Group_free(&peers));
    return rank;
}

int largest_tag(void)
{
    int *bound = NULL, found = 0;
    MTEST_CALL(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found));
    int tag = found ? *bound : 0;
    return MTEST_CHECK(tag >= 32767, "MPI-5.0 3.2.3: MPI_TAG_UB is at least 32767") ? tag : 32767;
}

void tell(int rank)
{
    if (rank != MTest_Rank())
        MTEST_CALL(PMPI_Send(NULL, 0, MPI_BYTE, rank, 0, signals));
}

void hear(int rank)
{
    if (rank != MTest_Rank())
        MTEST_CALL(PMPI_Recv(NULL, 0, MPI_BYTE, rank, 0, signals, MPI_STATUS_IGNORE));
}

MPI_Request hear_later(int rank)
{
    MPI_Request request;
    MTEST_CALL(PMPI_Irecv(NULL, 0, MPI_BYTE, rank, 0, signals, &request));
    return request;
}

bool has_told(int rank)
{
    int flag;
    MTEST_CALL(PMPI_Iprobe(rank, 0, signals, &flag, MPI_STATUS_IGNORE));
    return flag;
}

void meet(void)
{
    MTEST_CALL(PMPI_Barrier(signals));
}

void linger(void)
{
    for (double end = PMPI_Wtime() + 1e-3; PMPI_Wtime() < end;)
        has_told(MPI_ANY_SOURCE);
}

void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

Envelope in_world(int peer, int tag)
{
    return (Envelope){MPI_COMM_WORLD, peer, tag};
}

static MPI_Datatype type_with_gaps(const Buffer *buffer, MPI_Datatype basic)
{
    MPI_Datatype type, vector;
    MPI_Aint address;
    if (buffer->layout == SPACED)
        MTEST_CALL(MPI_Type_create_resized(basic, 0, (MPI_Aint)buffer->stride, &type));
    else
        MTEST_CALL(
            MPI_Type_vector(buffer->elements, 1, buffer->stride / buffer->unit, basic, &type));
    if (buffer->layout == ABSOLUTE) {
        vector = type;
        MTEST_CALL(MPI_Get_address(buffer->memory, &address));
        MTEST_CALL(MPI_Type_create_hindexed_block(1, 1, &address, vector, &type));
        MTEST_CALL(MPI_Type_free(&vector));
    }
    MTEST_CALL(MPI_Type_commit(&type));
    return type;
}

Buffer buffer_make(Layout layout, MPI_Datatype basic, int elements)
{
    int unit;
    MTEST_CALL(PMPI_Type_size(basic, &unit));
    if (elements == 0 && layout != DENSE)
        layout = SPACED;
    Buffer buffer = {.type = basic, .layout = layout, .elements = elements, .unit = (size_t)unit};
    buffer.count = layout <= SPACED ? elements : 1;
    buffer.stride = buffer.unit * (layout == DENSE ? 1 : layout == VECTOR ? 3 : 2);
    buffer.size = buffer.stride * elements;
    buffer.memory = MTest_Buffer(buffer.size, elements % 3 ? buffer.unit : 0);
    buffer.address = layout == ABSOLUTE ? MPI_BOTTOM : buffer.memory;
    if (layout != DENSE)
        buffer.type = type_with_gaps(&buffer, basic);
    return buffer;
}

Buffer buffer_of_bytes(int size)
{
    return buffer_make(DENSE, MPI_BYTE, size);
}

Buffer message_of_bytes(int size, int id)
{
    Buffer buffer = buffer_of_bytes(size);
    buffer_fill(&buffer, size, id);
    return buffer;
}

static const unsigned char *message_bytes(int id, size_t size)
{
    if (pattern_size < PATTERN_STARTS + size) {
        free(pattern);
        pattern_size = PATTERN_STARTS + 2 * size;
        pattern = MTest_Zeroed(pattern_size, 1);
        MTest_Fill(pattern, pattern_size, 0, 0);
    }
    return pattern + (size_t)id * PATTERN_STEP % PATTERN_STARTS;
}

void buffer_fill(const Buffer *buffer, int elements, int id)
{
    const size_t unit = buffer->unit, size = elements * unit;
    const unsigned char *bytes = message_bytes(id, size);
    unsigned char *to = buffer->memory;
    if (buffer->layout == DENSE)
        memcpy(to, bytes, size);
    else
        for (size_t at = 0; at < size; at += unit, to += buffer->stride)
            memcpy(to, bytes + at, unit);
}

void buffer_poison(const Buffer *buffer)
{
    MTest_Poison(buffer->memory, buffer->size);
}

void buffer_free(Buffer *buffer)
{
    if (buffer->layout != DENSE)
        MTEST_CALL(MPI_Type_free(&buffer->type));
    MTEST_FREE_BUFFER(buffer->memory, bounds_rule);
}

bool check_buffer(const char *file, int line, const char *text, const Buffer *buffer, int elements,
                  int id, const char *rule)
{
    if (buffer->layout == DENSE && elements == buffer->elements)
        return mtest_check_bytes(file, line, text, buffer->memory, message_bytes(id, buffer->size),
                                 buffer->size, rule);
    Buffer expected = *buffer;
    expected.memory = MTest_Buffer(buffer->size, 0);
    buffer_fill(&expected, elements, id);
    bool same =
        mtest_check_bytes(file, line, text, buffer->memory, expected.memory, buffer->size, rule);
    MTEST_FREE_BUFFER(expected.memory, rule);
    return same;
}

int poisoned_int(void)
{
    int value;
    MTest_Poison(&value, sizeof value);
    return value;
}

MPI_Status poisoned_status(void)
{
    MPI_Status status;
    MTest_Poison(&status, sizeof status);
    return status;
}

bool is_true(int flag, const char *rule)
{
    if (flag == poisoned_int())
        MTEST_FAIL(rule, "flag: expected true or false, got nothing written");
    return flag != 0;
}

bool was_cancelled(const MPI_Status *status)
{
    /* A library may hand on what a poisoned status holds, so the flag has its own poison. */
    int flag = -7;
    MTEST_CALL(MPI_Test_cancelled(status, &flag));
    MTEST_CHECK(flag != -7, "MPI-5.0 3.8.4: MPI_Test_cancelled sets its flag");
    return flag != 0;
}

void check_status(const MPI_Status *status, int source, int tag, MPI_Datatype type, MPI_Count count,
                  const char *rule)
{
    int received = poisoned_int();
    MTEST_CHECK_INT(status->MPI_SOURCE, source, rule);
    MTEST_CHECK_INT(status->MPI_TAG, tag, rule);
    MTEST_CALL(MPI_Get_count(status, type, &received));
    MTEST_CHECK_INT(received, count == (int)count ? count : MPI_UNDEFINED, rule);
#ifdef HAVE_MPI_SEND_C
    MPI_Count received_c = poisoned_int();
    MTEST_CALL(MPI_Get_count_c(status, type, &received_c));
    MTEST_CHECK_INT(received_c, count, rule);
#endif
}

static void check_elements(const MPI_Status *status, MPI_Datatype type, int expected,
                           const char *rule)
{
    int elements = poisoned_int();
    MTEST_CALL(MPI_Get_elements(status, type, &elements));
    MTEST_CHECK_INT(elements, expected, rule);
}

void check_status_for(const Buffer *buffer, const MPI_Status *status, int source, int tag,
                      int elements)
{
    int per_item = buffer->layout <= SPACED ? 1 : buffer->elements;
    int count = elements % per_item ? MPI_UNDEFINED : elements / per_item;
    check_status(status, source, tag, buffer->type, count, status_rule);
    check_elements(status, buffer->type, elements,
                   "MPI-5.0 5.1.11: MPI_Get_elements counts the basic elements received");
}

void check_empty_status(const MPI_Status *status, const char *rule)
{
    check_status(status, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_INT, 0, rule);
    check_elements(status, MPI_INT, 0, rule);
    MTEST_CHECK(!was_cancelled(status), rule);
    /* The standard says both that it is MPI_SUCCESS and that it is not written. */
    if (status->MPI_ERROR != poisoned_int())
        MTEST_CHECK_INT(status->MPI_ERROR, MPI_SUCCESS, rule);
}

void check_received(const Buffer *buffer, const MPI_Status *status, int source, int tag,
                    int elements, int id)
{
    if (status != MPI_STATUS_IGNORE) {
        check_status_for(buffer, status, source, tag, elements);
        MTEST_CHECK(!was_cancelled(status),
                    "MPI-5.0 3.8.4: a receive that succeeds is not cancelled");
    }
    CHECK_BUFFER(buffer, elements, id,
                 "MPI-5.0 3.2.4: a receive stores the matching message, and nothing else");
}

int room_for(const Buffer *buffer)
{
    int size;
    MTEST_CALL(MPI_Pack_size((int)buffer->count, buffer->type, MPI_COMM_WORLD, &size));
    return size + MPI_BSEND_OVERHEAD;
}

void attach(int size)
{
    attached_size = size;
    attached = MTest_Buffer((size_t)size, 0);
    MTEST_CALL(MPI_Buffer_attach(attached, size));
}

void detach(void)
{
    static const char rule[] = "MPI-5.0 3.6: detaching returns the address and size attached";
    void *address = NULL;
    int size = poisoned_int();
    MTEST_CALL(MPI_Buffer_detach(&address, &size));
    MTEST_CHECK_PTR(address, attached, rule);
    MTEST_CHECK_INT(size, attached_size, rule);
    MTest_Poison(attached, (size_t)attached_size);
    MTEST_FREE_BUFFER(attached, "MPI-5.0 3.6: buffered sends use only the space attached");
}
