/* One-sided latency and bandwidth, in the patterns of IMB-EXT and IMB-RMA. */
#include "transfers.h"

static const char *const operations[OPERATIONS] = {"MPI_Put",
                                                   "MPI_Get",
                                                   "MPI_Accumulate",
                                                   "MPI_Accumulate with MPI_REPLACE",
                                                   "MPI_Get_accumulate",
                                                   "MPI_Get_accumulate",
                                                   "MPI_Fetch_and_op",
                                                   "MPI_Compare_and_swap"};
static const char *const patterns[PATTERNS] = {
    "one way", "both ways", "busy target", "all to one", "one to all", "all to all", "ring"};
static const char *const synchronizations[SYNCHRONIZATIONS] = {
    "fence", "fence with nostore", "two fences",  "post and start", "lock",
    "flush", "flush_all",          "flush_local", "flush_local_all"};

#define BIT(value) (1U << (value))
enum {
    MOVES = BIT(PUT) | BIT(GET),
    BASIC = MOVES | BIT(ACCUMULATE),
    ATOMICS = BIT(GET_ACCUMULATE_ONE) | BIT(FETCH_AND_OP) | BIT(COMPARE_AND_SWAP),
    COMMON = BIT(FENCE) | BIT(FLUSH),
    EVERY_EPOCH = COMMON | BIT(POST_START) | BIT(LOCK) | BIT(FLUSH_LOCAL),
    EVERY_WINDOW = BIT(WINDOW_KINDS) - 1
};

/* Each row is the product of its sets. */
static const struct {
    unsigned operations, synchronizations, kinds;
    Pattern pattern;
    bool batched;
} families[] = {
    {BASIC, EVERY_EPOCH, BIT(CREATED) | BIT(ALLOCATED), ONE_WAY, false},
    {BASIC, COMMON, BIT(SHARED) | BIT(DYNAMIC), ONE_WAY, false},
    {BIT(PUT), BIT(FENCE_NOSTORE), BIT(CREATED), ONE_WAY, false},
    {BIT(REPLACE), BIT(FLUSH), BIT(CREATED), ONE_WAY, false},
    {BIT(GET_ACCUMULATE), BIT(FLUSH), BIT(CREATED) | BIT(ALLOCATED), ONE_WAY, false},
    {ATOMICS, BIT(FLUSH), EVERY_WINDOW, ONE_WAY, false},
    {MOVES, COMMON, BIT(CREATED), BOTH_WAYS, false},
    {BIT(PUT), BIT(FLUSH), BIT(CREATED) | BIT(ALLOCATED), BUSY_TARGET, false},
    {BIT(ACCUMULATE), BIT(FENCE_PAIR), BIT(CREATED), ALL_TO_ONE, false},
    {MOVES, BIT(FLUSH_ALL) | BIT(FLUSH_LOCAL_ALL), BIT(CREATED), ONE_TO_ALL, false},
    {MOVES, BIT(FLUSH_ALL), BIT(CREATED), ALL_TO_ALL, false},
    {MOVES, BIT(FLUSH), BIT(CREATED), RING, false},
    {BASIC, COMMON, BIT(CREATED), ONE_WAY, true},
    {MOVES, COMMON, BIT(CREATED), BOTH_WAYS, true},
    {BIT(ACCUMULATE), BIT(FENCE_PAIR), BIT(CREATED), ALL_TO_ONE, true},
};

enum { NAME_SIZE = 120 };

/* What comes before the colon groups the figures into plots. */
static char *name_of(Transfer is, char name[NAME_SIZE])
{
    const char *operation = operations[is.operation], *kind = window_names[is.kind];
    const char *synchronization = synchronizations[is.synchronization];
    if (is.operation >= GET_ACCUMULATE_ONE)
        snprintf(name, NAME_SIZE, "one element, %s: %s, %s", kind, operation, synchronization);
    else if (is.pattern == ONE_WAY && !is.batched)
        snprintf(name, NAME_SIZE, "%s, %s: %s", operation, kind, synchronization);
    else
        snprintf(name, NAME_SIZE, "%s%s, %s: %s, %s", patterns[is.pattern],
                 is.batched ? " in batches" : "", kind, operation, synchronization);
    return name;
}

static void state_guidelines(Transfer is)
{
    char name[NAME_SIZE], rival_name[NAME_SIZE];
    Transfer rival = is;
    if (is.operation == FETCH_AND_OP)
        rival.operation = GET_ACCUMULATE_ONE;
    else if (is.operation == REPLACE)
        is.operation = PUT;
    else if (is.synchronization == FLUSH_LOCAL)
        rival.synchronization = FLUSH;
    else if (is.synchronization == FENCE_NOSTORE)
        rival.synchronization = FENCE;
    else
        return;
    MTest_Guideline(name_of(is, name), name_of(rival, rival_name));
}

static void run_case(Transfer is)
{
    char name[NAME_SIZE];
    if (MTest_BenchCase("%s", name_of(is, name)) && window_is_possible(is.kind))
        measure_transfer(is);
    state_guidelines(is);
}

int main(int argc, char **argv)
{
    MTest_BenchInit(&argc, &argv);
    if (MTest_Size() < 2) {
        MTest_Skip("it needs two processes");
        return MTest_Done();
    }
    for (size_t f = 0; f < MTEST_COUNT(families); f++)
        for (Operation operation = 0; operation < OPERATIONS; operation++)
            for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
                for (Synchronization sync = 0; sync < SYNCHRONIZATIONS; sync++)
                    if (families[f].operations & BIT(operation) && families[f].kinds & BIT(kind) &&
                        families[f].synchronizations & BIT(sync))
                        run_case((Transfer){operation, families[f].pattern, sync, kind,
                                            families[f].batched});
    return MTest_Done();
}
