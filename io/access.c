/* Every data access routine in each of a list of situations. */
#include "situations.h"

static void byte_stream(Transfer *transfer, int variant)
{
    free_view(&transfer->view);
    transfer->view = plain_view(0, MPI_BYTE);
    transfer->keeps_view = true;
    transfer->start = 3 * (MPI_Offset)variant;
    use_memory(transfer, variant ? record(4) : named(MPI_BYTE));
}

static void any_holes(Transfer *transfer, int variant)
{
    holes(transfer, 1 + variant);
}

static void leading_hole(Transfer *transfer, int variant)
{
    const bool equal = transfer->call.positioning == SHARED;
    use_view(transfer, named(MPI_INT),
             subarray(3 * MTest_Size() + 2, 3, 1 + (equal ? 0 : 3 * MTest_Rank()), named(MPI_INT)));
    transfer->interleaved = !equal;
    transfer->start = 3 * (MPI_Offset)variant;
    transfer->count = 3 + variant;
}

/* How applications share out an array: in blocks or cyclically, in C's order or in Fortran's. */
static void shared_array(Transfer *transfer, int variant)
{
    const bool equal = transfer->call.positioning == SHARED;
    const int ranks = MTest_Size(), rank = equal ? 0 : MTest_Rank();
    MTestRecipe array = {MTEST_SUBARRAY, .count = 3, .sizes = {4, 2 * ranks + 1, 3},
                         .subsizes = {3, 2, 2}, .starts = {1, 2 * rank, 0}};
    if (variant >= 2)
        array = (MTestRecipe){MTEST_DARRAY,
                              .count = 2,
                              .sizes = {3, 4 * ranks + 1},
                              .distributions = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC},
                              .dargs = {MPI_DISTRIBUTE_DFLT_DARG, 2},
                              .grid = {1, ranks},
                              .rank = rank};
    array.fortran_order = variant % 2;
    array.inner[0] = named(MPI_INT);
    use_view(transfer, named(MPI_INT), MTest_Type(array));
    transfer->interleaved = !equal;
    transfer->count += 4;
}

static void late_etype(Transfer *transfer, int variant)
{
    (void)variant;
    use_view(transfer, named(MPI_INT), block(3, 3, vector(2, 1, 2, named(MPI_INT))));
}

/* The first tile begins at the displacement, whatever its lower bound. */
static void lower_bound_marker(Transfer *transfer, int variant)
{
    (void)variant;
    use_view(transfer, named(MPI_INT), resized(8, 32, block(3, 4, named(MPI_INT))));
}

static void late_buffer(Transfer *transfer, int variant)
{
    holes(transfer, variant);
    use_memory(transfer, block(2, 3, named(MPI_INT)));
}

static void early_buffer(Transfer *transfer, int variant)
{
    holes(transfer, variant);
    use_memory(transfer, block(2, -3, named(MPI_INT)));
}

static void empty_view(Transfer *transfer, int variant)
{
    holes(transfer, 1);
    if (MTest_Rank() == variant && transfer->interleaved) {
        use_view(transfer, named(MPI_INT), contiguous(0, named(MPI_INT)));
        transfer->count = 0;
        transfer->aspects = DATA | COUNTS;
    }
}

static void derived_etype(Transfer *transfer, int variant)
{
    use_view(transfer, contiguous(3, named(MPI_INT)),
             vector(2, 2, 2 + variant, contiguous(3, named(MPI_INT))));
    transfer->count *= 3;
}

static void etype_with_holes(Transfer *transfer, int variant)
{
    use_view(transfer, record(8), variant ? vector(2, 2, 3, record(8)) : record(8));
    use_memory(transfer, record(4));
}

static void pairs_in_memory(Transfer *transfer, int variant)
{
    use_view(transfer, named(MPI_BYTE), named(MPI_BYTE));
    use_memory(transfer, named(variant ? MPI_SHORT_INT : MPI_LONG_INT));
}

static void pairs_in_file(Transfer *transfer, int variant)
{
    MPI_Datatype pair = variant ? MPI_SHORT_INT : MPI_LONG_INT;
    use_view(transfer, named(pair), named(pair));
    use_memory(transfer, named(pair));
}

static void idle_ranks(Transfer *transfer, int variant)
{
    holes(transfer, variant ? 3 : 0);
    if (variant == 2 || MTest_Rank() % 2 == variant)
        transfer->count = 0;
}

static void empty_type(Transfer *transfer, int variant)
{
    holes(transfer, variant);
    if (MTest_Rank() == 0)
        use_memory(transfer, contiguous(0, named(MPI_INT)));
}

static void growing(Transfer *transfer, int variant)
{
    holes(transfer, variant);
    transfer->has_length = true;
    transfer->length = variant == 1 ? 30 : 0;
}

static void overlapping(Transfer *transfer, int variant)
{
    if (variant)
        use_view(transfer, named(MPI_INT), vector(3, 2, 3, named(MPI_INT)));
    transfer->overlapping = true;
}

/* Only a file that is not opened for writing may have such a view. */
static void repeated_etypes(Transfer *transfer, int variant)
{
    use_view(transfer, named(MPI_INT),
             MTest_Type((MTestRecipe){MTEST_INDEXED, .count = 4, .lengths = {1, 1, 2, 1},
                                      .displacements = {0, 0, 2, 3}, .inner = {named(MPI_INT)}}));
    transfer->start = 5 * (MPI_Offset)variant;
    transfer->overlapping = true;
    transfer->one_way = true;
}

static void hinted(Transfer *transfer, int variant)
{
    holes(transfer, variant % 2 ? 3 : 1);
    transfer->count += 11;
    transfer->hints = variant < 2 ? small_buffers : no_buffers;
}

static void atomic(Transfer *transfer, int variant)
{
    holes(transfer, 3 * variant);
    transfer->atomic = true;
}

static void reversed_ranks(Transfer *transfer, int variant)
{
    holes(transfer, variant);
    transfer->reversed_ranks = true;
}

/* More blocks than one system call takes. */
static void many_blocks(Transfer *transfer, int variant)
{
    holes(transfer, 1 + variant);
    transfer->count = variant ? 1100 : 4300;
    transfer->rounds = 1;
}

/* One rank has more than a megabyte, which libraries tend to move in cycles. */
static void long_run(Transfer *transfer, int variant)
{
    (void)variant;
    if (MTest_Rank() == MTest_Size() / 2)
        transfer->count = (1 << 18) + 1001;
    transfer->rounds = 1;
}

static void from_bottom(Transfer *transfer, int variant)
{
    use_memory(transfer, contiguous(3, named(MPI_INT)));
    holes(transfer, 3 * variant);
    transfer->from_bottom = true;
}

static void status_ignored(Transfer *transfer, int variant)
{
    holes(transfer, 3 - variant);
    transfer->ignores_status = true;
}

static void not_cancelled(Transfer *transfer, int variant)
{
    transfer->aspects = CANCELLED;
    if (variant)
        transfer->count = 0;
}

static void several_pending(Transfer *transfer, int variant)
{
    holes(transfer, 3 * variant);
    transfer->rounds = 5;
    transfer->pending = true;
}

static void type_freed(Transfer *transfer, int variant)
{
    holes(transfer, 2 + variant);
    transfer->frees_type = true;
}

static const Situation situations[] = {
    {"byte stream", byte_stream, 2, 0},
    {"holes", any_holes, 3, 0},
    {"leading hole", leading_hole, 2, 0},
    {"late first etype", late_etype, 1, ONE_CASE},
    {"lower bound marker", lower_bound_marker, 1, ONE_CASE},
    {"empty view", empty_view, 2, ONE_CASE},
    {"derived etype", derived_etype, 2, 0},
    {"etype with holes", etype_with_holes, 2, 0},
    {"pairs in memory", pairs_in_memory, 2, ONE_CASE},
    {"pairs in the file", pairs_in_file, 2, ONE_CASE},
    {"count 0", idle_ranks, 3, 0},
    {"empty type", empty_type, 2, ONE_CASE},
    {"growing file", growing, 3, WRITES},
    {"same bytes for all", overlapping, 2, READS},
    {"repeated etypes", repeated_etypes, 2, READS},
    {"hints", hinted, 4, 0},
    {"atomic mode", atomic, 2, 0},
    {"reversed ranks", reversed_ranks, 1, 0},
    {"many blocks", many_blocks, 2, 0},
    {"MPI_BOTTOM", from_bottom, 2, 0},
    {"status ignored", status_ignored, 1, 0},
    {"not cancelled", not_cancelled, 2, ONE_CASE},
    {"several pending", several_pending, 2, WITH_REQUESTS},
    {"parts of an array", shared_array, 4, 0},
    {"a long run", long_run, 1, 0},
    {"data after the buffer's address", late_buffer, 2, 0},
    /* Last, since libraries that fail these may spoil their heap. */
    {"data before the buffer's address", early_buffer, 2, ONE_CASE},
    {"type freed meanwhile", type_freed, 2, IN_TWO_STEPS},
};

int main(int argc, char **argv)
{
    if (!start_io(&argc, &argv))
        return MTest_Done();
    for (int i = 0; i < CALLS; i++)
        if (MTest_Case("%s", call_name(call_at(i))) && need_call(call_at(i))) {
            Transfer transfer = usual(call_at(i));
            run_transfer(&transfer);
        }
    run_situations(situations, MTEST_COUNT(situations));
    return MTest_Done();
}
