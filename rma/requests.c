/* Each of the wait and test calls completes RMA requests, also among requests of other kinds. A
 * completed request means that its result has arrived and its origin buffer is free. */
#include "exchange.h"

static const char rule[] = "MPI-5.0 12.3.5: completing a request completes its call at the origin";

typedef enum { WAIT, TEST, GET_STATUS, WAITANY, TESTANY, WAITSOME, TESTSOME, WAITALL, TESTALL } Way;
static const char *const way_names[] = {"wait",     "test",     "get_status", "waitany", "testany",
                                        "waitsome", "testsome", "waitall",    "testall"};

/* One call of its way. Returns how many requests it completed, and which. */
static int complete_some(Way way, int count, MPI_Request *requests, int *done, MPI_Status *statuses)
{
    int flag = 1, completed = 1, last = count - 1;
    while (last > 0 && requests[last] == MPI_REQUEST_NULL)
        last--;
    done[0] = last;
    switch (way) {
    case WAIT:
        MTEST_CALL(MPI_Wait(&requests[last], statuses));
        break;
    case TEST:
        MTEST_CALL(MPI_Test(&requests[last], &flag, statuses));
        break;
    case GET_STATUS:
        MTEST_CALL(MPI_Request_get_status(requests[last], &flag, statuses));
        break;
    case WAITANY:
        MTEST_CALL(MPI_Waitany(count, requests, done, statuses));
        break;
    case TESTANY:
        MTEST_CALL(MPI_Testany(count, requests, done, &flag, statuses));
        break;
    case WAITSOME:
    case TESTSOME:
        MTEST_CALL((way == WAITSOME ? MPI_Waitsome : MPI_Testsome)(count, requests, &completed,
                                                                   done, statuses));
        break;
    default:
        MTEST_CALL(way == WAITALL ? MPI_Waitall(count, requests, statuses)
                                  : MPI_Testall(count, requests, &flag, statuses));
        for (completed = 0; completed < count; completed++)
            done[completed] = completed;
    }
    return flag ? completed : 0;
}

/* The exchange's requests, then a receive, a send and a barrier. */
static void complete_mixed(Exchange *x, Way way)
{
    const Window *w = x->window;
    int own = x->transfer_count, count = own + 3, received = -1;
    int next = (w->rank + 1) % w->ranks, previous = (w->rank + w->ranks - 1) % w->ranks;
    MPI_Request *requests = MTest_Zeroed(count, sizeof *requests);
    MPI_Status *statuses = MTest_Zeroed(count, sizeof *statuses);
    int *done = MTest_Zeroed(count, sizeof *done), left = count;
    for (int i = 0; i < own; i++) {
        requests[i] = x->requests[i];
        x->requests[i] = MPI_REQUEST_NULL;
        left -= !MTEST_CHECK(requests[i] != MPI_REQUEST_NULL,
                             "MPI-5.0 12.3.5: the call allocates a request");
    }
    MTEST_CALL(MPI_Irecv(&received, 1, MPI_INT, previous, 0, w->comm, &requests[own]));
    MTEST_CALL(MPI_Isend(&w->rank, 1, MPI_INT, next, 0, w->comm, &requests[own + 1]));
    MTEST_CALL(MPI_Ibarrier(w->comm, &requests[own + 2]));

    while (left > 0) {
        int completed = complete_some(way, count, requests, done, statuses);
        if (!MTEST_CHECK_RANGE(completed, 0, count, rule))
            break;
        for (int i = 0; i < completed && MTEST_CHECK_RANGE(done[i], 0, count - 1, rule); i++) {
            if (done[i] < own)
                exchange_check_transfer(x, done[i]);
            if (way == GET_STATUS)
                MTEST_CALL(MPI_Wait(&requests[done[i]], MPI_STATUS_IGNORE));
            MTEST_CHECK(requests[done[i]] == MPI_REQUEST_NULL, rule);
        }
        left -= completed;
    }
    MTEST_CHECK_INT(received, previous, rule);
    free(requests);
    free(statuses);
    free(done);
}

static void check_way(WindowKind kind, Way way)
{
    const int counts[] = {5000, 2};
    Window w;
    Exchange x = {.calls = calls_with_requests(), .count = counts[0], .rule = rule};
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
        return;
    for (size_t i = 0; i < MTEST_COUNT(counts); i++) {
        x.count = counts[i];
        exchange_prepare(&x, &w);
        epoch_open(&w, i == 0 ? SYNC_LOCK_ALL : SYNC_LOCK_SHARED);
        exchange_issue(&x);
        complete_mixed(&x, way);
        epoch_close(&w);
        exchange_finish(&x);
    }
    window_free(&w);
}

/* No other call is there to push the request along, and it is too large to be sent at once. */
static void check_lone_request(WindowKind kind)
{
    Window w;
    Exchange x = {.calls = calls_with_requests(), .count = 20000, .pattern = pattern_ring};
    x.rule = rule;
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
        return;
    exchange_run_singly(&x, &w, SYNC_LOCK_ALL);
    window_free(&w);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++) {
        for (Way way = 0; way < MTEST_COUNT(way_names); way++)
            if (MTest_Case("%s, %s", window_kind_name(kind), way_names[way]))
                check_way(kind, way);
        if (MTest_Case("%s, lone request", window_kind_name(kind)))
            check_lone_request(kind);
    }
    return MTest_Done();
}
