/* Threads use windows and files at once: each its own, or all the same one. */
#include "support.h"

#include "mtest_scratch.h"

enum { ROUNDS = 4, TICKETS = 30, BLOCK = 32 * WINDOW_UNIT };

/* The memory of a window at each rank. */
typedef struct {
    int counter;
    char padding[WINDOW_UNIT - sizeof(int)];
    unsigned char blocks[THREADS][BLOCK];
} Exposed;

static MPI_Win shared_win;
static MPI_File shared_file;

static MPI_Win make_window(MPI_Comm comm, Exposed **memory)
{
    MPI_Win win;
    MTEST_CALL(MPI_Win_allocate(sizeof **memory, 1, MPI_INFO_NULL, comm, memory, &win));
    MTEST_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, MTest_Rank(), 0, win));
    memset(*memory, 0, sizeof **memory);
    MTEST_CALL(MPI_Win_unlock(MTest_Rank(), win));
    MTEST_CALL(MPI_Barrier(comm));
    return win;
}

static MPI_Aint block_of(int thread)
{
    return offsetof(Exposed, blocks) + thread * BLOCK;
}

static void fence_own_window(int thread)
{
    unsigned char out[BLOCK];
    for (int round = 0; round < ROUNDS; round++) {
        Exposed *memory;
        meet();
        MPI_Win win = make_window(own_comms[thread], &memory);
        MTest_Fill(out, BLOCK, MTest_Rank(), round * THREADS + thread);
        MTEST_CALL(MPI_Win_fence(0, win));
        MTEST_CALL(MPI_Put(out, BLOCK, MPI_BYTE, next_rank, block_of(0), BLOCK, MPI_BYTE, win));
        MTEST_CALL(MPI_Win_fence(0, win));
        MTEST_CHECK_FILLED(memory->blocks[0], BLOCK, previous_rank, round * THREADS + thread,
                           concurrent_rule);
        MTEST_CALL(MPI_Win_free(&win));
    }
}

/* Within an epoch that the main thread has opened. A flush completes the calls of all threads, so
 * it must not skip those that another thread's flush has begun to wait for. */
static void put_and_get_back(int thread)
{
    unsigned char out[BLOCK], in[BLOCK];
    for (int round = 0; round < TICKETS; round++) {
        MPI_Request request = MPI_REQUEST_NULL;
        MTest_Fill(out, BLOCK, MTest_Rank(), round * THREADS + thread);
        MTest_Poison(in, BLOCK);
        MTEST_CALL(MPI_Put(out, BLOCK, MPI_BYTE, next_rank, block_of(thread), BLOCK, MPI_BYTE,
                           shared_win));
        MTEST_CALL(round % 2 ? MPI_Win_flush(next_rank, shared_win)
                             : MPI_Win_flush_all(shared_win));
        if (round % 3) {
            MTEST_CALL(MPI_Get(in, BLOCK, MPI_BYTE, next_rank, block_of(thread), BLOCK, MPI_BYTE,
                               shared_win));
            MTEST_CALL(MPI_Win_flush(next_rank, shared_win));
        } else {
            MTEST_CALL(MPI_Rget(in, BLOCK, MPI_BYTE, next_rank, block_of(thread), BLOCK, MPI_BYTE,
                                shared_win, &request));
            MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
        }
        MTEST_CHECK_BYTES(in, out, BLOCK, concurrent_rule);
    }
}

/* Every thread of every rank draws tickets from the counter of rank 0. */

static const char ticket_rule[] = "MPI-5.0 12.7.1: concurrent accumulates at one place are atomic";
static atomic_int *drawn;

static int ticket_count(void)
{
    return TICKETS * THREADS * MTest_Size();
}

static void keep_ticket(int ticket)
{
    if (MTEST_CHECK_RANGE(ticket, 0, ticket_count() - 1, ticket_rule))
        drawn[ticket]++;
}

static void draw_by_fetching(int thread)
{
    meet();
    for (int i = 0; i < TICKETS; i++) {
        int ticket = UNSET, one = 1;
        if ((thread + i) % 2)
            MTEST_CALL(MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, 0, MPI_SUM, shared_win));
        else
            MTEST_CALL(MPI_Get_accumulate(&one, 1, MPI_INT, &ticket, 1, MPI_INT, 0, 0, 1, MPI_INT,
                                          MPI_SUM, shared_win));
        MTEST_CALL(MPI_Win_flush(0, shared_win));
        keep_ticket(ticket);
    }
}

static void draw_by_accumulating(int thread)
{
    static const int one = 1;
    meet();
    for (int i = 0; i < TICKETS; i++) {
        MTEST_CALL(MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, shared_win));
        keep_ticket(stamp(MTest_Rank(), thread, i) - 1);
    }
}

static void check_tickets(Exposed *memory)
{
    int *counts = MTest_Zeroed(ticket_count(), sizeof *counts);
    for (int i = 0; i < ticket_count(); i++)
        counts[i] = drawn[i];
    MTEST_CALL(
        MPI_Allreduce(MPI_IN_PLACE, counts, ticket_count(), MPI_INT, MPI_SUM, MPI_COMM_WORLD));
    if (MTest_Rank() == 0) {
        for (int i = 0; i < ticket_count(); i++)
            MTEST_CHECK_INT(counts[i], 1, ticket_rule);
        MTEST_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, shared_win));
        MTEST_CHECK_INT(memory->counter, ticket_count(), ticket_rule);
        MTEST_CALL(MPI_Win_unlock(0, shared_win));
    }
    free(counts);
}

/* Locks on distinct targets are distinct epochs, so each target falls to one thread. */
static void lock_own_targets(int thread)
{
    static const int one = 1;
    for (int round = 0; round < TICKETS; round++)
        for (int target = thread; target < MTest_Size(); target += THREADS) {
            int before = UNSET;
            MTEST_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, shared_win));
            MTEST_CALL(MPI_Fetch_and_op(&one, &before, MPI_INT, target, 0, MPI_SUM, shared_win));
            MTEST_CALL(MPI_Win_unlock(target, shared_win));
            MTEST_CHECK_RANGE(before, round, round + TICKETS * (MTest_Size() - 1), concurrent_rule);
        }
}

static void share_window(void (*work)(int thread))
{
    Exposed *memory;
    shared_win = make_window(MPI_COMM_WORLD, &memory);
    drawn = MTest_Zeroed(ticket_count(), sizeof *drawn);
    if (work != lock_own_targets)
        MTEST_CALL(MPI_Win_lock_all(0, shared_win));
    run_crew(work);
    if (work != lock_own_targets)
        MTEST_CALL(MPI_Win_unlock_all(shared_win));
    if (work == draw_by_fetching || work == draw_by_accumulating)
        check_tickets(memory);
    MTEST_CALL(MPI_Win_free(&shared_win));
    free(drawn);
}

static MPI_File open_file(MPI_Comm comm, const char *name, int number)
{
    char path[MTEST_PATH_SIZE];
    MPI_File file;
    MTEST_CALL(MPI_File_open(comm, MTest_ScratchPath(path, "%s%d", name, number),
                             MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    return file;
}

static void write_and_read_back(MPI_File file, int thread, int round, bool blocking)
{
    unsigned char out[BLOCK], in[BLOCK];
    MPI_Offset place = (MPI_Offset)(stamp(MTest_Rank(), thread, round) - 1) * BLOCK;
    MPI_Request request = MPI_REQUEST_NULL;
    MTest_Fill(out, BLOCK, MTest_Rank(), round * THREADS + thread);
    MTest_Poison(in, BLOCK);
    MTEST_CALL(blocking ? MPI_File_write_at(file, place, out, BLOCK, MPI_BYTE, MPI_STATUS_IGNORE)
                        : MPI_File_iwrite_at(file, place, out, BLOCK, MPI_BYTE, &request));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CALL(blocking ? MPI_File_read_at(file, place, in, BLOCK, MPI_BYTE, MPI_STATUS_IGNORE)
                        : MPI_File_iread_at(file, place, in, BLOCK, MPI_BYTE, &request));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CHECK_BYTES(in, out, BLOCK, concurrent_rule);
}

/* Each thread opens on a communicator of one process, so that no call waits for another rank. */
static void use_own_file(int thread)
{
    MPI_Comm alone;
    MTEST_CALL(MPI_Comm_split(own_comms[thread], MTest_Rank(), 0, &alone));
    for (int round = 0; round < ROUNDS; round++) {
        meet();
        MPI_File file = open_file(alone, "own", stamp(MTest_Rank(), thread, 0));
        write_and_read_back(file, thread, round, true);
        MTEST_CALL(MPI_File_close(&file));
    }
    MTEST_CALL(MPI_Comm_free(&alone));
}

static void access_at_offsets(int thread)
{
    meet();
    for (int round = 0; round < 10 * TICKETS; round++)
        write_and_read_back(shared_file, thread, round, true);
}

static void access_without_blocking(int thread)
{
    meet();
    for (int round = 0; round < TICKETS; round++)
        write_and_read_back(shared_file, thread, round, false);
}

/* Threads append numbers through one file pointer, so each number lands in a place of its own. */
static void append(int thread,
                   int (*write)(MPI_File, const void *, int, MPI_Datatype, MPI_Status *))
{
    enum { COUNT = 10 * TICKETS };
    meet();
    for (int i = 0; i < COUNT; i++)
        MTEST_CALL(write(shared_file, &(int){i * THREADS + thread}, 1, MPI_INT, MPI_STATUS_IGNORE));
    meet();
    int numbers[THREADS * COUNT], own = 0;
    MTest_Poison(numbers, sizeof numbers);
    if (thread == 0)
        MTEST_CALL(
            MPI_File_read_at(shared_file, 0, numbers, THREADS * COUNT, MPI_INT, MPI_STATUS_IGNORE));
    for (int writer = 0; thread == 0 && writer < THREADS; writer++, own = 0) {
        for (int i = 0; i < THREADS * COUNT; i++)
            own += numbers[i] == own * THREADS + writer;
        MTEST_CHECK_INT(own, COUNT, concurrent_rule);
    }
}

static void append_by_individual_pointer(int thread)
{
    append(thread, MPI_File_write);
}

static void append_by_shared_pointer(int thread)
{
    append(thread, MPI_File_write_shared);
}

/* MPI-5.0 11.6.2 gives this example: a window and a file do not depend on their communicator. */
static void use_all_three(int thread)
{
    for (int round = 0; round < ROUNDS; round++) {
        int number = round;
        meet();
        if (thread == 0) {
            MTEST_CALL(MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
            MTEST_CHECK_INT(number, round * MTest_Size(), concurrent_rule);
        } else if (thread == 1) {
            MTEST_CALL(MPI_File_write_at_all(shared_file, MTest_Rank() * sizeof round, &round, 1,
                                             MPI_INT, MPI_STATUS_IGNORE));
            MTEST_CALL(MPI_File_read_at_all(shared_file, MTest_Rank() * sizeof round, &number, 1,
                                            MPI_INT, MPI_STATUS_IGNORE));
            MTEST_CHECK_INT(number, round, concurrent_rule);
        } else {
            MTEST_CALL(MPI_Win_fence(0, shared_win));
            MTEST_CALL(MPI_Get(&number, 1, MPI_INT, next_rank, 0, 1, MPI_INT, shared_win));
            MTEST_CALL(MPI_Win_fence(0, shared_win));
            MTEST_CHECK_INT(number, 0, concurrent_rule);
        }
    }
}

static void share_file(void (*work)(int thread), bool by_all_ranks)
{
    static int uses;
    Exposed *memory;
    shared_file = open_file(by_all_ranks ? MPI_COMM_WORLD : MPI_COMM_SELF, "shared",
                            stamp(by_all_ranks ? 0 : MTest_Rank(), 0, uses++));
    if (work == use_all_three)
        shared_win = make_window(MPI_COMM_WORLD, &memory);
    run_crew(work);
    if (work == use_all_three)
        MTEST_CALL(MPI_Win_free(&shared_win));
    MTEST_CALL(MPI_File_close(&shared_file));
}

int main(int argc, char **argv)
{
    static const CrewCase own[] = {{"a window for each thread", fence_own_window},
                                   {"a file for each thread", use_own_file}};
    static const CrewCase windows[] = {{"put, flush and get", put_and_get_back},
                                       {"fetching", draw_by_fetching},
                                       {"accumulating", draw_by_accumulating},
                                       {"locks on distinct targets", lock_own_targets}};
    static const struct {
        const char *name;
        void (*work)(int thread);
        bool by_all_ranks;
    } files[] = {{"explicit offsets", access_at_offsets, true},
                 {"nonblocking access", access_without_blocking, true},
                 {"the individual pointer", append_by_individual_pointer, false},
                 {"the shared pointer", append_by_shared_pointer, false},
                 {"beside its communicator and a window", use_all_three, true}};
    MTest_PrepareScratch();
    if (!start_at_level(&argc, &argv, MPI_THREAD_MULTIPLE) || !MTest_MakeScratch())
        return MTest_Done();
    RUN_CREW_CASES(own);
    for (size_t i = 0; i < MTEST_COUNT(windows); i++)
        if (MTest_Case("one window, %s", windows[i].name))
            share_window(windows[i].work);
    for (size_t i = 0; i < MTEST_COUNT(files); i++)
        if (MTest_Case("one file, %s", files[i].name))
            share_file(files[i].work, files[i].by_all_ranks);
    return MTest_Done();
}
