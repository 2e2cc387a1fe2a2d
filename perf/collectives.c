/* The cost of collectives called back to back. The root moves on with every call, so that it
 * cannot run ahead of the others. Sizes are those of one rank's block. */
#include "collective_calls.h"

static const char rule[] = "MPI-5.0 6.1: a collective delivers the data that its definition gives";

static const char *const job_names[JOBS] = {"barrier",   "new communicator", "broadcast", "gather",
                                            "scatter",   "allgather",        "alltoall",  "reduce",
                                            "allreduce", "reduce-scatter",   "scan"};

typedef struct {
    const Collective *collective;
    Blocks blocks;
    size_t count; /* of floats in a buffer */
} Run;

static void prepare(const MTestSample *sample)
{
    Run *run = sample->context;
    MTest_Poison(run->blocks.out, run->count * sizeof(float));
    run->blocks.new_rank = -1;
}

static void call(const MTestSample *sample)
{
    Run *run = sample->context;
    Blocks *blocks = &run->blocks;
    int codes = MPI_SUCCESS;
    blocks->root = (sample->done + blocks->ranks - 1) % blocks->ranks;
    for (int i = 0; i < sample->count; i++) {
        blocks->root = blocks->root + 1 < blocks->ranks ? blocks->root + 1 : 0;
        codes |= run->collective->call(blocks);
    }
    MTEST_CALL(codes);
}

/* Block `number` of the result should be the sum of block `source` of some ranks' input. */
static void check_block(const Run *run, int number, int source, int first_rank, int last_rank)
{
    size_t n = run->blocks.n;
    float *expected = MTest_Zeroed(n, sizeof *expected);
    for (int rank = first_rank; rank <= last_rank; rank++) {
        const float *input = numbers_of(rank, run->count) + source * n;
        for (size_t i = 0; i < n; i++)
            expected[i] += input[i];
    }
    MTEST_CHECK_BYTES(run->blocks.out + number * n, expected, n * sizeof *expected, rule);
    free(expected);
}

static void verify(const MTestSample *sample)
{
    const Run *run = sample->context;
    Job job = run->collective->job;
    int rank = run->blocks.rank, root = run->blocks.root, last = run->blocks.ranks - 1;
    bool was_root = sample->done > rank;
    if (job == NEW_COMMUNICATOR)
        MTEST_CHECK_INT(run->blocks.new_rank, rank, "MPI-5.0 7.4.2: the ranks keep their order");
    if (job == SCATTER || (job == BROADCAST && rank != root))
        check_block(run, 0, job == SCATTER ? rank : 0, root, root);
    if (job == ALLGATHER || job == ALLTOALL || (job == GATHER && was_root))
        for (int from = 0; from <= last; from++)
            check_block(run, from, job == ALLTOALL ? rank : 0, from, from);
    if (job > REDUCE || (job == REDUCE && was_root))
        check_block(run, 0, job == REDUCE_SCATTER ? rank : 0, 0, job == SCAN ? rank : last);
}

static void measure(const Collective *collective, int size)
{
    int ranks = MTest_Size(), n = size / (int)sizeof(float);
    if (size % sizeof(float) != 0 || n > INT_MAX / ranks)
        return;
    Run run = {collective, {.n = n, .rank = MTest_Rank(), .ranks = ranks}, (size_t)n * ranks};
    Blocks *b = &run.blocks;
    float **buffers[] = {&b->in, &b->out, &b->spare};
    for (size_t i = 0; i < MTEST_COUNT(buffers); i++)
        *buffers[i] = MTest_Buffer(run.count * sizeof(float), 0);
    memcpy(b->in, numbers_of(b->rank, run.count), run.count * sizeof(float));
    b->counts = MTest_Zeroed(ranks, sizeof(int));
    b->starts = MTest_Zeroed(ranks, sizeof(int));
    for (int rank = 0; rank < ranks; rank++) {
        b->counts[rank] = n;
        b->starts[rank] = rank * n;
    }

    MTest_Measure(&(MTestBenchmark){prepare, call, verify, &run,
                                    collective->job >= BROADCAST ? "bytes" : NULL, size,
                                    .series = MTEST_STEADY});
    for (size_t i = 0; i < MTEST_COUNT(buffers); i++)
        MTEST_FREE_BUFFER(*buffers[i], rule);
    free(b->counts);
    free(b->starts);
}

int main(int argc, char **argv)
{
    char name[100], own_call[sizeof name];
    MTest_BenchInit(&argc, &argv);
    for (const Collective *c = collectives; c->name; c++) {
        snprintf(name, sizeof name, "%s: %s", job_names[c->job], c->name);
        if (c == collectives || c->job != c[-1].job)
            memcpy(own_call, name, sizeof name);
        else
            MTest_Guideline(own_call, name);
        if (!MTest_BenchCase("%s", name))
            continue;
        if (c->job < BROADCAST)
            measure(c, 0);
        else
            for (int i = 0, size; MTest_BenchSize(i, "8,512,32K,512K", &size); i++)
                measure(c, size);
    }
    /* Nor should a call lose to one that does more. */
    MTest_Guideline("gather: MPI_Gather", "allgather: MPI_Allgather");
    MTest_Guideline("allgather: MPI_Allgather", "alltoall: MPI_Alltoall");
    MTest_Guideline("reduce: MPI_Reduce", "allreduce: MPI_Allreduce");
    return MTest_Done();
}
