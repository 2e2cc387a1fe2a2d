/* Transfers that are under way together never overlap, since the result would be undefined. Each
 * goes to a place of its own: one of several slots, in the lane of the other rank. */
#include "transfers.h"

static const char rule[] = "MPI-5.0 12.7: completed one-sided operations have moved their data";

/* Below this, sums of floats are exact. */
enum { EXACT = 1 << 24, ALIGNMENT = 64 };
static const double busy_seconds = 200e-6, head_start = 20e-6;

typedef struct {
    Transfer is;
    int size, elements, slots, lanes, rank, ranks;
    size_t bytes; /* of all slots of all lanes */
    int *targets, target_count;
    MPI_Aint *starts;
    Window window;
    MPI_Group peer;
    unsigned char *source, *results;
} Run;

static bool accesses(const Run *run, int origin, int target)
{
    int distance = (target - origin + run->ranks) % run->ranks;
    switch (run->is.pattern) {
    case BOTH_WAYS:
        return origin + target == 1;
    case ALL_TO_ONE:
        return target == 0;
    case ONE_TO_ALL:
        return origin == 0 && target != 0;
    case ALL_TO_ALL:
        return distance != 0;
    case RING:
        return distance == 1 || distance == run->ranks - 1;
    default:
        return origin == 0 && target == 1;
    }
}

static bool adds(const Run *run)
{
    return run->is.operation == ACCUMULATE ||
           (run->is.operation >= GET_ACCUMULATE && run->is.operation <= FETCH_AND_OP);
}

static size_t place(const Run *run, int other_rank, int slot)
{
    return ((size_t)(run->lanes > 1 ? other_rank : 0) * run->slots + slot) * run->size;
}

static int start_transfer(Run *run, int target, int slot, int number)
{
    MPI_Win win = run->window.win;
    MPI_Aint at = run->starts[target] + (MPI_Aint)place(run, run->rank, slot);
    void *result = run->results + place(run, target, slot);
    int size = run->size, n = run->elements, *swap = (int *)run->source;
    switch (run->is.operation) {
    case PUT:
        return MPI_Put(run->source, size, MPI_BYTE, target, at, size, MPI_BYTE, win);
    case GET:
        return MPI_Get(result, size, MPI_BYTE, target, run->starts[target], size, MPI_BYTE, win);
    case ACCUMULATE:
        return MPI_Accumulate(run->source, n, MPI_FLOAT, target, at, n, MPI_FLOAT, MPI_SUM, win);
    case REPLACE:
        return MPI_Accumulate(run->source, size, MPI_BYTE, target, at, size, MPI_BYTE, MPI_REPLACE,
                              win);
    case FETCH_AND_OP:
        return MPI_Fetch_and_op(run->source, result, MPI_FLOAT, target, at, MPI_SUM, win);
    case COMPARE_AND_SWAP:
        swap[0] = number + 1;
        swap[1] = number;
        return MPI_Compare_and_swap(&swap[0], &swap[1], result, MPI_INT, target, at, win);
    default:
        return MPI_Get_accumulate(run->source, n, MPI_FLOAT, result, n, MPI_FLOAT, target, at, n,
                                  MPI_FLOAT, MPI_SUM, win);
    }
}

/* POST_START and LOCK serve ONE_WAY only. */
static int open_epoch(const Run *run)
{
    MPI_Win win = run->window.win;
    if (run->is.synchronization == FENCE_PAIR)
        return MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    if (run->is.synchronization == POST_START && run->rank < 2)
        return run->rank == 0 ? MPI_Win_start(run->peer, 0, win) : MPI_Win_post(run->peer, 0, win);
    if (run->is.synchronization == LOCK && run->rank == 0)
        return MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    return MPI_SUCCESS;
}

static int complete(const Run *run)
{
    MPI_Win win = run->window.win;
    int codes = MPI_SUCCESS;
    switch (run->is.synchronization) {
    case FENCE:
        return MPI_Win_fence(0, win);
    case FENCE_NOSTORE:
        return MPI_Win_fence(MPI_MODE_NOSTORE, win);
    case FENCE_PAIR:
        return MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    case POST_START:
        return run->rank == 0 ? MPI_Win_complete(win) : run->rank == 1 ? MPI_Win_wait(win) : codes;
    case LOCK:
        return run->rank == 0 ? MPI_Win_unlock(1, win) : codes;
    case FLUSH_ALL:
        return MPI_Win_flush_all(win);
    case FLUSH_LOCAL_ALL:
        return MPI_Win_flush_local_all(win);
    default:
        for (int t = 0; t < run->target_count; t++)
            codes |= run->is.synchronization == FLUSH ? MPI_Win_flush(run->targets[t], win)
                                                      : MPI_Win_flush_local(run->targets[t], win);
        return codes;
    }
}

static void transfer(const MTestSample *sample)
{
    Run *run = sample->context;
    int codes = MPI_SUCCESS, at_once = run->is.batched ? run->slots : 1;
    int slot = run->is.batched ? 0 : sample->done % run->slots;
    /* A passive target waits in the core's reduction, where the library can make progress. */
    if (run->is.synchronization >= LOCK && run->target_count == 0)
        return;
    for (int i = 0; i < sample->count; i++) {
        codes |= open_epoch(run);
        for (int end = slot + at_once; slot < end; slot++)
            for (int t = 0; t < run->target_count; t++)
                codes |= start_transfer(run, run->targets[t], slot, sample->done + i);
        codes |= complete(run);
        if (slot < run->slots)
            continue;
        slot = 0;
        /* A slot is free again only when its transfer is complete at the target too. */
        if (run->is.synchronization >= FLUSH_LOCAL)
            codes |= MPI_Win_flush_all(run->window.win);
    }
    MTEST_CALL(codes);
}

static void transfer_to_busy_target(const MTestSample *sample)
{
    compute_for(MTest_Rank() == 1 ? head_start + busy_seconds : head_start);
    MTest_PhaseStart(sample->phases, "at the origin");
    transfer(sample);
    MTest_PhaseStop(sample->phases, "at the origin");
}

static bool fences_stay_open(const Run *run)
{
    return run->is.synchronization == FENCE || run->is.synchronization == FENCE_NOSTORE;
}

static void prepare(const MTestSample *sample)
{
    Run *run = sample->context;
    MPI_Win win = run->window.win;
    bool counts = adds(run) || run->is.operation == COMPARE_AND_SWAP;
    MTEST_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, run->rank, 0, win));
    if (run->is.operation == GET)
        memcpy(run->window.memory, run->source, run->size);
    else
        memset(run->window.memory, counts ? 0 : MTEST_POISON, run->bytes);
    MTEST_CALL(MPI_Win_unlock(run->rank, win));
    if (run->is.operation == GET || run->is.operation >= GET_ACCUMULATE)
        MTest_Poison(run->results, run->bytes);
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    if (fences_stay_open(run))
        MTEST_CALL(MPI_Win_fence(0, win));
    if (run->is.synchronization >= FLUSH)
        MTEST_CALL(MPI_Win_lock_all(0, win));
}

static int uses_of(const Run *run, int slot, int done)
{
    return run->is.batched ? done : done / run->slots + (slot < done % run->slots);
}

/* `got` should hold what all origins add to the target in `uses` rounds. */
static void check_sums(const Run *run, const void *got, int target, int uses)
{
    float *sums = MTest_Zeroed(run->elements, sizeof *sums);
    for (int origin = 0; origin < run->ranks; origin++) {
        const float *numbers = numbers_of(origin, run->elements);
        for (int i = accesses(run, origin, target) ? 0 : run->elements; i < run->elements; i++)
            sums[i] += numbers[i] * (float)uses;
    }
    MTEST_CHECK_BYTES(got, sums, run->size, rule);
    free(sums);
}

static void check_slot(const Run *run, int other, int slot, int uses)
{
    const unsigned char *window = run->window.memory + place(run, other, slot);
    const unsigned char *result = run->results + place(run, other, slot);
    bool incoming = accesses(run, other, run->rank), outgoing = accesses(run, run->rank, other);
    Operation operation = run->is.operation;
    if (operation == COMPARE_AND_SWAP) {
        if (incoming)
            MTEST_CHECK_INT(*(const int *)window, uses, rule);
        if (outgoing)
            MTEST_CHECK_INT(*(const int *)result, uses - 1, rule);
    } else if (adds(run)) {
        if (incoming && other == 0)
            check_sums(run, window, run->rank, uses);
        if (outgoing && operation != ACCUMULATE)
            check_sums(run, result, other, uses - 1);
    } else if (operation == GET ? outgoing : incoming) {
        const unsigned char *arrived = operation == GET ? result : window;
        MTEST_CHECK_BYTES(arrived, bytes_of(other, run->size), run->size, rule);
    }
}

static void verify(const MTestSample *sample)
{
    const Run *run = sample->context;
    MPI_Win win = run->window.win;
    if (fences_stay_open(run))
        MTEST_CALL(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
    if (run->is.synchronization >= FLUSH)
        MTEST_CALL(MPI_Win_unlock_all(win));
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    MTEST_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, run->rank, 0, win));
    for (int other = 0; other < run->ranks; other++)
        for (int slot = 0; slot < run->slots && uses_of(run, slot, sample->done) > 0; slot++)
            check_slot(run, other, slot, uses_of(run, slot, sample->done));
    MTEST_CALL(MPI_Win_unlock(run->rank, win));
}

static void begin(Run *run)
{
    MPI_Group world;
    int peer = run->rank == 0;
    run->targets = MTest_Zeroed(run->ranks, sizeof *run->targets);
    for (int distance = 1; distance <= run->ranks; distance++)
        if (accesses(run, run->rank, (run->rank + distance) % run->ranks))
            run->targets[run->target_count++] = (run->rank + distance) % run->ranks;
    MTEST_CALL(MPI_Comm_group(MPI_COMM_WORLD, &world));
    MTEST_CALL(MPI_Group_incl(world, 1, &peer, &run->peer));
    MTEST_CALL(MPI_Group_free(&world));

    run->bytes = (size_t)run->lanes * run->slots * run->size;
    MTEST_CALL(MPI_Alloc_mem(run->size + ALIGNMENT, MPI_INFO_NULL, &run->source));
    MTEST_CALL(MPI_Alloc_mem((MPI_Aint)run->bytes + 1, MPI_INFO_NULL, &run->results));
    if (adds(run))
        memcpy(run->source, numbers_of(run->rank, run->elements), run->size);
    else
        memcpy(run->source, bytes_of(run->rank, run->size), run->size);

    /* Some libraries lay the ranks' memory end to end. */
    run->window =
        (Window){run->is.kind, .size = (MPI_Aint)(run->bytes / ALIGNMENT + 1) * ALIGNMENT};
    window_get_memory(&run->window);
    window_create(&run->window);
    MPI_Aint start = window_start(&run->window);
    run->starts = MTest_Zeroed(run->ranks, sizeof start);
    MTEST_CALL(MPI_Allgather(&start, 1, MPI_AINT, run->starts, 1, MPI_AINT, MPI_COMM_WORLD));
}

static void end(Run *run)
{
    window_free(&run->window);
    window_free_memory(&run->window);
    MTEST_CALL(MPI_Free_mem(run->source));
    MTEST_CALL(MPI_Free_mem(run->results));
    MTEST_CALL(MPI_Group_free(&run->peer));
    free(run->targets);
    free(run->starts);
}

static void measure_size(Transfer is, int size)
{
    Run run = {is, size, size / (int)sizeof(float), .rank = MTest_Rank(), .ranks = MTest_Size()};
    if (adds(&run) && size % sizeof(float) != 0)
        return;
    run.slots = is.batched || is.synchronization >= FLUSH_LOCAL ? batch_of(size) : 1;
    run.lanes = is.pattern >= ONE_TO_ALL ? run.ranks : 1;
    begin(&run);
    MTestBenchmark benchmark = {prepare,
                                transfer,
                                verify,
                                &run,
                                .operations = is.batched ? run.slots : 1,
                                .series = EXACT / LARGEST_NUMBER / run.ranks,
                                .plot_bandwidth = is.batched};
    if (is.operation < GET_ACCUMULATE_ONE) {
        benchmark.unit = "bytes";
        benchmark.size = size;
        /* What rank 0 moves. */
        for (int target = 0; target < run.ranks; target++)
            benchmark.bytes += accesses(&run, 0, target) ? size : 0;
    }
    if (is.pattern == BUSY_TARGET) {
        benchmark.run = transfer_to_busy_target;
        benchmark.most = 1;
        benchmark.parts[0] = "at the origin";
    }
    MTest_Measure(&benchmark);
    end(&run);
}

void measure_transfer(Transfer is)
{
    if (is.operation >= GET_ACCUMULATE_ONE)
        measure_size(is, is.operation == COMPARE_AND_SWAP ? sizeof(int) : sizeof(float));
    else
        for (int i = 0, size; MTest_BenchSize(i, MESSAGE_SIZES, &size); i++)
            measure_size(is, size);
}
