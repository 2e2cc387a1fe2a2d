/* A thread that is blocked in a call does not keep the other threads of its process from theirs.
 *
 * On rank 0, one thread makes a call that needs rank 1. The other ranks do their part of it only
 * after they have finished a second operation, with another thread of rank 0. */
#include "support.h"

#include "mtest_scratch.h"

static const char rule[] = "MPI-5.0 11.6.1: a blocking call blocks only its own thread";

/* The objects of one of the two operations. */
typedef struct {
    int number;
    MPI_Comm comm;
    MPI_Win win;
    MPI_File file;
    int *cell;
} Lane;

/* Nothing shows that a thread has begun to wait. The second one may get ahead of it by chance, most
 * often in the first call of a kind, and that attempt tests nothing. */
enum { ATTEMPTS = 4 };

static Lane lanes[2];

static bool is_waiter(void)
{
    return MTest_Rank() == 0;
}

/* The part of the others in an operation in which rank 0 receives. Returns whether this is rank 0.
 */
static bool awaits_number(const Lane *lane)
{
    if (MTest_Rank() == 1)
        MTEST_CALL(MPI_Send(&lane->number, 1, MPI_INT, 0, 0, lane->comm));
    return is_waiter();
}

static void receive_number(const Lane *lane)
{
    int got = UNSET;
    MTEST_CALL(MPI_Recv(&got, 1, MPI_INT, 1, 0, lane->comm, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(got, lane->number, rule);
}

static void in_receive(Lane *lane)
{
    if (awaits_number(lane))
        receive_number(lane);
}

static void in_probe(Lane *lane)
{
    if (!awaits_number(lane))
        return;
    MTEST_CALL(MPI_Probe(MPI_ANY_SOURCE, 0, lane->comm, MPI_STATUS_IGNORE));
    receive_number(lane);
}

static void in_matched_probe(Lane *lane)
{
    MPI_Message message;
    int got = UNSET;
    if (!awaits_number(lane))
        return;
    MTEST_CALL(MPI_Mprobe(1, 0, lane->comm, &message, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Mrecv(&got, 1, MPI_INT, &message, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(got, lane->number, rule);
}

#define IN_COMPLETION(name, call)                                                                  \
    static void name(Lane *lane)                                                                   \
    {                                                                                              \
        MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};                            \
        MPI_Status statuses[2];                                                                    \
        int got = UNSET, outputs[3];                                                               \
        (void)outputs;                                                                             \
        if (!awaits_number(lane))                                                                  \
            return;                                                                                \
        MTEST_CALL(MPI_Irecv(&got, 1, MPI_INT, 1, 0, lane->comm, &requests[1]));                   \
        MTEST_CALL(call);                                                                          \
        MTEST_CHECK_INT(got, lane->number, rule);                                                  \
    }
IN_COMPLETION(in_wait, MPI_Wait(&requests[1], statuses))
IN_COMPLETION(in_waitall, MPI_Waitall(2, requests, statuses))
IN_COMPLETION(in_waitany, MPI_Waitany(2, requests, outputs, statuses))
IN_COMPLETION(in_waitsome, MPI_Waitsome(2, requests, outputs, outputs + 1, statuses))

static void send_large(Lane *lane, int (*send)(const void *, int, MPI_Datatype, int, int, MPI_Comm))
{
    void *data = MTest_Buffer(LARGE, 0);
    if (is_waiter()) {
        MTest_Fill(data, LARGE, 0, lane->number);
        MTEST_CALL(send(data, LARGE, MPI_BYTE, 1, 0, lane->comm));
    } else if (MTest_Rank() == 1) {
        MTEST_CALL(MPI_Recv(data, LARGE, MPI_BYTE, 0, 0, lane->comm, MPI_STATUS_IGNORE));
        MTEST_CHECK_FILLED(data, LARGE, 0, lane->number, rule);
    }
    MTEST_FREE_BUFFER(data, rule);
}

static void in_send(Lane *lane)
{
    send_large(lane, MPI_Send);
}

static void in_synchronous_send(Lane *lane)
{
    send_large(lane, MPI_Ssend);
}

static int send_and_detach(const void *data, int size, MPI_Datatype type, int to, int tag,
                           MPI_Comm comm)
{
    static char pool[LARGE + MPI_BSEND_OVERHEAD];
    void *address;
    MTEST_CALL(MPI_Buffer_attach(pool, sizeof pool));
    MTEST_CALL(MPI_Bsend(data, size, type, to, tag, comm));
    return MPI_Buffer_detach(&address, &size);
}

/* A process has one buffer, so the second operation does without. */
static void in_detach(Lane *lane)
{
    send_large(lane, lane == lanes ? send_and_detach : MPI_Ssend);
}

static void in_exchange(Lane *lane)
{
    int number = stamp(MTest_Rank(), lane->number, 0);
    MTEST_CALL(MPI_Sendrecv_replace(&number, 1, MPI_INT, next_rank, 0, previous_rank, 0, lane->comm,
                                    MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(number, stamp(previous_rank, lane->number, 0), rule);
}

static void in_barrier(Lane *lane)
{
    MTEST_CALL(MPI_Barrier(lane->comm));
}

static void in_broadcast(Lane *lane)
{
    int number = MTest_Rank() == 1 ? lane->number : UNSET;
    MTEST_CALL(MPI_Bcast(&number, 1, MPI_INT, 1, lane->comm));
    MTEST_CHECK_INT(number, lane->number, rule);
}

static void check_sum(MPI_Comm comm, int number)
{
    int sum = UNSET;
    MTEST_CALL(MPI_Allreduce(&number, &sum, 1, MPI_INT, MPI_SUM, comm));
    MTEST_CHECK_INT(sum, number * MTest_Size(), rule);
}

static void in_reduction(Lane *lane)
{
    check_sum(lane->comm, lane->number);
}

#define IN_CONSTRUCTOR(name, call)                                                                 \
    static void name(Lane *lane)                                                                   \
    {                                                                                              \
        MPI_Comm made;                                                                             \
        MPI_Group all;                                                                             \
        MTEST_CALL(MPI_Comm_group(lane->comm, &all));                                              \
        MTEST_CALL(call);                                                                          \
        check_sum(made, lane->number);                                                             \
        MTEST_CALL(MPI_Comm_free(&made));                                                          \
        MTEST_CALL(MPI_Group_free(&all));                                                          \
    }
IN_CONSTRUCTOR(in_dup, MPI_Comm_dup(lane->comm, &made))
IN_CONSTRUCTOR(in_split, MPI_Comm_split(lane->comm, 0, 0, &made))
IN_CONSTRUCTOR(in_create_group, MPI_Comm_create_group(lane->comm, all, 0, &made))

static void make_window(Lane *lane)
{
    MTEST_CALL(MPI_Win_allocate(WINDOW_UNIT, sizeof(int), MPI_INFO_NULL, lane->comm, &lane->cell,
                                &lane->win));
    *lane->cell = UNSET;
}

static void free_window(Lane *lane)
{
    MTEST_CALL(MPI_Win_free(&lane->win));
}

static void put_number(Lane *lane)
{
    if (MTest_Rank() == 1)
        MTEST_CALL(MPI_Put(&lane->number, 1, MPI_INT, 0, 0, 1, MPI_INT, lane->win));
}

static void in_fence(Lane *lane)
{
    MTEST_CALL(MPI_Win_fence(0, lane->win));
    put_number(lane);
    MTEST_CALL(MPI_Win_fence(MPI_MODE_NOSUCCEED, lane->win));
    if (is_waiter())
        MTEST_CHECK_INT(*lane->cell, lane->number, rule);
}

static void in_window_wait(Lane *lane)
{
    MPI_Group all, peer;
    if (MTest_Rank() > 1)
        return;
    MTEST_CALL(MPI_Comm_group(lane->comm, &all));
    MTEST_CALL(MPI_Group_incl(all, 1, &(int){1 - MTest_Rank()}, &peer));
    MTEST_CALL((is_waiter() ? MPI_Win_post : MPI_Win_start)(peer, 0, lane->win));
    put_number(lane);
    MTEST_CALL((is_waiter() ? MPI_Win_wait : MPI_Win_complete)(lane->win));
    if (is_waiter())
        MTEST_CHECK_INT(*lane->cell, lane->number, rule);
    MTEST_CALL(MPI_Group_free(&peer));
    MTEST_CALL(MPI_Group_free(&all));
}

/* A lock on one's own window is held when the call returns. */
static void hold_lock(Lane *lane)
{
    make_window(lane);
    if (MTest_Rank() == 1)
        MTEST_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, lane->win));
}

static void in_lock(Lane *lane)
{
    int got = UNSET;
    if (MTest_Rank() == 1)
        *lane->cell = lane->number;
    if (is_waiter()) {
        MTEST_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, lane->win));
        MTEST_CALL(MPI_Get(&got, 1, MPI_INT, 1, 0, 1, MPI_INT, lane->win));
    }
    if (MTest_Rank() < 2)
        MTEST_CALL(MPI_Win_unlock(1, lane->win));
    if (is_waiter())
        MTEST_CHECK_INT(got, lane->number, rule);
}

static void open_file(Lane *lane)
{
    char path[MTEST_PATH_SIZE];
    MTEST_CALL(MPI_File_open(lane->comm, MTest_ScratchPath(path, "%d", lane->number),
                             MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &lane->file));
}

static void close_file(Lane *lane)
{
    MTEST_CALL(MPI_File_close(&lane->file));
}

static void in_collective_write(Lane *lane)
{
    MPI_Offset place = MTest_Rank() * sizeof(int);
    int got = UNSET;
    MTEST_CALL(
        MPI_File_write_at_all(lane->file, place, &lane->number, 1, MPI_INT, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_File_read_at(lane->file, place, &got, 1, MPI_INT, MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(got, lane->number, rule);
}

typedef void Action(Lane *lane);

static const struct Call {
    const char *name;
    Action *block, *before, *after;
} calls[] =
    {
        {"MPI_Recv", .block = in_receive},
        {"MPI_Send", .block = in_send},
        {"MPI_Ssend", .block = in_synchronous_send},
        {"MPI_Buffer_detach", .block = in_detach},
        {"MPI_Sendrecv_replace", .block = in_exchange},
        {"MPI_Probe", .block = in_probe},
        {"MPI_Mprobe", .block = in_matched_probe},
        {"MPI_Wait", .block = in_wait},
        {"MPI_Waitall", .block = in_waitall},
        {"MPI_Waitany", .block = in_waitany},
        {"MPI_Waitsome", .block = in_waitsome},
        {"MPI_Barrier", .block = in_barrier},
        {"MPI_Bcast", .block = in_broadcast},
        {"MPI_Allreduce", .block = in_reduction},
        {"MPI_Comm_dup", .block = in_dup},
        {"MPI_Comm_split", .block = in_split},
        {"MPI_Comm_create_group", .block = in_create_group},
        {"MPI_Win_allocate", .block = make_window, .after = free_window},
        {"MPI_Win_free", .block = free_window, .before = make_window},
        {"MPI_Win_fence", in_fence, make_window, free_window},
        {"MPI_Win_wait", in_window_wait, make_window, free_window},
        {"MPI_Win_lock", in_lock, hold_lock, free_window},
        {"MPI_File_open", .block = open_file, .after = close_file},
        {"MPI_File_write_at_all", in_collective_write, open_file, close_file},
},
  *call;

/* The second operation is the same call on other objects, since that needs the same locks. The
 * barrier holds the other ranks back where their part of it, such as a short send, ends at once. */
static void overtake(void)
{
    call->block(&lanes[1]);
    MTEST_CALL(MPI_Barrier(lanes[1].comm));
}

static void block_or_pass(int thread)
{
    if (thread == 0) {
        call->block(&lanes[0]);
    } else {
        linger();
        overtake();
    }
}

static void check_call(void)
{
    for (int i = 0; i < 2; i++) {
        lanes[i].number = i + 1;
        MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &lanes[i].comm));
        if (call->before)
            call->before(&lanes[i]);
    }
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    if (is_waiter()) {
        MTest_InThreads(2, block_or_pass);
    } else {
        overtake();
        call->block(&lanes[0]);
    }
    for (int i = 0; i < 2; i++) {
        if (call->after)
            call->after(&lanes[i]);
        MTEST_CALL(MPI_Comm_free(&lanes[i].comm));
    }
}

int main(int argc, char **argv)
{
    MTest_PrepareScratch();
    if (!start_at_level(&argc, &argv, MPI_THREAD_MULTIPLE))
        return MTest_Done();
    if (MTest_Size() < 2)
        MTest_Skip("needs two processes");
    else if (MTest_MakeScratch())
        for (call = calls; call < calls + MTEST_COUNT(calls); call++)
            if (MTest_Case("%s", call->name))
                for (int i = 0; i < ATTEMPTS; i++)
                    check_call();
    return MTest_Done();
}
