/* Accesses that meet: consistency, atomicity, the shared pointer, and the progress of requests. */
#include "calls.h"
#include "views.h"

enum { BLOCK = 64 };

static File open_new(MPI_Offset size)
{
    File file = old_file(MPI_COMM_WORLD, size);
    open_file(&file, MPI_MODE_RDWR, NULL);
    return file;
}

static void discard(File *file)
{
    close_file(file);
    remove_file(file);
}

static void write_block(const File *file, MPI_Offset offset, int round)
{
    char data[BLOCK];
    MTest_Fill(data, BLOCK, MTest_Rank(), round);
    MTEST_CALL(MPI_File_write_at(file->handle, offset, data, BLOCK, MPI_BYTE, MPI_STATUS_IGNORE));
}

typedef enum { ATOMIC_MODE, SYNC, SYNC_OF_TWO_OPENS, WAYS } Way;

/* Each rank reads its neighbour's block before it changes too, so that a stale cache shows. */
static void check_visible(Way way)
{
    static const char rule[] = "MPI-5.0 14.6.1: atomic mode or sync-barrier-sync shows a write";
    File file = old_file(MPI_COMM_WORLD, 0);
    const int next = (file.rank + 1) % file.ranks;
    File opened = file;
    opened.comm = way == SYNC_OF_TWO_OPENS ? MPI_COMM_SELF : MPI_COMM_WORLD;
    open_file(&opened, MPI_MODE_RDWR, NULL);
    file.handle = opened.handle;
    if (way == ATOMIC_MODE)
        MTEST_CALL(MPI_File_set_atomicity(file.handle, 1));
    for (int round = 0; round < 2; round++) {
        /* Separate opens may not write at the same time. */
        for (int turn = 0; turn < (way == SYNC_OF_TWO_OPENS ? file.ranks : 1); turn++) {
            if (way != SYNC_OF_TWO_OPENS || turn == file.rank)
                write_block(&file, BLOCK * (MPI_Offset)file.rank, round);
            way == ATOMIC_MODE ? MTEST_CALL(MPI_Barrier(file.comm)) : make_consistent(&file);
        }
        char data[BLOCK] = "";
        MTEST_CALL(MPI_File_read_at(file.handle, BLOCK * (MPI_Offset)next, data, BLOCK, MPI_BYTE,
                                    MPI_STATUS_IGNORE));
        MTEST_CHECK_FILLED(data, BLOCK, next, round, rule);
        MTEST_CHECK_INT(get_size(&file), BLOCK * (MPI_Offset)file.ranks, rule);
        way == ATOMIC_MODE ? MTEST_CALL(MPI_Barrier(file.comm)) : make_consistent(&file);
    }
    discard(&file);
}

static void check_atomicity_flag(void)
{
    static const int flags[] = {1, 1, 0, 7, 0};
    File file = open_new(0), other = open_new(0);
    for (size_t i = 0; i < MTEST_COUNT(flags); i++) {
        static const char rule[] = "MPI-5.0 14.6.1: each open file has the mode last set for it";
        int flag = !flags[i], other_flag = 1;
        MTEST_CALL(MPI_File_set_atomicity(file.handle, flags[i]));
        MTEST_CALL(MPI_File_set_view(file.handle, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
        MTEST_CALL(MPI_File_get_atomicity(file.handle, &flag));
        MTEST_CALL(MPI_File_get_atomicity(other.handle, &other_flag));
        MTEST_CHECK_INT(flag != 0, flags[i] != 0, rule);
        MTEST_CHECK_INT(other_flag, 0, rule);
    }
    discard(&file);
    discard(&other);
}

/* All ranks write the same etypes with a value of their own, and read them back. */
static void check_atomic_accesses(int family)
{
    enum { ETYPES = 1500, ROUNDS = 8 };
    static int data[ETYPES];
    Call calls[FAMILY_SIZE];
    if (family_calls(family, calls) == 0)
        return;
    File file = open_new(3 * (MPI_Offset)sizeof data);
    View view = make_view(0, named(MPI_INT), resized(0, 3 * sizeof(int), named(MPI_INT)));
    set_view(&file, &view, "native");
    MTEST_CALL(MPI_File_set_atomicity(file.handle, 1));
    for (int round = 0; round < 2 * ROUNDS; round++) {
        Access access = {calls[0], file.handle, 0, data, ETYPES, .type = MPI_INT};
        access.call.writes = round % 2 == 0;
        for (int i = 0; i < ETYPES; i++)
            data[i] = access.call.writes ? round * file.ranks + file.rank : -i;
        run_access(&access);
        for (int i = 1; i < ETYPES; i++)
            if (!MTEST_CHECK_INT(data[i], data[0], "MPI-5.0 14.6.1: each access appears atomic"))
                break;
    }
    discard(&file);
    free_view(&view);
}

/* The ranks race for the shared pointer. Every record must be accessed once, and whole. */
static void check_shared_race(Synchronism synchronism)
{
    static const char rule[] = "MPI-5.0 14.4.4: shared accesses behave as if they were serialized";
    enum { RECORDS = 40, WORDS = 5 };
    File file = open_new(0);
    const int all = RECORDS * file.ranks;
    int *seen = MTest_Zeroed((size_t)all, sizeof *seen);
    for (int writes = 1; writes >= 0; writes--) {
        MTEST_CALL(MPI_File_set_view(file.handle, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
        for (int i = 0; i < RECORDS; i++) {
            int words[WORDS];
            for (int j = 0; j < WORDS; j++)
                words[j] = writes ? file.rank * RECORDS + i : -1;
            Access access = {{SHARED, synchronism, false, writes, false},
                             file.handle,
                             .buffer = words,
                             .count = WORDS,
                             .type = MPI_INT};
            run_access(&access);
            if (!writes && MTEST_CHECK_RANGE(words[0], 0, all - 1, rule) &&
                MTEST_CHECK_INT(words[WORDS - 1], words[0], rule))
                seen[words[0]]++;
        }
        make_consistent(&file);
        MTEST_CHECK_INT(get_position_shared(&file), WORDS * (MPI_Offset)all, rule);
        MTEST_CALL(MPI_Barrier(file.comm));
    }
    MTEST_CALL(MPI_Allreduce(MPI_IN_PLACE, seen, all, MPI_INT, MPI_SUM, file.comm));
    for (int i = 0; i < all && MTEST_CHECK_INT(seen[i], 1, rule);)
        i++;
    free(seen);
    discard(&file);
}

/* One file is open several times over: twice by all ranks, or twice by each. */
static void check_pointer_of_each_open(MPI_Comm comm)
{
    static const char rule[] = "MPI-5.0 14.4.4: each collective open has its own shared pointer";
    const File file = old_file(MPI_COMM_WORLD, 1000);
    File opens[2] = {file, file};
    const int own = comm == MPI_COMM_SELF ? file.rank : 0;
    for (int i = 0; i < 2; i++) {
        opens[i].comm = comm;
        open_file(&opens[i], MPI_MODE_RDONLY, NULL);
        MTEST_CALL(MPI_File_seek_shared(opens[i].handle, 1 + i + 2 * own, MPI_SEEK_SET));
    }
    MTEST_CALL(MPI_Barrier(file.comm));
    for (int i = 0; i < 2; i++) {
        MTEST_CHECK_INT(get_position_shared(&opens[i]), 1 + i + 2 * own, rule);
        close_file(&opens[i]);
    }
    remove_file(&file);
}

enum { REQUESTS = 3 };
enum { TEST, WAITALL, TESTALL, WAITANY, TESTANY, WAITSOME, TESTSOME, GET_STATUS };
static const char *const completions[] = {"MPI_Test",     "MPI_Waitall",           "MPI_Testall",
                                          "MPI_Waitany",  "MPI_Testany",           "MPI_Waitsome",
                                          "MPI_Testsome", "MPI_Request_get_status"};

/* One call of the given kind. Stores each status at the index of its request. */
static void complete_some(size_t kind, MPI_Request *requests, MPI_Status *statuses)
{
    MPI_Status some[REQUESTS];
    int indices[REQUESTS] = {0}, done = 1;
    while (requests[indices[0]] == MPI_REQUEST_NULL)
        indices[0]++;
    MPI_Request *first = &requests[indices[0]];
    MTest_Poison(some, sizeof some);
    switch (kind) {
    case TEST:
        MTEST_CALL(MPI_Test(first, &done, some));
        break;
    case WAITALL:
        MTEST_CALL(MPI_Waitall(REQUESTS, requests, statuses));
        return;
    case TESTALL:
        MTEST_CALL(MPI_Testall(REQUESTS, requests, &done, statuses));
        return;
    case WAITANY:
        MTEST_CALL(MPI_Waitany(REQUESTS, requests, indices, some));
        break;
    case TESTANY:
        MTEST_CALL(MPI_Testany(REQUESTS, requests, indices, &done, some));
        break;
    case WAITSOME:
        MTEST_CALL(MPI_Waitsome(REQUESTS, requests, &done, indices, some));
        break;
    case TESTSOME:
        MTEST_CALL(MPI_Testsome(REQUESTS, requests, &done, indices, some));
        break;
    default:
        MTEST_CALL(MPI_Request_get_status(*first, &done, some));
        if (done)
            MTEST_CALL(MPI_Wait(first, MPI_STATUS_IGNORE));
    }
    for (int i = 0; i < done; i++)
        statuses[indices[i]] = some[i];
}

/* A read, a write and a message complete together. */
static void check_completion(size_t kind, bool collective)
{
    static const char rule[] = "MPI-5.0 14.4.1: any variant of wait or test completes an access";
    File file = open_new(2 * (MPI_Offset)BLOCK * MTest_Size());
    const MPI_Offset offset = 2 * (MPI_Offset)BLOCK * file.rank;
    unsigned char data[REQUESTS][BLOCK] = {{0}}, stored[2][BLOCK];
    MPI_Request requests[REQUESTS];
    MPI_Status statuses[REQUESTS];
    MTest_Fill(data[1], BLOCK, file.rank, 0);
    MTest_Poison(statuses, sizeof statuses);
    for (int i = 0; i < 2; i++) {
        Access access = {{EXPLICIT, NONBLOCKING, collective, i, false},
                         file.handle,
                         offset + (MPI_Offset)i * BLOCK,
                         data[i],
                         BLOCK - i,
                         .type = MPI_BYTE};
        start_access(&access);
        requests[i] = access.request;
    }
    MTEST_CALL(MPI_Irecv(data[2], BLOCK, MPI_BYTE, 0, 0, MPI_COMM_SELF, &requests[2]));
    MTEST_CALL(MPI_Send(data[1], BLOCK - 2, MPI_BYTE, 0, 0, MPI_COMM_SELF));
    while (requests[0] != MPI_REQUEST_NULL || requests[1] != MPI_REQUEST_NULL ||
           requests[2] != MPI_REQUEST_NULL)
        complete_some(kind, requests, statuses);
    for (int i = 0; i < REQUESTS; i++) {
        int count = -1;
        MTEST_CALL(MPI_Get_count(&statuses[i], MPI_BYTE, &count));
        MTEST_CHECK_INT(count, BLOCK - i, rule);
    }
    close_file(&file);
    load_bytes(&file, offset, stored, sizeof stored);
    MTEST_CHECK_BYTES(data, stored, 2 * BLOCK - 1, rule);
    remove_file(&file);
}

typedef enum { LATE_START, BLOCKED_PEER } Meeting;

/* Rank 0 and the last rank exchange a message across a nonblocking collective access. */
static void check_progress(Meeting meeting, bool writes)
{
    File file = open_new(BLOCK * (MPI_Offset)MTest_Size());
    const int last = file.ranks - 1;
    unsigned char data[BLOCK], stored[BLOCK * 32];
    View view = make_view(file.rank, named(MPI_BYTE), resized(0, file.ranks, named(MPI_BYTE)));
    Access access = {{EXPLICIT, NONBLOCKING, true, writes, false},
                     file.handle,
                     0,
                     data,
                     BLOCK,
                     .type = MPI_BYTE};
    set_view(&file, &view, "native");
    MTest_Fill(data, BLOCK, file.rank, 0);
    if (meeting == LATE_START && file.rank == last)
        MTEST_CALL(MPI_Recv(NULL, 0, MPI_INT, 0, 0, file.comm, MPI_STATUS_IGNORE));
    start_access(&access);
    if (meeting == LATE_START && file.rank == 0)
        MTEST_CALL(MPI_Send(NULL, 0, MPI_INT, last, 0, file.comm));
    if (meeting == BLOCKED_PEER && file.rank == 0)
        MTEST_CALL(MPI_Recv(NULL, 0, MPI_INT, last, 0, file.comm, MPI_STATUS_IGNORE));
    finish_access(&access);
    if (meeting == BLOCKED_PEER && file.rank == last)
        MTEST_CALL(MPI_Send(NULL, 0, MPI_INT, 0, 0, file.comm));
    close_file(&file);
    load_bytes(&file, 0, stored, (size_t)BLOCK * (size_t)file.ranks);
    for (int i = 0; i < BLOCK; i++)
        if (!MTEST_CHECK_INT(
                data[i], stored[byte_position(&view, i, 0)],
                "MPI-5.0 14.6.5: nonblocking collective calls are local, and progress"))
            break;
    remove_file(&file);
    free_view(&view);
}

int main(int argc, char **argv)
{
    static const char *const ways[WAYS] = {"atomic mode", "sync", "sync of separate opens"};
    static const Call nonblocking_collective = {EXPLICIT, NONBLOCKING, .collective = true};
    if (!start_io(&argc, &argv))
        return MTest_Done();
    for (Way way = 0; way < WAYS; way++)
        if (MTest_Case("visible by %s", ways[way]))
            check_visible(way);
    if (MTest_Case("atomicity flag"))
        check_atomicity_flag();
    for (int family = 1; family < 8; family += 2)
        if (MTest_Case("atomic accesses: %s", family_name(family)))
            check_atomic_accesses(family);
    for (Synchronism how = BLOCKING; how <= NONBLOCKING; how++)
        if (MTest_Case("race for the shared pointer%s", how == BLOCKING ? "" : ", nonblocking"))
            check_shared_race(how);
    for (int alone = 0; alone < 2; alone++)
        if (MTest_Case("a pointer for each open by %s", alone ? "one rank" : "all ranks"))
            check_pointer_of_each_open(alone ? MPI_COMM_SELF : MPI_COMM_WORLD);
    for (size_t kind = 0; kind < MTEST_COUNT(completions); kind++)
        if (MTest_Case("completed by %s", completions[kind]) &&
            (kind != GET_STATUS || MTest_Needs("progress in MPI_Request_get_status", 4, 1)))
            for (int collective = 0; collective <= has_call(nonblocking_collective); collective++)
                check_completion(kind, collective);
    for (Meeting meeting = LATE_START; meeting <= BLOCKED_PEER && MTest_Size() > 1; meeting++)
        if (MTest_Case("%s",
                       meeting == LATE_START ? "starting is local" : "progress in a receive") &&
            need_call(nonblocking_collective))
            for (int writes = 0; writes < 2; writes++)
                check_progress(meeting, writes);
    return MTest_Done();
}
