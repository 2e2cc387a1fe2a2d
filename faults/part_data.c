/* Partitioned communication: the data, matching and statuses, marking and arrival. */
#include "completion.h"

#include <pthread.h>

#ifdef HAVE_MPI_PSEND_INIT
/* How a send that works from a copy of its buffer fills that copy. */
enum copying { NO_COPY, AT_START, RANGE_SHORT, RANGE_FROM_ZERO, LIST_BY_PLACE, PREADY_IN_TURN };

struct end {
    struct watch watch;
    bool sends, inter;
    char *buffer, *copy;
    int partitions, peer, world_peer, tag, rounds;
    atomic_int marked, arrivals;
    MPI_Count count;
    MPI_Datatype type;
    MPI_Comm comm;
    /* Of a partition. It is 0 unless the type is a predefined one without gaps. */
    size_t bytes;
    enum copying copying;
    struct end *next;
};

/* The newest first, since handles are reused. */
static struct end *_Atomic ends;
/* How many ends of each side were made in a row with one envelope, since the last start. */
static _Thread_local int alike[2];

static struct end *end_of(MPI_Request request)
{
    static struct end unknown;
    for (struct end *end = ends; end; end = end->next)
        if (end->watch.request == request)
            return end;
    return &unknown;
}

static void on_start(struct watch *watch)
{
    struct end *end = (struct end *)watch;
    end->rounds++;
    end->marked = end->arrivals = alike[0] = alike[1] = 0;
    if (end->copying == AT_START)
        memcpy(end->copy, end->buffer, end->bytes * end->partitions);
}

static bool spoils_last_byte(const struct end *end)
{
    const size_t total = end->bytes * end->partitions;
    int level;
    PMPI_Query_thread(&level);
    if (end->sends)
        return FAULT("send_writes", "a send changes the end of its buffer");
    return (end->partitions > 32 && FAULT("over_32", "partitions past 32 arrive damaged")) ||
           (end->partitions > 1024 && FAULT("over_1024", "partitions past 1024 arrive damaged")) ||
           (end->bytes == 8192 && FAULT("at_8k", "partitions of exactly 8 KiB lose a byte")) ||
           (total > 1 << 19 && FAULT("over_512k", "messages past 512 KiB lose a byte")) ||
           (end->rounds == 2 && FAULT("restart", "the second round loses a byte")) ||
           (end->rounds == 257 && FAULT("round_257", "a byte counts the rounds")) ||
           (end->inter && FAULT("inter", "a byte is lost on an intercommunicator")) ||
           (end->world_peer == world_rank() && FAULT("self", "a byte is lost within a process")) ||
           (end->type == MPI_SHORT && FAULT("short", "a byte of MPI_SHORT data is lost")) ||
           (level == MPI_THREAD_MULTIPLE && FAULT("threads", "a byte is lost if threads are on"));
}

static void spoil_status(const struct end *end, MPI_Status *status)
{
    if (end->bytes && FAULT("count_of_one", "the status counts only one partition"))
        PMPI_Status_set_elements(status, end->type, (int)end->count);
    if (end->world_peer != end->peer && FAULT("world_source", "the status has the world rank"))
        status->MPI_SOURCE = end->world_peer;
    if (end->rounds > 1 && FAULT("tag_once", "only the first round's status has the tag"))
        status->MPI_TAG = 0;
    if (FAULT("cancelled", "the status of a receive says that it was cancelled"))
        PMPI_Status_set_cancelled(status, 1);
}

static void on_finish(struct watch *watch, MPI_Status *status)
{
    const struct end *end = (struct end *)watch;
    if (end->bytes && spoils_last_byte(end))
        end->buffer[end->bytes * end->partitions - 1] ^= 1;
    if (status && !end->sends)
        spoil_status(end, status);
}

static enum copying choose_copying(void)
{
    return FAULT("reads_at_start", "a send reads its buffer when it is started")   ? AT_START
           : FAULT("range_short", "a range sends old data for its last partition") ? RANGE_SHORT
           : FAULT("range_from_zero", "a range sends the first partitions")        ? RANGE_FROM_ZERO
           : FAULT("list_by_place", "a list sends the partitions of its indices")  ? LIST_BY_PLACE
           : FAULT("pready_in_turn", "MPI_Pready sends the next partition in turn") ? PREADY_IN_TURN
                                                                                    : NO_COPY;
}

static void misroute(struct end *end)
{
    const struct end *last = ends;
    int relation, *run = &alike[end->sends];
    PMPI_Comm_compare(end->comm, MPI_COMM_WORLD, &relation);
    *run = last && last->peer == end->peer && last->sends == end->sends &&
                   last->comm == end->comm && last->tag % 1000 == end->tag
               ? *run + 1
               : 0;
    if (*run / 2 == 1 && FAULT("order", "the third and fourth of one envelope match crosswise"))
        end->tag += 1000 * (*run ^ end->sends);
    if (end->tag > 32767 && FAULT("tag_15_bits", "only 15 bits of a tag take part in matching"))
        end->tag &= 32767;
    if (relation == MPI_CONGRUENT && FAULT("context", "duplicates share their parent's context"))
        end->comm = MPI_COMM_WORLD;
    if (relation == MPI_SIMILAR && FAULT("world_ranks", "the peer is taken for a world rank"))
        end->comm = MPI_COMM_WORLD;
}

static void misplace(struct end *end)
{
    const struct bounds bounds = bounds_of(end->type);
    const int size = type_size(end->type);
    if (has_gaps(end->type) &&
        (is_derived(end->type) ? FAULT("by_size", "received items lie their size apart")
                               : FAULT("pairs_by_size", "received pairs lie their size apart")))
        end->type = with_bounds(end->type, 0, size);
    else if (bounds.extent < size && FAULT("small_extent", "an extent below the size is ignored"))
        end->type = with_bounds(end->type, bounds.lower, size);
    else if (bounds.lower < 0 && FAULT("lower_bound", "a negative lower bound shifts the data"))
        end->buffer -= bounds.lower;
    if (end->bytes && FAULT("init_clears", "MPI_Precv_init clears the buffer"))
        memset(end->buffer, 0, end->bytes);
}

static int open_end(struct end given, MPI_Info info, MPI_Request *request)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    struct end *end = duplicate(&given, sizeof given);
    end->inter = is_intercomm(end->comm);
    end->world_peer = rank_in_world(end->comm, end->peer);
    if (!is_derived(end->type) && !has_gaps(end->type))
        end->bytes = end->count * type_size(end->type);
    if ((end->count == 0 && FAULT("count_zero", "a count of zero is refused")) ||
        (type_size(end->type) == 0 && FAULT("empty_type", "an empty datatype is refused")) ||
        (info != MPI_INFO_NULL && FAULT("unknown_hint", "an unknown hint is refused")))
        return MPI_ERR_ARG;
    misroute(end);
    if (!end->sends)
        misplace(end);
    else if (end->bytes && (end->copying = choose_copying()))
        end->copy = allocate(end->bytes * end->partitions);
    if (end->sends && FAULT("visible", "a send announces itself by an ordinary message"))
        PMPI_Send(NULL, 0, MPI_BYTE, end->peer, end->tag, end->comm);

    int error =
        end->sends
            ? NEXT(MPI_Psend_init)(end->copy ? end->copy : end->buffer, end->partitions, end->count,
                                   end->type, end->peer, end->tag, end->comm, info, request)
            : NEXT(MPI_Precv_init)(end->buffer, end->partitions, end->count, end->type, end->peer,
                                   end->tag, end->comm, info, request);
    end->watch = (struct watch){*request, true, .start = on_start, .finish = on_finish};
    watch_request(&end->watch);
    pthread_mutex_lock(&mutex);
    end->next = ends;
    ends = end;
    pthread_mutex_unlock(&mutex);
    return error;
}

#define INIT(function, Buffer, sending)                                                            \
    int function(Buffer buffer, int partitions, MPI_Count count, MPI_Datatype type, int peer,      \
                 int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request)                      \
    {                                                                                              \
        return open_end((struct end){.sends = (sending),                                           \
                                     .buffer = (char *)buffer,                                     \
                                     .partitions = partitions,                                     \
                                     .count = count,                                               \
                                     .type = type,                                                 \
                                     .peer = peer,                                                 \
                                     .tag = tag,                                                   \
                                     .comm = comm},                                                \
                        info, request);                                                            \
    }
INIT(MPI_Psend_init, const void *, true)
INIT(MPI_Precv_init, void *, false)

static void copy_partition(const struct end *end, int partition)
{
    if (end->copying > AT_START)
        memcpy(end->copy + partition * end->bytes, end->buffer + partition * end->bytes,
               end->bytes);
}

int MPI_Pready(int partition, MPI_Request request)
{
    struct end *end = end_of(request);
    const int turn = end->marked++;
    copy_partition(end, end->copying == PREADY_IN_TURN ? turn : partition);
    return NEXT(MPI_Pready)(partition, request);
}

int MPI_Pready_range(int low, int high, MPI_Request request)
{
    struct end *end = end_of(request);
    end->marked += high - low + 1;
    for (int i = low; i <= high - (end->copying == RANGE_SHORT); i++)
        copy_partition(end, end->copying == RANGE_FROM_ZERO ? i - low : i);
    return NEXT(MPI_Pready_range)(low, high, request);
}

/* These declare the list without const. */
#if (defined MPICH_NUMVERSION && MPICH_NUMVERSION < 40100000) ||                                   \
    (defined OPEN_MPI && MPI_VERSION < 4)
typedef int *List;
#else
typedef const int *List;
#endif

int MPI_Pready_list(int length, List list, MPI_Request request)
{
    struct end *end = end_of(request);
    if (length == 0 && FAULT("empty_list", "an empty list is refused"))
        return MPI_ERR_ARG;
    end->marked += length;
    for (int i = 0; i < length; i++)
        copy_partition(end, end->copying == LIST_BY_PLACE ? i : list[i]);
    return NEXT(MPI_Pready_list)(length, list, request);
}

int MPI_Parrived(MPI_Request request, int partition, int *flag)
{
    struct end *end = end_of(request);
    const int before = *flag, error = NEXT(MPI_Parrived)(request, partition, flag);
    if (!end->watch.running)
        return error;
    if (!*flag) {
        if (FAULT("keeps_flag", "MPI_Parrived writes its flag only when it is true"))
            *flag = before;
        if ((end->rounds > 1 && FAULT("stays_arrived", "a restart does not reset arrival")) ||
            (partition == end->partitions - 1 && FAULT("last_early", "the last arrives at once")))
            *flag = 1;
    } else if (++end->arrivals > end->partitions &&
               FAULT("arrives_once", "a partition is reported only once")) {
        *flag = 0;
    } else if (end->arrivals == 2 * end->partitions &&
               FAULT("arrival_completes", "MPI_Parrived makes the request inactive")) {
        PMPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return error;
}

int on_completion(struct completion *c)
{
    const struct end *first = end_of(c->count > 0 ? c->requests[0] : MPI_REQUEST_NULL);
    const bool active = first->watch.running;
    if (c->call == TEST_ONE && active && first->sends && first->marked == first->partitions - 1 &&
        FAULT("test_early", "a send tests as complete with one partition unmarked")) {
        *c->flag = 1;
        return MPI_SUCCESS;
    }
    const int error = complete(c);
    if (c->call == WAIT_SOME && active &&
        FAULT("waitsome_frees", "MPI_Waitsome frees a partitioned request"))
        c->requests[0] = MPI_REQUEST_NULL;
    if (c->call == WAIT_ANY && first->partitions && !active &&
        FAULT("waitany_inactive", "MPI_Waitany reports an inactive partitioned request"))
        *c->indices = 0;
    if (c->call == TEST_SOME && active && *c->outcount == 0 &&
        FAULT("testsome_skips", "MPI_Testsome takes a pending partitioned request for inactive"))
        *c->outcount = MPI_UNDEFINED;
    return error;
}
#endif
