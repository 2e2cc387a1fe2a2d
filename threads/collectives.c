/* Threads run collectives, and make communicators, at once. Each has a communicator of its own. */
#include "support.h"

enum { ROUNDS = 4 };

static MPI_Op user_sum;

/* The blocks of a collective: every other round they are long. */
typedef struct {
    int thread, round, count, root;
    int *out, *in;
    MPI_Comm comm;
} Blocks;

static int element(const Blocks *blocks, int rank, int position)
{
    return stamp(rank, blocks->thread, blocks->round + position % 1000);
}

/* Block `block` of the result is the sum of blocks `source` of the ranks `first` to `last`. */
static void check_block(const Blocks *blocks, int block, int source, int first, int last)
{
    for (int i = 0; i < blocks->count; i++) {
        int sum = 0;
        for (int rank = first; rank <= last; rank++)
            sum += element(blocks, rank, source * blocks->count + i);
        if (!MTEST_CHECK_INT(blocks->in[block * blocks->count + i], sum, concurrent_rule))
            return;
    }
}

/* Makes the blocking call in the first rounds, and the nonblocking one in the others. */
#define EITHER(blocks, blocking, nonblocking, ...)                                                 \
    do {                                                                                           \
        MPI_Request request = MPI_REQUEST_NULL;                                                    \
        MTEST_CALL((blocks)->round < ROUNDS / 2                                                    \
                       ? blocking(__VA_ARGS__, (blocks)->comm)                                     \
                       : nonblocking(__VA_ARGS__, (blocks)->comm, &request));                      \
        MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));                                         \
    } while (0)

static void broadcast(Blocks *b)
{
    if (MTest_Rank() == b->root)
        memcpy(b->in, b->out, b->count * sizeof(int));
    EITHER(b, MPI_Bcast, MPI_Ibcast, b->in, b->count, MPI_INT, b->root);
    check_block(b, 0, 0, b->root, b->root);
}

static void gather(Blocks *b)
{
    EITHER(b, MPI_Gather, MPI_Igather, b->out, b->count, MPI_INT, b->in, b->count, MPI_INT,
           b->root);
    for (int rank = 0; MTest_Rank() == b->root && rank < MTest_Size(); rank++)
        check_block(b, rank, 0, rank, rank);
}

static void scatter(Blocks *b)
{
    EITHER(b, MPI_Scatter, MPI_Iscatter, b->out, b->count, MPI_INT, b->in, b->count, MPI_INT,
           b->root);
    check_block(b, 0, MTest_Rank(), b->root, b->root);
}

static void gather_to_all(Blocks *b)
{
    EITHER(b, MPI_Allgather, MPI_Iallgather, b->out, b->count, MPI_INT, b->in, b->count, MPI_INT);
    for (int rank = 0; rank < MTest_Size(); rank++)
        check_block(b, rank, 0, rank, rank);
}

static void all_to_all(Blocks *b)
{
    EITHER(b, MPI_Alltoall, MPI_Ialltoall, b->out, b->count, MPI_INT, b->in, b->count, MPI_INT);
    for (int rank = 0; rank < MTest_Size(); rank++)
        check_block(b, rank, MTest_Rank(), rank, rank);
}

static void reduce(Blocks *b)
{
    EITHER(b, MPI_Reduce, MPI_Ireduce, b->out, b->in, b->count, MPI_INT, user_sum, b->root);
    if (MTest_Rank() == b->root)
        check_block(b, 0, 0, 0, MTest_Size() - 1);
}

static void reduce_to_all(Blocks *b)
{
    EITHER(b, MPI_Allreduce, MPI_Iallreduce, b->out, b->in, b->count, MPI_INT, MPI_SUM);
    check_block(b, 0, 0, 0, MTest_Size() - 1);
}

static void reduce_and_scatter(Blocks *b)
{
    EITHER(b, MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, b->out, b->in, b->count, MPI_INT,
           MPI_SUM);
    check_block(b, 0, MTest_Rank(), 0, MTest_Size() - 1);
}

static void scan(Blocks *b)
{
    EITHER(b, MPI_Scan, MPI_Iscan, b->out, b->in, b->count, MPI_INT, user_sum);
    check_block(b, 0, 0, 0, MTest_Rank());
}

static void reduce_persistently(Blocks *b)
{
#ifdef HAVE_MPI_BCAST_INIT
    MPI_Request request;
    MTEST_CALL(MPI_Allreduce_init(b->out, b->in, b->count, MPI_INT, MPI_SUM, b->comm, MPI_INFO_NULL,
                                  &request));
    for (int start = 0; start < 2; start++) {
        MTest_Poison(b->in, b->count * sizeof(int));
        MTEST_CALL(MPI_Start(&request));
        MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
        check_block(b, 0, 0, 0, MTest_Size() - 1);
    }
    MTEST_CALL(MPI_Request_free(&request));
#else
    (void)b;
    MTest_Missing("MPI_Allreduce_init", 4, 0);
#endif
}

static void (*collective)(Blocks *blocks);

static void run_collective(int thread)
{
    for (int round = 0; round < ROUNDS; round++) {
        Blocks blocks = {thread, round, round % 2 ? 5000 : 3, (thread + round) % MTest_Size(),
                         .comm = own_comms[thread]};
        int total = blocks.count * MTest_Size();
        blocks.out = MTest_Buffer(total * sizeof(int), 0);
        blocks.in = MTest_Buffer(total * sizeof(int), 0);
        for (int i = 0; i < total; i++)
            blocks.out[i] = element(&blocks, MTest_Rank(), i);
        meet();
        collective(&blocks);
        MTEST_FREE_BUFFER(blocks.out, concurrent_rule);
        MTEST_FREE_BUFFER(blocks.in, concurrent_rule);
    }
}

/* Each constructor gives a communicator with the ranks of MPI_COMM_WORLD. */

static MPI_Group everyone;

static int duplicate(int thread, MPI_Comm *made)
{
    return MPI_Comm_dup(own_comms[thread], made);
}

static int duplicate_without_blocking(int thread, MPI_Comm *made)
{
    MPI_Request request;
    MTEST_CALL(MPI_Comm_idup(own_comms[thread], made, &request));
    return MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static int split(int thread, MPI_Comm *made)
{
    return MPI_Comm_split(own_comms[thread], thread, 0, made);
}

static int create(int thread, MPI_Comm *made)
{
    return MPI_Comm_create(own_comms[thread], everyone, made);
}

/* MPI-5.0 7.4.2: here the tag tells the calls of threads apart. */
static int create_by_tag(int thread, MPI_Comm *made)
{
    return MPI_Comm_create_group(shared_comm, everyone, thread, made);
}

static int make_grid(int thread, MPI_Comm *made)
{
    return MPI_Cart_create(own_comms[thread], 1, &(int){MTest_Size()}, &(int){1}, 0, made);
}

static int part_and_merge(int thread, MPI_Comm *made)
{
    MPI_Comm side, inter;
    bool high = MTest_Rank() > 0;
    if (MTest_Size() == 1)
        return duplicate(thread, made);
    MTEST_CALL(MPI_Comm_split(own_comms[thread], high, 0, &side));
    MTEST_CALL(MPI_Intercomm_create(side, 0, own_comms[thread], !high, thread, &inter));
    MTEST_CALL(MPI_Intercomm_merge(inter, high, made));
    MTEST_CALL(MPI_Comm_free(&side));
    return MPI_Comm_free(&inter);
}

/* A constructor that needs no other process comes first, at other times on each rank. */
static int duplicate_self_first(int thread, MPI_Comm *made)
{
    if (thread == MTest_Rank() % THREADS) {
        MTEST_CALL(MPI_Comm_dup(MPI_COMM_SELF, made));
        MTEST_CALL(MPI_Comm_free(made));
    }
    return duplicate(thread, made);
}

typedef int Construct(int thread, MPI_Comm *made);
static Construct *construct;

static int mix_constructors(int thread, MPI_Comm *made)
{
    return (Construct *[THREADS]){split, duplicate_without_blocking, create_by_tag}[thread](thread,
                                                                                            made);
}

/* One thread sends on all the new communicators, and receives in the reverse order. */
static void check_contexts(const MPI_Comm *made)
{
    MPI_Request sends[THREADS];
    int numbers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = stamp(MTest_Rank(), i, 0);
        MTEST_CALL(MPI_Isend(&numbers[i], 1, MPI_INT, next_rank, 0, made[i], &sends[i]));
    }
    for (int i = THREADS - 1; i >= 0; i--) {
        int got = UNSET;
        MTEST_CALL(MPI_Recv(&got, 1, MPI_INT, previous_rank, 0, made[i], MPI_STATUS_IGNORE));
        MTEST_CHECK_INT(got, stamp(previous_rank, i, 0),
                        "MPI-5.0 11.6.1: communicators made at once have distinct contexts");
    }
    for (int i = 0; i < THREADS; i++)
        MTEST_CALL(MPI_Wait(&sends[i], MPI_STATUS_IGNORE));
}

static void run_constructor(int thread)
{
    static MPI_Comm made[THREADS];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Comm own = MPI_COMM_NULL;
        int relation = UNSET;
        meet();
        MTEST_CALL(construct(thread, &own));
        MTEST_CALL(MPI_Comm_compare(own, MPI_COMM_WORLD, &relation));
        MTEST_CHECK_INT(relation, MPI_CONGRUENT, concurrent_rule);
        made[thread] = own;
        meet();
        if (thread == round % THREADS)
            check_contexts(made);
        meet();
        MTEST_CALL(MPI_Comm_free(&own));
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*collective)(Blocks *blocks);
    } collectives[] = {{"broadcast", broadcast},
                       {"gather", gather},
                       {"scatter", scatter},
                       {"allgather", gather_to_all},
                       {"alltoall", all_to_all},
                       {"reduce", reduce},
                       {"allreduce", reduce_to_all},
                       {"reduce_scatter", reduce_and_scatter},
                       {"scan", scan},
                       {"persistent allreduce", reduce_persistently}};
    static const struct {
        const char *name;
        Construct *construct;
    } constructors[] = {{"MPI_Comm_dup", duplicate},
                        {"MPI_Comm_dup, of MPI_COMM_SELF too", duplicate_self_first},
                        {"MPI_Comm_idup", duplicate_without_blocking},
                        {"MPI_Comm_split", split},
                        {"MPI_Comm_create", create},
                        {"MPI_Comm_create_group", create_by_tag},
                        {"MPI_Cart_create", make_grid},
                        {"MPI_Intercomm_create and merge", part_and_merge},
                        {"three constructors", mix_constructors}};
    if (!start_at_level(&argc, &argv, MPI_THREAD_MULTIPLE))
        return MTest_Done();
    MTEST_CALL(MPI_Op_create(add_ints, 0, &user_sum));
    MTEST_CALL(MPI_Comm_group(MPI_COMM_WORLD, &everyone));
    for (size_t i = 0; i < MTEST_COUNT(collectives); i++) {
        collective = collectives[i].collective;
        if (MTest_Case("%s", collectives[i].name) &&
            (collective != reduce_persistently || MTest_Needs("a persistent collective", 4, 0)))
            run_crew(run_collective);
    }
    for (size_t i = 0; i < MTEST_COUNT(constructors); i++) {
        construct = constructors[i].construct;
        if (MTest_Case("%s", constructors[i].name))
            run_crew(run_constructor);
    }
    MTEST_CALL(MPI_Op_free(&user_sum));
    MTEST_CALL(MPI_Group_free(&everyone));
    return MTest_Done();
}
