/* What the wait and test calls report, and what they do to their requests. */
#include "completion.h"

static void spoil_nothing_to_do(const struct completion *c, MPI_Status before)
{
    if (c->call == WAIT_ONE && c->has_statuses &&
        FAULT("null_wait_keeps_status", "MPI_Wait on a null request does not write the status"))
        *c->statuses = before;
    if (c->call == TEST_ONE && FAULT("null_test_false", "MPI_Test on a null request is false"))
        *c->flag = 0;
    if (c->call == WAIT_ANY &&
        FAULT("idle_waitany_0", "MPI_Waitany of null requests gives index 0"))
        *c->indices = 0;
    if (c->call == TEST_ANY && FAULT("idle_testany_false", "MPI_Testany of null requests is false"))
        *c->flag = 0;
    if (c->call == WAIT_SOME && FAULT("idle_waitsome_0", "MPI_Waitsome of null requests counts 0"))
        *c->outcount = 0;
    if (c->call == TEST_ALL && c->count == 0 &&
        FAULT("empty_testall_false", "MPI_Testall of no requests is false"))
        *c->flag = 0;
}

static void spoil_statuses(const struct completion *c, int first_null)
{
    int done = completed(c), cancelled = 0;
    MPI_Status *statuses = c->statuses;
    if (c->call == WAIT_ALL && first_null >= 0 &&
        FAULT("waitall_null_source_0", "MPI_Waitall gives a null request the source 0"))
        statuses[first_null].MPI_SOURCE = 0;
    if (c->call == WAIT_ALL && done > 16 &&
        FAULT("waitall_has_16_statuses", "MPI_Waitall repeats its statuses after the 16th"))
        for (int i = 16; i < done; i++)
            statuses[i] = statuses[i - 16];
    if (c->call == TEST_ALL && done > 1 &&
        FAULT("testall_repeats_status", "MPI_Testall gives its last request the first status"))
        statuses[done - 1] = statuses[0];
    if (c->call == TEST_SOME && done > 1 &&
        FAULT("testsome_repeats_tag", "MPI_Testsome gives its second status the tag of the first"))
        statuses[1].MPI_TAG = statuses[0].MPI_TAG;
    if (c->call == WAIT_SOME && done > 0 && c->indices[0] > 0 &&
        FAULT("waitsome_status_by_index", "MPI_Waitsome stores its first status at its index")) {
        statuses[c->indices[0]] = statuses[0];
        memset(statuses, 0, sizeof *statuses);
    }
    if (c->call == TEST_ANY && done > 0 &&
        FAULT("testany_counts_nothing", "the status of MPI_Testany has count 0"))
        PMPI_Status_set_elements(statuses, MPI_BYTE, 0);
    if (c->call == WAIT_ANY && done > 0)
        PMPI_Test_cancelled(statuses, &cancelled);
    if (cancelled && FAULT("waitany_hides_cancel", "MPI_Waitany does not mark a cancelled request"))
        PMPI_Status_set_cancelled(statuses, 0);
}

static void spoil_requests(const struct completion *c, int first_null, MPI_Request last)
{
    if (c->call == TEST_ANY && !*c->flag &&
        FAULT("false_testany_index_0", "MPI_Testany gives index 0 when it is false"))
        *c->indices = 0;
    if (c->call == TEST_SOME && *c->outcount == 0 &&
        FAULT("unready_testsome_undefined", "MPI_Testsome is undefined while nothing is ready"))
        *c->outcount = MPI_UNDEFINED;
    if (completed(c) == 0)
        return;
    int place = place_of_completed(c, completed(c) - 1);
    bool persistent = c->requests[place] != MPI_REQUEST_NULL;
    if (c->call == TEST_ALL && persistent &&
        FAULT("testall_frees_persistent", "MPI_Testall frees its last request, though persistent"))
        PMPI_Request_free(&c->requests[place]);
    if (c->call == WAIT_SOME && persistent &&
        FAULT("waitsome_frees_persistent", "MPI_Waitsome frees a persistent request"))
        PMPI_Request_free(&c->requests[place]);
    if (c->call == WAIT_ALL && !c->has_statuses && !persistent && last != MPI_REQUEST_NULL &&
        FAULT("waitall_keeps_last", "without statuses, MPI_Waitall keeps its last handle"))
        c->requests[place] = last;
    if (c->call == WAIT_ANY && first_null >= 0 && first_null < place &&
        FAULT("waitany_skips_null", "the index of MPI_Waitany leaves out a null request"))
        --*c->indices;
    if (c->call == TEST_SOME && completed(c) > 2 &&
        FAULT("testsome_counts_two", "MPI_Testsome completes all that it can, but reports two"))
        *c->outcount = 2;
}

/* Completes those requests that are ready, though some are not. */
static void test_one_by_one(const struct completion *c)
{
    for (int i = 0; i < c->count; i++)
        PMPI_Test(&c->requests[i], &(int){0}, MPI_STATUS_IGNORE);
}

int on_completion(struct completion *c)
{
    int first_null = -1;
    for (int i = c->count - 1; i >= 0; i--)
        if (c->requests[i] == MPI_REQUEST_NULL)
            first_null = i;
    bool idle = null_requests(c) == c->count;
    MPI_Request last = c->count > 0 ? c->requests[c->count - 1] : MPI_REQUEST_NULL;
    MPI_Status before = c->call == WAIT_ONE && c->has_statuses ? *c->statuses : (MPI_Status){0};
    int error = complete(c);
    if (error != MPI_SUCCESS)
        return error;
    if (idle) {
        spoil_nothing_to_do(c, before);
        return error;
    }
    if (c->call == TEST_ALL && !*c->flag && c->count > 1 &&
        FAULT("false_testall_completes_some", "MPI_Testall frees ready requests when it is false"))
        test_one_by_one(c);
    if (c->has_statuses)
        spoil_statuses(c, first_null);
    spoil_requests(c, first_null, last);
    return error;
}
