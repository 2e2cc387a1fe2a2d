/* MPI_Win_shared_query leads to each rank's memory, where loads and stores meet RMA calls. */
#include "fixture.h"

static const char query_rule[] = "MPI-5.0 12.2.3: the query returns that rank's segment";
static const char layout_rule[] =
    "MPI-5.0 12.2.3: by default segments lie end to end in rank order";
static const char null_rule[] =
    "MPI-5.0 12.2.3: MPI_PROC_NULL asks for the first segment with memory";

typedef struct {
    unsigned char *base;
    MPI_Aint size, unit;
} Segment;

/* Sizes go by rank, and repeat. */
typedef struct {
    const char *name;
    size_t sizes[4];
} Layout;

static size_t size_at(const Layout *layout, int rank)
{
    return layout->sizes[rank % MTEST_COUNT(layout->sizes)];
}

static int unit_at(int rank)
{
    return 3 * rank + 2;
}

static Segment query(const Window *w, int rank, bool large)
{
    Segment s = {w->memory + 1, -1, -1};
    int unit = -1;
#ifdef HAVE_MPI_WIN_CREATE_C
    if (large) {
        MTEST_CALL(MPI_Win_shared_query_c(w->win, rank, &s.size, &s.unit, &s.base));
        return s;
    }
#endif
    (void)large;
    MTEST_CALL(MPI_Win_shared_query(w->win, rank, &s.size, &unit, &s.base));
    s.unit = unit;
    return s;
}

static void check_null_rank(const Window *w, const Layout *layout, bool large)
{
    Segment got = query(w, MPI_PROC_NULL, large);
    int first = 0;
    while (first < w->ranks && size_at(layout, first) == 0)
        first++;
    MTest_Detail("%s, MPI_PROC_NULL", layout->name);
    if (first == w->ranks) {
        MTEST_CHECK_INT(got.size, 0, null_rule);
        return;
    }
    Segment expected = query(w, first, large);
    MTEST_CHECK_PTR(got.base, expected.base, null_rule);
    MTEST_CHECK_INT(got.size, expected.size, null_rule);
    MTEST_CHECK_INT(got.unit, expected.unit, null_rule);
}

/* The library may give a rank more than it asked for, but must tell all ranks the same. */
static void check_segments(const Window *w, const Layout *layout, bool large, bool scattered)
{
    MPI_Aint *own_size = NULL, *sizes = MTest_Zeroed(w->ranks, sizeof *sizes);
    unsigned char *end = NULL;
    int found;
    MTEST_CALL(MPI_Win_get_attr(w->win, MPI_WIN_SIZE, &own_size, &found));
    MPI_Aint own = query(w, w->rank, large).size;
    MTEST_CALL(MPI_Allgather(&own, 1, MPI_AINT, sizes, 1, MPI_AINT, w->comm));
    if (found && own != *own_size)
        MTEST_ADVISE(query_rule, "the query gives %jd bytes, MPI_WIN_SIZE %jd", (intmax_t)own,
                     (intmax_t)*own_size);
    for (int rank = 0; rank < w->ranks; rank++) {
        Segment s = query(w, rank, large);
        MPI_Aint asked = size_at(layout, rank);
        MTest_Detail("%s, rank %d", layout->name, rank);
        MTEST_CHECK_INT(s.size, sizes[rank], query_rule);
        MTEST_CHECK(s.size >= asked, query_rule);
        if (asked > 0)
            MTEST_CHECK_INT(s.unit, unit_at(rank), query_rule);
        if (asked > 0 && rank == w->rank)
            MTEST_CHECK_PTR(s.base, w->memory, query_rule);
        if (s.size <= 0)
            continue;
        if (end && !scattered)
            MTEST_CHECK_PTR(s.base, end, layout_rule);
        else if (end && s.base != end && MTest_Claims(4, 0))
            MTEST_CHECK(window_is_noncontiguous(w), "MPI-5.0 12.2.7: a hint in use is reported");
        end = s.base + s.size;
    }
    free(sizes);
}

static void synchronize(const Window *w)
{
    MTEST_CALL(MPI_Win_sync(w->win));
    MTEST_CALL(MPI_Barrier(w->comm));
    MTEST_CALL(MPI_Win_sync(w->win));
}

static void check_all_segments_hold(const Window *w, const Layout *layout, bool large, int round)
{
    synchronize(w);
    for (int rank = 0; rank < w->ranks; rank++) {
        Segment s = query(w, rank, large);
        MTest_Detail("%s, rank %d, round %d", layout->name, rank, round);
        if (s.size > 0)
            MTEST_CHECK_FILLED(s.base, size_at(layout, rank), rank, round, query_rule);
    }
    synchronize(w);
}

/* Each segment is written by its owner's stores, a neighbour's stores and a neighbour's put. */
static void check_contents(Window *w, const Layout *layout, bool large)
{
    int next = (w->rank + 1) % w->ranks;
    size_t size = size_at(layout, next);
    unsigned char *buffer = MTest_Buffer(size, 0);
    Segment theirs = query(w, next, large);
    epoch_open(w, SYNC_LOCK_ALL);
    MTest_Fill(w->memory, w->size, w->rank, 0);
    check_all_segments_hold(w, layout, large, 0);
    if (w->kind == WINDOW_SHARED) {
        MTest_Fill(theirs.base, size, next, 1);
        check_all_segments_hold(w, layout, large, 1);
        MTEST_CALL(MPI_Get(buffer, size, MPI_BYTE, next, 0, size, MPI_BYTE, w->win));
        MTEST_CALL(MPI_Win_flush(next, w->win));
        MTEST_CHECK_FILLED(buffer, size, next, 1, query_rule);
    }
    MTest_Fill(buffer, size, next, 2);
    MTEST_CALL(MPI_Put(buffer, size, MPI_BYTE, next, 0, size, MPI_BYTE, w->win));
    MTEST_CALL(MPI_Win_flush(next, w->win));
    check_all_segments_hold(w, layout, large, 2);
    epoch_close(w);
    MTEST_FREE_BUFFER(buffer, query_rule);
}

static void check_layout(WindowPlan plan, const Layout *layout, const char *noncontiguous)
{
    Window w;
    int rank;
    MTEST_CALL(MPI_Comm_rank(plan.comm, &rank));
    plan.size = size_at(layout, rank);
    plan.unit = unit_at(rank);
    plan.exact = true;
    if (noncontiguous) {
        MTEST_CALL(MPI_Info_create(&plan.info));
        MTEST_CALL(MPI_Info_set(plan.info, "alloc_shared_noncontig", noncontiguous));
    }
    if (window_make_planned(&w, &plan)) {
        if (plan.kind == WINDOW_SHARED) {
            check_segments(&w, layout, plan.large, noncontiguous && *noncontiguous == 't');
            check_null_rank(&w, layout, plan.large);
        }
        if (window_is_unified(&w))
            check_contents(&w, layout, plan.large);
        window_free(&w);
    }
    if (noncontiguous)
        MTEST_CALL(MPI_Info_free(&plan.info));
}

/* Stores to another rank's segment, ordered by the window's own synchronization alone. */
static void check_stores(SyncKind sync)
{
    Window w;
    if (!window_make(&w, WINDOW_SHARED, MPI_COMM_WORLD, 200, 1))
        return;
    for (int round = 0; round < 2 && window_is_unified(&w); round++) {
        int next = (w.rank + 1) % w.ranks;
        MTEST_CALL(MPI_Barrier(w.comm));
        epoch_open(&w, sync);
        if (w.rank == round)
            linger();
        MTest_Fill(query(&w, next, false).base, w.size, next, round);
        epoch_close(&w);
        MTEST_CHECK_FILLED(w.memory, w.size, w.rank, round,
                           "MPI-5.0 12.2.3: window synchronization makes stores visible");
    }
    window_free(&w);
}

int main(int argc, char **argv)
{
    const Layout layouts[] = {{"equal sizes", {256, 256, 256, 256}},
                              {"different sizes", {48, 5008, 16, 8192}},
                              {"odd sizes", {13, 1, 4099, 6}},
                              {"first rank empty", {0, 32, 80, 16}},
                              {"two ranks empty", {0, 0, 96, 32}},
                              {"empty between", {64, 0, 128, 0}},
                              {"all empty", {0, 0, 0, 0}}};
    const SyncKind syncs[] = {SYNC_FENCE, SYNC_POST_WAIT, SYNC_POST_TEST, SYNC_LOCK_EXCLUSIVE};
    WindowPlan plan = window_plan(WINDOW_SHARED, 0);
    MTest_Init(&argc, &argv);
    for (const Layout *layout = layouts; layout < layouts + MTEST_COUNT(layouts); layout++) {
        WindowPlan varied = plan;
        if (MTest_Case("%s, contiguous", layout->name)) {
            check_layout(plan, layout, NULL);
            check_layout(plan, layout, "false");
        }
        if (MTest_Case("%s, noncontiguous", layout->name))
            check_layout(plan, layout, "true");
        if (MTest_Case("%s, reversed ranks", layout->name)) {
            MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, 0, -MTest_Rank(), &varied.comm));
            check_layout(varied, layout, NULL);
            MTEST_CALL(MPI_Comm_free(&varied.comm));
        }
        varied.comm = MPI_COMM_SELF;
        if (MTest_Case("%s, one process", layout->name))
            check_layout(varied, layout, NULL);
        varied = plan;
        varied.large = true;
        if (MTest_Case("%s, large-count calls", layout->name))
            check_layout(varied, layout, NULL);
    }
    for (size_t i = 0; i < MTEST_COUNT(syncs); i++)
        if (MTest_Case("stores under %s", sync_name(syncs[i]))) {
            if (syncs[i] == SYNC_FENCE && !MTest_Claims(4, 1))
                MTest_Skip("only from MPI 4.1 does a fence order plain stores");
            else
                check_stores(syncs[i]);
        }
    /* The query may then answer with size 0, but not with wrong memory. */
    for (plan.kind = WINDOW_CREATE; plan.kind <= WINDOW_ALLOCATE; plan.kind++) {
        if (!MTest_Case("query on %s", window_kind_name(plan.kind)))
            continue;
        if (MTest_Claims(4, 1))
            check_layout(plan, &layouts[1], NULL);
        else
            MTest_Skip("other kinds of window can be queried since MPI 4.1");
    }
    return MTest_Done();
}
