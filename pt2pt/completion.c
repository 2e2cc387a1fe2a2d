/* Every call that waits for, tests or looks at requests, on lists that mix null, inactive, pending
 * and finished ones.
 *
 * All ranks hold the same list. Its active entries cannot finish until they are released, which
 * happens in waves, so that it is always known which ones a call may report. */
#include "completers.h"

enum { WAVES = 3 };

static const char empty_rule[] = "MPI-5.0 3.7.3: a null or inactive request has an empty status";
static const char handle_rule[] =
    "MPI-5.0 3.7.5: a call sets to null exactly the nonpersistent requests that it completes";

typedef enum {
    NULL_HANDLE,
    UNUSED_SEND,
    UNUSED_RECEIVE,
    USED_RECEIVE,
    /* The rest are active. */
    RECEIVE,
    PERSISTENT_RECEIVE,
    CANCELLED_RECEIVE,
    SYNCHRONOUS_SEND,
    PERSISTENT_SEND,
    /* It may finish before it is released, so it belongs to the first wave. */
    STANDARD_SEND,
    GENERALIZED,
    KINDS
} Kind;

/* For the details of a failure. */
static const char kind_letters[KINDS + 1] = "0uvwrRcsSig";

typedef struct {
    Kind kind;
    int wave, tag;
    bool active, released;
    /* The other end, for a neighbour's entry, is `answer`. */
    Buffer own, answer;
    MPI_Request handle, answering;
} Entry;

typedef struct {
    const Completer *completer;
    int count;
    bool ignores_statuses, is_late;
    /* No entry is ever active. */
    bool is_idle;
    Entry entries[MAX_REQUESTS];
    MPI_Request requests[MAX_REQUESTS];
} List;

static bool is_send(Kind kind)
{
    return kind == UNUSED_SEND || (kind >= SYNCHRONOUS_SEND && kind <= STANDARD_SEND);
}

static Style style_of(Kind kind)
{
    bool inactive = kind > NULL_HANDLE && kind < RECEIVE;
    return inactive || kind == PERSISTENT_RECEIVE || kind == PERSISTENT_SEND ? PERSISTENT
                                                                             : NONBLOCKING;
}

/* Every third entry stays within the rank, so that the statuses of a list differ in source. */
static int origin_of(const Entry *entry)
{
    return entry->tag % 3 == 1 ? MTest_Rank() : previous_rank();
}

static int target_of(const Entry *entry)
{
    return entry->tag % 3 == 1 ? MTest_Rank() : next_rank();
}

static int query(void *state, MPI_Status *status)
{
    const Entry *entry = state;
    status->MPI_SOURCE = origin_of(entry);
    status->MPI_TAG = entry->tag;
    MTEST_CALL(MPI_Status_set_cancelled(status, 0));
    return MPI_Status_set_elements(status, MPI_BYTE, entry->own.elements);
}

static int forget(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int ignore_cancel(void *state, int complete)
{
    (void)complete;
    return forget(state);
}

static void release(Entry *entry)
{
    const Buffer *answer = &entry->answer;
    entry->released = true;
    if (entry->kind == GENERALIZED)
        MTEST_CALL(MPI_Grequest_complete(entry->handle));
    else if (entry->kind == CANCELLED_RECEIVE)
        MTEST_CALL(MPI_Cancel(&entry->handle));
    else if (is_send(entry->kind))
        entry->answering =
            begin_receive(NONBLOCKING, PLAIN, answer, in_world(origin_of(entry), entry->tag));
    else
        entry->answering = isend(answer, in_world(target_of(entry), entry->tag));
}

static void open_entry(Entry *entry, int tag)
{
    const Kind kind = entry->kind;
    const int size = tag % 16 == 2 && tag < 200 ? 70000 : tag + 1;
    const SendCall *send =
        send_call(kind == STANDARD_SEND ? STANDARD : SYNCHRONOUS, style_of(kind));
    *entry = (Entry){kind,
                     kind == STANDARD_SEND ? 0 : entry->wave,
                     tag,
                     .active = kind >= RECEIVE,
                     .handle = MPI_REQUEST_NULL,
                     .answering = MPI_REQUEST_NULL};
    entry->own = buffer_of_bytes(size);
    entry->answer = buffer_of_bytes(size);
    buffer_fill(is_send(kind) ? &entry->own : &entry->answer, size, tag);
    if (kind == GENERALIZED)
        MTEST_CALL(MPI_Grequest_start(query, forget, ignore_cancel, entry, &entry->handle));
    else if (is_send(kind))
        entry->handle = call_send(send, PLAIN, &entry->own, in_world(target_of(entry), tag));
    else if (kind != NULL_HANDLE)
        entry->handle =
            call_receive(style_of(kind), PLAIN, &entry->own,
                         in_world(tag % 4 >= 2 ? MPI_ANY_SOURCE : origin_of(entry), tag), NULL,
                         MPI_STATUS_IGNORE);
    if (style_of(kind) == PERSISTENT && kind >= USED_RECEIVE)
        MTEST_CALL(MPI_Start(&entry->handle));
    if (kind == USED_RECEIVE) {
        release(entry);
        MTEST_CALL(MPI_Wait(&entry->handle, MPI_STATUS_IGNORE));
    }
}

static void check_finished(const Entry *entry, const MPI_Status *status, const char *rule)
{
    if (entry->kind == RECEIVE || entry->kind == PERSISTENT_RECEIVE)
        check_received(&entry->own, status, origin_of(entry), entry->tag, entry->own.elements,
                       entry->tag);
    if (is_send(entry->kind))
        buffer_poison(&entry->own);
    if (status == MPI_STATUS_IGNORE)
        return;
    MTEST_CHECK_INT(was_cancelled(status), entry->kind == CANCELLED_RECEIVE, rule);
    if (entry->kind == GENERALIZED)
        check_status(status, origin_of(entry), entry->tag, MPI_BYTE, entry->own.elements, rule);
}

static void take_report(List *list, int index, const MPI_Status *status)
{
    const Completer *completer = list->completer;
    Entry *entry = &list->entries[index];
    if (!entry->active && (completer->reach == ONE || completer->reach == ALL)) {
        if (status != MPI_STATUS_IGNORE)
            check_empty_status(status, empty_rule);
        return;
    }
    if (!entry->active || !entry->released) {
        MTEST_FAIL(completer->rule, "expected no report of entry %d, which is %s", index,
                   entry->active ? "pending" : "not active");
        /* The list is no longer what the other ranks take it for. */
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    check_finished(entry, status, completer->rule);
    if (status != MPI_STATUS_IGNORE && completer->reach >= ALL && entry->kind != GENERALIZED &&
        status->MPI_ERROR != poisoned_int())
        MTEST_CHECK_INT(status->MPI_ERROR, MPI_SUCCESS, completer->rule);
    if (completer->manner == LOOKS) {
        MPI_Status again = poisoned_status();
        MTEST_CHECK(list->requests[index] == entry->handle, completer->rule);
        MTEST_CALL(MPI_Wait(&list->requests[index], &again));
        /* Some libraries fail this for persistent requests, which have cases of their own. */
        if (list->is_late || style_of(entry->kind) != PERSISTENT)
            check_finished(entry, &again, completer->rule);
    }
    entry->active = false;
    if (style_of(entry->kind) != PERSISTENT)
        entry->handle = MPI_REQUEST_NULL;
}

static int count_active(const List *list, bool released)
{
    int count = 0;
    for (int i = 0; i < list->count; i++)
        count += list->entries[i].active && list->entries[i].released == released;
    return count;
}

static void call_once(List *list)
{
    const Completer *completer = list->completer;
    const bool is_idle = count_active(list, true) + count_active(list, false) == 0;
    Report report;
    MTEST_CALL(ask(completer, list->count, list->requests, list->ignores_statuses, &report));
    if (completer->reach == ANY || completer->reach == SOME) {
        if (is_idle)
            MTEST_CHECK_INT(report.count, MPI_UNDEFINED, completer->rule);
        else if (!MTEST_CHECK(report.count != MPI_UNDEFINED, completer->rule))
            MPI_Abort(MPI_COMM_WORLD, 1);
        /* Some libraries fail this, so it is kept to the cases that are about it. */
        if (list->is_idle && completer->reach == ANY && !list->ignores_statuses)
            check_empty_status(report.statuses, empty_rule);
    } else if (is_idle) {
        MTEST_CHECK_INT(report.count, list->count, completer->rule);
    }
    for (int i = 0; report.count != MPI_UNDEFINED && i < report.count; i++)
        take_report(list, report.indices[i],
                    list->ignores_statuses ? MPI_STATUS_IGNORE : &report.statuses[i]);
    for (int i = 0; i < list->count; i++)
        MTEST_CHECK(list->requests[i] == list->entries[i].handle, handle_rule);
}

static void run_wave(List *list, int wave)
{
    const Completer *completer = list->completer;
    meet();
    if (list->is_late && MTest_Rank() == 0)
        nap();
    for (Entry *entry = list->entries; entry < list->entries + list->count; entry++)
        if (entry->active && entry->wave == wave)
            release(entry);
    if (completer->reach != ALL || count_active(list, false) == 0) {
        while (count_active(list, true) > 0)
            call_once(list);
    } else {
        /* Some are done and some are not, and the call must leave them all alone. */
        for (int i = 0; i < list->count; i++)
            for (int done = !list->entries[i].released ||
                            style_of(list->entries[i].kind) == PERSISTENT;
                 !done;)
                MTEST_CALL(PMPI_Request_get_status(list->requests[i], &done, MPI_STATUS_IGNORE));
    }
    if (completer->manner != WAITS)
        call_once(list);
}

static void run(List *list)
{
    char letters[41] = "";
    int last_wave = 0;
    for (int i = 0; i < list->count && i < 20; i++) {
        letters[2 * i] = kind_letters[list->entries[i].kind];
        letters[2 * i + 1] = (char)('1' + list->entries[i].wave);
    }
    MTest_Detail("%d requests, by kind and wave %s", list->count, letters);
    for (int i = 0; i < list->count; i++) {
        open_entry(&list->entries[i], i);
        list->requests[i] = list->entries[i].handle;
        if (list->entries[i].active && list->entries[i].wave > last_wave)
            last_wave = list->entries[i].wave;
    }
    for (int wave = 0; wave <= last_wave; wave++)
        run_wave(list, wave);
    call_once(list);
    for (int i = 0; i < list->count; i++) {
        Entry *entry = &list->entries[i];
        end(NONBLOCKING, &entry->answering, MPI_STATUS_IGNORE);
        if (entry->released && is_send(entry->kind))
            CHECK_BUFFER(&entry->answer, entry->answer.elements, i,
                         "MPI-5.0 3.7.3: the buffer of a completed send may be overwritten");
        if (style_of(entry->kind) == PERSISTENT)
            free_request(&list->requests[i]);
        buffer_free(&entry->own);
        buffer_free(&entry->answer);
    }
    meet();
}

/* Every list of up to two entries of the first `kinds`. */
static void sweep_short_lists(List *list, int kinds)
{
    const bool single = list->completer->reach == ONE;
    list->is_idle = kinds <= RECEIVE;
    for (list->count = single; list->count <= (single ? 1 : 2); list->count++) {
        const int lists = list->count == 0 ? 2 : list->count == 1 ? 4 * kinds : kinds * kinds;
        for (int number = 0; number < lists; number++) {
            const int rest = list->count ? number / kinds : number;
            list->entries[0] = (Entry){.kind = number % kinds, .wave = rest / 2 % 2};
            list->entries[1] = (Entry){.kind = rest % kinds, .wave = number % 2};
            list->ignores_statuses = list->count < 2 ? rest % 2 : number % 5 == 4;
            run(list);
        }
    }
}

static void sweep_long_lists(List *list)
{
    static const int counts[] = {3, 3, 4, 5, 6, 8, 9, 16, 17, 33, 64, 65, 129, MAX_REQUESTS};
    MTestRandom random = MTest_Random(list->completer - completers);
    for (size_t turn = 0; turn < 2 * MTEST_COUNT(counts); turn++) {
        list->count = counts[turn / 2];
        list->ignores_statuses = turn % 4 == 3;
        for (int i = 0; i < list->count; i++) {
            list->entries[i].kind = MTest_RandomInt(&random, turn % 2 ? RECEIVE : 0, KINDS - 1);
            list->entries[i].wave = MTest_RandomInt(&random, 0, turn % 3 ? WAVES - 1 : 0);
        }
        run(list);
    }
}

/* The call is under way before one entry, in each place, can finish. */
static void sweep_late_entries(List *list, Kind kind)
{
    list->count = list->completer->reach == ONE ? 1 : 3;
    list->is_late = true;
    for (int late = 0; late < list->count; late++) {
        for (int i = 0; i < list->count; i++)
            list->entries[i] = (Entry){.kind = kind, .wave = i == late};
        run(list);
    }
}

/* One place of the list always holds a finished receive. If the other starves, this hangs. */
static void check_fairness(const Completer *completer)
{
    const Envelope envelopes[] = {in_world(MTest_Rank(), 0), in_world(MTest_Rank(), 1)};
    Buffer nothing = buffer_of_bytes(0);
    for (int busy = 0; busy < 2; busy++) {
        MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
        Report report;
        do {
            for (int i = 0; i < 2; i++)
                if (requests[i] == MPI_REQUEST_NULL) {
                    requests[i] = begin_receive(NONBLOCKING, PLAIN, &nothing, envelopes[i]);
                    call_send(send_call(SYNCHRONOUS, BLOCKING), PLAIN, &nothing, envelopes[i]);
                }
            MTEST_CALL(ask(completer, 2, requests, false, &report));
            for (int i = 0; report.count != MPI_UNDEFINED && i < report.count; i++)
                end(NONBLOCKING, &requests[report.indices[i]], MPI_STATUS_IGNORE);
        } while (requests[!busy] != MPI_REQUEST_NULL);
        end(NONBLOCKING, &requests[busy], MPI_STATUS_IGNORE);
    }
    buffer_free(&nothing);
}

static List *list_for(const Completer *completer)
{
    static List list;
    list.completer = completer;
    list.ignores_statuses = list.is_late = list.is_idle = false;
    return &list;
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    for (const Completer *call = completers; call < completers + COMPLETERS; call++) {
        if (MTest_Case("%s, null handles", call->name) && need_completer(call))
            sweep_short_lists(list_for(call), UNUSED_SEND);
        if (MTest_Case("%s, inactive handles", call->name) && need_completer(call))
            sweep_short_lists(list_for(call), RECEIVE);
        if (MTest_Case("%s, short lists", call->name) && need_completer(call))
            sweep_short_lists(list_for(call), KINDS);
        if (call->reach != ONE && MTest_Case("%s, long lists", call->name) && need_completer(call))
            sweep_long_lists(list_for(call));
        if (MTest_Case("%s, a late message", call->name) && need_completer(call))
            sweep_late_entries(list_for(call), RECEIVE);
        if (MTest_Case("%s, a late message for a persistent receive", call->name) &&
            need_completer(call))
            sweep_late_entries(list_for(call), PERSISTENT_RECEIVE);
        if (call->reach == SOME && MTest_Case("%s, fairness", call->name) && need_completer(call))
            check_fairness(call);
    }
    return fixture_done();
}
