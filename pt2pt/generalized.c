/* Generalized requests: when each callback runs, what it is given, and what becomes of its result.
 * completion.c mixes them with other requests. */
#include "completers.h"

enum { SOURCE = 3, ELEMENTS = 21, SEVERAL = 4 };

static const char early_rule[] = "MPI-5.0 13.2: nothing completes before MPI_Grequest_complete";
static const char query_rule[] = "MPI-5.0 13.2: the status is what the query callback makes it";
static const char free_rule[] =
    "MPI-5.0 13.2: the free callback runs once, when the request is both complete and released";
static const char cancel_rule[] =
    "MPI-5.0 13.2: MPI_Cancel runs the cancel callback, and says whether the request is complete";
static const char error_rule[] = "MPI-5.0 13.2: the call returns the error code of its callback";

typedef struct {
    /* A copy, which outlives MPI_Request_free. */
    MPI_Request handle;
    int tag, queries, frees, cancels;
    int query_code, free_code, cancel_code;
    bool told_complete, cancelled, completes_on_cancel;
} Job;

static int query(void *state, MPI_Status *status)
{
    Job *job = state;
    job->queries++;
    MTEST_CHECK_INT(job->frees, 0, "MPI-5.0 13.2: the free callback follows the query callback");
    if (!MTEST_CHECK(status != NULL && status != MPI_STATUS_IGNORE,
                     "MPI-5.0 13.2: the query callback always gets a valid status"))
        return job->query_code;
    status->MPI_SOURCE = SOURCE;
    status->MPI_TAG = job->tag;
    MTEST_CALL(MPI_Status_set_elements(status, MPI_INT, ELEMENTS + job->tag));
    MTEST_CALL(MPI_Status_set_cancelled(status, job->cancelled));
    return job->query_code;
}

static int release(void *state)
{
    Job *job = state;
    job->frees++;
    return job->free_code;
}

static int cancel(void *state, int complete)
{
    Job *job = state;
    job->cancels++;
    job->told_complete = complete;
    job->cancelled = !complete;
    if (job->completes_on_cancel)
        MTEST_CALL(MPI_Grequest_complete(job->handle));
    return job->cancel_code;
}

static MPI_Request start(Job *job)
{
    job->handle = MPI_REQUEST_NULL;
    MTEST_CALL(MPI_Grequest_start(query, release, cancel, job, &job->handle));
    MTEST_CHECK(job->handle != MPI_REQUEST_NULL, "MPI-5.0 13.2: the call returns a new request");
    return job->handle;
}

static void check_job_status(const Job *job, const MPI_Status *status)
{
    MTEST_CHECK_INT(was_cancelled(status), job->cancelled, query_rule);
    if (!job->cancelled)
        check_status(status, SOURCE, job->tag, MPI_INT, ELEMENTS + job->tag, query_rule);
}

static void check_life(const Completer *completer, bool ignores_status)
{
    Job job = {.tag = 17};
    MPI_Request request = start(&job);
    Report report;
    if (completer->manner != WAITS)
        check_pending(completer, &request, early_rule);
    MTEST_CHECK_INT(job.queries, 0, early_rule);
    MTEST_CALL(MPI_Grequest_complete(request));
    MTEST_CHECK_INT(job.frees, 0, free_rule);

    /* Each look asks afresh. */
    for (int round = 0; round < (completer->manner == LOOKS ? 3 : 1); round++) {
        job.tag++;
        job.queries = 0;
        do
            MTEST_CALL(ask(completer, 1, &request, ignores_status, &report));
        while (report.count == 0);
        MTEST_CHECK_INT(report.count, 1, completer->rule);
        MTEST_CHECK(job.queries > 0, "MPI-5.0 13.2: the call runs the query callback");
        MTEST_CHECK_INT(job.frees, completer->manner != LOOKS, free_rule);
        if (!ignores_status)
            check_job_status(&job, report.statuses);
    }
    if (completer->manner == LOOKS)
        end(NONBLOCKING, &request, MPI_STATUS_IGNORE);
    MTEST_CHECK(request == MPI_REQUEST_NULL, completer->rule);
    MTEST_CHECK_INT(job.frees, 1, free_rule);
    MTEST_CHECK_INT(job.cancels, 0, cancel_rule);
}

/* They are completed in reverse, and each callback must get its own request's state. */
static void check_many(const Completer *completer)
{
    enum { JOBS = 70 };
    static Job jobs[JOBS];
    MPI_Request requests[JOBS];
    Report report;
    for (int i = 0; i < JOBS; i++) {
        jobs[i] = (Job){.tag = i};
        requests[i] = start(&jobs[i]);
    }
    for (int i = JOBS - 1; i > 0; i--)
        MTEST_CALL(MPI_Grequest_complete(requests[i]));
    if (completer->reach == ALL && completer->manner == TESTS) {
        MTEST_CALL(ask(completer, JOBS, requests, false, &report));
        MTEST_CHECK_INT(report.count, 0, early_rule);
        MTEST_CHECK_INT(jobs[1].frees + jobs[JOBS - 1].frees, 0, free_rule);
    }
    MTEST_CALL(MPI_Grequest_complete(requests[0]));
    for (int done = 0; done < JOBS; done += report.count) {
        MTEST_CALL(ask(completer, JOBS, requests, false, &report));
        if (!MTEST_CHECK(report.count != MPI_UNDEFINED, completer->rule))
            break;
        for (int i = 0; i < report.count; i++)
            check_job_status(&jobs[report.indices[i]], &report.statuses[i]);
    }
    for (int i = 0; i < JOBS; i++)
        MTEST_CHECK_INT(jobs[i].frees, 1, free_rule);
}

static int stateless_calls;

static int free_stateless(void *state)
{
    MTEST_CHECK_PTR(state, NULL, "MPI-5.0 13.2: each callback gets the state of its request");
    stateless_calls++;
    return MPI_SUCCESS;
}

static int query_stateless(void *state, MPI_Status *status)
{
    status->MPI_SOURCE = status->MPI_TAG = MPI_UNDEFINED;
    MTEST_CALL(MPI_Status_set_elements(status, MPI_BYTE, 0));
    MTEST_CALL(MPI_Status_set_cancelled(status, 0));
    return free_stateless(state);
}

static int cancel_stateless(void *state, int complete)
{
    (void)complete;
    return free_stateless(state);
}

/* A request with other callbacks and no state lives between two usual ones. */
static void check_own_callbacks(void)
{
    static const char rule[] = "MPI-5.0 13.2: a request runs the callbacks that it was given";
    Job jobs[] = {{.tag = 1}, {.tag = 2}};
    MPI_Request requests[3];
    MPI_Status status;
    requests[0] = start(&jobs[0]);
    MTEST_CALL(
        MPI_Grequest_start(query_stateless, free_stateless, cancel_stateless, NULL, &requests[1]));
    requests[2] = start(&jobs[1]);
    for (int i = 0; i < 3; i++) {
        stateless_calls = 0;
        MTEST_CALL(MPI_Grequest_complete(requests[i]));
        MTEST_CALL(MPI_Cancel(&requests[i]));
        end(NONBLOCKING, &requests[i], &status);
        if (i == 1) {
            MTEST_CHECK(stateless_calls >= 3, rule);
            check_status(&status, MPI_UNDEFINED, MPI_UNDEFINED, MPI_BYTE, 0, query_rule);
        } else {
            MTEST_CHECK_INT(stateless_calls, 0, rule);
            MTEST_CHECK_INT(jobs[i / 2].cancels, 1, cancel_rule);
            MTEST_CHECK_INT(jobs[i / 2].frees, 1, free_rule);
            check_job_status(&jobs[i / 2], &status);
        }
    }
}

static void check_freeing(bool frees_first)
{
    Job job = {0};
    MPI_Request request = start(&job);
    for (int step = 0; step < 2; step++) {
        if (step != frees_first)
            free_request(&request);
        else
            MTEST_CALL(MPI_Grequest_complete(job.handle));
        MTEST_CHECK_INT(job.frees, step, free_rule);
    }
    MTEST_CHECK_INT(job.cancels, 0, cancel_rule);
}

typedef enum { BEFORE, AFTER, WITHIN } Moment;

static void check_cancel(Moment cancels)
{
    for (int turn = 0; turn < COMPLETERS_HERE; turn++) {
        Job job = {.completes_on_cancel = cancels == WITHIN};
        MPI_Request request = start(&job);
        MPI_Status status;
        MTest_Detail("%s", completers[turn].name);
        if (cancels == AFTER)
            MTEST_CALL(MPI_Grequest_complete(request));
        MTEST_CALL(MPI_Cancel(&request));
        MTEST_CHECK_INT(job.cancels, 1, cancel_rule);
        MTEST_CHECK_INT(job.told_complete, cancels == AFTER, cancel_rule);
        MTEST_CHECK_INT(job.frees, 0, free_rule);
        if (cancels == BEFORE) {
            check_pending(any_tester(turn), &request, early_rule);
            MTEST_CALL(MPI_Grequest_complete(request));
        }
        complete(&completers[turn], NONBLOCKING, &request, &status);
        check_job_status(&job, &status);
        MTEST_CHECK_INT(job.frees, 1, free_rule);
    }
}

static int class_of(int code)
{
    int class = code;
    if (code != MPI_SUCCESS)
        MTEST_CALL(MPI_Error_class(code, &class));
    return class;
}

/* The text asks for the callback's own code, but no known library keeps even its class. */
static void check_code_in_status(const MPI_Status *status)
{
    static const char rule[] = "MPI-5.0 13.2: each status holds the code of its free callback";
    const int code = status->MPI_ERROR;
    if (MTEST_CHECK(code != MPI_SUCCESS && code != poisoned_int(), rule) &&
        class_of(code) != MPI_ERR_IO)
        MTEST_ADVISE(rule, "expected class MPI_ERR_IO, got class %d", class_of(code));
}

/* Where both callbacks run, the code is that of the later one. */
static void check_error(const Completer *completer)
{
    const bool looks = completer->manner == LOOKS;
    Job job = {.query_code = looks ? MPI_ERR_IO : MPI_SUCCESS,
               .free_code = looks ? MPI_SUCCESS : MPI_ERR_IO};
    MPI_Request request = start(&job);
    Report report;
    int code;
    MTEST_CALL(MPI_Grequest_complete(request));
    do
        code = ask(completer, 1, &request, false, &report);
    while (code == MPI_SUCCESS && report.count == 0);
    if (completer->reach < ALL)
        MTEST_CHECK_INT(class_of(code), MPI_ERR_IO, error_rule);
    else if (MTEST_CHECK_INT(class_of(code), MPI_ERR_IN_STATUS, error_rule))
        check_code_in_status(report.statuses);
    job.query_code = job.free_code = MPI_SUCCESS;
    if (looks)
        free_request(&request);
}

/* One request of the list fails. The others are reported as done, or left for later. */
static void fail_one_of_several(const Completer *completer, int culprit, bool ignores_statuses)
{
    static const char rule[] = "MPI-5.0 3.7.5: with MPI_ERR_IN_STATUS, each status has its code";
    Job jobs[SEVERAL] = {0};
    MPI_Request requests[SEVERAL];
    Report report;
    int code;
    MTest_Detail("request %d fails%s", culprit, ignores_statuses ? ", statuses ignored" : "");
    jobs[culprit].free_code = MPI_ERR_IO;
    for (int i = 0; i < SEVERAL; i++)
        MTEST_CALL(MPI_Grequest_complete(requests[i] = start(&jobs[i])));
    do
        code = ask(completer, SEVERAL, requests, ignores_statuses, &report);
    while (code == MPI_SUCCESS && !jobs[culprit].frees && report.count != MPI_UNDEFINED);
    if (MTEST_CHECK_INT(class_of(code), MPI_ERR_IN_STATUS, error_rule) && !ignores_statuses)
        for (int i = 0; i < report.count; i++) {
            const int index = report.indices[i], error = report.statuses[i].MPI_ERROR;
            if (index == culprit)
                MTEST_CHECK(error != MPI_SUCCESS && error != poisoned_int(), rule);
            else if (MTEST_CHECK(error != poisoned_int(), rule))
                MTEST_CHECK_INT(class_of(error), jobs[index].frees ? MPI_SUCCESS : MPI_ERR_PENDING,
                                rule);
        }
    for (int i = 0; i < SEVERAL; i++)
        if (!jobs[i].frees) {
            jobs[i].free_code = MPI_SUCCESS;
            end(NONBLOCKING, &requests[i], MPI_STATUS_IGNORE);
        }
}

static void check_cancel_error(void)
{
    Job job = {.cancel_code = MPI_ERR_IO};
    MPI_Request request = start(&job);
    MTEST_CHECK_INT(class_of(MPI_Cancel(&request)), MPI_ERR_IO, error_rule);
    MTEST_CALL(MPI_Grequest_complete(request));
    end(NONBLOCKING, &request, MPI_STATUS_IGNORE);
}

static void check_free_error(void)
{
    Job job = {.free_code = MPI_ERR_IO};
    MPI_Request request = start(&job);
    MTEST_CALL(MPI_Grequest_complete(request));
    MTEST_CHECK_INT(class_of(MPI_Request_free(&request)), MPI_ERR_IO, error_rule);
}

int main(int argc, char **argv)
{
    static const char *const moments[] = {"before completion", "after completion",
                                          "and completed by the callback"};
    fixture_init(&argc, &argv);
    /* Since MPI 4.0, this one gets the errors that belong to no communicator. */
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));
    for (const Completer *call = completers; call < completers + COMPLETERS; call++) {
        const bool looks = call->manner == LOOKS;
        if (MTest_Case("%s", call->name) && need_completer(call))
            check_life(call, false);
        if (MTest_Case("%s, status ignored", call->name) && need_completer(call))
            check_life(call, true);
        if (call->reach != ONE && !looks && MTest_Case("%s, many requests", call->name))
            check_many(call);
        if ((call->reach == ONE || !looks) &&
            MTest_Case("error of the %s callback in %s", looks ? "query" : "free", call->name))
            check_error(call);
        if (call->reach >= ALL && !looks &&
            MTest_Case("error of one free callback of several in %s", call->name))
            for (int turn = 0; turn < 2 * SEVERAL; turn++)
                fail_one_of_several(call, turn / 2, turn % 2);
    }
    if (MTest_Case("callbacks of its own"))
        check_own_callbacks();
    if (MTest_Case("freed after completion"))
        check_freeing(false);
    if (MTest_Case("freed before completion"))
        check_freeing(true);
    for (Moment moment = BEFORE; moment <= WITHIN; moment++)
        if (MTest_Case("cancelled %s", moments[moment]))
            check_cancel(moment);
    if (MTest_Case("error of the cancel callback"))
        check_cancel_error();
    if (MTest_Case("error of the free callback in MPI_Request_free"))
        check_free_error();
    return fixture_done();
}
