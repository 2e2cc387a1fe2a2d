/* The send-receive calls act as a send and a receive that run side by side. */
#include "completers.h"

#include "model/mtest_comms.h"

static const char data_rule[] = "MPI-5.0 3.2.7: a send-receive is a concurrent send and receive";
static const char null_rule[] =
    "MPI-5.0 3.10: a receive from MPI_PROC_NULL has that source, MPI_ANY_TAG and no data";

static const int lengths[] = {0, 1, 6, 700, 4097, 70001};

/* One rank's call. Each message has its sender's rank in MPI_COMM_WORLD in its tag and data. */
typedef struct {
    const ShiftCall *call;
    Form form;
    MPI_Comm comm;
    /* Ranks of MPI_COMM_WORLD, or MPI_PROC_NULL. */
    int target, origin;
    int turn, sent, coming;
    Layout send_layout, receive_layout;
    bool any_source, any_tag, high_tags;
    /* The other ranks do nothing until a nonblocking call has returned. */
    bool tells_origin;
} Shift;

static int tag_of(const Shift *shift, int sender)
{
    const int tag = 100 * (shift->turn % 300) + sender % 100;
    return shift->high_tags ? largest_tag() - tag : tag;
}

static int id_of(const Shift *shift, int sender)
{
    return shift->turn * MTest_Size() + sender;
}

static MPI_Datatype basic_of(const Shift *shift)
{
    return shift->turn % 5 == 3 ? MPI_BYTE : shift->turn % 5 == 2 ? MPI_INT64_T : MPI_INT;
}

static int peer_for(const Shift *shift, int rank)
{
    return rank == MPI_PROC_NULL ? rank : rank_in(shift->comm, rank);
}

static void check_outcome(const Shift *shift, const Buffer *in, const MPI_Status *status)
{
    const bool gets_message = shift->origin != MPI_PROC_NULL;
    const int coming = gets_message ? shift->coming : 0, source = peer_for(shift, shift->origin);
    const int tag = gets_message ? tag_of(shift, shift->origin) : MPI_ANY_TAG;
    Buffer expected = buffer_make(in->layout, basic_of(shift), in->elements);
    if (shift->call->replaces)
        buffer_fill(&expected, shift->sent, id_of(shift, MTest_Rank()));
    if (gets_message)
        buffer_fill(&expected, coming, id_of(shift, shift->origin));
    MTEST_CHECK_BYTES(in->memory, expected.memory, in->size, data_rule);
    buffer_free(&expected);

    if (status == MPI_STATUS_IGNORE)
        return;
    if (shift->call->style == NONBLOCKING) {
        /* No passage says what the status of the combined request holds. */
        if (shift->tells_origin && (status->MPI_SOURCE != source || status->MPI_TAG != tag))
            MTEST_ADVISE(data_rule, "the status does not describe the message received");
    } else if (gets_message) {
        check_status_for(in, status, source, tag, coming);
    } else {
        check_status(status, source, tag, in->type, 0, null_rule);
    }
}

static void run(const Shift *shift)
{
    const ShiftCall *call = shift->call;
    const int me = MTest_Rank(),
              room = call->replaces ? shift->sent : shift->coming + shift->turn % 3;
    Buffer out = buffer_make(shift->send_layout, basic_of(shift), shift->sent);
    Buffer in = buffer_make(shift->receive_layout, basic_of(shift), room);
    Envelope to = {shift->comm, peer_for(shift, shift->target), tag_of(shift, me)};
    Envelope from = {shift->comm,
                     shift->any_source ? MPI_ANY_SOURCE : peer_for(shift, shift->origin),
                     shift->any_tag ? MPI_ANY_TAG : tag_of(shift, abs(shift->origin))};
    MPI_Status storage, *status = shift->turn % 7 == 6 ? MPI_STATUS_IGNORE : &storage;
    MTest_Detail("%s%s, %d %s to %d, %d %s from %d, turn %d", call->name, suffix(shift->form),
                 shift->sent, layout_names[out.layout], shift->target, shift->coming,
                 layout_names[in.layout], shift->origin, shift->turn);

    buffer_fill(call->replaces ? &in : &out, shift->sent, id_of(shift, me));
    MPI_Request request = call_shift(call, shift->form, &out, to, &in, from, status);
    if (call->style == NONBLOCKING) {
        if (shift->tells_origin) {
            check_pending(any_tester(shift->turn), &request, data_rule);
            tell(shift->origin);
        }
        complete(any_completer(shift->turn), NONBLOCKING, &request, status);
    }
    if (!call->replaces)
        CHECK_BUFFER(&out, shift->sent, id_of(shift, me), data_rule);
    buffer_poison(&out);
    check_outcome(shift, &in, status);
    buffer_free(&out);
    buffer_free(&in);
}

/* Where the call allows it, each rank sends a different amount. */
static void run_between(Shift shift, int length, int target, int origin)
{
    const bool varies = !shift.call->replaces && length > 0;
    shift.target = target;
    shift.origin = origin;
    shift.sent = length + (varies ? MTest_Rank() : 0);
    shift.coming = length + (varies && origin != MPI_PROC_NULL ? origin : 0);
    run(&shift);
}

static void run_round(Shift shift, int length, int distance)
{
    const int size = MTest_Size(), me = MTest_Rank();
    run_between(shift, length, (me + distance) % size, (me + size - distance % size) % size);
}

static void check_ring(Shift shift)
{
    for (int distance = 0; distance <= 2; distance++)
        for (size_t i = 0; i < MTEST_COUNT(lengths); i++, shift.turn++)
            run_round(shift, lengths[i], distance);
    run_round(shift, LONG_MESSAGE, 1);
}

static void check_high_tags(Shift shift)
{
    shift.high_tags = true;
    for (; shift.turn < 2; shift.turn++) {
        shift.any_tag = shift.turn;
        run_round(shift, 5, 1);
    }
}

static void check_wildcards(Shift shift)
{
    for (int wildcards = 1; wildcards <= 3; wildcards++)
        for (size_t i = 0; i < MTEST_COUNT(lengths); i++, shift.turn++) {
            shift.any_source = wildcards & 1;
            shift.any_tag = wildcards & 2;
            run_round(shift, lengths[i], 1);
        }
}

static void check_layouts(Shift shift)
{
    MTestRandom random = MTest_Random(shift.form);
    for (; shift.turn < LAYOUTS * LAYOUTS; shift.turn++) {
        shift.send_layout = shift.turn % LAYOUTS;
        shift.receive_layout = shift.turn / LAYOUTS;
        run_round(shift, shift.turn % 5 ? lengths[MTest_RandomInt(&random, 1, 4)] : 20000, 1);
    }
}

/* Messages that differ in source or tag alone are there first, and are left for later. */
static void check_selection(Shift shift)
{
    const int me = MTest_Rank(), before = previous_rank();
    Buffer decoy = message_of_bytes(4, 0);
    const Envelope to[] = {in_world(next_rank(), tag_of(&shift, me) + 100),
                           in_world(me == before ? MPI_PROC_NULL : me, tag_of(&shift, before))};
    MPI_Request requests[] = {isend(&decoy, to[0]), isend(&decoy, to[1])};
    meet();
    run_round(shift, 5, 1);
    expect_bytes(in_world(before, tag_of(&shift, before) + 100), 4, 0);
    if (me != before)
        expect_bytes(to[1], 4, 0);
    MTEST_CALL(MPI_Waitall(2, requests, (MPI_Status[2]){{0}}));
    buffer_free(&decoy);
}

/* A send and a receive with the same envelopes are under way already, and meet each other. */
static void check_order(Shift shift)
{
    const int me = MTest_Rank(), before = previous_rank();
    for (; shift.turn < 2; shift.turn++) {
        const int size = shift.turn ? 70000 : 4, tag = tag_of(&shift, before);
        Buffer out = message_of_bytes(size, 99 + me), in = buffer_of_bytes(size);
        MPI_Request receive = begin_receive(NONBLOCKING, PLAIN, &in, in_world(before, tag));
        MPI_Request send = isend(&out, in_world(next_rank(), tag_of(&shift, me)));
        MPI_Status status;
        run_round(shift, 5, 1);
        end(NONBLOCKING, &receive, &status);
        end(NONBLOCKING, &send, MPI_STATUS_IGNORE);
        check_received(&in, &status, before, tag, size, 99 + before);
        buffer_free(&out);
        buffer_free(&in);
    }
}

static void check_chain(Shift shift)
{
    const int up = MTest_Rank() < last_rank() ? next_rank() : MPI_PROC_NULL;
    const int down = MTest_Rank() > 0 ? previous_rank() : MPI_PROC_NULL;
    for (size_t i = 0; i < MTEST_COUNT(lengths); i++, shift.turn++) {
        run_between(shift, lengths[i], up, down);
        run_between(shift, lengths[i], down, up);
        run_between(shift, lengths[i], MPI_PROC_NULL, MPI_PROC_NULL);
    }
}

static void check_chain_of_layouts(Shift shift)
{
    for (Layout layout = DENSE + 1; layout < LAYOUTS; layout++) {
        shift.send_layout = shift.receive_layout = layout;
        check_chain(shift);
    }
}

/* The other rank sends and receives in turn, and neither of its calls is buffered. */
static void act_as_partner(const Shift *shift, bool sends_first)
{
    Buffer out = buffer_make(DENSE, basic_of(shift), shift->coming);
    Buffer in = buffer_make(DENSE, basic_of(shift), shift->sent);
    const Envelope to = in_world(0, tag_of(shift, MTest_Rank())), from = in_world(0, MPI_ANY_TAG);
    buffer_fill(&out, shift->coming, id_of(shift, MTest_Rank()));
    if (shift->call->style == NONBLOCKING)
        hear(0);
    if (sends_first) {
        call_send(send_call(SYNCHRONOUS, BLOCKING), PLAIN, &out, to);
        linger();
    }
    MPI_Status status = receive_now(&receive_calls[shift->turn % RECEIVE_CALLS], PLAIN, &in, from);
    check_received(&in, &status, 0, tag_of(shift, 0), shift->sent, id_of(shift, 0));
    if (!sends_first)
        call_send(send_call(SYNCHRONOUS, BLOCKING), PLAIN, &out, to);
    buffer_free(&out);
    buffer_free(&in);
}

static void check_separate_calls(Shift shift)
{
    static const int amounts[][2] = {{0, 0},         {1, 1}, {6, 4},     {700, 467}, {4097, 2732},
                                     {70001, 46668}, {5, 0}, {70001, 1}, {0, 5},     {1, 70001}};
    if (MTest_Size() < 2) {
        MTest_Skip("needs 2 ranks");
        return;
    }
    shift.target = shift.origin = last_rank();
    shift.tells_origin = true;
    for (; shift.turn < 2 * (int)MTEST_COUNT(amounts); shift.turn++) {
        shift.sent = amounts[shift.turn / 2][0];
        shift.coming = amounts[shift.turn / 2][1];
        if (shift.call->replaces && shift.coming > shift.sent)
            continue;
        if (MTest_Rank() == 0)
            run(&shift);
        else if (MTest_Rank() == last_rank())
            act_as_partner(&shift, shift.turn % 2);
    }
}

static void shift_within(Shift shift, const char *kind, int target, int origin)
{
    shift.comm = MTest_MakeComm(MTest_CommKind(kind));
    for (; shift.turn < 4 && target < MTest_Size(); shift.turn++) {
        shift.any_source = shift.any_tag = shift.turn % 2;
        run_between(shift, shift.turn < 2 ? 5 : 20000, target, origin);
    }
    MTest_FreeComm(&shift.comm);
}

static void check_communicators(Shift shift)
{
    const int me = MTest_Rank();
    shift_within(shift, "self", me, me);
    shift_within(shift, "reversed", next_rank(), previous_rank());
    shift_within(shift, "cartesian", next_rank(), previous_rank());
    if (MTest_Size() > 1)
        shift_within(shift, "inter", me ^ 1, me ^ 1);
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*check)(Shift);
    } cases[] = {
        {"ring", check_ring},
        {"wildcards", check_wildcards},
        {"largest tags", check_high_tags},
        {"derived types", check_layouts},
        {"selection", check_selection},
        {"order", check_order},
        {"against separate calls", check_separate_calls},
        {"communicators", check_communicators},
        {"chain with null ends", check_chain},
        {"chain of derived types", check_chain_of_layouts},
    };
    fixture_init(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(cases); i++)
        for (const ShiftCall *call = shift_calls; call < shift_calls + SHIFT_CALLS; call++)
            if (MTest_Case("%s, %s", cases[i].name, call->name) && need_shift(call, PLAIN))
                for (int form = PLAIN; form < FORMS_HERE; form++)
                    cases[i].check((Shift){.call = call, .form = form, .comm = MPI_COMM_WORLD});
    if ((int)FORMS_HERE < FORMS && MTest_Case("large-count forms"))
        need_form(LARGE);
    return fixture_done();
}
