/* The data, the status and the mode of one kind of send or receive. */
#include "mechanical.h"
#include "transfer.h"

static bool sends_too_little(const struct transfer *t)
{
    MPI_Count bytes = bytes_in(t->out);
    return t->out.count > 1 && bytes > 0 &&
           ((sends(t, SEND, BLOCKING) && bytes > 1024 * KIB &&
             FAULT("huge_send_short", "MPI_Send of over 1 MiB leaves out the last element")) ||
            (sends(t, SEND, NONBLOCKING) && bytes == 8 * KIB &&
             FAULT("isend_at_threshold_short", "MPI_Isend of exactly 8 KiB is an element short")) ||
            (sends(t, RSEND, BLOCKING) && bytes > 16 * KIB &&
             FAULT("large_rsend_short", "MPI_Rsend of over 16 KiB is an element short")) ||
            (sends(t, BSEND, PERSISTENT) && is_derived(t->out.type) &&
             FAULT("bsend_init_derived_short",
                   "MPI_Bsend_init of a derived type is an element short")) ||
            (sends(t, SSEND, NONBLOCKING) && t->large &&
             FAULT("issend_c_short", "MPI_Issend_c leaves out the last element")));
}

static bool does_not_wait(const struct transfer *t)
{
    return (sends(t, SSEND, BLOCKING) &&
            FAULT("ssend_is_standard", "MPI_Ssend does not wait for the receive")) ||
           (sends(t, SSEND, NONBLOCKING) && bytes_in(t->out) == 0 &&
            FAULT("empty_issend_is_standard", "an empty MPI_Issend does not wait")) ||
           (sends(t, SSEND, PERSISTENT) &&
            FAULT("ssend_init_is_standard", "MPI_Ssend_init gives a standard send")) ||
           (sends(t, SSEND, NONBLOCKING) && is_intercomm(t->comm) &&
            FAULT("inter_issend_is_standard", "MPI_Issend does not wait between groups"));
}

static int transmit(struct transfer *t)
{
    if (sends_too_little(t))
        t->out.count--;
    if (does_not_wait(t))
        t->call = SEND;
    if (sends(t, BSEND, NONBLOCKING) && bytes_in(t->out) > 16 * KIB &&
        FAULT("large_ibsend_not_buffered", "MPI_Ibsend of over 16 KiB waits for the receive"))
        t->call = SSEND;
    if (sends(t, SEND, PERSISTENT) && is_ordinary(t->out) && bytes_in(t->out) <= KIB &&
        FAULT("send_init_copies_early", "MPI_Send_init of up to 1 KiB reads its buffer at once"))
        t->out = snapshot(t->out);
    if (sends(t, RSEND, NONBLOCKING) && is_ordinary(t->out) && has_gaps(t->out.type) &&
        FAULT("irsend_ignores_gaps", "MPI_Irsend takes its type for contiguous"))
        t->out = (struct region){hull(t->out).start, bytes_in(t->out), MPI_BYTE};
    if (sends(t, BSEND, BLOCKING) && t->out.start == MPI_BOTTOM && bytes_in(t->out) > 0 &&
        FAULT("bsend_from_bottom_empty", "MPI_Bsend takes MPI_BOTTOM for an empty buffer"))
        t->out.count = 0;
    return run_transfer(t);
}

static int receive_data(struct transfer *t)
{
    MPI_Count bytes = bytes_in(t->in);
    if (receives(t, RECV, PERSISTENT) &&
        FAULT("recv_init_fills_once", "MPI_Recv_init writes its buffer in the first run only"))
        return SPOIL_TRANSFER(t, LOSE, t->in, .spared_runs = 1);
    if (receives(t, RECV, NONBLOCKING) && bytes > 64 * KIB && has_gaps(t->in.type) &&
        FAULT("large_irecv_clears_gaps", "MPI_Irecv of over 64 KiB zeroes the gaps of its type"))
        return SPOIL_TRANSFER(t, HOLLOW, t->in);
    if (receives(t, MRECV, NONBLOCKING) && bytes > 16 * KIB &&
        FAULT("large_imrecv_lost", "MPI_Imrecv of over 16 KiB does not write its buffer"))
        return SPOIL_TRANSFER(t, LOSE, t->in);
    if (receives(t, RECV, BLOCKING) && t->in.count > 1 && t->source == MPI_ANY_SOURCE &&
        FAULT("wildcard_recv_clears_end",
              "MPI_Recv from any source zeroes the last element of its buffer"))
        return SPOIL_TRANSFER(t, CLEAR, tail(t->in, 1));
    if (receives(t, REPLACE, BLOCKING) && is_derived(t->in.type) &&
        FAULT("replace_derived_lost", "MPI_Sendrecv_replace does not receive a derived type"))
        return SPOIL_TRANSFER(t, LOSE, t->in);
    if (t->call == REPLACE && t->form == BLOCKING && t->source == MPI_PROC_NULL &&
        FAULT("replace_from_null_clears",
              "MPI_Sendrecv_replace from MPI_PROC_NULL zeroes the data"))
        return SPOIL_TRANSFER(t, CLEAR, t->in);
    if (receives(t, SENDRECV, NONBLOCKING) && t->dest != t->source &&
        FAULT("isendrecv_shift_lost", "MPI_Isendrecv with two peers does not write its buffer"))
        return SPOIL_TRANSFER(t, LOSE, t->in);
    if (receives(t, SENDRECV, BLOCKING) && t->source == comm_rank(t->comm) && bytes > 4 * KIB &&
        FAULT("own_sendrecv_short",
              "MPI_Sendrecv of over 4 KiB from oneself does not write the last element"))
        return SPOIL_TRANSFER(t, LOSE, tail(t->in, 1));
    return run_transfer(t);
}

static int receive(struct transfer *t)
{
    if (receives(t, RECV, BLOCKING) && rank_in_world(t->comm, t->source) != t->source &&
        FAULT("source_is_world_rank", "the status of MPI_Recv has the sender's world rank"))
        return SPOIL_TRANSFER(t, SET_SOURCE, .value = rank_in_world(t->comm, t->source));
    if (receives(t, RECV, PERSISTENT) && t->recv_tag == MPI_ANY_TAG &&
        FAULT("recv_init_keeps_any_tag", "the status of MPI_Recv_init keeps MPI_ANY_TAG"))
        return SPOIL_TRANSFER(t, SET_TAG, .value = MPI_ANY_TAG);
    if (receives(t, RECV, NONBLOCKING) && t->recv_tag > INT16_MAX &&
        FAULT("status_tag_has_15_bits", "the status of MPI_Irecv keeps 15 bits of the tag"))
        return SPOIL_TRANSFER(t, SET_TAG, .value = t->recv_tag & INT16_MAX);
    if (receives(t, SENDRECV, BLOCKING) && t->send_tag != t->recv_tag &&
        FAULT("sendrecv_reports_send_tag", "the status of MPI_Sendrecv has the tag sent"))
        return SPOIL_TRANSFER(t, SET_TAG, .value = t->send_tag);
    if (receives(t, REPLACE, BLOCKING) && t->source == MPI_ANY_SOURCE &&
        FAULT("replace_keeps_any_source",
              "the status of MPI_Sendrecv_replace keeps MPI_ANY_SOURCE"))
        return SPOIL_TRANSFER(t, SET_SOURCE, .value = MPI_ANY_SOURCE);
    if (receives(t, MRECV, BLOCKING) &&
        FAULT("mrecv_counts_buffer", "the status of MPI_Mrecv has the size of the buffer"))
        return SPOIL_TRANSFER(t, SET_BYTES, .value = bytes_in(t->in));
    if (t->call == RECV && t->form == BLOCKING && t->source == MPI_PROC_NULL &&
        t->recv_tag != MPI_ANY_TAG &&
        FAULT("null_recv_keeps_tag", "MPI_Recv from MPI_PROC_NULL reports the tag asked for"))
        return SPOIL_TRANSFER(t, SET_TAG, .value = t->recv_tag);
    return is_ordinary(t->in) ? receive_data(t) : run_transfer(t);
}

/* The size of this thread's latest send that was held back. */
static _Thread_local MPI_Count held_bytes;

int on_transfer(struct transfer *t)
{
    if (!(t->call & SENDS)) {
        release_send();
        return receive(t);
    }
    MPI_Count bytes = bytes_in(t->out);
    if (bytes >= held_bytes)
        release_send();
    if (sends(t, SEND, NONBLOCKING) && bytes > 16 * KIB && is_ordinary(t->out) &&
        FAULT("small_overtakes_large", "a smaller message overtakes an MPI_Isend of over 16 KiB")) {
        held_bytes = bytes;
        return hold_send(t);
    }
    int error = transmit(t);
    release_send();
    return error;
}

int on_completion(struct completion *c)
{
    release_send();
    return complete(c);
}

/* These may wait for a send that is held back. */
// clang-format off
WRAP(MPI_Barrier, (MPI_Comm comm), (comm), release_send(), )
WRAP(MPI_Probe, (int source, int tag, MPI_Comm comm, MPI_Status *status),
     (source, tag, comm, status), release_send(), )
WRAP(MPI_Iprobe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status),
     (source, tag, comm, flag, status), release_send(), )
WRAP(MPI_Mprobe, (int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status),
     (source, tag, comm, message, status), release_send(), )
WRAP(MPI_Improbe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status),
     (source, tag, comm, flag, message, status), release_send(), )
// clang-format on
