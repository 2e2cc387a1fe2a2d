/* Point-to-point latency, bandwidth and message rate, and the packing of datatypes. */
#include "packing.h"

static const char rule[] = "MPI-5.0 3.2.4: the receive buffer holds the message";

typedef struct {
    int size, slots, peer;
    bool leads, sends, receives;
    int (*send)(const void *, int, MPI_Datatype, int, int, MPI_Comm);
    unsigned char *out, *in;
    MPI_Request *requests;
    MPI_Status *statuses;
} Link;

static int isend_and_wait(const void *data, int count, MPI_Datatype type, int peer, int tag,
                          MPI_Comm comm)
{
    MPI_Request request;
    int code = MPI_Isend(data, count, type, peer, tag, comm, &request);
    return code != MPI_SUCCESS ? code : MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static int ping_pong(const Link *l)
{
    int codes = l->leads ? l->send(l->out, l->size, MPI_BYTE, l->peer, 0, MPI_COMM_WORLD) : 0;
    codes |= MPI_Recv(l->in, l->size, MPI_BYTE, l->peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return l->leads ? codes
                    : codes | l->send(l->out, l->size, MPI_BYTE, l->peer, 0, MPI_COMM_WORLD);
}

static int sendrecv(const Link *l)
{
    return MPI_Sendrecv(l->out, l->size, MPI_BYTE, l->peer, 0, l->in, l->size, MPI_BYTE, l->peer, 0,
                        MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static int irecv_send_wait(const Link *l)
{
    int codes = MPI_Irecv(l->in, l->size, MPI_BYTE, l->peer, 0, MPI_COMM_WORLD, l->requests);
    codes |= MPI_Send(l->out, l->size, MPI_BYTE, l->peer, 0, MPI_COMM_WORLD);
    return codes | MPI_Wait(l->requests, MPI_STATUS_IGNORE);
}

/* A batch of messages. One way, an empty reply keeps the sender from running ahead. */
static int stream(const Link *l)
{
    int codes = MPI_SUCCESS, count = 0;
    for (int slot = 0; slot < l->slots && l->receives; slot++)
        codes |= MPI_Irecv(l->in + (size_t)slot * l->size, l->size, MPI_BYTE, l->peer, 0,
                           MPI_COMM_WORLD, &l->requests[count++]);
    for (int slot = 0; slot < l->slots && l->sends; slot++)
        codes |=
            MPI_Isend(l->out, l->size, MPI_BYTE, l->peer, 0, MPI_COMM_WORLD, &l->requests[count++]);
    codes |= MPI_Waitall(count, l->requests, l->statuses);
    if (!l->sends)
        codes |= MPI_Send(NULL, 0, MPI_BYTE, l->peer, 1, MPI_COMM_WORLD);
    if (!l->receives)
        codes |= MPI_Recv(NULL, 0, MPI_BYTE, l->peer, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return codes;
}

typedef struct {
    const char *name;
    int (*repeat)(const Link *);
    int (*send)(const void *, int, MPI_Datatype, int, int, MPI_Comm);
    bool one_way, all_pairs;
} Way;

typedef struct {
    const Way *way;
    Link link;
} Traffic;

static void prepare(const MTestSample *sample)
{
    const Link *link = &((Traffic *)sample->context)->link;
    MTest_Poison(link->in, (size_t)link->slots * link->size);
}

static void run(const MTestSample *sample)
{
    const Traffic *traffic = sample->context;
    int codes = MPI_SUCCESS;
    for (int i = 0; i < sample->count && traffic->link.peer != MPI_PROC_NULL; i++)
        codes |= traffic->way->repeat(&traffic->link);
    MTEST_CALL(codes);
}

static void verify(const MTestSample *sample)
{
    const Link *link = &((Traffic *)sample->context)->link;
    for (size_t slot = 0; slot < (size_t)link->slots && link->receives; slot++)
        MTEST_CHECK_BYTES(link->in + slot * link->size, bytes_of(link->peer, link->size),
                          link->size, rule);
}

static void measure(const Way *way, int size)
{
    int rank = MTest_Rank(), pairs = way->all_pairs ? MTest_Size() / 2 : 1;
    bool active = rank < 2 * pairs, leads = rank < pairs, streams = way->repeat == stream;
    int slots = streams ? batch_of(size) : 1;
    Traffic traffic = {way,
                       {.size = size,
                        .slots = slots,
                        .peer = active ? (rank + pairs) % (2 * pairs) : MPI_PROC_NULL,
                        .leads = leads,
                        .sends = leads || !way->one_way,
                        .receives = active && (!leads || !way->one_way),
                        .send = way->send,
                        .out = MTest_Buffer(size, 0),
                        .in = MTest_Buffer((size_t)slots * size, 0),
                        .requests = MTest_Zeroed(2 * slots, sizeof(MPI_Request)),
                        .statuses = MTest_Zeroed(2 * slots, sizeof(MPI_Status))}};
    memcpy(traffic.link.out, bytes_of(rank, size), size);
    /* An operation is one message of any rank, but an exchange counts as one. */
    int messages = streams ? slots * pairs * (way->one_way ? 1 : 2) : way->send ? 2 : 1;
    MTest_Measure(&(MTestBenchmark){prepare, run, verify, &traffic, "bytes", size, messages, size,
                                    .series = MTEST_STEADY, .plot_bandwidth = streams});
    MTEST_FREE_BUFFER(traffic.link.out, rule);
    MTEST_FREE_BUFFER(traffic.link.in, rule);
    free(traffic.link.requests);
    free(traffic.link.statuses);
}

int main(int argc, char **argv)
{
    const Way ways[] = {
        {"latency: MPI_Send", ping_pong, .send = MPI_Send},
        {"latency: MPI_Ssend", ping_pong, .send = MPI_Ssend},
        {"latency: MPI_Isend + MPI_Wait", ping_pong, .send = isend_and_wait},
        {"exchange: MPI_Sendrecv", .repeat = sendrecv},
        {"exchange: MPI_Irecv + MPI_Send + MPI_Wait", .repeat = irecv_send_wait},
        {"bandwidth and message rate: one way", stream, .one_way = true},
        {"bandwidth and message rate: both ways", .repeat = stream},
        {"bandwidth and message rate: all pairs", stream, .one_way = true, .all_pairs = true},
    };
    MTest_BenchInit(&argc, &argv);
    if (MTest_Size() < 2) {
        MTest_Skip("it needs two processes");
        return MTest_Done();
    }
    for (const Way *way = ways; way < ways + MTEST_COUNT(ways); way++)
        if (MTest_BenchCase("%s", way->name))
            for (int i = 0, size; MTest_BenchSize(i, MESSAGE_SIZES, &size); i++)
                measure(way, size);
    MTest_Guideline("latency: MPI_Send", "latency: MPI_Ssend");
    MTest_Guideline("latency: MPI_Send", "latency: MPI_Isend + MPI_Wait");
    MTest_Guideline("exchange: MPI_Sendrecv", "exchange: MPI_Irecv + MPI_Send + MPI_Wait");
    measure_packing();
    return MTest_Done();
}
