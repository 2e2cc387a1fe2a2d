/* Messages of every length near which a library may change its protocol arrive whole. Such limits
 * are a power of two, give or take a header. */
#include "transfer.h"

enum { HEADER = 130, EVERY_LENGTH_UP_TO = 1 << 10, NEAR_UP_TO = 1 << 16, LONGEST = 1 << 22 };

static void run(Transfer transfer, int elements)
{
    static int turn;
    transfer.elements = elements;
    transfer.spare = ++turn % 5 ? 0 : 3;
    if (!transfer_is_safe(&transfer))
        transfer.send = send_call(transfer.send->mode, NONBLOCKING);
    transfer_run(&transfer);
}

static Transfer bytes_by(const SendCall *send, const ReceiveCall *receive, bool receive_first)
{
    return (Transfer){.comm = MPI_COMM_WORLD,
                      .receiver = last_rank(),
                      .send = send,
                      .receive = receive,
                      .completer = completers,
                      .basic = MPI_BYTE,
                      .tag = 3,
                      .receive_first = receive_first};
}

static void sweep_closely(Transfer transfer)
{
    const int longest = transfer.send->mode == STANDARD ? NEAR_UP_TO : NEAR_UP_TO / 4;
    for (int size = 0; size <= EVERY_LENGTH_UP_TO + HEADER; size++)
        run(transfer, size);
    for (int limit = 2 * EVERY_LENGTH_UP_TO; limit <= longest; limit *= 2)
        for (int size = limit - HEADER; size <= limit + HEADER; size++)
            run(transfer, size);
}

static void sweep_powers(Transfer transfer, int longest)
{
    for (int limit = 4; limit <= longest; limit *= 2)
        for (int size = limit - 1; size <= limit + 1; size++)
            run(transfer, size);
}

/* The sweep stops short to save time, and one message makes up for that. */
static void sweep_call(Transfer transfer)
{
    for (transfer.send_form = PLAIN; (int)transfer.send_form < FORMS_HERE; transfer.send_form++) {
        transfer.receive_form = transfer.send_form;
        sweep_powers(transfer, 2 * NEAR_UP_TO);
        run(transfer, LONGEST / 4 + 4097);
    }
}

static void sweep_gaps(Transfer transfer)
{
    transfer.basic = MPI_INT;
    for (int sides = 1; sides <= 3; sides++) {
        transfer.send_layout = sides & 1 ? VECTOR : DENSE;
        transfer.receive_layout = sides & 2 ? SPACED : DENSE;
        sweep_powers(transfer, NEAR_UP_TO / 2);
        run(transfer, LONG_MESSAGE / 2);
    }
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    for (int posted = 0; posted <= 1; posted++) {
        const char *order = posted ? "receive first" : "message first";
        const ReceiveCall *receive = &receive_calls[posted ? NONBLOCKING : BLOCKING];
        const Transfer standard = bytes_by(send_call(STANDARD, BLOCKING), receive, posted);
        for (Mode mode = STANDARD; mode < (posted ? MODES : READY); mode++)
            if (MTest_Case("every length, %s, %s", send_call(mode, BLOCKING)->name, order))
                sweep_closely(bytes_by(send_call(mode, BLOCKING), receive, posted));
        if (MTest_Case("megabytes, %s", order))
            sweep_powers(standard, LONGEST);
        if (MTest_Case("with gaps, %s", order))
            sweep_gaps(standard);
    }
    for (const SendCall *send = send_calls; send < send_calls + SEND_CALLS; send++)
        if (MTest_Case("powers of two, %s", send->name))
            sweep_call(bytes_by(send, &receive_calls[NONBLOCKING], true));
    for (const ReceiveCall *call = receive_calls; call < receive_calls + RECEIVE_CALLS; call++)
        if (MTest_Case("powers of two, received by %s", call->name))
            sweep_call(bytes_by(send_call(STANDARD, NONBLOCKING), call, false));
    return fixture_done();
}
