/* The nonblocking half of mpicolltest.h. */
#include "mpicolltest.h"

static _Thread_local MPI_Request request;

MPI_Request *mtest_coll_request(void)
{
    return &request;
}

int mtest_coll_wait(int start_code)
{
    /* An error handler that runs within the wait may start another collective. */
    MPI_Request started = request;
    return start_code == MPI_SUCCESS ? MPI_Wait(&started, MPI_STATUS_IGNORE) : start_code;
}
