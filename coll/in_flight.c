/* Several operations at once: with each other, with blocking ones and with point-to-point. */
#include "survey.h"

enum { BATCH = KINDS + 1, CROWD = 130, TAG = 5 };

typedef enum {
    WAIT,
    TEST,
    GET_STATUS,
    WAITALL,
    TESTALL,
    WAITANY,
    TESTANY,
    WAITSOME,
    TESTSOME,
    COMPLETIONS
} Completion;

static const char *const completions[] = {"MPI_Wait",    "MPI_Test",     "MPI_Request_get_status",
                                          "MPI_Waitall", "MPI_Testall",  "MPI_Waitany",
                                          "MPI_Testany", "MPI_Waitsome", "MPI_Testsome"};

typedef struct {
    Trial *trials[CROWD];
    MPI_Request requests[CROWD];
    int count;
    MTestRandom shared, own;
} Batch;

static Batch batch_new(int purpose)
{
    return (Batch){.shared = MTest_Random(1000 * (uint64_t)purpose),
                   .own = MTest_Random(1000 * (uint64_t)purpose + 1 + (uint64_t)MTest_Rank())};
}

/* On the first communicator of its sort, so that the operations share it. */
static Spec draw_crowded(Batch *batch, Function function)
{
    Setting setting = setting_at(function.kind, MTest_RandomInt(&batch->shared, 0, 5));
    function.large = function.kind != BARRIER && MTest_RandomInt(&batch->shared, 0, 3) == 0;
    function.large = function.large && function_exists(function);
    Spec spec = draw_spec(function, setting, &batch->shared);
    spec.party = stock(setting == INTER, 0);
    return spec;
}

static Trial *add(Batch *batch, Spec spec)
{
    return batch->trials[batch->count++] = trial_of(spec);
}

static void shuffle(Batch *batch, MTestRandom *random)
{
    for (int i = 1; i < batch->count; i++) {
        int other = MTest_RandomInt(random, 0, i);
        Trial *trial = batch->trials[i];
        batch->trials[i] = batch->trials[other];
        batch->trials[other] = trial;
    }
}

static void collect_requests(Batch *batch)
{
    for (int i = 0; i < batch->count; i++)
        batch->requests[i] = batch->trials[i]->request;
}

/* Makes one call, and lists what it completed. Those that take one request take number `next`. */
static int complete_some(Batch *batch, Completion how, int next, int *done)
{
    MPI_Status statuses[CROWD];
    MPI_Request *all = batch->requests;
    int flag = 1, count = batch->count;
    for (int i = 0; i < count; i++)
        done[i] = next + i;
    if (how == WAIT)
        MTEST_CALL(MPI_Wait(&all[next], statuses));
    else if (how == TEST)
        MTEST_CALL(MPI_Test(&all[next], &flag, statuses));
    else if (how == GET_STATUS)
        MTEST_CALL(MPI_Request_get_status(all[next], &flag, statuses));
    else if (how == WAITALL)
        MTEST_CALL(MPI_Waitall(count, all, statuses));
    else if (how == TESTALL)
        MTEST_CALL(MPI_Testall(count, all, &flag, statuses));
    else if (how == WAITANY)
        MTEST_CALL(MPI_Waitany(count, all, done, statuses));
    else if (how == TESTANY)
        MTEST_CALL(MPI_Testany(count, all, done, &flag, statuses));
    else
        MTEST_CALL(
            (how == WAITSOME ? MPI_Waitsome : MPI_Testsome)(count, all, &count, done, statuses));
    if (how == GET_STATUS && flag) {
        MTest_Detail("%s", batch->trials[next]->text);
        model_check(&batch->trials[next]->model);
        MTEST_CALL(MPI_Wait(&all[next], statuses));
    }
    return !flag ? 0 : how == WAITALL || how == TESTALL || how >= WAITSOME ? count : 1;
}

/* Each member completes in an order of its own, and checks an operation as soon as it is done. */
static void complete(Batch *batch, Completion how)
{
    static const char rule[] = "MPI-5.0 6.12: every completion call takes collective requests";
    bool seen[CROWD] = {false};
    shuffle(batch, &batch->own);
    collect_requests(batch);
    for (int finished = 0; finished < batch->count;) {
        int done[CROWD] = {0}, count = complete_some(batch, how, finished, done);
        if (!MTEST_CHECK_RANGE(count, 0, batch->count - finished, rule))
            return;
        for (int i = 0; i < count; i++, finished++) {
            if (!MTEST_CHECK_RANGE(done[i], 0, batch->count - 1, rule) ||
                !MTEST_CHECK(!seen[done[i]], rule))
                return;
            seen[done[i]] = true;
            batch->trials[done[i]]->request = batch->requests[done[i]];
            /* Inactive requests have a case of their own. */
            batch->requests[done[i]] = MPI_REQUEST_NULL;
            trial_check(batch->trials[done[i]]);
        }
    }
}

/* Drops the operations that have had their last round. */
static void retire(Batch *batch, bool all)
{
    int kept = 0;
    for (int i = 0; i < batch->count; i++)
        if (all || batch->trials[i]->round >= trial_rounds(batch->trials[i]))
            trial_free(batch->trials[i]);
        else
            batch->trials[kept++] = batch->trials[i];
    batch->count = kept;
}

static void start_kinds(Batch *batch, Form form)
{
    int first = MTest_RandomInt(&batch->shared, 0, BATCH - 1);
    for (int i = 0; i < BATCH; i++)
        add(batch, draw_crowded(batch, (Function){(first + 5 * i) % BATCH, form, false}));
    for (int i = 0; i < BATCH; i++)
        trial_start(batch->trials[i]);
}

static void check_completion(Completion how, Form form)
{
    Batch batch = batch_new(FORMS * how + form);
    start_kinds(&batch, form);
    complete(&batch, how);
    retire(&batch, true);
}

/* Calls that look alike are told apart by their order alone. */
static void check_alike(Kind kind, int count)
{
    Batch batch = batch_new(100 + kind);
    Spec spec = draw_crowded(&batch, (Function){kind, NONBLOCKING, false});
    for (int i = 0; i < count; i++, spec.salt++, spec.root += i % 2)
        trial_start(add(&batch, spec));
    complete(&batch, WAIT);
    retire(&batch, true);
}

static void check_between_blocking(void)
{
    Batch batch = batch_new(200);
    for (Kind kind = 0; kind <= BARRIER; kind++) {
        Spec spec = draw_crowded(&batch, (Function){kind, NONBLOCKING, false});
        trial_start(add(&batch, spec));
        spec.function.form = BLOCKING;
        spec.salt++;
        run(spec);
    }
    complete(&batch, WAITALL);
    retire(&batch, true);
}

/* Only the order on each communicator counts. */
static void check_communicators(void)
{
    Batch batch = batch_new(201);
    MPI_Comm twin;
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &twin));
    Party twins = party_of(twin);
    const Party *parties[] = {stock(false, 0), &twins, stock(false, 1), stock(false, 2)};
    for (Kind kind = 0; kind <= BARRIER; kind++) {
        Spec spec = draw_spec((Function){kind, NONBLOCKING, false}, APART, &batch.shared);
        uint64_t salt = spec.salt;
        int count = 1 + (stock_count(false) < 3 ? stock_count(false) : 3);
        for (int i = 0; i < count; i++) {
            int which = (i + MTest_Rank()) % count;
            spec.party = parties[which];
            spec.salt = salt + (uint64_t)which;
            trial_start(add(&batch, spec));
        }
    }
    complete(&batch, WAITSOME);
    retire(&batch, true);
    party_free(&twins);
    MTEST_CALL(MPI_Comm_free(&twin));
}

/* Requests are matched by the order in which they were made, not by that of their starts. */
static void check_start_order(bool at_once, bool own_order)
{
    Batch batch = batch_new(202 + 2 * at_once + own_order);
    for (Kind kind = 0; kind <= BARRIER; kind++) {
        Spec spec = draw_crowded(&batch, (Function){kind, PERSISTENT, false});
        spec.starts = 2;
        for (int twin = 0; twin < 2; twin++, spec.salt++)
            add(&batch, spec);
    }
    for (Batch made = batch; made.count > 0; retire(&made, false)) {
        batch = made;
        shuffle(&batch, own_order ? &made.own : &made.shared);
        for (int i = 0; i < batch.count; i++)
            (at_once ? trial_load : trial_start)(batch.trials[i]);
        collect_requests(&batch);
        if (at_once)
            MTEST_CALL(MPI_Startall(batch.count, batch.requests));
        for (int i = 0; i < batch.count; i++)
            batch.trials[i]->request = batch.requests[i];
        complete(&batch, WAITALL);
    }
}

/* A wildcard receive must not take a collective's message, nor a collective one of the user's. */
static void check_point_to_point(Form form, bool inter, bool receive_first)
{
    static const char rule[] = "MPI-5.0 6.1: collectives are not confused with point-to-point";
    Batch batch = batch_new(210 + form);
    const Party *party = stock(inter, 0);
    int sent = party->me, got = -1, flag = 0;
    int to = inter ? party->rank : (party->rank + 1) % party->size;
    int from = inter ? party->rank : (party->rank + party->size - 1) % party->size;
    MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status statuses[2];
    bool paired = party->rank < party->peers;
    for (int half = 0; half < 2; half++) {
        if (paired && receive_first == (half == 0))
            MTEST_CALL(MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, party->comm,
                                 &requests[0]));
        else if (paired)
            MTEST_CALL(MPI_Isend(&sent, 1, MPI_INT, to, TAG, party->comm, &requests[1]));
        for (Kind kind = 0; half == 0 && kind <= BARRIER; kind++) {
            Spec spec = draw_spec((Function){kind, form, false}, APART, &batch.shared);
            spec.party = party;
            spec.starts = 1;
            if (!inter || has_setting(kind, INTER))
                run(spec);
        }
    }
    MTEST_CALL(MPI_Waitall(2, requests, statuses));
    if (paired) {
        MTEST_CHECK_INT(got, party->first_peer + from, rule);
        MTEST_CHECK_INT(statuses[0].MPI_TAG, TAG, rule);
    }
    MTEST_CALL(MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, party->comm, &flag, MPI_STATUS_IGNORE));
    MTEST_CHECK(!flag, rule);
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
}

static bool form_case(Form form, const char *name)
{
    static const char *const forms[] = {"blocking", "nonblocking", "persistent"};
    return MTest_Case("%s, %s", forms[form], name) &&
           function_needed((Function){BCAST, form, false});
}

int main(int argc, char **argv)
{
    survey_begin(&argc, &argv);
    for (Form form = NONBLOCKING; form < FORMS; form++)
        for (Completion how = 0; how < COMPLETIONS; how++)
            if (form_case(form, completions[how]))
                check_completion(how, form);
    if (form_case(NONBLOCKING, "alike"))
        for (Kind kind = 0; kind <= BARRIER; kind++)
            check_alike(kind, kind == BCAST || kind == ALLREDUCE ? CROWD : 4);
    if (form_case(NONBLOCKING, "between blocking ones"))
        check_between_blocking();
    if (form_case(NONBLOCKING, "on several communicators"))
        check_communicators();
    for (int own_order = 0; own_order < 2; own_order++)
        if (form_case(PERSISTENT, own_order ? "each in its own order" : "in another order")) {
            check_start_order(false, own_order);
            check_start_order(true, own_order);
        }
    for (Form form = 0; form < FORMS; form++)
        if (form_case(form, "beside point-to-point"))
            for (int i = 0; i < (MTest_Size() > 1 ? 4 : 2); i++)
                check_point_to_point(form, i / 2, i % 2);
    return survey_end();
}
