/* Every send call delivers to every receive call, whatever the size, layout, tag and order of
 * arrival, and every status says what came. */
#include "transfer.h"

enum {
    RECEIVE,
    RECEIVE_FORM,
    SIZE,
    BASIC,
    SEND_LAYOUT,
    RECEIVE_LAYOUT,
    SPARE,
    TAG,
    WILDCARDS,
    ORDER,
    STATUS,
    ROUTE,
    AXES
};

enum { BASICS = 3, TAGS = 5, ROUTES = 3 };

static const int lengths[] = {0, 1, 2, 37, 1025, 5000, 17001};
static const int spares[] = {0, 1, 100};

static Transfer transfer_of(const int *row, const SendCall *send)
{
    const MPI_Datatype basics[BASICS] = {MPI_BYTE, MPI_INT, MPI_INT64_T};
    const int tags[TAGS] = {0, 1, 4711, 32767, largest_tag()};
    const int senders[ROUTES] = {0, last_rank(), last_rank()};
    const int receivers[ROUTES] = {last_rank(), 0, last_rank()};
    return (Transfer){.comm = MPI_COMM_WORLD,
                      .sender = senders[row[ROUTE]],
                      .receiver = receivers[row[ROUTE]],
                      .send = send,
                      .receive = &receive_calls[row[RECEIVE]],
                      .receive_form = row[RECEIVE_FORM],
                      .send_layout = row[SEND_LAYOUT],
                      .receive_layout = row[RECEIVE_LAYOUT],
                      .basic = basics[row[BASIC]],
                      .elements = lengths[row[SIZE]],
                      .spare = spares[row[SPARE]],
                      .tag = tags[row[TAG]],
                      .any_source = row[WILDCARDS] & 1,
                      .any_tag = row[WILDCARDS] & 2,
                      .ignores_status = row[STATUS] == 0,
                      .receive_first = row[ORDER],
                      .has_decoys = true};
}

static void sweep_receives(const SendCall *send, Form form)
{
    const int sizes[AXES] = {[RECEIVE] = RECEIVE_CALLS,
                             [RECEIVE_FORM] = FORMS_HERE,
                             [SIZE] = MTEST_COUNT(lengths),
                             [BASIC] = BASICS,
                             [SEND_LAYOUT] = LAYOUTS,
                             [RECEIVE_LAYOUT] = LAYOUTS,
                             [SPARE] = MTEST_COUNT(spares),
                             [TAG] = TAGS,
                             [WILDCARDS] = 4,
                             [ORDER] = 2,
                             [STATUS] = 5,
                             [ROUTE] = ROUTES};
    int turn = (int)(send - send_calls) * FORMS + form;
    MTestSweep sweep = MTest_Sweep(turn, AXES, sizes, NULL, NULL);
    while (MTest_SweepNext(&sweep)) {
        Transfer transfer = transfer_of(sweep.row, send);
        transfer.send_form = form;
        transfer.completer = any_completer(turn++);
        /* An unsafe row gives up its route, or failing that its receive, and keeps the rest. */
        if (!transfer_is_safe(&transfer))
            transfer.sender = (transfer.receiver + 1) % MTest_Size();
        if (!transfer_is_safe(&transfer)) {
            transfer.sender = transfer_of(sweep.row, send).sender;
            transfer.receive = &receive_calls[sweep.row[ORDER] ? NONBLOCKING : PERSISTENT];
            transfer.receive_first = true;
        }
        transfer_run(&transfer);
    }
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    for (Form form = PLAIN; form < FORMS; form++)
        for (const SendCall *send = send_calls; send < send_calls + SEND_CALLS; send++)
            if (MTest_Case("%s%s", send->name, suffix(form)) && need_form(form))
                sweep_receives(send, form);
    return fixture_done();
}
