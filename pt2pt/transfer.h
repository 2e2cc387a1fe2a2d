/* One message between two ranks, with every output of every call checked. */
#ifndef TRANSFER_H
#define TRANSFER_H

#include "completers.h"

typedef struct {
    MPI_Comm comm;
    /* Ranks of MPI_COMM_WORLD. They may be the same. */
    int sender, receiver;
    const SendCall *send;
    const ReceiveCall *receive;
    Form send_form, receive_form;
    const Completer *completer;
    Layout send_layout, receive_layout;
    MPI_Datatype basic;
    /* The receive buffer has `spare` more elements than the message. */
    int elements, spare, tag;
    bool any_source, any_tag, ignores_status;
    /* Otherwise the receive begins once the message has arrived. */
    bool receive_first;
    /* Messages go ahead that differ in source or tag alone. */
    bool has_decoys;
} Transfer;

/* Whether this is a correct program, even if standard sends buffer nothing. */
bool transfer_is_safe(const Transfer *transfer);

/* Every rank calls it. A persistent request is started three times, with different data. */
void transfer_run(const Transfer *transfer);

#endif
