/* The two ends of a partitioned operation, and a model of what passes between them. */
#include "support.h"

#include <sched.h>

void run_cases(const Case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (MTest_Case("%s", cases[i].name))
            cases[i].check();
}

int run_program(int argc, char **argv, int thread_level, void (*run)(void))
{
    int provided;
    MTest_Init_thread(&argc, &argv, thread_level, &provided);
    if (!run)
        MTest_Missing("MPI_Psend_init", 4, 0);
    else if (provided < thread_level)
        MTest_Skip("the library does not provide MPI_THREAD_MULTIPLE");
    else if (MTest_Needs("partitioned communication", 4, 0))
        run();
    return MTest_Done();
}

#ifdef HAVE_MPI_PSEND_INIT
static const char buffer_rule[] = "MPI-5.0 4.2.3: the partitions make up the entire buffer";

const char *const marking_names[MARKINGS] = {
    "Pready, rising", "Pready, falling", "Pready, shuffled", "one range",
    "several ranges", "one list",        "several lists",    "mixed calls"};

MPI_Info hints = MPI_INFO_NULL;

Shape ints(int partitions, int count)
{
    static MTestType *type;
    if (!type)
        type = MTest_NamedType(MTest_Basic(MPI_INT));
    return (Shape){partitions, count, type};
}

Shape bytes(int partitions, int count)
{
    static MTestType *type;
    if (!type)
        type = MTest_NamedType(MTest_Basic(MPI_BYTE));
    return (Shape){partitions, count, type};
}

Envelope to_next(int tag, int number)
{
    const int me = MTest_Rank(), size = MTest_Size();
    return (Envelope){MPI_COMM_WORLD, (me + 1) % size, tag, number * size + me};
}

Envelope from_previous(int tag, int number)
{
    const int size = MTest_Size(), previous = (MTest_Rank() + size - 1) % size;
    return (Envelope){MPI_COMM_WORLD, previous, tag, number * size + previous};
}

static End open_end(Shape shape, Envelope envelope, bool sends)
{
    End end = {shape, envelope, sends, .request = MPI_REQUEST_NULL};
    end.data = MTest_Data(shape.type, shape.partitions * shape.count);
    end.message = MTest_CopyData(&end.data);
    end.handle = MTest_CommitType(shape.type);
    if (sends)
        MTEST_CALL(MPI_Psend_init(end.data.address, shape.partitions, shape.count, end.handle,
                                  envelope.peer, envelope.tag, envelope.comm, hints, &end.request));
    else
        MTEST_CALL(MPI_Precv_init(end.data.address, shape.partitions, shape.count, end.handle,
                                  envelope.peer, envelope.tag, envelope.comm, hints, &end.request));
    MTEST_CHECK(end.request != MPI_REQUEST_NULL, "MPI-5.0 4.2.1: the call creates a request");
    return end;
}

End open_send(Shape shape, Envelope envelope)
{
    return open_end(shape, envelope, true);
}

End open_receive(Shape shape, Envelope envelope)
{
    return open_end(shape, envelope, false);
}

static void check_idle(const End *end)
{
    MTEST_CHECK_POISON(end->data.memory, end->data.size,
                       "MPI-5.0 3.9, 4.2: an inactive request leaves its buffer alone");
}

void close_end(End *end)
{
    MTEST_CALL(MPI_Request_free(&end->request));
    MTEST_CHECK(end->request == MPI_REQUEST_NULL, "MPI-5.0 3.7.3: freeing nulls the handle");
    check_idle(end);
    if (end->handle != MPI_DATATYPE_NULL)
        MTest_ReleaseType(end->shape.type, &end->handle);
    MTEST_FREE_DATA(end->data, buffer_rule);
    MTEST_FREE_DATA(end->message, buffer_rule);
}

static MTestRandom random_of_round(const End *end)
{
    return MTest_Random(((uint64_t)end->envelope.stream << 20) + (uint64_t)end->round);
}

static bool is_bytes(const End *end)
{
    const MTestRecipe *recipe = &end->shape.type->recipe;
    return recipe->constructor == MTEST_NAMED && recipe->basic->handle == MPI_BYTE;
}

/* Both ends have one type signature, so they draw the same values, each in its own layout. */
void before_start(End *end)
{
    check_idle(end);
    end->round++;
    if (!end->sends && end->envelope.peer == MPI_PROC_NULL)
        return;
    MTestRandom random = random_of_round(end);
    if (is_bytes(end))
        MTest_Fill(end->message.memory, end->message.size, end->envelope.stream, end->round);
    else
        MTest_DrawData(&end->message, MTEST_REPLACE, 1, &random);
}

void after_completion(End *end)
{
    MTEST_CHECK(end->request != MPI_REQUEST_NULL, "MPI-5.0 4.2.2: completion keeps the request");
    MTEST_CHECK_DATA(end->data.memory, &end->message, MTEST_REPLACE,
                     end->sends ? "MPI-5.0 4.2.1: a send only reads its buffer"
                                : "MPI-5.0 4.2.2: a completed receive holds all the partitions");
    MTest_Poison(end->data.memory, end->data.size);
}

void start(End *end)
{
    before_start(end);
    MTEST_CALL(MPI_Start(&end->request));
}

void finish(End *end)
{
    MTEST_CALL(MPI_Wait(&end->request, MPI_STATUS_IGNORE));
    after_completion(end);
}

static void fill(End *send, int partition)
{
    const size_t entries = (size_t)send->shape.count * send->shape.type->entries;
    const size_t first = (size_t)partition * entries;
    if (is_bytes(send)) {
        memcpy(send->data.address + first, send->message.address + first, entries);
        return;
    }
    for (size_t i = first; i < first + entries; i++) {
        const MTestEntry entry = MTest_Entry(send->shape.type, i);
        MTest_Reduce(entry.basic, MTEST_REPLACE, send->message.address + entry.offset,
                     send->data.address + entry.offset);
    }
}

void mark(End *send, int partition)
{
    fill(send, partition);
    MTEST_CALL(MPI_Pready(partition, send->request));
}

/* For a range, the partitions are neighbours in falling order. */
static void mark_some(End *send, int *partitions, int count, Marking marking)
{
    if (marking < ONE_RANGE) {
        for (int i = 0; i < count; i++)
            mark(send, partitions[i]);
        return;
    }
    for (int i = 0; i < count; i++)
        fill(send, partitions[i]);
    if (marking < ONE_LIST)
        MTEST_CALL(MPI_Pready_range(partitions[count - 1], partitions[0], send->request));
    else
        MTEST_CALL(MPI_Pready_list(count, partitions, send->request));
}

void mark_all(End *send, Marking marking)
{
    const int total = send->shape.partitions;
    const bool in_pieces = marking == RANGES || marking == LISTS || marking == MIXED;
    const bool shuffled = marking == SHUFFLED || marking == ONE_LIST || marking == LISTS;
    MTestRandom random = random_of_round(send);
    int *order = MTest_Zeroed((size_t)total, sizeof *order);
    for (int i = 0; i < total; i++) {
        const int place = shuffled ? MTest_RandomInt(&random, 0, i) : i;
        order[i] = order[place];
        order[place] = marking == RISING ? i : total - 1 - i;
    }
    for (int done = 0, count; done < total; done += count) {
        count = in_pieces ? MTest_RandomInt(&random, 1, (total - done + 1) / 2) : total;
        mark_some(send, order + done, count,
                  marking == MIXED ? (Marking)MTest_RandomInt(&random, FALLING, LISTS) : marking);
        /* The program may use a list for something else as soon as the call returns. */
        memset(order + done, 0, (size_t)count * sizeof *order);
    }
    free(order);
}

bool has_arrived(const End *receive, int partition)
{
    int flag = UNSET;
    MTEST_CALL(MPI_Parrived(receive->request, partition, &flag));
    MTEST_CHECK(flag != UNSET, "MPI-5.0 4.2.2: MPI_Parrived returns true or false");
    return flag;
}

void await_partition(const End *receive, int partition)
{
    const size_t entries = (size_t)receive->shape.count * receive->shape.type->entries;
    while (!has_arrived(receive, partition))
        sched_yield();
    for (size_t i = 0; i < entries; i++) {
        const MTestEntry entry = MTest_Entry(receive->shape.type, (size_t)partition * entries + i);
        if (!MTest_Same(entry.basic, MTEST_REPLACE, receive->data.address + entry.offset,
                        receive->message.address + entry.offset)) {
            MTEST_FAIL("MPI-5.0 4.2.2: a partition that has arrived is in the buffer",
                       "partition %d has arrived, but its element %zu has not", partition, i);
            return;
        }
    }
}

void run_round(End *send, End *receive, Marking marking)
{
    start(receive);
    start(send);
    mark_all(send, marking);
    finish(send);
    finish(receive);
}

void barrier(void)
{
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
}

void let_progress(void)
{
    for (int i = 0, flag; i < 3; i++) {
        MTEST_CALL(
            MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE));
        barrier();
    }
}
#endif
