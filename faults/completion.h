/* Routes the wait and test calls through one function of the batch that uses this. The batch must
 * not wrap MPI_Start, MPI_Startall or MPI_Request_free either. */
#ifndef COMPLETION_H
#define COMPLETION_H

#include "objects.h"

enum completion_call {
    WAIT_ONE = 1 << 0,
    TEST_ONE = 1 << 1,
    WAIT_ANY = 1 << 2,
    TEST_ANY = 1 << 3,
    WAIT_ALL = 1 << 4,
    TEST_ALL = 1 << 5,
    WAIT_SOME = 1 << 6,
    TEST_SOME = 1 << 7,
};

/* The arguments of a call. Those that it lacks are null. */
struct completion {
    enum completion_call call;
    int count;
    MPI_Request *requests;
    MPI_Status *statuses;
    bool has_statuses; /* false if the program ignores them */
    int *flag, *outcount, *indices;
};

/* The batch may define this. */
PRIVATE int on_completion(struct completion *completion);

/* Passes the call on. */
PRIVATE int complete(const struct completion *completion);

/* After the call: how many requests it reports, and where in the array the nth of them is. */
PRIVATE int completed(const struct completion *completion);
PRIVATE int place_of_completed(const struct completion *completion, int nth);

PRIVATE int null_requests(const struct completion *completion);

/* Follows a request. `finish` gets a null status if the program ignores it. */
struct watch {
    MPI_Request request;
    bool persistent, running;
    void (*start)(struct watch *watch);
    void (*finish)(struct watch *watch, MPI_Status *status);
    struct watch *next;
};
PRIVATE void watch_request(struct watch *watch);

#endif
