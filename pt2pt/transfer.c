/* One message between two ranks, with every output of every call checked. */
#include "transfer.h"

/* What one rank knows of its part as the sender or as the receiver. */
typedef struct {
    bool plays;
    Envelope envelope;
    Buffer buffer;
    MPI_Request request, decoy;
    MPI_Status storage, *status;
} Side;

bool transfer_is_safe(const Transfer *transfer)
{
    if (transfer->receive_first && receive_posts(transfer->receive))
        return true;
    return transfer->send->mode != READY &&
           (transfer->sender != transfer->receiver || !send_blocks(transfer->send));
}

static void start(MPI_Request *request, int round)
{
    MTEST_CALL(round % 2 ? MPI_Startall(1, request) : MPI_Start(request));
}

static Envelope tag_decoy(const Transfer *transfer, int peer)
{
    bool wanted = transfer->has_decoys && !transfer->any_tag;
    return (Envelope){transfer->comm, wanted ? rank_in(transfer->comm, peer) : MPI_UNDEFINED,
                      transfer->tag > 0 ? transfer->tag - 1 : 1};
}

/* The receiver sends this one to itself. */
static Envelope source_decoy(const Transfer *transfer)
{
    bool wanted =
        transfer->has_decoys && !transfer->any_source && transfer->sender != transfer->receiver;
    return (Envelope){transfer->comm,
                      wanted ? rank_in(transfer->comm, transfer->receiver) : MPI_UNDEFINED,
                      transfer->tag};
}

static MPI_Request send_decoy(Envelope to)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (to.peer != MPI_UNDEFINED)
        MTEST_CALL(PMPI_Isend(NULL, 0, MPI_BYTE, to.peer, to.tag, to.comm, &request));
    return request;
}

static void receive_decoy(Envelope from)
{
    if (from.peer != MPI_UNDEFINED)
        MTEST_CALL(PMPI_Recv(NULL, 0, MPI_BYTE, from.peer, from.tag, from.comm, MPI_STATUS_IGNORE));
}

static void finish_send(const Transfer *transfer, Side *out, int id)
{
    if (transfer->send->style != BLOCKING) {
        complete(transfer->completer, transfer->send->style, &out->request, out->status);
        if (!transfer->ignores_status)
            MTEST_CHECK(!was_cancelled(out->status),
                        "MPI-5.0 3.7.3: the status of a send says that it was not cancelled");
    }
    CHECK_BUFFER(&out->buffer, transfer->elements, id,
                 "MPI-5.0 3.7.3: a send leaves its buffer unchanged");
    buffer_poison(&out->buffer);
}

static bool finishes_alone(const SendCall *send)
{
    return send->style == BLOCKING || send->mode == BUFFERED;
}

static void start_send(const Transfer *transfer, Side *out, int round, int id)
{
    const SendCall *send = transfer->send;
    if (send->mode == BUFFERED)
        attach(room_for(&out->buffer));
    /* Some libraries cannot start a buffered send twice; requests.c has cases for that. */
    if (send->style == PERSISTENT && send->mode == BUFFERED && round > 0)
        free_request(&out->request);
    if (send->style == PERSISTENT && (send->mode == BUFFERED || round == 0))
        out->request = call_send(send, transfer->send_form, &out->buffer, out->envelope);
    buffer_fill(&out->buffer, transfer->elements, id);
    hear(transfer->receiver);
    out->decoy = send_decoy(tag_decoy(transfer, transfer->receiver));
    if (send->style == PERSISTENT)
        start(&out->request, round);
    else
        out->request = call_send(send, transfer->send_form, &out->buffer, out->envelope);
    if (finishes_alone(send))
        finish_send(transfer, out, id);
}

static void start_receive(const Transfer *transfer, Side *in, int round)
{
    const ReceiveCall *receive = transfer->receive;
    MPI_Message message = MPI_MESSAGE_NULL;
    if (receive->probe != NO_PROBE) {
        await_probe(receive->probe, in->envelope, &message, in->status);
        if (!transfer->ignores_status)
            check_status_for(&in->buffer, in->status, rank_in(transfer->comm, transfer->sender),
                             transfer->tag, transfer->elements);
    }
    if (receive->style != PERSISTENT || round == 0)
        in->request =
            call_receive(receive->style, transfer->receive_form, &in->buffer, in->envelope,
                         receive->probe >= MPROBE ? &message : NULL, in->status);
    if (receive->style == PERSISTENT)
        start(&in->request, round);
}

static void finish_receive(const Transfer *transfer, Side *in, int id)
{
    if (transfer->receive->style != BLOCKING)
        complete(transfer->completer, transfer->receive->style, &in->request, in->status);
    check_received(&in->buffer, in->status, rank_in(transfer->comm, transfer->sender),
                   transfer->tag, transfer->elements, id);
    buffer_poison(&in->buffer);
    receive_decoy(tag_decoy(transfer, transfer->sender));
    receive_decoy(source_decoy(transfer));
    MTEST_CALL(PMPI_Wait(&in->decoy, MPI_STATUS_IGNORE));
}

static void run_round(const Transfer *transfer, Side *out, Side *in, int round, int id)
{
    const bool posts = transfer->receive_first && receive_posts(transfer->receive);
    if (in->plays) {
        in->decoy = send_decoy(source_decoy(transfer));
        if (posts)
            start_receive(transfer, in, round);
        tell(transfer->sender);
    }
    if (out->plays)
        start_send(transfer, out, round, id);
    if (in->plays) {
        if (!transfer->receive_first)
            MTEST_CALL(PMPI_Probe(rank_in(transfer->comm, transfer->sender), transfer->tag,
                                  transfer->comm, MPI_STATUS_IGNORE));
        if (!posts)
            start_receive(transfer, in, round);
        finish_receive(transfer, in, id);
    }
    if (out->plays) {
        if (!finishes_alone(transfer->send))
            finish_send(transfer, out, id);
        if (transfer->send->mode == BUFFERED)
            detach();
        MTEST_CALL(PMPI_Wait(&out->decoy, MPI_STATUS_IGNORE));
    }
}

static void describe(const Transfer *t, int round)
{
    MTest_Detail("%d>%d %s%s, %s%s%s, %s, %d+%d %s>%s, tag %d%s%s, round %d", t->sender,
                 t->receiver, t->send->name, suffix(t->send_form), t->receive->name,
                 suffix(t->receive_form), t->receive_first ? " first" : "", t->completer->name,
                 t->elements, t->spare, layout_names[t->send_layout],
                 layout_names[t->receive_layout], t->tag, t->any_tag ? " as any" : "",
                 t->any_source ? ", any source" : "", round);
}

static void leave(Side *side, Style style)
{
    if (!side->plays)
        return;
    if (style == PERSISTENT)
        free_request(&side->request);
    buffer_free(&side->buffer);
}

void transfer_run(const Transfer *transfer)
{
    static int transfers;
    const bool repeats =
        transfer->send->style == PERSISTENT || transfer->receive->style == PERSISTENT;
    const int rounds = repeats ? 3 : 1, first_id = 3 * transfers++;
    Side out = {.plays = MTest_Rank() == transfer->sender};
    Side in = {.plays = MTest_Rank() == transfer->receiver};
    out.status = transfer->ignores_status ? MPI_STATUS_IGNORE : &out.storage;
    in.status = transfer->ignores_status ? MPI_STATUS_IGNORE : &in.storage;
    if (out.plays) {
        out.envelope =
            (Envelope){transfer->comm, rank_in(transfer->comm, transfer->receiver), transfer->tag};
        out.buffer = buffer_make(transfer->send_layout, transfer->basic, transfer->elements);
    }
    if (in.plays) {
        int source =
            transfer->any_source ? MPI_ANY_SOURCE : rank_in(transfer->comm, transfer->sender);
        in.envelope =
            (Envelope){transfer->comm, source, transfer->any_tag ? MPI_ANY_TAG : transfer->tag};
        in.buffer = buffer_make(transfer->receive_layout, transfer->basic,
                                transfer->elements + transfer->spare);
    }
    for (int round = 0; round < rounds && (out.plays || in.plays); round++) {
        describe(transfer, round);
        run_round(transfer, &out, &in, round, first_id + round);
    }
    leave(&out, transfer->send->style);
    leave(&in, transfer->receive->style);
}
