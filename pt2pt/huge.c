/* Messages of more than 2^31 elements or bytes. Rank 0 sends to rank 1. Stamps stand for the data,
 * since a full pattern would take longer than the messages do. */
#include "calls.h"

enum { TAG = 2, STAMP_EVERY = 1000003, TAIL = 4096 };

static const char data_rule[] = "MPI-5.0 3.2.4: a receive stores the whole message, and no more";
static const char count_rule[] =
    "MPI-5.0 3.2.5: a count that an int cannot hold is MPI_UNDEFINED, except in the large form";

static const MPI_Count bytes = (1LL << 31) + 40;

/* Kept from case to case, because touching it for the first time is slow. */
static unsigned char *memory;

static MPI_Count next_stamp(MPI_Count at)
{
    return at >= bytes - TAIL                ? at + 1
           : at + STAMP_EVERY < bytes - TAIL ? at + STAMP_EVERY
                                             : bytes - TAIL;
}

static void stamp(int id)
{
    for (MPI_Count at = 0; at < bytes; at = next_stamp(at))
        memory[at] = MTest_PatternByte(id, 0, (size_t)at);
}

static void check_stamps(int id)
{
    for (MPI_Count at = 0; at < bytes; at = next_stamp(at))
        if (memory[at] != MTest_PatternByte(id, 0, (size_t)at)) {
            MTEST_FAIL(data_rule, "byte %lld: expected 0x%02x, got 0x%02x", (long long)at,
                       MTest_PatternByte(id, 0, (size_t)at), memory[at]);
            break;
        }
    MTEST_CHECK_GUARDS(memory, data_rule);
}

static Buffer whole(MPI_Datatype type, int unit)
{
    if (!memory)
        memory = MTest_Buffer((size_t)bytes, 0);
    stamp(0);
    return (Buffer){.address = memory, .count = bytes / unit, .type = type};
}

static void check_transfer(const SendCall *send, const ReceiveCall *receive, Form form,
                           Buffer buffer)
{
    MPI_Status status;
    MPI_Count elements = poisoned_int();
    if (MTest_Rank() == 0) {
        stamp(1);
        hear(1);
        MPI_Request request = begin_send(send, form, &buffer, in_world(1, TAG));
        end(send->style, &request, MPI_STATUS_IGNORE);
        return;
    }
    if (receive_posts(receive)) {
        MPI_Request request = begin_receive(receive->style, form, &buffer, in_world(0, TAG));
        tell(0);
        end(receive->style, &request, &status);
    } else {
        tell(0);
        status = receive_now(receive, form, &buffer, in_world(0, TAG));
    }
    check_stamps(1);
    check_status(&status, 0, TAG, buffer.type, buffer.count, count_rule);
    MTEST_CALL(MPI_Get_elements_x(&status, buffer.type, &elements));
    MTEST_CHECK_INT(elements, buffer.type == MPI_INT64_T ? buffer.count : bytes, count_rule);
}

#ifdef HAVE_MPI_SEND_C
/* Each way of detaching is used once or more. */
static void check_large_form(const SendCall *send, const ReceiveCall *receive)
{
    static const char rule[] =
        "MPI-5.0 3.6: detaching returns the size, or MPI_UNDEFINED if too big";
    const bool attaches = send->mode == BUFFERED && MTest_Rank() == 0;
    MPI_Count room = 0, size = poisoned_int();
    int small = poisoned_int();
    void *space = NULL;
    if (attaches) {
        MTEST_CALL(MPI_Pack_size_c(bytes, MPI_BYTE, MPI_COMM_WORLD, &room));
        room += MPI_BSEND_OVERHEAD;
        MTEST_CALL(MPI_Buffer_attach_c(MTest_Zeroed((size_t)room, 1), room));
    }
    check_transfer(send, receive, LARGE, whole(MPI_BYTE, 1));
    if (attaches && send->style == BLOCKING && MTest_Claims(4, 1)) {
        MTEST_CALL(MPI_Buffer_detach(&space, &small));
        MTEST_CHECK_INT(small, MPI_UNDEFINED, rule);
    } else if (attaches) {
        MTEST_CALL(MPI_Buffer_detach_c(&space, &size));
        MTEST_CHECK_INT(size, room, rule);
    }
    free(space);
}
#else
static void check_large_form(const SendCall *send, const ReceiveCall *receive)
{
    (void)send;
    (void)receive;
    need_form(LARGE);
}
#endif

/* To need no second buffer, rank 0 sends much and receives nothing, and rank 1 does the opposite.
 */
static void check_shift(const ShiftCall *call)
{
    const Buffer all = whole(MPI_BYTE, 1), nothing = {.type = MPI_BYTE};
    const Envelope peer = in_world(!MTest_Rank(), TAG);
    const bool sends = MTest_Rank() == 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    if (call->replaces && !sends) {
        receive_now(receive_calls, LARGE, &all, peer);
        check_stamps(1);
        stamp(2);
        call_send(send_calls, LARGE, &all, peer);
        return;
    }
    if (sends)
        stamp(1);
    const bool receives = call->replaces || !sends;
    request = call_shift(call, LARGE, sends ? &all : &nothing, peer, receives ? &all : &nothing,
                         peer, &status);
    end(call->style, &request, &status);
    check_stamps(call->replaces ? 2 : 1);
    if (call->style == BLOCKING)
        check_status(&status, peer.peer, TAG, MPI_BYTE, receives ? bytes : 0, count_rule);
}

static void check_items_of_bytes(void)
{
    MPI_Datatype type;
    MTEST_CALL(MPI_Type_contiguous(8, MPI_BYTE, &type));
    MTEST_CALL(MPI_Type_commit(&type));
    check_transfer(send_call(STANDARD, NONBLOCKING), &receive_calls[NONBLOCKING], PLAIN,
                   whole(type, 8));
    MTEST_CALL(MPI_Type_free(&type));
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    if (MTest_Size() != 2) {
        MTest_Skip("needs exactly 2 ranks");
        return fixture_done();
    }
    if (MTest_Case("an int count of wide elements"))
        check_transfer(send_calls, receive_calls, PLAIN, whole(MPI_INT64_T, 8));
    if (MTest_Case("an int count of derived items"))
        check_items_of_bytes();
    for (int i = 0, next = 0; i < SEND_CALLS; i++) {
        const SendCall *send = &send_calls[i];
        const int receive = send->mode == READY ? NONBLOCKING + i / MODES % 2 : next++;
        if (MTest_Case("%s_c, %s_c", send->name, receive_calls[receive].name))
            check_large_form(send, &receive_calls[receive]);
    }
    for (const ShiftCall *call = shift_calls; call < shift_calls + SHIFT_CALLS; call++)
        if (MTest_Case("%s_c", call->name) && need_shift(call, LARGE))
            check_shift(call);
    MTEST_FREE_BUFFER(memory, data_rule);
    return fixture_done();
}
