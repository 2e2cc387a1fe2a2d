/* An error that shows only when an operation completes: a message too long for its receive.
 *
 * Detecting it is advice. A library that does must raise that of MPI_Recv on its communicator, and
 * tell in the statuses which request failed. Rank 1 receives, from rank 0 and from itself. */
#include "guard.h"

enum { GOOD_TAG = 1, LONG_TAG = 2, SMALL = 8, LARGE = 1 << 18 };

typedef enum {
    RECV,
    SENDRECV,
    MRECV,
    IMRECV,
    PERSISTENT,
    WAIT,
    TEST,
    WAITANY,
    TESTANY,
    WAITALL,
    TESTALL,
    WAITSOME,
    TESTSOME,
    FORMS
} Form;

static const char *const form_names[FORMS] = {
    "MPI_Recv",    "MPI_Sendrecv", "MPI_Mrecv",   "MPI_Imrecv",  "MPI_Recv_init",
    "MPI_Wait",    "MPI_Test",     "MPI_Waitany", "MPI_Testany", "MPI_Waitall",
    "MPI_Testall", "MPI_Waitsome", "MPI_Testsome"};

typedef enum { DETECTION, PLACE, STATUSES, HANDLER_CODE } Question;

/* A good message goes with the long one, over a communicator of its own. */
static MPI_Comm comm, good_comm;
enum { REQUESTS = 2, NO_STATUS = UNSET - 1 };

static struct {
    int size, source;
    /* The messages have arrived when the receives begin; otherwise they are sent only then. */
    bool early;
    /* The places of the two requests in the arrays. */
    int good, failing;
} variant;

typedef struct {
    int code;
    /* By request, from the call that returned `code`, if that was to give a status for it. */
    int errors[REQUESTS];
} Outcome;

static Outcome complete(Form form, MPI_Request requests[REQUESTS])
{
    Outcome outcome = {MPI_SUCCESS, {NO_STATUS, NO_STATUS}};
    while (requests[variant.failing] != MPI_REQUEST_NULL && !was_reported(outcome.code)) {
        MPI_Status statuses[REQUESTS] = {{.MPI_ERROR = UNSET}, {.MPI_ERROR = UNSET}};
        int flag, count = REQUESTS, indices[REQUESTS] = {0, 1};
        outcome.code =
            form == TEST       ? MPI_Test(&requests[variant.failing], &flag, statuses)
            : form == WAITANY  ? MPI_Waitany(REQUESTS, requests, indices, statuses)
            : form == TESTANY  ? MPI_Testany(REQUESTS, requests, indices, &flag, statuses)
            : form == WAITALL  ? MPI_Waitall(REQUESTS, requests, statuses)
            : form == TESTALL  ? MPI_Testall(REQUESTS, requests, &flag, statuses)
            : form == WAITSOME ? MPI_Waitsome(REQUESTS, requests, &count, indices, statuses)
            : form == TESTSOME ? MPI_Testsome(REQUESTS, requests, &count, indices, statuses)
                               : MPI_Wait(&requests[variant.failing], statuses);
        if (form == PERSISTENT)
            break;
        for (int i = 0; form >= WAITALL && was_reported(outcome.code) && i < count; i++)
            if (i < REQUESTS && indices[i] >= 0 && indices[i] < REQUESTS)
                outcome.errors[indices[i]] = statuses[i].MPI_ERROR;
    }
    return outcome;
}

/* The buffer could hold it all, since some libraries write it all. */
static char data[LARGE];
static MPI_Request sends[REQUESTS];

static void start_sending(void)
{
    static const char message[LARGE];
    GO_ON(MPI_Isend(&variant.size, 1, MPI_INT, 1, GOOD_TAG, good_comm, &sends[0]));
    /* The sender may be told too. */
    sends[1] = MPI_REQUEST_NULL;
    MPI_Isend(message, variant.size, MPI_CHAR, 1, LONG_TAG, comm, &sends[1]);
}

static void let_send(void)
{
    if (variant.source == MTest_Rank())
        start_sending();
    else
        GO_ON(MPI_Send(NULL, 0, MPI_CHAR, variant.source, GOOD_TAG, good_comm));
}

static Outcome receive(Form form)
{
    const int source = variant.source, room = variant.size / 2;
    static int good;
    MPI_Request requests[REQUESTS] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Message message;
    MPI_Status status;
    Outcome outcome = {MPI_SUCCESS, {NO_STATUS, NO_STATUS}};
    GO_ON(MPI_Irecv(&good, 1, MPI_INT, source, GOOD_TAG, good_comm, &requests[variant.good]));
    if (variant.early) {
        let_send();
        GO_ON(MPI_Probe(source, LONG_TAG, comm, &status));
    }
    if (form == MRECV || form == IMRECV)
        GO_ON(MPI_Mprobe(source, LONG_TAG, comm, &message, &status));

    if (form == RECV)
        outcome.code = MPI_Recv(data, room, MPI_CHAR, source, LONG_TAG, comm, &status);
    else if (form == SENDRECV)
        outcome.code = MPI_Sendrecv(NULL, 0, MPI_CHAR, MPI_PROC_NULL, 0, data, room, MPI_CHAR,
                                    source, LONG_TAG, comm, &status);
    else if (form == MRECV)
        outcome.code = MPI_Mrecv(data, room, MPI_CHAR, &message, &status);
    else if (form == IMRECV)
        outcome.code = MPI_Imrecv(data, room, MPI_CHAR, &message, &requests[variant.failing]);
    else if (form != PERSISTENT)
        outcome.code =
            MPI_Irecv(data, room, MPI_CHAR, source, LONG_TAG, comm, &requests[variant.failing]);
    else {
        GO_ON(MPI_Recv_init(data, room, MPI_CHAR, source, LONG_TAG, comm,
                            &requests[variant.failing]));
        outcome.code = MPI_Start(&requests[variant.failing]);
    }
    if (!variant.early)
        let_send();
    if (form >= IMRECV && !was_reported(outcome.code))
        outcome = complete(form, requests);
    GO_ON(MPI_Wait(&requests[variant.good], MPI_STATUS_IGNORE));
    return outcome;
}

static void check_statuses(Outcome outcome)
{
    static const char rule[] = "MPI-5.0 3.7.5: with MPI_ERR_IN_STATUS, each status has its code";
    const int failing = outcome.errors[variant.failing], good = outcome.errors[variant.good];
    if (outcome.code == MPI_SUCCESS)
        return;
    if (class_of(outcome.code) != MPI_ERR_IN_STATUS) {
        MTEST_ADVISE(rule, "class: expected MPI_ERR_IN_STATUS, got %d", class_of(outcome.code));
        return;
    }
    DEMAND(failing != MPI_SUCCESS && failing != UNSET && failing != NO_STATUS, rule,
           "status of the truncated receive: expected an error, got %s",
           failing == MPI_SUCCESS ? "MPI_SUCCESS" : "nothing");
    DEMAND(good == NO_STATUS || good == MPI_SUCCESS ||
               (good != UNSET && class_of(good) == MPI_ERR_PENDING),
           rule, "status of the good receive: expected MPI_SUCCESS or MPI_ERR_PENDING, got %s",
           good == UNSET ? "nothing" : "another code");
}

static void judge(Question question, Form form, Outcome outcome)
{
    static const char place_rule[] =
        "MPI-5.0 9.3, 3.8.3: the error of a receive is raised on its communicator";
    if (!was_reported(outcome.code)) {
        if (question == DETECTION)
            MTEST_ADVISE("MPI-5.0 3.2.4: an overflow is an error", "expected an error, got none");
    } else if (question == PLACE) {
        /* For requests and messages the rule is contested. */
        check_raised_on(COMM_OBJECT(comm), form < MRECV, place_rule);
    } else if (question == STATUSES) {
        check_statuses(outcome);
    } else if (question == HANDLER_CODE && calls.count > 0) {
        DEMAND(class_of(calls.list[0].code) != MPI_ERR_IN_STATUS,
               "MPI-5.0 9.3.1: instead of MPI_ERR_IN_STATUS a handler gets the status's code",
               "expected the code of the receive, got MPI_ERR_IN_STATUS");
    }
    note_outcome(outcome.code);
}

static void transfer(Question question, Form form)
{
    MTest_Detail("%d bytes from rank %d, sent %s, request %d", variant.size, variant.source,
                 variant.early ? "early" : "late", variant.failing);
    calls.count = 0;
    if (MTest_Rank() == 1) {
        MTest_Poison(data, variant.size);
        judge(question, form, receive(form));
        if (question == DETECTION && (unsigned char)data[variant.size / 2] != MTEST_POISON)
            MTEST_ADVISE("MPI-5.0 3.2.4: an overflow should stay within the receive buffer",
                         "the memory after the buffer was overwritten");
    } else if (MTest_Rank() == variant.source) {
        GO_ON(MPI_Recv(NULL, 0, MPI_CHAR, 1, GOOD_TAG, good_comm, MPI_STATUS_IGNORE));
        start_sending();
    }
    for (int i = 0; MTest_Rank() == variant.source && i < REQUESTS; i++)
        MPI_Wait(&sends[i], MPI_STATUS_IGNORE);
}

static void sweep(Question question, Form form)
{
    for (int bits = 0; bits < (form > IMRECV ? 16 : 4); bits++) {
        variant.size = bits & 1 ? LARGE : SMALL;
        variant.source = bits >> 1 & 1;
        variant.early = !(bits & 4);
        variant.good = bits >> 3;
        variant.failing = !variant.good;
        transfer(question, form);
    }
}

static void ask(Question question, const char *name, Form first)
{
    const Object comms[] = {COMM_OBJECT(comm), COMM_OBJECT(good_comm), COMM_OBJECT(MPI_COMM_WORLD),
                            COMM_OBJECT(MPI_COMM_SELF)};
    MPI_Errhandler recording;
    GO_ON(MPI_Comm_get_errhandler(MPI_COMM_WORLD, &recording));
    /* Some libraries return no code after a user's handler. */
    for (size_t i = 0; question == STATUSES && i < MTEST_COUNT(comms); i++)
        GO_ON(MPI_Comm_set_errhandler(comms[i].comm, MPI_ERRORS_RETURN));
    for (Form form = first; form < FORMS; form++) {
        char case_name[80];
        snprintf(case_name, sizeof case_name, "%s: %s", name, form_names[form]);
        if (guarded_case(case_name))
            sweep(question, form);
    }
    for (size_t i = 0; i < MTEST_COUNT(comms); i++)
        GO_ON(MPI_Comm_set_errhandler(comms[i].comm, recording));
    GO_ON(MPI_Errhandler_free(&recording));
}

static void all_cases(void)
{
    ask(PLACE, "where it is raised", RECV);
    ask(STATUSES, "statuses", WAITALL);
    ask(HANDLER_CODE, "code for the handler", WAITALL);
    ask(DETECTION, "detected", RECV);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (MTest_Size() < 2) {
        MTest_Skip("needs 2 processes");
        return MTest_Done();
    }
    attach_function(COMM_OBJECT(MPI_COMM_SELF), 0);
    attach_function(COMM_OBJECT(MPI_COMM_WORLD), 0);
    comm = make_object(COMMUNICATOR, MPI_COMM_WORLD).comm;
    good_comm = make_object(COMMUNICATOR, MPI_COMM_WORLD).comm;
    attach_function(COMM_OBJECT(comm), 1);
    attach_function(COMM_OBJECT(good_comm), 2);
    run_guarded(all_cases, false);
}
