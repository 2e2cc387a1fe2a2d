/* Memory from MPI_Alloc_mem and from the window constructors is whole, private and aligned. */
#include "fixture.h"

static const char size_rule[] = "MPI-5.0 9.2: the memory can be used like any other of that size";
static const char alignment_rule[] = "MPI-5.0 9.2: allocated memory has the alignment required";

static const size_t sizes[] = {1, 0, 3, 8, 17, 24, 100, 4096, 4097, 0, 70001, 1 << 20};
enum { SIZES = MTEST_COUNT(sizes), COPIES = 3 };

/* Blocks that are too short, or that share bytes, overwrite each other. */
static void check_blocks(MPI_Info info, size_t alignment)
{
    unsigned char *blocks[SIZES * COPIES];
    for (int i = 0; i < SIZES * COPIES; i++) {
        size_t size = sizes[i / COPIES];
        MTest_Detail("%zu bytes, alignment %zu", size, alignment);
        MTest_Poison(&blocks[i], sizeof blocks[i]);
        MTEST_CALL(MPI_Alloc_mem(size, info, &blocks[i]));
        if (size == 0)
            continue;
        MTEST_CHECK_UINT((uintptr_t)blocks[i] % alignment, 0, alignment_rule);
        MTest_Fill(blocks[i], size, i, 0);
    }
    /* Each is checked after some of its neighbours were freed. */
    for (int start = 0; start < 2; start++) {
        for (int i = start; i < SIZES * COPIES; i += 2) {
            MTest_Detail("%zu bytes", sizes[i / COPIES]);
            MTEST_CHECK_FILLED(blocks[i], sizes[i / COPIES], i, 0, size_rule);
            MTEST_CALL(MPI_Free_mem(blocks[i]));
        }
    }
}

static void check_messages(void)
{
    const int size = 100001, rank = MTest_Rank(), ranks = MTest_Size();
    int previous = (rank + ranks - 1) % ranks;
    unsigned char *sent = NULL, *received = NULL;
    MTEST_CALL(MPI_Alloc_mem(size, MPI_INFO_NULL, &sent));
    MTEST_CALL(MPI_Alloc_mem(size, MPI_INFO_NULL, &received));
    MTest_Fill(sent, size, rank, 0);
    MTEST_CALL(MPI_Sendrecv(sent, size, MPI_BYTE, (rank + 1) % ranks, 0, received, size, MPI_BYTE,
                            previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    MTEST_CHECK_FILLED(received, size, previous, 0, size_rule);
    MTEST_CALL(MPI_Free_mem(sent));
    MTEST_CALL(MPI_Free_mem(received));
}

/* For a window the info key is a hint, and MPI-5.0 12.2.7 lets a library ignore any of those. */
static void check_base(const void *base, size_t alignment)
{
    if (MTEST_CHECK_UINT((uintptr_t)base % _Alignof(long double), 0, alignment_rule) &&
        (uintptr_t)base % alignment != 0)
        MTEST_ADVISE("MPI-5.0 12.2.2: mpi_minimum_memory_alignment applies to a window's memory",
                     "the base %p is not aligned to %zu bytes", base, alignment);
}

/* Of a contiguous shared window only the start is aligned. Whole sizes are multiples of the
 * alignment, so that parts which lie end to end are aligned if the first is. */
static void check_windows(WindowPlan plan, bool noncontiguous, bool whole, size_t alignment)
{
    Window w[3];
    int made = 0;
    if (noncontiguous)
        MTEST_CALL(MPI_Info_set(plan.info, "alloc_shared_noncontig", "true"));
    for (plan.exact = true; made < 3; made++) {
        plan.size = whole ? (made + 1) * alignment : (size_t[]){1, 24, 4099}[made];
        MTest_Detail("%zu bytes, alignment %zu", plan.size, alignment);
        if (!window_make_planned(&w[made], &plan))
            break;
        if (plan.kind == WINDOW_ALLOCATE || MTest_Rank() == 0 || window_is_noncontiguous(&w[made]))
            check_base(w[made].memory, alignment);
        MTest_Fill(w[made].memory, plan.size, MTest_Rank(), made);
    }
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    for (int i = 0; i < made; i++) {
        MTEST_CHECK_FILLED(w[i].memory, w[i].size, MTest_Rank(), i, size_rule);
        window_free(&w[i]);
    }
}

typedef enum { ALLOC_MEM, ALLOCATE, ALLOCATE_WHOLE, SHARED, SHARED_NONCONTIGUOUS } Source;

/* `asked` is the value of the info key, or 0 for none. */
static void check_alignment(Source source, size_t asked)
{
    size_t least = _Alignof(long double), alignment = asked > least ? asked : least;
    WindowPlan plan = window_plan(source < SHARED ? WINDOW_ALLOCATE : WINDOW_SHARED, 0);
    char value[24];
    if (!MTest_Claims(4, 0)) {
        MTest_Skip("alignment is required since MPI 4.0");
        return;
    }
    MTEST_CALL(MPI_Info_create(&plan.info));
    snprintf(value, sizeof value, "%zu", asked);
    if (asked)
        MTEST_CALL(MPI_Info_set(plan.info, "mpi_minimum_memory_alignment", value));
    if (source == ALLOC_MEM)
        check_blocks(plan.info, alignment);
    else
        check_windows(plan, source == SHARED_NONCONTIGUOUS, source == ALLOCATE_WHOLE, alignment);
    MTEST_CALL(MPI_Info_free(&plan.info));
}

int main(int argc, char **argv)
{
    const char *const sources[] = {"MPI_Alloc_mem", "allocate", "allocate whole", "shared",
                                   "noncontiguous shared"};
    MTest_Init(&argc, &argv);
    if (MTest_Case("blocks of many sizes"))
        check_blocks(MPI_INFO_NULL, MTest_Claims(4, 0) ? _Alignof(long double) : 1);
    if (MTest_Case("an unknown hint")) {
        MPI_Info info;
        MTEST_CALL(MPI_Info_create(&info));
        MTEST_CALL(MPI_Info_set(info, "mpitest_unknown", "1"));
        check_blocks(info, 1);
        MTEST_CALL(MPI_Info_free(&info));
    }
    if (MTest_Case("as message buffers"))
        check_messages();
    for (Source source = 0; source < MTEST_COUNT(sources); source++) {
        if (MTest_Case("%s, default alignment", sources[source]))
            check_alignment(source, 0);
        if (MTest_Case("%s, alignment asked for", sources[source]))
            for (size_t asked = 64; asked <= 4096; asked *= 8)
                check_alignment(source, asked);
    }
    return MTest_Done();
}
