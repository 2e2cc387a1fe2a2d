/* The buffers of buffered sends, for the process, a communicator and a session: what they hold,
 * when they are free again, and which one a send uses. Rank 0 sends to the last rank. */
#include "completers.h"

enum { TAG = 4, MOST_MESSAGES = 6 };

static const char detach_rule[] = "MPI-5.0 3.6: detaching returns the address and size attached";
static const char space_rule[] = "MPI-5.0 3.6: buffered sends use only the space attached";

typedef enum { PROCESS, COMMUNICATOR, SESSION, LEVELS } Level;

typedef struct {
    Level level;
    Form form;
    /* The other end, on a communicator that the level covers. */
    Envelope peer;
    int other;
    bool sends;
#ifdef HAVE_MPI_BUFFER_FLUSH
    MPI_Session session;
#endif
    void *memory;
    int size;
    bool automatic;
} Scope;

#ifdef HAVE_MPI_BUFFER_FLUSH
#define BY_LEVEL(process, communicator, session)                                                   \
    (scope->level == PROCESS        ? (process)                                                    \
     : scope->level == COMMUNICATOR ? (communicator)                                               \
                                    : (session))
#else
#define BY_LEVEL(process, communicator, session) (process)
#endif

static void attach_at(Scope *scope, void *memory, int size)
{
    scope->memory = memory;
    scope->size = size;
    MTEST_CALL(
        BY_LEVEL(IN_FORM(scope->form, MPI_Buffer_attach, memory, size),
                 IN_FORM(scope->form, MPI_Comm_attach_buffer, scope->peer.comm, memory, size),
                 IN_FORM(scope->form, MPI_Session_attach_buffer, scope->session, memory, size)));
}

static void attach_new(Scope *scope, int size, size_t offset)
{
    attach_at(scope, MTest_Buffer((size_t)size, offset), size);
}

static void detach_from(Scope *scope)
{
    void *address = &address;
    int small = poisoned_int();
    MPI_Count size = small;
    if (scope->form == PLAIN) {
        MTEST_CALL(BY_LEVEL(MPI_Buffer_detach(&address, &small),
                            MPI_Comm_detach_buffer(scope->peer.comm, &address, &small),
                            MPI_Session_detach_buffer(scope->session, &address, &small)));
        size = small;
    }
#ifdef HAVE_MPI_SEND_C
    if (scope->form == LARGE)
        MTEST_CALL(BY_LEVEL(MPI_Buffer_detach_c(&address, &size),
                            MPI_Comm_detach_buffer_c(scope->peer.comm, &address, &size),
                            MPI_Session_detach_buffer_c(scope->session, &address, &size)));
#endif
    MTEST_CHECK_PTR(address, scope->memory, detach_rule);
    if (scope->automatic)
        return;
    MTEST_CHECK_INT(size, scope->size, detach_rule);
    MTest_Poison(scope->memory, (size_t)scope->size);
    MTEST_FREE_BUFFER(scope->memory, space_rule);
}

static int room_for_bytes(int size)
{
    return room_for(&(Buffer){.count = size, .type = MPI_BYTE});
}

/* The message is gone from the caller's memory when this returns. */
static void bsend(Envelope to, int size, int id)
{
    const SendCall *call = send_call(BUFFERED, id % STYLES);
    Buffer out = message_of_bytes(size, id);
    MPI_Request request = begin_send(call, id / STYLES % FORMS_HERE, &out, to);
    end(call->style, &request, MPI_STATUS_IGNORE);
    buffer_poison(&out);
    buffer_free(&out);
}

/* All the messages are sent before the first is received, and the receiver is late. */
static void pile_up(const Scope *scope, int count, int size)
{
    MTest_Detail("%d messages of %d bytes", count, size);
    if (scope->sends) {
        for (int id = 0; id < count; id++)
            bsend(scope->peer, size, size + id);
        tell(scope->other);
        return;
    }
    hear(scope->other);
    nap();
    for (int id = 0; id < count; id++)
        expect_bytes(scope->peer, size, size + id);
}

static void check_round_trip(Scope *scope)
{
    static const int extras[] = {0, 1, 8, 1001, 70003};
    for (size_t i = 0; i < MTEST_COUNT(extras); i++)
        for (size_t offset = 0; offset < 10; offset += 1 + offset) {
            MTest_Detail("%d bytes at offset %zu", MPI_BSEND_OVERHEAD + extras[i], offset);
            attach_new(scope, MPI_BSEND_OVERHEAD + extras[i], offset);
            detach_from(scope);
        }
}

/* Detaching must wait too, since the buffer is overwritten right after it. */
static void fill_exactly(Scope *scope, size_t offset, int extra)
{
    const int sizes[] = {0, 16 + extra, 70000 + extra, LONG_MESSAGE + extra};
    for (size_t i = 0; i < MTEST_COUNT(sizes); i++)
        for (int count = 1; count <= MOST_MESSAGES; count += MOST_MESSAGES - 1) {
            attach_new(scope, count * room_for_bytes(sizes[i]), offset);
            pile_up(scope, count, sizes[i]);
            detach_from(scope);
        }
}

static void check_capacity(Scope *scope)
{
    fill_exactly(scope, 0, 0);
}

static void check_capacity_unaligned(Scope *scope)
{
    fill_exactly(scope, 1, 0);
}

static void check_odd_lengths(Scope *scope)
{
    fill_exactly(scope, 0, 1);
}

/* Far more goes through than fits, but each message is received long before its room is needed. */
static void check_reuse(Scope *scope)
{
    enum { SIZE = 20000, MESSAGES = 100 };
    attach_new(scope, 10 * room_for_bytes(SIZE), 0);
    for (int id = 0; id < MESSAGES; id++)
        if (scope->sends) {
            bsend(scope->peer, SIZE - 997 * (id % 20), id);
            hear(scope->other);
        } else {
            expect_bytes(scope->peer, SIZE - 997 * (id % 20), id);
            tell(scope->other);
        }
    detach_from(scope);
}

static void check_other_modes(Scope *scope)
{
    const Envelope aside = {scope->peer.comm, scope->peer.peer, TAG + 1};
    Buffer out = message_of_bytes(LONG_MESSAGE, 0);
    MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    attach_new(scope, room_for(&out), 0);
    for (int i = 0; scope->sends && i < 2; i++)
        requests[i] =
            call_send(send_call(i ? SYNCHRONOUS : STANDARD, NONBLOCKING), PLAIN, &out, aside);
    pile_up(scope, 1, LONG_MESSAGE);
    for (int i = 0; i < 2; i++)
        if (scope->sends)
            end(NONBLOCKING, &requests[i], MPI_STATUS_IGNORE);
        else
            expect_bytes(aside, LONG_MESSAGE, 0);
    detach_from(scope);
    buffer_free(&out);
}

#ifdef HAVE_MPI_BUFFER_FLUSH
static void flush(const Scope *scope)
{
    MTEST_CALL(BY_LEVEL(MPI_Buffer_flush(), MPI_Comm_flush_buffer(scope->peer.comm),
                        MPI_Session_flush_buffer(scope->session)));
}

static MPI_Request iflush(const Scope *scope)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MTEST_CALL(BY_LEVEL(MPI_Buffer_iflush(&request),
                        MPI_Comm_iflush_buffer(scope->peer.comm, &request),
                        MPI_Session_iflush_buffer(scope->session, &request)));
    return request;
}

/* Each round fills the buffer, so the next fits only if the flush has emptied it. */
static void check_flush(Scope *scope)
{
    attach_new(scope, 2 * room_for_bytes(LONG_MESSAGE), 0);
    flush(scope);
    for (int round = 0; round < 3; round++) {
        pile_up(scope, 2, LONG_MESSAGE);
        flush(scope);
    }
    detach_from(scope);
}

static void check_iflush(Scope *scope)
{
    attach_new(scope, room_for_bytes(LONG_MESSAGE), 0);
    for (int round = 0; round < 4; round++) {
        if (scope->sends)
            bsend(scope->peer, LONG_MESSAGE, round);
        MPI_Request request = iflush(scope);
        if (scope->sends) {
            tell(scope->other);
        } else {
            hear(scope->other);
            nap();
            expect_bytes(scope->peer, LONG_MESSAGE, round);
        }
        complete(any_completer(5 * round), NONBLOCKING, &request, MPI_STATUS_IGNORE);
    }
    detach_from(scope);
}

/* The size that is given does not matter. */
static void check_automatic(Scope *scope)
{
    scope->automatic = true;
    for (int size = 0; size <= 1000; size += 1000) {
        attach_at(scope, MPI_BUFFER_AUTOMATIC, size);
        pile_up(scope, MOST_MESSAGES, LONG_MESSAGE);
        flush(scope);
        pile_up(scope, 100, 5);
        MPI_Request request = iflush(scope);
        end(NONBLOCKING, &request, MPI_STATUS_IGNORE);
        pile_up(scope, 1, LONG_MESSAGE);
        detach_from(scope);
    }
    scope->automatic = false;
    check_round_trip(scope);
}

/* Whichever buffer must not be used is too small. */
static void check_precedence(Scope *scope)
{
    for (Level level = PROCESS; level < LEVELS; level++) {
        if (level == scope->level || (level == SESSION && scope->level != SESSION))
            continue;
        Scope second = *scope;
        second.level = level;
        Scope *narrow = level == COMMUNICATOR || scope->level == PROCESS ? &second : scope;
        Scope *wide = narrow == scope ? &second : scope;
        attach_new(wide, MPI_BSEND_OVERHEAD + 8, 0);
        attach_new(narrow, room_for_bytes(LONG_MESSAGE), 0);
        pile_up(scope, 1, LONG_MESSAGE);
        detach_from(narrow);
        detach_from(wide);

        attach_new(wide, room_for_bytes(LONG_MESSAGE), 0);
        attach_new(narrow, MPI_BSEND_OVERHEAD + 8, 0);
        Scope outside = *scope;
        if (narrow->level == COMMUNICATOR)
            MTEST_CALL(MPI_Comm_dup(scope->peer.comm, &outside.peer.comm));
        else
            outside.peer = in_world(scope->other, TAG);
        pile_up(&outside, 1, LONG_MESSAGE);
        detach_from(narrow);
        detach_from(wide);
        if (narrow->level == COMMUNICATOR)
            MTEST_CALL(MPI_Comm_free(&outside.peer.comm));
    }
}

static MPI_Comm open_session(Scope *scope)
{
    MPI_Group group;
    MPI_Comm comm;
    MTEST_CALL(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &scope->session));
    MTEST_CALL(MPI_Group_from_session_pset(scope->session, "mpi://WORLD", &group));
    MTEST_CALL(MPI_Comm_create_from_group(group, "mpitest.buffers", MPI_INFO_NULL,
                                          MPI_ERRORS_ARE_FATAL, &comm));
    MTEST_CALL(MPI_Group_free(&group));
    return comm;
}
#else
#define check_flush NULL
#define check_iflush NULL
#define check_automatic NULL
#define check_precedence NULL
#endif

static void run(Level level, Form form, void (*check)(Scope *))
{
    const int me = MTest_Rank();
    Scope scope = {level, form, {.peer = me == 0, .tag = TAG}, last_rank() - me, .sends = me == 0};
    MPI_Comm everyone = MPI_COMM_WORLD;
    if (MTest_Size() < 2) {
        MTest_Skip("needs 2 ranks");
        return;
    }
#ifdef HAVE_MPI_BUFFER_FLUSH
    if (level == SESSION)
        everyone = open_session(&scope);
#endif
    const int color = me == 0 || me == last_rank() ? 0 : MPI_UNDEFINED;
    MTEST_CALL(MPI_Comm_split(everyone, color, me, &scope.peer.comm));
    if (color == 0) {
        check(&scope);
        MTEST_CALL(MPI_Comm_free(&scope.peer.comm));
    }
#ifdef HAVE_MPI_BUFFER_FLUSH
    if (level == SESSION) {
        MTEST_CALL(MPI_Comm_free(&everyone));
        MTEST_CALL(MPI_Session_finalize(&scope.session));
    }
#endif
}

int main(int argc, char **argv)
{
    static const char *const levels[LEVELS] = {"process", "communicator", "session"};
    const struct {
        const char *name;
        void (*check)(Scope *);
    } cases[] = {
        {"flush", check_flush},
        {"nonblocking flush", check_iflush},
        {"automatic", check_automatic},
        {"precedence", check_precedence},
        {"address and size", check_round_trip},
        {"capacity", check_capacity},
        {"reuse", check_reuse},
        {"other modes", check_other_modes},
    };
    /* All that MPI 4.1 added is there if the flush is. */
    const bool has_levels = cases[0].check != NULL;
    fixture_init(&argc, &argv);
    for (int kind = 0; kind < LEVELS * FORMS; kind++)
        for (size_t i = 0; i < MTEST_COUNT(cases); i++) {
            const Level level = kind / FORMS;
            const Form form = kind % FORMS;
            if (!MTest_Case("%s%s, %s", levels[level], form ? ", large-count form" : "",
                            cases[i].name))
                continue;
            if (!cases[i].check || (level != PROCESS && !has_levels))
                MTest_Missing(level == PROCESS ? "MPI_Buffer_flush" : "MPI_Comm_attach_buffer", 4,
                              1);
            else if (need_form(form))
                run(level, form, cases[i].check);
        }
    if (MTest_Case("capacity at an odd address"))
        run(PROCESS, PLAIN, check_capacity_unaligned);
    if (MTest_Case("capacity for odd lengths"))
        run(PROCESS, PLAIN, check_odd_lengths);
    return fixture_done();
}
