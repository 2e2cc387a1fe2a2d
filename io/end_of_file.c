/* Reads that meet the end of the file. The data and the counts have separate cases. */
#include "situations.h"

/* The file ends in the first rank's data, in the last rank's, or before all of it. */
static void cut_short(Transfer *transfer, int variant)
{
    transfer->count = 9 / (int)transfer->memory->entries;
    const MPI_Offset each = transfer->count * (MPI_Offset)transfer->memory->entries;
    const MPI_Offset etypes[] = {5, transfer->interleaved ? each : each * MTest_Size() - 3, 0};
    transfer->rounds = 1;
    transfer->has_length = true;
    transfer->length = byte_position(&transfer->view, etypes[variant], 0);
    MTEST_CALL(MPI_Bcast(&transfer->length, 1, MPI_OFFSET, 0, MPI_COMM_WORLD));
}

static void dense_counts(Transfer *transfer, int variant)
{
    cut_short(transfer, variant);
    transfer->aspects = COUNTS;
}

static void counts_of_part(Transfer *transfer, int variant)
{
    use_memory(transfer, contiguous(2, named(MPI_INT)));
    dense_counts(transfer, variant);
}

static void counts_with_gaps(Transfer *transfer, int variant)
{
    holes(transfer, 2);
    dense_counts(transfer, variant);
}

static void counts_with_holes(Transfer *transfer, int variant)
{
    holes(transfer, 1);
    dense_counts(transfer, variant);
}

static void data(Transfer *transfer, int variant)
{
    holes(transfer, variant / 3);
    cut_short(transfer, variant % 3);
    transfer->aspects = DATA | POINTERS;
}

/* Each case that hangs costs seconds, so the reads in two steps have only this one and the next. */
static void data_and_simple_counts(Transfer *transfer, int variant)
{
    data(transfer, variant);
    if (variant < 3 && !(transfer->call.collective && transfer->call.synchronism == NONBLOCKING))
        transfer->aspects |= COUNTS;
}

static void all_counts(Transfer *transfer, int variant)
{
    holes(transfer, variant / 3);
    dense_counts(transfer, variant % 3);
}

int main(int argc, char **argv)
{
    static const Situation situations[] = {
        {"data", data, 12, READS | IN_ONE_STEP},
        {"count", dense_counts, 3, READS | IN_ONE_STEP},
        {"count, part of an item", counts_of_part, 2, READS | IN_ONE_STEP},
        {"count, gaps in memory", counts_with_gaps, 3, READS | IN_ONE_STEP},
        {"count, holes in the view", counts_with_holes, 3, READS | IN_ONE_STEP},
        {"two steps, data", data_and_simple_counts, 12, READS | IN_TWO_STEPS | ONE_CASE},
        {"two steps, all counts", all_counts, 9, READS | IN_TWO_STEPS | ONE_CASE},
    };
    if (start_io(&argc, &argv))
        run_situations(situations, MTEST_COUNT(situations));
    return MTest_Done();
}
