/* The calls that wait for, test or look at requests. */
#include "completers.h"

enum { WAITERS = 4 };

const Completer completers[COMPLETERS] = {
    {"MPI_Wait", WAITS, ONE, "MPI-5.0 3.7.3: MPI_Wait completes the request"},
    {"MPI_Waitany", WAITS, ANY, "MPI-5.0 3.7.5: MPI_Waitany completes one active request"},
    {"MPI_Waitall", WAITS, ALL, "MPI-5.0 3.7.5: MPI_Waitall completes all active requests"},
    {"MPI_Waitsome", WAITS, SOME,
     "MPI-5.0 3.7.5: MPI_Waitsome completes at least one active request"},
    {"MPI_Test", TESTS, ONE, "MPI-5.0 3.7.3: MPI_Test completes the request if it is done"},
    {"MPI_Testany", TESTS, ANY, "MPI-5.0 3.7.5: MPI_Testany completes one active request or none"},
    {"MPI_Testall", TESTS, ALL, "MPI-5.0 3.7.5: MPI_Testall completes all active requests or none"},
    {"MPI_Testsome", TESTS, SOME,
     "MPI-5.0 3.7.5: MPI_Testsome completes the requests that are done"},
    {"MPI_Request_get_status", LOOKS, ONE, "MPI-5.0 3.7.6: the request is tested, and kept"},
    {"MPI_Request_get_status_any", LOOKS, ANY, "MPI-5.0 3.7.6: one request is reported, and kept"},
    {"MPI_Request_get_status_all", LOOKS, ALL,
     "MPI-5.0 3.7.6: all requests are reported, and kept"},
    {"MPI_Request_get_status_some", LOOKS, SOME,
     "MPI-5.0 3.7.6: the requests that are done are reported, and kept"},
};

bool need_completer(const Completer *completer)
{
    if (completer - completers < COMPLETERS_HERE)
        return true;
    MTest_Missing(completer->name, 4, 1);
    return false;
}

const Completer *any_completer(int turn)
{
    return &completers[turn % COMPLETERS_HERE];
}

const Completer *any_tester(int turn)
{
    return &completers[WAITERS + turn % (COMPLETERS_HERE - WAITERS)];
}

#ifdef HAVE_MPI_REQUEST_GET_STATUS_ALL
#define IF_PRESENT(call) (call)
#else
#define IF_PRESENT(call) MPI_ERR_OTHER
#endif

/* `number` is the index or the outcount. */
static int call(const Completer *completer, int count, MPI_Request *requests, int *flag,
                int *number, int *indices, MPI_Status *out)
{
    const bool waits = completer->manner == WAITS, tests = completer->manner == TESTS;
    switch (completer->reach) {
    case ONE:
        return waits   ? MPI_Wait(requests, out)
               : tests ? MPI_Test(requests, flag, out)
                       : MPI_Request_get_status(*requests, flag, out);
    case ANY:
        return waits   ? MPI_Waitany(count, requests, number, out)
               : tests ? MPI_Testany(count, requests, number, flag, out)
                       : IF_PRESENT(MPI_Request_get_status_any(count, requests, number, flag, out));
    case ALL:
        return waits   ? MPI_Waitall(count, requests, out)
               : tests ? MPI_Testall(count, requests, flag, out)
                       : IF_PRESENT(MPI_Request_get_status_all(count, requests, flag, out));
    default:
        return waits ? MPI_Waitsome(count, requests, number, indices, out)
               : tests
                   ? MPI_Testsome(count, requests, number, indices, out)
                   : IF_PRESENT(MPI_Request_get_status_some(count, requests, number, indices, out));
    }
}

static bool has_sound_indices(const Report *report, int count, const char *rule)
{
    bool seen[MAX_REQUESTS] = {false};
    if (!MTEST_CHECK_RANGE(report->count, 0, count, rule))
        return false;
    for (int i = 0; i < report->count; i++) {
        int index = report->indices[i];
        if (!MTEST_CHECK_RANGE(index, 0, count - 1, rule) || !MTEST_CHECK(!seen[index], rule))
            return false;
        seen[index] = true;
    }
    return true;
}

int ask(const Completer *completer, int count, MPI_Request *requests, bool ignores_statuses,
        Report *report)
{
    static const char bounds_rule[] = "MPI-5.0 3.7.5: the arrays have one entry for each request";
    const char *rule = completer->rule;
    const int slots = completer->reach >= ALL ? count : 1;
    int flag = completer->manner == WAITS || completer->reach == SOME ? 1 : poisoned_int();
    int number = poisoned_int();
    MPI_Status *statuses = report->statuses;
    if (ignores_statuses)
        /* NOLINTNEXTLINE(bugprone-branch-clone): the two may differ in another library. */
        statuses = completer->reach >= ALL ? MPI_STATUSES_IGNORE : MPI_STATUS_IGNORE;
    MTest_Poison(report->indices, (slots + 1) * sizeof(int));
    MTest_Poison(report->statuses, (slots + 1) * sizeof(MPI_Status));

    int code = call(completer, count, requests, &flag, &number, report->indices, statuses);

    MTEST_CHECK_POISON(&report->indices[slots], sizeof(int), bounds_rule);
    MTEST_CHECK_POISON(&report->statuses[slots], sizeof(MPI_Status), bounds_rule);
    if (code != MPI_SUCCESS && completer->reach != SOME)
        flag = 1;
    if (completer->reach == SOME) {
        report->count = number;
    } else if (!is_true(flag, rule)) {
        report->count = 0;
        if (completer->reach == ANY)
            MTEST_CHECK_INT(number, MPI_UNDEFINED, rule);
    } else if (completer->reach == ANY) {
        report->count = number == MPI_UNDEFINED ? MPI_UNDEFINED : 1;
        report->indices[0] = number;
    } else {
        for (report->count = 0; report->count < count; report->count++)
            report->indices[report->count] = report->count;
    }
    if (count == 0 && completer->reach == ALL)
        MTEST_CHECK(flag, rule);
    if (report->count != MPI_UNDEFINED && !has_sound_indices(report, count, rule))
        report->count = MPI_UNDEFINED;
    if (completer->manner == WAITS && completer->reach == SOME)
        MTEST_CHECK(report->count != 0, rule);
    return code;
}

void complete(const Completer *completer, Style style, MPI_Request *request, MPI_Status *status)
{
    const MPI_Request before = *request;
    Report report;
    do
        MTEST_CALL(ask(completer, 1, request, status == MPI_STATUS_IGNORE, &report));
    while (report.count == 0);
    MTEST_CHECK_INT(report.count, 1, completer->rule);
    if (status != MPI_STATUS_IGNORE)
        *status = report.statuses[0];
    if (completer->manner == LOOKS) {
        MTEST_CHECK(*request == before, completer->rule);
        MTEST_CALL(MPI_Wait(request, MPI_STATUS_IGNORE));
    }
    MTEST_CHECK(*request == (style == PERSISTENT ? before : MPI_REQUEST_NULL),
                "MPI-5.0 3.7.3: completion keeps a persistent handle, and sets any other to null");
}

bool check_pending(const Completer *completer, MPI_Request *request, const char *rule)
{
    const MPI_Request before = *request;
    Report report;
    MTEST_CALL(ask(completer, 1, request, false, &report));
    if (report.count != 0)
        MTEST_FAIL(rule, "%s: expected a pending request, got a finished one", completer->name);
    else
        MTEST_CHECK(*request == before, completer->rule);
    return report.count == 0;
}
